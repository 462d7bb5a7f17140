/* The kernels of window.h, for one type. */

#include "backends/cpu/kernels/lanes.inc"
#include "backends/cpu/kernels/ragged.inc"
#include "backends/cpu/kernels/real-lanes.inc"

#include "backends/cpu/conv/kernels/blend.inc"

GT_INLINE VECTOR
NAME (even_lanes) (VECTOR low, VECTOR high)
{
#ifdef __clang__
  VECTOR picked;

  for (int lane = 0; lane < 2 * WIDTH; lane += 2)
    picked[lane / 2] = lane < WIDTH ? low[lane] : high[lane - WIDTH];
  return picked;
#else
  static const union
  {
    __typeof__ ((MASK){ 0 }[0]) numbers[16];
    MASK lanes;
  } even = { { 0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30 } };

  return __builtin_shuffle (low, high, even.lanes);
#endif
}

GT_INLINE void
NAME (copy_run) (T *restrict to, const T *restrict from, int64_t n, const int64_t step)
{
  if (step > 2 || n < WIDTH + step - 1)
    {
#pragma GCC unroll 1
      for (int64_t i = 0; i < n; i++)
        to[i] = from[i * step];
      return;
    }
  /* The last vector overlaps the one before. With a step, it would read one element too far. */
  to[n - 1] = from[(n - 1) * step];
  for (int64_t i = 0, last = n - WIDTH - (step - 1);; i += WIDTH)
    {
      int64_t first = i < last ? i : last;

      if (step == 1)
        AT (to + first, 0) = AT (from + first, 0);
      else
        AT (to + first, 0) = NAME (even_lanes) (AT (from + 2 * first, 0), AT (from + 2 * first, 1));
      if (first == last)
        return;
    }
}

GT_INLINE void
NAME (copy_rows) (T *to, const T *from, const GtStrip *strip, const int64_t step)
{
  for (int64_t row = strip->top; row < strip->bottom; row++)
    NAME (copy_run)
  (to + row * strip->n_columns + strip->left, from + (row - strip->top) * strip->row_step,
   strip->right - strip->left, step);
}

static void
NAME (stage) (void *target, const void *source, const GtStrip *strip, double padding)
{
  const GtStrip s = *strip;
  const T fill = (T) padding;
  const T *from = source;
  T *to = target;

  /* Rows that follow on are one run, of which the borders are then overwritten. */
  if (s.step == 1 && s.row_step == s.n_columns && s.top < s.bottom)
    NAME (copy_run)
  (to + s.top * s.n_columns + s.left, from, (s.bottom - s.top - 1) * s.n_columns + s.right - s.left,
   1);
  else if (s.step == 1) NAME (copy_rows) (to, from, &s, 1);
  else if (s.step == 2) NAME (copy_rows) (to, from, &s, 2);
  else NAME (copy_rows) (to, from, &s, s.step);

  /* Vectors reach beyond a strip, where stray subnormals would slow them down. */
  AT (to + s.n_rows * s.n_columns, 0) = (VECTOR){ 0 };
  for (int64_t i = 0; i < s.top * s.n_columns; i++)
    to[i] = fill;
  for (int64_t i = s.bottom * s.n_columns; i < s.n_rows * s.n_columns; i++)
    to[i] = fill;
  for (int64_t column = 0; column < s.left; column++)
    for (int64_t row = s.top; row < s.bottom; row++)
      to[row * s.n_columns + column] = fill;
  for (int64_t column = s.right; column < s.n_columns; column++)
    for (int64_t row = s.top; row < s.bottom; row++)
      to[row * s.n_columns + column] = fill;
}

