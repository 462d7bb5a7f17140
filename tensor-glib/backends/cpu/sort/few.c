/* The very first ranks of short rows, such as the best 2 of 100, by insertion.
 *
 * Most elements don't beat the last of the best so far, and cost one comparison. An equal element comes
 * later, so it never beats. */

#include "backends/cpu/sort/batch.h"

#define MOST_WANTED 8

/* A row must be this many times as long as what is wanted of it. */
#define MIN_EXCESS 26

gboolean
gt_suits_few (const GtSortBatch *self)
{
  return self->first == 0 && self->last <= MOST_WANTED && self->length <= GT_KEY_BLOCK
         && self->length >= self->last * MIN_EXCESS;
}

/* Sets @positions to those of the @n_wanted least keys, in order. */
GT_INLINE void
find_least (gint64 *positions, gint64 n_wanted, const void *keys, gint64 length, gboolean is_wide)
{
  gint64 best[MOST_WANTED] = { 0 };
  gint64 bar = 0;

  for (gint64 i = 0; i < length; i++)
    {
      const gint64 key = is_wide ? ((const gint64 *) keys)[i] : ((const gint32 *) keys)[i];
      gint64 place = MIN (i, n_wanted - 1);

      if (G_LIKELY (key >= bar && i >= n_wanted))
        continue;
      for (; place > 0 && best[place - 1] > key; place--)
        {
          best[place] = best[place - 1];
          positions[place] = positions[place - 1];
        }
      best[place] = key;
      positions[place] = i;
      bar = best[MIN (i, n_wanted - 1)];
    }
}

void
gt_sort_few (const GtSortBatch *self)
{
  const gint64 size = gt_type_size (self->order.type);
  _Alignas(GT_CACHE_LINE) gint64 keys[GT_KEY_BLOCK];
  gint64 unwanted[MOST_WANTED] = { 0 };

  for (gint64 row = 0; row < self->n_rows; row++)
    {
      gint64 *positions = self->positions != NULL ? self->positions + row * self->last : unwanted;

      gt_batch_encode (self, keys, row * self->length, self->length);
      if (gt_batch_is_wide (self))
        find_least (positions, self->last, keys, self->length, TRUE);
      else
        find_least (positions, self->last, keys, self->length, FALSE);
      if (self->values != NULL)
        gt_batch_coder (self)->pick (self->values + row * self->last * size,
                                     self->elements + row * self->length * size, positions,
                                     self->last);
    }
}
