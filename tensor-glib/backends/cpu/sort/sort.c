/* Sorting and searching. A lane is the elements along the sorted axis, for one index of the other
 * axes.
 *
 * Threads share out short lanes: sorting [1000, 50] along its last axis is 1000 small sorts in
 * scratch memory. A long lane is split first, by a quicksort's pivots or into a radix sort's
 * buckets, and threads share out the parts. */

#include "backends/cpu/backend.h"
#include "backends/cpu/loop/planner.h"
#include "backends/cpu/loop/stage.h"
#include "backends/cpu/storage.h"
#include "runtime/pool.h"

#include <tensor-glib/gtensor-runtime.h>

#define LONG_LANE 32768

/* The most ranges that a quicksort hands to threads, and about the shortest that is worth it. */
#define MAX_RANGES 128
#define SHARED_RANGE 8192
#define RANGES_PER_THREAD 4

/* Sorting or searching for an element costs about as much as copying this many bytes. */
#define ELEMENT_COST 64

enum
{
  INPUT,
  VALUES,
  POSITIONS,
  N_OPERANDS
};

typedef struct
{
  GtType type;
  GtLoop lanes;
  gint64 length;
  gint64 strides[N_OPERANDS];
  gboolean has_positions;
  gboolean sorts_in_output;
  GtSorting wanted;
  /* NULL where a lane fits a thread's scratch memory. */
  gchar *memory;
} Sort;

typedef struct
{
  const GtSorter *sorter;
  const GtSorting *sorting;
  gint64 bounds[GT_MAX_BUCKETS + 1];
} Buckets;

static void
sort_buckets (gint64 begin, gint64 end, gpointer data)
{
  const Buckets *self = data;

  for (gint64 bucket = begin; bucket < end; bucket++)
    self->sorter->sort (self->sorting, self->bounds[bucket], self->bounds[bucket + 1]);
}

static void
sort_long_lane (const GtSorter *sorter, const GtSorting *sorting, gint64 length)
{
  Buckets buckets = { sorter, sorting, { 0 } };

  gt_populate (NULL, sorting->spare_elements, length * gt_type_size (sorting->type));
  if (sorting->positions != NULL)
    gt_populate (NULL, (gchar *) sorting->spare_positions, length * (gint64) sizeof (gint64));
  gt_parallel_for (NULL, sorter->partition (sorting, 0, length, buckets.bounds + 1), 1,
                   sort_buckets, &buckets);
}

/* Recursing only into the shorter part bounds the stack. */
static void
quicksort (const GtQuicksort *kernels, const GtSorting *sorting, GtKeyRange range)
{
  GtKeyRange parts[2];

  while ((range.end - range.begin < LONG_LANE || !gt_parallel_is_stopping ())
         && kernels->split (sorting, range, parts) > 0)
    {
      gboolean shorter = parts[1].end - parts[1].begin < parts[0].end - parts[0].begin;

      quicksort (kernels, sorting, parts[shorter]);
      range = parts[!shorter];
    }
}

typedef struct
{
  const GtQuicksort *kernels;
  const GtSorting *sorting;
  GtKeyRange ranges[MAX_RANGES];
  GtKeyRange parts[MAX_RANGES / 2][2];
  gint n_parts[MAX_RANGES / 2];
} Ranges;

static void
split_ranges (gint64 begin, gint64 end, gpointer data)
{
  Ranges *self = data;

  for (gint64 i = begin; i < end; i++)
    self->n_parts[i] = self->kernels->split (self->sorting, self->ranges[i], self->parts[i]);
}

static void
finish_ranges (gint64 begin, gint64 end, gpointer data)
{
  const Ranges *self = data;

  for (gint64 i = begin; i < end; i++)
    quicksort (self->kernels, self->sorting, self->ranges[i]);
}

