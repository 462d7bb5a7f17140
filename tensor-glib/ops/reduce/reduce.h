#pragma once

#include "core/declaration.h"
#include "core/reduction.h"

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

/* Declares a reduction that has only the usual parameters, and defines its public functions,
 * gtensor_NAME() and gtensor_NAME_axes(). The definition follows, as after GT_DECLARE.
 * build-aux/declarations.py reads the parameters from the last line. */
/* clang-format off */
#define GT_DECLARE_REDUCTION(op)                                                                   \
  static GTensor *invoke_##op (GtCall *call, GTensor *self, GtAxisSet axes, gboolean keep);        \
  GTensor *gtensor_##op (GTensor *self, GError **error)                                            \
  {                                                                                                \
    return GT_INVOKE (op, self, GT_ALL_AXES, FALSE);                                               \
  }                                                                                                \
  GTensor *gtensor_##op##_axes (GTensor *self, const gint *axes, gsize n_axes,                     \
                                gboolean keep_dimensions, GError **error)                          \
  {                                                                                                \
    return GT_INVOKE (op, self, GT_AXIS_SET (axes, n_axes), keep_dimensions);                      \
  }                                                                                                \
  GT_DECLARE (op, ((tensor, self), (axis_set, axes, GT_ALL_AXES), (flag, keep_dimensions, FALSE)))
/* clang-format on */
