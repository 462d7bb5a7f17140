/* Running sums, products and extremes with their gradients, and the differences that undo running sums. */

#include "ops/reduce/scan.h"

#include "backends/jobs.h"
#include "core/reduction.h"
#include "ops/arrange/join.h"
#include "ops/create/range.h"
#include "ops/data/allocate.h"
#include "ops/data/copy.h"
#include "ops/elementwise/apply.h"
#include "ops/evaluate/formula.h"
#include "ops/indexing/indexing.h"
#include "ops/views/views.h"

#include <tensor-glib/gtensor-statistics.h>

static GTensor *
run_scan (GtCall *call, GtReduction reduction, GTensor *self, gint axis, gint64 n_initial)
{
  g_autoptr (GTensor) initial = NULL;
  g_autoptr (GTensor) totals = NULL;
  GTensor *result;
  GtLayout layout;

  gt_layout_init_tensor (&layout, self, 0);
  gt_layout_follow (&layout, &self, 1);
  layout.shape[axis] = MIN (layout.shape[axis], G_MAXINT64 - 1) + n_initial;
  result = gt_allocate (call, self, gt_type_total (self->array.type), &layout);

  initial = gt_slice (call, result, axis, 0, n_initial, 1);
  totals = gt_slice (call, result, axis, n_initial, self->array.shape[axis], 1);
  if (gt_fill (call, initial, &GT_INT64 (reduction == GT_REDUCE_PROD)))
    gt_run_primitive (
        call, gt_backend (self),
        &(GtJob){ "scan", &totals->array, &self->array, &(GtScanParameters){ reduction, axis } });
  return result;
}

/* The gradient of a scan's totals, without that of an initial value. Sets the axis of the scan, and
 * the length of its input along that. */
static GTensor *
get_totals_gradient (const GtBackward *step, gint *axis, gint64 *length)
{
  const GtArgument *arguments = step->record->data;

  *axis = arguments[1].axis;
  *length = gt_record_input (step->record, 0)->shape[*axis];
  return gt_slice (step->call, step->gradients[0], *axis, arguments[2].flag, *length, 1);
}

static GTensor *
sum_from_end (GtCall *call, GTensor *self, gint axis, gint64 length)
{
  g_autoptr (GTensor) sums = gt_slice (call, self, axis, length - 1, length, -1);

  gt_replace (&sums, gt_scan (call, GT_REDUCE_SUM, sums, axis, FALSE));
  return gt_slice (call, sums, axis, length - 1, length, -1);
}

/* An element is in all sums from its own on, so its gradient is a running sum from the far end. */
static void
backward_cumulative_sum (const GtBackward *step)
{
  gint64 length;
  gint axis;
  g_autoptr (GTensor) g = get_totals_gradient (step, &axis, &length);

  step->results[0] = sum_from_end (step->call, g, axis, length);
}

GT_DECLARE (cumulative_sum,
            ((tensor, self), (axis, axis), (flag, include_initial, FALSE)),
            .gradient.backward = backward_cumulative_sum)
{
  return run_scan (call, GT_REDUCE_SUM, self, axis, include_initial);
}

/**
 * gtensor_cumulative_sum:
 * @self: a #GTensor
 * @axis: the axis; a negative one counts from the end
 * @include_initial: whether to start with the sum of nothing, 0, which makes the axis one longer
 * @error: return location for a #GError, or %NULL
 *
 * Gives the running sums along an axis, in the type that gtensor_sum() uses. They are kept in 64
 * bits and in blocks, so their error builds up slowly.
 *
 * Returns: (transfer full): the sums, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_cumulative_sum (GTensor *self, gint axis, gboolean include_initial, GError **error)
{
  return GT_INVOKE (cumulative_sum, self, axis, include_initial);
}

/* The gradient of a running product of x is, for element i,
 *
 *   (x[0] ... x[i - 1]) * (g[i] + x[i + 1] g[i + 1] + x[i + 1] x[i + 2] g[i + 2] + ...)
 *
 * The code calls these two factors `earlier` and `later`. Either may overflow though their product
 * doesn't. If there is a risk of that, numbers are split into a value near 1 and an exponent.
 *
 * A formula multiplies by 2 to a power in two halves, so that each factor is finite. */

/* Stands for values * 2 ** exponents, or for the values alone if @exponents is NULL. */
typedef struct
{
  GTensor *values;
  GTensor *exponents;
} Scaled;

