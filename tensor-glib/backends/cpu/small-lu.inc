/* Elimination for matrices so small that calling LAPACK would cost more than the arithmetic. */

/* As LAPACK's getrf. Gives whether a pivot is zero. */
GT_INLINE gboolean
NAME (eliminate) (T *a, gsize n, lapack_int *pivots)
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
      pivots[j] = (lapack_int) best + 1;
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
NAME (substitute) (const T *restrict lu, gsize n, const lapack_int *pivots, T *restrict x)
{
#pragma GCC unroll 4
  for (gsize i = 0; i < n; i++)
    {
      T swapped = x[i];

      x[i] = x[pivots[i] - 1];
      x[pivots[i] - 1] = swapped;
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

GT_INLINE lapack_int
NAME (solve_sized) (const Matrix *operands, gsize n)
{
  lapack_int pivots[SMALL_SIDE];

  if (NAME (eliminate) (operands[0].data, n, pivots) || NAME (has_lost_pivot) (operands[0].data, n))
    return 1;
  for (gsize column = 0; column < (gsize) operands[1].n_columns; column++)
    NAME (substitute) (operands[0].data, n, pivots, (T *) operands[1].data + column * n);
  return 0;
}

/* The sizes of geometry get code without loops. */
static lapack_int
NAME (solve_small) (const Matrix *operands)
{
  if (KIND == GT_REAL && operands[0].n_rows == 3)
    return NAME (solve_sized) (operands, 3);
  if (KIND == GT_REAL && operands[0].n_rows == 4)
    return NAME (solve_sized) (operands, 4);
  return NAME (solve_sized) (operands, operands[0].n_rows);
}
