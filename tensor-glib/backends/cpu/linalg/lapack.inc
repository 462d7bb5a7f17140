/* Each GtFactorization, for one matrix that has both rows and columns. */

#if KIND == GT_REAL
#include "backends/cpu/linalg/householder.inc"
#endif

/* These five call LAPACK, either to compute or to ask how much workspace that takes. */

static gint32
NAME (call_geqrf) (const Problem *self)
{
  const GtMatrix *a = &self->operands[0];

  return LAPACK (geqrf) (ORDER, a->n_rows, a->n_columns, a->data, a->n_rows, self->vectors,
                         self->work, self->lwork);
}

static gint32
NAME (call_form_q) (const Problem *self)
{
  const GtMatrix *a = &self->operands[0];
  const GtMatrix *q = &self->operands[1];

  return LAPACK (form_q) (ORDER, q->n_rows, q->n_columns, MIN (a->n_rows, a->n_columns), q->data,
                          q->n_rows, self->vectors, self->work, self->lwork);
}

static gint32
NAME (call_eigh) (const Problem *self)
{
  gint32 n = self->operands[0].n_rows;
  gchar job = self->n_operands > 2 ? 'V' : 'N';

  if (KIND == GT_COMPLEX)
    return LAPACK (heevd) (ORDER, job, 'L', n, self->operands[0].data, n, self->operands[1].data,
                           self->work, self->lwork, self->rwork, self->lrwork, self->iwork,
                           self->liwork);
  return LAPACK (syevd) (ORDER, job, 'L', n, self->operands[0].data, n, self->operands[1].data,
                         self->work, self->lwork, self->iwork, self->liwork);
}

/* For a real matrix, the workspace's vectors get the values' real and then their imaginary parts. */
static gint32
NAME (call_geev) (const Problem *self)
{
  gint32 n = self->operands[0].n_rows;
  gchar job = self->n_operands > 2 ? 'V' : 'N';

  if (KIND == GT_COMPLEX)
    return LAPACK (complex_geev) (ORDER, 'N', job, n, self->operands[0].data, n,
                                  self->operands[1].data, NULL, 1, self->operands[2].data, n,
                                  self->work, self->lwork, self->rwork);
  return LAPACK (real_geev) (ORDER, 'N', job, n, self->operands[0].data, n, self->vectors,
                             (T *) self->vectors + n, NULL, 1, self->operands[2].data, n,
                             self->work, self->lwork);
}

static gint32
NAME (call_gesdd) (const Problem *self)
{
  const GtMatrix *a = &self->operands[0];
  const GtMatrix *u = &self->operands[2];
  const GtMatrix *vh = &self->operands[3];
  gboolean is_full = u->n_columns == a->n_rows && vh->n_rows == a->n_columns;
  gchar job = (gchar) (self->n_operands == 2 ? 'N' : is_full ? 'A' : 'S');

  if (KIND == GT_COMPLEX)
    return LAPACK (complex_gesdd) (ORDER, job, a->n_rows, a->n_columns, a->data, a->n_rows,
                                   self->operands[1].data, u->data, a->n_rows, vh->data,
                                   MAX (vh->n_rows, 1), self->work, self->lwork, self->rwork,
                                   self->iwork);
  return LAPACK (real_gesdd) (ORDER, job, a->n_rows, a->n_columns, a->data, a->n_rows,
                              self->operands[1].data, u->data, a->n_rows, vh->data,
                              MAX (vh->n_rows, 1), self->work, self->lwork, self->iwork);
}

/* Sets the lengths of the workspace. geev and gesdd report only lwork, so their other lengths are
 * those that LAPACK's manual gives. */
