/* Batcher's bitonic network, on up to MAX_VECTORS vectors of keys. */

typedef T NAME (Vector) __attribute__ ((vector_size (32), aligned (sizeof (T)), may_alias));
#define VECTOR NAME (Vector)
#define LANES (256 / BITS)
#define HIGHEST ((T) ((PART) -1 >> 1))

#if BITS == 32
#define INDICES ((VECTOR){ 0, 1, 2, 3, 4, 5, 6, 7 })
#define SWAP_LANES(x, bits)                                                                        \
  __builtin_shufflevector (x, x, 0 ^ bits, 1 ^ bits, 2 ^ bits, 3 ^ bits, 4 ^ bits, 5 ^ bits,       \
                           6 ^ bits, 7 ^ bits)
#define UPPER_FROM_SECOND(a, b, bit)                                                               \
  __builtin_shufflevector (a, b, 0, 1 + 8 * !!(1 & bit), 2 + 8 * !!(2 & bit), 3 + 8 * !!(3 & bit), \
                           4 + 8 * !!(4 & bit), 5 + 8 * !!(5 & bit), 6 + 8 * !!(6 & bit), 15)
#define ZIP(a, b, i)                                                                               \
  __builtin_shufflevector (a, b, i, i + 8, i + 1, i + 9, i + 2, i + 10, i + 3, i + 11)
#else
#define INDICES ((VECTOR){ 0, 1, 2, 3 })
#define SWAP_LANES(x, bits)                                                                        \
  __builtin_shufflevector (x, x, (0 ^ bits) % 4, (1 ^ bits) % 4, (2 ^ bits) % 4, (3 ^ bits) % 4)
#define UPPER_FROM_SECOND(a, b, bit)                                                               \
  __builtin_shufflevector (a, b, 0, 1 + 4 * !!(1 & bit), 2 + 4 * !!(2 & bit), 7)
#define ZIP(a, b, i) __builtin_shufflevector (a, b, i, i + 4, i + 1, i + 5)
#endif

/* Lane i gets lane i ^ @bits. */
GT_INLINE VECTOR
NAME (swap_lanes) (VECTOR x, int bits)
{
  return bits == 1   ? SWAP_LANES (x, 1)
         : bits == 2 ? SWAP_LANES (x, 2)
         : bits == 3 ? SWAP_LANES (x, 3)
         : bits == 4 ? SWAP_LANES (x, 4)
                     : SWAP_LANES (x, 7);
}

/* Takes the lanes whose numbers have @bit from @b, and the others from @a. */
GT_INLINE VECTOR
NAME (mix) (VECTOR a, VECTOR b, int bit)
{
  return bit == 1   ? UPPER_FROM_SECOND (a, b, 1)
         : bit == 2 ? UPPER_FROM_SECOND (a, b, 2)
                    : UPPER_FROM_SECOND (a, b, 4);
}

GT_INLINE void
NAME (order) (VECTOR *low, VECTOR *high)
{
  __m256i a = (__m256i) *low;
  __m256i b = (__m256i) *high;

#if BITS == 32
  *low = (VECTOR) _mm256_min_epi32 (a, b);
  *high = (VECTOR) _mm256_max_epi32 (a, b);
#else
  __m256i change = (a ^ b) & _mm256_cmpgt_epi64 (a, b);

  *low = (VECTOR) (a ^ change);
  *high = (VECTOR) (b ^ change);
#endif
}

/* Orders each vector with the one whose number differs in @bits. */
GT_INLINE void
NAME (order_vectors) (VECTOR *x, int n, int bits)
{
#pragma GCC unroll 16
  for (int i = 0; i < n; i++)
    if (i < (i ^ bits))
      NAME (order) (&x[i], &x[i ^ bits]);
}

/* Ends a merge whose unordered runs are @length vectors long. */
GT_INLINE void
NAME (halve_vectors) (VECTOR *x, int n, int length)
{
#pragma GCC unroll 4
  for (int level = __builtin_ctz (length) - 1; level >= 0; level--)
    NAME (order_vectors) (x, n, 1 << level);
}

