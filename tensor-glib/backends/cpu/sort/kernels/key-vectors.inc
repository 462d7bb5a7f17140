/* Vectors of keys of one width, and the steps on them that differ between instruction sets. */

/* SSE2 can't compare 64-bit lanes, so there a vector is a single key. */
#undef LANES
#if defined(__SSE2__) && !defined(__SSE4_2__) && BITS == 64
#define LANES 1
#else
#define LANES (GT_VECTOR_SIZE * 8 / BITS)
#endif

typedef T NAME (Vector)
    __attribute__ ((vector_size (LANES * sizeof (T)), aligned (sizeof (T)), may_alias));
#define VECTOR NAME (Vector)
#define HIGHEST ((T) ((PART) -1 >> 1))

/* The name of an AVX-512 intrinsic, for this width. */
#define ZMM(name) GT_PASTE (_mm512_##name##_epi, BITS)

/* Lists f (lane, x) for every lane. */
#undef EACH_LANE
#define FOUR_LANES(f, x, i) f (i, x), f (i + 1, x), f (i + 2, x), f (i + 3, x)
#if LANES == 1
#define EACH_LANE(f, x) f (0, x)
#elif LANES == 2
#define EACH_LANE(f, x) f (0, x), f (1, x)
#elif LANES == 4
#define EACH_LANE(f, x) FOUR_LANES (f, x, 0)
#elif LANES == 8
#define EACH_LANE(f, x) FOUR_LANES (f, x, 0), FOUR_LANES (f, x, 4)
#else
#define EACH_LANE(f, x)                                                                            \
  FOUR_LANES (f, x, 0), FOUR_LANES (f, x, 4), FOUR_LANES (f, x, 8), FOUR_LANES (f, x, 12)
#endif
#define SHUFFLE(a, b, f, x) __builtin_shufflevector (a, b, EACH_LANE (f, x))
#define LANE_NUMBER(lane, first) ((lane) + (first))
#define SWAPPED(lane, bits) (((lane) ^ (bits)) % LANES)

/* Leaves the lesser of each lane in @low, and the greater in @high. */
GT_INLINE void
NAME (order) (VECTOR *low, VECTOR *high)
{
  VECTOR a = *low;
  VECTOR b = *high;

#if IS_AVX512
  *low = (VECTOR) ZMM (min) ((__m512i) a, (__m512i) b);
  *high = (VECTOR) ZMM (max) ((__m512i) a, (__m512i) b);
#elif IS_AVX2 && BITS == 32
  *low = (VECTOR) _mm256_min_epi32 ((__m256i) a, (__m256i) b);
  *high = (VECTOR) _mm256_max_epi32 ((__m256i) a, (__m256i) b);
#elif defined(GT_ISA_NEON) && BITS == 32
  *low = (VECTOR) vminq_s32 ((int32x4_t) a, (int32x4_t) b);
  *high = (VECTOR) vmaxq_s32 ((int32x4_t) a, (int32x4_t) b);
#elif LANES == 1
  *low = (VECTOR){ a[0] < b[0] ? a[0] : b[0] };
  *high = (VECTOR){ a[0] < b[0] ? b[0] : a[0] };
#else
  VECTOR change = (a ^ b) & (VECTOR) (a > b);

  *low = a ^ change;
  *high = b ^ change;
#endif
}

/* A bit for each lane that is above @bound. */
GT_INLINE unsigned
NAME (lanes_above) (VECTOR keys, T bound)
{
#if IS_AVX512
  return GT_PASTE (ZMM (cmpgt), _mask) ((__m512i) keys, ZMM (set1) (bound));
#elif IS_AVX2
  return BITS == 32 ? _mm256_movemask_ps ((__m256) (keys > bound))
                    : _mm256_movemask_pd ((__m256d) (keys > bound));
#elif defined(GT_ISA_NEON) && BITS == 32
  return vaddvq_s32 ((int32x4_t) ((keys > bound) & (VECTOR){ 1, 2, 4, 8 }));
#else
  unsigned bits = 0;

  for (int lane = 0; lane < LANES; lane++)
    bits |= (unsigned) (keys[lane] > bound) << lane;
  return bits;
#endif
}

#if IS_AVX512
/* A bit for each lane of the vector at @first that lies before @n. */
GT_INLINE unsigned
NAME (lanes_inside) (int first, int n)
{
  return NAME (lanes_above) ((T) n - (VECTOR){ EACH_LANE (LANE_NUMBER, 0) }, first);
}
#endif

/* Gives the keys from @first on, with the highest key in place of those past @n. */
GT_INLINE VECTOR
NAME (load_padded) (const T *keys, int first, int n)
{
#if IS_AVX512
  return (VECTOR) ZMM (mask_loadu) (ZMM (set1) (HIGHEST), NAME (lanes_inside) (first, n),
                                    keys + first);
#elif IS_AVX2
  VECTOR is_inside = (VECTOR){ EACH_LANE (LANE_NUMBER, first) } < (T) n;

  return (VECTOR) _mm256_maskload_epi32 ((const int *) (keys + first), (__m256i) is_inside)
         | (~is_inside & HIGHEST);
#else
  /* Lanes past the end read the first key, which takes no branch. */
#define KEY_OR_FIRST(lane, first) keys[((lane) + (first)) & -((lane) + (first) < n)]
#define IS_OUTSIDE(lane, first) (-(T) ((lane) + (first) >= n))
  VECTOR is_outside = { EACH_LANE (IS_OUTSIDE, first) };

  return ((VECTOR){ EACH_LANE (KEY_OR_FIRST, first) } & ~is_outside) | (is_outside & HIGHEST);
#endif
}

