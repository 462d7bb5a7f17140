/* The steps of attention on one panel, block or tile. */

#include "backends/cpu/attention/tile.h"

#include "runtime/pool.h"

#include <string.h>

/* Rows that are a multiple of this many bytes apart compete for a few sets of the cache. */
#define CONFLICT_STRIDE 1024
/* The panels that are kept at once should leave room in the second level of cache. */
#define PANELS_SIZE ((gint64) 384 << 10)

static gint64
pad (const GtAttention *attention, gint64 length)
{
  return (length + attention->kernels->width - 1) & -attention->kernels->width;
}

static gchar *
take (GtWorker *self, gint64 size)
{
  gchar *start = self->memory != NULL ? self->memory + self->n_used : NULL;

  self->n_used += gt_round_up (size, GT_CACHE_LINE);
  return start;
}

GtGrid
gt_worker_take_rows (GtWorker *self, gint64 n_rows, gint64 n_columns)
{
  const GtAttention *attention = self->attention;
  gint64 pitch = pad (attention, n_columns) * attention->size;

  pitch += pitch % CONFLICT_STRIDE == 0 ? GT_CACHE_LINE : 0;
  return (GtGrid){ take (self, pad (attention, n_rows) * pitch), pitch, attention->size };
}

GtGrid
gt_worker_take_held (GtWorker *self, gint64 n_columns)
{
  gint64 height = self->attention->panel_height;

  return self->attention->is_transposed ? gt_worker_take_rows (self, n_columns, height)
                                        : gt_worker_take_rows (self, height, n_columns);
}

GtGrid
gt_worker_take_tile (GtWorker *self)
{
  return gt_worker_take_held (self, GT_BLOCK_KEYS);
}

static void
lay_out_worker (GtWorker *self, GtLayOutFunc lay_out, gpointer data)
{
  const GtAttention *attention = self->attention;
  gint64 n_keys = MIN (attention->n_keys, GT_BLOCK_KEYS);
  gint64 widest = MAX (attention->n_features, attention->n_outputs);

  self->n_used = 0;
  self->tile.grid = gt_worker_take_tile (self);
  self->keys.buffer = gt_worker_take_rows (self, n_keys, attention->n_features);
  self->values.buffer = gt_worker_take_rows (self, n_keys, attention->n_outputs);
  self->rows = gt_worker_take_rows (self, attention->panel_height, widest);
  self->biases = gt_worker_take_rows (self, attention->panel_height, GT_BLOCK_KEYS);
  self->flags =
      gt_packed_grid (take (self, attention->panel_height * GT_BLOCK_KEYS), 1, GT_BLOCK_KEYS);
  self->spare_size = MAX (widest * (gint64) sizeof (gdouble), GT_STAGE_SIZE);
  self->spare = take (self, self->spare_size);
  lay_out (self, data);
}

gboolean
gt_worker_start (GtWorker *self,
                 const GtAttention *attention,
                 GtLayOutFunc lay_out,
                 gpointer data,
                 atomic_bool *has_failed)
{
  *self = (GtWorker){ .attention = attention,
                      .keys = { GT_KEYS, .n_columns = attention->n_features },
                      .values = { GT_VALUES, .n_columns = attention->n_outputs },
                      .tile.is_transposed = attention->is_transposed };
  /* The first time only measures. */
  lay_out_worker (self, lay_out, data);
  if (self->n_used > GT_SCRATCH_SIZE
      && (*has_failed || (self->allocation = gt_block_new (self->n_used, FALSE)) == NULL))
    {
      *has_failed = TRUE;
      return FALSE;
    }
  self->memory = self->allocation != NULL ? self->allocation->data : gt_cpu_scratch ();
  lay_out_worker (self, lay_out, data);

  /* The padding of a mask is computed with, and leftovers in it could be slow subnormal numbers. */
  if (gt_attention_has (attention, GT_MASK) || attention->parameters->dropout > 0)
    memset (self->biases.data, 0,
            (attention->is_transposed ? pad (attention, attention->panel_height)
                                      : attention->panel_height)
                * self->biases.row_stride);
  return TRUE;
}

void
gt_worker_finish (GtWorker *self)
{
  g_clear_pointer (&self->allocation, gt_block_free);
}

gint64
gt_count_panels_at_once (const GtAttention *attention, gint64 n_columns)
{
  return CLAMP (PANELS_SIZE / (attention->panel_height * n_columns * attention->size), 1,
                GT_MAX_PANELS);
}

