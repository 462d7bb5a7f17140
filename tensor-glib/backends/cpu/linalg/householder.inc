/* QR, symmetric eigenvalues and the SVD of a real matrix that stays in cache, by Householder reflections.
 *
 * LAPACK takes the same steps, but with calls that are too small for a BLAS's threads. Here each
 * reflection of a reduction to two or three diagonals is subtracted in the pass that finds the next, and
 * reflections are applied to vectors GT_N_REFLECTORS at a time. LAPACK solves the reduced problem.
 *
 * A reflector is kept whole, with zeros above its 1. So a pass can start on a cache line's boundary. */

#ifndef LINE_START
#define LINE_START(row) ((row) - (row) % (gint64) (GT_CACHE_LINE / sizeof (T)))
#define BISECTED_SIDE 48
#define FACTORIZER gt_cpu_kernels ()->linalg.factorizers[TYPE]
#endif

/* LAPACK's drivers rescale a matrix that is near either end of the range. */
static gboolean
NAME (suits_reflections) (const GtMatrix *a)
{
  const T *elements = a->data;
  gboolean is_tiny = TRUE;

  if (!fits_cache (a, TYPE))
    return FALSE;
  for (gsize i = 0; i < gt_matrix_size (a); i++)
    {
      if (fabs (elements[i]) > 0x1p50)
        return FALSE;
      is_tiny &= fabs (elements[i]) < 0x1p-50;
    }
  return !is_tiny;
}

/* Turns @vector, which has @n elements, into a reflector that would leave only zeros after its element
 * @first, and gives what it would leave there. */
static T
NAME (make_reflector) (T *vector, gint64 first, gint64 n, T *scale)
{
  T value = vector[first];

  LAPACK (larfg) ((gint32) (n - first), &value, vector + first + 1, 1, scale);
  memset (vector, 0, first * sizeof (T));
  vector[first] = 1;
  return value;
}

/* The columns of @vectors, of which column j has its 1 in row j + @shift. */
typedef struct
{
  const T *vectors;
  const T *scales;
  gint64 length;
  gint64 shift;
} NAME (Reflectors);
#define REFLECTORS NAME (Reflectors)

/* Applies @n of the reflectors, from @first on in steps of 1 or -1, to some columns. */
static void
NAME (reflect) (
    const REFLECTORS *self, gint64 first, gint64 n, gint64 step, T *columns, gint64 n_columns)
{
  gint64 top = LINE_START (MIN (first, first + (n - 1) * step) + self->shift);
  GtReflections some;

  for (gint64 k = 0; k < GT_N_REFLECTORS; k++)
    {
      some.vectors[k] = self->vectors + (first + MIN (k, n - 1) * step) * self->length + top;
      some.scales[k] = k < n ? self->scales[first + k * step] : 0;
    }
  if (n_columns > 0)
    FACTORIZER->reflect (
        &some, &(GtColumns){ columns + top, self->length - top, n_columns, self->length });
}

/* Multiplies @x by the product of @n reflections. If @x is the identity, each leaves the columns before
 * its own alone. */
static void
NAME (multiply_by_reflections) (const REFLECTORS *self,
                                gint64 n,
                                const GtMatrix *x,
                                gboolean is_identity)
{
  for (gint64 end = n; end > 0; end -= GT_N_REFLECTORS)
    {
      gint64 begin = MAX (end - GT_N_REFLECTORS, 0);
      gint64 left = is_identity ? begin : 0;

      NAME (reflect)
      (self, end - 1, end - begin, -1, (T *) x->data + left * x->n_rows, x->n_columns - left);
    }
}

static void
NAME (set_identity) (const GtMatrix *x)
{
  memset (x->data, 0, gt_matrix_size (x) * sizeof (T));
  for (gint64 j = 0; j < MIN (x->n_rows, x->n_columns); j++)
    ((T *) x->data)[j * x->n_rows + j] = 1;
}

static void
NAME (transpose_square) (T *x, gint64 n)
{
  for (gint64 left = 0; left < n; left += 8)
    for (gint64 i = left; i < n; i++)
      for (gint64 j = left; j < MIN (left + 8, i); j++)
        {
          T swapped = x[i + j * n];

          x[i + j * n] = x[j + i * n];
          x[j + i * n] = swapped;
        }
}

