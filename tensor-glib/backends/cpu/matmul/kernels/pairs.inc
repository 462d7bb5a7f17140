/* Products of 32-bit integers that all fit 16 bits with a sign. The results are the same. */

/* Adding this leaves no bit above the lowest 16 in a value that fits. */
#define HALF_RANGE 0x8000

static bool
pair_a (const GtGrid *pairs, const GtGrid *rows, int64_t n_rows, int64_t depth)
{
  typedef uint16_t Half __attribute__ ((may_alias));
  uint32_t bits = 0;

  for (int64_t row = 0; row < n_rows && bits <= UINT16_MAX; row++)
    {
      const uint32_t *restrict from = GT_ROW (uint32_t, rows, row);
      Half *restrict to = GT_ROW (Half, pairs, row);

      for (int64_t k = 0; k < depth; k++)
        {
          bits |= from[k] + HALF_RANGE;
          to[k] = (Half) from[k];
        }
      if (depth % 2 != 0)
        to[depth] = 0;
    }
  return bits <= UINT16_MAX;
}

static bool
pair_b (void *pairs, const void *panels, int64_t depth, int64_t n)
{
  const uint32_t *from = panels;
  uint32_t *to = pairs;

  for (int64_t left = 0; left < n; left += PANEL_WIDTH, from += depth * PANEL_WIDTH)
    {
      VECTOR bits = { 0 };

      for (int64_t k = 0; k < depth; k += 2, to += PANEL_WIDTH)
        for (int i = 0; i < PANEL_VECTORS; i++)
          {
            VECTOR low = AT (from + k * PANEL_WIDTH, i);
            VECTOR high = { 0 };

            if (k + 1 < depth)
              high = AT (from + (k + 1) * PANEL_WIDTH, i);
            bits |= (low + HALF_RANGE) | (high + HALF_RANGE);
            AT (to, i) = (low & UINT16_MAX) | high << 16;
          }
      if (NAME (sum_lanes) (bits >> 16) != 0)
        return false;
    }
  return true;
}

static void
panel_of_pairs (const GtProduct *product, const GtSeries *series)
{
  NAME (any_panel) (product, series, true);
}
