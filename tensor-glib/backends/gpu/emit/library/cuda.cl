/* What only CUDA has, or lacks. */

U gt_bits_f32 (T a) { return __float_as_uint (a); }
U gt_bits_f64 (T a) { return (ui64) __double_as_longlong (a); }
T gt_from_bits_f32 (U a) { return __uint_as_float (a); }
T gt_from_bits_f64 (U a) { return __longlong_as_double ((i64) a); }
T gt_popcount_T (T a) { return (T) __popcll ((U) a); }
T gt_count_leading_zeros_T (T a) { return (T) (__clzll ((i64) (U) a) - (64 - N_BITS)); }
T gt_bit_reverse_T (T a) { return (T) (__brevll ((U) a) >> (64 - N_BITS)); }

/* CUDA never fuses these products with a sum. OpenCL has a pragma for that. */
T gt_multiply_f32 (T a, T b) { return __fmul_rn (a, b); }
T gt_multiply_f64 (T a, T b) { return __dmul_rn (a, b); }
T gt_divide_f32 (T a, T b) { return __fdiv_rn (a, b); }
T gt_sqrt_f32 (T a) { return __fsqrt_rn (a); }

/* The hardware's conversions drop the sign of a NaN, which copysign and signbit need. */
f32 gt_widen_f16 (T a)
{
  f32 wide;
  asm ("cvt.f32.f16 %0, %1;" : "=f" (wide) : "h" (a));
  return gt_from_bits_f32 (gt_bits_f32 (wide) | ((ui32) a << 16 & 0x80000000));
}

T gt_narrow_f16 (f32 a)
{
  f16 narrow;
  asm ("cvt.rn.f16.f32 %0, %1;" : "=h" (narrow) : "f" (a));
  return (f16) (narrow | (gt_bits_f32 (a) >> 16 & 0x8000));
}

T gt_atomic_add_T (T *a, T b) { return (T) atomicAdd ((U *) a, (U) b); }
T gt_atomic_min_T (T *a, T b) { return atomicMin (a, (T) b); }
T gt_atomic_max_T (T *a, T b) { return atomicMax (a, (T) b); }
T gt_atomic_and_T (T *a, T b) { return (T) atomicAnd ((U *) a, (U) b); }
T gt_atomic_or_T (T *a, T b) { return (T) atomicOr ((U *) a, (U) b); }
T gt_atomic_xor_T (T *a, T b) { return (T) atomicXor ((U *) a, (U) b); }
U gt_atomic_swap_bits_T (T *a, U b, U c) { return atomicCAS ((U *) a, b, c); }
U gt_atomic_exchange_bits_T (T *a, U b) { return atomicExch ((U *) a, b); }

/* CUDA's own flushes subnormals to zero, which beside a term this large changes nothing. */
T gt_atomic_add_f32 (T *a, T b)
{
  return fabs (b) > 1e-30f ? atomicAdd (a, b) : gt_atomic_update_T (a, b, 0);
}

T gt_atomic_add_f64 (T *a, T b)
{
#if __CUDA_ARCH__ >= 600
  return atomicAdd (a, b);
#else
  return gt_atomic_update_T (a, b, 0);
#endif
}
