/* Sorts packed rows: it encodes them, has the keys ordered, and makes the outputs from those. */

#include "backends/cpu/sort/batch.h"

/* The span of this many keys shows whether it is worth measuring them all. */
#define SPAN_SAMPLE 64

typedef struct
{
  /* First, so that the functions for ties can get from it to the rest. */
  GtSorting sorting;
  const GtSortBatch *batch;
  /* Whether the keys that are sorted have 64 bits, and where those of all rows lie. */
  gboolean is_wide;
  gchar *keys;
  gchar *spare;
  GtKeySpan span;
  GtTagging tagging;
  /* The elements of the row that @sorting is of. */
  const gchar *row;
} Sort;

static gboolean
wants_all (const GtSortBatch *batch)
{
  return batch->last - batch->first == batch->length;
}

/* Whether an output can hold the keys while they are sorted. Tagged keys may need 64 bits. */
static gboolean
sorts_in_output (const GtSortBatch *batch, gboolean has_positions)
{
  return wants_all (batch) && (has_positions || gt_type_size (batch->order.type) >= 4);
}

static gboolean
may_count (const GtSortBatch *batch, gboolean has_positions, const GtKeySpan *span)
{
  return batch->n_rows == 1 && (wants_all (batch) || !has_positions)
         && gt_suits_counting (batch->length, span);
}

static gint64
key_bytes (const GtSortBatch *batch, gboolean has_positions)
{
  gint64 size = has_positions || gt_batch_is_wide (batch) ? 8 : 4;

  return gt_round_up (batch->n_rows * batch->length * size, GT_CACHE_LINE);
}

gint64
gt_batch_room (const GtSortBatch *self, gboolean has_positions)
{
  gint64 size = gt_type_size (self->order.type);
  gint64 room = (sorts_in_output (self, has_positions) ? 1 : 2) * key_bytes (self, has_positions);
  GtKeySpan any = { { 0, size <= 2 ? (1 << 8 * size) - 1 : G_MAXINT64 }, 0 };

  return may_count (self, has_positions, &any) ? MIN (room, gt_counting_room (any.ends[1] + 1))
                                               : room;
}

static void
measure_range (gint64 begin, gint64 end, gpointer data)
{
  Sort *self = data;
  const GtKeyPasses *passes = &self->batch->kernels->passes[gt_batch_is_wide (self->batch)];
  _Alignas(GT_CACHE_LINE) gint64 keys[GT_KEY_BLOCK];
  GtKeySpan span = { { G_MAXINT64, G_MININT64 }, 0 };

  for (gint64 i = begin; i < end; i += GT_KEY_BLOCK)
    {
      span.lost |= gt_batch_encode (self->batch, keys, i, MIN (end - i, GT_KEY_BLOCK));
      passes->measure (keys, MIN (end - i, GT_KEY_BLOCK), span.ends);
    }
  if (span.lost != 0)
    g_atomic_int_or (&self->span.lost, span.lost);
  for (gint side = 0; side < 2; side++)
    {
      gint64 *end_key = &self->span.ends[side];
      gint64 seen = __atomic_load_n (end_key, __ATOMIC_RELAXED);

      while ((side == 0 ? span.ends[0] < seen : span.ends[1] > seen)
             && !__atomic_compare_exchange_n (end_key, &seen, span.ends[side], TRUE,
                                              __ATOMIC_RELAXED, __ATOMIC_RELAXED))
        ;
    }
}

/* Keys start in the spare. A short row is then sorted from one array to the other, and its loads don't
 * wait for the stores of the row before. */
static void
encode_range (gint64 begin, gint64 end, gpointer data)
{
  Sort *self = data;
  guint lost = gt_batch_encode (self->batch, self->spare + (begin << (2 + self->is_wide)), begin,
                                end - begin);

  if (lost != 0)
    g_atomic_int_or (&self->span.lost, lost);
}

static void
tag_range (gint64 begin, gint64 end, gpointer data)
{
  const Sort *self = data;
  const GtSortBatch *batch = self->batch;
  const GtKeyPasses *passes = &batch->kernels->passes[gt_batch_is_wide (batch)];
  _Alignas(GT_CACHE_LINE) gint64 keys[GT_KEY_BLOCK];

  for (gint64 i = begin, n, n_rows; i < end; i += n_rows * n)
    {
      gint64 position = i % batch->length;

      n = MIN (MIN (end - i, GT_KEY_BLOCK), batch->length - position);
      n_rows = n == batch->length ? MIN (end - i, GT_KEY_BLOCK) / n : 1;
      gt_batch_encode (batch, keys, i, n_rows * n);
      passes->tag[self->is_wide](self->spare + (i << (2 + self->is_wide)), keys, n_rows, n,
                                 position, self->tagging);
    }
}

