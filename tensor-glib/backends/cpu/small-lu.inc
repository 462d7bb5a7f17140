/* Elimination for matrices so small that blocks, or a call to LAPACK, would cost more than the
 * arithmetic. */

/* As gt_cpu_lu(). Gives whether a pivot is zero. */
GT_INLINE gboolean
NAME (eliminate) (T *a, gsize n, gint32 *pivots)
{
  gboolean is_singular = FALSE;

#pragma GCC unroll 4
  for (gsize j = 0; j < n; j++)
    {
      gsize best = j;
      PART greatest = PIVOT_SIZE (a[j + j * n]);

#pragma GCC unroll 4
      for (gsize i = j + 1; i < n; i++)
        {
          PART size = PIVOT_SIZE (a[i + j * n]);

          best = size > greatest ? i : best;
          greatest = size > greatest ? size : greatest;
        }
      pivots[j] = (gint32) best;
#pragma GCC unroll 4
      for (gsize k = 0; k < n; k++)
        {
          T swapped = a[j + k * n];

          a[j + k * n] = a[best + k * n];
          a[best + k * n] = swapped;
        }
      is_singular |= greatest == 0;
#pragma GCC unroll 4
      for (gsize i = j + 1; i < n; i++)
        {
          T factor = greatest != 0 ? a[i + j * n] / a[j + j * n] : a[i + j * n];

          a[i + j * n] = factor;
#pragma GCC unroll 4
          for (gsize k = j + 1; k < n; k++)
            a[i + k * n] -= factor * a[j + k * n];
        }
    }
  return is_singular;
}

GT_INLINE void
NAME (substitute) (const T *restrict lu, gsize n, const gint32 *pivots, T *restrict x)
{
#pragma GCC unroll 4
  for (gsize i = 0; i < n; i++)
    {
      T swapped = x[i];

      x[i] = x[pivots[i]];
      x[pivots[i]] = swapped;
    }
#pragma GCC unroll 4
  for (gsize j = 0; j < n; j++)
#pragma GCC unroll 4
    for (gsize i = j + 1; i < n; i++)
      x[i] -= lu[i + j * n] * x[j];
#pragma GCC unroll 4
  for (gsize done = 0; done < n; done++)
    {
      gsize j = n - 1 - done;

      x[j] /= lu[j + j * n];
#pragma GCC unroll 4
      for (gsize i = 0; i < j; i++)
        x[i] -= lu[i + j * n] * x[j];
    }
}

GT_INLINE gboolean
NAME (solve_sized) (const GtMatrix *operands, gsize n)
{
  gint32 pivots[SMALL_SIDE];

  if (NAME (eliminate) (operands[0].data, n, pivots) || NAME (has_lost_pivot) (operands[0].data, n))
    return FALSE;
  for (gint64 column = 0; column < operands[1].n_columns; column++)
    if (gt_parallel_stops_at (column))
      return FALSE;
    else
      NAME (substitute) (operands[0].data, n, pivots, (T *) operands[1].data + column * n);
  return TRUE;
}

/* The sizes of geometry get code without loops. */
static gboolean
NAME (solve_small) (const GtMatrix *operands)
{
  if (KIND == GT_REAL && operands[0].n_rows == 3)
    return NAME (solve_sized) (operands, 3);
  if (KIND == GT_REAL && operands[0].n_rows == 4)
    return NAME (solve_sized) (operands, 4);
  return NAME (solve_sized) (operands, operands[0].n_rows);
}
