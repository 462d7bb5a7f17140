/* Arguments that are a programmer's error in C, but that a binding lets its user pass. */

#pragma once

#include "runtime/call.h"

/* Bindings refuse a null argument, but not a null item. */
#define gt_check_no_nulls(call, items, n_items)                                                    \
  gt_check_pointers (call, (const gconstpointer *) (items), n_items)

static inline gboolean
gt_check_pointers (GtCall *call, const gconstpointer *items, gsize n_items)
{
  for (gsize i = 0; i < n_items; i++)
    if (items[i] == NULL)
      return gt_fail (call, TYPE, "item %" G_GSIZE_FORMAT " of the list is null", i);
  return !call->failed;
}

/* For an enumeration that counts from 0 to @last. */
static inline gboolean
gt_check_choice (GtCall *call, const gchar *kind, guint value, guint last)
{
  if (value > last)
    return gt_fail (call, INVALID_ARGUMENT, "there is no %s number %d", kind, (gint) value);
  return !call->failed;
}
