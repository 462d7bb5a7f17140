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

/* LAPACK's three arrays to work in, of the element type, its real type and integers, with their
 * lengths. Given a length of -1, a routine only writes the one that it wants into the array. */
typedef struct
{
  gpointer work;
  gpointer rwork;
  gint32 *iwork;
  gint32 lwork;
  gint32 lrwork;
  gint32 liwork;
  /* Room for one of the largest elements for each row, and two for each column, of a. */
  gpointer vectors;
} Workspace;

typedef struct
{
  /* Sets the lengths in @workspace that matrices of these shapes need. */
  void (*measure) (GtFactorization factorization,
                   const GtMatrix *operands,
                   gint n_operands,
                   Workspace *workspace);
  /* By factorization. Each returns LAPACK's status: positive where the matrix is at fault. */
  gint32 (*factor[GT_FACTOR_SVD + 1]) (const GtMatrix *operands,
                                       gint n_operands,
                                       const Workspace *workspace);
} Routines;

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

static const Routines *const routines[GT_N_TYPES] = {
  [GT_F32] = &routines_F32,
  [GT_F64] = &routines_F64,
  [GT_C64] = &routines_C64,
  [GT_C128] = &routines_C128,
};

/* It holds its own references to all its memory, since it may outlive a cancelled call. */
typedef struct
{
  GtFactorization factorization;
  gint n_operands;
  GtArray operands[MAX_OPERANDS];
  gint64 shapes[MAX_OPERANDS][3];
  gint64 strides[MAX_OPERANDS][3];
  Workspace workspace;
  GtStorage *memory;
  /* The matrix that failed, or else how many there are. */
  gint64 culprit;
} Batch;

static void
clear_batch (gpointer data)
{
  Batch *self = data;

  for (gint i = 0; i < self->n_operands; i++)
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

static gboolean
factor_matrix (GtCall *call, Batch *self, GtMatrix *matrices)
{
  const Routines *of_type = routines[self->operands->type];
  gboolean has_factored;

  gt_lapacke_begin_routine ();
  /* The caller of a worker may have left by now, and its process have begun to exit. */
  has_factored =
      g_cancellable_is_cancelled (call->cancellable)
          ? gt_check_not_cancelled (call)
          : of_type->factor[self->factorization](matrices, self->n_operands, &self->workspace) == 0;
  gt_lapacke_end_routine ();
  return has_factored;
}

static void
factor_batch (GtCall *call, gpointer data)
{
  Batch *self = data;
  GtType type = self->operands->type;
  GtMatrix matrices[MAX_OPERANDS] = { 0 };

  for (; self->culprit < self->shapes[0][0] && gt_check_not_cancelled (call); self->culprit++)
    {
      for (gint i = 0; i < self->n_operands; i++)
        matrices[i] = gt_matrix_at (&self->operands[i], self->culprit);
      /* LAPACK's iterations may never end on a NaN or an infinity. Elimination looks for itself. */
      if (self->factorization >= GT_FACTOR_QR && !is_finite (matrices, type))
        for (gint i = 0; i < self->n_operands; i++)
          fill_with_nan (&matrices[i], self->operands[i].type);
      else if (!factor_matrix (call, self, matrices))
        return;
    }
}

static GtStorage *
allocate_workspace (GtCall *call,
                    GtFactorization factorization,
                    const GtArray *operands,
                    gint n_operands,
                    Workspace *workspace)
{
  GtType type = operands->type;
  GtMatrix matrices[MAX_OPERANDS] = { 0 };
  gint64 ends[4];
  GtStorage *memory;

  for (gint i = 0; i < n_operands; i++)
    matrices[i] = gt_matrix_at (&operands[i], 0);
  routines[type]->measure (factorization, matrices, n_operands, workspace);

  /* The widest elements come first, so that each array is aligned. */
  ends[0] = (operands->shape[1] + 2 * operands->shape[2]) * GT_MAX_ITEM_SIZE;
  ends[1] = ends[0] + (gint64) workspace->lwork * gt_type_size (type);
  ends[2] = ends[1] + (gint64) workspace->lrwork * gt_type_size (gt_type_real (type));
  ends[3] = ends[2] + workspace->liwork * (gint64) sizeof (gint32);
  memory = gt_cpu_allocate (call, ends[3], FALSE);
  if (memory == NULL)
    return NULL;
  workspace->vectors = memory->data;
  workspace->work = memory->data + ends[0];
  workspace->rwork = memory->data + ends[1];
  workspace->iwork = (gpointer) (memory->data + ends[2]);
  return memory;
}

/* Whether the work may take more than some tens of milliseconds, by a rough count of its steps. */
static gboolean
is_long (GtFactorization factorization, const GtArray *operands, gint n_operands)
{
  const gdouble cost = factorization <= GT_FACTOR_CHOLESKY ? 1
                       : factorization == GT_FACTOR_QR     ? 8
                                                           : 64;
  gdouble depth = (gdouble) MIN (operands->shape[1], operands->shape[2]) + 32;
  gdouble size = 0;

  for (gint i = 0; i < n_operands; i++)
    size = MAX (size, (gdouble) gt_array_size (&operands[i]));
  return size * depth * cost > 0x1p27;
}

gboolean
gt_lapack_factor (GtCall *call,
                  GtFactorization factorization,
                  const GtArray *operands,
                  gint n_operands,
                  gint64 *culprit)
{
  g_autoptr (GtStorage) memory = NULL;
  Workspace workspace = { 0 };
  gboolean needs_worker;
  Batch *self;

  if (!gt_lapacke_load (call))
    return FALSE;
  memory = allocate_workspace (call, factorization, operands, n_operands, &workspace);
  if (memory == NULL || !gt_lapacke_enter (call))
    return FALSE;
  needs_worker =
      is_long (factorization, operands, n_operands) && gt_lapacke_can_spare (GT_WORKER_SIZE);

  self = g_atomic_rc_box_new (Batch);
  *self = (Batch){ factorization, n_operands, .workspace = workspace,
                   .memory = g_steal_pointer (&memory) };
  for (gint i = 0; i < n_operands; i++)
    self->operands[i] =
        (GtArray){ gt_storage_ref (operands[i].storage),
                   operands[i].offset,
                   operands[i].type,
                   3,
                   memcpy (self->shapes[i], operands[i].shape, sizeof self->shapes[i]),
                   memcpy (self->strides[i], operands[i].strides, sizeof self->strides[i]) };

  if (gt_run_on_worker (call, needs_worker, factor_batch, self, clear_batch))
    *culprit = self->culprit;
  g_atomic_rc_box_release_full (self, clear_batch);
  return !call->failed && *culprit == operands->shape[0];
}
