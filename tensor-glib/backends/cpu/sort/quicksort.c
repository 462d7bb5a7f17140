/* Shares a long quicksort among threads. It is split level by level, until there are enough ranges. */

#include "backends/cpu/sort/batch.h"

#include <tensor-glib/gtensor-runtime.h>

/* The most ranges that are handed to threads, and about the shortest that is worth it. */
#define MAX_RANGES 128
#define SHARED_RANGE 8192
#define RANGES_PER_THREAD 4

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
    self->n_parts[i] = self->kernels->split (self->sorting, &self->ranges[i], self->parts[i]);
}

static void
finish_ranges (gint64 begin, gint64 end, gpointer data)
{
  const Ranges *self = data;

  for (gint64 i = begin; i < end; i++)
    self->kernels->sort (self->sorting, &self->ranges[i]);
}

G_NO_INLINE static gboolean
share_out (const GtQuicksort *kernels, const GtSorting *sorting, GtKeyRange range)
{
  gint64 wanted = RANGES_PER_THREAD * (gint64) gtensor_get_n_threads ();
  gint64 enough = MIN ((range.end - range.begin) / SHARED_RANGE, MIN (wanted, MAX_RANGES / 2));
  gint64 n_ranges = 1;
  Ranges self;

  self.kernels = kernels;
  self.sorting = sorting;
  self.ranges[0] = range;
  while (n_ranges > 0 && n_ranges <= enough)
    {
      gint64 n_split = n_ranges;

      if (!gt_parallel_for (NULL, n_split, 1, split_ranges, &self))
        return FALSE;
      n_ranges = 0;
      for (gint64 i = 0; i < n_split; i++)
        for (gint part = 0; part < self.n_parts[i]; part++)
          if (self.parts[i][part].end > sorting->first && self.parts[i][part].begin < sorting->last)
            self.ranges[n_ranges++] = self.parts[i][part];
    }
  return gt_parallel_for (NULL, n_ranges, 1, finish_ranges, &self);
}

gboolean
gt_quicksort (const GtQuicksort *kernels, const GtSorting *sorting, GtKeyRange range)
{
  if (range.end - range.begin >= SHARED_RANGE)
    return share_out (kernels, sorting, range);
  kernels->sort (sorting, &range);
  return TRUE;
}
