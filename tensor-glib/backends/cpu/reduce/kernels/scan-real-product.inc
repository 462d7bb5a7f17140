/* The running products of f32 or f64. A total is a moderate value times a power of two
 * (wide-numbers.h), so one that is out of range spoils none after it. A vector of totals that are all
 * moderate is right as it is, and any other is computed again, one factor at a time. */

GT_INLINE Vector_F64
NAME (magnitudes) (Vector_F64 x)
{
  return (Vector_F64) ((Vector_I64) x & INT64_MAX);
}

GT_INLINE Bits
NAME (are_moderate) (Vector_F64 x)
{
  return (Bits) ((NAME (magnitudes) (x) >= LEAST_MODERATE)
                 & (NAME (magnitudes) (x) <= MOST_MODERATE));
}

/* The lanes that are finite and not 0. Any other product stays so, whatever the size of a factor. */
GT_INLINE Bits
NAME (are_ordinary) (Vector_F64 x)
{
  return (Bits) ((x != 0) & (NAME (magnitudes) (x) < INFINITY));
}

/* shift_F64() for each lane. */
GT_INLINE Vector_F64
NAME (shift_lanes) (Vector_F64 x, Vector_I64 exponents)
{
  const Vector_I64 most = (Vector_I64){ 0 } + MOST_EXPONENT;
  const Vector_U64 biased =
      (Vector_U64) vector_min_I64 (vector_max_I64 (exponents, -most), most) + 2046;

  return x * (Vector_F64) (biased >> 1 << 52) * (Vector_F64) ((biased - (biased >> 1)) << 52);
}

/* Multiplies one state by @n factors in turn. The strides are in bytes. */
GT_INLINE void
NAME (multiply_each) (double *value, int64_t *exponent, GtGrid out, GtGrid in, int64_t n)
{
  double product = *value;
  int64_t power = *exponent;

  for (int64_t i = 0; i < n; i++)
    {
      product = times_F64 (product, *ROW (&in, i), &power);
      *GT_ROW (T, &out, i) = (T) (power == 0 ? product : shift_F64 (product, power));
    }
  *value = product;
  *exponent = power;
}

static void
NAME (scan_product) (GtStates states,
                     const GtGrid *out,
                     const GtGrid *in,
                     int64_t n_steps,
                     int64_t n_lanes,
                     bool restarts)
{
  const int64_t whole = n_lanes & -N_DOUBLES;
  double *values = states.values;
  int64_t *exponents = states.extras;

  for (int64_t first = 0; first < n_steps; first += GT_REDUCE_HEIGHT)
    {
      const int64_t n = gt_minimum_I64 (n_steps - first, GT_REDUCE_HEIGHT);

      for (int64_t step = first; step < first + n; step++)
        {
          const T *row = ROW (in, step);
          T *totals = GT_ROW (T, out, step);

          for (int64_t i = 0; i < whole; i += N_DOUBLES)
            {
              const Vector_F64 before = (Vector_F64) load_bits (values + i);
              Vector_F64 after = before * LOAD (row + i);

              if (byte_flags (~NAME (are_moderate) (after) & NAME (are_ordinary) (before)) == 0)
                store_bits (values + i, (Bits) after);
              else
                {
#pragma GCC unroll 1
                  for (int64_t lane = i; lane < i + N_DOUBLES; lane++)
                    values[lane] = times_F64 (values[lane], row[lane], &exponents[lane]);
                  after = (Vector_F64) load_bits (values + i);
                }
              NAME (store_totals)
              (totals + i, NAME (shift_lanes) (after, (Vector_I64) load_bits (exponents + i)));
            }
        }
      for (int64_t i = whole; i < n_lanes; i++)
        NAME (multiply_each)
      (&values[i], &exponents[i],
       (GtGrid){ (char *) (GT_ROW (T, out, first) + i), out->row_stride, 0 },
       (GtGrid){ (char *) (ROW (in, first) + i), in->row_stride, 0 }, n);
    }
}

/* Takes whole vectors while their totals are moderate, and gives how many elements that was. Each
 * product on the way to a total is the quotient of two totals, and so is in range too. */
GT_INLINE int64_t
NAME (multiply_vectors) (double *value, int64_t exponent, T *totals, const T *factors, int64_t n)
{
  const bool is_ordinary = *value != 0 && isfinite (*value);
  const Vector_F64 ones = (Vector_F64){ 0 } + 1;
  const Vector_I64 exponents = (Vector_I64){ 0 } + exponent;
  Vector_F64 products = *value - (Vector_F64){ 0 };
  int64_t i = 0;

  for (; i + N_DOUBLES <= n; i += N_DOUBLES)
    {
      Vector_F64 x = LOAD (factors + i);

      prefetch_ahead (factors + i, 1);
      prefetch_ahead (totals + i, 1);
      /* After a 0 or an infinity, only the sign of an ordinary factor counts. */
      if (!is_ordinary)
        x = BLEND (NAME (are_ordinary) (x) & INT64_MAX, ones, x);
      SCAN_LANES (x, MULTIPLY, ones);
      if (is_ordinary && byte_flags (~NAME (are_moderate) (products * x)) != 0)
        break;
      NAME (store_totals)
      (totals + i, exponent == 0 ? products * x : NAME (shift_lanes) (products * x, exponents));
      products *= REPEAT_LAST (x);
    }
  *value = products[0];
  return i;
}

static void
NAME (multiply_rows) (
    GtStates total, const GtGrid *out, const GtGrid *in, int64_t n_rows, int64_t n_steps)
{
  double value = 1;
  int64_t exponent = 0;

  for (int64_t row = 0; row < n_rows; row++)
    {
      const T *factors = ROW (in, row);
      T *totals = GT_ROW (T, out, row);

      value = *(double *) total.values;
      exponent = *(int64_t *) total.extras;
      for (int64_t i = 0; i < n_steps; i += N_DOUBLES)
        {
          if (n_steps - i >= N_DOUBLES)
            i += NAME (multiply_vectors) (&value, exponent, totals + i, factors + i, n_steps - i);
          NAME (multiply_each)
          (&value, &exponent, gt_packed_grid (totals + i, sizeof (T), 1),
           gt_packed_grid (factors + i, sizeof (T), 1), gt_minimum_I64 (n_steps - i, N_DOUBLES));
        }
    }
  *(double *) total.values = value;
  *(int64_t *) total.extras = exponent;
}
