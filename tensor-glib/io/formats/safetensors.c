/* safetensors: a 64-bit size, a JSON header of that size, and then the tensors' little-endian,
 * row-major elements, with no gaps. */

#include "io/formats/bytes.h"
#include "io/formats/float8.h"
#include "io/formats/format.h"
#include "io/formats/json.h"
#include "io/streams/room.h"

#include <string.h>

#define MAX_HEADER_SIZE 100000000
/* More than the header has for a tensor, besides its name. */
#define MAX_RECORD_SIZE (128 + 21 * GT_MAX_RANK)
#define METADATA_KEY "__metadata__"

/* With a tensor's name after it, this is the metadata key of its dimension names, as a JSON array.
 * Users' files have it, so it can never change. */
#define NAMES_PREFIX "gtensor.dimension_names."

static const gchar *const type_names[GT_N_TYPES] = {
  [GT_BOOL] = "BOOL", [GT_I8] = "I8",   [GT_I16] = "I16", [GT_I32] = "I32", [GT_I64] = "I64",
  [GT_U8] = "U8",     [GT_U16] = "U16", [GT_U32] = "U32", [GT_U64] = "U64", [GT_F16] = "F16",
  [GT_BF16] = "BF16", [GT_F32] = "F32", [GT_F64] = "F64", [GT_C64] = "C64",
};

/* The bytes of one tensor, counted from the end of the header. */
typedef struct
{
  gint64 begin;
  gint64 end;
  GtEntry *entry;
} Range;

static gboolean
sniff (const guint8 *head, gsize size)
{
  /* An empty IDX file starts as a header of megabytes would, but it ends at once. */
  if (size < 10 || (size < GT_SNIFF_SIZE && gt_idx_format.sniff (head, size)))
    return FALSE;
  if (gt_get_little_endian (head + 4, 4) == 0)
    return head[8] == '{' || g_ascii_isspace (head[8]);
  /* Its header is past the limit, unless this is the start of an IDX file. */
  return memcmp (head + 8, "{\"", 2) == 0 && !gt_idx_format.sniff (head, size);
}

static void
parse_shape (GtScanner *scanner, GtLayout *layout)
{
  gint64 length;

  while (gt_json_next_item (scanner, layout->rank) && gt_scanner_read_count (scanner, &length)
         && gt_check_stored_rank (scanner->call, layout->rank + 1))
    gt_layout_append (layout, length, 0, NULL);
}

static gboolean
parse_range (GtScanner *scanner, Range *range)
{
  return gt_scanner_expect (scanner, "[") && gt_scanner_read_count (scanner, &range->begin)
         && gt_scanner_expect (scanner, ",") && gt_scanner_read_count (scanner, &range->end)
         && gt_scanner_expect (scanner, "]");
}

/* Of the types that we lack, the small floats such as F6_E2M3 and F4 tell their width. */
static gboolean
has_right_size (const Range *range, const gchar *dtype)
{
  gint64 size = gt_entry_count_bytes (range->entry);
  gint64 bits;

  if (range->entry->refusal == NULL)
    return range->end - range->begin == (range->entry->is_encoded ? size / 2 : size);
  if (dtype[0] != 'F' || dtype[1] < '1' || dtype[1] > '8' || (dtype[2] != '_' && dtype[2] != '\0'))
    return range->begin <= range->end;
  return !__builtin_mul_overflow (size, dtype[1] - '0', &bits) && bits % 8 == 0
         && bits / 8 == range->end - range->begin;
}

static gboolean
parse_tensor (GtScanner *scanner, GtCatalog *catalog, const gchar *name, Range *range)
{
  static const gchar *const keys[] = { "dtype", "shape", "data_offsets", NULL };
  GtCall *call = scanner->call;
  GT_ABOUT (call, GT_QUOTED (name));
  g_autoptr (GString) key = g_string_new (NULL);
  g_autoptr (GString) dtype = g_string_new (NULL);
  const GtFloat8 *float8;
  GtType type = 0;
  GtLayout layout;
  guint seen = 0;

  gt_layout_init (&layout, 0);
  for (gint64 i = 0; gt_json_next_member (scanner, i, key); i++)
    {
      gint field = gt_scanner_find_key (scanner, keys, key->str, &seen);

      if (field == 0)
        gt_json_read_string (scanner, dtype);
      else if (field == 1)
        parse_shape (scanner, &layout);
      else if (field == 2)
        parse_range (scanner, range);
      else
        gt_json_skip (scanner, 2);
    }
  if (!gt_scanner_check_keys (scanner, keys, seen))
    return FALSE;
  if (g_hash_table_contains (catalog->entries_by_name, name))
    return gt_fail (call, FORMAT, "the header has this name twice");

  while (type < GT_N_TYPES && g_strcmp0 (type_names[type], dtype->str) != 0)
    type++;
  float8 = gt_float8_from_name (dtype->str);
  if (float8 != NULL)
    type = GT_BF16;
  range->entry = gt_catalog_add (call, catalog, name, type < GT_N_TYPES ? type : GT_U8, &layout);
  if (range->entry == NULL)
    return FALSE;
  if (type == GT_N_TYPES)
    gt_entry_refuse (range->entry, GTENSOR_ERROR_TYPE, "no element type matches %s",
                     GT_QUOTED (dtype->str));
  range->entry->is_byte_swapped = GT_IS_BIG_ENDIAN;
  range->entry->is_encoded = float8 != NULL;
  range->entry->extra = g_memdup2 (float8, sizeof *float8);

  return has_right_size (range, dtype->str)
         || gt_fail (call, FORMAT,
                     "the offsets %" G_GINT64_FORMAT " to %" G_GINT64_FORMAT
                     " are the wrong size for shape %s of %s",
                     range->begin, range->end, GT_SHAPE (&layout), GT_QUOTED (dtype->str));
}

