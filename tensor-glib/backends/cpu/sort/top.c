/* The first few ranks of a long row, in one pass that mostly only compares.
 *
 * For example, to find the best 10, the first 64 elements are sorted and their best 10 kept. From then
 * on, an element is a candidate only if it beats the tenth. When there are enough candidates they are
 * sorted with those 10, which raises the bar. An equal element comes later, so it never beats. */

#include "backends/cpu/sort/batch.h"

#include <string.h>

#define SHORTEST_ROW 512
#define TREND_ROW 4096

/* The row must be this many times as long as what is wanted of it. */
#define MIN_EXCESS 16

/* The candidates are sorted when they are this many, or twice as many as are wanted. */
#define FEWEST_SORTED 64

gboolean
gt_suits_top (const GtSortBatch *self)
{
  return self->first == 0 && self->length >= SHORTEST_ROW
         && self->last <= self->length / MIN_EXCESS;
}

static gint64
count_enough (const GtSortBatch *self)
{
  return MAX (2 * self->last, FEWEST_SORTED);
}

/* A batch for the most candidates that there can be. */
static GtSortBatch
plan_candidates (const GtSortBatch *self)
{
  GtSortBatch candidates = *self;

  candidates.length = gt_round_up (count_enough (self) + GT_KEY_BLOCK, GT_CACHE_LINE);
  candidates.room_size = gt_batch_room (&candidates, TRUE);
  return candidates;
}

gint64
gt_top_room (const GtSortBatch *self)
{
  GtSortBatch candidates = plan_candidates (self);

  return candidates.room_size + (2 * candidates.length + 2 * gt_round_up (self->last, 8)) * 8;
}

/* The key of the last of the values that @candidates have been sorted into. */
static gint64
get_bar (const GtSortBatch *candidates)
{
  const gchar *worst =
      candidates->values + (candidates->last - 1) * gt_type_size (candidates->order.type);
  gint32 narrow = 0;
  gint64 wide = 0;

  gt_batch_coder (candidates)
      ->encode (&candidates->order, gt_batch_is_wide (candidates) ? (void *) &wide : &narrow, worst,
                1);
  return gt_batch_is_wide (candidates) ? wide : narrow;
}

/* A key that every wanted element is below, to judge by the end of the row. In a row with a trend,
 * nearly every element might otherwise beat those before it. */
static gint64
look_at_end (const GtSortBatch *self, GtSortBatch candidates)
{
  gint64 bar;

  candidates.length = count_enough (self);
  candidates.elements =
      self->elements + (self->length - candidates.length) * gt_type_size (self->order.type);
  gt_batch_sort (&candidates);
  bar = get_bar (&candidates);
  return bar < G_MAXINT64 ? bar + 1 : bar;
}

void
gt_sort_top (const GtSortBatch *self)
{
  const GtCoder *coder = gt_batch_coder (self);
  const GtQuicksort *kernels = &self->kernels->quicksorts[gt_batch_is_wide (self)];
  const gint64 size = gt_type_size (self->order.type);
  const gint64 n_wanted = self->last;
  GtSortBatch candidates = plan_candidates (self);
  gint64 *origins = (gint64 *) (self->room + candidates.room_size);
  gchar *elements = (gchar *) (origins + candidates.length);
  gint64 n_kept = count_enough (self);
  gint64 bar = G_MAXINT64;
  _Alignas(GT_CACHE_LINE) gint64 keys[GT_KEY_BLOCK];

  candidates.elements = elements;
  candidates.positions = origins + 2 * candidates.length;
  candidates.values = (gchar *) (candidates.positions + gt_round_up (n_wanted, 8));
  if (self->length >= TREND_ROW)
    bar = look_at_end (self, candidates);
  memcpy (elements, self->elements, n_kept * size);
  for (gint64 i = 0; i < n_kept; i++)
    origins[i] = i;

  for (gint64 next = n_kept, n_blocks = 0;;)
    {
      candidates.length = n_kept;
      gt_batch_sort (&candidates);
      if (n_kept >= GT_KEY_BLOCK && gt_parallel_is_stopping ())
        return;
      for (gint64 i = 0; i < n_wanted; i++)
        candidates.positions[i] = origins[candidates.positions[i]];
      memcpy (origins, candidates.positions, n_wanted * sizeof *origins);
      memcpy (elements, candidates.values, n_wanted * size);

      bar = MIN (bar, get_bar (&candidates));
      /* While the bar is low, blocks are short. */
      for (n_kept = n_wanted; next < self->length && n_kept < count_enough (self);)
        {
          gint64 n = MIN (MIN (4 * next, GT_KEY_BLOCK), self->length - next);
          gint64 n_found;

          if (++n_blocks % (GT_STRETCH / GT_KEY_BLOCK) == 0 && gt_parallel_is_stopping ())
            return;
          gt_batch_encode (self, keys, next, n);
          n_found = kernels->find_below (origins + n_kept, keys, n, bar, next);
          coder->pick (elements + n_kept * size, self->elements, origins + n_kept, n_found);
          n_kept += n_found;
          next += n;
        }
      if (n_kept == n_wanted)
        break;
    }
  if (self->values != NULL)
    memcpy (self->values, elements, n_wanted * size);
  if (self->positions != NULL)
    memcpy (self->positions, origins, n_wanted * sizeof *origins);
}
