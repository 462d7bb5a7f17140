/* Copies tensors to and from GVariant. */

#include "backends/cpu/storage.h"
#include "io/formats/elements.h"
#include "ops/data/transfer.h"

#include <tensor-glib/gtensor-variant.h>

/**
 * SECTION:gtensor-variant
 * @title: GVariant
 * @short_description: Tensors for D-Bus
 *
 * A tensor as a #GVariant has the type `(saxasay)`, with these members:
 *
 * - the name of the element type, as gtensor_data_type_get_name() gives it
 * - the shape
 * - a name for each axis, empty where it has none; or no names at all
 * - the elements, in row-major order and little-endian on every machine
 *
 * D-Bus limits an array to 64 MiB. For a larger tensor, pass a file descriptor.
 */

enum
{
  MEMBER_TYPE,
  MEMBER_SHAPE,
  MEMBER_NAMES,
  MEMBER_ELEMENTS,
  N_MEMBERS,
};

static gboolean
append_block (GtCall *call, gconstpointer block, gint64 size, gpointer data)
{
  gchar **end = data;

  memcpy (*end, block, size);
  *end += size;
  return TRUE;
}

/* Even an immutable tensor may see writes through another view, and a variant must never change. */
static GVariant *
copy_elements (GtCall *call, GTensor *tensor)
{
  gint64 size = gt_array_size (&tensor->array) * gt_type_size (tensor->array.type);
  /* This counts in gtensor_get_memory_in_use(), which tells a binding when to run its collector. */
  GtStorage *storage = gt_cpu_allocate (call, size, FALSE);
  g_autoptr (GBytes) bytes = NULL;
  gchar *end;

  if (storage == NULL)
    return NULL;
  end = storage->data;
  bytes = g_bytes_new_with_free_func (end, size, (GDestroyNotify) gt_storage_unref, storage);
  if (!gt_each_block (call, tensor, GT_IS_BIG_ENDIAN, append_block, &end))
    return NULL;
  return g_variant_new_from_bytes (G_VARIANT_TYPE_BYTESTRING, bytes, TRUE);
}

/**
 * gtensor_to_variant:
 * @self: a #GTensor
 * @error: return location for a #GError, or %NULL
 *
 * Copies the tensor into a variant of the type %GTENSOR_VARIANT_TYPE_STRING.
 *
 * Returns: (transfer full): the variant, which isn't floating, or %NULL on error
 *
 * Since: 1.0
 */
GVariant *
gtensor_to_variant (GTensor *self, GError **error)
{
  GT_REQUIRE (GTENSOR_IS_TENSOR (self), NULL);

  GtCall *call = GT_CALL ("to_variant", error);
  g_autoptr (GTensor) fetched = gt_on_cpu (call, self);
  const GtArray *array = &self->array;
  const gchar *names[GT_MAX_RANK];
  GVariant *members[N_MEMBERS];

  members[MEMBER_ELEMENTS] = fetched != NULL ? copy_elements (call, fetched) : NULL;
  if (members[MEMBER_ELEMENTS] == NULL)
    return NULL;
  for (gint axis = 0; axis < array->rank; axis++)
    names[axis] = gtensor_get_dimension_name (self, axis);
  members[MEMBER_TYPE] = g_variant_new_string (gt_type_name (array->type));
  members[MEMBER_SHAPE] =
      g_variant_new_fixed_array (G_VARIANT_TYPE_INT64, array->shape, array->rank, sizeof (gint64));
  members[MEMBER_NAMES] = g_variant_new_strv (names, self->names != NULL ? array->rank : 0);
  return g_variant_ref_sink (g_variant_new_tuple (members, N_MEMBERS));
}

static GtEntry *
describe (GtCall *call, GVariant *variant, GtCatalog *catalog)
{
  g_autoptr (GVariant) type_member = g_variant_get_child_value (variant, MEMBER_TYPE);
  g_autoptr (GVariant) shape_member = g_variant_get_child_value (variant, MEMBER_SHAPE);
  g_autoptr (GVariant) names_member = g_variant_get_child_value (variant, MEMBER_NAMES);
  const gchar *type_name = g_variant_get_string (type_member, NULL);
  GTensorDataType *data_type = gtensor_data_type_from_name (type_name, NULL);
  gsize rank, n_names = g_variant_n_children (names_member);
  const gint64 *shape = g_variant_get_fixed_array (shape_member, &rank, sizeof *shape);
  /* Too many are refused by their count alone. */
  g_autofree const gchar **names =
      n_names <= GT_MAX_RANK ? g_variant_get_strv (names_member, NULL) : NULL;
  GtLayout layout;

  if (data_type == NULL)
    return gt_fail_null (call, TYPE, "no element type is named %s", GT_QUOTED (type_name));
  if (!gt_layout_init_shape (call, &layout, shape, rank)
      || !gt_layout_set_names (call, &layout, names, n_names))
    return NULL;
  return gt_catalog_add (call, catalog, "", gt_type_of (data_type), &layout);
}

/**
 * gtensor_from_variant:
 * @variant: a variant of the type %GTENSOR_VARIANT_TYPE_STRING
 * @error: return location for a #GError, or %NULL
 *
 * Makes a mutable tensor from a copy of a variant's elements. The variant may come from anyone:
 * its type is checked, and its members must agree with each other.
 *
 * Returns: (transfer full): the tensor, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_from_variant (GVariant *variant, GError **error)
{
  GT_REQUIRE (variant != NULL, NULL);

  GtCall *call = GT_CALL ("from_variant", error);
  g_autoptr (GtCatalog) catalog = gt_catalog_new ();
  g_autoptr (GVariant) elements = NULL;
  g_autoptr (GtSource) source = NULL;
  g_autoptr (GBytes) bytes = NULL;
  GtEntry *entry;

  if (!g_variant_is_of_type (variant, G_VARIANT_TYPE (GTENSOR_VARIANT_TYPE_STRING)))
    return gt_fail_null (call, FORMAT, "the variant's type is '%s', not '%s'",
                         g_variant_get_type_string (variant), GTENSOR_VARIANT_TYPE_STRING);
  entry = describe (call, variant, catalog);
  if (entry == NULL)
    return NULL;

  elements = g_variant_get_child_value (variant, MEMBER_ELEMENTS);
  if (g_variant_get_size (elements) != (guint64) gt_entry_count_bytes (entry))
    return gt_fail_null (call, FORMAT,
                         "shape %s of %s takes %" G_GINT64_FORMAT
                         " bytes, but there are %" G_GSIZE_FORMAT,
                         GT_SHAPE (entry), gt_type_name (entry->type), gt_entry_count_bytes (entry),
                         g_variant_get_size (elements));
  bytes = g_variant_get_data_as_bytes (elements);
  source = gt_source_from_bytes (bytes);
  entry->is_byte_swapped = GT_IS_BIG_ENDIAN;
  return GT_GIVE (gt_read_elements (call, source, entry, TRUE));
}
