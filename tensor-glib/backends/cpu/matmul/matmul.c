/* Plans a matrix product: chooses a method, and cuts the results into blocks. A task is a block, or
 * the same block of a few small results, and needs nothing from any other task. */

#include "backends/cpu/matmul/matmul.h"

#include "backends/cpu/backend.h"
#include "backends/cpu/loop/planner.h"
#include "backends/cpu/storage.h"
#include "runtime/pool.h"

#include <stdatomic.h>
#include <tensor-glib/gtensor-runtime.h>

/* With up to this many rows of a, b is read once, and this many of its rows at a time. */
#define FEW_ROWS 16
#define SHALLOW_DEPTH 64
/* A block of b of this size stays in L1. */
#define SMALL_SIZE 32768
/* A matrix by a vector counts as small up to this depth. */
#define SHORT_DEPTH 32
/* With fewer inner products side by side than this, each is faster to pack and take by itself. */
#define FEWEST_INTERLEAVED 4
/* How far down a panel the kernel prefetches. */
#define PREFETCH_ROWS 8
/* The multiplications that are worth handing to a thread, and waiting for all the threads after. */
#define TASK_WORK ((gint64) 1 << 17)
#define ROUND_WORK ((gint64) 1 << 20)
/* The tasks for each thread, where more of them repeat no work. */
#define MANY_TASKS 8

typedef struct
{
  GtMatmul matmul;
  gboolean is_swapped;
  /* Unless NULL, this takes the place of the method, and a task is a series of whole products. */
  GtSeriesMethod series_method;
  /* The size of a task's block, and how many of those there are down and across a row block. */
  gint64 height;
  gint64 width;
  gint64 n_down;
  gint64 n_across;
  /* A result is cut into row blocks of its full width, mostly one for each thread. Tasks are
   * numbered down a row block, then across it, and then on to the next. */
  gint64 row_block_height;
  gint64 n_row_blocks;
  /* The terms that one round of tasks adds. */
  gint64 first_term;
  gint64 n_terms;
  /* Over c, a and b. */
  GtLoop batch;
} Plan;

/* Computes the block at @top and @left of each result in @matrices. */
GT_INLINE void
multiply_matrices (
    const Plan *self, GtProduct *block, const GtTile *matrices, gint64 top, gint64 left)
{
  const GtGrid *c = &matrices->operands[0];
  const GtGrid *a = &matrices->operands[1 + self->is_swapped];
  const GtGrid *b = &matrices->operands[2 - self->is_swapped];

  for (gint64 i = 0; i < matrices->n_columns; i++)
    {
      block->c.data = gt_grid_at (c, 0, i).data;
      block->a.data = gt_grid_at (a, 0, i).data;
      block->b.data = gt_grid_at (b, 0, i).data;
      block->c.data = gt_grid_at (&block->c, top, left).data;
      block->a.data = gt_grid_at (&block->a, top, self->first_term).data;
      block->b.data = gt_grid_at (&block->b, self->first_term, left).data;
      self->matmul.method (&self->matmul, block);
    }
}

static void
run_series (gint64 begin, gint64 end, gpointer data)
{
  const Plan *self = data;
  GtProduct first = self->matmul.whole;
  GtTileCursor cursor = { 0 };
  const GtGrid *operands = cursor.tile.operands;

  for (gint64 task = begin; task < end; task++)
    {
      gt_loop_advance (&self->batch, task, &cursor);
      first.c.data = operands[0].data;
      first.a.data = operands[1].data;
      first.b.data = operands[2].data;
      self->series_method (&self->matmul, &first,
                           &(GtSeries){ .length = cursor.tile.n_columns,
                                        .a_step = operands[1].column_stride,
                                        .b_step = operands[2].column_stride,
                                        .c_step = operands[0].column_stride });
    }
}

