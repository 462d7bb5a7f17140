/* Reads the index of a sharded model, opens each shard that it names, and merges their listings
 * into one. See shards.h. */

#include "io/formats/shards.h"

#include "io/formats/json.h"
#include "io/streams/room.h"
#include "runtime/hash.h"

#define MAX_INDEX_SIZE 100000000

/* What an open shard takes, besides its listing. */
#define SHARD_SIZE 8192

typedef struct
{
  GtCall *call;
  GtCatalog *catalog;
  GFile *folder;
  /* Of GtCatalog: what each shard lists, in the order of the index catalog's sources. */
  GPtrArray *listings;
  /* From the file name of each open shard to its place in that order, counted from 1. */
  GHashTable *numbers;
} Index;

gboolean
gt_is_shard_index (GtCall *call, GtSource *content, GTensorFormat format)
{
  gchar head[GT_SNIFF_SIZE + 1] = "";
  const gchar *first_key;
  gint64 size;

  /* A longer look at anything else could take from the next file in a pipe. */
  if ((format != GTENSOR_FORMAT_AUTO && format != GTENSOR_FORMAT_SAFETENSORS)
      || gt_source_peek (call, content, 0, head, 1) != 1
      || (head[0] != '{' && !g_ascii_isspace (head[0])))
    return FALSE;
  size = gt_source_peek (call, content, 0, head, GT_SNIFF_SIZE);
  if (size < 0 || strlen (head) < (gsize) size || g_strchug (head)[0] != '{')
    return FALSE;
  first_key = g_strchug (head + 1);
  return g_str_has_prefix (first_key, "\"metadata\"")
         || strstr (first_key, "\"weight_map\"") != NULL;
}

/* Only the name is looked at. A shard may be a link to anywhere, as in Hugging Face's cache. */
static gboolean
check_shard_name (GtCall *call, const gchar *name)
{
  return (name[0] != '\0' && strpbrk (name, "/\\") == NULL && strcmp (name, ".") != 0
          && strcmp (name, "..") != 0)
         || gt_fail (call, FORMAT, "a shard must be a file in the folder of its index, not %s",
                     GT_QUOTED (name));
}

static gboolean
open_shard (Index *self, const gchar *name)
{
  GT_ABOUT_NAME (self->call, name);
  g_autoptr (GFile) file = g_file_get_child (self->folder, name);
  GtSource *source = gt_source_open (self->call, G_OBJECT (file));
  GtCatalog *listing;

  if (source == NULL)
    return FALSE;
  listing = gt_catalog_new ();
  g_ptr_array_add (self->catalog->sources, source);
  g_ptr_array_add (self->listings, listing);
  g_hash_table_insert (self->numbers, g_strdup (name), GUINT_TO_POINTER (self->listings->len));
  if (gt_format_from_content (self->call, source) != &gt_safetensors_format)
    return gt_fail (self->call, FORMAT, "the shard is not a safetensors file");
  return gt_safetensors_format.list (self->call, source, &(GtFileSettings){ 0 }, listing);
}

/* Gives the shard's place among those that are open, and opens it if it is new. -1 on failure. */
static gint
find_shard (Index *self, const gchar *name)
{
  if (!g_hash_table_contains (self->numbers, name) && check_shard_name (self->call, name)
      && gt_check_room_for_item (self->call, self->listings->len,
                                 SHARD_SIZE + 8 * (gint64) strlen (name)))
    open_shard (self, name);
  return self->call->failed ? -1 : GPOINTER_TO_INT (g_hash_table_lookup (self->numbers, name)) - 1;
}

/* Moves @original from the listing of a shard to that of the index, and sets its source to say
 * so. */
static void
add_entry (Index *self, guint shard, GtEntry *original)
{
  GtLayout layout;
  GtEntry *entry;

  gt_entry_get_layout (original, &layout);
  entry = gt_catalog_add (self->call, self->catalog, original->name, original->type, &layout);
  if (entry == NULL)
    return;
  entry->source = original->source = self->catalog->sources->pdata[shard];
  entry->offset = original->offset;
  entry->is_byte_swapped = original->is_byte_swapped;
  entry->is_encoded = original->is_encoded;
  entry->extra = g_steal_pointer (&original->extra);
  entry->refusal = g_steal_pointer (&original->refusal);
}

static void
parse_weight_map (Index *self, GtScanner *scanner)
{
  g_autoptr (GString) name = g_string_new (NULL), file_name = g_string_new (NULL);

  for (gint64 i = 0; gt_json_next_member (scanner, i, name); i++)
    {
      gint shard =
          gt_json_read_string (scanner, file_name) ? find_shard (self, file_name->str) : -1;
      GtEntry *original;

      if (shard < 0)
        return;
      original = g_hash_table_lookup (((GtCatalog *) self->listings->pdata[shard])->entries_by_name,
                                      name->str);
      if (original != NULL)
        add_entry (self, shard, original);
      else
        gt_report (self->call, GTENSOR_ERROR_FORMAT, "the index puts %s in %s, which lacks it",
                   GT_QUOTED (name->str), GT_QUOTED (file_name->str));
    }
}

