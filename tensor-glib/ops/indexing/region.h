#pragma once

/* A region is the part of a tensor that a view or a gather read: an index map, with offsets for a
 * gather. The backward pass keeps the gradient of a view or a gather as its values and a region, and
 * adds those in place. If it spread each over zeros, the n rows of a matrix would cost n matrices. */

#include "core/record.h"
#include "ops/indexing/indexing.h"

typedef struct
{
  GtDimensions shape;
  GtIndexMap map;
  /* NULL, or the offsets of a gather, as in gt_record_gather(). The region owns them. */
  GTensor *offsets;
} GtRegion;

/* @map may be cut to the rank of @shape. */
void gt_region_init (GtRegion *self, GtDimensions shape, const GtIndexMap *map, GTensor *offsets);
void gt_region_clear (GtRegion *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (GtRegion, gt_region_clear)

/* Whether an element may be in the region more than once. */
gboolean gt_region_repeats (const GtRegion *self);

/* Turns a region of a view into the same region of the view's base, in which @map places the view.
 * FALSE, with nothing changed, unless new strides are enough for that. */
gboolean gt_region_move_by_strides (GtRegion *self, const GtIndexMap *map, const GtForm *view);

/* The same, by making an offset for each element, on @device. FALSE if those offsets would cost more
 * than a gradient of the whole view does. */
gboolean gt_region_move_by_offsets (
    GtCall *call, GtRegion *self, const GtIndexMap *map, const GtForm *view, GTensorDevice *device);

/* Selects the region's elements in @whole, which is row-major. */
void gt_region_select (GtCall *call, const GtRegion *self, GTensor *whole, GtSelection *selection);

/* The rule of an operation that adds each of its inputs to a region of a constant tensor, as constant
 * padding does. The gradient of each input is that region of the result's gradient.
 * Data: a GtIndexMap for each input, each cut to GT_INDEX_MAP_SIZE(). Saved: the offsets of each, or NULL. */
extern const GtRule gt_place_rule;
