/* Cross products. Each block of vectors is staged in a type that has a kernel. */

#include "backends/cpu/backend.h"

#include "backends/cpu/loop/planner.h"
#include "backends/cpu/matmul/matmul.h"
#include "runtime/pool.h"

/* The vectors in a block, and in a task. */
#define BLOCK_LENGTH ((gint64) 256)
#define TASK_LENGTH (16 * BLOCK_LENGTH)
#define BUFFER_SIZE (BLOCK_LENGTH * 3 * 8)

typedef struct
{
  /* All three are by operand: the output, and then the inputs. */
  GtLoop vectors;
  GtStage stages[3];
  gint64 strides[3];
} Plan;

/* Vectors that follow one another evenly are gathered fastest as one long row. */
static const void *
load_vectors (GtStage *stage, const GtGrid *block, gint64 n)
{
  return block->row_stride == 3 * block->column_stride ? gt_stage_load (stage, block, 1, 3 * n)
                                                       : gt_stage_load (stage, block, n, 3);
}

static void
multiply_tiles (gint64 begin, gint64 end, gpointer data)
{
  const Plan *self = data;
  const GtMultiplier *kernels = gt_cpu_kernels ()->matmul.multipliers[self->stages->computed];
  GtTileCursor cursor = { 0 };
  GtStage stages[3];

  for (gint i = 0; i < 3; i++)
    {
      stages[i] = self->stages[i];
      stages[i].spare = gt_cpu_scratch ();
      stages[i].buffer = gt_cpu_scratch () + (i + 1) * BUFFER_SIZE;
    }
  for (gint64 index = begin; index < end; index++)
    {
      GtGrid blocks[3];
      gpointer out;
      gint64 n;

      gt_loop_advance (&self->vectors, index, &cursor);
      n = cursor.tile.n_columns;
      for (gint i = 0; i < 3; i++)
        blocks[i] = (GtGrid){ cursor.tile.operands[i].data, cursor.tile.operands[i].column_stride,
                              self->strides[i] };
      out = gt_stage_prepare (&stages[0], &blocks[0], n, 3);
      kernels->cross (out, load_vectors (&stages[1], &blocks[1], n),
                      load_vectors (&stages[2], &blocks[2], n), n);
      gt_stage_store (&stages[0], out, &blocks[0], n, 3);
    }
}

gboolean
gt_cpu_cross (GtCall *call, const GtJob *job)
{
  const GtArray arrays[] = { job->outputs[0], job->inputs[0], job->inputs[1] };
  GtType type = gt_type_is (arrays->type, GT_FLOAT) ? gt_type_arithmetic (arrays->type)
                : gt_type_size (arrays->type) == 8  ? GT_U64
                                                    : GT_U32;
  Plan self;

  for (gint i = 0; i < 3; i++)
    {
      self.stages[i] = gt_matmul_stage_for (&arrays[i], type);
      self.strides[i] = arrays[i].strides[arrays[i].rank - 1];
    }
  gt_loop_init (&self.vectors, arrays, 3, GT_FIRST_AXES (arrays->rank - 1), GT_WALK_ROW_MAJOR);
  gt_loop_prefer_long_columns (&self.vectors);
  gt_loop_cut (&self.vectors, 1, BLOCK_LENGTH);
  return gt_parallel_for (call, self.vectors.n_tiles, TASK_LENGTH / BLOCK_LENGTH, multiply_tiles,
                          &self);
}
