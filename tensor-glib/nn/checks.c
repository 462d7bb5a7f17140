/* The checks of arguments that several layers share. */

#include "nn/checks.h"

gboolean
gt_check_float (GtCall *call, GTensor *self, const gchar *role)
{
  return gt_check_usable (call, self)
         && (gt_type_is (self->array.type, GT_FLOAT)
             || gt_fail (call, TYPE, "%s must be of a real float type, not %s", role,
                         gt_type_name (self->array.type)));
}

gboolean
gt_check_shape (GtCall *call, GTensor *self, const gchar *role, const gint64 *shape, gint rank)
{
  return gt_check_usable (call, self)
         && (gt_array_has_shape (&self->array, shape, rank)
             || gt_fail (call, SHAPE, "%s must have shape %s, not %s", role, GT_LIST (shape, rank),
                         GT_SHAPE (&self->array)));
}

gboolean
gt_map_features (GtCall *call, GtLayout *result, gint axis, GTensor *weight, GTensor *bias)
{
  if (gt_names_conflict (result->names[axis], gt_tensor_name (weight, 1)))
    return gt_fail (call, NAME, "the weight takes '%s', but the input has '%s'", weight->names[1],
                    result->names[axis]);
  result->shape[axis] = weight->array.shape[0];
  result->names[axis] = gt_tensor_name (weight, 0);
  if (bias == NULL)
    return !call->failed;
  if (!gt_check_float (call, bias, "the bias")
      || !gt_check_shape (call, bias, "the bias", &result->shape[axis], 1)
      || !gt_check_broadcasts_to (call, gt_tensor_dimensions (bias),
                                  (GtDimensions){ 1, &result->shape[axis], &result->names[axis] }))
    return FALSE;
  if (result->names[axis] == NULL)
    result->names[axis] = gt_tensor_name (bias, 0);
  return TRUE;
}

gboolean
gt_check_between (GtCall *call, const gchar *role, gdouble value, gdouble low, gdouble high)
{
  if (value >= low && value <= high)
    return !call->failed;
  if (high == G_MAXDOUBLE)
    return gt_fail (call, INVALID_ARGUMENT, "%s must be finite and at least %g, not %g", role, low,
                    value);
  return gt_fail (call, INVALID_ARGUMENT, "%s must be from %g to %g, not %g", role, low, high,
                  value);
}
