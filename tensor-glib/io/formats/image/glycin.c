#include "io/formats/image/glycin.h"

#include "runtime/headroom.h"

#include <dlfcn.h>
#include <unistd.h>

/* Address space for about nine threads, to each of which glibc gives a heap of 64 MiB. Later uses
 * find those heaps in place, and seldom need one more. */
#define FIRST_USE_SIZE ((gsize) 640 << 20)
#define LATER_USE_SIZE ((gsize) 80 << 20)

gboolean
gt_check_codec_usable (GtCall *call, gboolean encodes, gsize size)
{
  static gint first_process;
  /* Encoding starts only some of the threads. */
  static gint has_started[2];

  if (dlsym (RTLD_DEFAULT, "gly_loader_new") == NULL)
    return gt_check_headroom (call, size);
  size += g_atomic_int_get (&has_started[encodes]) ? LATER_USE_SIZE : FIRST_USE_SIZE;
  if (!gt_check_headroom (call, size))
    return FALSE;
  g_atomic_int_set (&has_started[encodes], TRUE);
  g_atomic_int_compare_and_exchange (&first_process, 0, getpid ());
  return g_atomic_int_get (&first_process) == getpid ()
         || gt_fail (call, NOT_SUPPORTED,
                     "this system's GdkPixbuf hangs in a process that was forked after using it; "
                     "fork before the first image, or spawn the process");
}
