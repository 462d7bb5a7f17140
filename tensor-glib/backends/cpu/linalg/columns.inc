/* Arithmetic on one column. Each loop takes LANES elements at a time, since a compiler that isn't
 * asked for its utmost vectorises only a loop whose count it knows. */

/* The greater part's exponent, or GT_NO_EXPONENT. */
GT_INLINE gint32
NAME (exponent) (WIDE value)
{
#if KIND == GT_COMPLEX
  return exponent_of (MAX (fabs (creal (value)), fabs (cimag (value))));
#else
  return exponent_of (fabs (value));
#endif
}

GT_INLINE WIDE
NAME (shift) (WIDE value, gint64 exponent)
{
#if KIND == GT_COMPLEX
  return __builtin_complex (times_power_of_two (creal (value), exponent),
                            times_power_of_two (cimag (value), exponent));
#else
  return times_power_of_two (value, exponent);
#endif
}

GT_INLINE gboolean
NAME (is_finite) (T value)
{
  return isfinite (creal (value)) && isfinite (cimag (value));
}

/* Gives the sum of the magnitudes times any @weights, and in @greatest the greatest of those. */
GT_INLINE PART
NAME (measure) (const T *x, const PART *weights, gsize n, PART *greatest)
{
  PART sums[LANES] = { 0 };
  PART tops[LANES] = { 0 };
  PART sum = 0;
  PART top = 0;
  gsize i = 0;

  for (; i + LANES <= n; i += LANES)
    FOR_LANES (k)
      {
        PART size = MAGNITUDE (x[i + k]) * (weights != NULL ? weights[i + k] : 1);

        sums[k] += size;
        tops[k] = tops[k] > size ? tops[k] : size;
      }
  for (gsize k = 0; k < LANES && i > 0; k++)
    {
      sum += sums[k];
      top = MAX (top, tops[k]);
    }
  for (; i < n; i++)
    {
      PART size = MAGNITUDE (x[i]) * (weights != NULL ? weights[i] : 1);

      sum += size;
      top = MAX (top, size);
    }
  *greatest = top;
  return sum;
}

/* Zeros of either sign. */
GT_INLINE gboolean
NAME (are_zeros) (const T *x, gsize n)
{
  const guint64 magnitudes = IS_SINGLE ? G_GUINT64_CONSTANT (0x7fffffff7fffffff) : G_MAXINT64;
  gsize i = 0;

  for (; i + LANES <= n; i += LANES)
    {
      guint64 words[8];
      guint64 any = 0;

      memcpy (words, x + i, sizeof words);
#pragma GCC unroll 8
      for (gsize k = 0; k < G_N_ELEMENTS (words); k++)
        any |= words[k];
      if (any & magnitudes)
        return FALSE;
    }
  while (i < n && x[i] == 0)
    i++;
  return i == n;
}

static void
NAME (add_magnitudes) (PART *restrict sums, const T *restrict x, PART factor, gsize n)
{
  gsize i = 0;

  for (; i + LANES <= n; i += LANES)
    FOR_LANES (k)
      sums[i + k] += MAGNITUDE (x[i + k]) * factor;
  for (; i < n; i++)
    sums[i] += MAGNITUDE (x[i]) * factor;
}

/* Gives the sum of the new magnitudes. */
static PART
NAME (weigh) (T *restrict x, const PART *restrict weights, PART factor, gsize n)
{
  PART sums[LANES] = { 0 };
  PART sum = 0;
  gsize i = 0;

  for (; i + LANES <= n; i += LANES)
    FOR_LANES (k)
      {
        x[i + k] *= weights[i + k] * factor;
        sums[k] += MAGNITUDE (x[i + k]);
      }
  for (gsize k = 0; k < LANES && i > 0; k++)
    sum += sums[k];
  for (; i < n; i++)
    {
      x[i] *= weights[i] * factor;
      sum += MAGNITUDE (x[i]);
    }
  return sum;
}

/* C's own complex product looks for infinities, which keeps a loop from being vectorised. */
GT_INLINE T
NAME (times) (T a, T b)
{
#if KIND == GT_COMPLEX
  return __builtin_complex (__real__ a * __real__ b - __imag__ a * __imag__ b,
                            __real__ a * __imag__ b + __imag__ a * __real__ b);
#else
  return a * b;
#endif
}

GT_INLINE void
NAME (subtract_multiple) (T *restrict y, const T *restrict x, T factor, gsize n)
{
  gsize i = 0;

  for (; i + LANES <= n; i += LANES)
    FOR_LANES (k)
      y[i + k] -= NAME (times) (x[i + k], factor);
  for (; i < n; i++)
    y[i] -= NAME (times) (x[i], factor);
}

GT_INLINE T
NAME (dot) (const T *x, const T *y, gsize n)
{
  T sums[LANES] = { 0 };
  T sum = 0;
  gsize i = 0;

  for (; i + LANES <= n; i += LANES)
    FOR_LANES (k)
      sums[k] += NAME (times) (x[i + k], y[i + k]);
  for (gsize k = 0; k < LANES && i > 0; k++)
    sum += sums[k];
  for (; i < n; i++)
    sum += NAME (times) (x[i], y[i]);
  return sum;
}
