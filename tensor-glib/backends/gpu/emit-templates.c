/* What core/math/ defines for the CPU, in the C that OpenCL and CUDA have in common. Nothing here
 * is undefined for any operand, and nothing but f64 itself needs f64. */

#include "backends/gpu/emit-templates.h"

#include <string.h>

#define BUILT_IN(name) ROW (name, REAL, "@" #name " ($a)")

/* clang-format off */
static const GtTemplate arithmetic[] = {
  ROW (add, ONLY (BOOL), "$a | $b"),
  ROW (add, INTEGER, "($T) (($W) $a + ($W) $b)"),
  ROW (add, REAL, "$a + $b"),
  ROW (subtract, INTEGER, "($T) (($W) $a - ($W) $b)"),
  ROW (subtract, REAL, "$a - $b"),
  ROW (multiply, ONLY (BOOL), "$a & $b"),
  ROW (multiply, INTEGER, "($T) (($W) $a * ($W) $b)"),
  /* CUDA never fuses these with a sum. OpenCL has a pragma. */
  ROW (multiply, ONLY (F32), "$a * $b", "__fmul_rn ($a, $b)"),
  ROW (multiply, ONLY (F64), "$a * $b", "__dmul_rn ($a, $b)"),
  ROW (divide, ONLY (F32), "$a / $b", "__fdiv_rn ($a, $b)"),
  ROW (divide, ONLY (F64), "$a / $b"),
  ROW (floor_divide, UNSIGNED, "($T) ($b == 0 ? 0 : $a / $b)"),
  ROW (floor_divide, SIGNED,
       "if (b == 0 || b == -1)\n"
       "  return $multiply (a, b);\n"
       "return ($T) (a / b - (a % b != 0 && (a < 0) != (b < 0)));"),
  ROW (floor_divide, REAL,
       "$T quotient = $divide (a, b);\n"
       "$T whole = @floor (quotient);\n"
       "if (whole != quotient || !$isfinite (quotient) || !$isfinite (b))\n"
       "  return whole;\n"
       "$T residual = @fma (-whole, b, a);\n"
       "return (b < 0 ? residual > 0 : residual < 0) ? whole - 1 : whole;"),
  ROW (remainder, UNSIGNED, "($T) ($b == 0 ? 0 : $a % $b)"),
  ROW (remainder, SIGNED,
       "if (b == 0 || b == -1)\n"
       "  return 0;\n"
       "$T rest = ($T) (a % b);\n"
       "return ($T) (rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest);"),
  ROW (remainder, REAL,
       "$T rest = @fmod (a, b);\n"
       "if (rest == 0)\n"
       "  return @copysign (rest, b);\n"
       "return (rest < 0) != (b < 0) ? rest + b : rest;"),
  ROW (fma, INTEGER, "($T) (($W) $a * ($W) $b + ($W) $c)"),
  ROW (fma, REAL, "@fma ($a, $b, $c)"),
  ROW (negative, INTEGER, "($T) (0 - ($W) $a)"),
  ROW (negative, REAL, "-$a"),
  ROW (positive, ANY | SOFT_F64, "$a"),
  ROW (abs, SIGNED, "($T) ($a < 0 ? 0 - ($W) $a : ($W) $a)"),
  ROW (abs, EXACT, "$a"),
  ROW (abs, REAL, "@fabs ($a)"),
  ROW (abs_diff, INTEGER, "($T) ($a < $b ? ($W) $b - ($W) $a : ($W) $a - ($W) $b)"),
  ROW (abs_diff, REAL, "@fabs ($a - $b)"),
  ROW (sign, UNSIGNED, "($T) ($a != 0)"),
  ROW (sign, SIGNED, "($T) (($a > 0) - ($a < 0))"),
  ROW (sign, REAL, "$a != $a ? $a : ($T) (($a > 0) - ($a < 0))"),
  ROW (reciprocal, REAL, "$divide (1, $a)"),
  ROW (square, INTEGER | REAL | SOFT_F64, "$multiply ($a, $a)"),
  ROW (real, ANY | SOFT_F64, "$a"),
  ROW (imag, ANY | SOFT_F64, "($T) 0"),
  ROW (conj, ANY | SOFT_F64, "$a"),

  ROW (minimum, REAL, "$a != $a || $a < $b ? $a : $b"),
  ROW (minimum, EXACT, "$a < $b ? $a : $b"),
  ROW (maximum, REAL, "$a != $a || $a > $b ? $a : $b"),
  ROW (maximum, EXACT, "$a > $b ? $a : $b"),
  ROW (fmin, REAL, "$b != $b || $a < $b ? $a : $b"),
  ROW (fmin, EXACT, "$minimum ($a, $b)"),
  ROW (fmax, REAL, "$b != $b || $a > $b ? $a : $b"),
  ROW (fmax, EXACT, "$maximum ($a, $b)"),
  ROW (clip, ANY | SOFT_F64, "$minimum ($maximum ($a, $b), $c)"),
  ROW (where, ANY | SOFT_F64, "$a ? $b : $c"),

  ROW (floor, EXACT, "$a"),
  ROW (ceil, EXACT, "$a"),
  ROW (trunc, EXACT, "$a"),
  ROW (round, EXACT, "$a"),
  BUILT_IN (floor),
  BUILT_IN (ceil),
  BUILT_IN (trunc),
  ROW (round, REAL, "@rint ($a)"),
  ROW (copysign, REAL, "@copysign ($a, $b)"),
  /* On the bits, which order the magnitudes of every float type. */
  ROW (nextafter, HALF | REAL | SOFT_F64,
       "const $U sign = ($U) 1 << ($B - 1);\n"
       "$U from = $bits (a), to = $bits (b);\n"
       "$U from_size = from & ~sign, to_size = to & ~sign;\n"
       "if (from_size > $infinity () || to_size > $infinity ())\n"
       "  return $from_bits ($infinity () | $infinity () >> 1);\n"
       "if (from == to || (from_size | to_size) == 0)\n"
       "  return b;\n"
       "if (from_size == 0)\n"
       "  return $from_bits ((to & sign) | 1);\n"
       "return $from_bits (((from ^ to) & sign) == 0 && from_size < to_size ? from + 1 : from - 1);"),

  ROW (pow, INTEGER,
       "$T result = 1;\n"
       "if ($sign (b) != (b != 0) && $abs (a) != 1)\n"
       "  return 0;\n"
       "for ($U rest = ($U) b; rest != 0; rest >>= 1, a = $multiply (a, a))\n"
       "  result = rest & 1 ? $multiply (result, a) : result;\n"
       "return result;"),
  ROW (pow, REAL, "$b == 2 ? $multiply ($a, $a) : @pow ($a, $b)"),
  ROW (sqrt, ONLY (F32), "sqrt ($a)", "__fsqrt_rn ($a)"),
  BUILT_IN (sqrt),
  ROW (rsqrt, REAL | SOFT_F64, "$reciprocal ($sqrt ($a))"),
  BUILT_IN (cbrt),
  ROW (hypot, REAL, "@hypot ($a, $b)"),
  BUILT_IN (exp),
  BUILT_IN (exp2),
  BUILT_IN (expm1),
  BUILT_IN (log),
  BUILT_IN (log2),
  BUILT_IN (log10),
  BUILT_IN (log1p),
  ROW (logaddexp, REAL,
       "$T larger = a > b ? a : b;\n"
       "if (a != a || b != b)\n"
       "  return a + b;\n"
       "return $isinf (a) || $isinf (b) ? larger : larger + @log1p (@exp (-@fabs (a - b)));"),
  ROW (sigmoid, REAL,
       "$T e = @exp (-@fabs (a));\n"
       "return $divide (a < 0 ? e : 1, 1 + e);"),
  BUILT_IN (erf),
  BUILT_IN (erfc),
  BUILT_IN (sin),
  BUILT_IN (cos),
  BUILT_IN (tan),
  BUILT_IN (asin),
  BUILT_IN (acos),
  BUILT_IN (atan),
  ROW (atan2, REAL, "@atan2 ($a, $b)"),
  BUILT_IN (sinh),
  BUILT_IN (cosh),
  BUILT_IN (tanh),
  BUILT_IN (asinh),
  BUILT_IN (acosh),
  BUILT_IN (atanh),
  { 0 },
};

