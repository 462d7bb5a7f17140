/* Gathers and scatters. The array that the offsets displace is the indirect one, and the other is the
 * direct one. Where a job has indices, each tile of them becomes offsets in scratch memory.
 *
 * For example, table[ids] on f32 [n, 64] is a gather whose offsets are ids * 256, broadcast along
 * each row of 64. */

#include "backends/cpu/backend.h"
#include "backends/cpu/loop/planner.h"
#include "backends/cpu/loop/stage.h"
#include "backends/cpu/storage.h"
#include "runtime/pool.h"

#include <tensor-glib/gtensor-runtime.h>

/* A tile has at most this many offsets, so that they stay in the first level of cache. */
#define TILE_OFFSETS 2048

/* About the elements that are worth handing to a thread. Where an offset serves a whole row, an
 * element costs far less, and that is counted in bytes. */
#define SHARED_LENGTH 8192
#define SHARED_SIZE 65536

/* Threads share a scatter of rows of such sizes by where those go, in blocks of 2^BLOCK_BITS bytes. Each
 * reads all the offsets, so a few threads are enough. */
#define SHORTEST_OWNED_ROW 256
#define LONGEST_OWNED_ROW 8192
#define BLOCK_BITS 14
#define MAX_OWNERS 8

/* A strided row of this many elements is worth a call to a kernel that packs it. */
#define SHORTEST_PACKED_ROW 16

/* The loop's operands are the output, the input and the offsets. @direct says which of the first
 * two is the direct array. With no kernel, the walk only checks indices. */
typedef struct
{
  GtLoop loop;
  GtIndirectMove kernel;
  /* If set, it takes the kernel's place and moves a row at a time. */
  GtPack pack;
  gint direct;
  /* NULL if there are offsets already. */
  const GtIndexing *indexing;
  GtStage indices;
  gint *has_bad_index;
  /* Of the target's blocks, which go in turn to @n_owners threads, the walk writes only @owner's. */
  gint n_owners;
  gint owner;
} Walk;

static void
walk_init (Walk *self,
           const GtJob *job,
           const GtArray *indices,
           GtIndirectMove kernel,
           gint direct,
           gint *has_bad_index)
{
  self->kernel = kernel;
  self->pack = NULL;
  self->direct = direct;
  self->indexing = job->parameters;
  self->indices = gt_stage_for (indices, GT_I64);
  self->has_bad_index = has_bad_index;
  self->n_owners = 1;
}

/* Once the loop is planned, sets @pack if the walk copies strided rows to packed ones. */
static void
choose_packing (Walk *self, GtType type)
{
  const GtIndexingKernels *kernels = &gt_cpu_kernels ()->indexing;
  const GtLoopAxis *columns = gt_loop_columns (&self->loop);
  gboolean copies = self->kernel == kernels->gather[type] || self->kernel == kernels->scatter[type];

  if (copies && columns->strides[2] == 0 && columns->length >= SHORTEST_PACKED_ROW
      && columns->strides[0] == gt_type_size (type) && columns->strides[1] != gt_type_size (type))
    self->pack = gt_cpu_kernels ()->loop.pack[type];
}

/* Gives the length of a tile that is worth handing to a thread. */
static gint64
cut_tiles (Walk *self, gint64 item_size)
{
  const GtLoopAxis *columns = gt_loop_columns (&self->loop);

  if (columns->strides[2] == 0)
    {
      gint64 length = SHARED_SIZE / item_size;

      gt_loop_cut (&self->loop, MIN (length / MAX (columns->length, 1), TILE_OFFSETS), length);
      return gt_loop_tile_length (&self->loop);
    }
  /* Rows that share their offsets go together, so that those are made once. That would change the
   * order of a scatter's sums if the rows had the same target. */
  if (gt_loop_rows (&self->loop)->strides[2] == 0 && gt_loop_rows (&self->loop)->strides[0] != 0)
    gt_loop_cut (&self->loop, SHARED_LENGTH / CLAMP (columns->length, 1, TILE_OFFSETS),
                 TILE_OFFSETS);
  else
    gt_loop_cut_wide (&self->loop, TILE_OFFSETS);
  return SHARED_LENGTH;
}

#define OFFSET(row) (*(const gint64 *) gt_grid_at (offsets, row, 0).data)

/* Moves @n_rows rows of the tile, from @first on. */
static void
move_rows (const Walk *self, const GtTile *tile, const GtGrid *offsets, gint64 first, gint64 n_rows)
{
  for (gint64 row = first; self->pack != NULL && row < first + n_rows; row++)
    {
      GtGrid ends[] = { gt_grid_at (&tile->operands[0], row, 0),
                        gt_grid_at (&tile->operands[1], row, 0) };

      ends[1 - self->direct].data += OFFSET (row);
      self->pack (ends[0].data, ends[1].data, ends[1].column_stride, tile->n_columns);
    }
  if (self->pack == NULL)
    self->kernel ((GtGrid[]){ gt_grid_at (&tile->operands[1 - self->direct], first, 0) },
                  (GtGrid[]){ gt_grid_at (offsets, first, 0) },
                  (GtGrid[]){ gt_grid_at (&tile->operands[self->direct], first, 0) }, n_rows,
                  tile->n_columns);
}

