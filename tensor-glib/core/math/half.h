#pragma once

/* Conversions of f16 and bf16, without branches so that loops over them vectorise. */

#include "core/math/bits.h"

#include <math.h>

GT_INLINE float
gt_widen_BF16 (uint16_t bits)
{
  return gt_from_bits_F32 ((uint32_t) bits << 16);
}

/* Rounds the bits of an f32, or a vector of those, so that the upper half is the nearest bf16. */
#define GT_ROUND_TO_BF16(bits) ((bits) + 0x7fff + (((bits) >> 16) & 1))

GT_INLINE uint16_t
gt_narrow_BF16 (float value)
{
  uint32_t bits = gt_bits_F32 (value);
  uint32_t rounded = GT_ROUND_TO_BF16 (bits);

  return (uint16_t) ((value != value ? bits | 0x400000 : rounded) >> 16);
}

GT_INLINE float
gt_widen_F16 (uint16_t bits)
{
  int32_t magnitude = bits & 0x7fff;
  uint32_t shifted = (uint32_t) magnitude << 13;
  uint32_t subnormal = gt_bits_F32 ((float) magnitude * 0x1p-24f);
  uint32_t normal = shifted + ((127 - 15) << 23);
  uint32_t is_subnormal = -(uint32_t) (magnitude < 0x400);
  uint32_t finite = (subnormal & is_subnormal) | (normal & ~is_subnormal);
  uint32_t special = (-(uint32_t) (magnitude >= GT_INFINITY_F16) & GT_INFINITY_F32)
                     | (-(uint32_t) (magnitude > GT_INFINITY_F16) & 0x400000);

  return gt_from_bits_F32 (finite | special | (uint32_t) (bits & 0x8000) << 16);
}

GT_INLINE uint16_t
gt_narrow_F16 (float value)
{
  float magnitude = fabsf (value);
  uint32_t bits = gt_bits_F32 (magnitude);
  /* Next to 0.5 an f32 steps by 2^-24, as a subnormal f16 does, so the addition rounds for us. */
  uint32_t subnormal = gt_bits_F32 (magnitude + 0.5f) - gt_bits_F32 (0.5f);
  uint32_t normal = (bits - ((127 - 15) << 23) + 0xfff + ((bits >> 13) & 1)) >> 13;
  uint32_t special = value != value ? 0x7e00 | ((bits >> 13) & 0x3ff) : GT_INFINITY_F16;
  uint32_t result = magnitude < 0x1p-14f ? subnormal : magnitude < 65520.0f ? normal : special;

  return (uint16_t) (result | ((gt_bits_F32 (value) >> 16) & 0x8000));
}

/* Rounding to odd keeps, in the last bit, the fact that something was dropped. A second rounding
 * to at least two bits fewer then gives what a single rounding would have. */
GT_INLINE float
gt_round_to_odd_F64 (double value)
{
  float nearest = (float) value;
  uint32_t toward_zero = gt_bits_F32 (nearest) - (fabs ((double) nearest) > fabs (value));

  return gt_from_bits_F32 (toward_zero | ((double) nearest != value));
}

GT_INLINE float
gt_round_to_odd_U64 (uint64_t value)
{
  uint64_t sticky = (value & ~UINT64_C (0x7ff)) | ((value & 0x7ff) != 0 ? 0x800 : 0);

  return gt_round_to_odd_F64 ((double) (value >> 53 != 0 ? sticky : value));
}

GT_INLINE float
gt_round_to_odd_I64 (int64_t value)
{
  return value < 0 ? -gt_round_to_odd_U64 (-(uint64_t) value) : gt_round_to_odd_U64 (value);
}

/* Halves of either type that aren't NaN compare as these integers do. */
GT_INLINE int16_t
gt_half_rank (uint16_t bits)
{
  int16_t sign = (int16_t) ((int16_t) bits >> 15);

  return (int16_t) (((bits & 0x7fff) ^ sign) - sign);
}

/* A choice without a branch, of which GCC would make too many to vectorise. */
GT_INLINE uint16_t
gt_half_select (bool condition, uint16_t a, uint16_t b)
{
  uint16_t mask = (uint16_t) -condition;

  return (uint16_t) ((a & mask) | (b & ~mask));
}

/* nextafter for either half type, told apart by the bits of its infinity. */
GT_INLINE uint16_t
gt_half_nextafter (uint16_t from, uint16_t to, int16_t infinity)
{
  int16_t from_rank = gt_half_rank (from);
  int16_t to_rank = gt_half_rank (to);
  uint16_t is_inward = (uint16_t) (-(from_rank < to_rank) ^ -(from_rank > 0));
  uint16_t neighbour = (uint16_t) (from + (is_inward | 1));
  uint16_t moved = gt_half_select (from_rank == 0, (to & 0x8000) | 1, neighbour);
  bool has_nan = ((int16_t) (from & 0x7fff) > infinity) | ((int16_t) (to & 0x7fff) > infinity);

  return gt_half_select (has_nan, infinity | infinity >> 1,
                         gt_half_select (from_rank == to_rank, to, moved));
}
