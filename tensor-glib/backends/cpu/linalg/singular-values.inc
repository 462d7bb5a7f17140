/* Singular values alone, of a real matrix that stays in cache and has no more columns than rows.
 * LAPACK reduces it to two diagonals with calls that are too small for a BLAS's threads. Here each
 * pair of reflections is subtracted in the pass that finds the next, so a step takes two passes. */

/* gesdd rescales a matrix that is near either end of the range. */
static gboolean
NAME (suits_reflections) (const GtMatrix *a)
{
  const T *elements = a->data;
  gboolean is_tiny = TRUE;

  if (a->n_rows < a->n_columns || gt_matrix_size (a) * sizeof (T) > CACHED_SIZE)
    return FALSE;
  for (gsize i = 0; i < gt_matrix_size (a); i++)
    {
      if (fabs (elements[i]) > 0x1p50)
        return FALSE;
      is_tiny &= fabs (elements[i]) < 0x1p-50;
    }
  return !is_tiny;
}

/* Turns @vector into a reflector that would leave only its first element, and gives that. */
static T
NAME (make_reflector) (T *vector, gint64 n, T *scale)
{
  T first = vector[0];

  LAPACK (larfg) ((gint32) n, &first, vector + 1, 1, scale);
  vector[0] = 1;
  return first;
}

/* The matrix stands for itself less u y' + x v', where u and v are the last step's reflectors. */
static void
NAME (bidiagonalize) (const GtMatrix *a, T *diagonal, T *above, T *work)
{
  const GtKernels *kernels = gt_cpu_kernels ();
  gint64 m = a->n_rows;
  gint64 n = a->n_columns;
  T *x = memset (work, 0, (m + 2 * n) * sizeof (T));
  T *y = x + m;
  T *v = y + n;
  const T *u = x;

  for (gint64 i = 0; i < n; i++)
    {
      const void *down[] = { u + i, x + i };
      T *column = (T *) a->data + i * m;
      T scale, overlap = 0;

      kernels->linalg.factorizers[TYPE]->update_and_weigh (&(GtColumns){ column + i, m - i, 1, m },
                                                           down, (const void *[]){ y + i, v + i },
                                                           u + i, y + i);
      diagonal[i] = NAME (make_reflector) (column + i, m - i, &scale);
      if (i == n - 1)
        return;
      kernels->linalg.factorizers[TYPE]->update_and_weigh (
          &(GtColumns){ column + m + i, m - i, n - i - 1, m }, down,
          (const void *[]){ y + i + 1, v + i + 1 }, column + i, y + i + 1);
      u = column;
      for (gint64 j = i + 1; j < n; j++)
        {
          y[j] *= scale;
          v[j] = column[(j - i) * m + i] - y[j];
        }

      above[i] = NAME (make_reflector) (v + i + 1, n - i - 1, &scale);
      kernels->matmul.multipliers[TYPE]->combine_rows (
          &(GtProduct){ .a.data = (gchar *) (v + i + 1),
                        .b = { (gchar *) (column + m + i + 1), m * (gint64) sizeof (T), 0 },
                        .c.data = (gchar *) (x + i + 1),
                        .n = m - i - 1,
                        .k = n - i - 1 });
      for (gint64 j = i + 1; j < n; j++)
        overlap += y[j] * v[j];
      for (gint64 row = i + 1; row < m; row++)
        x[row] = scale * (x[row] - overlap * u[row]);
    }
}

static gint32
NAME (singular_values) (const GtMatrix *a, T *values, T *work)
{
  T *above = work;

  work += a->n_columns;
  NAME (bidiagonalize) (a, values, above, work);
  return LAPACK (bdsqr) (ORDER, 'U', a->n_columns, 0, 0, 0, values, above, NULL, 1, NULL, 1, NULL,
                         1, work);
}
