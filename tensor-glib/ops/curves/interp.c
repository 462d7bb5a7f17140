/* Linear interpolation in a table. Each position is searched for among the table's own, which are
 * the knots. What is known of its segment is gathered, and a formula finds the value from that. */

#include "ops/arrange/join.h"
#include "ops/curves/curves.h"
#include "ops/data/copy.h"
#include "ops/data/transfer.h"
#include "ops/evaluate/condition.h"
#include "ops/indexing/indexing.h"
#include "ops/sort/sort.h"
#include "ops/views/views.h"

#include <float.h>
#include <tensor-glib/gtensor-curves.h>

/**
 * SECTION:gtensor-curves
 * @title: Curves
 * @short_description: Interpolation, slopes, integrals and polynomials
 *
 * These work on a function that is known by samples of its values, or on a polynomial. Except in
 * gtensor_polyval(), integer values give f64.
 */

/* The type that positions are compared and subtracted in. Integers stay exact, as timestamps need. */
static GtType
choose_position_type (GTensor *x, GTensor *knots, GTensor *period, GtType result)
{
  GtType common = gt_result_type ((GTensor *[]){ x, knots, period }, 2 + (period != NULL));

  if (!gt_type_is (common, GT_INEXACT))
    return common == GT_U64 && period == NULL ? GT_U64 : GT_I64;
  if ((gt_type_is (x->array.type, GT_INTEGER) && !x->is_literal)
      || gt_type_is (knots->array.type, GT_INTEGER))
    return gt_promote (common, GT_F64);
  return gt_type_is (common, GT_COMPLEX) ? common : gt_type_arithmetic (gt_type_real (result));
}

/* Adds an element at each end of the vector @table. Those repeat its ends, or if it @wraps around, are
 * its other ends, moved by any @period. */
static GTensor *
extend (GtCall *call, GTensor *table, gboolean wraps, GTensor *period)
{
  gint64 last = table != NULL ? table->array.shape[0] - 1 : 0;
  g_autoptr (GTensor) before = gt_slice (call, table, 0, wraps ? last : 0, 1, 1);
  g_autoptr (GTensor) after = gt_slice (call, table, 0, wraps ? 0 : last, 1, 1);

  if (period != NULL)
    {
      gt_replace (&before, gt_binary (call, GT_OP_subtract, before, period));
      gt_replace (&after, gt_binary (call, GT_OP_add, after, period));
    }
  return gt_concat (call, (GTensor *[]){ before, table, after }, 3, 0);
}

/* Brings the positions and the knots into one period, and sorts the table. */
static void
wrap_around (GtCall *call, GTensor **x, GTensor **knots, GTensor **values, GTensor *period)
{
  g_autoptr (GTensor) length = NULL;
  g_autoptr (GTensor) order = NULL;

  if (period->array.rank != 0)
    gt_report (call, GTENSOR_ERROR_SHAPE, "the period must be one number, not of shape %s",
               GT_SHAPE (&period->array));
  if (GT_HOLDS (call, "p == 0 or not isfinite(p)", GT_TENSOR ("p", period)))
    gt_report (call, GTENSOR_ERROR_INVALID_ARGUMENT, "the period must be finite, and not 0");
  length = gt_unary (call, GT_OP_abs, period);
  gt_replace (x, gt_binary (call, GT_OP_remainder, *x, length));
  gt_replace (knots, gt_binary (call, GT_OP_remainder, *knots, length));
  gt_replace (knots, gt_sort (call, *knots, 0, FALSE, 0, -1, &order));
  gt_replace (knots, extend (call, *knots, TRUE, length));
  gt_replace (values, gt_take (call, *values, order, 0));
  gt_replace (values, extend (call, *values, TRUE, NULL));
}

/* The segments of a table. Segment i ends at knot i. The first and the last lie outside the table, and have
 * the same knot and value at both ends. */
typedef struct
{
  GTensor *x0;
  GTensor *x1;
  GTensor *f0;
  GTensor *f1;
} Segments;

static void
clear_segments (Segments *self)
{
  g_clear_object (&self->x0);
  g_clear_object (&self->x1);
  g_clear_object (&self->f0);
  g_clear_object (&self->f1);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Segments, clear_segments)

