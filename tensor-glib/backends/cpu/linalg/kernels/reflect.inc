/* The kernels of Householder reflections, for one type. */

/* Adds the products of one vector of rows, @n of them, to the dots of the reflectors with the columns. */
GT_INLINE void
NAME (add_dots) (VECTOR dots[][GT_N_REFLECTORS],
                 const T *const *reflectors,
                 T *const *columns,
                 int64_t row,
                 int64_t n,
                 const int n_columns,
                 const bool is_whole)
{
  VECTOR v[GT_N_REFLECTORS];

  FOR_UNROLLED (k, GT_N_REFLECTORS)
    v[k] = NAME (load_some) (reflectors[k] + row, n, is_whole);
  FOR_UNROLLED (j, n_columns)
    {
      VECTOR x = NAME (load_some) (columns[j] + row, n, is_whole);

      SETTLE_VECTOR (x);
      FOR_UNROLLED (k, GT_N_REFLECTORS)
        dots[j][k] = NAME (VECTOR_MULADD) (v[k], x, dots[j][k]);
    }
}

GT_INLINE void
NAME (find_dots) (T totals[][GT_N_REFLECTORS],
                  const T *const *reflectors,
                  T *const *columns,
                  int64_t n_rows,
                  const int n_columns)
{
  VECTOR dots[PANEL_VECTORS][GT_N_REFLECTORS];
  int64_t row = 0;

  FOR_UNROLLED (j, n_columns)
    FOR_UNROLLED (k, GT_N_REFLECTORS)
      dots[j][k] = (VECTOR){ 0 };
  for (; row + WIDTH <= n_rows; row += WIDTH)
    NAME (add_dots) (dots, reflectors, columns, row, WIDTH, n_columns, true);
  if (row < n_rows)
    NAME (add_dots) (dots, reflectors, columns, row, n_rows - row, n_columns, false);
  FOR_UNROLLED (j, n_columns)
    FOR_UNROLLED (k, GT_N_REFLECTORS)
      totals[j][k] = NAME (sum_lanes) (dots[j][k]);
}

GT_INLINE void
NAME (add_reflectors) (T weights[][GT_N_REFLECTORS],
                       const T *const *reflectors,
                       T *const *columns,
                       int64_t row,
                       int64_t n,
                       const int n_columns,
                       const bool is_whole)
{
  VECTOR v[GT_N_REFLECTORS];
  VECTOR x[PANEL_VECTORS];

  FOR_UNROLLED (k, GT_N_REFLECTORS)
    v[k] = NAME (load_some) (reflectors[k] + row, n, is_whole);
  FOR_UNROLLED (j, n_columns)
    {
      x[j] = NAME (load_some) (columns[j] + row, n, is_whole);
      FOR_UNROLLED (k, GT_N_REFLECTORS)
        x[j] = NAME (VECTOR_MULADD) (v[k], SPLAT (weights[j][k]), x[j]);
    }
  FOR_UNROLLED (j, n_columns)
    NAME (store_some) (columns[j] + row, x[j], n, is_whole);
}

/* The dots of a column with all the reflectors are taken in one pass. Each is then corrected for the
 * reflections before it, by the reflectors' @overlaps with one another. */
GT_INLINE void
NAME (reflect_columns) (const T *const *reflectors,
                        const T *scales,
                        T overlaps[][GT_N_REFLECTORS],
                        GtColumns x,
                        int64_t first,
                        const int n_columns)
{
  T weights[PANEL_VECTORS][GT_N_REFLECTORS];
  T *columns[PANEL_VECTORS];
  int64_t row = 0;

  FOR_UNROLLED (j, n_columns)
    columns[j] = COLUMN (&x, first + j);
  NAME (find_dots) (weights, reflectors, columns, x.n_rows, n_columns);
  FOR_UNROLLED (j, n_columns)
    FOR_UNROLLED (k, GT_N_REFLECTORS)
      {
        FOR_UNROLLED (i, k)
          weights[j][k] = NAME (GT_MULADD) (overlaps[i][k], weights[j][i], weights[j][k]);
        weights[j][k] *= -scales[k];
      }
  for (; row + WIDTH <= x.n_rows; row += WIDTH)
    NAME (add_reflectors) (weights, reflectors, columns, row, WIDTH, n_columns, true);
  if (row < x.n_rows)
    NAME (add_reflectors) (weights, reflectors, columns, row, x.n_rows - row, n_columns, false);
}

