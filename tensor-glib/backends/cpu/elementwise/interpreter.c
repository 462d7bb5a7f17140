/* For each block of a tile, the interpreter points the registers of results at where those belong,
 * runs the instructions, and then writes whatever couldn't be computed in place. A block is as large
 * as a slot, or the whole tile if no value needs a slot. */

#include "backends/cpu/elementwise/interpreter.h"

#include "backends/cpu/elementwise/kernel-call.h"
#include "backends/cpu/storage.h"
#include "core/scalar.h"

#include <string.h>

/* Slots shrink from GT_STAGE_SIZE to as little as this, until they fit the scratch memory. */
#define MIN_SLOT_SIZE ((gint64) 256)
/* So few slots fit the L1 cache at twice that size, which halves the number of blocks. */
#define FEW_SLOTS 5

/* Rows shorter than these don't repay one call of a kernel each, or a longer bytecode's several. */
#define MIN_KERNEL_ROW 128
#define MIN_BYTECODE_ROW 192
/* In bytes, for a kernel that has one value for each row. */
#define MIN_COLUMN_ROW_SIZE 80
/* In bytes, for a kernel up to this cost whose rows have gaps between them. */
#define MIN_GAPPED_ROW_SIZE 80
#define MAX_GAPPED_COST 2
/* A fused run is fast on shorter rows too, if they are whole strips. */
#define STRIP_LENGTH 64

/* A block has this many rows where an array runs down it, to use whole cache lines of that array. */
#define TRANSPOSED_HEIGHT 16

typedef struct
{
  gint64 row;
  gint64 column;
  gint64 n_rows;
  gint64 n_columns;
  /* Whether every register holds the block as one packed row, or as one value. */
  gboolean is_flat;
} Block;

gboolean
gt_finish_execution (GtCall *call, gboolean lacks_memory)
{
  return !call->failed
         && (!lacks_memory
             || gt_fail (call, NO_MEMORY,
                         "there is no memory for the expression's intermediate values"));
}

static void
set_up_registers (GtInterpreter *self)
{
  const GtBytecode *bytecode = self->bytecode;

  for (guint i = 0; i < bytecode->n_registers; i++)
    {
      const GtRegisterInfo *info = &bytecode->registers[i];

      self->registers[i] = (GtRegister){ .grid.data = (gchar *) info->constant };
      if (info->slot != GT_NO_SLOT)
        self->registers[i].grid =
            (GtGrid){ self->slots + info->slot * self->slot_size, 0, gt_type_size (info->type) };
    }
  for (guint i = 0; i < bytecode->n_arrays; i++)
    {
      self->stages[i] = self->uses[i].stage;
      self->stages[i].buffer = self->registers[bytecode->array_registers[i]].grid.data;
      self->stages[i].spare = gt_interpreter_spare_slot (self, 0);
    }
}

gboolean
gt_interpreter_init (GtInterpreter *self, GtExecution *execution)
{
  const gint64 room = GT_BAND_SCRATCH - GT_REDUCTION_SCRATCH;
  const GtBytecode *bytecode = execution->bytecode;
  gint64 n_slots = bytecode->n_slots + GT_MAX_ARITY;
  gint64 size =
      bytecode->n_arrays * (gint64) (sizeof (GtStage) + sizeof (GtGrid) + sizeof (gboolean))
      + bytecode->n_registers * (gint64) sizeof (GtRegister);

  *self = (GtInterpreter){ bytecode, execution->uses, .slot_size = GT_STAGE_SIZE };
  if (bytecode->n_slots <= FEW_SLOTS && !gt_bytecode_has_fused_runs (bytecode))
    self->slot_size *= 2;
  while (n_slots * self->slot_size > room / 2 && self->slot_size > MIN_SLOT_SIZE)
    self->slot_size /= 2;
  /* Whole pages keep the slots at the same offset in a page as large arrays. Otherwise the
   * processor would often take a load for the reading back of a recent store (4K aliasing). */
  size = gt_round_up (size + n_slots * self->slot_size, GT_STAGE_SIZE);
  if (size > room && (self->heap = gt_cpu_allocate (GT_CALL ("", NULL), size, FALSE)) == NULL)
    {
      g_atomic_int_set (&execution->lacks_memory, TRUE);
      return FALSE;
    }
  self->slots = size > room ? self->heap->data : gt_cpu_scratch () + GT_BAND_SCRATCH - size;
  self->stages = (GtStage *) (self->slots + n_slots * self->slot_size);
  self->grids = (GtGrid *) (self->stages + bytecode->n_arrays);
  self->registers = (GtRegister *) (self->grids + bytecode->n_arrays);
  self->are_in_place = (gboolean *) (self->registers + bytecode->n_registers);
  set_up_registers (self);
  return TRUE;
}

