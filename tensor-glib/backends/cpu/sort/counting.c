/* A counting sort, for a long row with few different keys. Each part of the row is counted by itself,
 * and the counts then become the rank at which the part's elements with each key start. */

#include "backends/cpu/sort/batch.h"
#include "runtime/allocator.h"

#include <string.h>
#include <tensor-glib/gtensor-runtime.h>

#define MAX_KEYS 65536
#define MAX_PARTS 8
#define SHORTEST_ROW 2048
#define SHORTEST_PART 16384

/* Each key has a cost, which takes this many elements to repay. */
#define ELEMENTS_PER_KEY 4

/* A key is written this often whatever its count, which spares most short runs a branch. */
#define SHORT_RUN 16

typedef struct
{
  const GtSortBatch *batch;
  gint64 least;
  gint64 n_keys;
  gint64 part_length;
  /* NULL until the parts have been counted. */
  gint64 *positions;
} Counting;

gboolean
gt_suits_counting (gint64 length, const GtKeySpan *span)
{
  return length >= SHORTEST_ROW
         && (guint64) span->ends[1] - (guint64) span->ends[0]
                < (guint64) MIN (length / ELEMENTS_PER_KEY, MAX_KEYS);
}

/* Each part's counts are in cache lines of their own. */
static gint64
table_size (gint64 n_keys)
{
  return gt_odd_lines (n_keys * (gint64) sizeof (gint64) + GT_CACHE_LINE);
}

gint64
gt_counting_room (gint64 n_keys)
{
  return MAX_PARTS * table_size (n_keys);
}

static gint64 *
get_counts (const Counting *self, gint64 part)
{
  return (gint64 *) (self->batch->room + part * table_size (self->n_keys));
}

static void
count_parts (gint64 begin, gint64 end, gpointer data)
{
  const Counting *self = data;
  const GtSortBatch *batch = self->batch;
  const GtKeyPasses *passes = &batch->kernels->passes[gt_batch_is_wide (batch)];
  _Alignas(GT_CACHE_LINE) gint64 keys[GT_KEY_BLOCK];

  for (gint64 part = begin; part < end; part++)
    {
      if (self->positions == NULL)
        memset (get_counts (self, part), 0, self->n_keys * sizeof (gint64));
      GT_FOR_STRETCHES (&batch->order, first, last, part * self->part_length,
                        MIN ((part + 1) * self->part_length, batch->length))
        for (gint64 i = first; i < last; i += GT_KEY_BLOCK)
          {
            gint64 n = MIN (last - i, GT_KEY_BLOCK);

            gt_batch_encode (batch, keys, i, n);
            passes->count (get_counts (self, part), keys, n, self->least, self->positions, i);
          }
    }
}

/* The last of the @n_keys whose run starts at @rank or before it. */
static gint64
find_key (const gint64 *starts, gint64 n_keys, gint64 rank)
{
  gint64 key = 0;

  for (gint64 n = n_keys; n > 1; n -= n / 2)
    key += starts[key + n / 2] <= rank ? n / 2 : 0;
  return key;
}

GT_INLINE void
repeat_key (void *keys, gint64 first, gint64 last, gint64 key, gboolean is_wide)
{
  do
    {
      for (gint i = 0; i < SHORT_RUN; i++)
        if (is_wide)
          ((gint64 *) keys + first)[i] = key;
        else
          ((gint32 *) keys + first)[i] = (gint32) key;
      first += SHORT_RUN;
    }
  while (first < last);
}

static void
write_values (gint64 begin, gint64 end, gpointer data)
{
  const Counting *self = data;
  const GtSortBatch *batch = self->batch;
  const gint64 *starts = get_counts (self, 0);
  gint64 key = find_key (starts, self->n_keys, batch->first + begin);
  _Alignas(GT_CACHE_LINE) gint64 keys[GT_KEY_BLOCK + SHORT_RUN];

  for (gint64 block = begin; block < end; block += GT_KEY_BLOCK)
    {
      gint64 n = MIN (end - block, GT_KEY_BLOCK);

      for (gint64 done = 0; done < n;)
        {
          gint64 next = key + 1 < self->n_keys ? starts[key + 1] - batch->first - block : n + 1;

          if (gt_batch_is_wide (batch))
            repeat_key (keys, done, MIN (next, n), self->least + key, TRUE);
          else
            repeat_key (keys, done, MIN (next, n), self->least + key, FALSE);
          key += next <= n;
          done = next;
        }
      gt_batch_coder (batch)->decode (
          &batch->order, batch->values + block * gt_type_size (batch->order.type), keys, n);
    }
}

gboolean
gt_sort_by_counting (const GtSortBatch *batch, const GtKeySpan *span)
{
  Counting self = { batch, span->ends[0], span->ends[1] - span->ends[0] + 1, 0, NULL };
  gint64 n_parts = MIN (gtensor_get_n_threads (), MAX_PARTS);
  gint64 rank = 0;

  n_parts = MIN (n_parts, batch->room_size / table_size (self.n_keys));
  n_parts = CLAMP (batch->length / MAX (SHORTEST_PART, 2 * self.n_keys), 1, n_parts);
  self.part_length = gt_divide_up (batch->length, n_parts);
  if (!gt_parallel_for (NULL, n_parts, 1, count_parts, &self))
    return FALSE;
  for (gint64 key = 0; key < self.n_keys; key++)
    for (gint64 part = 0; part < n_parts; part++)
      {
        gint64 *count = get_counts (&self, part) + key;

        rank += *count;
        *count = rank - *count;
      }
  if (batch->positions == NULL)
    return gt_sort_pass (batch->last - batch->first, write_values, &self);
  self.positions = batch->positions;
  return gt_populate (NULL, (gchar *) self.positions, batch->length * (gint64) sizeof (gint64))
         && gt_parallel_for (NULL, n_parts, 1, count_parts, &self);
}
