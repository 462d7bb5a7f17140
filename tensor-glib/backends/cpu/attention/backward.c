/* The job "attention_gradient". It computes each tile's probabilities P again, from the scores and the
 * statistics of the forward pass. With G for the gradient of the results O:
 *
 *   dP = G V^T     dS = P * (dP - rowsum (G * O))     dV += P^T G     dK += dS^T Q     dQ += dS K
 *
 * A tile thus adds to the gradients of both its panel and its block. One thread usually takes a whole
 * problem. Where problems are few, their panels and blocks are each dealt out to n hands, and the work
 * takes n rounds. In round r, the panels of hand i meet the blocks of hand i + r, so no two threads add
 * to the same place, and the order of the sums is fixed. */

#include "backends/cpu/attention/tile.h"
#include "backends/cpu/backend.h"
#include "runtime/pool.h"

#include <string.h>

/* Hands are added until a round has this many items, or they would be too small to repay the setup. */
#define WANTED_ITEMS 16
#define MIN_HAND_SIZE 2

typedef struct
{
  GtAttention attention;
  gint64 group_size;
  gint64 n_hands;
  gint64 round;
  atomic_bool has_failed;
} Backward;

/* What is kept for a panel while it goes through the blocks. */
typedef struct
{
  GtPanel panel;
  GtGrid result_slopes;
  GtGrid query_slopes;
  /* The queries and G again, with a row for each query even if the panel is transposed. */
  GtGrid query_rows;
  GtGrid slope_rows;
  gdouble tops[GT_PANEL_QUERIES];
  gdouble inverse_totals[GT_PANEL_QUERIES];
  gdouble means[GT_PANEL_QUERIES];
} Progress;

/* The panels that take turns with each block, and what they add to. */
typedef struct
{
  const Backward *backward;
  GtWorker worker;
  Progress panels[GT_MAX_PANELS];
  GtGrid results;
  /* A tile of dP, and then of dS. */
  GtGrid slopes;
  GtGrid key_slopes;
  GtGrid value_slopes;
  /* Whether a tile has set those two for the current block. */
  gboolean has_block_slopes;
} Group;

static void
lay_out_group (GtWorker *worker, gpointer data)
{
  const GtAttention *attention = worker->attention;
  gint64 n_keys = MIN (attention->n_keys, GT_BLOCK_KEYS);
  gint64 height = attention->panel_height;
  Group *self = data;

  self->slopes = gt_worker_take_tile (worker);
  self->results = gt_worker_take_held (worker, attention->n_outputs);
  self->key_slopes = gt_worker_take_rows (worker, n_keys, attention->n_features);
  self->value_slopes = gt_worker_take_rows (worker, n_keys, attention->n_outputs);
  for (Progress *each = self->panels; each < self->panels + self->backward->group_size; each++)
    {
      each->query_rows = each->panel.queries = gt_worker_take_held (worker, attention->n_features);
      each->slope_rows = each->result_slopes = gt_worker_take_held (worker, attention->n_outputs);
      each->query_slopes = gt_worker_take_held (worker, attention->n_features);
      if (attention->is_transposed)
        {
          each->query_rows = gt_worker_take_rows (worker, height, attention->n_features);
          each->slope_rows = gt_worker_take_rows (worker, height, attention->n_outputs);
        }
    }
}

