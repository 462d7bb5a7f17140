#include "backends/gpu/drivers/host-room.h"

#include "runtime/headroom.h"

#include <sys/resource.h>

static gboolean
is_limited (gint resource)
{
  struct rlimit limit;

  return getrlimit (resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
}

gboolean
gt_host_is_capped (void)
{
  return is_limited (RLIMIT_AS) || is_limited (RLIMIT_DATA);
}

gboolean
gt_host_has_room (guint64 size)
{
  return !gt_host_is_capped () || gt_make_headroom (size);
}

gboolean
gt_check_host_room (GtCall *call, guint64 size, const gchar *subject, const gchar *action)
{
  return gt_host_has_room (size)
         || gt_fail (call, NO_MEMORY,
                     "%s needs %" G_GUINT64_FORMAT
                     " MiB of address space to %s, which this process can't have",
                     subject, size >> 20, action);
}
