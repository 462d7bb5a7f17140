/* Writing to a tensor that exists: fill and assign, and the checks that every such write makes. */

#include "core/declaration.h"
#include "ops/data/copy.h"
#include "ops/data/literal.h"

#include <tensor-glib/gtensor-copy.h>

/* Whether each element of @output is the very memory of the element of @input that it is made from. */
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

static GTensor *
unalias (GtCall *call, GTensor *input, const GtArray *output, gboolean is_elementwise)
{
  if (!gt_check_usable (call, input))
    return NULL;
  if (!gt_arrays_overlap (&input->array, output)
      || (is_elementwise && has_same_elements (&input->array, output)))
    return g_object_ref (input);
  return gt_astype (call, input, input->array.type);
}

GTensor *
gt_unalias (GtCall *call, GTensor *input, GTensor *output, gboolean is_elementwise)
{
  return unalias (call, input, &output->array, is_elementwise);
}

static gboolean
check_keeps_imaginary_part (GtCall *call, GtType from, GtType to)
{
  if (gt_type_is (from, GT_COMPLEX) && !gt_type_is (to, GT_COMPLEX))
    return gt_fail (call, TYPE, "can't store %s in %s; take the real part first",
                    gt_type_name (from), gt_type_name (to));
  return TRUE;
}

/* A cast to an integer would silently turn NaN into 0, and a float out of range into the type's limit. */
static inline gboolean
check_float_fits (GtCall *call, const GTensorScalar *value, GtType type)
{
  gdouble whole, end;

  if (!gt_type_is (value->type, GT_FLOAT) || !gt_type_is (type, GT_INTEGER))
    return TRUE;
  whole = trunc (value->value.real);
  end = ldexp (1, (gint) gt_type_size (type) * 8 - gt_type_is (type, GT_SIGNED));
  if (whole < end && whole >= (gt_type_is (type, GT_SIGNED) ? -end : 0))
    return TRUE;

  g_autofree gchar *text = gtensor_scalar_to_string (value);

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

  return check_keeps_imaginary_part (call, source->array.type, type)
         && (!operand.is_literal
             || (gt_check_literal_fits (call, &operand, type)
                 && check_float_fits (call, &operand.scalar, type)));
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

/* Writes to @part, which is some or all of the writable @self. */
static gboolean
assign (GtCall *call, GTensor *self, const GtArray *part, GtDimensions dimensions, GTensor *source)
{
  g_autoptr (GTensor) safe = NULL;

  if (!gt_check_usable (call, source) || !gt_check_device (call, self->device, source)
      || !gt_check_untracked_source (call, source)
      || !gt_check_assignable (call, source, self->array.type)
      || !gt_check_broadcasts_to (call, gt_tensor_dimensions (source), dimensions))
    return FALSE;
  safe = unalias (call, source, part, TRUE);
  if (safe == NULL)
    return FALSE;
  gt_note_write (self);
  return gt_run_copy (call, gt_backend (self), part, &safe->array);
}

gboolean
gt_assign (GtCall *call, GTensor *self, GTensor *source)
{
  return gt_check_writable (call, self)
         && assign (call, self, &self->array, gt_tensor_dimensions (self), source);
}

gboolean
gt_assign_part (GtCall *call, GTensor *self, const GtLayout *layout, GTensor *source)
{
  /* An empty part has no element 0 to keep inside the storage. */
  gint64 offset = gt_product (layout->shape, layout->rank) > 0 ? layout->offset : 0;
  GtArray part = { self->array.storage, offset,        self->array.type,
                   layout->rank,        layout->shape, layout->strides };

  return gt_check_writable (call, self)
         && assign (call, self, &part, gt_layout_dimensions (layout), source);
}

GT_DECLARE_WRITE (fill, ((tensor, self), (scalar, value)))
{
  return gt_fill (gt_commit (call), self, value);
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
  return GT_INVOKE (fill, self, value);
}

GT_DECLARE_WRITE (assign, ((tensor, self), (tensor, source)))
{
  return gt_assign (gt_commit (call), self, source);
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
  return GT_INVOKE (assign, self, source);
}
