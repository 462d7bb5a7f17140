/* Scales a System's rows and columns by powers of two, until it has a large transversal: n elements
 * in distinct rows and columns, none of them much smaller than the greatest of the matrix.
 *
 * Most matrices have one as they come, and most others after a few rounds of dividing by the sizes
 * of rows and columns. Those rounds can stall where there are many zeros, as in [[1, 1e20, 0],
 * [0, 1, 1e20], [0, 0, 1]], and matching.c then finds the scales. */

/* Whether an element, times its row's and column's weights, is at least 1 / @ratio. */
GT_INLINE gboolean
NAME (is_large) (const System *self, const PART *weights, PART ratio, gsize row, gsize column)
{
  const T *a = self->a;

  return MAGNITUDE (a[row + column * self->n]) * weights[row] * weights[self->n + column] * ratio
         >= 1;
}

/* @weights has those of the rows, and then those of the columns. The search is greedy, and so takes
 * about n steps for a dense matrix, but may miss a transversal that is there. */
static gboolean
NAME (has_large_transversal) (const System *self, const PART *weights, PART ratio)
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

      while (k < n && !NAME (is_large) (self, weights, ratio, rows[k], j))
        k++;
      /* If no free row will do, an earlier column may trade its own for one. */
      for (gsize other = 0; other < j && k == n; other++)
        if (NAME (is_large) (self, weights, ratio, rows[other], j)
            && NAME (is_large) (self, weights, ratio, spare, other))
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

static gint32
NAME (find_nonzeros) (gconstpointer matrix, gsize n, gsize column, gint32 *rows)
{
  const T *x = (const T *) matrix + column * n;
  gint32 count = 0;

  for (gsize first = 0; first < n; first += LANES)
    if (!NAME (are_zeros) (x + first, MIN (LANES, n - first)))
      for (gsize i = first; i < MIN (first + LANES, n); i++)
        {
          rows[count] = (gint32) i;
          count += x[i] != 0;
        }
  return count;
}

static gint32
NAME (read_exponents) (
    gconstpointer matrix, gsize first, gsize stride, gint32 n, gint32 *indices, gint32 *exponents)
{
  gint32 count = 0;

  for (gint32 i = 0; i < n; i++)
    {
      T element = ((const T *) matrix)[first + indices[i] * stride];

      if (element != 0)
        {
          indices[count] = indices[i];
          exponents[count++] = NAME (exponent) (element);
        }
    }
  return count;
}

/* A guess from a few columns, which only decides how soon the matching takes over. */
static gboolean
NAME (seems_sparse) (const System *self)
{
  const gsize n_samples = 4;
  gsize count = 0;

  for (gsize k = 1; k <= n_samples; k++)
    count += NAME (find_nonzeros) (self->a, self->n, self->n * k / (n_samples + 1), self->pivots);
  return count <= n_samples * MIN (DENSE_COUNT, self->n / 8);
}

/* The vectors of n numbers in a System's room to work in, while its scales are sought. */
typedef struct
{
  /* Those of the rows, and then those of the columns. */
  PART *weights;
  /* For each column, the sum and the greatest of its magnitudes times the rows' weights. */
  PART *sums;
  PART *tops;
} NAME (Sizes);

/* Weighs each row by the sum of its magnitudes under the columns' weights, and measures the columns
 * again. FALSE if the call was cancelled. */
static gboolean
NAME (weigh_rows) (const System *self, const NAME (Sizes) * sizes)
{
  const T *a = self->a;
  gsize n = self->n;
  PART *weights = memset (sizes->weights, 0, n * sizeof (PART));

  for (gsize j = 0; j < n && !gt_parallel_stops_at ((gint64) j); j++)
    NAME (add_magnitudes) (weights, a + j * n, weights[n + j], n);
  for (gsize i = 0; i < n; i++)
    weights[i] = NAME (choose_weight) (weights[i], &self->row_exponents[i]);
  for (gsize j = 0; j < n && !gt_parallel_stops_at ((gint64) j); j++)
    sizes->sums[j] = NAME (measure) (a + j * n, weights, n, &sizes->tops[j]);
  return !gt_parallel_is_stopping ();
}

/* Weighs each column by its greatest element, and gives whether the scales then serve. */
static gboolean
NAME (weigh_columns) (const System *self, const NAME (Sizes) * sizes)
{
  gsize n = self->n;
  gboolean is_in_range = TRUE;
  gboolean is_dominant = TRUE;
  gdouble total = 0;

  for (gsize j = 0; j < n; j++)
    {
      is_dominant &= sizes->sums[j] <= 2 * sizes->tops[j];
      total += sizes->sums[j] / sizes->tops[j];
      sizes->weights[n + j] = NAME (choose_weight) (sizes->tops[j], &self->column_exponents[j]);
      is_in_range &= ABS (self->column_exponents[j]) < MAX_EXPONENT - 2;
    }
  if (!is_in_range)
    return FALSE;
  /* Each column has many elements of like size, or one that outweighs the rest. */
  if (is_dominant || total / (gdouble) n >= MIN ((gdouble) n / 16, DENSE_COUNT))
    return NAME (has_large_transversal) (self, sizes->weights, ATTAINED_RATIO);
  /* Between those two kinds, small errors in the scales multiply along chains of elements. So only
   * scales that keep close to the units of the rows, or of the columns, are trusted. */
  return (are_alike (self->row_exponents, n) || are_alike (self->column_exponents, n))
         && NAME (has_large_transversal) (self, sizes->weights, TOLERATED_RATIO);
}

