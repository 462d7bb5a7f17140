/* The steps that elimination.c describes, for one element type. */

#if KIND == GT_COMPLEX
#define WIDE double _Complex
/* This is within a factor of sqrt (2) of the true magnitude, and takes no root. */
#define MAGNITUDE(x) ((PART) fabs (creal (x)) + (PART) fabs (cimag (x)))
#define SQUARE(x) (creal (x) * creal (x) + cimag (x) * cimag (x))
#define CONJUGATE (T) conj
#define NOT_A_NUMBER __builtin_complex ((PART) NAN, (PART) NAN)
#else
#define WIDE gdouble
#define MAGNITUDE (PART) fabs
#define SQUARE(x) ((gdouble) (x) * (x))
#define CONJUGATE
#define NOT_A_NUMBER NAN
#endif

#ifndef LANES
#define IS_SINGLE (sizeof (PART) == sizeof (gfloat))
#define EPSILON (IS_SINGLE ? FLT_EPSILON : DBL_EPSILON)
#define SMALLEST (IS_SINGLE ? FLT_MIN : DBL_MIN)
#define MAX_EXPONENT (IS_SINGLE ? FLT_MAX_EXP : DBL_MAX_EXP)
#define LANES (64 / sizeof (T))
#define FOR_LANES(lane) _Pragma ("GCC unroll 4") for (gsize lane = 0; lane < LANES; lane++)
#define SWAP(a, b)                                                                                 \
  G_STMT_START                                                                                     \
  {                                                                                                \
    __auto_type swapped = (a);                                                                     \
    (a) = (b);                                                                                     \
    (b) = swapped;                                                                                 \
  }                                                                                                \
  G_STMT_END
#endif

#include "backends/cpu/linalg/columns.inc"

#include "backends/cpu/linalg/condition.inc"
#include "backends/cpu/linalg/equilibrate.inc"
#include "backends/cpu/linalg/small-lu.inc"

/* Whether all elements above the diagonal are zeros, or all below it. */
static gboolean
NAME (is_triangular) (const System *self, gboolean is_lower)
{
  const T *a = self->a;
  gsize n = self->n;

  for (gsize j = 0; j < n; j++)
    if (!(is_lower ? NAME (are_zeros) (a + j * n, j)
                   : NAME (are_zeros) (a + j * n + j + 1, n - j - 1)))
      return FALSE;
  return TRUE;
}

/* A triangular matrix has its pivots on its diagonal. Swapping the rows of a lower one would mix small
 * unknowns with large ones, and lose their digits. FALSE for any other matrix. No pivot is zero, since
 * the diagonal is its only transversal. */
static gboolean
NAME (try_triangular) (const System *self)
{
  gboolean is_upper = NAME (is_triangular) (self, FALSE);
  gsize n = self->n;

  if (!is_upper && !NAME (is_triangular) (self, TRUE))
    return FALSE;
  for (gsize j = 0; j < n && !gt_parallel_stops_at ((gint64) j); j++)
    {
      T *column = (T *) self->a + j * n;

      self->pivots[j] = (gint32) j;
      for (gsize i = j + 1; i < n && !is_upper; i++)
        column[i] /= column[j];
    }
  return TRUE;
}

static Outcome
NAME (scale_and_factor) (System *self)
{
  Outcome outcome = NAME (equilibrate) (self);
  gint64 n = (gint64) self->n;

  if (outcome != READY)
    return outcome;
  if (NAME (try_triangular) (self))
    return n > GT_SMALL_SIDE && gt_parallel_is_stopping () ? CANCELLED : READY;
  if (n > GT_SMALL_SIDE)
    return self->blocked->factor (TYPE, &(GtColumns){ self->a, n, n, n }, self->pivots) ? READY
                                                                                        : CANCELLED;
  NAME (eliminate) (self->a, self->n, self->pivots);
  return READY;
}

/* Rounding leaves a singular matrix a determinant near 0. That is within its error, and so is right
 * for a matrix that is only nearly singular. For a small one it is cheap to tell which it is. */
static Outcome
NAME (factor_for_determinant) (System *self)
{
  T original[GT_SMALL_SIDE * GT_SMALL_SIDE];
  Outcome outcome;

  if (self->n > GT_SMALL_SIDE)
    return NAME (scale_and_factor) (self);
  memcpy (original, self->a, self->n * self->n * sizeof (T));
  outcome = NAME (scale_and_factor) (self);
  return outcome == READY && NAME (is_singular) (self)
                 && gt_is_exactly_singular (TYPE, original, self->n)
             ? SINGULAR
             : outcome;
}