/* rowsum (G * O), rounded just as dP is. For a query that sees one key, dS is then exactly 0. */
static void
find_means (Group *self, Progress *progress)
{
  GtWorker *worker = &self->worker;
  const GtAttention *attention = worker->attention;

  gt_panel_load (&progress->panel, worker, GT_RESULTS, 1, &self->results, NULL);
  if (attention->is_transposed)
    {
      attention->kernels->dot_columns (progress->means, &progress->result_slopes, &self->results,
                                       attention->n_outputs, progress->panel.n_rows);
      return;
    }
  for (gint64 row = 0; row < progress->panel.n_rows; row++)
    {
      GtGrid slopes = gt_grid_at (&progress->result_slopes, row, 0);
      GtGrid result = gt_grid_at (&self->results, row, 0);
      gconstpointer dot = self->slopes.data;

      attention->kernels->dot_rows (&(GtScoreTile){ self->slopes, 1, 1, FALSE }, &slopes, &result,
                                    attention->n_outputs, &(GtUpcoming){ 0 });
      progress->means[row] =
          attention->parameters->type == GT_F32 ? *(const gfloat *) dot : *(const gdouble *) dot;
    }
}

static GtGrid
find_row (const GtWorker *worker, GtRole role, gint64 row)
{
  GtGrid grid;

  gt_attention_find_rows (worker->attention, &worker->problem, role, row, 1, &grid);
  return grid;
}

static void
start_panel (Group *self, Progress *progress, gint64 index)
{
  GtWorker *worker = &self->worker;
  const GtAttention *attention = worker->attention;
  GtPanel *panel = &progress->panel;
  gboolean is_finite = TRUE;
  const gdouble *statistics;

  gt_panel_start (panel, worker, index, &progress->query_rows);
  gt_panel_load (panel, worker, GT_RESULT_SLOPES, 1, &progress->result_slopes,
                 &progress->slope_rows);
  gt_panel_clear (panel, worker, &progress->query_slopes, attention->n_features);
  find_means (self, progress);

  statistics = (const gdouble *) find_row (worker, GT_STATISTICS, panel->first_row).data;
  for (gint64 i = 0; i < panel->n_rows; i++)
    {
      gdouble total = statistics[2 * i + 1];

      progress->tops[i] = statistics[2 * i];
      progress->inverse_totals[i] = total != 0 ? 1 / total : 0;
      is_finite &= isfinite (total) && isfinite (progress->means[i]);
    }
  for (gint64 i = panel->n_rows; i < GT_PANEL_QUERIES; i++)
    progress->tops[i] = progress->inverse_totals[i] = 0;

  if (attention->parameters->is_causal || gt_attention_has (attention, GT_MASK))
    panel->is_moderate =
        is_finite && gt_panel_is_moderate (panel, worker, &panel->queries, attention->n_features)
        && gt_panel_is_moderate (panel, worker, &progress->result_slopes, attention->n_outputs);
}

/* Adds a panel's @rows, weighted by @tile, to the block's @sums. */
static void
sum_queries (
    Group *self, const GtGrid *tile, const GtGrid *rows, gint64 n_columns, const GtGrid *sums)
{
  const GtScoreTile *shape = &self->worker.tile;

  self->worker.attention->kernels->multiply (&(GtTileProduct){
      shape->is_transposed ? *tile : gt_grid_transposed (*tile), *rows, *sums, shape->n_keys,
      n_columns, shape->n_queries, .accumulates = self->has_block_slopes });
}

static void
add_mask_slopes (Group *self, const GtPanel *panel)
{
  GtWorker *worker = &self->worker;
  const GtAttention *attention = worker->attention;
  gint64 n_keys = worker->tile.n_keys;
  GtGrid slopes = gt_panel_get_rows (panel, worker, &self->slopes, n_keys, &worker->biases);

  for (gint64 done = 0, n_rows; done < panel->n_rows; done += n_rows)
    {
      GtGrid from = gt_grid_at (&slopes, done, 0);
      GtGrid to;
      gint64 step;

      n_rows = gt_attention_find_rows (attention, &worker->problem, GT_MASK_SLOPES,
                                       panel->first_row + done, panel->n_rows - done, &to);
      /* A mask with one column gets the sum over the keys. */
      step = to.column_stride == 0 ? 1 : n_keys;
      for (gint64 key = 0; key < n_keys; key += step)
        {
          GtGrid target = gt_grid_at (&to, 0, worker->first_key + key);
          GtGrid source = gt_grid_at (&from, 0, key);

          attention->kernels->scale_rows (&target, &source, n_rows, step, NULL, 1, GT_ROWS_ADD);
        }
    }
}

