/* Maximum and average pooling. nn/windows.h has what they share with convolution. */

#include "core/declaration.h"
#include "core/index-map.h"
#include "nn/convolve.h"
#include "ops/create/range.h"
#include "ops/data/allocate.h"
#include "ops/data/copy.h"
#include "ops/elementwise/apply.h"
#include "ops/evaluate/formula.h"
#include "ops/reduce/reduce.h"
#include "ops/views/reshape.h"
#include "ops/views/views.h"

#include <math.h>
#include <tensor-glib/gtensor-convolution.h>

#define SMALL_WINDOW 16
/* Two passes over the images pay if they take this many times fewer additions than one. */
#define SEPARATION_GAIN 4

/* Where each window along @axis starts, as a column for the rows. */
static GTensor *
find_starts (GtCall *call, const GtWindow *window, GTensor *images, gint axis)
{
  g_autoptr (GTensor) starts =
      gt_ramp (call, images->device, GT_I64, window->shape[2 + axis],
               GT_INT64 (-window->axes[axis].padding), GT_INT64 (window->axes[axis].stride));

  return gt_append_axes (call, starts, 1 - axis);
}

/* Turns the numbers of the winning taps into offsets. Padding wins only as the first tap of a window
 * that has nothing greater, and the first tap inside the image then stands for it. */
static GTensor *
locate_winners (GtCall *call, const GtWindow *window, GTensor *images, GTensor *taps)
{
  g_autoptr (GTensor) tops = find_starts (call, window, images, 0);
  g_autoptr (GTensor) lefts = find_starts (call, window, images, 1);

  return GT_COMPUTE (
      call,
      "y = tops + taps // size * down; x = lefts + taps % size * across;"
      "(where(y < 0, y % down, y) * width + where(x < 0, x % across, x)) * element_size",
      GT_TENSOR ("taps", taps), GT_TENSOR ("tops", tops), GT_TENSOR ("lefts", lefts),
      GT_CONSTANT ("size", GT_INT64 (window->axes[1].size)),
      GT_CONSTANT ("down", GT_INT64 (window->axes[0].dilation)),
      GT_CONSTANT ("across", GT_INT64 (window->axes[1].dilation)),
      GT_CONSTANT ("width", GT_INT64 (images->array.shape[3])),
      GT_CONSTANT ("element_size", GT_INT64 (gt_type_size (images->array.type))));
}

static void
reduce_windows (
    GtCall *call, const GtWindow *window, GTensor *images, GTensor *maps, GTensor *offsets)
{
  gint64 step = gt_chunk_length ((gdouble) gt_product (images->array.shape + 1, 3));
  GtAxes taps = GT_AXIS (2) | GT_AXIS (3);

  for (gint64 first = 0; first < window->shape[0] && !call->failed; first += step)
    {
      gint64 length = MIN (step, window->shape[0] - first);
      g_autoptr (GTensor) windows = gt_slice (call, images, 0, first, length, 1);
      g_autoptr (GTensor) target = gt_slice (call, maps, 0, first, length, 1);
      g_autoptr (GTensor) found = NULL;

      gt_replace (&windows,
                  gt_view_windows (call, windows, window->axes, window->shape, -INFINITY));
      gt_assign (call, target, found = gt_reduce (call, GT_REDUCE_MAX, windows, taps, FALSE));
      if (offsets == NULL)
        continue;
      gt_replace (&found, gt_reduce (call, GT_REDUCE_ARGMAX, windows, taps, FALSE));
      gt_replace (&found, locate_winners (call, window, images, found));
      gt_replace (&target, gt_slice (call, offsets, 0, first, length, 1));
      gt_assign (call, target, found);
    }
}

/* @offsets may be NULL. */
static GTensor *
find_maxima (GtCall *call, const GtWindow *window, GTensor *self, GTensor *offsets)
{
  GtType wide = gt_type_arithmetic (self->array.type);
  g_autoptr (GTensor) images = gt_as_type (call, self, wide);
  GTensor *maps = gt_allocate_like_images (call, self, wide, window->shape);

  if (!call->failed && gt_array_size (&maps->array) > 0
      && !gt_try_window_kernel (
          call, maps,
          &(GtWindowParameters){ GT_WINDOW_MAX_POOL,
                                 { window->axes[0], window->axes[1] },
                                 window->shape[1],
                                 &images->array,
                                 &maps->array,
                                 NULL,
                                 .extra = offsets != NULL ? &offsets->array : NULL }))
    reduce_windows (call, window, images, maps, offsets);
  gt_replace (&maps, gt_as_type (call, maps, self->array.type));
  return maps;
}

