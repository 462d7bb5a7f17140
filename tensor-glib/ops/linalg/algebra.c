#include "ops/linalg/algebra.h"

#include "ops/create/range.h"
#include "ops/data/copy.h"
#include "ops/elementwise/apply.h"
#include "ops/products/matmul.h"
#include "ops/views/reshape.h"
#include "ops/views/views.h"

gboolean
gt_algebra_init (GtAlgebra *self, const GtBackward *step)
{
  *self = (GtAlgebra){ step->call, gt_type_arithmetic (step->record->outputs[0].type),
                       g_ptr_array_new_with_free_func (g_object_unref) };
  return gt_array_size (&step->saved[0]->array) > 0;
}

void
gt_algebra_clear (GtAlgebra *self)
{
  g_ptr_array_unref (self->held);
}

GTensor *
gt_algebra_hold (GtAlgebra *self, GTensor *tensor)
{
  if (tensor != NULL)
    g_ptr_array_add (self->held, tensor);
  return tensor;
}

GTensor *
gt_algebra_give (GtAlgebra *self, GTensor *tensor)
{
  return tensor != NULL && !self->call->failed ? g_object_ref (tensor) : NULL;
}

GTensor *
gt_algebra_widen (GtAlgebra *self, GTensor *tensor)
{
  return tensor != NULL ? gt_algebra_hold (self, gt_as_type (self->call, tensor, self->type))
                        : NULL;
}

GTensor *
gt_algebra_transpose (GtAlgebra *self, GTensor *matrices)
{
  return matrices != NULL ? gt_algebra_hold (self, gt_swap_last_axes (self->call, matrices)) : NULL;
}

GTensor *
gt_algebra_times (GtAlgebra *self, GTensor *a, GTensor *b)
{
  return a != NULL && b != NULL ? gt_algebra_hold (self, gt_matmul (self->call, a, b, self->type))
                                : NULL;
}

GTensor *
gt_algebra_plus (GtAlgebra *self, GTensor *a, GTensor *b)
{
  if (a == NULL || b == NULL)
    return a != NULL ? a : b;
  return gt_algebra_hold (self, gt_binary (self->call, GT_OP_add, a, b));
}

GTensor *
gt_algebra_minus (GtAlgebra *self, GTensor *a, GTensor *b)
{
  if (b == NULL)
    return a;
  return gt_algebra_hold (self, a != NULL ? gt_binary (self->call, GT_OP_subtract, a, b)
                                          : gt_unary (self->call, GT_OP_negative, b));
}

GTensor *
gt_algebra_column (GtAlgebra *self, GTensor *vectors)
{
  return vectors != NULL ? gt_algebra_hold (self, gt_append_axes (self->call, vectors, 1)) : NULL;
}

GTensor *
gt_algebra_row (GtAlgebra *self, GTensor *vectors)
{
  return gt_algebra_transpose (self, gt_algebra_column (self, vectors));
}

GTensor *
gt_algebra_where (GtAlgebra *self, GTensor *model, GtOp comparison)
{
  GTensor *numbers;

  if (self->call->failed)
    return NULL;
  numbers = gt_algebra_hold (self, gt_ramp (self->call, model->device, GT_I64,
                                            model->array.shape[model->array.rank - 1], GT_INT64 (0),
                                            GT_INT64 (1)));
  return gt_algebra_hold (
      self, gt_binary (self->call, comparison, numbers, gt_algebra_column (self, numbers)));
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

static GTensor *
stack_shared (GtCall *call, const GtForm *form, GTensor *operand)
{
  g_autoptr (GTensor) stacked = gt_stack_matrices (call, operand, find_shared_axes (form, operand));

  return gt_drop_axes (call, stacked, GT_FIRST_AXES (MAX (operand->array.rank - form->rank, 0)));
}

GTensor *
gt_multiply_for (GtCall *call, const GtForm *form, GTensor *left, GTensor *right, GtType type)
{
  const gint64 *sides = form->shape + form->rank - 2;
  g_autoptr (GTensor) a = NULL;
  g_autoptr (GTensor) b = NULL;
  gboolean stacks;
  gdouble depth;

  if (!gt_check_usable (call, left) || !gt_check_usable (call, right))
    return NULL;
  /* Stacking may copy both operands, which pays where they are smaller than the product. */
  depth = (gdouble) left->array.shape[left->array.rank - 2];
  stacks =
      find_shared_axes (form, left) != 0
      && (form->rank == 2
          || (gdouble) sides[0] * (gdouble) sides[1] > depth * (gdouble) (sides[0] + sides[1]));
  a = stacks ? stack_shared (call, form, left) : g_object_ref (left);
  b = stacks ? stack_shared (call, form, right) : g_object_ref (right);
  gt_replace (&a, gt_swap_last_axes (call, a));
  return gt_matmul (call, a, b, type);
}
