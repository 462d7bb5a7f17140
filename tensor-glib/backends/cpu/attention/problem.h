#pragma once

/* Attention that streams over keys ("flash attention"), so that no more than one tile of scores exists
 * at a time on each thread. This file has the words that the folder uses, and finds the operands.
 *
 *   problem  one matrix of keys with its values, and all the queries that attend to them. Heads that
 *            share keys are one problem, whose rows are the queries of one head after another.
 *   panel    up to 64 rows of a problem
 *   block    up to 64 of its keys
 *   tile     the scores of a panel with a block
 *
 * For example, 8 heads of 100 queries that share 2 heads of 300 keys are 2 problems. Each has 400 rows
 * in 7 panels, and 5 blocks.
 *
 * Tiles are usually transposed, so that each lane of a SIMD vector is a query. Only the queries then need
 * packing, and the softmax needs no sums across lanes. A problem with too few rows to fill a vector, as
 * in decoding, has a row of the tile for each query instead.
 *
 * Shapes and types alone decide the order of all sums, so strides and threads don't change a bit. */

#include "backends/cpu/attention/kernels/attention.h"
#include "backends/cpu/loop/stage.h"
#include "backends/jobs.h"

/* The inputs of the job "attention_gradient", and then its outputs. */
typedef enum
{
  GT_QUERIES,
  GT_KEYS,
  GT_VALUES,
  GT_MASK,
  GT_RESULTS,
  GT_STATISTICS,
  GT_RESULT_SLOPES,
  GT_QUERY_SLOPES,
  GT_KEY_SLOPES,
  GT_VALUE_SLOPES,
  GT_MASK_SLOPES,
  GT_N_ROLES,
} GtRole;

typedef struct
{
  /* NULL if the operand is absent. */
  const GtArray *array;
  GtStage stage;
  gint64 head_stride;
  gint64 row_stride;
  gint64 column_stride;
  /* Whether @row_stride also leads from the last row of a head to the first of the next. */
  gboolean is_evenly_spaced;
} GtAttentionOperand;

/* What all the problems of a job have in common. */
typedef struct
{
  const GtAttentionParameters *parameters;
  const GtAttentionSteps *kernels;
  GtAttentionOperand operands[GT_N_ROLES];
  /* The bytes in an element of the type to compute in. */
  gint64 size;

  gint64 n_problems;
  /* So many problems in a row add to the same gradient of the mask. */
  gint64 n_sharing;
  /* The axes of the results that count the problems, from the fastest. */
  gint n_axes;
  gint axes[GT_MAX_RANK];

  gint64 n_queries;
  gint64 n_rows;
  gint64 n_keys;
  gint64 n_features;
  gint64 n_outputs;
  gint64 panel_height;
  gint64 n_panels;
  gint64 n_blocks;
  gboolean is_transposed;
  /* Whether the keys and values of all the problems are few enough to be in the cache already. */
  gboolean may_be_cached;

  /* Weights are divided by 2 to this power, so that they sum to at most 1. A weighted sum of values then
   * can't overflow before it is divided by the sum of the weights. */
  gint headroom;
} GtAttention;

typedef struct
{
  /* The first row of each operand. */
  gchar *data[GT_N_ROLES];
  /* Where its first row is among all the rows of scores, which is what dropout counts by. */
  gint64 first_score_row;
} GtProblem;

/* @arrays has an array or NULL for each role. FALSE if the job is one to decline. */
gboolean gt_attention_init (GtAttention *self,
                            const GtAttentionParameters *parameters,
                            const GtArray *const *arrays);

void gt_attention_find_problem (const GtAttention *self, gint64 index, GtProblem *problem);

/* Points @grid at @row of an operand. Gives how many of the @n_rows from there on it reaches, which may
 * be only those of one head. */
gint64 gt_attention_find_rows (const GtAttention *self,
                               const GtProblem *problem,
                               GtRole role,
                               gint64 row,
                               gint64 n_rows,
                               GtGrid *grid);

/* The grain for items of @n_rows rows and @n_keys keys. */
gint64 gt_attention_grain (const GtAttention *self, gint64 n_rows, gint64 n_keys);

static inline gboolean
gt_attention_has (const GtAttention *self, GtRole role)
{
  return self->operands[role].array != NULL;
}
