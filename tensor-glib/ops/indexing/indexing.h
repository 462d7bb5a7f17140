#pragma once

/* Indexing by tensors. Every form of it becomes a selection: a layout over the base's memory, as for a
 * view, and a tensor of byte offsets that is added to the address of each element.
 *
 * For example, take rows [2, 0] of an f32 matrix with the shape [3, 4] and the strides [16, 4]. The
 * selection has the shape [2, 4], the strides [0, 4] and the offsets [[32], [0]]. A "gather" job reads
 * those elements, and a "scatter" job writes them. */

#include "core/index-map.h"
#include "core/tensor.h"

/* @layout has the shape and names of the selected elements, with strides of 0 along the axes that
 * @offsets steps through. @offsets is an owned i64 tensor that broadcasts to that shape. */
typedef struct
{
  GTensor *base;
  GtLayout layout;
  GTensor *offsets;
  /* If this is set, @offsets are still the unchecked indices along @indexed_axis of the base. The CPU
   * turns those into offsets as it goes. */
  gboolean has_indices;
  gint indexed_axis;
} GtSelection;

static inline void
gt_selection_clear (GtSelection *self)
{
  g_clear_object (&self->offsets);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (GtSelection, gt_selection_clear)

/* The flat index that @numbering gives to each of the i64 @positions. */
GTensor *gt_renumber (GtCall *call, GTensor *positions, const GtNumbering *numbering);

/* Whether renumbering @n_positions costs less than a pass over a tensor of @size elements. Renumbering
 * divides, which is slow. */
static inline gboolean
gt_is_worth_renumbering (gint64 n_positions, gint64 size)
{
  return n_positions < size / 16;
}

/* The base for a selection that will be read, with about @n_indices offsets. That is @self, unless it
 * requires a gradient and a row-major copy is the cheaper way to record the gather. */
GTensor *gt_as_selectable (GtCall *call, GTensor *self, gint64 n_indices);

/* These two do nothing if the call has failed, so the selection may then be incomplete. */
GTensor *gt_selection_read (GtCall *call, const GtSelection *self);
gboolean gt_selection_write (GtCall *call, const GtSelection *self, GTensor *values, gboolean adds);

/* A back end adds only to aligned elements, and a long sum in a half type would stop growing. So
 * additions go to the tensor that this gives: @target itself where possible, or else an uninitialised
 * temporary of its shape. */
GTensor *gt_begin_adding (GtCall *call, GTensor *target, GTensor *values);

/* Adds @values to the elements of @target. @sums selects the same elements of the tensor that
 * gt_begin_adding() gave. */
gboolean gt_selection_add (GtCall *call,
                           const GtSelection *target,
                           const GtSelection *sums,
                           GTensor *values);

/* Checks @indices against an axis of @base, and turns them into offsets. */
GTensor *gt_index_offsets (GtCall *call, GTensor *indices, GTensor *base, gint axis);

/* Adds the offsets of @indices to the selection's. Making the first ones may be left for later, but a
 * gather that is recorded saves its offsets, so it always has them. */
void gt_selection_add_indices (GtCall *call, GtSelection *self, GTensor *indices, gint axis);

/* Makes the offsets, if that was left for later. */
void gt_selection_make_offsets (GtCall *call, GtSelection *self);

/* Checks that @indices are integers from @lowest up to, but not including, @length. Gives them as
 * i64, and the least and the greatest in @ends. @what says what they index, for messages. */
GTensor *gt_check_indices (GtCall *call,
                           GTensor *indices,
                           gint64 lowest,
                           gint64 length,
                           const gchar *what,
                           gint64 ends[2]);

/* For each true element of @mask, in row-major order, the sum of its indices times @weights. */
GTensor *gt_locate (GtCall *call, GTensor *mask, const gint64 *weights);

GTensor *gt_take (GtCall *call, GTensor *self, GTensor *indices, gint axis);
GTensor *gt_take_along_axis (GtCall *call, GTensor *self, GTensor *indices, gint axis);
GTensor *gt_scatter (
    GtCall *call, GTensor *self, GTensor *indices, GTensor *values, gint axis, gboolean adds);
gboolean gt_put_along_axis (
    GtCall *call, GTensor *self, GTensor *indices, GTensor *values, gint axis, gboolean adds);
