/* f64 in integers (see soft-float.cl). Many OpenCL devices have no f64, which the library uses on
 * the way to f32 results such as a variance. */

T gt_one_T (void) { return 0x3ff0000000000000UL; }
T gt_two_T (void) { return 0x4000000000000000UL; }
T gt_log2_e_T (void) { return 0x3ff71547652b82feUL; }

/* ln 2 in two parts. The first ends in 21 zeros, so that its product with an exponent is exact. */
T gt_ln2_high_T (void) { return 0x3fe62e42fee00000UL; }
T gt_ln2_low_T (void) { return 0x3dea39ef35793c76UL; }

T gt_reciprocal_T (T a) { return gt_divide_T (gt_one_T (), a); }

T gt_add_T (T a, T b)
{
  const T large = gt_magnitude_T (a) < gt_magnitude_T (b) ? b : a, small = a ^ b ^ large;
  const bool subtracts = gt_sign_bit_T (a ^ b) != 0;
  if (gt_isnan_T (large) || (gt_isinf_T (small) && subtracts))
    return gt_nan_T ();
  if (subtracts && gt_magnitude_T (a) == gt_magnitude_T (b))
    return 0;
  if (gt_isinf_T (large) || gt_magnitude_T (small) == 0)
    return large;
  const i32 gap = min (gt_exponent_T (large) - gt_exponent_T (small), 63);
  const U whole = gt_significand_T (large) << 9, part = gt_significand_T (small) << 9;
  const U aligned = part >> gap | (part >> gap << gap != part);
  return gt_pack_T (gt_sign_bit_T (large), subtracts ? whole - aligned : whole + aligned,
                gt_exponent_T (large) - 9);
}

T gt_multiply_T (T a, T b)
{
  const U large = max (gt_magnitude_T (a), gt_magnitude_T (b));
  const U small = min (gt_magnitude_T (a), gt_magnitude_T (b)), sign = gt_sign_bit_T (a ^ b);
  if (large >= gt_infinity_T ())
    return large > gt_infinity_T () || small == 0 ? gt_nan_T () : sign | large;
  const U x = gt_significand_T (a) << 11, y = gt_significand_T (b) << 11;
  return gt_pack_T (sign, small == 0 ? 0 : mul_hi (x, y) | (x * y != 0),
                gt_exponent_T (a) + gt_exponent_T (b) + 42);
}

T gt_subtract_T (T a, T b) { return gt_add_T (a, gt_negative_T (b)); }
T gt_negative_T (T a) { return a ^ ((U) 1 << (N_BITS - 1)); }
T gt_abs_T (T a) { return gt_magnitude_T (a); }
T gt_abs_diff_T (T a, T b) { return gt_magnitude_T (gt_subtract_T (a, b)); }
T gt_copysign_T (T a, T b) { return gt_magnitude_T (a) | gt_sign_bit_T (b); }

T gt_sign_T (T a)
{
  return gt_isnan_T (a) ? a : gt_magnitude_T (a) == 0 ? 0 : gt_sign_bit_T (a) | gt_one_T ();
}

bool gt_isnan_T (T a) { return gt_magnitude_T (a) > gt_infinity_T (); }
bool gt_isinf_T (T a) { return gt_magnitude_T (a) == gt_infinity_T (); }
bool gt_isfinite_T (T a) { return gt_magnitude_T (a) < gt_infinity_T (); }

/* An integer that orders as the number does. */
i64 gt_ordinal_T (T a) { return gt_signbit_T (a) ? -(i64) gt_magnitude_T (a) : (i64) a; }
bool gt_eq_T (T a, T b) { return gt_ordinal_T (a) == gt_ordinal_T (b) && !gt_isnan_T (a); }
bool gt_ne_T (T a, T b) { return !gt_eq_T (a, b); }

bool gt_lt_T (T a, T b)
{
  return gt_ordinal_T (a) < gt_ordinal_T (b) && !gt_isnan_T (a) && !gt_isnan_T (b);
}

bool gt_le_T (T a, T b) { return gt_lt_T (a, b) || gt_eq_T (a, b); }
bool gt_gt_T (T a, T b) { return gt_lt_T (b, a); }
bool gt_ge_T (T a, T b) { return gt_le_T (b, a); }
T gt_minimum_T (T a, T b) { return gt_isnan_T (a) || gt_lt_T (a, b) ? a : b; }
T gt_maximum_T (T a, T b) { return gt_isnan_T (a) || gt_lt_T (b, a) ? a : b; }
T gt_fmin_T (T a, T b) { return gt_isnan_T (b) || gt_lt_T (a, b) ? a : b; }
T gt_fmax_T (T a, T b) { return gt_isnan_T (b) || gt_lt_T (b, a) ? a : b; }

T gt_trunc_T (T a)
{
  const i32 n_dropped = max (-gt_exponent_T (a), 0);
  return n_dropped > 52 ? gt_sign_bit_T (a) : a >> n_dropped << n_dropped;
}

T gt_floor_T (T a)
{
  return gt_lt_T (a, gt_trunc_T (a)) ? gt_subtract_T (gt_trunc_T (a), gt_one_T ()) : gt_trunc_T (a);
}

T gt_ceil_T (T a) { return gt_negative_T (gt_floor_T (gt_negative_T (a))); }

/* From 2^52 on every f64 is whole, so the addition rounds for us. */
T gt_round_T (T a)
{
  const T large = 0x4330000000000000UL;
  if (gt_magnitude_T (a) >= large)
    return a;
  return gt_sign_bit_T (a) | gt_subtract_T (gt_add_T (gt_magnitude_T (a), large), large);
}

