/* Pooling and depthwise convolution straight along the rows of planes, for one type. Each sum has the
 * terms that it would in a block, in the same order, so the bits are the same. */

/* Every other lane of @low and then of @high. */
GT_INLINE VECTOR
NAME (alternate_lanes) (VECTOR low, VECTOR high, const bool is_odd)
{
#if BITS == 32
#define ALTERNATE_QUAD(i) (i), (i) + 2, (i) + 4, (i) + 6
  return (VECTOR) (is_odd ? SHUFFLE (GtWords, low, high, EACH_QUAD (ALTERNATE_QUAD, 1, 8))
                          : SHUFFLE (GtWords, low, high, EACH_QUAD (ALTERNATE_QUAD, 0, 8)));
#else
#define ALTERNATE_QUAD(i) (i), (i) + 2
  return (VECTOR) (is_odd ? SHUFFLE (GtLongWords, low, high, EACH_QUAD (ALTERNATE_QUAD, 1, 4))
                          : SHUFFLE (GtLongWords, low, high, EACH_QUAD (ALTERNATE_QUAD, 0, 4)));
#endif
#undef ALTERNATE_QUAD
}

GT_INLINE VECTOR
NAME (pool_tap) (VECTOR total, VECTOR pixels, VECTOR share, const bool averages)
{
  MASK unused = { 0 };

  if (averages)
    return NAME (VECTOR_MULADD) (pixels, share, total);
  NAME (challenge) (&total, &unused, pixels, unused);
  return total;
}

/* Takes in one row of a vector of windows, in each plane. With a stride of 2, a pair of vectors has the
 * pixels for two taps. */
GT_INLINE void
NAME (pool_row) (VECTOR *totals,
                 const GtPlanarTile *tile,
                 const char *const *planes,
                 int64_t offset,
                 const RANGE *ranges,
                 const int stride,
                 const bool averages)
{
  const VECTOR padding = SPLAT (averages ? 0 : (T) -__builtin_inf ());
  const VECTOR share = SPLAT ((T) tile->share);
  const int64_t size = tile->windows[1].size;

  FOR_UNROLLED (i, GT_PLANES_AT_ONCE)
    FOR_UNROLLED (line, (stride * GT_VECTOR_SIZE + GT_CACHE_LINE - 1) / GT_CACHE_LINE)
      gt_prefetch_far (planes[i],
                       offset + tile->prefetch_distance + (int64_t) line * GT_CACHE_LINE);
  for (int64_t tap = 0; tap < size; tap += stride, offset += stride * (int64_t) sizeof (T))
    FOR_UNROLLED (i, GT_PLANES_AT_ONCE)
      {
        VECTOR low =
            NAME (load_range) (gt_offset_address (planes[i], offset), ranges[tap], padding);
        VECTOR high;

        if (stride == 1)
          {
            totals[i] = NAME (pool_tap) (totals[i], low, share, averages);
            continue;
          }
        high = NAME (load_range) (gt_offset_address (planes[i], offset + GT_VECTOR_SIZE),
                                  ranges[tap + 1], padding);
        totals[i] =
            NAME (pool_tap) (totals[i], NAME (alternate_lanes) (low, high, false), share, averages);
        if (tap + 1 < size)
          totals[i] = NAME (pool_tap) (totals[i], NAME (alternate_lanes) (low, high, true), share,
                                       averages);
      }
}