/* A part of an operand. */
typedef struct
{
  GtRole role;
  gint64 first_row;
  gint64 n_rows;
  gint64 first_column;
  gint64 n_columns;
} Part;

/* Points @grid at the part, and tells whether kernels can read all of it there. */
static gboolean
find_in_place (const GtWorker *worker, Part part, GtGrid *grid)
{
  gint64 n_reached = gt_attention_find_rows (worker->attention, &worker->problem, part.role,
                                             part.first_row, part.n_rows, grid);

  *grid = gt_grid_at (grid, 0, part.first_column);
  return n_reached == part.n_rows
         && gt_stage_is_direct (&worker->attention->operands[part.role].stage, grid->column_stride);
}

static void
convert_rows (
    const GtStage *stage, const GtGrid *to, const GtGrid *from, Part part, gint64 spare_size)
{
  gint64 size = gt_type_size (stage->stored);

  if (stage->stored != stage->computed && stage->is_aligned && from->column_stride == size
      && from->row_stride == part.n_columns * size
      && to->row_stride == part.n_columns * to->column_stride)
    stage->kernels->loop.cast[stage->stored][stage->computed](
        to->data, (const void *[]){ from->data }, 0, part.n_rows * part.n_columns);
  else
    gt_stage_load_into (stage, to->data, to->row_stride, from, part.n_rows, part.n_columns,
                        spare_size);
}

/* Copies the part to @to. Floats are converted, multiplied by @factor, and padded with zeros. */
static void
load_part (const GtWorker *worker, Part part, gdouble factor, const GtGrid *to)
{
  const GtAttention *attention = worker->attention;
  GtStage stage = attention->operands[part.role].stage;
  gboolean is_float = stage.computed != GT_BOOL;

  stage.spare = worker->spare;
  for (gint64 done = 0; done < part.n_rows;)
    {
      GtGrid target = gt_grid_at (to, done, 0);
      GtGrid source;
      Part run = part;
      gboolean is_direct;

      run.n_rows = gt_attention_find_rows (attention, &worker->problem, part.role,
                                           part.first_row + done, part.n_rows - done, &source);
      source = gt_grid_at (&source, 0, part.first_column);
      is_direct = is_float && gt_stage_is_direct (&stage, source.column_stride);
      if (!is_direct)
        convert_rows (&stage, &target, &source, run, worker->spare_size);
      if (is_direct
          || (is_float && (factor != 1 || pad (attention, run.n_columns) > run.n_columns)))
        attention->kernels->scale_rows (&target, is_direct ? &source : &target, run.n_rows,
                                        run.n_columns, NULL, factor, GT_ROWS_PAD);
      done += run.n_rows;
    }
}

void
gt_panel_load (const GtPanel *self,
               GtWorker *worker,
               GtRole role,
               gdouble factor,
               const GtGrid *held,
               const GtGrid *rows)
{
  const GtAttention *attention = worker->attention;
  gint64 n_columns = role == GT_QUERIES ? attention->n_features : attention->n_outputs;

  rows = !attention->is_transposed ? held : rows != NULL ? rows : &worker->rows;
  load_part (worker, (Part){ role, self->first_row, self->n_rows, 0, n_columns }, factor, rows);
  if (!attention->is_transposed)
    return;
  memset (gt_grid_at (rows, self->n_rows, 0).data, 0,
          (pad (attention, self->n_rows) - self->n_rows) * rows->row_stride);
  attention->kernels->blend (held, rows, n_columns, self->n_rows, GT_BLEND_COPY, TRUE);
}

static gboolean
has_biases (const GtAttention *attention)
{
  return gt_attention_has (attention, GT_MASK)
         && attention->operands[GT_MASK].array->type != GT_BOOL;
}

void
gt_panel_start (GtPanel *self, GtWorker *worker, gint64 index, const GtGrid *rows)
{
  const GtAttention *attention = worker->attention;

  self->first_row = index * attention->panel_height;
  self->n_rows = MIN (attention->panel_height, attention->n_rows - self->first_row);
  self->first_query = self->first_row % attention->n_queries;
  self->last_query = self->first_query + self->n_rows - 1;
  if (self->last_query >= attention->n_queries)
    {
      self->first_query = 0;
      self->last_query = attention->n_queries - 1;
    }
  gt_panel_load (self, worker, GT_QUERIES, attention->parameters->scale, &self->queries, rows);
  self->is_moderate = !has_biases (attention)
                      || gt_panel_is_moderate (self, worker, &self->queries, attention->n_features);
}

