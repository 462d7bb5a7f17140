/* Factorizations by LAPACK, which uses its own threads for a large matrix, as the user has set. A batch of
 * small matrices is shared out in the pool instead. */

#include "backends/cpu/linalg/lapack.h"

#include "backends/cpu/dispatch.h"
#include "backends/cpu/linalg/elimination.h"
#include "backends/cpu/linalg/kernels/factor.h"
#include "backends/cpu/linalg/lapacke.h"
#include "backends/cpu/linalg/matrix.h"
#include "backends/cpu/linalg/modular.h"
#include "backends/cpu/matmul/kernels/matmul.h"
#include "backends/cpu/storage.h"
#include "runtime/pool.h"
#include "runtime/worker.h"

#include <float.h>
#include <gio/gio.h>
#include <string.h>
#include <tensor-glib/gtensor-runtime.h>

#define MAX_OPERANDS 4
#define CACHED_SIZE ((gsize) 4 << 20)
/* A BLAS keeps real matrices up to this side to one thread. It has only so many buffers for its callers. */
#define SHARED_SIDE 64
#define MAX_CALLERS 16
/* Up to here, Cholesky goes faster a column at a time than in LAPACK's blocks. */
#define UNBLOCKED_SIDE 160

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
  /* Room for one of the largest elements for each row of the matrix, and three for each column. */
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
    if (!isfinite (is_single ? ((gfloat *) matrix->data)[i] : ((gdouble *) matrix->data)[i]))
      return FALSE;
  return TRUE;
}

static void
fill_with_nan (const GtMatrix *matrix, GtType type)
{
  for (gsize i = 0; i < gt_matrix_size (matrix); i++)
    gt_scalar_store (&GT_COMPLEX128 (NAN, NAN), type,
                     (gchar *) matrix->data + i * gt_type_size (type));
}

static gboolean
fits_cache (const GtMatrix *matrix, GtType type)
{
  return gt_matrix_size (matrix) * gt_type_size (type) <= CACHED_SIZE;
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
  GtStorage *wanted;
  /* The first matrix that failed, or else how many there are. */
  _Atomic gint64 culprit;
} Batch;

static void
clear_batch (gpointer data)
{
  Batch *self = data;

  for (gint i = 0; i < self->problem.n_operands; i++)
    gt_storage_unref (self->operands[i].storage);
  gt_storage_unref (self->memory);
  g_clear_pointer (&self->wanted, gt_storage_unref);
  gt_lapacke_leave ();
}

static void
select_matrix (Problem *problem, const GtArray *operands, gint64 index)
{
  for (gint i = 0; i < problem->n_operands; i++)
    problem->operands[i] = gt_matrix_at (&operands[i], index);
}

/* Gives FALSE if the matrix is at fault, or @cancellable, which may be NULL, is cancelled. */
static gboolean
factor_matrix (const Batch *self, Problem *problem, gint64 index, GCancellable *cancellable)
{
  GtType type = self->operands->type;
  gboolean has_factored;

  if (self->wanted != NULL && self->wanted->data[index] == 0)
    return TRUE;
  select_matrix (problem, self->operands, index);
  /* LAPACK's iterations may never end on a NaN or an infinity. Elimination checks for itself. */
  if (problem->factorization >= GT_FACTOR_QR && !is_finite (problem->operands, type))
    {
      for (gint i = 0; i < problem->n_operands; i++)
        fill_with_nan (&problem->operands[i], self->operands[i].type);
      return TRUE;
    }
  gt_lapacke_begin_routine ();
  /* The caller of a worker may have left by now, and its process have begun to exit. */
  if (g_cancellable_is_cancelled (cancellable))
    has_factored = FALSE;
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

  for (gint64 i = 0; i < self->culprit && gt_check_not_cancelled (call); i++)
    if (!factor_matrix (self, &self->problem, i, call->cancellable)
        && gt_check_not_cancelled (call))
      self->culprit = i;
}

