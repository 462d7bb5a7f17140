/* The commonest operations on f16 and bf16, without a pass through f32 in memory. */

#include "backends/cpu/kernels/loops.h"
#include "core/math/bits.h"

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

/* Some take a plain number in place of @b. */
typedef Floats (*Operation) (Floats a, Floats b, float number);
/* Computes LANES elements. */
typedef void (*Apply) (
    Operation operation, uint16_t *out, const uint16_t *a, const uint16_t *b, float number);

/* Any NaN here is an operand's or the default one. Its low half is zero, so rounding leaves it. */
GT_INLINE Words
round_bf16 (Floats x)
{
  return (Words) x + 0x7fff + (((Words) x >> 16) & 1);
}

/* The two halves of each word are taken apart, which needs no shuffle. */
GT_INLINE void
apply_BF16 (Operation operation, uint16_t *out, const uint16_t *a, const uint16_t *b, float number)
{
  Words x = *(const Words *) a;
  Words y = *(const Words *) b;
  Floats low = operation ((Floats) (x << 16), (Floats) (y << 16), number);
  Floats high = operation ((Floats) (x & 0xffff0000), (Floats) (y & 0xffff0000), number);

  *(Words *) out = round_bf16 (low) >> 16 | (round_bf16 (high) & 0xffff0000);
}

#ifdef __F16C__
#define WIDEN(from) _mm256_cvtph_ps (_mm_loadu_si128 ((const void *) (from)))

GT_INLINE void
apply_F16 (Operation operation, uint16_t *out, const uint16_t *a, const uint16_t *b, float number)
{
  for (int i = 0; i < LANES; i += 8)
    _mm_storeu_si128 ((void *) (out + i),
                      _mm256_cvtps_ph (operation (WIDEN (a + i), WIDEN (b + i), number),
                                       _MM_FROUND_TO_NEAREST_INT));
}
#endif

GT_INLINE void
apply_to_tail (Apply apply,
               Operation operation,
               uint16_t *out,
               const uint16_t *a,
               const uint16_t *b,
               float number,
               int64_t n)
{
  uint16_t x[LANES] = { 0 };
  uint16_t y[LANES] = { 0 };

  memcpy (x, a, n * sizeof *a);
  memcpy (y, b, n * sizeof *b);
  apply (operation, x, x, y, number);
  memcpy (out, x, n * sizeof *out);
}

GT_INLINE void
run (Apply apply,
     Operation operation,
     uint16_t *out,
     const void *const *inputs,
     unsigned repeated,
     float number,
     int64_t n)
{
  const Halves copies = (Halves){ 0 } + *(const uint16_t *) inputs[repeated == GT_REPEATED (1)];
  const int64_t a_step = repeated & GT_REPEATED (0) ? 0 : LANES;
  const int64_t b_step = repeated & GT_REPEATED (1) ? 0 : LANES;
  const uint16_t *a = a_step == 0 ? (const void *) &copies : inputs[0];
  const uint16_t *b = b_step == 0 ? (const void *) &copies : inputs[1];

  for (; n >= LANES; n -= LANES, out += LANES, a += a_step, b += b_step)
    apply (operation, out, a, b, number);
  if (n > 0)
    apply_to_tail (apply, operation, out, a, b, number, n);
}

/* The operand at @place is an f32 that is the same for every element, and no NaN. */
GT_INLINE void
run_with_number (Apply apply,
                 Operation operation,
                 int place,
                 uint16_t *out,
                 const void *const *inputs,
                 unsigned repeated,
                 int64_t n)
{
  const void *halves[] = { inputs[1 - place], inputs[1 - place] };

  run (apply, operation, out, halves,
       repeated & GT_REPEATED (1 - place) ? GT_REPEATED (0) | GT_REPEATED (1) : 0,
       *(const float *) inputs[place], n);
}

/* clang-format off */
#define EACH_OPERATION(f, type) f (add, +, type) f (subtract, -, type) f (multiply, *, type) f (divide, /, type)
#define DEFINE(name, operator, type) \
  GT_INLINE Floats name##_##type (Floats a, Floats b, float number) { return a operator b; } \
  static void \
  run_##name##_##type (void *out, const void *const *inputs, unsigned repeated, int64_t n) \
  { \
    run (apply_##type, name##_##type, out, inputs, repeated, 0, n); \
  } \
  DEFINE_WITH_NUMBER (name, type, 0, number operator a) \
  DEFINE_WITH_NUMBER (name, type, 1, a operator number)
#define DEFINE_WITH_NUMBER(name, type, place, typed) \
  GT_INLINE Floats name##_##type##_##place (Floats a, Floats b, float number) { return typed; } \
  static void \
  run_##name##_##type##_##place (void *out, const void *const *inputs, unsigned repeated, int64_t n) \
  { \
    run_with_number (apply_##type, name##_##type##_##place, place, out, inputs, repeated, n); \
  }
#define ENTER(name, operator, type) kernels->halves[GT_OP_##name][GT_##type - GT_F16] = run_##name##_##type;
#define ENTER_WITH_NUMBER(name, operator, type) \
  kernels->halves_with_number[GT_OP_##name][GT_##type - GT_F16][0] = run_##name##_##type##_0; \
  kernels->halves_with_number[GT_OP_##name][GT_##type - GT_F16][1] = run_##name##_##type##_1;

EACH_OPERATION (DEFINE, BF16)
#ifdef __F16C__
EACH_OPERATION (DEFINE, F16)
#endif
/* clang-format on */

/* Numbers compare as these integers do. */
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
  f (eq, ==, type) f (ne, !=, type) f (lt, <, type) f (le, <=, type) f (gt, >, type) f (ge, >=, type)
#define DEFINE_COMPARISON(name, operator, type) \
  GT_INLINE uint8_t \
  name##_##type (uint16_t a, uint16_t b) \
  { \
    bool is_first_number = is_number (a, GT_INFINITY_##type); \
    bool are_numbers = is_first_number & is_number (b, GT_INFINITY_##type); \
    bool holds = rank (a) operator rank (b); \
    return GT_OP_##name == GT_OP_ne ? holds | !are_numbers : holds & are_numbers; \
  } \
  GT_LOOP_2 (run_##name##_##type, name##_##type, GT_AS_IS, uint16_t, uint16_t)

EACH_COMPARISON (DEFINE_COMPARISON, F16)
EACH_COMPARISON (DEFINE_COMPARISON, BF16)
/* clang-format on */

void
ISA (gt_add_halves) (GtKernels *kernels)
{
  EACH_COMPARISON (ENTER, F16);
  EACH_COMPARISON (ENTER, BF16);
  EACH_OPERATION (ENTER, BF16);
  EACH_OPERATION (ENTER_WITH_NUMBER, BF16);
#ifdef __F16C__
  EACH_OPERATION (ENTER, F16);
  EACH_OPERATION (ENTER_WITH_NUMBER, F16);
#endif
}
