/* Definitions that read the same for every kind of type. */

#include "core/math/comparisons.inc"

UNARY (T, positive, a)

GT_INLINE T
NAME (gt_where) (uint8_t condition, T a, T b)
{
  return condition ? a : b;
}

#if KIND != GT_COMPLEX
UNARY (T, real, a)
UNARY (T, imag, 0)
UNARY (T, conj, a)
TERNARY (T, clip, NAME (gt_minimum) (NAME (gt_maximum) (a, b), c))
#endif
