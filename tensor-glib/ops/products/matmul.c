/* The matrix product that every other product comes down to, and its gradient.
 *
 * The job "matmul" knows four real types. This file checks shapes and names, turns other types into
 * those four, and splits a product that would otherwise keep only one thread busy. */

#include "ops/products/matmul.h"

#include "backends/jobs.h"
#include "core/record.h"
#include "ops/arrange/join.h"
#include "ops/data/allocate.h"
#include "ops/data/copy.h"
#include "ops/data/transfer.h"
#include "ops/elementwise/apply.h"
#include "ops/reduce/reduce.h"
#include "ops/views/reshape.h"
#include "ops/views/views.h"

/* The depth of a product is the number of terms in each sum. A deep product with a small result is
 * summed in pieces, which threads can share. */
#define PIECE_DEPTH ((gint64) 4096)
#define MIN_PIECES 8
#define SMALL_RESULT 4096
/* So is the product of a large matrix and a vector. */
#define VECTOR_PIECES 4
#define LARGE_MATRIX ((gint64) 1 << 18)

static gint64
get_depth (const GTensor *a)
{
  return a->array.shape[a->array.rank - 1];
}

/* This and the other multiply_*() functions take checked operands, and an unnamed @layout for the result. */
static GTensor *
multiply_directly (GtCall *call, GTensor *a, GTensor *b, GtType type, GtLayout *layout)
{
  GTensor *result = gt_allocate (call, a, type, layout);

  if (result != NULL && gt_array_size (&result->array) > 0)
    gt_run_primitive (call, gt_backend (a),
                      &(GtJob){ "matmul", &result->array, GT_ARRAYS (a->array, b->array), NULL });
  return gt_finish (call, result);
}

/* Splits the start of @axis, one of the last two, into pieces along a new axis before them. */
static GTensor *
view_pieces (GTensor *self, gint axis, gint64 n_pieces, gint64 depth)
{
  GtAxes last_two = ~GT_FIRST_AXES (self->array.rank - 2);
  GtLayout layout;

  gt_layout_init_tensor (&layout, self, last_two);
  gt_layout_append (&layout, n_pieces, depth * self->array.strides[axis], NULL);
  gt_layout_append_others (&layout, self, ~last_two);
  layout.shape[axis + 1] = depth;
  return gt_tensor_view (self, &layout);
}

/* Whether @self is one large matrix, in which the terms of a sum, along @axis, lie far apart. */
static gboolean
is_summed_across_rows (const GTensor *self, gint axis)
{
  const gint64 *shape = self->array.shape + self->array.rank - 2;
  const gint64 *strides = self->array.strides + self->array.rank - 2;

  return shape[0] * shape[1] >= LARGE_MATRIX && shape[1 - axis] > 1
         && ABS (strides[axis]) > ABS (strides[1 - axis]);
}

/* Gives 0 for a product that is best left whole. */
static gint64
choose_piece_depth (const GTensor *a, const GTensor *b, const GtLayout *layout)
{
  gint64 size = gt_product (layout->shape, layout->rank);

  if (size > SMALL_RESULT || layout->rank == GT_MAX_RANK)
    return 0;
  if (get_depth (a) >= MIN_PIECES * PIECE_DEPTH)
    return PIECE_DEPTH;
  /* Each thread then reads whole rows, which memory serves faster than strips. */
  if ((size == layout->shape[layout->rank - 1] && is_summed_across_rows (b, 0))
      || (size == layout->shape[layout->rank - 2] && is_summed_across_rows (a, 1)))
    return get_depth (a) / VECTOR_PIECES;
  return 0;
}

