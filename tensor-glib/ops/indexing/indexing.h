#pragma once

#include "core/numbering.h"
#include "core/tensor.h"

/* Elements of @base that indices pick. @layout is their shape and names, with strides of 0 along
 * the axes that @offsets, an i64 tensor of bytes that broadcasts to it, steps through instead. */
typedef struct
{
  GTensor *base;
  GtLayout layout;
  GTensor *offsets;
} GtSelection;

static inline void
gt_selection_clear (GtSelection *self)
{
  g_clear_object (&self->offsets);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (GtSelection, gt_selection_clear)

/* gt_numbering_find() for each of the i64 @positions. */
GTensor *gt_renumber (GtCall *call, GTensor *positions, const GtNumbering *numbering);

/* Whether that costs less than a pass over a tensor of @size elements. It divides, which is slow. */
static inline gboolean
gt_is_worth_renumbering (gint64 n_positions, gint64 size)
{
  return n_positions < size / 16;
}

/* The base for a selection that will be read, with about @n_indices offsets: @self, or a packed copy
 * if its gradient calls for one. */
GTensor *gt_as_selectable (GtCall *call, GTensor *self, gint64 n_indices);

/* These two do nothing if the call has failed, so the selection need not be whole. */
GTensor *gt_selection_read (GtCall *call, const GtSelection *self);
gboolean gt_selection_write (GtCall *call, const GtSelection *self, GTensor *values, gboolean adds);

/* The back end adds only to aligned elements, and a long sum of halves would stall. So additions go
 * to the tensor that this gives: @target, or a stand-in of its shape with nothing in it yet. */
GTensor *gt_begin_adding (GtCall *call, GTensor *target, GTensor *values);

/* Adds @values to the elements of @target. @sums picks the same ones from what gt_begin_adding() gave. */
gboolean gt_selection_add (GtCall *call,
                           const GtSelection *target,
                           const GtSelection *sums,
                           GTensor *values);

/* Checks @indices against an axis of @base, and turns them into offsets. */
GTensor *gt_index_offsets (GtCall *call, GTensor *indices, GTensor *base, gint axis);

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

GTensor *gt_take (GtCall *call, GTensor *source, GTensor *indices, gint axis);
GTensor *gt_take_along_axis (GtCall *call, GTensor *self, GTensor *indices, gint axis);
GTensor *gt_scatter (
    GtCall *call, GTensor *self, GTensor *indices, GTensor *values, gint axis, gboolean adds);
gboolean gt_put_along_axis (
    GtCall *call, GTensor *self, GTensor *indices, GTensor *values, gint axis, gboolean adds);
