#pragma once

#if !defined(GTENSOR_INSIDE) && !defined(GTENSOR_COMPILATION)
#error "Only <tensor-glib/tensor-glib.h> can be included directly."
#endif

#include <tensor-glib/gtensor-tensor.h>

G_BEGIN_DECLS

/**
 * GTENSOR_NO_AXIS:
 *
 * What gtensor_find_axis() returns when it fails. Unlike -1, it is an axis of no tensor.
 *
 * Since: 1.0
 */
#define GTENSOR_NO_AXIS 2147483647

GTENSOR_API
gint gtensor_find_axis (GTensor *self, const gchar *name, GError **error);

GTENSOR_API
GTensor *gtensor_rename (GTensor *self, const gchar *const *names, gsize n_names, GError **error);

GTENSOR_API
GTensor *gtensor_rename_axis (GTensor *self, gint axis, const gchar *name, GError **error);

GTENSOR_API
GTensor *gtensor_align_to (GTensor *self, const gchar *const *names, gsize n_names, GError **error);

G_END_DECLS
