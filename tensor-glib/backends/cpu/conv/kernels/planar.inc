/* Pooling and depthwise convolution straight along the rows of planes, for one type. Each sum has the
 * terms that it would in a block, in the same order, so the bits are the same. */

/* Every other lane of @low and @high. AVX2 is slow to move lanes between the halves of a vector, so there
 * the second and third quarters of the result have changed places, until order_lanes() is called. */
GT_INLINE VECTOR
NAME (alternate_lanes) (VECTOR low, VECTOR high, const bool is_odd)
{
#if IS_AVX2 && BITS == 32
  return is_odd ? _mm256_shuffle_ps (low, high, 0xdd) : _mm256_shuffle_ps (low, high, 0x88);
#elif IS_AVX2
  return NAME (zip_in_quads) (low, high, is_odd);
#elif BITS == 32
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
NAME (order_lanes) (VECTOR alternate)
{
#if IS_AVX2
  return (VECTOR) _mm256_permute4x64_pd ((__m256d) alternate, 0xd8);
#else
  return alternate;
#endif
}

GT_INLINE VECTOR
NAME (load_pixels) (const char *from, const RANGE *ranges, int64_t i, VECTOR padding)
{
  return ranges == NULL ? (VECTOR) AT (from, 0) : NAME (load_range) (from, ranges[i], padding);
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

/* A vector of windows side by side, and all those below them in the tile. */
typedef struct
{
  const char *planes[GT_PLANES_AT_ONCE];
  char *results[GT_PLANES_AT_ONCE];
  /* The first window, its first pixel, and how many there are. */
  int64_t left;
  int64_t x;
  int64_t n;
  /* Which lanes each load may read, and how many pixels each window has in a row. */
  RANGE ranges[GT_MAX_PLANAR_SIZE + 1];
  VECTOR widths;
} NAME (Band);
#define BAND NAME (Band)

/* Takes in one row of a vector of windows, in each plane. With a stride of 2, a pair of vectors has the
 * pixels for two taps. With no @ranges, every lane may be loaded. */
GT_INLINE void
NAME (pool_row) (VECTOR *totals,
                 const GtPlanarTile *tile,
                 const char *const *planes,
                 int64_t offset,
                 const RANGE *ranges,
                 const int64_t size,
                 const int stride,
                 const bool averages)
{
  const VECTOR padding = SPLAT (averages ? 0 : (T) -__builtin_inf ());
  const VECTOR share = SPLAT ((T) tile->share);

  FOR_UNROLLED (i, GT_PLANES_AT_ONCE)
    FOR_UNROLLED (line, (stride * GT_VECTOR_SIZE + GT_CACHE_LINE - 1) / GT_CACHE_LINE)
      gt_prefetch_far (planes[i],
                       offset + tile->prefetch_distance + (int64_t) line * GT_CACHE_LINE);
  for (int64_t tap = 0; tap < size; tap += stride, offset += stride * (int64_t) sizeof (T))
    FOR_UNROLLED (i, GT_PLANES_AT_ONCE)
      {
        VECTOR low =
            NAME (load_pixels) (gt_offset_address (planes[i], offset), ranges, tap, padding);
        VECTOR high;

        if (stride == 1)
          {
            totals[i] = NAME (pool_tap) (totals[i], low, share, averages);
            continue;
          }
        high = NAME (load_pixels) (gt_offset_address (planes[i], offset + GT_VECTOR_SIZE), ranges,
                                   tap + 1, padding);
        totals[i] =
            NAME (pool_tap) (totals[i], NAME (alternate_lanes) (low, high, false), share, averages);
        if (tap + 1 < size)
          totals[i] = NAME (pool_tap) (totals[i], NAME (alternate_lanes) (low, high, true), share,
                                       averages);
      }
}

GT_INLINE void
NAME (pool_band) (const GtPlanarTile *tile,
                  const BAND *band,
                  const RANGE *ranges,
                  const int64_t size,
                  const int stride,
                  const bool averages)
{
  const GtCounts down = tile->windows[0];
  /* A whole window needs no division if its share is exactly one over its size. */
  const bool has_exact_share =
      averages && !NAME (any_lane) (band->widths * (T) ((double) down.size * tile->share) != 1);

  for (int64_t row = 0, top = down.start; row < down.n_windows; row++, top += down.stride)
    {
      const int64_t bottom = top + down.size < tile->height ? top + down.size : tile->height;
      const bool divides = averages && !(has_exact_share && top >= 0 && bottom == top + down.size);
      VECTOR totals[GT_PLANES_AT_ONCE];

      FOR_UNROLLED (i, GT_PLANES_AT_ONCE)
        totals[i] = SPLAT (averages ? 0 : (T) -__builtin_inf ());
      for (int64_t y = top > 0 ? top : 0; y < bottom; y++)
        {
          const int64_t offset = y * tile->sources.row_stride + band->x * (int64_t) sizeof (T);

          NAME (pool_row) (totals, tile, band->planes, offset, ranges, size, stride, averages);
        }
      FOR_UNROLLED (i, GT_PLANES_AT_ONCE)
        {
          totals[i] = stride == 2 ? NAME (order_lanes) (totals[i]) : totals[i];
          totals[i] = averages ? totals[i] + 0 : totals[i];
        }
      if (divides)
        FOR_UNROLLED (i, GT_PLANES_AT_ONCE)
          totals[i] /= band->widths * (NAME (count_elements) (down, row) * (T) tile->share);
      FOR_UNROLLED (i, GT_PLANES_AT_ONCE)
        {
          T *to = (T *) (band->results[i] + row * tile->results.row_stride) + band->left;

          NAME (store_some) (to, totals[i], band->n, ranges == NULL);
        }
    }
}

GT_INLINE void
NAME (pool_tile) (const GtPlanarTile tile, const int stride, const bool averages)
{
  const GtCounts across = tile.windows[1];
  /* How many pixels the loads for one row of a band span. */
  const int64_t reach = (across.size - 1) / stride * stride + stride * WIDTH;
  BAND band = { .n = across.n_windows < WIDTH ? across.n_windows : WIDTH };
  bool was_inside = false;

  /* Where there are too few planes, the last is done again. */
  FOR_UNROLLED (i, GT_PLANES_AT_ONCE)
    {
      const int64_t plane = i < tile.n_planes ? i : tile.n_planes - 1;

      band.planes[i] = tile.sources.data + plane * tile.sources.column_stride;
      band.results[i] = tile.results.data + plane * tile.results.column_stride;
    }
  for (int64_t next = 0; next < across.n_windows; next += WIDTH)
    {
      bool is_inside;

      /* The last band overlaps the one before. */
      band.left = next + band.n <= across.n_windows ? next : across.n_windows - band.n;
      band.x = across.start + band.left * stride;
      is_inside = band.n == WIDTH && band.x >= 0 && band.x + reach <= tile.width;
      band.widths = SPLAT ((T) across.size);
      for (int lane = 0; lane < band.n && averages && !is_inside; lane++)
        band.widths[lane] = NAME (count_elements) (across, band.left + lane);

      /* The commonest widths get loops of their own. */
      if (is_inside && stride == 2 && across.size == 2)
        NAME (pool_band) (&tile, &band, NULL, 2, stride, averages);
      else if (is_inside && across.size == 3)
        NAME (pool_band) (&tile, &band, NULL, 3, stride, averages);
      else
        {
          for (int64_t i = 0; i <= across.size && !(is_inside && was_inside); i++)
            band.ranges[i] =
                NAME (lanes_within) (band.x + i - i % stride + i % stride * WIDTH, tile.width);
          NAME (pool_band) (&tile, &band, band.ranges, across.size, stride, averages);
        }
      was_inside = is_inside;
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
