#if BITS == (KIND == GT_COMPLEX ? 128 : 64)

#define ADD NAME (gt_add)

/* A lone lane would wait for each addition. This way it waits for one in four. */
static T
NAME (scan_fours) (T *run, int64_t n, T base, T partial)
{
  for (int64_t i = 0; i < n; i += 4)
    {
      T first = run[i];
      T second = ADD (first, run[i + 1]);
      T third = ADD (second, run[i + 2]);
      T fourth = ADD (third, run[i + 3]);

      run[i] = ADD (base, ADD (partial, first));
      run[i + 1] = ADD (base, ADD (partial, second));
      run[i + 2] = ADD (base, ADD (partial, third));
      partial = ADD (partial, fourth);
      run[i + 3] = ADD (base, partial);
    }
  return partial;
}

/* A restart moves exactly the last total into the base, so the running sum of numbers that aren't
 * negative never goes down. */
static void
NAME (scan_sum) (GtStates states, void *block, int64_t n_steps, int64_t n_lanes, bool restarts)
{
  T *restrict bases = states.values;
  T *restrict partials = states.extras;
  T *restrict row = block;
  int64_t step = 0;

  for (int64_t i = 0; i < n_lanes && restarts; i++)
    {
      bases[i] = ADD (bases[i], partials[i]);
      partials[i] = 0;
    }
  if (n_lanes == 1)
    {
      step = n_steps - n_steps % 4;
      *partials = NAME (scan_fours) (row, step, *bases, *partials);
      row += step;
    }
  for (; step < n_steps; step++, row += n_lanes)
    for (int64_t i = 0; i < n_lanes; i++)
      {
        partials[i] = ADD (partials[i], row[i]);
        row[i] = ADD (bases[i], partials[i]);
      }
}

/* Products lose nothing to a long run, so they need no restarts. */
static void
NAME (scan_product) (GtStates states, void *block, int64_t n_steps, int64_t n_lanes, bool restarts)
{
  T *restrict products = states.values;
  T *restrict row = block;

  for (int64_t step = 0; step < n_steps; step++, row += n_lanes)
    for (int64_t i = 0; i < n_lanes; i++)
      row[i] = products[i] = NAME (gt_multiply) (products[i], row[i]);
}

static void
NAME (enter) (GtKernels *kernels)
{
  kernels->scan[0][TYPE] = NAME (scan_sum);
  kernels->scan[1][TYPE] = NAME (scan_product);
}

#endif