static GTensor *
multiply_real (GtCall *call, GTensor *a, GTensor *b, GtType type, GtLayout *layout)
{
  gint64 depth = choose_piece_depth (a, b, layout);
  gint64 n_pieces = depth > 0 ? get_depth (a) / depth : 0;
  gint64 n_left = get_depth (a) - n_pieces * depth;
  gint rank = layout->rank;
  g_autoptr (GTensor) of_a = NULL;
  g_autoptr (GTensor) of_b = NULL;
  g_autoptr (GTensor) sum = NULL;
  g_autoptr (GTensor) rest = NULL;
  GtLayout pieces;

  g_assert (rank >= 2);
  if (n_pieces == 0)
    return multiply_directly (call, a, b, type, layout);

  gt_layout_init (&pieces, 0);
  for (gint axis = 0; axis <= rank; axis++)
    gt_layout_append (
        &pieces, axis == rank - 2 ? n_pieces : layout->shape[axis - (axis > rank - 2)], 0, NULL);
  of_a = view_pieces (a, a->array.rank - 1, n_pieces, depth);
  of_b = view_pieces (b, b->array.rank - 2, n_pieces, depth);
  sum = multiply_directly (call, of_a, of_b, type, &pieces);
  gt_replace (&sum, gt_reduce_as (call, GT_REDUCE_SUM, sum, type, type, GT_AXIS (rank - 2), FALSE));
  if (n_left == 0)
    return g_steal_pointer (&sum);

  gt_replace (&of_a, gt_slice (call, a, a->array.rank - 1, n_pieces * depth, n_left, 1));
  gt_replace (&of_b, gt_slice (call, b, b->array.rank - 2, n_pieces * depth, n_left, 1));
  rest = multiply_directly (call, of_a, of_b, type, layout);
  return gt_binary (call, GT_OP_add, sum, rest);
}

/* A row of complex numbers of @a is viewed as a real row of twice the length. Each row r of @b becomes
 * two, r and i r, likewise viewed as real. The real product of those has the real and imaginary parts
 * of the complex product, side by side, and takes no more arithmetic. */
static GTensor *
multiply_complex (GtCall *call, GTensor *a, GTensor *b, GtType type, GtLayout *layout)
{
  GtType part = gt_type_real (type);
  g_autoptr (GTensor) of_a = gt_as_packed (call, a, type);
  g_autoptr (GTensor) of_b = gt_as_type (call, b, type);
  g_autoptr (GTensor) times_i = gt_with_value (call, GT_OP_multiply, of_b, GT_COMPLEX128 (0, 1));
  g_autoptr (GTensor) parts = NULL;
  GtLayout doubled;

  gt_replace (&of_b, gt_stack (call, (GTensor *[]){ of_b, times_i }, 2, -2));
  if (of_b == NULL)
    return NULL;
  gt_layout_init_tensor (&doubled, b, 0);
  doubled.shape[doubled.rank - 2] *= 2;
  gt_replace (&of_b, gt_reshape (call, of_b, &doubled));
  gt_replace (&of_b, gt_bitcast (call, of_b, part));
  gt_replace (&of_a, gt_bitcast (call, of_a, part));

  layout->shape[layout->rank - 1] *= 2;
  parts = !call->failed ? multiply_real (call, of_a, of_b, part, layout) : NULL;
  return gt_bitcast (call, parts, type);
}

static gboolean
check_summed_axes (GtCall *call, GTensor *a, gint of_a, GTensor *b, gint of_b)
{
  if (gt_names_conflict (gt_tensor_name (a, of_a), gt_tensor_name (b, of_b)))
    return gt_fail (call, NAME, "can't sum '%s' of %s against '%s' of %s", a->names[of_a],
                    GT_NAMES (a->names, a->array.rank), b->names[of_b],
                    GT_NAMES (b->names, b->array.rank));
  if (a->array.shape[of_a] != b->array.shape[of_b])
    return gt_fail (call, SHAPE,
                    "shapes %s and %s don't match along the axes to sum (%" G_GINT64_FORMAT
                    " and %" G_GINT64_FORMAT ")",
                    GT_SHAPE (&a->array), GT_SHAPE (&b->array), a->array.shape[of_a],
                    b->array.shape[of_b]);
  return TRUE;
}

