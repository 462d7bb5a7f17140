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
