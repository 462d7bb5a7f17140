/* Factorizations of a batch of matrices. Real eliminations and small complex ones are done here, in
 * the pool, and need no LAPACK. The rest go to lapack.c. */

#include "backends/cpu/allocator.h"
#include "backends/cpu/backend.h"
#include "backends/cpu/lapack.h"
#include "backends/cpu/lu.h"
#include "backends/cpu/matrix.h"
#include "backends/cpu/pool.h"

#include <float.h>
#include <stdatomic.h>

#define SMALL_SIDE 16
/* Up to here, threads do better with a matrix each. */
#define MIDDLING_SIDE 256

/* Takes the two operands of GT_FACTOR_LU or GT_FACTOR_SOLVE, and room for a pivot in each row.
 * FALSE if a system is singular, or the call was cancelled. */
typedef gboolean (*Eliminate) (const GtMatrix *operands, gint32 *pivots);

static gboolean
is_small (const GtMatrix *operands)
{
  return operands[0].n_rows <= SMALL_SIDE && operands[1].n_columns <= SMALL_SIDE;
}

static GtColumns
as_columns (const GtMatrix *matrix)
{
  return (GtColumns){ matrix->data, matrix->n_rows, matrix->n_columns, matrix->n_rows };
}

#define TEMPLATE "backends/cpu/elimination.inc"
#define TEMPLATE_KINDS GT_REAL | GT_COMPLEX
#include "core/template/each-type.h"

static const Eliminate *const eliminations[GT_N_TYPES] = {
  [GT_F32] = eliminations_F32,
  [GT_F64] = eliminations_F64,
  [GT_C64] = eliminations_C64,
  [GT_C128] = eliminations_C128,
};

typedef struct
{
  Eliminate eliminate;
  const GtArray *operands;
  /* NULL where they fit a thread's stack. Otherwise the matrices take turns with them. */
  gint32 *pivots;
  /* The first matrix that failed. */
  _Atomic gint64 culprit;
} Batch;

static void
eliminate_range (gint64 begin, gint64 end, gpointer data)
{
  Batch *self = data;
  gint32 own_pivots[MIDDLING_SIDE];

  for (gint64 i = begin; i < end; i++)
    if (!self->eliminate ((GtMatrix[]){ gt_matrix_at (&self->operands[0], i),
                                        gt_matrix_at (&self->operands[1], i) },
                          self->pivots != NULL ? self->pivots : own_pivots))
      {
        gint64 first = self->culprit;

        while (i < first && !atomic_compare_exchange_weak (&self->culprit, &first, i))
          continue;
        return;
      }
}

gboolean
gt_cpu_factor (GtCall *call,
               GtFactorization factorization,
               const GtArray *operands,
               gint n_operands,
               gint64 *culprit)
{
  const GtArray *a = operands;
  Batch self = { .operands = operands, .culprit = a->shape[0] };
  gint64 grain = gt_grain (16 * a->strides[0]);
  g_autoptr (GtStorage) pivots = NULL;

  if (factorization > GT_FACTOR_SOLVE
      || (gt_type_is (a->type, GT_COMPLEX) && a->shape[1] > SMALL_SIDE))
    return gt_lapack_factor (call, factorization, operands, n_operands, culprit);

  self.eliminate = eliminations[a->type][factorization];
  if (a->shape[1] > MIDDLING_SIDE)
    {
      pivots = gt_cpu_allocate (call, a->shape[1] * (gint64) sizeof (gint32), FALSE);
      if (pivots == NULL)
        return FALSE;
      self.pivots = (gpointer) pivots->data;
      grain = G_MAXINT64;
    }
  if (!gt_parallel_for (call, a->shape[0], grain, eliminate_range, &self))
    return FALSE;
  *culprit = self.culprit;
  return *culprit == a->shape[0];
}
