/* The kernels of half-bits.c for one half type. */

#define MAGNITUDE(bits) ((int16_t) ((bits) & ~SIGN))
#define IS_NAN(bits) (MAGNITUDE (bits) > NAME (GT_INFINITY))
#define RANKS(comparison) (gt_half_rank (a) comparison gt_half_rank (b))
#define HOLDS(comparison) (RANKS (comparison) & !IS_NAN (a) & !IS_NAN (b))
/* The first operand if it is NaN or wins; the second if that is NaN, or on a tie. */
#define CHOOSES(comparison) (IS_NAN (a) | (RANKS (comparison) & !IS_NAN (b)))
#define CHOOSES_NUMBER(comparison) (IS_NAN (b) | (RANKS (comparison) & !IS_NAN (a)))

/* clang-format off */
#define EACH_DEFINITION(f) \
  f (1, T, negative, a ^ SIGN) \
  f (1, T, abs, MAGNITUDE (a)) \
  f (1, T, sign, IS_NAN (a) ? a : MAGNITUDE (a) == 0 ? 0 : (a & SIGN) | NAME (ONE)) \
  f (2, T, copysign, MAGNITUDE (a) | (b & SIGN)) \
  f (1, uint8_t, signbit, a >> 15) \
  f (1, uint8_t, isnan, IS_NAN (a)) \
  f (1, uint8_t, isinf, MAGNITUDE (a) == NAME (GT_INFINITY)) \
  f (1, uint8_t, isfinite, MAGNITUDE (a) < NAME (GT_INFINITY)) \
  f (2, uint8_t, eq, HOLDS (==)) \
  f (2, uint8_t, ne, !HOLDS (==)) \
  f (2, uint8_t, lt, HOLDS (<)) \
  f (2, uint8_t, le, HOLDS (<=)) \
  f (2, uint8_t, gt, HOLDS (>)) \
  f (2, uint8_t, ge, HOLDS (>=)) \
  f (2, T, minimum, gt_half_select (CHOOSES (<), a, b)) \
  f (2, T, maximum, gt_half_select (CHOOSES (>), a, b)) \
  f (2, T, fmin, gt_half_select (CHOOSES_NUMBER (<), a, b)) \
  f (2, T, fmax, gt_half_select (CHOOSES_NUMBER (>), a, b)) \
  f (3, T, clip, NAME (minimum) (NAME (maximum) (a, b), c))

#define PARAMETERS_1 T a
#define PARAMETERS_2 T a, T b
#define PARAMETERS_3 T a, T b, T c
#define DEFINE(arity, Result, name, value) \
  GT_INLINE Result NAME (name) (PARAMETERS_##arity) { return (Result) (value); } \
  GT_LOOP_##arity (NAME (run_##name), NAME (name), GT_AS_IS, T, T)
EACH_DEFINITION (DEFINE)
/* clang-format on */

static void
NAME (enter) (GtElementwiseKernels *kernels)
{
#define KERNEL(name) kernels->halves[GT_OP_##name][TYPE - GT_F16][GT_ONLY_HALVES]
#define ENTER(arity, Result, name, value) KERNEL (name) = NAME (run_##name);
  EACH_DEFINITION (ENTER);

  /* These don't look into their elements. */
  KERNEL (positive) = KERNEL (real) = KERNEL (conj) = kernels->elementwise[GT_OP_positive][GT_U16];
  KERNEL (imag) = kernels->elementwise[GT_OP_imag][GT_U16];
  KERNEL (where) = kernels->elementwise[GT_OP_where][GT_U16];
}