static gboolean
check_n_metadata (GtCall *call, gint64 n_items)
{
  return n_items <= GT_MAX_ENTRIES
         || gt_fail (call, LIMIT, "there are more items than the limit of %d", GT_MAX_ENTRIES);
}

static void
parse_metadata (GtScanner *scanner, GHashTable *metadata)
{
  GT_ABOUT (scanner->call, "the metadata");
  g_autoptr (GString) key = g_string_new (NULL);
  g_autoptr (GString) value = g_string_new (NULL);

  if (gt_scanner_accept (scanner, "null"))
    return;
  for (gint64 i = 0; gt_json_next_member (scanner, i, key) && gt_json_read_string (scanner, value);
       i++)
    if (check_n_metadata (scanner->call, i + 1)
        && gt_check_room_for_item (scanner->call, i, (gint64) (key->len + value->len))
        && !g_hash_table_insert (metadata, g_strdup (key->str), g_strdup (value->str)))
      gt_report (scanner->call, GTENSOR_ERROR_FORMAT, "the header has the key %s twice",
                 GT_QUOTED (key->str));
}

static gboolean
parse_header (GtScanner *scanner, GtCatalog *catalog, GArray *ranges)
{
  static const gchar *const reserved[] = { METADATA_KEY, NULL };
  g_autoptr (GString) name = g_string_new (NULL);
  guint seen = 0;

  for (gint64 i = 0; gt_json_next_member (scanner, i, name); i++)
    {
      Range range = { 0 };

      if (gt_scanner_find_key (scanner, reserved, name->str, &seen) == 0)
        parse_metadata (scanner, catalog->metadata);
      else if (parse_tensor (scanner, catalog, name->str, &range))
        g_array_append_val (ranges, range);
    }
  return gt_scanner_expect_end (scanner);
}

static gint
compare_ranges (gconstpointer first, gconstpointer second)
{
  const Range *a = first, *b = second;

  if (a->begin != b->begin)
    return a->begin < b->begin ? -1 : 1;
  return (a->end > b->end) - (a->end < b->end);
}

/* Every byte belongs to exactly one tensor, so that a file can't also be something else. */
static gboolean
place_tensors (GtCall *call, GtSource *source, GArray *ranges, gint64 start)
{
  gint64 end = 0;

  if (!gt_sort_items (call, ranges, compare_ranges))
    return FALSE;
  for (guint i = 0; i < ranges->len; i++)
    {
      const Range *range = &g_array_index (ranges, Range, i);

      if (range->begin != end)
        return gt_fail (call, FORMAT,
                        "the data of %s %s: it starts at offset %" G_GINT64_FORMAT
                        ", not %" G_GINT64_FORMAT,
                        GT_QUOTED (range->entry->name),
                        range->begin < end ? "overlaps another tensor's" : "comes after a gap",
                        range->begin, end);
      end = range->end;
    }
  if (!gt_source_require_last (call, source, start, end))
    return FALSE;
  for (guint i = 0; i < ranges->len; i++)
    g_array_index (ranges, Range, i).entry->offset = start + g_array_index (ranges, Range, i).begin;
  return TRUE;
}

/* Another program may have reshaped or dropped the tensor and kept the metadata. The file is still
 * valid, so names that don't fit are passed over. */
