/* Matrix products: by the vendor's library where there is one for the type, and else by a kernel that
 * works in tiles. A result too thin to fill a tile is a sum of elementwise products. */

#include "backends/gpu/matmul.h"

#include "backends/gpu/reduce.h"

/* These describe the tiles of kernels/matmul.kernel. */
#define TILE 64
#define TILE_DEPTH 16
#define N_SUMS 16

/* A line is a row of the first operand, or a column of the second. */
static void
add_operand (GtLaunch *launch, const GtArray *arrays, gint side, GtType type)
{
  const GtArray *array = &arrays[side];
  gint64 line_step = stride_from_end (array, side == A ? 2 : 1);
  gint64 deep_step = stride_from_end (array, side == A ? 1 : 2);

  gt_launch_add_input (launch, GT_NUMBERED ("operand", side), array);
  gt_launch_add_workgroup (launch, GT_NUMBERED ("tile", side), type,
                           (gint64) TILE_DEPTH * (TILE + 1));
  gt_launch_add_number (launch, GT_NUMBERED ("n_lines", side), launch->index_type,
                        GT_INT64 (length_from_end (&arrays[OUT], side == A ? 2 : 1)));
  gt_launch_add_number (launch, GT_NUMBERED ("line_step", side), launch->index_type,
                        GT_INT64 (line_step));
  gt_launch_add_number (launch, GT_NUMBERED ("deep_step", side), launch->index_type,
                        GT_INT64 (deep_step));
  gt_launch_add_number (launch, GT_NUMBERED ("runs_deep", side), GT_BOOL,
                        GT_BOOLEAN_VALUE (ABS (deep_step) < ABS (line_step)));
}

static gboolean
multiply_in_tiles (GtCall *call, const GtArray *arrays, const GtGpuProduct *product)
{
  gint64 n_down = gt_divide_up (product->n_rows, TILE);
  gint64 n_across = gt_divide_up (product->n_columns, TILE);
  g_auto (GtLaunch) launch;
  GtSpace batches;

  init_batches (&batches, arrays);
  gt_launch_init (&launch, gt_array_gpu (&arrays[OUT]),
                  gt_operands_are_wide (batches.operands) || product->depth > G_MAXINT32 - TILE);
  add_operand (&launch, arrays, A, product->type);
  add_operand (&launch, arrays, B, product->type);
  gt_launch_add_packed (&launch, "target", &arrays[OUT]);
  for (gint i = 0; i < N_SUMS; i++)
    gt_launch_add_constant (&launch, GT_NUMBERED ("zeros", i), product->type, GT_INT64 (0));
  gt_launch_add_space (&launch, &batches);
  gt_launch_add_index (&launch, "n_down", n_down);
  gt_launch_add_index (&launch, "n_across", n_across);
  gt_launch_add_index (&launch, "depth", product->depth);
  return gt_launch_run (call, &launch, batches.size * n_down * n_across, gt_matmul_kernel);
}

/* The loop's axes are those of the batch, then rows, depth and columns. Each array lacks one. */
static gboolean
multiply_by_sums (GtCall *call, const GtArray *arrays, const GtGpuProduct *product)
{
  static const gint lacking[N_ARRAYS] = { 1, 3, 2 };
  gint rank = arrays[OUT].rank + 1;
  gint64 shapes[N_ARRAYS][GT_MAX_RANK];
  gint64 strides[N_ARRAYS][GT_MAX_RANK];
  GtArray spread[N_ARRAYS];
  g_auto (GtGpuLoop) loop;
  guint factors[2];

  g_assert (rank > 2);
  for (gint i = 0; i < N_ARRAYS; i++)
    {
      gint own_rank = arrays[i].rank + 1;
      gint gap = own_rank - lacking[i];

      for (gint axis = 0; axis < own_rank; axis++)
        {
          shapes[i][axis] = axis != gap ? arrays[i].shape[axis - (axis > gap)]
                            : i == OUT  ? product->depth
                                        : 1;
          strides[i][axis] = axis != gap ? arrays[i].strides[axis - (axis > gap)] : 0;
        }
      spread[i] = (GtArray){ arrays[i].storage, arrays[i].offset, arrays[i].type,
                             own_rank,          shapes[i],        strides[i] };
    }

  gt_gpu_loop_init_for (&loop, &spread[OUT]);
  for (gint i = A; i <= B; i++)
    factors[i] = gt_gpu_loop_cast (&loop, gt_gpu_loop_load (&loop, &spread[i]), product->type);
  return gt_gpu_loop_reduce (
      call, &loop, gt_gpu_loop_apply (&loop, GT_OP_multiply, product->type, factors), &spread[OUT],
      (GtReduceParameters){ GT_REDUCE_SUM, .axes = GT_AXIS (rank - 2) });
}

gboolean
gt_gpu_matmul (GtCall *call, const GtJob *job)
{
  const GtArray *a = &job->inputs[0];
  const GtArray *b = &job->inputs[1];
  const GtArray *out = job->outputs;
  GtArray arrays[N_ARRAYS] = { *a, *b, *out };
  GtGpuProduct product = { out->type, out->type, .n_rows = length_from_end (out, 2),
                           .n_columns = length_from_end (out, 1), .depth = length_from_end (a, 1) };
  gdouble n_terms = (gdouble) gt_array_size (out) * (gdouble) product.depth;
  GtGpu *gpu = gt_array_gpu (out);

  if (product.depth == 0)
    return gt_gpu_fill (call, out, GT_INT64 (0));
  if (MIN (product.n_rows, product.n_columns) <= 2 && out->rank < GT_MAX_RANK && n_terms < 0x1p62)
    return multiply_by_sums (call, arrays, &product);

  if (a->type == b->type && gt_type_is (a->type, GT_HALF) && out->type == GT_F32
      && gpu->driver->can_multiply (gpu, a->type, n_terms))
    product.operand_type = a->type;
  if (MAX (gt_array_size (out), product.depth) <= G_MAXINT32
      && gpu->driver->can_multiply (gpu, product.operand_type, n_terms)
      && gt_multiply_by_library (call, arrays, product))
    return TRUE;
  return !call->failed && multiply_in_tiles (call, arrays, &product);
}
