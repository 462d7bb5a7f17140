/* A reducer that combines elements two at a time. The includer defines
 *
 *   FOLD         its name
 *   IDENTITY     the result for no elements
 *   COMBINE      what it does with two values
 *
 * and may define
 *
 *   PARTIAL      the type in which a block is combined
 *   TOTAL        the type in which blocks are
 *   LIFT         what is combined for an element
 *   IN_LANES     whether a run is spread over lanes by hand, as the compiler won't do for floats
 *   KEEPS_ORDER  whether only neighbouring elements may be combined
 *   COMPENSATED  whether the rounding errors of adding blocks are kept in the extras
 */

#ifndef PARTIAL
#define PARTIAL T
#define TOTAL T
#endif
#ifndef LIFT
#define LIFT NAME (gt_load)
#endif
#ifndef KEEPS_ORDER
#define KEEPS_ORDER false
#endif
#ifndef IN_LANES
/* Without an instruction for it, one 64-bit extreme takes several cycles, which lanes overlap. */
#define IN_LANES (!KEEPS_ORDER && (KIND & GT_INEXACT || BITS == 64))
#endif
#ifndef COMPENSATED
#define COMPENSATED false
#endif

#define N_LANES ((int) (256 / sizeof (PARTIAL)))
#define N_FEW_LANES (N_LANES / 8)

GT_INLINE void
OF_FOLD (spread) (PARTIAL *lanes, int n_lanes, const T **run, int64_t *n)
{
  for (; *n >= n_lanes; *run += n_lanes, *n -= n_lanes)
#pragma GCC unroll 8
    for (int first = 0; first < n_lanes; first += N_FEW_LANES)
#pragma GCC unroll 1
      for (int i = first; i < first + N_FEW_LANES; i++)
        lanes[i] = COMBINE (lanes[i], (PARTIAL) LIFT ((*run)[i]));
}

GT_INLINE void
OF_FOLD (narrow) (PARTIAL *lanes, int from, int to)
{
#pragma GCC unroll 4
  for (int half = from / 2; half >= to; half /= 2)
#pragma GCC unroll 1
    for (int i = 0; i < half; i++)
      lanes[i] = COMBINE (lanes[i], lanes[i + half]);
}

GT_INLINE PARTIAL
OF_FOLD (run) (const T *run, int64_t n)
{
  PARTIAL result = IDENTITY;

  if (IN_LANES && n >= N_FEW_LANES)
    {
      PARTIAL lanes[N_LANES];

      for (int i = 0; i < N_LANES; i++)
        lanes[i] = IDENTITY;
      if (n >= N_LANES)
        {
          OF_FOLD (spread) (lanes, N_LANES, &run, &n);
          OF_FOLD (narrow) (lanes, N_LANES, N_FEW_LANES);
        }
      OF_FOLD (spread) (lanes, N_FEW_LANES, &run, &n);
      OF_FOLD (narrow) (lanes, N_FEW_LANES, 1);
      result = lanes[0];
    }
  for (int64_t i = 0; i < n; i++)
    result = COMBINE (result, (PARTIAL) LIFT (run[i]));
  return result;
}

GT_INLINE void
OF_FOLD (deposit) (GtStates states, int64_t i, TOTAL value)
{
  TOTAL before = ((TOTAL *) states.values)[i];
  TOTAL after = COMBINE (before, value);

  ((TOTAL *) states.values)[i] = after;
  if (COMPENSATED)
    ((TOTAL *) states.extras)[i] +=
        (before - (after - (after - before))) + (value - (after - before));
}

static void
OF_FOLD (start) (GtStates states, int64_t n)
{
  for (int64_t i = 0; i < n; i++)
    ((TOTAL *) states.values)[i] = IDENTITY;
  if (COMPENSATED)
    memset (states.extras, 0, n * sizeof (TOTAL));
}

static void
OF_FOLD (take_rows) (
    GtStates states, const GtGrid *block, int64_t n_rows, int64_t n_columns, int64_t n_seen)
{
  for (int64_t row = 0; row < n_rows; row++)
    OF_FOLD (deposit) (states, row, OF_FOLD (run) (ROW (block, row), n_columns));
}

