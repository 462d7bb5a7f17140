/* Products of f32 that all fit bf16 (bf16-pairs.h). The earlier term of a pair is its high half, so the
 * results are the same. */

/* The @rows are still of bf16, so this has only to exchange neighbours. */
static bool
pair_bf16_a (const GtGrid *pairs, const GtGrid *rows, int64_t n_rows, int64_t depth)
{
  typedef uint16_t Halves __attribute__ ((vector_size (GT_VECTOR_SIZE)));
  const GtGrid from = *rows;
  const GtGrid to = *pairs;
  Halves misfits = { 0 };

  for (int64_t row = 0; row < n_rows; row++)
    for (int64_t k = 0; k < depth; k += 2 * WIDTH)
      {
        const char *run = gt_grid_at (&from, row, 0).data + 2 * k;
        const int64_t n = depth - k < 2 * WIDTH ? depth - k : 2 * WIDTH;
        GtPairs bits = (GtPairs) (n == 2 * WIDTH ? load_bf16 (run, 0) : load_first_bf16 (run, n));
        Halves magnitudes = (Halves) bits & 0x7fff;

        misfits |=
            (Halves) (magnitudes - LEAST_PAIRED_BF16 >= 0x7f80 - LEAST_PAIRED_BF16) & magnitudes;
        NAME (store_first)
        (GT_ROW (T, &to, row) + k / 2, (VECTOR) (bits << 16 | bits >> 16), (n + 1) / 2);
      }
  return !gt_has_misfits ((GtPairs) misfits);
}

static bool
pair_bf16_b (void *pairs, const void *panels, int64_t depth, int64_t n)
{
  const GtPairs *from = panels;
  GtPairs *to = pairs;
  GtPairs misfits = { 0 };

  for (int64_t left = 0; left < n; left += PANEL_WIDTH, from += depth * PANEL_VECTORS)
    for (int64_t k = 0; k < depth; k += 2)
      for (int i = 0; i < PANEL_VECTORS; i++)
        {
          GtPairs high = from[k * PANEL_VECTORS + i];
          GtPairs low = { 0 };

          if (k + 1 < depth)
            low = from[(k + 1) * PANEL_VECTORS + i];
          misfits |= gt_find_bf16_misfits (high) | gt_find_bf16_misfits (low);
          *to++ = high | low >> 16;
        }
  return !gt_has_misfits (misfits);
}

static void
panel_of_bf16_pairs (const GtProduct *product, const GtSeries *series)
{
  NAME (any_panel) (product, series, true);
}
