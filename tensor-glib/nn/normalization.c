#include "backends/jobs.h"
#include "core/promotion.h"
#include "core/reduction.h"
#include "nn/backward-job.h"
#include "nn/checks.h"
#include "ops/data/allocate.h"
#include "ops/evaluate/composite.h"
#include "ops/views/named-order.h"
#include "ops/views/views.h"

#include <tensor-glib/gtensor-normalization.h>

/**
 * SECTION:gtensor-normalization
 * @title: Normalization
 * @short_description: Layer, RMS and batch normalization
 *
 * Means and variances are taken in f64, and the data may be of any size, or lie far from zero.
 * The result has the shape and names of the input, and the type that it promotes to with the weight
 * and the bias.
 */

/* The parts of the formulas. Each defines variables that a later part reads. */

#define MOMENTS                                                                                    \
  "centre = mean(f64(self), axes, keepdims=true); spread = std(f64(self), axes, keepdims=true);"

/* Where the spread is far from 1, its square, its reciprocal or a distance from the centre may be out of
 * range. So everything is measured in a unit, which is a power of two, and 1 for ordinary data. With
 * no spread, the elements may be huge, and are never scaled up. */
#define SCALE                                                                                      \
  "size = maximum(spread, sqrt(epsilon));"                                                         \
  "far = f64(4.149515568880993e180 if is_f64 else 1.8446744073709552e19);"                         \
  "unit = where(size > 1e30, 1 / far, where(size < 1e-30 and spread > 0, far, 1));"                \
  "scale = wide(rsqrt(square(spread * unit) + epsilon * unit * unit));"

/* An f64 centre is taken from f32 in two parts, since one would be rounded as coarsely as the elements
 * are large. */
#define DISTANCE                                                                                   \
  "high = wide(centre * unit); distance = self * wide(unit) - high;"                               \
  "fine_distance = distance if is_f64 else distance - wide(centre * unit - high);"

/* No wider type holds the centre of f64. The mean of the distances is what its rounding lost. */
#define CENTRED                                                                                    \
  SCALE DISTANCE "normal = scale * (distance - mean(distance, axes, keepdims=true) if is_f64"      \
                 " else fine_distance);"
#define UNCENTRED                                                                                  \
  "spread = root_mean_square(f64(self));" SCALE "normal = self * wide(unit) * scale;"

/* The moments are worked out again, so that higher derivatives see how they depend on the input. */
#define CENTRED_SLOPES                                                                             \
  {                                                                                                \
    MOMENTS CENTRED "h = g * weight; along = mean(normal * h, axes, keepdims=true);"               \
                    "(h - normal * along - mean(h, axes, keepdims=true)) * scale * wide(unit)",    \
        MOMENTS CENTRED "unbroadcast(normal * g)", "unbroadcast(g)"                                \
  }

/* Checks a weight or a bias, which may be NULL, and promotes @type with it. */
static gboolean
check_parameter (GtCall *call, GTensor *self, GTensor *parameter, const gchar *role, GtType *type)
{
  if (parameter == NULL)
    return !call->failed;
  if (!gt_check_float (call, parameter, role))
    return FALSE;
  *type = parameter->is_literal ? *type : gt_promote (*type, parameter->array.type);
  return gt_check_broadcasts_to (call, gt_tensor_dimensions (parameter),
                                 gt_tensor_dimensions (self));
}

/* Runs the formula of @invocation, whose first parameters are the input and the weight. @statistics
 * binds up to three further names. */
static GTensor *
normalize (GtCall *call,
           const GtInvocation *invocation,
           GTensor *bias,
           gdouble epsilon,
           const GtNamed statistics[3])
{
  GTensor *self = invocation->arguments[0].tensor;
  GtType type = self->array.type;

  if (!gt_check_float (call, self, "the input") || !gt_check_not_negative (call, "epsilon", epsilon)
      || !check_parameter (call, self, invocation->arguments[1].tensor, "the weight", &type)
      || !check_parameter (call, self, bias, "the bias", &type))
    return NULL;
  return GT_RUN_COMPOSITE (type, GT_CONSTANT ("weight", GT_INT64 (1)),
                           GT_CONSTANT ("bias", GT_INT64 (0)), statistics[0], statistics[1],
                           statistics[2]);
}

/* The job for the gradients reads the input and the weight. */
#define BACKWARD_JOB(name, n_gradients)                                                            \
  ((GtBackwardJob){ name, GT_READS (0) | GT_READS (1), n_gradients })