static void
clear_scaled (Scaled *self)
{
  g_clear_object (&self->values);
  g_clear_object (&self->exponents);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Scaled, clear_scaled)

static Scaled
slice_scaled (GtCall *call, Scaled self, gint axis, gint64 start, gint64 length)
{
  return (Scaled){ gt_slice (call, self.values, axis, start, length, 1),
                   self.exponents != NULL ? gt_slice (call, self.exponents, axis, start, length, 1)
                                          : NULL };
}

/* Binds `wide`, which converts to the arithmetic type of @type, and `top`, its largest exponent. */
#define RANGE_OF(type)                                                                             \
  GT_TYPE ("wide", gt_type_arithmetic (type)),                                                     \
      GT_CONSTANT ("top", GT_INT64 ((type) == GT_F64 ? 1023 : 127))

/* near + factors * far. The sum takes the larger exponent, though never that of a term that is 0. */
static Scaled
add_product (GtCall *call, Scaled near, GTensor *factors, Scaled far)
{
  static const gchar scaled[] =
      "term = factors * far\n"
      "power = where(term == 0, near_power, where(near == 0, far_power, maximum(near_power, "
      "far_power)))\n"
      "p = wide(1) * clip(near_power - power, -2 * top, 2 * top); p_half = floor(p / 2)\n"
      "q = wide(1) * clip(far_power - power, -2 * top, 2 * top); q_half = floor(q / 2)\n"
      "near * exp2(p_half) * exp2(p - p_half) + term * exp2(q_half) * exp2(q - q_half), power";
  GTensor *outputs[2] = { NULL };

  if (near.exponents == NULL)
    outputs[0] = GT_COMPUTE (call, "near + factors * far", GT_TENSOR ("near", near.values),
                             GT_TENSOR ("factors", factors), GT_TENSOR ("far", far.values));
  else
    gt_compute_all (call, scaled,
                    GT_NAMED (GT_TENSOR ("near", near.values),
                              GT_TENSOR ("near_power", near.exponents),
                              GT_TENSOR ("far", far.values), GT_TENSOR ("far_power", far.exponents),
                              GT_TENSOR ("factors", factors), RANGE_OF (near.values->array.type)),
                    outputs);
  return (Scaled){ outputs[0], outputs[1] };
}

/* Solves r[i] = g[i] + x[i + 1] r[i + 1], doubling the number of terms in each sum at every step.
 * Unlike the usual division by x, that is right where x is 0. @sums starts as g, and ends as r. */
static void
sum_later_products (GtCall *call, Scaled *sums, GTensor *x, gint axis, gint64 length)
{
  /* Element i is the product of the next `reach` elements of x. */
  g_autoptr (GTensor) factors = gt_slice (call, x, axis, 1, MAX (length - 1, 0), 1);

  for (gint64 reach = 1; reach < length && !call->failed; reach *= 2)
    {
      gint64 n_longer = MAX (length - 2 * reach, 0);
      g_auto (Scaled) near = slice_scaled (call, *sums, axis, 0, length - reach);
      g_auto (Scaled) far = slice_scaled (call, *sums, axis, reach, length - reach);
      g_auto (Scaled) done = slice_scaled (call, *sums, axis, length - reach, reach);
      g_auto (Scaled) longer = add_product (call, near, factors, far);
      g_autoptr (GTensor) first = gt_slice (call, factors, axis, 0, n_longer, 1);
      g_autoptr (GTensor) second = gt_slice (call, factors, axis, reach, n_longer, 1);

      gt_replace (&sums->values,
                  gt_concat (call, (GTensor *[]){ longer.values, done.values }, 2, axis));
      if (sums->exponents != NULL)
        gt_replace (&sums->exponents,
                    gt_concat (call, (GTensor *[]){ longer.exponents, done.exponents }, 2, axis));
      gt_replace (&factors, gt_binary (call, GT_OP_multiply, first, second));
    }
}

/* Whether running @products lie within the square root of their type's range. The product of any run
 * of their factors is the quotient of two of them, and so is then in range. */
static gboolean
are_moderate (GtCall *call, GTensor *products, GtType type)
{
  gdouble limit = type == GT_F64 ? 0x1p500 : type == GT_F16 ? 0x1p7 : 0x1p60;
  g_autoptr (GTensor) is_far = GT_COMPUTE (call, "any(abs(p) > limit or abs(p) < 1 / limit)",
                                           GT_TENSOR ("p", products), GT_NUMBER ("limit", limit));

  return is_far == NULL || !gt_first_element (call, is_far).value.boolean;
}

