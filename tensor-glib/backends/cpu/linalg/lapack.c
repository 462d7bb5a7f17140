/* Factorizations by LAPACK, one matrix after another. It uses its own threads, as the user has set. */

#include "backends/cpu/linalg/lapack.h"

#include "backends/cpu/dispatch.h"
#include "backends/cpu/linalg/elimination.h"
#include "backends/cpu/linalg/kernels/factor.h"
#include "backends/cpu/linalg/lapacke.h"
#include "backends/cpu/linalg/matrix.h"
#include "backends/cpu/linalg/modular.h"
#include "backends/cpu/matmul/kernels/matmul.h"
#include "backends/cpu/storage.h"
#include "runtime/worker.h"

#include <float.h>
#include <gio/gio.h>
#include <string.h>

#define MAX_OPERANDS 4
#define CACHED_SIZE ((gsize) 4 << 20)

/* The factorization of one matrix, which is the first operand. */
typedef struct
{
  GtFactorization factorization;
  gint n_operands;
  GtMatrix operands[MAX_OPERANDS];
  /* LAPACK's three arrays to work in, of the element type, its real type and integers, with their
   * lengths. Given a length of -1, a routine only writes the length that it wants into the array. */
  gpointer work;
  gpointer rwork;
  gint32 *iwork;
  gint32 lwork;
  gint32 lrwork;
  gint32 liwork;
  /* Room for one of the largest elements for each row of the matrix, and two for each column. */
  gpointer vectors;
} Problem;

/* LAPACK gives a length as a float, which past 2^24 may have been rounded down. */
static gint32
to_length (gdouble wanted)
{
  return (gint32) CLAMP (ceil (wanted * (1 + 2 * (gdouble) FLT_EPSILON)), 1, G_MAXINT32);
}

static gboolean
is_finite (const GtMatrix *matrix, GtType type)
{
  gboolean is_single = gt_type_real (type) == GT_F32;
  gsize n_parts = gt_matrix_size (matrix) * (gt_type_is (type, GT_COMPLEX) ? 2 : 1);

  for (gsize i = 0; i < n_parts; i++)
    /* NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): cholesky asks only of a copy that it made. */
    if (!isfinite (is_single ? ((gfloat *) matrix->data)[i] : ((gdouble *) matrix->data)[i]))
      return FALSE;
  return TRUE;
}

#define LAPACK(name) gt_lapacke[TYPE].name
#define ORDER GT_COLUMN_MAJOR

/* LAPACK counts rows from 1. */
static void
renumber_pivots (gint32 *pivots, gint32 n, gint32 change)
{
  for (gint32 i = 0; i < n; i++)
    pivots[i] += change;
}

static gboolean
call_getrf (GtType type, const GtColumns *a, gint32 *pivots)
{
  gint32 n = (gint32) a->n_rows;

  gt_lapacke[type].getrf (ORDER, n, n, a->data, n, pivots);
  renumber_pivots (pivots, n, -1);
  return TRUE;
}

static gboolean
call_getrs (GtType type, const GtColumns *lu, const gint32 *pivots, const GtColumns *sides)
{
  gint32 n = (gint32) lu->n_rows;

  renumber_pivots ((gint32 *) pivots, n, 1);
  gt_lapacke[type].getrs (ORDER, 'N', n, (gint32) sides->n_columns, lu->data, n, pivots,
                          sides->data, n);
  renumber_pivots ((gint32 *) pivots, n, -1);
  return TRUE;
}

static const GtBlockedLu blocked_lu = { call_getrf, call_getrs };

#define TEMPLATE "backends/cpu/linalg/lapack.inc"
#define TEMPLATE_KINDS GT_REAL | GT_COMPLEX
#include "core/template/each-type.h"

