#pragma once

/* Floats as their IEEE 754 bits, and back. */

#include "core/types.h"

#include <string.h>

#define GT_INFINITY_F16 0x7c00
#define GT_INFINITY_BF16 0x7f80
#define GT_INFINITY_F32 0x7f800000
#define GT_INFINITY_F64 0x7ff0000000000000

/* Whether fma() is one instruction. In software it is very slow. */
#if defined(__FMA__) || defined(__ARM_FEATURE_FMA)
#define GT_HAS_FMA 1
#else
#define GT_HAS_FMA 0
#endif

GT_INLINE uint32_t
gt_bits_F32 (float value)
{
  uint32_t bits;

  memcpy (&bits, &value, sizeof bits);
  return bits;
}

GT_INLINE float
gt_from_bits_F32 (uint32_t bits)
{
  float value;

  memcpy (&value, &bits, sizeof value);
  return value;
}

GT_INLINE uint64_t
gt_bits_F64 (double value)
{
  uint64_t bits;

  memcpy (&bits, &value, sizeof bits);
  return bits;
}

GT_INLINE double
gt_from_bits_F64 (uint64_t bits)
{
  double value;

  memcpy (&value, &bits, sizeof value);
  return value;
}

/* The floor of @value, modulo 2^22. Adding the constant leaves a neighbouring integer in the low bits.
 * Unlike a conversion, that is defined for any value. */
GT_INLINE uint32_t
gt_floor_bits_F32 (float value)
{
  float sum = value + 0x1.8p23f;

  return gt_bits_F32 (sum - 0x1.8p23f > value ? sum - 1 : sum);
}

/* The same, modulo 2^51. */
GT_INLINE uint64_t
gt_floor_bits_F64 (double value)
{
  double sum = value + 0x1.8p52;

  return gt_bits_F64 (sum - 0x1.8p52 > value ? sum - 1 : sum);
}

/* For an @exponent that a normal f64 can have. */
GT_INLINE double
gt_power_of_two (int64_t exponent)
{
  return gt_from_bits_F64 ((uint64_t) (exponent + 1023) << 52);
}