/* Scatters the tile's rows that go to the walk's own blocks. */
static void
scatter_own_rows (const Walk *self, const GtTile *tile, const GtGrid *offsets)
{
  guint16 rows[TILE_OFFSETS];
  gint64 later;
  gint64 n_own = 0;

  for (gint64 row = 0; row < tile->n_rows; row++)
    {
      rows[n_own] = (guint16) row;
      n_own += (OFFSET (row) >> BLOCK_BITS & (self->n_owners - 1)) == self->owner;
    }
  for (gint64 i = 0; i < n_own; i++)
    {
      /* NOLINTNEXTLINE(clang-analyzer-core.uninitialized.Assign): the first n_own are set. */
      later = rows[MIN (i + 3, n_own - 1)];
      for (gint64 line = 0; line < SHORTEST_OWNED_ROW; line += GT_CACHE_LINE)
        {
          __builtin_prefetch (gt_grid_at (&tile->operands[0], later, 0).data + OFFSET (later)
                              + line);
          __builtin_prefetch (gt_grid_at (&tile->operands[1], later, 0).data + line);
        }
      move_rows (self, tile, offsets, rows[i], 1);
    }
}

static void
walk_tiles (gint64 begin, gint64 end, gpointer data)
{
  const Walk *self = data;
  gint64 *offsets = (gint64 *) gt_cpu_scratch ();
  GtTileCursor cursor = { .n_alike = 0 };
  const GtTile *tile = &cursor.tile;
  GtStage stage = self->indices;

  stage.buffer = (gchar *) (offsets + TILE_OFFSETS);
  stage.spare = stage.buffer + TILE_OFFSETS * sizeof *offsets;
  for (gint64 index = begin; index < end && !gt_parallel_stops_at (index - begin); index++)
    {
      GtGrid by;

      gt_loop_advance (&self->loop, index, &cursor);
      by = tile->operands[2];
      if (self->indexing != NULL)
        {
          gint64 n_rows = by.row_stride != 0 ? tile->n_rows : 1;
          gint64 n_columns = by.column_stride != 0 ? tile->n_columns : 1;
          GtGrid row = gt_grid_transposed (by);
          const gint64 *indices = n_columns > 1 ? gt_stage_load (&stage, &by, n_rows, n_columns)
                                                : gt_stage_load (&stage, &row, 1, n_rows);

          if (!stage.kernels->indexing.scale_indices (offsets, indices, n_rows * n_columns,
                                                      self->indexing->length,
                                                      self->indexing->stride))
            {
              g_atomic_int_set (self->has_bad_index, TRUE);
              return;
            }
          by = (GtGrid){ (gchar *) offsets, n_rows > 1 ? n_columns * 8 : 0, n_columns > 1 ? 8 : 0 };
        }
      if (self->n_owners > 1)
        scatter_own_rows (self, tile, &by);
      else if (self->kernel != NULL)
        move_rows (self, tile, &by, 0, tile->n_rows);
    }
}

/* Walks @arrays in any order. FALSE if the call fails, or an index is out of range. */
static gboolean
walk_freely (GtCall *call, const GtJob *job, GtIndirectMove kernel, const GtArray *arrays)
{
  gint has_bad_index = FALSE;
  gint64 length;
  Walk self;

  walk_init (&self, job, &arrays[2], kernel, 0, &has_bad_index);
  gt_loop_init (&self.loop, arrays, 3, GT_EVERY_AXIS, GT_WALK_MEMORY);
  choose_packing (&self, arrays->type);
  length = cut_tiles (&self, gt_type_size (arrays->type));
  return gt_parallel_for (call, self.loop.n_tiles, length / gt_loop_tile_length (&self.loop),
                          walk_tiles, &self)
         && !has_bad_index;
}

gboolean
gt_cpu_gather (GtCall *call, const GtJob *job)
{
  return walk_freely (call, job, gt_cpu_kernels ()->indexing.gather[job->outputs->type],
                      GT_ARRAYS (*job->outputs, job->inputs[0], job->inputs[1]));
}

static void
store_offsets (
    const GtGrid *unused, const GtGrid *offsets, const GtGrid *out, gint64 n_rows, gint64 n_columns)
{
  gt_cpu_kernels ()->loop.move[GT_I64](out, offsets, n_rows, n_columns);
}

static void
add_offsets (
    const GtGrid *unused, const GtGrid *offsets, const GtGrid *out, gint64 n_rows, gint64 n_columns)
{
  static const gint64 zero = 0;

  gt_cpu_kernels ()->indexing.scatter_add[GT_I64](out, &(GtGrid){ (gchar *) &zero, 0, 0 }, offsets,
                                                  n_rows, n_columns);
}

