/* The reducers that add: sums, means, sums of squares and counts. */

#include "backends/cpu/reduce/kernels/fold.h"

/* A count of the elements that aren't zero tells whether all or any of them are true. */
static void
finish_all (GtStates states, int64_t n, int64_t n_seen)
{
  for (int64_t i = 0; i < n; i++)
    ((int64_t *) states.values)[i] = ((int64_t *) states.values)[i] == n_seen;
}

static void
finish_any (GtStates states, int64_t n, int64_t n_seen)
{
  for (int64_t i = 0; i < n; i++)
    ((int64_t *) states.values)[i] = ((int64_t *) states.values)[i] != 0;
}

static void
finish_integer_mean (GtStates states, int64_t n, int64_t n_seen)
{
  for (int64_t i = 0; i < n; i++)
    {
      const double mean = (double) ((int64_t *) states.values)[i] / (double) n_seen;

      memcpy ((int64_t *) states.values + i, &mean, sizeof mean);
    }
}

/* A sum with another last step, which makes results of the type @result. */
SETS_UP GtReducer
finishing (GtReducer sum, void (*finish) (GtStates, int64_t, int64_t), GtType result)
{
  sum.result = result;
  sum.finish = finish;
  sum.fold_rows = sum.fold_columns = NULL;
  return sum;
}

#define TEMPLATE "backends/cpu/reduce/kernels/sums.inc"
#define TEMPLATE_KINDS GT_ANY_KIND
#include "core/template/each-type.h"

GT_KERNEL_FILE (sums, GtReduceKernels)
{
#define TEMPLATE "backends/cpu/kernels/enter.inc"
#define TEMPLATE_KINDS GT_ANY_KIND
#include "core/template/each-type.h"
}
