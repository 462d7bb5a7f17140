#pragma once

/* For operations that expect certain axes in certain places, such as an image's height and width.
 * They find those axes by name where they have names, and by position otherwise. */

#include "core/tensor.h"

/* The axis that is named @role, or -1. A role of "channel" also finds "channels". @names may be
 * NULL, and so may any of them. */
gint gt_find_named_axis (const gchar *const *names, gint rank, const gchar *role);

/* Fills @order, for gt_permute(), so that the axes named as @roles come last and in that order. The
 * other axes take the places that are left, in the order that they have. @roles ends in NULL.
 * Gives whether any axis moves. */
gboolean
gt_order_by_names (const gchar *const *names, gint rank, const gchar *const *roles, gint *order);

/* A view of @self in that order. */
GTensor *gt_permute_by_names (GtCall *call, GTensor *self, const gchar *const *roles);
