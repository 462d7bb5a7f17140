/* The steps that reductions and scans share when they retry on scaled elements. */

#include "backends/cpu/reduce/retry.h"

#include <math.h>

/* The root of a mean of squares that is at least this has lost nothing to their underflow. */
#define LEAST_SOUND_ROOT 0x1p-450

static gint64
count_parts (GtType type, gint64 n)
{
  return gt_type_is (type, GT_COMPLEX) ? 2 * n : n;
}

void
gt_scale_elements (GtType type, void *out, const void *in, gint64 n, gdouble factor)
{
  GtType part = gt_type_real (type);
  gfloat narrow = part == GT_F32 ? (gfloat) factor : 0;
  const void *operands[] = { in, part == GT_F32 ? (const void *) &narrow : &factor };

  gt_cpu_kernels ()->elementwise.elementwise[GT_OP_multiply][part](out, operands, GT_REPEATED (1),
                                                                   count_parts (type, n));
}

void
gt_keep_sound_results (GtStage *output,
                       void *results,
                       const GtGrid *block,
                       gint64 n_rows,
                       gint64 n_columns,
                       gdouble scale)
{
  const gdouble *earlier = gt_stage_load (output, block, n_rows, n_columns);
  gdouble *later = results;

  for (gint64 i = 0; i < count_parts (output->computed, n_rows * n_columns); i++)
    {
      /* Large elements that are all equal have a deviation of 0, and overflow when scaled up. */
      gboolean is_lost =
          scale < 1 ? !isfinite (earlier[i]) : earlier[i] < LEAST_SOUND_ROOT && isfinite (later[i]);

      if (!is_lost)
        later[i] = earlier[i];
    }
}
