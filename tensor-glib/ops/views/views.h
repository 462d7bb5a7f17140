#pragma once

/* The views that other operations are built of; slice.c explains how a view works. Unless they say
 * otherwise, these functions trust their axes and ranges. */

#include "core/tensor.h"

/* @length elements of @axis, from @start in steps of @step. */
GTensor *
gt_slice (GtCall *call, GTensor *self, gint axis, gint64 start, gint64 length, gint64 step);
GTensor *gt_index (GtCall *call, GTensor *self, gint axis, gint64 index);
GTensor *gt_permute (GtCall *call, GTensor *self, const gint *order);
GTensor *gt_transpose (GtCall *call, GTensor *self);
GTensor *gt_unnamed (GtCall *call, GTensor *self);

/* Drops @axes, keeping element 0 of each. */
GTensor *gt_drop_axes (GtCall *call, GTensor *self, GtAxes axes);

/* Adds axes of length 1, at the places that @axes have in the result. */
GTensor *gt_insert_axes (GtCall *call, GTensor *self, GtAxes axes);

GTensor *gt_append_axes (GtCall *call, GTensor *self, gint n_axes);

/* Gives back the @axes of @model that a reduction dropped, with length 1 and their names. @self may have
 * more axes in front. */
GTensor *gt_restore_axes (GtCall *call, GTensor *self, GTensor *model, GtAxes axes);

/* A view whose elements may overlap, which then is immutable. If it also requires a gradient it is
 * copied, since an address in it wouldn't tell the backward pass which element a further view reads. */
GTensor *gt_overlapping_view (GtCall *call, GTensor *self, const GtLayout *layout);

/* Checks @axes, and moves them, in their order, to the front or else to the back. */
GTensor *
gt_group_axes (GtCall *call, GTensor *self, const gint *axes, gsize n_axes, gboolean to_front);

/* These check their arguments. */
GTensor *gt_bitcast (GtCall *call, GTensor *self, GtType type);
GTensor *gt_swap_last_axes (GtCall *call, GTensor *self);
GTensor *gt_diagonal (GtCall *call, GTensor *self, gint64 offset, gint axis1, gint axis2);
GTensor *gt_broadcast_to (GtCall *call, GTensor *self, const GtLayout *target);

/* Applies Python's rules to a slice of an axis of @length: ends count from the back when negative,
 * and are clamped. Gives how many elements it has, and the first in @start. */
gboolean gt_resolve_slice (
    GtCall *call, gint64 length, gint64 *start, gint64 stop, gint64 step, gint64 *n_elements);

/* Narrows @axis of @layout as gt_slice() does. */
void gt_layout_slice (GtLayout *layout, gint axis, gint64 start, gint64 length, gint64 step);