/* The axes to normalize if the caller lists none: as many of the last as @weight has. */
static GtAxisSet
choose_axes (GtCall *call, GTensor *self, GTensor *weight)
{
  gint rank = self->array.rank;
  gint n_last = weight != NULL ? CLAMP (weight->array.rank, 1, rank) : 1;

  if (rank == 0)
    gt_report (call, GTENSOR_ERROR_SHAPE, "a 0-d tensor has no axis to normalize");
  return (GtAxisSet){ .mask = GT_FIRST_AXES (rank) & ~GT_FIRST_AXES (MAX (rank - n_last, 0)) };
}

/* Whether, broadcast as it is, @parameter has the name of an axis that isn't among @axes. */
static gboolean
names_other_axis (GTensor *self, GTensor *parameter, GtAxes axes)
{
  const gint first = self->array.rank - parameter->array.rank;

  for (gint axis = 0; axis < parameter->array.rank && parameter->names != NULL; axis++)
    if (!(axes & GT_AXIS (first + axis)) && parameter->names[axis] != NULL
        && g_strcmp0 (parameter->names[axis], gt_tensor_name (self, first + axis)) == 0)
      return TRUE;
  return FALSE;
}

static gboolean
has_length_1 (const GtArray *array)
{
  for (gint axis = 0; axis < array->rank; axis++)
    if (array->shape[axis] == 1)
      return TRUE;
  return FALSE;
}

/* A weight or a bias with an axis for each of @axes lies along those. This gives a view of it that
 * broadcasts so, or NULL if @parameter is to be broadcast as it is. */
static GTensor *
along_lanes (GtCall *call, GTensor *self, GTensor *parameter, GtAxes axes, const gchar *role)
{
  const GtAxes others = GT_FIRST_AXES (self->array.rank) & ~axes;
  GtLayout lane;
  GtAxes added;

  if (parameter == NULL || axes == 0)
    return NULL;
  gt_layout_init_tensor (&lane, self, others);
  if (parameter->array.rank != lane.rank)
    return NULL;
  added = others >> __builtin_ctzll (axes);
  if (added == 0 || names_other_axis (self, parameter, axes))
    return NULL;
  if (gt_array_has_shape (&parameter->array, lane.shape, lane.rank))
    return gt_insert_axes (call, parameter, added);
  /* A length of 1 shows that it was shaped for broadcasting. Otherwise, broadcasting whatever doesn't
   * fit would change its meaning whenever two of the input's lengths happened to be equal. */
  if (has_length_1 (&parameter->array))
    return NULL;
  return gt_fail_null (
      call, SHAPE,
      "%s has shape %s, but the axes to normalize have %s; to apply it along other "
      "axes, give it all %d axes of the input",
      role, GT_SHAPE (&parameter->array), GT_LIST (lane.shape, lane.rank), self->array.rank);
}

GT_DECLARE (layer_norm,
            ((tensor, self),
             (tensor, weight, NULL),
             (tensor, bias, NULL),
             (number, epsilon, 1e-5),
             (axis_set, axes, (GtAxisSet){ 0 })),
            .formula = MOMENTS CENTRED "normal * weight + bias",
            .derivatives = CENTRED_SLOPES,
            .keeps_shape = TRUE)
{
  g_autoptr (GTensor) factors = along_lanes (call, self, weight, axes.mask, "the weight");
  g_autoptr (GTensor) addends = along_lanes (call, self, bias, axes.mask, "the bias");

  if (axes.mask == 0)
    return invoke_layer_norm (call, self, weight, bias, epsilon, choose_axes (call, self, weight));
  if (factors != NULL || addends != NULL)
    return invoke_layer_norm (call, self, factors != NULL ? factors : weight,
                              addends != NULL ? addends : bias, epsilon, axes);
  return gt_offer_backward (invocation, BACKWARD_JOB ("layer_norm_backward", 3),
                            normalize (call, invocation, bias, epsilon, (GtNamed[3]){ 0 }));
}

