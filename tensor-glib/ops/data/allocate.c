/* Allocating an operation's result, and choosing the order of its axes in memory. */

#include "ops/data/allocate.h"

GTensor *
gt_allocate (GtCall *call, GTensor *model, GtType type, GtLayout *layout)
{
  return gt_check_usable (call, model)
             ? gt_tensor_allocate (call, model->device, type, layout, FALSE)
             : NULL;
}

GTensor *
gt_allocate_vector (GtCall *call, GTensor *model, GtType type, gint64 length)
{
  GtLayout layout;

  gt_layout_init (&layout, 0);
  gt_layout_append (&layout, length, 0, NULL);
  return gt_allocate (call, model, type, &layout);
}

/* Whether @array is repeated along no axis when it is broadcast to @layout. Only then do its strides
 * put all the axes in an order. */
static gboolean
has_an_order (const GtArray *array, const GtLayout *layout)
{
  for (gint axis = 0; axis < layout->rank; axis++)
    if (layout->shape[axis] > 1 && gt_array_broadcast_stride (array, layout->rank, axis) == 0)
      return FALSE;
  return TRUE;
}

/* Whether the strides of @array never grow along the axes in @order. NULL stands for row-major order. */
static gboolean
follows_order (const GtArray *array, gint rank, const gint *order)
{
  gint64 previous = G_MAXINT64;

  for (gint i = 0; i < rank; i++)
    {
      gint64 stride = ABS (gt_array_broadcast_stride (array, rank, order != NULL ? order[i] : i));

      if (stride > previous)
        return FALSE;
      previous = stride != 0 ? stride : previous;
    }
  return TRUE;
}

void
gt_layout_follow (GtLayout *layout, GTensor *const *inputs, gsize n_inputs)
{
  const GtArray *model = NULL;
  gint order[GT_MAX_RANK];
  gboolean agree;

  for (gsize i = 0; i < n_inputs && model == NULL && layout->rank > 1; i++)
    if (has_an_order (&inputs[i]->array, layout))
      model = &inputs[i]->array;
  agree = model != NULL && !follows_order (model, layout->rank, NULL);

  if (agree)
    {
      for (gint axis = 0; axis < layout->rank; axis++)
        layout->strides[axis] = gt_array_broadcast_stride (model, layout->rank, axis);
      gt_sort_axes (layout->strides, layout->rank, order);
    }
  for (gsize i = 0; i < n_inputs && agree; i++)
    agree = follows_order (&inputs[i]->array, layout->rank, order);
  for (gint axis = 0; axis < layout->rank && !agree; axis++)
    layout->strides[axis] = 0;
}

static GTensor *
allocate_like (GtCall *call, GTensor *model, GtType type, gboolean zeroed)
{
  GtLayout layout;

  if (!gt_check_usable (call, model))
    return NULL;
  gt_layout_init_tensor (&layout, model, 0);
  gt_layout_follow (&layout, &model, 1);
  return gt_tensor_allocate (call, model->device, type, &layout, zeroed);
}

GTensor *
gt_allocate_like (GtCall *call, GTensor *model, GtType type)
{
  return allocate_like (call, model, type, FALSE);
}

GTensor *
gt_zeros_like (GtCall *call, GTensor *model, GtType type)
{
  return allocate_like (call, model, type, TRUE);
}
