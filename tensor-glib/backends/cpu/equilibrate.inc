/* Scales a System's rows and columns by powers of two, until it has a large transversal: n elements
 * in distinct rows and columns, none of them much smaller than the greatest of the matrix.
 *
 * Most matrices have one as they come, and most others after a few rounds of dividing by the sizes
 * of rows and columns. Those rounds can stall where there are many zeros, as in [[1, 1e20, 0],
 * [0, 1, 1e20], [0, 0, 1]], and matching.c then finds the scales. */

/* Whether an element, times its row's and column's weights, is at least 1. */
GT_INLINE gboolean
NAME (is_large) (const System *self, const PART *weights, gsize row, gsize column)
{
  const T *a = self->a;

  return MAGNITUDE (a[row + column * self->n]) * weights[row] * weights[self->n + column] >= 1;
}

/* @weights has those of the rows, and then those of the columns. The search is greedy, and so takes
 * about n steps for a dense matrix, but may miss a transversal that is there. */
static gboolean
NAME (has_large_transversal) (const System *self, const PART *weights)
{
  /* The row for each column so far, and then the free rows. */
  gint32 *rows = self->pivots;
  gsize n = self->n;

  for (gsize j = 0; j < n; j++)
    rows[j] = (gint32) j;
  for (gsize j = 0; j < n; j++)
    {
      gint32 spare = rows[j];
      gsize k = j;

      while (k < n && !NAME (is_large) (self, weights, rows[k], j))
        k++;
      /* If no free row will do, an earlier column may trade its own for one. */
      for (gsize other = 0; other < j && k == n; other++)
        if (NAME (is_large) (self, weights, rows[other], j)
            && NAME (is_large) (self, weights, spare, other))
          k = other;
      if (k == n || gt_parallel_stops_at ((gint64) j))
        return FALSE;
      rows[j] = rows[k];
      rows[k] = spare;
    }
  return TRUE;
}

/* Notes the exponent that takes @size to about 1, as far as a weight can, and gives that weight. */
GT_INLINE PART
NAME (choose_weight) (PART size, gint32 *exponent)
{
  *exponent = -CLAMP (exponent_of (size), 2 - MAX_EXPONENT, MAX_EXPONENT - 2);
  return (PART) times_power_of_two (1, *exponent);
}

/* This suits a matrix that is dense, or has one element in each column that outweighs the rest. Each
 * round is one pass over it. FALSE if the exponents are no more than a guess. */
static gboolean
NAME (scale_by_sizes) (const System *self)
{
  const gint n_rounds = 3;
  gsize n = self->n;
  PART *weights = self->work;
  PART *sums = weights + 2 * n;

  for (gsize i = 0; i < n; i++)
    sums[i] = 1;
  for (gint round = 0; round < n_rounds; round++)
    {
      gboolean is_in_range = TRUE;
      gboolean is_dominant = TRUE;
      gdouble total = 0;

      for (gsize i = 0; i < n; i++)
        {
          weights[i] = NAME (choose_weight) (sums[i], &self->row_exponents[i]);
          sums[i] = 0;
        }
      for (gsize j = 0; j < n; j++)
        {
          const T *column = (const T *) self->a + j * n;
          PART greatest = 0;
          PART sum = NAME (measure) (column, weights, n, &greatest);

          if (gt_parallel_stops_at ((gint64) j))
            return FALSE;
          is_dominant &= sum <= 2 * greatest;
          total += sum / greatest;
          weights[n + j] = NAME (choose_weight) (greatest, &self->column_exponents[j]);
          is_in_range &= ABS (self->column_exponents[j]) < MAX_EXPONENT - 2;
          NAME (add_magnitudes) (sums, column, weights[n + j], n);
          weights[n + j] *= ATTAINED_RATIO;
        }
      /* Between those two kinds, small errors in the scales multiply along chains of elements. */
      if (is_in_range && (is_dominant || total >= (gdouble) (n * n) / 16)
          && NAME (has_large_transversal) (self, weights))
        return TRUE;
    }
  return FALSE;
}

static void
NAME (read_exponents) (gconstpointer matrix, gsize first, gsize stride, gsize n, gint32 *exponents)
{
  for (gsize i = 0; i < n; i++)
    exponents[i] = NAME (exponent) (((const T *) matrix)[first + i * stride]);
}

