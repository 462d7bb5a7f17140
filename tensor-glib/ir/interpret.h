#pragma once

#include "ir/formula.h"

/* The definition of a formula's meaning: each value in turn, whole, by one eager step on the CPU.
 * It takes what GtPlan.run does. */
gboolean gt_interpret (GtCall *call,
                       const GtFormula *formula,
                       const GtArray *inputs,
                       const GtArray *outputs);
