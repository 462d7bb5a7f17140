/* Parts of vectors, and squares of them, for a template that has included lanes.inc. With these a
 * kernel takes a matrix of any shape in whole vectors, and touches no memory outside it. */

#ifndef SHUFFLE

#ifdef __clang__
#define SHUFFLE(Indices, a, b, ...)                                                                \
  __builtin_shufflevector ((Indices) (a), (Indices) (b), __VA_ARGS__)
#else
#define SHUFFLE(Indices, a, b, ...)                                                                \
  __builtin_shuffle ((Indices) (a), (Indices) (b), (Indices){ __VA_ARGS__ })
#endif

typedef int32_t GtWords __attribute__ ((vector_size (GT_VECTOR_SIZE)));
typedef int64_t GtLongWords __attribute__ ((vector_size (GT_VECTOR_SIZE)));

/* The indices of shuffles. A quad is 16 bytes, within which shuffles are cheapest. */
#define ZIP_QUAD_32(i) (i), (i) + GT_VECTOR_SIZE / 4, (i) + 1, (i) + 1 + GT_VECTOR_SIZE / 4
#define ZIP_QUAD_64(i) (i), (i) + GT_VECTOR_SIZE / 8
#define WHOLE_QUAD(i) (i), (i) + 1
#if GT_VECTOR_SIZE == 64
#define EACH_QUAD(f, i, step) f (i), f ((i) + (step)), f ((i) + 2 * (step)), f ((i) + 3 * (step))
#elif GT_VECTOR_SIZE == 32
#define EACH_QUAD(f, i, step) f (i), f ((i) + (step))
#else
#define EACH_QUAD(f, i, step) f (i)
#endif

#endif

/* The first @n elements, from 0 to WIDTH of them, and then zeros. */
GT_INLINE VECTOR
NAME (load_first) (const T *from, int64_t n)
{
#if IS_AVX512
  return (VECTOR) GT_PASTE (_mm512_maskz_loadu_epi, BITS) ((1U << n) - 1, from);
#elif IS_AVX2
  return (VECTOR) GT_PASTE (_mm256_maskload_epi, BITS) ((const void *) from,
                                                        (__m256i) NAME (first_lanes) (n));
#else
  VECTOR lanes = { 0 };

  if (n == WIDTH)
    return AT (from, 0);
  FOR_UNROLLED (lane, WIDTH - 1)
    if (lane < n)
      lanes[lane] = from[lane];
  return lanes;
#endif
}

GT_INLINE void
NAME (store_first) (T *to, VECTOR lanes, int64_t n)
{
#if IS_AVX512
  GT_PASTE (_mm512_mask_storeu_epi, BITS) (to, (1U << n) - 1, (__m512i) lanes);
#else
  if (n == WIDTH)
    {
      AT (to, 0) = lanes;
      return;
    }
#if IS_AVX2
  /* Before Zen 4, AMD's processors take some twenty cycles for a masked store. */
  const int64_t size = n * (int64_t) sizeof (T);
  __m128i rest = _mm256_castsi256_si128 ((__m256i) lanes);

  if (size & 16)
    {
      _mm_storeu_si128 ((void *) to, rest);
      rest = _mm256_extracti128_si256 ((__m256i) lanes, 1);
    }
  if (size & 8)
    {
      _mm_storel_epi64 ((void *) ((char *) to + (size & 16)), rest);
      rest = _mm_unpackhi_epi64 (rest, rest);
    }
  if (size & 4)
    _mm_storeu_si32 ((char *) to + (size & 24), rest);
#else
  FOR_UNROLLED (lane, WIDTH - 1)
    if (lane < n)
      to[lane] = lanes[lane];
#endif
#endif
}

/* Within each quad, alternates the lanes of one half of @a with those of @b. */
GT_INLINE VECTOR
NAME (zip_in_quads) (VECTOR a, VECTOR b, const bool is_high)
{
#if BITS == 32
  return (VECTOR) (is_high ? SHUFFLE (GtWords, a, b, EACH_QUAD (ZIP_QUAD_32, 2, 4))
                           : SHUFFLE (GtWords, a, b, EACH_QUAD (ZIP_QUAD_32, 0, 4)));
#else
  return (VECTOR) (is_high ? SHUFFLE (GtLongWords, a, b, EACH_QUAD (ZIP_QUAD_64, 1, 2))
                           : SHUFFLE (GtLongWords, a, b, EACH_QUAD (ZIP_QUAD_64, 0, 2)));
#endif
}

