/* The job "factor": factorizations of a batch of matrices. Real eliminations and small complex ones
 * are done here, in the pool, and need no LAPACK. Many small real matrices go to batched.c, and the rest
 * to lapack.c.
 *
 * For example, solving a batch of 3 x 3 systems shares the batch among threads, and elimination.c
 * does each system. For one 1000 x 1000 system, elimination.c calls lu.c, which shares out its
 * blocks. */

#include "backends/cpu/backend.h"
#include "backends/cpu/linalg/batched.h"
#include "backends/cpu/linalg/elimination.h"
#include "backends/cpu/linalg/lapack.h"
#include "backends/cpu/linalg/lu.h"
#include "backends/cpu/storage.h"
#include "runtime/pool.h"

/* Up to here, threads do better with a matrix each. */
#define MIDDLING_SIDE 256

typedef struct
{
  GtEliminate eliminate;
  const GtArray *operands;
  gint n_operands;
  /* Room for an elimination to work in, which the matrices take turns with. NULL where that fits a
   * thread's stack. */
  gpointer room;
  /* The first matrix that failed. */
  _Atomic gint64 culprit;
} Batch;

static void
eliminate_range (gint64 begin, gint64 end, gpointer data)
{
  static const GtBlockedLu blocked = { gt_cpu_lu, gt_cpu_lu_solve };
  Batch *self = data;
  _Alignas(GT_MAX_ITEM_SIZE) gchar own_room[MIDDLING_SIDE * GT_ELIMINATION_ROOM];
  GtMatrix matrices[3];

  for (gint64 i = begin; i < end; i++)
    {
      for (gint k = 0; k < self->n_operands; k++)
        matrices[k] = gt_matrix_at (&self->operands[k], i);
      if (!self->eliminate (matrices, self->n_operands, &blocked,
                            self->room != NULL ? self->room : own_room))
        {
          gt_blame_matrix (&self->culprit, i);
          return;
        }
    }
}

gboolean
gt_cpu_factor (GtCall *call, const GtJob *job)
{
  const GtFactorParameters *factoring = job->parameters;
  GtFactorization factorization = factoring->factorization;
  const GtArray *a = job->outputs;
  Batch self = { .operands = job->outputs,
                 .n_operands = factoring->n_operands,
                 .culprit = a->shape[0] };
  gint64 grain = gt_grain (16 * a->strides[0]);
  g_autoptr (GtStorage) room = NULL;

  if (gt_batched_accept (job))
    return gt_batched_factor (call, job);
  if (factorization > GT_FACTOR_SOLVE
      || (gt_type_is (a->type, GT_COMPLEX) && a->shape[1] > GT_SMALL_SIDE))
    return gt_lapack_factor (call, job, NULL);

  self.eliminate = gt_cpu_find_elimination (a->type, factorization);
  if (a->shape[1] > MIDDLING_SIDE)
    {
      room = gt_cpu_allocate (call, a->shape[1] * GT_ELIMINATION_ROOM, FALSE);
      if (room == NULL)
        return FALSE;
      self.room = room->data;
      grain = G_MAXINT64;
    }
  if (!gt_parallel_for (call, a->shape[0], grain, eliminate_range, &self))
    return FALSE;
  *factoring->culprit = self.culprit;
  return *factoring->culprit == a->shape[0];
}