static void
NAME (measure) (Problem *self)
{
  gdouble least = MIN (self->operands->n_rows, self->operands->n_columns);
  gdouble most = MAX (self->operands->n_rows, self->operands->n_columns);
  T lworks[2] = { 0 };
  PART lrwork = 0;
  Problem query = *self;

  query.work = lworks;
  query.rwork = &lrwork;
  query.iwork = &self->liwork;
  query.lwork = query.lrwork = query.liwork = -1;
  query.vectors = self->operands->data;
  switch (self->factorization)
    {
    case GT_FACTOR_LU:
    case GT_FACTOR_SOLVE:
      self->lwork = self->operands->n_rows * (gint32) (GT_ELIMINATION_ROOM / sizeof (T));
      return;
    case GT_FACTOR_QR:
      NAME (call_geqrf) (&query);
      query.work = &lworks[1];
      NAME (call_form_q) (&query);
      break;
    case GT_FACTOR_EIGH:
      NAME (call_eigh) (&query);
      break;
    case GT_FACTOR_EIG:
      NAME (call_geev) (&query);
      lrwork = (PART) (2 * least);
      break;
    case GT_FACTOR_SVD:
      NAME (call_gesdd) (&query);
      lrwork = (PART) (least
                       * (self->n_operands == 2 ? 7 : MAX (5 * least + 7, 2 * (most + least) + 1)));
      self->liwork = (gint32) (8 * least);
      break;
    default:
      return;
    }
  self->lwork = to_length (MAX (creal (lworks[0]), creal (lworks[1])));
  /* householder.inc keeps the reflectors, and bdsdc has its own needs. */
  if (KIND == GT_REAL && fits_cache (self->operands, TYPE))
    self->lwork =
        MAX (self->lwork, self->factorization == GT_FACTOR_QR
                                  || (self->factorization == GT_FACTOR_SVD && self->n_operands == 2)
                              ? to_length (least * most)
                          : self->n_operands == 4 ? to_length (least * (most + 5 * least + 4))
                                                  : 0);
  self->lrwork = KIND == GT_COMPLEX ? to_length (lrwork) : 0;
}

/* Gives LAPACK's status. */
static gint32
NAME (factor_lower_triangle) (const Problem *self)
{
  gint64 n = self->operands[0].n_rows;
  T *a = self->operands[0].data;

#if KIND == GT_REAL
  for (gint64 j = 0; j < n && n <= UNBLOCKED_SIDE; j++)
    {
      T *column = a + j * n;
      T *factors = self->vectors;

      for (gint64 k = 0; k < j; k++)
        factors[k] = -a[j + k * n];
      gt_cpu_kernels ()->matmul.multipliers[TYPE]->combine_rows (
          &(GtProduct){ .a.data = (gchar *) factors,
                        .b = { (gchar *) (a + j), n * (gint64) sizeof (T), 0 },
                        .c.data = (gchar *) (column + j),
                        .n = n - j,
                        .k = j,
                        .accumulates = true });
      if (column[j] <= 0)
        return (gint32) j + 1;
      column[j] = (T) sqrt (column[j]);
      FACTORIZER->divide (column + j + 1, column + j, n - j - 1);
    }
  if (n <= UNBLOCKED_SIDE)
    return 0;
#endif
  return LAPACK (potrf) (ORDER, 'L', (gint32) n, a, (gint32) n);
}

/* Rounding may leave a singular matrix a tiny positive pivot. A small one is then tested exactly. */
static gint32
NAME (cholesky) (const Problem *self)
{
  gsize n = self->operands[0].n_rows;
  gsize n_kept = n <= GT_SMALL_SIDE ? n : 0;
  T *a = self->operands[0].data;
  T whole[GT_SMALL_SIDE * GT_SMALL_SIDE];
  gboolean is_readable = TRUE;
  gdouble least = 1;
  gint32 status;

  for (gsize j = 0; j < n_kept; j++)
    for (gsize i = 0; i < n; i++)
      whole[i + j * n] = (T) (i > j   ? a[i + j * n]
                              : i < j ? conj (a[j + i * n])
                                      : creal (a[j + j * n]));
  for (gsize j = 0; j < n; j++)
    {
      memset (a + j * n, 0, j * sizeof (T));
      is_readable &= is_finite (&(GtMatrix){ a + j * n + j, (gint32) (n - j), 1 }, TYPE);
    }
  if (!is_readable)
    {
      for (gsize j = 0; j < n; j++)
        fill_with_nan (&(GtMatrix){ a + j * n + j, (gint32) (n - j), 1 }, TYPE);
      return 0;
    }
  status = NAME (factor_lower_triangle) (self);
  /* Only an indefinite matrix overflows. Its pivot may then be NaN, which OpenBLAS lets pass too. */
  for (gsize j = 0; j < n; j++)
    status |= isnan (creal (a[j + j * n]));
  for (gsize j = 0; j < n_kept; j++)
    least = fmin (least, creal (a[j + j * n]) / creal (whole[j + j * n]) * creal (a[j + j * n]));
  return status != 0
         || (least < sqrt (sizeof (PART) == sizeof (gfloat) ? FLT_EPSILON : DBL_EPSILON)
             && gt_is_exactly_singular (TYPE, whole, n));
}

