/* The job "attention". Each panel goes through the blocks in order, and keeps for each query the greatest
 * score so far, the sum of the weights relative to that, and the weighted sum of the values. When the
 * greatest score rises, both sums are scaled down. Their quotient is the result.
 *
 * Where there are few panels, as in decoding, the keys are also cut into segments for threads to share.
 * Each segment gives a result of its own, and a second step takes the weighted mean of those. */

#include "backends/cpu/attention/tile.h"
#include "backends/cpu/backend.h"
#include "backends/cpu/storage.h"
#include "runtime/pool.h"

#include <float.h>
#include <tensor-glib/gtensor-runtime.h>

/* Keys are cut until there are this many items, but not into segments of fewer blocks than this. */
#define WANTED_ITEMS 16
#define MIN_SEGMENT_BLOCKS 8

/* A query's row of the job's statistics. */
typedef struct
{
  gdouble top;
  gdouble total;
} Statistics;

/* An item is a group of panels of one problem, with one segment of its keys. */
typedef struct
{
  GtAttention attention;
  gint64 group_size;
  gint64 n_groups;
  gint64 segment_blocks;
  gint64 n_segments;
  /* If there are several segments, what each gives for all the rows of all the problems. */
  Statistics *partial_statistics;
  gchar *partial_results;
  atomic_bool has_failed;
} Forward;

typedef struct
{
  GtPanel panel;
  GtGrid sums;
  GtRunningSoftmax softmax;
} Progress;

typedef struct
{
  const Forward *forward;
  Progress panels[GT_MAX_PANELS];
} Group;

static void
lay_out_group (GtWorker *worker, gpointer data)
{
  Group *group = data;

  for (gint64 i = 0; i < group->forward->group_size; i++)
    {
      group->panels[i].panel.queries = gt_worker_take_held (worker, worker->attention->n_features);
      group->panels[i].sums = gt_worker_take_held (worker, worker->attention->n_outputs);
    }
}

static void
start_panel (Progress *self, GtWorker *worker, gint64 index)
{
  gdouble lowest = worker->attention->parameters->type == GT_F32 ? -FLT_MAX : -DBL_MAX;

  gt_panel_start (&self->panel, worker, index, NULL);
  gt_panel_clear (&self->panel, worker, &self->sums, worker->attention->n_outputs);
  /* With a finite top, scores of -inf have no weight even if there are no others. */
  for (gint i = 0; i < GT_PANEL_QUERIES; i++)
    {
      self->softmax.tops[i] = lowest;
      self->softmax.totals[i] = 0;
    }
}

static void
take_tile (Progress *self, GtWorker *worker)
{
  const GtAttention *attention = worker->attention;
  gdouble factors[GT_PANEL_QUERIES];

  if (!gt_tile_score (worker, &self->panel))
    return;
  attention->kernels->weigh (&worker->tile, &self->softmax, factors, attention->headroom);
  if (attention->parameters->dropout > 0)
    {
      gt_tile_draw (worker, &self->panel);
      gt_tile_drop (worker, &worker->tile.grid);
    }
  gt_tile_sum_keys (worker, &worker->tile.grid, &worker->values, &self->sums, factors);
}

/* A query that sees no key has a total of 0, and gives zeros. */
static gdouble
invert_total (gdouble total)
{
  return total != 0 ? 1 / total : 0;
}

/* Writes rows of the job's results, of which @first_row counts through all the problems. It multiplies
 * @sums by @factors for that, and may overwrite them. */
static void
store_results (const GtAttention *attention,
               gint64 first_row,
               gint64 n_rows,
               const GtGrid *sums,
               const gdouble *factors)
{
  const GtArray *results = attention->operands[GT_RESULTS].array;
  GtType wide = attention->parameters->type;
  gint64 n = attention->n_outputs;
  GtGrid all = gt_packed_grid (gt_array_data (results), gt_type_size (results->type), n);
  GtGrid out = gt_grid_at (&all, first_row, 0);
  GtGrid packed = gt_packed_grid (sums->data, attention->size, n);

  attention->kernels->scale_rows (results->type == wide ? &out : &packed, sums, n_rows, n, factors,
                                  1, GT_ROWS_STORE);
  if (results->type != wide)
    gt_cpu_kernels ()->loop.cast[wide][results->type](out.data, (const void *[]){ packed.data }, 0,
                                                      n_rows * n);
}

