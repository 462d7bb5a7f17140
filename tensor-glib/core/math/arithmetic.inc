/* Float arithmetic, in expressions that hold for one element and for a SIMD vector alike. It is
 * included for each: by real.inc for the kernels of eager operations, and by the CPU's fused runs and
 * its kernels for the half types. The includer defines UNARY and BINARY. */

BINARY (T, add, a + b)
BINARY (T, subtract, a - b)
BINARY (T, multiply, (a * b))
BINARY (T, divide, a / b)
UNARY (T, negative, -a)
UNARY (T, reciprocal, 1 / a)
UNARY (T, square, (a * a))
