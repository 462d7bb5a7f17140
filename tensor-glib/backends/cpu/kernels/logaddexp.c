/* logaddexp (a, b) is the larger plus softplus (d), where d = -|a - b|. With d0 the nearest point
 * of a table and r = d - d0,
 *
 *   softplus (d) = softplus (d0) + log1p (sigmoid (d0) expm1 (r)),
 *
 * in which both series are short. Where the last sum cancels, the scalar definition takes over. */

#include "core/math/logaddexp.h"

#include "backends/cpu/kernels/isa.h"
#include "core/math/exponential.h"

#include <float.h>
#include <pthread.h>

#define POINTS_PER_UNIT 32
/* Further apart than this, the smaller operand adds less than 2^-64. */
#define FARTHEST 45

#define BLOCK_LENGTH 128

/* Each value is a sum of two. f32 needs only the first. */
typedef struct
{
  double softplus;
  double softplus_rest;
  double slope;
  double slope_rest;
} Point;

static _Alignas(32) Point points[FARTHEST * POINTS_PER_UNIT + 1];
static pthread_once_t points_once = PTHREAD_ONCE_INIT;

static void
fill_points (void)
{
  for (int i = 0; i <= FARTHEST * POINTS_PER_UNIT; i++)
    {
      long double power = expl ((long double) -i / POINTS_PER_UNIT);
      long double softplus = log1pl (power);
      long double slope = power / (1 + power);

      points[i] = (Point){ (double) softplus, (double) (softplus - (double) softplus),
                           (double) slope, (double) (slope - (double) slope) };
    }
}

/* The rounding error of @sum = @a + @b. */
GT_INLINE double
error_of_sum (double a, double b, double sum)
{
  return (a - (sum - (sum - a))) + (b - (sum - a));
}

/* Keeps few enough digits that a product of two is exact. */
GT_INLINE double
shorten (double x)
{
  return gt_from_bits_F64 (gt_bits_F64 (x) & ~UINT64_C (0x7ffffff));
}

/* (expm1 (r) - r) / r^2, to so many terms. */
GT_INLINE double
expm1_tail (double r, int n_terms)
{
  static const double factorials[] = { 2, 6, 24, 120, 720, 5040, 40320 };
  double p = 1 / factorials[n_terms - 1];

#pragma GCC unroll 8
  for (int i = n_terms - 2; i >= 0; i--)
    p = GT_MULADD_F64 (p, r, 1 / factorials[i]);
  return p;
}

/* (u - log1p (u)) / u^2. */
GT_INLINE double
log1p_tail (double u, int n_terms)
{
  double p = 1.0 / (n_terms + 1);

#pragma GCC unroll 8
  for (int i = n_terms; i >= 2; i--)
    p = GT_MULADD_F64 (p, -u, 1.0 / i);
  return p;
}

GT_INLINE double
clamped_distance (double a, double b)
{
  return fabs (a - b) < FARTHEST ? fabs (a - b) : FARTHEST;
}

GT_INLINE double
round_to_point (double distance)
{
  return distance + GT_ROUNDER_F64 / POINTS_PER_UNIT;
}

/* Gives NaN where it can't vouch for the result. */
GT_INLINE double
estimate (double a, double b, const Point *point, bool is_f64)
{
  double larger = a > b ? a : b;
  double smaller = a > b ? b : a;
  double distance = clamped_distance (a, b);
  double r = (round_to_point (distance) - GT_ROUNDER_F64 / POINTS_PER_UNIT) - distance;
  double slope = point->slope;
  double sum = larger + point->softplus;
  double least = point->softplus * (is_f64 ? 0x1p-8 : 0x1p-12);
  double result;

  if (is_f64)
    {
      double r_error = distance < FARTHEST ? error_of_sum (smaller, -larger, -distance) : 0;
      double r_short = shorten (r);
      double curve = GT_MULADD_F64 (r * r, expm1_tail (r, 7), GT_MULADD_F64 (r_error, r, r_error));
      double u_first = shorten (slope) * r_short;
      double u_rest = GT_MULADD_F64 (slope, (r - r_short) + curve,
                                     ((slope - shorten (slope)) + point->slope_rest) * r_short);
      double u = u_first + u_rest;
      double rest = GT_MULADD_F64 (-u * u, log1p_tail (u, 8), u_rest) + point->softplus_rest;
      double more = sum + u_first;

      result =
          more
          + (rest
             + (error_of_sum (larger, point->softplus, sum) + error_of_sum (sum, u_first, more)));
    }
  else
    {
      double u = slope * GT_MULADD_F64 (r * r, expm1_tail (r, 4), r);

      result = sum + GT_MULADD_F64 (-u * u, log1p_tail (u, 4), u);
    }
  least = distance < FARTHEST ? least : 0x1p-8;
  return ((fabs (result) > least) & (smaller <= larger)) ? result : NAN;
}

#define TEMPLATE "backends/cpu/kernels/logaddexp.inc"
#define TEMPLATE_KINDS GT_REAL
#include "core/template/each-type.h"

void
ISA (gt_add_logaddexp) (GtKernels *kernels)
{
  /* The table needs more digits than a double has. */
  if (LDBL_MANT_DIG < 64)
    return;
  kernels->elementwise[GT_OP_logaddexp][GT_F32] = run_F32;
  kernels->elementwise[GT_OP_logaddexp][GT_F64] = run_F64;
}
