/* Runs one pass of a typed graph through the loop planner and the pool. */

#include "backends/cpu/elementwise/fused.h"

#include "backends/cpu/backend.h"
#include "backends/cpu/loop/planner.h"
#include "runtime/pool.h"

/* A thread's unit of work, in additions on bytes, and its bounds in elements. */
#define TILE_COST ((gint64) 1 << 20)
#define MIN_TILE_LENGTH 1024
#define MAX_TILE_LENGTH 16384

typedef struct
{
  GtPassRun *job;
  GtLoop loop;
  gboolean is_transposed;
} Fused;

/* No reduction is using the start of the scratch. */
static void
transpose_reads (GtMachine *machine, const GtTile *tile)
{
  const GtPass *pass = machine->job->routine->pass;
  gint64 used = 0;

  for (guint i = pass->writes->len; i < gt_pass_count_accesses (pass); i++)
    used +=
        gt_stage_transpose (&machine->stages[i], &machine->grids[i], tile->n_rows, tile->n_columns,
                            gt_cpu_scratch () + used, GT_MACHINE_SCRATCH - used);
}

static void
run_tiles (gint64 begin, gint64 end, gpointer data)
{
  Fused *self = data;
  GtMachine machine;
  GtTile tile;

  if (!gt_machine_init (&machine, self->job))
    return;
  for (gint64 index = begin; index < end; index++)
    {
      gt_loop_get_tile (&self->loop, index, &tile);
      for (gint i = 0; i < (gint) gt_pass_count_accesses (self->job->routine->pass); i++)
        machine.grids[i] = i < GT_MAX_OPERANDS
                               ? tile.operands[i]
                               : gt_loop_locate (&self->loop, index, &self->job->arrays[i]);
      if (self->is_transposed)
        transpose_reads (&machine, &tile);
      gt_machine_run (&machine, tile.n_rows, tile.n_columns);
    }
  gt_machine_clear (&machine);
}

static gboolean
run_map (GtCall *call, GtPassRun *job)
{
  const GtRoutine *routine = job->routine;
  gint64 length =
      CLAMP (TILE_COST / (routine->cost * routine->widest), MIN_TILE_LENGTH, MAX_TILE_LENGTH);
  Fused self;

  self.job = job;
  length -= length % MIN_TILE_LENGTH;
  gt_loop_init (&self.loop, job->arrays, (gint) gt_pass_count_accesses (routine->pass),
                GT_EVERY_AXIS, GT_WALK_MEMORY);
  if (self.loop.size == 0)
    return TRUE;
  self.is_transposed = gt_loop_choose_rows (&self.loop)
                       && gt_loop_columns (&self.loop)->length >= GT_TRANSPOSED_WIDTH;
  if (self.is_transposed)
    gt_loop_cut_transposed (&self.loop, length, routine->widest);
  else
    gt_loop_cut_wide (&self.loop, length);
  gt_parallel_for (call, self.loop.n_tiles, MAX (length / gt_loop_tile_length (&self.loop), 1),
                   run_tiles, &self);
  return gt_pass_run_finish (call, job);
}

/* An axis is as slow as the operand that is slowest along it. */
static void
find_order (const GtPassRun *job, gint64 *strides)
{
  for (gint axis = 0; axis < job->arrays->rank; axis++)
    {
      strides[axis] = 0;
      for (guint i = 1; i < gt_pass_count_accesses (job->routine->pass); i++)
        strides[axis] = MAX (strides[axis], ABS (job->arrays[i].strides[axis]));
    }
}

gboolean
gt_cpu_run_pass (GtCall *call, GtPassRun *job)
{
  const GtPass *pass = job->routine->pass;
  const GtValue *reduction = pass->reduction;
  GtArray *leader = (GtArray *) job->arrays - 1;
  gint64 strides[GT_MAX_RANK];

  if (reduction == NULL)
    return run_map (call, job);

  /* A reduction converts what it reads by itself. */
  if (pass->reads->len == 1
      && (pass->steps->len == 1
          || (pass->steps->len == 2 && gt_pass_step (pass, 1)->value->kind == GT_VALUE_CAST)))
    return gt_cpu_reduce (
        call, &(GtJob){ "reduce", &job->arrays[0], &job->arrays[1],
                        &(GtReduceParameters){ reduction->code, reduction->operands[0]->type,
                                               reduction->axes, reduction->constant.real } });

  find_order (job, strides);
  *leader =
      (GtArray){ job->arrays->storage, 0,      reduction->operands[0]->type, job->arrays->rank,
                 job->arrays->shape,   strides };
  return gt_cpu_reduce_job (call, job, leader);
}
