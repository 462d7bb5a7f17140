/* Definitions that read the same for every kind of type. */

#include "core/math/comparisons.inc"

UNARY (T, positive, a)

#if KIND == GT_COMPLEX

/* The vectoriser handles complex numbers only part by part. */
GT_INLINE T
NAME (gt_where) (uint8_t condition, T a, T b)
{
  return __builtin_complex (condition ? __real__ a : __real__ b,
                            condition ? __imag__ a : __imag__ b);
}

#else

GT_INLINE T
NAME (gt_where) (uint8_t condition, T a, T b)
{
  return condition ? a : b;
}

UNARY (T, real, a)
UNARY (T, imag, 0)
UNARY (T, conj, a)

/* This is minimum (maximum (a, b), c), with one test for NaN, so that GCC vectorises it. */
GT_INLINE T
NAME (gt_clip) (T a, T b, T c)
{
  T raised = GREATER (a, b);
  T clipped = LESSER (raised, c);

#if KIND == GT_REAL
  clipped = __builtin_isunordered (a, b) ? a + b : clipped;
#endif
  return clipped;
}
#endif
