/* Batcher's bitonic network, on up to MAX_VECTORS vectors of keys. */

/* Which lane of two vectors each lane of a shuffle takes. */
#define MIXED(lane, bit) ((lane) + ((lane) & (bit) ? LANES : 0))
#define ZIPPED(lane, first) ((first) + (lane) / 2 + (lane) % 2 * LANES)

/* Lane i gets lane i ^ @bits. */
GT_INLINE VECTOR
NAME (swap_lanes) (VECTOR x, int bits)
{
  return bits == 1   ? SHUFFLE (x, x, SWAPPED, 1)
         : bits == 2 ? SHUFFLE (x, x, SWAPPED, 2)
         : bits == 3 ? SHUFFLE (x, x, SWAPPED, 3)
         : bits == 4 ? SHUFFLE (x, x, SWAPPED, 4)
         : bits == 7 ? SHUFFLE (x, x, SWAPPED, 7)
                     : SHUFFLE (x, x, SWAPPED, 15);
}

/* Takes the lanes whose numbers have @bit from @b, and the others from @a. */
GT_INLINE VECTOR
NAME (mix) (VECTOR a, VECTOR b, int bit)
{
#if IS_AVX512
  /* In this form, the compiler makes the blend a mask on the step that computes @b. */
  unsigned lanes = bit == 1 ? 0xaaaa : bit == 2 ? 0xcccc : bit == 4 ? 0xf0f0 : 0xff00;

  return (VECTOR) ZMM (mask_mov) ((__m512i) a, lanes % (1U << LANES), (__m512i) b);
#else
  return bit == 1   ? SHUFFLE (a, b, MIXED, 1)
         : bit == 2 ? SHUFFLE (a, b, MIXED, 2)
                    : SHUFFLE (a, b, MIXED, 4);
#endif
}

/* Orders each vector with the one whose number differs in @bits. */
GT_INLINE void
NAME (order_vectors) (VECTOR *x, int n, int bits)
{
#pragma GCC unroll 32
  for (int i = 0; i < n; i++)
    if (i < (i ^ bits))
      NAME (order) (&x[i], &x[i ^ bits]);
}

/* Ends a merge whose unordered runs are @length vectors long. */
GT_INLINE void
NAME (halve_vectors) (VECTOR *x, int n, int length)
{
#pragma GCC unroll 5
  for (int level = __builtin_ctz (length) - 1; level >= 0; level--)
    NAME (order_vectors) (x, n, 1 << level);
}

/* Merges neighbouring sorted runs of @width lanes. */
GT_INLINE void
NAME (merge_lanes) (VECTOR *x, int n, int width)
{
#pragma GCC unroll 16
  for (int i = 0; i < n / 2; i++)
    {
      VECTOR low = x[i];
      VECTOR high = NAME (swap_lanes) (x[n - 1 - i], 2 * width - 1);

      NAME (order) (&low, &high);
      x[i] = NAME (mix) (low, high, width);
      x[n - 1 - i] = NAME (swap_lanes) (NAME (mix) (high, low, width), 2 * width - 1);
    }
#pragma GCC unroll 3
  for (int level = __builtin_ctz (width) - 1; level >= 0; level--)
#pragma GCC unroll 32
    for (int i = 0; i < n; i++)
      {
        VECTOR high = NAME (swap_lanes) (x[i], 1 << level);

        NAME (order) (&x[i], &high);
        x[i] = NAME (mix) (x[i], high, 1 << level);
      }
  NAME (halve_vectors) (x, n, n);
}

/* Sorts each lane by itself, down a constant @n vectors. */
GT_INLINE void
NAME (sort_lanes) (VECTOR *x, int n)
{
#pragma GCC unroll 5
  for (int level = 0; level < __builtin_ctz (n); level++)
    {
      NAME (order_vectors) (x, n, (2 << level) - 1);
      NAME (halve_vectors) (x, n, 1 << level);
    }
}

/* Sorts a constant @n vectors, a power of two above 1. Ranks run down the lanes until the end,
 * which lets most steps compare whole vectors with no shuffle. */