/* With dilation, the taps of a window could all step over a short axis. */
static gboolean
check_windows_meet_image (GtCall *call, const GtWindow *window, GTensor *images)
{
  for (gint axis = 0; axis < 2; axis++)
    {
      const GtWindowAxis *along = &window->axes[axis];
      gint64 length = images->array.shape[2 + axis];

      for (gint64 i = 0; i < window->shape[2 + axis] && i * along->stride < along->padding
                         && length < along->dilation;
           i++)
        if (along->dilation - 1 - (along->padding - i * along->stride - 1) % along->dilation
            >= length)
          return gt_fail (call, SHAPE,
                          "with a dilation of %" G_GINT64_FORMAT
                          ", a window misses all of an axis of length %" G_GINT64_FORMAT,
                          along->dilation, length);
    }
  return TRUE;
}

/* To the backward pass, it is a gather of the winners. */
static GTensor *
max_pool (GtCall *call, GTensor *self, GtWindowOptions options)
{
  g_autoptr (GTensor) images = NULL;
  g_autoptr (GTensor) offsets = NULL;
  g_autoptr (GTensor) maps = NULL;
  GtIndexMap index_map = { .unit = gt_type_size (gt_type_arithmetic (self->array.type)) };
  GtWindow window;

  if (!gt_window_init (call, &window, self, &options)
      || (images = gt_as_images (call, self, options.n_axes)) == NULL
      || !check_windows_meet_image (call, &window, images))
    return NULL;
  if (gt_is_tracked (images))
    offsets = gt_allocate_images (call, images, GT_I64, window.shape);
  maps = GT_UNRECORDED (find_maxima (call, &window, images, offsets));

  index_map.strides[0] = gt_product (images->array.shape + 1, 3);
  index_map.strides[1] = gt_product (images->array.shape + 2, 2);
  gt_record_save (gt_record_gather (call, maps, images, &index_map), offsets);
  return gt_from_images (call, maps, &window.layout, self, options.n_axes);
}

/* How many elements each window along @axis has, in the image or in that and its padding. */
static GTensor *
count_elements (
    GtCall *call, const GtWindow *window, GTensor *images, gint axis, gboolean counts_padding)
{
  gint64 margin = counts_padding ? window->axes[axis].padding : 0;
  g_autoptr (GTensor) starts = find_starts (call, window, images, axis);

  return GT_COMPUTE (call, "minimum(starts + size, end) - maximum(starts, begin)",
                     GT_TENSOR ("starts", starts),
                     GT_CONSTANT ("size", GT_INT64 (window->axes[axis].size)),
                     GT_CONSTANT ("begin", GT_INT64 (-margin)),
                     GT_CONSTANT ("end", GT_INT64 (images->array.shape[2 + axis] + margin)));
}

/* A depthwise convolution whose taps all have the window's weight. */
static GTensor *
filter_evenly (GtCall *call, GtWindow window, GTensor *images, GtType type)
{
  g_autoptr (GTensor) taps =
      gt_allocate_images (call, images, type,
                          (const gint64[]){ window.shape[1], MIN (window.shape[1], 1),
                                            window.axes[0].size, window.axes[1].size });

  window.n_groups = MAX (window.shape[1], 1);
  gt_fill (call, taps, &GT_DOUBLE (gt_window_share (window.axes)));
  return gt_convolve (call, &window, images, taps, NULL);
}

/* Whether it saves many additions to sum along the rows first, and then down the columns. */
static gboolean
is_worth_separating (const GtWindow *window, const GTensor *images)
{
  gdouble height = (gdouble) window->axes[0].size;
  gdouble width = (gdouble) window->axes[1].size;
  gdouble n_rows = (gdouble) window->shape[2];

  return SEPARATION_GAIN * ((gdouble) images->array.shape[2] * width + n_rows * height)
         < n_rows * height * width;
}

