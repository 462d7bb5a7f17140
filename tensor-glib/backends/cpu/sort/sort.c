/* The job "sort". A lane is the elements along the sorted axis, for one index of the other axes.
 *
 * Threads share out groups of short lanes. To sort [50, 1000] along its first axis, each transposes
 * some columns into its scratch memory, sorts those as packed rows (batch.h), and transposes the
 * results back. Lanes that are packed are sorted where they lie. Long lanes take turns, and threads
 * share the work on each. */

#include "backends/cpu/backend.h"
#include "backends/cpu/loop/planner.h"
#include "backends/cpu/sort/batch.h"
#include "backends/cpu/storage.h"

/* Sorting an element costs about as much as copying this many bytes. */
#define ELEMENT_COST 8

/* Rows shorter than LONG_ROW are sorted in batches of about this many elements, which stay in cache. */
#define BATCH_LENGTH 2048
#define LONG_ROW 512

/* Lanes that lie side by side are moved in groups that are this many bytes wide, if there is room. */
#define GROUP_WIDTH 128

enum
{
  INPUT,
  VALUES,
  POSITIONS,
  N_OPERANDS
};

typedef struct
{
  gboolean is_present;
  GtType type;
  gint64 length;
  gint64 stride;
  /* The bytes from one lane to the next in working memory, or 0 if lanes are used where they lie. */
  gint64 pitch;
} Operand;

typedef struct
{
  /* Each tile is a group of lanes. */
  GtLoop lanes;
  Operand operands[N_OPERANDS];
  GtSortBatch batch;
  void (*method) (const GtSortBatch *batch);
  /* NULL where a group fits a thread's scratch memory. */
  gchar *memory;
} Sort;

typedef struct
{
  GtType type;
  GtGrid to;
  GtGrid from;
  gint64 n_lanes;
} Move;

static void
move_range (gint64 begin, gint64 end, gpointer data)
{
  const Move *self = data;
  GtGrid to = gt_grid_at (&self->to, 0, begin);
  GtGrid from = gt_grid_at (&self->from, 0, begin);
  GtMove move = gt_cpu_kernels ()->loop.move[self->type];

  /* The kernel is quickest when it writes along its rows. */
  if (self->n_lanes > 1 && ABS (to.row_stride) < ABS (to.column_stride))
    move ((GtGrid[]){ gt_grid_transposed (to) }, (GtGrid[]){ gt_grid_transposed (from) },
          end - begin, self->n_lanes);
  else
    move (&to, &from, self->n_lanes, end - begin);
}

static void
sort_group (const Sort *self, const GtTile *tile, gchar *memory)
{
  const gint64 n_lanes = tile->n_columns;
  GtSortBatch batch = self->batch;
  GtGrid stored[N_OPERANDS];
  GtGrid packed[N_OPERANDS];

  batch.room = memory;
  memory += batch.room_size;
  for (gint i = 0; i < N_OPERANDS; i++)
    {
      const Operand *operand = &self->operands[i];

      stored[i] = packed[i] =
          (GtGrid){ tile->operands[i].data, tile->operands[i].column_stride, operand->stride };
      if (operand->pitch > 0)
        packed[i] = (GtGrid){ memory, operand->pitch, gt_type_size (operand->type) };
      memory += gt_round_up (n_lanes * operand->pitch, GT_CACHE_LINE);
    }
  if (self->operands[INPUT].pitch > 0
      && !gt_sort_pass (batch.length, move_range,
                        &(Move){ batch.order.type, packed[INPUT], stored[INPUT], n_lanes }))
    return;
  for (gint64 lane = 0; lane < n_lanes; lane += batch.n_rows)
    {
      batch.n_rows = MIN (batch.n_rows, n_lanes - lane);
      batch.elements = gt_grid_at (&packed[INPUT], lane, 0).data;
      if (self->operands[VALUES].is_present)
        batch.values = gt_grid_at (&packed[VALUES], lane, 0).data;
      if (self->operands[POSITIONS].is_present)
        batch.positions = (gint64 *) gt_grid_at (&packed[POSITIONS], lane, 0).data;
      if (!gt_sort_if_ordered (&batch))
        self->method (&batch);
    }
  for (gint i = VALUES; i < N_OPERANDS; i++)
    if (self->operands[i].pitch > 0)
      gt_sort_pass (self->operands[i].length, move_range,
                    &(Move){ self->operands[i].type, stored[i], packed[i], n_lanes });
}

