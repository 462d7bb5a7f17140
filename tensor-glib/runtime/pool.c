/* The thread pool. libgomp and GThreadPool both hang in a child after fork(), and GThreadPool takes
 * over 10 us to start a loop, which is more than a 64k-element operation takes.
 *
 * There is one loop at a time. Its caller fills in `loop`, raises the pool's generation to wake the
 * workers, and works as thread 0. Threads claim chunks of items with an atomic counter, and take no
 * lock.
 *
 * For example, 100 items with a grain of 10 on two threads are ten chunks, of which each thread has
 * five as its share. If the worker wakes late, the caller finishes its own share and then claims
 * what is left of the worker's. */

#include "runtime/pool.h"

#include "runtime/headroom.h"
#include "runtime/platform.h"
#include "runtime/worker.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <tensor-glib/gtensor-runtime.h>

#define MAX_THREADS 256

/* Long enough to catch a script's next operation, short enough that an idle process is idle. */
#define SPIN_MICROSECONDS 100

/* A thread that has spun this long offers its processor to others: on a busy machine the one that
 * it waits for may be among them. */
#define YIELD_MICROSECONDS 8

/* A thread that works alone looks for a cancellation after this many grains. */
#define GRAINS_ALONE 8

/* The address space that a worker may take: its stack, its scratch and an arena of malloc()'s. */
#define WORKER_SIZE ((guint64) 74 << 20)

/* Lets every thread that works for a call know when the call is cancelled. Only the call's own
 * thread can find that out, so it checks between its chunks and while it waits, and tells the
 * others. */
typedef struct
{
  GtCall *call;
  pthread_t owner;
  atomic_bool is_stopping;
} Watch;

typedef struct
{
  /* NULL outside gt_parallel_for(). */
  Watch *watch;
  gchar *scratch;
} Thread;

static _Thread_local Thread this_thread;

/* Each thread starts on its own share of the chunks, so that from one operation to the next it
 * finds its part of a tensor in its own cache. Then it helps with the others' shares. */
typedef struct
{
  _Alignas(64) _Atomic gint64 next;
  gint64 end;
} Share;

/* The loop in progress. Only the caller that holds pool.busy writes it, and only while pool.open is
 * false. */
static struct
{
  GtRangeFunc func;
  gpointer data;
  Watch *watch;
  gint64 n_items;
  gint64 grain;
  guint n_threads;
  guint64 float_mode;
  Share shares[MAX_THREADS];
} loop;

static struct
{
  /* Waiting workers spin on this, so nothing that a loop changes shares its cache line. */
  _Alignas(64) atomic_uint generation;
  atomic_int callers_processor;
  pthread_mutex_t mutex;
  /* A worker counts itself inside before it looks at open, and the caller clears open before it
   * waits for nobody to be inside. So no worker is ever left with a finished loop. */
  _Alignas(64) atomic_bool open;
  atomic_flag busy;
  guint n_workers;
  gchar *scratches[MAX_THREADS];
  atomic_uint n_inside;
  atomic_uint n_sleeping;
  pthread_cond_t wake;
} pool = { .busy = ATOMIC_FLAG_INIT,
           .mutex = PTHREAD_MUTEX_INITIALIZER,
           .wake = PTHREAD_COND_INITIALIZER };

/* 0 until the default is needed. */
static atomic_uint n_threads;

static gchar *
allocate_scratch (void)
{
  return gt_has_headroom (GT_SCRATCH_SIZE) ? aligned_alloc (GT_ALIGNMENT, GT_SCRATCH_SIZE) : NULL;
}

/* Frees a caller's scratch when its thread ends. */
static void
free_scratch (gpointer scratch)
{
  this_thread.scratch = NULL;
  free (scratch);
}

static GPrivate callers_scratch = G_PRIVATE_INIT (free_scratch);

static gboolean
provide_scratch (GtCall *call)
{
  this_thread.scratch = allocate_scratch ();
  g_private_set (&callers_scratch, this_thread.scratch);
  return this_thread.scratch != NULL
         || gt_fail (call, NO_MEMORY, "can't allocate this thread's working memory");
}

gchar *
gt_cpu_scratch (void)
{
  return this_thread.scratch;
}

/* The user's interrupt function may make calls of its own. Those must neither join the one that is
 * under way nor overwrite its scratch, so they find the thread as if it were new. */
