#include "core/record.h"
#include "core/reduction.h"
#include "nn/checks.h"
#include "nn/recipe.h"
#include "ops/data/allocate.h"
#include "ops/data/literal.h"
#include "ops/elementwise/apply.h"
#include "ops/reduce/reduce.h"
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

#define MOMENTS "centre = mean(f64(x), AXES); spread = std(f64(x), AXES);"

/* Where the spread is far from 1, its square, its reciprocal or a distance from the centre may be out of
 * range. So everything is measured in a unit, which is a power of two, and 1 for ordinary data. With
 * no spread, x may be huge, and is never scaled up. */
#define SCALE                                                                                      \
  "size = maximum(spread, sqrt(epsilon));"                                                         \
  "unit = where(size > 1e30, 1 / f64(FAR), where(size < 1e-30 and spread > 0, f64(FAR), 1));"      \
  "scale = WIDE(rsqrt(square(spread * unit) + epsilon * unit * unit));"

#define DISTANCE "high = WIDE(centre * unit); distance = WIDE(x) * WIDE(unit) - high;"

/* An f64 centre is taken from f32 in two parts, since one would be rounded as coarsely as x is large. */
#define LESS_LOW_PART "normal = (distance - where(NARROW, WIDE(centre * unit - high), 0)) * scale;"

#define CENTRED SCALE DISTANCE LESS_LOW_PART

#define UNCENTRED                                                                                  \
  "spread = _root_mean_square(f64(x), AXES);" SCALE "normal = WIDE(x) * WIDE(unit) * scale;"

#define AFFINE "RESULT(normal * WIDE(weight) + WIDE(bias))"
#define WEIGHT_SLOPE "RESULT(sum(normal * g, BROADCAST))"

/* The moments are worked out again, so that higher derivatives see how they depend on x. */
#define CENTRED_SLOPES                                                                             \
  {                                                                                                \
    MOMENTS CENTRED "h = WIDE(g) * WIDE(weight);"                                                  \
                    "RESULT((h - normal * mean(normal * h, AXES) - mean(h, AXES)) * scale"         \
                    " * WIDE(unit))",                                                              \
        MOMENTS CENTRED WEIGHT_SLOPE, "RESULT(sum(WIDE(g), BROADCAST))",                           \
  }

static gboolean
is_plain (const GTensor *self, const GTensor *x)
{
  return self->device == x->device && gt_suits_kernel (self);
}

/* Takes packed f32 whose weight and bias have the shape of its last axes, to normalize those. */
static GTensor *
run_layer_norm_kernel (GtCall *call, const GtNamed *inputs)
{
  GTensor *x = inputs[0].tensor;
  GTensor *weight = inputs[1].tensor;
  GTensor *bias = inputs[2].tensor;
  gint n_kept = x->array.rank - weight->array.rank;
  GTensor *result;

  if (!is_plain (x, x) || !is_plain (weight, x) || !is_plain (bias, x) || weight->names != NULL
      || bias->names != NULL
      || !gt_array_has_shape (&weight->array, x->array.shape + n_kept, weight->array.rank)
      || !gt_array_has_shape (&bias->array, weight->array.shape, weight->array.rank))
    return NULL;
  result = gt_allocate_like (call, x, GT_F32);
  if (result != NULL
      && !gt_backend (x)->run (
          call,
          &(GtJob){ "layer_norm", &result->array, GT_ARRAYS (x->array, weight->array, bias->array),
                    (gdouble[]){ gt_describe (inputs[3].tensor).scalar.value.real } }))
    g_clear_object (&result);
  return gt_finish (call, result);
}

static const GtRecipe layer_norm = {
  MOMENTS CENTRED AFFINE,
  CENTRED_SLOPES,
  { "x", "weight", "epsilon" },
};

static const GtRecipe rms_norm = {
  UNCENTRED "RESULT(normal * WIDE(weight))",
  { UNCENTRED "h = WIDE(g) * WIDE(weight);"
              "RESULT((h - normal * mean(normal * h, AXES)) * scale * WIDE(unit))",
    UNCENTRED WEIGHT_SLOPE },
  { "x", "weight", "epsilon" },
};

static const GtRecipe norm_by_batch = {
  CENTRED AFFINE,
  CENTRED_SLOPES,
  { "x", "weight", "epsilon" },
};

/* The variance is in range here, but x may be any distance from a large centre. */
#define RUNNING                                                                                    \
  "centre = f64(centre); unit = where(abs(centre) > 1e30, 0.5, f64(1));"                           \
  "scale = WIDE(rsqrt(f64(variance) + epsilon) / unit);" DISTANCE

static const GtRecipe norm_by_running = { .value = RUNNING "normal = distance * scale;" AFFINE };
static const GtRecipe norm_by_running_f64 = { .value = RUNNING LESS_LOW_PART AFFINE };

