/* Whether a factored System is singular, as far as its type can tell. Rounding seldom leaves such a
 * matrix a pivot of exactly zero, but it does leave it a condition number above 1 / epsilon. */

/* Replaces @x with the inverse of the matrix times @x. FALSE if the call was cancelled. */
static gboolean
NAME (solve_vector) (const System *self, T *x)
{
  const T *lu = self->a;
  gsize n = self->n;

  for (gsize i = 0; i < n; i++)
    SWAP (x[i], x[self->pivots[i]]);
  for (gsize j = 0; j < n && !gt_parallel_stops_at ((gint64) j); j++)
    NAME (subtract_multiple) (x + j + 1, lu + j * n + j + 1, x[j], n - j - 1);
  for (gsize j = n; j-- > 0 && !gt_parallel_stops_at ((gint64) j);)
    {
      x[j] /= lu[j + j * n];
      NAME (subtract_multiple) (x, lu + j * n, x[j], j);
    }
  return n <= GT_SMALL_SIDE || !gt_parallel_is_stopping ();
}

/* The same with the transpose, which isn't conjugated. */
static void
NAME (solve_transposed) (const System *self, T *x)
{
  const T *lu = self->a;
  gsize n = self->n;

  for (gsize j = 0; j < n && !gt_parallel_stops_at ((gint64) j); j++)
    x[j] = (x[j] - NAME (dot) (lu + j * n, x, j)) / lu[j + j * n];
  for (gsize j = n; j-- > 0 && !gt_parallel_stops_at ((gint64) j);)
    x[j] -= NAME (dot) (lu + j * n + j + 1, x + j + 1, n - j - 1);
  for (gsize i = n; i-- > 0;)
    SWAP (x[i], x[self->pivots[i]]);
}

/* A vector from -1 to 1 with no pattern. The null vector of a matrix of small integers is often at
 * right angles to one that has a pattern, such as all ones, and would go unseen. */
static void
NAME (fill_irregularly) (T *x, gsize n)
{
  for (gsize i = 0; i < n; i++)
    {
      guint64 bits = (i + 1) * G_GUINT64_CONSTANT (0x9e3779b97f4a7c15);

      bits = (bits ^ bits >> 29) * G_GUINT64_CONSTANT (0xd6e8feb86659fd93);
      x[i] = (PART) ((gdouble) (bits >> 32) * 0x1p-31 - 1);
    }
}

/* Divides @x by its greatest magnitude, and gives the Euclidean length that it had: NaN on overflow. */
static gdouble
NAME (normalize) (T *x, gsize n)
{
  PART greatest = 0;
  gdouble squares = 0;

  for (gsize i = 0; i < n; i++)
    greatest = MAX (greatest, MAGNITUDE (x[i]));
  for (gsize i = 0; i < n; i++)
    {
      x[i] /= greatest;
      squares += SQUARE (x[i]);
    }
  return sqrt (squares) * greatest;
}

/* The matrix's 1-norm, times a lower bound for the 2-norm of its inverse. That comes from one step of
 * the power method, which is all that it takes where one direction is nearly singular. */
static gdouble
NAME (estimate_condition) (const System *self)
{
  T *x = self->work;
  gdouble squares = 0;

  NAME (fill_irregularly) (x, self->n);
  NAME (solve_vector) (self, x);
  NAME (normalize) (x, self->n);
  for (gsize i = 0; i < self->n; i++)
    {
      x[i] = CONJUGATE (x[i]);
      squares += SQUARE (x[i]);
    }
  NAME (solve_transposed) (self, x);
  return self->norm * NAME (normalize) (x, self->n) / sqrt (squares);
}

/* Gives P^T |L| |U| |x|. Epsilon times that is about the most that the rounding in the factors can
 * have added to the product of the matrix and @x. */
static void
NAME (bound_rounding) (const System *self, const T *x, PART *bounds)
{
  const T *lu = self->a;
  gsize n = self->n;

  memset (bounds, 0, n * sizeof (PART));
  for (gsize j = 0; j < n && !gt_parallel_stops_at ((gint64) j); j++)
    NAME (add_magnitudes) (bounds, lu + j * n, MAGNITUDE (x[j]), j + 1);
  for (gsize j = n; j-- > 0 && !gt_parallel_stops_at ((gint64) j);)
    NAME (add_magnitudes) (bounds + j + 1, lu + j * n + j + 1, bounds[j], n - j - 1);
  for (gsize i = n; i-- > 0;)
    SWAP (bounds[i], bounds[self->pivots[i]]);
}

GT_INLINE T
NAME (opposite_phase) (T value)
{
  return value != 0 ? CONJUGATE (value) / MAGNITUDE (value) : 1;
}

/* Whether some other scaling would bring the @condition number far below the limit, as one does for
 * any triangular matrix. The least that a scaling can reach is the spectral radius of |A^-1| |A|
 * (Bauer, 1963). This is the power method on that, with the factors in the place of |A|. */
static gboolean
NAME (has_better_scaling) (const System *self, gdouble condition)
{
  const gdouble margin = 1024;
  /* A singular direction gains nearly 1 / epsilon in each round on one that is only badly scaled. */
  gint n_rounds = 2 + 2 * exponent_of (condition) / -exponent_of (EPSILON);
  gsize n = self->n;
  T *x = self->work;
  T *weights = x + n;
  PART *bounds = (PART *) (weights + n);

  NAME (fill_irregularly) (x, n);
  for (gint round = 0; round < n_rounds; round++)
    {
      gdouble change = 0;
      gdouble size = 0;

      if (!NAME (solve_vector) (self, x))
        return FALSE;
      NAME (normalize) (x, n);
      NAME (bound_rounding) (self, x, bounds);
      for (gsize i = 0; i < n; i++)
        weights[i] = NAME (opposite_phase) (x[i]);
      /* How much the sum of the magnitudes of x changes with each element of the right-hand side. */
      NAME (solve_transposed) (self, weights);
      for (gsize i = 0; i < n; i++)
        {
          size += MAGNITUDE (x[i]);
          change += (gdouble) MAGNITUDE (weights[i]) * bounds[i];
          x[i] = NAME (opposite_phase) (weights[i]) * (PART) (bounds[i] / self->norm + SMALLEST);
        }
      if (!(change * EPSILON * margin < size))
        return FALSE;
    }
  return TRUE;
}

/* The answer means nothing if the call was cancelled. */
static gboolean
NAME (is_singular) (const System *self)
{
  const T *lu = self->a;
  gdouble condition;

  for (gsize j = 0; j < self->n; j++)
    if (lu[j + j * self->n] == 0)
      return TRUE;
  condition = NAME (estimate_condition) (self);
  return !isfinite (condition)
         || (condition * EPSILON > 1 && !NAME (has_better_scaling) (self, condition));
}