/* Scales columns and rows in turn. FALSE if the exponents are no more than a guess. */
static gboolean
NAME (scale_by_sizes) (const System *self, const NAME (Sizes) * sizes)
{
  gint n_rounds = NAME (seems_sparse) (self) ? 1 : 2;

  while (!NAME (weigh_columns) (self, sizes))
    if (n_rounds-- == 0 || !NAME (weigh_rows) (self, sizes))
      return FALSE;
  return TRUE;
}

static Scales
NAME (prepare_scales) (const gint32 *exponents, gsize n, PART *room)
{
  Scales scales = { exponents, room, 0 };

  for (gsize i = 0; i < n; i++)
    {
      scales.widest = MAX (scales.widest, ABS (exponents[i]));
      room[i] =
          (PART) times_power_of_two (1, CLAMP (exponents[i], -MAX_EXPONENT, MAX_EXPONENT - 1));
    }
  return scales;
}

/* Multiplies @x by @scales and by 2 ^ @extra, and gives the sum of its new magnitudes. */
static PART
NAME (rescale) (T *x, gsize n, const Scales *scales, gint32 extra)
{
  PART greatest;

  if (scales->widest + ABS (extra) < MAX_EXPONENT - 1)
    return NAME (weigh) (x, scales->weights, (PART) times_power_of_two (1, extra), n);
  for (gsize i = 0; i < n; i++)
    if (x[i] != 0)
      x[i] = (T) NAME (shift) (x[i], (gint64) scales->exponents[i] + extra);
  return NAME (measure) (x, NULL, n, &greatest);
}

static Outcome
NAME (apply_scales) (System *self)
{
  gsize n = self->n;
  Scales rows = NAME (prepare_scales) (self->row_exponents, n, self->work);

  self->is_scaled = TRUE;
  self->norm = 0;
  for (gsize j = 0; j < n; j++)
    {
      PART sum = NAME (rescale) ((T *) self->a + j * n, n, &rows, self->column_exponents[j]);

      if (gt_parallel_stops_at ((gint64) j))
        return CANCELLED;
      self->norm = MAX (self->norm, sum);
    }
  return READY;
}

/* Measures the columns as they came, and sets the norm. Any of those sizes may overflow. */
static Outcome
NAME (survey) (System *self, const NAME (Sizes) * sizes)
{
  for (gsize j = 0; j < self->n; j++)
    {
      const T *column = (const T *) self->a + j * self->n;
      PART sum = sizes->sums[j] = NAME (measure) (column, NULL, self->n, &sizes->tops[j]);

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
  gsize n = self->n;
  PART *work = self->work;
  NAME (Sizes) sizes = { work, work + 2 * n, work + 3 * n };
  Outcome outcome = NAME (survey) (self, &sizes);
  PART greatest = 0;

  if (outcome != READY)
    return outcome;
  for (gsize j = 0; j < n; j++)
    greatest = MAX (greatest, sizes.tops[j]);
  if (greatest == 0)
    return SINGULAR;
  for (gsize i = 0; i < n; i++)
    {
      sizes.weights[i] = 1;
      sizes.weights[n + i] = 1 / greatest;
    }
  /* Far from 1, even a matrix whose elements are all alike needs room for what is computed from it. */
  if (ABS (exponent_of (greatest)) < MAX_EXPONENT / 4
      && NAME (has_large_transversal) (self, sizes.weights, TOLERATED_RATIO))
    return READY;

  memset (self->row_exponents, 0, n * sizeof (gint32));
  if ((n > GT_SMALL_SIDE && NAME (scale_by_sizes) (self, &sizes))
      || gt_match_exponents (self->a, n, NAME (find_nonzeros), NAME (read_exponents),
                             self->row_exponents, self->column_exponents, self->work))
    return NAME (apply_scales) (self);
  return gt_parallel_is_stopping () ? CANCELLED : SINGULAR;
}

/* Scales a right-hand side as the @rows were. It is also moved to the middle of the type's range, by
 * the exponent that is returned, since the scales may take it outside. */
static gint32
NAME (scale_side) (T *x, gsize n, const Scales *rows)
{
  gint32 low = G_MAXINT32;
  gint32 high = G_MININT32;
  gint32 extra;

  for (gsize first = 0; first < n; first += LANES)
    if (!NAME (are_zeros) (x + first, MIN (LANES, n - first)))
      for (gsize i = first; i < MIN (first + LANES, n); i++)
        if (x[i] != 0 && NAME (is_finite) (x[i]))
          {
            gint32 exponent = NAME (exponent) (x[i]) + rows->exponents[i];

            low = MIN (low, exponent);
            high = MAX (high, exponent);
          }
  if (low > high)
    return 0;
  extra = MIN (-(low + high) / 2, MAX_EXPONENT - 8 - high);
  NAME (rescale) (x, n, rows, extra);
  return extra;
}