static const GtTemplate logic[] = {
  ROW (eq, ANY, "$a == $b"),
  ROW (ne, ANY, "$a != $b"),
  ROW (lt, ANY, "$a < $b"),
  ROW (le, ANY, "$a <= $b"),
  ROW (gt, ANY, "$a > $b"),
  ROW (ge, ANY, "$a >= $b"),
  /* No type holds both an i64 and a ui64, so a comparison of the two compares this with zero. */
  ROW (order, ONLY (I64), "$a < 0 || (ui64) $a < $b ? -1 : (ui64) $a > $b",
       .signature = "i32 (i64 a, ui64 b)"),
  ROW (isnan, EXACT, "false"),
  ROW (isnan, REAL, "$a != $a"),
  ROW (isinf, EXACT, "false"),
  ROW (isinf, REAL, "$bits (@fabs ($a)) == $infinity ()"),
  ROW (isfinite, EXACT, "true"),
  ROW (isfinite, REAL, "$bits (@fabs ($a)) < $infinity ()"),
  ROW (signbit, REAL | SOFT_F64, "$bits ($a) >> ($B - 1) != 0"),
  ROW (logical_and, ANY, "$a && $b"),
  ROW (logical_or, ANY, "$a || $b"),
  ROW (logical_xor, ANY, "$a != $b"),
  ROW (logical_not, ANY, "!$a"),

  ROW (bitwise_and, EXACT, "$a & $b"),
  ROW (bitwise_or, EXACT, "$a | $b"),
  ROW (bitwise_xor, EXACT, "$a ^ $b"),
  ROW (bitwise_invert, ONLY (BOOL), "!$a"),
  ROW (bitwise_invert, INTEGER, "($T) ~$a"),
  ROW (bitwise_left_shift, INTEGER, "return ($T) (($U) b < $B ? ($W) a << b : 0);"),
  ROW (bitwise_right_shift, UNSIGNED, "return ($T) (b < $B ? a >> b : 0);"),
  ROW (bitwise_right_shift, SIGNED, "return ($T) (a >> (($U) b < $B ? b : $B - 1));"),
  ROW (popcount, INTEGER, "($T) popcount (($U) $a)", "($T) __popcll (($U) $a)"),
  ROW (count_leading_zeros, INTEGER, "($T) clz (($U) $a)",
       "($T) (__clzll ((i64) ($U) $a) - (64 - $B))"),
  ROW (count_trailing_zeros, INTEGER, "$popcount (($T) (~($W) $a & (($W) $a - 1)))"),
  ROW (bit_reverse, INTEGER,
       "$W bits = ($U) a, mask = ($U) -1;\n"
       "for (i32 width = $B / 2; width > 0; width /= 2)\n"
       "  {\n"
       "    mask = ($U) (mask ^ mask << width);\n"
       "    bits = (bits >> width & mask) | (bits & mask) << width;\n"
       "  }\n"
       "return ($T) bits;",
       "($T) (__brevll (($U) $a) >> (64 - $B))"),
  { 0 },
};

