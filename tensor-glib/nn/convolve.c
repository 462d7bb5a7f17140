/* Convolution ties together images, weight and output. Each can be computed from the other two, and
 * those three functions are one another's derivatives, so one rule serves to any order.
 *
 * Where a device has no kernel for it, windows are copied to the columns of a matrix product. */

#include "nn/convolve.h"

#include "core/record.h"
#include "ops/data/allocate.h"
#include "ops/data/copy.h"
#include "ops/elementwise/apply.h"
#include "ops/products/matmul.h"
#include "ops/reduce/reduce.h"
#include "ops/views/reshape.h"
#include "ops/views/views.h"

/* The gradient of small weight is summed in parts, which threads can share. */
#define MAX_PARTS 32
#define PARTS_SIZE ((gint64) 1 << 18)

#define WIDE_PATCH 8

typedef enum
{
  IMAGES,
  WEIGHT,
  OUTPUT,
  BIAS,
  N_ROLES
} Role;

typedef struct
{
  GtWindowAxis axes[2];
  gint64 n_groups;
  GtType type;
  /* The one that is computed. */
  Role role;
} Convolution;

#define RESHAPE(call, tensor, ...)                                                                 \
  reshape (call, tensor, (const gint64[]){ __VA_ARGS__ },                                          \
           G_N_ELEMENTS (((const gint64[]){ __VA_ARGS__ })))

static GTensor *
reshape (GtCall *call, GTensor *self, const gint64 *shape, gsize rank)
{
  GtLayout layout;

  return gt_layout_init_shape (call, &layout, shape, rank) ? gt_reshape (call, self, &layout)
                                                           : NULL;
}

/* A block of the output, with all their channels, whose windows are copied at once. The copy holds a
 * pixel once for each window over it, so with large windows a chunk is only part of one image. */
typedef struct
{
  /* Each is by axis of the output. A length is less than the step only at the end of its axis. */
  gint64 steps[4];
  gint64 starts[4];
  gint64 lengths[4];
} Chunk;

/* @output isn't empty. */
static Chunk
first_chunk (const Convolution *self, GTensor *images, GTensor *output)
{
  const gint64 *shape = output->array.shape;
  /* The temporary elements for one step along an axis, starting with those for one place. */
  gdouble n_elements =
      (gdouble) images->array.shape[1] * (gdouble) (self->axes[0].size * self->axes[1].size)
      + (gdouble) shape[1];
  Chunk chunk = { .steps[1] = shape[1], .lengths[1] = shape[1] };

  for (gint axis = 3; axis >= 0; axis--)
    if (axis != 1)
      {
        chunk.lengths[axis] = chunk.steps[axis] = MIN (gt_chunk_length (n_elements), shape[axis]);
        n_elements *= (gdouble) shape[axis];
      }
  return chunk;
}

/* Moves on in row-major order. FALSE after the last chunk. */
static gboolean
advance_chunk (Chunk *self, GTensor *output)
{
  for (gint axis = 3; axis >= 0; axis--)
    {
      gint64 next = self->starts[axis] + self->steps[axis];

      self->starts[axis] = next < output->array.shape[axis] ? next : 0;
      self->lengths[axis] = MIN (self->steps[axis], output->array.shape[axis] - self->starts[axis]);
      if (self->starts[axis] > 0)
        return TRUE;
    }
  return FALSE;
}

/* A view of shape [channels, images, rows, columns]. */
static GTensor *
take_chunk (GtCall *call, GTensor *output, const Chunk *chunk)
{
  g_autoptr (GTensor) block = NULL;
  GtLayout layout;

  gt_layout_init_tensor (&layout, output, 0);
  for (gint axis = 0; axis < 4; axis++)
    gt_layout_slice (&layout, axis, chunk->starts[axis], chunk->lengths[axis], 1);
  block = gt_tensor_view (output, &layout);
  return gt_permute (call, block, (const gint[]){ 1, 0, 2, 3 });
}

/* Wide windows that share no pixels are best copied whole, to the rows of a matrix product. */
static gboolean
takes_patches (const Convolution *self, const gint64 *images_shape, GTensor *output)
{
  return self->n_groups == 1 && self->axes[1].size >= WIDE_PATCH
         && gt_windows_are_apart (self->axes, images_shape, output->array.shape);
}