/* Merges neighbouring sorted runs of @width lanes. */
GT_INLINE void
NAME (merge_lanes) (VECTOR *x, int n, int width)
{
#pragma GCC unroll 8
  for (int i = 0; i < n / 2; i++)
    {
      VECTOR low = x[i];
      VECTOR high = NAME (swap_lanes) (x[n - 1 - i], 2 * width - 1);

      NAME (order) (&low, &high);
      x[i] = NAME (mix) (low, high, width);
      x[n - 1 - i] = NAME (swap_lanes) (NAME (mix) (high, low, width), 2 * width - 1);
    }
#pragma GCC unroll 2
  for (int level = __builtin_ctz (width) - 1; level >= 0; level--)
#pragma GCC unroll 16
    for (int i = 0; i < n; i++)
      {
        VECTOR high = NAME (swap_lanes) (x[i], 1 << level);

        NAME (order) (&x[i], &high);
        x[i] = NAME (mix) (x[i], high, 1 << level);
      }
  NAME (halve_vectors) (x, n, n);
}

/* Sorts a constant @n vectors, a power of two above 1. Ranks run down the lanes until the end,
 * which lets most steps compare whole vectors with no shuffle. */
GT_INLINE void
NAME (sort_vectors) (VECTOR *x, int n)
{
  VECTOR zipped[MAX_VECTORS];

#pragma GCC unroll 4
  for (int level = 0; level < __builtin_ctz (n); level++)
    {
      NAME (order_vectors) (x, n, (2 << level) - 1);
      NAME (halve_vectors) (x, n, 1 << level);
    }
#pragma GCC unroll 3
  for (int level = 0; level < __builtin_ctz (LANES); level++)
    NAME (merge_lanes) (x, n, 1 << level);

#pragma GCC unroll 4
  for (int level = 0; level < __builtin_ctz (n); level++)
    {
#pragma GCC unroll 8
      for (int64_t i = 0; i < n / 2; i++)
        {
          zipped[2 * i] = ZIP (x[i], x[i + n / 2], 0);
          zipped[2 * i + 1] = ZIP (x[i], x[i + n / 2], LANES / 2);
        }
#pragma GCC unroll 16
      for (int i = 0; i < n; i++)
        x[i] = zipped[i];
    }
}

/* Gives the keys from @first on, with the highest key in place of those past @n. */
GT_INLINE VECTOR
NAME (load_padded) (const T *keys, T first, T n)
{
  VECTOR is_inside = INDICES + first < n;

  return (VECTOR) _mm256_maskload_epi32 ((const int *) (keys + first), (__m256i) is_inside)
         | (~is_inside & HIGHEST);
}

GT_INLINE void
NAME (sort_padded) (VECTOR *sorted, const T *keys, T n, int n_vectors)
{
  VECTOR x[MAX_VECTORS];

#pragma GCC unroll 16
  for (int i = 0; i < n_vectors; i++)
    x[i] = i < n_vectors / 2 && n_vectors > 2 ? ((const VECTOR *) keys)[i]
                                              : NAME (load_padded) (keys, (T) i * LANES, n);
  NAME (sort_vectors) (x, n_vectors);
#pragma GCC unroll 16
  for (int i = 0; i < n_vectors; i++)
    sorted[i] = x[i];
}

/* @sorted has room for MAX_VECTORS vectors, and may be @keys. */
static void
NAME (sort_few) (T *sorted, const T *keys, int n)
{
  if (n <= 2 * LANES)
    NAME (sort_padded) ((VECTOR *) sorted, keys, n, 2);
  else if (n <= 4 * LANES)
    NAME (sort_padded) ((VECTOR *) sorted, keys, n, 4);
  else if (n <= 8 * LANES)
    NAME (sort_padded) ((VECTOR *) sorted, keys, n, 8);
  else
    NAME (sort_padded) ((VECTOR *) sorted, keys, n, 16);
}

#undef INDICES
#undef SWAP_LANES
#undef UPPER_FROM_SECOND
#undef ZIP