static void
sort_groups (gint64 begin, gint64 end, gpointer data)
{
  const Sort *self = data;
  GtTile tile;

  for (gint64 index = begin; index < end; index++)
    {
      if (self->memory != NULL && gt_parallel_is_stopping ())
        return;
      gt_loop_get_tile (&self->lanes, index, &tile);
      sort_group (self, &tile, self->memory != NULL ? self->memory : gt_cpu_scratch ());
    }
}

/* Gives the bytes that one lane takes in working memory. */
static gint64
plan_operand (Sort *self, gint i, const GtArray *array, gint axis)
{
  Operand *operand = &self->operands[i];
  gint64 size = gt_type_size (array->type);
  gint64 lane_size = array->shape[axis] * size;

  *operand = (Operand){ TRUE, array->type, array->shape[axis],
                        array->shape[axis] > 1 ? array->strides[axis] : size, 0 };
  if (operand->stride != size || !gt_array_is_aligned (array)
      || (self->batch.n_rows > 1 && gt_loop_columns (&self->lanes)->strides[i] != lane_size))
    operand->pitch = self->batch.n_rows > 1 ? lane_size : gt_odd_lines (lane_size);
  return operand->pitch;
}

gboolean
gt_cpu_sort (GtCall *call, const GtJob *job)
{
  const GtSortParameters *sorting = job->parameters;
  const GtArray *in = job->inputs;
  const gboolean has_values = job->outputs[0].storage != NULL;
  const gboolean has_positions = job->outputs[1].storage != NULL;
  const GtArray arrays[N_OPERANDS] = { *in, job->outputs[!has_values],
                                       job->outputs[has_positions] };
  const gint axis = sorting->axis;
  const gint64 length = in->shape[axis];
  Sort self = { .batch = { .kernels = &gt_cpu_kernels ()->sort,
                           .order = { in->type, sorting->descending, gt_parallel_is_stopping },
                           .length = length,
                           .first = sorting->first,
                           .last = sorting->first + arrays[VALUES].shape[axis] } };
  g_autoptr (GtStorage) memory = NULL;
  gint64 n_lanes, n_grouped, fixed_size;
  gint64 lane_size = 0;
  gboolean takes_top;

  if (gt_array_size (&arrays[VALUES]) == 0)
    return TRUE;
  /* Only a broadcast lane can be so long, and the sizes below would overflow. */
  if (length > G_MAXINT64 / 64)
    return gt_fail (call, NO_MEMORY, "can't allocate room to sort %" G_GINT64_FORMAT " elements",
                    length);
  gt_loop_init (&self.lanes, arrays, N_OPERANDS, ~GT_AXIS (axis), GT_WALK_MEMORY);
  gt_loop_prefer_long_columns (&self.lanes);
  n_lanes = gt_loop_columns (&self.lanes)->length;
  self.method = gt_suits_top (&self.batch)   ? gt_sort_top
                : gt_suits_few (&self.batch) ? gt_sort_few
                                             : gt_batch_sort;
  takes_top = self.method == gt_sort_top;
  self.batch.n_rows = length < LONG_ROW && !takes_top ? MIN (BATCH_LENGTH / length, n_lanes) : 1;
  self.batch.room_size = gt_round_up (takes_top ? gt_top_room (&self.batch)
                                                : gt_batch_room (&self.batch, has_positions),
                                      GT_CACHE_LINE);
  for (gint i = 0; i < N_OPERANDS; i++)
    if (i == INPUT || job->outputs[i - 1].storage != NULL)
      lane_size += plan_operand (&self, i, &arrays[i], axis);

  fixed_size = self.batch.room_size + (gint64) N_OPERANDS * GT_CACHE_LINE;
  n_grouped = MAX (self.batch.n_rows, BATCH_LENGTH / length);
  if (lane_size > 0)
    {
      gint64 n_fitting = MAX ((GT_SCRATCH_SIZE - fixed_size) / lane_size, 1);

      /* A power of two, since the kernels transpose whole squares. */
      n_grouped = MAX (n_grouped, GROUP_WIDTH / gt_type_size (in->type));
      n_grouped = (gint64) 1 << (g_bit_storage (MIN (n_grouped, n_fitting)) - 1);
    }
  gt_loop_cut (&self.lanes, 1, n_grouped);

  if (fixed_size + lane_size <= GT_SCRATCH_SIZE)
    return gt_parallel_for (call, self.lanes.n_tiles,
                            gt_grain (gt_loop_tile_length (&self.lanes) * length * ELEMENT_COST),
                            sort_groups, &self);
  memory = gt_cpu_allocate (call, fixed_size + lane_size, FALSE);
  if (memory == NULL)
    return FALSE;
  self.memory = memory->data;
  return gt_parallel_for (call, self.lanes.n_tiles, G_MAXINT64, sort_groups, &self);
}
