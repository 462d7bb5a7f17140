/* The softmax of attention, a tile at a time, and its gradient. */

/* exp (score - top) / 2^headroom, where no score is above its top. Infinite scores that are the top
 * count as equal to it, and NaN stays NaN. A result that would be subnormal is 0, since some
 * processors take a hundred times as long to multiply by one.
 *
 * core/math/exponential.h explains the method. Here the power of two is made directly from its biased
 * exponent, which is 0 at the lower limit of the argument. */
GT_INLINE VECTOR
NAME (weight) (VECTOR score, VECTOR top, int headroom)
{
#if BITS == 32
  static const T series[] = {
    0.0013820912f, 0.00836867001f, 0.0416682623f, 0.166665211f, 0.49999994f, 1, 1
  };
  const T bias = (T) (FLT_MAX_EXP - 1 - headroom);
  const int shift = FLT_MANT_DIG - 1;
  typedef uint32_t Bits __attribute__ ((vector_size (GT_VECTOR_SIZE)));
#else
  static const T series[] = { 1 / 6227020800.0,
                              1 / 479001600.0,
                              1 / 39916800.0,
                              1 / 3628800.0,
                              1 / 362880.0,
                              1 / 40320.0,
                              1 / 5040.0,
                              1 / 720.0,
                              1 / 120.0,
                              1 / 24.0,
                              1 / 6.0,
                              0.5,
                              1,
                              1 };
  const T bias = (T) (DBL_MAX_EXP - 1 - headroom);
  const int shift = DBL_MANT_DIG - 1;
  typedef uint64_t Bits __attribute__ ((vector_size (GT_VECTOR_SIZE)));
#endif
  const VECTOR rounder = SPLAT (NAME (GT_ROUNDER) + bias);
  VECTOR difference = (VECTOR) ((MASK) (score - top) & (score != top));
  VECTOR x = NAME (greater) (SPLAT (bias * (T) -M_LN2), difference);
  VECTOR rounded = MULADD (x, SPLAT ((T) M_LOG2E), rounder);
  VECTOR k = rounded - rounder;
  VECTOR r = MULADD (k, SPLAT (-NAME (GT_LN2_LOW)), MULADD (k, SPLAT (-NAME (GT_LN2_HIGH)), x));
  VECTOR mantissa = SPLAT (series[0]);

  FOR_LANES (i, (int) (sizeof series / sizeof (T)) - 1)
    mantissa = MULADD (mantissa, r, SPLAT (series[i + 1]));
  return mantissa * (VECTOR) ((Bits) rounded << shift);
}

/* Each lane is a query. */
GT_INLINE void
NAME (weigh_transposed) (GtScoreTile tile, GtRunningSoftmax *softmax, double *factors, int headroom)
{
  for (int64_t first = 0; first < tile.n_queries; first += WIDTH)
    {
      const GtGrid scores = gt_grid_at (&tile.grid, 0, first);
      const VECTOR old = NAME (load_doubles) (softmax->tops + first);
      VECTOR tops[4] = { old, old, old, old };
      VECTOR sum = { 0 };
      VECTOR top;
      int64_t key = 0;
      double sums[WIDTH];

      for (; key + 4 <= tile.n_keys; key += 4)
        FOR_UNROLLED (i, 4)
          tops[i] = NAME (greater) (AT (GT_ROW (T, &scores, key + i), 0), tops[i]);
      top = NAME (greater) (NAME (greater) (tops[0], tops[1]), NAME (greater) (tops[2], tops[3]));
      for (; key < tile.n_keys; key++)
        top = NAME (greater) (AT (GT_ROW (T, &scores, key), 0), top);

      for (key = 0; key < tile.n_keys; key++)
        {
          VECTOR weight = NAME (weight) (AT (GT_ROW (T, &scores, key), 0), top, headroom);

          AT (GT_ROW (T, &scores, key), 0) = weight;
          sum += weight;
        }

      NAME (store_doubles) (softmax->tops + first, top);
      NAME (store_doubles) (factors + first, NAME (weight) (old, top, 0));
      NAME (store_doubles) (sums, sum);
      GT_INDEPENDENT
      for (int64_t i = 0; i < WIDTH; i++)
        softmax->totals[first + i] = softmax->totals[first + i] * factors[first + i] + sums[i];
    }
}

