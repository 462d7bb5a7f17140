/* The running sum of one lane. A run is cut into segments that are summed side by side, one to each
 * lane of a vector, and each is then raised by the sum of those before it. Every total is a rounded
 * sum of one that precedes it and of later elements, so with none negative they never go down. */

#if KIND == GT_REAL || BITS == 128

#if KIND == GT_REAL
#define WIDE double
#else
#define WIDE T
#endif

/* Both sides of a tile are N_SEGMENTS, and the strides are in elements. */
GT_INLINE void
NAME (transpose_tile) (T *to, int64_t to_stride, const T *from, int64_t from_stride)
{
#if defined(N_SQUARES) && KIND == GT_REAL
  const int64_t size = sizeof (T);

#pragma GCC unroll 4
  for (int64_t row = 0; row < N_SEGMENTS; row += SQUARE_SIDE / size)
#pragma GCC unroll 4
    for (int64_t column = 0; column < N_SEGMENTS; column += N_SQUARES * (SQUARE_SIDE / size))
      transpose_squares ((char *) (to + row * to_stride + column), to_stride * size,
                         (const char *) (from + column * from_stride + row), from_stride * size,
                         size);
#else
  for (int64_t row = 0; row < N_SEGMENTS; row++)
    for (int64_t column = 0; column < N_SEGMENTS; column++)
      to[row * to_stride + column] = from[column * from_stride + row];
#endif
}

GT_INLINE void
NAME (add_step) (WIDE *sums, const T *step)
{
#if BITS == 32
  for (int i = 0; i < N_SEGMENTS; i += GT_WIDE_WIDTH)
    *(GtWide *) (sums + i) += gt_load_widened (step + i);
#else
  for (int i = 0; i < N_SEGMENTS; i++)
    sums[i] += step[i];
#endif
}

GT_INLINE void
NAME (raise_step) (T *step, WIDE base, const WIDE *starts, const WIDE *sums)
{
#if BITS == 32
  for (int i = 0; i < N_SEGMENTS; i += GT_WIDE_WIDTH)
    gt_store_narrowed (step + i,
                       base + (*(const GtWide *) (starts + i) + *(const GtWide *) (sums + i)));
#else
  for (int i = 0; i < N_SEGMENTS; i++)
    step[i] = base + (starts[i] + sums[i]);
#endif
}

/* The processor doesn't foresee reads that hop between segments, so each tile asks for its share of
 * the next run. */
GT_INLINE void
NAME (prefetch_next_run) (const T *run, int64_t length, int64_t first)
{
  for (size_t line = 0; line < sizeof (T[N_SEGMENTS][N_SEGMENTS]); line += 64)
    __builtin_prefetch ((const char *) (run + (length + first) * N_SEGMENTS) + line);
}

/* Gives the sum of N_SEGMENTS segments of @length. */
GT_INLINE WIDE
NAME (sum_segments) (T *out, const T *in, int64_t length, WIDE base)
{
  _Alignas(64) WIDE partials[GT_RUNNING_SUM_RUN / N_SEGMENTS][N_SEGMENTS];
  _Alignas(64) T tile[N_SEGMENTS][N_SEGMENTS];
  WIDE sums[N_SEGMENTS] = { 0 };
  WIDE starts[N_SEGMENTS];
  WIDE total = 0;

  for (int64_t first = 0; first < length; first += N_SEGMENTS)
    {
      NAME (prefetch_next_run) (in, length, first);
      NAME (transpose_tile) (tile[0], N_SEGMENTS, in + first, length);
#if BITS == 32
      /* Widening takes half as long from memory as from a register. */
      __asm__("" : "+m"(tile));
#endif
#pragma GCC unroll 8
      for (int step = 0; step < N_SEGMENTS; step++)
        {
          NAME (add_step) (sums, tile[step]);
          if (out != NULL)
            for (int i = 0; i < N_SEGMENTS; i++)
              partials[first + step][i] = sums[i];
        }
    }
  for (int i = 0; i < N_SEGMENTS; i++)
    {
      starts[i] = total;
      total += sums[i];
    }

  for (int64_t first = 0; first < length && out != NULL; first += N_SEGMENTS)
    {
      NAME (prefetch_next_run) (out, length, first);
#pragma GCC unroll 8
      for (int step = 0; step < N_SEGMENTS; step++)
        NAME (raise_step) (tile[step], base, starts, partials[first + step]);
      NAME (transpose_tile) (out + first, length, tile[0], N_SEGMENTS);
    }
  return total;
}

static void
NAME (running_sum) (void *results, const void *elements, int64_t n, void *total)
{
  const int64_t length = n / N_SEGMENTS / N_SEGMENTS * N_SEGMENTS;
  const WIDE base = *(WIDE *) total;
  const T *in = elements;
  T *out = results;
  WIDE partial = 0;

  /* Each call is compiled for its own case. */
  if (length > 0)
    partial = out != NULL ? NAME (sum_segments) (out, in, length, base)
                          : NAME (sum_segments) (NULL, in, length, base);

  /* Two at a time, so that only every other addition waits for the last. */
  for (int64_t i = length * N_SEGMENTS; i < n; i += 2)
    {
      WIDE before = partial + in[i];

      partial = i + 1 < n ? partial + ((WIDE) in[i] + in[i + 1]) : before;
      if (out != NULL)
        {
          out[i] = (T) (base + before);
          out[i + (i + 1 < n)] = (T) (base + partial);
        }
    }
  *(WIDE *) total = base + partial;
}

#undef WIDE

#endif
