#include "backends/gpu/backend.h"

#include "backends/gpu/memory.h"

static GtStorage *
allocate (GtCall *call, GTensorDevice *device, gint64 size, gboolean zeroed)
{
  g_autoptr (GtStorage) storage = gt_gpu_storage_new (call, device->gpu, size);
  gint64 n_words = gt_divide_up (size, sizeof (guint32));

  /* A block has whole words. */
  if (storage != NULL && zeroed)
    gt_gpu_fill (call,
                 &(GtArray){ storage, 0, GT_U32, 1, &n_words, (gint64[]){ sizeof (guint32) } },
                 GT_INT64 (0));
  return !call->failed ? g_steal_pointer (&storage) : NULL;
}

static gboolean
copy (GtCall *call, const GtJob *job)
{
  return gt_gpu_copy (call, job->outputs, job->inputs);
}

static gboolean
refuse_factoring (GtCall *call, const GtJob *job)
{
  return gt_fail (call, NOT_SUPPORTED,
                  "%s doesn't factorize matrices; move them to the CPU with to_device",
                  job->outputs->storage->device->name);
}

static const GtNamedKernel kernels[] = {
  { "map", gt_gpu_map },
  { "copy", copy },
  { "reduce", gt_gpu_reduce },
  { "graph", gt_gpu_graph },
  { "ramp", gt_gpu_ramp },
  { "scan", gt_gpu_scan },
  { "gather", gt_gpu_gather },
  { "scatter", gt_gpu_scatter },
  { "scatter_add", gt_gpu_scatter_add },
  { "locate", gt_gpu_locate },
  { "sort", gt_gpu_sort },
  { "search", gt_gpu_search },
  { "matmul", gt_gpu_matmul },
  { "random", gt_gpu_random },
  { "factor", refuse_factoring },
  { "program", gt_gpu_launch },
  { NULL, NULL },
};

static gboolean
run (GtCall *call, const GtJob *job)
{
  return gt_run_from_table (call, kernels, job);
}

const GtBackend gt_gpu_backend = {
  .run = run,
  .allocate = allocate,
  .write = gt_gpu_write,
  .read = gt_gpu_read,
  .synchronize = gt_gpu_synchronize,
};
