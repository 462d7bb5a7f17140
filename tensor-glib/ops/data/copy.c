#include "ops/data/copy.h"

#include "core/rules.h"
#include "ops/data/allocate.h"
#include "ops/data/literal.h"
#include "runtime/arguments.h"

#include <tensor-glib/gtensor-copy.h>

/**
 * SECTION:gtensor-copy
 * @title: Copying and writing
 * @short_description: Copies, casts, fills and assignment
 *
 * To write to part of a tensor, write to a view of that part.
 */

static GTensor *
copied (GtCall *call, GTensor *result, GTensor *source)
{
  if (result != NULL)
    gt_run_copy (call, gt_backend (result), &result->array, &source->array);
  if (gt_is_tracked (source))
    GT_RECORD (call, &gt_copy_rule, result, source);
  return gt_finish (call, result);
}

GTensor *
gt_copy (GtCall *call, GTensor *self, GtType type, GTensorOrder order)
{
  GtLayout layout;

  if (!gt_check_usable (call, self))
    return NULL;
  gt_layout_init_row_major (&layout, self, 0);
  for (gint axis = 0; axis < layout.rank && order == GTENSOR_ORDER_COLUMN_MAJOR; axis++)
    layout.strides[axis] = axis;
  return copied (call, gt_allocate (call, self, type, &layout), self);
}

GTensor *
gt_astype (GtCall *call, GTensor *self, GtType type)
{
  return copied (call, gt_allocate_like (call, self, type), self);
}

GTensor *
gt_as_type (GtCall *call, GTensor *self, GtType type)
{
  if (!gt_check_usable (call, self))
    return NULL;
  return self->array.type == type ? g_object_ref (self) : gt_astype (call, self, type);
}

GTensor *
gt_as_packed (GtCall *call, GTensor *self, GtType type)
{
  if (!gt_check_usable (call, self))
    return NULL;
  if (self->array.type == type && gt_array_is_row_major (&self->array)
      && gt_array_is_aligned (&self->array))
    return g_object_ref (self);
  return gt_copy (call, self, type, GTENSOR_ORDER_ROW_MAJOR);
}

static gboolean
has_same_elements (const GtArray *input, const GtArray *output)
{
  if (gt_array_address (input) != gt_array_address (output) || input->type != output->type)
    return FALSE;
  for (gint axis = 0; axis < output->rank; axis++)
    if (output->shape[axis] > 1
        && output->strides[axis] != gt_array_broadcast_stride (input, output->rank, axis))
      return FALSE;
  return TRUE;
}

GTensor *
gt_unalias (GtCall *call, GTensor *input, GTensor *output, gboolean is_elementwise)
{
  if (!gt_check_usable (call, input))
    return NULL;
  if (!gt_arrays_overlap (&input->array, &output->array)
      || (is_elementwise && has_same_elements (&input->array, &output->array)))
    return g_object_ref (input);
  return gt_astype (call, input, input->array.type);
}

static gboolean
check_keeps_imaginary_part (GtCall *call, GtType from, GtType to)
{
  if (gt_type_is (from, GT_COMPLEX) && !gt_type_is (to, GT_COMPLEX))
    return gt_fail (call, TYPE, "can't store %s in %s; take the real part first",
                    gt_type_name (from), gt_type_name (to));
  return TRUE;
}

/* A cast would make 0 of NaN, and the type's limit of a float beyond it. */
static gboolean
check_float_fits (GtCall *call, const GTensorScalar *value, GtType type)
{
  g_autofree gchar *text = NULL;
  gdouble whole, end;

  if (!gt_type_is (value->type, GT_FLOAT) || !gt_type_is (type, GT_INTEGER))
    return TRUE;
  whole = trunc (value->value.real);
  end = ldexp (1, (gint) gt_type_size (type) * 8 - gt_type_is (type, GT_SIGNED));
  if (whole < end && whole >= (gt_type_is (type, GT_SIGNED) ? -end : 0))
    return TRUE;
  text = gtensor_scalar_to_string (value);
  return gt_fail (call, OVERFLOW, "%s is out of range for %s", text, gt_type_name (type));
}

gboolean
gt_check_storable (GtCall *call, const GTensorScalar *value, GtType type)
{
  return check_keeps_imaginary_part (call, value->type, type)
         && gt_check_scalar_fits (call, value, type) && check_float_fits (call, value, type);
}

