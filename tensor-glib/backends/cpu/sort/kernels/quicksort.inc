/* The quicksort for keys of one width. Each split moves a range between the keys and the spare, with
 * those up to the pivot at one end and the rest at the other. */

#if BITS >= 32

#include "backends/cpu/sort/kernels/key-vectors.inc"
#include "backends/cpu/sort/kernels/network.inc"

/* A sample goes through the network. */
#define SAMPLE_LENGTH (LANES > 1 ? 32 : 16)

/* Deals @n_steps vectors, or without those single keys, into a gap that is a whole number of them. All
 * are loaded first, since some systems make every load wait for the addresses of earlier stores. */
#undef STEP
#ifdef DEALS_VECTORS
#define STEP LANES

/* Each vector is stored at both ends of the gap, and later ones overwrite what doesn't belong. */
GT_INLINE void
NAME (deal) (T **left, T **right, const T *from, int n_steps, T pivot)
{
  VECTOR keys[DEALT_STEPS];
  int64_t n_right[DEALT_STEPS];

#pragma GCC unroll 8
  for (int i = 0; i < n_steps; i++)
    {
      keys[i] = ((const VECTOR *) from)[i];
      n_right[i] = NAME (arrange) (&keys[i], pivot);
    }
#pragma GCC unroll 8
  for (int i = 0; i < n_steps; i++)
    {
      *(VECTOR *) *left = keys[i];
      *(VECTOR *) (*right - LANES) = keys[i];
      *left += LANES - n_right[i];
      *right -= n_right[i];
    }
}
#else
#define STEP 1

GT_INLINE void
NAME (deal) (T **left, T **right, const T *from, int n_steps, T pivot)
{
  T keys[DEALT_STEPS];

#pragma GCC unroll 8
  for (int i = 0; i < n_steps; i++)
    {
      keys[i] = from[i];
      __asm__("" : "+r"(keys[i]));
    }
  NAME (deal_few) (left, right, keys, n_steps, pivot);
}
#endif

/* Moves the keys up to @pivot to the start of @to and the rest to its end, and counts the former. */
GT_INLINE int64_t
NAME (partition) (const GtOrder *order, T *to, const T *from, int64_t n, T pivot)
{
  const int64_t group = (int64_t) DEALT_STEPS * STEP;
  T *left = to;
  T *right = to + n;
  int64_t i = n & (STEP - 1);

  NAME (deal_few) (&left, &right, from, (int) i, pivot);
  GT_FOR_STRETCHES (order, first, last, n & (STEP - 1), n)
    {
      for (; i + group <= last; i += group)
        NAME (deal) (&left, &right, from + i, DEALT_STEPS, pivot);
      for (; i < last; i += STEP)
        NAME (deal) (&left, &right, from + i, 1, pivot);
    }
  return left - to;
}

GT_INLINE T
NAME (median_of_three) (T a, T b, T c)
{
  T low = a < b ? a : b;
  T high = a < b ? b : a;

  high = c < high ? c : high;
  return low > high ? low : high;
}

/* Picks a pivot near the median, with all the bits of @ties. Gives false if the keys look all tied. */
GT_INLINE bool
NAME (estimate_median) (const T *keys, int64_t n, T ties, T *pivot)
{
  T sample[SAMPLE_LENGTH];

  if (n < SAMPLED_RANGE)
    {
      const int64_t step = (n - 1) / 8;

      for (int i = 0; i < 3; i++)
        sample[i] =
            NAME (median_of_three) (keys[i * step], keys[(i + 3) * step], keys[(i + 6) * step]);
      *pivot = NAME (median_of_three) (sample[0], sample[1], sample[2]) | ties;
      return ((sample[0] ^ sample[1]) | (sample[1] ^ sample[2]) | ties) != ties;
    }
  for (int i = 0; i < SAMPLE_LENGTH; i++)
    sample[i] = keys[n / SAMPLE_LENGTH * i + i];
  NAME (sort_few) (sample, sample, SAMPLE_LENGTH);
  *pivot = sample[SAMPLE_LENGTH / 2 - 1] | ties;
  if (*pivot < sample[SAMPLE_LENGTH - 1])
    return true;
  if (*pivot == (sample[0] | ties))
    return false;
  *pivot = (*pivot & ~ties) - 1;
  return true;
}

/* Finds the pivot that halves the span of the keys, which can happen only once for each of their
 * bits. Gives false if they are all tied. */