/* Gives the size of the workspace. Unless @room is NULL, lays the workspace out there. */
static gint64
lay_out_workspace (Problem *problem, GtType type, gchar *room)
{
  const GtMatrix *a = problem->operands;
  gint64 ends[4];

  /* The widest elements come first, so that each array is aligned. */
  ends[0] = gt_round_up ((a->n_rows + (gint64) 3 * a->n_columns) * GT_MAX_ITEM_SIZE, GT_CACHE_LINE);
  ends[1] = ends[0] + (gint64) problem->lwork * gt_type_size (type);
  ends[2] = ends[1] + (gint64) problem->lrwork * gt_type_size (gt_type_real (type));
  ends[3] = ends[2] + problem->liwork * (gint64) sizeof (gint32);
  if (room != NULL)
    {
      problem->vectors = room;
      problem->work = room + ends[0];
      problem->rwork = room + ends[1];
      problem->iwork = (gpointer) (room + ends[2]);
    }
  return ends[3];
}

static void
factor_range (gint64 begin, gint64 end, gpointer data)
{
  Batch *self = data;
  Problem problem = self->problem;

  lay_out_workspace (&problem, self->operands->type, gt_cpu_scratch ());
  for (gint64 i = begin; i < MIN (end, self->culprit) && !gt_parallel_is_stopping (); i++)
    if (!factor_matrix (self, &problem, i, NULL))
      gt_blame_matrix (&self->culprit, i);
}

/* Gives FALSE, having done nothing, if the batch doesn't suit the pool. */
static gboolean
try_sharing (GtCall *call, Batch *self)
{
  const gint64 *shape = self->shapes[0];
  gint64 grain = MAX (gt_divide_up (shape[0], MAX_CALLERS), gt_grain (32 * shape[1] * shape[2]));
  guint n_helpers = MIN (gtensor_get_n_threads (), gt_divide_up (shape[0], grain)) - 1;

  if (n_helpers == 0 || gt_type_is (self->operands->type, GT_COMPLEX)
      || MAX (shape[1], shape[2]) > SHARED_SIDE
      || lay_out_workspace (&self->problem, self->operands->type, NULL) > GT_SCRATCH_SIZE
      /* Each helper is counted twice, since the pool may yet have to start it. */
      || !gt_lapacke_admit (2 * n_helpers))
    return FALSE;
  gt_parallel_for (call, shape[0], grain, factor_range, self);
  for (guint i = 0; i < 2 * n_helpers; i++)
    gt_lapacke_leave ();
  return TRUE;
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
gt_lapack_factor (GtCall *call, const GtJob *job, GtStorage *wanted)
{
  const GtFactorParameters *factoring = job->parameters;
  const GtArray *operands = job->outputs;
  Problem problem = { factoring->factorization, .n_operands = factoring->n_operands };
  g_autoptr (GtStorage) memory = NULL;
  gboolean needs_worker;
  Batch *self;

  if (!gt_lapacke_load (call))
    return FALSE;
  select_matrix (&problem, operands, 0);
  FOR_TYPE (operands->type, measure) (&problem);
  memory = gt_cpu_allocate (call, lay_out_workspace (&problem, operands->type, NULL), FALSE);
  if (memory == NULL || !gt_lapacke_enter (call))
    return FALSE;
  lay_out_workspace (&problem, operands->type, memory->data);
  /* LAPACK can't be interrupted, so long work goes to a thread that a cancelled call can leave. */
  needs_worker = is_long (&problem, operands) && gt_lapacke_can_spare (GT_WORKER_SIZE);

  self = g_atomic_rc_box_new (Batch);
  *self = (Batch){ problem, .memory = g_steal_pointer (&memory), .wanted = wanted,
                   .culprit = operands->shape[0] };
  if (wanted != NULL)
    gt_storage_ref (wanted);
  for (gint i = 0; i < problem.n_operands; i++)
    {
      self->operands[i] = operands[i];
      self->operands[i].shape = memcpy (self->shapes[i], operands[i].shape, sizeof self->shapes[i]);
      self->operands[i].strides =
          memcpy (self->strides[i], operands[i].strides, sizeof self->strides[i]);
      gt_storage_ref (operands[i].storage);
    }

  if (try_sharing (call, self)
      || gt_run_on_worker (call, needs_worker, factor_batch, self, clear_batch))
    *factoring->culprit = self->culprit;
  g_atomic_rc_box_release_full (self, clear_batch);
  return !call->failed && *factoring->culprit == operands->shape[0];
}
