/* Norms of vectors and matrices, and condition numbers. */

#include "core/declaration.h"
#include "core/promotion.h"
#include "ops/arrange/join.h"
#include "ops/data/copy.h"
#include "ops/elementwise/apply.h"
#include "ops/evaluate/formula.h"
#include "ops/linalg/batch.h"
#include "ops/linalg/linalg.h"
#include "ops/reduce/moments.h"
#include "ops/reduce/reduce.h"
#include "ops/views/reshape.h"
#include "ops/views/views.h"
#include "runtime/arguments.h"

#include <tensor-glib/gtensor-linalg.h>

/* A gradient of 0 stays 0, even where the slope is undefined. */
#define TIMES_G "where(g == 0 and not isfinite(slope), 0, slope) * g"

typedef struct
{
  GtCall *call;
  GTensor *input;
  /* The type to compute in. */
  GtType type;
  GtAxes axes;
  gdouble order;
  GTensor *scale;
  /* The norm's gradient, in a backward pass. */
  GTensor *gradient;
} Norm;

/* Computes @formula, in which x is the input and reduce() is @reduction along the norm's axes. */
static GTensor *
compute (const Norm *self, GtReduction reduction, const gchar *formula)
{
  return GT_COMPUTE (self->call, formula, GT_CONVERTED ("x", self->input, self->type),
                     GT_NUMBER ("order", self->order), GT_TENSOR ("scale", self->scale),
                     GT_TENSOR ("g", self->gradient),
                     GT_REDUCTION ("reduce", reduction, self->axes, TRUE));
}

/* The magnitude that counts most. The greatest of no magnitudes is 0, as their sum is. */
static GTensor *
find_extreme (const Norm *self)
{
  gboolean is_empty = gt_count_along (gt_tensor_dimensions (self->input), self->axes) == 0;

  return compute (self,
                  is_empty && self->order != -INFINITY ? GT_REDUCE_SUM
                  : self->order > 0                    ? GT_REDUCE_MAX
                                                       : GT_REDUCE_MIN,
                  "reduce(abs(x))");
}

/* Dividing by the extreme magnitude keeps every power from overflowing or vanishing. For a Euclidean
 * length it is rounded to a power of two, which scales exactly and keeps the length of (5, 12) at 13. */
static GTensor *
find_scale (const Norm *self)
{
  g_autoptr (GTensor) extreme = find_extreme (self);

  return GT_COMPUTE (
      self->call,
      "power = ceil(log2(extreme)) if is_euclidean else log2(extreme);"
      "exp2(minimum(where(isfinite(power), power, 0), top))",
      GT_TENSOR ("extreme", extreme), GT_FLAG ("is_euclidean", self->order == 2),
      GT_CONSTANT ("top", GT_INT64 (gt_type_real (self->type) == GT_F32 ? 127 : 1023)));
}

/* The slopes of the norm of x are those of the norm of x / scale. Differentiating the value's formula
 * would multiply the gradient by the scale and divide it again, and it may not fit in between. The
 * wheres let no gradient through a zero, where the slope of a root is infinite. */
static GTensor *
find_power_gradient (const Norm *self)
{
  static const gchar euclidean[] =
      "total = reduce(square(x / scale));"
      "slope = x / scale * (1 / sqrt(where(total == 0, inf, total)));" TIMES_G;
  static const gchar general[] =
      "total = reduce(where(x == 0, 0, abs(x) / scale) ** order);"
      "size = abs(x) / scale; is_flat = size == 0 or order < 0 and total == inf;"
      "slope = where(is_flat, 0, sign(x) * where(is_flat, 1, size) ** (order - 1)"
      " * where(total == 0, 1, total) ** (1 / order - 1));" TIMES_G;

  return compute (self, GT_REDUCE_SUM, self->order == 2 ? euclidean : general);
}

static void
backward_power_norm (const GtBackward *step)
{
  Norm norm = *(const Norm *) step->record->data;

  norm.call = step->call;
  norm.input = step->saved[0];
  norm.scale = step->saved[1];
  norm.gradient = step->gradients[0];
  step->results[0] = find_power_gradient (&norm);
}

/* Data: the Norm, without its pointers. Saved: the input and the scale. */
static const GtRule power_norm_rule = { backward_power_norm, FALSE };

static GTensor *
find_power_norm (const Norm *self)
{
  if (self->order != 2)
    return compute (self, GT_REDUCE_SUM,
                    "f64(reduce((abs(x) / scale) ** order)) ** (1 / order) * scale");
  if (gt_type_is (self->type, GT_COMPLEX))
    return compute (self, GT_REDUCE_SUM, "sqrt(f64(reduce(square(abs(x) / scale)))) * scale");
  return compute (self, GT_REDUCE_SUM, "sqrt(f64(reduce(square(x / scale)))) * scale");
}