/**
 * gtensor_layer_norm:
 * @self: a #GTensor
 * @weight: (nullable): factors with the shape of the axes to normalize, or that broadcast to
 *   @self; or %NULL for 1
 * @bias: (nullable): addends, likewise; or %NULL for 0
 * @epsilon: what is added to the variance
 * @axes: (array length=n_axes) (nullable): the axes to normalize together; none for as many of the
 *   last as @weight has, or without it the last
 * @n_axes: the length of @axes
 * @error: return location for a #GError, or %NULL
 *
 * Gives each lane a mean of 0 and a variance of 1, then multiplies by @weight and adds @bias.
 * If one of those has as many axes as are normalized, it lies along them, unless its names or a
 * length of 1 say otherwise.
 *
 * Returns: (transfer full): the result, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_layer_norm (GTensor *self,
                    GTensor *weight,
                    GTensor *bias,
                    gdouble epsilon,
                    const gint *axes,
                    gsize n_axes,
                    GError **error)
{
  return GT_INVOKE (layer_norm, self, weight, bias, epsilon, GT_AXIS_SET (axes, n_axes));
}

GT_DECLARE (rms_norm,
            ((tensor, self),
             (tensor, weight, NULL),
             (number, epsilon, 1e-6),
             (axis_set, axes, (GtAxisSet){ 0 })),
            .formula = UNCENTRED "normal * weight",
            .derivatives = { UNCENTRED
                             "h = g * weight; along = mean(normal * h, axes, keepdims=true);"
                             "(h - normal * along) * scale * wide(unit)",
                             UNCENTRED "unbroadcast(normal * g)" },
            .keeps_shape = TRUE)
{
  g_autoptr (GTensor) factors = along_lanes (call, self, weight, axes.mask, "the weight");

  if (axes.mask == 0)
    return invoke_rms_norm (call, self, weight, epsilon, choose_axes (call, self, weight));
  if (factors != NULL)
    return invoke_rms_norm (call, self, factors, epsilon, axes);
  return gt_offer_backward (
      invocation, BACKWARD_JOB ("rms_norm_backward", 2),
      normalize (call, invocation, NULL, epsilon,
                 (GtNamed[3]){ GT_REDUCTION ("root_mean_square", GT_REDUCE_ROOT_MEAN_SQUARE,
                                             axes.mask, TRUE) }));
}

/**
 * gtensor_rms_norm:
 * @self: a #GTensor
 * @weight: (nullable): factors with the shape of the axes to normalize, or that broadcast to
 *   @self; or %NULL for 1
 * @epsilon: what is added to the mean square, such as 1e-6
 * @axes: (array length=n_axes) (nullable): as for gtensor_layer_norm()
 * @n_axes: the length of @axes
 * @error: return location for a #GError, or %NULL
 *
 * Divides each lane by the root of its mean square, then multiplies by @weight.
 *
 * Returns: (transfer full): the result, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_rms_norm (
    GTensor *self, GTensor *weight, gdouble epsilon, const gint *axes, gsize n_axes, GError **error)
{
  return GT_INVOKE (rms_norm, self, weight, epsilon, GT_AXIS_SET (axes, n_axes));
}

/* A view of @vector, which may be NULL, that lines up with axis 1 of @self. */
static GTensor *
along_channels (GtCall *call, GTensor *self, GTensor *vector, const gchar *role)
{
  if (vector == NULL || !gt_check_float (call, vector, role)
      || !gt_check_shape (call, vector, role, &self->array.shape[1], 1)
      || !gt_check_broadcasts_to (call, gt_tensor_dimensions (vector),
                                  (GtDimensions){ 1, &self->array.shape[1],
                                                  (const gchar *[]){ gt_tensor_name (self, 1) } }))
    return NULL;
  return gt_append_axes (call, vector, self->array.rank - 2);
}

static gboolean
check_running (GtCall *call, GTensor *mean, GTensor *variance, gboolean is_training)
{
  if (mean == NULL && variance == NULL && is_training)
    return TRUE;
  if (mean == NULL || variance == NULL)
    return gt_fail (call, INVALID_ARGUMENT, "needs both a running mean and a running variance%s",
                    is_training ? ", or neither" : " when it isn't training");
  if (!is_training)
    return TRUE;
  if (mean->array.type != variance->array.type)
    return gt_fail (call, TYPE, "the running mean is %s, but the running variance is %s",
                    gt_type_name (mean->array.type), gt_type_name (variance->array.type));
  return !gt_arrays_overlap (&mean->array, &variance->array)
         || gt_fail (call, INVALID_ARGUMENT, "the running mean and variance share memory");
}

/* The steps of batch normalization take views that line up with the channels. In training, the centre
 * and the spread are the mean and the standard deviation of @self along @axes. */
