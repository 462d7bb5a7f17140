/* The job "border", which pads an array a tile at a time, so that each part of the output is written
 * once and by one thread.
 *
 * Along each axis, the output is a series of runs. For example, reflecting [a, b, c, d] by 2 at both
 * ends gives [c, b], [a, b, c], [d, c, b]: runs that start at the indices 2, 0 and 3, and step by -1, 1
 * and -1. A run of rows and a run of columns make one strided copy. */

#include "backends/cpu/backend.h"
#include "backends/cpu/dispatch.h"
#include "runtime/pool.h"

#define TILE_SIZE 32768

/* Copies with shorter rows than this are better made along another axis. */
#define SHORTEST_ROW 16

/* For rows of up to this many bytes, filling a whole tile is quicker than filling its borders. */
#define FILLED_ROW_SIZE 512

typedef struct
{
  gint64 length;
  /* In bytes of the input. */
  gint64 offset;
  gint64 stride;
  gboolean is_constant;
} Run;

typedef struct
{
  const GtArray *out;
  const GtArray *in;
  const GtBorderParameters *border;
  /* The size of the output's last two axes, and of a tile. */
  gint64 n_rows;
  gint64 n_columns;
  gint64 height;
  gint64 width;
  gboolean fills_first;
} Border;

/* The run along @axis from the output's index @place, up to @end at most. */
static Run
find_run (const Border *self, gint axis, gint64 place, gint64 end)
{
  const GTensorPadMode mode = self->border->mode;
  const gint64 length = self->in->shape[axis];
  const gint64 stride = self->in->strides[axis];
  const gint64 most = end - place;
  gint64 index = place - self->border->widths[axis];
  gint64 n_skipped, period;

  if (index >= 0 && index < length)
    return (Run){ MIN (length - index, most), index * stride, stride, FALSE };
  if (mode == GTENSOR_PAD_MODE_CONSTANT || mode == GTENSOR_PAD_MODE_EDGE || length == 1)
    return (Run){ index < 0 ? MIN (-index, most) : most, index < 0 ? 0 : (length - 1) * stride, 0,
                  mode == GTENSOR_PAD_MODE_CONSTANT };
  n_skipped = mode == GTENSOR_PAD_MODE_REFLECT;
  period = mode == GTENSOR_PAD_MODE_WRAP ? length : 2 * (length - n_skipped);
  index = index % period + (index % period < 0 ? period : 0);
  if (index < length)
    return (Run){ MIN (length - index, most), index * stride, stride, FALSE };
  return (Run){ MIN (period - index, most), (period - index - 1 + n_skipped) * stride, -stride,
                FALSE };
}

static void
fill_tiles (gint64 begin, gint64 end, gpointer data)
{
  const Border *self = data;
  const gint rank = self->out->rank;
  const gint64 size = gt_type_size (self->out->type);
  const gint64 n_across = gt_divide_up (self->n_columns, self->width);
  const gint64 n_down = gt_divide_up (self->n_rows, self->height);
  const GtGrid constant = { (gchar *) self->border->value, 0, 0 };
  GtMove move = gt_cpu_kernels ()->loop.move[self->out->type];

  for (gint64 tile = begin; tile < end; tile++)
    {
      gint64 left = tile % n_across * self->width;
      gint64 top = tile / n_across % n_down * self->height;
      gint64 right = MIN (left + self->width, self->n_columns);
      gint64 bottom = MIN (top + self->height, self->n_rows);
      /* The left border comes last, when its cache lines have been loaded for the rest. */
      gint64 middle = CLAMP (self->border->widths[rank - 1], left, right);
      gint64 plane = tile / n_across / n_down;
      GtGrid out =
          gt_packed_grid (gt_array_data (self->out) + plane * self->n_rows * self->n_columns * size,
                          size, self->n_columns);
      gchar *in = gt_array_data (self->in);
      gboolean is_constant = FALSE;
      Run rows = { .length = 1 };
      Run columns;

      for (gint axis = rank - 3; axis >= 0; plane /= self->out->shape[axis--])
        {
          Run run = find_run (self, axis, plane % self->out->shape[axis], G_MAXINT64);

          in += run.offset;
          is_constant |= run.is_constant;
        }
      if (self->fills_first)
        move ((GtGrid[]){ gt_grid_at (&out, top, 0) }, &constant, 1,
              (bottom - top) * self->n_columns);
      for (gint64 row = top; row < bottom; row += rows.length)
        {
          if (rank > 1)
            rows = find_run (self, rank - 2, row, bottom);
          for (gint64 done = 0; done < right - left; done += columns.length)
            {
              gint64 column =
                  middle + done < right ? middle + done : middle + done - (right - left);
              GtGrid to = gt_grid_at (&out, row, column);

              columns = find_run (self, rank - 1, column, column < middle ? middle : right);
              if (!is_constant && !rows.is_constant && !columns.is_constant)
                move (&to,
                      &(GtGrid){ in + rows.offset + columns.offset, rows.stride, columns.stride },
                      rows.length, columns.length);
              else if (!self->fills_first)
                move (&to, &constant, rows.length, columns.length);
            }
        }
    }
}

