#include "core/rules.h"
#include "ops/arrange/join.h"
#include "ops/data/copy.h"
#include "ops/data/data.h"
#include "ops/data/literal.h"
#include "ops/elementwise/apply.h"
#include "ops/evaluate/formula.h"
#include "ops/reduce/scan.h"
#include "ops/views/views.h"

/* The gradient of the totals, without that of an initial value. */
static GTensor *
of_totals (const GtBackward *step, const GtScanning *scan, gint64 *length)
{
  *length = gt_record_input (step->record, 0)->shape[scan->axis];
  return gt_slice (step->call, step->gradients[0], scan->axis, scan->includes_initial, *length, 1);
}

static void
backward_cumulative_sum (const GtBackward *step)
{
  const GtScanning *scan = step->record->data;
  gint64 length;
  g_autoptr (GTensor) sums = of_totals (step, scan, &length);

  gt_replace (&sums, gt_slice (step->call, sums, scan->axis, length - 1, length, -1));
  gt_replace (&sums, gt_scan (step->call, GT_REDUCE_SUM, sums, scan->axis, FALSE));
  step->results[0] = gt_slice (step->call, sums, scan->axis, length - 1, length, -1);
}

/* Defines `name` as `value` times 2 to the integer `power`, in two steps so that each factor is finite.
 * `top` is the largest exponent of the type, and `one` is 1 in it. */
#define SHIFT(name, value, power)                                                                  \
  name "_power = one * clip(" power ", -2 * top, 2 * top);" name "_half = floor(" name             \
       "_power / 2);" name " = " value " * exp2(" name "_half) * exp2(" name "_power - " name      \
       "_half);"

/* Each of the values stands for itself times 2 to its exponent, if there are exponents. */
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

/* Evaluates @text after defining `one` and `top` for @type. */
static void
compute_scaled (
    GtCall *call, GtType type, const gchar *text, const GtNamed *named, GTensor **outputs)
{
  g_autofree gchar *whole =
      g_strdup_printf ("one = %s(1); top = %d; %s", gt_type_name (gt_type_arithmetic (type)),
                       type == GT_F64 ? 1023 : 127, text);

  gt_compute_all (call, whole, named, outputs);
}

/* near + factors * far. A term that is 0 has no say in the exponent. */
static Scaled
add_product (GtCall *call, Scaled near, GTensor *factors, Scaled far)
{
  static const gchar scaled[] =
      "term = factors * far;"
      "power = where(term == 0, near_power, where(near == 0, far_power, maximum(near_power, "
      "far_power)));" SHIFT ("a", "near", "near_power - power")
          SHIFT ("b", "term", "far_power - power") "(a + b, power)";
  const GtNamed named[] = { { "near", near.values },          { "far", far.values },
                            { "near_power", near.exponents }, { "far_power", far.exponents },
                            { "factors", factors },           { NULL, NULL } };
  GTensor *outputs[2] = { NULL };

  if (near.exponents == NULL)
    outputs[0] = gt_compute (call, "near + factors * far", named);
  else
    compute_scaled (call, near.values->array.type, scaled, named, outputs);
  return (Scaled){ outputs[0], outputs[1] };
}

/* Solves r[i] = g[i] + x[i + 1] r[i + 1] by doubling the reach of each sum. Unlike the usual
 * division by x, that is right where x is 0. @sums starts as g, and ends as r. */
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

/* Whether running @products lie within the root of their type's range. The product of any run of their
 * factors is the quotient of two of them, and so is then in range. */
static gboolean
are_moderate (GtCall *call, GTensor *products, GtType type)
{
  g_autoptr (GTensor) limit = gt_literal (GT_DOUBLE (type == GT_F64   ? 0x1p500
                                                     : type == GT_F16 ? 0x1p7
                                                                      : 0x1p60));
  g_autoptr (GTensor) is_far = GT_COMPUTE (call, "any(abs(p) > limit or abs(p) < 1 / limit)",
                                           { "p", products }, { "limit", limit });

  return is_far == NULL || !gt_first_element (call, is_far).value.boolean;
}

/* The same for the running @products of @x, zeros aside. */
static gboolean
has_moderate_products (GtCall *call, GTensor *x, gint axis, GTensor *products)
{
  g_autoptr (GTensor) others = NULL;

  if (are_moderate (call, products, x->array.type))
    return TRUE;
  others = GT_COMPUTE (call, "where(x == 0, 1, x)", { "x", x });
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

  compute_scaled (call, x->array.type, "log2(where(isfinite(x) and x != 0, abs(one * x), 1))",
                  (GtNamed[]){ { "x", x }, { NULL, NULL } }, &sums);
  gt_replace (&sums, gt_scan (call, GT_REDUCE_SUM, sums, axis, TRUE));
  gt_replace (&sums, gt_as_type (call, sums, GT_I64));
  *exponents = gt_slice (call, sums, axis, 1, length, 1);
  result.exponents = gt_with_previous (call, GT_OP_subtract, sums, axis);
  compute_scaled (call, x->array.type, SHIFT ("y", "x", "-own") "y",
                  (GtNamed[]){ { "x", x }, { "own", result.exponents }, { NULL, NULL } },
                  &result.values);
  return result;
}

static void
backward_cumulative_prod (const GtBackward *step)
{
  const GtScanning *scan = step->record->data;
  GtCall *call = step->call;
  GTensor *x = step->saved[0];
  gint64 length;
  g_auto (Scaled) later = { of_totals (step, scan, &length), NULL };
  g_autoptr (GTensor) earlier = gt_scan (call, GT_REDUCE_PROD, x, scan->axis, TRUE);
  g_auto (Scaled) factors = GT_UNRECORDED (has_moderate_products (call, x, scan->axis, earlier))
                                ? (Scaled){ g_object_ref (x), NULL }
                                : balance (call, x, scan->axis, &later.exponents);
  g_autoptr (GTensor) result = NULL;

  if (factors.exponents != NULL)
    gt_replace (&earlier, gt_scan (call, GT_REDUCE_PROD, factors.values, scan->axis, TRUE));
  gt_replace (&earlier, gt_slice (call, earlier, scan->axis, 0, length, 1));
  sum_later_products (call, &later, factors.values, scan->axis, length);
  if (factors.exponents == NULL)
    result = gt_binary (call, GT_OP_multiply, earlier, later.values);
  else
    compute_scaled (call, x->array.type, SHIFT ("slope", "earlier * later", "power - own") "slope",
                    (GtNamed[]){ { "earlier", earlier },
                                 { "later", later.values },
                                 { "power", later.exponents },
                                 { "own", factors.exponents },
                                 { NULL, NULL } },
                    &result);
  step->results[0] = gt_as_type (call, result, x->array.type);
}

const GtRule gt_cumulative_sum_rule = { backward_cumulative_sum, FALSE };
const GtRule gt_cumulative_prod_rule = { backward_cumulative_prod, FALSE };