/* Casts. Narrower integers come and go through those of 64 bits. */
T gt_from_ui64_T (ui64 a) { return gt_pack_T (0, a, 0); }

T gt_from_i64_T (i64 a)
{
  return gt_pack_T ((ui64) a & ((U) 1 << (N_BITS - 1)), (ui64) gt_abs_i64 (a), 0);
}

T gt_from_f32_T (f32 a)
{
  const U sign = (U) gt_signbit_f32 (a) << 63;
  const ui32 size = gt_bits_f32 (a) & 0x7fffffff;
  if (size >= gt_infinity_f32 ())
    return size > gt_infinity_f32 () ? gt_nan_T () : sign | gt_infinity_T ();
  if (size < 0x800000)
    return gt_pack_T (sign, size, -149);
  return sign | (((U) size << 29) + ((U) (1023 - 127) << 52));
}

f32 gt_to_f32_T (T a)
{
  const U whole = gt_magnitude_T (a) != 0 ? gt_significand_T (a) : 0;
  if (gt_isnan_T (a))
    return gt_nan_f32 ();
  return gt_pack_f32 ((ui32) (gt_sign_bit_T (a) >> 32), (ui32) (whole >> 24) | (whole << 40 != 0),
                    gt_exponent_T (a) + 24);
}

f32 gt_round_to_odd_T (T a)
{
  const f32 nearest = gt_to_f32_T (a);
  const T back = gt_from_f32_T (nearest);
  return gt_from_bits_f32 ((gt_bits_f32 (nearest)
                            - gt_lt_T (gt_magnitude_T (a), gt_magnitude_T (back)))
                         | gt_ne_T (a, back));
}

/* The magnitude, rounded toward zero, or the highest ui64. */
U gt_whole_part_T (T a)
{
  const i32 n_dropped = 11 - gt_exponent_T (a);
  if (gt_isnan_T (a) || n_dropped > 63)
    return 0;
  return n_dropped < 0 ? (U) -1 : gt_significand_T (a) << 11 >> n_dropped;
}

/* The functions that logsumexp, the norms and their gradients need. With a = k ln 2 + r, exp (r)
 * comes from its Taylor series. */
T gt_exp_T (T a)
{
  if (gt_magnitude_T (a) > 0x4090000000000000UL)
    return gt_isnan_T (a) ? a : gt_signbit_T (a) ? 0 : gt_infinity_T ();
  const T k = gt_round_T (gt_multiply_T (a, gt_log2_e_T ()));
  const T r = gt_subtract_T (gt_subtract_T (a, gt_multiply_T (k, gt_ln2_high_T ())),
                          gt_multiply_T (k, gt_ln2_low_T ()));
  T sum = gt_one_T ();
  for (ui64 n = 14; n > 0; n--)
    sum = gt_add_T (gt_one_T (), gt_divide_T (gt_multiply_T (sum, r), gt_from_ui64_T (n)));
  return gt_pack_T (0, gt_significand_T (sum), gt_exponent_T (sum) + gt_from_soft_f64_i32 (k));
}

/* With a = m 2^k, f = m - 1 and s = f / (2 + f), log (m) = 2 atanh (s) = f - s (f - tail), where
 * the tail is 2 (s^2 / 3 + s^4 / 5 + ...). m is within a factor of the root of 2 from 1. */
T gt_log_T (T a)
{
  if (gt_magnitude_T (a) == 0)
    return gt_negative_T (gt_infinity_T ());
  if (a >= gt_infinity_T ())
    return a == gt_infinity_T () ? a : gt_nan_T ();
  const i32 place = 52 + (gt_significand_T (a) > 0x16a09e667f3bcdUL);
  const T k = gt_from_i64_T (gt_exponent_T (a) + place);
  const T f = gt_subtract_T (gt_pack_T (0, gt_significand_T (a), -place), gt_one_T ());
  const T s = gt_divide_T (f, gt_add_T (f, gt_two_T ())), square = gt_multiply_T (s, s);
  T tail = 0;
  for (ui64 n = 23; n > 1; n -= 2)
    tail = gt_multiply_T (gt_add_T (tail, gt_divide_T (gt_two_T (), gt_from_ui64_T (n))), square);
  const T small = gt_subtract_T (gt_multiply_T (s, gt_subtract_T (f, tail)),
                              gt_multiply_T (k, gt_ln2_low_T ()));
  return gt_add_T (gt_multiply_T (k, gt_ln2_high_T ()), gt_subtract_T (f, small));
}

/* The rounding of the logarithm leaves at least 40 good bits. */
T gt_pow_T (T a, T b)
{
  const bool is_whole = gt_trunc_T (b) == b;
  const bool is_odd = is_whole && gt_magnitude_T (b) < 0x4340000000000000UL
                      && (gt_whole_part_T (b) & 1) != 0;
  if (gt_magnitude_T (b) == 0 || a == gt_one_T ()
      || (gt_magnitude_T (a) == gt_one_T () && gt_isinf_T (b)))
    return gt_one_T ();
  if (b == gt_two_T ())
    return gt_multiply_T (a, a);
  if (gt_lt_T (a, 0) && gt_isfinite_T (a) && !is_whole)
    return gt_nan_T ();
  return (is_odd ? gt_sign_bit_T (a) : 0)
         | gt_exp_T (gt_multiply_T (b, gt_log_T (gt_magnitude_T (a))));
}
