/* Arithmetic and comparisons on f16 and bf16. Elements are widened to f32 and rounded back in
 * registers, which spares a pass through memory. */

#include "backends/cpu/elementwise/kernels/table.h"
#include "backends/cpu/kernels/loops.h"
#include "core/math/definitions.h"

#include <string.h>

#ifdef __F16C__
#include <immintrin.h>
#define VECTOR_SIZE 32
#else
#define VECTOR_SIZE 16
#endif

typedef float Floats __attribute__ ((vector_size (VECTOR_SIZE)));
typedef uint32_t Words __attribute__ ((vector_size (VECTOR_SIZE), aligned (2), may_alias));
typedef uint16_t Halves __attribute__ ((vector_size (VECTOR_SIZE)));
#define LANES (VECTOR_SIZE / 2)

#define BINARY(R, name, value)                                                                     \
  GT_INLINE Floats name (Floats a, Floats b) { return value; }
#define UNARY(R, name, value)
#include "core/math/arithmetic.inc"

/* All of this but the number is constant once a kernel is inlined. */
typedef struct
{
  Floats (*function) (Floats a, Floats b);
  GtHalfOperands form;
  Floats number;
} Operation;

/* Computes LANES elements. */
typedef void (*Apply) (Operation operation, uint16_t *out, const uint16_t *a, const uint16_t *b);

GT_INLINE Floats
compute (Operation operation, Floats a, Floats b)
{
  return operation.function (operation.form == GT_NUMBER_FIRST ? operation.number : a,
                             operation.form == GT_NUMBER_SECOND ? operation.number : b);
}

/* The two halves of each word are taken apart, which needs no shuffle. A number is never NaN, so any
 * NaN here is a half's or the default one. Its low bits are zero, and rounding leaves it a NaN. */
GT_INLINE void
apply_BF16 (Operation operation, uint16_t *out, const uint16_t *a, const uint16_t *b)
{
  Words x = *(const Words *) a;
  Words y = *(const Words *) b;
  Words low = (Words) compute (operation, (Floats) (x << 16), (Floats) (y << 16));
  Words high = (Words) compute (operation, (Floats) (x & 0xffff0000), (Floats) (y & 0xffff0000));

  *(Words *) out = GT_ROUND_TO_BF16 (low) >> 16 | (GT_ROUND_TO_BF16 (high) & 0xffff0000);
}

#ifdef __F16C__
#define WIDEN(from) _mm256_cvtph_ps (_mm_loadu_si128 ((const void *) (from)))

GT_INLINE void
apply_F16 (Operation operation, uint16_t *out, const uint16_t *a, const uint16_t *b)
{
  for (int i = 0; i < LANES; i += 8)
    _mm_storeu_si128 ((void *) (out + i),
                      _mm256_cvtps_ph (compute (operation, WIDEN (a + i), WIDEN (b + i)),
                                       _MM_FROUND_TO_NEAREST_INT));
}
#endif

GT_INLINE void
run (Apply apply,
     Operation operation,
     uint16_t *out,
     const void *const *inputs,
     unsigned repeated,
     int64_t n)
{
  const bool is_first_number = operation.form == GT_NUMBER_FIRST;
  const bool is_second_number = operation.form == GT_NUMBER_SECOND;
  const int64_t a_step = is_first_number || repeated == GT_REPEATED (0) ? 0 : LANES;
  const int64_t b_step = is_second_number || repeated == GT_REPEATED (1) ? 0 : LANES;
  /* A half that is repeated is read from a vector of copies. */
  const Halves copies =
      (Halves){ 0 } + *(const uint16_t *) inputs[b_step == 0 && !is_second_number];
  const uint16_t *a = a_step == 0 ? (const void *) &copies : inputs[0];
  const uint16_t *b = b_step == 0 ? (const void *) &copies : inputs[1];

  if (operation.form != GT_TWO_HALVES)
    operation.number = *(const float *) inputs[is_second_number] - (Floats){ 0 };
  for (; n >= LANES; n -= LANES, out += LANES, a += a_step, b += b_step)
    apply (operation, out, a, b);
  if (n > 0)
    {
      uint16_t x[LANES] = { 0 };
      uint16_t y[LANES] = { 0 };

      apply (operation, x, memcpy (x, a, n * sizeof *a), memcpy (y, b, n * sizeof *b));
      memcpy (out, x, n * sizeof *out);
    }
}

/* clang-format off */
#define EACH_FORM(f, name, type) f (name, type, TWO_HALVES) f (name, type, NUMBER_FIRST) f (name, type, NUMBER_SECOND)
#define EACH_OPERATION(f, type) \
  EACH_FORM (f, add, type) EACH_FORM (f, subtract, type) EACH_FORM (f, multiply, type) EACH_FORM (f, divide, type)
#define DEFINE(name, type, operands) \
  static void \
  run_##name##_##type##_##operands (void *out, const void *const *inputs, unsigned repeated, int64_t n) \
  { \
    run (apply_##type, (Operation){ name, .form = GT_##operands }, out, inputs, repeated, n); \
  }
#define ENTER(name, type, operands) \
  kernels->halves[GT_OP_##name][GT_##type - GT_F16][GT_##operands] = run_##name##_##type##_##operands;

EACH_OPERATION (DEFINE, BF16)
#ifdef __F16C__
EACH_OPERATION (DEFINE, F16)
#endif
/* clang-format on */

/* Halves that aren't NaN compare as these integers do. */
GT_INLINE int16_t
rank (uint16_t bits)
{
  int16_t magnitude = (int16_t) (bits & 0x7fff);

  return (int16_t) ((int16_t) bits < 0 ? -magnitude : magnitude);
}

GT_INLINE bool
is_number (uint16_t bits, int16_t infinity)
{
  return (int16_t) (bits & 0x7fff) <= infinity;
}

/* clang-format off */
#define EACH_COMPARISON(f, type) \
  f (eq, type, TWO_HALVES) f (ne, type, TWO_HALVES) f (lt, type, TWO_HALVES) \
  f (le, type, TWO_HALVES) f (gt, type, TWO_HALVES) f (ge, type, TWO_HALVES)
#define DEFINE_COMPARISON(name, type, operands) \
  GT_INLINE uint8_t \
  name##_##type (uint16_t a, uint16_t b) \
  { \
    bool is_first_number = is_number (a, GT_INFINITY_##type); \
    bool are_numbers = is_first_number & is_number (b, GT_INFINITY_##type); \
    bool holds = gt_##name##_I16 (rank (a), rank (b)); \
    return GT_OP_##name == GT_OP_ne ? holds | !are_numbers : holds & are_numbers; \
  } \
  GT_LOOP_2 (run_##name##_##type##_##operands, name##_##type, GT_AS_IS, uint16_t, uint16_t)

EACH_COMPARISON (DEFINE_COMPARISON, F16)
EACH_COMPARISON (DEFINE_COMPARISON, BF16)
/* clang-format on */

GT_KERNEL_FILE (halves, GtElementwiseKernels)
{
  EACH_COMPARISON (ENTER, F16);
  EACH_COMPARISON (ENTER, BF16);
  EACH_OPERATION (ENTER, BF16);
#ifdef __F16C__
  EACH_OPERATION (ENTER, F16);
#endif
}
