/* Each GtFactorization, for one matrix that has both rows and columns. */

#if KIND == GT_COMPLEX
static gint32
NAME (lu) (const GtMatrix *operands, gint n_operands, const Workspace *space)
{
  return !gt_cpu_find_elimination (TYPE, GT_FACTOR_LU) (operands, n_operands, &blocked_lu,
                                                        space->work);
}

static gint32
NAME (solve) (const GtMatrix *operands, gint n_operands, const Workspace *space)
{
  return !gt_cpu_find_elimination (TYPE, GT_FACTOR_SOLVE) (operands, n_operands, &blocked_lu,
                                                           space->work);
}
#else
#include "backends/cpu/linalg/singular-values.inc"
#endif

/* These five call LAPACK, either to compute or to ask how much workspace that takes. */

static gint32
NAME (call_geqrf) (const GtMatrix *a, const Workspace *space)
{
  return LAPACK (geqrf) (ORDER, a->n_rows, a->n_columns, a->data, a->n_rows, space->vectors,
                         space->work, space->lwork);
}

static gint32
NAME (call_form_q) (const GtMatrix *a, const GtMatrix *q, const Workspace *space)
{
  return LAPACK (form_q) (ORDER, q->n_rows, q->n_columns, MIN (a->n_rows, a->n_columns), q->data,
                          q->n_rows, space->vectors, space->work, space->lwork);
}

static gint32
NAME (call_eigh) (const GtMatrix *operands, gint n_operands, const Workspace *space)
{
  gint32 n = operands[0].n_rows;
  gchar job = n_operands > 2 ? 'V' : 'N';

  if (KIND == GT_COMPLEX)
    return LAPACK (heevd) (ORDER, job, 'L', n, operands[0].data, n, operands[1].data, space->work,
                           space->lwork, space->rwork, space->lrwork, space->iwork, space->liwork);
  return LAPACK (syevd) (ORDER, job, 'L', n, operands[0].data, n, operands[1].data, space->work,
                         space->lwork, space->iwork, space->liwork);
}

/* For a real matrix, the workspace's vectors get the values' real and then their imaginary parts. */
static gint32
NAME (call_geev) (const GtMatrix *operands, gint n_operands, const Workspace *space)
{
  gint32 n = operands[0].n_rows;
  gchar job = n_operands > 2 ? 'V' : 'N';

  if (KIND == GT_COMPLEX)
    return LAPACK (complex_geev) (ORDER, 'N', job, n, operands[0].data, n, operands[1].data, NULL,
                                  1, operands[2].data, n, space->work, space->lwork, space->rwork);
  return LAPACK (real_geev) (ORDER, 'N', job, n, operands[0].data, n, space->vectors,
                             (T *) space->vectors + n, NULL, 1, operands[2].data, n, space->work,
                             space->lwork);
}

static gint32
NAME (call_gesdd) (const GtMatrix *operands, gint n_operands, const Workspace *space)
{
  const GtMatrix *a = &operands[0];
  const GtMatrix *u = &operands[2];
  const GtMatrix *vh = &operands[3];
  gboolean is_full = u->n_columns == a->n_rows && vh->n_rows == a->n_columns;
  gchar job = (gchar) (n_operands == 2 ? 'N' : is_full ? 'A' : 'S');

  if (KIND == GT_COMPLEX)
    return LAPACK (complex_gesdd) (ORDER, job, a->n_rows, a->n_columns, a->data, a->n_rows,
                                   operands[1].data, u->data, a->n_rows, vh->data,
                                   MAX (vh->n_rows, 1), space->work, space->lwork, space->rwork,
                                   space->iwork);
  return LAPACK (real_gesdd) (ORDER, job, a->n_rows, a->n_columns, a->data, a->n_rows,
                              operands[1].data, u->data, a->n_rows, vh->data, MAX (vh->n_rows, 1),
                              space->work, space->lwork, space->iwork);
}