static void
look_for_cancellation (Watch *watch)
{
  Thread *thread = &this_thread;
  Thread outer = *thread;

  *thread = (Thread){ NULL, NULL };
  if (!gt_check_not_cancelled (watch->call))
    watch->is_stopping = TRUE;
  if (G_UNLIKELY (thread->scratch != NULL))
    g_private_replace (&callers_scratch, outer.scratch);
  *thread = outer;
}

static gboolean
is_stopping (Watch *watch)
{
  if (pthread_equal (watch->owner, pthread_self ()))
    look_for_cancellation (watch);
  return atomic_load_explicit (&watch->is_stopping, memory_order_relaxed);
}

gboolean
gt_parallel_is_stopping (void)
{
  return this_thread.watch != NULL && is_stopping (this_thread.watch);
}

/* Runs the chunks of this thread's share, and then any that are left of the others' shares. */
static void
run_chunks (guint thread)
{
  gint64 n_done = 0;

  for (guint i = 0; i < loop.n_threads; i++)
    {
      Share *share = &loop.shares[(thread + i) % loop.n_threads];

      while (atomic_load_explicit (&share->next, memory_order_relaxed) < share->end)
        {
          gint64 chunk = atomic_fetch_add_explicit (&share->next, 1, memory_order_relaxed);

          if (chunk >= share->end)
            break;
          if (n_done++ > 0 && is_stopping (loop.watch))
            return;
          loop.func (chunk * loop.grain, MIN ((chunk + 1) * loop.grain, loop.n_items), loop.data);
        }
    }
}

/* Waits until the pool's generation is no longer @seen, and gives the new one. */
static guint
await_loop (guint seen, gboolean spin)
{
  gint64 start = g_get_monotonic_time ();

  for (gint64 spent = 0; spin && spent < SPIN_MICROSECONDS; spent = g_get_monotonic_time () - start)
    {
      if (spent >= YIELD_MICROSECONDS)
        g_thread_yield ();
      for (gint i = 0; i < 64; i++)
        {
          if (pool.generation != seen)
            return pool.generation;
          gt_platform_relax ();
        }
    }

  pthread_mutex_lock (&pool.mutex);
  pool.n_sleeping++;
  while (pool.generation == seen)
    pthread_cond_wait (&pool.wake, &pool.mutex);
  pool.n_sleeping--;
  pthread_mutex_unlock (&pool.mutex);
  return pool.generation;
}

static gpointer
run_worker (gpointer data)
{
  guint thread = GPOINTER_TO_UINT (data);

  this_thread.scratch = pool.scratches[thread];
  for (guint seen = 0;;)
    {
      seen = await_loop (seen, thread < n_threads);
      /* Linux may wake a worker on its caller's processor, and leave both there for tens of
       * milliseconds while another is idle. */
      gt_platform_avoid_processor (pool.callers_processor);

      pool.n_inside++;
      if (pool.open && thread < loop.n_threads)
        {
          /* An audio thread may flush subnormals; its result must not depend on who computed what. */
          if (gt_platform_get_float_mode () != loop.float_mode)
            gt_platform_set_float_mode (loop.float_mode);
          this_thread.watch = loop.watch;
          run_chunks (thread);
        }
      pool.n_inside--;
    }
  return NULL;
}

/* A child has none of its parent's workers, whatever they were doing. */
static void
reset_in_child (void)
{
  pool.n_workers = 0;
  pool.open = FALSE;
  pool.n_inside = 0;
  pool.n_sleeping = 0;
  pthread_mutex_init (&pool.mutex, NULL);
  pthread_cond_init (&pool.wake, NULL);
  atomic_flag_clear (&pool.busy);
}

__attribute__ ((constructor)) static void
watch_forks (void)
{
  pthread_atfork (NULL, NULL, reset_in_child);
}

/* Where the address space is capped, workers take at most a quarter of what is left of it. */
static gboolean
start_worker (guint number)
{
  if (!gt_has_headroom (4 * WORKER_SIZE * number))
    return FALSE;
  if (pool.scratches[number] == NULL)
    pool.scratches[number] = allocate_scratch ();
  return pool.scratches[number] != NULL && gt_start_thread (run_worker, GUINT_TO_POINTER (number));
}

