#pragma once

#include "core/backend.h"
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

/* Offers "reduce", or another @job of its form, and gives NULL with no error if that is declined. It
 * records no gradient, and so suits an operation that has a rule of its own. */
GTensor *gt_run_reduction (GtCall *call,
                           const gchar *job,
                           const GtReduceParameters *parameters,
                           GTensor *self,
                           GtType result_type,
                           gboolean keep_dimensions);

/* What a reduction's own gradient rule remembers: its axes, and those of them that the result lacks. */
typedef struct
{
  GtAxes axes;
  GtAxes dropped;
} GtAlong;

/* Whether every element of @self, a float tensor on the CPU, is a normal number of its type, or if
 * that @may_be_zero, 0. A rule may then divide by it with no loss. */
gboolean gt_are_normal (GtCall *call, GTensor *self, gboolean may_be_zero);

/* Declares a reduction that has only the usual parameters, and defines its public functions,
 * gtensor_NAME() and gtensor_NAME_axes(). The definition follows, as after GT_DECLARE.
 * build-aux/declarations.py reads the parameters from the last line. */
/* clang-format off */
#define GT_DECLARE_REDUCTION(op)                                                                   \
  static GTensor *enter_##op (GtCall *call, GTensor *self, GtAxisSet axes, gboolean keep);         \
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
