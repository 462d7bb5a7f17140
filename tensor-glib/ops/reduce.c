/* The one path of every reduction. */

#include "ops/reduce.h"

#include "ops/create.h"

typedef enum
{
  AS_ELEMENT,
  AS_TOTAL,
  AS_AVERAGE,
  AS_POSITION,
  AS_TRUTH,
  AS_COUNT,
} ResultRule;

static const struct
{
  ResultRule result;
  /* It compares elements, so they can't be complex, and there must be some. */
  gboolean compares;
} rules[GT_N_REDUCTIONS] = {
  [GT_REDUCE_SUM] = { AS_TOTAL, FALSE },           [GT_REDUCE_PROD] = { AS_TOTAL, FALSE },
  [GT_REDUCE_MEAN] = { AS_AVERAGE, FALSE },        [GT_REDUCE_MIN] = { AS_ELEMENT, TRUE },
  [GT_REDUCE_MAX] = { AS_ELEMENT, TRUE },          [GT_REDUCE_ARGMIN] = { AS_POSITION, TRUE },
  [GT_REDUCE_ARGMAX] = { AS_POSITION, TRUE },      [GT_REDUCE_NANSUM] = { AS_TOTAL, FALSE },
  [GT_REDUCE_NANMIN] = { AS_ELEMENT, TRUE },       [GT_REDUCE_NANMAX] = { AS_ELEMENT, TRUE },
  [GT_REDUCE_ALL] = { AS_TRUTH, FALSE },           [GT_REDUCE_ANY] = { AS_TRUTH, FALSE },
  [GT_REDUCE_COUNT_NONZERO] = { AS_COUNT, FALSE }, [GT_REDUCE_DEVIATION] = { AS_AVERAGE, FALSE },
};

static GtType
find_result_type (ResultRule rule, GtType type)
{
  switch (rule)
    {
    case AS_TOTAL:
      return gt_type_total (type);
    case AS_AVERAGE:
      return gt_type_average (type);
    case AS_POSITION:
    case AS_COUNT:
      return GT_I64;
    default:
      return type;
    }
}

static gboolean
check_comparable (GtCall *call, const GtArray *array, GtType type, GtAxes axes)
{
  if (gt_type_is (type, GT_COMPLEX))
    return gt_fail (call, TYPE, "not defined for %s, which has no order",
                    gt_type_name (array->type));
  for (gint axis = 0; axis < array->rank; axis++)
    if ((axes & GT_AXIS (axis)) && array->shape[axis] == 0)
      return gt_fail (call, SHAPE, "there is nothing to choose from along axis %d of shape %s",
                      axis, GT_SHAPE (array));
  return TRUE;
}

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
      || (rules[reduction].compares && !check_comparable (call, &self->array, type, axes)))
    return NULL;

  gt_layout_init (&visible, 0);
  for (gint axis = 0; axis < self->array.rank; axis++)
    if (!(axes & GT_AXIS (axis)) || keep_dimensions)
      gt_layout_append (&visible, axes & GT_AXIS (axis) ? 1 : self->array.shape[axis], 0,
                        gt_tensor_name (self, axis));
  result = gt_allocate (call, self, result_type, &visible);
  if (result == NULL)
    return NULL;

  gt_layout_init (&aligned, 0);
  for (gint axis = 0, next = 0; axis < self->array.rank; axis++)
    if (!(axes & GT_AXIS (axis)) || keep_dimensions)
      gt_layout_append_axis (&aligned, result, next++);
    else
      gt_layout_append (&aligned, 1, 0, NULL);

  gt_backend (self)->reduce (
      call, reduction, type,
      (GtArray[]){ gt_layout_array (&aligned, result->array.storage, result->array.type) },
      &self->array, axes);
  return gt_finish (call, result);
}

GTensor *
gt_reduce (
    GtCall *call, GtReduction reduction, GTensor *self, GtAxes axes, gboolean keep_dimensions)
{
  ResultRule rule = rules[reduction].result;
  GtType type;

  if (!gt_check_usable (call, self))
    return NULL;
  type = rule == AS_TRUTH || rule == AS_COUNT ? GT_BOOL
         : rule == AS_AVERAGE                 ? gt_type_average (self->array.type)
                                              : self->array.type;
  return gt_reduce_as (call, reduction, self, type, find_result_type (rule, type), axes,
                       keep_dimensions);
}

GTensor *
gt_reduce_axes (GtCall *call,
                GtReduction reduction,
                GTensor *self,
                const gint *axes,
                gsize n_axes,
                gboolean keep_dimensions)
{
  return gt_reduce (call, reduction, self, gt_axes_of (call, self, axes, n_axes), keep_dimensions);
}
