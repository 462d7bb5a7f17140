#pragma once

/* Lets a back end's kernel give a layer's gradients, in place of the formulas for its derivatives. */

#include "core/declaration.h"

/* How a layer's gradients are offered. backends/jobs.h describes the job. */
typedef struct
{
  const gchar *name;
  /* The tensor parameters that it reads, one bit each, and perhaps GT_READS_RESULT. They must be among
   * those that the needed derivatives read, or an overwritten one would be an error only here. */
  guint reads;
  /* It gives the gradients of this many of the first tensor parameters. */
  gint n_gradients;
} GtBackwardJob;

#define GT_READS(parameter) (1U << (parameter))
#define GT_READS_RESULT GT_READS (GT_MAX_PARAMETERS)

/* @result, which may be NULL, is what gt_run_composite() has just given for @invocation, whose
 * declaration has derivatives. This has the backward pass offer @job first, and gives @result back. */
GTensor *gt_offer_backward (const GtInvocation *invocation, GtBackwardJob job, GTensor *result);
