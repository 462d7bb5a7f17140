#pragma once

#include "core/reduction.h"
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
