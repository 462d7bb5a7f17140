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
          counts[i] += (keys[other] < keys[first + i])
                       | ((keys[other] == keys[first + i]) & ((WORD) other < (WORD) (first + i)));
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

GT_INLINE int
NAME (deal) (
    const GtSorting *sorting, int64_t begin, int64_t end, int64_t *restrict ends, int max_bits)
{
  WORD *restrict elements = sorting->elements;
  WORD *restrict spare = sorting->spare_elements;
  int64_t *restrict positions = sorting->positions;
  int64_t *restrict spare_positions = sorting->spare_positions;
  WORD flip = (WORD) -sorting->descending;
  WORD least = (WORD) -1;
  WORD most = 0;
  int bits = 64 - __builtin_clzll ((end - begin) / 12 | 2);
  int n_buckets;
  int shift;

  for (int64_t i = begin; i < end; i++)
    {
      WORD key = NAME (key) (elements[i], flip);

      least = key < least ? key : least;
      most = key > most ? key : most;
    }
  if (least >= most)
    return 0;
  shift = 64 - __builtin_clzll (most - least) - (bits < max_bits ? bits : max_bits);
  shift = shift > 0 ? shift : 0;
  n_buckets = (int) ((most - least) >> shift) + 1;

  memset (ends, 0, n_buckets * sizeof *ends);
  for (int64_t i = begin; i < end; i++)
    ends[(NAME (key) (elements[i], flip) - least) >> shift]++;
  for (int64_t bucket = 0, start = begin; bucket < n_buckets; bucket++)
    {
      int64_t count = ends[bucket];

      ends[bucket] = start;
      start += count;
    }
  for (int64_t i = begin; i < end; i++)
    {
      int64_t place = ends[(NAME (key) (elements[i], flip) - least) >> shift]++;

      spare[place] = elements[i];
      if (positions != NULL)
        spare_positions[place] = positions[i];
    }

  memcpy (elements + begin, spare + begin, (end - begin) * sizeof *elements);
  if (positions != NULL)
    memcpy (positions + begin, spare_positions + begin, (end - begin) * sizeof *positions);
  return shift > 0 ? n_buckets : 0;
}

static int
NAME (partition) (const GtSorting *sorting, int64_t begin, int64_t end, int64_t *ends)
{
  return NAME (deal) (sorting, begin, end, ends, __builtin_ctz (GT_MAX_BUCKETS));
}

/* Each level takes at least two bits off the keys' range, which bounds the stack. */
static void
NAME (sort) (const GtSorting *sorting, int64_t begin, int64_t end)
{
  int64_t ends[256];
  int n_buckets;

  if (end - begin < 2 || end <= sorting->first || begin >= sorting->last)
    return;
  if (end - begin <= SHORT_RANGE)
    {
      NAME (sort_short) (sorting, begin, (int) (end - begin));
      return;
    }
  n_buckets = NAME (deal) (sorting, begin, end, ends, 8);
  for (int bucket = 0; bucket < n_buckets; begin = ends[bucket++])
    NAME (sort) (sorting, begin, ends[bucket]);
}

static void
NAME (enter) (GtKernels *kernels)
{
  kernels->sorters[TYPE] = (GtSorter){ NAME (partition), NAME (sort) };
}
