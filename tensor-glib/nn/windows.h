#pragma once

/* What convolution and pooling share. Inside, all of them work on unnamed tensors of shape
 * [batch, channels, height, width], and a 1-d one has a height of 1. A user's axes that
 * are named channel, height, width or length are moved to those places, and back in the result. */

#include "backends/window.h"
#include "core/declaration.h"

#define GT_ONLY(value) ((GtIntegers){ &(value), 1 })

typedef struct
{
  /* 1 or 2. */
  gint n_axes;
  /* Each has no number for the default, one for all axes, or one for each. */
  GtIntegers size;
  GtIntegers stride;
  GtIntegers padding;
  GtIntegers dilation;
  /* The stride is then the size by default, and the padding at most half of the window. */
  gboolean is_pooling;
  gboolean ceil_mode;
} GtWindowOptions;

typedef struct
{
  GtWindowAxis axes[2];
  gint64 n_groups;
  /* The shape of the result inside, and its axes as gt_from_images() takes them. */
  gint64 shape[4];
  GtLayout layout;
} GtWindow;

/* Floats, with channels and @n_axes more axes, and perhaps a batch before those. */
gboolean gt_check_images (GtCall *call, GTensor *images, gint n_axes);

/* The axes of @images, which have passed that check, in the order used inside and with strides of
 * 0. Gives whether that differs from their own order. */
gboolean gt_layout_init_images (GtLayout *layout, GTensor *images, gint n_axes);

/* For one group, and a result with the channels and the names of @images. */
gboolean
gt_window_init (GtCall *call, GtWindow *self, GTensor *images, const GtWindowOptions *options);

/* Views in the form used inside. Only a filter's window is found by name. */
GTensor *gt_as_images (GtCall *call, GTensor *self, gint n_axes);
GTensor *gt_as_weight (GtCall *call, GTensor *self, gint n_axes);

/* Gives @output, which are in the form used inside, the shape and names of @layout, and then the order
 * of axes that @images have. */
GTensor *
gt_from_images (GtCall *call, GTensor *output, GtLayout *layout, GTensor *images, gint n_axes);

/* Row-major, and with no names. */
GTensor *gt_allocate_images (GtCall *call, GTensor *model, GtType type, const gint64 shape[4]);

/* A view of shape [batch, channels, window's height, window's width, rows, columns], where the last
 * two are the output'. It may be of a padded copy, and is to be recorded only if the windows are apart. */
GTensor *gt_view_windows (GtCall *call,
                          GTensor *images,
                          const GtWindowAxis axes[2],
                          const gint64 *output_shape,
                          gdouble padding);

/* Whether the windows of output of one shape lie within images of another, and share no pixels. */
gboolean gt_windows_are_apart (const GtWindowAxis axes[2],
                               const gint64 *images_shape,
                               const gint64 *output_shape);

/* How many of a batch to take at once, if each needs temporaries of this many elements. */
gint64 gt_chunk_length (gdouble n_elements);

/* TRUE if the device has done @job with a kernel of its own. */
gboolean gt_try_window_kernel (GtCall *call, GTensor *model, const GtWindowParameters *job);
