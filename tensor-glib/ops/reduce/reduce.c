/* Runs a reduction as the job "reduce", and records its gradient. */

#include "ops/reduce/reduce.h"

#include "ops/data/allocate.h"
#include "ops/evaluate/eager-gradients.h"

GTensor *
gt_reduce_as (GtCall *call,
              GtReduction reduction,
              GTensor *self,
              GtType type,
              GtType result_type,
              GtAxes axes,
              gboolean keep_dimensions)
{
  GtLayout visible;
  GtLayout aligned;
  GTensor *result;

  if (!gt_check_usable (call, self)
      || !gt_check_reducible (call, reduction, type, gt_tensor_dimensions (self), axes))
    return NULL;

  gt_reduce_dimensions (gt_tensor_dimensions (self), axes, keep_dimensions ? 0 : axes, &visible);
  result = gt_allocate (call, self, result_type, &visible);
  if (result == NULL)
    return NULL;

  /* The job sees the result with the input's rank, even where the reduced axes are dropped. */
  gt_layout_init (&aligned, 0);
  for (gint axis = 0, next = 0; axis < self->array.rank; axis++)
    if (!(axes & GT_AXIS (axis)) || keep_dimensions)
      gt_layout_append_axis (&aligned, result, next++);
    else
      gt_layout_append (&aligned, 1, 0, NULL);

  gt_run_primitive (call, gt_backend (self),
                    &(GtJob){ "reduce",
                              (GtArray[]){ gt_layout_array (&aligned, result->array.storage,
                                                            result->array.type) },
                              &self->array, &(GtReduceParameters){ reduction, type, axes, 0 } });
  if (gt_is_tracked (self))
    gt_record_reduction (call, reduction, self, type, axes, keep_dimensions, result);
  return gt_finish (call, result);
}

GTensor *
gt_reduce (
    GtCall *call, GtReduction reduction, GTensor *self, GtAxes axes, gboolean keep_dimensions)
{
  if (!gt_check_usable (call, self))
    return NULL;
  return gt_reduce_as (
      call, reduction, self, gt_reduction_operand_type (reduction, self->array.type),
      gt_reduction_result_type (reduction, self->array.type), axes, keep_dimensions);
}
