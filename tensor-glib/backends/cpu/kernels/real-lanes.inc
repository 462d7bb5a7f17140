/* The steps on vectors of f32 or f64 that C has no operator for, for a template that has included
 * lanes.inc. */

#ifndef EITHER

#define EITHER_F32(for_f32, for_f64) for_f32
#define EITHER_F64(for_f32, for_f64) for_f64
#define EITHER(for_f32, for_f64) NAME (EITHER) (for_f32, for_f64)

/* The x86 intrinsic @name for a vector of the template's type, such as _mm512_min_ps. */
#ifdef GT_X86
#define X86(name) GT_X86 (GT_PASTE (name, EITHER (_ps, _pd)))
#endif

#define FRACTION_BITS EITHER (23, 52)
#define EXPONENT_BIAS EITHER (127, 1023)
#define SIGNS ((MASK) - (VECTOR){ 0 })
#define MAGNITUDE(x) ((VECTOR) ((MASK) (x) & ~SIGNS))

/* The @limit is a number or a vector. Where @x is NaN, so is the result. */
#define AT_LEAST(x, limit) NAME (greater) (SPLAT (limit), x)
#define AT_MOST(x, limit) NAME (lesser) (SPLAT (limit), x)

#endif

/* mask ? yes : no */
GT_INLINE VECTOR
NAME (choose) (MASK mask, VECTOR yes, VECTOR no)
{
#if IS_AVX2
  return X86 (blendv) (no, yes, (VECTOR) mask);
#else
  return (VECTOR) (((MASK) yes & mask) | ((MASK) no & ~mask));
#endif
}

/* a > b ? a : b, which is @b where either is NaN. */
GT_INLINE VECTOR
NAME (greater) (VECTOR a, VECTOR b)
{
#ifdef X86
  return X86 (max) (a, b);
#else
  return NAME (choose) ((MASK) (a > b), a, b);
#endif
}

/* a < b ? a : b */
GT_INLINE VECTOR
NAME (lesser) (VECTOR a, VECTOR b)
{
#ifdef X86
  return X86 (min) (a, b);
#else
  return NAME (choose) ((MASK) (a < b), a, b);
#endif
}

/* Negates @x where the sign bit of @other is set. */
GT_INLINE VECTOR
NAME (times_sign) (VECTOR x, VECTOR other)
{
  return (VECTOR) ((MASK) x ^ ((MASK) other & SIGNS));
}

GT_INLINE VECTOR
NAME (square_root) (VECTOR x)
{
#ifdef X86
  return X86 (sqrt) (x);
#else
  for (int lane = 0; lane < WIDTH; lane++)
    x[lane] = EITHER (sqrtf, sqrt) (x[lane]);
  return x;
#endif
}

/* Bit i of the result tells whether lane i of @mask is set. */
GT_INLINE unsigned
NAME (list_lanes) (MASK mask)
{
#if IS_AVX512
  return EITHER (_mm512_movepi32_mask, _mm512_movepi64_mask) ((__m512i) mask);
#elif defined(X86)
  return X86 (movemask) ((VECTOR) mask);
#else
  unsigned lanes = 0;

  for (int lane = 0; lane < WIDTH; lane++)
    lanes |= mask[lane] & (1 << lane);
  return lanes;
#endif
}
