/* The kernels of blocked.h, for one type. */

#include "backends/cpu/kernels/lanes.inc"
#include "backends/cpu/kernels/ragged.inc"
#include "backends/cpu/kernels/real-lanes.inc"

#include "backends/cpu/conv/kernels/interleave.inc"

/* Points @starts at @n entries of @table from @first on, repeating the last where the table ends. */
GT_INLINE void
NAME (locate) (const T **starts,
               const void *staged,
               const int32_t *table,
               int64_t length,
               int64_t first,
               const int n)
{
  FOR_UNROLLED (i, n)
    {
      starts[i] = (const T *) staged + table[first + i < length ? first + i : length - 1];
      SETTLE_SCALAR (starts[i]);
    }
}

/* Inlined with a constant size, so that the sums stay in registers. */
GT_INLINE void
NAME (multiply_tile) (const GtStencil *stencil,
                      int64_t first,
                      const int n_rows,
                      const int n_blocks,
                      const bool has_pairs)
{
  const int64_t pitch = stencil->factors.row_stride;
  const char *factors = stencil->factors.data;
  const int32_t *offset = stencil->offsets;
  const int32_t *end = offset + stencil->n_offsets;
  const T *starts[8];
  VECTOR sums[8][PANEL_VECTORS];

  prefetch_some (stencil->upcoming);
  NAME (locate) (starts, stencil->staged, stencil->origins, stencil->n_origins, first, n_rows);
  FOR_UNROLLED (row, n_rows)
    FOR_UNROLLED (i, n_blocks)
      sums[row][i] = (VECTOR){ 0 };
#pragma GCC unroll 2
  for (; offset < end; offset++, factors += GT_VECTOR_SIZE)
    {
      VECTOR from_factors[PANEL_VECTORS];

      SETTLE_SCALAR (factors);
      FOR_UNROLLED (i, n_blocks)
        from_factors[i] = AT (factors + i * pitch, 0);
      FOR_UNROLLED (row, n_rows)
        {
          VECTOR element = SPLAT (starts[row][*offset]);

          FOR_UNROLLED (i, n_blocks)
            if (has_pairs)
              ADD_BF16_PAIRS (sums[row][i], element, from_factors[i]);
            else
              sums[row][i] = NAME (VECTOR_MULADD) (element, from_factors[i], sums[row][i]);
        }
    }
  /* What follows the last sum may be another step's. */
  FOR_UNROLLED (row, n_rows)
    if (first + row < stencil->n_origins)
      FOR_UNROLLED (i, n_blocks)
        {
          VECTOR *out = GT_ROW (VECTOR, &stencil->sums, i) + first + row;

          if (stencil->accumulates)
            sums[row][i] += *out;
          else if (stencil->biases != NULL)
            sums[row][i] += AT (stencil->biases, i);
          *out = sums[row][i];
        }
}

GT_INLINE void
NAME (multiply_panel) (const GtStencil *stencil, const int n_blocks, const bool has_pairs)
{
  const int height = n_blocks == PANEL_VECTORS ? 6 : 8;
  int64_t first = 0;

  /* Two rows have too few sums to hide their latency, so the last eight may go as two fours. */
  for (int64_t left; (left = stencil->n_origins - first) > 4; first += height)
    {
      if (height == 6 && (left == 7 || left == 8))
        break;
      NAME (multiply_tile) (stencil, first, height, n_blocks, has_pairs);
    }
  for (; first < stencil->n_origins; first += 4)
    NAME (multiply_tile) (stencil, first, 4, n_blocks, has_pairs);
}

