/* Runs an elementwise kernel, or a cast, over operands of any strides. */

#include "backends/cpu/backend.h"
#include "backends/cpu/elementwise/pieces.h"
#include "backends/cpu/loop/planner.h"
#include "backends/cpu/loop/stage.h"
#include "backends/cpu/storage.h"
#include "runtime/platform.h"
#include "runtime/pool.h"

/* A thread's unit of work, in bytes of the widest operand. */
#define TILE_SIZE 65536

/* No kernel is worth sharing between threads for this many elements. */
#define SMALL_LENGTH 2048

/* A function that needs a polynomial costs about this many additions. */
#define SLOW_KERNEL_COST 4

/* Rows shorter than this are packed together, several to a call of the kernel. */
#define SHORT_ROW 128

#define TRANSPOSED_ROOM (GT_SCRATCH_SIZE / GT_MAX_OPERANDS)

/* Tiles that are written past the caches are this many times larger, to be read at two places. */
#define STREAMED_TILE_FACTOR 8

/* So many short rows make whole vectors, which keeps the next block aligned. */
#define ROW_MULTIPLE 8

/* Operand 0 is the output. */
typedef struct
{
  GtLoop loop;
  GtPieces pieces;
  GtStage stages[GT_MAX_OPERANDS];
  /* Of an element, as the kernel sees it. */
  gint64 sizes[GT_MAX_OPERANDS];
  gint64 block_length;
  gboolean packs_rows;
  gboolean is_transposed;
} Map;

/* Runs the kernel from packed inputs into the tensor's own memory. */
static void
run_kernel (const Map *self, gchar *output, const void **inputs, guint repeated, gint64 n)
{
  GtFeed feeds[GT_MAX_ARITY];

  if (!self->pieces.streams)
    {
      self->pieces.kernel (output, inputs, repeated, n);
      return;
    }
  for (gint i = 0; i < self->pieces.arity; i++)
    feeds[i] = (GtFeed){ .data = inputs[i],
                         .stride = repeated & GT_REPEATED (i) ? 0 : self->sizes[i + 1] };
  gt_pieces_run (&self->pieces, output, feeds, repeated, n);
}

static void
run_block (const Map *self, GtStage *stages, const GtTile *block, guint repeated)
{
  const void *inputs[GT_MAX_ARITY];
  void *output =
      gt_stage_prepare (&stages[0], &block->operands[0], block->n_rows, block->n_columns);

  for (gint i = 1; i < self->loop.n_operands; i++)
    if (repeated & GT_REPEATED (i - 1))
      inputs[i - 1] = gt_stage_load (&stages[i], &block->operands[i], 1, 1);
    else
      inputs[i - 1] =
          gt_stage_load (&stages[i], &block->operands[i], block->n_rows, block->n_columns);
  /* NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): there is an output. */
  if (output == block->operands[0].data)
    run_kernel (self, output, inputs, repeated, block->n_rows * block->n_columns);
  else
    {
      self->pieces.kernel (output, inputs, repeated, block->n_rows * block->n_columns);
      gt_stage_store (&stages[0], output, &block->operands[0], block->n_rows, block->n_columns);
    }
}

/* A binary kernel can take one operand as a single value. */
static guint
find_repeated (const Map *self, const GtTile *tile)
{
  for (gint i = 2; i > 0 && self->loop.n_operands == 3; i--)
    if (tile->operands[i].column_stride == 0
        && (!self->packs_rows || tile->operands[i].row_stride == 0))
      return GT_REPEATED (i - 1);
  return 0;
}

/* The rows of a transposed tile are too short for the hardware to see them coming. */
GT_INLINE void
prefetch_row (const Map *self, const GtTile *tile, gint64 row)
{
  for (gint i = 1; i < self->loop.n_operands; i++)
    {
      GtGrid run = gt_grid_at (&tile->operands[i], row, 0);
      gint64 size = tile->n_columns * run.column_stride;

      for (gint64 offset = 0; offset < size && ABS (run.row_stride) > 2 * size;
           offset += GT_ALIGNMENT)
        __builtin_prefetch (run.data + offset);
    }
}

