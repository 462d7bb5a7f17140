/* The quicksort for keys of one width. Each split moves a range between the elements and the spare,
 * with the keys up to the pivot at one end and the rest at the other. */

#if BITS >= 32

#include "backends/cpu/sort/kernels/network.inc"

/* For each set of lanes that go right, the shuffle that puts the others first. */
static _Alignas(32) int32_t NAME (shuffles)[1 << LANES][8];

/* A key is its element with some bits flipped: those of `negative` if the element has its top bit
 * set, and then those of `always`. */
typedef struct
{
  T negative;
  T always;
} NAME (Flips);

GT_INLINE
NAME (Flips) NAME (flips) (const GtSorting *sorting)
{
  return (NAME (Flips)){ gt_type_is (sorting->type, GT_REAL) ? HIGHEST : 0,
                         (gt_type_is (sorting->type, GT_UNSIGNED) ? ~HIGHEST : 0)
                             ^ -(T) sorting->descending };
}

#define FLIP_IF_NEGATIVE(x, flips) ((x) ^ (((x) >> (BITS - 1)) & (flips).negative))
#define ENCODE(element, flips) (FLIP_IF_NEGATIVE (element, flips) ^ (flips).always)
#define DECODE(key, flips) FLIP_IF_NEGATIVE ((key) ^ (flips).always, flips)
#define IS_NAN(element) (((element) &HIGHEST) > GT_PASTE (GT_INFINITY_F, BITS))

static bool
NAME (has_unlike_equals) (const GtSorting *sorting, int64_t n)
{
  const T *elements = sorting->elements;
  T found = 0;

  GT_FOR_STRETCHES (sorting, first, last, 0, n)
    for (int64_t i = first; i < last; i++)
      found |= -(T) (IS_NAN (elements[i]) | (elements[i] == ~HIGHEST));
  return found != 0;
}

/* Stably gathers what comes before zero, the zeros, what comes after, and the NaNs. */
static void
NAME (set_equals_apart) (const GtSorting *sorting, int64_t n, GtKeyRange ranges[2])
{
  T *elements = sorting->elements;
  T *spare = sorting->spare_elements;
  int64_t next[5] = { 0 };

#define GROUP(x) (IS_NAN (x) ? 3 : ((x) &HIGHEST) == 0 ? 1 : 2 * (((x) < 0) == sorting->descending))
  GT_FOR_STRETCHES (sorting, first, last, 0, n)
    for (int64_t i = first; i < last; i++)
      {
        spare[i] = elements[i];
        next[GROUP (spare[i]) + 1]++;
      }
  for (int group = 1; group < 4; group++)
    next[group] += next[group - 1];
  ranges[0] = (GtKeyRange){ .begin = 0, .end = next[1] };
  ranges[1] = (GtKeyRange){ .begin = next[2], .end = next[3] };
  GT_FOR_STRETCHES (sorting, first, last, 0, n)
    for (int64_t i = first; i < last; i++)
      elements[next[GROUP (spare[i])]++] = spare[i];
}

static int
NAME (prepare) (const GtSorting *sorting, int64_t n, GtKeyRange ranges[2])
{
  const NAME (Flips) flips = NAME (flips) (sorting);
  T *elements = sorting->elements;
  int n_ranges = flips.negative != 0 && NAME (has_unlike_equals) (sorting, n) ? 2 : 1;

  ranges[0] = (GtKeyRange){ .begin = 0, .end = n };
  if (n_ranges == 2)
    NAME (set_equals_apart) (sorting, n, ranges);
  for (int range = 0; range < n_ranges && (flips.negative | flips.always) != 0; range++)
    GT_FOR_STRETCHES (sorting, first, last, ranges[range].begin, ranges[range].end)
      for (int64_t i = first; i < last; i++)
        elements[i] = ENCODE (elements[i], flips);
  return n_ranges;
}

static void
NAME (decode) (const GtSorting *sorting, T *elements, const T *keys, int64_t n)
{
  const NAME (Flips) flips = NAME (flips) (sorting);

  GT_INDEPENDENT
  for (int64_t i = 0; i < n; i++)
    elements[i] = DECODE (keys[i], flips);
}

/* Each vector is stored at both ends of the gap, and later ones overwrite what doesn't belong. All
 * are loaded first, since a load may be made to wait for the address of an earlier store. */
