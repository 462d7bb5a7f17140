/* Asks the system whether memory is to be had. The allocator and the pool ask before they take any. */

#include "runtime/headroom.h"

#include <sys/mman.h>

/* Pages that are never touched cost nothing, but count against `ulimit -v` and `ulimit -d`. */
gboolean
gt_has_headroom (guint64 size)
{
  const gint flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
  gpointer pages = size <= G_MAXSSIZE - GT_RESERVE
                       ? mmap (NULL, size + GT_RESERVE, PROT_READ | PROT_WRITE, flags, -1, 0)
                       : MAP_FAILED;

  if (pages == MAP_FAILED)
    return FALSE;
  munmap (pages, size + GT_RESERVE);
  return TRUE;
}