static Outcome
NAME (apply_scales) (System *self)
{
  const gint32 *rows = self->row_exponents;
  PART *weights = self->work;
  gsize n = self->n;
  gint32 widest = 0;

  self->is_scaled = TRUE;
  self->norm = 0;
  for (gsize i = 0; i < n; i++)
    {
      widest = MAX (widest, ABS (rows[i]));
      weights[i] = (PART) times_power_of_two (1, CLAMP (rows[i], -MAX_EXPONENT, MAX_EXPONENT - 1));
    }
  for (gsize j = 0; j < n; j++)
    {
      gint32 exponent = self->column_exponents[j];
      T *column = (T *) self->a + j * n;
      PART greatest = 0;
      gdouble sum;

      if (gt_parallel_stops_at ((gint64) j))
        return CANCELLED;
      if (widest + ABS (exponent) < MAX_EXPONENT - 1)
        NAME (weigh) (column, weights, (PART) times_power_of_two (1, exponent), n);
      else
        for (gsize i = 0; i < n; i++)
          column[i] = (T) NAME (shift) (column[i], (gint64) rows[i] + exponent);
      sum = NAME (measure) (column, NULL, n, &greatest);
      self->norm = MAX (self->norm, sum);
    }
  return READY;
}

/* Sets the norm, and gives the greatest magnitude in @greatest. Either may overflow. */
static Outcome
NAME (survey) (System *self, PART *greatest)
{
  for (gsize j = 0; j < self->n; j++)
    {
      const T *column = (const T *) self->a + j * self->n;
      gdouble sum = NAME (measure) (column, NULL, self->n, greatest);

      for (gsize i = 0; i < self->n && !isfinite (sum); i++)
        if (!NAME (is_finite) (column[i]))
          return NOT_FINITE;
      if (gt_parallel_stops_at ((gint64) j))
        return CANCELLED;
      self->norm = MAX (self->norm, sum);
    }
  return READY;
}

static Outcome
NAME (equilibrate) (System *self)
{
  PART *weights = self->work;
  PART greatest = 0;
  Outcome outcome = NAME (survey) (self, &greatest);
  gsize n = self->n;

  if (outcome != READY)
    return outcome;
  if (greatest == 0)
    return SINGULAR;
  /* Far from 1, even a matrix whose elements are all alike needs room for what is computed from it. */
  if (ABS (exponent_of (greatest)) < MAX_EXPONENT / 4)
    {
      for (gsize i = 0; i < n; i++)
        {
          weights[i] = 1;
          weights[n + i] = TOLERATED_RATIO / greatest;
        }
      if (NAME (has_large_transversal) (self, weights))
        return READY;
    }

  memset (self->row_exponents, 0, n * sizeof (gint32));
  if ((n > GT_SMALL_SIDE && NAME (scale_by_sizes) (self))
      || gt_match_exponents (self->a, n, NAME (read_exponents), self->row_exponents,
                             self->column_exponents, self->work))
    return NAME (apply_scales) (self);
  return gt_parallel_is_stopping () ? CANCELLED : SINGULAR;
}

/* Scales a right-hand side as the rows were. It is also moved to the middle of the type's range, by
 * the exponent that is returned, since the scales may take it outside. */
static gint32
NAME (scale_side) (const System *self, T *x)
{
  gint32 low = G_MAXINT32;
  gint32 high = G_MININT32;
  gint32 extra;

  for (gsize i = 0; i < self->n; i++)
    if (x[i] != 0 && NAME (is_finite) (x[i]))
      {
        gint32 exponent = NAME (exponent) (x[i]) + self->row_exponents[i];

        low = MIN (low, exponent);
        high = MAX (high, exponent);
      }
  if (low > high)
    return 0;
  extra = MIN (-(low + high) / 2, MAX_EXPONENT - 8 - high);
  for (gsize i = 0; i < self->n; i++)
    x[i] = (T) NAME (shift) (x[i], self->row_exponents[i] + extra);
  return extra;
}

static void
NAME (unscale_solution) (const System *self, T *x, gint32 extra)
{
  for (gsize i = 0; i < self->n; i++)
    x[i] = (T) NAME (shift) (x[i], self->column_exponents[i] - extra);
}
