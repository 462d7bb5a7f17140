/* Loads LAPACKE, and guards against the way in which OpenBLAS meets a lack of memory. That maps a
 * buffer for each of its own threads and for each concurrent caller, and if the system refuses one,
 * it either tries again for ever or ends the process. So the room is checked beforehand. */

#include "backends/cpu/linalg/lapacke.h"

#include "config.h"
#include "runtime/headroom.h"
#include "runtime/library.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>

/* OpenBLAS's buffer has 128 MiB on x86-64 and at most that on AArch64. The rest is for a stack. */
#define THREAD_SIZE ((gsize) 140 << 20)
/* LAPACKE, LAPACK, the BLAS and the Fortran run time. */
#define CODE_SIZE ((gsize) 80 << 20)

#define IMPORT(type, member, name)                                                                 \
  {                                                                                                \
    "LAPACKE_" #name "_work", (type) * sizeof (GtLapacke) + offsetof (GtLapacke, member)           \
  }
#define IMPORT_REAL(type, p)                                                                       \
  IMPORT (type, potrf, p##potrf), IMPORT (type, geqrf, p##geqrf), IMPORT (type, form_q, p##orgqr), \
      IMPORT (type, syevd, p##syevd), IMPORT (type, real_geev, p##geev),                           \
      IMPORT (type, real_gesdd, p##gesdd), IMPORT (type, bdsqr, p##bdsqr),                         \
      IMPORT (type, bdsdc, p##bdsdc), IMPORT (type, stedc, p##stedc),                              \
      IMPORT (type, larfg, p##larfg), IMPORT (type, laswp, p##laswp)
#define IMPORT_COMPLEX(type, p)                                                                    \
  IMPORT (type, potrf, p##potrf), IMPORT (type, geqrf, p##geqrf), IMPORT (type, form_q, p##ungqr), \
      IMPORT (type, getrf, p##getrf), IMPORT (type, getrs, p##getrs),                              \
      IMPORT (type, heevd, p##heevd), IMPORT (type, complex_geev, p##geev),                        \
      IMPORT (type, complex_gesdd, p##gesdd)

static const GtImport imports[] = {
  IMPORT_REAL (GT_F32, s),
  IMPORT_REAL (GT_F64, d),
  IMPORT_COMPLEX (GT_C64, c),
  IMPORT_COMPLEX (GT_C128, z),
  { 0 },
};

GtLapacke gt_lapacke[GT_N_TYPES];

static atomic_bool is_loaded;
static atomic_uint n_callers;
static atomic_uint n_running;
static atomic_uint n_holds;

/* The most threads that OpenBLAS will use, its caller included. */
static guint
count_blas_threads (void)
{
  static const gchar *const settings[] = { "OPENBLAS_NUM_THREADS", "GOTO_NUM_THREADS",
                                           "OMP_NUM_THREADS" };
  guint64 n;

  for (gsize i = 0; i < G_N_ELEMENTS (settings); i++)
    if (g_getenv (settings[i]) != NULL
        && g_ascii_string_to_unsigned (g_getenv (settings[i]), 10, 1, G_MAXINT, &n, NULL))
      return MIN ((guint) n, g_get_num_processors ());
  return g_get_num_processors ();
}

static gboolean
check_room (GtCall *call, guint64 size, const gchar *advice)
{
  return gt_make_headroom (size)
         || gt_fail (call, NO_MEMORY,
                     "LAPACK needs %" G_GUINT64_FORMAT
                     " MiB of address space, which this process can't have%s",
                     size >> 20, advice);
}

/* OpenBLAS's threads map their buffers some time after they start, by when the room that was checked
 * could be gone. This swap of nothing is shared among all of them, and so waits until they have. */
static void
await_blas_threads (void)
{
  gfloat row[1024] = { 0 };

  gt_lapacke[GT_F32].laswp (GT_COLUMN_MAJOR, G_N_ELEMENTS (row), row, 1, 1, 1, (gint32[]){ 1 }, 1);
}

/* OpenBLAS stops its threads before a fork and unmaps its buffers at exit, and would hang or crash
 * if a routine were running. So our handlers, which run before its own, wait for every routine to
 * return and hold new ones back. */
static void
hold_routines (void)
{
  n_holds++;
  while (n_running > 0)
    g_usleep (G_TIME_SPAN_MILLISECOND);
}

static void
allow_routines (void)
{
  n_holds--;
}

static void
reset_in_child (void)
{
  n_holds = n_running = 0;
}

/* The program's own handlers may yet want LAPACK. A cancelled call starts no further routine. */
static void
await_routines (void)
{
  hold_routines ();
  allow_routines ();
}

static gboolean
load (GtCall *call)
{
  guint n_threads = count_blas_threads ();
  gboolean has_loaded;
  sigset_t all;
  sigset_t previous;

  if (!check_room (call, CODE_SIZE + (guint64) n_threads * THREAD_SIZE,
                   n_threads > 1 ? "; with OPENBLAS_NUM_THREADS=1 it needs less" : ""))
    return FALSE;

  /* The BLAS's threads inherit this mask, and so leave the application's signals alone. */
  sigfillset (&all);
  pthread_sigmask (SIG_SETMASK, &all, &previous);
  has_loaded =
      gt_import_library (call, (const gchar *[]){ "liblapacke.so.3", NULL }, imports, gt_lapacke);
  if (has_loaded)
    {
      await_blas_threads ();
      pthread_atfork (hold_routines, allow_routines, reset_in_child);
      (void) atexit (await_routines);
    }
  pthread_sigmask (SIG_SETMASK, &previous, NULL);
  return has_loaded;
}

gboolean
gt_lapacke_load (GtCall *call)
{
  static GMutex lock;

  if (!USES_LAPACK)
    return gt_fail (call, NOT_SUPPORTED,
                    "this build has no LAPACK; enable the Meson option 'lapack'");
  if (is_loaded)
    return TRUE;

  g_mutex_lock (&lock);
  is_loaded = is_loaded || load (call);
  g_mutex_unlock (&lock);
  return !call->failed;
}

gboolean
gt_lapacke_enter (GtCall *call)
{
  /* Those that are inside already may not have mapped their buffers yet. */
  if (check_room (call, (guint64) ++n_callers * THREAD_SIZE, ""))
    return TRUE;
  n_callers--;
  return FALSE;
}

gboolean
gt_lapacke_can_spare (gsize size)
{
  return gt_has_headroom ((guint64) n_callers * THREAD_SIZE + size);
}

gboolean
gt_lapacke_admit (guint n)
{
  guint n_inside = atomic_fetch_add (&n_callers, n) + n;

  if (gt_has_headroom ((guint64) n_inside * THREAD_SIZE))
    return TRUE;
  n_callers -= n;
  return FALSE;
}

void
gt_lapacke_leave (void)
{
  n_callers--;
}

void
gt_lapacke_begin_routine (void)
{
  for (n_running++; n_holds > 0; n_running++)
    {
      n_running--;
      while (n_holds > 0)
        g_usleep (G_TIME_SPAN_MILLISECOND);
    }
}

void
gt_lapacke_end_routine (void)
{
  n_running--;
}
