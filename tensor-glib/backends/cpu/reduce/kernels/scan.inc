/* The scans of one type. They compute in WIDE, or in vectors of it, and write OUT. */

#if KIND == GT_COMPLEX
#define WIDE double _Complex
#define OUT WIDE
#define TIMES gt_multiply_C128
#elif KIND == GT_REAL
#define WIDE double
#define OUT T
#define VECTOR Vector_F64
#define LOAD NAME (load_as_f64)
#else
#define WIDE uint64_t
#define OUT WIDE
#define TIMES MULTIPLY
/* Two integers are added or multiplied faster one by one. */
#if GT_VECTOR_SIZE > 16
#define VECTOR Vector_U64
#define LOAD NAME (load_as_u64)
#endif
#endif
#define WIDEN(element) ((WIDE) NAME (gt_load) (element))

#ifdef VECTOR
GT_INLINE void
NAME (store_totals) (OUT *to, VECTOR totals)
{
#if KIND == GT_REAL && BITS == 32
  store_as_floats (to, totals);
#else
  store_bits (to, (Bits) totals);
#endif
}
#endif

/* A restart moves exactly the last total into the base, so the running sum of numbers that aren't
 * negative never goes down. */
static void
NAME (scan_sum) (GtStates states,
                 const GtGrid *out,
                 const GtGrid *in,
                 int64_t n_steps,
                 int64_t n_lanes,
                 bool restarts)
{
  const GtGrid elements = *in;
  const GtGrid results = *out;
  WIDE *bases = states.values;
  WIDE *partials = states.extras;

  for (int64_t i = 0; i < n_lanes && restarts && (KIND & GT_INEXACT) != 0; i++)
    {
      bases[i] += partials[i];
      partials[i] = 0;
    }
  for (int64_t i = 0; n_lanes < FEW_LANES && i < n_lanes; i++)
    {
      const WIDE base = KIND & GT_INEXACT ? bases[i] : 0;
      WIDE partial = partials[i];

      for (int64_t step = 0; step < n_steps; step++)
        {
          partial += WIDEN (ROW (&elements, step)[i]);
          GT_ROW (OUT, &results, step)[i] = (OUT) (base + partial);
        }
      partials[i] = partial;
    }
  for (int64_t step = 0; n_lanes >= FEW_LANES && step < n_steps; step++)
    {
      const T *row = ROW (&elements, step);
      OUT *totals = GT_ROW (OUT, &results, step);
      int64_t i = 0;

#ifdef VECTOR
      for (; i + N_DOUBLES <= n_lanes; i += N_DOUBLES)
        {
          const VECTOR x = (VECTOR) load_bits (partials + i) + LOAD (row + i);

          store_bits (partials + i, (Bits) x);
          NAME (store_totals)
          (totals + i, KIND == GT_REAL ? (VECTOR) load_bits (bases + i) + x : x);
        }
#endif
      for (; i < n_lanes; i++)
        {
          SETTLE_SCALAR (i);
          partials[i] += WIDEN (row[i]);
          totals[i] = (OUT) (KIND & GT_INEXACT ? bases[i] + partials[i] : partials[i]);
        }
    }
}

/* Gives the sum of the row alone. It is the same whether or not the totals are written. */
GT_INLINE WIDE
NAME (sum_row) (OUT *totals, const T *row, int64_t n, WIDE base, bool writes)
{
  WIDE partial = 0;
  int64_t i = 0;

#ifdef VECTOR
  if (n >= N_DOUBLES)
    {
      const VECTOR zeros = { 0 };
      /* Integers add up to the same sum in any order. */
      const bool keeps_order = writes || KIND == GT_REAL;
      VECTOR partials = zeros;

      /* FOLD_LANES adds in the same order as the last lane of a scan, and in fewer steps. */
      for (; KIND == GT_REAL && !writes && i + N_DOUBLES * N_DOUBLES <= n;
           i += N_DOUBLES * N_DOUBLES)
        {
          VECTOR x[2 * N_DOUBLES];
          VECTOR sums;

          prefetch_ahead (row + i, N_DOUBLES * N_DOUBLES * sizeof (T));
          FOR_UNROLLED (j, N_DOUBLES)
            x[j] = LOAD (row + i + j * N_DOUBLES);
          sums = FOLD_LANES (x, (int) N_DOUBLES, 8, ADD);
          FOR_UNROLLED (j, N_DOUBLES)
            partial += sums[j];
        }
      partials += partial;
      for (; i + N_DOUBLES <= n; i += N_DOUBLES)
        {
          VECTOR x = LOAD (row + i);

          prefetch_ahead (row + i, 1);
          if (keeps_order)
            SCAN_LANES (x, ADD, zeros);
          if (writes)
            {
              prefetch_ahead (totals + i, 1);
              NAME (store_totals) (totals + i, base + (partials + x));
            }
          partials += keeps_order ? REPEAT_LAST (x) : x;
        }
      if (!keeps_order)
        SCAN_LANES (partials, ADD, zeros);
      partial = partials[N_DOUBLES - 1];
    }
#endif
  for (; i < n; i++)
    {
      SETTLE_SCALAR (i);
      partial += WIDEN (row[i]);
      if (writes)
        totals[i] = (OUT) (base + partial);
    }
  return partial;
}

