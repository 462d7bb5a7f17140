#pragma once

/* How a record says which elements of its input a view or a gather read.
 *
 * A tensor's elements have flat indices: they are numbered in row-major order, whatever the strides.
 * An index map gives the flat index in the base of each element of a view. In a 3 x 4 matrix, column 1
 * has the map with offset 1 and stride 4, and the transpose has offset 0 and the strides [1, 4].
 *
 * Such a record has no gradient rule. The backward pass adds the gradient straight to the elements that
 * the map names, which serves every kind of view in the same way. */

#include "core/record.h"

typedef struct
{
  /* A gather adds a tensor of offsets to the map. This many of their units make one element. */
  gint64 unit;
  gint64 offset;
  gint64 strides[GT_MAX_RANK];
} GtIndexMap;

/* The bytes of a map that are in use. Stored maps are cut to this size. */
#define GT_INDEX_MAP_SIZE(rank) (offsetof (GtIndexMap, strides) + (rank) * sizeof (gint64))

/* Turns a position, such as a byte offset, into a flat index. The position's distance from @origin is
 * read as a mixed-radix number, with the falling place values @places. Each digit is multiplied by its
 * weight and added to @first.
 *
 * For example, a column-major 3 x 4 matrix of f32 has the places [12, 4] and the weights [1, 4]. Byte 28
 * has the digits [2, 1], so it holds element 2 * 1 + 1 * 4 = 6, which is row 1 and column 2. */
typedef struct
{
  gint64 origin;
  gint64 first;
  gint n_digits;
  gint64 places[GT_MAX_RANK];
  /* How many values each digit can take. */
  gint64 lengths[GT_MAX_RANK];
  gint64 weights[GT_MAX_RANK];
} GtNumbering;

/* For positions that are byte offsets into the storage of @array. Along a broadcast axis every copy
 * counts as element 0, since their gradients are summed in the end. FALSE if elements overlap in any
 * other way, so that an offset doesn't tell which one it is. */
gboolean gt_numbering_init_array (GtNumbering *self, const GtArray *array);

/* For positions that are flat indices of a view, which isn't empty and which @map places in its base. */
void gt_numbering_init_view (GtNumbering *self, const GtIndexMap *map, GtDimensions view);

/* These two take the positions that @strides reach from @start, for a @shape that isn't empty. The first
 * tells whether an index map can give their flat indices. The second assumes so, and finds that map. */
gboolean gt_numbering_has_map (const GtNumbering *self,
                               gint64 start,
                               const gint64 *strides,
                               GtDimensions shape);
void gt_numbering_find_map (const GtNumbering *self,
                            gint64 start,
                            const gint64 *strides,
                            GtDimensions shape,
                            GtIndexMap *map);

/* Records that @result has the elements of @base that @map and some i64 offsets name together. Give
 * those offsets to gt_record_save(). gt_record_view(), in core/record.h, does the same for a view, and
 * works out the map itself. */
GtRecord *gt_record_gather (GtCall *call, GTensor *result, GTensor *base, const GtIndexMap *map);

/* The data of either kind of record is its GtIndexMap. A gather's one saved tensor is its offsets. */
gboolean gt_record_is_view (const GtRecord *record);
gboolean gt_record_is_gather (const GtRecord *record);
