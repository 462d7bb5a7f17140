#pragma once

#if !defined(GTENSOR_INSIDE) && !defined(GTENSOR_COMPILATION)
#error "Only <tensor-glib/tensor-glib.h> can be included directly."
#endif

#include <tensor-glib/gtensor-data-type.h>
#include <tensor-glib/gtensor-device.h>

G_BEGIN_DECLS

/**
 * GTENSOR_MAX_DIMENSIONS:
 *
 * The most axes that a tensor can have.
 *
 * Since: 1.0
 */
#define GTENSOR_MAX_DIMENSIONS 64

/**
 * GTensorOrder:
 * @GTENSOR_ORDER_ROW_MAJOR: the last axis varies fastest, as in C
 * @GTENSOR_ORDER_COLUMN_MAJOR: the first axis varies fastest, as in Fortran
 *
 * How elements follow one another in memory.
 *
 * Since: 1.0
 */
typedef enum
{
  GTENSOR_ORDER_ROW_MAJOR,
  GTENSOR_ORDER_COLUMN_MAJOR,
} GTensorOrder;

#define GTENSOR_TYPE_TENSOR (gtensor_get_type ())
GTENSOR_API
G_DECLARE_FINAL_TYPE (GTensor, gtensor, GTENSOR, TENSOR, GObject)

GTENSOR_API
void gtensor_release (GTensor *self);

GTENSOR_API
GTensor *gtensor_new (GTensorDataType *data_type,
                      GBytes *data,
                      const gint64 *shape,
                      gsize n_dimensions,
                      const gint64 *strides,
                      gsize n_strides,
                      const gchar *const *dimension_names,
                      gsize n_dimension_names,
                      GError **error);

GTENSOR_API
GTensor *gtensor_from_memory (GTensorDataType *data_type,
                              guint64 address,
                              guint64 size,
                              gboolean writable,
                              GObject *owner,
                              const gint64 *shape,
                              gsize n_dimensions,
                              const gint64 *strides,
                              gsize n_strides,
                              GError **error);

GTENSOR_API
GTensor *gtensor_wrap (GTensorDataType *data_type,
                       gpointer data,
                       gsize size,
                       gboolean writable,
                       const gint64 *shape,
                       gsize n_dimensions,
                       const gint64 *strides,
                       gsize n_strides,
                       gpointer user_data,
                       GDestroyNotify destroy,
                       GError **error);

GTENSOR_API
GTensorDataType *gtensor_get_value_data_type (GTensor *self);

GTENSOR_API
GTensorValueType gtensor_get_value_type (GTensor *self);

GTENSOR_API
GTensorDevice *gtensor_get_device (GTensor *self);

GTENSOR_API
GBytes *gtensor_get_buffer (GTensor *self);

GTENSOR_API
gint64 gtensor_get_offset (GTensor *self);

GTENSOR_API
guint64 gtensor_get_address (GTensor *self);

GTENSOR_API
const gint64 *gtensor_get_shape (GTensor *self, gsize *n_dimensions);

GTENSOR_API
const gint64 *gtensor_get_strides (GTensor *self, gsize *n_strides);

GTENSOR_API
gint gtensor_get_n_dimensions (GTensor *self);

GTENSOR_API
const gchar *gtensor_get_dimension_name (GTensor *self, gint i);

GTENSOR_API
gchar **gtensor_get_dimension_names (GTensor *self);

GTENSOR_API
gint64 gtensor_get_size (GTensor *self);

GTENSOR_API
gboolean gtensor_is_mutable (GTensor *self);

GTENSOR_API
gboolean gtensor_is_row_major (GTensor *self);

GTENSOR_API
gboolean gtensor_is_column_major (GTensor *self);

GTENSOR_API
gboolean gtensor_is_contiguous (GTensor *self);

GTENSOR_API
gboolean gtensor_is_literal (GTensor *self);

GTENSOR_API
gboolean gtensor_is_released (GTensor *self);

G_END_DECLS
