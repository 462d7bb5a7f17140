/* IEEE 754 arithmetic in integers, for what a device lacks: the parts that f32 and f64 share.
 *
 * An emulated f64 is a ui64 that holds its bits. A finite number other than zero is taken apart as
 * significand * 2^exponent, both integers, and `pack` rounds such a pair back to a float. Where an
 * exact result has too many bits, its last bit is set if any that were dropped is: a sticky bit.
 * Arithmetic, roots and casts thus give the CPU's bits. Only OpenCL needs this, so the code may use
 * OpenCL's own functions. */

i32 gt_fraction_width_f32 (void) { return 23; }
i32 gt_fraction_width_T (void) { return 52; }
i32 gt_bias_T (void) { return (i32) (gt_infinity_T () >> (gt_fraction_width_T () + 1)); }
T gt_nan_T (void) { return gt_from_bits_T (gt_infinity_T () | gt_infinity_T () >> 1); }
U gt_sign_bit_T (T a) { return gt_bits_T (a) & ((U) 1 << (N_BITS - 1)); }
U gt_magnitude_T (T a) { return gt_bits_T (a) & ~((U) 1 << (N_BITS - 1)); }

/* How far a subnormal number's first 1 is from where a normal number's implicit 1 is. */
i32 gt_shortfall_T (T a)
{
  return max ((i32) clz (gt_magnitude_T (a)) - (N_BITS - 1 - gt_fraction_width_T ()), 0);
}

U gt_significand_T (T a)
{
  const U unit = (U) 1 << gt_fraction_width_T ();
  return (gt_bits_T (a) << gt_shortfall_T (a) & (unit - 1)) | unit;
}

i32 gt_exponent_T (T a)
{
  return max ((i32) (gt_magnitude_T (a) >> gt_fraction_width_T ()), 1) - gt_shortfall_T (a)
         - gt_bias_T () - gt_fraction_width_T ();
}

/* The float nearest to b * 2^c, with the sign bit a. Rounding up may carry into the exponent. */
T gt_pack_T (U a, U b, i32 c)
{
  const i32 n_zeros = (i32) clz (b);
  const i32 biased = c - n_zeros + N_BITS - 1 + gt_bias_T ();
  const i32 n_dropped = N_BITS - 1 - gt_fraction_width_T () + max (1 - biased, 0);
  if (b == 0 || n_dropped > N_BITS)
    return gt_from_bits_T (a);
  if (biased > 2 * gt_bias_T ())
    return gt_from_bits_T (a | gt_infinity_T ());
  const U kept = b << n_zeros >> 1 >> (n_dropped - 1);
  const U dropped = b << n_zeros << (N_BITS - n_dropped);
  return gt_from_bits_T (a | (((U) max (biased - 1, 0) << gt_fraction_width_T ()) + kept
                          + ((dropped | (kept & 1)) > ((U) 1 << (N_BITS - 1)))));
}