GT_DECLARE_INTERNAL (norm_by_batch,
                     ((tensor, self),
                      (tensor, weight, NULL),
                      (tensor, bias, NULL),
                      (number, epsilon),
                      (axis_set, axes),
                      (tensors, moments)),
                     .formula = CENTRED "normal * weight + bias",
                     .derivatives = CENTRED_SLOPES,
                     .keeps_shape = TRUE)
{
  return gt_offer_backward (invocation, BACKWARD_JOB ("layer_norm_backward", 3),
                            normalize (call, invocation, bias, epsilon,
                                       (GtNamed[3]){ GT_TENSOR ("centre", moments.items[0]),
                                                     GT_TENSOR ("spread", moments.items[1]) }));
}

/* The variance is in range here, but an element may be any distance from a large centre. */
#define BY_RUNNING                                                                                 \
  "centre = f64(centre); unit = where(abs(centre) > 1e30, 0.5, f64(1));"                           \
  "scale = wide(rsqrt(f64(variance) + epsilon) / unit);" DISTANCE                                  \
  "normal = (fine_distance if is_centre_f64 else distance) * scale;"
#define RUNNING_SLOPE "slope = g * wide(rsqrt(f64(variance) + epsilon)) * weight;"
#define RUNNING_PRODUCT                                                                            \
  BY_RUNNING "product = where(g == 0 and not isfinite(normal), 0, normal) * g;"

/* The formulas read the running statistics under other names, which keep their own types. */
GT_DECLARE_INTERNAL (
    norm_by_running,
    ((tensor, self),
     (tensor, weight, NULL),
     (tensor, bias, NULL),
     (tensor, running_mean),
     (tensor, running_variance),
     (number, epsilon)),
    .formula = BY_RUNNING "normal * weight + bias",
    .derivatives = { RUNNING_SLOPE "slope", RUNNING_PRODUCT "unbroadcast(product)",
                     "unbroadcast(g)", RUNNING_SLOPE "-unbroadcast(slope)",
                     RUNNING_PRODUCT
                     "unbroadcast(product * weight) / (f64(variance) + epsilon) * -0.5" },
    .keeps_shape = TRUE)
{
  guint reads =
      GT_READS (1) | GT_READS (4) | (gt_is_tracked (weight) ? GT_READS (0) | GT_READS (3) : 0);

  return gt_offer_backward (
      invocation, (GtBackwardJob){ "norm_by_running_backward", reads, 3 },
      normalize (call, invocation, bias, epsilon,
                 (GtNamed[3]){ GT_TENSOR ("centre", running_mean),
                               GT_TENSOR ("variance", running_variance),
                               GT_FLAG ("is_centre_f64", running_mean->array.type == GT_F64) }));
}

/* Sets @moments to the centre and the spread of @self along @axes, which they keep. */
static void
find_moments (GtCall *call, GTensor *self, GtAxes axes, GTensor **moments)
{
  GtLayout layout;

  gt_layout_init (&layout, 0);
  for (gint axis = 0; axis < self->array.rank; axis++)
    gt_layout_append (&layout, axes & GT_AXIS (axis) ? 1 : self->array.shape[axis], 0, NULL);
  for (gint i = 0; i < 2; i++)
    moments[i] = gt_allocate (call, self, GT_F64, &layout);
  if (call->failed
      || gt_backend (self)->run (call, &(GtJob){ "moments",
                                                 GT_ARRAYS (moments[0]->array, moments[1]->array),
                                                 &self->array, &axes }))
    return;
  g_clear_object (&moments[0]);
  g_clear_object (&moments[1]);
  GT_UNRECORDED (gt_compute_all (call, MOMENTS "(centre, spread)",
                                 GT_NAMED (GT_TENSOR ("self", self), GT_AXES ("axes", axes)),
                                 moments));
}