/* The determinant is the result times 2 ^ @exponent, so that nothing overflows on the way. */
static WIDE
NAME (multiply_pivots) (const System *self, gint64 *exponent)
{
  WIDE product = 1;

  for (gsize j = 0; j < self->n; j++)
    {
      T pivot = ((const T *) self->a)[j + j * self->n];
      gint32 own = NAME (exponent) (pivot);

      if (pivot == 0)
        return 0;
      product *= NAME (shift) (self->pivots[j] == (gint32) j ? pivot : -pivot, -own);
      *exponent += own;
      if (self->is_scaled)
        *exponent -= self->row_exponents[j] + self->column_exponents[j];
      if (j % 256 == 255)
        {
          own = NAME (exponent) (product);
          product = NAME (shift) (product, -own);
          *exponent += own;
        }
    }
  /* The sign of a zero part would show only the order of the pivots. */
  return product + (WIDE) 0;
}

static gboolean
NAME (determinant) (const GtMatrix *operands,
                    gint n_operands,
                    const GtBlockedLu *blocked,
                    gpointer room)
{
  System self = lay_out (operands, blocked, room);
  Outcome outcome = NAME (try_unscaled) (&self) ? READY : NAME (factor_for_determinant) (&self);
  gint64 exponent = 0;
  WIDE product = outcome == READY      ? NAME (multiply_pivots) (&self, &exponent)
                 : outcome == SINGULAR ? 0
                                       : NOT_A_NUMBER;

  if (n_operands == 2)
    *(T *) operands[1].data = (T) NAME (shift) (product, exponent);
  else
    {
      gdouble size = hypot (creal (product), cimag (product));
      /* Near a determinant of 1, the logarithms of its two factors would cancel. */
      gint64 inner = CLAMP (exponent, -512, 512);

      *(T *) operands[1].data = size != 0 ? (T) (product / size) : 0;
      *(PART *) operands[2].data =
          (PART) (log (times_power_of_two (size, inner)) + (gdouble) (exponent - inner) * G_LN2);
    }
  return outcome != CANCELLED;
}

static gboolean
NAME (solve_factored) (const System *self, const GtColumns *sides)
{
  gint64 n = (gint64) self->n;

  if (n <= GT_SMALL_SIDE && (sides->n_columns <= GT_SMALL_SIDE || KIND == GT_COMPLEX))
    return NAME (substitute_small) (self, sides);
  if (sides->n_columns > FEW_SIDES)
    return self->blocked->solve (TYPE, &(GtColumns){ self->a, n, n, n }, self->pivots, sides);
  for (gint64 j = 0; j < sides->n_columns; j++)
    if (!NAME (solve_vector) (self, (T *) sides->data + j * n))
      return FALSE;
  return TRUE;
}

/* Solves for as many columns at a time as there is room to keep an exponent for. */
static gboolean
NAME (solve_scaled) (const System *self, const GtColumns *sides)
{
  gint64 n = sides->n_rows;
  gint64 most = n * (gint64) ((WORK_ROOM - 2 * sizeof (PART)) / sizeof (gint32));
  PART *work = self->work;
  Scales rows = NAME (prepare_scales) (self->row_exponents, n, work);
  Scales columns = NAME (prepare_scales) (self->column_exponents, n, work + n);
  gint32 *extras = (gint32 *) (work + 2 * n);

  for (gint64 first = 0; first < sides->n_columns; first += most)
    {
      T *x = (T *) sides->data + first * n;
      GtColumns some = { x, n, MIN (most, sides->n_columns - first), n };

      for (gint64 j = 0; j < some.n_columns; j++)
        if (gt_parallel_stops_at (first + j))
          return FALSE;
        else
          extras[j] = NAME (scale_side) (x + j * n, n, &rows);
      if (!NAME (solve_factored) (self, &some))
        return FALSE;
      for (gint64 j = 0; j < some.n_columns; j++)
        if (gt_parallel_stops_at (first + j))
          return FALSE;
        else
          NAME (rescale) (x + j * n, n, &columns, -extras[j]);
    }
  return TRUE;
}

static gboolean
NAME (solve) (const GtMatrix *operands, gint n_operands, const GtBlockedLu *blocked, gpointer room)
{
  System self = lay_out (operands, blocked, room);
  GtColumns sides = { operands[1].data, operands[1].n_rows, operands[1].n_columns,
                      operands[1].n_rows };
  Outcome outcome;

  if (NAME (try_unscaled) (&self))
    return NAME (solve_factored) (&self, &sides);
  outcome = NAME (scale_and_factor) (&self);
  if (outcome == NOT_FINITE)
    for (gsize i = 0; i < gt_matrix_size (&operands[1]); i++)
      ((T *) sides.data)[i] = NOT_A_NUMBER;
  if (outcome != READY)
    return outcome == NOT_FINITE;
  return !NAME (is_singular) (&self)
         && (self.is_scaled ? NAME (solve_scaled) : NAME (solve_factored)) (&self, &sides);
}

static const GtEliminate NAME (eliminations)[] = {
  [GT_FACTOR_LU] = NAME (determinant),
  [GT_FACTOR_SOLVE] = NAME (solve),
};

#undef WIDE
#undef MAGNITUDE
#undef SQUARE
#undef CONJUGATE
#undef NOT_A_NUMBER
