/* Moving, masking and checking the rows that attention works on. */

GT_INLINE void
NAME (blend_vector) (T *to, VECTOR from, const GtTileBlend blend)
{
  switch (blend)
    {
    case GT_BLEND_COPY:
      AT (to, 0) = from;
      break;
    case GT_BLEND_ADD:
      AT (to, 0) += from;
      break;
    case GT_BLEND_MULTIPLY:
      AT (to, 0) *= from;
      break;
    default:
      AT (to, 0) = NAME (choose) (from == (T) -INFINITY, from, AT (to, 0));
    }
}

GT_INLINE void
NAME (blend_as) (
    GtGrid to, GtGrid from, int64_t n_rows, int64_t n, bool transposes, const GtTileBlend blend)
{
  if (!transposes)
    for (int64_t row = 0; row < n_rows; row++)
      for (int64_t i = 0; i < n; i += WIDTH)
        NAME (blend_vector) (GT_ROW (T, &to, row) + i, AT (GT_ROW (T, &from, row) + i, 0), blend);
  else if (from.row_stride == 0)
    for (int64_t row = 0; row < n_rows; row++)
      {
        const VECTOR copies = SPLAT (GT_ROW (T, &from, 0)[row]);

        for (int64_t i = 0; i < n; i += WIDTH)
          NAME (blend_vector) (GT_ROW (T, &to, row) + i, copies, blend);
      }
  else
    for (int64_t column = 0; column < n; column += WIDTH)
      for (int64_t row = 0; row < n_rows; row += WIDTH)
        {
          const GtGrid source = gt_grid_at (&from, column, row);
          const GtGrid target = gt_grid_at (&to, row, column);
          VECTOR square[WIDTH];

          FOR_LANES (i, WIDTH)
            square[i] = AT (GT_ROW (T, &source, i), 0);
          NAME (transpose) (square);
          FOR_LANES (i, WIDTH)
            NAME (blend_vector) (GT_ROW (T, &target, i), square[i], blend);
        }
}

static void
NAME (blend) (const GtGrid *to,
              const GtGrid *from,
              int64_t n_rows,
              int64_t n,
              GtTileBlend blend,
              bool transposes)
{
  if (blend == GT_BLEND_COPY)
    NAME (blend_as) (*to, *from, n_rows, n, transposes, GT_BLEND_COPY);
  else if (blend == GT_BLEND_ADD)
    NAME (blend_as) (*to, *from, n_rows, n, transposes, GT_BLEND_ADD);
  else if (blend == GT_BLEND_MULTIPLY)
    NAME (blend_as) (*to, *from, n_rows, n, transposes, GT_BLEND_MULTIPLY);
  else
    NAME (blend_as) (*to, *from, n_rows, n, transposes, GT_BLEND_HIDE);
}

static void
NAME (scale_rows) (const GtGrid *to,
                   const GtGrid *from,
                   int64_t n_rows,
                   int64_t n,
                   const double *factors,
                   double factor,
                   GtRowsMode mode)
{
  const GtGrid targets = *to;
  const GtGrid sources = *from;
  const int64_t rest = n % WIDTH;
  const int64_t whole = n - rest;
  const MASK is_inside = NAME (first_lanes) (rest);

  for (int64_t row = 0; row < n_rows; row++)
    {
      const VECTOR scale = SPLAT ((T) (factors != NULL ? factors[row] : factor));
      const T *source = GT_ROW (T, &sources, row);
      T *target = GT_ROW (T, &targets, row);
      VECTOR part;

      if (mode == GT_ROWS_ADD)
        for (int64_t i = 0; i < whole; i += WIDTH)
          AT (target + i, 0) += AT (source + i, 0) * scale;
      else
        for (int64_t i = 0; i < whole; i += WIDTH)
          AT (target + i, 0) = AT (source + i, 0) * scale;
      if (rest == 0)
        continue;

      part = NAME (load_first) (source + whole, rest) * scale;
      if (mode == GT_ROWS_ADD)
        part += NAME (load_first) (target + whole, rest);
      if (mode == GT_ROWS_PAD)
        AT (target + whole, 0) = (VECTOR) ((MASK) part & is_inside);
      else
        NAME (store_first) (target + whole, part, rest);
    }
}

/* As integers, magnitudes keep their order, with NaN last. One below the limit leaves a negative
 * difference from it. */
static bool
NAME (is_moderate) (const GtGrid *rows, int64_t n_rows, int64_t n)
{
  const MASK limit = (MASK) SPLAT ((T) (BITS == 32 ? 0x1p48 : 0x1p480));
  const MASK sign = (MASK) SPLAT ((T) -0.0);
  const int64_t rest = n % WIDTH;
  MASK are_below = sign;

  for (int64_t row = 0; row < n_rows; row++)
    {
      const T *from = GT_ROW (T, rows, row);

      for (int64_t i = 0; i < n / WIDTH; i++)
        are_below &= ((MASK) AT (from, i) & ~sign) - limit;
      if (rest > 0)
        are_below &= ((MASK) NAME (load_first) (from + n - rest, rest) & ~sign) - limit;
    }
  return !NAME (any_lane) (are_below ^ sign);
}

/* The rows can be read up to the end of their last vector. */
static GtMaskEffect
NAME (survey_biases) (const GtGrid *biases, int64_t n_rows, int64_t n)
{
  const MASK hidden = (MASK) SPLAT ((T) -INFINITY);
  const MASK is_inside = NAME (first_lanes) (n % WIDTH);
  const T first = *GT_ROW (T, biases, 0);
  const MASK expected = first == 0 ? (MASK){ 0 } : hidden;
  const MASK compared = first == 0 ? ~(MASK) SPLAT ((T) -0.0) : ~(MASK){ 0 };
  MASK differences = { 0 };

  for (int64_t row = 0; row < n_rows; row++)
    {
      for (int64_t i = 0; i < n / WIDTH; i++)
        differences |= (MASK) AT (GT_ROW (T, biases, row), i) ^ expected;
      if (n % WIDTH > 0)
        differences |= ((MASK) AT (GT_ROW (T, biases, row), n / WIDTH) ^ expected) & is_inside;
      if ((row == 0 || row == n_rows - 1) && NAME (any_lane) (differences & compared))
        return GT_MASK_MIXED;
    }
  return first == 0 ? GT_MASK_CHANGES_NONE : GT_MASK_HIDES_ALL;
}

static void
NAME (flags_to_biases) (const GtGrid *biases, const GtGrid *flags, int64_t n_rows, int64_t n)
{
  const GtGrid to = *biases;
  const GtGrid from = *flags;

  for (int64_t row = 0; row < n_rows; row++)
    {
      T *restrict out = GT_ROW (T, &to, row);
      const uint8_t *restrict in = GT_ROW (uint8_t, &from, row);

      /* With a constant count, the loop needs no checks and no tail. */
      if (n == GT_BLOCK_KEYS)
        for (int i = 0; i < GT_BLOCK_KEYS; i++)
          out[i] = in[i] != 0 ? 0 : (T) -INFINITY;
      else
        for (int64_t i = 0; i < n; i++)
          out[i] = in[i] != 0 ? 0 : (T) -INFINITY;
    }
}

static void
NAME (words_to_factors) (
    void *factors, const uint32_t *words, int64_t n, int32_t threshold, double factor)
{
  const T kept = (T) factor;
  T *restrict out = factors;

  for (int64_t i = 0; i < n; i++)
    out[i] = (int32_t) (words[i] >> 8) >= threshold ? kept : 0;
}