/* Of several items with one key, the first stays. */
static void
add_metadata (Index *self, const gchar *key, const gchar *value, gsize size)
{
  GHashTable *metadata = self->catalog->metadata;

  if (g_hash_table_size (metadata) == GT_MAX_ENTRIES)
    gt_report (self->call, GTENSOR_ERROR_LIMIT, "the metadata has more items than the limit of %d",
               GT_MAX_ENTRIES);
  if (!g_hash_table_contains (metadata, key)
      && gt_check_room_for_item (self->call, g_hash_table_size (metadata),
                                 (gint64) (strlen (key) + size)))
    g_hash_table_insert (metadata, g_strdup (key), g_strndup (value, size));
}

/* A value that is no string, such as total_size, is kept as its JSON text. */
static void
parse_metadata (Index *self, GtScanner *scanner)
{
  g_autoptr (GString) key = g_string_new (NULL), value = g_string_new (NULL);

  if (gt_scanner_accept (scanner, "null"))
    return;
  for (gint64 i = 0; gt_json_next_member (scanner, i, key); i++)
    {
      gboolean is_string = gt_scanner_peek (scanner) == '"';
      const gchar *start = scanner->at;

      if (is_string && gt_json_read_string (scanner, value))
        add_metadata (self, key->str, value->str, value->len);
      else if (!is_string && gt_json_skip (scanner, 2, value))
        add_metadata (self, key->str, start, scanner->at - start);
    }
}

static gboolean
parse_index (Index *self, const gchar *text, gint64 size)
{
  static const gchar *const required[] = { "weight_map", NULL };
  GtScanner scanner = gt_scanner_on (self->call, text, size);
  g_autoptr (GString) key = g_string_new (NULL);
  guint seen = 0;

  for (gint64 i = 0; gt_json_next_member (&scanner, i, key); i++)
    if (gt_scanner_find_key (&scanner, required, key->str, &seen) == 0)
      parse_weight_map (self, &scanner);
    else if (g_str_equal (key->str, "metadata"))
      parse_metadata (self, &scanner);
    else
      gt_json_skip (&scanner, 1, key);
  return gt_scanner_expect_end (&scanner) && gt_scanner_check_keys (&scanner, required, seen);
}

/* Adds a shard's metadata, and any tensor that the weight map forgot: it is still part of the
 * model. */
static void
add_the_rest (Index *self, guint shard)
{
  const GtCatalog *listing = self->listings->pdata[shard];
  GHashTableIter items;
  gpointer key, value;

  for (guint i = 0; i < listing->entries->len && !self->call->failed; i++)
    if (((const GtEntry *) listing->entries->pdata[i])->source == NULL)
      add_entry (self, shard, listing->entries->pdata[i]);
  g_hash_table_iter_init (&items, listing->metadata);
  while (!self->call->failed && g_hash_table_iter_next (&items, &key, &value))
    add_metadata (self, key, value, strlen (value));
}

gboolean
gt_list_shards (
    GtCall *call, GtSource *content, GObject *place, GtProgress *progress, GtCatalog *catalog)
{
  g_autoptr (GFile) folder = G_IS_FILE (place) ? g_file_get_parent (G_FILE (place)) : NULL;
  g_autoptr (GPtrArray) listings =
      g_ptr_array_new_with_free_func ((GDestroyNotify) gt_catalog_free);
  g_autoptr (GHashTable) numbers = g_hash_table_new_full (gt_hash_name, g_str_equal, g_free, NULL);
  Index index = { call, catalog, folder, listings, numbers };
  gint64 size = gt_source_count (call, content, 0, MAX_INDEX_SIZE + 1), total = size;
  g_autoptr (GtStorage) text = NULL;

  if (folder == NULL)
    return gt_fail (call, NOT_SUPPORTED,
                    "this is the index of a sharded model; open it by its name, so that the shards "
                    "in its folder can be found");
  if (size > MAX_INDEX_SIZE)
    return gt_fail (call, LIMIT, "the index is past the limit of %d bytes", MAX_INDEX_SIZE);
  text = size >= 0 ? gt_source_read_copy (call, content, 0, size, "the index") : NULL;
  if (text == NULL || !gt_json_check_utf8 (call, text->data, size)
      || !parse_index (&index, text->data, size))
    return FALSE;

  for (guint shard = 0; shard < listings->len; shard++)
    {
      add_the_rest (&index, shard);
      total += MAX (gt_source_get_known_size (catalog->sources->pdata[shard]), 0);
    }
  gt_progress_expect (progress, total);
  return !call->failed;
}