void
gt_panel_clear (const GtPanel *self, const GtWorker *worker, const GtGrid *held, gint64 n_columns)
{
  const GtAttention *attention = worker->attention;

  memset (held->data, 0,
          (attention->is_transposed ? pad (attention, n_columns) : self->n_rows)
              * held->row_stride);
}

gboolean
gt_panel_is_moderate (const GtPanel *self,
                      const GtWorker *worker,
                      const GtGrid *held,
                      gint64 n_columns)
{
  const GtAttention *attention = worker->attention;

  return attention->is_transposed ? attention->kernels->is_moderate (held, n_columns, self->n_rows)
                                  : attention->kernels->is_moderate (held, self->n_rows, n_columns);
}

GtGrid
gt_panel_get_rows (const GtPanel *self,
                   const GtWorker *worker,
                   const GtGrid *held,
                   gint64 n_columns,
                   const GtGrid *room)
{
  if (!worker->attention->is_transposed)
    return *held;
  worker->attention->kernels->blend (room, held, self->n_rows, n_columns, GT_BLEND_COPY, TRUE);
  return *room;
}

void
gt_block_start (GtWorker *worker, gint64 index, gint64 step)
{
  worker->next_key = (index + step) * GT_BLOCK_KEYS;
  worker->keys.has_prefetched = worker->values.has_prefetched = FALSE;
  worker->first_key = index * GT_BLOCK_KEYS;
  worker->tile.n_keys = MIN (GT_BLOCK_KEYS, worker->attention->n_keys - worker->first_key);
  worker->keys.rows.data = worker->values.rows.data = NULL;
  worker->keys.is_checked = worker->values.is_checked = FALSE;
}

static Part
part_of_block (const GtWorker *worker, const GtBlockRows *self)
{
  return (Part){ self->role, worker->first_key, worker->tile.n_keys, 0, self->n_columns };
}

/* Whether the block's @rows can be read to the end of their last vector, because more rows follow. */
static gboolean
has_room_for_padding (const GtWorker *worker, const GtGrid *rows, gint64 n_columns)
{
  const GtAttention *attention = worker->attention;
  gint64 n_later = attention->n_keys - worker->first_key - worker->tile.n_keys;

  return (pad (attention, n_columns) - n_columns) * attention->size
         <= n_later * MAX (rows->row_stride, 0);
}

/* A transposed tile reads each row of the block many times, and another reads it in whole vectors. */
static const GtGrid *
fetch (const GtWorker *worker, GtBlockRows *self)
{
  const GtAttention *attention = worker->attention;

  if (self->rows.data == NULL
      && (!find_in_place (worker, part_of_block (worker, self), &self->rows)
          || (attention->is_transposed
                  ? self->rows.row_stride % CONFLICT_STRIDE == 0
                  : !has_room_for_padding (worker, &self->rows, self->n_columns))))
    {
      load_part (worker, part_of_block (worker, self), 1, &self->buffer);
      self->rows = self->buffer;
    }
  return &self->rows;
}

/* As much of a part as the first of its heads has, unless its columns lie apart. */
static GtUpcoming
describe_upcoming (const GtWorker *worker, Part part)
{
  gint64 size = gt_type_size (worker->attention->operands[part.role].array->type);
  GtGrid rows;

  if (part.n_rows <= 0 || part.n_columns <= 0)
    return (GtUpcoming){ 0 };
  part.n_rows = gt_attention_find_rows (worker->attention, &worker->problem, part.role,
                                        part.first_row, part.n_rows, &rows);
  if (rows.column_stride != size || rows.row_stride == 0)
    return (GtUpcoming){ 0 };
  return (GtUpcoming){ gt_grid_at (&rows, 0, part.first_column).data, rows.row_stride, part.n_rows,
                       part.n_columns * size };
}

static gint64
count_next_keys (const GtWorker *worker)
{
  return MIN (GT_BLOCK_KEYS, worker->attention->n_keys - worker->next_key);
}

/* The first product with a block's rows prefetches those of the next block. */
static GtUpcoming
find_next_rows (const GtWorker *worker, GtBlockRows *self)
{
  const GtAttention *attention = worker->attention;
  /* With one query there is no work to overlap, and the processor follows packed rows through its caches
   * by itself. */
  gboolean is_needless =
      attention->n_rows == 1 && attention->may_be_cached
      && attention->operands[self->role].row_stride == self->n_columns * attention->size;
  gint64 n_rows = self->has_prefetched || is_needless ? 0 : count_next_keys (worker);

  self->has_prefetched = TRUE;
  return describe_upcoming (worker,
                            (Part){ self->role, worker->next_key, n_rows, 0, self->n_columns });
}

