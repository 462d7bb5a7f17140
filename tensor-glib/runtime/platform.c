#include "runtime/platform.h"

#include "config.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#ifdef HAVE_SCHED_GETAFFINITY
#include <sched.h>
#endif
#ifdef HAVE_SYSINFO
#include <sys/sysinfo.h>
#endif
#ifdef __linux__
#include <sys/prctl.h>
#endif
#ifdef __x86_64__
#include <cpuid.h>
#include <xmmintrin.h>
#endif

#define HUGE_PAGE_SIZE ((gsize) 2 << 20)

/* Reads the @field'th number of a file, or 0 where there is no file or no limit ("max", -1). */
static gdouble
read_limit (const gchar *folder, const gchar *name, guint field)
{
  g_autofree gchar *path = g_build_filename (folder, name, NULL);
  g_autofree gchar *text = NULL;
  g_auto (GStrv) fields = NULL;

  if (!g_file_get_contents (path, &text, NULL, NULL))
    return 0;
  fields = g_strsplit (text, " ", 0);
  return field < g_strv_length (fields) ? MAX (g_ascii_strtod (fields[field], NULL), 0) : 0;
}

static gdouble
read_processor_quota (const gchar *folder)
{
  gdouble quota = read_limit (folder, "cpu.max", 0) + read_limit (folder, "cpu.cfs_quota_us", 0);
  gdouble period = read_limit (folder, "cpu.max", 1) + read_limit (folder, "cpu.cfs_period_us", 0);

  return period > 0 ? quota / period : 0;
}

static gdouble
read_memory_quota (const gchar *folder)
{
  return read_limit (folder, "memory.max", 0) + read_limit (folder, "memory.limit_in_bytes", 0);
}

/* Lowers @limit to the tightest one in the process's cgroups and their ancestors. */
static gdouble
apply_cgroups (gdouble limit, gdouble (*read) (const gchar *folder))
{
  g_autofree gchar *text = NULL;
  g_auto (GStrv) lines = NULL;

  if (!g_file_get_contents ("/proc/self/cgroup", &text, NULL, NULL))
    return limit;
  lines = g_strsplit (text, "\n", 0);
  for (gchar **line = lines; *line != NULL; line++)
    {
      /* "id:controllers:path", where version 2 has no controllers. */
      g_auto (GStrv) fields = g_strsplit (*line, ":", 3);
      gchar *end = g_strv_length (fields) == 3 ? strchr (fields[2], '\0') : NULL;

      for (; end != NULL; end = strrchr (fields[2], '/'))
        {
          g_autofree gchar *folder = NULL;
          gdouble own;

          *end = '\0';
          folder = g_build_filename ("/sys/fs/cgroup", fields[1], fields[2], NULL);
          own = read (folder);
          limit = own > 0 ? MIN (limit, own) : limit;
        }
    }
  return limit;
}

guint
gt_platform_count_processors (void)
{
  gdouble count = g_get_num_processors ();
#ifdef HAVE_SCHED_GETAFFINITY
  cpu_set_t allowed;

  if (sched_getaffinity (0, sizeof allowed, &allowed) == 0)
    count = CPU_COUNT (&allowed);
#endif
  count = apply_cgroups (count, read_processor_quota);
  return MAX ((guint) count, 1);
}

gint
gt_platform_get_processor (void)
{
#ifdef HAVE_SCHED_GETAFFINITY
  return sched_getcpu ();
#else
  return -1;
#endif
}

void
gt_platform_avoid_processor (gint processor)
{
#if defined(HAVE_SCHED_GETAFFINITY) && defined(__linux__)
  cpu_set_t allowed;
  cpu_set_t others;

  /* Some sandboxes end a process that sets an affinity. */
  if (processor < 0 || processor != sched_getcpu () || prctl (PR_GET_SECCOMP) != 0
      || sched_getaffinity (0, sizeof allowed, &allowed) != 0)
    return;
  others = allowed;
  CPU_CLR (processor, &others);
  if (CPU_COUNT (&others) > 0 && sched_setaffinity (0, sizeof others, &others) == 0)
    sched_setaffinity (0, sizeof allowed, &allowed);
#endif
}

