/* Steps on SIMD vectors that the kernels of attention share. */

#undef ALTERNATE
#undef MULADD

#if GT_VECTOR_SIZE * 8 / BITS == 16
#define ALTERNATE ALTERNATE_16
#elif GT_VECTOR_SIZE * 8 / BITS == 8
#define ALTERNATE ALTERNATE_8
#elif GT_VECTOR_SIZE * 8 / BITS == 4
#define ALTERNATE ALTERNATE_4
#else
#define ALTERNATE ALTERNATE_2
#endif

#define EVEN_LANES(a, b) __builtin_shufflevector (a, b, ALTERNATE (0))
#define ODD_LANES(a, b) __builtin_shufflevector (a, b, ALTERNATE (1))
#define MULADD NAME (VECTOR_MULADD)

typedef double NAME (Doubles)
    __attribute__ ((vector_size (GT_VECTOR_SIZE * 64 / BITS), aligned (8), may_alias));

GT_INLINE VECTOR
NAME (load_doubles) (const double *from)
{
  return __builtin_convertvector(*(const NAME (Doubles) *) from, VECTOR);
}

GT_INLINE void
NAME (store_doubles) (double *to, VECTOR values)
{
  *(NAME (Doubles) *) to = __builtin_convertvector(values, NAME (Doubles));
}

/* Lane i of the result is the sum of the lanes of rows[i]. Each sum is taken in the same order. */
GT_INLINE VECTOR
NAME (sum_rows) (const VECTOR *rows)
{
  VECTOR sums[WIDTH];

  FOR_LANES (i, WIDTH)
    sums[i] = rows[i];
  FOR_UNROLLED (round, __builtin_ctzll (WIDTH))
    FOR_UNROLLED (i, WIDTH / 2)
      if (i < WIDTH / 2 >> round)
        sums[i] =
            EVEN_LANES (sums[i + i], sums[i + i + 1]) + ODD_LANES (sums[i + i], sums[i + i + 1]);
  return sums[0];
}

/* Gives every lane the greatest of them. None may be NaN. */
GT_INLINE VECTOR
NAME (spread_greatest) (VECTOR lanes)
{
  FOR_UNROLLED (round, __builtin_ctzll (WIDTH))
    lanes = NAME (greater) (EVEN_LANES (lanes, lanes), ODD_LANES (lanes, lanes));
  return lanes;
}
