/* The search of one type. */

/* The order of a sort: NaN last, and complex numbers by their real parts first. */
GT_INLINE bool
NAME (precedes) (T a, T b)
{
#if KIND == GT_COMPLEX
  bool is_less = creal (a) < creal (b) || (creal (a) == creal (b) && cimag (a) < cimag (b));
#else
  bool is_less = NAME (gt_load) (a) < NAME (gt_load) (b);
#endif

  return (is_less | NAME (gt_isnan) (b)) & (NAME (gt_isnan) (a) == 0);
}

GT_INLINE bool
NAME (counts) (T element, T value, bool after_equals)
{
  return after_equals ? !NAME (precedes) (value, element) : NAME (precedes) (element, value);
}

/* For a value that isn't NaN, one comparison says as much. */
GT_INLINE bool
NAME (counts_number) (T element, T value, bool after_equals)
{
#if KIND == GT_COMPLEX
  return NAME (counts) (element, value, after_equals);
#else
  return after_equals ? NAME (gt_load) (element) <= NAME (gt_load) (value)
                      : NAME (gt_load) (element) < NAME (gt_load) (value);
#endif
}

GT_INLINE void
NAME (search_together) (bool (*counts) (T, T, bool),
                        int64_t *out,
                        const T *elements,
                        int64_t n_sorted,
                        const T *values,
                        int n,
                        bool after_equals)
{
  int64_t places[N_SEARCHES] = { 0 };

  for (int64_t length = n_sorted; length > 0; length /= 2)
    {
#pragma GCC unroll 8
      for (int i = 0; i < n; i++)
        {
          int64_t moves =
              -(int64_t) counts (elements[length / 2 + places[i]], values[i], after_equals);

          /* This leaves the compiler no way to a branch, nor to vectors that it would fill lane by lane. */
          __asm__("" : "+r"(moves));
          places[i] += moves & (length - length / 2);
          __asm__("" : "+r"(places[i]));
        }
    }
#pragma GCC unroll 8
  for (int i = 0; i < n; i++)
    {
      out[i] = places[i];
      /* Nor may the stores start a vector. */
      __asm__("" ::: "memory");
    }
}

#if IS_AVX && KIND == GT_REAL && BITS == 32
/* Gives how many values it searched for. */
GT_INLINE int64_t
NAME (search_in_vectors) (int64_t *out,
                          const T *elements,
                          int64_t n_sorted,
                          const T *values,
                          int64_t n,
                          bool after_equals)
{
  int64_t first = 0;

  for (; first + 32 <= n && n_sorted <= INT32_MAX; first += 32)
    {
      __m256i places[4] = { 0 };
      __m256 wanted[4];

      memcpy (wanted, values + first, sizeof wanted);
#define COUNTS(x, i) (after_equals ? (__m256i) ((x) <= wanted[i]) : (__m256i) ((x) < wanted[i]))
      /* A gather costs as much as some thirty comparisons. */
      for (int64_t next = 0; next < n_sorted && n_sorted <= SHORT_SEARCH; next++)
#pragma GCC unroll 4
        for (int i = 0; i < 4; i++)
          places[i] = _mm256_sub_epi32 (places[i], COUNTS (_mm256_set1_ps (elements[next]), i));
      for (int length = (int) n_sorted; length > 0 && n_sorted > SHORT_SEARCH; length /= 2)
#pragma GCC unroll 4
        for (int i = 0; i < 4; i++)
          {
            __m256 middles = _mm256_i32gather_ps (elements + length / 2, places[i], 4);

            places[i] = _mm256_add_epi32 (places[i], COUNTS (middles, i)
                                                         & _mm256_set1_epi32 (length - length / 2));
          }
      for (int64_t i = 0; i < 4; i++)
        {
          _mm256_storeu_si256 ((void *) (out + first + 8 * i),
                               _mm256_cvtepi32_epi64 (_mm256_castsi256_si128 (places[i])));
          _mm256_storeu_si256 ((void *) (out + first + 8 * i + 4),
                               _mm256_cvtepi32_epi64 (_mm256_extracti128_si256 (places[i], 1)));
        }
    }
  return first;
}
#endif

static void
NAME (search_all) (int64_t *restrict out,
                   const void *sorted,
                   int64_t n_sorted,
                   const void *values,
                   int64_t n,
                   bool after_equals)
{
  const T *wanted = values;
  int64_t whole = n - n % N_SEARCHES;
  int64_t first = 0;
  int has_nan = 0;

#if IS_AVX && KIND == GT_REAL && BITS == 32
  first = after_equals ? NAME (search_in_vectors) (out, sorted, n_sorted, wanted, n, true)
                       : NAME (search_in_vectors) (out, sorted, n_sorted, wanted, n, false);
#endif
  for (int64_t i = first; i < whole && after_equals; i += N_SEARCHES)
    NAME (search_together)
  (NAME (counts_number), out + i, sorted, n_sorted, wanted + i, N_SEARCHES, true);
  for (int64_t i = first; i < whole && !after_equals; i += N_SEARCHES)
    NAME (search_together)
  (NAME (counts_number), out + i, sorted, n_sorted, wanted + i, N_SEARCHES, false);
  for (int64_t i = 0; i < whole && KIND == GT_REAL; i++)
    has_nan |= NAME (gt_isnan) (wanted[i]);
  for (int64_t i = has_nan ? 0 : whole; i < n; i++)
    if (i >= whole || NAME (gt_isnan) (wanted[i]))
      NAME (search_together)
  (NAME (counts), out + i, sorted, n_sorted, wanted + i, 1, after_equals);
}

/* Whether the first and the last of @n values bound them all, as they do if the values are in order. A
 * few samples dismiss most others. */
GT_INLINE bool
NAME (lie_between_ends) (const T *values, int64_t n)
{
#if KIND == GT_COMPLEX || KIND == GT_BOOLEAN
  return false;
#else
  int is_inside = 1;

  for (int64_t i = 0; i < 4; i++)
    is_inside &= values[i * (n - 1) / 4] <= values[(i + 1) * (n - 1) / 4];
  if (!is_inside)
    return false;
  for (int64_t i = 0; i < n; i++)
    is_inside &= (values[i] >= values[0]) & (values[i] <= values[n - 1]);
  return is_inside;
#endif
}

/* Values in order, such as a grid to resample on, need only the elements between their ends' places. */
static void
NAME (search) (int64_t *restrict out,
               const void *sorted,
               int64_t n_sorted,
               const void *values,
               int64_t n,
               bool after_equals)
{
  const T *wanted = values;
  int64_t ends[2] = { 0, n_sorted };

  if (n >= MANY_VALUES && NAME (lie_between_ends) (wanted, n))
    NAME (search_together)
  (NAME (counts_number), ends, sorted, n_sorted, (T[]){ wanted[0], wanted[n - 1] }, 2,
   after_equals);
  /* The ends cross only if the elements aren't sorted after all. */
  if (ends[1] < ends[0])
    ends[1] = ends[0];
  NAME (search_all) (out, (const T *) sorted + ends[0], ends[1] - ends[0], values, n, after_equals);
  for (int64_t i = 0; i < n && ends[0] > 0; i++)
    out[i] += ends[0];
}

static void
NAME (enter) (GtSortKernels *kernels)
{
  kernels->search[TYPE] = NAME (search);
}