static Segments
list_segments (GtCall *call, GTensor *knots, GTensor *values)
{
  gint64 n = knots != NULL ? knots->array.shape[0] + 1 : 0;
  g_autoptr (GTensor) x = extend (call, knots, FALSE, NULL);
  g_autoptr (GTensor) f = extend (call, values, FALSE, NULL);

  return (Segments){ gt_slice (call, x, 0, 0, n, 1), gt_slice (call, x, 0, 1, n, 1),
                     gt_slice (call, f, 0, 0, n, 1), gt_slice (call, f, 0, 1, n, 1) };
}

#define BIND_SEGMENTS(segments)                                                                    \
  GT_TENSOR ("x0", (segments)->x0), GT_TENSOR ("x1", (segments)->x1),                              \
      GT_TENSOR ("f0", (segments)->f0), GT_TENSOR ("f1", (segments)->f1)

/* The slope of each segment, or NULL if a slope or a difference is out of range, or not a number. */
static GTensor *
find_slopes (GtCall *call, const Segments *table, GtType exact, GtType wide)
{
  static const gchar formula[] =
      "span = part(ui64(x1 - x0) if are_whole else x1 - x0); rise = where(x1 == x0, 0, f1 - f0)\n"
      "slope = rise / where(x1 == x0, 1, span)\n"
      "slope, not all(isfinite(span) and isfinite(slope) and isfinite(f0) and (rise == 0 or "
      "abs(slope) >= least))";
  GTensor *outputs[2] = { NULL };
  GtType part = gt_type_real (wide);

  gt_compute_all (call, formula,
                  GT_NAMED (BIND_SEGMENTS (table), GT_TYPE ("part", part),
                            GT_FLAG ("are_whole", gt_type_is (exact, GT_INTEGER)),
                            GT_NUMBER ("least", part == GT_F64 ? DBL_MIN : FLT_MIN)),
                  outputs);
  if (outputs[1] != NULL && gt_first_element (call, outputs[1]).value.boolean)
    g_clear_object (&outputs[0]);
  g_clear_object (&outputs[1]);
  return outputs[0];
}

#define OUTSIDE                                                                                    \
  "with_left = where(x < first, left, y) if has_left else y\n"                                     \
  "where(x > last, right, with_left) if has_right else with_left"

static const gchar by_slope[] =
    "along = clip(x, first, last) - x0\n"
    "y = f0 + slope * part(ui64(along) if are_whole else along)\n" OUTSIDE;

/* For any table. t is how far along its segment x lies. Beside an infinity, the result is the limit. */
static const gchar by_share[] =
    "inside = clip(x, x0, x1); k = where(isinf(x1 - x0), part(0.5), 1)\n"
    "along = part(ui64(inside - x0)) if are_whole else inside * k - x0 * k\n"
    "span = part(ui64(x1 - x0)) if are_whole else x1 * k - x0 * k\n"
    "share = part(along / where(span == 0, 1, span))\n"
    "t = where(inside == x0, 0, where(isinf(x0) and isfinite(x1) and x == x, 1, share))\n"
    "line = f0 + t * (f1 - f0)\n"
    "limit = where(t == 0 or f0 == f1 and x == x, f0, where(t == 1, f1, f0 * (1 - t) + f1 * t))\n"
    "y = where(isfinite(line), line, limit)\n" OUTSIDE;

/* @x and @knots have one type, and @values is of the arithmetic type of @type. */
static GTensor *
interpolate (GtCall *call,
             GTensor *x,
             GTensor *knots,
             GTensor *values,
             GTensor *left,
             GTensor *right,
             GtType type)
{
  GtType exact = knots->array.type;
  GtType wide = gt_type_arithmetic (type);
  g_auto (Segments) table = list_segments (call, knots, values);
  g_auto (Segments) own = { 0 };
  g_autoptr (GTensor) first = gt_index (call, knots, 0, 0);
  g_autoptr (GTensor) last = gt_index (call, knots, 0, knots->array.shape[0] - 1);
  g_autoptr (GTensor) places = NULL;
  g_autoptr (GTensor) slopes = NULL;

  if (GT_HOLDS (call, "not all(x0 <= x1)", BIND_SEGMENTS (&table)))
    return gt_fail_null (
        call, INVALID_ARGUMENT,
        "the table's positions must be in rising order, with no NaN; sort the table first");
  slopes = find_slopes (call, &table, exact, wide);
  places = GT_UNRECORDED (gt_search (call, knots, x, TRUE));
  own.x0 = gt_take (call, table.x0, places, 0);
  own.f0 = gt_take (call, table.f0, places, 0);
  if (slopes != NULL)
    gt_replace (&slopes, gt_take (call, slopes, places, 0));
  else
    {
      own.x1 = gt_take (call, table.x1, places, 0);
      own.f1 = gt_take (call, table.f1, places, 0);
    }
  return GT_COMPUTE (call, slopes != NULL ? by_slope : by_share, GT_TENSOR ("x", x),
                     BIND_SEGMENTS (&own), GT_TENSOR ("slope", slopes), GT_TENSOR ("first", first),
                     GT_TENSOR ("last", last), GT_CONVERTED ("left", left, wide),
                     GT_FLAG ("has_left", left != NULL), GT_CONVERTED ("right", right, wide),
                     GT_FLAG ("has_right", right != NULL),
                     GT_FLAG ("are_whole", gt_type_is (exact, GT_INTEGER)),
                     GT_TYPE ("part", gt_type_real (wide)), GT_TYPE (GT_OUTPUT_TYPE, type));
}

