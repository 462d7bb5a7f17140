#pragma once

#include "core/tensor.h"

GTensor *gt_reduce (
    GtCall *call, GtReduction reduction, GTensor *self, GtAxes axes, gboolean keep_dimensions);

/* Converts the elements to @type, and the result, which is rounded once, to @result_type. */
GTensor *gt_reduce_as (GtCall *call,
                       GtReduction reduction,
                       GTensor *self,
                       GtType type,
                       GtType result_type,
                       GtAxes axes,
                       gboolean keep_dimensions);

/* A user's list of axes as a set. If they are bad, the call fails. */
static inline GtAxes
gt_axes_of (GtCall *call, GTensor *self, const gint *axes, gsize n_axes)
{
  GtAxes set;

  gt_check_axes (call, axes, n_axes, self->array.rank, &set);
  return set;
}

/* How many elements a reduction over @axes takes for each result. */
static inline gint64
gt_count_along (const GtArray *array, GtAxes axes)
{
  gint64 count = 1;

  for (gint axis = 0; axis < array->rank; axis++)
    count *= axes & GT_AXIS (axis) ? array->shape[axis] : 1;
  return count;
}

/* gt_reduce() for a user's list of axes. */
GTensor *gt_reduce_axes (GtCall *call,
                         GtReduction reduction,
                         GTensor *self,
                         const gint *axes,
                         gsize n_axes,
                         gboolean keep_dimensions);

/* The type of a sum or product of @type. */
static inline GtType
gt_type_total (GtType type)
{
  return gt_type_is (type, GT_INEXACT) ? type : gt_type_is (type, GT_UNSIGNED) ? GT_U64 : GT_I64;
}

/* The type of a mean of @type. */
static inline GtType
gt_type_average (GtType type)
{
  return gt_type_is (type, GT_INEXACT) ? type : GT_F64;
}
