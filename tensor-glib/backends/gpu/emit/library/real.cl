/* f32 and f64. OpenCL and CUDA both overload their mathematical functions for the two. */

T gt_add_T (T a, T b) { return a + b; }
T gt_subtract_T (T a, T b) { return a - b; }
T gt_multiply_T (T a, T b) { return a * b; }
T gt_divide_T (T a, T b) { return a / b; }
T gt_fma_T (T a, T b, T c) { return fma (a, b, c); }
T gt_negative_T (T a) { return -a; }
T gt_abs_T (T a) { return fabs (a); }
T gt_abs_diff_T (T a, T b) { return fabs (a - b); }
T gt_sign_T (T a) { return a != a ? a : (T) ((a > 0) - (a < 0)); }
T gt_reciprocal_T (T a) { return gt_divide_T (1, a); }
T gt_minimum_T (T a, T b) { return a != a || a < b ? a : b; }
T gt_maximum_T (T a, T b) { return a != a || a > b ? a : b; }
T gt_fmin_T (T a, T b) { return b != b || a < b ? a : b; }
T gt_fmax_T (T a, T b) { return b != b || a > b ? a : b; }
T gt_round_T (T a) { return rint (a); }
T gt_pow_T (T a, T b) { return b == 2 ? gt_multiply_T (a, a) : pow (a, b); }
bool gt_isnan_T (T a) { return a != a; }
bool gt_isinf_T (T a) { return gt_bits_T (fabs (a)) == gt_infinity_T (); }
bool gt_isfinite_T (T a) { return gt_bits_T (fabs (a)) < gt_infinity_T (); }

T gt_copysign_T (T a, T b) { return copysign (a, b); }
T gt_hypot_T (T a, T b) { return hypot (a, b); }
T gt_atan2_T (T a, T b) { return atan2 (a, b); }
T gt_floor_T (T a) { return floor (a); }
T gt_ceil_T (T a) { return ceil (a); }
T gt_trunc_T (T a) { return trunc (a); }
T gt_sqrt_T (T a) { return sqrt (a); }
T gt_cbrt_T (T a) { return cbrt (a); }
T gt_exp_T (T a) { return exp (a); }
T gt_exp2_T (T a) { return exp2 (a); }
T gt_expm1_T (T a) { return expm1 (a); }
T gt_log_T (T a) { return log (a); }
T gt_log2_T (T a) { return log2 (a); }
T gt_log10_T (T a) { return log10 (a); }
T gt_log1p_T (T a) { return log1p (a); }
T gt_erf_T (T a) { return erf (a); }
T gt_erfc_T (T a) { return erfc (a); }
T gt_sin_T (T a) { return sin (a); }
T gt_cos_T (T a) { return cos (a); }
T gt_tan_T (T a) { return tan (a); }
T gt_asin_T (T a) { return asin (a); }
T gt_acos_T (T a) { return acos (a); }
T gt_atan_T (T a) { return atan (a); }
T gt_sinh_T (T a) { return sinh (a); }
T gt_cosh_T (T a) { return cosh (a); }
T gt_tanh_T (T a) { return tanh (a); }
T gt_asinh_T (T a) { return asinh (a); }
T gt_acosh_T (T a) { return acosh (a); }
T gt_atanh_T (T a) { return atanh (a); }

T gt_floor_divide_T (T a, T b)
{
  T quotient = gt_divide_T (a, b);
  T whole = floor (quotient);
  if (whole != quotient || !gt_isfinite_T (quotient) || !gt_isfinite_T (b))
    return whole;
  T residual = fma (-whole, b, a);
  return (b < 0 ? residual > 0 : residual < 0) ? whole - 1 : whole;
}

T gt_remainder_T (T a, T b)
{
  T rest = fmod (a, b);
  if (rest == 0)
    return copysign (rest, b);
  return (rest < 0) != (b < 0) ? rest + b : rest;
}

T gt_logaddexp_T (T a, T b)
{
  T larger = a > b ? a : b;
  if (a != a || b != b)
    return a + b;
  return gt_isinf_T (a) || gt_isinf_T (b) ? larger : larger + log1p (exp (-fabs (a - b)));
}

T gt_sigmoid_T (T a)
{
  T e = exp (-fabs (a));
  return gt_divide_T (a < 0 ? e : 1, 1 + e);
}

/* As in integer.cl. */
f32 gt_round_to_odd_f64 (T a)
{
  f32 nearest = (f32) a;
  ui32 toward_zero = gt_bits_f32 (nearest) - (fabs ((f64) nearest) > fabs (a));
  return gt_from_bits_f32 (toward_zero | ((f64) nearest != a));
}

/* Takes the minimum if c is negative, the maximum if it is positive, and else the sum. It tries
 * until no other invocation came between the load and the store. */
T gt_atomic_update_T (SPACE T *a, T b, i32 c)
{
  for (U old = *(volatile SPACE U *) a;;)
    {
      T value = gt_from_bits_T (old);
      T next = c < 0 ? gt_minimum_T (value, b) : c > 0 ? gt_maximum_T (value, b) : value + b;
      U found = gt_atomic_swap_bits_T (a, old, gt_bits_T (next));
      if (found == old)
        return value;
      old = found;
    }
}

T gt_atomic_add_T (SPACE T *a, T b) { return gt_atomic_update_T (a, b, 0); }
T gt_atomic_min_T (SPACE T *a, T b) { return gt_atomic_update_T (a, b, -1); }
T gt_atomic_max_T (SPACE T *a, T b) { return gt_atomic_update_T (a, b, 1); }

T gt_atomic_exchange_T (SPACE T *a, T b)
{
  return gt_from_bits_T (gt_atomic_exchange_bits_T (a, gt_bits_T (b)));
}
