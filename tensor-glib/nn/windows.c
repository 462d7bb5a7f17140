/* The windows of convolution and pooling: their settings, and views of images as windows. */

#include "nn/windows.h"

#include "nn/checks.h"
#include "ops/arrange/pad.h"
#include "ops/data/allocate.h"
#include "ops/views/named-order.h"
#include "ops/views/reshape.h"
#include "ops/views/views.h"

/* A batch is taken in chunks whose temporaries have about this many elements. */
#define CHUNK_ELEMENTS (1 << 22)

gboolean
gt_check_images (GtCall *call, GTensor *images, gint n_axes)
{
  const gchar *axes = n_axes == 1 ? "channels, length" : "channels, height, width";

  return gt_check_float (call, images, "the input")
         && (images->array.rank == n_axes + 1 || images->array.rank == n_axes + 2
             || gt_fail (call, SHAPE, "the input must have shape [batch, %s] or [%s], not %s", axes,
                         axes, GT_SHAPE (&images->array)));
}

/* The names that the last axes are found by, for windows of one axis and of two. */
static const gchar *const axis_roles[][4] = { { "channel", "length" },
                                              { "channel", "height", "width" } };

static gboolean
find_order (GTensor *self, const gchar *const *roles, gint order[4])
{
  return gt_order_by_names ((const gchar *const *) self->names, self->array.rank, roles, order);
}

gboolean
gt_layout_init_images (GtLayout *layout, GTensor *images, gint n_axes)
{
  gint order[4];
  gboolean moves = find_order (images, axis_roles[n_axes - 1], order);

  gt_layout_init (layout, 0);
  for (gint i = 0; i < images->array.rank; i++)
    gt_layout_append (layout, images->array.shape[order[i]], 0, gt_tensor_name (images, order[i]));
  return moves;
}

/* The number that @setting has for @axis, or @otherwise if it has none. */
static gint64
read_setting (
    GtCall *call, GtIntegers setting, const gchar *role, gint axis, gint64 least, gint64 otherwise)
{
  gint64 value = setting.length > 0 ? setting.items[setting.length > 1 ? axis : 0] : otherwise;

  if (setting.length > 2 || value < least || value > G_MAXINT32)
    gt_report (call, GTENSOR_ERROR_INVALID_ARGUMENT,
               "the %s must be one number for all axes or one for each, from %" G_GINT64_FORMAT
               " to %d, not %s",
               role, least, G_MAXINT32, GT_LIST (setting.items, setting.length));
  return value;
}

static gint64
count_outputs (GtCall *call, GtWindowAxis window, gint64 length, const GtWindowOptions *options)
{
  gint64 span = (window.size - 1) * window.dilation + 1;
  gint64 room, n_outputs;

  if (length > G_MAXINT64 / 2)
    return gt_fail (call, OVERFLOW, "an axis of length %" G_GINT64_FORMAT " is too long", length);
  if (options->is_pooling && window.padding > window.size / 2)
    return gt_fail (call, INVALID_ARGUMENT,
                    "a padding of %" G_GINT64_FORMAT
                    " is more than half of a window of %" G_GINT64_FORMAT,
                    window.padding, window.size);
  room = length + 2 * window.padding - span + (options->ceil_mode ? window.stride - 1 : 0);
  if (room < 0 || (options->is_pooling && length == 0))
    return gt_fail (call, SHAPE,
                    "a window that spans %" G_GINT64_FORMAT
                    " doesn't fit an axis of length %" G_GINT64_FORMAT
                    " with a padding of %" G_GINT64_FORMAT,
                    span, length, window.padding);
  n_outputs = room / window.stride + 1;
  /* No window is added that would start beyond the image. */
  return n_outputs
         - (options->ceil_mode && (n_outputs - 1) * window.stride >= length + window.padding);
}

