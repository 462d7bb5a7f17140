#include "backends/cpu/machine.h"

#include <string.h>

/* Slots shrink from the first size to the second, so that a routine's fit the scratch. */
#define MAX_SLOT_SIZE ((gint64) 4096)
#define MIN_SLOT_SIZE ((gint64) 256)

/* After the routine's own slots, for the single values that a ternary kernel needs spread out. */
#define N_SPARE_SLOTS GT_MAX_ARITY

/* Rows shorter than this are packed together, several to a block. */
#define SHORT_ROW 128

typedef struct
{
  gint64 row;
  gint64 column;
  gint64 n_rows;
  gint64 n_columns;
} Block;

gboolean
gt_job_finish (GtCall *call, const GtJob *job)
{
  return gt_check_not_cancelled (call)
         && (!job->lacks_memory
             || gt_fail (call, NO_MEMORY,
                         "there is no memory for the expression's intermediate values"));
}

static gchar *
slot_at (const GtMachine *self, guint slot)
{
  return self->slots + slot * self->slot_size;
}

static void
set_up_registers (GtMachine *self)
{
  const GtRoutine *routine = self->job->routine;
  const GtPass *pass = routine->pass;

  for (guint step = 0; step < pass->steps->len; step++)
    if (routine->slots[step] != GT_NO_SLOT)
      self->registers[step] = (GtRegister){ slot_at (self, routine->slots[step]), FALSE };
    else
      self->registers[step] =
          (GtRegister){ (gchar *) &gt_pass_step (pass, step)->value->constant, TRUE };

  for (guint i = 0; i < gt_pass_count_accesses (pass); i++)
    {
      guint step = gt_pass_access (pass, i)->step;
      GtType type = gt_pass_step (pass, step)->value->type;

      /* What a reduction takes in goes to a block of its own, not to the array. */
      self->stages[i] =
          gt_stage_for (i == 0 && pass->reduction != NULL
                            ? &(GtArray){ &(GtStorage){ .data = self->slots }, .type = type }
                            : &self->job->arrays[i],
                        type);
      self->stages[i].buffer = self->registers[step].data;
    }
}

gboolean
gt_machine_init (GtMachine *self, GtJob *job)
{
  const GtPass *pass = job->routine->pass;
  const gint64 room = GT_BAND_SCRATCH - GT_MACHINE_SCRATCH;
  gint64 n_accesses = gt_pass_count_accesses (pass);
  gint64 n_slots = job->routine->n_slots + N_SPARE_SLOTS;
  gint64 tables_size = n_accesses * (gint64) (sizeof (GtStage) + sizeof (GtGrid))
                       + pass->steps->len * (gint64) sizeof (GtRegister);

  *self = (GtMachine){ .job = job,
                       .slots = gt_cpu_scratch () + GT_MACHINE_SCRATCH,
                       .slot_size = MAX_SLOT_SIZE };
  while (n_slots * self->slot_size > room / 2 && self->slot_size > MIN_SLOT_SIZE)
    self->slot_size /= 2;
  if (n_slots * self->slot_size + tables_size > room)
    {
      self->heap =
          gt_cpu_allocate (GT_CALL ("", NULL), n_slots * self->slot_size + tables_size, FALSE);
      if (self->heap == NULL)
        {
          g_atomic_int_set (&job->lacks_memory, TRUE);
          return FALSE;
        }
      self->slots = self->heap->data;
    }
  self->stages = (GtStage *) (self->slots + n_slots * self->slot_size);
  self->grids = (GtGrid *) (self->stages + n_accesses);
  self->registers = (GtRegister *) (self->grids + n_accesses);
  set_up_registers (self);
  return TRUE;
}

void
gt_machine_clear (GtMachine *self)
{
  g_clear_pointer (&self->heap, gt_storage_unref);
}

static void
read_block (GtMachine *self, const GtInstruction *instruction, const Block *block)
{
  GtStage *stage = &self->stages[instruction->index];
  GtGrid grid = gt_grid_at (&self->grids[instruction->index], block->row, block->column);
  gboolean is_single = grid.column_stride == 0 && (block->n_rows == 1 || grid.row_stride == 0);

  if (!self->job->routine->reads_stay)
    stage->loaded = NULL;
  self->registers[instruction->step] =
      (GtRegister){ (gchar *) gt_stage_load (stage, &grid, is_single ? 1 : block->n_rows,
                                             is_single ? 1 : block->n_columns),
                    is_single };
}