/* The highest value may round up to a power of two, which is out of range just as well. */
#define SATURATE(F) \
  "const $T highest = $highest (), lowest = ($T) ~highest;\n" \
  "return a >= (" F ") highest ? highest : a > (" F ") lowest ? ($T) a : a == a ? lowest : 0;", \
  .signature = "$T (" F " a)"

static const GtTemplate conversions[] = {
  ROW (bits, ONLY (F32), "as_uint ($a)", "__float_as_uint ($a)", TO_BITS),
  ROW (bits, ONLY (F64), "as_ulong ($a)", "(ui64) __double_as_longlong ($a)", TO_BITS),
  ROW (bits, ANY | SOFT_F64, "($U) $a", TO_BITS),
  ROW (from_bits, ONLY (F32), "as_float ($a)", "__uint_as_float ($a)", FROM_BITS),
  ROW (from_bits, ONLY (F64), "as_double ($a)", "__longlong_as_double ((i64) $a)", FROM_BITS),
  ROW (from_bits, ANY | SOFT_F64, "($T) $a", FROM_BITS),
  ROW (infinity, ONLY (F16), "0x7c00", CONSTANT),
  ROW (infinity, ONLY (BF16), "0x7f80", CONSTANT),
  ROW (infinity, ONLY (F32), "0x7f800000", CONSTANT),
  ROW (infinity, ONLY (F64) | SOFT_F64, "0x7ff0000000000000", CONSTANT),
  ROW (highest, SIGNED, "($U) -1 >> 1", CONSTANT),
  ROW (highest, UNSIGNED, "($U) -1", CONSTANT),
  ROW (from_f32, INTEGER, SATURATE ("f32")),
  ROW (from_f64, INTEGER, SATURATE ("f64")),

  ROW (widen, ONLY (BF16), "$from_bits:f32 ((ui32) $a << 16)", TO_F32),
  /* A subnormal f16 counts in units of 2^-24. */
  ROW (widen, ONLY (F16),
       "ui32 size = a & 0x7fff;\n"
       "ui32 bits = size < 0x400 ? $bits:f32 ((f32) size * 5.9604644775390625e-8f)\n"
       "            : size < 0x7c00 ? (size << 13) + (112 << 23)\n"
       "            : size << 13 | (size > 0x7c00 ? 0x7fc00000 : 0x7f800000);\n"
       "return $from_bits:f32 (bits | (ui32) (a & 0x8000) << 16);", TO_F32),
  ROW (narrow, ONLY (BF16),
       "ui32 bits = $bits:f32 (a);\n"
       "return (bf16) ((a != a ? bits | 0x400000 : bits + 0x7fff + (bits >> 16 & 1)) >> 16);",
       FROM_F32),
  /* Next to 0.5 an f32 steps as a subnormal f16 does, so the addition rounds for us. */
  ROW (narrow, ONLY (F16),
       "ui32 size = $bits:f32 (a) & 0x7fffffff;\n"
       "ui32 bits = size < 0x38800000 ? $bits:f32 ($from_bits:f32 (size) + 0.5f) - 0x3f000000\n"
       "            : size < 0x477ff000 ? (size - (112 << 23) + 0xfff + (size >> 13 & 1)) >> 13\n"
       "            : size > 0x7f800000 ? 0x7e00 | (size >> 13 & 0x3ff) : 0x7c00;\n"
       "return (f16) (bits | ($bits:f32 (a) >> 16 & 0x8000));", FROM_F32),
  /* The last bit keeps the fact that something was dropped, so that narrowing rounds just once. */
  ROW (round_to_odd, ONLY (F64),
       "f32 nearest = (f32) a;\n"
       "ui32 toward_zero = $bits:f32 (nearest) - (fabs ((f64) nearest) > fabs (a));\n"
       "return $from_bits:f32 (toward_zero | ((f64) nearest != a));", TO_F32),
  ROW (round_to_odd, ONLY (U32) | ONLY (U64),
       "$T dropped = $bitwise_right_shift (($T) -1, $count_leading_zeros (a) + 24);\n"
       "return (f32) ((a & ~dropped) | ((a & dropped) != 0 ? dropped + 1 : 0));", TO_F32),
  ROW (round_to_odd, ONLY (I32),
       "$a < 0 ? -$round_to_odd:ui32 (0 - ($U) $a) : $round_to_odd:ui32 (($U) $a)", TO_F32),
  ROW (round_to_odd, ONLY (I64),
       "$a < 0 ? -$round_to_odd:ui64 (0 - ($U) $a) : $round_to_odd:ui64 (($U) $a)", TO_F32),
  ROW (round_to_odd, ANY, "(f32) $a", TO_F32),
  { 0 },
};

