/* The kernels of the elementary functions, for the type that f32.c or f64.c names.
 *
 * Most functions reduce their operand to a short range, evaluate a polynomial there, and put the
 * result together again. That is done for a whole SIMD vector, with no branch. For example,
 * vector_sin() subtracts a multiple of pi / 2, which it can't do exactly enough for a huge angle. It
 * marks such a lane as awkward, and the loop (loop.inc) then gives that lane to the scalar
 * definition in core/math/. Whether a lane is awkward depends on its own operands alone, so an
 * element's result never depends on its neighbours.
 *
 * The bounds in core/operations.def are mostly 1 ULP in f64, of which the last rounding takes half.
 * So the leading terms are carried as pairs (pairs.inc). In f32 they are mostly 2 ULP, which allows
 * shorter ways. build-aux/fit-polynomials.py derives all coefficients. */

/* clang-format off */
#if BITS == 32
#include "backends/cpu/functions/kernels/coefficients-f32.h"
#else
#include "backends/cpu/functions/kernels/coefficients-f64.h"
#endif

#include "backends/cpu/functions/kernels/simd.inc"
#include "backends/cpu/functions/kernels/look-up.inc"
#include "backends/cpu/functions/kernels/pairs.inc"
#include "backends/cpu/functions/kernels/loop.inc"

#include "backends/cpu/functions/kernels/exponentials.inc"
#include "backends/cpu/functions/kernels/logarithms.inc"
#include "backends/cpu/functions/kernels/trigonometry.inc"
#include "backends/cpu/functions/kernels/error-functions.inc"
#include "backends/cpu/functions/kernels/roots.inc"
#include "backends/cpu/functions/kernels/powers.inc"

/* Fused runs inline the scalar definition of exp in f32, and its kernel must give the same bits. */
#if BITS == 32
#define EACH_EXP(f)
#else
#define EACH_EXP(f) f (1, exp)
#endif
#define EACH_FUNCTION(f) \
  EACH_EXP (f) f (1, exp2) f (1, expm1) f (1, sigmoid) f (1, sinh) f (1, cosh) f (1, tanh) \
  f (1, log) f (1, log2) f (1, log10) f (1, log1p) f (1, asinh) f (1, acosh) f (1, atanh) \
  f (1, sin) f (1, cos) f (1, tan) f (1, asin) f (1, acos) f (1, atan) f (2, atan2) \
  f (1, erf) f (1, erfc) f (1, rsqrt) f (1, cbrt) f (2, hypot)

#define OPERANDS_1 a
#define OPERANDS_2 a, b
#define DEFINE_KERNEL(arity, name) \
  GT_INLINE Result compute_##name (Vector a, Vector b) { return vector_##name (OPERANDS_##arity); } \
  static T scalar_##name (T a, T b) { return NAME (gt_##name) (OPERANDS_##arity); } \
  DEFINE_LOOP (loop_##name, arity == 1 ? FIRST_VARIES : BOTH_VARY, compute_##name, mend_by_lane, \
               scalar_##name) \
  static void \
  run_##name (void *out, const void *const *inputs, unsigned repeated, int64_t n) \
  { \
    run_loop (loop_##name, out, inputs[0], inputs[arity - 1], arity == 2 ? repeated : 0, n); \
  }
EACH_FUNCTION (DEFINE_KERNEL)
/* clang-format on */

static void
enter (GtElementwiseKernels *kernels)
{
#define ENTER(arity, name) kernels->elementwise[GT_OP_##name][TYPE] = run_##name;
  EACH_FUNCTION (ENTER);
  ENTER (2, pow);
}