gboolean
gt_check_assignable (GtCall *call, GTensor *source, GtType type)
{
  GtOperand operand = gt_describe (source);

  if (!operand.is_literal)
    return check_keeps_imaginary_part (call, source->array.type, type);
  return gt_check_literal_fits (call, &operand, type)
         && gt_check_storable (call, &operand.scalar, type);
}

gboolean
gt_fill (GtCall *call, GTensor *self, const GTensorScalar *value)
{
  GtElement element;
  GtStorage storage = { .data = (gchar *) &element };

  if (!gt_check_writable (call, self) || !gt_check_storable (call, value, self->array.type))
    return FALSE;
  gt_scalar_store (value, self->array.type, &element);
  gt_note_write (self);
  return gt_run_copy (call, gt_backend (self), &self->array,
                      &(GtArray){ .storage = &storage, .type = self->array.type });
}

gboolean
gt_assign (GtCall *call, GTensor *self, GTensor *source)
{
  g_autoptr (GTensor) safe = NULL;

  if (!gt_check_writable (call, self) || !gt_check_usable (call, source)
      || !gt_check_device (call, self->device, source) || !gt_check_untracked_source (call, source)
      || !gt_check_assignable (call, source, self->array.type)
      || !gt_check_broadcasts_to (call, gt_tensor_dimensions (source), gt_tensor_dimensions (self)))
    return FALSE;
  safe = gt_unalias (call, source, self, TRUE);
  if (safe == NULL)
    return FALSE;
  gt_note_write (self);
  return gt_run_copy (call, gt_backend (self), &self->array, &safe->array);
}

/**
 * gtensor_copy:
 * @self: a #GTensor
 * @order: the order of the copy's elements in memory
 * @error: return location for a #GError, or %NULL
 *
 * Copies the elements and names into a mutable tensor with no gaps.
 *
 * Returns: (transfer full): the copy, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_copy (GTensor *self, GTensorOrder order, GError **error)
{
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), NULL);

  GtCall *call = GT_CALL ("copy", error);

  if (!gt_check_choice (call, "order", order, GTENSOR_ORDER_COLUMN_MAJOR))
    return NULL;
  return gt_copy (call, self, self->array.type, order);
}

/**
 * gtensor_astype:
 * @self: a #GTensor
 * @data_type: the type to convert to
 * @error: return location for a #GError, or %NULL
 *
 * Copies the tensor as another type, keeping its names and the order of its axes in memory.
 *
 * - To a float, a value is rounded once, to nearest with ties to even.
 * - From a float to an integer, it is truncated and saturated, and NaN gives 0.
 * - From one integer to another, it wraps.
 * - From complex to real, the imaginary part is dropped.
 * - To bool, it is true unless it is zero.
 *
 * Returns: (transfer full): the copy, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_astype (GTensor *self, GTensorDataType *data_type, GError **error)
{
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), NULL);
  g_return_val_if_fail (GTENSOR_IS_DATA_TYPE (data_type), NULL);

  return gt_astype (GT_CALL ("astype", error), self, gt_type_of (data_type));
}

/**
 * gtensor_fill:
 * @self: a #GTensor
 * @value: the new value
 * @error: return location for a #GError, or %NULL
 *
 * Sets every element of a mutable tensor. The value is converted as gtensor_astype() does, except
 * that an integer that the type can't hold is an error, and so is a complex number for a real
 * type.
 *
 * Returns: %TRUE on success
 *
 * Since: 1.0
 */
gboolean
gtensor_fill (GTensor *self, const GTensorScalar *value, GError **error)
{
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), FALSE);
  g_return_val_if_fail (value != NULL, FALSE);

  return gt_fill (gt_commit (GT_CALL ("fill", error)), self, value);
}

/**
 * gtensor_assign:
 * @self: a #GTensor
 * @source: the new elements, which must broadcast to the shape of @self
 * @error: return location for a #GError, or %NULL
 *
 * Copies into a mutable tensor, converting as gtensor_astype() does; but complex numbers can't be
 * stored as real ones, and a literal is checked as in gtensor_fill(). The two tensors may overlap.
 *
 * Returns: %TRUE on success
 *
 * Since: 1.0
 */
gboolean
gtensor_assign (GTensor *self, GTensor *source, GError **error)
{
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), FALSE);
  g_return_val_if_fail (GTENSOR_IS_TENSOR (source), FALSE);

  return gt_assign (gt_commit (GT_CALL ("assign", error)), self, source);
}
