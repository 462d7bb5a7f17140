/* IEEE 754 arithmetic in integers, for what a device lacks. Many OpenCL devices have no f64, which
 * the library uses on the way to f32 results such as a variance. Many round f32 division and square
 * roots only to within a few ULP, so that x // x could be 0.
 *
 * An emulated f64 is a ui64 that holds its bits. A finite number other than zero is taken apart as
 * significand * 2^exponent, both integers, and `pack` rounds such a pair back to a float. Where an
 * exact result has too many bits, its last bit is set if any that were dropped is: a sticky bit.
 * Arithmetic, roots and casts thus give the CPU's bits. Only OpenCL needs this, so the text may use
 * OpenCL's own functions. */

#include "backends/gpu/emit-templates.h"

#define SOFT (ONLY (F32) | SOFT_F64)

#define SIGN_BIT "(($U) 1 << ($B - 1))"
#define ONE "0x3ff0000000000000UL"
#define TWO "0x4000000000000000UL"

/* ln 2 in two parts. The first ends in 21 zeros, so that its product with an exponent is exact. */
#define LN2_HIGH "0x3fe62e42fee00000UL"
#define LN2_LOW "0x3dea39ef35793c76UL"
#define LOG2_E "0x3ff71547652b82feUL"

/* clang-format off */
const GtTemplate gt_soft_float_templates[] = {
  ROW (fraction_width, ONLY (F32), "23", .signature = "i32 (void)"),
  ROW (fraction_width, SOFT_F64, "52", .signature = "i32 (void)"),
  ROW (bias, SOFT, "(i32) ($infinity () >> ($fraction_width () + 1))", .signature = "i32 (void)"),
  ROW (nan, SOFT, "$from_bits ($infinity () | $infinity () >> 1)", .signature = "$T (void)"),
  ROW (sign_bit, SOFT, "$bits ($a) & " SIGN_BIT, TO_BITS),
  ROW (magnitude, SOFT, "$bits ($a) & ~" SIGN_BIT, TO_BITS),

  /* How far a subnormal number's first 1 is from where a normal number's implicit 1 is. */
  ROW (shortfall, SOFT, "max ((i32) clz ($magnitude ($a)) - ($B - 1 - $fraction_width ()), 0)",
       .signature = "i32 ($T a)"),
  ROW (significand, SOFT,
       "const $U unit = ($U) 1 << $fraction_width ();\n"
       "return ($bits (a) << $shortfall (a) & (unit - 1)) | unit;", TO_BITS),
  ROW (exponent, SOFT,
       "max ((i32) ($magnitude ($a) >> $fraction_width ()), 1) - $shortfall ($a) - $bias ()"
       " - $fraction_width ()", .signature = "i32 ($T a)"),

  /* The float nearest to b * 2^c, with the sign bit a. Rounding up may carry into the exponent. */
  ROW (pack, SOFT,
       "const i32 n_zeros = (i32) clz (b);\n"
       "const i32 biased = c - n_zeros + $B - 1 + $bias ();\n"
       "const i32 n_dropped = $B - 1 - $fraction_width () + max (1 - biased, 0);\n"
       "if (b == 0 || n_dropped > $B)\n"
       "  return $from_bits (a);\n"
       "if (biased > 2 * $bias ())\n"
       "  return $from_bits (a | $infinity ());\n"
       "const $U kept = b << n_zeros >> 1 >> (n_dropped - 1);\n"
       "const $U dropped = b << n_zeros << ($B - n_dropped);\n"
       "return $from_bits (a | ((($U) max (biased - 1, 0) << $fraction_width ()) + kept\n"
       "                        + ((dropped | (kept & 1)) > " SIGN_BIT ")));",
       .signature = "$T ($U a, $U b, i32 c)"),

  /* Long division, with digits of 14 bits that f32 arithmetic estimates. A digit that is off by one
   * leaves a negative remainder, which the next digit makes up for. The remainder is small, so it is
   * exact though the products wrap around. */
  ROW (divide, LOOSE_F32 | SOFT_F64,
       "const $U x = $magnitude (a), y = $magnitude (b), sign = $sign_bit (a) ^ $sign_bit (b);\n"
       "if (max (x, y) > $infinity () || (x == y && (x == 0 || x == $infinity ())))\n"
       "  return $nan ();\n"
       "if (x == $infinity () || y == 0)\n"
       "  return $from_bits (sign | $infinity ());\n"
       "if (x == 0 || y == $infinity ())\n"
       "  return $from_bits (sign);\n"
       "const $U divisor = $significand (b);\n"
       "const f32 inverse = 16384.0f / (f32) divisor;\n"
       "$U rest = $significand (a), quotient = 0;\n"
       "for (i32 i = 0; i < $B >> 4; i++)\n"
       "  {\n"
       "    const $U digit = ($U) (i32) rint ((f32) (i$B) rest * inverse);\n"
       "    quotient = (quotient << 14) + digit;\n"
       "    rest = (rest << 14) - digit * divisor;\n"
       "  }\n"
       "return $pack (sign, (quotient - ((i$B) rest < 0)) | (rest != 0),\n"
       "              $exponent (a) - $exponent (b) - 14 * ($B >> 4));"),

  /* In the same way. The square is the significand, shifted to have an even exponent and a root of
   * half the bits that are wanted; the rest is what the root so far leaves of it. */
  ROW (sqrt, LOOSE_F32 | SOFT_F64,
       "if ($magnitude (a) == 0 || $bits (a) == $infinity ())\n"
       "  return a;\n"
       "if ($bits (a) > $infinity ())\n"
       "  return $nan ();\n"
       "const i32 least = 14 * ($B >> 4) - $fraction_width ();\n"
       "const i32 shift = least + (($exponent (a) - least) & 1);\n"
       "const $U square = $significand (a) << shift;\n"
       "$U root = ($U) rint (sqrt ((f32) square)), rest = square - root * root;\n"
       "for (i32 i = 0; i < $B >> 5; i++)\n"
       "  {\n"
       "    const f32 inverse = 8192.0f / (f32) root;\n"
       "    const $U digit = ($U) (i32) rint ((f32) (i$B) rest * inverse);\n"
       "    rest = (rest << 28) - digit * ((root << 15) + digit);\n"
       "    root = (root << 14) + digit;\n"
       "  }\n"
       "return $pack (0, (root - ((i$B) rest < 0)) | (rest != 0),\n"
       "              (($exponent (a) - shift) >> 1) - 14 * ($B >> 5));"),
  ROW (reciprocal, SOFT_F64, "$divide (" ONE ", $a)"),

  ROW (add, SOFT_F64,
       "const $T large = $magnitude (a) < $magnitude (b) ? b : a, small = a ^ b ^ large;\n"
       "const bool subtracts = $sign_bit (a ^ b) != 0;\n"
       "if ($isnan (large) || ($isinf (small) && subtracts))\n"
       "  return $nan ();\n"
       "if (subtracts && $magnitude (a) == $magnitude (b))\n"
       "  return 0;\n"
       "if ($isinf (large) || $magnitude (small) == 0)\n"
       "  return large;\n"
       "const i32 gap = min ($exponent (large) - $exponent (small), 63);\n"
       "const $U whole = $significand (large) << 9, part = $significand (small) << 9;\n"
       "const $U aligned = part >> gap | (part >> gap << gap != part);\n"
       "return $pack ($sign_bit (large), subtracts ? whole - aligned : whole + aligned,\n"
       "              $exponent (large) - 9);"),
  ROW (multiply, SOFT_F64,
       "const $U large = max ($magnitude (a), $magnitude (b));\n"
       "const $U small = min ($magnitude (a), $magnitude (b)), sign = $sign_bit (a ^ b);\n"
       "if (large >= $infinity ())\n"
       "  return large > $infinity () || small == 0 ? $nan () : sign | large;\n"
       "const $U x = $significand (a) << 11, y = $significand (b) << 11;\n"
       "return $pack (sign, small == 0 ? 0 : mul_hi (x, y) | (x * y != 0),\n"
       "              $exponent (a) + $exponent (b) + 42);"),
  ROW (subtract, SOFT_F64, "$add ($a, $negative ($b))"),
  ROW (negative, SOFT_F64, "$a ^ " SIGN_BIT),
  ROW (abs, SOFT_F64, "$magnitude ($a)"),
  ROW (abs_diff, SOFT_F64, "$magnitude ($subtract ($a, $b))"),
  ROW (copysign, SOFT_F64, "$magnitude ($a) | $sign_bit ($b)"),
  ROW (sign, SOFT_F64, "$isnan ($a) ? $a : $magnitude ($a) == 0 ? 0 : $sign_bit ($a) | " ONE),

  ROW (isnan, SOFT_F64, "$magnitude ($a) > $infinity ()"),
  ROW (isinf, SOFT_F64, "$magnitude ($a) == $infinity ()"),
  ROW (isfinite, SOFT_F64, "$magnitude ($a) < $infinity ()"),
  /* An integer that orders as the number does. */
  ROW (ordinal, SOFT_F64, "$signbit ($a) ? -(i64) $magnitude ($a) : (i64) $a",
       .signature = "i64 ($T a)"),
  ROW (eq, SOFT_F64, "$ordinal ($a) == $ordinal ($b) && !$isnan ($a)"),
  ROW (ne, SOFT_F64, "!$eq ($a, $b)"),
  ROW (lt, SOFT_F64, "$ordinal ($a) < $ordinal ($b) && !$isnan ($a) && !$isnan ($b)"),
  ROW (le, SOFT_F64, "$lt ($a, $b) || $eq ($a, $b)"),
  ROW (gt, SOFT_F64, "$lt ($b, $a)"),
  ROW (ge, SOFT_F64, "$le ($b, $a)"),
  ROW (minimum, SOFT_F64, "$isnan ($a) || $lt ($a, $b) ? $a : $b"),
  ROW (maximum, SOFT_F64, "$isnan ($a) || $lt ($b, $a) ? $a : $b"),
  ROW (fmin, SOFT_F64, "$isnan ($b) || $lt ($a, $b) ? $a : $b"),
  ROW (fmax, SOFT_F64, "$isnan ($b) || $lt ($b, $a) ? $a : $b"),

  ROW (trunc, SOFT_F64,
       "const i32 n_dropped = max (-$exponent (a), 0);\n"
       "return n_dropped > 52 ? $sign_bit (a) : a >> n_dropped << n_dropped;"),
  ROW (floor, SOFT_F64, "$lt ($a, $trunc ($a)) ? $subtract ($trunc ($a), " ONE ") : $trunc ($a)"),
  ROW (ceil, SOFT_F64, "$negative ($floor ($negative ($a)))"),
  /* From 2^52 on every f64 is whole, so the addition rounds for us. */
  ROW (round, SOFT_F64,
       "const $T large = 0x4330000000000000UL;\n"
       "if ($magnitude (a) >= large)\n"
       "  return a;\n"
       "return $sign_bit (a) | $subtract ($add ($magnitude (a), large), large);"),

  /* Casts. Narrower integers come and go through those of 64 bits. */
  ROW (from_ui64, SOFT_F64, "$pack (0, $a, 0)", .signature = "$T (ui64 a)"),
  ROW (from_i64, SOFT_F64, "$pack ((ui64) $a & " SIGN_BIT ", (ui64) $abs:i64 ($a), 0)",
       .signature = "$T (i64 a)"),
  ROW (from_f32, SOFT_F64,
       "const $U sign = ($U) $signbit:f32 (a) << 63;\n"
       "const ui32 size = $bits:f32 (a) & 0x7fffffff;\n"
       "if (size >= $infinity:f32 ())\n"
       "  return size > $infinity:f32 () ? $nan () : sign | $infinity ();\n"
       "if (size < 0x800000)\n"
       "  return $pack (sign, size, -149);\n"
       "return sign | ((($U) size << 29) + (($U) (1023 - 127) << 52));", FROM_F32),
  ROW (to_f32, SOFT_F64,
       "const $U whole = $magnitude (a) != 0 ? $significand (a) : 0;\n"
       "if ($isnan (a))\n"
       "  return $nan:f32 ();\n"
       "return $pack:f32 ((ui32) ($sign_bit (a) >> 32), (ui32) (whole >> 24) | (whole << 40 != 0),\n"
       "                  $exponent (a) + 24);", TO_F32),
  ROW (round_to_odd, SOFT_F64,
       "const f32 nearest = $to_f32 (a);\n"
       "const $T back = $from_f32 (nearest);\n"
       "return $from_bits:f32 (($bits:f32 (nearest) - $lt ($magnitude (a), $magnitude (back)))\n"
       "                       | $ne (a, back));", TO_F32),
  /* The magnitude, rounded toward zero, or the highest ui64. */
  ROW (whole_part, SOFT_F64,
       "const i32 n_dropped = 11 - $exponent (a);\n"
       "if ($isnan (a) || n_dropped > 63)\n"
       "  return 0;\n"
       "return n_dropped < 0 ? ($U) -1 : $significand (a) << 11 >> n_dropped;", TO_BITS),
  ROW (from_soft_f64, INTEGER,
       "const ui64 size = $whole_part:f64 (a), highest = $highest ();\n"
       "const $T lowest = ($T) ~highest;\n"
       "if ($signbit:f64 (a))\n"
       "  return size > highest || lowest == 0 ? lowest : ($T) (0 - size);\n"
       "return ($T) min (size, highest);", .signature = "$T (f64 a)"),

  /* The functions that logsumexp, the norms and their gradients need. With a = k ln 2 + r, exp (r)
   * comes from its Taylor series. */
  ROW (exp, SOFT_F64,
       "if ($magnitude (a) > 0x4090000000000000UL)\n"
       "  return $isnan (a) ? a : $signbit (a) ? 0 : $infinity ();\n"
       "const $T k = $round ($multiply (a, " LOG2_E "));\n"
       "const $T r = $subtract ($subtract (a, $multiply (k, " LN2_HIGH ")),\n"
       "                        $multiply (k, " LN2_LOW "));\n"
       "$T sum = " ONE ";\n"
       "for (ui64 n = 14; n > 0; n--)\n"
       "  sum = $add (" ONE ", $divide ($multiply (sum, r), $from_ui64 (n)));\n"
       "return $pack (0, $significand (sum), $exponent (sum) + $from_soft_f64:i32 (k));"),
  /* With a = m 2^k, f = m - 1 and s = f / (2 + f), log (m) = 2 atanh (s) = f - s (f - tail), where
   * the tail is 2 (s^2 / 3 + s^4 / 5 + ...). m is within a factor of the root of 2 from 1. */
  ROW (log, SOFT_F64,
       "if ($magnitude (a) == 0)\n"
       "  return $negative ($infinity ());\n"
       "if (a >= $infinity ())\n"
       "  return a == $infinity () ? a : $nan ();\n"
       "const i32 place = 52 + ($significand (a) > 0x16a09e667f3bcdUL);\n"
       "const $T k = $from_i64 ($exponent (a) + place);\n"
       "const $T f = $subtract ($pack (0, $significand (a), -place), " ONE ");\n"
       "const $T s = $divide (f, $add (f, " TWO ")), square = $multiply (s, s);\n"
       "$T tail = 0;\n"
       "for (ui64 n = 23; n > 1; n -= 2)\n"
       "  tail = $multiply ($add (tail, $divide (" TWO ", $from_ui64 (n))), square);\n"
       "const $T small = $subtract ($multiply (s, $subtract (f, tail)),\n"
       "                            $multiply (k, " LN2_LOW "));\n"
       "return $add ($multiply (k, " LN2_HIGH "), $subtract (f, small));"),
  /* The rounding of the logarithm leaves at least 40 good bits. */
  ROW (pow, SOFT_F64,
       "const bool is_whole = $trunc (b) == b;\n"
       "const bool is_odd = is_whole && $magnitude (b) < 0x4340000000000000UL\n"
       "                    && ($whole_part (b) & 1) != 0;\n"
       "if ($magnitude (b) == 0 || a == " ONE " || ($magnitude (a) == " ONE " && $isinf (b)))\n"
       "  return " ONE ";\n"
       "if (b == " TWO ")\n"
       "  return $multiply (a, a);\n"
       "if ($lt (a, 0) && $isfinite (a) && !is_whole)\n"
       "  return $nan ();\n"
       "return (is_odd ? $sign_bit (a) : 0) | $exp ($multiply (b, $log ($magnitude (a))));"),
  { 0 },
};
/* clang-format on */
