/* The job "window": chooses a method of convolution or pooling, and gives it operands that it can read.
 *
 * With enough channels, SIMD vectors run across those (blocked.h). Otherwise they run along the rows
 * (strips.c). Strides affect the choice only between methods that give the same bits. */

#include "backends/cpu/backend.h"
#include "backends/cpu/conv/blocked.h"
#include "backends/cpu/conv/strips.h"
#include "backends/cpu/pack.h"

/* So many fill nearly all the lanes of their vectors. */
#define MANY_PIXELS 128

/* An array of the job, with room for another shape and other strides. */
typedef struct
{
  GtArray array;
  gint64 shape[4];
  gint64 strides[4];
} Operand;

static const GtArray *
adopt (Operand *self, const GtArray *array)
{
  self->array = *array;
  self->array.shape = self->shape;
  self->array.strides = self->strides;
  for (gint axis = 3; axis >= 0; axis--)
    {
      self->shape[axis] = array->shape[axis];
      self->strides[axis] = array->strides[axis];
    }
  /* An axis of length 1 gets the stride that lets pixels follow one another. */
  if (self->shape[3] == 1)
    self->strides[3] = self->shape[2] > 1 ? self->strides[2] : gt_type_size (array->type);
  if (self->shape[2] == 1)
    self->strides[2] = self->shape[3] * self->strides[3];
  return &self->array;
}

/* Whether vectors can be loaded along the rows, or across the channels. */
static gboolean
suits_blocks (const GtArray *array)
{
  gint64 size = gt_type_size (array->type);

  return gt_array_is_aligned (array)
         && (array->strides[3] == size
             || (array->strides[1] == size && array->shape[1] >= GT_MANY_CHANNELS));
}

/* In pooling, the channels of a whole batch may share vectors, if they follow one another evenly. */
static void
merge_batch_into_channels (Operand *operands, gint n_operands)
{
  for (gint i = 0; i < n_operands; i++)
    if (operands[i].shape[1] > 1
        && operands[i].strides[0] != operands[i].shape[1] * operands[i].strides[1])
      return;
  for (gint i = 0; i < n_operands; i++)
    {
      operands[i].strides[1] = operands[i].strides[operands[i].shape[1] > 1];
      operands[i].shape[1] *= operands[i].shape[0];
      operands[i].shape[0] = 1;
    }
}

static gboolean
run_strips (GtCall *call, GtWindowParameters *job, Operand *operands)
{
  g_autoptr (GtStorage) images = NULL;
  g_autoptr (GtStorage) output = NULL;
  gint64 strides[2][4];

  /* NOLINTBEGIN(clang-analyzer-deadcode.DeadStores): they are kept to be freed. */
  images = gt_cpu_pack (call, &operands[0].array, job->images->type, strides[0]);
  if (job->kind == GT_WINDOW_WEIGHT_GRADIENT)
    output = gt_cpu_pack (call, &operands[1].array, job->output->type, strides[1]);
  /* NOLINTEND(clang-analyzer-deadcode.DeadStores) */
  return !call->failed && gt_strips_run (call, job);
}

static gboolean
run_blocked (GtCall *call, GtWindowParameters *job, Operand *operands, gboolean is_dense)
{
  GtStorage *copies[2] = { NULL };

  for (gint i = 0; i < 2; i++)
    {
      gboolean is_read = i == job->is_transposed || job->kind == GT_WINDOW_WEIGHT_GRADIENT;
      GtArray packed = operands[i].array;
      gint64 strides[4];

      if (!is_read || suits_blocks (&packed))
        continue;
      copies[i] = gt_cpu_pack (call, &packed, packed.type, strides);
      adopt (&operands[i], &packed);
    }
  if (job->weight == NULL)
    merge_batch_into_channels (operands, job->extra != NULL ? 3 : 2);
  if (!call->failed)
    (is_dense                 ? gt_blocked_dense_run
     : gt_planar_accept (job) ? gt_planar_run
                              : gt_blocked_lanes_run) (call, job);
  for (gint i = 0; i < 2; i++)
    g_clear_pointer (&copies[i], gt_storage_unref);
  return !call->failed;
}

/* Where sums are short and the rows need little staging, transposing the output would be much of the
 * work. The methods then add the same terms in the same order, so strides may choose between them. */
static gboolean
prefers_strips (const GtWindowParameters *job)
{
  const gint64 *shape = job->output->shape;

  return gt_array_is_row_major (job->images) && gt_array_is_row_major (job->output)
         && shape[2] * shape[3] >= MANY_PIXELS
         && (job->axes[0].size * job->axes[1].size == 1 || job->images->shape[1] < GT_MANY_CHANNELS)
         && gt_strips_sum_at_once (job) && gt_blocked_dense_sums_at_once (job);
}

gboolean
gt_cpu_window (GtCall *call, const GtJob *job)
{
  GtWindowParameters parameters = *(const GtWindowParameters *) job->parameters;
  Operand operands[3];

  parameters.images = adopt (&operands[0], parameters.images);
  parameters.output = adopt (&operands[1], parameters.output);
  if (parameters.kind == GT_WINDOW_MAX_POOL && parameters.extra != NULL)
    parameters.extra = adopt (&operands[2], parameters.extra);
  if (gt_blocked_lanes_accept (&parameters))
    return run_blocked (call, &parameters, operands, FALSE);
  if (gt_blocked_dense_accept (&parameters) && !prefers_strips (&parameters))
    return run_blocked (call, &parameters, operands, TRUE);
  return gt_strips_accept (&parameters) && run_strips (call, &parameters, operands);
}
