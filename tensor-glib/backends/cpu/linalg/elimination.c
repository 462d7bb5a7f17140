/* Determinants and solutions by Gaussian elimination, in four steps:
 *
 * 1. If the rows or columns differ much in size, they are scaled by powers of two, which is exact
 *    (equilibrate.inc). Partial pivoting would otherwise pick a row for its units alone.
 * 2. The matrix is factored as P A = L U (small-lu.inc, or a GtBlockedLu), unless it is triangular.
 * 3. For a solution, its condition number is estimated from the factors (condition.inc).
 * 4. The right-hand sides are scaled as the rows were, solved for, and scaled as the columns were.
 *
 * So [[2, 1e20, 1e20], [1, 1, 2], [1, 2, 1]] has its first row divided by about 1e20, and is then
 * well conditioned. No scaling does that for [[3, 2, 1], [2, 2, 0], [1, 0, 1]], which is refused. */

#include "backends/cpu/linalg/elimination.h"

#include "backends/cpu/linalg/matching.h"
#include "backends/cpu/linalg/modular.h"
#include "core/math/bits.h"
#include "runtime/pool.h"

#include <complex.h>
#include <float.h>
#include <math.h>
#include <string.h>

/* Up to this many right-hand sides are solved for one by one, which packs no operands. */
#define FEW_SIDES 2

/* How many times smaller than the greatest element a large one may be: in a matrix that is left as
 * it came, and in one that has been scaled. */
#define TOLERATED_RATIO 16
#define ATTAINED_RATIO 4

/* A large matrix counts as dense if its columns have more elements than this, zeros aside. */
#define DENSE_COUNT 16

#define WORK_ROOM 112

typedef struct
{
  /* Packed columns: the matrix, and later L and U. */
  gpointer a;
  gsize n;
  const GtBlockedLu *blocked;
  /* WORK_ROOM bytes for each row, which each step uses in its own way. */
  gpointer work;
  gint32 *pivots;
  /* If it is scaled, element (i, j) was multiplied by 2 ^ (row_exponents[i] + column_exponents[j]). */
  gboolean is_scaled;
  gint32 *row_exponents;
  gint32 *column_exponents;
  /* The greatest sum of magnitudes in a column, after any scaling. */
  gdouble norm;
} System;

/* A power of two for each element of a vector. */
typedef struct
{
  const gint32 *exponents;
  /* The powers themselves, which serve only if the widest exponent is in the type's range. */
  gconstpointer weights;
  gint32 widest;
} Scales;

typedef enum
{
  READY,
  NOT_FINITE,
  /* The determinant is exactly 0. */
  SINGULAR,
  CANCELLED,
} Outcome;

G_STATIC_ASSERT (GT_ELIMINATION_ROOM >= WORK_ROOM + 3 * sizeof (gint32));
G_STATIC_ASSERT (WORK_ROOM >= 3 * sizeof (double _Complex) && WORK_ROOM >= GT_MATCHING_ROOM);

static inline System
lay_out (const GtMatrix *a, const GtBlockedLu *blocked, gpointer room)
{
  gsize n = a->n_rows;
  gint32 *integers = (gint32 *) room + n * (WORK_ROOM / sizeof (gint32));

  return (System){ a->data, n, blocked, room, integers, FALSE, integers + n, integers + 2 * n, 0 };
}

/* These two are ilogb() and ldexp(), without a call for ordinary numbers. */

static inline gint32
exponent_of (gdouble magnitude)
{
  guint64 bits = gt_bits_F64 (magnitude);

  return G_LIKELY (bits >> 52 != 0) ? (gint32) (bits >> 52) - 1023
         : bits != 0                ? ilogb (magnitude)
                                    : GT_NO_EXPONENT;
}

static inline gdouble
times_power_of_two (gdouble value, gint64 exponent)
{
  return G_LIKELY (exponent >= -1022 && exponent <= 1023)
             ? value * gt_power_of_two (exponent)
             : ldexp (value, (gint) CLAMP (exponent, -4096, 4096));
}

/* Whether @exponents lie on average within 2 of their mean. */
static gboolean
are_alike (const gint32 *exponents, gsize n)
{
  gint64 sum = 0;
  gint64 deviations = 0;

  for (gsize i = 0; i < n; i++)
    sum += exponents[i];
  for (gsize i = 0; i < n; i++)
    deviations += ABS ((gint64) n * exponents[i] - sum);
  return deviations <= 2 * (gint64) (n * n);
}

#define TEMPLATE "backends/cpu/linalg/elimination.inc"
#define TEMPLATE_KINDS GT_REAL | GT_COMPLEX
#include "core/template/each-type.h"

GtEliminate
gt_cpu_find_elimination (GtType type, GtFactorization factorization)
{
  static const GtEliminate *const eliminations[GT_N_TYPES] = {
    [GT_F32] = eliminations_F32,
    [GT_F64] = eliminations_F64,
    [GT_C64] = eliminations_C64,
    [GT_C128] = eliminations_C128,
  };

  return eliminations[type][factorization];
}
