/* GTensorSubscript: the list of entries between the brackets. subscript-apply.c applies it. */

#include "ops/indexing/subscript.h"

/**
 * SECTION:gtensor-subscript
 * @title: GTensorSubscript
 * @short_description: NumPy's indexing, for any language
 *
 * A subscript is what stands between the brackets in NumPy: a list of indices, slices, new axes,
 * an ellipsis, tensors of indices and masks. It can be used on any number of tensors.
 *
 * |[<!-- language="C" -->
 * // image[mask, 0] = red
 * g_autoptr (GTensorSubscript) subscript = gtensor_subscript_new ();
 *
 * gtensor_subscript_add_tensor (subscript, mask);
 * gtensor_subscript_add_index (subscript, 0);
 * gtensor_write_at (image, subscript, red, &error);
 * ]|
 *
 * Tensors of indices broadcast together. Their axes take the place of those that they index if
 * those are next to each other, and otherwise come first. Axes that nothing mentions stay whole.
 */

/**
 * GTensorSubscript:
 *
 * A list of ways to index axes, from the first axis on.
 *
 * Since: 1.0
 */
G_DEFINE_FINAL_TYPE (GTensorSubscript, gtensor_subscript, G_TYPE_OBJECT)

static void
clear_entry (gpointer entry)
{
  g_clear_object (&((GtSubscriptEntry *) entry)->tensor);
}

static void
gtensor_subscript_finalize (GObject *object)
{
  g_array_unref (GTENSOR_SUBSCRIPT (object)->entries);
  G_OBJECT_CLASS (gtensor_subscript_parent_class)->finalize (object);
}

static void
gtensor_subscript_class_init (GTensorSubscriptClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = gtensor_subscript_finalize;
}

static void
gtensor_subscript_init (GTensorSubscript *self)
{
  self->entries = g_array_new (FALSE, FALSE, sizeof (GtSubscriptEntry));
  g_array_set_clear_func (self->entries, clear_entry);
  self->most_indices = -1;
}

static void
append (GTensorSubscript *self, GtSubscriptEntry entry)
{
  g_return_if_fail (GTENSOR_IS_SUBSCRIPT (self));

  if (entry.kind == GT_ENTRY_ELLIPSIS)
    self->n_ellipses++;
  else if (entry.kind != GT_ENTRY_NEW_AXIS)
    self->n_indexed += entry.kind == GT_ENTRY_MASK ? entry.tensor->array.rank : 1;
  if (entry.tensor != NULL)
    self->most_indices = MAX (self->most_indices, gt_array_size (&entry.tensor->array));
  g_array_append_val (self->entries, entry);
}

/**
 * gtensor_subscript_new:
 *
 * Makes an empty subscript, which picks everything.
 *
 * Returns: (transfer full): the subscript
 *
 * Since: 1.0
 */
GTensorSubscript *
gtensor_subscript_new (void)
{
  return g_object_new (GTENSOR_TYPE_SUBSCRIPT, NULL);
}

/**
 * gtensor_subscript_clear:
 * @self: a #GTensorSubscript
 *
 * Removes every entry. In a loop, this is quicker than making a new subscript.
 *
 * Since: 1.1
 */
void
gtensor_subscript_clear (GTensorSubscript *self)
{
  g_return_if_fail (GTENSOR_IS_SUBSCRIPT (self));

  g_array_set_size (self->entries, 0);
  self->n_indexed = self->n_ellipses = 0;
  self->most_indices = -1;
}

/**
 * gtensor_subscript_add_index:
 * @self: a #GTensorSubscript
 * @index: the index; a negative one counts from the end
 *
 * Picks one index of the next axis, which disappears.
 *
 * Since: 1.0
 */
void
gtensor_subscript_add_index (GTensorSubscript *self, gint64 index)
{
  append (self, (GtSubscriptEntry){ .kind = GT_ENTRY_INDEX, .start = index });
}

/**
 * gtensor_subscript_add_slice:
 * @self: a #GTensorSubscript
 * @start: the first index
 * @stop: the index to end before
 * @step: (attributes default=1): the distance between indices
 *
 * Picks a range of the next axis, as gtensor_slice_axis() does.
 *
 * Since: 1.0
 */
void
gtensor_subscript_add_slice (GTensorSubscript *self, gint64 start, gint64 stop, gint64 step)
{
  append (self, (GtSubscriptEntry){ GT_ENTRY_SLICE, start, stop, step, NULL });
}

/**
 * gtensor_subscript_add_new_axis:
 * @self: a #GTensorSubscript
 *
 * Inserts an axis of length 1.
 *
 * Since: 1.0
 */
void
gtensor_subscript_add_new_axis (GTensorSubscript *self)
{
  append (self, (GtSubscriptEntry){ .kind = GT_ENTRY_NEW_AXIS });
}

/**
 * gtensor_subscript_add_ellipsis:
 * @self: a #GTensorSubscript
 *
 * Passes over as many axes as the other entries leave. A subscript may have one.
 *
 * Since: 1.0
 */
void
gtensor_subscript_add_ellipsis (GTensorSubscript *self)
{
  append (self, (GtSubscriptEntry){ .kind = GT_ENTRY_ELLIPSIS });
}

/**
 * gtensor_subscript_add_tensor:
 * @self: a #GTensorSubscript
 * @tensor: integers that index the next axis, or a bool mask with the shape of the next axes
 *
 * Picks by a tensor. A mask stands for the vector of its true elements, in row-major order. An
 * axis of a mask may also have length 0, and then nothing is picked.
 *
 * Since: 1.0
 */
void
gtensor_subscript_add_tensor (GTensorSubscript *self, GTensor *tensor)
{
  g_return_if_fail (GTENSOR_IS_TENSOR (tensor));

  GtSubscriptEntryKind kind = tensor->array.type == GT_BOOL ? GT_ENTRY_MASK : GT_ENTRY_INDICES;

  append (self, (GtSubscriptEntry){ .kind = kind, .tensor = g_object_ref (tensor) });
}
