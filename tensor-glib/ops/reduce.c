/* The one path of every reduction. */

#include "ops/reduce.h"

#include "ops/create.h"

typedef enum
{
  AS_ELEMENT,
  AS_TOTAL,
  AS_AVERAGE,
  AS_POSITION,
} ResultRule;

static const struct
{
  ResultRule result;
  /* It compares elements, so they can't be complex, and there must be some. */
  gboolean compares;
} rules[GT_N_REDUCTIONS] = {
  [GT_REDUCE_SUM] = { AS_TOTAL, FALSE },      [GT_REDUCE_PROD] = { AS_TOTAL, FALSE },
  [GT_REDUCE_MEAN] = { AS_AVERAGE, FALSE },   [GT_REDUCE_MIN] = { AS_ELEMENT, TRUE },
  [GT_REDUCE_MAX] = { AS_ELEMENT, TRUE },     [GT_REDUCE_ARGMIN] = { AS_POSITION, TRUE },
  [GT_REDUCE_ARGMAX] = { AS_POSITION, TRUE },
};

static GtType
result_type (ResultRule rule, GtType type)
{
  switch (rule)
    {
    case AS_TOTAL:
      return gt_type_total (type);
    case AS_AVERAGE:
      return gt_type_average (type);
    case AS_POSITION:
      return GT_I64;
    default:
      return type;
    }
}

static gboolean
check_comparable (GtCall *call, const GtArray *array, GtAxes axes)
{
  if (gt_type_is (array->type, GT_COMPLEX))
    return gt_fail (call, TYPE, "not defined for %s, which has no order",
                    gt_type_name (array->type));
  for (gint axis = 0; axis < array->rank; axis++)
    if ((axes & GT_AXIS (axis)) && array->shape[axis] == 0)
      return gt_fail (call, SHAPE, "there is nothing to choose from along axis %d of shape %s",
                      axis, GT_SHAPE (array));
  return TRUE;
}

GTensor *
gt_reduce (
    GtCall *call, GtReduction reduction, GTensor *self, GtAxes axes, gboolean keep_dimensions)
{
  ResultRule rule = rules[reduction].result;
  GtLayout visible;
  GtLayout aligned;
  GTensor *result;
  GtType type;

  if (!gt_check_usable (call, self)
      || (rules[reduction].compares && !check_comparable (call, &self->array, axes)))
    return NULL;
  type = self->array.type;

  gt_layout_init (&visible, 0);
  for (gint axis = 0; axis < self->array.rank; axis++)
    if (!(axes & GT_AXIS (axis)) || keep_dimensions)
      gt_layout_append (&visible, axes & GT_AXIS (axis) ? 1 : self->array.shape[axis], 0,
                        gt_tensor_name (self, axis));
  result = gt_allocate (call, self, result_type (rule, type), &visible);
  if (result == NULL)
    return NULL;

  gt_layout_init (&aligned, 0);
  for (gint axis = 0, next = 0; axis < self->array.rank; axis++)
    if (!(axes & GT_AXIS (axis)) || keep_dimensions)
      gt_layout_append_axis (&aligned, result, next++);
    else
      gt_layout_append (&aligned, 1, 0, NULL);

  gt_backend (self)->reduce (
      call, reduction, rule == AS_AVERAGE ? gt_type_average (type) : type,
      (GtArray[]){ gt_layout_array (&aligned, result->array.storage, result->array.type) },
      &self->array, axes);
  return gt_finish (call, result);
}

GTensor *
gt_reduce_axes (GtCall *call,
                GtReduction reduction,
                GTensor *self,
                const gint *axes,
                gsize n_axes,
                gboolean keep_dimensions)
{
  GtAxes set;

  return gt_check_axes (call, axes, n_axes, self->array.rank, &set)
             ? gt_reduce (call, reduction, self, set, keep_dimensions)
             : NULL;
}
