/* The order of a sort: NaN last, and complex numbers by their real parts first. */
GT_INLINE bool
NAME (precedes) (T a, T b)
{
#if KIND == GT_COMPLEX
  bool is_less = creal (a) < creal (b) || (creal (a) == creal (b) && cimag (a) < cimag (b));
#else
  bool is_less = NAME (gt_load) (a) < NAME (gt_load) (b);
#endif

  return (is_less | NAME (gt_isnan) (b)) & (NAME (gt_isnan) (a) == 0);
}

GT_INLINE bool
NAME (counts) (T element, T value, bool after_equals)
{
  return after_equals ? !NAME (precedes) (value, element) : NAME (precedes) (element, value);
}

static void
NAME (search) (int64_t *restrict out,
               const void *sorted,
               int64_t n_sorted,
               const void *values,
               int64_t n,
               bool after_equals)
{
  const T *elements = sorted;
  const T *wanted = values;

  memset (out, 0, n * sizeof *out);
  for (int64_t first = 0; first < n; first += N_SEARCHES)
    {
      int64_t last = first + N_SEARCHES < n ? first + N_SEARCHES : n;

      for (int64_t length = n_sorted; length > 0; length /= 2)
        for (int64_t i = first; i < last; i++)
          out[i] +=
              (length - length / 2)
              & -(int64_t) NAME (counts) (elements[out[i] + length / 2], wanted[i], after_equals);
    }
}

static void
NAME (enter) (GtKernels *kernels)
{
  kernels->search[TYPE] = NAME (search);
}
