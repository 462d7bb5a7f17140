/* Variance, standard deviation, logsumexp and nanmean, composed of the reductions that back ends have.
 * Eager calls of these four come here too. */

#include "ir/statistics.h"

#include "core/reduction.h"

static GtTerm
reduce_with_correction (GtChecker *self,
                        GtReduction reduction,
                        GtTerm term,
                        GtAxes axes,
                        GtAxes dropped,
                        gdouble correction)
{
  GtTerm result = gt_term_reduce (self, reduction, term, axes, dropped);
  GtValue model;

  if (self->call->failed || correction == 0)
    return result;
  model = *result.value;
  model.constant.real = correction;
  result.value = gt_typed_graph_add (self->typed, model);
  return result;
}

/* An f64 can't tell neighbouring integers apart beyond 2^53, but holds their distances from the least.
 * Those wrap around in i64, and so are right as ui64. */
static GtTerm
measure_from_least (GtChecker *self, GtTerm term, GtAxes axes)
{
  GtTerm least = gt_term_reduce (self, GT_REDUCE_MIN, term, axes, 0);

  return gt_term_cast (self, GT_TERM (self, subtract, term, least), GT_U64);
}

/* @reduction is the variance or the standard deviation. */
static GtTerm
spread (GtChecker *self,
        GtReduction reduction,
        GtTerm term,
        GtAxes axes,
        GtAxes dropped,
        gdouble correction)
{
  GtTerm parts[2];

  if ((term.type == GT_I64 || term.type == GT_U64)
      && gt_count_along (gt_term_dimensions (term), axes) > 0)
    term = measure_from_least (self, term, axes);
  parts[0] = reduce_with_correction (self, reduction, term, axes, dropped, correction);
  if (!gt_type_is (term.type, GT_COMPLEX))
    return parts[0];
  parts[1] = reduce_with_correction (self, reduction, GT_TERM (self, imag, term), axes, dropped,
                                     correction);
  return gt_term_apply (self, reduction == GT_REDUCE_VARIANCE ? GT_OP_add : GT_OP_hypot, parts);
}

static GtTerm
logsumexp (GtChecker *self, GtTerm term, GtAxes axes, GtAxes dropped)
{
  gboolean is_empty = gt_count_along (gt_term_dimensions (term), axes) == 0;
  GtType type = gt_type_arithmetic (gt_type_inexact (term.type));
  GtTerm values = gt_term_cast (self, term, type);
  GtTerm shift = gt_term_reduce (self, is_empty ? GT_REDUCE_SUM : GT_REDUCE_MAX,
                                 GT_TERM (self, real, values), axes, 0);

  /* Subtracting an infinite maximum would make NaN of a result that is just that infinity. */
  shift = GT_TERM (self, where, GT_TERM (self, isfinite, shift), shift,
                   gt_term_literal (self, GT_INT64 (0)));
  values = gt_term_reduce (self, GT_REDUCE_SUM,
                           GT_TERM (self, exp, GT_TERM (self, subtract, values, shift)), axes, 0);
  values = GT_TERM (self, add,
                    GT_TERM (self, log, gt_term_cast (self, values, gt_type_widest (type))), shift);
  /* The axes have length 1 by now, so this only drops them. */
  return dropped != 0 ? gt_term_reduce (self, GT_REDUCE_SUM, values, axes, dropped) : values;
}

static GtTerm
nanmean (GtChecker *self, GtTerm term, GtAxes axes, GtAxes dropped)
{
  GtTerm parts[2];

  if (!gt_type_is (term.type, GT_COMPLEX))
    return gt_term_reduce (self, GT_REDUCE_NANMEAN, term, axes, dropped);
  for (gint i = 0; i < 2; i++)
    {
      /* A NaN in either part leaves out both. */
      GtTerm part = GT_TERM (self, where, GT_TERM (self, isnan, term),
                             gt_term_literal (self, GT_DOUBLE (NAN)),
                             gt_term_apply (self, i == 0 ? GT_OP_real : GT_OP_imag, &term));

      parts[i] = gt_term_reduce (self, GT_REDUCE_NANMEAN, part, axes, dropped);
    }
  return GT_TERM (self, add, parts[0],
                  GT_TERM (self, multiply, parts[1], gt_term_literal (self, GT_COMPLEX128 (0, 1))));
}

GtTerm
gt_term_statistic (GtChecker *self,
                   GtStatistic statistic,
                   GtTerm term,
                   GtAxes axes,
                   GtAxes dropped,
                   gdouble correction)
{
  GtType type = gt_type_average (term.type);

  if (self->call->failed)
    return (GtTerm){ 0 };
  if (statistic == GT_STATISTIC_LOGSUMEXP)
    {
      type = gt_type_inexact (term.type);
      term = logsumexp (self, term, axes, dropped);
    }
  else if (statistic == GT_STATISTIC_NANMEAN)
    term = nanmean (self, term, axes, dropped);
  else
    {
      type = gt_type_real (type);
      term = spread (self, statistic == GT_STATISTIC_STD ? GT_REDUCE_DEVIATION : GT_REDUCE_VARIANCE,
                     term, axes, dropped, correction);
    }
  /* A half stays wide until it is stored, so that it is rounded once. */
  return gt_type_is (type, GT_HALF)
             ? (GtTerm){ .value = term.value, .type = type, .names = term.names }
             : gt_term_cast (self, term, type);
}
