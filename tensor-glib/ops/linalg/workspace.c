#include "ops/linalg/workspace.h"

#include "ops/create/range.h"
#include "ops/data/copy.h"
#include "ops/elementwise/apply.h"
#include "ops/evaluate/formula.h"
#include "ops/products/matmul.h"
#include "ops/views/views.h"

GtMatrixWorkspace *
gt_workspace_new (const GtBackward *step)
{
  GtMatrixWorkspace *self;

  if (gt_array_size (&step->saved[0]->array) == 0)
    return NULL;
  self = g_new (GtMatrixWorkspace, 1);
  *self = (GtMatrixWorkspace){ step, step->call, gt_type_arithmetic (step->record->outputs[0].type),
                               g_ptr_array_new_with_free_func (g_object_unref) };
  return self;
}

void
gt_workspace_free (GtMatrixWorkspace *self)
{
  g_ptr_array_unref (self->owned);
  g_free (self);
}

GTensor *
gt_keep (GtMatrixWorkspace *w, GTensor *tensor)
{
  if (tensor != NULL)
    g_ptr_array_add (w->owned, tensor);
  return tensor;
}

void
gt_set_gradient (GtMatrixWorkspace *w, GTensor *gradient)
{
  g_set_object (&w->step->results[0], gradient);
}

GTensor *
gt_widened (GtMatrixWorkspace *w, GTensor *a)
{
  return a != NULL ? gt_keep (w, gt_as_type (w->call, a, w->type)) : NULL;
}

GTensor *
gt_transposed (GtMatrixWorkspace *w, GTensor *a)
{
  return a != NULL ? gt_keep (w, gt_swap_last_axes (w->call, a)) : NULL;
}

GTensor *
gt_times (GtMatrixWorkspace *w, GTensor *a, GTensor *b)
{
  return a != NULL && b != NULL ? gt_keep (w, gt_matmul (w->call, a, b, w->type)) : NULL;
}

GTensor *
gt_plus (GtMatrixWorkspace *w, GTensor *a, GTensor *b)
{
  if (a == NULL || b == NULL)
    return a != NULL ? a : b;
  return gt_keep (w, gt_binary (w->call, GT_OP_add, a, b));
}

GTensor *
gt_minus (GtMatrixWorkspace *w, GTensor *a, GTensor *b)
{
  if (b == NULL)
    return a;
  return gt_keep (w, a != NULL ? gt_binary (w->call, GT_OP_subtract, a, b)
                               : gt_unary (w->call, GT_OP_negative, b));
}

GTensor *
gt_as_column (GtMatrixWorkspace *w, GTensor *vectors)
{
  return vectors != NULL ? gt_keep (w, gt_append_axes (w->call, vectors, 1)) : NULL;
}

GTensor *
gt_as_row (GtMatrixWorkspace *w, GTensor *vectors)
{
  return gt_transposed (w, gt_as_column (w, vectors));
}

/* The numbers of the columns of @model: 0, 1, 2 and so on. */
static GTensor *
number_columns (GtMatrixWorkspace *w, GTensor *model)
{
  if (w->call->failed)
    return NULL;
  return gt_keep (w,
                  gt_ramp (w->call, model->device, GT_I64,
                           model->array.shape[model->array.rank - 1], GT_INT64 (0), GT_INT64 (1)));
}

GTensor *
gt_diagonal_mask (GtMatrixWorkspace *w, GTensor *model)
{
  GTensor *numbers = number_columns (w, model);

  return gt_keep (w, gt_binary (w->call, GT_OP_eq, numbers, gt_as_column (w, numbers)));
}

GTensor *
gt_lower_half (GtMatrixWorkspace *w, GTensor *a)
{
  GTensor *numbers = a != NULL ? number_columns (w, a) : NULL;

  if (numbers == NULL)
    return NULL;
  return gt_keep (w, GT_COMPUTE (w->call, "where(j < i, a, where(j == i, a / 2, 0))",
                                 GT_TENSOR ("i", gt_as_column (w, numbers)),
                                 GT_TENSOR ("j", numbers), GT_TENSOR ("a", a)));
}

GTensor *
gt_fold_symmetric (GtMatrixWorkspace *w, GTensor *gradient)
{
  return gt_lower_half (w, gt_plus (w, gradient, gt_transposed (w, gradient)));
}