guint64
gt_platform_memory_limit (void)
{
  gdouble memory = (gdouble) sysconf (_SC_PHYS_PAGES) * (gdouble) sysconf (_SC_PAGESIZE);
  gdouble swap = 0;
#ifdef HAVE_SYSINFO
  struct sysinfo info;

  if (sysinfo (&info) == 0)
    swap = (gdouble) info.totalswap * info.mem_unit;
#endif
  memory = apply_cgroups (memory, read_memory_quota) + swap;
  return (guint64) MIN (memory, (gdouble) G_MAXSSIZE / 2);
}

gint64
gt_platform_cache_size (void)
{
  static _Atomic gint64 size;

  if (size == 0)
    {
      g_autofree gchar *text = NULL;
      guint64 kibibytes = 0;

      /* sysconf() adds up the caches of all the chips in a package, though a core has only one. */
      if (g_file_get_contents ("/sys/devices/system/cpu/cpu0/cache/index3/size", &text, NULL, NULL))
        kibibytes = g_ascii_strtoull (text, NULL, 10);
      size = (gint64) (kibibytes > 0 ? CLAMP (kibibytes, 4096, 131072) : 32768) << 10;
    }
  return size;
}

gpointer
gt_platform_map (gsize size)
{
  gsize slack = size >= HUGE_PAGE_SIZE ? HUGE_PAGE_SIZE : 0;
  gchar *start =
      mmap (NULL, size + slack, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  gsize skipped;

  if (start == MAP_FAILED)
    return NULL;
  if (slack == 0)
    return start;

  /* Huge pages make first touching a large result five times faster, but need the alignment. */
  skipped = -(guintptr) start % HUGE_PAGE_SIZE;
  if (skipped > 0)
    munmap (start, skipped);
  munmap (start + skipped + size, slack - skipped);
#ifdef MADV_HUGEPAGE
  madvise (start + skipped, size, MADV_HUGEPAGE);
#endif
  return start + skipped;
}

void
gt_platform_unmap (gpointer address, gsize size)
{
  munmap (address, size);
}

void
gt_platform_populate (gpointer address, gsize size)
{
#ifdef MADV_POPULATE_WRITE
  gsize skipped = (guintptr) address % (gsize) sysconf (_SC_PAGESIZE);

  madvise ((gchar *) address - skipped, size + skipped, MADV_POPULATE_WRITE);
#endif
}

gboolean
gt_platform_has_avx2 (void)
{
#ifdef __x86_64__
  guint eax, ebx, ecx, edx;

  return __builtin_cpu_supports ("avx2") && __builtin_cpu_supports ("fma")
         && __builtin_cpu_supports ("bmi2") && __get_cpuid (1, &eax, &ebx, &ecx, &edx)
         && (ecx & bit_F16C);
#else
  return FALSE;
#endif
}

gboolean
gt_platform_has_avx512 (void)
{
#ifdef __x86_64__
  return gt_platform_has_avx2 () && __builtin_cpu_supports ("avx512f")
         && __builtin_cpu_supports ("avx512bw") && __builtin_cpu_supports ("avx512cd")
         && __builtin_cpu_supports ("avx512dq") && __builtin_cpu_supports ("avx512vl");
#else
  return FALSE;
#endif
}

guint64
gt_platform_get_float_mode (void)
{
  guint64 mode = 0;

#if defined(__x86_64__)
  mode = _mm_getcsr () & ~_MM_EXCEPT_MASK;
#elif defined(__aarch64__)
  __asm__ volatile("mrs %0, fpcr" : "=r"(mode));
#endif
  return mode;
}

void
gt_platform_set_float_mode (guint64 mode)
{
#if defined(__x86_64__)
  _mm_setcsr (mode);
#elif defined(__aarch64__)
  __asm__ volatile("msr fpcr, %0" : : "r"(mode));
#endif
}

void
gt_platform_relax (void)
{
#if defined(__x86_64__)
  _mm_pause ();
#elif defined(__aarch64__)
  __asm__ volatile("yield");
#endif
}