static const gchar update_running[] =
    "(RESULT(f64(running_mean) * (1 - momentum) + centre * momentum),"
    " RESULT(f64(running_variance) * (1 - momentum) + spread * unbiased_momentum * spread))";

typedef struct
{
  GTensor *x;
  GTensor *weight;
  GTensor *bias;
  /* Only for batch normalization. */
  GTensor *centre;
  /* A running variance, or else the standard deviation of the batch. */
  GTensor *variance;
  GTensor *spread;
} Operands;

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

static GTensor *
normalize (
    GtCall *call, const GtRecipe *recipe, const Operands *operands, GtAxes axes, gdouble epsilon)
{
  g_autoptr (GTensor) one = gt_literal (GT_INT64 (1));
  g_autoptr (GTensor) zero = gt_literal (GT_INT64 (0));
  g_autoptr (GTensor) addend = gt_literal (GT_DOUBLE (epsilon));
  GTensor *x = operands->x;
  GtWording wording = { .type = x->array.type, .axes = gt_format_reduced (x, axes, TRUE) };

  if (!gt_check_float (call, x, "the input") || !gt_check_not_negative (call, "epsilon", epsilon)
      || !check_parameter (call, x, operands->weight, "the weight", &wording.type)
      || !check_parameter (call, x, operands->bias, "the bias", &wording.type))
    return NULL;
  if (recipe == &layer_norm && operands->weight != NULL
      && axes
             == (GT_FIRST_AXES (x->array.rank)
                 & ~GT_FIRST_AXES (x->array.rank - operands->weight->array.rank)))
    wording.shortcut = run_layer_norm_kernel;
  return GT_FOLLOW (call, recipe, &wording, { "x", x },
                    { "weight", operands->weight != NULL ? operands->weight : one },
                    { "bias", operands->bias != NULL ? operands->bias : zero },
                    { "epsilon", addend }, { "centre", operands->centre },
                    { "variance", operands->variance }, { "spread", operands->spread });
}

static GtAxes
choose_axes (GtCall *call, GTensor *self, GTensor *weight, const gint *axes, gsize n_axes)
{
  gint rank = self->array.rank;
  gint n_last = weight != NULL ? CLAMP (weight->array.rank, 1, rank) : 1;

  if (n_axes > 0)
    return gt_axes_of (call, self, axes, n_axes);
  if (rank == 0)
    gt_report (call, GTENSOR_ERROR_SHAPE, "a 0-d tensor has no axis to normalize");
  return GT_FIRST_AXES (rank) & ~GT_FIRST_AXES (rank - n_last);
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
  if (!is_training || !gt_check_usable (call, mean) || !gt_check_usable (call, variance))
    return !call->failed;
  if (mean->array.type != variance->array.type)
    return gt_fail (call, TYPE, "the running mean is %s, but the running variance is %s",
                    gt_type_name (mean->array.type), gt_type_name (variance->array.type));
  return !gt_arrays_overlap (&mean->array, &variance->array)
         || gt_fail (call, INVALID_ARGUMENT, "the running mean and variance share memory");
}

/* @running has views of the running statistics, or NULL, in the place of the batch's moments. */
static GTensor *
train_on_batch (GtCall *call, const Operands *running, gdouble momentum, gdouble epsilon)
{
  GTensor *x = running->x;
  GtAxes axes = GT_FIRST_AXES (x->array.rank) & ~GT_AXIS (1);
  gint64 count = gt_count_along (gt_tensor_dimensions (x), axes);
  g_autofree gchar *text = gt_fill_in (MOMENTS "(centre, spread)",
                                       &(GtWording){ .axes = gt_format_reduced (x, axes, TRUE) });
  g_autoptr (GTensor) centre = NULL;
  g_autoptr (GTensor) spread = NULL;
  GTensor *moments[2] = { NULL };
  GTensor *result;

  if (count < 2)
    return gt_fail_null (
        call, SHAPE,
        "training needs at least 2 values for each channel, and shape %s has %" G_GINT64_FORMAT,
        GT_SHAPE (&x->array), count);
  gt_allow_f64_temporaries (call, x->device, x->array.type);
  GT_UNRECORDED (gt_compute_all (call, text, (GtNamed[]){ { "x", x }, { NULL, NULL } }, moments));
  centre = gt_drop_axes (call, moments[0], GT_AXIS (0));
  spread = gt_drop_axes (call, moments[1], GT_AXIS (0));
  g_clear_object (&moments[0]);
  g_clear_object (&moments[1]);
  result = normalize (call, &norm_by_batch,
                      &(Operands){ x, running->weight, running->bias, centre, NULL, spread }, axes,
                      epsilon);

  if (result != NULL && running->centre != NULL)
    {
      g_autofree gchar *update =
          gt_fill_in (update_running, &(GtWording){ .type = running->centre->array.type });
      g_autoptr (GTensor) share = gt_literal (GT_DOUBLE (momentum));
      g_autoptr (GTensor) unbiased_share =
          gt_literal (GT_DOUBLE (momentum * (gdouble) count / (gdouble) (count - 1)));

      gt_compute_into (gt_commit (call), update,
                       (GtNamed[]){ { "running_mean", running->centre },
                                    { "running_variance", running->variance },
                                    { "centre", centre },
                                    { "spread", spread },
                                    { "momentum", share },
                                    { "unbiased_momentum", unbiased_share },
                                    { NULL, NULL } },
                       (GTensor *[]){ running->centre, running->variance });
    }
  return gt_finish (call, result);
}

