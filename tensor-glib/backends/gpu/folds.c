#include "backends/gpu/folds.h"

#include "core/reduction.h"

static gboolean
seeks_least (GtReduction reduction)
{
  return reduction == GT_REDUCE_MIN || reduction == GT_REDUCE_NANMIN
         || reduction == GT_REDUCE_ARGMIN || reduction == GT_REDUCE_ALL;
}

static gboolean
skips_nan (GtReduction reduction, GtType type)
{
  return gt_type_is (type, GT_FLOAT)
         && (reduction == GT_REDUCE_NANSUM || reduction == GT_REDUCE_NANMEAN
             || reduction == GT_REDUCE_NANMIN || reduction == GT_REDUCE_NANMAX);
}

static gboolean
is_centred (GtReduction reduction)
{
  return reduction == GT_REDUCE_VARIANCE || reduction == GT_REDUCE_DEVIATION;
}

/* What every element beats. A cast saturates, so an infinity gives the end of any type's range. */
static GTensorScalar
worst (GtReduction reduction, GtType type)
{
  if (skips_nan (reduction, type))
    return GT_DOUBLE (NAN);
  return type == GT_BOOL ? GT_BOOLEAN_VALUE (seeks_least (reduction))
                         : GT_DOUBLE (seeks_least (reduction) ? INFINITY : -INFINITY);
}

/* Fields of @type that start as 0. */
static GtFold
totals (GtReduction reduction, const gchar *source, gint n_fields, GtType type)
{
  GtFold fold = { reduction, source, .n_fields = n_fields };

  for (gint i = 0; i < n_fields; i++)
    {
      fold.types[i] = type;
      fold.empty[i] = GT_INT64 (0);
    }
  return fold;
}

GtFold
gt_fold_for (GtReduction reduction, GtType type, gboolean is_widened)
{
  GtType own = gt_type_arithmetic (type);
  gboolean is_float = gt_type_is (own, GT_FLOAT);
  gboolean is_position = reduction == GT_REDUCE_ARGMIN || reduction == GT_REDUCE_ARGMAX;

  switch (reduction)
    {
    case GT_REDUCE_PROD:
      return (GtFold){ reduction,
                       gt_product_kernel,
                       1 + is_float,
                       { gt_type_total (own), GT_I64 },
                       { GT_INT64 (1), GT_INT64 (0) },
                       FALSE };
    case GT_REDUCE_VARIANCE:
    case GT_REDUCE_DEVIATION:
      return totals (reduction, gt_squares_kernel, is_widened ? 3 : 5, GT_F64);
    case GT_REDUCE_MEAN_SQUARE:
    case GT_REDUCE_ROOT_MEAN_SQUARE:
      return totals (reduction, gt_squares_kernel,
                     is_widened ? 1 : 2 + gt_reduction_takes_root (reduction), own);
    case GT_REDUCE_NANMEAN:
      return totals (reduction, gt_sum_kernel, 3, own);
    case GT_REDUCE_SUM:
    case GT_REDUCE_NANSUM:
    case GT_REDUCE_MEAN:
    case GT_REDUCE_COUNT_NONZERO:
      return totals (reduction, gt_sum_kernel, is_float && !is_widened ? 2 : 1,
                     gt_type_total (own));
    default:
      return (GtFold){ reduction,
                       gt_extreme_kernel,
                       1 + is_position,
                       { own, GT_I64 },
                       { worst (reduction, own), GT_INT64 (G_MAXINT64) },
                       is_position };
    }
}

void
gt_fold_add_to_launch (const GtFold *self, GtLaunch *launch)
{
  GtReduction reduction = self->reduction;

  launch->library = self->source;
  for (gint i = 0; i < self->n_fields; i++)
    gt_launch_add_constant (launch, GT_NUMBERED ("empty", i), self->types[i], self->empty[i]);
  gt_launch_add_literal (launch, "is_f64", GT_BOOLEAN_VALUE (self->types[0] == GT_F64));
  gt_launch_add_literal (launch, "is_mean", GT_BOOLEAN_VALUE (reduction == GT_REDUCE_MEAN));
  gt_launch_add_literal (launch, "is_centred", GT_BOOLEAN_VALUE (is_centred (reduction)));
  gt_launch_add_literal (launch, "takes_root",
                         GT_BOOLEAN_VALUE (gt_reduction_takes_root (reduction)));
  gt_launch_add_literal (launch, "seeks_least", GT_BOOLEAN_VALUE (seeks_least (reduction)));
  gt_launch_add_literal (launch, "skips_nan",
                         GT_BOOLEAN_VALUE (skips_nan (reduction, self->types[0])));
}