static void
OF_FOLD (take_columns) (
    GtStates states, const GtGrid *block, int64_t n_rows, int64_t n_columns, int64_t n_seen)
{
  _Alignas(64) PARTIAL partials[GT_REDUCE_WIDTH (sizeof (T))];
  /* A tall block is read as lines of several rows each. */
  const int shift = KEEPS_ORDER ? 0 : count_doublings (GT_REDUCE_HEIGHT, n_rows);
  const GtGrid lines = { block->data, block->row_stride * (1 << shift), sizeof (T) };
  const int64_t n_fours = (n_rows >> shift) / 4;
  /* Memory serves four distant streams faster than four that keep starting anew. */
  const int64_t gap = KEEPS_ORDER ? 1 : n_fours;
  int64_t width = n_columns << shift;

  for (int64_t i = 0; i < width; i++)
    partials[i] = IDENTITY;
  for (int64_t four = 0; four < n_fours; four++)
    {
      const int64_t line = KEEPS_ORDER ? 4 * four : four;
      const T *a = ROW (&lines, line);
      const T *b = ROW (&lines, line + gap);
      const T *c = ROW (&lines, line + 2 * gap);
      const T *d = ROW (&lines, line + 3 * gap);

      for (int64_t i = 0; i < width; i++)
        partials[i] =
            COMBINE (partials[i], COMBINE (COMBINE ((PARTIAL) LIFT (a[i]), (PARTIAL) LIFT (b[i])),
                                           COMBINE ((PARTIAL) LIFT (c[i]), (PARTIAL) LIFT (d[i]))));
    }
  for (int64_t row = 4 * n_fours << shift; row < n_rows; row += 1 << shift)
    {
      const int64_t n = (n_rows - row) * n_columns < width ? (n_rows - row) * n_columns : width;
      const T *a = ROW (block, row);

      for (int64_t i = 0; i < n; i++)
        partials[i] = COMBINE (partials[i], (PARTIAL) LIFT (a[i]));
    }
  while (width > n_columns)
    {
      width /= 2;
      GT_INDEPENDENT
      for (int64_t i = 0; i < width; i++)
        partials[i] = COMBINE (partials[i], partials[i + width]);
    }

  GT_INDEPENDENT
  for (int64_t i = 0; i < n_columns; i++)
    OF_FOLD (deposit) (states, i, partials[i]);
}

static void
OF_FOLD (merge) (GtStates states, GtStates later, int64_t n, int64_t n_seen, int64_t n_later)
{
  for (int64_t i = 0; i < n; i++)
    {
      OF_FOLD (deposit) (states, i, ((TOTAL *) later.values)[i]);
      if (COMPENSATED)
        ((TOTAL *) states.extras)[i] += ((TOTAL *) later.extras)[i];
    }
}

static void
OF_FOLD (finish) (GtStates states, int64_t n, int64_t n_seen)
{
  /* An infinite sum leaves NaN as its error. */
  for (int64_t i = 0; COMPENSATED && i < n * (int64_t) (sizeof (TOTAL) / sizeof (double)); i++)
    {
      double error = ((double *) states.extras)[i];

      ((double *) states.values)[i] += error == error ? error : 0;
    }
}

static GtReducer
OF_FOLD (reducer) (GtType result)
{
  return (GtReducer){ .result = result,
                      .start = OF_FOLD (start),
                      .take_rows = OF_FOLD (take_rows),
                      .take_columns = OF_FOLD (take_columns),
                      .merge = OF_FOLD (merge),
                      .finish = OF_FOLD (finish),
                      .takes_tall_blocks = !KEEPS_ORDER };
}

#undef FOLD
#undef IDENTITY
#undef COMBINE
#undef PARTIAL
#undef TOTAL
#undef LIFT
#undef KEEPS_ORDER
#undef IN_LANES
#undef COMPENSATED
