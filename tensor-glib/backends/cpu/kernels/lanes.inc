/* The SIMD vector of a template's type, which must have 32 or 64 bits.
 *
 *   VECTOR   a vector of WIDTH elements, each of which is a lane
 *   MASK     what comparing two vectors gives: each lane is all ones or all zeros
 *   AT       a vector in memory, at any alignment */

typedef T NAME (Vector) __attribute__ ((vector_size (GT_VECTOR_SIZE)));
typedef T NAME (Unaligned)
    __attribute__ ((vector_size (GT_VECTOR_SIZE), aligned (sizeof (T)), may_alias));

#if BITS == 32
typedef int32_t NAME (Mask) __attribute__ ((vector_size (GT_VECTOR_SIZE)));
#else
typedef int64_t NAME (Mask) __attribute__ ((vector_size (GT_VECTOR_SIZE)));
#endif

#define VECTOR NAME (Vector)
#define MASK NAME (Mask)
#define AT(pointer, index) (((NAME (Unaligned) *) (pointer))[index])
#define WIDTH ((int64_t) (GT_VECTOR_SIZE / sizeof (T)))

/* Subtracting zero changes no value, whereas adding it would lose the sign of -0. */
#define SPLAT(value) ((value) - (VECTOR){ 0 })

/* The mask of the first @n lanes. */
GT_INLINE MASK
NAME (first_lanes) (int64_t n)
{
  MASK numbers;

  for (int lane = 0; lane < WIDTH; lane++)
    numbers[lane] = lane;
  return numbers < (__typeof__ (numbers[0])) n;
}

GT_INLINE bool
NAME (any_lane) (MASK mask)
{
  uint64_t words[GT_VECTOR_SIZE / 8];
  uint64_t any = 0;

  memcpy (words, &mask, sizeof words);
  for (int i = 0; i < GT_VECTOR_SIZE / 8; i++)
    any |= words[i];
  return any != 0;
}

GT_INLINE T
NAME (sum_lanes) (VECTOR lanes)
{
  typedef T Part __attribute__ ((vector_size (16)));
  union
  {
    VECTOR whole;
    Part parts[GT_VECTOR_SIZE / 16];
  } split = { lanes };
  Part sum = split.parts[0];

  for (int i = 1; i < GT_VECTOR_SIZE / 16; i++)
    sum += split.parts[i];
#if BITS == 32
  return (sum[0] + sum[2]) + (sum[1] + sum[3]);
#else
  return sum[0] + sum[1];
#endif
}