static void
record_norm (const Norm *self, const GtRule *rule, GTensor *result, GTensor *saved)
{
  GtRecord *record = GT_RECORD (self->call, rule, result, self->input);

  gt_record_copy_data (record,
                       &(Norm){ .type = self->type, .axes = self->axes, .order = self->order },
                       sizeof (Norm));
  gt_record_save (record, self->input);
  gt_record_save (record, saved);
}

static GTensor *
power_norm (Norm *self)
{
  g_autoptr (GTensor) scale = GT_UNRECORDED (find_scale (self));
  GTensor *result;

  self->scale = scale;
  result = GT_UNRECORDED (find_power_norm (self));
  gt_replace (&result, gt_as_type (self->call, result, gt_type_real (self->type)));
  record_norm (self, &power_norm_rule, result, scale);
  return result;
}

/* The slopes of a Euclidean length are x over it, unless that length was rounded to an infinity or to a
 * subnormal number. */
static void
backward_length (const GtBackward *step)
{
  Norm norm = *(const Norm *) step->record->data;
  GTensor *length = step->saved[1];
  g_autoptr (GTensor) scale = NULL;

  norm.call = step->call;
  norm.input = step->saved[0];
  norm.gradient = step->gradients[0];
  if (gt_are_normal (step->call, length, TRUE))
    {
      norm.scale = length;
      step->results[0] = compute (&norm, GT_REDUCE_SUM,
                                  "x / where(scale == 0, 1, scale) * where(scale == 0, 0, g)");
      return;
    }
  scale = GT_UNRECORDED (find_scale (&norm));
  norm.scale = scale;
  step->results[0] = find_power_gradient (&norm);
}

/* Data: the Norm, without its pointers. Saved: the input and the length. */
static const GtRule length_rule = { backward_length, FALSE };

/* The Euclidean length in one pass: a root mean square that divides by 1. That reduction keeps its own
 * sum in range, but computes in f64, which only the CPU is sure to do quickly. */
static GTensor *
find_length (const Norm *self, gint64 count)
{
  GtReduceParameters parameters = { GT_REDUCE_ROOT_MEAN_SQUARE, GT_F64, self->axes,
                                    (gdouble) (count - 1) };
  GTensor *result = NULL;

  if (gt_type_arithmetic (self->input->array.type) == GT_F32)
    result = gt_run_reduction (self->call, "norm", &parameters, self->input, self->type, TRUE);
  if (result == NULL)
    result = gt_run_reduction (self->call, "reduce", &parameters, self->input, self->type, TRUE);
  record_norm (self, &length_rule, result, result);
  /* The rule reads the length, so the caller gets a copy, which it may overwrite. */
  if (gt_is_tracked (result))
    gt_replace (&result, gt_astype (self->call, result, self->type));
  return result;
}

static void
backward_magnitudes (const GtBackward *step)
{
  Norm norm = *(const Norm *) step->record->data;

  norm.call = step->call;
  norm.input = step->saved[0];
  norm.gradient = step->gradients[0];
  step->results[0] = compute (&norm, GT_REDUCE_SUM, "slope = sign(x);" TIMES_G);
}

/* Data: the Norm, without its pointers. Saved: the input. */
static const GtRule magnitudes_rule = { backward_magnitudes, FALSE };

/* The CPU has a kernel for real floats, which takes half the time of the formula. */
static GTensor *
sum_magnitudes (const Norm *self)
{
  GtType type = self->input->array.type;
  GtReduceParameters parameters = { GT_REDUCE_SUM, type, self->axes, 0 };
  GTensor *result =
      self->input->device->is_cpu && gt_type_is (type, GT_FLOAT)
          ? gt_run_reduction (self->call, "norm", &parameters, self->input, self->type, TRUE)
          : NULL;

  if (result == NULL)
    return compute (self, GT_REDUCE_SUM, "reduce(abs(x))");
  record_norm (self, &magnitudes_rule, result, NULL);
  return result;
}

/* Keeps the axes, and a type that may be wider than the result's. */
static GTensor *
reduce_norm (GtCall *call, GTensor *self, gdouble order, GtAxes axes)
{
  Norm norm = { call, self, .axes = axes, .order = order };
  gint64 count;

  if (isnan (order))
    return gt_fail_null (call, INVALID_ARGUMENT, "the order is NaN");
  if (order == 0 || !gt_check_usable (call, self))
    return gt_reduce (call, GT_REDUCE_COUNT_NONZERO, self, axes, TRUE);
  norm.axes &= GT_FIRST_AXES (self->array.rank);
  gt_allow_f64_temporaries (call, self->device, gt_type_inexact (self->array.type));
  norm.type = gt_type_arithmetic (gt_type_inexact (self->array.type));
  if (order == 1)
    return sum_magnitudes (&norm);
  count = gt_count_along (gt_tensor_dimensions (self), norm.axes);
  if (order == 2 && self->device->is_cpu && gt_type_is (norm.type, GT_REAL) && count > 0)
    return find_length (&norm, count);
  return isinf (order) ? find_extreme (&norm) : power_norm (&norm);
}