static const void *
spread (const GtMachine *self, const GtRegister *source, GtType type, gint spare, gint64 n)
{
  GtGrid to = { slot_at (self, self->job->routine->n_slots + spare), 0, gt_type_size (type) };

  self->stages->kernels->move[type](&to, &(GtGrid){ source->data, 0, 0 }, 1, n);
  return to.data;
}

static void
call_kernel (GtMachine *self, const GtInstruction *instruction, gint64 n)
{
  const GtStep *step = gt_pass_step (self->job->routine->pass, instruction->step);
  GtRegister *result = &self->registers[instruction->step];
  const void *inputs[GT_MAX_ARITY];
  guint repeated = 0;

  for (gint i = 0; i < step->n_operands; i++)
    {
      inputs[i] = self->registers[step->operands[i]].data;
      repeated |= self->registers[step->operands[i]].is_single ? GT_REPEATED (i) : 0;
    }
  result->is_single = repeated == GT_REPEATED (step->n_operands) - 1;
  for (gint i = 0; i < step->n_operands && step->n_operands > 2 && !result->is_single; i++)
    if (repeated & GT_REPEATED (i))
      inputs[i] =
          spread (self, &self->registers[step->operands[i]], step->value->operands[i]->type, i, n);
  instruction->kernel (result->data, inputs,
                       result->is_single || step->n_operands > 2 ? 0 : repeated,
                       result->is_single ? 1 : n);
}

/* Lets results be computed where they belong, unless that is memory that has yet to be read. */
static void
aim_results (GtMachine *self, const Block *block)
{
  const GtPass *pass = self->job->routine->pass;

  for (guint i = 0; i < pass->writes->len && !self->job->is_in_place; i++)
    {
      guint step = gt_pass_access (pass, i)->step;
      GtGrid grid = gt_grid_at (&self->grids[i], block->row, block->column);

      if (gt_pass_step (pass, step)->n_operands > 0)
        self->registers[step].data =
            gt_stage_prepare (&self->stages[i], &grid, block->n_rows, block->n_columns);
    }
}

static void
write_results (GtMachine *self, const Block *block)
{
  const GtPass *pass = self->job->routine->pass;

  for (guint i = 0; i < pass->writes->len; i++)
    {
      const GtRegister *result = &self->registers[gt_pass_access (pass, i)->step];
      const GtStage *stage = &self->stages[i];
      GtGrid grid = gt_grid_at (&self->grids[i], block->row, block->column);
      GtElement element;

      if (result->is_single)
        stage->kernels->move[stage->stored](
            &grid, &(GtGrid){ memcpy (&element, result->data, gt_type_size (stage->stored)), 0, 0 },
            block->n_rows, block->n_columns);
      else
        gt_stage_store (stage, result->data, &grid, block->n_rows, block->n_columns);
    }
}

static void
run_block (GtMachine *self, const Block *block)
{
  const GtRoutine *routine = self->job->routine;
  gint64 n = block->n_rows * block->n_columns;

  aim_results (self, block);
  for (guint i = 0; i < routine->instructions->len; i++)
    {
      const GtInstruction *instruction = &g_array_index (routine->instructions, GtInstruction, i);

      if (instruction->kind == GT_INSTRUCTION_READ)
        read_block (self, instruction, block);
      else if (instruction->kind == GT_INSTRUCTION_CALL)
        call_kernel (self, instruction, n);
      else
        instruction->chain (&g_array_index (routine->links, GtLink, instruction->index),
                            instruction->n_links, self->registers, n);
    }
  write_results (self, block);
}

/* Whether some operand lies along the tile's columns, so that a block must span several rows to use
 * whole cache lines of it. */
static gboolean
is_transposed (const GtMachine *self, gint64 n_rows)
{
  for (guint i = 0; i < gt_pass_count_accesses (self->job->routine->pass) && n_rows > 1; i++)
    if (self->grids[i].row_stride == gt_type_size (self->stages[i].stored)
        && ABS (self->grids[i].column_stride) >= GT_ALIGNMENT)
      return TRUE;
  return FALSE;
}

void
gt_machine_run (GtMachine *self, gint64 n_rows, gint64 n_columns)
{
  gint64 length = self->slot_size / self->job->routine->widest;
  gint64 width = MIN (n_columns, is_transposed (self, n_rows) ? length / MIN (n_rows, 16) : length);
  gint64 height = width < SHORT_ROW || width < MIN (n_columns, length) ? length / width : 1;

  if (g_cancellable_is_cancelled (self->job->cancellable))
    return;
  for (gint64 row = 0; row < n_rows; row += height)
    for (gint64 column = 0; column < n_columns; column += width)
      run_block (self, &(Block){ row, column, MIN (height, n_rows - row),
                                 MIN (width, n_columns - column) });
}