static void
parse_dimension_names (GtCall *call, GtEntry *entry, const gchar *text)
{
  g_autoptr (GError) error = NULL;
  GtCall *attempt = GT_LONG_CALL (call->name, call->cancellable, &error);
  g_autoptr (GPtrArray) names = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GString) name = g_string_new (NULL);
  GtScanner scanner;
  GtLayout layout;

  gt_scanner_init (&scanner, attempt, text, strlen (text));
  while (names->len <= GT_MAX_RANK && gt_json_next_item (&scanner, names->len)
         && gt_json_read_string (&scanner, name))
    g_ptr_array_add (names, g_strdup (name->str));

  gt_entry_get_layout (entry, &layout);
  if (gt_scanner_expect_end (&scanner)
      && gt_layout_set_names (attempt, &layout, (const gchar *const *) names->pdata, names->len))
    gt_entry_set_names (entry, &layout);
  else if (error->domain == G_IO_ERROR || error->code == GTENSOR_ERROR_NO_MEMORY)
    {
      g_propagate_error (call->error, g_steal_pointer (&error));
      call->failed = TRUE;
    }
}

/* Moves the names from the metadata to their tensors. */
static gboolean
take_dimension_names (GtCall *call, GtCatalog *catalog)
{
  GHashTableIter items;
  gpointer key, value;

  g_hash_table_iter_init (&items, catalog->metadata);
  for (gint64 i = 0; !call->failed && g_hash_table_iter_next (&items, &key, &value);)
    if (g_str_has_prefix (key, NAMES_PREFIX))
      {
        GtEntry *entry =
            g_hash_table_lookup (catalog->entries_by_name, (gchar *) key + strlen (NAMES_PREFIX));

        /* The text is copied to a growing string, to a list, to the entry and maybe to a message. */
        if (entry != NULL && gt_check_room_for_item (call, i++, 8 * (gint64) strlen (value)))
          parse_dimension_names (call, entry, value);
        g_hash_table_iter_remove (&items);
      }
  return !call->failed;
}

static gboolean
check_header_size (GtCall *call, guint64 size)
{
  return size <= MAX_HEADER_SIZE
         || gt_fail (call, LIMIT, "a header of %" G_GUINT64_FORMAT " bytes is past the limit of %d",
                     size, MAX_HEADER_SIZE);
}

static gboolean
list (GtCall *call, GtSource *source, const GtFileSettings *settings, GtCatalog *catalog)
{
  g_autoptr (GArray) ranges = g_array_new (FALSE, FALSE, sizeof (Range));
  g_autoptr (GBytes) text = NULL;
  GtScanner scanner;
  guint8 start[8];
  gint64 size;

  if (!gt_source_read (call, source, 0, start, sizeof start, "the header")
      || !check_header_size (call, gt_get_little_endian (start, 8)))
    return FALSE;
  size = (gint64) gt_get_little_endian (start, 8);
  text = gt_source_read_bytes (call, source, 8, size, "the header");
  if (text == NULL || !gt_json_check_utf8 (call, g_bytes_get_data (text, NULL), size))
    return FALSE;

  gt_scanner_init (&scanner, call, g_bytes_get_data (text, NULL), size);
  return parse_header (&scanner, catalog, ranges) && place_tensors (call, source, ranges, 8 + size)
         && take_dimension_names (call, catalog);
}

static GTensor *
read_tensor (GtCall *call, GtSource *source, const GtEntry *entry, gboolean is_last)
{
  return entry->is_encoded ? gt_read_float8 (call, source, entry, entry->extra)
                           : gt_read_elements (call, source, entry, is_last);
}

static gboolean
check (GtCall *call, const GtEntry *entry)
{
  if (g_str_equal (entry->name, METADATA_KEY))
    return gt_fail (call, NAME, "safetensors reserves this name");
  return type_names[entry->type] != NULL
         || gt_fail (call, TYPE,
                     "safetensors has no %s; save it as .npy or .npz, or convert it to c64",
                     gt_type_name (entry->type));
}

/* Also makes sure of room for the short text that follows the string. */
static gboolean
append_string (GtCall *call, GString *out, const gchar *text)
{
  gsize size = gt_json_measure_string (text);

  if (!check_header_size (call, out->len + size)
      || !gt_check_room_for_text (call, out, size + MAX_RECORD_SIZE))
    return FALSE;
  gt_json_append_string (out, text);
  return TRUE;
}

/* Starts a member of the object that @out ends in. */
static gboolean
append_key (GtCall *call, GString *out, const gchar *key)
{
  if (out->str[out->len - 1] != '{')
    g_string_append_c (out, ',');
  if (!append_string (call, out, key))
    return FALSE;
  g_string_append_c (out, ':');
  return TRUE;
}

static gboolean
has_dimension_names (const GtEntry *entry)
{
  for (gint axis = 0; axis < entry->rank; axis++)
    if (entry->names[axis][0] != '\0')
      return TRUE;
  return FALSE;
}

