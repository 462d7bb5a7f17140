/* Adds entries to a catalog within the limits, and finds them by name. See catalog.h. */

#include "io/formats/catalog.h"

#include "io/streams/room.h"
#include "runtime/hash.h"
#include "runtime/worker.h"

/* Freeing this many records would keep a cancelled call waiting. */
#define MANY_ITEMS 50000

/* Shared by all the axes that have no name. */
static gchar no_name[] = "";

static void
free_names (GtEntry *self)
{
  for (gchar **name = self->names; *name != NULL; name++)
    if (*name != no_name)
      g_free (*name);
}

void
gt_entry_set_names (GtEntry *self, const GtLayout *layout)
{
  free_names (self);
  for (gint axis = 0; axis < self->rank; axis++)
    self->names[axis] = layout->names[axis] != NULL ? g_strdup (layout->names[axis]) : no_name;
}

gint64
gt_count_name_bytes (const gchar *name, const gchar *const *names, gint rank)
{
  gsize size = strlen (name);

  for (gint axis = 0; names != NULL && axis < rank; axis++)
    size += names[axis] != NULL ? strlen (names[axis]) : 0;
  return (gint64) size;
}

static GtEntry *
allocate_entry (const gchar *name, gint rank)
{
  gsize name_size = strlen (name) + 1, axes_size = rank * sizeof (gint64);
  GtEntry *self =
      g_malloc0 (sizeof *self + 2 * axes_size + (rank + 1) * sizeof (gchar *) + name_size);

  self->rank = rank;
  self->shape = (gint64 *) (self + 1);
  self->strides = self->shape + rank;
  self->names = (gchar **) (self->strides + rank);
  self->name = memcpy (self->names + rank + 1, name, name_size);
  return self;
}

static void
free_entry (gpointer data)
{
  GtEntry *self = data;

  free_names (self);
  g_clear_error (&self->refusal);
  g_clear_object (&self->decoded);
  g_free (self->extra);
  g_free (self);
}

GtCatalog *
gt_catalog_new (void)
{
  GtCatalog *self = g_atomic_rc_box_new0 (GtCatalog);

  self->entries = g_ptr_array_new_with_free_func (free_entry);
  self->entries_by_name = g_hash_table_new (gt_hash_name, g_str_equal);
  self->metadata = g_hash_table_new_full (gt_hash_name, g_str_equal, g_free, g_free);
  self->sources = g_ptr_array_new_with_free_func ((GDestroyNotify) gt_source_free);
  return self;
}

void
gt_heading_clear (GtHeading *self)
{
  g_clear_pointer (&self->names, g_strfreev);
  g_clear_pointer (&self->units, g_strfreev);
  g_clear_pointer (&self->titles, g_strfreev);
}

static void
clear_catalog (gpointer data)
{
  GtCatalog *self = data;

  gt_heading_clear (&self->heading);
  g_hash_table_unref (self->metadata);
  g_hash_table_unref (self->entries_by_name);
  g_ptr_array_unref (self->entries);
  g_ptr_array_unref (self->sources);
}

void
gt_catalog_free (GtCatalog *self)
{
  if (self->entries->len + g_hash_table_size (self->metadata) >= MANY_ITEMS)
    gt_release_on_worker (self, clear_catalog);
  else
    g_atomic_rc_box_release_full (self, clear_catalog);
}

gboolean
gt_check_stored_rank (GtCall *call, gint64 rank)
{
  return rank <= GT_MAX_RANK
         || gt_fail (call, LIMIT, "the shape has more dimensions than the limit of %d",
                     GT_MAX_RANK);
}