/* Gives the whole keys of up to GT_NETWORK_LENGTH tagged keys of 64 bits, and their positions. */
static void
look_up_keys (const Sort *self, gint64 *keys, gint64 *positions, const gint64 *tagged, gint64 n)
{
  const GtSortBatch *batch = self->batch;
  gint64 elements[GT_NETWORK_LENGTH];
  gint32 narrow[GT_NETWORK_LENGTH];

  batch->kernels->passes[TRUE].untag (positions, tagged, n, self->tagging.position_bits);
  gt_batch_coder (batch)->pick (elements, self->row, positions, n);
  if (gt_batch_is_wide (batch))
    {
      gt_batch_coder (batch)->encode (&batch->order, keys, elements, n);
      return;
    }
  gt_batch_coder (batch)->encode (&batch->order, narrow, elements, n);
  for (gint64 i = 0; i < n; i++)
    keys[i] = narrow[i];
}

/* An insertion sort by the whole keys. Tied ones are in the order of their positions already. */
static void
mend_ties (const GtSorting *sorting, gint64 begin, gint64 end)
{
  gint64 *tagged = (gint64 *) sorting->keys + begin;
  gint64 keys[GT_NETWORK_LENGTH];
  gint64 positions[GT_NETWORK_LENGTH];

  look_up_keys ((const Sort *) sorting, keys, positions, tagged, end - begin);
  for (gint64 i = 1; i < end - begin; i++)
    {
      gint64 key = keys[i];
      gint64 moved = tagged[i];
      gint64 place = i;

      for (; place > 0 && keys[place - 1] > key; place--)
        {
          keys[place] = keys[place - 1];
          tagged[place] = tagged[place - 1];
        }
      keys[place] = key;
      tagged[place] = moved;
    }
}

/* Tags as many of the @n_bits at the low end of the keys as there is room for, from the top. */
static void
choose_shift (Sort *self, gint n_bits)
{
  self->tagging.shift = MAX (n_bits + self->tagging.position_bits - 64, 0);
  self->sorting.tie_mask =
      self->tagging.shift > 0 ? ((gint64) 1 << self->tagging.position_bits) - 1 : 0;
}

/* Tags the range again, with the bits of its keys that were left out, and sorts that. */
static void
sort_ties (const GtSorting *sorting, gint64 begin, gint64 end)
{
  const Sort *outer = (const Sort *) sorting;
  Sort self = *outer;
  gint64 *tagged = sorting->keys;
  gint64 keys[GT_NETWORK_LENGTH];
  gint64 positions[GT_NETWORK_LENGTH];

  choose_shift (&self, outer->tagging.shift);
  for (gint64 first = begin; first < end; first += GT_NETWORK_LENGTH)
    {
      gint64 n = MIN (end - first, GT_NETWORK_LENGTH);

      /* A cancelled split may have left anything in a long range. */
      if ((first - begin) % GT_STRETCH == 0 && end - begin > GT_STRETCH
          && gt_parallel_is_stopping ())
        return;
      look_up_keys (&self, keys, positions, tagged + first, n);
      for (gint64 i = 0; i < n; i++)
        tagged[first + i] = (gint64) (((guint64) keys[i] - (guint64) self.tagging.least)
                                      >> self.tagging.shift << self.tagging.position_bits)
                            ^ positions[i] ^ G_MININT64;
    }
  gt_quicksort (&self.batch->kernels->quicksorts[TRUE], &self.sorting,
                (GtKeyRange){ begin, end, FALSE, FALSE });
}

static gboolean
sort_keys (Sort *self)
{
  const GtSortBatch *batch = self->batch;
  const GtQuicksort *kernels = &batch->kernels->quicksorts[self->is_wide];
  gint64 pitch = batch->length << (2 + self->is_wide);

  if (batch->length <= GT_TINY_ROW && batch->n_rows >= GT_TINY_ROW && self->sorting.tie_mask == 0)
    {
      kernels->sort_tiny_rows (self->keys, self->spare, batch->n_rows, (gint) batch->length);
      return TRUE;
    }
  for (gint64 row = 0; row < batch->n_rows; row++)
    {
      self->sorting.keys = self->keys + row * pitch;
      self->sorting.spare = self->spare + row * pitch;
      self->row = batch->elements + row * batch->length * gt_type_size (batch->order.type);
      if (!gt_quicksort (kernels, &self->sorting, (GtKeyRange){ 0, batch->length, TRUE, FALSE }))
        return FALSE;
    }
  return TRUE;
}

