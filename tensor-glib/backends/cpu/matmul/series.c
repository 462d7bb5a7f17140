/* The methods that compute a series of small products on one thread (see matmul.h). Setting up for each
 * would take longer than its arithmetic, so the kernels take many at once, and so does any packing. */

#include "backends/cpu/matmul/matmul.h"
#include "runtime/pool.h"

#include <string.h>

/* What is packed at once should stay in L1. */
#define PACKED_SIZE ((gint64) 16384)

/* A series of an operand's matrices. */
typedef struct
{
  GtGrid first;
  gint64 step;
} Matrices;

/* Whether rows or columns of elements of @size fill the matrix with no gaps. */
static gboolean
is_dense (const GtGrid *matrix, gint64 n_rows, gint64 n_columns, gint64 size)
{
  return ((n_columns == 1 || matrix->column_stride == size)
          && (n_rows == 1 || matrix->row_stride == n_columns * size))
         || (matrix->row_stride == size
             && (n_columns == 1 || matrix->column_stride == n_rows * size));
}

/* Copies matrices to @area in the type to compute in, with packed rows or packed columns. */
static Matrices
convert (const GtStage *operand, GtArea area, Matrices from, const gint64 shape[3])
{
  gint64 stored_size = gt_type_size (operand->stored);
  gint64 size = gt_type_size (operand->computed);
  gint64 n_elements = shape[1] * shape[2];
  gint64 length = from.step != 0 ? shape[0] : 1;
  Matrices to = { gt_packed_grid (gt_matmul_area (area), size, shape[2]),
                  from.step != 0 ? n_elements * size : 0 };

  if (n_elements <= GT_VECTOR_RUN && is_dense (&from.first, shape[1], shape[2], stored_size))
    {
      if (shape[2] > 1 && from.first.column_stride != stored_size)
        to.first = gt_grid_transposed (gt_packed_grid (to.first.data, size, shape[1]));
      if (from.step == n_elements * stored_size && length * n_elements <= GT_VECTOR_RUN)
        {
          n_elements *= length;
          length = 1;
        }
      gt_matmul_pack (operand, to.first.data, n_elements * size,
                      (GtGrid){ from.first.data, from.step, stored_size }, length, n_elements);
    }
  else if (from.step == shape[1] * from.first.row_stride)
    gt_matmul_pack (operand, to.first.data, to.first.row_stride, from.first, length * shape[1],
                    shape[2]);
  else
    for (gint64 i = 0; i < length; i++)
      gt_matmul_pack (operand, to.first.data + i * to.step, to.first.row_stride,
                      (GtGrid){ from.first.data + i * from.step, from.first.row_stride,
                                from.first.column_stride },
                      shape[1], shape[2]);
  return to;
}

static Matrices
skip (GtGrid first, gint64 step, gint64 n)
{
  first.data += n * step;
  return (Matrices){ first, step };
}

void
gt_multiply_small (const GtMatmul *self, const GtProduct *first, const GtSeries *series)
{
  gint64 pitch = 2 * self->kernels->vector_width * self->size;
  gboolean is_a_direct = gt_stage_is_direct (&self->a, self->size);
  gboolean is_b_direct =
      gt_stage_is_direct (&self->b, first->n > 1 ? first->b.column_stride : self->size);
  gint64 most = is_a_direct && is_b_direct
                    ? series->length
                    : MAX (PACKED_SIZE / (first->k * MAX (first->m * self->size, pitch / 2)), 1);
  GtProduct part = *first;

  for (gint64 done = 0; done < series->length; done += most)
    {
      GtSeries some = { .length = MIN (most, series->length - done) };
      Matrices a = skip (first->a, series->a_step, done);
      Matrices b = skip (first->b, series->b_step, done);

      if (!is_a_direct)
        a = convert (&self->a, GT_AREA_A, a, (const gint64[]){ some.length, part.m, part.k });
      if (!is_b_direct && !gt_stage_is_direct (&self->b, b.first.row_stride))
        b = convert (&self->b, GT_AREA_B, b, (const gint64[]){ some.length, part.k, part.n });
      if (part.n > 1 && b.first.column_stride != self->size)
        {
          part.b = b.first;
          part.c = (GtGrid){ gt_matmul_area (GT_AREA_SUMS), pitch, self->size };
          some.b_step = b.step;
          some.c_step = part.k * pitch;
          self->kernels->transpose (&part, &some);
          b = (Matrices){ part.c, some.c_step };
        }
      part.a = a.first;
      part.b = b.first;
      part.c = skip (first->c, series->c_step, done).first;
      some.a_step = a.step;
      some.b_step = b.step;
      self->kernels->small (&part, &some);
    }
}