static GTensor *
finish_norm (GtCall *call, GTensor *self, GTensor *norm, GtAxes axes, gboolean keep_dimensions)
{
  g_autoptr (GTensor) shaped = gt_drop_axes (call, norm, keep_dimensions ? 0 : axes);

  return gt_as_type (call, shaped, gt_type_real (gt_type_inexact (self->array.type)));
}

GT_DECLARE (vector_norm,
            ((tensor, self),
             (number, order, 2),
             (axis_set, axes, GT_ALL_AXES),
             (flag, keep_dimensions, FALSE)))
{
  g_autoptr (GTensor) norm = reduce_norm (call, self, order, axes.mask);

  return finish_norm (call, self, norm, axes.mask, keep_dimensions);
}

/**
 * gtensor_vector_norm:
 * @self: a #GTensor
 * @order: 2 for the Euclidean length, or any other power; an infinity picks the greatest or least
 *   magnitude, and 0 counts what isn't zero
 * @error: return location for a #GError, or %NULL
 *
 * Takes a norm of all elements, with no overflow or underflow on the way. Its gradient is 0 where
 * it is 0.
 *
 * Returns: (transfer full): the norm, as a real 0-d tensor, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_vector_norm (GTensor *self, gdouble order, GError **error)
{
  return GT_INVOKE (vector_norm, self, order, GT_ALL_AXES, FALSE);
}

/**
 * gtensor_vector_norm_axes:
 * @self: a #GTensor
 * @order: as for gtensor_vector_norm()
 * @axes: (array length=n_axes) (nullable): the axes; negative ones count from the end
 * @n_axes: the length of @axes
 * @keep_dimensions: whether reduced axes stay, with length 1
 * @error: return location for a #GError, or %NULL
 *
 * Like gtensor_vector_norm(), along some axes.
 *
 * Returns: (transfer full): the norms, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_vector_norm_axes (GTensor *self,
                          gdouble order,
                          const gint *axes,
                          gsize n_axes,
                          gboolean keep_dimensions,
                          GError **error)
{
  return GT_INVOKE (vector_norm, self, order, GT_AXIS_SET (axes, n_axes), keep_dimensions);
}

GT_DECLARE (matrix_norm,
            ((tensor, self),
             (choice, norm, GTENSOR_MATRIX_NORM_FROBENIUS),
             (flag, keep_dimensions, FALSE)))
{
  /* Each is a vector norm: of the elements, the singular values, or sums along one axis. */
  static const gdouble orders[] = { 2,        1,         INFINITY, -INFINITY,
                                    INFINITY, -INFINITY, INFINITY, -INFINITY };
  g_autoptr (GTensor) values = NULL;
  GtBatch batch;
  GtAxes both;

  if (!gt_check_choice (call, "norm", norm, G_N_ELEMENTS (orders) - 1)
      || !gt_batch_init (&batch, call, self, FALSE))
    return NULL;
  both = (GtAxes) 3 << batch.layout.rank;
  if (norm == GTENSOR_MATRIX_NORM_FROBENIUS)
    values = g_object_ref (self);
  else if (norm >= GTENSOR_MATRIX_NORM_MAX_COLUMN_SUM)
    values = reduce_norm (call, self, 1,
                          GT_AXIS (batch.layout.rank + (norm >= GTENSOR_MATRIX_NORM_MAX_ROW_SUM)));
  else
    {
      values = gt_svdvals (call, self);
      gt_replace (&values, gt_append_axes (call, values, 1));
      gt_replace (&values, gt_batch_present (&batch, values, batch.row_name, batch.column_name));
    }
  gt_replace (&values, reduce_norm (call, values, orders[norm], both));
  return finish_norm (call, self, values, both, keep_dimensions);
}

