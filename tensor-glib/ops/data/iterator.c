/* GTensorIterator: views of a tensor, one for each index along some axes. */

#include "core/scope.h"
#include "ops/data/copy.h"
#include "ops/views/views.h"

#include <tensor-glib/gtensor-iterator.h>

/**
 * SECTION:gtensor-iterator
 * @title: GTensorIterator
 * @short_description: Steps through the rows, planes or elements of a tensor
 *
 * An iterator gives views, so writing to one writes to the tensor. But gtensor_iterate() and
 * gtensor_iterate_axis() give a copy of each element of a vector, as indexing does. An iterator has
 * its own hold on the memory. Each step makes an object: compute with whole tensors wherever that is possible.
 *
 * |[<!-- language="C" -->
 * g_autoptr (GTensorIterator) rows = gtensor_iterate (matrix, &error);
 *
 * for (GTensor *row; (row = gtensor_iterator_next_value (rows)) != NULL; g_object_unref (row))
 *   use (row);
 * ]|
 */

/**
 * GTensorIterator:
 *
 * A position along some axes of a tensor. One made with no arguments is at its end.
 *
 * Since: 1.0
 */
struct _GTensorIterator
{
  GObject parent_instance;
  /* The tensor, with the axes to step through moved to the front. NULL at the end. */
  GTensor *view;
  gint n_axes;
  gboolean copies;
  gint64 n_taken;
  gint64 indices[GT_MAX_RANK];
};

G_DEFINE_FINAL_TYPE (GTensorIterator, gtensor_iterator, G_TYPE_OBJECT)

static void
gtensor_iterator_finalize (GObject *object)
{
  g_clear_object (&GTENSOR_ITERATOR (object)->view);
  G_OBJECT_CLASS (gtensor_iterator_parent_class)->finalize (object);
}

static void
gtensor_iterator_class_init (GTensorIteratorClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = gtensor_iterator_finalize;
}

static void
gtensor_iterator_init (GTensorIterator *self)
{
}

static GTensorIterator *
iterate (GtCall *call, GTensor *tensor, const gint *axes, gsize n_axes, gboolean copies)
{
  GTensor *view = gt_group_axes (call, tensor, axes, n_axes, TRUE);
  GTensorIterator *self;

  if (view == NULL)
    return NULL;
  self = g_object_new (GTENSOR_TYPE_ITERATOR, NULL);
  self->n_axes = (gint) n_axes;
  self->copies = copies;
  self->view = view;
  gt_scope_forget (self->view);
  return self;
}

/**
 * gtensor_iterate:
 * @self: a #GTensor
 * @error: return location for a #GError, or %NULL
 *
 * Steps through the first axis. In Vala, `foreach` does this.
 *
 * Returns: (transfer full): the iterator, or %NULL on error
 *
 * Since: 1.0
 */
GTensorIterator *
gtensor_iterate (GTensor *self, GError **error)
{
  GT_REQUIRE (GTENSOR_IS_TENSOR (self), NULL);

  return iterate (GT_CALL ("iterate", error), self, (gint[]){ 0 }, 1, self->array.rank == 1);
}

/**
 * gtensor_iterate_axis:
 * @self: a #GTensor
 * @axis: (attributes kind=axis): the axis; a negative one counts from the end
 * @error: return location for a #GError, or %NULL
 *
 * Steps through one axis, giving what lies at each of its indices.
 *
 * Returns: (transfer full): the iterator, or %NULL on error
 *
 * Since: 1.0
 */
GTensorIterator *
gtensor_iterate_axis (GTensor *self, gint axis, GError **error)
{
  GT_REQUIRE (GTENSOR_IS_TENSOR (self), NULL);

  return iterate (GT_CALL ("iterate_axis", error), self, &axis, 1, self->array.rank == 1);
}

/**
 * gtensor_iterate_axes:
 * @self: a #GTensor
 * @axes: (array length=n_axes) (nullable) (attributes kind=axis_list): the axes; negative ones
 *   count from the end
 * @n_axes: the length of @axes
 * @error: return location for a #GError, or %NULL
 *
 * Steps through every combination of indices along some axes, the last of @axes fastest. Each view
 * has the other axes.
 *
 * Returns: (transfer full): the iterator, or %NULL on error
 *
 * Since: 1.0
 */
GTensorIterator *
gtensor_iterate_axes (GTensor *self, const gint *axes, gsize n_axes, GError **error)
{
  GT_REQUIRE (GTENSOR_IS_TENSOR (self), NULL);
  GT_REQUIRE (axes != NULL || n_axes == 0, NULL);

  return iterate (GT_CALL ("iterate_axes", error), self, axes, n_axes, FALSE);
}

/**
 * gtensor_iterate_elements:
 * @self: a #GTensor
 * @error: return location for a #GError, or %NULL
 *
 * Steps through the elements in row-major order, as 0-d views that gtensor_to_scalar() reads.
 *
 * Returns: (transfer full): the iterator, or %NULL on error
 *
 * Since: 1.0
 */
GTensorIterator *
gtensor_iterate_elements (GTensor *self, GError **error)
{
  GT_REQUIRE (GTENSOR_IS_TENSOR (self), NULL);

  gint axes[GT_MAX_RANK];

  for (gint axis = 0; axis < GT_MAX_RANK; axis++)
    axes[axis] = axis;
  return iterate (GT_CALL ("iterate_elements", error), self, axes, self->array.rank, FALSE);
}

/**
 * gtensor_iterator_next_value:
 * @self: a #GTensorIterator
 *
 * Takes one step.
 *
 * Returns: (transfer full) (nullable): the next view or element, or %NULL at the end
 *
 * Since: 1.0
 */
GTensor *
gtensor_iterator_next_value (GTensorIterator *self)
{
  g_return_val_if_fail (GTENSOR_IS_ITERATOR (self), NULL);

  g_autoptr (GTensor) view = NULL;
  GTensor *copy;
  GtLayout layout;
  gint64 position;

  if (self->view != NULL && self->n_taken == gt_product (self->view->array.shape, self->n_axes))
    g_clear_object (&self->view);
  if (self->view == NULL)
    return NULL;

  gt_layout_init_tensor (&layout, self->view, GT_FIRST_AXES (self->n_axes));
  position = self->n_taken++;
  for (gint axis = self->n_axes - 1; axis >= 0; axis--)
    {
      self->indices[axis] = position % self->view->array.shape[axis];
      position /= self->view->array.shape[axis];
      layout.offset += self->indices[axis] * self->view->array.strides[axis];
    }
  view = gt_tensor_view (self->view, &layout);
  copy = self->copies ? gt_astype (GT_CALL ("iterate", NULL), view, view->array.type) : NULL;
  /* This function can't report an error. If there is no memory for a copy, it gives the view, which has
   * the same value. */
  return copy != NULL ? copy : g_steal_pointer (&view);
}

/**
 * gtensor_iterator_get_indices:
 * @self: a #GTensorIterator
 * @n_indices: (out) (optional): the length of the result
 *
 * Tells where the last view came from.
 *
 * Returns: (array length=n_indices) (transfer none): its index along each axis that is stepped
 *   through
 *
 * Since: 1.0
 */
const gint64 *
gtensor_iterator_get_indices (GTensorIterator *self, gsize *n_indices)
{
  g_return_val_if_fail (GTENSOR_IS_ITERATOR (self), NULL);

  if (n_indices != NULL)
    *n_indices = self->n_axes;
  return self->indices;
}