gboolean
gt_cpu_offsets (GtCall *call, const GtJob *job)
{
  const GtIndexing *indexing = job->parameters;

  return walk_freely (call, job, indexing->adds ? add_offsets : store_offsets,
                      GT_ARRAYS (*job->outputs, *job->outputs, *job->inputs));
}

typedef struct
{
  Walk walk;
  /* Writes to different indices of this axis can't meet, since offsets move along other axes. */
  gint free_axis;
  gint64 item_size;
} Scatter;

static void
scatter_range (gint64 begin, gint64 end, gpointer data)
{
  const Scatter *self = data;
  Walk part = self->walk;
  GtLoopAxis *axis = &part.loop.axes[self->free_axis];

  for (gint i = 0; i < part.loop.n_operands; i++)
    part.loop.data[i] += begin * axis->strides[i];
  axis->length = end - begin;
  cut_tiles (&part, self->item_size);
  walk_tiles (0, part.loop.n_tiles, &part);
}

static void
scatter_as_owners (gint64 begin, gint64 end, gpointer data)
{
  Walk walk = *(const Walk *) data;

  for (walk.owner = (gint) begin; walk.owner < end; walk.owner++)
    walk_tiles (0, walk.loop.n_tiles, &walk);
}

/* A power of two, which is 1 unless the loop is over a list of rows of a middling size. */
static gint
count_owners (const GtLoop *loop, gint64 item_size)
{
  gint64 row_size = gt_loop_columns (loop)->length * item_size;
  gint64 n_owners =
      MIN (MIN (gtensor_get_n_threads (), MAX_OWNERS), loop->size / (SHARED_SIZE / item_size));

  if (n_owners < 2 || gt_loop_columns (loop)->strides[2] != 0
      || gt_loop_rows (loop)->strides[2] == 0 || loop->axes[0].strides[0] != 0
      || row_size < SHORTEST_OWNED_ROW || row_size > LONGEST_OWNED_ROW)
    return 1;
  return 1 << (g_bit_storage (n_owners) - 1);
}

static gboolean
scatter (GtCall *call, GtIndirectMove kernel, const GtJob *job)
{
  const GtArray *target = job->outputs;
  const GtArray *indices = &job->inputs[1];
  const GtIndexing *indexing = job->parameters;
  Scatter self = { .item_size = gt_type_size (target->type) };
  GtLoop *loop = &self.walk.loop;
  gint64 block_size = (gint64) target->storage->counted_size;
  gint64 length = 0;
  gint64 grain = G_MAXINT64;
  gint has_bad_index = FALSE;

  if (indexing != NULL && indexing->checks_first
      && !walk_freely (call, job, NULL, GT_ARRAYS (*indices, *indices, *indices)))
    return FALSE;
  walk_init (&self.walk, job, indices, kernel, 1, &has_bad_index);
  gt_loop_init (loop, (GtArray[]){ *target, job->inputs[0], job->inputs[1] }, 3, GT_EVERY_AXIS,
                GT_WALK_ROW_MAJOR);
  if (loop->size == 0)
    return TRUE;
  choose_packing (&self.walk, target->type);
  /* With a write for every cache line, few of the target's pages would be left untouched. */
  if (loop->size >= block_size / 64)
    gt_populate (call, target->storage->data, block_size);
  self.walk.n_owners = count_owners (loop, self.item_size);
  if (self.walk.n_owners > 1)
    {
      cut_tiles (&self.walk, self.item_size);
      return gt_parallel_for (call, self.walk.n_owners, 1, scatter_as_owners, &self.walk)
             && !has_bad_index;
    }
  for (gint axis = 0; axis < loop->rank; axis++)
    if (loop->axes[axis].strides[0] != 0 && loop->axes[axis].length > length)
      {
        self.free_axis = axis;
        length = loop->axes[axis].length;
        /* Threads that write within a few cache lines of each other only get in the way. */
        grain = MAX (gt_divide_up (SHARED_LENGTH, loop->size / length),
                     gt_divide_up (1024, ABS (loop->axes[axis].strides[0])));
      }
  /* Rows that move whole are cut into no more pieces than there are threads. */
  if (length > 0 && self.free_axis == loop->column_axis && gt_loop_columns (loop)->strides[2] == 0)
    grain = MAX (grain,
                 MIN (gt_round_up (gt_divide_up (length, gtensor_get_n_threads ()), GT_SHORT_AXIS),
                      SHARED_SIZE / self.item_size));
  return gt_parallel_for (call, loop->axes[self.free_axis].length, grain, scatter_range, &self)
         && !has_bad_index;
}

gboolean
gt_cpu_scatter (GtCall *call, const GtJob *job)
{
  return scatter (call, gt_cpu_kernels ()->indexing.scatter[job->inputs->type], job);
}

gboolean
gt_cpu_scatter_add (GtCall *call, const GtJob *job)
{
  return scatter (call, gt_cpu_kernels ()->indexing.scatter_add[job->inputs->type], job);
}
