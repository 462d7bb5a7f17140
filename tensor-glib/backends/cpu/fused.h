#pragma once

#include "backends/cpu/machine.h"

/* Runs one pass of a formula. The element before the job's arrays is room for one more. */
gboolean gt_cpu_run_pass (GtCall *call, GtJob *job);

/* The same for a pass that ends in a reduction, given an array that has the order to walk in. It
 * must lie just before the job's. */
gboolean gt_cpu_reduce_job (GtCall *call, GtJob *job, const GtArray *leader);
