#pragma once

#include "core/tensor.h"

GTensor *gt_reduce (
    GtCall *call, GtReduction reduction, GTensor *self, GtAxes axes, gboolean keep_dimensions);

/* The same, for a user's list of axes. */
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
