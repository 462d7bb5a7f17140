/* Random numbers. kernels/random.kernel has the generator. */

#include "backends/gpu/launch.h"

gboolean
gt_gpu_random (GtCall *call, const GtJob *job)
{
  const GtRandomParameters *drawing = job->parameters;
  const GtArray *out = job->outputs;
  gint64 per_counter = out->type == GT_F32 ? 4 : out->type == GT_F64 ? 2 : 1;
  g_auto (GtLaunch) launch;

  gt_launch_init (&launch, gt_array_gpu (out), TRUE);
  gt_launch_add_packed (&launch, "target", out);
  gt_launch_add_number (&launch, GT_NAME ("key"), GT_U64, GT_UINT64 (drawing->key));
  gt_launch_add_number (&launch, GT_NAME ("stream"), GT_U64, GT_UINT64 (drawing->stream));
  gt_launch_add_number (&launch, GT_NAME ("bound"), GT_U64, GT_UINT64 (drawing->bound));
  gt_launch_add_literal (&launch, "per_counter", GT_INT64 (per_counter));
  gt_launch_add_index (&launch, "n_elements", gt_array_size (out));
  return gt_launch_for_each (call, &launch, gt_divide_up (gt_array_size (out), per_counter),
                             gt_random_kernel);
}
