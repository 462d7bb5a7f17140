/* The reductions that are composed of others. Eager calls run these too. */

#include "core/reduction.h"
#include "ir/check.h"

static GtTerm
deviation (GtChecker *self, GtTerm term, GtAxes axes, GtAxes dropped)
{
  return gt_term_reduce (self, GT_REDUCE_DEVIATION, gt_term_cast (self, term, GT_F64), axes,
                         dropped);
}

static GtTerm
variance (GtChecker *self, GtTerm term, GtAxes axes, GtAxes dropped, gdouble correction)
{
  gdouble count = (gdouble) gt_count_along (gt_term_dimensions (term), axes);
  GtTerm sum = deviation (self, term, axes, dropped);

  if (gt_type_is (term.type, GT_COMPLEX))
    sum = GT_TERM (self, add, sum, deviation (self, GT_TERM (self, imag, term), axes, dropped));
  return GT_TERM (
      self, divide, sum,
      gt_term_literal (self,
                       GT_DOUBLE (count > correction && count > 0 ? count - correction : NAN)));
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
  GtTerm wide = gt_term_cast (self, term, gt_type_widest (gt_type_average (term.type)));

  return GT_TERM (
      self, divide, gt_term_reduce (self, GT_REDUCE_NANSUM, wide, axes, dropped),
      gt_term_reduce (self, GT_REDUCE_SUM, GT_TERM (self, eq, term, term), axes, dropped));
}

GtTerm
gt_term_statistic (GtChecker *self,
                   GtStatistic statistic,
                   GtTerm term,
                   GtAxes axes,
                   GtAxes dropped,
                   gdouble correction)
{
  GtType average = gt_type_average (term.type);
  GtTerm result;

  if (self->call->failed)
    return (GtTerm){ 0 };
  if (statistic == GT_STATISTIC_LOGSUMEXP)
    return gt_term_narrow (self, logsumexp (self, term, axes, dropped),
                           gt_type_inexact (term.type));
  if (statistic == GT_STATISTIC_NANMEAN)
    return gt_term_narrow (self, nanmean (self, term, axes, dropped), average);
  result = variance (self, term, axes, dropped, correction);
  return gt_term_narrow (self,
                         statistic == GT_STATISTIC_STD ? GT_TERM (self, sqrt, result) : result,
                         gt_type_real (average));
}
