#include "core/promotion.h"
#include "core/record.h"
#include "ops/data/copy.h"
#include "ops/data/literal.h"
#include "ops/evaluate/formula.h"
#include "ops/linalg/batch.h"
#include "ops/linalg/linalg.h"
#include "ops/reduce/reduce.h"
#include "ops/views/views.h"
#include "runtime/arguments.h"

#include <tensor-glib/gtensor-linalg.h>

/* The magnitude that counts most. Dividing by it keeps every power from overflowing or vanishing, and
 * a power of two scales exactly, which keeps the length of (5, 12) at 13. */
#define SCALE(rounding)                                                                            \
  "power = " rounding "(log2(extreme)); exp2(minimum(where(isfinite(power), power, 0), top))"

/* A gradient of 0 stays 0, even where the slope is undefined. */
#define TIMES_G "where(g == 0 and not isfinite(slope), 0, slope) * g"

typedef struct
{
  GtCall *call;
  GTensor *input;
  GtType type;
  GtAxes axes;
  gdouble order;
  GTensor *scale;
  /* That of the norm, in a backward pass. */
  GTensor *gradient;
} Norm;

/* Reduces @terms, a formula of the input x, and gives @result, a formula of that total. */
static GTensor *
reduce_terms (const Norm *self, const gchar *reduction, const gchar *terms, const gchar *result)
{
  g_autoptr (GTensor) order = gt_literal (GT_DOUBLE (self->order));
  gchar text[sizeof (GtText) + 512];

  g_snprintf (text, sizeof text, "x = %s(x); total = %s(%s, %s); %s", gt_type_name (self->type),
              reduction, terms, GT_REDUCED (self->input, self->axes, TRUE), result);
  return GT_COMPUTE (self->call, text, { "x", self->input }, { "order", order },
                     { "scale", self->scale }, { "g", self->gradient });
}

/* The greatest of no magnitudes is 0, as their sum is. */
static GTensor *
find_extreme (const Norm *self)
{
  gboolean is_empty = gt_count_along (gt_tensor_dimensions (self->input), self->axes) == 0;

  return reduce_terms (self,
                       is_empty && self->order != -INFINITY ? "sum"
                       : self->order > 0                    ? "max"
                                                            : "min",
                       "abs(x)", "total");
}

static GTensor *
find_scale (const Norm *self)
{
  g_autoptr (GTensor) extreme = find_extreme (self);
  g_autoptr (GTensor) top =
      gt_literal (GT_INT64 (gt_type_real (self->type) == GT_F32 ? 127 : 1023));

  return GT_COMPUTE (self->call, self->order == 2 ? SCALE ("ceil") : SCALE (""),
                     { "extreme", extreme }, { "top", top });
}

/* The slopes of the norm of x are those of the norm of x / scale. Differentiating the value's formula
 * would multiply the gradient by the scale and divide it again, and it may not fit in between. The
 * wheres let no gradient through a zero, where the slope of a root is infinite. */
static void
backward_power_norm (const GtBackward *step)
{
  Norm norm = *(const Norm *) step->record->data;

  norm.call = step->call;
  norm.input = step->saved[0];
  norm.scale = step->saved[1];
  norm.gradient = step->gradients[0];
  step->results[0] =
      norm.order == 2
          ? reduce_terms (&norm, "sum", "square(x / scale)",
                          "slope = x / scale * (1 / sqrt(where(total == 0, inf, total)));" TIMES_G)
          : reduce_terms (
              &norm, "sum", "where(x == 0, 0, abs(x) / scale) ** order",
              "size = abs(x) / scale; is_flat = size == 0 or order < 0 and total == inf;"
              "slope = where(is_flat, 0, sign(x) * where(is_flat, 1, size) ** (order - 1)"
              " * where(total == 0, 1, total) ** (1 / order - 1));" TIMES_G);
}

/* Data: the Norm, without its pointers. Saved: the input and the scale. */
static const GtRule power_norm_rule = { backward_power_norm, FALSE };

static GTensor *
find_power_norm (const Norm *self)
{
  if (self->order != 2)
    return reduce_terms (self, "sum", "(abs(x) / scale) ** order",
                         "f64(total) ** (1 / order) * scale");
  return reduce_terms (self, "sum",
                       gt_type_is (self->type, GT_COMPLEX) ? "square(abs(x) / scale)"
                                                           : "square(x / scale)",
                       "sqrt(f64(total)) * scale");
}

static GTensor *
power_norm (Norm *self)
{
  g_autoptr (GTensor) scale = GT_UNRECORDED (find_scale (self));
  GTensor *result;
  GtRecord *record;

  self->scale = scale;
  result = GT_UNRECORDED (find_power_norm (self));
  gt_replace (&result, gt_as_type (self->call, result, gt_type_real (self->type)));
  record = GT_RECORD (self->call, &power_norm_rule, result, self->input);
  gt_record_copy_data (record,
                       &(Norm){ .type = self->type, .axes = self->axes, .order = self->order },
                       sizeof (Norm));
  gt_record_save (record, self->input);
  gt_record_save (record, scale);
  return result;
}

/* Keeps the axes, and a type that may be wider than the result's. */
static GTensor *
reduce_norm (GtCall *call, GTensor *self, gdouble order, GtAxes axes)
{
  Norm norm = { call, self, .axes = axes, .order = order };

  if (isnan (order))
    return gt_fail_null (call, INVALID_ARGUMENT, "the order is NaN");
  if (order == 0 || !gt_check_usable (call, self))
    return gt_reduce (call, GT_REDUCE_COUNT_NONZERO, self, axes, TRUE);
  gt_allow_f64_temporaries (call, self->device, gt_type_inexact (self->array.type));
  norm.type = gt_type_arithmetic (gt_type_inexact (self->array.type));
  if (order == 1)
    return reduce_terms (&norm, "sum", "abs(x)", "total");
  return isinf (order) ? find_extreme (&norm) : power_norm (&norm);
}

static GTensor *
finish_norm (GtCall *call, GTensor *self, GTensor *norm, GtAxes axes, gboolean keep_dimensions)
{
  g_autoptr (GTensor) shaped = gt_drop_axes (call, norm, keep_dimensions ? 0 : axes);

  return gt_as_type (call, shaped, gt_type_real (gt_type_inexact (self->array.type)));
}

static GTensor *
vector_norm (GtCall *call, GTensor *self, gdouble order, GtAxes axes, gboolean keep_dimensions)
{
  g_autoptr (GTensor) norm = reduce_norm (call, self, order, axes);

  return finish_norm (call, self, norm, axes, keep_dimensions);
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
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), NULL);

  return vector_norm (GT_CALL ("vector_norm", error), self, order, GT_EVERY_AXIS, FALSE);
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
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), NULL);
  g_return_val_if_fail (axes != NULL || n_axes == 0, NULL);

  GtCall *call = GT_CALL ("vector_norm", error);

  return vector_norm (call, self, order, gt_axes_of (call, self, axes, n_axes), keep_dimensions);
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
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), NULL);

  /* Each is a vector norm: of the elements, the singular values, or sums along one axis. */
  static const gdouble orders[] = { 2,        1,         INFINITY, -INFINITY,
                                    INFINITY, -INFINITY, INFINITY, -INFINITY };
  GtCall *call = GT_CALL ("matrix_norm", error);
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