/* The same for the running @products of @x, as they would be without its zeros. */
static gboolean
has_moderate_products (GtCall *call, GTensor *x, gint axis, GTensor *products)
{
  g_autoptr (GTensor) others = NULL;

  if (are_moderate (call, products, x->array.type))
    return TRUE;
  others = GT_COMPUTE (call, "where(x == 0, 1, x)", GT_TENSOR ("x", x));
  gt_replace (&others, gt_scan (call, GT_REDUCE_PROD, others, axis, FALSE));
  return are_moderate (call, others, x->array.type);
}

/* Divides each element of @x by a power of two, such that all running products are near 1. Sets
 * @exponents to the running sums of those powers' exponents. */
static Scaled
balance (GtCall *call, GTensor *x, gint axis, GTensor **exponents)
{
  gint64 length = x->array.shape[axis];
  g_autoptr (GTensor) sums = NULL;
  Scaled result = { NULL, NULL };

  sums = GT_COMPUTE (call, "log2(where(isfinite(x) and x != 0, abs(wide(1) * x), 1))",
                     GT_TENSOR ("x", x), RANGE_OF (x->array.type));
  gt_replace (&sums, gt_scan (call, GT_REDUCE_SUM, sums, axis, TRUE));
  gt_replace (&sums, gt_as_type (call, sums, GT_I64));
  *exponents = gt_slice (call, sums, axis, 1, length, 1);
  result.exponents = gt_with_previous (call, GT_OP_subtract, sums, axis);
  result.values = GT_COMPUTE (call,
                              "p = wide(1) * clip(-own, -2 * top, 2 * top); half = floor(p / 2)\n"
                              "x * exp2(half) * exp2(p - half)",
                              GT_TENSOR ("x", x), GT_TENSOR ("own", result.exponents),
                              RANGE_OF (x->array.type));
  return result;
}

/* The gradient as (g[i] p[i] + g[i + 1] p[i + 1] + ...) / x[i], where p are the running products, in
 * @type. That takes one scan. It gives NULL unless every p, and every g but 0, is far from the ends of
 * the range. Where @type is wider than f32, though, a p may underflow, since it is too small to count. */
static GTensor *
divide_later_terms (const GtBackward *step, GtType type)
{
  GtCall *call = step->call;
  gboolean is_widened = type != gt_type_arithmetic (step->saved[0]->array.type);
  gdouble limit = type == GT_F64 ? 0x1p480 : 0x1p48;
  gint64 length;
  gint axis;
  g_autoptr (GTensor) g = get_totals_gradient (step, &axis, &length);
  g_autoptr (GTensor) x = gt_as_type (call, step->saved[0], type);
  g_autoptr (GTensor) terms = gt_scan (call, GT_REDUCE_PROD, x, axis, FALSE);
  g_autoptr (GTensor) fits = GT_UNRECORDED (
      GT_COMPUTE (call,
                  "all(maximum(abs(p), abs(g)) <= most and"
                  " (x != 0 if is_widened else abs(p) >= least and (abs(g) >= least or g == 0)))",
                  GT_TENSOR ("p", terms), GT_TENSOR ("x", x), GT_CONVERTED ("g", g, type),
                  GT_NUMBER ("most", limit), GT_NUMBER ("least", 1 / limit),
                  GT_FLAG ("is_widened", is_widened)));

  if (fits == NULL || !gt_first_element (call, fits).value.boolean)
    return NULL;
  gt_replace (&terms, gt_binary (call, GT_OP_multiply, terms, g));
  gt_replace (&terms, sum_from_end (call, terms, axis, length));
  return gt_binary (call, GT_OP_divide, terms, x);
}

