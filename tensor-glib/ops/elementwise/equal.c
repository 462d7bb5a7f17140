/* Whether two whole tensors are equal. */

#include "ops/data/element.h"
#include "ops/elementwise/apply.h"
#include "ops/reduce/reduce.h"
#include "ops/views/views.h"

#include <tensor-glib/gtensor-logic.h>

/* Comparing in chunks needs little memory, and stops soon after the first difference. */
#define CHUNK_LENGTH ((gint64) 1 << 20)

static gboolean all_equal (GtCall *call, GTensor *a, GTensor *b);

static gboolean
parts_equal (GtCall *call, GTensor *a, GTensor *b, gint axis, gint64 start, gint64 length)
{
  g_autoptr (GTensor) of_a = gt_slice (call, a, axis, start, length, 1);
  g_autoptr (GTensor) of_b = gt_slice (call, b, axis, start, length, 1);

  return !call->failed && all_equal (call, of_a, of_b);
}

static gboolean
all_equal (GtCall *call, GTensor *a, GTensor *b)
{
  gint order[GT_MAX_RANK];
  const gint *axis = order;
  gint64 length;

  if (gt_array_size (&a->array) == 0)
    return TRUE;
  if (gt_array_size (&a->array) == 1)
    {
      GTensorScalar first = gt_first_element (call, a);
      GTensorScalar second = gt_first_element (call, b);

      return !call->failed && gtensor_scalar_equal (&first, &second);
    }
  /* gtensor_equal() can't report an error, so if memory runs out it goes on with smaller chunks. */
  if (gt_array_size (&a->array) <= CHUNK_LENGTH)
    {
      GtCall *attempt = GT_CALL (call->name, NULL);
      g_autoptr (GTensor) same = gt_binary (attempt, GT_OP_eq, a, b);
      g_autoptr (GTensor) all = gt_reduce (attempt, GT_REDUCE_ALL, same, GT_EVERY_AXIS, FALSE);

      if (all != NULL)
        return gt_first_element (call, all).value.boolean;
    }

  gt_sort_axes (a->array.strides, a->array.rank, order);
  while ((length = a->array.shape[*axis]) == 1)
    axis++;
  return parts_equal (call, a, b, *axis, 0, length / 2)
         && parts_equal (call, a, b, *axis, length / 2, length - length / 2);
}

/**
 * gtensor_equal:
 * @self: a #GTensor
 * @other: (nullable): the tensor to compare with
 *
 * Compares whole tensors, whatever their strides and names. NaN equals nothing, -0 equals 0, and a
 * released tensor equals none. To compare element by element, use gtensor_eq().
 *
 * Returns: whether both have the same device, type, shape and values
 *
 * Since: 1.0
 */
gboolean
gtensor_equal (GTensor *self, GTensor *other)
{
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), FALSE);
  g_return_val_if_fail (other == NULL || GTENSOR_IS_TENSOR (other), FALSE);

  GtCall *call = GT_CALL ("equal", NULL);
  g_autoptr (GTensor) unnamed = gt_unnamed (call, self);

  if (unnamed == NULL || !gt_check_usable (call, other)
      || !gtensor_device_equal (self->device, other->device)
      || self->array.type != other->array.type
      || !gt_array_has_shape (&self->array, other->array.shape, other->array.rank))
    return FALSE;
  return all_equal (call, unnamed, other);
}
