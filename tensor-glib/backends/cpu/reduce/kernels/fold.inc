/* A reducer that combines elements two at a time, in any order. It folds a block in SIMD vectors, to
 * one partial result for each row or column, and then deposits those in the states.
 *
 * For example, the sum of f16 reads its elements as vectors of f32, adds up a block in f32, and adds
 * the blocks' sums in f64. The includer defines
 *
 *   FOLD         the reducer's name
 *   PARTIAL      the type in which a block is combined, and PARTIAL_TYPE its GtType
 *   VECTOR       a vector of those, or of their parts if they are complex
 *   IDENTITY     the result for no elements
 *   COMBINE      what is done with two vectors
 *
 * and may define
 *
 *   LOAD         how to read a vector, if elements are converted
 *   PREPARE      what is done to a vector before it is combined
 *   READ_FOUR    a faster way to read and combine four vectors of one row
 *   IDENTITIES   the vector of identities, if its lanes differ
 *   TOTAL        the type in which blocks are combined, if that is wider
 *   ACCUMULATE   what is done with two of those, if COMBINE takes only vectors
 *   COMPENSATED  whether the rounding errors of adding blocks are kept in the extras
 *   BEATS        the operator that a new extreme satisfies, to get a reducer of positions too
 *   OWN_STATES   if it wants only the functions that fold a block
 */

#ifndef LOAD
#define LOAD(from) ((VECTOR) load_bits (from))
#endif
#ifndef PREPARE
#define PREPARE(x) (x)
#endif
#ifndef IDENTITIES
#define IDENTITIES ((VECTOR){ 0 } + (__typeof__ ((VECTOR){ 0 }[0])) (IDENTITY))
#endif
#ifndef TOTAL
#define TOTAL PARTIAL
#endif
#ifndef ACCUMULATE
#define ACCUMULATE COMBINE
#endif
#ifndef COMPENSATED
#define COMPENSATED false
#endif

/* The elements in a vector. */
#define WIDTH ((int64_t) (GT_VECTOR_SIZE / sizeof (PARTIAL)))

GT_INLINE VECTOR
OF_FOLD (read) (const T *from)
{
  const VECTOR x = (VECTOR) LOAD (from);

  return PREPARE (x);
}

/* The mask of the first @n elements of a vector. */
GT_INLINE Bits
OF_FOLD (first_lanes) (int64_t n)
{
  return first_bytes (n * (int64_t) sizeof (PARTIAL));
}

/* The end of a row of @n elements is read as one more vector. That overlaps the one before, or if the
 * row is narrower than a vector, goes past its end. This is the mask of the lanes that count. */
GT_INLINE Bits
OF_FOLD (end_lanes) (int64_t n)
{
  return n < WIDTH ? OF_FOLD (first_lanes) (n) : ~OF_FOLD (first_lanes) (WIDTH - (n & (WIDTH - 1)));
}

/* Reads and combines four vectors that lie @gap bytes apart. */
GT_INLINE VECTOR
OF_FOLD (read_four) (const T *from, int64_t gap)
{
  const GtGrid rows = { (char *) from, gap, sizeof (T) };

  return COMBINE (COMBINE (OF_FOLD (read) (ROW (&rows, 0)), OF_FOLD (read) (ROW (&rows, 1))),
                  COMBINE (OF_FOLD (read) (ROW (&rows, 2)), OF_FOLD (read) (ROW (&rows, 3))));
}

#include "backends/cpu/reduce/kernels/fold-columns.inc"
#include "backends/cpu/reduce/kernels/fold-rows.inc"

#ifndef OWN_STATES

GT_INLINE void
OF_FOLD (deposit) (GtStates states, int64_t i, TOTAL value)
{
  TOTAL before = ((TOTAL *) states.values)[i];
  TOTAL after = ACCUMULATE (before, value);

  ((TOTAL *) states.values)[i] = after;
  if (COMPENSATED)
    ((TOTAL *) states.extras)[i] +=
        (before - (after - (after - before))) + (value - (after - before));
}

static __attribute__ ((noinline)) void
OF_FOLD (deposit_each) (GtStates states, int64_t first, const void *partials, int64_t n)
{
  GT_INDEPENDENT
  for (int64_t i = 0; i < n; i++)
    OF_FOLD (deposit) (states, first + i, (TOTAL) ((const PARTIAL *) partials)[i]);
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
  const Steps steps = { OF_FOLD (rows), OF_FOLD (deposit_each), sizeof (T), sizeof (PARTIAL) };

  take_rows_in_steps (&steps, states, block, n_rows, n_columns);
}

static void
OF_FOLD (take_columns) (
    GtStates states, const GtGrid *block, int64_t n_rows, int64_t n_columns, int64_t n_seen)
{
  _Alignas(64) PARTIAL partials[COLUMNS_ROOM];

  OF_FOLD (columns) (partials, block, n_rows, n_columns);
  OF_FOLD (deposit_each) (states, 0, partials, n_columns);
}

static void
OF_FOLD (merge) (GtStates states, GtStates later, int64_t n, int64_t n_seen, int64_t n_later)
{
  if (sizeof (TOTAL) == sizeof (PARTIAL))
    OF_FOLD (deposit_each) (states, 0, later.values, n);
  GT_INDEPENDENT
  for (int64_t i = 0; i < n; i++)
    if (sizeof (TOTAL) != sizeof (PARTIAL))
      OF_FOLD (deposit) (states, i, ((TOTAL *) later.values)[i]);
    else if (COMPENSATED)
      ((TOTAL *) states.extras)[i] += ((TOTAL *) later.extras)[i];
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

SETS_UP GtReducer
OF_FOLD (reducer) (GtType result)
{
  return (GtReducer){ .result = result,
                      .takes_tall_blocks = true,
                      .start = OF_FOLD (start),
                      .take_rows = OF_FOLD (take_rows),
                      .take_columns = OF_FOLD (take_columns),
                      .merge = OF_FOLD (merge),
                      .finish = OF_FOLD (finish),
                      .folded = PARTIAL_TYPE,
                      .fold_rows = OF_FOLD (rows),
                      .fold_columns = OF_FOLD (columns) };
}

#endif

#ifdef BEATS
#include "backends/cpu/reduce/kernels/position.inc"
#endif

#undef FOLD
#undef PARTIAL
#undef PARTIAL_TYPE
#undef VECTOR
#undef IDENTITY
#undef COMBINE
#undef LOAD
#undef PREPARE
#undef READ_FOUR
#undef IDENTITIES
#undef TOTAL
#undef ACCUMULATE
#undef COMPENSATED
#undef BEATS
#undef OWN_STATES