static void
take_tile (Group *self, Progress *progress)
{
  GtWorker *worker = &self->worker;
  const GtAttention *attention = worker->attention;
  gboolean drops = attention->parameters->dropout > 0;

  if (!gt_tile_score (worker, &progress->panel))
    return;
  gt_tile_multiply (worker, &self->slopes, &progress->result_slopes, &worker->values);
  if (drops)
    {
      gt_tile_draw (worker, &progress->panel);
      gt_tile_drop (worker, &self->slopes);
    }
  attention->kernels->differentiate (&worker->tile, &self->slopes, progress->tops,
                                     progress->inverse_totals, progress->means,
                                     attention->headroom);
  if (drops)
    gt_tile_drop (worker, &worker->tile.grid);

  if (gt_attention_has (attention, GT_VALUE_SLOPES))
    sum_queries (self, &worker->tile.grid, &progress->slope_rows, attention->n_outputs,
                 &self->value_slopes);
  if (gt_attention_has (attention, GT_KEY_SLOPES))
    sum_queries (self, &self->slopes, &progress->query_rows, attention->n_features,
                 &self->key_slopes);
  if (gt_attention_has (attention, GT_QUERY_SLOPES))
    gt_tile_sum_keys (worker, &self->slopes, &worker->keys, &progress->query_slopes, NULL);
  if (gt_attention_has (attention, GT_MASK_SLOPES))
    add_mask_slopes (self, &progress->panel);
  self->has_block_slopes = TRUE;
}

/* The outputs start uninitialised, so the first group to meet a block sets its gradients. */
static void
store_block_slopes (
    const Group *self, GtRole role, const GtGrid *sums, gint64 n_columns, gboolean is_first)
{
  const GtWorker *worker = &self->worker;
  const GtAttention *attention = worker->attention;
  GtGrid to;

  if (!gt_attention_has (attention, role))
    return;
  to = find_row (worker, role, worker->first_key);
  if (self->has_block_slopes)
    attention->kernels->scale_rows (&to, sums, worker->tile.n_keys, n_columns, NULL, 1,
                                    is_first ? GT_ROWS_STORE : GT_ROWS_ADD);
  else if (is_first)
    memset (to.data, 0, worker->tile.n_keys * n_columns * attention->size);
}

static void
store_query_slopes (Group *self, const Progress *progress)
{
  GtWorker *worker = &self->worker;
  const GtAttention *attention = worker->attention;
  const GtPanel *panel = &progress->panel;
  GtGrid to = find_row (worker, GT_QUERY_SLOPES, panel->first_row);
  GtGrid sums = gt_panel_get_rows (panel, worker, &progress->query_slopes, attention->n_features,
                                   &worker->rows);

  attention->kernels->scale_rows (&to, &sums, panel->n_rows, attention->n_features, NULL,
                                  attention->parameters->scale,
                                  self->backward->round == 0 ? GT_ROWS_STORE : GT_ROWS_ADD);
}

/* Takes some panels of a hand, from @first_panel on, through the blocks that they meet in this round. */
static void
run_group (Group *self, gint64 first_panel)
{
  const Backward *backward = self->backward;
  const GtAttention *attention = &backward->attention;
  gint64 n_hands = backward->n_hands;
  gint64 n_panels =
      MIN (backward->group_size, gt_divide_up (attention->n_panels - first_panel, n_hands));
  gboolean is_first = backward->round == 0 && first_panel < n_hands;

  for (gint64 i = 0; i < n_panels; i++)
    start_panel (self, &self->panels[i], first_panel + i * n_hands);
  for (gint64 block = (first_panel + backward->round) % n_hands, step = 0;
       block < attention->n_blocks && !gt_parallel_stops_at (step); block += n_hands, step++)
    {
      gt_block_start (&self->worker, block, n_hands);
      self->has_block_slopes = FALSE;
      for (gint64 i = 0; i < n_panels; i++)
        take_tile (self, &self->panels[i]);
      store_block_slopes (self, GT_KEY_SLOPES, &self->key_slopes, attention->n_features, is_first);
      store_block_slopes (self, GT_VALUE_SLOPES, &self->value_slopes, attention->n_outputs,
                          is_first);
    }
  for (gint64 i = 0; i < n_panels && gt_attention_has (attention, GT_QUERY_SLOPES); i++)
    store_query_slopes (self, &self->panels[i]);
}

