#pragma once

/* GLib ends the process when one of its own allocations fails, and every object, list and message
 * is such an allocation. So the library keeps some megabytes free for them: it counts roughly what
 * it allocates, now and then asks the system whether the reserve is still there, and fails a call
 * with NO_MEMORY while there is yet room to say so. */

#include "runtime/call.h"

/* How many bytes may be allocated between two looks at the reserve. */
#define GT_HEADROOM_INTERVAL ((gsize) 512 << 10)

/* The bytes kept free, which are many intervals' worth: a thread for which malloc() could not reserve an arena spends a whole page
 * on each allocation, and the stack may have to grow too. */
#define GT_RESERVE ((gsize) 8 << 20)

/* The bytes counted since the last look. Threads may lose one another's additions, which the
 * reserve allows for. */
extern gsize gt_unchecked_bytes;

/* Whether the system would grant @size more bytes, and the reserve too. */
gboolean gt_has_headroom (guint64 size);

/* The same, but if not, it gives the CPU's cached blocks back and asks again. */
gboolean gt_make_headroom (guint64 size);

/* The slow part of gt_check_headroom(). */
gboolean gt_renew_headroom (GtCall *call, gsize size);

/* Counts an allocation made where no error can be reported. The next gt_check_headroom() includes it. */
static inline void
gt_count_allocation (gsize size)
{
  __atomic_store_n (&gt_unchecked_bytes,
                    __atomic_load_n (&gt_unchecked_bytes, __ATOMIC_RELAXED) + size,
                    __ATOMIC_RELAXED);
}

/* To be called before GLib is asked for about @size bytes in all. FALSE if the call has failed, or
 * fails now because they would eat into the reserve. It costs next to nothing for a small @size. */
static inline gboolean
gt_check_headroom (GtCall *call, gsize size)
{
  if (G_UNLIKELY (size >= GT_HEADROOM_INTERVAL
                  || __atomic_load_n (&gt_unchecked_bytes, __ATOMIC_RELAXED)
                         >= GT_HEADROOM_INTERVAL))
    return gt_renew_headroom (call, size);
  if (size > 0)
    gt_count_allocation (size);
  return !call->failed;
}

/* For a loop that has put @n_items into arrays or tables, which may double at any step and then take
 * @item_size more bytes for each. Call it at every step. It checks for cancellation too. */
static inline gboolean
gt_check_growth (GtCall *call, gsize n_items, gsize item_size)
{
  return gt_check_not_cancelled (call)
         && gt_check_headroom (call, n_items % 1024 == 0 ? n_items * item_size : 0);
}

/* gt_check_headroom() for @n_items of @item_size bytes each. Up to 256 items aren't counted, since the
 * reserve has room for them. */
static inline gboolean
gt_check_room_for (GtCall *call, gsize n_items, gsize item_size)
{
  return gt_check_headroom (call, n_items > 256 ? n_items * item_size : 0);
}
