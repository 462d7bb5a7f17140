#pragma once

/* What the layers and optimisers ask of their arguments. */

#include "core/tensor.h"

/* Usable, and of a real float type. @role is what messages call it, such as "the weight". */
gboolean gt_check_float (GtCall *call, GTensor *self, const gchar *role);

/* Usable, and with exactly this shape. */
gboolean
gt_check_shape (GtCall *call, GTensor *self, const gchar *role, const gint64 *shape, gint rank);

/* Turns @axis of @result from the inputs of @weight, which is [outputs, inputs, ...], into its outputs.
 * @bias, which may be NULL, has a float for each output, and names the axis if the weight doesn't. */
gboolean
gt_map_features (GtCall *call, GtLayout *result, gint axis, GTensor *weight, GTensor *bias);

/* From @low to @high, both included, and so not NaN. */
gboolean
gt_check_between (GtCall *call, const gchar *role, gdouble value, gdouble low, gdouble high);

static inline gboolean
gt_check_not_negative (GtCall *call, const gchar *role, gdouble value)
{
  return gt_check_between (call, role, value, 0, G_MAXDOUBLE);
}