/* @running has the running mean and variance, or two NULLs. */
static GTensor *
train_on_batch (GtCall *call,
                GTensor *self,
                GTensor *weight,
                GTensor *bias,
                GTensor *const *running,
                gdouble momentum,
                gdouble epsilon)
{
  GtAxes axes = GT_FIRST_AXES (self->array.rank) & ~GT_AXIS (1);
  gint64 count = gt_count_along (gt_tensor_dimensions (self), axes);
  GTensor *moments[2] = { NULL };
  GTensor *result;

  if (count < 2)
    return gt_fail_null (
        call, SHAPE,
        "training needs at least 2 values for each channel, and shape %s has %" G_GINT64_FORMAT,
        GT_SHAPE (&self->array), count);
  gt_allow_f64_temporaries (call, self->device, self->array.type);
  find_moments (call, self, axes, moments);
  for (gint i = 0; i < 2; i++)
    gt_replace (&moments[i], gt_drop_axes (call, moments[i], GT_AXIS (0)));
  result = invoke_norm_by_batch (call, self, weight, bias, epsilon, (GtAxisSet){ .mask = axes },
                                 (GtTensors){ moments, 2 });

  if (result != NULL && running[0] != NULL)
    gt_compute_into (gt_commit (call),
                     "(f64(mean) * (1 - momentum) + centre * momentum,"
                     " f64(variance) * (1 - momentum) + spread * unbiased_momentum * spread)",
                     GT_NAMED (GT_TENSOR ("mean", running[0]), GT_TENSOR ("variance", running[1]),
                               GT_TENSOR ("centre", moments[0]), GT_TENSOR ("spread", moments[1]),
                               GT_NUMBER ("momentum", momentum),
                               GT_NUMBER ("unbiased_momentum",
                                          momentum * (gdouble) count / (gdouble) (count - 1)),
                               GT_TYPE (GT_OUTPUT_TYPE, running[0]->array.type)),
                     running);
  g_clear_object (&moments[0]);
  g_clear_object (&moments[1]);
  return gt_finish (call, result);
}

GT_DECLARE (batch_norm,
            ((tensor, self),
             (tensor, running_mean, NULL),
             (tensor, running_variance, NULL),
             (tensor, weight, NULL),
             (tensor, bias, NULL),
             (flag, training, FALSE),
             (number, momentum, 0.1),
             (number, epsilon, 1e-5)))
{
  if (!gt_check_float (call, self, "the input")
      || !gt_check_between (call, "the momentum", momentum, 0, 1)
      || !check_running (call, running_mean, running_variance, training))
    return NULL;
  if (self->array.rank < 2)
    return gt_fail_null (call, SHAPE, "shape %s lacks a batch axis and a channel axis",
                         GT_SHAPE (&self->array));

  gint channels =
      gt_find_named_axis ((const gchar *const *) self->names, self->array.rank, "channel");

  if (channels >= 0 && channels != 1)
    {
      g_autoptr (GTensor) swapped = NULL;
      gint order[GT_MAX_RANK];

      /* This swaps the channels with axis 1, and so is its own inverse. */
      for (gint axis = 0; axis < self->array.rank; axis++)
        order[axis] = axis == channels ? 1 : axis == 1 ? channels : axis;
      swapped = gt_permute (call, self, order);
      gt_replace (&swapped, invoke_batch_norm (call, swapped, running_mean, running_variance,
                                               weight, bias, training, momentum, epsilon));
      return swapped != NULL ? gt_permute (call, swapped, order) : NULL;
    }

  g_autoptr (GTensor) factors = along_channels (call, self, weight, "the weight");
  g_autoptr (GTensor) addends = along_channels (call, self, bias, "the bias");
  g_autoptr (GTensor) centre = along_channels (call, self, running_mean, "the running mean");
  g_autoptr (GTensor) variance =
      along_channels (call, self, running_variance, "the running variance");
  GTensor *running[] = { centre, variance };

  if (training)
    return train_on_batch (call, self, factors, addends, running, momentum, epsilon);
  return invoke_norm_by_running (call, self, factors, addends, centre, variance, epsilon);
}

/**
 * gtensor_batch_norm: (attributes repeatable=false)
 * @self: a tensor of shape `[batch, channel, ...]`, or with an axis named `channel` anywhere
 * @running_mean: (nullable): a value for each channel, which starts as 0; training can do without
 * @running_variance: (nullable): the same, which starts as 1
 * @weight: (nullable): a factor for each channel, or %NULL for 1
 * @bias: (nullable): an addend for each channel, or %NULL for 0
 * @training: whether to use the batch's own statistics, and update the running ones
 * @momentum: the batch's share in the new running statistics
 * @epsilon: what is added to the variance
 * @error: return location for a #GError, or %NULL
 *
 * Normalizes each channel. In training, the mean and the variance are those of the channel over
 * all other axes, and the running ones are moved towards them in place, the variance towards its
 * unbiased estimate. Otherwise the running ones are used as they are.
 *
 * Returns: (transfer full): the result, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_batch_norm (GTensor *self,
                    GTensor *running_mean,
                    GTensor *running_variance,
                    GTensor *weight,
                    GTensor *bias,
                    gboolean training,
                    gdouble momentum,
                    gdouble epsilon,
                    GError **error)
{
  return GT_INVOKE (batch_norm, self, running_mean, running_variance, weight, bias, training,
                    momentum, epsilon);
}
