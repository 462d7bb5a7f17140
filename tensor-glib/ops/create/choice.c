/* Drawing indices: evenly or by weight, and with or without replacement. Like the distributions in
 * random.c, each takes one draw of uniform numbers, and transforms those with ordinary operations. */

#include "core/reduction.h"
#include "ops/arrange/join.h"
#include "ops/create/generator.h"
#include "ops/create/range.h"
#include "ops/data/copy.h"
#include "ops/elementwise/apply.h"
#include "ops/evaluate/condition.h"
#include "ops/indexing/indexing.h"
#include "ops/reduce/moments.h"
#include "ops/reduce/scan.h"
#include "ops/sort/sort.h"
#include "ops/views/reshape.h"
#include "ops/views/views.h"

/* Running sums of @weights along their last axis, which never fall and stay level at a weight of 0. A
 * scan's order of adding doesn't promise the latter. */
static GTensor *
accumulate (GtCall *call, GTensor *weights)
{
  g_autoptr (GTensor) sums = gt_scan (call, GT_REDUCE_SUM, weights, -1, FALSE);

  gt_replace (&sums, GT_COMPUTE (call, "where(w > 0, sums, 0)", GT_TENSOR ("w", weights),
                                 GT_TENSOR ("sums", sums)));
  return gt_scan (call, GT_REDUCE_MAX, sums, -1, FALSE);
}

/* For each of @targets, the first place in its row of @sums that holds more. All rows are bisected
 * together, so the cost is the number of targets times the logarithm of a row's length. */
static GTensor *
search_rows (GtCall *call, GTensor *sums, GTensor *targets)
{
  gint last = sums->array.rank - 1;
  gint64 length = sums->array.shape[last];
  g_autoptr (GTensor) flat = gt_flatten (call, sums);
  g_autoptr (GTensor) starts = gt_index (call, sums, last, 0);
  g_autoptr (GTensor) places = NULL;

  gt_replace (&flat, gt_unnamed (call, flat));
  if (gt_array_size (&sums->array) == length)
    return gt_search (call, flat, targets, TRUE);
  gt_replace (&starts, gt_flat_indices (call, starts));
  gt_replace (&starts, gt_with_value (call, GT_OP_multiply, starts, GT_INT64 (length)));
  places = GT_COMPUTE (call, "starts + i64(targets < 0)", GT_TENSOR ("starts", starts),
                       GT_TENSOR ("targets", targets));
  for (; length > 1 && gt_array_size (&sums->array) > 0 && !call->failed; length -= length / 2)
    {
      gint64 half = length / 2;
      g_autoptr (GTensor) step = gt_literal (GT_INT64 (half));
      g_autoptr (GTensor) middles =
          gt_slice (call, flat, 0, half - 1, flat->array.shape[0] - (half - 1), 1);

      gt_replace (&middles, gt_take (call, middles, places, 0));
      gt_replace (&places,
                  GT_COMPUTE (call, "places + step * i64(middles <= targets)",
                              GT_TENSOR ("places", places), GT_TENSOR ("step", step),
                              GT_TENSOR ("middles", middles), GT_TENSOR ("targets", targets)));
    }
  return gt_binary (call, GT_OP_subtract, places, starts);
}

/* Draws by @weights, which are f64, at most 1, and along their last axis. Their other axes
 * broadcast to @shape. */
static GTensor *
draw_by_weight (GtDraw *draw, GTensor *weights, GtIntegers shape)
{
  GtCall *call = draw->call;
  g_autoptr (GTensor) sums = accumulate (call, weights);
  g_autoptr (GTensor) totals = NULL;
  g_autoptr (GTensor) targets = NULL;

  if (sums == NULL)
    return NULL;
  totals = gt_index (call, sums, sums->array.rank - 1, sums->array.shape[sums->array.rank - 1] - 1);
  targets = gt_draw (draw, GT_F64, shape, 0);
  if (targets != NULL && totals != NULL)
    gt_check_broadcasts_to (call, gt_tensor_dimensions (totals), gt_tensor_dimensions (targets));
  /* A number below 1 times a total is below that total, even after rounding. */
  gt_replace (&targets, gt_binary (call, GT_OP_multiply, targets, totals));
  return targets != NULL ? search_rows (call, sums, targets) : NULL;
}

/* The positions of the @count least @keys, from the very least up. */
static GTensor *
find_least (GtCall *call, GTensor *keys, gint64 count)
{
  GTensor *positions = NULL;
  G_GNUC_UNUSED g_autoptr (GTensor) least = gt_sort (call, keys, 0, FALSE, 0, count, &positions);

  return positions;
}

/* Efraimidis and Spirakis's method: each index waits an exponential time at the rate of its weight, and
 * the first to arrive are drawn. */