/* The gradient for any elements, zeros included. */
static GTensor *
multiply_earlier_by_later (const GtBackward *step)
{
  GtCall *call = step->call;
  GTensor *x = step->saved[0];
  gint64 length;
  gint axis;
  g_auto (Scaled) later = { get_totals_gradient (step, &axis, &length), NULL };
  g_autoptr (GTensor) earlier = gt_scan (call, GT_REDUCE_PROD, x, axis, TRUE);
  g_auto (Scaled) factors = GT_UNRECORDED (has_moderate_products (call, x, axis, earlier))
                                ? (Scaled){ g_object_ref (x), NULL }
                                : balance (call, x, axis, &later.exponents);
  g_autoptr (GTensor) result = NULL;

  if (factors.exponents != NULL)
    gt_replace (&earlier, gt_scan (call, GT_REDUCE_PROD, factors.values, axis, TRUE));
  gt_replace (&earlier, gt_slice (call, earlier, axis, 0, length, 1));
  sum_later_products (call, &later, factors.values, axis, length);
  if (factors.exponents == NULL)
    result = gt_binary (call, GT_OP_multiply, earlier, later.values);
  else
    result = GT_COMPUTE (call,
                         "p = wide(1) * clip(power - own, -2 * top, 2 * top); half = floor(p / 2)\n"
                         "earlier * later * exp2(half) * exp2(p - half)",
                         GT_TENSOR ("earlier", earlier), GT_TENSOR ("later", later.values),
                         GT_TENSOR ("power", later.exponents), GT_TENSOR ("own", factors.exponents),
                         RANGE_OF (x->array.type));
  return gt_as_type (call, result, x->array.type);
}

static void
backward_cumulative_prod (const GtBackward *step)
{
  GTensor *x = step->saved[0];
  GtType type = gt_type_arithmetic (x->array.type);
  /* The derivative of a quotient has large terms that only nearly cancel, so a gradient that is to be
   * differentiated in turn doesn't divide. */
  gboolean may_divide = !gt_is_tracked (x);

  if (may_divide)
    step->results[0] = divide_later_terms (step, type);
  if (may_divide && step->results[0] == NULL && type == GT_F32 && x->device->is_cpu)
    step->results[0] = divide_later_terms (step, GT_F64);
  if (step->results[0] == NULL && !step->call->failed)
    step->results[0] = multiply_earlier_by_later (step);
}

GT_DECLARE (cumulative_prod,
            ((tensor, self), (axis, axis), (flag, include_initial, FALSE)),
            .gradient.backward = backward_cumulative_prod,
            .reads = { "self" })
{
  return run_scan (call, GT_REDUCE_PROD, self, axis, include_initial);
}

/**
 * gtensor_cumulative_prod:
 * @self: a #GTensor
 * @axis: the axis; a negative one counts from the end
 * @include_initial: whether to start with the product of nothing, 1, which makes the axis one
 *   longer
 * @error: return location for a #GError, or %NULL
 *
 * Gives the running products along an axis, in the type that gtensor_prod() uses. A float
 * product that is out of range doesn't spoil later ones that are back in it.
 *
 * Returns: (transfer full): the products, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_cumulative_prod (GTensor *self, gint axis, gboolean include_initial, GError **error)
{
  return GT_INVOKE (cumulative_prod, self, axis, include_initial);
}

static GTensor *
scan_extremes (GtCall *call, GtReduction reduction, GTensor *self, gint axis)
{
  GTensor *result;

  if (!gt_check_reducible (call, reduction, self->array.type, gt_tensor_dimensions (self), 0))
    return NULL;
  result = gt_allocate_like (call, self, self->array.type);
  if (result != NULL)
    gt_run_primitive (
        call, gt_backend (self),
        &(GtJob){ "scan", &result->array, &self->array, &(GtScanParameters){ reduction, axis } });
  return result;
}

/* Each result is a copy of the latest element that equalled its own result. */
static void
backward_extremes (const GtBackward *step)
{
  GtCall *call = step->call;
  GTensor *x = step->saved[0];
  gint axis = ((const GtArgument *) step->record->data)[1].axis;
  g_autoptr (GTensor) zeros = gt_zeros_like (call, x, x->array.type);
  g_autoptr (GTensor) places = NULL;

  if (gt_array_size (&x->array) == 0)
    {
      step->results[0] = g_steal_pointer (&zeros);
      return;
    }
  places = gt_ramp (call, x->device, GT_I64, x->array.shape[axis], GT_INT64 (0), GT_INT64 (1));
  gt_replace (&places, gt_append_axes (call, places, x->array.rank - 1 - axis));
  gt_replace (&places,
              GT_COMPUTE (call, "places * i64(x == out or x != x)", GT_TENSOR ("x", x),
                          GT_TENSOR ("out", step->saved[1]), GT_TENSOR ("places", places)));
  if (places == NULL)
    return;
  gt_replace (&places, scan_extremes (call, GT_REDUCE_MAX, places, axis));
  step->results[0] = gt_scatter (call, zeros, places, step->gradients[0], axis, TRUE);
}