GT_INLINE void
NAME (pool_tile) (const GtPlanarTile tile, const int stride, const bool averages)
{
  const GtCounts down = tile.windows[0];
  const GtCounts across = tile.windows[1];
  const char *planes[GT_PLANES_AT_ONCE];
  char *results[GT_PLANES_AT_ONCE];
  RANGE ranges[GT_MAX_PLANAR_SIZE + 1];
  VECTOR widths = { 0 };
  bool was_inside = false;

  /* Where there are too few planes, the last is done again. */
  FOR_UNROLLED (i, GT_PLANES_AT_ONCE)
    {
      planes[i] = tile.sources.data
                  + (i < tile.n_planes ? i : tile.n_planes - 1) * tile.sources.column_stride;
      results[i] = tile.results.data
                   + (i < tile.n_planes ? i : tile.n_planes - 1) * tile.results.column_stride;
    }
  for (int64_t left = 0; left < across.n_windows; left += WIDTH)
    {
      const int64_t x = across.start + left * stride;
      const int64_t n = across.n_windows - left < WIDTH ? across.n_windows - left : WIDTH;
      const bool is_inside = x >= 0 && x + stride * WIDTH + across.size <= tile.width;

      if (!is_inside || !was_inside)
        {
          for (int64_t i = 0; i <= across.size; i++)
            ranges[i] = NAME (lanes_within) (x + i - i % stride + i % stride * WIDTH, tile.width);
          for (int lane = 0; lane < WIDTH && averages; lane++)
            widths[lane] = NAME (count_elements) (across, left + (lane < n ? lane : 0));
        }
      was_inside = is_inside;
      for (int64_t row = 0, top = down.start; row < down.n_windows; row++, top += down.stride)
        {
          const int64_t bottom = top + down.size < tile.height ? top + down.size : tile.height;
          const VECTOR divisors = widths * (NAME (count_elements) (down, row) * (T) tile.share);
          VECTOR totals[GT_PLANES_AT_ONCE];

          FOR_UNROLLED (i, GT_PLANES_AT_ONCE)
            totals[i] = SPLAT (averages ? 0 : (T) -__builtin_inf ());
          for (int64_t y = top > 0 ? top : 0; y < bottom; y++)
            NAME (pool_row)
          (totals, &tile, planes, y * tile.sources.row_stride + x * (int64_t) sizeof (T), ranges,
           stride, averages);
          FOR_UNROLLED (i, GT_PLANES_AT_ONCE)
            NAME (store_first)
          ((T *) (results[i] + row * tile.results.row_stride) + left,
           averages ? (totals[i] + 0) / divisors : totals[i], n);
        }
    }
}

static void
NAME (pool_planes) (const GtPlanarTile *tile)
{
  if (tile->windows[1].stride == 1 && tile->share > 0)
    NAME (pool_tile) (*tile, 1, true);
  else if (tile->windows[1].stride == 1)
    NAME (pool_tile) (*tile, 1, false);
  else if (tile->share > 0)
    NAME (pool_tile) (*tile, 2, true);
  else
    NAME (pool_tile) (*tile, 2, false);
}

/* Goes down a vector of columns. Each row is loaded once, and goes into three rows of results. */
GT_INLINE void
NAME (convolve_columns) (
    const GtPlanarTile *tile, int64_t plane, int64_t left, const VECTOR *weights, VECTOR bias)
{
  const GtCounts down = tile->windows[0];
  const int64_t x = tile->windows[1].start + left;
  const int64_t n =
      tile->windows[1].n_windows - left < WIDTH ? tile->windows[1].n_windows - left : WIDTH;
  const char *from = gt_offset_address (tile->sources.data, plane * tile->sources.column_stride
                                                                + x * (int64_t) sizeof (T));
  char *to = gt_grid_at (&tile->results, 0, plane).data + left * (int64_t) sizeof (T);
  RANGE ranges[3];
  VECTOR sums[3] = { 0 };

  FOR_UNROLLED (i, 3)
    ranges[i] = NAME (lanes_within) (x + i, tile->width);
  for (int64_t row = -2; row < down.n_windows; row++)
    {
      const int64_t y = down.start + row + 2;
      const char *run = gt_offset_address (from, y * tile->sources.row_stride);
      VECTOR pixels[3] = { 0 };

      if (y >= 0 && y < tile->height)
        FOR_UNROLLED (i, 3)
          pixels[i] = NAME (load_range) (gt_offset_address (run, i * (int64_t) sizeof (T)),
                                         ranges[i], (VECTOR){ 0 });
      __builtin_prefetch (gt_offset_address (run, tile->sources.column_stride));
      sums[2] = sums[1];
      sums[1] = sums[0];
      sums[0] = (VECTOR){ 0 };
      FOR_UNROLLED (i, 3)
        FOR_UNROLLED (k, 3)
          sums[k] = NAME (VECTOR_MULADD) (pixels[i], weights[3 * k + i], sums[k]);
      if (row < 0)
        continue;
      __builtin_prefetch (
          gt_offset_address (to, row * tile->results.row_stride + tile->results.column_stride), 1);
      NAME (store_first) ((T *) (to + row * tile->results.row_stride), sums[2] + bias, n);
    }
}

static void
NAME (convolve_planes) (const GtPlanarTile *given)
{
  const GtPlanarTile tile = *given;

  for (int64_t plane = 0; plane < tile.n_planes; plane++)
    {
      const VECTOR bias = SPLAT (tile.biases != NULL ? ((const T *) tile.biases)[plane] : 0);
      VECTOR weights[9];

      FOR_UNROLLED (tap, 9)
        weights[tap] = SPLAT (*(const T *) gt_grid_at (&tile.weights, plane, tap).data);
      for (int64_t left = 0; left < tile.windows[1].n_windows; left += WIDTH)
        NAME (convolve_columns) (&tile, plane, left, weights, bias);
    }
}
