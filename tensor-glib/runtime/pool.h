#pragma once

/* Parallel loops, and each thread's scratch memory. */

#include "runtime/call.h"

typedef void (*GtRangeFunc) (gint64 begin, gint64 end, gpointer data);

/* Calls @func on ranges that cover 0 to @n_items, on several threads if there is more than one
 * @grain of them. The ranges vary with the number of threads, so what an item gives must not
 * depend on its range. It never waits for the pool: a nested or second caller works alone.
 *
 * FALSE if the call has failed. If it was cancelled meanwhile, ranges were left out, so nothing that
 * @func computes can be trusted. A range function that has a loop of its own to share out may give
 * NULL for @call. That loop is cancelled together with the outer one. */
gboolean
gt_parallel_for (GtCall *call, gint64 n_items, gint64 grain, GtRangeFunc func, gpointer data);

/* For a range function, on any thread, one of whose items may take more than a few milliseconds:
 * whether to give up. Once this is TRUE, it stays so. */
gboolean gt_parallel_is_stopping (void);

/* The same for a loop whose steps are too short to ask at each. */
static inline gboolean
gt_parallel_stops_at (gint64 step)
{
  return step % 32 == 31 && gt_parallel_is_stopping ();
}

/* GT_SCRATCH_SIZE aligned bytes that belong to the calling thread, from its first gt_parallel_for()
 * on. They are for a range function, which must not call another that uses them. */
#define GT_SCRATCH_SIZE ((gint64) 1 << 20)
gchar *gt_cpu_scratch (void);

/* The grain at which items of @item_cost, in bytes touched, are worth handing to a thread. */
static inline gint64
gt_grain (gint64 item_cost)
{
  const gint64 worthwhile = 65536;

  return MAX (worthwhile / MAX (item_cost, 1), 1);
}
