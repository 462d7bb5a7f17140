#pragma once

#include "backends/cpu/elementwise/machine.h"

/* Runs one pass of a typed graph. The element before the job's arrays is room for one more. */
gboolean gt_cpu_run_pass (GtCall *call, GtPassRun *job);

/* The same for a pass that ends in a reduction, given an array that has the order to walk in. It
 * must lie just before the job's. */
gboolean gt_cpu_reduce_job (GtCall *call, GtPassRun *job, const GtArray *leader);
