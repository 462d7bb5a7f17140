/* Builds layouts from users' shapes and names, and checks axes and indices. */

#include "core/layout.h"

#include "core/data-type.h"

#include <string.h>

gboolean
gt_layout_init_shape (GtCall *call, GtLayout *self, const gint64 *shape, gsize n_dimensions)
{
  gt_layout_init (self, 0);
  if (!gt_check_rank (call, n_dimensions))
    return FALSE;
  for (gsize axis = 0; axis < n_dimensions; axis++)
    {
      if (shape[axis] < 0)
        return gt_fail (call, SHAPE,
                        "shape %s has a negative dimension (axis %d: %" G_GINT64_FORMAT ")",
                        GT_LIST (shape, n_dimensions), (gint) axis, shape[axis]);
      gt_layout_append (self, shape[axis], 0, NULL);
    }
  return TRUE;
}

gboolean
gt_layout_set_names (GtCall *call, GtLayout *self, const gchar *const *names, gsize n_names)
{
  if (n_names != 0 && n_names != (gsize) self->rank)
    return gt_fail (call, NAME,
                    "%" G_GSIZE_FORMAT " dimension names for the %d dimensions of shape %s",
                    n_names, self->rank, GT_SHAPE (self));

  for (gint axis = 0; axis < self->rank; axis++)
    {
      const gchar *name = n_names > 0 ? names[axis] : NULL;

      if (name != NULL && !g_utf8_validate (name, -1, NULL))
        return gt_fail (call, NAME, "the name '%s' of axis %d is not UTF-8", name, axis);
      self->names[axis] = name != NULL && name[0] != '\0' ? name : NULL;
    }
  return gt_check_unique_names (call, self);
}

void
gt_layout_pack (GtLayout *self, GtType type)
{
  gint64 stride = gt_type_size (type);
  gint order[GT_MAX_RANK];

  gt_sort_axes (self->strides, self->rank, order);
  for (gint i = self->rank - 1; i >= 0; i--)
    {
      self->strides[order[i]] = stride;
      stride *= MAX (self->shape[order[i]], 1);
    }
}

gboolean
gt_check_rank (GtCall *call, gsize rank)
{
  return rank <= GT_MAX_RANK
         || gt_fail (call, SHAPE, "%" G_GSIZE_FORMAT " dimensions are more than the limit of %d",
                     rank, GT_MAX_RANK);
}

gboolean
gt_check_size (GtCall *call, const GtLayout *layout, GtType type)
{
  gint64 bytes = gt_type_size (type);

  /* Axes of length 0 are left out, so that no partial product of a shape can overflow either. */
  for (gint axis = 0; axis < layout->rank; axis++)
    if (__builtin_mul_overflow (bytes, MAX (layout->shape[axis], 1), &bytes))
      return gt_fail (call, OVERFLOW, "the size of shape %s of %s overflows 64 bits",
                      GT_SHAPE (layout), gt_type_name (type));
  return TRUE;
}

gboolean
gt_check_unique_names (GtCall *call, const GtLayout *layout)
{
  for (gint axis = 1; axis < layout->rank; axis++)
    for (gint earlier = 0; earlier < axis && layout->names[axis] != NULL; earlier++)
      if (g_strcmp0 (layout->names[earlier], layout->names[axis]) == 0)
        return gt_fail (call, NAME, "the name '%s' would be on both axes %d and %d of %s",
                        layout->names[axis], earlier, axis, GT_NAMES (layout->names, layout->rank));
  return TRUE;
}

gboolean
gt_check_axis (GtCall *call, gint *axis, gint rank)
{
  if (*axis < -rank || *axis >= rank)
    return gt_fail (call, AXIS, "axis %d is out of range for %d dimensions", *axis, rank);
  *axis = gt_axis_from_start (*axis, rank);
  return TRUE;
}

gboolean
gt_check_axes (GtCall *call, const gint *axes, gsize n_axes, gint rank, GtAxes *set)
{
  *set = 0;
  for (gsize i = 0; i < n_axes; i++)
    {
      gint axis = axes[i];

      if (!gt_check_axis (call, &axis, rank))
        return FALSE;
      if (*set & GT_AXIS (axis))
        return gt_fail (call, AXIS, "axis %d is given twice", axis);
      *set |= GT_AXIS (axis);
    }
  return TRUE;
}

gboolean
gt_check_index (GtCall *call, gint64 *index, gint axis, gint64 length)
{
  if (*index < -length || *index >= length)
    return gt_fail (call, INDEX,
                    "index %" G_GINT64_FORMAT
                    " is out of range for axis %d of length %" G_GINT64_FORMAT,
                    *index, axis, length);
  *index += *index < 0 ? length : 0;
  return TRUE;
}