GT_DECLARE (interp,
            ((tensor, self),
             (tensor, positions),
             (tensor, values),
             (tensor, left, NULL),
             (tensor, right, NULL),
             (tensor, period, NULL)))
{
  GtType type =
      gt_promote_with (gt_promote_with (gt_type_average (values->array.type), self), positions);
  GtType wide = gt_type_arithmetic (type);
  GtType exact = choose_position_type (self, positions, period, type);
  g_autoptr (GTensor) x = NULL;
  g_autoptr (GTensor) knots = NULL;
  g_autoptr (GTensor) table = NULL;

  if (positions->array.rank != 1 || positions->array.shape[0] == 0
      || !gt_array_has_shape (&values->array, positions->array.shape, 1))
    return gt_fail_null (
        call, SHAPE,
        "the table needs two vectors of one length, and not empty, not shapes %s and %s",
        GT_SHAPE (&positions->array), GT_SHAPE (&values->array));
  if (gt_type_is (exact, GT_COMPLEX))
    return gt_fail_null (call, TYPE, "positions must be real, not %s", gt_type_name (exact));
  gt_check_broadcasts_to (call, gt_tensor_dimensions (values), gt_tensor_dimensions (positions));
  for (gint i = 0; i < 2; i++)
    {
      GTensor *outside = i == 0 ? left : right;

      if (outside != NULL && gt_check_assignable (call, outside, type))
        gt_check_broadcasts_to (call, gt_tensor_dimensions (outside), gt_tensor_dimensions (self));
    }
  gt_check_device (call, positions->device, self);
  gt_check_assignable (call, self, exact);
  gt_allow_f64_temporaries (call, positions->device, type);

  x = gt_as_type (call, self, exact);
  gt_replace (&x, gt_on_device (call, x, positions->device));
  knots = gt_unnamed (call, positions);
  gt_replace (&knots, gt_as_type (call, knots, exact));
  table = gt_unnamed (call, values);
  gt_replace (&table, gt_as_type (call, table, wide));
  if (period != NULL)
    wrap_around (call, &x, &knots, &table, period);
  return knots != NULL ? interpolate (call, x, knots, table, left, right, type) : NULL;
}

/**
 * gtensor_interp:
 * @self: the positions to find values at
 * @positions: a vector of the table's positions, in rising order unless there is a @period
 * @values: a vector of the values at those
 * @left: (nullable): the result before the first position, or %NULL for the first value
 * @right: (nullable): the result after the last position, or %NULL for the last value
 * @period: (nullable): one number, if the positions go round in a circle of that length, such as 360
 * @error: return location for a #GError, or %NULL
 *
 * Interpolates linearly in a table. At one of the table's positions the result is exactly its value,
 * whatever its neighbours are; if the position is repeated, the last value counts. Integer positions
 * are subtracted exactly. Positions that are out of order are an error.
 *
 * Returns: (transfer full): the values, with the shape and names of @self, or %NULL on error
 *
 * Since: 1.1
 */
GTensor *
gtensor_interp (GTensor *self,
                GTensor *positions,
                GTensor *values,
                GTensor *left,
                GTensor *right,
                GTensor *period,
                GError **error)
{
  return GT_INVOKE (interp, self, positions, values, left, right, period);
}
