#include "backends/cpu/loop/planner.h"

/* Whether one step along the axis @outer is, for every operand, the whole length of @inner. If so,
 * the two can be walked as one. */
static gboolean
continues (const GtArray *operands, gint n_operands, gint outer, const GtLoopAxis *inner)
{
  for (gint i = 0; i < n_operands; i++)
    if ((guint64) gt_array_broadcast_stride (&operands[i], operands->rank, outer)
        != (guint64) gt_array_broadcast_stride (&operands[i], operands->rank, inner->source)
               * inner->length)
      return FALSE;
  return TRUE;
}

void
gt_loop_init (GtLoop *self, const GtArray *operands, gint n_operands, GtAxes axes, GtWalk walk)
{
  const GtArray *leader = operands;
  gint order[GT_MAX_RANK];

  self->n_operands = MIN (n_operands, GT_MAX_OPERANDS);
  self->rank = 0;
  self->size = 1;
  for (gint i = 0; i < self->n_operands; i++)
    self->data[i] = gt_array_data (&operands[i]);
  if (walk == GT_WALK_MEMORY)
    gt_sort_axes (leader->strides, leader->rank, order);

  for (gint position = 0; position < leader->rank; position++)
    {
      gint source = walk == GT_WALK_MEMORY ? order[position] : position;
      GtLoopAxis axis = { .length = leader->shape[source], .source = source };

      if (axis.length == 1 || !(axes & GT_AXIS (source)))
        continue;
      for (gint i = 0; i < self->n_operands; i++)
        axis.strides[i] = gt_array_broadcast_stride (&operands[i], leader->rank, source);
      self->size *= axis.length;
      if (self->rank > 0
          && continues (operands, n_operands, self->axes[self->rank - 1].source, &axis))
        axis.length *= self->axes[--self->rank].length;
      self->axes[self->rank++] = axis;
    }

  if (self->rank < 2)
    {
      self->axes[1] = self->rank == 1 ? self->axes[0] : (GtLoopAxis){ .length = 1 };
      self->axes[0] = (GtLoopAxis){ .length = 1 };
      self->rank = 2;
    }
  self->row_axis = self->rank - 2;
  self->column_axis = self->rank - 1;
}

/* The innermost axis before @end that isn't short, or else the longest. */
static gint
find_long_axis (const GtLoop *self, gint end)
{
  gint longest = end - 1;

  for (gint axis = end - 2; axis >= 0 && self->axes[longest].length < GT_SHORT_AXIS; axis--)
    if (self->axes[axis].length > self->axes[longest].length)
      longest = axis;
  return longest;
}

void
gt_loop_prefer_long_columns (GtLoop *self)
{
  self->column_axis = find_long_axis (self, self->rank);
  self->row_axis = self->column_axis == self->rank - 1 ? self->rank - 2 : self->rank - 1;
}

static gint
find_fast_axis (const GtLoop *self, gint operand)
{
  gint fastest = self->column_axis;

  for (gint axis = 0; axis < self->rank; axis++)
    {
      gint64 stride = ABS (self->axes[axis].strides[operand]);

      if (stride != 0 && stride < ABS (self->axes[fastest].strides[operand]))
        fastest = axis;
    }
  return fastest;
}

gboolean
gt_loop_choose_rows (GtLoop *self)
{
  for (gint i = 1; i < self->n_operands; i++)
    {
      gint fastest = find_fast_axis (self, i);

      if (fastest != self->column_axis
          && MAX (self->axes[fastest].length, gt_loop_columns (self)->length) >= GT_SHORT_AXIS)
        {
          self->row_axis = fastest;
          return TRUE;
        }
    }
  if (gt_loop_columns (self)->length < GT_SHORT_AXIS)
    self->row_axis = find_long_axis (self, self->rank - 1);
  return FALSE;
}

void
gt_loop_cut (GtLoop *self, gint64 n_rows, gint64 n_columns)
{
  self->n_tiles = 1;
  for (gint i = 0; i < self->rank; i++)
    {
      GtLoopAxis *axis = &self->axes[i];
      gint64 step = i == self->column_axis ? n_columns : i == self->row_axis ? n_rows : 1;

      axis->step = MAX (MIN (step, axis->length), 1);
      axis->n_steps = axis->step == axis->length
                          ? 1
                          : axis->length / axis->step + (axis->length % axis->step != 0);
      self->n_tiles *= axis->n_steps;
    }
}

void
gt_loop_cut_transposed (GtLoop *self, gint64 length, gint64 item_size)
{
  gint64 size = gt_loop_rows (self)->length * item_size;
  /* The tiles get equal heights of whole cache lines, since a thin last one would cost as much as
   * the others. */
  gint64 n_tiles = (size - 1) / GT_TRANSPOSED_HEIGHT + 1;
  gint64 n_rows = MIN (size, ((size - 1) / n_tiles | 63) + 1) / item_size;

  gt_loop_cut (self, n_rows, MAX (length / n_rows / GT_TRANSPOSED_WIDTH, 1) * GT_TRANSPOSED_WIDTH);
}

void
gt_loop_get_tile (const GtLoop *self, gint64 index, GtTile *tile)
{
  for (gint i = 0; i < self->n_operands; i++)
    tile->operands[i] = (GtGrid){ self->data[i], gt_loop_rows (self)->strides[i],
                                  gt_loop_columns (self)->strides[i] };
  tile->n_rows = gt_loop_rows (self)->step;
  tile->n_columns = gt_loop_columns (self)->step;

  for (gint i = self->rank - 1; index > 0; i--)
    {
      const GtLoopAxis *axis = &self->axes[i];
      gint64 start = index % axis->n_steps * axis->step;

      index /= axis->n_steps;
      for (gint operand = 0; operand < self->n_operands; operand++)
        tile->operands[operand].data += start * axis->strides[operand];
      if (i == self->column_axis)
        tile->n_columns = MIN (axis->step, axis->length - start);
      else if (i == self->row_axis)
        tile->n_rows = MIN (axis->step, axis->length - start);
    }
}

static gint64
stride_along (const GtArray *operand, const GtLoopAxis *axis)
{
  return axis->length > 1 ? operand->strides[axis->source] : 0;
}

GtGrid
gt_loop_locate (const GtLoop *self, gint64 index, const GtArray *operand)
{
  GtGrid grid = { gt_array_data (operand), stride_along (operand, gt_loop_rows (self)),
                  stride_along (operand, gt_loop_columns (self)) };

  for (const GtLoopAxis *axis = &self->axes[self->rank - 1]; index > 0; axis--)
    {
      grid.data += index % axis->n_steps * axis->step * stride_along (operand, axis);
      index /= axis->n_steps;
    }
  return grid;
}
