#include "runtime/headroom.h"

#include "runtime/allocator.h"

#include <stdlib.h>
#include <sys/mman.h>

/* Many intervals' worth: a thread for which malloc() could not reserve an arena spends a whole page
 * on each allocation, and the stack may have to grow too. */
#define RESERVE ((gsize) 8 << 20)

gsize gt_unchecked_bytes;

/* Pages that are never touched cost nothing, but count against `ulimit -v` and `ulimit -d`. */
static gboolean
can_map (gsize size)
{
  gpointer pages =
      mmap (NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

  if (pages == MAP_FAILED)
    return FALSE;
  munmap (pages, size);
  return TRUE;
}

/* What the program has freed may be in malloc()'s hands, and not the system's. */
static gboolean
can_malloc (gsize size)
{
  void *volatile memory = malloc (size);
  gboolean is_granted = memory != NULL;

  free (memory);
  return is_granted;
}

gboolean
gt_has_headroom (guint64 size)
{
  return size <= G_MAXSSIZE - RESERVE && can_map (size + RESERVE);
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
  /* A little of the reserve is better spent than a write left half done, or a failure that has no
   * error to go with it. */
  if (call->runs_to_end && size < GT_HEADROOM_INTERVAL)
    {
      gt_count_allocation (size);
      return TRUE;
    }
  if (!gt_make_headroom (size) && (size > G_MAXSSIZE - RESERVE || !can_malloc (size + RESERVE)))
    return gt_fail (call, NO_MEMORY,
                    "out of memory: this process can't have %" G_GSIZE_FORMAT " MiB more",
                    (size >> 20) + (RESERVE >> 20));
  __atomic_store_n (&gt_unchecked_bytes, 0, __ATOMIC_RELAXED);
  return TRUE;
}