/* Inlined with a constant size, so that the sums stay in registers. */
GT_INLINE void
NAME (convolve_tile) (const GtTaps *taps,
                      int64_t first_channel,
                      int64_t position,
                      const int n_channels,
                      const int n_vectors)
{
  const GtGrid weights = gt_grid_at (&taps->weights, first_channel, 0);
  const GtGrid channels = gt_grid_at (&taps->channels, first_channel, position);
  const GtGrid results = gt_grid_at (&taps->results, first_channel, position);
  const int64_t n_last = taps->n_positions - position - (n_vectors - 1) * WIDTH;
  const T *staged = (const T *) taps->staged + position;
  /* The offsets and the rows of weights are given by their ends. One negative index then serves
   * them all, and ends the loop when it reaches 0. */
  const int32_t *offsets = taps->offsets + taps->n_taps;
  const T *ends[GT_PANEL_HEIGHT];
  VECTOR sums[GT_PANEL_HEIGHT][4];
  int64_t tap = -taps->n_taps;

  FOR_UNROLLED (channel, n_channels)
    {
      ends[channel] = GT_ROW (T, &weights, channel) - tap;
      SETTLE_SCALAR (ends[channel]);
      if (n_channels > 1)
        gt_prefetch_far (GT_ROW (T, &results, channel), (int64_t) n_vectors * GT_VECTOR_SIZE + 64);
      FOR_UNROLLED (i, n_vectors)
        sums[channel][i] = (VECTOR){ 0 };
    }
#pragma GCC unroll 3
  do
    {
      const T *run = staged + offsets[tap];
      VECTOR pixels[4];

      SETTLE_SCALAR (run);
      FOR_UNROLLED (i, n_vectors)
        pixels[i] = AT (run, i);
      FOR_UNROLLED (channel, n_channels)
        {
          VECTOR weight = SPLAT (ends[channel][tap]);

          FOR_UNROLLED (i, n_vectors)
            sums[channel][i] = NAME (VECTOR_MULADD) (weight, pixels[i], sums[channel][i]);
        }
    }
  while (++tap < 0);
  FOR_UNROLLED (channel, n_channels)
    FOR_UNROLLED (i, n_vectors)
      {
        if (taps->accumulates)
          sums[channel][i] += AT (GT_ROW (T, &channels, channel), i);
        else if (taps->biases != NULL)
          sums[channel][i] += ((const T *) taps->biases)[first_channel + channel];
        if (i < n_vectors - 1 || __builtin_expect (n_last >= WIDTH, 1))
          AT (GT_ROW (T, &results, channel), i) = sums[channel][i];
        else
          NAME (store_first) (GT_ROW (T, &results, channel) + i * WIDTH, sums[channel][i], n_last);
      }
}

GT_INLINE void
NAME (convolve_panel) (const GtTaps *taps, int64_t position, const int n_vectors)
{
  int64_t channel = 0;

  for (; channel + GT_PANEL_HEIGHT <= taps->n_channels && taps->n_channels - channel != 8;
       channel += GT_PANEL_HEIGHT)
    NAME (convolve_tile) (taps, channel, position, GT_PANEL_HEIGHT, n_vectors);
  for (; channel + 4 <= taps->n_channels; channel += 4)
    NAME (convolve_tile) (taps, channel, position, 4, n_vectors);
  if (taps->n_channels - channel == 3)
    NAME (convolve_tile) (taps, channel, position, 3, n_vectors);
  else
    for (; channel < taps->n_channels; channel++)
      NAME (convolve_tile) (taps, channel, position, 1, n_vectors);
}

/* A few channels need a wider tile to keep the arithmetic busy. Only they have several runs. */
GT_INLINE void
NAME (convolve_runs) (GtTaps taps, const int n_channels, const int n_vectors)
{
  for (int64_t run = 0; run < taps.n_runs; run++)
    {
      int64_t position = 0;

      for (; position + (n_vectors - 1) * WIDTH < taps.n_positions; position += n_vectors * WIDTH)
        NAME (convolve_tile) (&taps, 0, position, n_channels, n_vectors);
      if (n_vectors > 3 && position + 2 * WIDTH < taps.n_positions)
        NAME (convolve_tile) (&taps, 0, position, n_channels, 3);
      else if (position + WIDTH < taps.n_positions)
        NAME (convolve_tile) (&taps, 0, position, n_channels, 2);
      else if (position < taps.n_positions)
        NAME (convolve_tile) (&taps, 0, position, n_channels, 1);
      taps.staged = (const T *) taps.staged + taps.run_pitch;
      taps.channels = gt_grid_at (&taps.channels, 0, taps.n_positions);
      taps.results = gt_grid_at (&taps.results, 0, taps.n_positions);
    }
}

__attribute__ ((noinline)) static void
NAME (convolve_many) (const GtTaps *given)
{
  /* A copy, which no store to the channels can change. */
  const GtTaps taps = *given;
  int64_t position = 0;

  for (; position + (PANEL_VECTORS - 1) * WIDTH < taps.n_positions;
       position += PANEL_VECTORS * WIDTH)
    NAME (convolve_panel) (&taps, position, PANEL_VECTORS);
  for (; position < taps.n_positions; position += WIDTH)
    NAME (convolve_panel) (&taps, position, 1);
}

static void
NAME (convolve) (const GtTaps *taps)
{
  if (taps->n_channels > GT_FEW_CHANNELS)
    NAME (convolve_many) (taps);
  else if (taps->n_channels == 1)
    NAME (convolve_runs) (*taps, 1, 4);
  else if (taps->n_channels == 2)
    NAME (convolve_runs) (*taps, 2, 4);
  else
    NAME (convolve_runs) (*taps, 3, 3);
}

