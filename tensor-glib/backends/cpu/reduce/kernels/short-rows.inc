/* Sums, extremes and their positions for whole short rows, a group of WIDTH at a time. */

/* Rows that fit half a vector are read two to a vector. The sums are those of fold_group(). */
GT_INLINE VECTOR
NAME (fold_narrow_group) (GtReduction fold, GtGrid group, NAME (Tail) tail, VECTOR *nans)
{
  VECTOR x[WIDTH / 2];

  tail.mask = _mm256_permute2x128_si256 (tail.mask, tail.mask, 0);
#pragma GCC unroll 4
  for (int row = 0; row < WIDTH / 2; row++)
    x[row] = NAME (mask_tail) (
        fold,
        (VECTOR) load_squares (group.data + row * group.row_stride, WIDTH / 2 * group.row_stride),
        tail, nans);
  return NAME (combine) (fold, NAME (fold_halves) (fold, x), NAME (identity) (fold));
}

GT_INLINE VECTOR
NAME (fold_group) (GtReduction fold,
                   GtGrid group,
                   int64_t n_rows,
                   int64_t n_vectors,
                   NAME (Tail) tail,
                   VECTOR *nans)
{
  const T *rows[WIDTH];
  VECTOR x[WIDTH];

#pragma GCC unroll 8
  for (int row = 0; row < WIDTH; row++)
    {
      rows[row] = ROW (&group, row < n_rows ? row : 0);
      x[row] = NAME (load_tail) (fold, rows[row], tail, nans);
    }
#pragma GCC unroll 1
  for (int64_t i = 0; i < n_vectors; i++)
#pragma GCC unroll 8
    for (int row = 0; row < WIDTH; row++)
      x[row] = NAME (combine_new) (fold, x[row], ((const VECTOR *) rows[row])[i], nans);
  return NAME (fold_lanes) (fold, x);
}

/* Goes through a group column by column, and notes where each row's extreme first is. */
GT_INLINE VECTOR
NAME (search_group) (
    GtReduction fold, GtGrid group, int64_t n_columns, int64_t *positions, VECTOR *nans)
{
  VECTOR best = NAME (identity) (fold);
  __m256i found = { 0 };
  __m256i column = { 0 };

#pragma GCC unroll 1
  for (int64_t first = 0; first < n_columns; first += WIDTH / 2)
    {
      VECTOR x[WIDTH / 2];

      transpose_squares ((char *) x, sizeof *x, group.data + first * sizeof (T), group.row_stride,
                         sizeof (T));
#pragma GCC unroll 4
      for (int i = 0; i < WIDTH / 2; i++)
        {
          if (first + i == n_columns)
            break;
          found = _mm256_max_epi32 (
              found, column & (__m256i) (fold == GT_REDUCE_MIN ? x[i] < best : x[i] > best));
          best = NAME (combine_new) (fold, best, x[i], nans);
          column += BITS == 32 ? _mm256_set1_epi32 (1) : _mm256_set1_epi64x (1);
        }
    }
#if BITS == 32
  _mm256_storeu_si256 ((void *) (positions + 4),
                       _mm256_cvtepu32_epi64 (_mm256_extracti128_si256 (found, 1)));
  found = _mm256_cvtepu32_epi64 (_mm256_castsi256_si128 (found));
#endif
  _mm256_storeu_si256 ((void *) positions, found);
  return best;
}

/* How many rows make up whole groups with enough after them to read a vector past their ends. */
GT_INLINE int64_t
NAME (count_inner_rows) (int64_t row_stride, int64_t n_rows)
{
  int64_t n_inner = n_rows - (row_stride >= (int64_t) sizeof (VECTOR) ? 1 : WIDTH);

  return row_stride >= (int64_t) sizeof (T) && n_inner > 0 ? n_inner - n_inner % WIDTH : 0;
}

GT_INLINE bool
NAME (fold_short_rows) (GtReduction fold,
                        bool finds_position,
                        GtStates results,
                        GtGrid block,
                        int64_t n_rows,
                        int64_t n_columns)
{
  const int64_t n_inner = NAME (count_inner_rows) (block.row_stride, n_rows);
  const NAME (Tail) inner_tail = NAME (tail) (n_columns, true);
  T *values = finds_position ? results.extras : results.values;
  int64_t *positions = results.values;
  VECTOR nans = { 0 };
  int64_t first = 0;

  for (; finds_position && first < n_inner; first += WIDTH)
    *(VECTOR *) (values + first) = NAME (search_group) (fold, gt_grid_at (&block, first, 0),
                                                        n_columns, positions + first, &nans);
  for (; n_columns <= WIDTH / 2 && first < n_inner; first += WIDTH)
    *(VECTOR *) (values + first) =
        NAME (fold_narrow_group) (fold, gt_grid_at (&block, first, 0), inner_tail, &nans);
  for (; first < n_inner; first += WIDTH)
    *(VECTOR *) (values + first) = NAME (fold_group) (fold, gt_grid_at (&block, first, 0), WIDTH,
                                                      n_columns / WIDTH, inner_tail, &nans);

  for (; first < n_rows; first += WIDTH)
    {
      int64_t n = n_rows - first < WIDTH ? n_rows - first : WIDTH;
      VECTOR folded = NAME (fold_group) (fold, gt_grid_at (&block, first, 0), n, n_columns / WIDTH,
                                         NAME (tail) (n_columns, false), &nans);

      INTRINSIC (maskstore) (values + first, NAME (first_lanes) (n), folded);
    }
  if (INTRINSIC (movemask) (nans) != 0)
    return false;
  for (int64_t row = n_inner; finds_position && row < n_rows; row++)
    positions[row] = NAME (find_number) (ROW (&block, row), n_columns, values[row]);
  return true;
}

/* clang-format off */
#define DEFINE_SHORT_ROWS(name, fold, finds_position) \
  static bool NAME (name##_of_short_rows) (GtStates results, const GtGrid *block, int64_t n_rows, int64_t n_columns) \
  { \
    return NAME (fold_short_rows) (fold, finds_position, results, *block, n_rows, n_columns); \
  }
/* clang-format on */

DEFINE_SHORT_ROWS (sum, GT_REDUCE_SUM, false)
DEFINE_SHORT_ROWS (min, GT_REDUCE_MIN, false)
DEFINE_SHORT_ROWS (max, GT_REDUCE_MAX, false)
DEFINE_SHORT_ROWS (min_position, GT_REDUCE_MIN, true)
DEFINE_SHORT_ROWS (max_position, GT_REDUCE_MAX, true)

static bool
NAME (mean_of_short_rows) (GtStates results, const GtGrid *block, int64_t n_rows, int64_t n_columns)
{
  NAME (sum_of_short_rows) (results, block, n_rows, n_columns);
  for (int64_t row = 0; row < n_rows; row++)
    ((T *) results.values)[row] /= (T) n_columns;
  return true;
}