static GTensor *
sum_rows_then_columns (GtCall *call, const GtWindow *window, GTensor *images, GtType type)
{
  g_autoptr (GTensor) row_sums = NULL;
  GtWindow across = *window;
  GtWindow down = *window;

  across.axes[0] = down.axes[1] = (GtWindowAxis){ .size = 1, .stride = 1, .dilation = 1 };
  across.shape[2] = images->array.shape[2];
  row_sums = filter_evenly (call, across, images, type);
  return row_sums != NULL ? filter_evenly (call, down, row_sums, type) : NULL;
}

static void backward_average (const GtBackward *step);

/* Data: the GtWindowParameters, without its arrays. */
static const GtRule average_rule = { backward_average, FALSE };

/* Runs @job from @source to a new tensor of @shape. Gives NULL with no error if the back end declines. */
static GTensor *
try_average_kernel (GtCall *call, GtWindowParameters job, GTensor *source, const gint64 *shape)
{
  GtType type = gt_type_arithmetic (source->array.type);
  g_autoptr (GTensor) wide = GT_UNRECORDED (gt_as_type (call, source, type));
  g_autoptr (GTensor) result = gt_allocate_like_images (call, wide, type, shape);

  if (result == NULL)
    return NULL;
  job.images = job.is_transposed ? &result->array : &wide->array;
  job.output = job.is_transposed ? &wide->array : &result->array;
  if (!gt_try_window_kernel (call, result, &job))
    return NULL;
  job.images = job.output = NULL;
  gt_record_copy_data (GT_RECORD (call, &average_rule, result, source), &job, sizeof job);
  return g_steal_pointer (&result);
}

/* Averaging is linear, so it and its transpose are each other's derivatives. */
static void
backward_average (const GtBackward *step)
{
  GtWindowParameters job = *(const GtWindowParameters *) step->record->data;

  job.is_transposed = !job.is_transposed;
  step->results[0] = try_average_kernel (step->call, job, step->gradients[0],
                                         gt_record_input (step->record, 0)->shape);
}

/* Large windows that are apart are only a view to reduce. */
static GTensor *
average_windows (
    GtCall *call, const GtWindow *window, GTensor *images, GtType type, gboolean counts_padding)
{
  const GtWindowAxis *axes = window->axes;
  g_autoptr (GTensor) operand = NULL;
  g_autoptr (GTensor) counts = NULL;
  g_autoptr (GTensor) widths = NULL;

  if (axes[0].size * axes[1].size > SMALL_WINDOW
      && gt_windows_are_apart (axes, images->array.shape, window->shape))
    {
      operand = gt_as_packed (call, images, type);
      gt_replace (&operand, gt_view_windows (call, operand, axes, window->shape, 0));

      return gt_reduce (call, GT_REDUCE_MEAN, operand, GT_AXIS (2) | GT_AXIS (3), FALSE);
    }
  operand = is_worth_separating (window, images)
                ? sum_rows_then_columns (call, window, images, type)
                : filter_evenly (call, *window, images, type);
  counts = count_elements (call, window, images, 0, counts_padding);
  widths = count_elements (call, window, images, 1, counts_padding);
  gt_replace (&counts, gt_binary (call, GT_OP_multiply, counts, widths));
  gt_replace (&counts, gt_as_type (call, counts, type));
  gt_replace (&counts, gt_with_value (call, GT_OP_multiply, counts,
                                      GT_DOUBLE (gt_window_share (window->axes))));
  return gt_binary (call, GT_OP_divide, operand, counts);
}

/* Where windows tile an image, their gradients are only shared out. The width goes first, while there
 * is the least to copy in short runs. */
static void
backward_tiles (const GtBackward *step)
{
  const gint64 *shape = gt_record_input (step->record, 0)->shape;
  GTensor *gradient = gt_with_value (step->call, GT_OP_divide, step->gradients[0],
                                     GT_DOUBLE (*(const gdouble *) step->record->data));

  for (gint axis = 3; axis >= 2 && gradient != NULL; axis--)
    {
      GtLayout repeated, merged;

      gt_layout_init_row_major (&merged, gradient, 0);
      merged.shape[axis] = shape[axis];
      gt_layout_init_tensor (&repeated, gradient, ~GT_FIRST_AXES (axis + 1));
      gt_layout_append (&repeated, shape[axis] / gradient->array.shape[axis], 0, NULL);
      gt_layout_append_others (&repeated, gradient, GT_FIRST_AXES (axis + 1));
      gt_replace (&gradient, gt_tensor_view (gradient, &repeated));
      gt_replace (&gradient, gt_reshape (step->call, gradient, &merged));
    }
  step->results[0] = gradient;
}

