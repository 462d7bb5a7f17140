/* The steps of folding rows of f32 or f64, in AVX2. Each row is folded into one vector, and several
 * rows' vectors are then folded side by side. */

typedef T NAME (Vector) __attribute__ ((vector_size (32), aligned (sizeof (T)), may_alias));
#define VECTOR NAME (Vector)
#define WIDTH ((int64_t) (32 / sizeof (T)))

#undef INTRINSIC
#if BITS == 32
#define INTRINSIC(name) _mm256_##name##_ps
#else
#define INTRINSIC(name) _mm256_##name##_pd
#endif

GT_INLINE VECTOR
NAME (identity) (GtReduction fold)
{
  return (VECTOR){ 0 }
         + (fold == GT_REDUCE_SUM   ? 0
            : fold == GT_REDUCE_MIN ? (T) INFINITY
                                    : (T) -INFINITY);
}

GT_INLINE VECTOR
NAME (combine) (GtReduction fold, VECTOR a, VECTOR b)
{
  if (fold == GT_REDUCE_SUM)
    return a + b;
  return fold == GT_REDUCE_MIN ? INTRINSIC (min) (a, b) : INTRINSIC (max) (a, b);
}

/* The instructions for extremes may drop a NaN, so those are noted apart. */
GT_INLINE VECTOR
NAME (combine_new) (GtReduction fold, VECTOR a, VECTOR b, VECTOR *nans)
{
  if (fold != GT_REDUCE_SUM)
    *nans = INTRINSIC (or) (*nans, INTRINSIC (cmp) (a, b, _CMP_UNORD_Q));
  return NAME (combine) (fold, a, b);
}

/* The mask of the first @n lanes. */
GT_INLINE __m256i
NAME (first_lanes) (int64_t n)
{
  return _mm256_cmpgt_epi32 (_mm256_set1_epi32 ((int) n * (BITS / 32)),
                             _mm256_setr_epi32 (0, 1, 2, 3, 4, 5, 6, 7));
}

/* How to read what is left of a row after its whole vectors. Masked loads are slow, so unless that
 * would leave the block, a whole vector is read: the row's last, or one that starts a short row. */
typedef struct
{
  __m256i mask;
  int64_t start;
  bool is_masked;
} NAME (Tail);

GT_INLINE
NAME (Tail) NAME (tail) (int64_t n_columns, bool may_overrun)
{
  if (n_columns >= WIDTH)
    return (NAME (Tail)){ ~NAME (first_lanes) (WIDTH - n_columns % WIDTH), n_columns - WIDTH,
                          false };
  return (NAME (Tail)){ NAME (first_lanes) (n_columns), 0, !may_overrun };
}

GT_INLINE VECTOR
NAME (mask_tail) (GtReduction fold, VECTOR x, NAME (Tail) tail, VECTOR *nans)
{
  if (fold == GT_REDUCE_SUM)
    return INTRINSIC (and) (x, (VECTOR) tail.mask);
  x = INTRINSIC (blendv) (NAME (identity) (fold), x, (VECTOR) tail.mask);
  *nans = INTRINSIC (or) (*nans, (VECTOR) (x != x));
  return x;
}

GT_INLINE VECTOR
NAME (load_tail) (GtReduction fold, const T *row, NAME (Tail) tail, VECTOR *nans)
{
  if (tail.is_masked)
    return NAME (mask_tail) (fold, INTRINSIC (maskload) (row, tail.mask), tail, nans);
  return NAME (mask_tail) (fold, *(const VECTOR *) (row + tail.start), tail, nans);
}

/* In each half of the result, lane i is the fold of that half of x[i]. */
GT_INLINE VECTOR
NAME (fold_halves) (GtReduction fold, const VECTOR *x)
{
  VECTOR pair =
      NAME (combine) (fold, INTRINSIC (unpacklo) (x[0], x[1]), INTRINSIC (unpackhi) (x[0], x[1]));
#if BITS == 32
  VECTOR next =
      NAME (combine) (fold, INTRINSIC (unpacklo) (x[2], x[3]), INTRINSIC (unpackhi) (x[2], x[3]));

  pair = NAME (combine) (fold, _mm256_shuffle_ps (pair, next, 0x44),
                         _mm256_shuffle_ps (pair, next, 0xee));
#endif
  return pair;
}

/* Lane i of the result is the fold of the lanes of x[i]. */
GT_INLINE VECTOR
NAME (fold_lanes) (GtReduction fold, const VECTOR *x)
{
  VECTOR first = NAME (fold_halves) (fold, x);
  VECTOR second = NAME (fold_halves) (fold, x + WIDTH / 2);

  return NAME (combine) (fold, INTRINSIC (blend) (first, second, BITS == 32 ? 0xf0 : 0xc),
                         INTRINSIC (permute2f128) (first, second, 0x21));
}

/* Finds a number that is known to be in the run, with one branch for every 64 elements. */
GT_INLINE int64_t
NAME (find_number) (const T *run, int64_t n, T value)
{
  const VECTOR wanted = value - (VECTOR){ 0 };
  const int64_t whole = n - n % WIDTH;

  for (int64_t first = 0;; first += 64)
    {
      int64_t end = first + 64 < whole ? first + 64 : whole;
      uint64_t matches = 0;

#pragma GCC unroll 1
      for (int64_t i = first; i < end; i += WIDTH)
        matches |=
            (uint64_t) INTRINSIC (movemask) ((VECTOR) (*(const VECTOR *) (run + i) == wanted))
            << (i - first);
      if (end < first + 64)
        matches |= (uint64_t) INTRINSIC (movemask) (
                       (VECTOR) (INTRINSIC (maskload) (run + whole, NAME (first_lanes) (n - whole))
                                 == wanted))
                   << (whole - first);
      if (matches != 0)
        return first + __builtin_ctzll (matches);
    }
}
