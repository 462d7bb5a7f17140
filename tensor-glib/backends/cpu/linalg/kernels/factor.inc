/* The kernels of factor.h, for one type. */

#include "backends/cpu/kernels/lanes.inc"

#define COLUMN(matrix, j) ((T *) (matrix)->data + (j) * (matrix)->pitch)

/* The first of the greatest magnitudes. Their bits are in the same order, with NaN above all. */
GT_INLINE int64_t
NAME (find_pivot) (const T *x, int64_t n)
{
  typedef __typeof__ ((MASK){ 0 }[0]) Bits __attribute__ ((may_alias));
  const Bits magnitude = (Bits) (UINT64_MAX >> (65 - BITS));
  const Bits *bits = (const Bits *) x;
  Bits greatest = 0;
  int64_t best = 0;

  /* Few elements beat all before them, so they are looked at singly only in a run that has one. */
  for (int64_t first = 0; first < n; first += 16)
    {
      int64_t end = first + 16 < n ? first + 16 : n;
      Bits margins = -1;

      if (end - first == 16)
        {
          margins = 0;
#pragma GCC unroll 1
          for (int i = 0; i < 16; i++)
            margins |= greatest - (bits[first + i] & magnitude);
        }
      for (int64_t i = first; i < end && margins < 0; i++)
        {
          best = (bits[i] & magnitude) > greatest ? i : best;
          greatest = (bits[i] & magnitude) > greatest ? bits[i] & magnitude : greatest;
        }
    }
  return best;
}

/* Each swap must wait to learn where the one before stores, so several columns share that wait. */
GT_INLINE void
NAME (swap_in_columns) (
    T *x, int64_t pitch, const int32_t *pivots, int64_t first, int64_t last, const int n_columns)
{
  for (int64_t row = first; row < last; row++)
    {
      int64_t other = pivots[row];
      T pairs[4][2];

      if (other == row)
        continue;
      FOR_UNROLLED (j, n_columns)
        {
          pairs[j][0] = x[j * pitch + row];
          pairs[j][1] = x[j * pitch + other];
        }
      FOR_UNROLLED (j, n_columns)
        {
          x[j * pitch + row] = pairs[j][1];
          x[j * pitch + other] = pairs[j][0];
        }
    }
}

static void
NAME (swap_rows) (const GtColumns *a, const int32_t *pivots, int64_t first, int64_t last)
{
  int64_t j = 0;

  for (; j + 4 <= a->n_columns; j += 4)
    NAME (swap_in_columns) (COLUMN (a, j), a->pitch, pivots, first, last, 4);
  for (; j < a->n_columns; j++)
    NAME (swap_in_columns) (COLUMN (a, j), a->pitch, pivots, first, last, 1);
}

/* Takes from column @j of @a its multiples of the earlier ones, which are finished. */
GT_INLINE void
NAME (reduce_column) (const GtColumns *a, int64_t j)
{
  T *x = COLUMN (a, j);
  int64_t row = 1;

  for (; row < j; row++)
    for (int64_t k = 0; k < row; k++)
      x[row] = NAME (GT_MULADD) (-x[k], COLUMN (a, k)[row], x[row]);
  for (; row + 2 * WIDTH <= a->n_rows; row += 2 * WIDTH)
    {
      VECTOR sums[2] = { AT (x + row, 0), AT (x + row, 1) };

      for (int64_t k = 0; k < j; k++)
        for (int i = 0; i < 2; i++)
          sums[i] = NAME (VECTOR_MULADD) (-SPLAT (x[k]), AT (COLUMN (a, k) + row, i), sums[i]);
      AT (x + row, 0) = sums[0];
      AT (x + row, 1) = sums[1];
    }
  for (; row < a->n_rows; row++)
    for (int64_t k = 0; k < j; k++)
      x[row] = NAME (GT_MULADD) (-x[k], COLUMN (a, k)[row], x[row]);
}

static void
NAME (eliminate) (const GtColumns *given, int32_t *pivots)
{
  const GtColumns a = *given;

  for (int64_t j = 0; j < a.n_columns; j++)
    {
      T *x = COLUMN (&a, j);
      T pivot;

      if (j > 0)
        NAME (reduce_column) (&a, j);
      pivots[j] = (int32_t) (j + NAME (find_pivot) (x + j, a.n_rows - j));
      NAME (swap_rows) (&a, pivots, j, j + 1);
      pivot = x[j];
      if (pivot != 0)
        for (int64_t row = j + 1; row < a.n_rows; row++)
          x[row] /= pivot;
    }
}

