#pragma once

/* Composite operations: those whose declaration has a formula. The first parameter of each is a
 * tensor. The definition checks the arguments, and then calls gt_run_composite().
 *
 *   GT_DECLARE (leaky_relu, ((tensor, self), (number, slope, 0.01)),
 *               .formula = "where(self > 0, self, self * slope)")
 *   {
 *     return gt_check_float (call, self, "the input") ? GT_RUN_COMPOSITE (self->array.type) : NULL;
 *   }
 *
 * A formula knows the tensors, numbers, flags and axes among the parameters by their declared names.
 * Float tensors arrive in the wide type, which is the result's, or f32 if that is a half, and the value
 * is rounded once. `wide(x)` converts anything else, and the flag `is_f64` tells which type that is.
 *
 * The formula is differentiated like any expression, unless the declaration has derivatives. A
 * derivative also knows `out`, the result, and `g`, the result's gradient; and `unbroadcast(x)` sums x
 * to the shape of the derivative's own parameter. Derivatives are themselves differentiated like any
 * expression, which gives the higher orders. */

#include "core/declaration.h"
#include "ops/evaluate/formula.h"

/* Starts an elementwise derivative, which must be 0 where g is, even for an element of NaN. */
#define GT_IGNORE_UNUSED_NAN "x = where(g == 0 and isnan(self), 0, self);"

/* Offers the operation to the back end, under its declared name, and runs the formula if that declines.
 * The result has @type. @extras binds further names, and those of tensors that are absent. */
GTensor *
gt_run_composite (GtCall *call, const GtInvocation *invocation, GtType type, const GtNamed *extras);

/* In a definition. Any arguments after @type are the extras. */
#define GT_RUN_COMPOSITE(type, ...)                                                                \
  gt_run_composite (call, invocation, type, (const GtNamed[]){ __VA_ARGS__ __VA_OPT__ (, ){ 0 } })
