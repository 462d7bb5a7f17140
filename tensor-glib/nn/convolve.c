/* The arithmetic of convolution, and its gradients.
 *
 * A convolution ties together three tensors: images, a weight and an output. The forward pass computes
 * the output from the other two. Given the output's gradient in the output's place, two more functions
 * compute the gradient of the images or of the weight, again from the other two. These three functions
 * are one another's derivatives, so one rule serves for gradients of any order.
 *
 * Each is offered to the back end as the job "window". If that declines, the windows are copied to the
 * columns of a matrix, which is known as im2col, and a matrix product does the work. */

#include "nn/convolve.h"

#include "ops/data/copy.h"
#include "ops/elementwise/apply.h"
#include "ops/products/matmul.h"
#include "ops/reduce/reduce.h"
#include "ops/views/reshape.h"
#include "ops/views/views.h"

/* The gradient of a small weight is summed in up to this many parts, which threads can share. The
 * parts together have no more than PARTS_SIZE elements. */
#define MAX_PARTS 32
#define PARTS_SIZE ((gint64) 1 << 18)

/* See has_patches(). */
#define MIN_PATCH_WIDTH 8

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
  /* Which tensor is computed. The others are operands, of which the bias may be NULL. */
  Role result;
  GTensor *tensors[N_ROLES];
  gboolean has_bf16_values;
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

static const gint64 *
shape_of (const Convolution *self, Role role)
{
  return self->tensors[role]->array.shape;
}

/* Whether the windows are wide and share no pixels, as in a vision transformer's first layer. Such
 * patches are best copied whole, to the rows of a matrix product, even if there is a kernel. */
static gboolean
has_patches (const Convolution *self)
{
  return self->n_groups == 1 && self->axes[1].size >= MIN_PATCH_WIDTH
         && gt_windows_are_apart (self->axes, shape_of (self, IMAGES), shape_of (self, OUTPUT));
}

/* The job reads or writes @weight in place of the convolution's own. */
static gboolean
try_kernel (GtCall *call, const Convolution *self, GtWindowKind kind, GTensor *weight)
{
  GTensor *const *tensors = self->tensors;
  const GtArray *bias = tensors[BIAS] != NULL ? &tensors[BIAS]->array : NULL;
  GtWindowParameters job = {
    kind,
    { self->axes[0], self->axes[1] },
    self->n_groups,
    &tensors[IMAGES]->array,
    &tensors[OUTPUT]->array,
    &weight->array,
    bias,
    .is_transposed = self->result == IMAGES,
    .has_bf16_values = self->has_bf16_values,
  };

  return gt_try_window_kernel (call, tensors[OUTPUT], &job);
}

/* A block of the output, with all its channels, whose windows are copied at once. The copy holds a
 * pixel once for each window over it, so with large windows a chunk is only part of one image. */
typedef struct
{
  /* Each is by axis of the output. A length is less than the step only at the end of its axis. */
  gint64 steps[4];
  gint64 starts[4];
  gint64 lengths[4];
} Chunk;