/* Leaves R in the upper triangle of @matrix, and puts the reflectors in @vectors. */
static REFLECTORS
NAME (triangularize) (const GtMatrix *matrix, T *vectors, T *scales)
{
  gint64 m = matrix->n_rows;
  gint64 n = matrix->n_columns;
  gint64 n_steps = MIN (m, n);
  T *a = matrix->data;
  REFLECTORS reflectors = { vectors, scales, m, 0 };

  for (gint64 j = 0; j < n_steps; j++)
    {
      gint64 n_pending = j % GT_N_REFLECTORS;

      if (n_pending > 0)
        NAME (reflect) (&reflectors, j - n_pending, n_pending, 1, a + j * m, 1);
      memcpy (vectors + j * m, a + j * m, m * sizeof (T));
      a[j * m + j] = NAME (make_reflector) (vectors + j * m, j, m, &scales[j]);
      if (n_pending == GT_N_REFLECTORS - 1 || j == n_steps - 1)
        NAME (reflect) (&reflectors, j - n_pending, n_pending + 1, 1, a + (j + 1) * m, n - j - 1);
    }
  return reflectors;
}

static gint32
NAME (reflect_qr) (const Problem *self)
{
  const GtMatrix *a = self->operands;
  REFLECTORS reflectors = NAME (triangularize) (a, self->work, self->vectors);

  NAME (set_identity) (&self->operands[1]);
  NAME (multiply_by_reflections)
  (&reflectors, MIN (a->n_rows, a->n_columns), &self->operands[1], TRUE);
  return 0;
}

/* Subtracts down[0] across[0]' and down[1] across[1]' from @n_columns of @a from @first on, and from
 * the rows from about @row on. Gives @weights times each of those columns in its element of @sums. */
static void
NAME (update) (const GtMatrix *a,
               gint64 row,
               gint64 first,
               gint64 n_columns,
               const T *const down[2],
               const T *const across[2],
               const T *weights,
               T *sums)
{
  gint64 top = LINE_START (row);

  FACTORIZER->update_and_weigh (&(GtColumns){ (T *) a->data + first * a->n_rows + top,
                                              a->n_rows - top, n_columns, a->n_rows },
                                (const void *[]){ down[0] + top, down[1] + top },
                                (const void *[]){ across[0] + first, across[1] + first },
                                weights + top, sums + first);
}

/* The matrix, which has both triangles, stands for itself less v w' + w v', where v is the last step's
 * reflector. Its columns become the reflectors. */
static void
NAME (tridiagonalize) (const GtMatrix *a, T *diagonal, T *below, T *scales, T *work)
{
  gint64 n = a->n_rows;
  T *w = memset (work, 0, n * sizeof (T));
  T *product = w + n;
  const T *v = w;

  for (gint64 i = 0; i < n; i++)
    {
      const T *down[] = { v, w };
      const T *across[] = { w, v };
      T *column = (T *) a->data + i * n;
      T overlap = 0;

      NAME (update) (a, i, i, 1, down, across, w, product);
      diagonal[i] = column[i];
      if (i == n - 1)
        return;
      below[i] = NAME (make_reflector) (column, i + 1, n, &scales[i]);
      NAME (update) (a, i + 1, i + 1, n - i - 1, down, across, column, product);
      v = column;
      for (gint64 j = i + 1; j < n; j++)
        overlap += product[j] * v[j];
      overlap *= scales[i] / 2;
      w[i] = 0;
      for (gint64 j = i + 1; j < n; j++)
        w[j] = scales[i] * (product[j] - overlap * v[j]);
    }
}

static void
NAME (mirror_lower_triangle) (const GtMatrix *a)
{
  gint64 n = a->n_rows;
  T *x = a->data;

  for (gint64 left = 0; left < n; left += 8)
    for (gint64 i = left; i < n; i++)
      for (gint64 j = left; j < MIN (left + 8, i); j++)
        x[j + i * n] = x[i + j * n];
}

/* Puts the eigenvalues from number @first on in @values, and overwrites the two diagonals. Gives FALSE,
 * having done nothing, if it is better left to LAPACK. That includes a matrix that nearly falls into
 * blocks, whose eigenvalues LAPACK may find exactly. */