static void
run_tasks (gint64 begin, gint64 end, gpointer data)
{
  const Plan *self = data;

  /* Another core has just written the plan, and its lines come sooner together. */
  for (gsize i = 0; i < G_STRUCT_OFFSET (Plan, batch.axes[2]); i += GT_ALIGNMENT)
    __builtin_prefetch ((const gchar *) self + i);
  __builtin_prefetch (&self->batch.n_tiles);
  for (gint64 task = begin; task < end; task++)
    {
      gint64 row_block = task / self->n_down / self->n_across;
      gint64 first_row = row_block % self->n_row_blocks * self->row_block_height;
      gint64 top = first_row + task % self->n_down * self->height;
      gint64 left = task / self->n_down % self->n_across * self->width;
      GtProduct block = self->matmul.whole;
      GtTile matrices;

      gt_loop_get_tile (&self->batch, row_block / self->n_row_blocks, &matrices);
      block.m = MIN (self->height, MIN (block.m, first_row + self->row_block_height) - top);
      block.n = MIN (self->width, block.n - left);
      block.k = MIN (self->n_terms, block.k - self->first_term);
      block.accumulates = self->first_term > 0;
      if (block.m > 0)
        multiply_matrices (self, &block, &matrices, top, left);
    }
}

/* Computes the transposed product instead. */
static void
swap_operands (Plan *self)
{
  GtMatmul *matmul = &self->matmul;
  GtProduct p = matmul->whole;
  GtStage a = matmul->a;

  matmul->whole = (GtProduct){ .a = gt_grid_transposed (p.b),
                               .b = gt_grid_transposed (p.a),
                               .c = gt_grid_transposed (p.c),
                               .m = p.n,
                               .n = p.m,
                               .k = p.k };
  matmul->a = matmul->b;
  matmul->b = a;
  self->is_swapped = !self->is_swapped;
}

/* Packing b pays when it spares cache misses for many rows of a, or lets terms go in pairs. Only
 * the depth affects the result, so the rest may depend on the number of threads. */
static void
choose_packing (GtMatmul *self, gint64 n_threads)
{
  GtProduct *p = &self->whole;
  gint64 pitch = ABS (p->b.row_stride);

  self->may_pair =
      self->kernels->pair_b != NULL && p->m > FEW_ROWS && p->k >= 16
      && (self->a.computed != GT_F32 || (self->a.stored == GT_BF16 && self->b.stored == GT_BF16));
  self->method = gt_multiply_panels;
  self->depth = gt_divide_up (p->k, gt_divide_up (p->k, GT_BLOCK_DEPTH));
  self->order = GT_BY_MICRO_PANELS;
  p->prefetch_distance = PREFETCH_ROWS * self->kernels->panel_width * self->size;
  if (self->may_pair || !gt_stage_is_direct (&self->b, p->b.column_stride))
    return;

  if (pitch <= SMALL_SIZE / self->depth)
    {
      self->reads_b_in_place = TRUE;
      self->order = GT_BY_BLOCKS;
    }
  else if (p->m <= FEW_ROWS)
    {
      self->reads_b_in_place = TRUE;
      self->order = GT_BY_PANELS;
      self->depth = SHALLOW_DEPTH;
      p->prefetch_distance = 2 * self->kernels->panel_width * self->size;
    }
  /* Narrow rows of whole lines spread evenly over L2 as they are. */
  else if (pitch <= GT_BLOCK_ROW_SIZE && pitch % GT_ALIGNMENT == 0
           && p->m <= 2 * GT_BLOCK_HEIGHT * n_threads)
    {
      self->reads_b_in_place = TRUE;
      p->prefetch_distance = PREFETCH_ROWS * p->b.row_stride;
    }
}

/* Whether @n_vectors are few enough to be dotted with long rows, each of which ends in a sum across
 * a register. That spares a transposition, or the idle lanes of a narrow panel. */
static gboolean
suits_dots (const GtMatmul *self, const GtStage *matrix, gint64 stride, gint64 n_vectors)
{
  return stride == gt_type_size (matrix->stored) && n_vectors <= GT_MAX_VECTORS
         && n_vectors * self->kernels->vector_width <= self->whole.k;
}

static void
choose_method (Plan *self, gint64 n_threads)
{
  GtMatmul *matmul = &self->matmul;
  const GtProduct *p = &matmul->whole;

  matmul->method = gt_multiply_dots;
  if (p->m == 1 || p->n == 1)
    {
      if (p->n > 1)
        swap_operands (self);
      if (p->m >= GT_SHORT_AXIS
          && (p->k < GT_SHORT_AXIS || ABS (p->a.row_stride) < ABS (p->a.column_stride)))
        {
          swap_operands (self);
          matmul->method = gt_multiply_rows;
        }
    }
  else if (p->m <= p->n && suits_dots (matmul, &matmul->b, p->b.row_stride, p->m))
    swap_operands (self);
  else if (!suits_dots (matmul, &matmul->a, p->a.column_stride, 2 * p->n)
           || 4 * p->n > 3 * gt_round_up (p->n, matmul->kernels->panel_width))
    choose_packing (matmul, gt_divide_up (n_threads, self->batch.n_tiles));
}