GT_INLINE void
NAME (weight_gradient_tile) (const GtTaps *taps,
                             const MASK *tail,
                             int64_t first_channel,
                             int64_t first_tap,
                             const int n_channels,
                             const int n_taps)
{
  GtGrid channels = gt_grid_at (&taps->channels, first_channel, 0);
  const int64_t last = (taps->n_positions - 1) / WIDTH;
  const int64_t n_runs = n_channels == 1 ? taps->n_runs : 1;
  const T *pixels[9];
  VECTOR sums[4][9] = { 0 };

  for (int64_t run = 0; run < n_runs; run++)
    {
      /* The ragged end comes first. What lies beyond it may be NaN, so those products are cleared. */
      FOR_UNROLLED (tap, n_taps)
        {
          pixels[tap] =
              (const T *) taps->staged + run * taps->run_pitch + taps->offsets[first_tap + tap];
          FOR_UNROLLED (channel, n_channels)
            {
              VECTOR end = (VECTOR) ((MASK) (AT (pixels[tap], last)
                                             * AT (GT_ROW (T, &channels, channel), last))
                                     & *tail);

              sums[channel][tap] = n_channels == 1 ? sums[channel][tap] + end : end;
            }
        }
      for (int64_t i = 0; i < last; i++)
        {
          FOR_UNROLLED (channel, n_channels)
            FOR_UNROLLED (tap, n_taps)
              sums[channel][tap] = NAME (VECTOR_MULADD) (AT (GT_ROW (T, &channels, channel), i),
                                                         AT (pixels[tap], i), sums[channel][tap]);
        }
      channels = gt_grid_at (&channels, 0, taps->n_positions);
    }
  FOR_UNROLLED (channel, n_channels)
    {
      T *weights = GT_ROW (T, &taps->weights, first_channel + channel);

      FOR_UNROLLED (tap, n_taps)
        weights[first_tap + tap] += NAME (sum_lanes) (sums[channel][tap]);
    }
}

GT_INLINE void
NAME (weight_gradient_channels) (const GtTaps *taps,
                                 const MASK *tail,
                                 int64_t channel,
                                 const int n_channels)
{
  int64_t tap = 0;

  for (; n_channels == 1 && tap + 9 <= taps->n_taps; tap += 9)
    NAME (weight_gradient_tile) (taps, tail, channel, tap, 1, 9);
  for (; tap + 3 <= taps->n_taps; tap += 3)
    NAME (weight_gradient_tile) (taps, tail, channel, tap, n_channels, 3);
  for (; tap < taps->n_taps; tap++)
    NAME (weight_gradient_tile) (taps, tail, channel, tap, n_channels, 1);
}

static void
NAME (weight_gradient) (const GtTaps *taps)
{
  int64_t channel = 0;
  MASK tail = NAME (first_lanes) ((taps->n_positions - 1) % WIDTH + 1);

  for (; channel + 4 <= taps->n_channels && taps->n_runs == 1; channel += 4)
    NAME (weight_gradient_channels) (taps, &tail, channel, 4);
  for (; channel < taps->n_channels; channel++)
    NAME (weight_gradient_channels) (taps, &tail, channel, 1);
}

static void
NAME (maximum) (const GtTaps *given, int32_t *winners)
{
  const GtTaps taps = *given;

  for (int64_t run = 0; run < taps.n_runs; run++)
    for (int64_t i = 0; i < taps.n_positions; i += WIDTH)
      {
        const T *staged = (const T *) taps.staged + run * taps.run_pitch + i;
        const int64_t position = run * taps.n_positions + i;
        VECTOR best = AT (staged + taps.offsets[0], 0);
        MASK winner = { 0 };

        for (int32_t tap = 1; tap < taps.n_taps; tap++)
          {
            VECTOR pixels = AT (staged + taps.offsets[tap], 0);
            MASK stays = (pixels <= best) | (best != best); /* NOLINT(misc-redundant-expression) */

            best = NAME (choose) (stays, best, pixels);
            winner = (winner & stays) | (tap & ~stays);
          }
        AT (GT_ROW (T, &taps.channels, 0) + position, 0) = best;
        for (int lane = 0; lane < WIDTH; lane++)
          winners[position + lane] = (int32_t) winner[lane];
      }
}

static void
NAME (enter) (GtConvKernels *kernels)
{
  static const GtWindowKernels window = {
    .stage = NAME (stage),
    .convolve = NAME (convolve),
    .weight_gradient = NAME (weight_gradient),
    .maximum = NAME (maximum),
    .blend = NAME (blend),
#if IS_AVX
    .list_blends = NAME (list_blends),
    .blend_across = NAME (blend_across),
#endif
    .width = WIDTH,
  };

  kernels->windows[TYPE] = &window;
}
