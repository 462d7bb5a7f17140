#pragma once

/* Sorting packed rows, which is what sort.c makes of any array, and the ways to do it.
 *
 * For example, take the f32 row [2.5, -1, 2.5]. Its keys are [0x40200000, -0x3f800000, 0x40200000].
 * For the values alone, a quicksort orders those keys and they are decoded. For positions, each key is
 * first tagged with its position in two more bits at the low end. Tagged keys all differ, and equal
 * elements keep their order. */

#include "backends/cpu/dispatch.h"
#include "runtime/pool.h"

/* Elements are encoded this many at a time, where their keys are needed only for a moment. */
#define GT_KEY_BLOCK 1024

typedef struct
{
  const GtSortKernels *kernels;
  GtOrder order;
  /* Packed, aligned rows. */
  const gchar *elements;
  gint64 n_rows;
  gint64 length;
  /* The outputs are packed rows of the ranks from @first up to @last. Either may be NULL. */
  gint64 first;
  gint64 last;
  gchar *values;
  gint64 *positions;
  /* Working memory, of the size that gt_batch_room() gives. */
  gchar *room;
  gint64 room_size;
} GtSortBatch;

/* The least and the greatest key of a batch, and its GtLost flags. */
typedef struct
{
  gint64 ends[2];
  guint lost;
} GtKeySpan;

/* Whether the elements' keys have 64 bits. */
static inline gboolean
gt_batch_is_wide (const GtSortBatch *self)
{
  return gt_type_size (self->order.type) == 8;
}

static inline const GtCoder *
gt_batch_coder (const GtSortBatch *self)
{
  return &self->kernels->coders[self->order.type];
}

/* Encodes @n elements from number @first on, and gives their GtLost flags. */
static inline guint
gt_batch_encode (const GtSortBatch *self, void *keys, gint64 first, gint64 n)
{
  return gt_batch_coder (self)->encode (
      &self->order, keys, self->elements + first * gt_type_size (self->order.type), n);
}

/* Calls @func on ranges that cover 0 to @n, and shares those among threads if they are many. FALSE if
 * the sort is cancelled. */
static inline gboolean
gt_sort_pass (gint64 n, GtRangeFunc func, gpointer data)
{
  const gint64 grain = 16384;

  if (n > grain)
    return gt_parallel_for (NULL, n, grain, func, data);
  func (0, n, data);
  return TRUE;
}

/* batch.c. The room depends on the type, the shape, the ranks and on whether it @has_positions. */
gint64 gt_batch_room (const GtSortBatch *self, gboolean has_positions);
void gt_batch_sort (const GtSortBatch *batch);

/* quicksort.c. Sorts @range with the kernels for its keys' width. FALSE if that is cancelled. */
gboolean gt_quicksort (const GtQuicksort *kernels, const GtSorting *sorting, GtKeyRange range);

/* counting.c. Whether counting suits a row of @length whose keys have that span. */
gboolean gt_suits_counting (gint64 length, const GtKeySpan *span);

/* The room that lets each thread count @n_keys different keys. */
gint64 gt_counting_room (gint64 n_keys);

/* Sorts one row. It gives either the values, as they are decoded, or all the positions. */
gboolean gt_sort_by_counting (const GtSortBatch *batch, const GtKeySpan *span);

/* ordered.c. Sorts one row if it is long, and in order or the opposite. Gives whether it has. */
gboolean gt_sort_if_ordered (const GtSortBatch *batch);

/* few.c. The same as gt_batch_sort(), for the very first ranks of short rows. */
gboolean gt_suits_few (const GtSortBatch *self);
void gt_sort_few (const GtSortBatch *self);

/* top.c. The same as gt_batch_room() and gt_batch_sort(), for a few first ranks of one long row. */
gboolean gt_suits_top (const GtSortBatch *self);
gint64 gt_top_room (const GtSortBatch *self);
void gt_sort_top (const GtSortBatch *self);
