/* The GtScan kernels of one type. A sum's state is a base, and a partial sum since the last
 * restart. */

#if BITS == (KIND == GT_COMPLEX ? 128 : 64)

#define ADD NAME (gt_add)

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
  T *bases = states.values;
  T *partials = states.extras;

  for (int64_t i = 0; i < n_lanes && restarts; i++)
    {
      bases[i] = ADD (bases[i], partials[i]);
      partials[i] = 0;
    }
  for (int64_t step = 0; step < n_steps; step++)
    {
      const T *row = GT_ROW (T, in, step);
      T *totals = GT_ROW (T, out, step);

      GT_INDEPENDENT
      for (int64_t i = 0; i < n_lanes; i++)
        {
          partials[i] = ADD (partials[i], row[i]);
          totals[i] = ADD (bases[i], partials[i]);
        }
    }
}

/* Products lose nothing to a long run, so they need no restarts. */
static void
NAME (scan_product) (GtStates states,
                     const GtGrid *out,
                     const GtGrid *in,
                     int64_t n_steps,
                     int64_t n_lanes,
                     bool restarts)
{
  T *products = states.values;

  for (int64_t step = 0; step < n_steps; step++)
    {
      const T *row = GT_ROW (T, in, step);
      T *totals = GT_ROW (T, out, step);

      GT_INDEPENDENT
      for (int64_t i = 0; i < n_lanes; i++)
        totals[i] = products[i] = NAME (gt_multiply) (products[i], row[i]);
    }
}

static void
NAME (enter) (GtReduceKernels *kernels)
{
  kernels->scan[0][TYPE] = NAME (scan_sum);
  kernels->scan[1][TYPE] = NAME (scan_product);
}

#endif