GT_DECLARE (cumulative_min,
            ((tensor, self), (axis, axis)),
            .gradient.backward = backward_extremes,
            .reads = { "self out" })
{
  return scan_extremes (call, GT_REDUCE_MIN, self, axis);
}

/**
 * gtensor_cumulative_min:
 * @self: a #GTensor that isn't complex
 * @axis: the axis; a negative one counts from the end
 * @error: return location for a #GError, or %NULL
 *
 * Gives the least element so far at each place along an axis. From a NaN on, that is NaN. Of equal
 * elements, the latest gets the gradient.
 *
 * Returns: (transfer full): the running minima, or %NULL on error
 *
 * Since: 1.1
 */
GTensor *
gtensor_cumulative_min (GTensor *self, gint axis, GError **error)
{
  return GT_INVOKE (cumulative_min, self, axis);
}

GT_DECLARE (cumulative_max,
            ((tensor, self), (axis, axis)),
            .gradient.backward = backward_extremes,
            .reads = { "self out" })
{
  return scan_extremes (call, GT_REDUCE_MAX, self, axis);
}

/**
 * gtensor_cumulative_max:
 * @self: a #GTensor that isn't complex
 * @axis: the axis; a negative one counts from the end
 * @error: return location for a #GError, or %NULL
 *
 * Gives the greatest element so far at each place along an axis. From a NaN on, that is NaN. Of equal
 * elements, the latest gets the gradient.
 *
 * Returns: (transfer full): the running maxima, or %NULL on error
 *
 * Since: 1.1
 */
GTensor *
gtensor_cumulative_max (GTensor *self, gint axis, GError **error)
{
  return GT_INVOKE (cumulative_max, self, axis);
}

GTensor *
gt_scan (GtCall *call, GtReduction reduction, GTensor *self, gint axis, gboolean include_initial)
{
  if (reduction == GT_REDUCE_MIN || reduction == GT_REDUCE_MAX)
    return (reduction == GT_REDUCE_MIN ? invoke_cumulative_min : invoke_cumulative_max) (call, self,
                                                                                         axis);
  return reduction == GT_REDUCE_PROD ? invoke_cumulative_prod (call, self, axis, include_initial)
                                     : invoke_cumulative_sum (call, self, axis, include_initial);
}

GTensor *
gt_with_previous (GtCall *call, GtOp op, GTensor *self, gint axis)
{
  gint64 length = self != NULL ? MAX (self->array.shape[axis] - 1, 0) : 0;
  g_autoptr (GTensor) later = gt_slice (call, self, axis, 1, length, 1);
  g_autoptr (GTensor) earlier = gt_slice (call, self, axis, 0, length, 1);

  return gt_binary (call, op, later, earlier);
}

GT_DECLARE (diff, ((tensor, self), (axis, axis, -1), (integer, order, 1)))
{
  GtOp op = self->array.type == GT_BOOL ? GT_OP_ne : GT_OP_subtract;
  GTensor *result;

  if (order < 0)
    return gt_fail_null (call, INVALID_ARGUMENT, "the order, %" G_GINT64_FORMAT ", is negative",
                         order);
  /* With nothing to subtract, the result is a copy, however great the order. */
  if (order == 0 || order >= self->array.shape[axis] || gt_array_size (&self->array) == 0)
    {
      g_autoptr (GTensor) left =
          gt_slice (call, self, axis, 0, MAX (self->array.shape[axis] - order, 0), 1);

      return gt_astype (call, left, self->array.type);
    }
  result = g_object_ref (self);
  for (gint64 i = 0; i < order && !call->failed; i++)
    gt_replace (&result, gt_with_previous (call, op, result, axis));
  return result;
}

/**
 * gtensor_diff:
 * @self: a #GTensor
 * @axis: the axis; a negative one counts from the end
 * @order: how many times to do it; each makes the axis one shorter
 * @error: return location for a #GError, or %NULL
 *
 * Subtracts from each element the one before it along an axis. For bool it tells whether they
 * differ.
 *
 * Returns: (transfer full): the differences, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_diff (GTensor *self, gint axis, gint64 order, GError **error)
{
  return GT_INVOKE (diff, self, axis, order);
}
