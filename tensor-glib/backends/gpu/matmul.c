/* Matrix products: by the vendor's library where there is one for the type, and else by a kernel that
 * works in tiles. A result too thin to fill a tile is a sum of elementwise products. */

#include "backends/gpu/matmul.h"

#include "backends/gpu/sweep.h"

/* A workgroup computes a square tile, and an invocation SHARE by SHARE elements of it. */
#define TILE 64
#define SHARE 4

/* Loads 64 rows or columns, 16 deep, of the operand $X. Neighbours follow its faster axis, and the
 * padding of the tile keeps them in different banks either way. */
static const gchar load_tile[] =
    "  for part in range(4):\n"
    "    let place = own + 256 * part\n"
    "    let k = where($X_runs_deep, place & 15, place >> 6)\n"
    "    let i = where($X_runs_deep, place >> 4, place & 63)\n"
    "    var value: $T = 0\n"
    "    if $X_first + i < $X_length and start + k < depth:\n"
    "      value = $T($X[$X_at + ($X_first + i) * $X_step + (start + k) * $X_deep_step])\n"
    "    $X_tile[k * 65 + i] = value\n";

static void
write_tiled (GString *body, gconstpointer data)
{
  g_string_append (body, "workgroup a_tile: $T[1040]\n"
                         "workgroup b_tile: $T[1040]\n"
                         "let own = local_id(0)\n"
                         "let band = group_id(0) // n_across\n"
                         "let a_first = band % n_down * 64\n"
                         "let b_first = group_id(0) % n_across * 64\n"
                         "@0 0 band // n_down\n"
                         "let a_at = at_0_0_0; let b_at = at_0_0_1\n");
  for (gint i = 0; i < SHARE * SHARE; i++)
    g_string_append_printf (body, "var sum_%d: $T = 0\n", i);

  g_string_append (body, "for start in range(0, depth, 16):\n");
  g_string_replace (g_string_append (body, load_tile), "$X", "a", 0);
  g_string_replace (g_string_append (body, load_tile), "$X", "b", 0);
  g_string_append (body, "  barrier()\n  for k in range(16):\n");
  for (gint i = 0; i < SHARE; i++)
    g_string_append_printf (body,
                            "    let a_%d = a_tile[k * 65 + (own >> 4) + %d]\n    let b_%d = "
                            "b_tile[k * 65 + (own & 15) + %d]\n",
                            i, 16 * i, i, 16 * i);
  for (gint i = 0; i < SHARE * SHARE; i++)
    g_string_append_printf (body, "    sum_%d = fma(a_%d, b_%d, sum_%d)\n", i, i / SHARE, i % SHARE,
                            i);
  g_string_append (body, "  barrier()\n");

  for (gint i = 0; i < SHARE; i++)
    g_string_append_printf (
        body, "let row_%d = a_first + (own >> 4) + %d\nlet column_%d = b_first + (own & 15) + %d\n",
        i, 16 * i, i, 16 * i);
  for (gint i = 0; i < SHARE * SHARE; i++)
    g_string_append_printf (body,
                            "if row_%d < a_length and column_%d < b_length: target[at_0_0_2 + "
                            "(row_%d * b_length + column_%d) * item_size] = sum_%d\n",
                            i / SHARE, i % SHARE, i / SHARE, i % SHARE, i);
}

static gboolean
runs_deep (const GtArray *array, gint deep)
{
  return ABS (stride_from_end (array, deep)) < ABS (stride_from_end (array, 3 - deep));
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
  launch.types[0] = product->type;
  gt_launch_add_input (&launch, GT_NAME ("a"), &arrays[A]);
  gt_launch_add_input (&launch, GT_NAME ("b"), &arrays[B]);
  gt_launch_add_output (&launch, GT_NAME ("target"), &arrays[OUT]);
  gt_launch_add_space (&launch, &batches);
  gt_launch_add_index (&launch, "n_down", n_down);
  gt_launch_add_index (&launch, "n_across", n_across);
  gt_launch_add_index (&launch, "depth", product->depth);
  gt_launch_add_index (&launch, "item_size", gt_type_size (product->type));
  gt_launch_add_index (&launch, "a_length", product->n_rows);
  gt_launch_add_index (&launch, "a_step", stride_from_end (&arrays[A], 2));
  gt_launch_add_index (&launch, "a_deep_step", stride_from_end (&arrays[A], 1));
  gt_launch_add_number (&launch, "a_runs_deep", GT_BOOL,
                        GT_BOOLEAN_VALUE (runs_deep (&arrays[A], 1)));
  gt_launch_add_index (&launch, "b_length", product->n_columns);
  gt_launch_add_index (&launch, "b_step", stride_from_end (&arrays[B], 1));
  gt_launch_add_index (&launch, "b_deep_step", stride_from_end (&arrays[B], 2));
  gt_launch_add_number (&launch, "b_runs_deep", GT_BOOL,
                        GT_BOOLEAN_VALUE (runs_deep (&arrays[B], 2)));
  return gt_launch_run (call, &launch, batches.size * n_down * n_across, write_tiled, NULL);
}

/* The sweep's axes are those of the batch, then rows, depth and columns. Each array lacks one. */
static gboolean
multiply_by_sums (GtCall *call, const GtArray *arrays, const GtGpuProduct *product)
{
  static const gint lacking[N_ARRAYS] = { 1, 3, 2 };
  gint rank = arrays[OUT].rank + 1;
  gint64 shapes[N_ARRAYS][GT_MAX_RANK];
  gint64 strides[N_ARRAYS][GT_MAX_RANK];
  GtArray spread[N_ARRAYS];
  g_auto (GtSweep) sweep;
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

  gt_sweep_init_for (&sweep, &spread[OUT]);
  for (gint i = A; i <= B; i++)
    factors[i] = gt_sweep_cast (&sweep, gt_sweep_load (&sweep, &spread[i]), product->type);
  return gt_sweep_reduce (call, &sweep,
                          gt_sweep_apply (&sweep, GT_OP_multiply, product->type, factors),
                          GT_REDUCE_SUM, &spread[OUT], GT_AXIS (rank - 2));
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