void
gt_multiply_inner (const GtMatmul *self, const GtProduct *first, const GtSeries *series)
{
  GtStage stages[] = { self->a, self->b };
  /* These have a row for each product. */
  GtGrid a = { first->a.data, series->a_step, first->a.column_stride };
  GtGrid b = { first->b.data, series->b_step, first->b.row_stride };
  GtPanelKernel kernel = self->kernels->inner;
  GtProduct part = *first;
  gint64 n_steps = 0;

  if (self->a.stored == GT_BF16 && self->b.stored == GT_BF16 && self->a.computed == GT_F32)
    {
      stages[0].computed = stages[1].computed = GT_BF16;
      kernel = self->kernels->inner_of_bf16;
    }
  for (gint64 k = 0; k < first->k; k += GT_VECTOR_RUN)
    {
      gint64 most;

      part.k = MIN (GT_VECTOR_RUN, first->k - k);
      part.accumulates = k > 0;
      most = GT_VECTOR_RUN / part.k;
      for (gint64 done = 0; done < series->length; done += most)
        {
          GtSeries some = { .length = MIN (most, series->length - done), .c_step = series->c_step };

          if (gt_parallel_stops_at (n_steps++))
            return;
          part.a = gt_matmul_as_rows (&stages[0], GT_AREA_A, gt_grid_at (&a, done, k), some.length,
                                      part.k);
          part.b = gt_matmul_as_rows (&stages[1], GT_AREA_B, gt_grid_at (&b, done, k), some.length,
                                      part.k);
          part.c.data = first->c.data + done * series->c_step;
          some.a_step = part.a.row_stride;
          some.b_step = part.b.row_stride;
          kernel (&part, &some);
        }
    }
}

void
gt_multiply_across (const GtMatmul *self, const GtProduct *first, const GtSeries *series)
{
  /* These have a row for each term. */
  GtGrid a = { first->a.data, first->a.column_stride, series->a_step };
  GtGrid b = { first->b.data, first->b.row_stride, series->b_step };
  /* A multiple of the kernel's 4 rows, so that the length doesn't change how terms are grouped. */
  gint64 depth = MAX (GT_VECTOR_RUN / series->length / 4, 1) * 4;
  gchar *sums = gt_matmul_area (GT_AREA_SUMS);
  gchar *totals = sums + gt_odd_lines (series->length * self->size);
  const GtKernel add = self->a.kernels->elementwise.elementwise[GT_OP_add][self->a.computed];
  GtProduct part = *first;
  gint64 n_steps = 0;

  /* The sums are updated again and again, which is costly in a line that another thread writes. */
  part.c.data = sums;
  memset (totals, 0, series->length * self->size);
  for (gint64 start = 0; start < first->k; start += GT_BLOCK_DEPTH)
    {
      gint64 end = MIN (start + GT_BLOCK_DEPTH, first->k);

      memset (sums, 0, series->length * self->size);
      for (gint64 k = start; k < end; k += depth)
        {
          if (gt_parallel_stops_at (n_steps++))
            return;
          part.k = MIN (depth, end - k);
          part.a = gt_matmul_as_rows (&self->a, GT_AREA_A, gt_grid_at (&a, k, 0), part.k,
                                      series->length);
          part.b = gt_matmul_as_rows (&self->b, GT_AREA_B, gt_grid_at (&b, k, 0), part.k,
                                      series->length);
          self->kernels->inner_across (&part, series);
        }
      add (totals, (const void *[]){ totals, sums }, 0, series->length);
    }
  self->a.kernels->loop.move[self->a.computed](&(GtGrid){ first->c.data, 0, series->c_step },
                                               &(GtGrid){ totals, 0, self->size }, 1,
                                               series->length);
}
