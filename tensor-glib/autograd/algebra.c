#include "autograd/algebra.h"

#include "ops/apply.h"
#include "ops/copy.h"
#include "ops/matmul.h"
#include "ops/range.h"
#include "ops/views.h"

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
