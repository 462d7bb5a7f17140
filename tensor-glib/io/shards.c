#include "io/shards.h"

#include "io/formats/json.h"
#include "io/streams/room.h"
#include "runtime/hash.h"

#include <string.h>

#define MAX_INDEX_SIZE 100000000

/* What an open shard takes, besides its listing. */
#define SHARD_SIZE 8192

/* Where a tensor of the index is: the `extra` of its entry. */
typedef struct
{
  GtInputFile *shard;
  const GtEntry *entry;
} Origin;

typedef struct
{
  GtCall *call;
  GtInputFile *index;
  GFile *folder;
  /* From the names of files to the members of the index's shards. */
  GHashTable *shards_by_name;
  /* The names of tensors that the weight map has, which are those of the index's entries. */
  GHashTable *mapped_names;
} Opening;

gboolean
gt_is_shard_index (GtCall *call, GtSource *content, GTensorFormat format)
{
  gchar head[GT_SNIFF_SIZE + 1] = "";
  const gchar *first_key;
  gint64 size;

  /* A longer look at anything else could take from the next file in a pipe. */
  if ((format != GTENSOR_FORMAT_AUTO && format != GTENSOR_FORMAT_SAFETENSORS)
      || gt_source_count (call, content, 0, 1) != 1
      || !gt_source_read (call, content, 0, head, 1, "the start")
      || (head[0] != '{' && !g_ascii_isspace (head[0])))
    return FALSE;
  size = gt_source_count (call, content, 0, GT_SNIFF_SIZE);
  if (size < 0 || !gt_source_read (call, content, 0, head, size, "the start")
      || strlen (head) < (gsize) size || g_strchug (head)[0] != '{')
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

/* NOLINTBEGIN(clang-analyzer-unix.Malloc): the analyzer doesn't know g_autoptr. */
static GtInputFile *
open_shard (GtCall *call, GFile *folder, const gchar *name)
{
  GT_ABOUT (call, GT_QUOTED (name));
  g_autoptr (GFile) file = g_file_get_child (folder, name);
  g_autoptr (GtInputFile) self = g_new0 (GtInputFile, 1);

  self->catalog = gt_catalog_new ();
  self->file = gt_source_open (call, G_OBJECT (file));
  self->format = self->file != NULL ? gt_format_from_content (call, self->file) : NULL;
  if (self->format != &gt_safetensors_format)
    return gt_fail_null (call, FORMAT, "the shard is not a safetensors file");
  if (!self->format->list (call, self->file, &(GtFileSettings){ 0 }, self->catalog))
    return NULL;
  return g_steal_pointer (&self);
}
/* NOLINTEND(clang-analyzer-unix.Malloc) */

static GtInputFile *
find_shard (Opening *self, const GString *name)
{
  GtInputFile *shard = g_hash_table_lookup (self->shards_by_name, name->str);

  if (shard != NULL || !check_shard_name (self->call, name->str)
      || !gt_check_room_for_item (self->call, self->index->shards->len,
                                  SHARD_SIZE + 8 * (gint64) name->len))
    return shard;
  shard = open_shard (self->call, self->folder, name->str);
  if (shard != NULL)
    {
      g_ptr_array_add (self->index->shards, shard);
      g_hash_table_insert (self->shards_by_name, g_strdup (name->str), shard);
    }
  return shard;
}

static GtEntry *
add_entry (Opening *self, GtInputFile *shard, const GtEntry *original)
{
  GtLayout layout;
  GtEntry *entry;

  gt_entry_get_layout (original, &layout);
  entry =
      gt_catalog_add (self->call, self->index->catalog, original->name, original->type, &layout);
  if (entry == NULL)
    return NULL;
  entry->extra = g_memdup2 (&(Origin){ shard, original }, sizeof (Origin));
  entry->refusal = original->refusal != NULL ? g_error_copy (original->refusal) : NULL;
  return entry;
}

static void
parse_weight_map (Opening *self, GtScanner *scanner)
{
  g_autoptr (GString) name = g_string_new (NULL);
  g_autoptr (GString) file_name = g_string_new (NULL);

  for (gint64 i = 0;
       gt_json_next_member (scanner, i, name) && gt_json_read_string (scanner, file_name); i++)
    {
      GtInputFile *shard = find_shard (self, file_name);
      const GtEntry *original =
          shard != NULL ? g_hash_table_lookup (shard->catalog->entries_by_name, name->str) : NULL;

      if (original == NULL)
        gt_report (self->call, GTENSOR_ERROR_FORMAT, "the index puts %s in %s, which lacks it",
                   GT_QUOTED (name->str), GT_QUOTED (file_name->str));
      else if (add_entry (self, shard, original) != NULL)
        g_hash_table_add (self->mapped_names, original->name);
    }
}

/* Of several items with one key, the first stays. */
static void
add_metadata (Opening *self, const gchar *key, const gchar *value, gsize size)
{
  GHashTable *metadata = self->index->catalog->metadata;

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
parse_metadata (Opening *self, GtScanner *scanner)
{
  g_autoptr (GString) key = g_string_new (NULL);
  g_autoptr (GString) value = g_string_new (NULL);

  if (gt_scanner_accept (scanner, "null"))
    return;
  for (gint64 i = 0; gt_json_next_member (scanner, i, key); i++)
    {
      gboolean is_string = gt_scanner_peek (scanner) == '"';
      const gchar *start = scanner->at;

      if (is_string && gt_json_read_string (scanner, value))
        add_metadata (self, key->str, value->str, value->len);
      else if (!is_string && gt_json_skip (scanner, 2))
        add_metadata (self, key->str, start, scanner->at - start);
    }
}

static gboolean
parse_index (Opening *self, const gchar *text, gint64 size)
{
  static const gchar *const required[] = { "weight_map", NULL };
  g_autoptr (GString) key = g_string_new (NULL);
  GtScanner scanner;
  guint seen = 0;

  gt_scanner_init (&scanner, self->call, text, size);
  for (gint64 i = 0; gt_json_next_member (&scanner, i, key); i++)
    if (gt_scanner_find_key (&scanner, required, key->str, &seen) == 0)
      parse_weight_map (self, &scanner);
    else if (g_str_equal (key->str, "metadata"))
      parse_metadata (self, &scanner);
    else
      gt_json_skip (&scanner, 1);
  return gt_scanner_expect_end (&scanner) && gt_scanner_check_keys (&scanner, required, seen);
}

/* A tensor that the weight map forgot is still part of the model. */
static void
add_the_rest (Opening *self, GtInputFile *shard)
{
  const GPtrArray *entries = shard->catalog->entries;
  GHashTableIter items;
  gpointer key, value;

  for (guint i = 0; i < entries->len && !self->call->failed; i++)
    if (!g_hash_table_contains (self->mapped_names, ((const GtEntry *) entries->pdata[i])->name))
      add_entry (self, shard, entries->pdata[i]);
  g_hash_table_iter_init (&items, shard->catalog->metadata);
  while (!self->call->failed && g_hash_table_iter_next (&items, &key, &value))
    add_metadata (self, key, value, strlen (value));
}

gboolean
gt_open_shards (GtCall *call, GtInputFile *self, GtSource *content, const GtRequest *request)
{
  g_autoptr (GFile) folder =
      G_IS_FILE (request->place) ? g_file_get_parent (G_FILE (request->place)) : NULL;
  g_autoptr (GHashTable) by_name = g_hash_table_new_full (gt_hash_name, g_str_equal, g_free, NULL);
  g_autoptr (GHashTable) mapped_names = g_hash_table_new (gt_hash_name, g_str_equal);
  Opening opening = { call, self, folder, by_name, mapped_names };
  gint64 size = gt_source_count (call, content, 0, MAX_INDEX_SIZE + 1), total = size;
  g_autoptr (GBytes) text = NULL;

  if (folder == NULL)
    return gt_fail (call, NOT_SUPPORTED,
                    "this is the index of a sharded model; open it by its name, so that the shards "
                    "in its folder can be found");
  if (size > MAX_INDEX_SIZE)
    return gt_fail (call, LIMIT, "the index is past the limit of %d bytes", MAX_INDEX_SIZE);
  self->format = &gt_safetensors_format;
  self->shards = g_ptr_array_new_with_free_func ((GDestroyNotify) gt_input_free);
  text = size >= 0 ? gt_source_read_bytes (call, content, 0, size, "the index") : NULL;
  if (text == NULL || !gt_json_check_utf8 (call, g_bytes_get_data (text, NULL), size)
      || !parse_index (&opening, g_bytes_get_data (text, NULL), size))
    return FALSE;

  for (guint i = 0; i < self->shards->len; i++)
    {
      GtInputFile *shard = self->shards->pdata[i];

      add_the_rest (&opening, shard);
      total += MAX (gt_source_peek_size (shard->file), 0);
    }
  gt_progress_expect (request->progress, total);
  return !call->failed;
}

GTensor *
gt_read_from_shard (GtCall *call, GtInputFile *self, const GtEntry *entry)
{
  const Origin *origin = entry->extra;
  GTensor *tensor;

  gt_source_watch (origin->shard->file, gt_source_get_watcher (self->file));
  tensor = gt_input_read (call, origin->shard, origin->entry, FALSE);
  gt_source_watch (origin->shard->file, NULL);
  return tensor;
}

GTensor *
gt_map_from_shard (GtCall *call, const GtEntry *entry)
{
  const Origin *origin = entry->extra;

  return gt_input_map (call, origin->shard, origin->entry);
}
