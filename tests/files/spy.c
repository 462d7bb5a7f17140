/* Preloaded into a program under test, this sees the system calls that decide whether a file
 * survives. Three variables of the environment, which are read at each call, control it:
 *
 *   SPY_LOG   a file to which a line is added for each call: its name, and the path that it is about
 *   SPY_BUSY  if set, rename() fails as it does onto a bind-mounted file
 *   SPY_STOP  "N kill" or "N hang": what happens in place of the Nth call from now, counted from 0
 */

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define REAL(name) ((__typeof__ (name) *) dlsym (RTLD_NEXT, #name))

static void
see_path (const char *name, const char *path)
{
  static atomic_long n_calls;
  const char *log = getenv ("SPY_LOG"), *stop = getenv ("SPY_STOP");
  int fd = log != NULL ? open (log, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600) : -1;

  if (fd >= 0)
    {
      dprintf (fd, "%s %s\n", name, path);
      close (fd);
    }
  if (stop == NULL || n_calls++ != strtol (stop, NULL, 10))
    return;
  if (strstr (stop, "kill") != NULL)
    (void) raise (SIGKILL);
  for (;;)
    pause ();
}

static void
see_descriptor (const char *name, int fd)
{
  char link[32], path[PATH_MAX];
  ssize_t length;

  (void) snprintf (link, sizeof link, "/proc/self/fd/%d", fd);
  length = readlink (link, path, sizeof path - 1);
  path[length > 0 ? length : 0] = '\0';
  see_path (name, path);
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved. */
ssize_t
pwrite64 (int fd, const void *data, size_t size, off64_t offset)
{
  see_descriptor ("write", fd);
  return REAL (pwrite64) (fd, data, size, offset);
}

int
sync_file_range (int fd, off64_t offset, off64_t size, unsigned int flags)
{
  see_descriptor ("start", fd);
  return REAL (sync_file_range) (fd, offset, size, flags);
}

int
fsync (int fd)
{
  see_descriptor ("sync", fd);
  return REAL (fsync) (fd);
}

int
rename (const char *old, const char *name)
{
  see_path ("rename", name);
  if (getenv ("SPY_BUSY") == NULL)
    return REAL (rename) (old, name);
  errno = EBUSY;
  return -1;
}

int
unlink (const char *path)
{
  see_path ("unlink", path);
  return REAL (unlink) (path);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