static bool
NAME (bisect) (const GtOrder *order, const T *keys, int64_t n, T ties, T *pivot)
{
  T low = keys[0];
  T high = keys[0];

  GT_FOR_STRETCHES (order, first, last, 0, n)
    for (int64_t i = first; i < last; i++)
      {
        low = keys[i] < low ? keys[i] : low;
        high = keys[i] > high ? keys[i] : high;
      }
  low |= ties;
  high |= ties;
  if (low == high)
    return false;
  *pivot = ((low + (T) (((PART) high - (PART) low) / 2) + 1) & ~ties) - 1;
  return true;
}

static bool
NAME (has_ties) (const T *sorted, int64_t n, T ties)
{
  T found = 0;

  for (int64_t i = 1; i < n; i++)
    found |= -(T) ((PART) (sorted[i] ^ sorted[i - 1]) <= (PART) ties);
  return found != 0;
}

static int
NAME (split) (const GtSorting *sorting, const GtKeyRange *range, GtKeyRange parts[2])
{
  const int64_t begin = range->begin;
  const int64_t end = range->end;
  const int64_t n = end - begin;
  const bool is_in_spare = range->is_in_spare;
  const T ties = (T) sorting->tie_mask;
  T *home = (T *) sorting->keys + begin;
  T *spare = (T *) sorting->spare + begin;
  const T *keys = is_in_spare ? spare : home;
  bool is_estimated;
  bool is_lopsided;
  int64_t n_left;
  T pivot;

  if (n == 0 || end <= sorting->first || begin >= sorting->last)
    return 0;
  if (n <= (int64_t) MAX_VECTORS * LANES)
    {
      NAME (sort_few) (home, keys, (int) n);
      if (ties != 0 && NAME (has_ties) (home, n, ties))
        sorting->mend_ties (sorting, begin, end);
      return 0;
    }
  if (n > WATCHED_RANGE && sorting->order->is_stopping ())
    return 0;
  is_estimated = !range->needs_bisecting && NAME (estimate_median) (keys, n, ties, &pivot);
  if (!is_estimated && !NAME (bisect) (sorting->order, keys, n, ties, &pivot))
    {
      GT_FOR_STRETCHES (sorting->order, first, last, 0, is_in_spare ? n : 0)
        memcpy (home + first, spare + first, (last - first) * sizeof (T));
      if (ties != 0)
        sorting->sort_ties (sorting, begin, end);
      return 0;
    }

  n_left = NAME (partition) (sorting->order, is_in_spare ? home : spare, keys, n, pivot);
  if (n > GT_STRETCH && sorting->order->is_stopping ())
    return 0;
  is_lopsided = is_estimated && (n_left < n / LOPSIDED || n - n_left < n / LOPSIDED);
  parts[0] = (GtKeyRange){ begin, begin + n_left, !is_in_spare, is_lopsided };
  parts[1] = (GtKeyRange){ begin + n_left, end, !is_in_spare, is_lopsided };
  return 2;
}

/* Recursing only into the shorter part bounds the stack. */
static void
NAME (sort) (const GtSorting *sorting, const GtKeyRange *range)
{
  GtKeyRange parts[2];

  while (NAME (split) (sorting, range, parts) > 0)
    {
      bool shorter = parts[1].end - parts[1].begin < parts[0].end - parts[0].begin;

      NAME (sort) (sorting, &parts[shorter]);
      range = &parts[!shorter];
    }
}

static int64_t
NAME (find_below) (int64_t *positions, const void *data, int64_t n, int64_t bound, int64_t first)
{
  const T *keys = data;
  int64_t n_found = 0;
  int64_t i = 0;

  for (; i + 64 <= n && bound > ~HIGHEST; i += 64)
    {
      uint64_t above = 0;

#pragma GCC unroll 8
      for (int lane = 0; lane < 64; lane += LANES)
        above |= (uint64_t) NAME (lanes_above) (*(const VECTOR *) (keys + i + lane), bound - 1)
                 << lane;
      for (uint64_t below = ~above; below != 0; below &= below - 1)
        positions[n_found++] = first + i + __builtin_ctzll (below);
    }
  for (; i < n; i++)
    if (keys[i] < bound)
      positions[n_found++] = first + i;
  return n_found;
}

static void
NAME (enter) (GtSortKernels *kernels)
{
  NAME (fill_shuffles) ();
  kernels->quicksorts[BITS == 64] =
      (GtQuicksort){ NAME (split), NAME (sort), NAME (sort_tiny_rows), NAME (find_below) };
}

#endif