/* Whether the inner products of a batch lie closer to one another than their own terms do. */
static gboolean
are_interleaved (const Plan *self, const GtLoopAxis *series)
{
  const GtProduct *p = &self->matmul.whole;

  return series->length >= FEWEST_INTERLEAVED
         && ABS (series->strides[1]) + ABS (series->strides[2])
                < ABS (p->a.column_stride) + ABS (p->b.row_stride);
}

/* Where products are best taken a series at a time, sets that method and cuts the batch. */
static gboolean
choose_series (Plan *self, gint64 n_threads)
{
  const GtProduct *p = &self->matmul.whole;
  gint64 width = self->matmul.kernels->vector_width;
  GtLoopAxis *last = &self->batch.axes[self->batch.rank - 1];
  gint64 length;

  /* The last axis of a batch may count the pieces of long vectors, which lie far apart. */
  if (p->m == 1 && p->n == 1 && !are_interleaved (self, last) && are_interleaved (self, last - 1))
    {
      const GtLoopAxis pieces = *last;

      *last = last[-1];
      last[-1] = pieces;
    }
  if (p->m == 1 && p->n == 1 && are_interleaved (self, last))
    {
      /* Rows are read fastest in long runs, so each thread takes as few strips as it can. */
      length = gt_loop_columns (&self->batch)->length;
      length = gt_divide_up (length, gt_round_up (gt_divide_up (length, GT_VECTOR_RUN), n_threads));
      length = MIN (gt_round_up (MAX (length, TASK_WORK / 8 / p->k), 16), GT_VECTOR_RUN);
      self->series_method = gt_multiply_across;
    }
  else if (p->m == 1 && p->n == 1)
    {
      length = TASK_WORK / 8 / (p->k + width);
      self->series_method = gt_multiply_inner;
    }
  else if (p->m <= GT_BLOCK_HEIGHT && p->n <= 2 * width
           && p->k <= (p->n > 1 ? GT_BLOCK_DEPTH : SHORT_DEPTH))
    {
      length = 2 * TASK_WORK / ((p->m + 2) * (p->k + 2) * gt_round_up (p->n, width));
      self->series_method = gt_multiply_small;
    }
  else
    return FALSE;
  gt_loop_cut (&self->batch, 1, MAX (length, 1));
  return TRUE;
}

/* A batch of matrices times one matrix is one tall product, if their rows follow on evenly. */
static void
merge_batch_into_rows (Plan *self)
{
  GtLoopAxis *inner = &self->batch.axes[self->batch.rank - 1];
  GtProduct *p = &self->matmul.whole;

  if (p->m == 1)
    p->a.row_stride = inner->strides[1];
  if (inner->strides[2] == 0 && inner->strides[1] == p->m * p->a.row_stride)
    {
      p->m *= inner->length;
      inner->length = 1;
    }
}

static void
cut_across (Plan *self, gint64 n_across)
{
  const GtProduct *p = &self->matmul.whole;

  self->width = gt_round_up (gt_divide_up (p->n, n_across), self->matmul.kernels->panel_width);
  self->n_across = gt_divide_up (p->n, self->width);
}

static void
cut_down (Plan *self, gint64 n_row_blocks, gint64 n_down, gint64 unit)
{
  self->row_block_height = gt_round_up (gt_divide_up (self->matmul.whole.m, n_row_blocks), 2);
  self->n_row_blocks = gt_divide_up (self->matmul.whole.m, self->row_block_height);
  self->height = gt_round_up (gt_divide_up (self->row_block_height, n_down), unit);
  self->n_down = gt_divide_up (self->row_block_height, self->height);
}

/* Whether packing b transposes it. With few rows, it is then better to give each thread its own
 * columns. They share the transposing, and if b is a layer's weight, each finds in its own cache
 * the part that it has just updated. */
static gboolean
transposes_b (const GtMatmul *self)
{
  return ABS (self->whole.b.row_stride) < ABS (self->whole.b.column_stride);
}