void
gt_interpreter_clear (GtInterpreter *self)
{
  if (self->has_streamed)
    self->stages->kernels->loop.stream_fence ();
  g_clear_pointer (&self->heap, gt_storage_unref);
}

/* Whether a result may be computed straight into its array, as far as the bytecode goes. */
static gboolean
is_written_directly (const GtInterpreter *self, guint array)
{
  return self->bytecode->registers[self->bytecode->array_registers[array]].is_computed
         && !self->uses[array].is_deferred;
}

/* Whether instructions can use an array's part of the tile where it lies. All of them can read a
 * single value for each row. A lone CALL can read any stride, since it packs as it goes. */
static gboolean
is_usable_in_place (const GtInterpreter *self, guint array, gboolean is_flat, gint64 n_columns)
{
  const GtGrid *grid = &self->grids[array];
  gint64 stride = grid->column_stride;

  if (is_flat && grid->row_stride != stride * n_columns)
    return FALSE;
  if (array < self->bytecode->n_writes)
    return is_written_directly (self, array) && gt_stage_is_direct (&self->stages[array], stride);
  if (stride == 0 || (!is_flat && gt_bytecode_is_one_call (self->bytecode)))
    stride = gt_type_size (self->stages[array].stored);
  return gt_stage_is_direct (&self->stages[array], stride);
}

static gint64
choose_prefetch_distance (const GtInterpreter *self, guint array, gint64 n_rows, gint64 n_columns)
{
  const GtGrid *grid = &self->grids[array];
  gint64 distance = grid->column_stride != 0 ? self->uses[array].prefetch_distance : 0;

  /* What lies just beyond a short row with a gap after it is never read, so ask for a later row. */
  return distance == GT_PREFETCH_DISTANCE && n_rows > 1
                 && n_columns * grid->column_stride < MIN (grid->row_stride, 2 * distance)
             ? 2 * grid->row_stride
             : distance;
}

/* Decides which arrays are used in place for this tile, and gives whether all are. */
static gboolean
place_arrays (GtInterpreter *self, gboolean is_flat, gint64 n_rows, gint64 n_columns)
{
  gboolean are_all_in_place = TRUE;

  for (guint i = 0; i < self->bytecode->n_arrays; i++)
    {
      GtRegister *own = &self->registers[self->bytecode->array_registers[i]];
      gboolean is_in_place = self->are_in_place[i] =
          is_usable_in_place (self, i, is_flat, n_columns);

      are_all_in_place &= is_in_place;
      own->streams = is_in_place && self->uses[i].streams;
      own->prefetch_distance =
          is_in_place ? choose_prefetch_distance (self, i, n_rows, n_columns) : 0;
      self->has_streamed |= own->streams;
    }
  return are_all_in_place;
}

/* Gives an array's part of the block in a form that instructions can read. */
static GtGrid
read_block (GtInterpreter *self, guint array, const Block *block)
{
  GtStage *stage = &self->stages[array];
  GtGrid grid = gt_grid_at (&self->grids[array], block->row, block->column);
  gint64 size = gt_type_size (stage->computed);

  if (self->are_in_place[array])
    return grid;
  if (!self->bytecode->reads_stay)
    stage->loaded = NULL;
  if (grid.column_stride == 0 && grid.row_stride == 0)
    return (GtGrid){ (gchar *) gt_stage_load (stage, &grid, 1, 1), 0, 0 };
  if (grid.column_stride == 0 && !block->is_flat)
    return (GtGrid){ (gchar *) gt_stage_load (stage, &grid, block->n_rows, 1), size, 0 };
  return gt_packed_grid (gt_stage_load (stage, &grid, block->n_rows, block->n_columns), size,
                         block->n_columns);
}