/* Has shape [groups, taps, places], for the places of @chunk. */
static GTensor *
im2col (GtCall *call, const Convolution *self, GTensor *images, GTensor *output, const Chunk *chunk)
{
  g_autoptr (GTensor) windows = gt_slice (call, images, 0, chunk->starts[0], chunk->lengths[0], 1);
  GtWindowAxis axes[2] = { self->axes[0], self->axes[1] };

  /* Less padding moves the first window to the chunk's corner. */
  for (gint i = 0; i < 2; i++)
    axes[i].padding -= chunk->starts[2 + i] * axes[i].stride;
  gt_replace (&windows, gt_view_windows (call, windows, axes, chunk->lengths, 0));
  if (windows != NULL && takes_patches (self, images->array.shape, output))
    {
      gt_replace (&windows, gt_permute (call, windows, (const gint[]){ 0, 4, 5, 1, 2, 3 }));
      gt_replace (&windows,
                  RESHAPE (call, windows, 1, chunk->lengths[0] * gt_product (chunk->lengths + 2, 2),
                           images->array.shape[1] * self->axes[0].size * self->axes[1].size));
      return gt_swap_last_axes (call, windows);
    }
  gt_replace (&windows, gt_permute (call, windows, (const gint[]){ 1, 2, 3, 0, 4, 5 }));
  return windows != NULL ? RESHAPE (call, windows, self->n_groups,
                                    gt_product (windows->array.shape, 3) / self->n_groups,
                                    gt_product (windows->array.shape + 3, 3))
                         : NULL;
}

/* Fills @output, which may be a view. The other operands are packed. */
static void
convolve_into (GtCall *call,
               const Convolution *self,
               GTensor *images,
               GTensor *weight,
               GTensor *bias,
               GTensor *output)
{
  g_autoptr (GTensor) rows = NULL;
  g_autoptr (GTensor) column = NULL;
  const gint64 *shape;
  Chunk chunk;

  if (call->failed || gt_array_size (&output->array) == 0
      || (!takes_patches (self, images->array.shape, output)
          && gt_try_window_kernel (call, output,
                                   &(GtWindowParameters){ GT_WINDOW_CONVOLVE,
                                                          { self->axes[0], self->axes[1] },
                                                          self->n_groups,
                                                          &images->array,
                                                          &output->array,
                                                          &weight->array,
                                                          bias != NULL ? &bias->array : NULL })))
    return;
  shape = output->array.shape;
  chunk = first_chunk (self, images, output);
  rows = RESHAPE (call, weight, self->n_groups, shape[1] / self->n_groups,
                  gt_array_size (&weight->array) / shape[1]);
  column = bias != NULL ? gt_append_axes (call, bias, 3) : NULL;
  do
    {
      g_autoptr (GTensor) target = take_chunk (call, output, &chunk);
      g_autoptr (GTensor) product = im2col (call, self, images, output, &chunk);

      gt_replace (&product, gt_matmul (call, rows, product, self->type));
      gt_replace (&product, RESHAPE (call, product, shape[1], chunk.lengths[0], chunk.lengths[2],
                                     chunk.lengths[3]));
      if (bias != NULL)
        gt_replace (&product, gt_binary (call, GT_OP_add, product, column));
      gt_assign (call, target, product);
    }
  while (!call->failed && advance_chunk (&chunk, output));
}

static GTensor *
correlate_by_kernel (
    GtCall *call, const Convolution *self, GTensor *images, GTensor *output, const gint64 *shape)
{
  gint64 size = gt_product (shape, 4);
  gint64 n_parts = CLAMP (MIN (PARTS_SIZE / size, gt_array_size (&output->array) / shape[0] / 512),
                          1, MAX_PARTS);
  g_autoptr (GTensor) parts =
      gt_allocate_images (call, images, self->type,
                          (const gint64[]){ n_parts, shape[0], shape[1], shape[2] * shape[3] });

  if (parts == NULL
      || !gt_try_window_kernel (call, parts,
                                &(GtWindowParameters){ GT_WINDOW_WEIGHT_GRADIENT,
                                                       { self->axes[0], self->axes[1] },
                                                       self->n_groups,
                                                       &images->array,
                                                       &output->array,
                                                       &parts->array,
                                                       NULL }))
    return NULL;
  return n_parts > 1 ? gt_reduce (call, GT_REDUCE_SUM, parts, GT_AXIS (0), FALSE)
                     : g_steal_pointer (&parts);
}

static GTensor *
correlate_by_products (GtCall *call, const Convolution *self, GTensor *images, GTensor *output)
{
  const gint64 *shape = output->array.shape;
  Chunk chunk = first_chunk (self, images, output);
  GTensor *total = NULL;

  do
    {
      g_autoptr (GTensor) rows = take_chunk (call, output, &chunk);
      g_autoptr (GTensor) product = im2col (call, self, images, output, &chunk);

      gt_replace (&rows, RESHAPE (call, rows, self->n_groups, shape[1] / self->n_groups,
                                  chunk.lengths[0] * chunk.lengths[2] * chunk.lengths[3]));
      gt_replace (&product, gt_swap_last_axes (call, product));
      gt_replace (&product, gt_matmul (call, rows, product, self->type));
      gt_replace (&total, total != NULL ? gt_binary (call, GT_OP_add, total, product)
                                        : g_steal_pointer (&product));
    }
  while (!call->failed && advance_chunk (&chunk, output));
  return total;
}

