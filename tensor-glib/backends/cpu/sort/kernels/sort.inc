/* The radix sort of one type. */

/* Elements are moved as their bits, and ordered by an unsigned key made from those. */
#define WORD GT_PASTE (GT_PASTE (uint, BITS), _t)
#define TOP_BIT ((WORD) 1 << (BITS - 1))

/* @flip is all ones for a descending sort. Both zeros get one key, and every NaN the last. */
GT_INLINE WORD
NAME (key) (WORD bits, WORD flip)
{
#if KIND & GT_FLOAT
  const WORD infinity = NAME (GT_INFINITY);
  WORD magnitude = bits & (TOP_BIT - 1);
  WORD sign = (WORD) - (bits >> (BITS - 1));
  WORD key = (WORD) (TOP_BIT + (magnitude ^ sign) - sign) ^ flip;

  return magnitude > infinity ? (WORD) -1 : key;
#elif KIND == GT_BOOLEAN
  return (bits != 0) ^ flip;
#else
  return bits ^ (KIND == GT_SIGNED ? TOP_BIT : 0) ^ flip;
#endif
}

static void
NAME (sort_short) (const GtSorting *sorting, int64_t begin, int n)
{
  WORD *elements = (WORD *) sorting->elements + begin;
  WORD flip = (WORD) -sorting->descending;
  WORD keys[SHORT_RANGE];
  WORD unsorted[SHORT_RANGE];
  WORD ranks[SHORT_RANGE];
  int64_t positions[SHORT_RANGE];

  for (int i = 0; i < n; i++)
    {
      unsorted[i] = elements[i];
      keys[i] = NAME (key) (elements[i], flip);
    }
  for (int i = n; i % 8 != 0; i++)
    keys[i] = 0;
  for (int first = 0; first < n; first += 8)
    {
      WORD counts[8] = { 0 };

      for (int other = 0; other < n; other++)
#pragma GCC unroll 1
        for (int i = 0; i < 8; i++)
          counts[i] +=
              (keys[other] < keys[first + i])
              | ((keys[other] == keys[first + i]) & ((WORD) other < (WORD) first + (WORD) i));
      memcpy (ranks + first, counts, sizeof counts);
    }

  for (int i = 0; i < n; i++)
    elements[ranks[i]] = unsorted[i];
  if (sorting->positions == NULL)
    return;
  memcpy (positions, sorting->positions + begin, n * sizeof *positions);
  for (int i = 0; i < n; i++)
    sorting->positions[begin + ranks[i]] = positions[i];
}

/* Gives how many bits the keys of a range need, once the least is taken off them. */
static int
NAME (measure) (const GtSorting *sorting, int64_t begin, int64_t end, WORD *least)
{
  const WORD *elements = sorting->elements;
  WORD flip = (WORD) -sorting->descending;
  WORD low = (WORD) -1;
  WORD high = 0;

  GT_FOR_STRETCHES (sorting, first, last, begin, end)
    for (int64_t i = first; i < last; i++)
      {
        WORD key = NAME (key) (elements[i], flip);

        low = key < low ? key : low;
        high = key > high ? key : high;
      }
  *least = low;
  return high > low ? 64 - __builtin_clzll (high - low) : 0;
}

