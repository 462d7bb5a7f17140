/* Integers and bool. signed.cl replaces what differs for signed integers. Arithmetic is done in W,
 * which is unsigned, and so wraps around. */

T gt_add_bool (T a, T b) { return a | b; }
T gt_multiply_bool (T a, T b) { return a & b; }
T gt_bitwise_invert_bool (T a) { return !a; }
T gt_logical_and_bool (T a, T b) { return a && b; }
T gt_logical_or_bool (T a, T b) { return a || b; }
T gt_logical_xor_bool (T a, T b) { return a != b; }
T gt_logical_not_bool (T a) { return !a; }

T gt_add_T (T a, T b) { return (T) ((W) a + (W) b); }
T gt_subtract_T (T a, T b) { return (T) ((W) a - (W) b); }
T gt_multiply_T (T a, T b) { return (T) ((W) a * (W) b); }
T gt_floor_divide_T (T a, T b) { return (T) (b == 0 ? 0 : a / b); }
T gt_remainder_T (T a, T b) { return (T) (b == 0 ? 0 : a % b); }
T gt_fma_T (T a, T b, T c) { return (T) ((W) a * (W) b + (W) c); }
T gt_negative_T (T a) { return (T) (0 - (W) a); }
T gt_abs_T (T a) { return a; }
T gt_abs_diff_T (T a, T b) { return (T) (a < b ? (W) b - (W) a : (W) a - (W) b); }
T gt_sign_T (T a) { return (T) (a != 0); }
T gt_minimum_T (T a, T b) { return a < b ? a : b; }
T gt_maximum_T (T a, T b) { return a > b ? a : b; }
T gt_fmin_T (T a, T b) { return a < b ? a : b; }
T gt_fmax_T (T a, T b) { return a > b ? a : b; }
T gt_floor_T (T a) { return a; }
T gt_ceil_T (T a) { return a; }
T gt_trunc_T (T a) { return a; }
T gt_round_T (T a) { return a; }
bool gt_isnan_T (T a) { return false; }
bool gt_isinf_T (T a) { return false; }
bool gt_isfinite_T (T a) { return true; }

T gt_pow_T (T a, T b)
{
  T result = 1;
  if (gt_sign_T (b) != (b != 0) && gt_abs_T (a) != 1)
    return 0;
  for (U rest = (U) b; rest != 0; rest >>= 1, a = gt_multiply_T (a, a))
    result = rest & 1 ? gt_multiply_T (result, a) : result;
  return result;
}

T gt_bitwise_and_T (T a, T b) { return a & b; }
T gt_bitwise_or_T (T a, T b) { return a | b; }
T gt_bitwise_xor_T (T a, T b) { return a ^ b; }
T gt_bitwise_invert_T (T a) { return (T) ~a; }
T gt_count_trailing_zeros_T (T a) { return gt_popcount_T ((T) (~(W) a & ((W) a - 1))); }

/* The shifts aren't written in place, since a compiler would warn of a large constant count. */
T gt_bitwise_left_shift_T (T a, T b)
{
  return (T) ((U) b < N_BITS ? (W) a << b : 0);
}

T gt_bitwise_right_shift_T (T a, T b)
{
  return (T) (b < N_BITS ? a >> b : 0);
}

/* Casts from floats saturate. The highest value may round up to a power of two, which is out of
 * range just as well. */
U gt_highest_T (void) { return (U) -1; }

T gt_from_f32_T (f32 a)
{
  const T highest = gt_highest_T (), lowest = (T) ~highest;
  return a >= (f32) highest ? highest : a > (f32) lowest ? (T) a : a == a ? lowest : 0;
}

T gt_from_f64_T (f64 a)
{
  const T highest = gt_highest_T (), lowest = (T) ~highest;
  return a >= (f64) highest ? highest : a > (f64) lowest ? (T) a : a == a ? lowest : 0;
}

T gt_from_soft_f64_T (f64 a)
{
  const ui64 size = gt_whole_part_f64 (a), highest = gt_highest_T ();
  const T lowest = (T) ~highest;
  if (gt_signbit_f64 (a))
    return size > highest || lowest == 0 ? lowest : (T) (0 - size);
  return (T) min (size, highest);
}

/* On the way to a half. The last bit keeps the fact that something was dropped, so that narrowing
 * rounds just once. */
f32 gt_round_to_odd_T (T a)
{
  if (N_BITS < 32)
    return (f32) a;
  const ui64 size = (U) gt_abs_T (a), n_zeros = gt_count_leading_zeros_ui64 (size);
  const ui64 dropped = gt_bitwise_right_shift_ui64 (~(ui64) 0, n_zeros + 24);
  const f32 rounded = (f32) ((size & ~dropped) | ((size & dropped) != 0 ? dropped + 1 : 0));
  return gt_sign_T (a) != (a != 0) ? -rounded : rounded;
}

T gt_atomic_exchange_T (SPACE T *a, T b) { return (T) gt_atomic_exchange_bits_T (a, b); }

T gt_atomic_compare_exchange_T (SPACE T *a, T b, T c)
{
  return (T) gt_atomic_swap_bits_T (a, b, c);
}

/* Whether a loop's counter is short of its stop, and its next value, which can't overflow. */
bool gt_goes_on_T (T a, T b, T c) { return c > 0 && a < b; }

T gt_step_T (T a, T b, T c)
{
  return (U) gt_abs_diff_T (a, b) > (U) gt_abs_T (c) ? gt_add_T (a, c) : b;
}
