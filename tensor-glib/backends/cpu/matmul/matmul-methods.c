/* The methods that compute one block of a matrix product on one thread (see matmul.h). Each packs
 * what its kernel can't read in place. */

#include "backends/cpu/matmul/matmul.h"
#include "backends/cpu/storage.h"
#include "runtime/pool.h"

#include <string.h>

#define AREA_SIZE (GT_BLOCK_DEPTH * GT_BLOCK_ROW_SIZE)
/* Along its rows, b is packed this many whole rows at a time, to keep the prefetcher going. */
#define SPREAD_HEIGHT 16
/* A matrix a of up to this size stays in cache, and needs no prefetching. */
#define CACHED_SIZE (2 * AREA_SIZE)

/* The block of b in this thread's scratch memory. */
typedef struct
{
  guint64 round;
  const gchar *source;
  gint64 n;
  gboolean has_pairs;
} Packed;

/* Lays a block of b out as panels, one after another, with zeros to fill the last. */
static void
pack_panels (const GtMatmul *self, gchar *to, GtGrid b, gint64 depth, gint64 n)
{
  gint64 width = self->kernels->panel_width;
  gint64 pitch = width * self->size;

  if (b.column_stride == gt_type_size (self->b.stored))
    {
      for (gint64 row = 0; row < depth; row += SPREAD_HEIGHT)
        {
          gint64 height = MIN (SPREAD_HEIGHT, depth - row);
          GtGrid rows = gt_matmul_as_rows (&self->b, GT_AREA_A, gt_grid_at (&b, row, 0), height, n);

          self->kernels->spread (to + row * pitch, depth, &rows, height, n);
        }
      return;
    }
  if (n % width != 0)
    memset (to + n / width * depth * pitch, 0, depth * pitch);
  for (gint64 column = 0; column < n; column += width)
    gt_matmul_pack (&self->b, to + column / width * depth * pitch, pitch,
                    gt_grid_at (&b, 0, column), depth, MIN (width, n - column));
}

/* Packs the columns of @part's b from @column on, unless this thread has them packed already. Gives
 * whether they are also there as pairs of 16-bit values. */
static gboolean
prepare_b (const GtMatmul *self, const GtProduct *part, gint64 column)
{
  static _Thread_local Packed packed;
  GtGrid b = gt_grid_at (&part->b, 0, column);
  gint64 n = part->n - column;

  if (n == 0)
    return FALSE;
  if (self->round == 0 || packed.round != self->round || packed.source != b.data || packed.n != n)
    {
      pack_panels (self, gt_matmul_area (GT_AREA_B), b, part->k, n);
      packed = (Packed){ self->round, b.data, n,
                         self->may_pair
                             && self->kernels->pair_b (gt_matmul_area (GT_AREA_PAIRS),
                                                       gt_matmul_area (GT_AREA_B), part->k, n) };
    }
  return packed.has_pairs;
}

/* Runs @kernel across @n columns, from where @part and @series stand, and moves those along. */
GT_INLINE void
multiply_across (
    const GtMatmul *self, GtPanelKernel kernel, GtProduct *part, GtSeries *series, gint64 n)
{
  gint64 width = self->kernels->panel_width;

  for (; n > 0; n -= series->length * width)
    {
      part->n = MIN (width, n);
      /* A few rows all take one panel before the next. */
      series->length = self->order != GT_BY_PANELS && n > width ? n / width : 1;
      kernel (part, series);
      part->b.data = gt_offset_address (part->b.data, series->length * series->b_step);
      part->c.data = gt_offset_address (part->c.data, series->length * series->c_step);
      series->next_a.data =
          gt_offset_address (series->next_a.data, series->length * series->prefetch_size);
    }
}

/* Gives the block of a as pairs of 16-bit values, or no data if some value doesn't fit. */
static GtGrid
pair_a (const GtMatmul *self, const GtProduct *block)
{
  GtGrid pairs =
      gt_packed_grid (gt_matmul_area (GT_AREA_PAIRS_OF_A), self->size, (block->k + 1) / 2);
  GtStage stage = self->a;
  GtGrid rows;

  if (stage.computed == GT_F32)
    stage.computed = GT_BF16;
  rows = gt_matmul_as_rows (&stage, GT_AREA_A, block->a, block->m, block->k);
  return self->kernels->pair_a (&pairs, &rows, block->m, block->k) ? pairs : (GtGrid){ 0 };
}

/* Multiplies at most GT_BLOCK_HEIGHT rows of a by a block of b. The first @n_in_place columns of b
 * are read where they lie, and the rest have been packed. */
