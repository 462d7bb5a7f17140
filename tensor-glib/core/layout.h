#pragma once

/* Describes the axes of a tensor before it is made, and checks users' shapes, axes and indices. To
 * allocate a row-major [2, 3]:
 *
 *   gt_layout_init (&layout, 0);
 *   gt_layout_append (&layout, 2, 0, NULL);
 *   gt_layout_append (&layout, 3, 0, NULL);
 *   result = gt_tensor_allocate (call, device, GT_F32, &layout, FALSE); */

#include "core/array.h"
#include "runtime/call.h"

/* The axes of a tensor that is about to be made, built up on the stack. Only the first @rank
 * entries are ever set or read. Names are borrowed, and NULL where an axis has none. */
typedef struct
{
  gint rank;
  gint64 offset;
  gint64 shape[GT_MAX_RANK];
  gint64 strides[GT_MAX_RANK];
  const gchar *names[GT_MAX_RANK];
} GtLayout;

static inline void
gt_layout_init (GtLayout *self, gint64 offset)
{
  self->rank = 0;
  self->offset = offset;
}

static inline void
gt_layout_append (GtLayout *self, gint64 length, gint64 stride, const gchar *name)
{
  self->shape[self->rank] = length;
  self->strides[self->rank] = stride;
  self->names[self->rank++] = name;
}

static inline GtArray
gt_layout_array (const GtLayout *self, GtStorage *storage, GtType type)
{
  return (GtArray){ storage, self->offset, type, self->rank, self->shape, self->strides };
}

/* Starts a layout from a user's shape, with no names and strides of 0. */
gboolean
gt_layout_init_shape (GtCall *call, GtLayout *self, const gint64 *shape, gsize n_dimensions);

/* Gives the layout a user's names: none, or one for each axis. */
gboolean
gt_layout_set_names (GtCall *call, GtLayout *self, const gchar *const *names, gsize n_names);

/* Replaces the strides with ones that leave no gaps, keeping the axes in the order of the old
 * ones. So strides of 0 give row-major order, and another tensor's give the order of that. */
void gt_layout_pack (GtLayout *self, GtType type);

gboolean gt_check_rank (GtCall *call, gsize rank);
gboolean gt_check_size (GtCall *call, const GtLayout *layout, GtType type);
gboolean gt_check_unique_names (GtCall *call, const GtLayout *layout);

/* For an axis that is known to be in range, and may count from the end. */
static inline gint
gt_axis_from_start (gint axis, gint rank)
{
  return axis < 0 ? axis + rank : axis;
}

/* These three count a negative axis or index from the end. */
gboolean gt_check_axis (GtCall *call, gint *axis, gint rank);
gboolean gt_check_axes (GtCall *call, const gint *axes, gsize n_axes, gint rank, GtAxes *set);
gboolean gt_check_index (GtCall *call, gint64 *index, gint axis, gint64 length);
