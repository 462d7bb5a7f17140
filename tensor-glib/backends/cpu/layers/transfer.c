#include "backends/cpu/layers/transfer.h"

#include "backends/cpu/dispatch.h"

/* The kernel transposes quickly only into packed rows. */
static void
move (GtType type, GtGrid to, GtGrid from, gint64 n_rows, gint64 n_columns)
{
  GtMove kernel = gt_cpu_kernels ()->loop.move[type];

  if (n_rows > 1 && ABS (to.row_stride) < ABS (to.column_stride))
    {
      to = gt_grid_transposed (to);
      from = gt_grid_transposed (from);
      kernel (&to, &from, n_columns, n_rows);
    }
  else
    kernel (&to, &from, n_rows, n_columns);
}

/* Both grids have packed rows. */
static void
cast (GtKernel kernel, GtGrid to, GtGrid from, gint64 n_rows, gint64 n_columns)
{
  if (to.row_stride == n_columns * to.column_stride
      && from.row_stride == n_columns * from.column_stride)
    kernel (to.data, (const void *[]){ from.data }, 0, n_rows * n_columns);
  else
    for (gint64 row = 0; row < n_rows; row++)
      kernel (to.data + row * to.row_stride, (const void *[]){ from.data + row * from.row_stride },
              0, n_columns);
}

static void
transfer (const GtLayerTransfer *self, gboolean is_inward)
{
  const GtType stored = self->array->type;
  const gint64 size = gt_type_size (stored);
  const GtGrid buffer = { self->buffer, self->pitch, gt_type_size (self->type) };
  const GtKernel convert =
      gt_cpu_kernels ()
          ->loop.cast[is_inward ? stored : self->type][is_inward ? self->type : stored];
  const GtGrid spare = gt_packed_grid (self->spare, size, self->n_columns);
  const gint64 n_columns = self->n_columns;

  if (stored == self->type)
    {
      move (stored, is_inward ? buffer : self->grid, is_inward ? self->grid : buffer, self->n_rows,
            n_columns);
      return;
    }
  if (self->grid.column_stride == size && gt_array_is_aligned (self->array))
    {
      cast (convert, is_inward ? buffer : self->grid, is_inward ? self->grid : buffer, self->n_rows,
            n_columns);
      return;
    }

  if (is_inward)
    {
      move (stored, spare, self->grid, self->n_rows, n_columns);
      cast (convert, buffer, spare, self->n_rows, n_columns);
    }
  else
    {
      cast (convert, spare, buffer, self->n_rows, n_columns);
      move (stored, self->grid, spare, self->n_rows, n_columns);
    }
}

void
gt_transfer_in (const GtLayerTransfer *self)
{
  transfer (self, TRUE);
}

void
gt_transfer_out (const GtLayerTransfer *self)
{
  transfer (self, FALSE);
}
