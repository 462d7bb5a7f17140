/* The CPU back end's table of jobs. Each job's driver is in the folder of its name or family. */

#include "backends/cpu/backend.h"

#include "backends/cpu/storage.h"
#include "core/device.h"

static GtStorage *
allocate (GtCall *call, GTensorDevice *device, gint64 size, gboolean zeroed)
{
  return gt_cpu_allocate (call, size, zeroed);
}

/* The table is searched in order, so the jobs that small calls make come first. */
static const GtNamedKernel kernels[] = {
  { "map", gt_cpu_map },
  { "copy", gt_cpu_copy },
  { "reduce", gt_cpu_reduce },
  { "graph", gt_cpu_graph },
  { "gelu", gt_cpu_gelu },
  { "ramp", gt_cpu_ramp },
  { "scan", gt_cpu_scan },
  { "gather", gt_cpu_gather },
  { "scatter", gt_cpu_scatter },
  { "scatter_add", gt_cpu_scatter_add },
  { "locate", gt_cpu_locate },
  { "sort", gt_cpu_sort },
  { "search", gt_cpu_search },
  { "matmul", gt_cpu_matmul },
  { "random", gt_cpu_random },
  { "factor", gt_cpu_factor },
  { "window", gt_cpu_window },
  { "resample", gt_cpu_resample },
  { "count", gt_cpu_count },
  { "softmax", gt_cpu_softmax },
  { "masked_softmax", gt_cpu_masked_softmax },
  { "layer_norm", gt_cpu_normalize },
  { "attention", gt_cpu_attention },
  { "attention_gradient", gt_cpu_attention_gradient },
  { NULL, NULL },
};

static gboolean
run (GtCall *call, const GtJob *job)
{
  return gt_run_from_table (call, kernels, job);
}

const GtBackend gt_cpu_backend = { .run = run, .allocate = allocate };