#define UPDATE .signature = "$T ($Q $T *a, $T b)"
#define INTEGER_ATOMIC(name, cuda_name, type) \
  ROW (atomic_##name, INTEGER, "$A" #name " ($a, $b)", \
       "($T) " cuda_name " ((" type " *) $a, (" type ") $b)", UPDATE)

/* Tries until no other invocation came between the load and the store. */
#define RETRY(operation) \
  "$U old = *(volatile $Q $U *) a;\n" \
  "for (;;)\n" \
  "  {\n" \
  "    $U next = $bits ($" operation " ($from_bits (old), b));\n" \
  "    $U found = $atomic_swap_bits (a, old, next);\n" \
  "    if (found == old)\n" \
  "      return $from_bits (old);\n" \
  "    old = found;\n" \
  "  }"

static const GtTemplate memory[] = {
  ROW (load_bytes, ANY | SOFT_F64,
       "$W bits = 0;\n"
       "for (i32 i = 0; i < $B / 8; i++)\n"
       "  bits |= ($W) a[i] << 8 * i;\n"
       "return $from_bits (($U) bits);", .signature = "$T ($Q const ui8 *a)"),
  ROW (store_bytes, ANY | SOFT_F64,
       "for (i32 i = 0; i < $B / 8; i++)\n"
       "  a[i] = (ui8) ($bits (b) >> 8 * i);", .signature = "void ($Q ui8 *a, $T b)"),

  INTEGER_ATOMIC (add, "atomicAdd", "$U"),
  INTEGER_ATOMIC (min, "atomicMin", "$T"),
  INTEGER_ATOMIC (max, "atomicMax", "$T"),
  INTEGER_ATOMIC (and, "atomicAnd", "$U"),
  INTEGER_ATOMIC (or, "atomicOr", "$U"),
  INTEGER_ATOMIC (xor, "atomicXor", "$U"),
  ROW (atomic_exchange, ANY, "$from_bits ($A" "xchg (($Q $U *) $a, $bits ($b)))",
       "$from_bits (atomicExch (($U *) $a, $bits ($b)))", UPDATE),
  ROW (atomic_swap_bits, ANY, "$A" "cmpxchg (($Q $U *) $a, $b, $c)", "atomicCAS (($U *) $a, $b, $c)",
       .signature = "$U ($Q $T *a, $U b, $U c)"),
  ROW (atomic_compare_exchange, INTEGER, "($T) $atomic_swap_bits ($a, ($U) $b, ($U) $c)"),
  /* CUDA's own flushes subnormals to zero, which beside a term this large changes nothing. */
  ROW (atomic_add, ONLY (F32), RETRY ("add"),
       "if (fabsf (b) > 1e-30f)\n"
       "  return atomicAdd (a, b);\n"
       RETRY ("add"), UPDATE),
  ROW (atomic_add, ONLY (F64), RETRY ("add"),
       "#if __CUDA_ARCH__ >= 600\n"
       "return atomicAdd (a, b);\n"
       "#else\n"
       RETRY ("add") "\n"
       "#endif", UPDATE),
  ROW (atomic_min, REAL, RETRY ("minimum"), UPDATE),
  ROW (atomic_max, REAL, RETRY ("maximum"), UPDATE),

  /* Whether a counter is short of its stop, and its next value, which can't overflow. */
  ROW (goes_on, SIGNED, "$c > 0 ? $a < $b : $c < 0 && $a > $b"),
  ROW (goes_on, UNSIGNED, "$c > 0 && $a < $b"),
  ROW (step, INTEGER,
       "return ($U) $abs_diff (a, b) > ($U) $abs (c) ? $add (a, c) : b;",
       .signature = "$T ($T a, $T b, $T c)"),
  { 0 },
};
/* clang-format on */

const GtTemplate *
gt_find_template (const gchar *name, GtType type, GtEmulation emulation)
{
  static const GtTemplate *const tables[] = { gt_soft_float_templates, arithmetic, logic,
                                              conversions, memory };
  guint wanted = 1U << type;

  if (type == GT_F64 && emulation.f64)
    wanted = SOFT_F64;
  if (type == GT_F32 && emulation.f32_rounding)
    wanted |= LOOSE_F32;
  for (gsize i = 0; i < G_N_ELEMENTS (tables); i++)
    for (const GtTemplate *row = tables[i]; row->name != NULL; row++)
      if ((row->types & wanted) != 0 && strcmp (name, row->name) == 0)
        return row;
  return NULL;
}
