/* The kernels for a series of inner products, for one type. */

GT_INLINE void
NAME (store_inner) (const GtProduct *product, const GtSeries *series, int64_t index, VECTOR sums)
{
  T *out = (T *) (product->c.data + index * series->c_step);
  T sum = NAME (sum_lanes) (sums);

  *out = product->accumulates ? *out + sum : sum;
}

static void
NAME (inner) (const GtProduct *product, const GtSeries *given)
{
  const GtProduct p = *product;
  const GtSeries series = *given;
  const int64_t last = (p.k - 1) / WIDTH;

  for (int64_t index = 0; index < series.length; index++)
    {
      const T *a = (const T *) (p.a.data + index * series.a_step);
      const T *b = (const T *) (p.b.data + index * series.b_step);
      VECTOR total = { 0 };
      int64_t i = 0;

      if (last >= 4)
        {
          VECTOR sums[4] = { 0 };

          for (; i + 4 <= last; i += 4)
            FOR_UNROLLED (way, 4)
              sums[way] = NAME (VECTOR_MULADD) (AT (a, i + way), AT (b, i + way), sums[way]);
          total = (sums[0] + sums[1]) + (sums[2] + sums[3]);
        }
      for (; i < last; i++)
        total = NAME (VECTOR_MULADD) (AT (a, i), AT (b, i), total);
      total = NAME (VECTOR_MULADD) (NAME (load_first) (a + i * WIDTH, p.k - i * WIDTH),
                                    NAME (load_first) (b + i * WIDTH, p.k - i * WIDTH), total);
      NAME (store_inner) (&p, &series, index, total);
    }
}

#if KIND == GT_REAL && BITS == 32

/* A lane holds two bf16, each of which is the high half of its f32. */
GT_INLINE void
add_bf16_products (VECTOR sums[2], VECTOR a, VECTOR b)
{
  sums[0] =
      NAME (VECTOR_MULADD) ((VECTOR) ((GtPairs) a << 16), (VECTOR) ((GtPairs) b << 16), sums[0]);
  sums[1] = NAME (VECTOR_MULADD) ((VECTOR) ((GtPairs) a & 0xffff0000),
                                  (VECTOR) ((GtPairs) b & 0xffff0000), sums[1]);
}

/* The first @n elements, which are fewer than fill a vector, and then zeros. */
GT_INLINE VECTOR
load_first_bf16 (const char *from, int64_t n)
{
#if IS_AVX512
  return (VECTOR) _mm512_maskz_loadu_epi16 ((1U << n) - 1, from);
#else
  VECTOR lanes = { 0 };

  memcpy (&lanes, from, 2 * n);
  return lanes;
#endif
}

GT_INLINE VECTOR
load_bf16 (const char *from, int64_t index)
{
  VECTOR lanes;

  memcpy (&lanes, from + index * GT_VECTOR_SIZE, sizeof lanes);
  return lanes;
}

static void
inner_of_bf16 (const GtProduct *product, const GtSeries *given)
{
  const GtProduct p = *product;
  const GtSeries series = *given;
  const int64_t n_vectors = p.k / (2 * WIDTH);
  const int64_t n_left = p.k % (2 * WIDTH);

  for (int64_t index = 0; index < series.length; index++)
    {
      const char *a = p.a.data + index * series.a_step;
      const char *b = p.b.data + index * series.b_step;
      VECTOR sums[4] = { 0 };
      int64_t i = 0;

      for (; i + 2 <= n_vectors; i += 2)
        FOR_UNROLLED (way, 2)
          add_bf16_products (sums + (int64_t) 2 * way, load_bf16 (a, i + way),
                             load_bf16 (b, i + way));
      if (i < n_vectors)
        add_bf16_products (sums, load_bf16 (a, i), load_bf16 (b, i));
      if (n_left > 0)
        add_bf16_products (sums + 2, load_first_bf16 (a + n_vectors * GT_VECTOR_SIZE, n_left),
                           load_first_bf16 (b + n_vectors * GT_VECTOR_SIZE, n_left));
      NAME (store_inner) (&p, &series, index, (sums[0] + sums[1]) + (sums[2] + sums[3]));
    }
}

#endif

/* Adds @n_rows terms to each of @n sums. */
GT_INLINE void
NAME (add_terms) (T *sums, GtGrid a, GtGrid b, int64_t n, const int n_rows)
{
  int64_t i = 0;
  VECTOR last;

  for (; i + WIDTH < n; i += WIDTH)
    {
      VECTOR sum = AT (sums + i, 0);

      FOR_UNROLLED (row, n_rows)
        sum = NAME (VECTOR_MULADD) (AT (GT_ROW (T, &a, row) + i, 0),
                                    AT (GT_ROW (T, &b, row) + i, 0), sum);
      AT (sums + i, 0) = sum;
    }
  last = NAME (load_first) (sums + i, n - i);
  FOR_UNROLLED (row, n_rows)
    last = NAME (VECTOR_MULADD) (NAME (load_first) (GT_ROW (T, &a, row) + i, n - i),
                                 NAME (load_first) (GT_ROW (T, &b, row) + i, n - i), last);
  NAME (store_first) (sums + i, last, n - i);
}

/* Here a and b have a row for each term. It always accumulates. */
static void
NAME (inner_across) (const GtProduct *product, const GtSeries *series)
{
  const GtProduct p = *product;
  int64_t k = 0;

  /* So few sums would wait to be read back, so they stay in a register for all the terms. */
  if (series->length <= 2 * WIDTH)
    {
      for (int64_t i = 0; i < series->length; i += WIDTH)
        {
          const int64_t n = series->length - i < WIDTH ? series->length - i : WIDTH;
          VECTOR sum = NAME (load_first) ((T *) p.c.data + i, n);

          for (int64_t row = 0; row < p.k; row++)
            sum = NAME (VECTOR_MULADD) (NAME (load_first) (GT_ROW (T, &p.a, row) + i, n),
                                        NAME (load_first) (GT_ROW (T, &p.b, row) + i, n), sum);
          NAME (store_first) ((T *) p.c.data + i, sum, n);
        }
      return;
    }
  for (; k + 4 <= p.k; k += 4)
    NAME (add_terms)
  ((T *) p.c.data, gt_grid_at (&p.a, k, 0), gt_grid_at (&p.b, k, 0), series->length, 4);
  for (; k < p.k; k++)
    NAME (add_terms)
  ((T *) p.c.data, gt_grid_at (&p.a, k, 0), gt_grid_at (&p.b, k, 0), series->length, 1);
}
