#pragma once

/* The gradient of a view or a gather is a piece of its base's: some values, and where they belong.
 * A piece is never spread over zeros by itself, or n rows of a matrix would cost n matrices. */

#include "core/record.h"
#include "ops/indexing/indexing.h"

typedef struct
{
  GtDimensions shape;
  GtPick pick;
  /* NULL, or as for gt_gather_rule. The piece owns them. */
  GTensor *offsets;
} GtPiece;

/* @pick need only have a stride for each axis of @shape. */
void gt_piece_init (GtPiece *self, GtDimensions shape, const GtPick *pick, GTensor *offsets);
void gt_piece_clear (GtPiece *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (GtPiece, gt_piece_clear)

/* Whether an element may be in the piece more than once. */
gboolean gt_piece_repeats (const GtPiece *self);

/* Makes a piece of a view into the same piece of the view's base, in which @pick places the view.
 * FALSE, with nothing changed, unless new strides are enough for that. */
gboolean gt_piece_move_by_strides (GtPiece *self, const GtPick *pick, const GtForm *view);

/* The same by an offset for each element, on @device. FALSE if those would cost more than a gradient
 * of the whole view does. */
gboolean gt_piece_move_by_offsets (
    GtCall *call, GtPiece *self, const GtPick *pick, const GtForm *view, GTensorDevice *device);

/* The piece's elements within the packed @whole. */
void gt_piece_select (GtCall *call, const GtPiece *self, GTensor *whole, GtSelection *selection);

/* The rule of an operation that adds each of its inputs to a piece of a constant tensor, as constant
 * padding does. The gradient of each input is that piece of the result's gradient.
 * Data: a GtPick for each input, each cut to GT_PICK_SIZE(). Saved: the offsets of each, or NULL. */
extern const GtRule gt_place_rule;