/* Copies of a job's arrays and parameters. */
typedef struct
{
  GtArray out;
  GtArray in;
  GtBorderParameters border;
  gint64 out_shape[GT_MAX_RANK];
  gint64 in_shape[GT_MAX_RANK];
  gint64 in_strides[GT_MAX_RANK];
  gint64 widths[GT_MAX_RANK];
} Merged;

/* Merges last axes that have no border, such as an image's channels, into the axis before them. That
 * needs a mode which neither reverses elements nor repeats one. The output's strides go stale. */
static void
merge_axes (Merged *self, const GtJob *job)
{
  gint last = job->inputs->rank - 1;

  self->out = *job->outputs;
  self->in = *job->inputs;
  self->border = *(const GtBorderParameters *) job->parameters;
  for (gint axis = 0; axis <= last; axis++)
    {
      self->out_shape[axis] = self->out.shape[axis];
      self->in_shape[axis] = self->in.shape[axis];
      self->in_strides[axis] = self->in.shape[axis] > 1 ? self->in.strides[axis] : 0;
      self->widths[axis] = self->border.widths[axis];
    }
  for (; (self->border.mode == GTENSOR_PAD_MODE_CONSTANT
          || self->border.mode == GTENSOR_PAD_MODE_WRAP)
         && last > 0 && self->widths[last] == 0 && self->out_shape[last] == self->in_shape[last]
         && self->in_strides[last - 1] == self->in_shape[last] * self->in_strides[last];
       last--)
    {
      self->out_shape[last - 1] *= self->in_shape[last];
      self->in_shape[last - 1] *= self->in_shape[last];
      self->widths[last - 1] *= self->in_shape[last];
      self->in_strides[last - 1] = self->in_strides[last];
    }
  self->out.rank = self->in.rank = last + 1;
  self->out.shape = self->out_shape;
  self->in.shape = self->in_shape;
  self->in.strides = self->in_strides;
  self->border.widths = self->widths;
}

gboolean
gt_cpu_border (GtCall *call, const GtJob *job)
{
  const gint64 size = gt_type_size (job->outputs->type);
  Merged merged;
  const GtArray *out = &merged.out;
  const GtArray *in = &merged.in;
  Border self = { .out = out, .in = in, .border = &merged.border };

  merge_axes (&merged, job);
  if (in->rank == 0 || in->shape[in->rank - 1] < SHORTEST_ROW
      || ABS (in->strides[in->rank - 1]) > GT_CACHE_LINE)
    return FALSE;
  self.n_rows = out->rank > 1 ? out->shape[out->rank - 2] : 1;
  self.n_columns = out->shape[out->rank - 1];
  self.fills_first =
      merged.border.mode == GTENSOR_PAD_MODE_CONSTANT && self.n_columns * size <= FILLED_ROW_SIZE;
  self.width = MIN (self.n_columns, TILE_SIZE / size);
  self.height = MIN (self.n_rows, TILE_SIZE / size / self.width);
  return gt_parallel_for (call,
                          gt_array_size (out) / self.n_rows / self.n_columns
                              * gt_divide_up (self.n_rows, self.height)
                              * gt_divide_up (self.n_columns, self.width),
                          gt_grain (self.height * self.width * size), fill_tiles, &self);
}
