/* What is the same for every type. See ../device-library.h for how these files are used.
 *
 * The folder defines for devices what core/math/ defines for the CPU, in the C that OpenCL and CUDA
 * have in common. Nothing here is undefined for any operand, and only f64 itself needs f64. */

T gt_positive_T (T a) { return a; }
T gt_real_T (T a) { return a; }
T gt_imag_T (T a) { return (T) 0; }
T gt_conj_T (T a) { return a; }
T gt_square_T (T a) { return gt_multiply_T (a, a); }
T gt_rsqrt_T (T a) { return gt_reciprocal_T (gt_sqrt_T (a)); }
T gt_clip_T (T a, T b, T c) { return gt_minimum_T (gt_maximum_T (a, b), c); }
T gt_where_T (bool a, T b, T c) { return a ? b : c; }

bool gt_eq_T (T a, T b) { return a == b; }
bool gt_ne_T (T a, T b) { return a != b; }
bool gt_lt_T (T a, T b) { return a < b; }
bool gt_le_T (T a, T b) { return a <= b; }
bool gt_gt_T (T a, T b) { return a > b; }
bool gt_ge_T (T a, T b) { return a >= b; }
bool gt_signbit_T (T a) { return gt_bits_T (a) >> (N_BITS - 1) != 0; }

U gt_bits_T (T a) { return (U) a; }
T gt_from_bits_T (U a) { return (T) a; }
U gt_infinity_f16 (void) { return 0x7c00; }
U gt_infinity_bf16 (void) { return 0x7f80; }
U gt_infinity_f32 (void) { return 0x7f800000; }
U gt_infinity_f64 (void) { return 0x7ff0000000000000; }

/* This works on the bits, which order the magnitudes of every float type. */
T gt_nextafter_T (T a, T b)
{
  const U sign = (U) 1 << (N_BITS - 1);
  U from = gt_bits_T (a), to = gt_bits_T (b);
  U from_size = from & ~sign, to_size = to & ~sign;
  if (from_size > gt_infinity_T () || to_size > gt_infinity_T ())
    return gt_from_bits_T (gt_infinity_T () | gt_infinity_T () >> 1);
  if (from == to || (from_size | to_size) == 0)
    return b;
  if (from_size == 0)
    return gt_from_bits_T ((to & sign) | 1);
  return gt_from_bits_T (((from ^ to) & sign) == 0 && from_size < to_size ? from + 1 : from - 1);
}

f32 gt_widen_bf16 (T a) { return gt_from_bits_f32 ((ui32) a << 16); }

T gt_narrow_bf16 (f32 a)
{
  ui32 bits = gt_bits_f32 (a);
  return (bf16) ((a != a ? bits | 0x400000 : bits + 0x7fff + (bits >> 16 & 1)) >> 16);
}

/* Unaligned elements move a byte at a time. */
T gt_load_bytes_T (SPACE const ui8 *a)
{
  W bits = 0;
  for (i32 i = 0; i < N_BITS / 8; i++)
    bits |= (W) a[i] << 8 * i;
  return gt_from_bits_T ((U) bits);
}

void gt_store_bytes_T (SPACE ui8 *a, T b)
{
  for (i32 i = 0; i < N_BITS / 8; i++)
    a[i] = (ui8) (gt_bits_T (b) >> 8 * i);
}
