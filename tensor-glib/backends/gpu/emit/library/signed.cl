/* What differs from integer.cl for signed integers. */

T gt_abs_T (T a) { return (T) (a < 0 ? 0 - (W) a : (W) a); }
T gt_sign_T (T a) { return (T) ((a > 0) - (a < 0)); }
U gt_highest_T (void) { return (U) -1 >> 1; }
bool gt_goes_on_T (T a, T b, T c) { return c > 0 ? a < b : c < 0 && a > b; }

/* No type holds both an i64 and a ui64, so a comparison of the two compares this with zero. */
i32 gt_order_i64 (i64 a, ui64 b) { return a < 0 || (ui64) a < b ? -1 : (ui64) a > b; }

T gt_floor_divide_T (T a, T b)
{
  if (b == 0 || b == -1)
    return gt_multiply_T (a, b);
  return (T) (a / b - (a % b != 0 && (a < 0) != (b < 0)));
}

T gt_remainder_T (T a, T b)
{
  if (b == 0 || b == -1)
    return 0;
  T rest = (T) (a % b);
  return (T) (rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest);
}

T gt_bitwise_right_shift_T (T a, T b)
{
  return (T) (a >> ((U) b < N_BITS ? b : N_BITS - 1));
}