/* An item is one hand of a problem, or of all those that share a gradient of the mask. */
static void
run_items (gint64 begin, gint64 end, gpointer data)
{
  Backward *self = data;
  const GtAttention *attention = &self->attention;
  gint64 step = self->group_size * self->n_hands;
  gboolean is_stopping = FALSE;
  gint64 n_done = 0;
  Group group;

  group.backward = self;
  if (!gt_worker_start (&group.worker, attention, lay_out_group, &group, &self->has_failed))
    return;
  for (gint64 item = begin; item < end; item++)
    for (gint64 i = 0; i < attention->n_sharing && !is_stopping; i++)
      {
        gt_attention_find_problem (attention, item / self->n_hands * attention->n_sharing + i,
                                   &group.worker.problem);
        for (gint64 panel = item % self->n_hands; panel < attention->n_panels && !is_stopping;
             panel += step)
          {
            run_group (&group, panel);
            is_stopping =
                (attention->n_blocks > 8 || ++n_done % 8 == 0) && gt_parallel_is_stopping ();
          }
      }
  gt_worker_finish (&group.worker);
}

static gint64
count_hands (const GtAttention *attention)
{
  gint64 n_items = attention->n_problems / attention->n_sharing;
  gint64 most = MIN (attention->n_panels, attention->n_blocks) / MIN_HAND_SIZE;
  gint64 n_hands = 1;

  /* Different blocks would add to the same place in the gradient of such a mask. */
  if (gt_attention_has (attention, GT_MASK_SLOPES)
      && attention->operands[GT_MASK_SLOPES].column_stride == 0)
    return 1;
  while (n_items * n_hands < WANTED_ITEMS && 2 * n_hands <= most)
    n_hands *= 2;
  return n_hands;
}

gboolean
gt_cpu_attention_gradient (GtCall *call, const GtJob *job)
{
  const GtArray *arrays[GT_N_ROLES];
  Backward self;
  const GtAttention *attention = &self.attention;
  gint64 n_items;
  gint64 grain;

  for (GtRole role = 0; role < GT_N_ROLES; role++)
    {
      const GtArray *array =
          role < GT_QUERY_SLOPES ? &job->inputs[role] : &job->outputs[role - GT_QUERY_SLOPES];

      arrays[role] = array->storage != NULL ? array : NULL;
    }
  if (!gt_attention_init (&self.attention, job->parameters, arrays))
    return FALSE;
  self.n_hands = count_hands (attention);
  self.group_size = MIN (
      gt_count_panels_at_once (attention, 3 * attention->n_features + 2 * attention->n_outputs),
      gt_divide_up (attention->n_panels, self.n_hands));
  atomic_init (&self.has_failed, FALSE);

  n_items = attention->n_problems / attention->n_sharing * self.n_hands;
  grain = gt_attention_grain (attention, attention->n_sharing * attention->n_rows / self.n_hands,
                              attention->n_keys / self.n_hands);
  for (self.round = 0; self.round < self.n_hands && !self.has_failed; self.round++)
    if (!gt_parallel_for (call, n_items, grain, run_items, &self))
      return FALSE;
  return !self.has_failed || gt_fail (call, NO_MEMORY, "can't allocate a thread's working memory");
}