static gboolean
NAME (try_bisection) (T *diagonal, T *beside, gint64 n, gint64 first, T *values)
{
  T least = INFINITY;
  T greatest = 0;
  T scale;

  if (FACTORIZER->bisect == NULL || n - first < BISECTED_SIDE)
    return FALSE;
  for (gint64 i = 0; i < n; i++)
    {
      greatest = MAX (greatest, (T) fabs (diagonal[i]));
      greatest = i > 0 ? MAX (greatest, (T) fabs (beside[i - 1])) : greatest;
      least = i > 0 ? MIN (least, (T) fabs (beside[i - 1])) : least;
    }
  if (least <= greatest * 0x1p-20)
    return FALSE;
  scale = (T) ldexp (1, ilogb (greatest));
  for (gint64 i = 0; i < n; i++)
    diagonal[i] /= scale;
  for (gint64 i = 0; i < n - 1; i++)
    beside[i] = beside[i] / scale * (beside[i] / scale);
  FACTORIZER->bisect ((gpointer) diagonal, (gpointer) beside, n, first, (gpointer) values);
  for (gint64 i = 0; i < n - first; i++)
    values[i] *= scale;
  return TRUE;
}

static gint32
NAME (reflect_eigh) (const Problem *self)
{
  const GtMatrix *a = self->operands;
  gint64 n = a->n_rows;
  T *below = self->vectors;
  T *scales = below + n;
  gint32 status;

  NAME (tridiagonalize) (a, self->operands[1].data, below, scales, scales + n);
  if (self->n_operands == 2
      && NAME (try_bisection) (memcpy (scales, self->operands[1].data, n * sizeof (T)), below, n, 0,
                               self->operands[1].data))
    return 0;
  status = LAPACK (stedc) (ORDER, self->n_operands > 2 ? 'I' : 'N', (gint32) n,
                           self->operands[1].data, below, self->operands[2].data, (gint32) n,
                           self->work, self->lwork, self->iwork, self->liwork);
  if (self->n_operands > 2)
    NAME (multiply_by_reflections)
  (&(REFLECTORS){ a->data, scales, n, 1 }, n - 1, &self->operands[2], FALSE);
  return status;
}

/* Two diagonals, and the reflections on either side that give them. */
typedef struct
{
  T *diagonal;
  T *above;
  T *left_scales;
  T *right_scales;
  /* Gets the reflectors from the right, as columns, unless it is NULL. */
  T *right;
} NAME (Bidiagonal);
#define BIDIAGONAL NAME (Bidiagonal)

/* The matrix stands for itself less u y' + x v', where u and v are the last step's reflectors. Its
 * columns become the reflectors from the left. */
static void
NAME (bidiagonalize) (const GtMatrix *a, const BIDIAGONAL *result, T *work)
{
  gint64 m = a->n_rows;
  gint64 n = a->n_columns;
  T *x = memset (work, 0, (m + 2 * n) * sizeof (T));
  T *y = x + m;
  T *v = y + n;
  const T *u = x;

  for (gint64 i = 0; i < n; i++)
    {
      const T *down[] = { u, x };
      const T *across[] = { y, v };
      T *column = (T *) a->data + i * m;
      gint64 top = LINE_START (i + 1);
      T overlap = 0;

      NAME (update) (a, i, i, 1, down, across, u, y);
      result->diagonal[i] = NAME (make_reflector) (column, i, m, &result->left_scales[i]);
      if (i == n - 1)
        return;
      NAME (update) (a, i, i + 1, n - i - 1, down, across, column, y);
      u = column;
      for (gint64 j = i + 1; j < n; j++)
        {
          y[j] *= result->left_scales[i];
          v[j] = column[(j - i) * m + i] - y[j];
        }

      result->above[i] = NAME (make_reflector) (v, i + 1, n, &result->right_scales[i]);
      if (result->right != NULL)
        memcpy (result->right + i * n, v, n * sizeof (T));
      gt_cpu_kernels ()->matmul.multipliers[TYPE]->combine_rows (
          &(GtProduct){ .a.data = (gchar *) (v + i + 1),
                        .b = { (gchar *) (column + m + top), m * (gint64) sizeof (T), 0 },
                        .c.data = (gchar *) (x + top),
                        .n = m - top,
                        .k = n - i - 1 });
      memset (x, 0, (i + 1) * sizeof (T));
      for (gint64 j = i + 1; j < n; j++)
        overlap += y[j] * v[j];
      for (gint64 row = i + 1; row < m; row++)
        x[row] = result->right_scales[i] * (x[row] - overlap * u[row]);
    }
}