static GTensor *
draw_distinct_by_weight (GtDraw *draw, GTensor *weights, gint64 count)
{
  GtCall *call = draw->call;
  g_autoptr (GTensor) needed = gt_literal (GT_INT64 (count));
  g_autoptr (GTensor) keys = NULL;

  if (GT_HOLDS (call, "count_nonzero(w) < needed", GT_TENSOR ("w", weights),
                GT_TENSOR ("needed", needed)))
    return gt_fail_null (call, INVALID_ARGUMENT,
                         "fewer than %" G_GINT64_FORMAT
                         " weights are positive, so that many can't be drawn without replacement",
                         count);
  keys = gt_draw (draw, GT_F64, (GtIntegers){ weights->array.shape, 1 }, 0);
  gt_replace (&keys, GT_COMPUTE (call, "where(w > 0, log(-log(1 - u)) - log(w), inf)",
                                 GT_TENSOR ("u", keys), GT_CONVERTED ("w", weights, GT_F64)));
  return find_least (call, keys, count);
}

/* With this many times more indices than are drawn, a key for each would be wasteful. */
#define SPARSE 16

/* Draws with replacement, and keeps each index's first occurrence. Each draw repeats an earlier one with
 * a chance of at most 1 / SPARSE, so by Chernoff's bound, that of too few being left is below 2^-100. */
static GTensor *
draw_few_distinct (GtDraw *draw, gint64 n, gint64 count)
{
  GtCall *call = draw->call;
  gint64 n_draws = count + count / 4 + 48;
  g_autoptr (GTensor) drawn = gt_draw (draw, GT_U64, (GtIntegers){ &n_draws, 1 }, n);
  g_autoptr (GTensor) order = NULL;
  g_autoptr (GTensor) sorted = gt_sort (call, drawn, 0, FALSE, 0, -1, &order);
  g_autoptr (GTensor) repeats = gt_with_previous (call, GT_OP_eq, sorted, 0);
  g_autoptr (GTensor) first = gt_slice (call, order, 0, 0, 1, 1);
  g_autoptr (GTensor) others = gt_slice (call, order, 0, 1, n_draws - 1, 1);
  g_autoptr (GTensor) never = gt_literal (GT_INT64 (n_draws));

  gt_replace (&others, gt_ternary (call, GT_OP_where, repeats, never, others));
  gt_replace (&order, gt_concat (call, (GTensor *[]){ first, others }, 2, 0));
  gt_replace (&order, gt_sort (call, order, 0, FALSE, 0, count, NULL));
  return gt_take (call, drawn, order, 0);
}

static GTensor *
draw_distinct (GtDraw *draw, gint64 n, gint64 count)
{
  g_autoptr (GTensor) keys = NULL;

  if (count < n / SPARSE)
    return draw_few_distinct (draw, n, count);
  keys = gt_draw (draw, GT_U64, (GtIntegers){ &n, 1 }, 0);
  return find_least (draw->call, keys, count);
}

static GTensor *
draw_with_replacement (GtDraw *draw, gint64 n, GtIntegers shape, GTensor *weights)
{
  g_autoptr (GTensor) scaled = NULL;

  if (weights == NULL)
    return gt_draw (draw, GT_U64, shape, n);
  scaled = GT_COMPUTE (draw->call, "w / max(w)", GT_CONVERTED ("w", weights, GT_F64));
  return draw_by_weight (draw, scaled, shape);
}

GT_DECLARE (choice,
            ((object, self),
             (integer, n),
             (integers, shape),
             (flag, replace, TRUE),
             (tensor, weights, NULL)))
{
  g_auto (GtDraw) draw = GT_DRAW (call, self);
  GTensorDevice *device = gtensor_generator_get_device (self);
  g_autoptr (GTensor) indices = NULL;
  GtLayout layout;
  gint64 count;

  if (!gt_layout_init_shape (call, &layout, shape.items, shape.length)
      || !gt_check_size (call, &layout, GT_I64))
    return NULL;
  count = gt_product (layout.shape, layout.rank);
  if (n < (replace ? count > 0 : count))
    return gt_fail_null (call, INVALID_ARGUMENT,
                         "can't draw %" G_GINT64_FORMAT " of %" G_GINT64_FORMAT " indices%s", count,
                         n, replace ? "" : " without replacement");
  if (weights != NULL && !gt_array_has_shape (&weights->array, &n, 1))
    return gt_fail_null (call, SHAPE,
                         "weights of shape %s don't match %" G_GINT64_FORMAT " indices",
                         GT_SHAPE (&weights->array), n);
  if (weights != NULL
      && !(gt_check_device (call, device, weights) && gt_check_weights (call, weights, "weights")))
    return NULL;
  gt_allow_f64_temporaries (call, device, GT_I64);
  indices = GT_UNRECORDED (replace           ? draw_with_replacement (&draw, n, shape, weights)
                           : weights != NULL ? draw_distinct_by_weight (&draw, weights, count)
                                             : draw_distinct (&draw, n, count));
  gt_replace (&indices, gt_as_type (call, indices, GT_I64));
  return gt_reshape (call, indices, &layout);
}

