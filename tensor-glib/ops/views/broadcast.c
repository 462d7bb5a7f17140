/* Bringing several tensors to one shape. */

#include "ops/data/copy.h"
#include "ops/data/list.h"
#include "ops/views/views.h"
#include "runtime/arguments.h"

#include <tensor-glib/gtensor-arrange.h>

/* NOLINTBEGIN(clang-analyzer-unix.Malloc): the analyzer doesn't know g_autofree. */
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
  g_return_val_if_fail (gt_are_tensors (tensors, n_tensors), NULL);

  GtCall *call = GT_CALL ("broadcast_arrays", error);
  g_autofree GtDimensions *dimensions = NULL;
  GTensor **views = gt_list_new (call, (gint64) n_tensors);
  GtLayout layout;

  if (!gt_check_all_usable (call, tensors, n_tensors))
    return gt_list_finish (call, views, n_views);
  dimensions = g_new (GtDimensions, n_tensors);
  for (gsize i = 0; i < n_tensors; i++)
    dimensions[i] = gt_tensor_dimensions (tensors[i]);
  gt_broadcast (call, dimensions, n_tensors, &layout);
  for (gsize i = 0; i < n_tensors && gt_check_not_cancelled (call); i++)
    views[i] = gt_broadcast_to (call, tensors[i], &layout);
  return gt_list_finish (call, views, n_views);
}
/* NOLINTEND(clang-analyzer-unix.Malloc) */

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
  g_return_val_if_fail (first != NULL || n_first == 0, NULL);
  g_return_val_if_fail (second != NULL || n_second == 0, NULL);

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
  g_return_val_if_fail (gt_are_tensors (vectors, n_vectors), NULL);

  GtCall *call = GT_CALL ("meshgrid", error);
  gsize n_swapped = indexing == GTENSOR_GRID_INDEXING_XY && n_vectors > 1 ? 2 : 0;
  GTensor **grids = gt_check_rank (call, n_vectors) ? gt_list_new (call, (gint64) n_vectors) : NULL;
  GtLayout layout;

  gt_check_no_nulls (call, vectors, n_vectors);
  gt_check_choice (call, "indexing", indexing, GTENSOR_GRID_INDEXING_IJ);
  gt_layout_init (&layout, 0);
  for (gsize i = 0; i < n_vectors && !call->failed; i++)
    {
      GTensor *vector = vectors[i < n_swapped ? 1 - i : i];

      if (gt_check_vector (call, vector))
        gt_layout_append_axis (&layout, vector, 0);
    }
  for (gsize i = 0; i < n_vectors && grids != NULL && !call->failed; i++)
    {
      g_autoptr (GTensor) line = gt_insert_axes (
          call, vectors[i], GT_FIRST_AXES (n_vectors) & ~GT_AXIS (i < n_swapped ? 1 - i : i));
      g_autoptr (GTensor) spread = gt_broadcast_to (call, line, &layout);

      grids[i] = gt_copy (call, spread, vectors[i]->array.type, GTENSOR_ORDER_ROW_MAJOR);
    }
  return gt_list_finish (call, grids, n_grids);
}