/* Makes the positions, or else the values, from the sorted keys. The range counts along the output. */
static void
decode_range (gint64 begin, gint64 end, gpointer data)
{
  const Sort *self = data;
  const GtSortBatch *batch = self->batch;
  /* If all ranks are wanted, the rows follow one another as one. */
  gint64 width = wants_all (batch) ? end : batch->last - batch->first;

  for (gint64 row = begin / width, i = begin, n; i < end; i += n, row++)
    {
      gint64 place = row * (batch->length - width) + batch->first + i;
      const gchar *keys = self->keys + (place << (2 + self->is_wide));

      n = MIN ((row + 1) * width, end) - i;
      if (batch->positions != NULL)
        batch->kernels->passes[self->is_wide].untag (batch->positions + i, keys, n,
                                                     self->tagging.position_bits);
      else
        gt_batch_coder (batch)->decode (
            &batch->order, batch->values + i * gt_type_size (batch->order.type), keys, n);
    }
}

static void
pick_range (gint64 begin, gint64 end, gpointer data)
{
  const GtSortBatch *batch = ((const Sort *) data)->batch;
  gint64 size = gt_type_size (batch->order.type);
  gint64 width = batch->last - batch->first;

  for (gint64 row = begin / width, i = begin, n; i < end; i += n, row++)
    {
      n = MIN ((row + 1) * width, end) - i;
      gt_batch_coder (batch)->pick (batch->values + i * size,
                                    batch->elements + row * batch->length * size,
                                    batch->positions + i, n);
    }
}

static void
restore_lost (const GtSortBatch *batch, guint lost)
{
  gint64 size = gt_type_size (batch->order.type);

  for (GtLost kind = GT_LOST_ZEROS; kind <= GT_LOST_NANS; kind++)
    for (gint64 row = 0; (lost & kind) != 0 && row < batch->n_rows; row++)
      gt_batch_coder (batch)->restore (
          &batch->order, batch->values + row * (batch->last - batch->first) * size, batch->first,
          batch->last, batch->elements + row * batch->length * size, batch->length, kind);
}

static gint
count_bits (guint64 number)
{
  return number > 0 ? 64 - __builtin_clzll (number) : 0;
}

/* Tagged keys get 32 bits if that is enough. If 64 aren't, they leave out the low bits of the keys,
 * and the few that are tied for that are ordered afterwards. */
static void
plan_tags (Sort *self)
{
  gint n_bits = count_bits ((guint64) self->span.ends[1] - (guint64) self->span.ends[0]);

  self->tagging.least = self->span.ends[0];
  self->tagging.position_bits = count_bits ((self->batch->length - 1) | 1);
  self->is_wide = MAX (n_bits, 1) + self->tagging.position_bits > 32;
  choose_shift (self, n_bits);
}

static gboolean
sort_by_comparing (Sort *self)
{
  const GtSortBatch *batch = self->batch;
  gboolean has_positions = batch->positions != NULL;
  gint64 n_bytes = key_bytes (batch, has_positions);

  self->spare = batch->room;
  if (has_positions)
    plan_tags (self);
  if (!sorts_in_output (batch, has_positions))
    self->keys = batch->room + n_bytes;
  else if (!has_positions)
    self->keys = batch->values;
  else
    self->keys = self->is_wide ? (gchar *) batch->positions : batch->room + n_bytes / 2;
  return gt_sort_pass (batch->n_rows * batch->length, has_positions ? tag_range : encode_range,
                       self)
         && sort_keys (self)
         && gt_sort_pass (batch->n_rows * (batch->last - batch->first), decode_range, self);
}

void
gt_batch_sort (const GtSortBatch *batch)
{
  gboolean has_positions = batch->positions != NULL;
  Sort self = { .sorting = { .order = &batch->order,
                             .first = batch->first,
                             .last = batch->last,
                             .mend_ties = mend_ties,
                             .sort_ties = sort_ties },
                .batch = batch,
                .is_wide = gt_batch_is_wide (batch),
                .span = { { G_MAXINT64, G_MININT64 }, 0 } };
  gboolean counts = may_count (batch, has_positions, &(GtKeySpan){ { 0, 0 }, 0 });

  if (counts)
    {
      measure_range (0, SPAN_SAMPLE, &self);
      counts = may_count (batch, has_positions, &self.span);
    }
  if ((counts || has_positions)
      && !gt_sort_pass (batch->n_rows * batch->length, measure_range, &self))
    return;
  counts = counts && may_count (batch, has_positions, &self.span);
  if (!(counts ? gt_sort_by_counting (batch, &self.span) : sort_by_comparing (&self)))
    return;
  if (!has_positions)
    restore_lost (batch, self.span.lost);
  else if (batch->values != NULL)
    gt_sort_pass (batch->n_rows * (batch->last - batch->first), pick_range, &self);
}
