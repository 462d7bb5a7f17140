/* The coders for elements of one size, which are read as signed integers. */

#if BITS == 64
#define KEY int64_t
#else
#define KEY int32_t
#endif
#define HIGHEST ((T) ((PART) -1 >> 1))
#define TOP_BIT ((T) ~HIGHEST)

/* The bits in which an integer differs from its key. */
GT_INLINE T
NAME (flipped) (const GtOrder *order)
{
  return (T) ((gt_type_is (order->type, GT_UNSIGNED) ? TOP_BIT : 0) ^ -(T) order->descending);
}

static unsigned
NAME (encode_integers) (const GtOrder *order, void *keys, const void *elements, int64_t n)
{
  const T flipped = NAME (flipped) (order);
  const PART most = BITS == 8 && order->type == GT_BOOL ? 1 : (PART) -1;

  GT_INDEPENDENT
  for (int64_t i = 0; i < n; i++)
    {
      PART bits = ((const PART *) elements)[i];

      ((KEY *) keys)[i] = (KEY) (T) ((bits < most ? bits : most) ^ flipped);
    }
  return 0;
}

static void
NAME (decode_integers) (const GtOrder *order, void *elements, const void *keys, int64_t n)
{
  const T flipped = NAME (flipped) (order);

  if (flipped == 0 && elements == keys)
    return;
  GT_INDEPENDENT
  for (int64_t i = 0; i < n; i++)
    ((T *) elements)[i] = (T) (((const KEY *) keys)[i] ^ flipped);
}

static void
NAME (pick) (void *out, const void *elements, const int64_t *positions, int64_t n)
{
#pragma GCC unroll 4
  for (int64_t i = 0; i < n; i++)
    ((T *) out)[i] = ((const T *) elements)[positions[i]];
}

#if BITS > 8

GT_INLINE T
NAME (infinity) (const GtOrder *order)
{
  return BITS == 16 && order->type == GT_BF16 ? GT_INFINITY_BF16 : GT_PASTE (GT_INFINITY_F, BITS);
}

/* A float's key is its magnitude, negated if the float comes before zero. */
static unsigned
NAME (encode_floats) (const GtOrder *order, void *keys, const void *elements, int64_t n)
{
  const T infinity = NAME (infinity) (order);
  const T flipped = order->descending ? TOP_BIT : 0;
  T least = 0;
  T greatest = 0;

  GT_INDEPENDENT
  for (int64_t i = 0; i < n; i++)
    {
      T bits = ((const T *) elements)[i];
      T magnitude = bits & HIGHEST;
      T key = (T) (bits ^ flipped) < 0 ? (T) -magnitude : magnitude;

      ((KEY *) keys)[i] = magnitude > infinity ? HIGHEST : key;
      least = bits < least ? bits : least;
      greatest = magnitude > greatest ? magnitude : greatest;
    }
  return (least == TOP_BIT ? GT_LOST_ZEROS : 0) | (greatest > infinity ? GT_LOST_NANS : 0);
}

static void
NAME (decode_floats) (const GtOrder *order, void *elements, const void *keys, int64_t n)
{
  const PART sign = (PART) - (T) order->descending;

  GT_INDEPENDENT
  for (int64_t i = 0; i < n; i++)
    {
      PART rising = (PART) ((((const KEY *) keys)[i] ^ sign) - sign);

      ((PART *) elements)[i] = (T) rising < 0 ? (PART) ((PART) TOP_BIT - rising) : rising;
    }
}

static void
NAME (restore) (const GtOrder *order,
                void *sorted,
                int64_t first,
                int64_t last,
                const void *elements,
                int64_t n,
                GtLost lost)
{
  const T *from = elements;
  const T infinity = NAME (infinity) (order);
  /* Numbers before the zeros have one sign, and those before the NaNs have either. */
  const T flipped = lost == GT_LOST_ZEROS && !order->descending ? TOP_BIT : 0;
  const T kept = lost == GT_LOST_ZEROS ? (T) -1 : HIGHEST;
  const T lowest_before = lost == GT_LOST_ZEROS;
  /* The magnitudes of the lost elements. */
  const PART lowest = lost == GT_LOST_ZEROS ? 0 : infinity + 1;
  const PART span = lost == GT_LOST_ZEROS ? 0 : HIGHEST - lowest;
  int64_t rank = 0;

  GT_FOR_STRETCHES (order, begin, end, 0, n)
    {
      int32_t n_before = 0;

      for (int64_t i = begin; i < end; i++)
        {
          T bits = (T) ((from[i] ^ flipped) & kept);

          n_before += (bits >= lowest_before) & (bits <= infinity);
        }
      rank += n_before;
    }
  GT_FOR_STRETCHES (order, begin, end, 0, n)
    for (int64_t block = begin; block < end && rank < last; block += RESTORED_BLOCK)
      {
        int64_t stop = block + RESTORED_BLOCK < end ? block + RESTORED_BLOCK : end;
        T found[RESTORED_BLOCK];
        int64_t n_found = 0;
        PART any = 0;

#define IS_LOST(bits) ((PART) (((bits) &HIGHEST) - lowest) <= span)
        for (int64_t i = block; i < stop; i++)
          any |= IS_LOST (from[i]);
        if (!any)
          continue;
        /* Loads come in groups, so that few wait for the address of a store. The padding isn't lost. */
        for (int64_t i = block; i < stop; i += 8)
          {
            T group[8];

#pragma GCC unroll 8
            for (int j = 0; j < 8; j++)
              {
                group[j] = i + j < stop ? from[i + j] : 1;
                __asm__("" : "+r"(group[j]));
              }
#pragma GCC unroll 8
            for (int j = 0; j < 8; j++)
              {
                found[n_found] = group[j];
                n_found += IS_LOST (group[j]);
              }
          }
        for (int64_t i = first > rank ? first - rank : 0; i < n_found && rank + i < last; i++)
          ((T *) sorted)[rank + i - first] = found[i];
        rank += n_found;
      }
}

#endif

static void
NAME (enter) (GtSortKernels *kernels)
{
  for (GtType type = 0; type < GT_N_TYPES; type++)
    if (gt_type_size (type) == sizeof (T) && !gt_type_is (type, GT_INEXACT))
      kernels->coders[type] =
          (GtCoder){ NAME (encode_integers), NAME (decode_integers), NULL, NAME (pick) };
#if BITS > 8
    else if (gt_type_size (type) == sizeof (T) && gt_type_is (type, GT_FLOAT))
      kernels->coders[type] =
          (GtCoder){ NAME (encode_floats), NAME (decode_floats), NAME (restore), NAME (pick) };
#endif
}

#undef KEY
