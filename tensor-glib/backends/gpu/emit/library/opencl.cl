/* What only OpenCL has, or lacks. */

U gt_bits_f32 (T a) { return as_uint (a); }
U gt_bits_f64 (T a) { return as_ulong (a); }
T gt_from_bits_f32 (U a) { return as_float (a); }
T gt_from_bits_f64 (U a) { return as_double (a); }
T gt_popcount_T (T a) { return (T) popcount ((U) a); }
T gt_count_leading_zeros_T (T a) { return (T) clz ((U) a); }

T gt_bit_reverse_T (T a)
{
  W bits = (U) a, mask = (U) -1;
  for (i32 width = N_BITS / 2; width > 0; width /= 2)
    {
      mask = (U) (mask ^ mask << width);
      bits = (bits >> width & mask) | (bits & mask) << width;
    }
  return (T) bits;
}

/* A subnormal f16 counts in units of 2^-24. */
f32 gt_widen_f16 (T a)
{
  ui32 size = a & 0x7fff;
  ui32 bits = size < 0x400    ? gt_bits_f32 ((f32) size * 5.9604644775390625e-8f)
              : size < 0x7c00 ? (size << 13) + (112 << 23)
                              : size << 13 | (size > 0x7c00 ? 0x7fc00000 : 0x7f800000);
  return gt_from_bits_f32 (bits | (ui32) (a & 0x8000) << 16);
}

/* Next to 0.5 an f32 steps as a subnormal f16 does, so the addition rounds for us. */
T gt_narrow_f16 (f32 a)
{
  ui32 size = gt_bits_f32 (a) & 0x7fffffff;
  ui32 bits = size < 0x38800000   ? gt_bits_f32 (gt_from_bits_f32 (size) + 0.5f) - 0x3f000000
              : size < 0x477ff000 ? (size - (112 << 23) + 0xfff + (size >> 13 & 1)) >> 13
              : size > 0x7f800000 ? 0x7e00 | (size >> 13 & 0x3ff)
                                  : 0x7c00;
  return (f16) (bits | (gt_bits_f32 (a) >> 16 & 0x8000));
}

T gt_atomic_add_T (SPACE T *a, T b) { return atomic_add (a, b); }
T gt_atomic_min_T (SPACE T *a, T b) { return atomic_min (a, b); }
T gt_atomic_max_T (SPACE T *a, T b) { return atomic_max (a, b); }
T gt_atomic_and_T (SPACE T *a, T b) { return atomic_and (a, b); }
T gt_atomic_or_T (SPACE T *a, T b) { return atomic_or (a, b); }
T gt_atomic_xor_T (SPACE T *a, T b) { return atomic_xor (a, b); }
U gt_atomic_swap_bits_T (SPACE T *a, U b, U c) { return atomic_cmpxchg ((SPACE U *) a, b, c); }
U gt_atomic_exchange_bits_T (SPACE T *a, U b) { return atomic_xchg ((SPACE U *) a, b); }
