/* Comparisons and extremes, in expressions that hold for one element and for a SIMD vector alike, as
 * in arithmetic.inc. C's ?: doesn't take vectors, so the includer also defines
 *
 *   SELECT (condition, a, b)   condition ? a : b
 *   LESSER (a, b)              a < b ? a : b
 *   GREATER (a, b)             a > b ? a : b */

UNARY (uint8_t, isnan, a != a)
BINARY (uint8_t, eq, a == b)
BINARY (uint8_t, ne, a != b)

#if KIND != GT_COMPLEX
BINARY (uint8_t, lt, a < b)
BINARY (uint8_t, le, a <= b)
BINARY (uint8_t, gt, a > b)
BINARY (uint8_t, ge, a >= b)
/* The first two give NaN if either operand is one, and the other two only if both are. */
BINARY (T, minimum, SELECT (a != a, a, LESSER (a, b)))
BINARY (T, maximum, SELECT (a != a, a, GREATER (a, b)))
BINARY (T, fmin, SELECT (b != b, a, LESSER (a, b)))
BINARY (T, fmax, SELECT (b != b, a, GREATER (a, b)))
#endif