static void
NAME (sum_rows) (
    GtStates total, const GtGrid *out, const GtGrid *in, int64_t n_rows, int64_t n_steps)
{
  const WIDE base = *(WIDE *) total.values;
  WIDE sum = 0;

  for (int64_t row = 0; row < n_rows; row++)
    sum = out != NULL ? NAME (sum_row) (GT_ROW (OUT, out, row), ROW (in, row), n_steps, base, true)
                      : NAME (sum_row) (NULL, ROW (in, row), n_steps, base, false);
  *(WIDE *) total.values = base + sum;
}

#if KIND == GT_REAL
#include "backends/cpu/reduce/kernels/scan-real-product.inc"
#else

/* Products lose nothing to a long run, so they need no restarts. */
static void
NAME (scan_product) (GtStates states,
                     const GtGrid *out,
                     const GtGrid *in,
                     int64_t n_steps,
                     int64_t n_lanes,
                     bool restarts)
{
  WIDE *products = states.values;

  for (int64_t step = 0; step < n_steps; step++)
    {
      const T *row = ROW (in, step);
      OUT *totals = GT_ROW (OUT, out, step);
      int64_t i = 0;

#ifdef VECTOR
      for (; i + N_DOUBLES <= n_lanes; i += N_DOUBLES)
        {
          const VECTOR x = (VECTOR) load_bits (products + i) * LOAD (row + i);

          store_bits (products + i, (Bits) x);
          NAME (store_totals) (totals + i, x);
        }
#endif
      for (; i < n_lanes; i++)
        {
          SETTLE_SCALAR (i);
          totals[i] = products[i] = TIMES (products[i], WIDEN (row[i]));
        }
    }
}

static void
NAME (multiply_rows) (
    GtStates total, const GtGrid *out, const GtGrid *in, int64_t n_rows, int64_t n_steps)
{
  const WIDE base = *(WIDE *) total.values;
  WIDE product = base;

  for (int64_t row = 0; row < n_rows; row++)
    {
      const T *factors = ROW (in, row);
      OUT *totals = GT_ROW (OUT, out, row);
      int64_t i = 0;

      product = base;
      /* Integers go two at a time, so that only every other product waits for the last. */
      for (; KIND != GT_COMPLEX && i + 2 <= n_steps; i += 2)
        {
          const WIDE first = WIDEN (factors[i]);
          WIDE pair = first * WIDEN (factors[i + 1]);

#if KIND != GT_COMPLEX
          SETTLE_SCALAR (pair);
#endif
          totals[i] = product * first;
          totals[i + 1] = product *= pair;
        }
      for (; i < n_steps; i++)
        totals[i] = product = TIMES (product, WIDEN (factors[i]));
    }
  *(WIDE *) total.values = product;
}

#endif

#if KIND != GT_COMPLEX
#include "backends/cpu/reduce/kernels/scan-extremes.inc"
#endif

static void
NAME (enter) (GtReduceKernels *kernels)
{
  kernels->scan[GT_REDUCE_SUM][TYPE] = NAME (scan_sum);
  kernels->scan[GT_REDUCE_PROD][TYPE] = NAME (scan_product);
  kernels->scan_rows[GT_REDUCE_SUM][TYPE] = NAME (sum_rows);
  kernels->scan_rows[GT_REDUCE_PROD][TYPE] = NAME (multiply_rows);
#if KIND != GT_COMPLEX
  kernels->scan[GT_REDUCE_MIN][TYPE] = NAME (scan_least);
  kernels->scan[GT_REDUCE_MAX][TYPE] = NAME (scan_greatest);
  kernels->scan_rows[GT_REDUCE_MIN][TYPE] = NAME (scan_least_rows);
  kernels->scan_rows[GT_REDUCE_MAX][TYPE] = NAME (scan_greatest_rows);
#endif
}

#undef WIDE
#undef OUT
#undef TIMES
#undef VECTOR
#undef LOAD
#undef WIDEN