static GTensor *
find_filters (
    GtCall *call, const Convolution *self, GTensor *images, GTensor *output, const gint64 *shape)
{
  g_autoptr (GTensor) weight = takes_patches (self, images->array.shape, output)
                                   ? NULL
                                   : correlate_by_kernel (call, self, images, output, shape);

  if (weight == NULL)
    weight = correlate_by_products (call, self, images, output);
  return reshape (call, weight, shape, 4);
}

/* The pixels from @phase on, in steps of the stride, are all read by the same taps. Running those
 * backwards over the output, with a stride of 1, thus gives their gradient. This narrows the layouts of
 * the pixels and the taps along @axis, and gives that slide. Its size is 0 if there are no taps. */
static GtWindowAxis
reverse_phase (
    const GtWindowAxis *window_axis, gint64 phase, gint axis, GtLayout *pixels, GtLayout *taps)
{
  GtWindowAxis reversed = { .stride = 1 };
  gint64 period = gt_window_period (window_axis, &reversed.dilation);
  gint64 last = window_axis->size - 1;

  gt_layout_slice (pixels, 2 + axis, phase,
                   (pixels->shape[2 + axis] - phase - 1) / window_axis->stride + 1,
                   window_axis->stride);
  while (last >= 0
         && (last * window_axis->dilation - window_axis->padding - phase) % window_axis->stride
                != 0)
    last--;
  if (last < 0)
    return reversed;
  reversed.size = last / period + 1;
  reversed.padding =
      (last * window_axis->dilation - window_axis->padding - phase) / window_axis->stride;
  gt_layout_slice (taps, 3 + axis, last, reversed.size, -period);
  return reversed;
}

static GTensor *
find_images (
    GtCall *call, const Convolution *self, GTensor *weight, GTensor *output, const gint64 *shape)
{
  const gint64 *lengths = weight->array.shape;
  g_autoptr (GTensor) turned = RESHAPE (call, weight, self->n_groups, lengths[0] / self->n_groups,
                                        lengths[1], lengths[2], lengths[3]);
  GTensor *images = gt_allocate_images (call, output, self->type, shape);

  gt_replace (&turned, gt_permute (call, turned, (const gint[]){ 0, 2, 1, 3, 4 }));
  for (gint64 row = 0; row < MIN (self->axes[0].stride, shape[2]) && !call->failed; row++)
    for (gint64 column = 0; column < MIN (self->axes[1].stride, shape[3]) && !call->failed;
         column++)
      {
        g_autoptr (GTensor) part = NULL;
        g_autoptr (GTensor) used = NULL;
        Convolution reversed = *self;
        GtLayout pixels, taps;

        gt_layout_init_tensor (&pixels, images, 0);
        gt_layout_init_tensor (&taps, turned, 0);
        reversed.axes[0] = reverse_phase (&self->axes[0], row, 0, &pixels, &taps);
        reversed.axes[1] = reverse_phase (&self->axes[1], column, 1, &pixels, &taps);
        part = gt_tensor_view (images, &pixels);
        if (reversed.axes[0].size == 0 || reversed.axes[1].size == 0)
          {
            gt_fill (call, part, &GT_INT64 (0));
            continue;
          }
        used = gt_tensor_view (turned, &taps);
        gt_replace (&used, gt_as_packed (call, used, self->type));
        convolve_into (call, &reversed, output, used, NULL, part);
      }
  return gt_finish (call, images);
}