/* Lays the slots out for the block, and lets results be computed where they belong. */
static void
place_results (GtInterpreter *self, const Block *block)
{
  const GtBytecode *bytecode = self->bytecode;

  for (guint i = 0; block->n_columns != self->row_length && i < bytecode->n_registers; i++)
    if (bytecode->registers[i].is_computed)
      self->registers[i].grid.row_stride =
          block->n_columns * gt_type_size (bytecode->registers[i].type);
  self->row_length = block->n_columns;

  for (guint i = 0; i < bytecode->n_writes; i++)
    {
      GtGrid *result = &self->registers[bytecode->array_registers[i]].grid;

      if (self->are_in_place[i])
        *result = gt_grid_at (&self->grids[i], block->row, block->column);
      else if (is_written_directly (self, i))
        *result = gt_packed_grid (self->stages[i].buffer, gt_type_size (self->stages[i].stored),
                                  block->n_columns);
    }
}

static void
write_block (const GtInterpreter *self, guint array, const Block *block)
{
  GtGrid result = self->registers[self->bytecode->array_registers[array]].grid;
  GtGrid grid = gt_grid_at (&self->grids[array], block->row, block->column);
  GtType type = self->stages[array].stored;
  GtMove move = self->stages[array].kernels->loop.move[type];
  gint64 height = block->is_flat || result.row_stride == 0 ? block->n_rows : 1;
  GtElement element;

  if (result.column_stride != 0 && result.data != grid.data)
    move (&grid, &result, block->n_rows, block->n_columns);
  /* A single value may lie in the very row that it fills, so it is copied out first. */
  for (gint64 row = 0; row < block->n_rows && result.column_stride == 0; row += height)
    {
      memcpy (&element, gt_grid_at (&result, row, 0).data, gt_type_size (type));
      move ((GtGrid[]){ gt_grid_at (&grid, row, 0) }, &(GtGrid){ (gchar *) &element, 0, 0 }, height,
            block->n_columns);
    }
}

static void
run_block (GtInterpreter *self, const Block *block)
{
  const GtBytecode *bytecode = self->bytecode;
  gint64 n_rows = block->is_flat ? 1 : block->n_rows;
  gint64 n_columns = block->is_flat ? block->n_rows * block->n_columns : block->n_columns;

  place_results (self, block);
  for (guint i = 0; i < bytecode->n_instructions; i++)
    {
      const GtInstruction *instruction = &bytecode->instructions[i];

      if (instruction->opcode == GT_BYTECODE_READ)
        self->registers[instruction->target].grid = read_block (self, instruction->index, block);
      else if (instruction->opcode == GT_BYTECODE_CALL)
        gt_call_kernel (self, instruction, n_rows, n_columns);
      else
        instruction->fused_run (bytecode->vector_code + instruction->index, instruction->count,
                                self->registers, n_rows, n_columns);
    }
  /* A lone output that was computed in place is done. Several may share one register. */
  for (guint i = 0; i < bytecode->n_writes; i++)
    if (bytecode->n_writes > 1 || !self->are_in_place[i]
        || self->registers[bytecode->array_registers[i]].grid.column_stride == 0)
      write_block (self, i, block);
}

/* Whether some array's elements are packed down the tile's columns, and far apart along its rows. */
static gboolean
has_transposed_array (const GtInterpreter *self)
{
  for (guint i = 0; i < self->bytecode->n_arrays; i++)
    if (self->grids[i].row_stride == gt_type_size (self->stages[i].stored)
        && ABS (self->grids[i].column_stride) >= GT_ALIGNMENT)
      return TRUE;
  return FALSE;
}

gboolean
gt_flattens_rows (const GtBytecode *bytecode, gint64 n_rows, gint64 n_columns)
{
  return n_rows > 1
         && n_columns < (gt_bytecode_is_one_call (bytecode) ? MIN_KERNEL_ROW : MIN_BYTECODE_ROW)
         && (!gt_bytecode_has_fused_runs (bytecode) || n_columns % STRIP_LENGTH != 0);
}

