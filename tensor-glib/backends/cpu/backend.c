#include "backends/cpu/backend.h"

#include "backends/cpu/allocator.h"
#include "core/device.h"

static GtStorage *
allocate (GtCall *call, GTensorDevice *device, gint64 size, gboolean zeroed)
{
  return gt_cpu_allocate (call, size, zeroed);
}

const GtBackend gt_cpu_backend = {
  .allocate = allocate,
  .trim = gt_cpu_trim,
  .copy = gt_cpu_copy,
  .map = gt_cpu_map,
  .reduce = gt_cpu_reduce,
  .compile = gt_cpu_compile,
  .ramp = gt_cpu_ramp,
  .scan = gt_cpu_scan,
  .gather = gt_cpu_gather,
  .scatter = gt_cpu_scatter,
  .scatter_add = gt_cpu_scatter_add,
  .locate = gt_cpu_locate,
  .sort = gt_cpu_sort,
  .search = gt_cpu_search,
  .matmul = gt_cpu_matmul,
  .slide = gt_cpu_slide,
  .resample = gt_cpu_resample,
  .count = gt_cpu_count,
  .random = gt_cpu_random,
  .factor = gt_cpu_factor,
  .gelu = gt_cpu_gelu,
  .normalize = gt_cpu_normalize,
  .softmax = gt_cpu_softmax,
};