static void
NAME (reflect) (const GtReflections *reflections, const GtColumns *x)
{
  const T *reflectors[GT_N_REFLECTORS];
  T scales[GT_N_REFLECTORS];
  T overlaps[GT_N_REFLECTORS][GT_N_REFLECTORS];
  int64_t j = 0;

  FOR_UNROLLED (k, GT_N_REFLECTORS)
    {
      reflectors[k] = reflections->vectors[k];
      scales[k] = (T) reflections->scales[k];
    }
  for (int k = 0; k < GT_N_REFLECTORS - 1; k++)
    NAME (find_dots)
  (&overlaps[k], reflectors, (T *const *) &reflections->vectors[k], x->n_rows, 1);
  for (; j + PANEL_VECTORS <= x->n_columns; j += PANEL_VECTORS)
    NAME (reflect_columns) (reflectors, scales, overlaps, *x, j, PANEL_VECTORS);
  for (; j < x->n_columns; j++)
    NAME (reflect_columns) (reflectors, scales, overlaps, *x, j, 1);
}

GT_INLINE void
NAME (update_rows) (GtColumns a,
                    const T *const down[2],
                    T across[][2],
                    const T *weights,
                    VECTOR *totals,
                    int64_t row,
                    const int n_columns,
                    const bool is_whole)
{
  const int64_t n = a.n_rows - row;
  const VECTOR from[2] = { NAME (load_some) (down[0] + row, n, is_whole),
                           NAME (load_some) (down[1] + row, n, is_whole) };
  const VECTOR weight = NAME (load_some) (weights + row, n, is_whole);
  VECTOR x[4];

  FOR_UNROLLED (j, n_columns)
    {
      x[j] = NAME (load_some) (COLUMN (&a, j) + row, n, is_whole);
      x[j] = NAME (VECTOR_MULADD) (SPLAT (across[j][0]), from[0], x[j]);
      x[j] = NAME (VECTOR_MULADD) (SPLAT (across[j][1]), from[1], x[j]);
      totals[j] = NAME (VECTOR_MULADD) (x[j], weight, totals[j]);
    }
  FOR_UNROLLED (j, n_columns)
    NAME (store_some) (COLUMN (&a, j) + row, x[j], n, is_whole);
}

GT_INLINE void
NAME (update_columns) (GtColumns a,
                       const void *const columns[2],
                       const void *const rows[2],
                       const T *weights,
                       T *sums,
                       int64_t first,
                       const int n_columns)
{
  const T *const down[2] = { columns[0], columns[1] };
  VECTOR totals[4];
  T across[4][2];
  int64_t row = 0;

  a.data = COLUMN (&a, first);
  FOR_UNROLLED (j, n_columns)
    {
      totals[j] = (VECTOR){ 0 };
      for (int i = 0; i < 2; i++)
        across[j][i] = -((const T *) rows[i])[first + j];
    }
  for (; row + WIDTH <= a.n_rows; row += WIDTH)
    NAME (update_rows) (a, down, across, weights, totals, row, n_columns, true);
  if (row < a.n_rows)
    NAME (update_rows) (a, down, across, weights, totals, row, n_columns, false);
  FOR_UNROLLED (j, n_columns)
    sums[first + j] = NAME (sum_lanes) (totals[j]);
}

static void
NAME (update_and_weigh) (const GtColumns *a,
                         const void *const columns[2],
                         const void *const rows[2],
                         const void *weights,
                         void *sums)
{
  const int n_columns = PANEL_VECTORS == 4 ? 4 : 3;
  int64_t j = 0;

  for (; j + n_columns <= a->n_columns; j += n_columns)
    NAME (update_columns) (*a, columns, rows, weights, sums, j, n_columns);
  for (; j < a->n_columns; j++)
    NAME (update_columns) (*a, columns, rows, weights, sums, j, 1);
}
