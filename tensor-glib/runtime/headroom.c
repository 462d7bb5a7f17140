/* Restores the reserve of runtime/headroom.h from the allocator's cache, or else fails the call. */

#include "runtime/headroom.h"

#include "runtime/allocator.h"

#include <stdlib.h>

gsize gt_unchecked_bytes;

/* malloc() may still hold memory that the program has freed, even when the system has none to map. */
static gboolean
can_malloc (gsize size)
{
  void *volatile memory = malloc (size);
  gboolean is_granted = memory != NULL;

  free (memory);
  return is_granted;
}

gboolean
gt_make_headroom (guint64 size)
{
  if (gt_has_headroom (size))
    return TRUE;
  gt_trim_blocks ();
  return gt_has_headroom (size);
}

gboolean
gt_renew_headroom (GtCall *call, gsize size)
{
  if (call->failed)
    return FALSE;
  /* A call that must run to its end may use a little of the reserve. Failing would leave a write half
   * done, or go unreported for want of a GError. */
  if (call->runs_to_end && size < GT_HEADROOM_INTERVAL)
    {
      gt_count_allocation (size);
      return TRUE;
    }
  if (!gt_make_headroom (size)
      && (size > G_MAXSSIZE - GT_RESERVE || !can_malloc (size + GT_RESERVE)))
    return gt_fail (call, NO_MEMORY,
                    "out of memory: this process can't have %" G_GSIZE_FORMAT " MiB more",
                    (size >> 20) + (GT_RESERVE >> 20));
  __atomic_store_n (&gt_unchecked_bytes, 0, __ATOMIC_RELAXED);
  return TRUE;
}
