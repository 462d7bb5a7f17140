#pragma once

/* How the backward pass knows where the elements of a view or a gather came from. A tensor's
 * elements are numbered in row-major order, whatever its strides. In a 3 x 4 matrix, column 1 is the
 * pick with offset 1 and stride 4. */

#include "core/record.h"

/* Where the elements of one tensor lie in a row-major other, counted in elements. */
typedef struct
{
  /* The bytes to an element in any offsets, which displace them further. */
  gint64 unit;
  gint64 offset;
  gint64 strides[GT_MAX_RANK];
} GtPick;

#define GT_PICK_SIZE(rank) (offsetof (GtPick, strides) + (rank) * sizeof (gint64))

/* Turns a position, such as an address, into the number of an element. The distance from @origin
 * is split into digits of the falling @places, and each digit times its weight is added to @first. */
typedef struct
{
  gint64 origin;
  gint64 first;
  gint n_digits;
  gint64 places[GT_MAX_RANK];
  gint64 lengths[GT_MAX_RANK];
  gint64 weights[GT_MAX_RANK];
} GtNumbering;

/* For offsets into the storage of @array. Along a broadcast axis, all count as element 0: every copy
 * has the same gradient in the end. FALSE if an offset doesn't tell which element it is. */
gboolean gt_numbering_init_array (GtNumbering *self, const GtArray *array);

/* For the numbers of the elements of a view that isn't empty, giving their numbers in its base. */
void gt_numbering_init_view (GtNumbering *self, const GtPick *pick, GtDimensions view);

gint64 gt_numbering_find (const GtNumbering *self, gint64 position);

/* These take the positions that @strides reach from @start, for a shape that isn't empty. The first
 * tells whether their numbers are evenly spaced too, which the second assumes. */
gboolean gt_numbering_has_pick (const GtNumbering *self,
                                gint64 start,
                                const gint64 *strides,
                                GtDimensions shape);
void gt_numbering_find_pick (
    const GtNumbering *self, gint64 start, const gint64 *strides, GtDimensions shape, GtPick *pick);

/* These stand in for a rule in the record of a view or a gather. They have no function: the record says
 * which elements were read, and the backward pass adds the gradient straight to those.
 * Data: a GtPick. Saved, for a gather: the offsets. */
extern const GtRule gt_view_rule;
extern const GtRule gt_gather_rule;
