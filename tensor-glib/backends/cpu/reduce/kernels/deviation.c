/* The sum of squared deviations from the mean, in f64, with nothing that cancels. Each block is
 * measured about an origin near its own mean, and blocks are joined by the formula of Chan, Golub and LeVeque.
 * The driver, backends/cpu/reduce/reduce.c, divides the sum and takes any root. */

#include "backends/cpu/reduce/kernels/fold.h"

/* A state's value is the sum, and this its extra. The mean is kept relative to the first origin,
 * or a large offset would leave it too few digits. */
typedef struct
{
  double origin;
  double mean;
} Centre;

GT_INLINE void
join (GtStates states, int64_t i, double n_seen, Centre centre, double squares, double n)
{
  Centre *own = (Centre *) states.extras + i;
  double origin = n_seen > 0 ? own->origin : centre.origin;
  double distance = (centre.origin - origin) + (centre.mean - own->mean);
  double share = n / (n_seen + n);

  ((double *) states.values)[i] += squares + (n_seen * share * distance) * distance;
  *own = (Centre){ origin, own->mean + distance * share };
}

/* What is known of each of several rows or columns: the sum of its elements' distances from an
 * origin, and the sum of their squares. */
typedef struct
{
  double *origins;
  double *sums;
  double *squares;
} Moments;

/* Joins @n states, from @first on, to the @moments of @count elements each. */
static __attribute__ ((noinline)) void
join_moments (
    GtStates states, int64_t first, Moments moments, int64_t n, int64_t n_seen, int64_t count)
{
  GT_INDEPENDENT
  for (int64_t i = 0; i < n; i++)
    {
      const double mean = moments.sums[i] / (double) count;

      join (states, first + i, (double) n_seen, (Centre){ moments.origins[i], mean },
            moments.squares[i] - moments.sums[i] * mean, (double) count);
    }
}

/* Moves @n origins to the means of @count elements each. */
GT_INLINE void
move_origins (Moments moments, int64_t n, int64_t count)
{
  GT_INDEPENDENT
  for (int64_t i = 0; i < n; i++)
    moments.origins[i] += moments.sums[i] / (double) count;
}

static void
start (GtStates states, int64_t n)
{
  memset (states.values, 0, n * sizeof (double));
  memset (states.extras, 0, n * sizeof (Centre));
}

static void
merge (GtStates states, GtStates later, int64_t n, int64_t n_seen, int64_t n_later)
{
  GT_INDEPENDENT
  for (int64_t i = 0; i < n; i++)
    join (states, i, (double) n_seen, ((Centre *) later.extras)[i], ((double *) later.values)[i],
          (double) n_later);
}

#define TEMPLATE "backends/cpu/reduce/kernels/deviation.inc"
#define TEMPLATE_KINDS GT_REAL | GT_SIGNED
#include "core/template/each-type.h"

GT_KERNEL_FILE (deviation, GtReduceKernels)
{
  enter_I32 (kernels);
  enter_F32 (kernels);
  enter_F64 (kernels);
}