gboolean
gt_window_init (GtCall *call, GtWindow *self, GTensor *images, const GtWindowOptions *options)
{
  gint first;

  if (!gt_check_images (call, images, options->n_axes))
    return FALSE;
  first = images->array.rank - options->n_axes;
  gt_layout_init_images (&self->layout, images, options->n_axes);
  self->n_groups = 1;
  self->axes[0] = (GtWindowAxis){ 1, 1, 0, 1 };
  self->shape[0] = first == 2 ? self->layout.shape[0] : 1;
  self->shape[1] = self->layout.shape[first - 1];
  self->shape[2] = 1;
  for (gint i = 0; i < options->n_axes; i++)
    {
      gint axis = 2 - options->n_axes + i;
      GtWindowAxis *window = &self->axes[axis];

      window->size = read_setting (call, options->size, "window's size", i, 1, 0);
      window->stride = read_setting (call, options->stride, "stride", i, 1,
                                     options->is_pooling ? window->size : 1);
      window->padding = read_setting (call, options->padding, "padding", i, 0, 0);
      window->dilation = read_setting (call, options->dilation, "dilation", i, 1, 1);
      if (call->failed)
        return FALSE;
      self->layout.shape[first + i] = self->shape[2 + axis] =
          count_outputs (call, *window, self->layout.shape[first + i], options);
    }
  return !call->failed;
}

/* A view in the internal form, with the axes that are named as @roles last. */
static GTensor *
arrange (GtCall *call, GTensor *self, gint n_axes, const gchar *const *roles)
{
  g_autoptr (GTensor) view = gt_permute_by_names (call, self, roles);
  GtAxes added =
      (self->array.rank == n_axes + 1 ? GT_AXIS (0) : 0) | (n_axes == 1 ? GT_AXIS (2) : 0);

  gt_replace (&view, gt_unnamed (call, view));
  return added != 0 ? gt_insert_axes (call, view, added) : g_steal_pointer (&view);
}

GTensor *
gt_as_images (GtCall *call, GTensor *self, gint n_axes)
{
  return arrange (call, self, n_axes, axis_roles[n_axes - 1]);
}

GTensor *
gt_as_weight (GtCall *call, GTensor *self, gint n_axes)
{
  gint order[4];

  if (!gt_check_float (call, self, "the weight"))
    return NULL;
  if (self->array.rank != n_axes + 2)
    return gt_fail_null (call, SHAPE, "the weight must have shape [outputs, inputs, %s], not %s",
                         n_axes == 1 ? "length" : "height, width", GT_SHAPE (&self->array));
  /* Libraries that put the window elsewhere differ on whether the outputs or the inputs follow. */
  find_order (self, axis_roles[n_axes - 1] + 1, order);
  if (order[0] != 0 || order[1] != 1)
    return gt_fail_null (
        call, NAME, "the weight's outputs and inputs must be its first two axes, but it has %s",
        GT_NAMES (self->names, self->array.rank));
  return arrange (call, self, n_axes, axis_roles[n_axes - 1] + 1);
}

GTensor *
gt_from_images (GtCall *call, GTensor *output, GtLayout *layout, GTensor *images, gint n_axes)
{
  GTensor *result = gt_reshape (call, output, layout);
  gint order[4], inverse[4];

  if (result == NULL || !find_order (images, axis_roles[n_axes - 1], order))
    return result;
  for (gint i = 0; i < layout->rank; i++)
    inverse[order[i]] = i;
  gt_replace (&result, gt_permute (call, result, inverse));
  return result;
}

GTensor *
gt_allocate_images (GtCall *call, GTensor *model, GtType type, const gint64 shape[4])
{
  GtLayout layout;

  return gt_layout_init_shape (call, &layout, shape, 4) ? gt_allocate (call, model, type, &layout)
                                                        : NULL;
}