static void
run_rows_in_place (const Map *self, const GtTile *tile, guint repeated)
{
  const void *inputs[GT_MAX_ARITY];

  for (gint64 row = 0; row < tile->n_rows; row++)
    {
      if (self->is_transposed && row + 2 < tile->n_rows)
        prefetch_row (self, tile, row + 2);
      for (gint i = 1; i < self->loop.n_operands; i++)
        inputs[i - 1] = gt_grid_at (&tile->operands[i], row, 0).data;
      run_kernel (self, gt_grid_at (&tile->operands[0], row, 0).data, inputs, repeated,
                  tile->n_columns);
    }
}

/* For a tile whose operands need nothing but for some inputs to be packed. */
static void
run_rows_in_pieces (const Map *self, const GtStage *stages, const GtTile *tile, guint repeated)
{
  for (gint64 row = 0; row < tile->n_rows; row++)
    {
      GtFeed feeds[GT_MAX_ARITY];

      for (gint i = 1; i < self->loop.n_operands; i++)
        {
          GtGrid run = gt_grid_at (&tile->operands[i], row, 0);
          gboolean is_ready =
              run.column_stride == self->sizes[i] || (repeated & GT_REPEATED (i - 1));

          feeds[i - 1] = (GtFeed){ run.data, run.column_stride,
                                   is_ready ? NULL : stages[i].kernels->pack[stages[i].stored],
                                   stages[i].buffer };
        }
      gt_pieces_run (&self->pieces, gt_grid_at (&tile->operands[0], row, 0).data, feeds, repeated,
                     tile->n_columns);
    }
}

static gint64
round_rows (gint64 n_rows)
{
  return n_rows > ROW_MULTIPLE ? n_rows - n_rows % ROW_MULTIPLE : n_rows;
}

static void
run_tile (const Map *self, GtStage *stages, const GtTile *tile)
{
  guint repeated = find_repeated (self, tile);
  gint64 height = self->packs_rows ? round_rows (self->block_length / tile->n_columns) : 1;
  gint64 width = tile->n_columns;
  gboolean is_staged = self->packs_rows;
  gboolean only_has_gaps = !self->packs_rows;
  GtTile block;

  for (gint i = 0; i < self->loop.n_operands; i++)
    {
      gboolean is_one_value = i > 0 && (repeated & GT_REPEATED (i - 1));

      if (gt_stage_is_direct (&stages[i], is_one_value ? gt_type_size (stages[i].stored)
                                                       : tile->operands[i].column_stride))
        continue;
      is_staged = TRUE;
      only_has_gaps &= i > 0 && tile->operands[i].column_stride != 0
                       && gt_stage_is_direct (&stages[i], self->sizes[i]);

      width = is_one_value ? width : MIN (width, self->block_length);
    }
  if (!is_staged)
    {
      run_rows_in_place (self, tile, repeated);
      return;
    }
  if (only_has_gaps)
    {
      run_rows_in_pieces (self, stages, tile, repeated);
      return;
    }

  for (gint64 row = 0; row < tile->n_rows; row += height)
    for (gint64 column = 0; column < tile->n_columns; column += width)
      {
        block.n_rows = MIN (height, tile->n_rows - row);
        block.n_columns = MIN (width, tile->n_columns - column);
        for (gint i = 0; i < self->loop.n_operands; i++)
          block.operands[i] = gt_grid_at (&tile->operands[i], row, column);
        run_block (self, stages, &block, repeated);
      }
}

static void
run_tiles (gint64 begin, gint64 end, gpointer data)
{
  const Map *self = data;
  _Alignas(GT_ALIGNMENT) gchar buffers[GT_MAX_OPERANDS + 1][GT_STAGE_SIZE];
  GtStage stages[GT_MAX_OPERANDS];
  GtTile tile;

  for (gint i = 0; i < self->loop.n_operands; i++)
    {
      stages[i] = self->stages[i];
      stages[i].buffer = buffers[i];
      stages[i].spare = buffers[GT_MAX_OPERANDS];
    }
  for (gint64 index = begin; index < end; index++)
    {
      gt_loop_get_tile (&self->loop, index, &tile);
      for (gint i = 1; i < self->loop.n_operands && self->is_transposed && !self->packs_rows; i++)
        gt_stage_transpose (&stages[i], &tile.operands[i], tile.n_rows, tile.n_columns,
                            gt_cpu_scratch () + i * TRANSPOSED_ROOM, TRANSPOSED_ROOM);
      run_tile (self, stages, &tile);
    }
  if (self->pieces.streams)
    gt_cpu_kernels ()->stream_fence ();
}