GtEntry *
gt_catalog_add (
    GtCall *call, GtCatalog *self, const gchar *name, GtType type, const GtLayout *layout)
{
  GtLayout packed;
  GtEntry *entry;

  if (call->failed || !gt_check_size (call, layout, type))
    return NULL;
  if (!g_utf8_validate (name, -1, NULL))
    return gt_fail_null (call, NAME, "the name %s is not UTF-8", GT_QUOTED (name));
  if (g_hash_table_contains (self->entries_by_name, name))
    return gt_fail_null (call, NAME, "two tensors are named %s", GT_QUOTED (name));
  if (self->entries->len == GT_MAX_ENTRIES)
    return gt_fail_null (call, LIMIT, "there are more tensors than the limit of %d",
                         GT_MAX_ENTRIES);
  if (!gt_check_room_for_item (call, self->entries->len,
                               gt_count_name_bytes (name, layout->names, layout->rank)))
    return NULL;

  gt_layout_init_shape (call, &packed, layout->shape, layout->rank);
  gt_layout_pack (&packed, type);

  entry = allocate_entry (name, layout->rank);
  entry->type = type;
  memcpy (entry->shape, packed.shape, layout->rank * sizeof *entry->shape);
  memcpy (entry->strides, packed.strides, layout->rank * sizeof *entry->strides);
  gt_entry_set_names (entry, layout);
  g_ptr_array_add (self->entries, entry);
  g_hash_table_insert (self->entries_by_name, entry->name, entry);
  return entry;
}

GtEntry *
gt_catalog_add_decoded (GtCall *call, GtCatalog *self, GTensor *tensor)
{
  GtLayout layout;
  GtEntry *entry;

  if (!gt_check_usable (call, tensor))
    return NULL;
  gt_layout_init_tensor (&layout, tensor, 0);
  entry = gt_catalog_add (call, self, "", tensor->array.type, &layout);
  if (entry != NULL)
    entry->decoded = gt_tensor_hold (call, tensor);
  return entry;
}

static GtText
list_names (const GtCatalog *self)
{
  const guint most = 4;
  g_autoptr (GString) list = g_string_new (self->entries->len == 0 ? "none" : "");
  GtText result;

  for (guint i = 0; i < MIN (self->entries->len, most); i++)
    g_string_append_printf (list, "%s%s", i > 0 ? ", " : "",
                            GT_QUOTED (((GtEntry *) self->entries->pdata[i])->name));
  if (self->entries->len > most)
    g_string_append (list, ", ...");
  g_strlcpy (result.text, list->str, sizeof result.text);
  return result;
}

GtEntry *
gt_catalog_find (GtCall *call, const GtCatalog *self, const gchar *name)
{
  GtEntry *entry;

  if (name == NULL && self->entries->len == 1)
    return self->entries->pdata[0];
  if (name == NULL)
    return gt_fail_null (
        call, NAME, "the file has %u tensors (%s), not one; load a bundle, or read one by name",
        self->entries->len, list_names (self).text);
  entry = g_hash_table_lookup (self->entries_by_name, name);
  if (entry == NULL)
    return gt_fail_null (call, NAME, "no tensor is named %s; the file has %s", GT_QUOTED (name),
                         list_names (self).text);
  return entry;
}

static gint
compare_keys (gconstpointer a, gconstpointer b)
{
  return strcmp (*(const gchar *const *) a, *(const gchar *const *) b);
}

gchar **
gt_metadata_sort_keys (GtCall *call, GHashTable *metadata)
{
  guint n_keys;
  gchar **keys = (gchar **) g_hash_table_get_keys_as_array (metadata, &n_keys);

  gt_sort_items (call, keys, n_keys, sizeof *keys, compare_keys);
  return keys;
}

void
gt_entry_get_layout (const GtEntry *self, GtLayout *layout)
{
  gt_layout_init (layout, 0);
  for (gint axis = 0; axis < self->rank; axis++)
    gt_layout_append (layout, self->shape[axis], self->strides[axis],
                      self->names[axis][0] != '\0' ? self->names[axis] : NULL);
}

gint64
gt_entry_count_bytes (const GtEntry *self)
{
  return gt_product (self->shape, self->rank) * gt_type_size (self->type);
}