static void
append_dimension_names (GtCall *call, GString *out, const GtEntry *entry)
{
  g_autoptr (GString) names = g_string_new (NULL);
  g_autofree gchar *key = g_strconcat (NAMES_PREFIX, entry->name, NULL);

  for (gint axis = 0; axis < entry->rank && !call->failed; axis++)
    append_string (call, g_string_append_c (names, axis == 0 ? '[' : ','), entry->names[axis]);
  if (append_key (call, out, key))
    append_string (call, out, g_string_append_c (names, ']')->str);
}

static void
append_item (GtCall *call, GString *out, const gchar *key, const gchar *value)
{
  if (g_str_has_prefix (key, NAMES_PREFIX))
    gt_report (call, GTENSOR_ERROR_INVALID_ARGUMENT,
               "the metadata key %s is reserved for dimension names", GT_QUOTED (key));
  else if (!g_utf8_validate (key, -1, NULL) || !g_utf8_validate (value, -1, NULL))
    gt_report (call, GTENSOR_ERROR_INVALID_ARGUMENT, "the metadata item %s is not UTF-8",
               GT_QUOTED (key));
  else if (append_key (call, out, key))
    append_string (call, out, value);
}

static gboolean
append_metadata (GtCall *call, GString *out, const GtOutputFile *output)
{
  GHashTable *metadata = output->settings->metadata;
  const GPtrArray *entries = output->catalog->entries;
  gint64 n_items = metadata != NULL ? g_hash_table_size (metadata) : 0;
  g_autoptr (GArray) keys = NULL;
  gsize start = out->len;

  if (!gt_check_room_for_item (call, 0, 2 * n_items * (gint64) sizeof (gchar *)))
    return FALSE;
  keys = gt_metadata_list_keys (metadata);
  gt_sort_items (call, keys, gt_metadata_compare_keys);

  g_string_append (out, "\"" METADATA_KEY "\":{");
  for (const gchar **key = &g_array_index (keys, const gchar *, 0); *key != NULL && !call->failed;
       key++)
    append_item (call, out, *key, g_hash_table_lookup (metadata, *key));
  for (guint i = 0; i < entries->len && !call->failed; i++)
    if (has_dimension_names (entries->pdata[i])
        && gt_check_room_for_item (call, n_items++,
                                   GT_ENTRY_NAME_BYTES ((GtEntry *) entries->pdata[i])))
      append_dimension_names (call, out, entries->pdata[i]);
  g_string_append_c (out, '}');
  if (n_items == 0)
    g_string_truncate (out, start);

  GT_ABOUT (call, "the metadata");
  return !call->failed && check_n_metadata (call, n_items);
}

static gboolean
append_tensor (GtCall *call, GString *out, const GtEntry *entry)
{
  if (!append_key (call, out, entry->name))
    return FALSE;
  g_string_append_printf (out, "{\"dtype\":\"%s\",\"shape\":[", type_names[entry->type]);
  for (gint axis = 0; axis < entry->rank; axis++)
    g_string_append_printf (out, "%s%" G_GINT64_FORMAT, axis > 0 ? "," : "", entry->shape[axis]);
  g_string_append_printf (out, "],\"data_offsets\":[%" G_GINT64_FORMAT ",%" G_GINT64_FORMAT "]}",
                          entry->offset, entry->offset + gt_entry_count_bytes (entry));
  return TRUE;
}

static gboolean
begin (GtCall *call, GtOutputFile *output)
{
  g_autoptr (GString) header = g_string_new ("{");
  gint64 offset = 0;

  for (guint i = 0; i < output->queue->len; i++)
    {
      GtEntry *entry = output->queue->pdata[i];

      entry->offset = offset;
      offset += gt_entry_count_bytes (entry);
    }
  if (!append_metadata (call, header, output))
    return FALSE;
  for (guint i = 0; i < output->catalog->entries->len; i++)
    if (!append_tensor (call, header, output->catalog->entries->pdata[i]))
      return FALSE;
  g_string_append_printf (header, "}%*s", (gint) (-(header->len + 1) % 8), "");

  return check_header_size (call, header->len)
         && gt_sink_write (call, output->sink, &(guint64){ GUINT64_TO_LE (header->len) }, 8)
         && gt_sink_write (call, output->sink, header->str, (gint64) header->len)
         && gt_sink_reserve (call, output->sink, offset);
}

static gboolean
write_tensor (GtCall *call, GtOutputFile *output, GtEntry *entry, GTensor *tensor)
{
  return gt_write_elements (call, output->sink, tensor, GT_IS_BIG_ENDIAN);
}

const GtFormat gt_safetensors_format = {
  .id = GTENSOR_FORMAT_SAFETENSORS,
  .name = "safetensors",
  .extensions = ".safetensors",
  .default_name = "tensor",
  .is_widest_first = TRUE,
  .sniff = sniff,
  .list = list,
  .read = read_tensor,
  .check = check,
  .begin = begin,
  .write = write_tensor,
};
