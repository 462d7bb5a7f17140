/* GT_FACTOR_LU and GT_FACTOR_SOLVE, for one matrix of a real type, or a small complex one. */

#if KIND == GT_COMPLEX
#define PIVOT_SIZE(x) (PART) (fabs (creal (x)) + fabs (cimag (x)))
#else
#define PIVOT_SIZE (PART) fabs
#endif

#include "backends/cpu/lost-pivot.inc"
#include "backends/cpu/small-lu.inc"

static gboolean
NAME (lu) (const GtMatrix *operands, gint32 *pivots)
{
  GtColumns a = as_columns (&operands[0]);
  PART sign = 1;

  if (is_small (operands))
    NAME (eliminate) (a.data, a.n_rows, pivots);
  else if (!gt_cpu_lu (TYPE, &a, pivots))
    return FALSE;
  for (gint32 i = 0; i < a.n_rows; i++)
    sign = pivots[i] == i ? sign : -sign;
  *(T *) operands[1].data = sign;
  return TRUE;
}

static gboolean
NAME (solve) (const GtMatrix *operands, gint32 *pivots)
{
  GtColumns a = as_columns (&operands[0]);
  GtColumns sides = as_columns (&operands[1]);

  if (KIND == GT_COMPLEX || is_small (operands))
    return NAME (solve_small) (operands);
  if (!gt_cpu_lu (TYPE, &a, pivots) || NAME (has_lost_pivot) (a.data, a.n_rows))
    return FALSE;
  return gt_cpu_lu_solve (TYPE, &a, pivots, &sides);
}

static const Eliminate NAME (eliminations)[] = {
  [GT_FACTOR_LU] = NAME (lu),
  [GT_FACTOR_SOLVE] = NAME (solve),
};

#undef PIVOT_SIZE
