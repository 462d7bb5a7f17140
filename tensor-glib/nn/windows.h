#pragma once

/* What convolution, pooling and resizing share.
 *
 * All of them compute in one internal form: unnamed tensors of shape [batch, channels, height, width].
 * A signal has a height of 1 there. A user's axes that are named channel, height, width or length are
 * moved to those places, and back again in the result. For example, an image with the axes
 * [height, width, channel] is viewed as [1, channel, height, width] by gt_as_images(), and
 * gt_from_images() gives the output the axes [height, width, channel]. */

#include "backends/window.h"
#include "core/declaration.h"

/* A setting that is one number. */
#define GT_ONLY(value) ((GtIntegers){ &(value), 1 })

/* A window as the user gave it. */
typedef struct
{
  /* 1 for signals, or 2 for images. */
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

/* A window that has been checked against images. */
typedef struct
{
  GtWindowAxis axes[2];
  gint64 n_groups;
  /* The output's shape in the internal form, and its axes as gt_from_images() takes them. */
  gint64 shape[4];
  GtLayout layout;
} GtWindow;

/* Checks for floats, with channels and @n_axes more axes, and perhaps a batch before those. */
gboolean gt_check_images (GtCall *call, GTensor *images, gint n_axes);

/* Starts @layout with the axes of the checked @images, in the internal order and with strides of 0.
 * Gives whether that differs from their own order. */
gboolean gt_layout_init_images (GtLayout *layout, GTensor *images, gint n_axes);

/* Checks @images and @options. The window has one group, and its output has the channels and the
 * names of @images. */
gboolean
gt_window_init (GtCall *call, GtWindow *self, GTensor *images, const GtWindowOptions *options);

/* A view of checked images in the internal form. */
GTensor *gt_as_images (GtCall *call, GTensor *self, gint n_axes);

/* The same for a convolution's weight, which this checks. Only its window's axes are found by name. */
GTensor *gt_as_weight (GtCall *call, GTensor *self, gint n_axes);

/* Gives @output, which is in the internal form, the shape and names of @layout, and then the order of
 * axes that the user's @images have. */
GTensor *
gt_from_images (GtCall *call, GTensor *output, GtLayout *layout, GTensor *images, gint n_axes);

/* A row-major tensor with no names, on the device of @model. */
GTensor *gt_allocate_images (GtCall *call, GTensor *model, GtType type, const gint64 shape[4]);

/* The same, but with the channels innermost in memory if the @images have theirs so. */
GTensor *
gt_allocate_like_images (GtCall *call, GTensor *images, GtType type, const gint64 shape[4]);

/* A view of shape [batch, channels, window's height, window's width, rows, columns], where the last
 * two are the output's. It may be a view of a copy, padded with the value @padding. Its gradient is
 * right only if the windows are apart, so it must not be recorded otherwise. */
GTensor *gt_view_windows (GtCall *call,
                          GTensor *images,
                          const GtWindowAxis axes[2],
                          const gint64 *output_shape,
                          gdouble padding);

/* Whether all the windows lie within the images, and no two share a pixel. */
gboolean gt_windows_are_apart (const GtWindowAxis axes[2],
                               const gint64 *images_shape,
                               const gint64 *output_shape);

/* How many of a batch to take at once, if each needs temporaries of this many elements. */
gint64 gt_chunk_length (gdouble n_elements);

/* Offers the job "window" to the back end of @model. Gives whether that has done it. */
gboolean gt_try_window_kernel (GtCall *call, GTensor *model, const GtWindowParameters *job);