/* Where the operands can't all stay in the cache, the output is written past it. That spares
 * reading each line before it is written, unless an input has brought it in already. */
static gboolean
should_stream (const GtArray *operands, gint n_operands)
{
  gint64 size = 0;

  for (gint i = 0; i < n_operands; i++)
    {
      if (i > 0 && gt_array_data (&operands[i]) == gt_array_data (operands))
        return FALSE;
      size += MIN (gt_array_size (&operands[i]), G_MAXINT) * gt_type_size (operands[i].type);
    }
  return gt_cpu_kernels ()->stream != NULL && size >= gt_platform_cache_size ();
}

/* The number of elements, or 0 unless they are row-major. */
GT_INLINE gint64
count_packed (const GtArray *array)
{
  gint64 count = 1;

  for (gint axis = array->rank - 1; axis >= 0; count *= array->shape[axis--])
    if (array->shape[axis] != 1 && array->strides[axis] != count * gt_type_size (array->type))
      return 0;
  return count;
}

/* Planning a walk takes longer than adding a few thousand packed elements does. */
static gboolean
run_at_once (GtKernel kernel, const GtArray *operands, const GtType *types, gint n_operands)
{
  gint64 size = count_packed (operands);
  const void *data[GT_MAX_OPERANDS] = { NULL };
  guint repeated = 0;

  if (size == 0 || size > SMALL_LENGTH)
    return FALSE;
  for (gint i = 0; i < n_operands; i++)
    {
      const GtArray *operand = &operands[i];

      data[i] = gt_array_data (operand);
      if (operand->type != types[i] || ((guintptr) data[i] & (gt_type_size (types[i]) - 1)) != 0)
        return FALSE;
      if (operand->rank == 0 && i > 0 && n_operands == 3 && repeated == 0)
        repeated = GT_REPEATED (i - 1);
      else if (i > 0 && count_packed (operand) != size)
        return FALSE;
    }
  kernel ((void *) data[0], data + 1, repeated, size);
  return TRUE;
}

/* @types are what the kernel sees of each operand. */
static gboolean
run_map (GtCall *call,
         GtKernel kernel,
         const GtArray *operands,
         const GtType *types,
         gint n_operands,
         gint64 cost)
{
  gint64 widest = 1;
  gint64 tile_length;
  gint64 n_columns;
  gboolean streams;
  Map self;

  if (run_at_once (kernel, operands, types, n_operands))
    return TRUE;
  gt_loop_init (&self.loop, operands, n_operands, GT_EVERY_AXIS, GT_WALK_MEMORY);
  if (self.loop.size == 0)
    return TRUE;

  for (gint i = 0; i < n_operands; i++)
    {
      self.stages[i] = gt_stage_for (&operands[i], types[i]);
      self.sizes[i] = gt_type_size (types[i]);
      widest = MAX (widest, MAX (gt_type_size (operands[i].type), self.sizes[i]));
    }

  streams = cost == 1 && self.loop.size >= TILE_SIZE && should_stream (operands, n_operands);
  self.block_length = GT_STAGE_SIZE / widest;
  self.is_transposed = gt_loop_choose_rows (&self.loop);
  /* The rows of a transposed tile are so short that their ragged ends would undo the gain. */
  if (self.is_transposed && gt_loop_rows (&self.loop)->strides[0] % GT_ALIGNMENT != 0)
    streams = FALSE;
  self.pieces = gt_pieces_for (kernel, n_operands - 1, self.sizes[0], self.block_length, streams);
  n_columns = gt_loop_columns (&self.loop)->length;
  self.packs_rows = n_columns < SHORT_ROW && gt_loop_rows (&self.loop)->length > 1;
  tile_length = TILE_SIZE / (widest * cost);

  if (self.is_transposed && !self.packs_rows)
    gt_loop_cut_transposed (&self.loop, tile_length, widest);
  else if (self.packs_rows)
    gt_loop_cut (&self.loop, round_rows (tile_length / n_columns), n_columns);
  else
    gt_loop_cut_wide (&self.loop, streams ? tile_length * STREAMED_TILE_FACTOR : tile_length);

  return gt_parallel_for (call, self.loop.n_tiles,
                          MAX (tile_length / gt_loop_tile_length (&self.loop), 1), run_tiles,
                          &self);
}