GT_INLINE void
NAME (sort_vectors) (VECTOR *x, int n)
{
  VECTOR zipped[MAX_VECTORS];

  NAME (sort_lanes) (x, n);
#pragma GCC unroll 5
  for (int level = 0; level < __builtin_ctz (LANES); level++)
    NAME (merge_lanes) (x, n, 1 << level);

#pragma GCC unroll 5
  for (int level = 0; level < (LANES > 1 ? __builtin_ctz (n) : 0); level++)
    {
#pragma GCC unroll 16
      for (int64_t i = 0; i < n / 2; i++)
        {
          zipped[2 * i] = SHUFFLE (x[i], x[i + n / 2], ZIPPED, 0);
          zipped[2 * i + 1] = SHUFFLE (x[i], x[i + n / 2], ZIPPED, LANES / 2);
        }
#pragma GCC unroll 32
      for (int i = 0; i < n; i++)
        x[i] = zipped[i];
    }
}

GT_INLINE void
NAME (sort_padded) (T *sorted, const T *keys, int n, int n_vectors)
{
  const int n_whole = n_vectors > 2 ? n_vectors / 2 : 0;
  VECTOR x[MAX_VECTORS];

#pragma GCC unroll 32
  for (int i = 0; i < n_vectors; i++)
    x[i] = i < n_whole ? ((const VECTOR *) keys)[i] : NAME (load_padded) (keys, i * LANES, n);
  NAME (sort_vectors) (x, n_vectors);
  NAME (store_some) (sorted, x, n_vectors, n_whole, n);
}

/* @sorted may be @keys. */
static void
NAME (sort_few) (T *sorted, const T *keys, int n)
{
  if (n <= 2 * LANES)
    NAME (sort_padded) (sorted, keys, n, 2);
  else if (n <= 4 * LANES)
    NAME (sort_padded) (sorted, keys, n, 4);
  else if (n <= 8 * LANES)
    NAME (sort_padded) (sorted, keys, n, 8);
  else if (n <= 16 * LANES || MAX_VECTORS == 16)
    NAME (sort_padded) (sorted, keys, n, 16);
  else
    NAME (sort_padded) (sorted, keys, n, MAX_VECTORS);
}

GT_INLINE void
NAME (sort_lanes_in_memory) (VECTOR *vectors, int n)
{
  VECTOR x[GT_TINY_ROW];

  memcpy (x, vectors, n * sizeof *x);
  NAME (sort_lanes) (x, n);
  memcpy (vectors, x, n * sizeof *x);
}

/* Each row goes down one lane of the vectors, so that one network sorts as many rows as there are lanes. */
static void
NAME (sort_tiny_rows) (void *sorted, const void *keys, int64_t n_rows, int n)
{
  _Alignas(GT_VECTOR_SIZE) T columns[GT_TINY_ROW][LANES];

  for (int i = 0; i < GT_TINY_ROW; i++)
    *(VECTOR *) columns[i] = (VECTOR){ 0 } + HIGHEST;
  for (int64_t first = 0; first < n_rows; first += LANES)
    {
      /* The last group overlaps the one before. */
      int64_t start = (first + LANES <= n_rows ? first : n_rows - LANES) * n;

      for (int i = 0; i < n; i++)
#define KEY_OF_ROW(lane, i) ((const T *) keys)[start + (int64_t) (lane) *n + (i)]
        *(VECTOR *) columns[i] = (VECTOR){ EACH_LANE (KEY_OF_ROW, i) };
      if (n <= 4)
        NAME (sort_lanes_in_memory) ((VECTOR *) columns, 4);
      else if (n <= 8)
        NAME (sort_lanes_in_memory) ((VECTOR *) columns, 8);
      else
        NAME (sort_lanes_in_memory) ((VECTOR *) columns, 16);
      __asm__("" : "+m"(columns));
      for (int i = 0; i < n; i++)
#pragma GCC unroll 16
        for (int64_t lane = 0; lane < LANES; lane++)
          ((T *) sorted)[start + lane * n + i] = columns[i][lane];
    }
}
