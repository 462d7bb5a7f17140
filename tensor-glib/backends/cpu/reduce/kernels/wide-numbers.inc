/* The arithmetic of wide products, in f64 and c128. */

#if BITS == (KIND == GT_COMPLEX ? 128 : 64)

/* Within a factor of 2 of the magnitude, if that is finite. */
GT_INLINE double
NAME (size) (T value)
{
#if KIND == GT_COMPLEX
  return gt_maximum_F64 (fabs (__real__ value), fabs (__imag__ value));
#else
  return fabs (value);
#endif
}

/* @value times 2 to the power @exponent. Where the first step rounds, the second gives 0 anyway. */
GT_INLINE T
NAME (shift) (T value, int64_t exponent)
{
  int64_t power = gt_minimum_I64 (gt_maximum_I64 (exponent, -MOST_EXPONENT), MOST_EXPONENT);

  return value * gt_power_of_two (power / 2) * gt_power_of_two (power - power / 2);
}

/* Moves the exponent of @value into @exponent. */
static inline T
NAME (normalize) (T value, int64_t *exponent)
{
  int own = 0;

  if (isfinite (NAME (size) (value)))
    frexp (NAME (size) (value), &own);
  *exponent += own;
  return NAME (shift) (value, -own);
}

GT_INLINE T
NAME (times) (T value, T factor, int64_t *exponent)
{
  T product = NAME (gt_multiply) (value, factor);
  double size = NAME (size) (product);

  if (size >= LEAST_MODERATE && size <= MOST_MODERATE)
    return product;
  /* Once the value is 0, infinite or NaN, the size of a factor doesn't matter. */
  if (value == 0 || !isfinite (NAME (size) (value)))
    return product;
  value = NAME (normalize) (value, exponent);
  return NAME (normalize) (NAME (gt_multiply) (value, NAME (normalize) (factor, exponent)),
                           exponent);
}

static inline void
NAME (start) (GtStates states, int64_t n)
{
  for (int64_t i = 0; i < n; i++)
    ((T *) states.values)[i] = 1;
  memset (states.extras, 0, n * sizeof (int64_t));
}

static inline void
NAME (merge) (GtStates states, GtStates later, int64_t n, int64_t n_seen, int64_t n_later)
{
  T *values = states.values;
  int64_t *exponents = states.extras;

  for (int64_t i = 0; i < n; i++)
    {
      exponents[i] += ((int64_t *) later.extras)[i];
      values[i] = NAME (times) (values[i], ((T *) later.values)[i], &exponents[i]);
    }
}

static inline void
NAME (finish) (GtStates states, int64_t n, int64_t n_seen)
{
  T *values = states.values;

  for (int64_t i = 0; i < n; i++)
    values[i] = NAME (shift) (values[i], ((int64_t *) states.extras)[i]);
}

#endif
