/* The executor of all elementwise work, eager or fused. It has the loop planner cut the arrays into
 * tiles, and the pool share those out. Each thread runs its tiles through an interpreter. */

#include "backends/cpu/elementwise/executor.h"

#include "backends/cpu/elementwise/kernel-call.h"
#include "backends/cpu/loop/planner.h"
#include "runtime/platform.h"

#include <string.h>
#include <tensor-glib/gtensor-runtime.h>

/* A tile for kernel calls has this many bytes of the widest array, or fewer if they are costly. */
#define KERNEL_TILE_SIZE 65536
/* A tile is this many times larger if it is written past the caches, and its work is cheap. A kernel's
 * is then read at two places, and each ends by waiting for its stores. */
#define STREAMED_TILE_FACTOR 8
#define MAX_STREAMED_COST 64

/* A tile for fused runs takes about this many additions on bytes. */
#define FUSED_TILE_COST ((gint64) 1 << 20)
#define MAX_FUSED_TILE_LENGTH 16384

#define MIN_TILE_LENGTH 1024

/* Setting up an interpreter has a cost, so the grain grows by up to this factor, as long as each
 * thread still has that many chunks. */
#define MAX_GRAIN_GROWTH 4

/* Where the work is this cheap, a thread's share of up to so many grains is one chunk. Its data is mostly
 * in that thread's cache from the last operation, so another's help would cost more than it saves. */
#define MAX_CHEAP_COST 4
#define MAX_UNDIVIDED_SHARE 16

/* Rows a multiple of this many bytes apart share a quarter of the L1 cache, or less. */
#define CONFLICTING_STRIDE 256

/* The cache lines of an eager operation's longest table. */
#define TABLE_LINES 4

typedef struct
{
  /* The tables that an interpreter is set up from. They are in the cache of the caller's processor,
   * so another thread prefetches them together, in place of waiting for each in turn. */
  _Alignas(GT_CACHE_LINE) const gchar *tables[6];
  GtExecution *execution;
  gboolean is_transposed;
  GtLoop loop;
} Executor;

/* Replaces the tile of each input that runs down it with a copy that runs along it, in the scratch
 * memory before the interpreter's own. */
static void
transpose_inputs (GtInterpreter *interpreter, const GtTile *tile)
{
  gchar *room = gt_cpu_scratch ();
  gchar *end = interpreter->heap != NULL ? room + GT_BAND_SCRATCH : interpreter->slots;

  for (guint i = interpreter->bytecode->n_writes; i < interpreter->bytecode->n_arrays; i++)
    room += gt_stage_transpose (&interpreter->stages[i], &interpreter->grids[i], tile->n_rows,
                                tile->n_columns, room, end - room);
}

static void
run_tiles (gint64 begin, gint64 end, gpointer data)
{
  const Executor *self = data;
  GtInterpreter interpreter;
  GtTileCursor cursor = { .n_alike = 0 };
  GtTile *tile = &cursor.tile;

  for (gsize i = 0; begin > 0 && i < G_N_ELEMENTS (self->tables); i++)
    for (gint64 line = 0; line < TABLE_LINES; line++)
      __builtin_prefetch (self->tables[i] + line * GT_CACHE_LINE);
  if (!gt_interpreter_init (&interpreter, self->execution))
    return;
  interpreter.is_transposed = self->is_transposed;
  interpreter.keeps_strides = TRUE;
  for (gint64 index = begin; index < end; index++)
    {
      const GtLoopAxis *columns = gt_loop_columns (&self->loop);

      gt_loop_advance (&self->loop, index, &cursor);
      for (guint i = 0; i < interpreter.bytecode->n_arrays; i++)
        interpreter.grids[i] =
            i < GT_MAX_OPERANDS ? tile->operands[i]
                                : gt_loop_locate (&self->loop, index, &self->execution->arrays[i]);
      /* Starting a tile has a cost, so neighbours in a loop of one row are run as one. */
      if (columns->length == self->loop.size && !interpreter.uses->streams)
        {
          tile->n_columns = MIN (end * columns->step, columns->length) - index * columns->step;
          index = end;
        }
      else if (self->is_transposed)
        transpose_inputs (&interpreter, tile);
      gt_interpreter_run (&interpreter, tile->n_rows, tile->n_columns);
    }
  gt_interpreter_clear (&interpreter);
}

/* Whether this is a copy that gains nothing from the interpreter. That one can write past the caches, and
 * lays out a repeated short row once. It also transposes by way of scratch memory, which is faster where
 * the result's rows would evict each other, or are mostly beyond the caches. */