GT_INLINE void
NAME (multiply_any) (GtStencil stencil, const bool has_pairs)
{
  for (int64_t left = stencil.n_blocks, n; left > 0; left -= n)
    {
      n = left < PANEL_VECTORS ? left : left == PANEL_VECTORS + 1 ? (left + 1) / 2 : PANEL_VECTORS;
      if (n == 1)
        NAME (multiply_panel) (&stencil, 1, has_pairs);
#if PANEL_VECTORS == 4
      else if (n == 2)
        NAME (multiply_panel) (&stencil, 2, has_pairs);
      else if (n == 3)
        NAME (multiply_panel) (&stencil, 3, has_pairs);
#endif
      else
        NAME (multiply_panel) (&stencil, PANEL_VECTORS, has_pairs);
      stencil.factors.data =
          gt_offset_address (stencil.factors.data, n * stencil.factors.row_stride);
      stencil.sums.data = gt_offset_address (stencil.sums.data, n * stencil.sums.row_stride);
      if (stencil.biases != NULL)
        stencil.biases = (const VECTOR *) stencil.biases + n;
    }
}

static void
NAME (multiply) (const GtStencil *stencil)
{
  NAME (multiply_any) (*stencil, false);
}

#if HAS_BF16_PAIRS && BITS == 32
static void
multiply_pairs (const GtStencil *stencil)
{
  NAME (multiply_any) (*stencil, true);
}
#endif

/* Sums from @first on, for the origins in @stencil. */
GT_INLINE void
NAME (sum_lanes_tile) (const GtStencil *stencil, int64_t first, VECTOR *sums, const int n)
{
  const T *starts[9];

  NAME (locate) (starts, stencil->staged, stencil->origins, stencil->n_origins, first, n);
  FOR_UNROLLED (i, n)
    sums[i] = (VECTOR){ 0 };
  for (int64_t j = 0; j < stencil->n_offsets; j++)
    {
      const VECTOR factor = AT (stencil->factors.data, j);

      FOR_UNROLLED (i, n)
        sums[i] = NAME (VECTOR_MULADD) (AT (starts[i] + stencil->offsets[j], 0), factor, sums[i]);
    }
}

static void
NAME (multiply_lanes) (const GtStencil *given)
{
  /* A copy, which no store to the sums can change. */
  const GtStencil stencil = *given;
  const VECTOR bias = stencil.biases != NULL ? (VECTOR) AT (stencil.biases, 0) : (VECTOR){ 0 };

  for (int64_t first = 0; first < stencil.n_origins; first += 8)
    {
      VECTOR sums[8];

      NAME (sum_lanes_tile) (&stencil, first, sums, 8);
      FOR_UNROLLED (i, 8)
        AT (stencil.sums.data, first + i) = sums[i] + bias;
    }
}

static void
NAME (correlate_lanes) (const GtStencil *given)
{
  const GtStencil stencil = *given;

  for (int64_t first = 0; first < stencil.n_origins; first += 9)
    {
      VECTOR sums[9];

      NAME (sum_lanes_tile) (&stencil, first, sums, 9);
      FOR_UNROLLED (i, 9)
        AT (stencil.sums.data, first + i) += sums[i];
    }
}

/* Where @pixels are greater than @best, or the first NaN, they replace it, and @place its @winner. */
GT_INLINE void
NAME (challenge) (VECTOR *best, MASK *winner, VECTOR pixels, MASK place)
{
#if IS_AVX512 && BITS == 32
  __mmask16 wins = _mm512_mask_cmp_ps_mask (_mm512_cmp_ps_mask (*best, *best, _CMP_ORD_Q), pixels,
                                            *best, _CMP_NLE_UQ);

  *best = _mm512_mask_mov_ps (*best, wins, pixels);
  *winner = (MASK) _mm512_mask_mov_epi32 ((__m512i) *winner, wins, (__m512i) place);
#elif IS_AVX512
  __mmask8 wins = _mm512_mask_cmp_pd_mask (_mm512_cmp_pd_mask (*best, *best, _CMP_ORD_Q), pixels,
                                           *best, _CMP_NLE_UQ);

  *best = _mm512_mask_mov_pd (*best, wins, pixels);
  *winner = (MASK) _mm512_mask_mov_epi64 ((__m512i) *winner, wins, (__m512i) place);
#else
  MASK stays = (pixels <= *best) | (*best != *best); /* NOLINT(misc-redundant-expression) */

  *best = NAME (choose) (stays, *best, pixels);
  *winner = (*winner & stays) | (place & ~stays);
#endif
}

