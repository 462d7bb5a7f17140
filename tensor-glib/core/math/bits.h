#pragma once

/* Floats as their IEEE 754 bits, and back. */

#include "core/types.h"

#include <string.h>

#define GT_INFINITY_F16 0x7c00
#define GT_INFINITY_BF16 0x7f80
#define GT_INFINITY_F32 0x7f800000
#define GT_INFINITY_F64 0x7ff0000000000000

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

/* For an @exponent that a normal f64 can have. */
GT_INLINE double
gt_power_of_two (int64_t exponent)
{
  return gt_from_bits_F64 ((uint64_t) (exponent + 1023) << 52);
}
