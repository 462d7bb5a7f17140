/* Chooses the instruction set whose kernels the process uses. */

#include "backends/cpu/dispatch.h"

#include "config.h"
#include "runtime/platform.h"

#include <pthread.h>
#include <tensor-glib/gtensor-runtime.h>

/**
 * SECTION:gtensor-runtime
 * @title: Threads, memory and instruction sets
 * @short_description: How operations use the CPU
 *
 * These settings hold for the whole process, and may be changed from any thread.
 */

void gt_add_kernels_baseline (GtKernels *kernels);
void gt_add_kernels_avx2 (GtKernels *kernels);
void gt_add_kernels_avx512 (GtKernels *kernels);
void gt_add_kernels_neon (GtKernels *kernels);

/* From the least to the most capable. */
static const struct
{
  const gchar *name;
  gboolean (*is_available) (void);
  void (*add_kernels) (GtKernels *kernels);
} instruction_sets[] = {
  { "baseline", NULL, gt_add_kernels_baseline },
#ifdef HAVE_KERNELS_AVX2
  { "avx2", gt_platform_has_avx2, gt_add_kernels_avx2 },
#endif
#ifdef HAVE_KERNELS_AVX512
  { "avx512", gt_platform_has_avx512, gt_add_kernels_avx512 },
#endif
#ifdef HAVE_KERNELS_NEON
  { "neon", NULL, gt_add_kernels_neon },
#endif
};

static GtKernels kernels;
static gsize chosen;
static gboolean is_chosen;

static void
choose_kernels (void)
{
  const gchar *cap = g_getenv ("GTENSOR_CPU");

  for (gsize i = 0; i < G_N_ELEMENTS (instruction_sets); i++)
    {
      if (instruction_sets[i].is_available == NULL || instruction_sets[i].is_available ())
        chosen = i;
      if (g_strcmp0 (cap, instruction_sets[i].name) == 0)
        break;
    }
  instruction_sets[chosen].add_kernels (&kernels);
  g_atomic_int_set (&is_chosen, TRUE);
}

const GtKernels *
gt_cpu_kernels (void)
{
  static pthread_once_t once = PTHREAD_ONCE_INIT;

  if (G_UNLIKELY (!g_atomic_int_get (&is_chosen)))
    pthread_once (&once, choose_kernels);
  return &kernels;
}

/**
 * gtensor_get_instruction_set:
 *
 * Tells which kernels run on the CPU: the best that it supports, up to the one that the
 * `GTENSOR_CPU` environment variable named at first use.
 *
 * Returns: `baseline`, `avx2`, `avx512` or `neon`
 *
 * Since: 1.0
 */
const gchar *
gtensor_get_instruction_set (void)
{
  gt_cpu_kernels ();
  return instruction_sets[chosen].name;
}
