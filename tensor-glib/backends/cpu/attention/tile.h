#pragma once

/* What the forward and backward passes share: a thread's working memory, and the steps that make and use
 * one tile. problem.h explains the words.
 *
 * A panel's matrices, such as its queries, are held like its tiles: transposed if those are, and padded
 * to whole vectors. */

#include "backends/cpu/attention/problem.h"
#include "runtime/allocator.h"

#include <stdatomic.h>

/* The most panels that take turns with one block, which is fetched and converted once for them all. */
#define GT_MAX_PANELS 4

typedef struct
{
  gint64 first_row;
  gint64 n_rows;
  /* The least and the greatest position of a query in it. */
  gint64 first_query;
  gint64 last_query;
  /* Times the scale. */
  GtGrid queries;
  /* Whether its numbers allow a hidden tile to be skipped. See gt_tile_score(). */
  gboolean is_moderate;
} GtPanel;

/* The keys or the values of the current block, which are fetched when first needed. */
typedef struct
{
  GtRole role;
  gint64 n_columns;
  GtGrid buffer;
  /* Its data is NULL until then. */
  GtGrid rows;
  gboolean has_prefetched;
  gboolean is_checked;
  gboolean is_moderate;
} GtBlockRows;

typedef struct
{
  const GtAttention *attention;
  GtProblem problem;

  gint64 first_key;
  /* The first key of the block that is likely to come next. */
  gint64 next_key;
  GtBlockRows keys;
  GtBlockRows values;
  GtScoreTile tile;

  /* Room for a panel's rows of features or outputs, and for its part of the mask in two forms. */
  GtGrid rows;
  GtGrid biases;
  GtGrid flags;
  /* Room for a row on its way to another type. */
  gchar *spare;
  gint64 spare_size;

  /* Where the above are, and how much of it has been given out. */
  gchar *memory;
  gint64 n_used;
  GtBlock *allocation;
} GtWorker;

/* Gives out the buffers that a pass needs beside those of the worker itself. */
typedef void (*GtLayOutFunc) (GtWorker *worker, gpointer data);

/* For a range function. If there is no memory, it sets @has_failed and gives FALSE. */
gboolean gt_worker_start (GtWorker *self,
                          const GtAttention *attention,
                          GtLayOutFunc lay_out,
                          gpointer data,
                          atomic_bool *has_failed);
void gt_worker_finish (GtWorker *self);

/* For a GtLayOutFunc: room for padded rows, for a panel's matrix, and for another tile. */
GtGrid gt_worker_take_rows (GtWorker *self, gint64 n_rows, gint64 n_columns);
GtGrid gt_worker_take_held (GtWorker *self, gint64 n_columns);
GtGrid gt_worker_take_tile (GtWorker *self);

/* How many panels with @n_columns held for each are worth keeping at once. */
gint64 gt_count_panels_at_once (const GtAttention *attention, gint64 n_columns);

/* Makes @self panel number @index of the worker's problem. It leaves the queries in @rows too, unless
 * that is NULL or tiles aren't transposed. */
void gt_panel_start (GtPanel *self, GtWorker *worker, gint64 index, const GtGrid *rows);

/* Loads the panel's part of an operand into @held, times @factor. @rows is as above. */
void gt_panel_load (const GtPanel *self,
                    GtWorker *worker,
                    GtRole role,
                    gdouble factor,
                    const GtGrid *held,
                    const GtGrid *rows);
void
gt_panel_clear (const GtPanel *self, const GtWorker *worker, const GtGrid *held, gint64 n_columns);
gboolean gt_panel_is_moderate (const GtPanel *self,
                               const GtWorker *worker,
                               const GtGrid *held,
                               gint64 n_columns);

/* Gives @held with a row for each query, in @room if it has to be transposed for that. */
GtGrid gt_panel_get_rows (const GtPanel *self,
                          const GtWorker *worker,
                          const GtGrid *held,
                          gint64 n_columns,
                          const GtGrid *room);

/* Makes block number @index the current one. The next will be @step further on. */
void gt_block_start (GtWorker *worker, gint64 index, gint64 step);

/* Fills the worker's tile with the masked scores of @panel and the current block, or gives FALSE if the
 * tile is wholly hidden and can be skipped. A weight of 0 still makes NaN of an infinite value, as does
 * a bias of -inf of an infinite score. So a tile is skipped only if the numbers are moderate. */
gboolean gt_tile_score (GtWorker *worker, const GtPanel *panel);

/* Fills @tile with the dot products of each row of a panel's matrix with each row of the block's. */
void gt_tile_multiply (GtWorker *worker, const GtGrid *tile, const GtGrid *held, GtBlockRows *rows);

/* Adds the block's @rows, weighted by @tile, to a panel's @sums. If there are @factors, it first
 * multiplies each query's sums by one of them. */
void gt_tile_sum_keys (GtWorker *worker,
                       const GtGrid *tile,
                       GtBlockRows *rows,
                       const GtGrid *sums,
                       const gdouble *factors);

/* Draws which of the tile's weights dropout keeps, and multiplies a tile by the last such draw. */
void gt_tile_draw (GtWorker *worker, const GtPanel *panel);
void gt_tile_drop (GtWorker *worker, const GtGrid *tile);
