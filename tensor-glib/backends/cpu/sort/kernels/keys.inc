/* The passes over keys of one width. */

#if BITS >= 32

static void
NAME (measure) (const void *keys, int64_t n, int64_t ends[2])
{
  T low = *(const T *) keys;
  T high = low;

  for (int64_t i = 0; i < n; i++)
    {
      T key = ((const T *) keys)[i];

      low = key < low ? key : low;
      high = key > high ? key : high;
    }
  ends[0] = low < ends[0] ? low : ends[0];
  ends[1] = high > ends[1] ? high : ends[1];
}

static int64_t
NAME (count_falls) (const void *keys, int64_t n)
{
  T count = 0;

  for (int64_t i = 0; i < n; i++)
    count += ((const T *) keys)[i + 1] < ((const T *) keys)[i];
  return count;
}

/* Flipping the top bit makes a tagged key compare as a signed number. */
#define DEFINE_TAG(name, Word)                                                                     \
  static void NAME (name) (void *tagged, const void *keys, int64_t n_rows, int64_t n,              \
                           int64_t first, GtTagging tagging)                                       \
  {                                                                                                \
    for (int64_t row = 0; row < n_rows; row++)                                                     \
      {                                                                                            \
        Word position = (Word) first ^ ~((Word) -1 >> 1);                                          \
                                                                                                   \
        GT_INDEPENDENT                                                                             \
        for (int64_t i = row * n; i < (row + 1) * n; i++)                                          \
          ((Word *) tagged)[i] =                                                                   \
              (Word) ((((const PART *) keys)[i] - (PART) tagging.least) >> tagging.shift)          \
                  << tagging.position_bits                                                         \
              ^ position++;                                                                        \
      }                                                                                            \
  }
DEFINE_TAG (tag_narrow, uint32_t)
DEFINE_TAG (tag_wide, uint64_t)

static void
NAME (untag) (int64_t *positions, const void *tagged, int64_t n, int position_bits)
{
  const PART mask = ((PART) 1 << position_bits) - 1;

  GT_INDEPENDENT
  for (int64_t i = 0; i < n; i++)
    positions[i] = (int64_t) (((const PART *) tagged)[i] & mask);
}

/* The keys are loaded first, since some systems make every load wait for the addresses of earlier stores. */
GT_INLINE void
NAME (count_group) (
    int64_t *counts, const T *keys, int n, int64_t least, int64_t *positions, int64_t first)
{
  int64_t slots[COUNTED_GROUP];

#pragma GCC unroll 8
  for (int i = 0; i < n; i++)
    {
      slots[i] = keys[i] - least;
      __asm__("" : "+r"(slots[i]) : : "memory");
    }
#pragma GCC unroll 8
  for (int i = 0; i < n; i++)
    slots[i] = counts[slots[i]]++;
#pragma GCC unroll 8
  for (int i = 0; i < n; i++)
    if (positions != NULL)
      positions[slots[i]] = first + i;
}

static void
NAME (count) (
    int64_t *counts, const void *keys, int64_t n, int64_t least, int64_t *positions, int64_t first)
{
  int64_t i = 0;

  for (; i + COUNTED_GROUP <= n; i += COUNTED_GROUP)
    NAME (count_group) (counts, (const T *) keys + i, COUNTED_GROUP, least, positions, first + i);
  for (; i < n; i++)
    NAME (count_group) (counts, (const T *) keys + i, 1, least, positions, first + i);
}

static void
NAME (enter) (GtSortKernels *kernels)
{
  kernels->passes[BITS == 64] = (GtKeyPasses){ NAME (measure),
                                               NAME (count_falls),
                                               { NAME (tag_narrow), NAME (tag_wide) },
                                               NAME (untag),
                                               NAME (count) };
}

#endif
