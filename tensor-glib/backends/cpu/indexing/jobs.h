#pragma once

/* The CPU's kernels for the jobs of backends/arranging.h and backends/indices.h. */

#include "backends/arranging.h"
#include "backends/indices.h"
#include "core/backend.h"

GtJobFunc gt_cpu_interleave, gt_cpu_triangle, gt_cpu_border, gt_cpu_offsets;
