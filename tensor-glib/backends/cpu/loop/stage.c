#include "backends/cpu/loop/stage.h"

static gboolean
is_packed (const GtStage *self, const GtGrid *block, gint64 n_rows, gint64 n_columns)
{
  gint64 size = gt_type_size (self->stored);

  return self->is_aligned && (n_columns == 1 || block->column_stride == size)
         && (n_rows == 1 || block->row_stride == n_columns * size);
}

const void *
gt_stage_load (GtStage *self, const GtGrid *block, gint64 n_rows, gint64 n_columns)
{
  gboolean converts = self->stored != self->computed;
  gboolean packed = is_packed (self, block, n_rows, n_columns);
  const void *source = block->data;

  if (packed && !converts)
    return source;
  if (block->data == self->loaded && n_rows <= self->n_loaded_rows
      && n_columns == self->n_loaded_columns)
    return self->buffer;

  if (!packed)
    {
      GtGrid gathered = gt_packed_grid (converts ? self->spare : self->buffer,
                                        gt_type_size (self->stored), n_columns);

      self->kernels->loop.move[self->stored](&gathered, block, n_rows, n_columns);
      source = gathered.data;
    }
  if (converts)
    self->kernels->loop.cast[self->stored][self->computed](self->buffer, &source, 0,
                                                           n_rows * n_columns);

  self->loaded = block->data;
  self->n_loaded_rows = n_rows;
  self->n_loaded_columns = n_columns;
  return self->buffer;
}

void
gt_stage_load_into (const GtStage *self,
                    gchar *to,
                    gint64 pitch,
                    const GtGrid *block,
                    gint64 n_rows,
                    gint64 n_columns,
                    gint64 spare_size)
{
  gboolean has_packed_rows = is_packed (self, block, 1, n_columns);
  GtKernel cast = self->kernels->loop.cast[self->stored][self->computed];
  GtGrid spare = gt_packed_grid (self->spare, gt_type_size (self->stored), n_columns);
  gint64 height;

  if (self->stored == self->computed)
    {
      self->kernels->loop.move[self->stored](&(GtGrid){ to, pitch, spare.column_stride }, block,
                                             n_rows, n_columns);
      return;
    }
  height = spare_size / spare.row_stride;
  for (gint64 first = 0; first < n_rows; first += height)
    {
      GtGrid part = gt_grid_at (block, first, 0);
      gint64 n = MIN (height, n_rows - first);
      gint64 n_joined = 1;

      if (!has_packed_rows)
        {
          self->kernels->loop.move[self->stored](&spare, &part, n, n_columns);
          part = spare;
        }
      /* Rows that follow one another at both ends are converted as one. */
      if (part.row_stride == spare.row_stride && pitch == n_columns * gt_type_size (self->computed))
        n_joined = n;
      for (gint64 row = 0; row < n; row += n_joined)
        cast (to + (first + row) * pitch, (const void *[]){ part.data + row * part.row_stride }, 0,
              n_joined * n_columns);
    }
}

gint64
gt_stage_transpose (
    GtStage *self, GtGrid *tile, gint64 n_rows, gint64 n_columns, gchar *room, gint64 room_size)
{
  gint64 size = gt_type_size (self->stored);
  GtGrid copy = { room, gt_odd_lines (n_columns * size), size };

  self->loaded = NULL;
  if (tile->row_stride != size || ABS (tile->column_stride) <= 4 * size
      || copy.row_stride * n_rows > room_size)
    return 0;
  self->kernels->loop.move[self->stored](&copy, tile, n_rows, n_columns);
  *tile = copy;
  return copy.row_stride * n_rows;
}

void *
gt_stage_prepare (const GtStage *self, const GtGrid *block, gint64 n_rows, gint64 n_columns)
{
  return self->stored == self->computed && is_packed (self, block, n_rows, n_columns)
             ? block->data
             : self->buffer;
}

void
gt_stage_store (
    const GtStage *self, const void *elements, const GtGrid *block, gint64 n_rows, gint64 n_columns)
{
  GtGrid source;

  if (self->stored != self->computed)
    {
      gchar *target = is_packed (self, block, n_rows, n_columns) ? block->data : self->spare;

      self->kernels->loop.cast[self->computed][self->stored](target, &elements, 0,
                                                             n_rows * n_columns);
      elements = target;
    }
  if (elements == block->data)
    return;
  source = gt_packed_grid (elements, gt_type_size (self->stored), n_columns);
  self->kernels->loop.move[self->stored](block, &source, n_rows, n_columns);
}
