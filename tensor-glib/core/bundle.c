/* GTensorBundle: an ordered table of named tensors. */

#include "core/bundle.h"

#include "runtime/hash.h"
#include "runtime/headroom.h"
#include "runtime/quote.h"

/**
 * SECTION:gtensor-bundle
 * @title: GTensorBundle
 * @short_description: Several named tensors, to load or save together
 *
 * A bundle refers to its tensors, and neither copies them nor keeps them from being released.
 */

/**
 * GTensorBundle:
 *
 * Tensors by name, in the order in which the names were first inserted.
 *
 * Since: 1.0
 */
G_DEFINE_FINAL_TYPE (GTensorBundle, gtensor_bundle, G_TYPE_OBJECT)

static void
gtensor_bundle_finalize (GObject *object)
{
  GTensorBundle *self = GTENSOR_BUNDLE (object);

  g_hash_table_unref (self->tensors);
  g_ptr_array_unref (self->names);
  G_OBJECT_CLASS (gtensor_bundle_parent_class)->finalize (object);
}

static void
gtensor_bundle_class_init (GTensorBundleClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = gtensor_bundle_finalize;
}

static void
gtensor_bundle_init (GTensorBundle *self)
{
  self->names = g_ptr_array_new_with_free_func (g_free);
  self->tensors = g_hash_table_new_full (gt_hash_name, g_str_equal, NULL, g_object_unref);
}

/**
 * gtensor_bundle_new:
 *
 * Makes an empty bundle.
 *
 * Returns: (transfer full): the bundle
 *
 * Since: 1.0
 */
GTensorBundle *
gtensor_bundle_new (void)
{
  return g_object_new (GTENSOR_TYPE_BUNDLE, NULL);
}

/**
 * gtensor_bundle_insert:
 * @self: a #GTensorBundle
 * @name: its name
 * @tensor: a #GTensor
 *
 * Adds a tensor, or puts it in the place of the one that has the name.
 *
 * Since: 1.0
 */
void
gtensor_bundle_insert (GTensorBundle *self, const gchar *name, GTensor *tensor)
{
  g_return_if_fail (GTENSOR_IS_BUNDLE (self));
  g_return_if_fail (name != NULL);
  g_return_if_fail (GTENSOR_IS_TENSOR (tensor));

  gpointer key;

  if (!g_hash_table_lookup_extended (self->tensors, name, &key, NULL))
    {
      key = g_strdup (name);
      g_ptr_array_add (self->names, key);
    }
  g_hash_table_insert (self->tensors, key, g_object_ref (tensor));
}

/**
 * gtensor_bundle_lookup:
 * @self: a #GTensorBundle
 * @name: the name of a tensor
 * @error: return location for a #GError, or %NULL
 *
 * Finds a tensor. A name that none has gives %GTENSOR_ERROR_NAME.
 *
 * Returns: (transfer full): the tensor, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_bundle_lookup (GTensorBundle *self, const gchar *name, GError **error)
{
  GT_REQUIRE (GTENSOR_IS_BUNDLE (self), NULL);
  GT_REQUIRE (name != NULL, NULL);

  /* A binding wraps what it is given, with allocations that abort, maybe a million times over. */
  const gsize wrapper_size = 1024;
  GtCall *call = GT_CALL ("lookup", error);
  GTensor *tensor = g_hash_table_lookup (self->tensors, name);

  if (tensor == NULL)
    return gt_fail_null (call, NAME, "no tensor is named %s", GT_QUOTED (name));
  return GT_GIVE (gt_check_headroom (call, wrapper_size) ? g_object_ref (tensor) : NULL);
}

/**
 * gtensor_bundle_get_names:
 * @self: a #GTensorBundle
 *
 * Lists the tensors.
 *
 * Returns: (transfer full): their names, in order
 *
 * Since: 1.0
 */
gchar **
gtensor_bundle_get_names (GTensorBundle *self)
{
  g_return_val_if_fail (GTENSOR_IS_BUNDLE (self), NULL);

  gchar **names = g_new0 (gchar *, self->names->len + 1);

  for (guint i = 0; i < self->names->len; i++)
    names[i] = g_strdup (self->names->pdata[i]);
  return names;
}
