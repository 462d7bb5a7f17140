#pragma once

/* The rules of reductions, which eager calls and expressions share. */

#include "core/broadcast.h"
#include "core/operations.h"

/* The type that elements of @type are converted to, and the type of the result. */
GtType gt_reduction_operand_type (GtReduction reduction, GtType type);
GtType gt_reduction_result_type (GtReduction reduction, GtType type);

gboolean gt_check_reducible (
    GtCall *call, GtReduction reduction, GtType type, GtDimensions source, GtAxes axes);

/* Starts @result with the shape and names that are left, and strides of 0. Those of @axes that
 * aren't in @dropped stay, with length 1. */
void gt_reduce_dimensions (GtDimensions source, GtAxes axes, GtAxes dropped, GtLayout *result);

/* How many elements a reduction over @axes takes for each result. */
static inline gint64
gt_count_along (GtDimensions source, GtAxes axes)
{
  gint64 count = 1;

  for (gint axis = 0; axis < source.rank; axis++)
    count *= axes & GT_AXIS (axis) ? source.shape[axis] : 1;
  return count;
}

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