static gboolean
is_plain_move (const Executor *self)
{
  const GtBytecode *bytecode = self->execution->bytecode;
  const GtLoopAxis *rows = gt_loop_rows (&self->loop);

  if (!bytecode->is_copy || self->execution->uses->streams
      || (rows->strides[1] == 0
          && gt_flattens_rows (bytecode, rows->length, gt_loop_columns (&self->loop)->length)))
    return FALSE;
  return !self->is_transposed || rows->length < GT_SHORT_AXIS
         || (rows->strides[0] % CONFLICTING_STRIDE != 0
             && self->loop.size < gt_platform_cache_size () / 4 / bytecode->widest);
}

static void
move_tiles (gint64 begin, gint64 end, gpointer data)
{
  const Executor *self = data;
  GtMove move = gt_cpu_kernels ()->loop.move[self->execution->arrays->type];
  GtTileCursor cursor = { .n_alike = 0 };
  const GtTile *tile = &cursor.tile;

  for (gint64 index = begin; index < end; index++)
    {
      gt_loop_advance (&self->loop, index, &cursor);
      move (&tile->operands[0], &tile->operands[1], tile->n_rows, tile->n_columns);
    }
}

/* The elements that are worth handing to a thread. */
static gint64
choose_tile_length (const GtBytecode *bytecode)
{
  gint64 length =
      gt_bytecode_has_fused_runs (bytecode)
          ? MIN (FUSED_TILE_COST / ((bytecode->cost + bytecode->n_arrays) * bytecode->widest),
                 MAX_FUSED_TILE_LENGTH)
          : KERNEL_TILE_SIZE / (MAX (bytecode->cost / 2, 1) * bytecode->widest);

  return MAX (length - length % MIN_TILE_LENGTH, MIN_TILE_LENGTH);
}

/* In tiles, which were meant to have @length elements. */
static gint64
choose_grain (const Executor *self, gint64 length)
{
  const GtBytecode *bytecode = self->execution->bytecode;
  gint64 grain = MAX (length / gt_loop_tile_length (&self->loop), 1);
  gint64 share;

  if (self->loop.n_tiles <= grain || gt_loop_tile_length (&self->loop) > length)
    return grain;
  share = gt_divide_up (self->loop.n_tiles, gtensor_get_n_threads ());
  if (bytecode->cost <= MAX_CHEAP_COST && share <= MAX_UNDIVIDED_SHARE * grain)
    return MAX (share, grain);
  return gt_bytecode_has_fused_runs (bytecode)
             ? grain
             : grain * CLAMP (share / grain / MAX_GRAIN_GROWTH, 1, MAX_GRAIN_GROWTH);
}

gboolean
gt_execute (GtCall *call, GtExecution *execution)
{
  const GtBytecode *bytecode = execution->bytecode;
  gint64 length = choose_tile_length (bytecode);
  gint64 n_columns;
  gboolean is_flat;
  Executor self;

  self.execution = execution;
  memcpy (self.tables,
          (const void *[]){ execution, bytecode, execution->uses, bytecode->registers,
                            bytecode->instructions, self.loop.axes },
          sizeof self.tables);
  gt_loop_init (&self.loop, execution->arrays, (gint) bytecode->n_arrays, GT_EVERY_AXIS,
                GT_WALK_MEMORY);
  if (self.loop.size == 0)
    return TRUE;
  self.is_transposed = gt_loop_choose_rows (&self.loop);
  n_columns = gt_loop_columns (&self.loop)->length;
  is_flat = gt_flattens_rows (bytecode, gt_loop_rows (&self.loop)->length, n_columns);
  self.is_transposed &= !is_flat;

  if (is_flat)
    gt_loop_cut (&self.loop, gt_round_rows (length / n_columns), n_columns);
  else if (self.is_transposed)
    gt_loop_cut_transposed (&self.loop, length, bytecode->widest);
  else if (execution->uses->streams
           && (gt_call_can_stream (bytecode) || bytecode->cost <= MAX_STREAMED_COST))
    gt_loop_cut_wide (&self.loop, length * STREAMED_TILE_FACTOR);
  else
    gt_loop_cut_wide (&self.loop, length);

  gt_parallel_for (call, self.loop.n_tiles, choose_grain (&self, length),
                   is_plain_move (&self) ? move_tiles : run_tiles, &self);
  return gt_finish_execution (call, execution->lacks_memory);
}

/* Some of the cache always holds other things. */
gboolean
gt_should_stream (gint64 size)
{
  return size >= gt_platform_cache_size () / 8 * 7 && gt_cpu_kernels ()->loop.stream != NULL;
}
