#pragma once

#include "backends/jobs.h"

/* Whether a job "factor" has enough small real matrices to put one in each lane of a SIMD vector. */
gboolean gt_batched_accept (const GtJob *job);

/* Runs such a job. */
GtJobFunc gt_batched_factor;