/* Where windows are apart, a pixel has one place at most, so its gradient is one sum over the output. */
static GTensor *
find_patches (
    GtCall *call, const Convolution *self, GTensor *weight, GTensor *output, const gint64 *shape)
{
  const gint64 *weight_shape = weight->array.shape;
  const gint64 *output_shape = output->array.shape;
  GTensor *images = gt_allocate_images (call, output, self->type, shape);
  g_autoptr (GTensor) windows = gt_view_windows (call, images, self->axes, output_shape, 0);
  g_autoptr (GTensor) rows =
      RESHAPE (call, weight, weight_shape[0], gt_product (weight_shape + 1, 3));
  g_autoptr (GTensor) patches =
      RESHAPE (call, output, output_shape[0], output_shape[1], output_shape[2] * output_shape[3]);

  gt_replace (&patches, gt_swap_last_axes (call, patches));
  gt_replace (&patches, gt_matmul (call, patches, rows, self->type));
  gt_replace (&patches, RESHAPE (call, patches, output_shape[0], output_shape[2], output_shape[3],
                                 weight_shape[1], weight_shape[2], weight_shape[3]));
  gt_replace (&patches, gt_permute (call, patches, (const gint[]){ 0, 3, 4, 5, 1, 2 }));
  if (windows != NULL && gt_array_size (&windows->array) < gt_product (shape, 4))
    gt_fill (call, images, &GT_INT64 (0));
  gt_assign (call, windows, patches);
  return gt_finish (call, images);
}

static GTensor *
compute (GtCall *call, const Convolution *self, GTensor *const *operands, const gint64 *shape)
{
  GTensor *packed[N_ROLES] = { NULL };
  gboolean has_no_terms = gt_product (shape, 4) == 0;
  GTensor *result = NULL;

  for (Role role = 0; role < N_ROLES; role++)
    if (operands[role] != NULL)
      {
        packed[role] = gt_as_packed (call, operands[role], self->type);
        has_no_terms |= gt_array_size (&operands[role]->array) == 0;
      }
  if (self->role == OUTPUT || has_no_terms)
    result = gt_allocate_images (call, packed[self->role == OUTPUT ? IMAGES : OUTPUT], self->type,
                                 shape);

  if (self->role == OUTPUT)
    convolve_into (call, self, packed[IMAGES], packed[WEIGHT], packed[BIAS], result);
  else if (has_no_terms || call->failed)
    gt_fill (call, result, &GT_INT64 (0));
  else if (self->role == IMAGES && takes_patches (self, shape, packed[OUTPUT]))
    result = find_patches (call, self, packed[WEIGHT], packed[OUTPUT], shape);
  else if (self->role == IMAGES)
    result = find_images (call, self, packed[WEIGHT], packed[OUTPUT], shape);
  else
    result = find_filters (call, self, packed[IMAGES], packed[OUTPUT], shape);
  for (Role role = 0; role < N_ROLES; role++)
    g_clear_object (&packed[role]);
  return gt_finish (call, result);
}

static void backward_filter (const GtBackward *step);

static const GtRule filter_rule = { backward_filter, FALSE };

static GTensor *
compute_and_record (GtCall *call,
                    const Convolution *self,
                    GTensor *const *operands,
                    const gint64 *shape)
{
  GTensor *result = GT_UNRECORDED (compute (call, self, operands, shape));
  GtRecord *record = gt_record (call, &filter_rule, operands, N_ROLES, &result, 1);

  gt_record_copy_data (record, self, sizeof *self);
  for (Role role = 0; role < BIAS; role++)
    gt_record_save (record, gt_is_tracked (operands[(role + 1) % BIAS])
                                    || gt_is_tracked (operands[(role + 2) % BIAS])
                                ? operands[role]
                                : NULL);
  return result;
}

static void
backward_filter (const GtBackward *step)
{
  const Convolution *self = step->record->data;

  for (Role role = 0; role < BIAS; role++)
    if (step->wanted[role])
      {
        GTensor *operands[N_ROLES] = { step->saved[IMAGES], step->saved[WEIGHT],
                                       step->saved[OUTPUT] };
        Convolution other = *self;

        other.role = role;
        operands[role] = NULL;
        operands[self->role] = step->gradients[0];
        step->results[role] = compute_and_record (step->call, &other, operands,
                                                  gt_record_input (step->record, role)->shape);
      }
  if (step->wanted[BIAS])
    step->results[BIAS] = gt_reduce (step->call, GT_REDUCE_SUM, step->gradients[0],
                                     GT_FIRST_AXES (4) & ~GT_AXIS (1), FALSE);
}

GTensor *
gt_convolve (GtCall *call, const GtWindow *window, GTensor *images, GTensor *weight, GTensor *bias)
{
  Convolution self = { { window->axes[0], window->axes[1] }, window->n_groups, GT_F32, OUTPUT };
  GtLayout layout;

  if (call->failed)
    return NULL;
  self.type = gt_type_arithmetic (
      gt_result_type ((GTensor *[]){ images, weight, bias }, bias != NULL ? 3 : 2));
  if (!gt_layout_init_shape (call, &layout, window->shape, 4)
      || !gt_check_size (call, &layout, self.type))
    return NULL;
  return compute_and_record (call, &self, (GTensor *[N_ROLES]){ images, weight, NULL, bias },
                             window->shape);
}
