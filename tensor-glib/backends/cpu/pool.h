#pragma once

#include <glib.h>

typedef void (*GtRangeFunc) (gint64 begin, gint64 end, gpointer data);

/* Calls @func on ranges that cover 0 to @n_items, on several threads if there is more than one
 * @grain of them. The ranges vary with the number of threads, so what an item gives must not
 * depend on its range. It never waits for the pool: a nested or second caller works alone. */
void gt_parallel_for (gint64 n_items, gint64 grain, GtRangeFunc func, gpointer data);

/* The grain at which items of @item_cost, in bytes touched, are worth handing to a thread. */
static inline gint64
gt_grain (gint64 item_cost)
{
  const gint64 worthwhile = 65536;

  return MAX (worthwhile / MAX (item_cost, 1), 1);
}
