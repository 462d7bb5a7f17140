/* The kernels of resizing, for one type. */

GT_INLINE void
NAME (blend_row) (
    T *restrict to, GtGrid from, const double *weights, const int64_t n_rows, int64_t n)
{
  const T first_weight = (T) weights[0];

  for (int64_t i = 0; i < n && n < WIDTH; i++)
    {
      to[i] = first_weight * GT_ROW (T, &from, 0)[i];
      for (int64_t row = 1; row < n_rows; row++)
        to[i] += (T) weights[row] * GT_ROW (T, &from, row)[i];
    }
  /* The last vector overlaps the one before. */
  for (int64_t next = 0; next < n && n >= WIDTH; next += WIDTH)
    {
      int64_t i = next < n - WIDTH ? next : n - WIDTH;
      VECTOR sum = first_weight * AT (GT_ROW (T, &from, 0) + i, 0);

      for (int64_t row = 1; row < n_rows; row++)
        sum += (T) weights[row] * AT (GT_ROW (T, &from, row) + i, 0);
      AT (to + i, 0) = sum;
    }
}

static void
NAME (blend) (const GtGrid *to,
              const GtGrid *from,
              int64_t origin,
              const GtBlend *blends,
              int64_t n_blends,
              int64_t n_columns)
{
  for (int64_t i = 0; i < n_blends; i++)
    {
      const GtBlend blend = blends[i];
      GtGrid rows = gt_grid_at (from, blend.n_rows > 0 ? blend.first - origin : 0, 0);
      T *row = GT_ROW (T, to, i);

      /* Copies of a constant number of weights stay in registers. */
      if (blend.n_rows == 0)
        memset (row, 0, n_columns * sizeof *row);
      else if (blend.n_rows == 2)
        NAME (blend_row)
      (row, rows, (const double[]){ blend.weights[0], blend.weights[1] }, 2, n_columns);
      else if (blend.n_rows == 4)
          NAME (blend_row) (row, rows,
                            (const double[]){ blend.weights[0], blend.weights[1], blend.weights[2],
                                              blend.weights[3] },
                            4, n_columns);
      else NAME (blend_row) (row, rows, blend.weights, blend.n_rows, n_columns);
    }
}

#if IS_AVX

/* Picks 32-bit words from @x. */
GT_INLINE VECTOR
NAME (permute_one) (VECTOR x, GtWords indices)
{
#if IS_AVX512
  return (VECTOR) _mm512_permutexvar_ps ((__m512i) indices, (__m512) x);
#else
  return (VECTOR) _mm256_permutevar8x32_ps ((__m256) x, (__m256i) indices);
#endif
}

/* Picks 32-bit words from @low and then @high. */
GT_INLINE VECTOR
NAME (permute) (VECTOR low, VECTOR high, GtWords indices)
{
#if GT_VECTOR_SIZE == 64
  return (VECTOR) _mm512_permutex2var_ps ((__m512) low, (__m512i) indices, (__m512) high);
#else
  return NAME (choose) ((MASK) (indices > 7), NAME (permute_one) (high, indices),
                        NAME (permute_one) (low, indices));
#endif
}

#define WIDE 3

/* One vector of blends, with a lane for each. */
typedef struct
{
  GtWords indices;
  VECTOR weights[GT_MAX_PERMUTED];
  /* -0, to which adding a number gives that number, or 0 for a blend of nothing. */
  VECTOR start;
  int64_t first;
  /* If no blend has more than two weights, the vectors that hold all that they read: 1 or 2. Otherwise,
   * or if that takes more, WIDE. */
  int span;
} NAME (Blends);
#define BLENDS NAME (Blends)

_Static_assert(sizeof (BLENDS) <= GT_LISTED_BLENDS_SIZE, "");

static void
NAME (list_blends) (void *table, const GtBlend *blends, int64_t n_blends)
{
  for (int64_t i = 0; i < n_blends; i++)
    {
      BLENDS *some = (BLENDS *) table + i / WIDTH;
      const int64_t lane = i % WIDTH;
      int64_t span;

      if (lane == 0)
        *some = (BLENDS){ .first = blends[i].first, .span = 1 };
      FOR_UNROLLED (word, BITS / 32)
        some->indices[lane * (BITS / 32) + word] =
            (int32_t) (blends[i].first - some->first) * (BITS / 32) + word;
      FOR_UNROLLED (k, GT_MAX_PERMUTED)
        some->weights[k][lane] = (T) (k < blends[i].n_rows ? blends[i].weights[k] : -0.0);
      some->start[lane] = (T) (blends[i].n_rows > 0 ? -0.0 : 0);
      span = blends[i].n_rows > 2 ? WIDE : (blends[i].first + 1 - some->first) / WIDTH + 1;
      if (span > some->span)
        some->span = span < WIDE ? (int) span : WIDE;
    }
}

/* Makes @n columns of @to. */
GT_INLINE void
NAME (blend_vector) (GtGrid to,
                     int64_t n,
                     GtGrid from,
                     int64_t n_columns,
                     int64_t n_rows,
                     const BLENDS self,
                     const int span)
{
  const bool is_narrow = span < WIDE;
  const int n_weights = is_narrow ? 2 : GT_MAX_PERMUTED;
  RANGE ranges[GT_MAX_PERMUTED][2];

  FOR_UNROLLED (k, n_weights)
    FOR_UNROLLED (half, 2)
      ranges[k][half] = NAME (lanes_within) (self.first + k + half * WIDTH, n_columns);
  for (int64_t row = 0; row < n_rows; row++)
    {
      VECTOR sum = self.start;

      FOR_UNROLLED (k, n_weights)
        {
          const int shift = is_narrow ? 0 : k;
          const char *run = gt_offset_address (GT_ROW (T, &from, row),
                                               (self.first + shift) * (int64_t) sizeof (T));
          VECTOR low = NAME (load_range) (run, ranges[shift][0], (VECTOR){ 0 });
          VECTOR high = span == 1 ? low
                                  : NAME (load_range) (gt_offset_address (run, GT_VECTOR_SIZE),
                                                       ranges[shift][1], (VECTOR){ 0 });
          GtWords indices = self.indices + (k - shift) * (BITS / 32);
          VECTOR pixels =
              span == 1 ? NAME (permute_one) (low, indices) : NAME (permute) (low, high, indices);

          /* A blend with fewer weights has -0 for the rest, and must not meet a NaN or an infinity. */
          sum += self.weights[k] * (VECTOR) ((MASK) pixels & ((MASK) self.weights[k] >= 0));
        }
      NAME (store_first) (GT_ROW (T, &to, row), sum, n);
    }
}

static void
NAME (blend_across) (const GtGrid *to,
                     const GtGrid *from,
                     const void *table,
                     int64_t n_blends,
                     int64_t n_rows,
                     int64_t n_columns)
{
  const BLENDS *some = table;

  for (int64_t left = 0; left < n_blends; left += WIDTH, some++)
    {
      const int64_t n = n_blends - left < WIDTH ? n_blends - left : WIDTH;
      const GtGrid columns = gt_grid_at (to, 0, left);

      if (some->span == 1)
        NAME (blend_vector) (columns, n, *from, n_columns, n_rows, *some, 1);
      else if (some->span == 2)
        NAME (blend_vector) (columns, n, *from, n_columns, n_rows, *some, 2);
      else
        NAME (blend_vector) (columns, n, *from, n_columns, n_rows, *some, WIDE);
    }
}

#endif
