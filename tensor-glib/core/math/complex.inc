/* Definitions for c64 and c128. Functions are computed in c128, and follow C's Annex G. */

#define RE(z) (__real__(z))
#define IM(z) (__imag__(z))
#define MAKE(re, im) __builtin_complex ((PART) (re), (PART) (im))

/* GCC 12 fuses a complex product in a vector body, whatever -ffp-contract says, but not in the tail. */
#if __GNUC__ >= 12
#define TIMES(a, b) __builtin_assoc_barrier ((a) * (b))
#else
#define TIMES(a, b) ((a) * (b))
#endif

UNARY (PART, real, RE (a))
UNARY (PART, imag, IM (a))
UNARY (T, conj, MAKE (RE (a), -IM (a)))
UNARY (T, negative, -a)
UNARY (T, round, MAKE (nearbyint (RE (a)), nearbyint (IM (a))))
UNARY (uint8_t, isinf, isinf (RE (a)) || isinf (IM (a)))
UNARY (uint8_t, isfinite, isfinite (RE (a)) && isfinite (IM (a)))
BINARY (T, add, a + b)
BINARY (T, subtract, a - b)
/* The textbook product, as in NumPy: C's recovers infinities through a call, and can't vectorise. */
BINARY (T,
        multiply,
        MAKE (TIMES (RE (a), RE (b)) - TIMES (IM (a), IM (b)),
              TIMES (RE (a), IM (b)) + TIMES (IM (a), RE (b))))

TERNARY (T, fma, NAME (gt_multiply) (a, b) + c)
UNARY (T, square, NAME (gt_multiply) (a, a))

UNARY (T, sqrt, csqrt (a))
UNARY (T, rsqrt, 1 / csqrt (a))
UNARY (T, exp, cexp (a))
UNARY (T, exp2, cexpl (__builtin_complex (RE (a) * logl (2), IM (a) * logl (2))))
UNARY (T, log, clog (a))
UNARY (T, log2, clog (a) / M_LN2)
UNARY (T, log10, clog (a) / M_LN10)
UNARY (T, sin, csin (a))
UNARY (T, cos, ccos (a))
UNARY (T, tan, ctan (a))
UNARY (T, asin, casin (a))
UNARY (T, acos, cacos (a))
UNARY (T, atan, catan (a))
UNARY (T, sinh, csinh (a))
UNARY (T, cosh, ccosh (a))
UNARY (T, asinh, casinh (a))
UNARY (T, acosh, cacosh (a))
UNARY (T, atanh, catanh (a))

/* Whether a part is so large or small that the products and quotients of a few such may be out of the
 * range of f64. The others take the quick ways below, which vectorise. */
GT_INLINE bool
NAME (gt_is_extreme) (double part)
{
  return !(fabs (part) < 0x1p250) | (BITS == 128 && (fabs (part) < 0x1p-250) & (part != 0));
}

GT_INLINE bool
NAME (gt_has_extreme) (double _Complex a)
{
  bool is_real_extreme = NAME (gt_is_extreme) (RE (a));

  return is_real_extreme | NAME (gt_is_extreme) (IM (a));
}

/* In c128 the roundings of the squares and of the root are measured with FMAs, and taken back. */
GT_INLINE double
NAME (gt_quick_abs) (double _Complex a)
{
#if BITS == 64
  return sqrt (RE (a) * RE (a) + IM (a) * IM (a));
#else
  double x = fabs (RE (a)) > fabs (IM (a)) ? RE (a) : IM (a);
  double y = fabs (RE (a)) > fabs (IM (a)) ? IM (a) : RE (a);
  double root = sqrt (fma (x, x, y * y));
  double excess =
      fma (-y, y, root * root - x * x) + fma (root, root, -(root * root)) - fma (x, x, -(x * x));

  return root - excess / (2 * root + 0x1p-1000);
#endif
}

GT_INLINE PART
NAME (gt_wide_abs) (double _Complex a)
{
  return (PART) (NAME (gt_has_extreme) (a) || (BITS == 128 && !GT_HAS_FMA)
                     ? cabs (a)
                     : NAME (gt_quick_abs) (a));
}

UNARY (PART, abs, NAME (gt_wide_abs) (a))
BINARY (PART, abs_diff, NAME (gt_wide_abs) ((double _Complex) a - b))

GT_INLINE bool
NAME (gt_is_hard_divide) (T a, T b)
{
  bool is_first_hard = NAME (gt_has_extreme) (a);
  bool is_second_hard = NAME (gt_has_extreme) (b);

  return is_first_hard | is_second_hard | (fabs (RE (b)) + fabs (IM (b)) == 0);
}

/* Smith's method, which divides through by the divisor's larger part. */
GT_INLINE T
NAME (gt_quick_divide) (T a, T b)
{
  bool is_steep = fabs (RE (b)) < fabs (IM (b));
  double larger = is_steep ? IM (b) : RE (b);
  double smaller = is_steep ? RE (b) : IM (b);
  double ratio = smaller / larger;
  double divisor = larger + smaller * ratio;
  double cosine = is_steep ? ratio : 1;
  double sine = is_steep ? 1 : ratio;

  return MAKE ((TIMES (RE (a), cosine) + TIMES (IM (a), sine)) / divisor,
               (TIMES (IM (a), cosine) - TIMES (RE (a), sine)) / divisor);
}