/**
 * gtensor_layer_norm:
 * @self: a #GTensor
 * @weight: (nullable): factors that broadcast to @self, or %NULL for 1
 * @bias: (nullable): addends that broadcast to @self, or %NULL for 0
 * @epsilon: what is added to the variance, usually 1e-5
 * @axes: (array length=n_axes) (nullable): the axes to normalize together; none for as many of the
 *   last as @weight has, or without it the last
 * @n_axes: the length of @axes
 * @error: return location for a #GError, or %NULL
 *
 * Gives each lane a mean of 0 and a variance of 1, then multiplies by @weight and adds @bias.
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
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), NULL);
  g_return_val_if_fail (weight == NULL || GTENSOR_IS_TENSOR (weight), NULL);
  g_return_val_if_fail (bias == NULL || GTENSOR_IS_TENSOR (bias), NULL);
  g_return_val_if_fail (axes != NULL || n_axes == 0, NULL);

  GtCall *call = GT_CALL ("layer_norm", error);

  return normalize (call, &layer_norm, &(Operands){ self, weight, .bias = bias },
                    choose_axes (call, self, weight, axes, n_axes), epsilon);
}

/**
 * gtensor_rms_norm:
 * @self: a #GTensor
 * @weight: (nullable): factors that broadcast to @self, or %NULL for 1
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
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), NULL);
  g_return_val_if_fail (weight == NULL || GTENSOR_IS_TENSOR (weight), NULL);
  g_return_val_if_fail (axes != NULL || n_axes == 0, NULL);

  GtCall *call = GT_CALL ("rms_norm", error);

  return normalize (call, &rms_norm, &(Operands){ self, .weight = weight },
                    choose_axes (call, self, weight, axes, n_axes), epsilon);
}

/**
 * gtensor_batch_norm: (attributes repeatable=false)
 * @self: a tensor of shape `[batch, channel, ...]`, or with an axis named `channel` anywhere
 * @running_mean: (nullable): a value for each channel, which starts as 0; training can do without
 * @running_variance: (nullable): the same, which starts as 1
 * @weight: (nullable): a factor for each channel, or %NULL for 1
 * @bias: (nullable): an addend for each channel, or %NULL for 0
 * @training: whether to use the batch's own statistics, and update the running ones
 * @momentum: the batch's share in the new running statistics, usually 0.1
 * @epsilon: what is added to the variance, usually 1e-5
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
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), NULL);
  g_return_val_if_fail (running_mean == NULL || GTENSOR_IS_TENSOR (running_mean), NULL);
  g_return_val_if_fail (running_variance == NULL || GTENSOR_IS_TENSOR (running_variance), NULL);
  g_return_val_if_fail (weight == NULL || GTENSOR_IS_TENSOR (weight), NULL);
  g_return_val_if_fail (bias == NULL || GTENSOR_IS_TENSOR (bias), NULL);

  GtCall *call = GT_CALL ("batch_norm", error);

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
      if (swapped != NULL)
        gt_replace (&swapped, gtensor_batch_norm (swapped, running_mean, running_variance, weight,
                                                  bias, training, momentum, epsilon, error));
      return swapped != NULL ? gt_permute (call, swapped, order) : NULL;
    }

  g_autoptr (GTensor) factors = along_channels (call, self, weight, "the weight");
  g_autoptr (GTensor) addends = along_channels (call, self, bias, "the bias");
  g_autoptr (GTensor) centre = along_channels (call, self, running_mean, "the running mean");
  g_autoptr (GTensor) variance =
      along_channels (call, self, running_variance, "the running variance");
  Operands operands = { self, factors, addends, centre, variance, NULL };

  if (training)
    return train_on_batch (call, &operands, momentum, epsilon);
  return normalize (call,
                    running_mean->array.type == GT_F64 ? &norm_by_running_f64 : &norm_by_running,
                    &operands, 0, epsilon);
}
