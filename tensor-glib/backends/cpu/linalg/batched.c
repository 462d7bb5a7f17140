/* Cholesky, QR, symmetric eigenvalues and the SVD for a batch of small real matrices.
 *
 * For so little arithmetic, a call to LAPACK is mostly overhead. Here a group of matrices, one for each
 * lane of a SIMD vector, is copied so that each vector has the same element of all of them, and a kernel
 * factors them together. It gives up on any matrix that would need special care, such as one with NaN,
 * with extreme magnitudes, or with a Cholesky pivot near 0. Those are left for LAPACK. */

#include "backends/cpu/linalg/batched.h"

#include "backends/cpu/conv/kernels/blocked.h"
#include "backends/cpu/dispatch.h"
#include "backends/cpu/linalg/kernels/factor.h"
#include "backends/cpu/linalg/lapack.h"
#include "backends/cpu/storage.h"
#include "runtime/pool.h"

#include <string.h>

#define MAX_OPERANDS 4
#define MIN_BATCH 8
/* The scratch memory has an area for each operand, and one for matrices that are left for LAPACK. */
#define AREA_SIZE (((gint64) GT_MAX_LANE_SIDE * GT_MAX_LANE_SIDE + 9) * GT_CACHE_LINE)

typedef struct
{
  const GtArray *operands;
  gint n_operands;
  GtLaneKernel kernel;
  const GtBlockedKernels *copiers;
  /* Whether the first operand is a result too. */
  gboolean keeps_first;
  /* A byte for each matrix. */
  guint8 *is_left;
} Batch;

static GtLaneKernel
find_kernel (GtType type, GtFactorization factorization)
{
  const GtFactorizer *kernels = gt_cpu_kernels ()->linalg.factorizers[type];

  return kernels == NULL                       ? NULL
         : factorization == GT_FACTOR_CHOLESKY ? kernels->cholesky_in_lanes
         : factorization == GT_FACTOR_QR       ? kernels->qr_in_lanes
         : factorization == GT_FACTOR_EIGH     ? kernels->eigh_in_lanes
         : factorization == GT_FACTOR_SVD      ? kernels->svd_in_lanes
                                               : NULL;
}

static GtPlanes
find_group (const GtArray *operand, gint64 first, gint64 n)
{
  return (GtPlanes){ { gt_array_data (operand) + first * operand->strides[0], operand->strides[0],
                       operand->strides[1] },
                     n,
                     operand->shape[1] * operand->shape[2],
                     NULL };
}

/* Stores the first operand, but for the matrices that are @left, which LAPACK needs as they were. */
static void
store_first_operand (const Batch *self, const GtPlanes *group, guint32 left)
{
  gchar *saved = gt_cpu_scratch () + MAX_OPERANDS * AREA_SIZE;
  gint64 size = group->grid.row_stride;

  if (left != 0)
    memcpy (saved, group->grid.data, group->n_channels * size);
  self->copiers->separate (gt_cpu_scratch (), group);
  for (gint64 i = 0; i < group->n_channels && left != 0; i++)
    if (left >> i & 1)
      memcpy (group->grid.data + i * size, saved + i * size, size);
}

static void
factor_groups (gint64 begin, gint64 end, gpointer data)
{
  const Batch *self = data;
  gint64 width = self->copiers->width;
  GtColumns lanes[MAX_OPERANDS] = { 0 };

  for (gint k = 0; k < self->n_operands; k++)
    lanes[k] = (GtColumns){ gt_cpu_scratch () + k * AREA_SIZE, self->operands[k].shape[1],
                            self->operands[k].shape[2], self->operands[k].shape[1] };
  for (gint64 first = begin * width; first < end * width; first += width)
    {
      gint64 n = MIN (width, self->operands->shape[0] - first);
      GtPlanes group = find_group (self->operands, first, n);
      guint32 left;

      self->copiers->interleave (lanes->data, &group);
      left = self->kernel (lanes);
      for (gint64 i = 0; i < n; i++)
        self->is_left[first + i] = left >> i & 1;
      if (self->keeps_first)
        store_first_operand (self, &group, left);
      for (gint k = 1; k < self->n_operands; k++)
        {
          group = find_group (&self->operands[k], first, n);
          self->copiers->separate (lanes[k].data, &group);
        }
    }
}

gboolean
gt_batched_accept (const GtJob *job)
{
  const GtFactorParameters *factoring = job->parameters;
  const gint64 *shape = job->outputs->shape;
  gboolean rotates = factoring->factorization >= GT_FACTOR_EIGH;
  gint64 width;

  if (find_kernel (job->outputs->type, factoring->factorization) == NULL
      || MAX (shape[1], shape[2]) > GT_MAX_LANE_SIDE
      || (factoring->factorization == GT_FACTOR_SVD && shape[1] < shape[2]))
    return FALSE;
  /* Rotations take several times the arithmetic of LAPACK's methods, which larger matrices can make up
   * for only with more lanes. */
  width = gt_cpu_kernels ()->conv.blocked[job->outputs->type]->width;
  return shape[0] >= MIN_BATCH && (!rotates || shape[2] <= 8 + 3 * MIN (width, shape[0]) / 2);
}

gboolean
gt_batched_factor (GtCall *call, const GtJob *job)
{
  const GtFactorParameters *factoring = job->parameters;
  const GtArray *a = job->outputs;
  g_autoptr (GtStorage) flags = gt_cpu_allocate (call, a->shape[0], FALSE);
  Batch self = { .operands = job->outputs,
                 .n_operands = factoring->n_operands,
                 .kernel = find_kernel (a->type, factoring->factorization),
                 .copiers = gt_cpu_kernels ()->conv.blocked[a->type],
                 .keeps_first = factoring->factorization <= GT_FACTOR_QR };

  if (flags == NULL)
    return FALSE;
  self.is_left = (guint8 *) flags->data;
  if (!gt_parallel_for (
          call, gt_divide_up (a->shape[0], self.copiers->width),
          gt_grain (a->strides[0] * self.copiers->width * (self.keeps_first ? 4 : 64)),
          factor_groups, &self))
    return FALSE;
  return memchr (self.is_left, 1, a->shape[0]) == NULL || gt_lapack_factor (call, job, flags);
}
