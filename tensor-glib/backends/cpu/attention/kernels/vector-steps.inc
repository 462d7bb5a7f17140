/* Steps on SIMD vectors that the kernels of attention share. */

#undef ALTERNATE
#undef X86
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

/* The x86 intrinsic of that name for this type and width. */
#if defined(__AVX512F__) && GT_VECTOR_SIZE == 64
#define X86(name) GT_PASTE (_mm512_##name, NAME (X86_SUFFIX))
#elif defined(__AVX2__) && GT_VECTOR_SIZE == 32
#define X86(name) GT_PASTE (_mm256_##name, NAME (X86_SUFFIX))
#elif defined(__SSE2__) && GT_VECTOR_SIZE == 16
#define X86(name) GT_PASTE (_mm_##name, NAME (X86_SUFFIX))
#endif
#define X86_SUFFIX_F32 _ps
#define X86_SUFFIX_F64 _pd

GT_INLINE VECTOR
NAME (select) (MASK condition, VECTOR if_true, VECTOR if_false)
{
  return (VECTOR) (((MASK) if_true & condition) | ((MASK) if_false & ~condition));
}

/* The greater of each two lanes, or that of @b if either is NaN. */
GT_INLINE VECTOR
NAME (greater) (VECTOR a, VECTOR b)
{
#ifdef X86
  return X86 (max) (a, b);
#else
  return NAME (select) (a > b, a, b);
#endif
}

/* Loads @n elements, fewer than a vector has, and fills the other lanes with zeros. */
GT_INLINE VECTOR
NAME (load_part) (const T *from, int64_t n)
{
#if defined(X86) && GT_VECTOR_SIZE == 64
  return X86 (maskz_loadu) ((1U << n) - 1, from);
#elif defined(X86) && GT_VECTOR_SIZE == 32
  return X86 (maskload) (from, (__m256i) NAME (first_lanes) (n));
#else
  VECTOR part = { 0 };

  for (int lane = 0; lane < WIDTH - 1; lane++)
    part[lane] = lane < n ? from[lane] : 0;
  return part;
#endif
}

GT_INLINE void
NAME (store_part) (T *to, VECTOR part, int64_t n)
{
#if defined(X86) && GT_VECTOR_SIZE == 64
  X86 (mask_storeu) (to, (1U << n) - 1, part);
#else
  NAME (store_lanes) (to, part, n, false);
#endif
}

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

/* Parting even lanes from odd ones, once for each doubling of the width, transposes a square. */
GT_INLINE void
NAME (transpose_square) (VECTOR *rows)
{
  FOR_UNROLLED (round, __builtin_ctzll (WIDTH))
    {
      VECTOR parted[WIDTH];

      FOR_UNROLLED (i, WIDTH / 2)
        {
          parted[i] = EVEN_LANES (rows[i + i], rows[i + i + 1]);
          parted[i + WIDTH / 2] = ODD_LANES (rows[i + i], rows[i + i + 1]);
        }
      FOR_LANES (i, WIDTH)
        rows[i] = parted[i];
    }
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
