#pragma once

#if !defined(GTENSOR_INSIDE) && !defined(GTENSOR_COMPILATION)
#error "Only <tensor-glib/tensor-glib.h> can be included directly."
#endif

#include <tensor-glib/gtensor-tensor.h>

G_BEGIN_DECLS

#define GTENSOR_TYPE_ITERATOR (gtensor_iterator_get_type ())
GTENSOR_API
G_DECLARE_FINAL_TYPE (GTensorIterator, gtensor_iterator, GTENSOR, ITERATOR, GObject)

GTENSOR_API
GTensorIterator *gtensor_iterate (GTensor *self, GError **error);

GTENSOR_API
GTensorIterator *gtensor_iterate_axis (GTensor *self, gint axis, GError **error);

GTENSOR_API
GTensorIterator *
gtensor_iterate_axes (GTensor *self, const gint *axes, gsize n_axes, GError **error);

GTENSOR_API
GTensorIterator *gtensor_iterate_elements (GTensor *self, GError **error);

GTENSOR_API
GTensor *gtensor_iterator_next_value (GTensorIterator *self);

GTENSOR_API
const gint64 *gtensor_iterator_get_indices (GTensorIterator *self, gsize *n_indices);

G_END_DECLS
