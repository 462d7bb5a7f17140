/* log (exp (a) + exp (b)) to the last place. The usual formula cancels when the sum is near 1,
 * which is just what log-probabilities add up to, so the precision grows with the need. */

#include "core/math/logaddexp.h"

#include <float.h>
#include <math.h>

/* An unevaluated sum, with twice the digits of a long double. */
typedef struct
{
  long double high;
  long double low;
} Pair;

static Pair
pair_add (Pair a, Pair b)
{
  long double sum = a.high + b.high;
  long double from_b = sum - a.high;
  long double rest = (a.high - (sum - from_b)) + (b.high - from_b) + a.low + b.low;
  long double high = sum + rest;

  return (Pair){ high, rest - (high - sum) };
}

/* The leading half of the digits. */
static long double
upper_half (long double x)
{
  long double scaled = x * ((long double) (1LL << (LDBL_MANT_DIG + 1) / 2) + 1);

  return scaled - (scaled - x);
}

/* a b - @product exactly, for a @product near a b, by Dekker's method: fmal() is done in software, and very slowly. */
static long double
product_error (long double a, long double b, long double product)
{
  long double a_high = upper_half (a);
  long double b_high = upper_half (b);

  return (a_high * b_high - product) + a_high * (b - b_high) + (a - a_high) * b_high
         + (a - a_high) * (b - b_high);
}

static Pair
pair_multiply (Pair a, Pair b)
{
  long double product = a.high * b.high;
  long double rest = product_error (a.high, b.high, product) + a.high * b.low + a.low * b.high;

  return pair_add ((Pair){ product, 0 }, (Pair){ rest, 0 });
}

static Pair
pair_divide (Pair a, int divisor)
{
  long double quotient = a.high / divisor;

  return (Pair){ quotient, (a.low - product_error (quotient, divisor, a.high)) / divisor };
}

/* For |x| <= 1, to a relative @tolerance. Only terms too large for that need twice the digits. */
static Pair
pair_expm1 (long double x, long double tolerance)
{
  Pair term = { x, 0 };
  Pair sum = term;
  long double rest = 0;
  int n = 2;

  for (; fabsl (term.high) * LDBL_EPSILON > tolerance * fabsl (sum.high); n++)
    {
      term = pair_divide (pair_multiply (term, (Pair){ x, 0 }), n);
      sum = pair_add (sum, term);
    }
  for (long double small = term.high; fabsl (small) > tolerance * fabsl (sum.high); n++)
    {
      small *= x / n;
      rest += small;
    }
  return pair_add (sum, (Pair){ rest, 0 });
}

static Pair
pair_exp (long double x, long double tolerance)
{
  int squarings = ilogbl (x) + 4;
  Pair result = pair_add ((Pair){ 1, 0 }, pair_expm1 (ldexpl (x, -squarings), tolerance));

  for (int i = 0; i < squarings; i++)
    result = pair_multiply (result, result);
  return result;
}

double
gt_logaddexp (double a, double b)
{
  double larger = a > b ? a : b;
  double smaller = a > b ? b : a;
  long double result;
  long double uncancelled;

  if (a != a || b != b)
    return a + b;
  if (isinf (smaller) || isinf (larger))
    return larger + 0;
  if (fabs (larger) >= 8)
    return larger + log1p (exp (smaller - larger));

  result = larger + log1pl (expl ((long double) smaller - larger));
  uncancelled = fabsl (result / ((long double) larger * (1 - smaller)));
  if (larger < 0 && larger > -1 && smaller > -1024 && uncancelled < 1.0L / 256)
    {
      long double tolerance = fmaxl (uncancelled * 0x1p-66L, 0x1p-130L);

      result =
          log1pl (pair_add (pair_expm1 (larger, tolerance), pair_exp (smaller, tolerance)).high);
    }
  return (double) result;
}