/* The fewest rows that are worth giving to a thread. Threads that write the same rows of c prefetch
 * one another's cache lines, which is costly. But threads with rows of their own must each read all
 * of b. */
static gint64
least_height (const GtMatmul *self)
{
  if (transposes_b (self))
    return 2 * GT_BLOCK_HEIGHT;
  return self->reads_b_in_place ? FEW_ROWS : GT_BLOCK_HEIGHT;
}

/* One row block for each thread, unless they would be too low and the columns can be shared
 * instead. */
static gint64
count_row_blocks (const GtMatmul *self, gint64 n_threads)
{
  gint64 most_across = self->whole.n / (4 * self->kernels->panel_width);

  for (gint64 n = n_threads; n > 1; n--)
    if ((self->whole.m / n >= least_height (self) && n_threads % n == 0)
        || n_threads / n >= most_across)
      return n;
  return 1;
}

/* Threads seldom run equally fast, and only small tasks let one help another. So the terms are added
 * in rounds of one block's depth, in which a thread packs b once for many low blocks. */
static gboolean
cut_into_rounds (Plan *self, gint64 n_threads)
{
  const GtMatmul *matmul = &self->matmul;
  const GtProduct *p = &matmul->whole;
  gint64 n_across = gt_divide_up (p->n, GT_BLOCK_ROW_SIZE / matmul->size);
  gint64 n_sharers = gt_divide_up (n_threads, self->batch.n_tiles);
  gint64 n_row_blocks;
  gboolean is_a_direct = gt_stage_is_direct (&matmul->a, p->a.column_stride);

  if (matmul->order != GT_BY_MICRO_PANELS || n_threads == 1 || self->batch.n_tiles >= 4 * n_threads
      || p->m < (transposes_b (matmul) ? 2 * least_height (matmul) : GT_BLOCK_HEIGHT)
      || p->m * p->n < ROUND_WORK * n_threads / matmul->depth)
    return FALSE;

  n_row_blocks = count_row_blocks (matmul, n_sharers);
  cut_across (self, MAX (n_across, n_sharers / n_row_blocks));
  cut_down (self, n_row_blocks,
            MAX (gt_divide_up (p->m, n_row_blocks * GT_BLOCK_HEIGHT),
                 gt_divide_up (MANY_TASKS * n_sharers, n_row_blocks * self->n_across)),
            is_a_direct ? GT_PANEL_HEIGHT : 4 * GT_PANEL_HEIGHT);
  self->n_terms = matmul->depth;
  return TRUE;
}

/* Cuts the result for a single round. Gives the work in a task, in multiplications, which count for
 * more where memory holds them back. */
static gint64
cut_into_tasks (Plan *self, gint64 n_threads)
{
  const GtMatmul *matmul = &self->matmul;
  const GtProduct *p = &matmul->whole;
  gboolean has_dots = matmul->method == gt_multiply_dots;
  gboolean has_panels = matmul->method == gt_multiply_panels;
  gint64 cost = MIN (p->k, TASK_WORK) * (has_panels ? 1 : has_dots ? MAX (8 / p->n, 1) : 8);
  /* Narrow strips of a matrix that is read once would waste the prefetcher. */
  gboolean streams_b = matmul->method == gt_multiply_rows || (has_panels && p->m <= FEW_ROWS);
  gint64 per_thread = streams_b                             ? 1
                      : matmul->order != GT_BY_MICRO_PANELS ? MANY_TASKS
                      : transposes_b (matmul)               ? 2
                                                            : 1;
  gint64 wanted =
      MIN (gt_divide_up (n_threads > 1 ? per_thread * n_threads : 1, self->batch.n_tiles),
           MAX (p->m * p->n / MAX (TASK_WORK / cost, 1), 1));
  gint64 n_across =
      gt_divide_up (p->n, has_panels && !matmul->reads_b_in_place ? GT_BLOCK_ROW_SIZE / matmul->size
                                                                  : GT_VECTOR_RUN);
  gint64 most_down = MAX (p->m / least_height (matmul), 1);
  /* Blocks are made of whole tiles, unless that would leave a few rows ill shared. */
  gint64 tile_height = has_dots ? GT_DOT_HEIGHT : GT_PANEL_HEIGHT;
  gint64 n_down;

  while (!has_dots && n_across * most_down < wanted
         && n_across < p->n / matmul->kernels->panel_width)
    n_across++;
  cut_across (self, n_across);
  n_down = gt_divide_up (wanted, self->n_across);
  if (wanted > 1 && self->n_across * n_down % n_threads != 0 && self->n_across < 4 * n_threads)
    n_down++;
  cut_down (self, 1, n_down, p->m > MANY_TASKS * tile_height * n_threads ? tile_height : 1);
  self->n_terms = p->k;
  return MIN (MIN (self->height, p->m) * MIN (self->width, p->n), TASK_WORK) * cost + 256;
}

