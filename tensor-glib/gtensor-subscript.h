#pragma once

#if !defined(GTENSOR_INSIDE) && !defined(GTENSOR_COMPILATION)
#error "Only <tensor-glib/tensor-glib.h> can be included directly."
#endif

#include <tensor-glib/gtensor-tensor.h>

G_BEGIN_DECLS

#define GTENSOR_TYPE_SUBSCRIPT (gtensor_subscript_get_type ())
GTENSOR_API
G_DECLARE_FINAL_TYPE (GTensorSubscript, gtensor_subscript, GTENSOR, SUBSCRIPT, GObject)

GTENSOR_API
GTensorSubscript *gtensor_subscript_new (void);
GTENSOR_API
void gtensor_subscript_clear (GTensorSubscript *self);

GTENSOR_API
void gtensor_subscript_add_index (GTensorSubscript *self, gint64 index);

GTENSOR_API
void gtensor_subscript_add_slice (GTensorSubscript *self, gint64 start, gint64 stop, gint64 step);

GTENSOR_API
void gtensor_subscript_add_new_axis (GTensorSubscript *self);

GTENSOR_API
void gtensor_subscript_add_ellipsis (GTensorSubscript *self);

GTENSOR_API
void gtensor_subscript_add_tensor (GTensorSubscript *self, GTensor *tensor);

GTENSOR_API
GTensor *gtensor_read_at (GTensor *self, GTensorSubscript *subscript, GError **error);

GTENSOR_API
GTensor *
gtensor_read_at_integers (GTensor *self, const gint64 *indices, gsize n_indices, GError **error);

GTENSOR_API
gboolean
gtensor_write_at (GTensor *self, GTensorSubscript *subscript, GTensor *values, GError **error);

GTENSOR_API
gboolean
gtensor_add_at (GTensor *self, GTensorSubscript *subscript, GTensor *values, GError **error);

G_END_DECLS