/* Whether the tile is a binary kernel's, on packed rows and a column. The kernel takes the column as it
 * is, a row at a time (kernel-call.c), which beats spreading it out unless the rows are very short. */
static gboolean
meets_column (const GtInterpreter *self, gint64 n_columns)
{
  guint n_packed = 0;

  if (!gt_bytecode_is_one_call (self->bytecode) || self->bytecode->n_arrays != 3
      || self->uses->streams || n_columns * self->bytecode->widest < MIN_COLUMN_ROW_SIZE)
    return FALSE;
  for (guint i = 0; i < 3; i++)
    {
      const GtGrid *grid = &self->grids[i];

      if (i > 0 && grid->column_stride == 0 && grid->row_stride != 0)
        continue;
      if (!is_usable_in_place (self, i, TRUE, n_columns)
          || (i > 0 && grid->data == self->grids->data))
        return FALSE;
      n_packed++;
    }
  return n_packed == 2;
}

/* Whether the tile is a cheap kernel's, on rows with gaps between them. It takes those where they lie,
 * which beats packing them unless they are very short. */
static gboolean
meets_gaps (const GtInterpreter *self, gint64 n_columns)
{
  gboolean has_gaps = FALSE;

  if (!gt_bytecode_is_one_call (self->bytecode) || self->bytecode->cost > MAX_GAPPED_COST
      || self->uses->streams || n_columns * self->bytecode->widest < MIN_GAPPED_ROW_SIZE)
    return FALSE;
  for (guint i = 0; i < self->bytecode->n_arrays; i++)
    {
      const GtGrid *grid = &self->grids[i];

      if (grid->column_stride == 0 && grid->row_stride == 0)
        continue;
      if (!gt_stage_is_direct (&self->stages[i], grid->column_stride))
        return FALSE;
      has_gaps |= grid->row_stride != 0 && grid->row_stride != n_columns * grid->column_stride;
    }
  return has_gaps;
}

/* Decides how to run tiles of this size. */
static void
plan_blocks (GtInterpreter *self, gint64 n_rows, gint64 n_columns)
{
  gboolean is_flat = gt_flattens_rows (self->bytecode, n_rows, n_columns)
                     && !meets_column (self, n_columns) && !meets_gaps (self, n_columns);
  gint64 height = n_rows;
  gint64 width = n_columns;

  if (!place_arrays (self, is_flat, n_rows, n_columns) || !gt_bytecode_is_one_step (self->bytecode))
    {
      gboolean is_transposed = has_transposed_array (self);
      /* Flat blocks are kept small, since a broadcast array is slow to lay out in one. */
      gint64 size =
          is_flat && !is_transposed ? MIN (self->slot_size, GT_STAGE_SIZE) : self->slot_size;
      gint64 length = size / self->bytecode->widest;

      width =
          MIN (width, length / (is_transposed && !is_flat ? MIN (n_rows, TRANSPOSED_HEIGHT) : 1));
      height = is_flat ? gt_round_rows (length / width) : length / width;
    }
  self->n_rows = n_rows;
  self->n_columns = n_columns;
  self->block_height = height;
  self->block_width = width;
  self->is_flat = is_flat;
}

void
gt_interpreter_run (GtInterpreter *self, gint64 n_rows, gint64 n_columns)
{
  Block block;

  if (!self->keeps_strides || n_rows != self->n_rows || n_columns != self->n_columns)
    plan_blocks (self, n_rows, n_columns);
  block.is_flat = self->is_flat;
  for (block.row = 0; block.row < n_rows; block.row += self->block_height)
    for (block.column = 0; block.column < n_columns; block.column += self->block_width)
      {
        /* A block of a very long bytecode takes milliseconds. */
        if (gt_parallel_stops_at (self->n_blocks_run++))
          return;
        block.n_rows = MIN (self->block_height, n_rows - block.row);
        block.n_columns = MIN (self->block_width, n_columns - block.column);
        run_block (self, &block);
      }
}