/**
 * gtensor_generator_choice:
 * @self: a #GTensorGenerator
 * @n: how many indices there are to choose from
 * @shape: (array length=n_dimensions) (nullable): the length of each axis; none for 0-d
 * @n_dimensions: the length of @shape
 * @replace: whether an index may come up again
 * @weights: (nullable): a vector of @n numbers that the chances are in proportion to, or %NULL for equal
 *   chances
 * @error: return location for a #GError, or %NULL
 *
 * Draws indices below @n. To draw a tensor's elements, pass the result to gtensor_take(). Weights must
 * be finite, not negative and not all 0, but need not sum to 1. An index whose weight is 0 never comes up.
 * With no weights, the time taken doesn't grow with @n.
 *
 * Returns: (transfer full): the indices, in i64, or %NULL on error
 *
 * Since: 1.1
 */
GTensor *
gtensor_generator_choice (GTensorGenerator *self,
                          gint64 n,
                          const gint64 *shape,
                          gsize n_dimensions,
                          gboolean replace,
                          GTensor *weights,
                          GError **error)
{
  GT_REQUIRE (GTENSOR_IS_GENERATOR (self), NULL);

  return GT_INVOKE (choice, self, n, (GtIntegers){ shape, n_dimensions }, replace, weights);
}

static GTensor *
draw_by_logit (GtDraw *draw, GTensor *logits, GtIntegers shape)
{
  GtCall *call = draw->call;
  GtType wide = gt_type_arithmetic (gt_type_average (logits->array.type));
  g_autoptr (GTensor) top =
      GT_COMPUTE (call, "max(x, axis=-1, keepdims=true)", GT_CONVERTED ("x", logits, wide));
  g_autoptr (GTensor) weights = NULL;

  if (GT_HOLDS (call, "not all(isfinite(top))", GT_TENSOR ("top", top)))
    return gt_fail_null (
        call, INVALID_ARGUMENT,
        "a logit is NaN or infinity, or all those of one distribution are minus infinity");
  weights = GT_COMPUTE (call, "f64(exp(x - top))", GT_CONVERTED ("x", logits, wide),
                        GT_TENSOR ("top", top));
  return draw_by_weight (
      draw, weights,
      shape.length > 0 ? shape : (GtIntegers){ logits->array.shape, logits->array.rank - 1 });
}

GT_DECLARE (
    categorical,
    ((object, self), (tensor, logits), (axis, axis, -1), (integers, shape, (GtIntegers){ 0 })))
{
  g_auto (GtDraw) draw = GT_DRAW (call, self);
  GTensorDevice *device = gtensor_generator_get_device (self);
  g_autoptr (GTensor) rows = gt_group_axes (call, logits, &axis, 1, FALSE);

  if (gt_type_is (logits->array.type, GT_COMPLEX))
    return gt_fail_null (call, TYPE, "logits must be real, not %s",
                         gt_type_name (logits->array.type));
  if (rows == NULL || !gt_check_device (call, device, logits)
      || !gt_allow_f64_temporaries (call, device, GT_I64))
    return NULL;
  return GT_UNRECORDED (draw_by_logit (&draw, rows, shape));
}

/**
 * gtensor_generator_categorical:
 * @self: a #GTensorGenerator
 * @logits: the logarithms of numbers that the chances are in proportion to, as gtensor_softmax() takes them
 * @axis: the axis that runs over the classes; a negative one counts from the end
 * @shape: (array length=n_dimensions) (nullable): a shape that the other axes of @logits broadcast to, for
 *   several draws from each distribution; or none for one draw from each
 * @n_dimensions: the length of @shape
 * @error: return location for a #GError, or %NULL
 *
 * Draws a class from each of many distributions. A class whose logit is minus infinity never comes up.
 * NaN and infinity are errors, and so is a distribution with no other class.
 *
 * Returns: (transfer full): the classes' indices, in i64, or %NULL on error
 *
 * Since: 1.1
 */
GTensor *
gtensor_generator_categorical (GTensorGenerator *self,
                               GTensor *logits,
                               gint axis,
                               const gint64 *shape,
                               gsize n_dimensions,
                               GError **error)
{
  GT_REQUIRE (GTENSOR_IS_GENERATOR (self), NULL);

  return GT_INVOKE (categorical, self, logits, axis, (GtIntegers){ shape, n_dimensions });
}