/**
 * gtensor_matrix_norm:
 * @self: a #GTensor
 * @norm: which norm
 * @keep_dimensions: whether reduced axes stay, with length 1
 * @error: return location for a #GError, or %NULL
 *
 * Takes a norm of each matrix.
 *
 * Returns: (transfer full): the real norms, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_matrix_norm (GTensor *self,
                     GTensorMatrixNorm norm,
                     gboolean keep_dimensions,
                     GError **error)
{
  return GT_INVOKE (matrix_norm, self, norm, keep_dimensions);
}

/* The norms of the inverses of @matrices, or NULL with no error if one of them is singular. */
static GTensor *
try_inverse_norms (GtCall *call, GTensor *matrices, guint norm)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GTensor) inverses = NULL;
  GtCall attempt = *call;

  attempt.error = &error;
  inverses = gt_inv (&attempt, matrices);
  if (error != NULL && !g_error_matches (error, GTENSOR_ERROR, GTENSOR_ERROR_LINEAR_ALGEBRA))
    {
      g_propagate_error (call->error, g_steal_pointer (&error));
      call->failed = TRUE;
    }
  return inverses != NULL ? invoke_matrix_norm (call, inverses, norm, FALSE) : NULL;
}

/* The same, one matrix at a time, with infinity for each that is singular. */
static GTensor *
find_each_inverse_norm (GtBatch *batch, GTensor *matrices, guint norm)
{
  GtCall *call = batch->call;
  gint64 count = gt_product (batch->layout.shape, batch->layout.rank);
  g_autoptr (GPtrArray) norms = g_ptr_array_new_with_free_func (g_object_unref);
  g_autoptr (GTensor) rows = gt_stack_rows (call, matrices);
  g_autoptr (GTensor) infinity = gt_literal (GT_DOUBLE (INFINITY));
  g_autoptr (GTensor) all = NULL;

  for (gint64 i = 0; i < count && gt_check_not_cancelled (call); i++)
    {
      g_autoptr (GTensor) matrix = gt_slice (call, rows, 0, i * batch->n_rows, batch->n_rows, 1);
      GTensor *found = try_inverse_norms (call, matrix, norm);

      g_ptr_array_add (norms, found != NULL ? found : g_object_ref (infinity));
    }
  all = gt_stack (call, (GTensor **) norms->pdata, norms->len, 0);
  return gt_reshape (call, all, &batch->layout);
}

GT_DECLARE (cond, ((tensor, self), (choice, norm, GTENSOR_MATRIX_NORM_MAX_SINGULAR_VALUE)))
{
  gboolean is_least = norm == GTENSOR_MATRIX_NORM_MIN_SINGULAR_VALUE;
  gboolean is_ratio = is_least || norm == GTENSOR_MATRIX_NORM_MAX_SINGULAR_VALUE;
  g_autoptr (GTensor) scaled = NULL;
  g_autoptr (GTensor) a = NULL;
  g_autoptr (GTensor) b = NULL;
  GtBatch batch;
  gint64 last;

  if (!gt_check_choice (call, "norm", norm, GTENSOR_MATRIX_NORM_MIN_ROW_SUM)
      || !gt_batch_init (&batch, call, self, !is_ratio))
    return NULL;
  last = MIN (batch.n_rows, batch.n_columns) - 1;
  if (last < 0)
    return gt_fail_null (call, SHAPE, "the empty matrices of shape %s have no condition number",
                         GT_SHAPE (&self->array));
  /* A factor doesn't change the result, and this one keeps the norms and the inverse in range. */
  scaled = gt_find_scale (call, self, batch.type, (GtAxes) 3 << batch.layout.rank);
  gt_replace (&scaled, gt_binary (call, GT_OP_divide, self, scaled));
  if (is_ratio)
    {
      gt_replace (&scaled, gt_svdvals (call, scaled));
      a = gt_index (call, scaled, batch.layout.rank, is_least ? last : 0);
      b = gt_index (call, scaled, batch.layout.rank, is_least ? 0 : last);
    }
  else
    {
      a = invoke_matrix_norm (call, scaled, norm, FALSE);
      b = try_inverse_norms (call, scaled, norm);
      if (b == NULL)
        b = find_each_inverse_norm (&batch, scaled, norm);
    }
  return GT_COMPUTE (call, "where(b == 0, inf, a / b) if is_ratio else where(b == inf, inf, a * b)",
                     GT_TENSOR ("a", a), GT_TENSOR ("b", b), GT_FLAG ("is_ratio", is_ratio),
                     GT_TYPE (GT_OUTPUT_TYPE, gt_type_real (batch.result_type)));
}

/**
 * gtensor_cond:
 * @self: a #GTensor
 * @norm: the norm; all but the greatest and the least singular value need square matrices
 * @error: return location for a #GError, or %NULL
 *
 * Gives each matrix's condition number: its norm times that of its inverse. By default that is its greatest
 * singular value over its least. In a norm that needs the inverse, a matrix that gtensor_inv() would refuse
 * as singular gives infinity.
 *
 * Returns: (transfer full): the condition numbers, or %NULL on error
 *
 * Since: 1.1
 */
GTensor *
gtensor_cond (GTensor *self, GTensorMatrixNorm norm, GError **error)
{
  return GT_INVOKE (cond, self, norm);
}