/* The singular values are the positive eigenvalues of a tridiagonal matrix of twice the side, which has
 * zeros on its diagonal, and the two diagonals in turn beside that. @work has room for 5 @n elements. */
static gboolean
NAME (try_bisecting_bidiagonal) (const BIDIAGONAL *self, gint64 n, T *work)
{
  T *beside = work + 2 * n;
  T *values = beside + 2 * n;

  memset (work, 0, 2 * n * sizeof (T));
  for (gint64 i = 0; i < 2 * n - 1; i++)
    beside[i] = (i % 2 == 0 ? self->diagonal : self->above)[i / 2];
  if (!NAME (try_bisection) (work, beside, 2 * n, n, values))
    return FALSE;
  for (gint64 i = 0; i < n; i++)
    self->diagonal[i] = (T) fabs (values[n - 1 - i]);
  return TRUE;
}

/* The matrix has no more columns than rows. */
static gint32
NAME (svd_from_bidiagonal) (const Problem *self)
{
  const GtMatrix *a = self->operands;
  const GtMatrix *u = &self->operands[2];
  const GtMatrix *vh = &self->operands[3];
  gint64 n = a->n_columns;
  T *vectors = self->vectors;
  T *work = self->work;
  BIDIAGONAL reduced = { self->operands[1].data, vectors, vectors + n, vectors + 2 * n,
                         self->n_operands > 2 ? work : NULL };
  gint32 status;

  NAME (bidiagonalize) (a, &reduced, vectors + 3 * n);
  if (self->n_operands == 2 && NAME (try_bisecting_bidiagonal) (&reduced, n, vectors + n))
    return 0;
  if (self->n_operands == 2)
    return LAPACK (bdsqr) (ORDER, 'U', a->n_columns, 0, 0, 0, reduced.diagonal, reduced.above, NULL,
                           1, NULL, 1, NULL, 1, vectors + n);
  NAME (set_identity) (u);
  status = LAPACK (bdsdc) (ORDER, 'U', 'I', a->n_columns, reduced.diagonal, reduced.above, u->data,
                           u->n_rows, vh->data, vh->n_rows, NULL, NULL, work + n * n, self->iwork);
  NAME (multiply_by_reflections)
  (&(REFLECTORS){ a->data, reduced.left_scales, a->n_rows, 0 }, n, u, FALSE);
  NAME (transpose_square) (vh->data, n);
  NAME (multiply_by_reflections)
  (&(REFLECTORS){ reduced.right, reduced.right_scales, n, 1 }, n - 1, vh, FALSE);
  NAME (transpose_square) (vh->data, n);
  return status;
}

/* Most of the work on a very tall matrix is better done by QR, whose passes each take several
 * reflections. The SVD is then that of R, with its left vectors multiplied by Q. */
static gint32
NAME (reflect_svd) (const Problem *self)
{
  const GtMatrix *u = &self->operands[2];
  gint64 m = self->operands->n_rows;
  gint64 n = self->operands->n_columns;
  T *r = self->operands->data;
  T *small_u = (T *) self->work + m * n;
  Problem square = *self;
  REFLECTORS reflectors;
  gint32 status;

  if (m < 2 * n)
    return NAME (svd_from_bidiagonal) (self);
  reflectors = NAME (triangularize) (self->operands, self->work, self->vectors);
  for (gint64 j = 0; j < n; j++)
    {
      memmove (r + j * n, r + j * m, (j + 1) * sizeof (T));
      memset (r + j * n + j + 1, 0, (n - j - 1) * sizeof (T));
    }
  square.operands[0].n_rows = (gint32) n;
  square.vectors = (T *) self->vectors + n;
  if (self->n_operands == 2)
    return NAME (svd_from_bidiagonal) (&square);
  square.operands[2] = (GtMatrix){ small_u, (gint32) n, (gint32) n };
  square.work = small_u + n * n;
  status = NAME (svd_from_bidiagonal) (&square);
  NAME (set_identity) (u);
  for (gint64 j = 0; j < n; j++)
    memcpy ((T *) u->data + j * m, small_u + j * n, n * sizeof (T));
  NAME (multiply_by_reflections) (&reflectors, n, u, FALSE);
  return status;
}