static GTensor *
multiply (GtCall *call, GTensor *a, GTensor *b, GtType type)
{
  g_autoptr (GTensor) product = NULL;
  GtDimensions batches[2];
  GtLayout layout, unnamed;

  if (!gt_check_matrices (call, a) || !gt_check_matrices (call, b)
      || !check_summed_axes (call, a, a->array.rank - 1, b, b->array.rank - 2))
    return NULL;
  batches[0] = (GtDimensions){ a->array.rank - 2, a->array.shape, (const gchar *const *) a->names };
  batches[1] = (GtDimensions){ b->array.rank - 2, b->array.shape, (const gchar *const *) b->names };
  if (!gt_broadcast (call, batches, 2, &layout))
    return NULL;
  gt_layout_append (&layout, a->array.shape[a->array.rank - 2], 0,
                    gt_tensor_name (a, a->array.rank - 2));
  gt_layout_append (&layout, get_depth (b), 0, gt_tensor_name (b, b->array.rank - 1));
  if (!gt_check_unique_names (call, &layout) || !gt_check_size (call, &layout, type))
    return NULL;

  gt_layout_init_shape (call, &unnamed, layout.shape, layout.rank);
  if (gt_type_is (type, GT_COMPLEX))
    product = multiply_complex (call, a, b, type, &unnamed);
  else if (gt_type_is (type, GT_FLOAT))
    product = multiply_real (call, a, b, gt_type_arithmetic (type), &unnamed);
  else
    product = multiply_real (call, a, b, gt_type_size (type) == 8 ? GT_U64 : GT_U32, &unnamed);

  if (type == GT_I32 || type == GT_I64)
    gt_replace (&product, gt_bitcast (call, product, type));
  gt_replace (&product, gt_as_type (call, product, type));
  if (a->names == NULL && b->names == NULL)
    return g_steal_pointer (&product);
  return gt_reshape (call, product, &layout);
}

/* The axes of the batch of @operand along which matrices of @form are broadcast. */
static GtAxes
find_shared_axes (const GtForm *form, const GTensor *operand)
{
  GtAxes axes = 0;

  for (gint axis = 0; axis < operand->array.rank - 2; axis++)
    {
      gint own = axis - (operand->array.rank - form->rank);

      axes |= own < 0 || form->shape[own] == 1 ? GT_AXIS (axis) : 0;
    }
  return axes;
}

/* Stacks the matrices of @operand along those axes into taller ones. */
static GTensor *
stack_shared (GtCall *call, const GtForm *form, GTensor *operand)
{
  g_autoptr (GTensor) stacked = gt_stack_matrices (call, operand, find_shared_axes (form, operand));

  return gt_drop_axes (call, stacked, GT_FIRST_AXES (MAX (operand->array.rank - form->rank, 0)));
}

GTensor *
gt_matmul_gradient (GtCall *call, const GtForm *form, GTensor *left, GTensor *right, GtType type)
{
  gdouble n_rows = (gdouble) form->shape[form->rank - 2];
  gdouble n_columns = (gdouble) form->shape[form->rank - 1];
  gdouble depth = !call->failed ? (gdouble) left->array.shape[left->array.rank - 2] : 0;
  /* Stacking may copy both operands, which pays where they are smaller than the product. */
  gboolean stacks = !call->failed && find_shared_axes (form, left) != 0
                    && (form->rank == 2 || n_rows * n_columns > depth * (n_rows + n_columns));
  g_autoptr (GTensor) a = stacks ? stack_shared (call, form, left) : NULL;
  g_autoptr (GTensor) b = stacks ? stack_shared (call, form, right) : NULL;

  gt_replace (&a, gt_swap_last_axes (call, stacks ? a : left));
  return gt_matmul (call, a, stacks ? b : right, type);
}

/* For a b, the gradient of a is g b^T, and that of b is a^T g. */
static void
backward_matmul (const GtBackward *step)
{
  GtCall *call = step->call;
  GTensor *gradient = step->gradients[0];
  GtType type = gt_type_arithmetic (gradient->array.type);

  if (step->wanted[0])
    {
      g_autoptr (GTensor) rows = gt_swap_last_axes (call, gradient);
      g_autoptr (GTensor) columns = gt_swap_last_axes (call, step->saved[1]);

      step->results[0] =
          gt_matmul_gradient (call, gt_record_input (step->record, 0), rows, columns, type);
    }
  if (step->wanted[1])
    step->results[1] = gt_matmul_gradient (call, gt_record_input (step->record, 1), step->saved[0],
                                           gradient, type);
}

/* Saved: each operand, if the other requires a gradient. */
static const GtRule matmul_rule = { backward_matmul, FALSE };

GTensor *
gt_matmul (GtCall *call, GTensor *a, GTensor *b, GtType type)
{
  GTensor *operands[] = { a, b };
  GTensorDevice *device =
      gt_check_all_usable (call, operands, 2) ? gt_common_device (call, operands, 2) : NULL;
  g_autoptr (GTensor) left = GT_UNRECORDED (gt_on_device (call, a, device));
  g_autoptr (GTensor) right = GT_UNRECORDED (gt_on_device (call, b, device));
  GTensor *product = GT_UNRECORDED (multiply (call, left, right, type));
  GtRecord *record = gt_record (call, &matmul_rule, operands, 2, &product, 1);

  gt_record_save (record, gt_is_tracked (b) ? a : NULL);
  gt_record_save (record, gt_is_tracked (a) ? b : NULL);
  return product;
}

