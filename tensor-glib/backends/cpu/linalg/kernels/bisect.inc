/* Eigenvalues of a symmetric tridiagonal matrix of f32, one in each lane, by bisection.
 *
 * As many eigenvalues lie below x as the matrix less x has negative pivots. A pivot of 0 needs no care,
 * since the next is then infinite and the one after is right again. Each step settles one bit of the
 * result, in an order of bit patterns that is that of the numbers. */

/* So many divisions are kept under way at once. */
#define N_WAYS 4

GT_INLINE VECTOR
from_ordered_bits (MASK bits)
{
  return (VECTOR) (bits ^ ((bits >> 31) & INT32_MAX));
}

static void
bisect (const float *diagonal, const float *squares, int64_t n, int64_t first, float *values)
{
  MASK numbers = { 0 };

  FOR_LANES (lane, WIDTH)
    numbers[lane] = lane;
  for (int64_t index = first; index < n; index += N_WAYS * WIDTH)
    {
      MASK found[N_WAYS];

      FOR_UNROLLED (way, N_WAYS)
        found[way] = (MASK){ 0 } + INT32_MIN;
      for (uint32_t bit = 1U << 31; bit != 0; bit >>= 1)
        {
          VECTOR x[N_WAYS], pivots[N_WAYS];
          /* The eigenvalue's number, less those that lie below x. */
          MASK margins[N_WAYS];

          FOR_UNROLLED (way, N_WAYS)
            {
              x[way] = from_ordered_bits (found[way] ^ (int32_t) bit);
              pivots[way] = diagonal[0] - x[way];
              margins[way] = numbers + (int32_t) (index + way * WIDTH) + ((MASK) pivots[way] >> 31);
            }
          for (int64_t i = 1; i < n; i++)
            FOR_UNROLLED (way, N_WAYS)
              {
                pivots[way] = (diagonal[i] - x[way]) - squares[i - 1] / pivots[way];
                margins[way] += (MASK) pivots[way] >> 31;
              }
          FOR_UNROLLED (way, N_WAYS)
            found[way] ^= (margins[way] >= 0) & (int32_t) bit;
        }
      FOR_UNROLLED (way, N_WAYS)
        {
          const int64_t start = index + way * WIDTH;

          if (start < n)
            NAME (store_first)
          (values + start - first, from_ordered_bits (found[way]),
           n - start < WIDTH ? n - start : WIDTH);
        }
    }
}