static const GtRule tiles_rule = { backward_tiles, FALSE };

static gboolean
tiles_images (const GtWindow *window, const GTensor *images)
{
  const gint64 *shape = images->array.shape;

  return gt_windows_are_apart (window->axes, shape, window->shape)
         && window->shape[2] * window->axes[0].size == shape[2]
         && window->shape[3] * window->axes[1].size == shape[3];
}

static GTensor *
average_pool (GtCall *call, GTensor *self, GtWindowOptions options, gboolean counts_padding)
{
  g_autoptr (GTensor) images = NULL;
  g_autoptr (GTensor) maps = NULL;
  GtType wide = gt_type_arithmetic (self->array.type);
  GtWindow window;

  if (!gt_window_init (call, &window, self, &options)
      || (images = gt_as_images (call, self, options.n_axes)) == NULL)
    return NULL;
  if (!is_worth_separating (&window, images))
    maps = try_average_kernel (call,
                               (GtWindowParameters){ GT_WINDOW_AVERAGE_POOL,
                                                     { window.axes[0], window.axes[1] },
                                                     window.shape[1],
                                                     .counts_padding = counts_padding },
                               images, window.shape);
  if (maps == NULL && tiles_images (&window, images))
    {
      gdouble size = (gdouble) window.axes[0].size * (gdouble) window.axes[1].size;

      maps = GT_UNRECORDED (average_windows (call, &window, images, wide, counts_padding));
      gt_record_copy_data (GT_RECORD (call, &tiles_rule, maps, images), &size, sizeof size);
    }
  else if (maps == NULL)
    maps = average_windows (call, &window, images, wide, counts_padding);
  gt_replace (&maps, gt_as_type (call, maps, self->array.type));
  return gt_from_images (call, maps, &window.layout, self, options.n_axes);
}

GT_DECLARE (max_pool1d,
            ((tensor, self),
             (integer, size),
             (integer, stride),
             (integer, padding, 0),
             (integer, dilation, 1),
             (flag, ceil_mode, FALSE)))
{
  return max_pool (call, self,
                   (GtWindowOptions){ 1, GT_ONLY (size), GT_ONLY (stride), GT_ONLY (padding),
                                      GT_ONLY (dilation), TRUE, ceil_mode });
}

