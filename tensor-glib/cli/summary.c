/* Computes statistics in long double. The library's own reductions round to the tensor's type,
 * which would leave the mean of bf16 values only three digits. */

#include "summary.h"

#include "blocks.h"

#include <math.h>

typedef struct
{
  long double min;
  long double max;
  long double mean;
  /* The sum of the squared distances from the mean. */
  long double sum_of_squares;
} Totals;

static void
add_block (const Blocks *blocks, Summary *summary, Totals *totals)
{
  long double min = totals->min, max = totals->max, sum = 0, squares = 0, mean, shift, share;
  gint64 count = 0;

  for (gint64 i = 0; i < blocks->size; i++)
    {
      long double value = blocks_get_real (blocks, i);

      if (!isfinite (value))
        {
          ++*(isnan (value) ? &summary->n_nan : &summary->n_infinite);
          continue;
        }
      if (value < min)
        {
          min = value;
          summary->place_of_min = blocks->first + i;
        }
      if (value > max)
        {
          max = value;
          summary->place_of_max = blocks->first + i;
        }
      sum += value;
      count++;
    }
  if (count == 0)
    return;

  mean = sum / count;
  for (gint64 i = 0; i < blocks->size; i++)
    {
      long double distance = blocks_get_real (blocks, i) - mean;

      if (isfinite (distance))
        squares += distance * distance;
    }

  /* Chan's rule for joining two samples. */
  shift = mean - totals->mean;
  share = (long double) count / (summary->n_finite + count);
  *totals =
      (Totals){ min, max, totals->mean + shift * share,
                totals->sum_of_squares + squares + shift * shift * share * summary->n_finite };
  summary->n_finite += count;
}

gboolean
summarize (GTensor *tensor, Summary *summary, GError **error)
{
  Totals totals = { .min = INFINITY, .max = -INFINITY };
  g_auto (Blocks) blocks = { 0 };

  *summary = (Summary){ 0 };
  while (blocks_next (&blocks, tensor, error))
    add_block (&blocks, summary, &totals);
  if (summary->n_finite > 0)
    {
      summary->min = (gdouble) totals.min;
      summary->max = (gdouble) totals.max;
      summary->mean = (gdouble) totals.mean;
      summary->std = (gdouble) sqrtl (totals.sum_of_squares / summary->n_finite);
    }
  return blocks.size == 0;
}