/* A constant @side keeps a column in registers. */
GT_INLINE void
NAME (substitute) (const GtColumns lu,
                   const GtColumns sides,
                   const int64_t side,
                   const bool is_upper)
{
  /* A packed copy, in the order of use, whose columns don't compete for one set of the cache. */
  T factors[GT_LEAF_SIDE][GT_LEAF_SIDE];

  for (int64_t done = 0; done < side; done++)
    for (int64_t k = 0; k <= done; k++)
      factors[done][k] =
          is_upper ? COLUMN (&lu, side - 1 - k)[side - 1 - done] : COLUMN (&lu, k)[done];
  for (int64_t j = 0; j < sides.n_columns; j++)
    {
      T *restrict x = COLUMN (&sides, j);
      T found[GT_LEAF_SIDE];

      FOR_UNROLLED (done, GT_LEAF_SIDE)
        if (done < side)
          {
            int64_t row = is_upper ? side - 1 - done : done;
            T rest = x[row];

            FOR_UNROLLED (k, done)
              rest = NAME (GT_MULADD) (-found[k], factors[done][k], rest);
            x[row] = found[done] = is_upper ? rest / factors[done][done] : rest;
          }
    }
}

static void
NAME (substitute_forwards) (const GtColumns *lu, const GtColumns *x)
{
  if (x->n_rows == GT_LEAF_SIDE)
    NAME (substitute) (*lu, *x, GT_LEAF_SIDE, false);
  else
    NAME (substitute) (*lu, *x, x->n_rows, false);
}

static void
NAME (substitute_backwards) (const GtColumns *lu, const GtColumns *x)
{
  if (x->n_rows == GT_LEAF_SIDE)
    NAME (substitute) (*lu, *x, GT_LEAF_SIDE, true);
  else
    NAME (substitute) (*lu, *x, x->n_rows, true);
}

GT_INLINE void
NAME (update_columns) (const GtColumns a,
                       const void *const columns[2],
                       const void *const rows[2],
                       const T *weights,
                       T *sums,
                       int64_t first,
                       const int n_columns)
{
  const T *const down[2] = { columns[0], columns[1] };
  const int64_t whole = a.n_rows - a.n_rows % WIDTH;
  VECTOR totals[3] = { 0 };
  T across[3][2];

  FOR_UNROLLED (j, n_columns)
    for (int i = 0; i < 2; i++)
      across[j][i] = -((const T *) rows[i])[first + j];
  for (int64_t row = 0; row < whole; row += WIDTH)
    {
      VECTOR from[2] = { AT (down[0] + row, 0), AT (down[1] + row, 0) };
      VECTOR weight = AT (weights + row, 0);

      FOR_UNROLLED (j, n_columns)
        {
          VECTOR x = AT (COLUMN (&a, first + j) + row, 0);

          x = NAME (VECTOR_MULADD) (SPLAT (across[j][0]), from[0], x);
          x = NAME (VECTOR_MULADD) (SPLAT (across[j][1]), from[1], x);
          AT (COLUMN (&a, first + j) + row, 0) = x;
          totals[j] = NAME (VECTOR_MULADD) (x, weight, totals[j]);
        }
    }
  FOR_UNROLLED (j, n_columns)
    {
      T *x = COLUMN (&a, first + j);
      T sum = NAME (sum_lanes) (totals[j]);

      for (int64_t i = 0; i < a.n_rows % WIDTH; i++)
        {
          T value = NAME (GT_MULADD) (across[j][0], down[0][whole + i], x[whole + i]);

          x[whole + i] = value = NAME (GT_MULADD) (across[j][1], down[1][whole + i], value);
          sum = NAME (GT_MULADD) (value, weights[whole + i], sum);
        }
      sums[first + j] = sum;
    }
}

static void
NAME (update_and_weigh) (const GtColumns *a,
                         const void *const columns[2],
                         const void *const rows[2],
                         const void *weights,
                         void *sums)
{
  int64_t j = 0;

  for (; j + 3 <= a->n_columns; j += 3)
    NAME (update_columns) (*a, columns, rows, weights, sums, j, 3);
  for (; j < a->n_columns; j++)
    NAME (update_columns) (*a, columns, rows, weights, sums, j, 1);
}

static void
NAME (enter) (GtLinalgKernels *kernels)
{
  static const GtFactorizer factorizer = { NAME (eliminate), NAME (swap_rows),
                                           NAME (substitute_forwards), NAME (substitute_backwards),
                                           NAME (update_and_weigh) };

  kernels->factorizers[TYPE] = &factorizer;
}