/**
 * gtensor_max_pool1d:
 * @self: floats of shape `[batch, channels, length]`
 * @size: the elements in a window
 * @stride: the step from one window to the next, which is usually @size
 * @padding: how far windows reach beyond each end, which is at most half of @size
 * @dilation: the step from one element of a window to the next
 * @ceil_mode: whether a last window that only partly fits counts too
 * @error: return location for a #GError, or %NULL
 *
 * Takes the greatest element of each window, or NaN if it has one. The gradient goes to the first
 * such element.
 *
 * Returns: (transfer full): the maxima, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_max_pool1d (GTensor *self,
                    gint64 size,
                    gint64 stride,
                    gint64 padding,
                    gint64 dilation,
                    gboolean ceil_mode,
                    GError **error)
{
  return GT_INVOKE (max_pool1d, self, size, stride, padding, dilation, ceil_mode);
}

GT_DECLARE (max_pool2d,
            ((tensor, self),
             (integers, size),
             (integers, stride, (GtIntegers){ 0 }),
             (integers, padding, (GtIntegers){ 0 }),
             (integers, dilation, (GtIntegers){ 0 }),
             (flag, ceil_mode, FALSE)))
{
  return max_pool (call, self,
                   (GtWindowOptions){ 2,
                                      { size.items, size.length },
                                      { stride.items, stride.length },
                                      { padding.items, padding.length },
                                      { dilation.items, dilation.length },
                                      TRUE,
                                      ceil_mode });
}

/**
 * gtensor_max_pool2d:
 * @self: floats of shape `[batch, channels, height, width]`
 * @size: (array length=n_sizes): the size of a window
 * @n_sizes: the length of @size
 * @stride: (array length=n_strides) (nullable): the step from one window to the next; by default
 *   @size
 * @n_strides: the length of @stride
 * @padding: (array length=n_paddings) (nullable): how far windows reach beyond each side; by
 *   default 0
 * @n_paddings: the length of @padding
 * @dilation: (array length=n_dilations) (nullable): the step from one element of a window to the
 *   next; by default 1
 * @n_dilations: the length of @dilation
 * @ceil_mode: whether a last window that only partly fits counts too
 * @error: return location for a #GError, or %NULL
 *
 * Like gtensor_max_pool1d(), over images. The first element is that in row-major order.
 *
 * Returns: (transfer full): the maxima, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_max_pool2d (GTensor *self,
                    const gint64 *size,
                    gsize n_sizes,
                    const gint64 *stride,
                    gsize n_strides,
                    const gint64 *padding,
                    gsize n_paddings,
                    const gint64 *dilation,
                    gsize n_dilations,
                    gboolean ceil_mode,
                    GError **error)
{
  return GT_INVOKE (max_pool2d, self, (GtIntegers){ size, n_sizes },
                    (GtIntegers){ stride, n_strides }, (GtIntegers){ padding, n_paddings },
                    (GtIntegers){ dilation, n_dilations }, ceil_mode);
}

GT_DECLARE (avg_pool1d,
            ((tensor, self),
             (integer, size),
             (integer, stride),
             (integer, padding, 0),
             (flag, ceil_mode, FALSE),
             (flag, count_padding, TRUE)))
{
  return average_pool (
      call, self,
      (GtWindowOptions){
          1, GT_ONLY (size), GT_ONLY (stride), GT_ONLY (padding), { NULL, 0 }, TRUE, ceil_mode },
      count_padding);
}

/**
 * gtensor_avg_pool1d:
 * @self: floats of shape `[batch, channels, length]`
 * @size: the elements in a window
 * @stride: the step from one window to the next, which is usually @size
 * @padding: the zeros to add at each end, which are at most half of @size
 * @ceil_mode: whether a last window that only partly fits counts too
 * @count_padding: whether the added zeros count as elements, as by default in PyTorch
 * @error: return location for a #GError, or %NULL
 *
 * Averages each window.
 *
 * Returns: (transfer full): the means, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_avg_pool1d (GTensor *self,
                    gint64 size,
                    gint64 stride,
                    gint64 padding,
                    gboolean ceil_mode,
                    gboolean count_padding,
                    GError **error)
{
  return GT_INVOKE (avg_pool1d, self, size, stride, padding, ceil_mode, count_padding);
}

GT_DECLARE (avg_pool2d,
            ((tensor, self),
             (integers, size),
             (integers, stride, (GtIntegers){ 0 }),
             (integers, padding, (GtIntegers){ 0 }),
             (flag, ceil_mode, FALSE),
             (flag, count_padding, TRUE)))
{
  return average_pool (call, self,
                       (GtWindowOptions){ 2,
                                          { size.items, size.length },
                                          { stride.items, stride.length },
                                          { padding.items, padding.length },
                                          { NULL, 0 },
                                          TRUE,
                                          ceil_mode },
                       count_padding);
}

/**
 * gtensor_avg_pool2d:
 * @self: floats of shape `[batch, channels, height, width]`
 * @size: (array length=n_sizes): the size of a window
 * @n_sizes: the length of @size
 * @stride: (array length=n_strides) (nullable): the step from one window to the next; by default
 *   @size
 * @n_strides: the length of @stride
 * @padding: (array length=n_paddings) (nullable): the zeros to add on each side; by default 0
 * @n_paddings: the length of @padding
 * @ceil_mode: whether a last window that only partly fits counts too
 * @count_padding: whether the added zeros count as elements, as by default in PyTorch
 * @error: return location for a #GError, or %NULL
 *
 * Like gtensor_avg_pool1d(), over images. To average whole images, use gtensor_mean_axes().
 *
 * Returns: (transfer full): the means, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_avg_pool2d (GTensor *self,
                    const gint64 *size,
                    gsize n_sizes,
                    const gint64 *stride,
                    gsize n_strides,
                    const gint64 *padding,
                    gsize n_paddings,
                    gboolean ceil_mode,
                    gboolean count_padding,
                    GError **error)
{
  return GT_INVOKE (avg_pool2d, self, (GtIntegers){ size, n_sizes },
                    (GtIntegers){ stride, n_strides }, (GtIntegers){ padding, n_paddings },
                    ceil_mode, count_padding);
}
