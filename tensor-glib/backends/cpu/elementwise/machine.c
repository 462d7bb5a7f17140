#include "backends/cpu/elementwise/machine.h"

#include <string.h>

/* Slots shrink from the first size to the second, so that a routine's fit the scratch. */
#define MAX_SLOT_SIZE ((gint64) 4096)
#define MIN_SLOT_SIZE ((gint64) 256)

/* After the routine's own slots, for the single values that a ternary kernel needs spread out. */
#define N_SPARE_SLOTS GT_MAX_ARITY

/* Rows are used where they lie if they are this long, or a whole number of a chain's strips. Others
 * are packed together into one. */
#define LONG_ROW 192
#define ROUND_ROW 64

#define TRANSPOSED_HEIGHT 16

typedef struct
{
  gint64 row;
  gint64 column;
  gint64 n_rows;
  gint64 n_columns;
  /* The same elements as instructions see them: as they are, or packed into one row. */
  gint64 n_runs;
  gint64 run_length;
} Block;

gboolean
gt_pass_run_finish (GtCall *call, const GtPassRun *job)
{
  return !call->failed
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
      self->registers[step] = (GtRegister){ .data = slot_at (self, routine->slots[step]) };
    else
      self->registers[step] =
          (GtRegister){ .data = (gchar *) &gt_pass_step (pass, step)->value->constant,
                        .is_single = TRUE };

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
gt_machine_init (GtMachine *self, GtPassRun *job)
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
  if (self->has_streamed)
    self->stages->kernels->stream_fence ();
  g_clear_pointer (&self->heap, gt_storage_unref);
}

/* Whether instructions can use the operand's memory for a block that has several runs. */
static gboolean
lies_in_runs (const GtMachine *self, guint access)
{
  const GtStage *stage = &self->stages[access];
  gint64 stride = self->grids[access].column_stride;

  return gt_stage_is_direct (stage, stride)
         || (stride == 0 && stage->is_aligned && access >= self->job->routine->pass->writes->len);
}

static void
read_block (GtMachine *self, const GtInstruction *instruction, const Block *block)
{
  GtStage *stage = &self->stages[instruction->index];
  GtGrid grid = gt_grid_at (&self->grids[instruction->index], block->row, block->column);
  GtRegister *target = &self->registers[instruction->step];
  gboolean is_single = grid.column_stride == 0 && (block->n_rows == 1 || grid.row_stride == 0);

  if (!self->job->routine->reads_stay)
    stage->loaded = NULL;
  if (block->n_runs == block->n_rows && lies_in_runs (self, instruction->index))
    *target = (GtRegister){ .data = grid.data,
                            .row_stride = grid.row_stride,
                            .is_single = grid.column_stride == 0 };
  else if (is_single)
    *target =
        (GtRegister){ .data = (gchar *) gt_stage_load (stage, &grid, 1, 1), .is_single = TRUE };
  else
    *target = (GtRegister){ .data = (gchar *) gt_stage_load (stage, &grid, block->n_rows,
                                                             block->n_columns),
                            .row_stride = block->run_length * gt_type_size (stage->stored) };
  if (target->data != grid.data || target->is_single)
    return;

  /* What lies just beyond a short row with gaps after it is never read. */
  target->lead = self->job->traffic[instruction->index].lead;
  if (target->lead == GT_LEAD && block->n_runs > 1
      && block->run_length * grid.column_stride < MIN (grid.row_stride, 2 * GT_LEAD))
    target->lead = 2 * grid.row_stride;
}

static const void *
spread (const GtMachine *self, const gchar *element, GtType type, gint spare, gint64 n)
{
  GtGrid to = { slot_at (self, self->job->routine->n_slots + spare), 0, gt_type_size (type) };

  self->stages->kernels->move[type](&to, &(GtGrid){ (gchar *) element, 0, 0 }, 1, n);
  return to.data;
}

static void
call_kernel (GtMachine *self, const GtInstruction *instruction, const Block *block)
{
  const GtStep *step = gt_pass_step (self->job->routine->pass, instruction->step);
  GtRegister *result = &self->registers[instruction->step];
  gboolean spreads = step->n_operands > 2;
  const void *inputs[GT_MAX_ARITY];
  guint repeated = 0;

  for (gint i = 0; i < step->n_operands; i++)
    repeated |= self->registers[step->operands[i]].is_single ? GT_REPEATED (i) : 0;
  result->is_single = repeated == GT_REPEATED (step->n_operands) - 1;
  repeated = result->is_single ? 0 : repeated;

  for (gint64 run = 0; run < block->n_runs; run++)
    {
      for (gint i = 0; i < step->n_operands; i++)
        {
          const GtRegister *operand = &self->registers[step->operands[i]];

          if (!spreads || !(repeated & GT_REPEATED (i)))
            inputs[i] = operand->data + run * operand->row_stride;
          else if (run == 0 || operand->row_stride != 0)
            inputs[i] = spread (self, operand->data + run * operand->row_stride,
                                step->value->operands[i]->type, i, block->run_length);
        }
      instruction->kernel (result->data + run * result->row_stride, inputs, spreads ? 0 : repeated,
                           result->is_single ? 1 : block->run_length);
    }
}