/* Stores the @n_vectors of @x, but nothing past @n keys. Those are at least @n_whole vectors. */
GT_INLINE void
NAME (store_some) (T *keys, const VECTOR *x, int n_vectors, int n_whole, int n)
{
#if IS_AVX512
#pragma GCC unroll 32
  for (int i = 0; i < n_vectors; i++)
    if (i < n_whole)
      ((VECTOR *) keys)[i] = x[i];
    else
      ZMM (mask_storeu) ((VECTOR *) keys + i, NAME (lanes_inside) (i * LANES, n), (__m512i) x[i]);
#else
  VECTOR rest[MAX_VECTORS];

#pragma GCC unroll 32
  for (int i = 0; i < n_vectors; i++)
    *(i < n_whole ? (VECTOR *) keys + i : rest + i - n_whole) = x[i];
  memcpy ((VECTOR *) keys + n_whole, rest, n * sizeof (T) - n_whole * sizeof (VECTOR));
#endif
}

/* A vector is dealt with one shuffle from a table where that table is small, and otherwise by
 * AVX-512's compression. Entries number the parts of a vector that the shuffle moves. */
#undef N_PARTS
#if IS_AVX2 || (IS_AVX512 && BITS == 64)
#define N_PARTS 8
#elif defined(GT_ISA_NEON) && BITS == 32
#define N_PARTS 16
#endif

#ifdef N_PARTS
/* For each set of lanes that go right, the shuffle that puts the others first. */
static _Alignas(16) uint8_t NAME (shuffles)[1 << LANES][N_PARTS];
#endif

static void
NAME (fill_shuffles) (void)
{
#ifdef N_PARTS
  for (int go_right = 0; go_right < 1 << LANES; go_right++)
    for (int side = 0, place = 0; side < 2; side++)
      for (int part = 0; part < N_PARTS; part++)
        if ((go_right >> (part * LANES / N_PARTS) & 1) == side)
          NAME (shuffles)[go_right][place++] = part;
#endif
}

/* Deals @n keys, which under AVX-512 are a vector at most, to the ends of the gap between @left and
 * @right: those up to @pivot go left. */
GT_INLINE void
NAME (deal_few) (T **left, T **right, const T *keys, int n, T pivot)
{
#if IS_AVX512
  unsigned inside = (1U << n) - 1;
  __m512i x = ZMM (maskz_loadu) (inside, keys);
  unsigned go_right = NAME (lanes_above) ((VECTOR) x, pivot) & inside;
  int n_right = __builtin_popcount (go_right);

  *right -= n_right;
  ZMM (mask_storeu) (*left, inside >> n_right, ZMM (maskz_compress) (~go_right, x));
  ZMM (mask_storeu) (*right, (1U << n_right) - 1, ZMM (maskz_compress) (go_right, x));
  *left += n - n_right;
#else
  int64_t n_left = 0;

#pragma GCC unroll 8
  for (int64_t i = 0; i < n; i++)
    {
      T key = keys[i];

      (*left)[n_left] = (*right)[n_left - i - 1] = key;
      n_left += key <= pivot;
    }
  *left += n_left;
  *right -= n - n_left;
#endif
}

#undef DEALS_VECTORS
#if defined(N_PARTS) || IS_AVX512
#define DEALS_VECTORS

/* Puts the keys up to @pivot first, and gives how many others there are. */
GT_INLINE int64_t
NAME (arrange) (VECTOR *vector, T pivot)
{
  VECTOR keys = *vector;
  unsigned go_right = NAME (lanes_above) (keys, pivot);

#ifdef N_PARTS
  const void *shuffle = NAME (shuffles)[go_right];

#if IS_AVX512
  keys = (VECTOR) _mm512_permutexvar_epi64 (_mm512_cvtepu8_epi64 (_mm_loadl_epi64 (shuffle)),
                                            (__m512i) keys);
#elif IS_AVX2
  keys = (VECTOR) _mm256_permutevar8x32_epi32 ((__m256i) keys,
                                               _mm256_cvtepu8_epi32 (_mm_loadl_epi64 (shuffle)));
#else
  keys = (VECTOR) vqtbl1q_u8 ((uint8x16_t) keys, vld1q_u8 (shuffle));
#endif
#else
  __m512i x = (__m512i) keys;
  VECTOR above = (VECTOR) ZMM (mask_compress) (x, go_right, x);

  keys = (VECTOR) ZMM (mask_compress) ((__m512i) SHUFFLE (above, above, SWAPPED, LANES - 1),
                                       _mm512_cmple_epi32_mask (x, ZMM (set1) (pivot)), x);
#endif
  *vector = keys;
  return __builtin_popcountll (go_right);
}
#endif
