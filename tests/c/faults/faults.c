#include "faults.h"

#include "../wrapper.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <unistd.h>

static Fault planned;
static atomic_bool is_armed;
static atomic_int n_events;

void
fault_begin (Fault fault)
{
  planned = fault;
  n_events = 0;
  is_armed = TRUE;
}

gboolean
fault_end (void)
{
  is_armed = FALSE;
  return n_events > planned.n;
}

gboolean
fault_strikes (FaultKind kind)
{
  gint n;

  if (!is_armed || kind != planned.kind)
    return FALSE;
  n = n_events++;
  if (planned.lasts ? n < planned.n : n != planned.n)
    return FALSE;
  errno = kind == FAULT_ALLOCATION ? ENOMEM : kind == FAULT_HICCUP ? EINTR : EIO;
  return TRUE;
}

/* Every name here is also in tests/c/meson.build. */
#define WRAP(kind, failure, type, name, parameters, arguments)                                     \
  WRAPPER (type, name, parameters)                                                                 \
  {                                                                                                \
    return fault_strikes (kind) ? failure : __real_##name arguments;                               \
  }

/* A look at the headroom allocates nothing, and falls at no fixed place in a call. */
WRAPPER (gpointer,
         mmap64,
         (gpointer address, gsize size, gint access, gint flags, gint fd, gint64 offset))
{
  return !(flags & MAP_NORESERVE) && fault_strikes (FAULT_ALLOCATION)
             ? MAP_FAILED
             : __real_mmap64 (address, size, access, flags, fd, offset);
}

/* clang-format off */
WRAP (FAULT_ALLOCATION, NULL, gpointer, g_try_malloc, (gsize size), (size))
WRAP (FAULT_ALLOCATION, NULL, gpointer, g_try_malloc0, (gsize size), (size))
WRAP (FAULT_ALLOCATION, NULL, gpointer, g_try_malloc_n, (gsize n, gsize size), (n, size))
WRAP (FAULT_ALLOCATION, NULL, gpointer, g_try_malloc0_n, (gsize n, gsize size), (n, size))
WRAP (FAULT_ALLOCATION, NULL, gpointer, g_try_realloc, (gpointer old, gsize size), (old, size))
WRAP (FAULT_UPKEEP, -1, gint, fallocate64, (gint fd, gint mode, gint64 offset, gint64 size),
      (fd, mode, offset, size))
WRAP (FAULT_UPKEEP, -1, gint, ftruncate64, (gint fd, gint64 size), (fd, size))
WRAP (FAULT_UPKEEP, -1, gint, fsync, (gint fd), (fd))
WRAP (FAULT_UPKEEP, -1, gint, linkat,
      (gint from, const gchar *old, gint to, const gchar *name, gint flags),
      (from, old, to, name, flags))
WRAP (FAULT_UPKEEP, -1, gint, rename, (const gchar *old, const gchar *name), (old, name))
/* clang-format on */

WRAPPER (gint, open64, (const gchar *path, gint flags, ...))
{
  gboolean creates = (flags & O_CREAT) != 0 || (flags & O_TMPFILE) == O_TMPFILE;
  va_list arguments;
  guint mode;

  va_start (arguments, flags);
  mode = creates ? va_arg (arguments, guint) : 0;
  va_end (arguments);
  return fault_strikes (FAULT_UPKEEP) ? -1 : __real_open64 (path, flags, mode);
}

/* Linux closes the file even when it reports an error. */
WRAPPER (gint, close, (gint fd))
{
  gint status = __real_close (fd);

  return fault_strikes (FAULT_UPKEEP) ? -1 : status;
}

/* Gives whether a read or write goes ahead, and may shorten it. */
static gboolean
transfers (gsize *size)
{
  if (!fault_strikes (FAULT_HICCUP))
    return !fault_strikes (FAULT_TRANSFER);
  *size = MIN (*size, 1);
  return n_events % 2 == 0;
}

WRAPPER (gssize, pread64, (gint fd, gpointer buffer, gsize size, gint64 offset))
{
  return transfers (&size) ? __real_pread64 (fd, buffer, size, offset) : -1;
}

WRAPPER (gssize, pwrite64, (gint fd, gconstpointer data, gsize size, gint64 offset))
{
  return transfers (&size) ? __real_pwrite64 (fd, data, size, offset) : -1;
}
