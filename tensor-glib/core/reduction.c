/* The type and shape of each reduction's result. */

#include "core/reduction.h"

#include "core/data-type.h"

typedef enum
{
  AS_ELEMENT,
  AS_TOTAL,
  AS_AVERAGE,
  AS_REAL_AVERAGE,
  AS_DOUBLE,
  AS_POSITION,
  AS_TRUTH,
  AS_COUNT,
} ResultRule;

static const ResultRule rules[GT_N_REDUCTIONS] = {
  [GT_REDUCE_SUM] = AS_TOTAL,
  [GT_REDUCE_PROD] = AS_TOTAL,
  [GT_REDUCE_MEAN] = AS_AVERAGE,
  [GT_REDUCE_MIN] = AS_ELEMENT,
  [GT_REDUCE_MAX] = AS_ELEMENT,
  [GT_REDUCE_ARGMIN] = AS_POSITION,
  [GT_REDUCE_ARGMAX] = AS_POSITION,
  [GT_REDUCE_NANSUM] = AS_TOTAL,
  [GT_REDUCE_NANMIN] = AS_ELEMENT,
  [GT_REDUCE_NANMAX] = AS_ELEMENT,
  [GT_REDUCE_ALL] = AS_TRUTH,
  [GT_REDUCE_ANY] = AS_TRUTH,
  [GT_REDUCE_COUNT_NONZERO] = AS_COUNT,
  [GT_REDUCE_VARIANCE] = AS_DOUBLE,
  [GT_REDUCE_DEVIATION] = AS_DOUBLE,
  [GT_REDUCE_MEAN_SQUARE] = AS_REAL_AVERAGE,
  [GT_REDUCE_ROOT_MEAN_SQUARE] = AS_DOUBLE,
  [GT_REDUCE_NANMEAN] = AS_DOUBLE,
};

GtType
gt_reduction_operand_type (GtReduction reduction, GtType type)
{
  ResultRule rule = rules[reduction];

  return rule == AS_TRUTH || rule == AS_COUNT ? GT_BOOL
         : rule == AS_AVERAGE                 ? gt_type_average (type)
         : rule == AS_REAL_AVERAGE            ? gt_type_real (gt_type_average (type))
         : rule == AS_DOUBLE                  ? GT_F64
                                              : type;
}

GtType
gt_reduction_result_type (GtReduction reduction, GtType type)
{
  ResultRule rule = rules[reduction];

  if (rule == AS_POSITION || rule == AS_COUNT)
    return GT_I64;
  return rule == AS_TOTAL ? gt_type_total (type) : gt_reduction_operand_type (reduction, type);
}

gboolean
gt_check_reducible (
    GtCall *call, GtReduction reduction, GtType type, GtDimensions source, GtAxes axes)
{
  if (rules[reduction] != AS_ELEMENT && rules[reduction] != AS_POSITION)
    return TRUE;
  if (gt_type_is (type, GT_COMPLEX))
    return gt_fail (call, TYPE, "not defined for %s, which has no order", gt_type_name (type));
  for (gint axis = 0; axis < source.rank; axis++)
    if ((axes & GT_AXIS (axis)) && source.shape[axis] == 0)
      return gt_fail (call, SHAPE, "there is nothing to choose from along axis %d of shape %s",
                      axis, GT_SHAPE (&source));
  return TRUE;
}

void
gt_reduce_dimensions (GtDimensions source, GtAxes axes, GtAxes dropped, GtLayout *result)
{
  gt_layout_init (result, 0);
  for (gint axis = 0; axis < source.rank; axis++)
    if (!(dropped & GT_AXIS (axis)))
      gt_layout_append (result, axes & GT_AXIS (axis) ? 1 : source.shape[axis], 0,
                        source.names != NULL ? source.names[axis] : NULL);
}