/* geev and gesdd report only lwork. Their other lengths are those that LAPACK's manual gives. */
static void
NAME (measure) (GtFactorization factorization,
                const GtMatrix *operands,
                gint n_operands,
                Workspace *space)
{
  gdouble least = MIN (operands->n_rows, operands->n_columns);
  gdouble most = MAX (operands->n_rows, operands->n_columns);
  T lworks[2] = { 0 };
  PART lrwork = 0;
  Workspace query = { lworks, &lrwork, &space->liwork, -1, -1, -1, .vectors = operands->data };

  switch (factorization)
    {
    case GT_FACTOR_LU:
    case GT_FACTOR_SOLVE:
      space->lwork = operands->n_rows * (gint32) (GT_ELIMINATION_ROOM / sizeof (T));
      return;
    case GT_FACTOR_QR:
      NAME (call_geqrf) (operands, &query);
      query.work = &lworks[1];
      NAME (call_form_q) (operands, &operands[1], &query);
      break;
    case GT_FACTOR_EIGH:
      NAME (call_eigh) (operands, n_operands, &query);
      break;
    case GT_FACTOR_EIG:
      NAME (call_geev) (operands, n_operands, &query);
      lrwork = (PART) (2 * least);
      break;
    case GT_FACTOR_SVD:
      NAME (call_gesdd) (operands, n_operands, &query);
      lrwork = (PART) (least * (n_operands == 2 ? 7 : MAX (5 * least + 7, 2 * (most + least) + 1)));
      space->liwork = (gint32) (8 * least);
      break;
    default:
      return;
    }
  space->lwork = to_length (MAX (creal (lworks[0]), creal (lworks[1])));
  space->lrwork = KIND == GT_COMPLEX ? to_length (lrwork) : 0;
}

/* Rounding may leave a singular matrix a tiny positive pivot. A small one is then tested exactly. */
static gint32
NAME (cholesky) (const GtMatrix *operands, gint n_operands, const Workspace *space)
{
  gsize n = operands[0].n_rows;
  gsize n_kept = n <= GT_SMALL_SIDE ? n : 0;
  T *a = operands[0].data;
  T whole[GT_SMALL_SIDE * GT_SMALL_SIDE];
  gdouble least = 1;
  gint32 status;

  for (gsize j = 0; j < n_kept; j++)
    for (gsize i = 0; i < n; i++)
      whole[i + j * n] = (T) (i > j   ? a[i + j * n]
                              : i < j ? conj (a[j + i * n])
                                      : creal (a[j + j * n]));
  status = LAPACK (potrf) (ORDER, 'L', (gint32) n, a, (gint32) n);
  for (gsize j = 0; j < n_kept; j++)
    least = fmin (least, creal (a[j + j * n]) / creal (whole[j + j * n]) * creal (a[j + j * n]));
  return status != 0
         || (least < sqrt (sizeof (PART) == sizeof (gfloat) ? FLT_EPSILON : DBL_EPSILON)
             && is_finite (&(GtMatrix){ whole, (gint32) n, (gint32) n }, TYPE)
             && gt_is_exactly_singular (TYPE, whole, n));
}

static gint32
NAME (qr) (const GtMatrix *operands, gint n_operands, const Workspace *space)
{
  const GtMatrix *a = &operands[0];
  const GtMatrix *q = &operands[1];
  gint32 status = NAME (call_geqrf) (a, space);

  memset (q->data, 0, gt_matrix_size (q) * sizeof (T));
  memcpy (q->data, a->data, (gsize) a->n_rows * MIN (a->n_rows, a->n_columns) * sizeof (T));
  return status != 0 ? status : NAME (call_form_q) (a, q, space);
}

static gint32
NAME (eigh) (const GtMatrix *operands, gint n_operands, const Workspace *space)
{
  gint32 status = NAME (call_eigh) (operands, n_operands, space);

  if (n_operands > 2)
    memcpy (operands[2].data, operands[0].data, gt_matrix_size (operands) * sizeof (T));
  return status;
}

static gint32
NAME (eig) (const GtMatrix *operands, gint n_operands, const Workspace *space)
{
  gint32 status = NAME (call_geev) (operands, n_operands, space);
#if KIND == GT_REAL
  gsize n = operands[0].n_rows;
  PART _Complex *values = operands[1].data;
  PART _Complex *vectors = operands[2].data;
  const T *real = space->vectors;
  const T *imag = real + n;
  T *parts = operands[0].data;

  if (vectors != NULL)
    memcpy (parts, vectors, gt_matrix_size (operands) * sizeof (T));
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
NAME (svd) (const GtMatrix *operands, gint n_operands, const Workspace *space)
{
#if KIND == GT_REAL
  if (n_operands == 2 && NAME (suits_reflections) (operands))
    return NAME (singular_values) (operands, operands[1].data, space->vectors);
#endif
  return NAME (call_gesdd) (operands, n_operands, space);
}

static const Routines NAME (routines) = {
  NAME (measure),
  {
#if KIND == GT_COMPLEX
      [GT_FACTOR_LU] = NAME (lu),
      [GT_FACTOR_SOLVE] = NAME (solve),
#endif
      [GT_FACTOR_CHOLESKY] = NAME (cholesky),
      [GT_FACTOR_QR] = NAME (qr),
      [GT_FACTOR_EIGH] = NAME (eigh),
      [GT_FACTOR_EIG] = NAME (eig),
      [GT_FACTOR_SVD] = NAME (svd),
  },
};
