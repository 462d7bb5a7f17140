/* Elimination for matrices so small that blocks, or a call to LAPACK, would cost more than the
 * arithmetic. */

/* As gt_cpu_lu(). */
GT_INLINE void
NAME (eliminate) (T *a, gsize n, gint32 *pivots)
{
#pragma GCC unroll 4
  for (gsize j = 0; j < n; j++)
    {
      gsize best = j;
      PART greatest = MAGNITUDE (a[j + j * n]);

#pragma GCC unroll 4
      for (gsize i = j + 1; i < n; i++)
        {
          PART size = MAGNITUDE (a[i + j * n]);

          best = size > greatest ? i : best;
          greatest = size > greatest ? size : greatest;
        }
      pivots[j] = (gint32) best;
#pragma GCC unroll 4
      for (gsize k = 0; k < n; k++)
        SWAP (a[j + k * n], a[best + k * n]);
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
}

GT_INLINE void
NAME (substitute) (const T *restrict lu, gsize n, const gint32 *pivots, T *restrict x)
{
#pragma GCC unroll 4
  for (gsize i = 0; i < n; i++)
    SWAP (x[i], x[pivots[i]]);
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

/* With its columns scaled to length 1, which changes no choice of a pivot, a matrix has a condition
 * number below 2 / |det| (Guggenheimer, Edelman and Johnson, 1995). The limit on that grows with n,
 * as the bound loosens. */
GT_INLINE gboolean
NAME (try_unscaled_sized) (T *a, gsize n, gint32 *pivots)
{
  const gint64 limit = (gint64) MIN (8 + 3 * n / 4, 18);
  T original[GT_SMALL_SIDE * GT_SMALL_SIDE];
  gboolean is_in_range = TRUE;
  gboolean is_affine = TRUE;
  /* The squares of the product of the lengths, and of the determinant. */
  gdouble lengths = 1;
  gdouble volume = 1;

#pragma GCC unroll 4
  for (gsize j = 0; j < n; j++)
    {
      gdouble last = SQUARE (a[n - 1 + j * n]);
      gdouble squares = last;

#pragma GCC unroll 4
      for (gsize i = 0; i < n - 1; i++)
        squares += SQUARE (a[i + j * n]);
      is_in_range &= squares < 0x1p60;
      /* Where the last row is zeros up to its end, a scaling can shrink the rest of the last column. */
      if (j < n - 1)
        is_affine &= a[n - 1 + j * n] == 0;
      else if (is_affine)
        squares = last;
      is_in_range &= squares > 0x1p-60;
      lengths *= squares;
    }
  if (!is_in_range)
    return FALSE;
  memcpy (original, a, n * n * sizeof (T));
  NAME (eliminate) (a, n, pivots);
#pragma GCC unroll 4
  for (gsize j = 0; j < n; j++)
    volume *= SQUARE (a[j + j * n]);
  if (volume > times_power_of_two (lengths, -2 * limit))
    return TRUE;
  memcpy (a, original, n * n * sizeof (T));
  return FALSE;
}

/* Factors a small matrix whose determinant shows it to be well conditioned as it is, which spares
 * it scaling and the estimate. Leaves any other as it was. The sizes of geometry get code without
 * loops. */
GT_INLINE gboolean
NAME (try_unscaled) (const System *self)
{
  if (KIND == GT_REAL && self->n == 2)
    return NAME (try_unscaled_sized) (self->a, 2, self->pivots);
  if (KIND == GT_REAL && self->n == 3)
    return NAME (try_unscaled_sized) (self->a, 3, self->pivots);
  if (KIND == GT_REAL && self->n == 4)
    return NAME (try_unscaled_sized) (self->a, 4, self->pivots);
  return self->n <= GT_SMALL_SIDE && NAME (try_unscaled_sized) (self->a, self->n, self->pivots);
}

GT_INLINE gboolean
NAME (substitute_sized) (const System *self, const GtColumns *sides, gsize n)
{
  for (gint64 column = 0; column < sides->n_columns; column++)
    if (gt_parallel_stops_at (column))
      return FALSE;
    else
      NAME (substitute) (self->a, n, self->pivots, (T *) sides->data + column * n);
  return TRUE;
}

GT_INLINE gboolean
NAME (substitute_small) (const System *self, const GtColumns *sides)
{
  if (KIND == GT_REAL && self->n == 2)
    return NAME (substitute_sized) (self, sides, 2);
  if (KIND == GT_REAL && self->n == 3)
    return NAME (substitute_sized) (self, sides, 3);
  if (KIND == GT_REAL && self->n == 4)
    return NAME (substitute_sized) (self, sides, 4);
  return NAME (substitute_sized) (self, sides, self->n);
}