static gboolean
is_block_moderate (const GtWorker *worker, GtBlockRows *self)
{
  GtGrid rows;

  if (self->is_checked)
    return self->is_moderate;
  if (self->rows.data != NULL || !find_in_place (worker, part_of_block (worker, self), &rows))
    rows = *fetch (worker, self);
  self->is_checked = TRUE;
  self->is_moderate =
      worker->attention->kernels->is_moderate (&rows, worker->tile.n_keys, self->n_columns);
  return self->is_moderate;
}

/* The forward pass multiplies no key by a weight, so keys matter to it only if it @adds_biases. */
static gboolean
can_skip (GtWorker *worker, const GtPanel *panel, gboolean adds_biases)
{
  gboolean is_backward = gt_attention_has (worker->attention, GT_RESULT_SLOPES);

  return is_block_moderate (worker, &worker->values)
         && (!(adds_biases || is_backward)
             || (panel->is_moderate && is_block_moderate (worker, &worker->keys)));
}

/* Finds the tile's part of the mask. Unless that changes nothing, or lets the tile be skipped, this
 * points @biases at it as padded floats. */
static GtMaskEffect
read_mask (GtWorker *worker, const GtPanel *panel, GtGrid *biases)
{
  const GtAttention *attention = worker->attention;
  const GtAttentionOperand *mask = &attention->operands[GT_MASK];
  gboolean is_bool = !has_biases (attention);
  gboolean is_one_row = mask->is_evenly_spaced && mask->row_stride == 0;
  Part part = { GT_MASK, panel->first_row, is_one_row ? 1 : panel->n_rows, worker->first_key,
                worker->tile.n_keys };
  gboolean is_whole =
      pad (attention, part.n_columns) == part.n_columns
      && (is_one_row || !attention->is_transposed || pad (attention, part.n_rows) == part.n_rows);
  GtMaskEffect effect;
  GtGrid rows;

  if (!find_in_place (worker, part, &rows) || !(is_bool || is_whole))
    {
      rows = is_bool ? worker->flags : worker->biases;
      load_part (worker, part, 1, &rows);
    }
  effect = (is_bool ? attention->kernels->survey_flags
                    : attention->kernels->survey_biases) (&rows, part.n_rows, part.n_columns);
  if (effect == GT_MASK_CHANGES_NONE
      || (effect == GT_MASK_HIDES_ALL && can_skip (worker, panel, !is_bool)))
    return effect;

  *biases = is_bool ? worker->biases : rows;
  if (is_bool)
    attention->kernels->flags_to_biases (biases, &rows, part.n_rows, part.n_columns);
  if (is_one_row)
    biases->row_stride = 0;
  return GT_MASK_MIXED;
}

/* @rows has a row for each query. */
static void
blend_into_tile (const GtWorker *worker, const GtGrid *tile, const GtGrid *rows, GtTileBlend blend)
{
  const GtScoreTile *shape = &worker->tile;

  if (shape->is_transposed)
    worker->attention->kernels->blend (tile, rows, shape->n_keys, shape->n_queries, blend, TRUE);
  else
    worker->attention->kernels->blend (tile, rows, shape->n_queries, shape->n_keys, blend, FALSE);
}

/* Hides the keys that come after their query if attention is causal, and any keys that are padding. */
static void
hide_later_keys (const GtWorker *worker, const GtPanel *panel)
{
  const GtAttention *attention = worker->attention;
  gboolean is_causal = attention->parameters->is_causal;
  gint64 n_keys = worker->tile.n_keys;
  gdouble last_keys[GT_PANEL_QUERIES];
  gint64 query;

  if (!(is_causal && worker->first_key + n_keys - 1 > panel->first_query)
      && (attention->is_transposed || pad (attention, n_keys) == n_keys))
    return;
  query = panel->first_row % attention->n_queries;
  for (gint64 row = 0; row < pad (attention, panel->n_rows); row++)
    {
      last_keys[row] =
          (gdouble) (is_causal ? MIN (query - worker->first_key, n_keys - 1) : n_keys - 1);
      query = query + 1 < attention->n_queries ? query + 1 : 0;
    }
  attention->kernels->hide_later (&worker->tile, last_keys);
}