/* Orders a range stably by @n_bits of its keys from @shift up, and gives where each bucket ends. */
static void
NAME (deal) (const GtSorting *sorting,
             int64_t begin,
             int64_t end,
             WORD least,
             int shift,
             int n_bits,
             int64_t *restrict ends)
{
  WORD *restrict elements = sorting->elements;
  WORD *restrict spare = sorting->spare_elements;
  int64_t *restrict positions = sorting->positions;
  int64_t *restrict spare_positions = sorting->spare_positions;
  WORD flip = (WORD) -sorting->descending;
  int n_buckets = 1 << n_bits;
  uint16_t digits[DIGIT_RUN];

  memset (ends, 0, n_buckets * sizeof *ends);
  for (int pass = 0; pass < 2; pass++)
    {
      GT_FOR_STRETCHES (sorting, from, to, begin, end)
        for (int64_t first = from; first < to; first += DIGIT_RUN)
          {
            int64_t n = end - first < DIGIT_RUN ? end - first : DIGIT_RUN;

            /* On their own, the digits are computed in vectors. */
            for (int64_t i = 0; i < n; i++)
              digits[i] = (WORD) (NAME (key) (elements[first + i], flip) - least) >> shift
                          & (n_buckets - 1);
            for (int64_t i = 0; i < n && pass == 0; i++)
              ends[digits[i]]++;
            for (int64_t i = 0; i < n && pass == 1; i++)
              {
                int64_t place = ends[digits[i]]++;

                spare[place] = elements[first + i];
                if (positions != NULL)
                  spare_positions[place] = positions[first + i];
              }
          }
      for (int64_t bucket = 0, start = begin; bucket < n_buckets && pass == 0; bucket++)
        {
          int64_t count = ends[bucket];

          ends[bucket] = start;
          start += count;
        }
    }

  GT_FOR_STRETCHES (sorting, first, last, begin, end)
    {
      memcpy (elements + first, spare + first, (last - first) * sizeof *elements);
      if (positions != NULL)
        memcpy (positions + first, spare_positions + first, (last - first) * sizeof *positions);
    }
}

/* Deals by the top @n_bits of the @n_spanned, and gives how many buckets are left to sort. */
static int
NAME (deal_top) (const GtSorting *sorting,
                 int64_t begin,
                 int64_t end,
                 WORD least,
                 int n_spanned,
                 int n_bits,
                 int64_t *ends)
{
  n_bits = n_bits < n_spanned ? n_bits : n_spanned;
  if (n_bits > 0)
    NAME (deal) (sorting, begin, end, least, n_spanned - n_bits, n_bits, ends);
  return n_spanned > n_bits ? 1 << n_bits : 0;
}

static int
NAME (partition) (const GtSorting *sorting, int64_t begin, int64_t end, int64_t *ends)
{
  WORD least;
  int n_spanned = NAME (measure) (sorting, begin, end, &least);

  return NAME (deal_top) (sorting, begin, end, least, n_spanned, __builtin_ctz (GT_MAX_BUCKETS),
                          ends);
}

/* Each level takes at least two bits off the keys' range, which bounds the stack. */
static void
NAME (sort) (const GtSorting *sorting, int64_t begin, int64_t end)
{
  int64_t ends[1 << DIGIT_BITS];
  int n_bits = 64 - __builtin_clzll ((end - begin) / 12 | 2);
  int n_spanned;
  int n_buckets;
  WORD least;

  if (end - begin < 2 || end <= sorting->first || begin >= sorting->last
      || (end - begin > WATCHED_RANGE && sorting->is_stopping ()))
    return;
  if (end - begin <= SHORT_RANGE)
    {
      NAME (sort_short) (sorting, begin, (int) (end - begin));
      return;
    }

  n_spanned = NAME (measure) (sorting, begin, end, &least);
  /* With few digits left, taking them from the bottom up saves sorting many tiny buckets. */
  if (n_spanned <= 3 * DIGIT_BITS && end - begin >= 1 << DIGIT_BITS && begin >= sorting->first
      && end <= sorting->last)
    {
      for (int shift = 0; shift < n_spanned; shift += DIGIT_BITS)
        NAME (deal) (sorting, begin, end, least, shift, DIGIT_BITS, ends);
      return;
    }
  n_buckets = NAME (deal_top) (sorting, begin, end, least, n_spanned,
                               n_bits < DIGIT_BITS ? n_bits : DIGIT_BITS, ends);
  for (int bucket = 0; bucket < n_buckets; begin = ends[bucket++])
    NAME (sort) (sorting, begin, ends[bucket]);
}

static void
NAME (enter) (GtSortKernels *kernels)
{
  kernels->sorters[TYPE] = (GtSorter){ NAME (partition), NAME (sort) };
}