#define FOR_TYPE(type, name)                                                                       \
  ((type) == GT_F32   ? name##_F32                                                                 \
   : (type) == GT_F64 ? name##_F64                                                                 \
   : (type) == GT_C64 ? name##_C64                                                                 \
                      : name##_C128)

/* A batch holds its own references to all its memory, since it may outlive a cancelled call. */
typedef struct
{
  Problem problem;
  GtArray operands[MAX_OPERANDS];
  gint64 shapes[MAX_OPERANDS][3];
  gint64 strides[MAX_OPERANDS][3];
  GtStorage *memory;
  /* The matrix that failed, or else how many there are. */
  gint64 culprit;
} Batch;

static void
clear_batch (gpointer data)
{
  Batch *self = data;

  for (gint i = 0; i < self->problem.n_operands; i++)
    gt_storage_unref (self->operands[i].storage);
  gt_storage_unref (self->memory);
  gt_lapacke_leave ();
}

static void
fill_with_nan (const GtMatrix *matrix, GtType type)
{
  for (gsize i = 0; i < gt_matrix_size (matrix); i++)
    gt_scalar_store (&GT_COMPLEX128 (NAN, NAN), type,
                     (gchar *) matrix->data + i * gt_type_size (type));
}

static void
select_matrix (Problem *problem, const GtArray *operands, gint64 index)
{
  for (gint i = 0; i < problem->n_operands; i++)
    problem->operands[i] = gt_matrix_at (&operands[i], index);
}

static gboolean
factor_matrix (GtCall *call, GtType type, const Problem *problem)
{
  gboolean has_factored;

  gt_lapacke_begin_routine ();
  /* The caller of a worker may have left by now, and its process have begun to exit. */
  if (g_cancellable_is_cancelled (call->cancellable))
    has_factored = gt_check_not_cancelled (call);
  else if (problem->factorization <= GT_FACTOR_SOLVE)
    has_factored = gt_cpu_find_elimination (type, problem->factorization) (
        problem->operands, problem->n_operands, &blocked_lu, problem->work);
  else
    has_factored = FOR_TYPE (type, factor) (problem) == 0;
  gt_lapacke_end_routine ();
  return has_factored;
}

static void
factor_batch (GtCall *call, gpointer data)
{
  Batch *self = data;
  Problem *problem = &self->problem;
  GtType type = self->operands->type;

  for (; self->culprit < self->shapes[0][0] && gt_check_not_cancelled (call); self->culprit++)
    {
      select_matrix (problem, self->operands, self->culprit);
      /* LAPACK's iterations may never end on a NaN or an infinity. Elimination checks for itself. */
      if (problem->factorization >= GT_FACTOR_QR && !is_finite (problem->operands, type))
        for (gint i = 0; i < problem->n_operands; i++)
          fill_with_nan (&problem->operands[i], self->operands[i].type);
      else if (!factor_matrix (call, type, problem))
        return;
    }
}

static GtStorage *
allocate_workspace (GtCall *call, Problem *problem, const GtArray *operands)
{
  GtType type = operands->type;
  gint64 ends[4];
  GtStorage *memory;

  select_matrix (problem, operands, 0);
  FOR_TYPE (type, measure) (problem);

  /* The widest elements come first, so that each array is aligned. */
  ends[0] = (operands->shape[1] + 2 * operands->shape[2]) * GT_MAX_ITEM_SIZE;
  ends[1] = ends[0] + (gint64) problem->lwork * gt_type_size (type);
  ends[2] = ends[1] + (gint64) problem->lrwork * gt_type_size (gt_type_real (type));
  ends[3] = ends[2] + problem->liwork * (gint64) sizeof (gint32);
  memory = gt_cpu_allocate (call, ends[3], FALSE);
  if (memory == NULL)
    return NULL;
  problem->vectors = memory->data;
  problem->work = memory->data + ends[0];
  problem->rwork = memory->data + ends[1];
  problem->iwork = (gpointer) (memory->data + ends[2]);
  return memory;
}

/* Whether the work may take more than some tens of milliseconds, by a rough count of its steps. */
static gboolean
is_long (const Problem *problem, const GtArray *operands)
{
  const gdouble cost = problem->factorization <= GT_FACTOR_CHOLESKY ? 1
                       : problem->factorization == GT_FACTOR_QR     ? 8
                                                                    : 64;
  gdouble depth = (gdouble) MIN (operands->shape[1], operands->shape[2]) + 32;
  gdouble size = 0;

  for (gint i = 0; i < problem->n_operands; i++)
    size = MAX (size, (gdouble) gt_array_size (&operands[i]));
  return size * depth * cost > 0x1p27;
}

gboolean
gt_lapack_factor (GtCall *call, const GtJob *job)
{
  const GtFactorParameters *factoring = job->parameters;
  const GtArray *operands = job->outputs;
  Problem problem = { factoring->factorization, .n_operands = factoring->n_operands };
  g_autoptr (GtStorage) memory = NULL;
  gboolean needs_worker;
  Batch *self;

  if (!gt_lapacke_load (call))
    return FALSE;
  memory = allocate_workspace (call, &problem, operands);
  if (memory == NULL || !gt_lapacke_enter (call))
    return FALSE;
  /* LAPACK can't be interrupted, so long work goes to a thread that a cancelled call can leave. */
  needs_worker = is_long (&problem, operands) && gt_lapacke_can_spare (GT_WORKER_SIZE);

  self = g_atomic_rc_box_new (Batch);
  *self = (Batch){ problem, .memory = g_steal_pointer (&memory) };
  for (gint i = 0; i < problem.n_operands; i++)
    {
      self->operands[i] = operands[i];
      self->operands[i].shape = memcpy (self->shapes[i], operands[i].shape, sizeof self->shapes[i]);
      self->operands[i].strides =
          memcpy (self->strides[i], operands[i].strides, sizeof self->strides[i]);
      gt_storage_ref (operands[i].storage);
    }

  if (gt_run_on_worker (call, needs_worker, factor_batch, self, clear_batch))
    *factoring->culprit = self->culprit;
  g_atomic_rc_box_release_full (self, clear_batch);
  return !call->failed && *factoring->culprit == operands->shape[0];
}
