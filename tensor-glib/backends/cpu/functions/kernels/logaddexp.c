/* logaddexp (a, b) is the larger plus softplus (d), where d = -|a - b|. For f32, that is computed in
 * f64. For f64, with d0 the nearest point of a table and r = d - d0,
 *
 *   softplus (d) = softplus (d0) + log1p (sigmoid (d0) expm1 (r)),
 *
 * in which both series are short. Where the last sum cancels, the scalar definition takes over. */

#include "core/math/logaddexp.h"

#include "backends/cpu/functions/kernels/table.h"
#include "backends/cpu/kernels/isa.h"
#include "core/math/exponential.h"

#include <float.h>
#include <pthread.h>

#define BLOCK_LENGTH 128

/* Further apart than this, the smaller operand adds nothing to any f32. */
#define FARTHEST_F32 200

/* e / (2 + e), where e = exp (d). With exp as a Padé approximant, one division serves both. */
GT_INLINE double
softplus_ratio (double d)
{
  double rounded = GT_MULADD_F64 (d, M_LOG2E, GT_ROUNDER_F64);
  double r = GT_MULADD_F64 (rounded - GT_ROUNDER_F64, -M_LN2, d);
  double even = GT_MULADD_F64 (r * r + 180, r * r, 1680);
  double odd = r * GT_MULADD_F64 (20, r * r, 840);
  double above = gt_from_bits_F64 (gt_bits_F64 (even + odd) + (gt_bits_F64 (rounded) << 52));

  return above / GT_MULADD_F64 (2, even - odd, above);
}

/* 2 atanh (s) / s for s up to 1/3, by a Chebyshev fit in s^2. Like the ratio, it has 38 good bits. */
GT_INLINE double
atanh_factor (double s)
{
  static const double coefficients[] = { 0.171225216231944, 0.22305129292885,  0.285681456451612,
                                         0.400000614243206, 0.666666662378886, 2.00000000000487 };
  double p = 0.218606131638548;

#pragma GCC unroll 6
  for (int i = 0; i < 6; i++)
    p = GT_MULADD_F64 (p, s * s, coefficients[i]);
  return p;
}

/* Gives NaN where it can't vouch for a result. As one loop, it would be too long for the processor
 * to overlap its iterations. */
GT_INLINE void
estimate_F32 (float *results, const float *a, const float *b, int64_t n)
{
  float larger[BLOCK_LENGTH];
  float smaller[BLOCK_LENGTH];
  double steps[BLOCK_LENGTH];

  for (int64_t i = 0; i < n; i++)
    {
      float least = a[i] < b[i] ? a[i] : b[i];

      larger[i] = a[i] < b[i] ? b[i] : a[i];
      smaller[i] = larger[i] - FARTHEST_F32 > least ? larger[i] - FARTHEST_F32 : least;
    }
  for (int64_t i = 0; i < n; i++)
    steps[i] = (double) smaller[i] - larger[i];
  for (int64_t i = 0; i < n; i++)
    steps[i] = softplus_ratio (steps[i]);
  for (int64_t i = 0; i < n; i++)
    results[i] = (float) GT_MULADD_F64 (steps[i], atanh_factor (steps[i]), larger[i]);
  for (int64_t i = 0; i < n; i++)
    results[i] = fabsf (results[i]) > fabsf (larger[i]) * 0x1p-12f ? results[i] : NAN;
}

#define POINTS_PER_UNIT 32
/* Further apart than this, the smaller operand adds less than 2^-64. */
#define FARTHEST 45

/* A value as a sum of two. */
typedef double Pair __attribute__ ((vector_size (16), may_alias));

