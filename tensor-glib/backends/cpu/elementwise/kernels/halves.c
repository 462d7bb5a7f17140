/* Arithmetic on f16 and bf16. Elements are widened to f32 and rounded back in registers, which spares
 * a pass through memory. half-bits.c has the operations that need no f32 at all. */

#include "backends/cpu/elementwise/kernels/table.h"
#include "backends/cpu/kernels/conversions.h"
#include "core/math/definitions.h"

/* The halves in a vector. */
#define LANES (2 * GT_N_FLOATS)

/* clang-format off */
#define BINARY(R, name, value) \
  GT_INLINE GtFloats on_floats_##name (GtFloats a, GtFloats b, GtFloats c) { return value; }
#define UNARY BINARY
#include "core/math/arithmetic.inc"

#define BY_LANE(name, ...) \
  GT_INLINE GtFloats \
  on_floats_##name (GtFloats first, GtFloats second, GtFloats third) \
  { \
    float a[GT_N_FLOATS], b[GT_N_FLOATS], c[GT_N_FLOATS]; \
    *(GtFloats *) a = first; \
    *(GtFloats *) b = second; \
    *(GtFloats *) c = third; \
    GT_SET_LANES (first, float, gt_##name##_F32 (__VA_ARGS__)); \
    return first; \
  }
BY_LANE (sqrt, a[lane])
BY_LANE (floor, a[lane])
BY_LANE (ceil, a[lane])
BY_LANE (trunc, a[lane])
BY_LANE (round, a[lane])
BY_LANE (abs_diff, a[lane], b[lane])
BY_LANE (fma, a[lane], b[lane], c[lane])
/* clang-format on */

/* All of this but the number is constant once a kernel is inlined. */
typedef struct
{
  GtFloats (*function) (GtFloats a, GtFloats b, GtFloats c);
  int arity;
  GtHalfOperands form;
  GtFloats number;
} Operation;

/* Computes LANES elements. */
typedef GtWords (*Apply) (Operation operation,
                          const uint16_t *a,
                          const uint16_t *b,
                          const uint16_t *c);

GT_INLINE GtFloats
compute (Operation operation, GtFloats a, GtFloats b, GtFloats c)
{
  return operation.function (operation.form == GT_NUMBER_FIRST ? operation.number : a,
                             operation.form == GT_NUMBER_SECOND ? operation.number : b, c);
}

/* The two halves of each word are taken apart, which needs no shuffle. A number is never NaN, so any
 * NaN here is a half's or the default one. Its low bits are zero, and rounding leaves it a NaN. */
GT_INLINE GtWords
apply_BF16 (Operation operation, const uint16_t *a, const uint16_t *b, const uint16_t *c)
{
#define LOW(pairs) ((GtFloats) (*(const GtWords *) (pairs) << 16))
#define HIGH(pairs) ((GtFloats) (*(const GtWords *) (pairs) &0xffff0000))
  GtWords low = (GtWords) compute (operation, LOW (a), LOW (b), LOW (c));
  GtWords high = (GtWords) compute (operation, HIGH (a), HIGH (b), HIGH (c));

  return GT_ROUND_TO_BF16 (low) >> 16 | (GT_ROUND_TO_BF16 (high) & 0xffff0000);
}

GT_INLINE GtWords
apply_F16 (Operation operation, const uint16_t *a, const uint16_t *b, const uint16_t *c)
{
#define FIRST(halves) gt_widen_vector_F16 (halves)
#define SECOND(halves) gt_widen_vector_F16 ((halves) + GT_N_FLOATS)
  return gt_narrow_vectors_F16 (compute (operation, FIRST (a), FIRST (b), FIRST (c)),
                                compute (operation, SECOND (a), SECOND (b), SECOND (c)));
}

GT_INLINE void
run (Apply apply,
     Operation operation,
     uint16_t *out,
     const void *const *inputs,
     unsigned repeated,
     int64_t n)
{
  const bool is_binary = operation.arity == 2;
  const bool is_first_number = operation.form == GT_NUMBER_FIRST;
  const bool is_second_number = operation.form == GT_NUMBER_SECOND;
  const int64_t a_step = is_first_number || (is_binary && repeated == GT_REPEATED (0)) ? 0 : LANES;
  const int64_t b_step = is_second_number || (is_binary && repeated == GT_REPEATED (1)) ? 0 : LANES;
  /* A half that is repeated is read from a vector of copies. */
  const GtWords copies =
      (GtWords){ 0 } + *(const uint16_t *) inputs[b_step == 0 && !is_second_number] * 0x10001U;
  /* An operand that the operation lacks is read from the first, and the compiler drops that. */
  const uint16_t *a = a_step == 0 ? (const void *) &copies : inputs[0];
  const uint16_t *b = b_step == 0 ? (const void *) &copies : inputs[operation.arity > 1];
  const uint16_t *c = operation.arity == 3 ? inputs[2] : (const void *) &copies;
  const int64_t c_step = operation.arity == 3 ? LANES : 0;

  if (operation.form != GT_ONLY_HALVES)
    operation.number = *(const float *) inputs[is_second_number] - (GtFloats){ 0 };
  for (; n >= LANES; n -= LANES, out += LANES, a += a_step, b += b_step, c += c_step)
    *(GtWords *) out = apply (operation, a, b, c);
  if (n > 0)
    {
      const int64_t size = n * (int64_t) sizeof *out;
      GtWords x = { 0 }, y = { 0 }, z = { 0 };

      x = apply (operation, gt_copy_tail (&x, a, size, true),
                 operation.arity > 1 ? gt_copy_tail (&y, b, size, true) : &y,
                 operation.arity > 2 ? gt_copy_tail (&z, c, size, true) : &z);
      gt_copy_tail (out, &x, size, false);
    }
}

/* clang-format off */
#define EACH_FORM(f, name, type) \
  f (name, 2, type, ONLY_HALVES) f (name, 2, type, NUMBER_FIRST) f (name, 2, type, NUMBER_SECOND)
#define EACH_ARITHMETIC(f, type) \
  EACH_FORM (f, add, type) EACH_FORM (f, subtract, type) EACH_FORM (f, multiply, type) EACH_FORM (f, divide, type) \
  f (abs_diff, 2, type, ONLY_HALVES) f (square, 1, type, ONLY_HALVES) f (reciprocal, 1, type, ONLY_HALVES) \
  f (sqrt, 1, type, ONLY_HALVES)
#define EACH_ROUNDING(f, type) \
  f (floor, 1, type, ONLY_HALVES) f (ceil, 1, type, ONLY_HALVES) f (trunc, 1, type, ONLY_HALVES) \
  f (round, 1, type, ONLY_HALVES) f (fma, 3, type, ONLY_HALVES)

/* The sets with FMA also have instructions that round, and that convert f16. */
#if GT_HAS_FMA && (IS_AVX || defined(GT_ISA_NEON))
#define EACH_KERNEL(f) \
  EACH_ARITHMETIC (f, F16) EACH_ARITHMETIC (f, BF16) EACH_ROUNDING (f, F16) EACH_ROUNDING (f, BF16)
#else
#define EACH_KERNEL(f) EACH_ARITHMETIC (f, BF16)
#endif

#define DEFINE(name, arity, type, operands) \
  static void \
  run_##name##_##type##_##operands (void *out, const void *const *inputs, unsigned repeated, int64_t n) \
  { \
    run (apply_##type, (Operation){ on_floats_##name, arity, .form = GT_##operands }, out, inputs, repeated, n); \
  }
#define ENTER(name, arity, type, operands) \
  kernels->halves[GT_OP_##name][GT_##type - GT_F16][GT_##operands] = run_##name##_##type##_##operands;

EACH_KERNEL (DEFINE)
/* clang-format on */

GT_KERNEL_FILE (halves, GtElementwiseKernels) { EACH_KERNEL (ENTER); }
