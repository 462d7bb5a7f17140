#pragma once

/* Computes the library's own formulas. ir/bind.h says what a formula is, and how to bind its names.
 * Like other steps, these functions do nothing once the call has failed. */

#include "core/backend.h"
#include "ir/bind.h"

/* Sets each of @outputs to a new tensor. @offer is as for gt_run_graph(). */
gboolean gt_compute_offering (GtCall *call,
                              const gchar *formula,
                              const GtNamed *named,
                              GTensor **outputs,
                              const GtJob *offer);

static inline gboolean
gt_compute_all (GtCall *call, const gchar *formula, const GtNamed *named, GTensor **outputs)
{
  return gt_compute_offering (call, formula, named, outputs, NULL);
}

/* For a formula that has one output. */
GTensor *gt_compute (GtCall *call, const gchar *formula, const GtNamed *named);

#define GT_NAMED(...) ((const GtNamed[]){ __VA_ARGS__, { 0 } })
#define GT_COMPUTE(call, formula, ...) gt_compute (call, formula, GT_NAMED (__VA_ARGS__))

/* Overwrites @targets with the outputs, in one pass. The formula has no reductions, its outputs have
 * the types of the targets and all one shape, and a target overlaps no input unless it is that input. */
gboolean
gt_compute_into (GtCall *call, const gchar *formula, const GtNamed *named, GTensor *const *targets);