static GtGrid
last_axes (const GtArray *array)
{
  return (GtGrid){ NULL, gt_array_broadcast_stride (array, array->rank, array->rank - 2),
                   gt_array_broadcast_stride (array, array->rank, array->rank - 1) };
}

gboolean
gt_cpu_matmul (GtCall *call, const GtJob *job)
{
  const GtArray *a = &job->inputs[0];
  const GtArray *b = &job->inputs[1];
  const GtArray *out = job->outputs;
  static _Atomic guint64 n_rounds;
  gint64 n_threads = gtensor_get_n_threads ();
  gint64 n = out->shape[out->rank - 1];
  gint64 size = gt_type_size (out->type);
  gint64 grain = 1;
  gboolean has_rounds;
  Plan self;

  self.matmul = (GtMatmul){ .kernels = gt_cpu_kernels ()->matmul.multipliers[out->type],
                            .size = size,
                            .a = gt_matmul_stage_for (a, out->type),
                            .b = gt_matmul_stage_for (b, out->type),
                            .whole = { .a = last_axes (a),
                                       .b = last_axes (b),
                                       .c = { NULL, n * size, size },
                                       .m = out->shape[out->rank - 2],
                                       .n = n,
                                       .k = a->shape[a->rank - 1] } };
  self.is_swapped = FALSE;
  if (self.matmul.whole.k == 0)
    return gt_cpu_copy (
        call,
        &(GtJob){ "copy", out,
                  &(GtArray){ &(GtStorage){ .data = (gchar *) &(GtElement){ .complex128 = 0 } },
                              .type = out->type },
                  NULL });

  gt_loop_init (&self.batch, (GtArray[]){ *out, *a, *b }, 3, GT_FIRST_AXES (out->rank - 2),
                GT_WALK_ROW_MAJOR);
  merge_batch_into_rows (&self);
  if (choose_series (&self, n_threads))
    return gt_parallel_for (call, self.batch.n_tiles, 1, run_series, &self);
  gt_loop_cut (&self.batch, 1, 1);
  choose_method (&self, n_threads);
  has_rounds = cut_into_rounds (&self, n_threads);
  if (!has_rounds)
    {
      gint64 work = cut_into_tasks (&self, n_threads);

      /* A task takes as many small matrices as make it worthwhile. */
      gt_loop_cut (&self.batch, 1, MAX (TASK_WORK / work, 1));
      grain = MAX (TASK_WORK / (work * gt_loop_tile_length (&self.batch)), 1);
    }
  for (self.first_term = 0; self.first_term < self.matmul.whole.k; self.first_term += self.n_terms)
    {
      self.matmul.round = has_rounds ? ++n_rounds : 0;
      if (!gt_parallel_for (call,
                            self.batch.n_tiles * self.n_row_blocks * self.n_down * self.n_across,
                            grain, run_tasks, &self))
        return FALSE;
    }
  return TRUE;
}

void
gt_cpu_subtract_product (GtType type, const GtProduct *product)
{
  GtStage stage = gt_direct_stage (type);
  GtMatmul self = { .kernels = stage.kernels->matmul.multipliers[type],
                    .size = gt_type_size (type),
                    .a = stage,
                    .b = stage,
                    .whole = *product };
  gint64 width = GT_BLOCK_ROW_SIZE / self.size;

  if (product->m == 0 || product->k == 0)
    return;
  self.whole.accumulates = self.whole.negates = TRUE;
  choose_packing (&self, 1);
  for (gint64 left = 0; left < product->n && !gt_parallel_stops_at (left / width); left += width)
    {
      GtProduct block = self.whole;

      block.b = gt_grid_at (&product->b, 0, left);
      block.c = gt_grid_at (&product->c, 0, left);
      block.n = MIN (width, product->n - left);
      self.method (&self, &block);
    }
}