gboolean
gt_cpu_copy (GtCall *call, const GtJob *job)
{
  const GtArray *out = job->outputs;
  const GtArray *in = job->inputs;

  return run_map (call, gt_cpu_kernels ()->cast[in->type][out->type], (GtArray[]){ *out, *in },
                  (GtType[]){ out->type, in->type }, 2, 1);
}

gboolean
gt_cpu_gelu (GtCall *call, const GtJob *job)
{
  return job->outputs->type != GT_F64
         && run_map (call, gt_cpu_kernels ()->gelu, (GtArray[]){ *job->outputs, *job->inputs },
                     (GtType[]){ GT_F32, GT_F32 }, 2, SLOW_KERNEL_COST);
}

/* Operands of other types go straight to f32, since the half type might round them. */
static GtKernel
find_half_kernel (GtOp op, const GtSignature *signature, const GtArray *inputs)
{
  GtType type = signature->operands[0];

  if (!gt_type_is (type, GT_HALF))
    return NULL;
  for (gint i = 0; i < gt_operations[op].arity; i++)
    if (inputs[i].type != type)
      return NULL;
  return gt_cpu_kernels ()->halves[op][type - GT_F16];
}

/* For a half tensor and a literal that its type can't hold, which comes as an f32. */
static GtKernel
find_half_kernel_with_number (GtOp op, GtType type, const GtArray *inputs)
{
  for (gint place = 0; place < 2 && gt_operations[op].arity == 2; place++)
    if (gt_type_is (type, GT_HALF) && inputs[1 - place].type == type && inputs[place].type == GT_F32
        && inputs[place].rank == 0)
      return gt_cpu_kernels ()->halves_with_number[op][type - GT_F16][place];
  return NULL;
}

gboolean
gt_cpu_map (GtCall *call, const GtJob *job)
{
  const GtMapParameters *mapping = job->parameters;
  const GtSignature *signature = mapping->signature;
  const GtArray *inputs = job->inputs;
  const GtArray *out = job->outputs;
  GtOp op = mapping->op;
  const GtKernels *kernels = gt_cpu_kernels ();
  const GtOpInfo *info = &gt_operations[op];
  GtType last = signature->operands[info->arity - 1];
  GtKernel with_number = find_half_kernel_with_number (op, out->type, inputs);
  GtKernel for_halves = find_half_kernel (op, signature, inputs);
  GtKernel kernel = for_halves != NULL ? for_halves : gt_cpu_find_kernel (op, signature);
  gboolean widens = kernel == NULL;
  GtArray operands[GT_MAX_OPERANDS];
  GtType types[GT_MAX_OPERANDS] = { widens ? gt_type_arithmetic (signature->result)
                                           : signature->result };

  if (with_number != NULL)
    return run_map (call, with_number, (GtArray[]){ *out, inputs[0], inputs[1] },
                    (GtType[]){ out->type, inputs[0].type, inputs[1].type }, 3, 1);
  operands[0] = *out;
  for (gint i = 0; i < info->arity; i++)
    {
      operands[i + 1] = inputs[i];
      types[i + 1] = widens ? gt_type_arithmetic (signature->operands[i]) : signature->operands[i];
    }
  if (widens)
    kernel = kernels->elementwise[op][gt_type_arithmetic (last)];

  return run_map (call, kernel, operands, types, info->arity + 1,
                  info->f32_bound >= 1 ? SLOW_KERNEL_COST : 1);
}
