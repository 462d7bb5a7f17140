/* Operations whose definition has a quick way for nearly all operands, which vectorises, and a slow
 * way for the hard ones. A kernel here tries the quick way on a block, and if that met a hard operand
 * it hands the block to the general kernel. Both give the same bits wherever both apply.
 *
 * For example, a remainder is a - floor (a / b) * b, unless the quotient is too large to be exact. */

#include "backends/cpu/elementwise/kernels/table.h"
#include "backends/cpu/kernels/loops.h"
#include "core/math/definitions.h"

#define BLOCK_LENGTH GT_CHECKED_LENGTH

typedef struct
{
  /* Computes @n elements, and gives whether they are all right. A unary operation gets @a twice. */
  bool (*attempt) (void *out, const void *a, const void *b, int64_t n);
  GtKernel general;
  int arity;
  int64_t size;
  int64_t result_size;
} Shortcut;

static void
run (const Shortcut *self, char *out, const void *const *inputs, unsigned repeated, int64_t n)
{
  _Alignas(GT_VECTOR_SIZE) char copies[BLOCK_LENGTH * GT_MAX_ITEM_SIZE];
  _Alignas(GT_VECTOR_SIZE) char results[BLOCK_LENGTH * GT_MAX_ITEM_SIZE];
  const char *a = inputs[0];
  const char *b = inputs[self->arity - 1];
  /* The general kernel may yet need the operands. */
  const bool is_in_place = out == a || out == b;
  const int64_t a_step = repeated == GT_REPEATED (0) ? 0 : self->size;
  const int64_t b_step = repeated == GT_REPEATED (1) ? 0 : self->size;

  if (repeated != 0)
    {
      uint32_t pattern[GT_VECTOR_SIZE / 4];

      for (int64_t i = 0; i < GT_VECTOR_SIZE; i += 4)
        memcpy (&pattern[i / 4], (a_step == 0 ? a : b) + (i & (self->size - 1)), 4);
      for (int64_t i = 0; i < (n < BLOCK_LENGTH ? n : BLOCK_LENGTH) * self->size;
           i += GT_VECTOR_SIZE)
        memcpy (copies + i, pattern, GT_VECTOR_SIZE);
      *(a_step == 0 ? &a : &b) = copies;
    }
  for (int64_t first = 0; first < n; first += BLOCK_LENGTH)
    {
      const void *block[] = { a + first * a_step, b + first * b_step };
      int64_t length = n - first < BLOCK_LENGTH ? n - first : BLOCK_LENGTH;
      char *target = out + first * self->result_size;

      if (!self->attempt (is_in_place ? results : target, block[0], block[1], length))
        self->general (target, block, 0, length);
      else if (is_in_place)
        memcpy (target, results, length * self->result_size);
    }
}

/* An integer below 2^50 in magnitude, added to the bits of this float, becomes its fraction. Not
 * every processor has vector instructions that convert 64-bit integers. */
#define MAGIC 0x1.8p52

GT_INLINE bool
is_large (uint64_t value, bool is_signed)
{
  return (value + ((uint64_t) is_signed << 50)) >> (50 + is_signed) != 0;
}

GT_INLINE uint64_t
divide_small (uint64_t a, uint64_t b)
{
  double dividend = gt_from_bits_F64 (a + gt_bits_F64 (MAGIC)) - MAGIC;
  double divisor = gt_from_bits_F64 (b + gt_bits_F64 (MAGIC)) - MAGIC;

  return gt_floor_bits_F64 (dividend / divisor) - gt_bits_F64 (MAGIC);
}

/* Each row has an operation and its arity, the operands' type and the result's element, an integer
 * as wide as the numbers that are tested, whether the operands a and b are hard, and the quick way. */
/* clang-format off */
#define EACH_WIDE_DIVISION(f, type) \
  f (floor_divide, 2, type, uint64_t, uint64_t, ARE_LARGE (type), b != 0 ? divide_small (a, b) : 0) \
  f (remainder, 2, type, uint64_t, uint64_t, ARE_LARGE (type), b != 0 ? a - divide_small (a, b) * b : 0)