static void
multiply_rows (GtWorker *worker,
               const GtGrid *tile,
               const GtGrid *held,
               GtBlockRows *rows,
               GtUpcoming next_mask)
{
  const GtAttentionSteps *kernels = worker->attention->kernels;
  GtUpcoming next_rows = find_next_rows (worker, rows);
  GtScoreTile out = worker->tile;

  out.grid = *tile;
  if (out.is_transposed)
    kernels->multiply (&(GtTileProduct){ *fetch (worker, rows), *held, *tile, out.n_keys,
                                         out.n_queries, rows->n_columns,
                                         .upcoming = { next_rows, next_mask } });
  else
    kernels->dot_rows (&out, held, fetch (worker, rows), rows->n_columns, &next_rows);
}

gboolean
gt_tile_score (GtWorker *worker, const GtPanel *panel)
{
  const GtAttention *attention = worker->attention;
  GtMaskEffect effect = GT_MASK_CHANGES_NONE;
  GtUpcoming next_mask = { 0 };
  GtGrid biases;

  worker->tile.n_queries = panel->n_rows;
  if (attention->parameters->is_causal && worker->first_key > panel->last_query
      && can_skip (worker, panel, FALSE))
    return FALSE;
  if (gt_attention_has (attention, GT_MASK))
    effect = read_mask (worker, panel, &biases);
  if (effect == GT_MASK_HIDES_ALL)
    return FALSE;

  if (gt_attention_has (attention, GT_MASK))
    next_mask = describe_upcoming (worker, (Part){ GT_MASK, panel->first_row, panel->n_rows,
                                                   worker->next_key, count_next_keys (worker) });
  multiply_rows (worker, &worker->tile.grid, &panel->queries, &worker->keys, next_mask);
  if (effect == GT_MASK_MIXED)
    blend_into_tile (worker, &worker->tile.grid, &biases,
                     has_biases (attention) ? GT_BLEND_ADD : GT_BLEND_HIDE);
  hide_later_keys (worker, panel);
  return TRUE;
}

void
gt_tile_multiply (GtWorker *worker, const GtGrid *tile, const GtGrid *held, GtBlockRows *rows)
{
  multiply_rows (worker, tile, held, rows, (GtUpcoming){ 0 });
}

void
gt_tile_sum_keys (GtWorker *worker,
                  const GtGrid *tile,
                  GtBlockRows *rows,
                  const GtGrid *sums,
                  const gdouble *factors)
{
  const GtAttentionSteps *kernels = worker->attention->kernels;
  GtUpcoming next_rows = find_next_rows (worker, rows);
  gint64 n_queries = worker->tile.n_queries;
  gint64 n_keys = worker->tile.n_keys;

  if (worker->tile.is_transposed)
    {
      kernels->multiply (&(GtTileProduct){ gt_grid_transposed (*fetch (worker, rows)), *tile, *sums,
                                           rows->n_columns, n_queries, n_keys, TRUE,
                                           .factors = factors, .upcoming = { next_rows } });
      return;
    }
  if (factors != NULL)
    kernels->scale_rows (sums, sums, n_queries, rows->n_columns, factors, 1, GT_ROWS_PAD);
  kernels->multiply (&(GtTileProduct){ *tile, *fetch (worker, rows), *sums, n_queries,
                                       rows->n_columns, n_keys, TRUE, .upcoming = { next_rows } });
}

/* Each weight takes the word of Philox that the job "random" would give to its place among all the
 * scores. There, the upper 24 bits are a fraction, which is compared with the probability in f32. */
void
gt_tile_draw (GtWorker *worker, const GtPanel *panel)
{
  const GtAttention *attention = worker->attention;
  const GtAttentionParameters *parameters = attention->parameters;
  gint32 threshold = MAX ((gint32) ceilf ((gfloat) parameters->dropout * 0x1p24f), 1);
  gdouble factor = parameters->dropout < 1 ? 1 / (1 - parameters->dropout) : 0;
  guint32 words[GT_BLOCK_KEYS + 4 * GT_PHILOX_BATCH];

  for (gint64 row = 0; row < panel->n_rows; row++)
    {
      guint64 place =
          (guint64) (worker->problem.first_score_row + panel->first_row + row) * attention->n_keys
          + worker->first_key;

      gt_cpu_kernels ()->create.philox (
          words, parameters->random.key, parameters->random.stream, place / 4,
          gt_divide_up ((gint64) (place % 4) + worker->tile.n_keys, 4));
      attention->kernels->words_to_factors (gt_grid_at (&worker->biases, row, 0).data,
                                            words + place % 4, worker->tile.n_keys, threshold,
                                            factor);
    }
}

void
gt_tile_drop (GtWorker *worker, const GtGrid *tile)
{
  blend_into_tile (worker, tile, &worker->biases, GT_BLEND_MULTIPLY);
}