typedef struct
{
  Pair softplus;
  Pair slope;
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

      points[i] = (Point){ { (double) softplus, (double) (softplus - (double) softplus) },
                           { (double) slope, (double) (slope - (double) slope) } };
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

/* (expm1 (r) - r) / r^2. */
GT_INLINE double
expm1_tail (double r)
{
  static const double factorials[] = { 2, 6, 24, 120, 720, 5040, 40320 };
  double p = 1 / factorials[6];

#pragma GCC unroll 8
  for (int i = 5; i >= 0; i--)
    p = GT_MULADD_F64 (p, r, 1 / factorials[i]);
  return p;
}

/* (u - log1p (u)) / u^2. */
GT_INLINE double
log1p_tail (double u)
{
  double p = 1.0 / 9;

#pragma GCC unroll 8
  for (int i = 8; i >= 2; i--)
    p = GT_MULADD_F64 (p, -u, 1.0 / i);
  return p;
}

GT_INLINE double
clamped_distance (double a, double b)
{
  return fabs (a - b) < FARTHEST ? fabs (a - b) : FARTHEST;
}

/* A block's steps, from one loop to the next. */
typedef struct
{
  double softplus[BLOCK_LENGTH];
  double softplus_rest[BLOCK_LENGTH];
  double slope[BLOCK_LENGTH];
  double slope_rest[BLOCK_LENGTH];
  /* r and its rounding error, and later the two parts of sigmoid (d0) expm1 (r). */
  double first[BLOCK_LENGTH];
  double rest[BLOCK_LENGTH];
} Steps;

/* Two points at a time take half the stores. */
GT_INLINE void
deal_pairs (double *firsts, double *rests, Pair one, Pair next)
{
  *(Pair *) firsts = __builtin_shufflevector (one, next, 0, 2);
  *(Pair *) rests = __builtin_shufflevector (one, next, 1, 3);
}

GT_INLINE void
look_up (Steps *steps, const double *a, const double *b, int64_t n)
{
  uint64_t indices[BLOCK_LENGTH + 1];

  for (int64_t i = 0; i < n; i++)
    {
      double larger = a[i] > b[i] ? a[i] : b[i];
      double smaller = a[i] > b[i] ? b[i] : a[i];
      double distance = clamped_distance (a[i], b[i]);
      double rounded = distance + GT_ROUNDER_F64 / POINTS_PER_UNIT;

      indices[i] = gt_bits_F64 (rounded);
      steps->first[i] = (rounded - GT_ROUNDER_F64 / POINTS_PER_UNIT) - distance;
      steps->rest[i] = distance < FARTHEST ? error_of_sum (smaller, -larger, -distance) : 0;
    }
  indices[n] = 0;
  for (int64_t i = 0; i < n; i += 2)
    {
      const Point *one = &points[(uint32_t) indices[i]];
      const Point *next = &points[(uint32_t) indices[i + 1]];

      deal_pairs (steps->softplus + i, steps->softplus_rest + i, one->softplus, next->softplus);
      deal_pairs (steps->slope + i, steps->slope_rest + i, one->slope, next->slope);
    }
}

GT_INLINE void
estimate_F64 (double *results, const double *a, const double *b, int64_t n)
{
  _Alignas(64) Steps steps;

  pthread_once (&points_once, fill_points);
  look_up (&steps, a, b, n);
  for (int64_t i = 0; i < n; i++)
    {
      double r = steps.first[i];
      double r_short = shorten (r);
      double slope = steps.slope[i];
      double curve =
          GT_MULADD_F64 (r * r, expm1_tail (r), GT_MULADD_F64 (steps.rest[i], r, steps.rest[i]));

      steps.first[i] = shorten (slope) * r_short;
      steps.rest[i] = GT_MULADD_F64 (slope, (r - r_short) + curve,
                                     ((slope - shorten (slope)) + steps.slope_rest[i]) * r_short);
    }
  for (int64_t i = 0; i < n; i++)
    {
      double u = steps.first[i] + steps.rest[i];

      steps.rest[i] =
          GT_MULADD_F64 (-u * u, log1p_tail (u), steps.rest[i]) + steps.softplus_rest[i];
    }
  for (int64_t i = 0; i < n; i++)
    {
      double larger = a[i] > b[i] ? a[i] : b[i];
      double sum = larger + steps.softplus[i];
      double more = sum + steps.first[i];
      double result = more
                      + (steps.rest[i]
                         + (error_of_sum (larger, steps.softplus[i], sum)
                            + error_of_sum (sum, steps.first[i], more)));
      double least = (fabs (a[i] - b[i]) < FARTHEST ? steps.softplus[i] : 1) * 0x1p-8;

      results[i] = ((fabs (result) > least) & (a[i] == a[i])) ? result : NAN;
    }
}

#define TEMPLATE "backends/cpu/functions/kernels/logaddexp.inc"
#define TEMPLATE_KINDS GT_REAL
#include "core/template/each-type.h"

GT_KERNEL_FILE (logaddexp, GtElementwiseKernels)
{
  kernels->elementwise[GT_OP_logaddexp][GT_F32] = run_F32;
  /* The table needs more digits than a double has. */
  if (LDBL_MANT_DIG >= 64)
    kernels->elementwise[GT_OP_logaddexp][GT_F64] = run_F64;
}