static gint32
NAME (qr) (const Problem *self)
{
  const GtMatrix *a = &self->operands[0];
  const GtMatrix *q = &self->operands[1];
  gint32 status;

#if KIND == GT_REAL
  if (fits_cache (a, TYPE) && fits_cache (q, TYPE))
    return NAME (reflect_qr) (self);
#endif
  status = NAME (call_geqrf) (self);
  memset (q->data, 0, gt_matrix_size (q) * sizeof (T));
  memcpy (q->data, a->data, (gsize) a->n_rows * MIN (a->n_rows, a->n_columns) * sizeof (T));
  return status != 0 ? status : NAME (call_form_q) (self);
}

static gint32
NAME (eigh) (const Problem *self)
{
  gint32 status;

#if KIND == GT_REAL
  if (fits_cache (self->operands, TYPE))
    NAME (mirror_lower_triangle) (self->operands);
  if (NAME (suits_reflections) (self->operands))
    return NAME (reflect_eigh) (self);
#endif
  status = NAME (call_eigh) (self);
  if (self->n_operands > 2)
    memcpy (self->operands[2].data, self->operands[0].data,
            gt_matrix_size (self->operands) * sizeof (T));
  return status;
}

static gint32
NAME (eig) (const Problem *self)
{
  gint32 status = NAME (call_geev) (self);
#if KIND == GT_REAL
  gsize n = self->operands[0].n_rows;
  PART _Complex *values = self->operands[1].data;
  PART _Complex *vectors = self->operands[2].data;
  const T *real = self->vectors;
  const T *imag = real + n;
  T *parts = self->operands[0].data;

  if (vectors != NULL)
    memcpy (parts, vectors, gt_matrix_size (self->operands) * sizeof (T));
  /* A conjugate pair of vectors comes as two real columns: the real part, then the imaginary. */
  for (gsize j = 0; j < n && status == 0; j++)
    {
      const T *first = parts + (j - (imag[j] < 0)) * n;

      values[j] = __builtin_complex (real[j], imag[j]);
      for (gsize i = 0; i < n && vectors != NULL; i++)
        vectors[j * n + i] = __builtin_complex (first[i], imag[j] > 0   ? first[n + i]
                                                          : imag[j] < 0 ? -first[n + i]
                                                                        : 0);
    }
#endif
  return status;
}

static gint32
NAME (svd) (const Problem *self)
{
#if KIND == GT_REAL
  if (self->operands->n_rows >= self->operands->n_columns && fits_cache (&self->operands[2], TYPE)
      && NAME (suits_reflections) (self->operands))
    return NAME (reflect_svd) (self);
#endif
  return NAME (call_gesdd) (self);
}

/* Gives LAPACK's status, which is positive where the matrix is at fault. */
static gint32
NAME (factor) (const Problem *self)
{
  return (self->factorization == GT_FACTOR_CHOLESKY ? NAME (cholesky)
          : self->factorization == GT_FACTOR_QR     ? NAME (qr)
          : self->factorization == GT_FACTOR_EIGH   ? NAME (eigh)
          : self->factorization == GT_FACTOR_EIG    ? NAME (eig)
                                                    : NAME (svd)) (self);
}