/* The output isn't empty. */
static Chunk
first_chunk (const Convolution *self)
{
  const gint64 *shape = shape_of (self, OUTPUT);
  /* The temporary elements for one step along an axis, starting with those for one output pixel. */
  gdouble n_elements =
      (gdouble) shape_of (self, IMAGES)[1] * (gdouble) (self->axes[0].size * self->axes[1].size)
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

/* Moves on through an output of @shape, in row-major order. Gives FALSE after the last chunk. */
static gboolean
advance_chunk (Chunk *self, const gint64 *shape)
{
  for (gint axis = 3; axis >= 0; axis--)
    {
      gint64 next = self->starts[axis] + self->steps[axis];

      self->starts[axis] = next < shape[axis] ? next : 0;
      self->lengths[axis] = MIN (self->steps[axis], shape[axis] - self->starts[axis]);
      if (self->starts[axis] > 0)
        return TRUE;
    }
  return FALSE;
}

/* A view of the chunk, of shape [channels, images, rows, columns]. */
static GTensor *
view_chunk (GtCall *call, GTensor *output, const Chunk *chunk)
{
  g_autoptr (GTensor) block = NULL;
  GtLayout layout;

  gt_layout_init_tensor (&layout, output, 0);
  for (gint axis = 0; axis < 4; axis++)
    gt_layout_slice (&layout, axis, chunk->starts[axis], chunk->lengths[axis], 1);
  block = gt_tensor_view (output, &layout);
  return gt_permute (call, block, (const gint[]){ 1, 0, 2, 3 });
}

/* For each group, a matrix with a column for each output pixel of @chunk. That column has the pixel's
 * window in each input channel of the group. */
static GTensor *
im2col (GtCall *call, const Convolution *self, const Chunk *chunk)
{
  g_autoptr (GTensor) windows =
      gt_slice (call, self->tensors[IMAGES], 0, chunk->starts[0], chunk->lengths[0], 1);
  GtWindowAxis axes[2] = { self->axes[0], self->axes[1] };
  gint64 n_rows = shape_of (self, IMAGES)[1] / self->n_groups * axes[0].size * axes[1].size;
  gint64 n_columns = chunk->lengths[0] * chunk->lengths[2] * chunk->lengths[3];

  /* Less padding moves the first window to the chunk's corner. */
  for (gint i = 0; i < 2; i++)
    axes[i].padding -= chunk->starts[2 + i] * axes[i].stride;
  gt_replace (&windows, gt_view_windows (call, windows, axes, chunk->lengths, 0));
  if (has_patches (self))
    {
      gt_replace (&windows, gt_permute (call, windows, (const gint[]){ 0, 4, 5, 1, 2, 3 }));
      gt_replace (&windows, RESHAPE (call, windows, 1, n_columns, n_rows));
      return gt_swap_last_axes (call, windows);
    }
  gt_replace (&windows, gt_permute (call, windows, (const gint[]){ 1, 2, 3, 0, 4, 5 }));
  return RESHAPE (call, windows, self->n_groups, n_rows, n_columns);
}

/* Replaces an operand with a packed one, so that the order of a product's terms doesn't depend on its
 * strides. */
static void
pack_operand (GtCall *call, Convolution *self, Role role)
{
  GTensor *packed = gt_as_packed (call, self->tensors[role], self->type);

  if (packed != NULL)
    gt_replace (&self->tensors[role], packed);
}

/* The output may be a view with gaps. */
static void
fill_output (GtCall *call, Convolution *self)
{
  GTensor *const *tensors = self->tensors;
  const gint64 *shape = shape_of (self, OUTPUT);
  g_autoptr (GTensor) rows = NULL;
  g_autoptr (GTensor) bias = NULL;
  Chunk chunk;

  if (call->failed || gt_product (shape, 4) == 0
      || (!has_patches (self) && try_kernel (call, self, GT_WINDOW_CONVOLVE, tensors[WEIGHT])))
    return;
  pack_operand (call, self, IMAGES);
  chunk = first_chunk (self);
  rows = RESHAPE (call, tensors[WEIGHT], self->n_groups, shape[1] / self->n_groups,
                  gt_array_size (&tensors[WEIGHT]->array) / shape[1]);
  bias = tensors[BIAS] != NULL ? gt_append_axes (call, tensors[BIAS], 3) : NULL;
  do
    {
      g_autoptr (GTensor) target = view_chunk (call, tensors[OUTPUT], &chunk);
      g_autoptr (GTensor) product = im2col (call, self, &chunk);

      gt_replace (&product, gt_matmul (call, rows, product, self->type));
      gt_replace (&product, RESHAPE (call, product, shape[1], chunk.lengths[0], chunk.lengths[2],
                                     chunk.lengths[3]));
      if (bias != NULL)
        gt_replace (&product, gt_binary (call, GT_OP_add, product, bias));
      gt_assign (call, target, product);
    }
  while (!call->failed && advance_chunk (&chunk, shape));
}

/* The weight's gradient, which isn't empty, by the back end's kernel. Gives NULL if that declines. */
static GTensor *
try_weight_gradient_kernel (GtCall *call, const Convolution *self, const gint64 *shape)
{
  gint64 n_pixels = gt_product (shape_of (self, OUTPUT), 4) / shape[0];
  gint64 most = CLAMP (MIN (PARTS_SIZE / gt_product (shape, 4), n_pixels / 512), 1, MAX_PARTS);
  /* Threads most often share a power of two evenly. */
  gint64 n_parts = (gint64) 1 << (g_bit_storage (most) - 1);
  g_autoptr (GTensor) parts =
      gt_allocate_images (call, self->tensors[OUTPUT], self->type,
                          (const gint64[]){ n_parts, shape[0], shape[1], shape[2] * shape[3] });

  if (parts == NULL || !try_kernel (call, self, GT_WINDOW_WEIGHT_GRADIENT, parts))
    return NULL;
  return n_parts > 1 ? gt_reduce (call, GT_REDUCE_SUM, parts, GT_AXIS (0), FALSE)
                     : g_steal_pointer (&parts);
}

/* That is the output's gradient times the transpose of im2col(), summed over the chunks. */
static GTensor *
find_weight_gradient (GtCall *call, Convolution *self, const gint64 *shape)
{
  g_autoptr (GTensor) total =
      has_patches (self) ? NULL : try_weight_gradient_kernel (call, self, shape);
  Chunk chunk = first_chunk (self);

  if (total == NULL)
    {
      pack_operand (call, self, IMAGES);
      pack_operand (call, self, OUTPUT);
    }
  for (gboolean has_more = total == NULL; has_more && !call->failed;
       has_more = advance_chunk (&chunk, shape_of (self, OUTPUT)))
    {
      g_autoptr (GTensor) rows = view_chunk (call, self->tensors[OUTPUT], &chunk);
      g_autoptr (GTensor) product = im2col (call, self, &chunk);

      gt_replace (&rows, RESHAPE (call, rows, self->n_groups, shape[0] / self->n_groups,
                                  chunk.lengths[0] * chunk.lengths[2] * chunk.lengths[3]));
      gt_replace (&product, gt_swap_last_axes (call, product));
      gt_replace (&product, gt_matmul (call, rows, product, self->type));
      gt_replace (&total, total != NULL ? gt_binary (call, GT_OP_add, total, product)
                                        : g_steal_pointer (&product));
    }
  return reshape (call, total, shape, 4);
}

/* The pixels from @phase on, in steps of the stride, are all read by the same taps. Convolving the
 * output's gradient with those taps reversed, at a stride of 1, thus gives the gradient of those pixels.
 * This narrows the layouts of the pixels and of the taps along @axis, and gives the window of that
 * convolution. Its size is 0 if no tap reads the pixels. */
static GtWindowAxis
reverse_phase (GtWindowAxis window, gint64 phase, gint axis, GtLayout *pixels, GtLayout *taps)
{
  GtWindowAxis reversed = { .stride = 1 };
  gint64 period = gt_window_period (&window, &reversed.dilation);
  gint64 last = window.size - 1;

  gt_layout_slice (pixels, 2 + axis, phase,
                   (pixels->shape[2 + axis] - phase - 1) / window.stride + 1, window.stride);
  while (last >= 0 && (last * window.dilation - window.padding - phase) % window.stride != 0)
    last--;
  if (last < 0)
    return reversed;
  reversed.size = last / period + 1;
  reversed.padding = (last * window.dilation - window.padding - phase) / window.stride;
  gt_layout_slice (taps, 3 + axis, last, reversed.size, -period);
  return reversed;
}

/* The images' gradient is a transposed convolution. If the back end declines that, it is done as an
 * ordinary one for each phase of the strides, with the weight's outputs and inputs exchanged. */
static void
fill_images_gradient (GtCall *call, Convolution *self)
{
  const gint64 *shape = shape_of (self, IMAGES);
  const gint64 *lengths = shape_of (self, WEIGHT);
  g_autoptr (GTensor) exchanged = NULL;

  if (try_kernel (call, self, GT_WINDOW_CONVOLVE, self->tensors[WEIGHT]))
    return;
  pack_operand (call, self, OUTPUT);
  exchanged = RESHAPE (call, self->tensors[WEIGHT], self->n_groups, lengths[0] / self->n_groups,
                       lengths[1], lengths[2], lengths[3]);
  gt_replace (&exchanged, gt_permute (call, exchanged, (const gint[]){ 0, 2, 1, 3, 4 }));
  for (gint64 y = 0; y < MIN (self->axes[0].stride, shape[2]) && !call->failed; y++)
    for (gint64 x = 0; x < MIN (self->axes[1].stride, shape[3]) && !call->failed; x++)
      {
        Convolution phase = {
          .n_groups = self->n_groups, self->type, OUTPUT, { self->tensors[OUTPUT] }
        };
        g_autoptr (GTensor) part = NULL;
        g_autoptr (GTensor) weight = NULL;
        GtLayout pixels, taps;

        gt_layout_init_tensor (&pixels, self->tensors[IMAGES], 0);
        gt_layout_init_tensor (&taps, exchanged, 0);
        phase.axes[0] = reverse_phase (self->axes[0], y, 0, &pixels, &taps);
        phase.axes[1] = reverse_phase (self->axes[1], x, 1, &pixels, &taps);
        phase.tensors[OUTPUT] = part = gt_tensor_view (self->tensors[IMAGES], &pixels);
        if (phase.axes[0].size == 0 || phase.axes[1].size == 0)
          {
            gt_fill (call, part, &GT_INT64 (0));
            continue;
          }
        weight = gt_tensor_view (exchanged, &taps);
        gt_replace (&weight, phase.tensors[WEIGHT] = gt_as_packed (call, weight, self->type));
        g_object_ref (phase.tensors[IMAGES]);
        fill_output (call, &phase);
        g_object_unref (phase.tensors[IMAGES]);
      }
}

/* A pixel is in one patch at most, so its gradient is a single sum over the output's channels. */
static void
fill_patches_gradient (GtCall *call, const Convolution *self)
{
  const gint64 *lengths = shape_of (self, WEIGHT);
  const gint64 *shape = shape_of (self, OUTPUT);
  GTensor *images = self->tensors[IMAGES];
  g_autoptr (GTensor) windows = gt_view_windows (call, images, self->axes, shape, 0);
  g_autoptr (GTensor) rows =
      RESHAPE (call, self->tensors[WEIGHT], lengths[0], gt_product (lengths + 1, 3));
  g_autoptr (GTensor) patches =
      RESHAPE (call, self->tensors[OUTPUT], shape[0], shape[1], shape[2] * shape[3]);

  gt_replace (&patches, gt_swap_last_axes (call, patches));
  gt_replace (&patches, gt_matmul (call, patches, rows, self->type));
  gt_replace (&patches, RESHAPE (call, patches, shape[0], shape[2], shape[3], lengths[1],
                                 lengths[2], lengths[3]));
  gt_replace (&patches, gt_permute (call, patches, (const gint[]){ 0, 3, 4, 5, 1, 2 }));
  /* Pixels that are in no patch have a gradient of 0. */
  if (windows != NULL && gt_array_size (&windows->array) < gt_array_size (&images->array))
    gt_fill (call, images, &GT_INT64 (0));
  gt_assign (call, windows, patches);
}

/* Gives the result, of @shape, from operands of the type to compute in. @self owns those. */
static GTensor *
compute (GtCall *call, Convolution *self, const gint64 *shape, gboolean has_empty_operand)
{
  gboolean is_zero = self->result != OUTPUT && (has_empty_operand || gt_product (shape, 4) == 0);
  GTensor *result;

  if (self->result == WEIGHT && !is_zero && !call->failed)
    return find_weight_gradient (call, self, shape);
  result = (self->result == WEIGHT ? gt_allocate_images : gt_allocate_like_images) (
      call, self->tensors[self->result == OUTPUT ? IMAGES : OUTPUT], self->type, shape);
  self->tensors[self->result] = result;
  if (is_zero || result == NULL)
    gt_fill (call, result, &GT_INT64 (0));
  else if (self->result == OUTPUT)
    fill_output (call, self);
  else if (has_patches (self))
    {
      pack_operand (call, self, OUTPUT);
      fill_patches_gradient (call, self);
    }
  else
    fill_images_gradient (call, self);
  return result;
}

static void backward_convolution (const GtBackward *step);

/* Inputs: a tensor for each Role. Data: the Convolution, whose tensors are no longer valid. Saved: the
 * images, the weight and the output, each if the gradient of another needs it. */
static const GtRule convolution_rule = { backward_convolution, FALSE };

static GTensor *
compute_and_record (GtCall *call, const Convolution *self, const gint64 *shape)
{
  GTensor *const *operands = self->tensors;
  Convolution packed = *self;
  gboolean has_empty_operand = FALSE;
  GtRecord *record;
  GTensor *result;

  for (Role role = 0; role < N_ROLES; role++)
    if (operands[role] != NULL)
      {
        packed.tensors[role] =
            GT_UNRECORDED ((role == IMAGES || role == OUTPUT ? gt_as_type : gt_as_packed) (
                call, operands[role], self->type));
        has_empty_operand |= gt_array_size (&operands[role]->array) == 0;
      }
  result = GT_UNRECORDED (compute (call, &packed, shape, has_empty_operand));
  for (Role role = 0; role < N_ROLES; role++)
    if (role != self->result)
      g_clear_object (&packed.tensors[role]);

  record = gt_record (call, &convolution_rule, operands, N_ROLES, &result, 1);
  gt_record_copy_data (record, self, sizeof *self);
  for (Role role = 0; role < BIAS; role++)
    {
      gboolean is_read = gt_is_tracked (operands[(role + 1) % BIAS])
                         || gt_is_tracked (operands[(role + 2) % BIAS]);

      gt_record_save (record, is_read ? operands[role] : NULL);
    }
  return gt_finish (call, result);
}

/* The gradient of one operand is computed from the other, with the result's gradient in the result's
 * place. */
static void
backward_convolution (const GtBackward *step)
{
  const Convolution *self = step->record->data;

  for (Role role = 0; role < BIAS; role++)
    if (step->wanted[role])
      {
        Convolution other = *self;

        other.result = role;
        for (Role each = 0; each < N_ROLES; each++)
          other.tensors[each] = each != role && each != BIAS ? step->saved[each] : NULL;
        other.tensors[self->result] = step->gradients[0];
        step->results[role] =
            compute_and_record (step->call, &other, gt_record_input (step->record, role)->shape);
      }
  if (step->wanted[BIAS])
    step->results[BIAS] = gt_reduce (step->call, GT_REDUCE_SUM, step->gradients[0],
                                     GT_FIRST_AXES (4) & ~GT_AXIS (1), FALSE);
}

GTensor *
gt_convolve (GtCall *call, const GtWindow *window, GTensor *images, GTensor *weight, GTensor *bias)
{
  Convolution self = { { window->axes[0], window->axes[1] }, window->n_groups, .result = OUTPUT };

  if (call->failed)
    return NULL;
  self.type = gt_type_arithmetic (
      gt_result_type ((GTensor *[]){ images, weight, bias }, bias != NULL ? 3 : 2));
  self.has_bf16_values = images->array.type == GT_BF16 && weight->array.type == GT_BF16;
  self.tensors[IMAGES] = images;
  self.tensors[WEIGHT] = weight;
  self.tensors[BIAS] = bias;
  return compute_and_record (call, &self, window->shape);
}
