/* Definitions that read the same for every kind of type. */

UNARY (T, positive, a)
UNARY (uint8_t, isnan, a != a)
BINARY (uint8_t, eq, a == b)
BINARY (uint8_t, ne, a != b)

GT_INLINE T
NAME (gt_where) (uint8_t condition, T a, T b)
{
  return condition ? a : b;
}

#if KIND != GT_COMPLEX
UNARY (T, real, a)
UNARY (T, imag, 0)
UNARY (T, conj, a)
BINARY (uint8_t, lt, a < b)
BINARY (uint8_t, le, a <= b)
BINARY (uint8_t, gt, a > b)
BINARY (uint8_t, ge, a >= b)
BINARY (T, minimum, a != a ? a : a < b ? a : b)
BINARY (T, maximum, a != a ? a : a > b ? a : b)
BINARY (T, fmin, b != b ? a : a < b ? a : b)
BINARY (T, fmax, b != b ? a : a > b ? a : b)
TERNARY (T, clip, NAME (gt_minimum) (NAME (gt_maximum) (a, b), c))
#endif
