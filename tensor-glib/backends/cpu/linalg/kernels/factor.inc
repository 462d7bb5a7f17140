/* The kernels of factor.h, for one type. */

#include "backends/cpu/kernels/lanes.inc"
#include "backends/cpu/kernels/ragged.inc"
#include "backends/cpu/kernels/real-lanes.inc"

#define COLUMN(matrix, j) ((T *) (matrix)->data + (j) * (matrix)->pitch)

#include "backends/cpu/linalg/kernels/batched.inc"
#include "backends/cpu/linalg/kernels/reflect.inc"

/* With fewer lanes or more bits, LAPACK's iterations are as fast. */
#if BITS == 32 && GT_VECTOR_SIZE >= 32
#include "backends/cpu/linalg/kernels/bisect.inc"
#endif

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
  for (; row < a->n_rows; row += WIDTH)
    {
      const int64_t n = a->n_rows - row < WIDTH ? a->n_rows - row : WIDTH;
      VECTOR sum = NAME (load_first) (x + row, n);

      for (int64_t k = 0; k < j; k++)
        sum = NAME (VECTOR_MULADD) (-SPLAT (x[k]), NAME (load_first) (COLUMN (a, k) + row, n), sum);
      NAME (store_first) (x + row, sum, n);
    }
}

static void
NAME (divide) (void *elements, const void *divisor, int64_t n)
{
  const VECTOR divisors = SPLAT (*(const T *) divisor);
  T *x = elements;

  for (; n >= WIDTH; n -= WIDTH, x += WIDTH)
    AT (x, 0) /= divisors;
  if (n > 0)
    NAME (store_first) (x, NAME (load_first) (x, n) / divisors, n);
}

static void
NAME (eliminate) (const GtColumns *given, int32_t *pivots)
{
  const GtColumns a = *given;

  for (int64_t j = 0; j < a.n_columns; j++)
    {
      T *x = COLUMN (&a, j);

      if (j > 0)
        NAME (reduce_column) (&a, j);
      pivots[j] = (int32_t) (j + NAME (find_pivot) (x + j, a.n_rows - j));
      NAME (swap_rows) (&a, pivots, j, j + 1);
      if (x[j] != 0)
        NAME (divide) (x + j + 1, x + j, a.n_rows - j - 1);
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

static void
NAME (enter) (GtLinalgKernels *kernels)
{
  static const GtFactorizer factorizer = {
    .eliminate = NAME (eliminate),
    .swap_rows = NAME (swap_rows),
    .substitute_forwards = NAME (substitute_forwards),
    .substitute_backwards = NAME (substitute_backwards),
    .update_and_weigh = NAME (update_and_weigh),
    .reflect = NAME (reflect),
    .divide = NAME (divide),
#if BITS == 32 && GT_VECTOR_SIZE >= 32
    .bisect = bisect,
#endif
    .cholesky_in_lanes = NAME (cholesky_in_lanes),
    .qr_in_lanes = NAME (qr_in_lanes),
    .eigh_in_lanes = NAME (eigh_in_lanes),
    .svd_in_lanes = NAME (svd_in_lanes),
  };

  kernels->factorizers[TYPE] = &factorizer;
}