static gboolean
is_small_and_plain (GTensor *self)
{
  return self->array.rank <= 2 && self->names == NULL && !gt_is_tracked (self)
         && (self->array.type == GT_F32 || self->array.type == GT_F64)
         && gt_array_size (&self->array) > 0 && gt_array_size (&self->array) <= PIECE_DEPTH;
}

gboolean
gt_is_small_vector_product (GTensor *a, GTensor *b)
{
  return is_small_and_plain (a) && is_small_and_plain (b) && a->array.type == b->array.type
         && a->device == b->device && get_depth (a) == b->array.shape[0];
}

/* @array as a matrix, whose shape and strides go in @axes. A vector becomes a row or a column. */
static GtArray
as_one_matrix (GtArray array, gboolean is_column, gint64 axes[4])
{
  if (array.rank == 2)
    return array;
  axes[0] = axes[1] = 1;
  axes[2] = axes[3] = 0;
  if (array.rank == 1)
    {
      axes[!is_column] = array.shape[0];
      axes[2 + !is_column] = array.strides[0];
    }
  return (GtArray){ array.storage, array.offset, array.type, 2, axes, axes + 2 };
}

GTensor *
gt_multiply_small_vector (GtCall *call, GTensor *a, GTensor *b)
{
  gint64 axes[3][4];
  GTensor *result;
  GtLayout layout;

  gt_layout_init (&layout, 0);
  if (a->array.rank == 2 || b->array.rank == 2)
    gt_layout_append (&layout, a->array.rank == 2 ? a->array.shape[0] : b->array.shape[1], 0, NULL);
  result = gt_allocate (call, a, a->array.type, &layout);
  if (result != NULL)
    {
      GtArray product = as_one_matrix (result->array, b->array.rank == 1, axes[2]);

      gt_run_primitive (call, gt_backend (a),
                        &(GtJob){ "matmul", &product,
                                  GT_ARRAYS (as_one_matrix (a->array, FALSE, axes[0]),
                                             as_one_matrix (b->array, TRUE, axes[1])),
                                  NULL });
    }
  return gt_finish (call, result);
}

/* Keeps the first @n_batch axes, and merges those before @split and those from it on. */
static GTensor *
as_matrices (GtCall *call, GTensor *self, gint n_batch, gint split)
{
  GtLayout layout;

  gt_layout_init_tensor (&layout, self, ~GT_FIRST_AXES (n_batch));
  gt_layout_append (&layout, gt_product (self->array.shape + n_batch, split - n_batch), 0, NULL);
  gt_layout_append (&layout, gt_product (self->array.shape + split, self->array.rank - split), 0,
                    NULL);
  return gt_reshape (call, self, &layout);
}

GTensor *
gt_contract (GtCall *call, GTensor *a, GTensor *b, gint n_batch, gint n_summed, GtType type)
{
  g_autoptr (GTensor) left = NULL;
  g_autoptr (GTensor) right = NULL;
  g_autoptr (GTensor) product = NULL;
  GtLayout layout;
  gint n_kept;

  if (!gt_check_all_usable (call, (GTensor *[]){ a, b }, 2) || !gt_check_rank (call, n_batch + 2))
    return NULL;
  n_kept = a->array.rank - n_summed;
  for (gint i = 0; i < n_summed; i++)
    check_summed_axes (call, a, n_kept + i, b, n_batch + i);
  gt_check_rank (call, n_kept + b->array.rank - n_batch - n_summed);

  left = as_matrices (call, a, n_batch, n_kept);
  right = as_matrices (call, b, n_batch, n_batch + n_summed);
  product = gt_matmul (call, left, right, type);
  if (product == NULL)
    return NULL;

  gt_layout_init_tensor (&layout, product, ~GT_FIRST_AXES (n_batch));
  gt_layout_append_others (&layout, a, GT_FIRST_AXES (n_batch) | ~GT_FIRST_AXES (n_kept));
  gt_layout_append_others (&layout, b, GT_FIRST_AXES (n_batch + n_summed));
  return gt_check_unique_names (call, &layout) ? gt_reshape (call, product, &layout) : NULL;
}
