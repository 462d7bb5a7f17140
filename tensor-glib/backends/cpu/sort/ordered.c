/* Rows that are in order already, or in the opposite order, as times and running totals often are. They
 * need only be copied. Any other row is found out within its first block, as a rule. */

#include "backends/cpu/sort/batch.h"

#define SHORTEST_ROW 2048
#define FIRST_BLOCK 32

typedef struct
{
  const GtSortBatch *batch;
  /* Whether each key is below the one before. Equal ones would have to keep their order. */
  gboolean falls;
  gint is_mixed;
} Ordered;

/* Of the @n steps from element @first on. */
static gint64
count_falls (const GtSortBatch *batch, gint64 first, gint64 n)
{
  _Alignas(GT_CACHE_LINE) gint64 keys[GT_KEY_BLOCK + 1];

  gt_batch_encode (batch, keys, first, n + 1);
  return batch->kernels->passes[gt_batch_is_wide (batch)].count_falls (keys, n);
}

static void
check_range (gint64 begin, gint64 end, gpointer data)
{
  Ordered *self = data;

  for (gint64 i = begin; i < end && !g_atomic_int_get (&self->is_mixed); i += GT_KEY_BLOCK)
    {
      gint64 n = MIN (end - i, GT_KEY_BLOCK);

      if (count_falls (self->batch, i, n) != (self->falls ? n : 0))
        g_atomic_int_set (&self->is_mixed, TRUE);
    }
}

static void
copy_range (gint64 begin, gint64 end, gpointer data)
{
  const Ordered *self = data;
  const GtSortBatch *batch = self->batch;
  const gint64 size = gt_type_size (batch->order.type);
  const gint64 step = self->falls ? -1 : 1;
  const gint64 rank = batch->first + begin;
  const gint64 first = self->falls ? batch->length - 1 - rank : rank;

  if (batch->values != NULL)
    gt_cpu_kernels ()->loop.pack[batch->order.type](
        batch->values + begin * size, batch->elements + first * size, step * size, end - begin);
  if (batch->positions != NULL)
    gt_cpu_kernels ()->create.ramp_integers ((guint64 *) batch->positions + begin, first, step, 0,
                                             (gint) (end - begin));
}

gboolean
gt_sort_if_ordered (const GtSortBatch *batch)
{
  Ordered self = { batch, FALSE, FALSE };
  gint64 n_falls;

  if (batch->length < SHORTEST_ROW)
    return FALSE;
  n_falls = count_falls (batch, 0, FIRST_BLOCK);
  self.falls = n_falls > 0;
  return (n_falls == 0 || n_falls == FIRST_BLOCK)
         && gt_sort_pass (batch->length - 1, check_range, &self) && !self.is_mixed
         && gt_sort_pass (batch->last - batch->first, copy_range, &self);
}