/* A long lane is split level by level, until there are enough ranges to share out. */
static void
quicksort_lane (const GtQuicksort *kernels, const GtSorting *sorting, gint64 length)
{
  gint64 wanted = RANGES_PER_THREAD * (gint64) gtensor_get_n_threads ();
  gint64 enough = MIN (length / SHARED_RANGE, MIN (wanted, MAX_RANGES / 2));
  gint64 n_ranges;
  Ranges self;

  self.kernels = kernels;
  self.sorting = sorting;
  n_ranges = kernels->prepare (sorting, length, self.ranges);
  while (n_ranges > 0 && n_ranges <= enough)
    {
      gint64 n_split = n_ranges;

      if (!gt_parallel_for (NULL, n_split, 1, split_ranges, &self))
        return;
      n_ranges = 0;
      for (gint64 i = 0; i < n_split; i++)
        for (gint part = 0; part < self.n_parts[i]; part++)
          if (self.parts[i][part].end > sorting->first && self.parts[i][part].begin < sorting->last)
            self.ranges[n_ranges++] = self.parts[i][part];
    }
  gt_parallel_for (NULL, n_ranges, enough > 0 ? 1 : n_ranges, finish_ranges, &self);
}

static gint64
room_per_element (const Sort *self)
{
  return 2 * (gt_type_size (self->type) + (self->has_positions ? 8 : 0));
}

static void
move_lane (const GtSorting *sorting, GtType type, GtGrid to, GtGrid from, gint64 length)
{
  GT_FOR_STRETCHES (sorting, first, last, 0, length)
    gt_cpu_kernels ()->loop.move[type]((GtGrid[]){ gt_grid_at (&to, 0, first) },
                                       (GtGrid[]){ gt_grid_at (&from, 0, first) }, 1, last - first);
}

static void
sort_lane (const Sort *self, const GtTile *lane, gchar *memory)
{
  const GtKernels *kernels = gt_cpu_kernels ();
  gint64 size = gt_type_size (self->type);
  gint64 n_wanted = self->wanted.last - self->wanted.first;
  GtSorting sorting = self->wanted;
  GtGrid grids[N_OPERANDS];

  if (self->has_positions)
    {
      sorting.positions = (gint64 *) memory;
      sorting.spare_positions = sorting.positions + self->length;
      memory = (gchar *) (sorting.spare_positions + self->length);
      GT_FOR_STRETCHES (&sorting, first, last, 0, self->length)
        for (gint64 i = first; i < last; i++)
          sorting.positions[i] = i;
    }
  for (gint i = 0; i < N_OPERANDS; i++)
    grids[i] = (GtGrid){ lane->operands[i].data, 0, self->strides[i] };
  sorting.spare_elements = memory + self->length * size;
  if (self->sorts_in_output)
    memory = grids[VALUES].data;
  sorting.elements = memory;

  move_lane (&sorting, self->type, (GtGrid){ memory, 0, size }, grids[INPUT], self->length);
  if (!self->has_positions && kernels->sort.quicksorts[self->type].split != NULL)
    quicksort_lane (&kernels->sort.quicksorts[self->type], &sorting, self->length);
  else if (self->length >= LONG_LANE)
    sort_long_lane (&kernels->sort.sorters[self->type], &sorting, self->length);
  else
    kernels->sort.sorters[self->type].sort (&sorting, 0, self->length);

  if (!self->sorts_in_output)
    move_lane (&sorting, self->type, grids[VALUES],
               (GtGrid){ memory + sorting.first * size, 0, size }, n_wanted);
  if (self->has_positions)
    move_lane (&sorting, GT_I64, grids[POSITIONS],
               (GtGrid){ (gchar *) (sorting.positions + sorting.first), 0, 8 }, n_wanted);
}

static void
sort_lanes (gint64 begin, gint64 end, gpointer data)
{
  const Sort *self = data;
  gchar *memory = self->memory != NULL ? self->memory : gt_cpu_scratch ();
  GtTile lane;

  for (gint64 index = begin; index < end; index++)
    {
      gt_loop_get_tile (&self->lanes, index, &lane);
      if (self->memory != NULL && gt_parallel_is_stopping ())
        return;
      sort_lane (self, &lane, memory);
    }
}

