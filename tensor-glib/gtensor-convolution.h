#pragma once

#if !defined(GTENSOR_INSIDE) && !defined(GTENSOR_COMPILATION)
#error "Only <tensor-glib/tensor-glib.h> can be included directly."
#endif

#include <tensor-glib/gtensor-tensor.h>

G_BEGIN_DECLS

GTENSOR_API
GTensor *gtensor_conv1d (GTensor *self,
                         GTensor *weight,
                         GTensor *bias,
                         gint64 stride,
                         gint64 padding,
                         gint64 dilation,
                         gint64 groups,
                         GError **error);

GTENSOR_API
GTensor *gtensor_conv2d (GTensor *self,
                         GTensor *weight,
                         GTensor *bias,
                         const gint64 *stride,
                         gsize n_strides,
                         const gint64 *padding,
                         gsize n_paddings,
                         const gint64 *dilation,
                         gsize n_dilations,
                         gint64 groups,
                         GError **error);

GTENSOR_API
GTensor *gtensor_max_pool1d (GTensor *self,
                             gint64 size,
                             gint64 stride,
                             gint64 padding,
                             gint64 dilation,
                             gboolean ceil_mode,
                             GError **error);

GTENSOR_API
GTensor *gtensor_max_pool2d (GTensor *self,
                             const gint64 *size,
                             gsize n_sizes,
                             const gint64 *stride,
                             gsize n_strides,
                             const gint64 *padding,
                             gsize n_paddings,
                             const gint64 *dilation,
                             gsize n_dilations,
                             gboolean ceil_mode,
                             GError **error);

GTENSOR_API
GTensor *gtensor_avg_pool1d (GTensor *self,
                             gint64 size,
                             gint64 stride,
                             gint64 padding,
                             gboolean ceil_mode,
                             gboolean count_padding,
                             GError **error);

GTENSOR_API
GTensor *gtensor_avg_pool2d (GTensor *self,
                             const gint64 *size,
                             gsize n_sizes,
                             const gint64 *stride,
                             gsize n_strides,
                             const gint64 *padding,
                             gsize n_paddings,
                             gboolean ceil_mode,
                             gboolean count_padding,
                             GError **error);

GTENSOR_API
GTensor *gtensor_resize_bilinear (
    GTensor *self, gint64 height, gint64 width, gboolean align_corners, GError **error);

G_END_DECLS
