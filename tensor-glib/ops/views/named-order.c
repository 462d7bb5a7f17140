/* Ordering axes by their names, for operations that expect certain axes in certain places. */

#include "ops/views/named-order.h"

#include "ops/views/views.h"

gint
gt_find_named_axis (const gchar *const *names, gint rank, const gchar *role)
{
  for (gint axis = 0; names != NULL && axis < rank; axis++)
    if (g_strcmp0 (names[axis], role) == 0)
      return axis;
  return g_str_equal (role, "channel") ? gt_find_named_axis (names, rank, "channels") : -1;
}

gboolean
gt_order_by_names (const gchar *const *names, gint rank, const gchar *const *roles, gint *order)
{
  gint first_role = rank - (gint) g_strv_length ((gchar **) roles), next = 0;
  gboolean moves = FALSE;
  GtAxes placed = 0;

  for (gint place = 0; place < rank; place++)
    {
      order[place] =
          place >= first_role ? gt_find_named_axis (names, rank, roles[place - first_role]) : -1;
      if (order[place] >= 0)
        placed |= GT_AXIS (order[place]);
    }
  for (gint place = 0; place < rank; place++)
    {
      while (order[place] < 0 && (placed & GT_AXIS (next)) != 0)
        next++;
      if (order[place] < 0)
        order[place] = next++;
      moves |= order[place] != place;
    }
  return moves;
}

GTensor *
gt_permute_by_names (GtCall *call, GTensor *self, const gchar *const *roles)
{
  gint order[GT_MAX_RANK];

  if (!gt_check_usable (call, self))
    return NULL;
  return gt_order_by_names ((const gchar *const *) self->names, self->array.rank, roles, order)
             ? gt_permute (call, self, order)
             : g_object_ref (self);
}
