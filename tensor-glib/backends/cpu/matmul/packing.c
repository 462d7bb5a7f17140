/* Copies what a kernel of matrix products can't read in place into the thread's scratch memory. */

#include "backends/cpu/matmul/matmul.h"
#include "runtime/pool.h"

#define SPARE_SIZE ((gint64) 32768)

/* Where each GtArea starts, in KiB. */
static const gint64 area_starts[] = { 0, 256, 384, 640, 704 };

G_STATIC_ASSERT ((gint64) 704 * 1024 + SPARE_SIZE <= GT_SCRATCH_SIZE);

GtStage
gt_matmul_stage_for (const GtArray *array, GtType type)
{
  GtStage stage = gt_stage_for (array, type);

  if (gt_type_is (array->type, GT_SIGNED) && gt_type_is (type, GT_UNSIGNED)
      && gt_type_size (array->type) == gt_type_size (type))
    stage.stored = type;
  return stage;
}

gchar *
gt_matmul_area (GtArea area)
{
  return gt_cpu_scratch () + area_starts[area] * 1024;
}

GtGrid
gt_matmul_pack (
    const GtStage *operand, gchar *to, gint64 pitch, GtGrid block, gint64 n_rows, gint64 n_columns)
{
  GtStage stage = *operand;

  stage.spare = stage.stored != stage.computed ? gt_matmul_area (GT_AREA_SPARE) : NULL;
  gt_stage_load_into (&stage, to, pitch, &block, n_rows, n_columns, SPARE_SIZE);
  return (GtGrid){ to, pitch, gt_type_size (stage.computed) };
}

GtGrid
gt_matmul_as_rows (
    const GtStage *operand, GtArea area, GtGrid block, gint64 n_rows, gint64 n_columns)
{
  if (gt_stage_is_direct (operand, block.column_stride))
    return block;
  return gt_matmul_pack (operand, gt_matmul_area (area),
                         n_columns * gt_type_size (operand->computed), block, n_rows, n_columns);
}