static void
multiply_block_of_a (const GtMatmul *self,
                     const GtProduct *block,
                     gint64 n_in_place,
                     gboolean has_pairs)
{
  gboolean prefetches = self->order == GT_BY_MICRO_PANELS
                        && block->a.column_stride == gt_type_size (self->a.stored)
                        && self->whole.m * self->whole.k > CACHED_SIZE / self->size;
  GtGrid a = has_pairs ? pair_a (self, block) : (GtGrid){ 0 };
  GtPanelKernel kernel = self->kernels->panel;
  gint64 width = self->kernels->panel_width;
  GtSeries series = { .c_step = width * self->size, .next_a = block->a };
  gchar *panels = gt_matmul_area (GT_AREA_B);
  GtProduct part = *block;
  /* How many rows ahead to prefetch. Where a is copied, a whole block of it is needed at once. */
  gint64 rows_ahead;

  if (a.data != NULL)
    {
      kernel = self->kernels->panel_of_pairs;
      panels = gt_matmul_area (GT_AREA_PAIRS);
      part.k = (block->k + 1) / 2;
    }
  else
    a = gt_matmul_as_rows (&self->a, GT_AREA_A, block->a, block->m, block->k);
  rows_ahead = a.data == block->a.data ? GT_PANEL_HEIGHT : block->m;
  /* The next rows of a are asked for a share at a time, so that the arithmetic hides their wait. */
  if (prefetches)
    series.prefetch_size =
        (block->k * block->a.column_stride - 1) / ((block->n - 1) / width + 1) + 1;
  for (gint64 row = 0; row < block->m; row += part.m)
    {
      gboolean takes_rest =
          self->order != GT_BY_MICRO_PANELS || block->m - row <= GT_PANEL_HEIGHT + 2;

      part.m = takes_rest ? block->m - row : GT_PANEL_HEIGHT;
      part.a = gt_grid_at (&a, row, 0);
      series.next_a.data =
          gt_offset_address (block->a.data, (row + rows_ahead) * block->a.row_stride);
      part.c = gt_grid_at (&block->c, row, 0);

      part.b = block->b;
      series.b_step = width * self->size;
      multiply_across (self, kernel, &part, &series, n_in_place);

      part.b = (GtGrid){ panels, width * self->size, self->size };
      series.b_step = part.k * width * self->size;
      multiply_across (self, kernel, &part, &series, block->n - n_in_place);
    }
}

void
gt_multiply_panels (const GtMatmul *self, const GtProduct *block)
{
  gint64 n_in_place = self->reads_b_in_place ? block->n : 0;
  GtProduct part = *block;
  gint64 n_steps = 0;

  /* The kernel reads whole vectors, so a ragged last panel is always packed. */
  if (n_in_place % self->kernels->vector_width != 0)
    n_in_place -= n_in_place % self->kernels->panel_width;
  for (gint64 k = 0; k < block->k; k += self->depth)
    {
      gboolean has_pairs;

      part.k = MIN (self->depth, block->k - k);
      part.b = gt_grid_at (&block->b, k, 0);
      part.accumulates = block->accumulates || k > 0;
      has_pairs = prepare_b (self, &part, n_in_place);
      for (gint64 top = 0; top < block->m; top += GT_BLOCK_HEIGHT)
        {
          if (gt_parallel_stops_at (n_steps++))
            return;
          part.m = MIN (GT_BLOCK_HEIGHT, block->m - top);
          part.a = gt_grid_at (&block->a, top, k);
          part.c = gt_grid_at (&block->c, top, 0);
          multiply_block_of_a (self, &part, n_in_place, has_pairs);
        }
    }
}

void
gt_multiply_dots (const GtMatmul *self, const GtProduct *block)
{
  gint64 run = MIN (GT_VECTOR_RUN / MIN (block->n, 2), AREA_SIZE / self->size / block->n);
  GtProduct part = *block;
  gint64 n_steps = 0;

  /* Converting a matrix would take longer than multiplying it by one vector. */
  if (self->whole.n == 1 && self->a.stored == GT_BF16 && self->b.stored == GT_BF16
      && block->a.column_stride == gt_type_size (GT_BF16))
    {
      part.m = 1;
      gt_multiply_inner (self, &part,
                         &(GtSeries){ .length = block->m,
                                      .a_step = block->a.row_stride,
                                      .c_step = block->c.row_stride });
      return;
    }
  for (gint64 k = 0; k < block->k; k += run)
    {
      gint64 height;

      part.k = MIN (run, block->k - k);
      part.accumulates = k > 0;
      part.b = gt_grid_transposed (gt_matmul_as_rows (
          &self->b, GT_AREA_B, gt_grid_transposed (gt_grid_at (&block->b, k, 0)), part.n, part.k));
      height = GT_VECTOR_RUN / part.k * GT_DOT_HEIGHT;
      for (gint64 row = 0; row < block->m; row += height)
        {
          if (gt_parallel_stops_at (n_steps++))
            return;
          part.m = MIN (height, block->m - row);
          part.a = gt_matmul_as_rows (&self->a, GT_AREA_A, gt_grid_at (&block->a, row, k), part.m,
                                      part.k);
          part.c = gt_grid_at (&block->c, row, 0);
          self->kernels->dots (&part);
        }
    }
}

void
gt_multiply_rows (const GtMatmul *self, const GtProduct *block)
{
  /* A multiple of the kernel's 8 rows, so that the width doesn't change how terms are grouped. */
  gint64 depth = gt_stage_is_direct (&self->b, block->b.column_stride)
                     ? GT_VECTOR_RUN
                     : MAX (GT_VECTOR_RUN / block->n / 8, 1) * 8;
  GtProduct part = *block;

  /* The sums are updated again and again, which is costly in a line that another thread writes. */
  part.c.data = gt_matmul_area (GT_AREA_SUMS);
  for (gint64 k = 0; k < block->k && (k == 0 || !gt_parallel_is_stopping ()); k += depth)
    {
      part.k = MIN (depth, block->k - k);
      part.accumulates = k > 0;
      part.a = gt_matmul_as_rows (&self->a, GT_AREA_A, gt_grid_at (&block->a, 0, k), 1, part.k);
      part.b =
          gt_matmul_as_rows (&self->b, GT_AREA_B, gt_grid_at (&block->b, k, 0), part.k, block->n);
      self->kernels->combine_rows (&part);
    }
  memcpy (block->c.data, part.c.data, block->n * self->size);
}
