#pragma once

/* Runs bytecode (bytecode.h) over tiles, block by block, on one thread. */

#include "backends/cpu/elementwise/bytecode.h"
#include "runtime/pool.h"

/* How a thread's scratch memory is shared. The first half has the interpreter at its end, and before
 * that a reduction's blocks or transposed copies of tiles. The second half is for a band's rows. */
#define GT_REDUCTION_SCRATCH ((gint64) 160 << 10)
#define GT_BAND_SCRATCH (GT_SCRATCH_SIZE / 2)

/* How far ahead a large array is prefetched outside a band, in bytes. */
#define GT_PREFETCH_DISTANCE ((gint64) 1024)

typedef struct
{
  const GtBytecode *bytecode;
  const GtArrayUse *uses;
  /* Where each array's part of the tile is. The caller sets these for each tile. */
  GtGrid *grids;
  /* The caller sets this if the tiles are high and narrow, for an array that runs down them. */
  gboolean is_transposed;
  /* The caller sets this if tiles of one size always have the same strides. */
  gboolean keeps_strides;

  /* The size of the last tile, and the blocks that it was cut into. */
  gint64 n_rows;
  gint64 n_columns;
  gint64 block_height;
  gint64 block_width;
  gboolean is_flat;

  GtStage *stages;
  GtRegister *registers;
  /* For each array, whether its register points into its own memory throughout this tile. */
  gboolean *are_in_place;
  /* The bytecode's slots, and then a spare one for each operand of a kernel. */
  gchar *slots;
  gint64 slot_size;
  /* Holds all of those if the scratch memory is too small. */
  GtStorage *heap;
  /* The length of the rows that the registers' strides in slots are set for, or 0. */
  gint64 row_length;
  gboolean has_streamed;
  gint64 n_blocks_run;
} GtInterpreter;

/* On failure this sets the execution's lacks_memory, and there is nothing to clear. */
gboolean gt_interpreter_init (GtInterpreter *self, GtExecution *execution);
void gt_interpreter_clear (GtInterpreter *self);

/* Computes the tile that the grids point to. */
void gt_interpreter_run (GtInterpreter *self, gint64 n_rows, gint64 n_columns);

/* Reports what stopped an execution's threads, if anything did. */
gboolean gt_finish_execution (GtCall *call, gboolean lacks_memory);

/* Whether rows are so short that a block of them is better copied into one packed row. */
gboolean gt_flattens_rows (const GtBytecode *bytecode, gint64 n_rows, gint64 n_columns);

/* Short rows are flattened in groups of 8 where there are that many, so that each group fills whole
 * SIMD vectors and the next one starts aligned. */
static inline gint64
gt_round_rows (gint64 n_rows)
{
  return n_rows > 8 ? n_rows - n_rows % 8 : n_rows;
}

static inline gchar *
gt_interpreter_spare_slot (const GtInterpreter *self, gint index)
{
  return self->slots + (self->bytecode->n_slots + index) * self->slot_size;
}