/* NULL if they aren't wanted. */
static Statistics *
get_statistics (const GtAttention *attention)
{
  const GtArray *statistics = attention->operands[GT_STATISTICS].array;

  return statistics != NULL ? (Statistics *) gt_array_data (statistics) : NULL;
}

static GtGrid
find_partial_results (const Forward *self, gint64 row)
{
  const GtAttention *attention = &self->attention;
  GtGrid all = gt_packed_grid (self->partial_results, attention->size, attention->n_outputs);

  return gt_grid_at (&all, row, 0);
}

/* The problems of each segment follow those of the last in @problem's count. */
static void
finish_panel (const Forward *self, GtWorker *worker, const Progress *progress, gint64 problem)
{
  const GtAttention *attention = &self->attention;
  const GtPanel *panel = &progress->panel;
  gint64 first_row = problem * attention->n_rows + panel->first_row;
  Statistics *statistics =
      self->n_segments > 1 ? self->partial_statistics : get_statistics (attention);
  GtGrid sums =
      gt_panel_get_rows (panel, worker, &progress->sums, attention->n_outputs, &worker->rows);
  gdouble factors[GT_PANEL_QUERIES];
  GtGrid partial;

  for (gint64 i = 0; i < panel->n_rows; i++)
    factors[i] = invert_total (progress->softmax.totals[i]);
  for (gint64 i = 0; statistics != NULL && i < panel->n_rows; i++)
    statistics[first_row + i] =
        (Statistics){ progress->softmax.tops[i], progress->softmax.totals[i] };
  if (self->n_segments == 1)
    {
      store_results (attention, first_row, panel->n_rows, &sums, factors);
      return;
    }
  partial = find_partial_results (self, first_row);
  attention->kernels->scale_rows (&partial, &sums, panel->n_rows, attention->n_outputs, factors, 1,
                                  GT_ROWS_STORE);
}

static void
run_item (const Forward *self, GtWorker *worker, Progress *panels, gint64 item)
{
  const GtAttention *attention = &self->attention;
  gint64 problem = item / self->n_groups / self->n_segments;
  gint64 segment = item / self->n_groups % self->n_segments;
  /* The last queries go first: if attention is causal, they take the longest. */
  gint64 first_panel = (self->n_groups - 1 - item % self->n_groups) * self->group_size;
  gint64 n_panels = MIN (self->group_size, attention->n_panels - first_panel);
  gint64 first_block = segment * self->segment_blocks;
  gint64 n_blocks = MIN (self->segment_blocks, attention->n_blocks - first_block);

  gt_attention_find_problem (attention, problem, &worker->problem);
  for (gint64 i = 0; i < n_panels; i++)
    start_panel (&panels[i], worker, first_panel + i);
  for (gint64 block = 0; block < n_blocks && !gt_parallel_stops_at (block); block++)
    {
      gt_block_start (worker, first_block + block, 1);
      for (gint64 i = 0; i < n_panels; i++)
        take_tile (&panels[i], worker);
    }
  for (gint64 i = 0; i < n_panels; i++)
    finish_panel (self, worker, &panels[i], segment * attention->n_problems + problem);
}

static void
run_items (gint64 begin, gint64 end, gpointer data)
{
  Forward *self = data;
  GtWorker worker;
  Group group;

  group.forward = self;
  if (!gt_worker_start (&worker, &self->attention, lay_out_group, &group, &self->has_failed))
    return;
  for (gint64 item = begin; item < end; item++)
    run_item (self, &worker, group.panels, item);
  gt_worker_finish (&worker);
}