#define ARE_LARGE(type) ((int) is_large (a, GT_##type == GT_I64) | is_large (b, GT_##type == GT_I64))

#define EACH_REMAINDER(f, type, Element, Flag) \
  f (remainder, 2, type, Element, Flag, gt_is_hard_remainder_##type (a, b), gt_quick_remainder_##type (a, b))

#define DIFFERENCE ((double _Complex) a - b)
#define EACH_MODULUS(f, type, Part) \
  f (abs, 1, type, Part, uint64_t, gt_has_extreme_##type (a), gt_quick_abs_##type (a)) \
  f (abs_diff, 2, type, Part, uint64_t, gt_has_extreme_##type (DIFFERENCE), gt_quick_abs_##type (DIFFERENCE))
#define EACH_QUOTIENT(f, type, Part) \
  f (divide, 2, type, Part _Complex, uint64_t, gt_is_hard_divide_##type (a, b), gt_quick_divide_##type (a, b)) \
  f (reciprocal, 1, type, Part _Complex, uint64_t, gt_is_hard_divide_##type (1, a), gt_quick_divide_##type (1, a))

#if GT_HAS_FMA
#define EACH_WITH_FMA(f) \
  EACH_REMAINDER (f, F32, float, uint32_t) EACH_REMAINDER (f, F64, double, uint64_t) EACH_MODULUS (f, C128, double)
#else
#define EACH_WITH_FMA(f)
#endif

#define EACH_SHORTCUT(f) \
  EACH_WIDE_DIVISION (f, I64) EACH_WIDE_DIVISION (f, U64) EACH_WITH_FMA (f) \
  EACH_MODULUS (f, C64, float) EACH_QUOTIENT (f, C64, float) EACH_QUOTIENT (f, C128, double) \
  f (sign, 1, C64, float _Complex, uint64_t, gt_has_extreme_C64 (a), gt_quick_sign_C64 (a))

/* The vectoriser reads and writes complex numbers only part by part. */
#define ELEMENT(type) GT_TRAITS_##type (GT_PICK_ELEMENT)
#define READ(element) \
  _Generic ((element), \
            float _Complex: __builtin_complex ((float) __real__ (element), (float) __imag__ (element)), \
            double _Complex: __builtin_complex ((double) __real__ (element), (double) __imag__ (element)), \
            default: (element))

/* NOLINTBEGIN(bugprone-macro-parentheses): some arguments are types. */
#define DEFINE(name, arity, type, Result, Flag, is_hard, quick) \
  static bool \
  attempt_##name##_##type (void *restrict out, const void *first, const void *second, int64_t n) \
  { \
    Flag has_hard = 0; \
    for (int64_t i = 0; i < n; i++) \
      { \
        const ELEMENT (type) a = READ (((const ELEMENT (type) *) first)[i]); \
        const ELEMENT (type) b __attribute__ ((unused)) = READ (((const ELEMENT (type) *) second)[i]); \
        has_hard |= (is_hard) ? (Flag) -1 : 0; \
        ((Result *) out)[i] = (Result) (quick); \
      } \
    return has_hard == 0; \
  } \
  static Shortcut name##_##type = { attempt_##name##_##type, NULL, arity, sizeof (ELEMENT (type)), sizeof (Result) }; \
  static void \
  run_##name##_##type (void *out, const void *const *inputs, unsigned repeated, int64_t n) \
  { \
    run (&name##_##type, out, inputs, repeated, n); \
  }
/* NOLINTEND(bugprone-macro-parentheses) */
EACH_SHORTCUT (DEFINE)

#define ENTER(name, arity, type, ...) \
  name##_##type.general = kernels->elementwise[GT_OP_##name][GT_##type]; \
  kernels->elementwise[GT_OP_##name][GT_##type] = run_##name##_##type;
/* clang-format on */

GT_KERNEL_FILE (shortcuts, GtElementwiseKernels) { EACH_SHORTCUT (ENTER); }