static void
run_loop (void)
{
  atomic_store_explicit (&pool.callers_processor, gt_platform_get_processor (),
                         memory_order_relaxed);
  pool.open = TRUE;
  pool.generation++;
  if (pool.n_sleeping > 0)
    {
      pthread_mutex_lock (&pool.mutex);
      pthread_cond_broadcast (&pool.wake);
      pthread_mutex_unlock (&pool.mutex);
    }

  run_chunks (0);

  pool.open = FALSE;
  for (gint turns = 0; pool.n_inside > 0; turns = MIN (turns + 1, 1000))
    if (turns < 1000)
      gt_platform_relax ();
    else
      {
        is_stopping (loop.watch);
        g_thread_yield ();
      }
}

static void
run_alone (Watch *watch, gint64 n_items, gint64 grain, GtRangeFunc func, gpointer data)
{
  gint64 step = grain > n_items / GRAINS_ALONE ? n_items : grain * GRAINS_ALONE;

  for (gint64 begin = 0; begin < n_items && (begin == 0 || !is_stopping (watch)); begin += step)
    func (begin, begin + MIN (step, n_items - begin), data);
}

static void
share_out (Watch *watch, gint64 n_items, gint64 grain, GtRangeFunc func, gpointer data)
{
  gint64 n_chunks;
  guint available;

  if (n_items <= grain || (available = gtensor_get_n_threads ()) == 1
      || atomic_flag_test_and_set (&pool.busy))
    {
      run_alone (watch, n_items, grain, func, data);
      return;
    }

  /* In a loop this small, helping a thread that started a moment late takes longer than waiting:
   * its part of the data is in its own cache. So each claims its whole share at once. */
  if ((n_items - 1) / grain < 2 * (gint64) available)
    grain = MAX (grain, (n_items - 1) / available + 1);
  n_chunks = (n_items - 1) / grain + 1;
  loop.func = func;
  loop.data = data;
  loop.watch = watch;
  loop.n_items = n_items;
  loop.grain = grain;
  loop.n_threads = MIN (available, n_chunks);
  loop.float_mode = gt_platform_get_float_mode ();
  for (gint64 i = 0, begin = 0; i < loop.n_threads; begin = loop.shares[i++].end)
    {
      atomic_store_explicit (&loop.shares[i].next, begin, memory_order_relaxed);
      loop.shares[i].end = begin + n_chunks / loop.n_threads + (i < n_chunks % loop.n_threads);
    }

  /* If a thread can't be had, the others take its share. */
  while (pool.n_workers < loop.n_threads - 1 && start_worker (pool.n_workers + 1))
    pool.n_workers++;
  run_loop ();
  atomic_flag_clear (&pool.busy);
}

gboolean
gt_parallel_for (GtCall *call, gint64 n_items, gint64 grain, GtRangeFunc func, gpointer data)
{
  Thread *thread = &this_thread;
  Watch own = { call, pthread_self (), FALSE };

  if (thread->watch != NULL)
    {
      if (!is_stopping (thread->watch))
        share_out (thread->watch, n_items, grain, func, data);
      if (thread->watch->is_stopping && call != NULL)
        call->failed = TRUE;
      return !thread->watch->is_stopping;
    }

  if (!gt_check_not_cancelled (call) || (thread->scratch == NULL && !provide_scratch (call)))
    return FALSE;
  thread->watch = &own;
  share_out (&own, n_items, grain, func, data);
  thread->watch = NULL;
  return !call->failed;
}

static guint
default_n_threads (void)
{
  const gchar *text = g_getenv ("GTENSOR_NUM_THREADS");
  guint64 n;

  if (text != NULL && g_ascii_string_to_unsigned (text, 10, 1, G_MAXUINT, &n, NULL))
    return n;
  return gt_platform_count_processors ();
}

/**
 * gtensor_set_n_threads:
 * @n: the number of threads, the caller's included, of which at most 256 are used; or 0 for the
 *   default
 *
 * Sets how many threads an operation on the CPU may use. Results are the same, bit for bit, with
 * any number.
 *
 * The default is the `GTENSOR_NUM_THREADS` environment variable, or else the number of processors
 * that the process's affinity and cgroup quota allow.
 *
 * Since: 1.0
 */
void
gtensor_set_n_threads (guint n)
{
  guint wanted = n > 0 ? n : default_n_threads ();

  n_threads = MIN (wanted, MAX_THREADS);
}

/**
 * gtensor_get_n_threads:
 *
 * Gives how many threads an operation on the CPU may use.
 *
 * Returns: the number, the caller's thread included
 *
 * Since: 1.0
 */
guint
gtensor_get_n_threads (void)
{
  if (n_threads == 0)
    gtensor_set_n_threads (0);
  return n_threads;
}