/* The mean of a row's partial results takes the place of the first of them. */
static void
merge_segments (gint64 begin, gint64 end, gpointer data)
{
  const Forward *self = data;
  const GtAttention *attention = &self->attention;
  gint64 n_rows = attention->n_problems * attention->n_rows;
  Statistics *statistics = get_statistics (attention);

  for (gint64 row = begin; row < end; row++)
    {
      const Statistics *parts = self->partial_statistics + row;
      GtGrid mean = find_partial_results (self, row);
      Statistics whole = { parts->top, 0 };
      gdouble weights[WANTED_ITEMS];

      for (gint64 i = 1; i < self->n_segments; i++)
        whole.top = MAX (whole.top, parts[i * n_rows].top);
      for (gint64 i = 0; i < self->n_segments; i++)
        {
          Statistics part = parts[i * n_rows];

          weights[i] = part.total * (part.top == whole.top ? 1 : exp (part.top - whole.top));
          whole.total += weights[i];
        }
      for (gint64 i = 0; i < self->n_segments; i++)
        {
          GtGrid part = find_partial_results (self, i * n_rows + row);

          attention->kernels->scale_rows (&mean, &part, 1, attention->n_outputs, NULL,
                                          weights[i] * invert_total (whole.total),
                                          i == 0 ? GT_ROWS_STORE : GT_ROWS_ADD);
        }
      store_results (attention, row, 1, &mean, NULL);
      if (statistics != NULL)
        statistics[row] = whole;
    }
}

/* Segments change the order of sums, so they depend on shapes alone. Groups don't. */
static void
plan_items (Forward *self)
{
  const GtAttention *attention = &self->attention;
  gint64 n_panels = attention->n_problems * attention->n_panels;
  gint64 n_segments = MIN (WANTED_ITEMS / n_panels, attention->n_blocks / MIN_SEGMENT_BLOCKS);
  gint64 most = gt_count_panels_at_once (attention, attention->n_features + attention->n_outputs);

  self->segment_blocks = gt_divide_up (attention->n_blocks, MAX (n_segments, 1));
  self->n_segments = gt_divide_up (attention->n_blocks, self->segment_blocks);
  most = CLAMP (n_panels * self->n_segments / (4 * (gint64) gtensor_get_n_threads ()), 1, most);
  self->n_groups = gt_divide_up (attention->n_panels, most);
  self->group_size = gt_divide_up (attention->n_panels, self->n_groups);
}

gboolean
gt_cpu_attention (GtCall *call, const GtJob *job)
{
  const GtArray *arrays[GT_N_ROLES] = { NULL };
  g_autoptr (GtStorage) partials = NULL;
  Forward self;
  const GtAttention *attention = &self.attention;
  gint64 n_rows;

  for (GtRole role = 0; role <= GT_STATISTICS; role++)
    {
      const GtArray *array =
          role < GT_RESULTS ? &job->inputs[role] : &job->outputs[role - GT_RESULTS];

      arrays[role] = array->storage != NULL ? array : NULL;
    }
  if (!gt_attention_init (&self.attention, job->parameters, arrays))
    return FALSE;
  plan_items (&self);
  atomic_init (&self.has_failed, FALSE);

  n_rows = attention->n_problems * attention->n_rows;
  if (self.n_segments > 1)
    {
      gint64 row_size = (gint64) sizeof (Statistics) + attention->n_outputs * attention->size;

      partials = gt_cpu_allocate (call, self.n_segments * n_rows * row_size, FALSE);
      if (partials == NULL)
        return FALSE;
      self.partial_statistics = (Statistics *) partials->data;
      self.partial_results = (gchar *) (self.partial_statistics + self.n_segments * n_rows);
    }

  if (!gt_parallel_for (call, attention->n_problems * self.n_segments * self.n_groups,
                        gt_attention_grain (attention, self.group_size * attention->panel_height,
                                            attention->n_keys / self.n_segments),
                        run_items, &self))
    return FALSE;
  if (self.has_failed)
    return gt_fail (call, NO_MEMORY, "can't allocate a thread's working memory");
  return self.n_segments == 1
         || gt_parallel_for (
             call, n_rows,
             gt_grain (self.n_segments * (attention->n_outputs + 64) * attention->size),
             merge_segments, &self);
}
