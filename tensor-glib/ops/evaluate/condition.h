#pragma once

/* Asks a question about elements, with a formula that gives one bool. This waits for a GPU to finish.
 *
 * The answer is FALSE once the call has failed, and during inference, where elements read as zeros. So
 * ask whether something is wrong, rather than whether all is well. */

#include "core/record.h"
#include "ops/data/element.h"
#include "ops/evaluate/formula.h"

static inline gboolean
gt_holds (GtCall *call, const gchar *formula, const GtNamed *named)
{
  g_autoptr (GTensor) answer = GT_UNRECORDED (gt_compute (call, formula, named));

  return answer != NULL && gt_first_element (call, answer).value.boolean;
}

#define GT_HOLDS(call, formula, ...) gt_holds (call, formula, GT_NAMED (__VA_ARGS__))
