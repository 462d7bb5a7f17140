/* The public convolutions: their checks, and the names of their axes. nn/convolve.c computes them. */

#include "nn/checks.h"
#include "nn/convolve.h"
#include "ops/data/copy.h"
#include "ops/elementwise/apply.h"
#include "ops/views/views.h"

#include <tensor-glib/gtensor-convolution.h>

/**
 * SECTION:gtensor-convolution
 * @title: Convolution and pooling
 * @short_description: Layers for signals and images
 *
 * These take floats of shape `[batch, channels, length]` or `[batch, channels, height, width]`,
 * where the batch may be left out, and follow PyTorch's conventions. The half types are computed in
 * f32 and rounded once. Every axis keeps its name, but the channels of a convolution take theirs
 * from its weight.
 *
 * Axes that are named `channel` or `channels`, `height`, `width` or `length` are found wherever they
 * are, and the others take the remaining places in order. The result has its axes in the order of
 * the input, so an image that is loaded as `[height, width, channel]` stays so.
 *
 * A setting of a 2-d function is a list: of two numbers, for the height and the width; of one, for
 * both; or of none, for the default.
 */

/* Checks the channels of @self, which are along @axis of the window's layout, against the weight and the
 * bias. Then puts the result's channels in their place. */
static gboolean
set_channels (
    GtCall *call, GtWindow *window, gint axis, GTensor *self, GTensor *weight, GTensor *bias)
{
  GtLayout *layout = &window->layout;
  const gint64 *shape = weight->array.shape;
  gint64 groups = window->n_groups;

  if (groups < 1 || layout->shape[axis] % groups != 0 || shape[0] % groups != 0)
    return gt_fail (call, INVALID_ARGUMENT,
                    "%" G_GINT64_FORMAT " input and %" G_GINT64_FORMAT
                    " output channels can't be split into %" G_GINT64_FORMAT " groups",
                    layout->shape[axis], shape[0], groups);
  if (shape[1] != layout->shape[axis] / groups)
    return gt_fail (call, SHAPE,
                    "a weight of shape %s takes %" G_GINT64_FORMAT
                    " channels in each of %" G_GINT64_FORMAT " groups, but the input has shape %s",
                    GT_SHAPE (&weight->array), shape[1], groups, GT_SHAPE (&self->array));
  window->shape[1] = shape[0];
  return gt_map_features (call, layout, axis, weight, bias);
}

static GTensor *
convolve (GtCall *call,
          GTensor *self,
          GTensor *weight,
          GTensor *bias,
          GtWindowOptions options,
          gint64 groups)
{
  gint n_axes = options.n_axes;
  gint axis = self->array.rank - n_axes - 1;
  g_autoptr (GTensor) kernel = gt_as_weight (call, weight, n_axes);
  g_autoptr (GTensor) output = NULL;
  g_autoptr (GTensor) biases = NULL;
  GtWindow window;
  GtLayout input;
  GtType type;

  if (kernel == NULL)
    return NULL;
  options.size = (GtIntegers){ kernel->array.shape + 4 - n_axes, n_axes };
  gt_window_init (call, &window, self, &options);
  window.n_groups = groups;
  if (call->failed || !set_channels (call, &window, axis, self, weight, bias))
    return NULL;
  /* Channels that are out of their usual place need a name for the next layer to find them by. */
  if (window.layout.names[axis] == NULL && gt_layout_init_images (&input, self, n_axes))
    window.layout.names[axis] = input.names[axis];
  gt_check_unique_names (call, &window.layout);

  type = gt_result_type ((GTensor *[]){ self, weight, bias }, bias != NULL ? 3 : 2);
  output = gt_as_images (call, self, n_axes);
  biases = bias != NULL ? gt_unnamed (call, bias) : NULL;
  gt_replace (&output, gt_convolve (call, &window, output, kernel, biases));
  gt_replace (&output, gt_as_type (call, output, type));
  return gt_from_images (call, output, &window.layout, self, n_axes);
}

GT_DECLARE (conv1d,
            ((tensor, self),
             (tensor, weight),
             (tensor, bias, NULL),
             (integer, stride, 1),
             (integer, padding, 0),
             (integer, dilation, 1),
             (integer, groups, 1)))
{
  GtWindowOptions options = { 1, .stride = { &stride, 1 }, .padding = { &padding, 1 },
                              .dilation = { &dilation, 1 } };

  return convolve (call, self, weight, bias, options, groups);
}

/**
 * gtensor_conv1d:
 * @self: floats of shape `[batch, inputs, length]`
 * @weight: floats of shape `[outputs, inputs / groups, size]`
 * @bias: (nullable): floats of shape `[outputs]`, or %NULL
 * @stride: the step from one window to the next
 * @padding: the zeros to add at each end
 * @dilation: the step from one element of a window to the next
 * @groups: how many parts the channels are split into, each with filters of its own
 * @error: return location for a #GError, or %NULL
 *
 * Slides filters along a signal. As in all neural networks, they are not flipped.
 *
 * Returns: (transfer full): a tensor of shape `[batch, outputs, (length + 2 padding - dilation
 *   (size - 1) - 1) / stride + 1]`, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_conv1d (GTensor *self,
                GTensor *weight,
                GTensor *bias,
                gint64 stride,
                gint64 padding,
                gint64 dilation,
                gint64 groups,
                GError **error)
{
  return GT_INVOKE (conv1d, self, weight, bias, stride, padding, dilation, groups);
}

GT_DECLARE (conv2d,
            ((tensor, self),
             (tensor, weight),
             (tensor, bias, NULL),
             (integers, stride, (GtIntegers){ 0 }),
             (integers, padding, (GtIntegers){ 0 }),
             (integers, dilation, (GtIntegers){ 0 }),
             (integer, groups, 1)))
{
  GtWindowOptions options = { 2, .stride = stride, .padding = padding, .dilation = dilation };

  return convolve (call, self, weight, bias, options, groups);
}

/**
 * gtensor_conv2d:
 * @self: floats of shape `[batch, inputs, height, width]`
 * @weight: floats of shape `[outputs, inputs / groups, height, width]`
 * @bias: (nullable): floats of shape `[outputs]`, or %NULL
 * @stride: (array length=n_strides) (nullable): the step from one window to the next; by default 1
 * @n_strides: the length of @stride
 * @padding: (array length=n_paddings) (nullable): the zeros to add on each side; by default 0
 * @n_paddings: the length of @padding
 * @dilation: (array length=n_dilations) (nullable): the step from one element of a window to the
 *   next; by default 1
 * @n_dilations: the length of @dilation
 * @groups: as for gtensor_conv1d(); with one for each input, the convolution is depthwise
 * @error: return location for a #GError, or %NULL
 *
 * Slides filters over images, as gtensor_conv1d() does along each axis.
 *
 * Returns: (transfer full): a tensor of shape `[batch, outputs, rows, columns]`, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_conv2d (GTensor *self,
                GTensor *weight,
                GTensor *bias,
                const gint64 *stride,
                gsize n_strides,
                const gint64 *padding,
                gsize n_paddings,
                const gint64 *dilation,
                gsize n_dilations,
                gint64 groups,
                GError **error)
{
  return GT_INVOKE (conv2d, self, weight, bias, (GtIntegers){ stride, n_strides },
                    (GtIntegers){ padding, n_paddings }, (GtIntegers){ dilation, n_dilations },
                    groups);
}