/* Each lane is a key, and the padding is -inf. */
GT_INLINE void
NAME (weigh_rows) (GtScoreTile tile, GtRunningSoftmax *softmax, double *factors, int headroom)
{
  for (int64_t query = 0; query < tile.n_queries; query++)
    {
      T *scores = GT_ROW (T, &tile.grid, query);
      const VECTOR old = SPLAT ((T) softmax->tops[query]);
      VECTOR top = old;
      VECTOR sum = { 0 };

      for (int64_t i = 0; i * WIDTH < tile.n_keys; i++)
        top = NAME (greater) (AT (scores, i), top);
      top = NAME (spread_greatest) (top);
      for (int64_t i = 0; i * WIDTH < tile.n_keys; i++)
        {
          AT (scores, i) = NAME (weight) (AT (scores, i), top, headroom);
          sum += AT (scores, i);
        }
      factors[query] = NAME (weight) (old, top, 0)[0];
      softmax->tops[query] = top[0];
      softmax->totals[query] = softmax->totals[query] * factors[query] + NAME (sum_lanes) (sum);
    }
}

static void
NAME (weigh) (const GtScoreTile *scores, GtRunningSoftmax *softmax, double *factors, int headroom)
{
  if (scores->is_transposed)
    NAME (weigh_transposed) (*scores, softmax, factors, headroom);
  else
    NAME (weigh_rows) (*scores, softmax, factors, headroom);
}

/* A strip of vectors that all belong to the same queries: a column of a transposed tile, or a row of
 * another. A kernel that needs no sums over keys can thus treat both kinds of tile alike. */
typedef struct
{
  int64_t n_queries;
  int64_t n_keys;
  /* The bytes to the next query's numbers, and to the next vector. */
  int64_t query_stride;
  int64_t step;
} NAME (Strip);

GT_INLINE
NAME (Strip) NAME (strip_of) (const GtScoreTile *tile)
{
  return tile->is_transposed ? (NAME (Strip)){ WIDTH, 1, sizeof (T), tile->grid.row_stride }
                             : (NAME (Strip)){ 1, WIDTH, tile->grid.row_stride, GT_VECTOR_SIZE };
}

GT_INLINE VECTOR
NAME (load_for_queries) (const double *from, bool is_transposed)
{
  return is_transposed ? NAME (load_doubles) (from) : SPLAT ((T) *from);
}

/* @slopes has the strides of @scores. */
static void
NAME (differentiate) (const GtScoreTile *scores,
                      const GtGrid *slopes,
                      const double *tops,
                      const double *inverse_totals,
                      const double *means,
                      int headroom)
{
  const GtScoreTile tile = *scores;
  const NAME (Strip) strip = NAME (strip_of) (scores);
  char *const of_slopes = slopes->data;

  for (int64_t query = 0; query < tile.n_queries; query += strip.n_queries)
    {
      const VECTOR top = NAME (load_for_queries) (tops + query, tile.is_transposed);
      const VECTOR inverse = NAME (load_for_queries) (inverse_totals + query, tile.is_transposed);
      const VECTOR mean = NAME (load_for_queries) (means + query, tile.is_transposed);
      int64_t offset = query * strip.query_stride;

      for (int64_t key = 0; key < tile.n_keys; key += strip.n_keys, offset += strip.step)
        {
          VECTOR probability =
              NAME (weight) (AT (tile.grid.data + offset, 0), top, headroom) * inverse;

          AT (tile.grid.data + offset, 0) = probability;
          AT (of_slopes + offset, 0) = (AT (of_slopes + offset, 0) - mean) * probability;
        }
    }
}

static void
NAME (hide_later) (const GtScoreTile *scores, const double *last_keys)
{
  const GtScoreTile tile = *scores;
  const NAME (Strip) strip = NAME (strip_of) (scores);
  VECTOR first_keys = { 0 };

  for (int lane = 0; lane < strip.n_keys; lane++)
    first_keys[lane] = (T) lane;
  for (int64_t query = 0; query < tile.n_queries; query += strip.n_queries)
    {
      const VECTOR last = NAME (load_for_queries) (last_keys + query, tile.is_transposed);
      int64_t offset = query * strip.query_stride;
      VECTOR keys = first_keys;

      for (int64_t key = 0; key < tile.n_keys; key += strip.n_keys, offset += strip.step)
        {
          AT (tile.grid.data + offset, 0) =
              NAME (choose) (keys > last, SPLAT ((T) -INFINITY), AT (tile.grid.data + offset, 0));
          keys += (T) strip.n_keys;
        }
    }
}