GT_INLINE void
NAME (store_offsets) (const GtGrid *blocks, int64_t position, MASK offsets)
{
  typedef __typeof__ (offsets[0]) Part __attribute__ ((vector_size (GT_VECTOR_SIZE * BITS / 64)));
  union
  {
    MASK whole;
    Part parts[64 / BITS];
  } split = { offsets };

  FOR_UNROLLED (i, 64 / BITS)
    GT_ROW (GtLongWords, blocks, i)
  [position] = __builtin_convertvector(split.parts[i], GtLongWords);
}

GT_INLINE void
NAME (find_maxima) (const GtStencil stencil, const GtWinners winners, const bool has_winners)
{
  for (int64_t first = 0; first < stencil.n_origins; first += 4)
    {
      const T *starts[4];
      VECTOR best[4];
      MASK places[4] = { 0 };

      NAME (locate) (starts, stencil.staged, stencil.origins, stencil.n_origins, first, 4);
      FOR_UNROLLED (i, 4)
        {
          best[i] = AT (starts[i] + stencil.offsets[0], 0);
          if (has_winners)
            places[i] += winners.firsts[first + i] - winners.corners[first + i];
        }
      for (int64_t j = 1; j < stencil.n_offsets; j++)
        FOR_UNROLLED (i, 4)
          NAME (challenge)
      (&best[i], &places[i], AT (starts[i] + stencil.offsets[j], 0),
       (MASK){ 0 } + (has_winners ? winners.distances[j] : 0));
      FOR_UNROLLED (i, 4)
        {
          AT (stencil.sums.data, first + i) = best[i];
          if (has_winners)
            NAME (store_offsets)
          (&winners.offsets, first + i, places[i] + winners.corners[first + i]);
        }
    }
}

static void
NAME (maximum) (const GtStencil *stencil, const GtWinners *winners)
{
  if (winners != NULL)
    NAME (find_maxima) (*stencil, *winners, true);
  else
    NAME (find_maxima) (*stencil, (GtWinners){ 0 }, false);
}

GT_INLINE T
NAME (count_elements) (GtCounts counts, int64_t window)
{
  const int64_t start = counts.start + window * counts.stride;
  const int64_t stop = start + counts.size;

  return (T) ((stop < counts.end ? stop : counts.end)
              - (start > counts.begin ? start : counts.begin));
}

static void
NAME (divide) (char *block, int64_t pitch, const GtCounts counts[2], double scale)
{
  const GtCounts down = counts[0];
  const GtCounts across = counts[1];

  for (int64_t row = 0; row < down.n_windows; row++)
    {
      const T height = NAME (count_elements) (down, row) * (T) scale;

      for (int64_t column = 0; column < across.n_windows; column++)
        AT (block, row * pitch + column) /= height * NAME (count_elements) (across, column);
    }
}

#include "backends/cpu/conv/kernels/planar.inc"

static void
NAME (enter) (GtConvKernels *kernels)
{
  static GtBlockedKernels blocked = {
    .width = WIDTH,
    .panel_blocks = PANEL_VECTORS,
    .interleave = NAME (interleave),
    .separate = NAME (separate),
    .fill = NAME (fill),
    .multiply = NAME (multiply),
    .multiply_lanes = NAME (multiply_lanes),
    .correlate_lanes = NAME (correlate_lanes),
    .maximum = NAME (maximum),
    .divide = NAME (divide),
    .pool_planes = NAME (pool_planes),
    .convolve_planes = NAME (convolve_planes),
  };

#if HAS_BF16_PAIRS && BITS == 32
  if (gt_gains_by_bf16_pairs ())
    {
      blocked.pair = pair;
      blocked.multiply_pairs = multiply_pairs;
    }
#endif
  kernels->blocked[TYPE] = &blocked;
}
