/* Division and square roots in integers (see soft-float.cl). Beside an emulated f64, f32 needs them
 * on the many OpenCL devices that round these only to within a few ULP, so that x // x could be 0. */

/* Long division, with digits of 14 bits that f32 arithmetic estimates. A digit that is off by one
 * leaves a negative remainder, which the next digit makes up for. The remainder is small, so it is
 * exact though the products wrap around. */
T gt_divide_T (T a, T b)
{
  const U x = gt_magnitude_T (a), y = gt_magnitude_T (b);
  const U sign = gt_sign_bit_T (a) ^ gt_sign_bit_T (b);
  if (max (x, y) > gt_infinity_T () || (x == y && (x == 0 || x == gt_infinity_T ())))
    return gt_nan_T ();
  if (x == gt_infinity_T () || y == 0)
    return gt_from_bits_T (sign | gt_infinity_T ());
  if (x == 0 || y == gt_infinity_T ())
    return gt_from_bits_T (sign);
  const U divisor = gt_significand_T (b);
  const f32 inverse = 16384.0f / (f32) divisor;
  U rest = gt_significand_T (a), quotient = 0;
  for (i32 i = 0; i < N_BITS >> 4; i++)
    {
      const U digit = (U) (i32) rint ((f32) (S) rest * inverse);
      quotient = (quotient << 14) + digit;
      rest = (rest << 14) - digit * divisor;
    }
  return gt_pack_T (sign, (quotient - ((S) rest < 0)) | (rest != 0),
                gt_exponent_T (a) - gt_exponent_T (b) - 14 * (N_BITS >> 4));
}

/* In the same way. The square is the significand, shifted to have an even exponent and a root of
 * half the bits that are wanted; the rest is what the root so far leaves of it. */
T gt_sqrt_T (T a)
{
  if (gt_magnitude_T (a) == 0 || gt_bits_T (a) == gt_infinity_T ())
    return a;
  if (gt_bits_T (a) > gt_infinity_T ())
    return gt_nan_T ();
  const i32 least = 14 * (N_BITS >> 4) - gt_fraction_width_T ();
  const i32 shift = least + ((gt_exponent_T (a) - least) & 1);
  const U square = gt_significand_T (a) << shift;
  U root = (U) rint (sqrt ((f32) square)), rest = square - root * root;
  for (i32 i = 0; i < N_BITS >> 5; i++)
    {
      const f32 inverse = 8192.0f / (f32) root;
      const U digit = (U) (i32) rint ((f32) (S) rest * inverse);
      rest = (rest << 28) - digit * ((root << 15) + digit);
      root = (root << 14) + digit;
    }
  return gt_pack_T (0, (root - ((S) rest < 0)) | (rest != 0),
                ((gt_exponent_T (a) - shift) >> 1) - 14 * (N_BITS >> 5));
}