GTensor *
gt_allocate_like_images (GtCall *call, GTensor *images, GtType type, const gint64 shape[4])
{
  /* These strides only give the order. */
  static const gint64 channels_last[] = { 4, 1, 3, 2 };
  GtLayout layout;

  if (call->failed || MIN (images->array.shape[1], shape[1]) < GT_MANY_CHANNELS
      || images->array.strides[1] != gt_type_size (images->array.type))
    return gt_allocate_images (call, images, type, shape);
  gt_layout_init (&layout, 0);
  for (gint axis = 0; axis < 4; axis++)
    gt_layout_append (&layout, shape[axis], channels_last[axis], NULL);
  return gt_allocate (call, images, type, &layout);
}

GTensor *
gt_view_windows (GtCall *call,
                 GTensor *images,
                 const GtWindowAxis axes[2],
                 const gint64 *output_shape,
                 gdouble padding)
{
  g_autoptr (GTensor) covered = NULL;
  gint64 widths[4][2] = { 0 };
  GtLayout layout;

  if (call->failed)
    return NULL;
  /* First the pixels that the windows cover: the images, cropped or padded on each side. */
  gt_layout_init_tensor (&layout, images, 0);
  for (gint i = 0; i < 2; i++)
    {
      gint64 extent =
          (output_shape[2 + i] - 1) * axes[i].stride + (axes[i].size - 1) * axes[i].dilation + 1;
      gint64 start = CLAMP (-axes[i].padding, 0, layout.shape[2 + i]);
      gint64 stop = CLAMP (extent - axes[i].padding, start, layout.shape[2 + i]);

      gt_layout_slice (&layout, 2 + i, start, stop - start, 1);
      widths[2 + i][0] = CLAMP (axes[i].padding, 0, extent);
      widths[2 + i][1] = extent - widths[2 + i][0] - (stop - start);
    }
  covered = gt_tensor_view (images, &layout);
  if (widths[2][0] + widths[2][1] > 0 || widths[3][0] + widths[3][1] > 0)
    gt_replace (&covered, gt_pad (call, covered, (const gint64 *) widths, 8,
                                  GTENSOR_PAD_MODE_CONSTANT, &GT_DOUBLE (padding)));
  if (covered == NULL)
    return NULL;

  /* Then two axes for the taps of a window, and two for the output pixels. */
  gt_layout_init_tensor (&layout, covered, ~GT_FIRST_AXES (2));
  for (gint i = 0; i < 4; i++)
    {
      gint64 length = i < 2 ? axes[i].size : output_shape[i];
      gint64 step = i < 2 ? axes[i].dilation : axes[i - 2].stride;

      gt_layout_append (&layout, length, length > 1 ? step * covered->array.strides[2 + i % 2] : 0,
                        NULL);
    }
  return gt_check_size (call, &layout, covered->array.type) ? gt_tensor_view (covered, &layout)
                                                            : NULL;
}

gboolean
gt_windows_are_apart (const GtWindowAxis axes[2],
                      const gint64 *images_shape,
                      const gint64 *output_shape)
{
  for (gint i = 0; i < 2; i++)
    if (axes[i].padding != 0 || axes[i].dilation != 1
        || (axes[i].stride < axes[i].size && output_shape[2 + i] > 1)
        || (output_shape[2 + i] - 1) * axes[i].stride + axes[i].size > images_shape[2 + i])
      return FALSE;
  return TRUE;
}

gint64
gt_chunk_length (gdouble n_elements)
{
  return (gint64) MAX (CHUNK_ELEMENTS / MAX (n_elements, 1), 1);
}

gboolean
gt_try_window_kernel (GtCall *call, GTensor *model, const GtWindowParameters *job)
{
  const GtArray *arrays[] = { job->images, job->output, job->weight, job->extra };

  /* Operands on different devices are left for the caller's other steps to report. */
  for (gsize i = 0; i < G_N_ELEMENTS (arrays); i++)
    if (arrays[i] != NULL && arrays[i]->storage->device != model->array.storage->device)
      return FALSE;
  return gt_array_size (job->images) > 0 && gt_array_size (job->output) > 0
         && gt_backend (model)->run (call, &(GtJob){ "window", .parameters = job });
}
