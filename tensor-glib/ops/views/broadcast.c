/* Broadcasting as an operation of its own: to a shape, against other tensors, or over a grid. */

#include "core/declaration.h"
#include "ops/data/copy.h"
#include "ops/data/list.h"
#include "ops/views/views.h"
#include "runtime/arguments.h"

#include <tensor-glib/gtensor-views.h>

GTensor *
gt_broadcast_to (GtCall *call, GTensor *self, const GtLayout *target)
{
  GtLayout layout;
  GTensor *view;

  if (!gt_check_usable (call, self)
      || !gt_check_broadcasts_to (call, gt_tensor_dimensions (self), gt_layout_dimensions (target))
      || !gt_check_size (call, target, self->array.type))
    return NULL;

  gt_broadcast (call,
                (GtDimensions[]){ gt_tensor_dimensions (self), gt_layout_dimensions (target) }, 2,
                &layout);
  layout.offset = self->array.offset;
  for (gint axis = 0; axis < layout.rank; axis++)
    layout.strides[axis] = gt_array_broadcast_stride (&self->array, layout.rank, axis);
  view = gt_tensor_view (self, &layout);
  view->is_mutable &= gt_array_size (&view->array) <= gt_array_size (&self->array);
  return view;
}

GT_DECLARE (broadcast_to, ((tensor, self), (integers, shape)))
{
  GtLayout target;

  gt_layout_init_shape (call, &target, shape.items, shape.length);
  return gt_broadcast_to (call, self, &target);
}

/**
 * gtensor_broadcast_to:
 * @self: a #GTensor
 * @shape: (array length=n_dimensions) (nullable): the length of each axis; none for 0-d
 * @n_dimensions: the length of @shape
 * @error: return location for a #GError, or %NULL
 *
 * Repeats the tensor along axes of length 1, and along new ones in front. The view is immutable if
 * anything is repeated.
 *
 * Returns: (transfer full): the view, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_broadcast_to (GTensor *self, const gint64 *shape, gsize n_dimensions, GError **error)
{
  return GT_INVOKE (broadcast_to, self, (GtIntegers){ shape, n_dimensions });
}

/* NOLINTBEGIN(clang-analyzer-unix.Malloc): the analyzer doesn't know g_autofree. */
GT_DECLARE_LIST (broadcast_arrays, ((tensors, tensors)))
{
  g_autofree GtDimensions *dimensions = NULL;
  GTensor **views = gt_list_new (call, (gint64) tensors.length);
  GtLayout layout;

  if (!gt_check_all_usable (call, tensors.items, tensors.length))
    return gt_list_finish (call, views, NULL);
  dimensions = g_new (GtDimensions, tensors.length);
  for (gsize i = 0; i < tensors.length; i++)
    dimensions[i] = gt_tensor_dimensions (tensors.items[i]);
  gt_broadcast (call, dimensions, tensors.length, &layout);
  for (gsize i = 0; i < tensors.length && gt_check_not_cancelled (call); i++)
    views[i] = gt_broadcast_to (call, tensors.items[i], &layout);
  return gt_list_finish (call, views, NULL);
}
/* NOLINTEND(clang-analyzer-unix.Malloc) */

/**
 * gtensor_broadcast_arrays:
 * @tensors: (array length=n_tensors) (nullable): the tensors
 * @n_tensors: the length of @tensors
 * @n_views: (out) (optional): @n_tensors again
 * @error: return location for a #GError, or %NULL
 *
 * Broadcasts tensors against each other.
 *
 * Returns: (array length=n_views) (transfer full): a view of each, all with one shape and the same
 *   names, or %NULL on error
 *
 * Since: 1.0
 */
GTensor **
gtensor_broadcast_arrays (GTensor *const *tensors, gsize n_tensors, gsize *n_views, GError **error)
{
  return gt_list_count (GT_INVOKE (broadcast_arrays, (GtTensors){ tensors, n_tensors }), n_views);
}