gboolean
gt_cpu_sort (GtCall *call, const GtJob *job)
{
  const GtSortParameters *sorting = job->parameters;
  const GtArray *values = &job->outputs[0];
  const GtArray *positions = job->outputs[1].storage != NULL ? &job->outputs[1] : NULL;
  const GtArray *in = job->inputs;
  gint axis = sorting->axis;
  GtArray operands[N_OPERANDS] = { *in, *values, *(positions != NULL ? positions : values) };
  Sort self = { .type = in->type,
                .length = in->shape[axis],
                .has_positions = positions != NULL,
                .wanted = { .first = sorting->first,
                            .last = sorting->first + values->shape[axis],
                            .descending = sorting->descending,
                            .type = in->type,
                            .is_stopping = gt_parallel_is_stopping } };
  g_autoptr (GtStorage) memory = NULL;

  if (gt_array_size (values) == 0)
    return TRUE;
  for (gint i = 0; i < N_OPERANDS; i++)
    self.strides[i] = gt_array_broadcast_stride (&operands[i], in->rank, axis);
  self.sorts_in_output = values->shape[axis] == self.length
                         && self.strides[VALUES] == gt_type_size (in->type)
                         && gt_array_is_aligned (values);
  gt_loop_init (&self.lanes, operands, N_OPERANDS, ~GT_AXIS (axis), GT_WALK_MEMORY);
  gt_loop_cut (&self.lanes, 1, 1);

  if (self.length <= GT_SCRATCH_SIZE / room_per_element (&self))
    return gt_parallel_for (call, self.lanes.n_tiles, gt_grain (self.length * ELEMENT_COST),
                            sort_lanes, &self);
  memory =
      gt_cpu_allocate (call, MIN (self.length, G_MAXINT64 / 32) * room_per_element (&self), FALSE);
  if (memory == NULL)
    return FALSE;
  self.memory = memory->data;
  /* The lanes take turns with the memory, and each is shared out by itself. */
  return gt_parallel_for (call, self.lanes.n_tiles, G_MAXINT64, sort_lanes, &self);
}

#define SEARCH_LENGTH (GT_STAGE_SIZE / GT_MAX_ITEM_SIZE)

typedef struct
{
  /* Over the output and the values. */
  GtLoop loop;
  GtStage stages[2];
  const GtArray *sorted;
  gboolean after_equals;
} Search;

static void
search_tiles (gint64 begin, gint64 end, gpointer data)
{
  const Search *self = data;
  GtStage output = self->stages[0];
  GtStage input = self->stages[1];
  GtTile tile;

  output.buffer = gt_cpu_scratch ();
  input.buffer = output.buffer + GT_STAGE_SIZE;
  for (gint64 index = begin; index < end; index++)
    {
      gint64 *counts;

      gt_loop_get_tile (&self->loop, index, &tile);
      counts = gt_stage_prepare (&output, &tile.operands[0], tile.n_rows, tile.n_columns);
      input.kernels->sort.search[input.computed](
          counts, gt_array_data (self->sorted), self->sorted->shape[0],
          gt_stage_load (&input, &tile.operands[1], tile.n_rows, tile.n_columns),
          tile.n_rows * tile.n_columns, self->after_equals);
      gt_stage_store (&output, counts, &tile.operands[0], tile.n_rows, tile.n_columns);
    }
}

gboolean
gt_cpu_search (GtCall *call, const GtJob *job)
{
  const gboolean *after_equals = job->parameters;
  const GtArray *sorted = &job->inputs[0];
  const GtArray *values = &job->inputs[1];
  const GtArray *out = job->outputs;
  Search self = { .stages = { gt_stage_for (out, GT_I64), gt_stage_for (values, values->type) },
                  .sorted = sorted,
                  .after_equals = *after_equals };

  gt_loop_init (&self.loop, (GtArray[]){ *out, *values }, 2, GT_EVERY_AXIS, GT_WALK_MEMORY);
  gt_loop_cut_wide (&self.loop, SEARCH_LENGTH);
  return gt_parallel_for (call, self.loop.n_tiles,
                          gt_grain (gt_loop_tile_length (&self.loop) * ELEMENT_COST), search_tiles,
                          &self);
}