static gboolean
is_written_directly (const GtMachine *self, guint access)
{
  const GtPass *pass = self->job->routine->pass;

  return gt_pass_step (pass, gt_pass_access (pass, access)->step)->n_operands > 0
         && !self->job->traffic[access].waits;
}

/* Lets results be computed where they belong. */
static void
aim_results (GtMachine *self, const Block *block)
{
  const GtRoutine *routine = self->job->routine;

  for (guint step = 0; step < routine->pass->steps->len && block->run_length != self->run_length;
       step++)
    if (routine->slots[step] != GT_NO_SLOT)
      self->registers[step].row_stride = block->run_length * routine->sizes[step];
  self->run_length = block->run_length;

  for (guint i = 0; i < routine->pass->writes->len; i++)
    {
      GtRegister *result = &self->registers[gt_pass_access (routine->pass, i)->step];
      GtGrid grid = gt_grid_at (&self->grids[i], block->row, block->column);

      if (!is_written_directly (self, i))
        continue;
      if (block->n_runs == block->n_rows && lies_in_runs (self, i))
        *result = (GtRegister){ .data = grid.data, .row_stride = grid.row_stride };
      else
        *result =
            (GtRegister){ .data = gt_stage_prepare (&self->stages[i], &grid, block->n_rows,
                                                    block->n_columns),
                          .row_stride = block->run_length * gt_type_size (self->stages[i].stored) };
      result->streams = result->data == grid.data && self->job->traffic[i].streams;
      self->has_streamed |= result->streams;
    }
}

static void
write_results (GtMachine *self, const Block *block)
{
  const GtPass *pass = self->job->routine->pass;

  for (guint i = 0; i < pass->writes->len; i++)
    {
      const GtRegister *result = &self->registers[gt_pass_access (pass, i)->step];
      GtGrid grid = gt_grid_at (&self->grids[i], block->row, block->column);
      GtMove move = self->stages[i].kernels->move[self->stages[i].stored];
      gint64 size = gt_type_size (self->stages[i].stored);
      gboolean is_packed = block->n_runs < block->n_rows;
      GtElement element;

      if (!result->is_single && result->data != grid.data)
        move (&grid,
              &(GtGrid){ result->data, is_packed ? block->n_columns * size : result->row_stride,
                         size },
              block->n_rows, block->n_columns);
      for (gint64 run = 0; run < block->n_runs && result->is_single; run++)
        move ((GtGrid[]){ gt_grid_at (&grid, run, 0) },
              &(GtGrid){ memcpy (&element, result->data + run * result->row_stride, size), 0, 0 },
              is_packed ? block->n_rows : 1, block->n_columns);
    }
}

static void
run_block (GtMachine *self, const Block *block)
{
  const GtRoutine *routine = self->job->routine;

  aim_results (self, block);
  for (guint i = 0; i < routine->instructions->len; i++)
    {
      const GtInstruction *instruction = &g_array_index (routine->instructions, GtInstruction, i);

      if (instruction->kind == GT_INSTRUCTION_READ)
        read_block (self, instruction, block);
      else if (instruction->kind == GT_INSTRUCTION_CALL)
        call_kernel (self, instruction, block);
      else
        instruction->chain (&g_array_index (routine->links, GtLink, instruction->index),
                            instruction->n_links, self->registers, block->n_runs,
                            block->run_length);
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

/* One chain between operands that it can use where they lie takes a whole tile at once. */
static gboolean
needs_slots (const GtMachine *self)
{
  const GtPass *pass = self->job->routine->pass;
  gboolean needs = !self->job->routine->is_one_chain;

  for (guint i = 0; i < gt_pass_count_accesses (pass) && !needs; i++)
    needs = !lies_in_runs (self, i) || (i < pass->writes->len && !is_written_directly (self, i));
  return needs;
}

void
gt_machine_run (GtMachine *self, gint64 n_rows, gint64 n_columns)
{
  gboolean packs = n_columns < LONG_ROW && n_columns % ROUND_ROW != 0 && n_rows > 1;
  gint64 length = packs || needs_slots (self) ? self->slot_size / self->job->routine->widest
                                              : n_rows * n_columns;
  gint64 width = MIN (
      n_columns, is_transposed (self, n_rows) ? length / MIN (n_rows, TRANSPOSED_HEIGHT) : length);
  gint64 height = length / width;

  for (gint64 row = 0; row < n_rows; row += height)
    for (gint64 column = 0; column < n_columns; column += width)
      {
        Block block = { row, column, MIN (height, n_rows - row), MIN (width, n_columns - column),
                        0,   0 };

        /* A block of a very long routine takes milliseconds. */
        if (gt_parallel_stops_at (self->n_blocks_run++))
          return;
        block.n_runs = packs ? 1 : block.n_rows;
        block.run_length = packs ? block.n_rows * block.n_columns : block.n_columns;
        run_block (self, &block);
      }
}
