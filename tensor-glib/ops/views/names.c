/* Finding an axis by its name, and views that rename the axes or order them by name. */

#include "core/declaration.h"
#include "ops/views/views.h"

#include <tensor-glib/gtensor-names.h>

/**
 * SECTION:gtensor-names
 * @title: Dimension names
 * @short_description: Naming axes, and finding them by name
 *
 * Names are unique within a tensor, and the empty string is no name. Broadcasting goes by position
 * as always, but two different names on one axis are an error, even if the lengths match. So is a
 * result that would have one name twice.
 *
 * Any function that takes an axis takes one by name through gtensor_find_axis():
 *
 * |[<!-- language="C" -->
 * gint batch = gtensor_find_axis (images, "batch", NULL);
 * g_autoptr (GTensor) average = gtensor_mean_axes (images, &batch, 1, FALSE, &error);
 * ]|
 */

static gint
look_up (GTensor *self, const gchar *name)
{
  for (gint axis = 0; axis < self->array.rank && name != NULL; axis++)
    if (g_strcmp0 (gt_tensor_name (self, axis), name) == 0)
      return axis;
  return GTENSOR_NO_AXIS;
}

/**
 * gtensor_find_axis:
 * @self: a #GTensor
 * @name: the name of an axis
 * @error: return location for a #GError, or %NULL
 *
 * Finds an axis by its name.
 *
 * Returns: the axis, or %GTENSOR_NO_AXIS on error
 *
 * Since: 1.0
 */
gint
gtensor_find_axis (GTensor *self, const gchar *name, GError **error)
{
  GT_REQUIRE (GTENSOR_IS_TENSOR (self), GTENSOR_NO_AXIS);
  GT_REQUIRE (name != NULL, GTENSOR_NO_AXIS);

  gint axis = look_up (self, name);

  if (axis == GTENSOR_NO_AXIS)
    gt_report (GT_CALL ("find_axis", error), GTENSOR_ERROR_NAME,
               "there is no axis named '%s' in %s", name, GT_NAMES (self->names, self->array.rank));
  return axis;
}

/* A view of @self with @layout, once the @names that a user gave have passed their checks. */
static GTensor *
view_with_names (
    GtCall *call, GTensor *self, GtLayout *layout, const gchar *const *names, gsize n_names)
{
  return gt_layout_set_names (call, layout, names, n_names) ? gt_tensor_view (self, layout) : NULL;
}

GT_DECLARE (rename, ((tensor, self), (names, names)))
{
  GtLayout layout;

  gt_layout_init_tensor (&layout, self, 0);
  return view_with_names (call, self, &layout, names.items, names.length);
}

/**
 * gtensor_rename:
 * @self: a #GTensor
 * @names: (array length=n_names) (nullable): a name for each axis, unique or empty; or none, to
 *   remove all
 * @n_names: the length of @names
 * @error: return location for a #GError, or %NULL
 *
 * Names all axes anew.
 *
 * Returns: (transfer full): a view with those names, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_rename (GTensor *self, const gchar *const *names, gsize n_names, GError **error)
{
  return GT_INVOKE (rename, self, (GtStrings){ names, n_names });
}

GTensor *
gt_unnamed (GtCall *call, GTensor *self)
{
  if (!gt_check_usable (call, self))
    return NULL;
  return self->names != NULL ? invoke_rename (call, self, (GtStrings){ 0 }) : g_object_ref (self);
}

GT_DECLARE (rename_axis, ((tensor, self), (axis, axis), (text, name)))
{
  GtLayout layout;

  gt_layout_init_tensor (&layout, self, 0);
  layout.names[axis] = name;
  return view_with_names (call, self, &layout, layout.names, layout.rank);
}

/**
 * gtensor_rename_axis:
 * @self: a #GTensor
 * @axis: the axis; a negative one counts from the end
 * @name: the new name, or an empty one to remove it
 * @error: return location for a #GError, or %NULL
 *
 * Names one axis anew.
 *
 * Returns: (transfer full): a view with that name, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_rename_axis (GTensor *self, gint axis, const gchar *name, GError **error)
{
  return GT_INVOKE (rename_axis, self, axis, name);
}

GT_DECLARE (align_to, ((tensor, self), (names, names)))
{
  GtAxes mentioned = 0;
  gsize n_ellipses = 0;
  GtLayout layout;
  gint n_left;

  for (gsize i = 0; i < names.length; i++)
    {
      gint axis = look_up (self, names.items[i]);

      if (g_strcmp0 (names.items[i], "...") == 0)
        n_ellipses++;
      else if (axis != GTENSOR_NO_AXIS)
        mentioned |= GT_AXIS (axis);
    }
  n_left = self->array.rank - __builtin_popcountll (mentioned);
  if (!gt_check_rank (call, names.length - n_ellipses + n_left))
    return NULL;
  if (n_ellipses > 1 || (n_ellipses == 0 && n_left > 0))
    return gt_fail_null (call, NAME, "%s must mention each axis of %s, or have one '...'",
                         GT_NAMES (names.items, MIN (names.length, GT_MAX_RANK)),
                         GT_NAMES (self->names, self->array.rank));

  gt_layout_init (&layout, self->array.offset);
  for (gsize i = 0; i < names.length; i++)
    if (g_strcmp0 (names.items[i], "...") == 0)
      gt_layout_append_others (&layout, self, mentioned);
    else if (look_up (self, names.items[i]) != GTENSOR_NO_AXIS)
      gt_layout_append_axis (&layout, self, look_up (self, names.items[i]));
    else
      gt_layout_append (&layout, 1, 0, names.items[i]);
  return view_with_names (call, self, &layout, layout.names, layout.rank);
}

/**
 * gtensor_align_to:
 * @self: a #GTensor
 * @names: (array length=n_names) (nullable): the names of the view's axes; one may be `...`, for
 *   all the axes that aren't mentioned
 * @n_names: the length of @names
 * @error: return location for a #GError, or %NULL
 *
 * Puts the axes in the order of some names, and inserts one of length 1 for each name that the
 * tensor lacks. Tensors that are aligned to the same names broadcast by name. Without `...`, every
 * axis must be mentioned.
 *
 * Returns: (transfer full): the view, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_align_to (GTensor *self, const gchar *const *names, gsize n_names, GError **error)
{
  return GT_INVOKE (align_to, self, (GtStrings){ names, n_names });
}
