#pragma once

/* The rules of reductions, which eager calls and expressions share. */

#include "core/broadcast.h"
#include "core/operations.h"

#include <math.h>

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

/* What a mean or a variance of @count elements divides by: NaN if that leaves it undefined. */
static inline gdouble
gt_reduction_divisor (gint64 count, gdouble correction)
{
  return count > 0 && (gdouble) count > correction ? (gdouble) count - correction : NAN;
}

/* Whether @reduction divides a sum of squares, and whether it then takes the root. */
static inline gboolean
gt_reduction_sums_squares (GtReduction reduction)
{
  return reduction >= GT_REDUCE_VARIANCE && reduction <= GT_REDUCE_ROOT_MEAN_SQUARE;
}

static inline gboolean
gt_reduction_takes_root (GtReduction reduction)
{
  return reduction == GT_REDUCE_DEVIATION || reduction == GT_REDUCE_ROOT_MEAN_SQUARE;
}

/* The axes of @whole along which @part was broadcast to it, and over which its gradient is summed. */
static inline GtAxes
gt_broadcast_axes (GtDimensions part, GtDimensions whole)
{
  gint n_added = whole.rank - part.rank;
  GtAxes axes = GT_FIRST_AXES (n_added);

  for (gint axis = 0; axis < part.rank; axis++)
    axes |= part.shape[axis] != whole.shape[n_added + axis] ? GT_AXIS (n_added + axis) : 0;
  return axes;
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