/**
 * gtensor_broadcast_shapes:
 * @first: (array length=n_first) (nullable): a shape
 * @n_first: the length of @first
 * @second: (array length=n_second) (nullable): another shape
 * @n_second: the length of @second
 * @n_dimensions: (out) (optional): the length of the result
 * @error: return location for a #GError, or %NULL
 *
 * Tells what two shapes broadcast to.
 *
 * Returns: (array length=n_dimensions) (transfer full): the common shape, or %NULL on error
 *
 * Since: 1.0
 */
gint64 *
gtensor_broadcast_shapes (const gint64 *first,
                          gsize n_first,
                          const gint64 *second,
                          gsize n_second,
                          gsize *n_dimensions,
                          GError **error)
{
  GT_REQUIRE (first != NULL || n_first == 0, gt_no_items (n_dimensions));
  GT_REQUIRE (second != NULL || n_second == 0, gt_no_items (n_dimensions));

  GtCall *call = GT_CALL ("broadcast_shapes", error);
  GtLayout a;
  GtLayout b;
  GtLayout common;

  if (n_dimensions != NULL)
    *n_dimensions = 0;
  if (!gt_layout_init_shape (call, &a, first, n_first)
      || !gt_layout_init_shape (call, &b, second, n_second)
      || !gt_broadcast (call,
                        (GtDimensions[]){ gt_layout_dimensions (&a), gt_layout_dimensions (&b) }, 2,
                        &common))
    return NULL;
  if (n_dimensions != NULL)
    *n_dimensions = common.rank;
  return g_memdup2 (common.shape, MAX (common.rank, 1) * sizeof (gint64));
}

GT_DECLARE_LIST (meshgrid, ((tensors, vectors), (choice, indexing, GTENSOR_GRID_INDEXING_XY)))
{
  gsize rank = vectors.length;
  /* XY indexing swaps the first two axes. */
  gsize n_swapped = indexing == GTENSOR_GRID_INDEXING_XY && rank > 1 ? 2 : 0;
  GTensor **grids = gt_check_rank (call, rank) ? gt_list_new (call, (gint64) rank) : NULL;
  GtLayout layout;

  gt_check_choice (call, "indexing", indexing, GTENSOR_GRID_INDEXING_IJ);
  gt_layout_init (&layout, 0);
  for (gsize i = 0; i < rank && !call->failed; i++)
    {
      GTensor *vector = vectors.items[i < n_swapped ? 1 - i : i];

      if (gt_check_vector (call, vector))
        gt_layout_append_axis (&layout, vector, 0);
    }
  for (gsize i = 0; i < rank && grids != NULL && !call->failed; i++)
    {
      g_autoptr (GTensor) line = gt_insert_axes (
          call, vectors.items[i], GT_FIRST_AXES (rank) & ~GT_AXIS (i < n_swapped ? 1 - i : i));
      g_autoptr (GTensor) spread = gt_broadcast_to (call, line, &layout);

      grids[i] = gt_copy (call, spread, vectors.items[i]->array.type, GTENSOR_ORDER_ROW_MAJOR);
    }
  return gt_list_finish (call, grids, NULL);
}

/**
 * gtensor_meshgrid:
 * @vectors: (array length=n_vectors) (nullable): the coordinates along each axis of the grid
 * @n_vectors: the length of @vectors
 * @indexing: which vector runs along which axis
 * @n_grids: (out) (optional): @n_vectors again
 * @error: return location for a #GError, or %NULL
 *
 * Spreads coordinate vectors over a grid. Each axis takes the name of its vector.
 *
 * Returns: (array length=n_grids) (transfer full): for each vector, a mutable tensor of that
 *   coordinate at every point, or %NULL on error
 *
 * Since: 1.0
 */
GTensor **
gtensor_meshgrid (GTensor *const *vectors,
                  gsize n_vectors,
                  GTensorGridIndexing indexing,
                  gsize *n_grids,
                  GError **error)
{
  return gt_list_count (GT_INVOKE (meshgrid, (GtTensors){ vectors, n_vectors }, indexing), n_grids);
}
