#pragma once

#include "backends/cpu/kernels/kernels.h"

/* The kernels of the best instruction set that the processor has and GTENSOR_CPU allows. */
const GtKernels *gt_cpu_kernels (void);
