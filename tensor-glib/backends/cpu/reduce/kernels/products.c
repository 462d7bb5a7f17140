/* The reducers that multiply.
 *
 * A long product of real numbers soon leaves the range of f64, so its state is a mantissa, in the
 * values, and an exponent, in the extras. The exponent is moved there every few factors. If even
 * those few overflow or underflow, the driver sees the processor's flag, and retries (retry.h). */

#include "backends/cpu/reduce/kernels/fold.h"
#include "backends/cpu/reduce/kernels/wide-numbers.h"

/* Rows of up to this many factors are multiplied out before their exponent is moved. */
#define MOST_PLAIN_FACTORS GT_REDUCE_HEIGHT

/* These two divide by a power of two, and add its exponent to @exponent. That brings a normal number
 * between 1 and 4, and a subnormal one above 2^-52. Zeros, infinities and NaN stay as they are. */
#define MOST_POWER 0x1p1022
#define RECIPROCAL_OF_POWER(bits) ((UINT64_C (2046) << 52) - (bits))

GT_INLINE double
take_exponent (double x, int64_t *exponent)
{
  const int64_t power = gt_minimum_I64 ((int64_t) gt_bits_F64 (x) & GT_INFINITY_F64,
                                        (int64_t) gt_bits_F64 (MOST_POWER));

  *exponent += (int64_t) ((uint64_t) power >> 52) - 1023;
  return x * gt_from_bits_F64 (RECIPROCAL_OF_POWER (power));
}

GT_INLINE Vector_F64
take_exponents (Vector_F64 x, Vector_I64 *exponents)
{
  /* The lower word of each lane is 0, so words compare as the lanes do, and faster. */
  const Vector_U64 power =
      (Vector_U64) vector_min_I32 ((Vector_I32) ((Vector_U64) x & GT_INFINITY_F64),
                                   (Vector_I32) (MOST_POWER - (Vector_F64){ 0 }));

  *exponents += (Vector_I64) (power >> 52) - 1023;
  return x * (Vector_F64) RECIPROCAL_OF_POWER (power);
}

/* Multiplies @n states, from @first on, by @factors. */
static __attribute__ ((noinline)) void
deposit_factors (GtStates states, int64_t first, const void *factors, int64_t n)
{
  double *mantissas = (double *) states.values + first;
  int64_t *exponents = (int64_t *) states.extras + first;

  GT_INDEPENDENT
  for (int64_t i = 0; i < n; i++)
    mantissas[i] = take_exponent (mantissas[i] * ((const double *) factors)[i], &exponents[i]);
}

static void
merge_real (GtStates states, GtStates later, int64_t n, int64_t n_seen, int64_t n_later)
{
  deposit_factors (states, 0, later.values, n);
  for (int64_t i = 0; i < n; i++)
    ((int64_t *) states.extras)[i] += ((int64_t *) later.extras)[i];
}

#define REAL_PART(i, unused) (i & ~1)
#define IMAGINARY_PART(i, unused) (i | 1)
#define REAL_ONE(i, unused) (1 - i % 2)
#define SIGN_OF_TERM(i, unused) (i % 2 * 2 - 1)

/* The textbook product, as gt_multiply_C128() has it. */
GT_INLINE Vector_F64
multiply_complex (Vector_F64 a, Vector_F64 b)
{
  const Vector_F64 signs = { EACH_DOUBLE (SIGN_OF_TERM, 0) };

  return __builtin_shufflevector (a, a, EACH_DOUBLE (REAL_PART, 0)) * b
         + __builtin_shufflevector (a, a, EACH_DOUBLE (IMAGINARY_PART, 0))
               * (SWAP_PARTS_64 (b) * signs);
}

#define TEMPLATE "backends/cpu/reduce/kernels/products.inc"
#define TEMPLATE_KINDS GT_ANY_KIND & ~GT_HALF
#include "core/template/each-type.h"

GT_KERNEL_FILE (product_reducers, GtReduceKernels)
{
#define TEMPLATE "backends/cpu/kernels/enter.inc"
#define TEMPLATE_KINDS GT_ANY_KIND & ~GT_HALF
#include "core/template/each-type.h"
}