/* Every other quad of @a and then of @b. */
GT_INLINE VECTOR
NAME (unzip_quads) (VECTOR a, VECTOR b, const bool is_odd)
{
  return (VECTOR) (is_odd ? SHUFFLE (GtLongWords, a, b, EACH_QUAD (WHOLE_QUAD, 2, 4))
                          : SHUFFLE (GtLongWords, a, b, EACH_QUAD (WHOLE_QUAD, 0, 4)));
}

/* Transposes WIDTH vectors: first the small squares that quads make, and then the quads. */
GT_INLINE void
NAME (transpose) (VECTOR *rows)
{
  const int side = 128 / BITS;
  const int n_quads = GT_VECTOR_SIZE / 16;
  VECTOR moved[WIDTH];

  FOR_UNROLLED (round, side / 2)
    {
      FOR_LANES (i, WIDTH)
        {
          const int first = i / side * side + i % side / 2;

          moved[i] = NAME (zip_in_quads) (rows[first], rows[first + side / 2], i % 2);
        }
      FOR_LANES (i, WIDTH)
        rows[i] = moved[i];
    }
  FOR_UNROLLED (round, n_quads / 2)
    {
      FOR_LANES (i, WIDTH)
        {
          const int first = (i / side * 2 % n_quads) * side + i % side;

          moved[i] = NAME (unzip_quads) (rows[first], rows[(first + side) % WIDTH], i >= WIDTH / 2);
        }
      FOR_LANES (i, WIDTH)
        rows[i] = moved[i];
    }
}

/* For a loop whose body is inlined twice: for the whole vectors, and for the last @n elements. */
GT_INLINE VECTOR
NAME (load_some) (const T *from, int64_t n, const bool is_whole)
{
  return is_whole ? (VECTOR) AT (from, 0) : NAME (load_first) (from, n);
}

GT_INLINE void
NAME (store_some) (T *to, VECTOR lanes, int64_t n, const bool is_whole)
{
  if (is_whole)
    AT (to, 0) = lanes;
  else
    NAME (store_first) (to, lanes, n);
}

/* Which lanes to load, where a vector may reach beyond either end of a row. */
#if IS_AVX512
typedef uint16_t NAME (Range);
#else
typedef MASK NAME (Range);
#endif
#define RANGE NAME (Range)

/* For a vector that starts at element @start of a row of @length. */
GT_INLINE
RANGE
NAME (lanes_within) (int64_t start, int64_t length)
{
  const int64_t begin = start >= 0 ? 0 : start > -WIDTH ? -start : WIDTH;
  const int64_t end = length - start >= WIDTH ? WIDTH : length > start ? length - start : 0;

#if IS_AVX512
  return (uint16_t) (((1U << end) - 1) >> begin << begin);
#else
  return NAME (first_lanes) (end) & ~NAME (first_lanes) (begin);
#endif
}

/* The other lanes come from @others. @from may lie outside any object. */
GT_INLINE VECTOR
NAME (load_range) (const char *from, RANGE range, VECTOR others)
{
#if IS_AVX512
  return (VECTOR) GT_PASTE (_mm512_mask_loadu_epi, BITS) ((__m512i) others, range, from);
#elif IS_AVX2
  return (
      VECTOR) ((MASK) GT_PASTE (_mm256_maskload_epi, BITS) ((const void *) from, (__m256i) range)
               | ((MASK) others & ~range));
#else
  if (range[0] & range[WIDTH - 1])
    return AT (from, 0);
  FOR_LANES (lane, WIDTH)
    if (range[lane])
      others[lane] = *(const T *) ((uintptr_t) from
                                   + lane * sizeof (T)); /* NOLINT(performance-no-int-to-ptr) */
  return others;
#endif
}
