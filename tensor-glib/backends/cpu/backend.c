#include "backends/cpu/backend.h"

#include "backends/cpu/allocator.h"
#include "core/device.h"

const GtBackend gt_cpu_backend = {
  .allocate = gt_cpu_allocate,
  .copy = gt_cpu_copy,
  .map = gt_cpu_map,
  .reduce = gt_cpu_reduce,
  .ramp = gt_cpu_ramp,
};