/* Near the ends of the range, the steps of C's division overflow where the quotient doesn't. */
GT_INLINE T
NAME (gt_divide) (T a, T b)
{
  T quotient;

  if (!NAME (gt_is_hard_divide) (a, b))
    return NAME (gt_quick_divide) (a, b);
  quotient = (T) ((double _Complex) a / b);
  return BITS == 64 || NAME (gt_isfinite) (quotient) ? quotient
                                                     : (T) ((long double _Complex) a / b);
}

UNARY (T, reciprocal, NAME (gt_divide) (1, a))

/* 1 + exp (-a) cancels near the poles, unless its real part is taken from the half angle. */
GT_INLINE T
NAME (gt_sigmoid) (T a)
{
  double x = RE (a);
  double y = IM (a);
  double half_cosine;

  if (!(fabs (x) < 1) || !isfinite (y))
    return (T) (x < 0 ? cexp (a) / (1 + cexp (a)) : 1 / (1 + cexp (-a)));
  half_cosine = cos (y / 2);
  return (T) (1
              / __builtin_complex (expm1 (-x) * cos (y) + 2 * half_cosine * half_cosine,
                                   -exp (-x) * sin (y)));
}

/* Accurate enough for c64 alone. */
GT_INLINE T
NAME (gt_quick_sign) (T a)
{
  double magnitude = NAME (gt_quick_abs) (a);

  return MAKE (magnitude == 0 ? 0 : RE (a) / magnitude, magnitude == 0 ? 0 : IM (a) / magnitude);
}

GT_INLINE T
NAME (gt_sign) (T a)
{
  long double magnitude;

  if (BITS == 64 && !NAME (gt_has_extreme) (a))
    return NAME (gt_quick_sign) (a);
  if (a != a)
    return MAKE (NAN, NAN);
  magnitude = hypotl (RE (a), IM (a));
  return magnitude == 0 ? 0 : MAKE (RE (a) / magnitude, IM (a) / magnitude);
}

/* At infinity the array API standard gives the zero the sign of y, where C gives that of sin 2y. */
GT_INLINE T
NAME (gt_tanh) (T a)
{
  if (isinf (RE (a)))
    return MAKE (copysign (1, RE (a)), copysign (0, IM (a)));
  return (T) ctanh (a);
}

GT_INLINE T
NAME (gt_expm1) (T a)
{
  double x = RE (a);
  double y = IM (a);
  double half_sine;

  if (!(fabs (x) < 1) || !isfinite (y))
    return (T) (cexp (a) - 1);
  half_sine = sin (y / 2);
  return MAKE (x == 0 && y == 0 ? 0 : expm1 (x) * cos (y) - 2 * half_sine * half_sine,
               exp (x) * sin (y));
}

GT_INLINE T
NAME (gt_log1p) (T a)
{
  double x = RE (a);
  double y = IM (a);

  if (fabs (x) < 0.5 && fabs (y) < 0.5)
    return MAKE (log1p (x * (2 + x) + y * y) / 2, atan2 (y, 1 + x));
  return (T) clog (__builtin_complex (1 + x, y));
}

/* The angle of a ** b includes IM (b) * log |a|, which may be thousands of turns, so a long double
 * logarithm is too coarse for c128. We split a whole number off that logarithm, since its product
 * with b is exact: a ** b = exp (b * whole) * (a / exp (whole)) ** b. */
GT_INLINE T
NAME (gt_general_power) (T a, T b)
{
  long double _Complex power;
  long double whole;

  if (BITS == 64 || IM (b) == 0)
    return (T) cpowl (a, b);
  whole = trunc (logb (fmax (fabs (RE (a)), fabs (IM (a)))) * M_LN2);
  if (whole == 0 || !isfinite (whole))
    return (T) cpowl (a, b);
  power = cexpl (b * whole) * cpowl (a * expl (-whole), b);
  return (T) (isfinite (RE (power)) && isfinite (IM (power)) && power != 0 ? power : cpowl (a, b));
}

GT_INLINE T
NAME (gt_pow) (T a, T b)
{
  /* Each product adds its error, so they are taken at the next precision. */
#if BITS == 64
  double _Complex base = a, result = 1;
#else
  long double _Complex base = a, result = 1;
#endif

  if (b == 0)
    return 1;
  /* Small whole powers multiply, so that 1j ** 2 is exactly -1. */
  if (IM (b) != 0 || !(fabs (RE (b)) <= 64) || RE (b) != trunc (RE (b)) || !NAME (gt_isfinite) (a))
    return NAME (gt_general_power) (a, b);
  for (int exponent = (int) fabs (RE (b)); exponent != 0; exponent >>= 1)
    {
      if (exponent & 1)
        result *= base;
      base *= base;
    }
  if (!isfinite (RE (result)) || !isfinite (IM (result)) || result == 0)
    return (T) cpowl (a, b);
  return (T) (RE (b) < 0 ? 1 / result : result);
}

#undef RE
#undef IM
#undef MAKE
#undef TIMES