GT_INLINE void
NAME (deal) (T **left, T **right, const T *from, int n_vectors, T pivot)
{
  VECTOR dealt[DEALT_VECTORS];
  int64_t n_right[DEALT_VECTORS];

#pragma GCC unroll 8
  for (int i = 0; i < n_vectors; i++)
    {
      VECTOR keys = ((const VECTOR *) from)[i];
      unsigned go_right = BITS == 32 ? _mm256_movemask_ps ((__m256) (keys > pivot))
                                     : _mm256_movemask_pd ((__m256d) (keys > pivot));

      n_right[i] = __builtin_popcountll (go_right);
      dealt[i] = (VECTOR) _mm256_permutevar8x32_epi32 (
          (__m256i) keys, *(const __m256i *) NAME (shuffles)[go_right]);
    }
#pragma GCC unroll 8
  for (int i = 0; i < n_vectors; i++)
    {
      *(VECTOR *) *left = dealt[i];
      *(VECTOR *) (*right - LANES) = dealt[i];
      *left += LANES - n_right[i];
      *right -= n_right[i];
    }
}

/* Moves the keys up to @pivot to the start of @to and the rest to its end, and counts the former. */
static int64_t
NAME (partition) (const GtSorting *sorting, T *to, const T *from, int64_t n, T pivot)
{
  T *left = to;
  T *right = to + n;
  int64_t i = 0;

  for (; i < n % LANES; i++)
    {
      T key = from[i];

      *left = right[-1] = key;
      left += key <= pivot;
      right -= key > pivot;
    }
  GT_FOR_STRETCHES (sorting, first, last, n % LANES, n)
    {
      for (; i + (int64_t) DEALT_VECTORS * LANES <= last; i += (int64_t) DEALT_VECTORS * LANES)
        NAME (deal) (&left, &right, from + i, DEALT_VECTORS, pivot);
      for (; i < last; i += LANES)
        NAME (deal) (&left, &right, from + i, 1, pivot);
    }
  return left - to;
}

static T
NAME (estimate_median) (const T *keys, int64_t n)
{
  T sample[MAX_VECTORS * LANES];

  if (n < SAMPLED_RANGE)
    {
      T a = keys[n / 6];
      T b = keys[n / 2];
      T c = keys[n - n / 6];
      T low = a < b ? a : b;
      T high = a < b ? b : a;

      high = c < high ? c : high;
      return low > high ? low : high;
    }
  for (int i = 0; i < SAMPLE_LENGTH; i++)
    sample[i] = keys[n / SAMPLE_LENGTH * i + i];
  NAME (sort_few) (sample, sample, SAMPLE_LENGTH);
  return sample[SAMPLE_LENGTH / 2 - 1];
}

/* Finds the pivot that halves the span of the keys, which can happen only once for each of their
 * bits. Gives false if they are all equal. */
static bool
NAME (bisect) (const GtSorting *sorting, const T *keys, int64_t n, T *pivot)
{
  T low = keys[0];
  T high = keys[0];

  GT_FOR_STRETCHES (sorting, first, last, 0, n)
    for (int64_t i = first; i < last; i++)
      {
        low = keys[i] < low ? keys[i] : low;
        high = keys[i] > high ? keys[i] : high;
      }
  *pivot = low + (T) (((PART) high - (PART) low) / 2);
  return low < high;
}

static int
NAME (split) (const GtSorting *sorting, GtKeyRange range, GtKeyRange parts[2])
{
  T *elements = (T *) sorting->elements + range.begin;
  T *spare = (T *) sorting->spare_elements + range.begin;
  const T *keys = range.is_in_spare ? spare : elements;
  int64_t n = range.end - range.begin;
  T sorted[MAX_VECTORS * LANES];
  bool is_lopsided;
  int64_t n_left;
  T pivot;

  if (range.end <= sorting->first || range.begin >= sorting->last)
    return 0;
  if (n <= (int64_t) MAX_VECTORS * LANES)
    {
      NAME (sort_few) (sorted, keys, (int) n);
      NAME (decode) (sorting, elements, sorted, n);
      return 0;
    }
  if (!range.needs_bisecting)
    pivot = NAME (estimate_median) (keys, n);
  else if (!NAME (bisect) (sorting, keys, n, &pivot))
    {
      GT_FOR_STRETCHES (sorting, first, last, 0, n)
        NAME (decode) (sorting, elements + first, keys + first, last - first);
      return 0;
    }

  n_left = NAME (partition) (sorting, range.is_in_spare ? elements : spare, keys, n, pivot);
  is_lopsided = !range.needs_bisecting && (n_left < n / LOPSIDED || n - n_left < n / LOPSIDED);
  parts[0] = (GtKeyRange){ range.begin, range.begin + n_left, !range.is_in_spare, is_lopsided };
  parts[1] = (GtKeyRange){ range.begin + n_left, range.end, !range.is_in_spare, is_lopsided };
  return 2;
}

static GtQuicksort
NAME (set_up) (void)
{
  const int words = BITS / 32;

  for (int go_right = 0; go_right < 1 << LANES; go_right++)
    for (int side = 0, place = 0; side < 2; side++)
      for (int word = 0; word < 8; word++)
        if ((go_right >> (word / words) & 1) == side)
          NAME (shuffles)[go_right][place++] = word;
  return (GtQuicksort){ NAME (prepare), NAME (split) };
}

#endif
