/* safetensors: a 64-bit size, a JSON header of that size, and then the tensors' little-endian,
 * row-major elements, with no gaps. */

#include "io/formats/bytes.h"
#include "io/formats/float8.h"
#include "io/formats/format.h"
#include "io/formats/json.h"
#include "io/streams/room.h"
#include "runtime/headroom.h"

#define MAX_HEADER_SIZE 100000000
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

static gboolean
parse_tensor (GtScanner *scanner, GtCatalog *catalog, const gchar *name, Range *range)
{
  static const gchar *const keys[] = { "dtype", "shape", "data_offsets", NULL };
  GtCall *call = scanner->call;
  GT_ABOUT_NAME (call, name);
  g_autoptr (GString) key = g_string_new (NULL), dtype = g_string_new (NULL);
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
        gt_json_skip (scanner, 2, key);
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
    range->entry->refusal = GT_REFUSAL (TYPE, "no element type matches %s", GT_QUOTED (dtype->str));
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
  g_autoptr (GString) key = g_string_new (NULL), value = g_string_new (NULL);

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
  g_autoptr (GString) name = g_string_new (NULL);
  Range range = { 0 };
  guint seen = 0;

  for (gint64 i = 0; gt_json_next_member (scanner, i, name); i++)
    if (gt_scanner_find_key (scanner, (const gchar *[]){ METADATA_KEY, NULL }, name->str, &seen)
        == 0)
      parse_metadata (scanner, catalog->metadata);
    else if (parse_tensor (scanner, catalog, name->str, &range))
      g_array_append_val (ranges, range);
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

  if (gt_check_room_for_item (call, 0, ranges->len * (gint64) sizeof (Range)))
    gt_sort_items (call, ranges->data, ranges->len, sizeof (Range), compare_ranges);
  if (call->failed)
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
  GtScanner scanner = gt_scanner_on (attempt, text, strlen (text));
  g_autoptr (GPtrArray) names = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GString) name = g_string_new (NULL);
  GtLayout layout;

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

        /* The text is copied by the parser, to a list, to the entry and maybe to a message. */
        if (entry != NULL && gt_check_room_for_item (call, i++, 8 * (gint64) strlen (value)))
          parse_dimension_names (call, entry, value);
        g_hash_table_iter_remove (&items);
      }
  return !call->failed;
}

static gboolean
list (GtCall *call, GtSource *source, const GtFileSettings *settings, GtCatalog *catalog)
{
  g_autoptr (GArray) ranges = g_array_new (FALSE, FALSE, sizeof (Range));
  g_autoptr (GtStorage) text = NULL;
  GtScanner scanner;
  guint8 start[8];
  gint64 size;

  if (!gt_source_read (call, source, 0, start, sizeof start, "the header")
      || !gt_check_size_limit (call, "a header", gt_get_little_endian (start, 8), MAX_HEADER_SIZE))
    return FALSE;
  size = (gint64) gt_get_little_endian (start, 8);
  text = gt_source_read_copy (call, source, 8, size, "the header");
  if (text == NULL || !gt_json_check_utf8 (call, text->data, size))
    return FALSE;

  scanner = gt_scanner_on (call, text->data, size);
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

/* @text is valid UTF-8. If no header could hold it, it is refused before it is copied. */
static json_t *
make_string (GtCall *call, const gchar *text)
{
  gsize size = strlen (text);

  return gt_check_size_limit (call, "a header", size, MAX_HEADER_SIZE)
                 && gt_check_headroom (call, size)
             ? json_stringn_nocheck (text, size)
             : NULL;
}

/* Adds a member to the unfinished object that @out ends in. Takes over @value. */
static gboolean
append_member (GtCall *call, GString *out, const gchar *key, json_t *value)
{
  if (out->str[out->len - 1] != '{')
    g_string_append_c (out, ',');
  if (gt_json_append (call, out, make_string (call, key)))
    g_string_append_c (out, ':');
  return gt_json_append (call, out, value)
         && gt_check_size_limit (call, "a header", out->len, MAX_HEADER_SIZE);
}

static gboolean
has_dimension_names (const GtEntry *entry)
{
  for (gint axis = 0; axis < entry->rank; axis++)
    if (entry->names[axis][0] != '\0')
      return TRUE;
  return FALSE;
}

/* Metadata must be strings, so the array of names is printed, and that text is the value. */
static void
append_dimension_names (GtCall *call, GString *out, const GtEntry *entry)
{
  g_autoptr (GString) names = g_string_new (NULL);
  g_autofree gchar *key = g_strconcat (NAMES_PREFIX, entry->name, NULL);

  if (gt_json_append (call, names,
                      gt_json_from_strings ((const gchar *const *) entry->names, entry->rank)))
    append_member (call, out, key, make_string (call, names->str));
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
  else
    append_member (call, out, key, make_string (call, value));
}

static gboolean
append_metadata (GtCall *call, GString *out, const GtWriteContext *output)
{
  GHashTable *metadata = output->settings->metadata;
  const GPtrArray *entries = output->catalog->entries;
  gint64 n_items = metadata != NULL ? g_hash_table_size (metadata) : 0;
  g_autofree gchar **keys = NULL;
  gsize start = out->len;

  if (!gt_check_room_for_item (call, 0, 2 * n_items * (gint64) sizeof (gchar *)))
    return FALSE;
  keys = metadata != NULL ? gt_metadata_sort_keys (call, metadata) : NULL;

  g_string_append (out, "\"" METADATA_KEY "\":{");
  for (gint64 i = 0; i < n_items && !call->failed; i++)
    append_item (call, out, keys[i], g_hash_table_lookup (metadata, keys[i]));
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
  const json_int_t begin = entry->offset, end = begin + gt_entry_count_bytes (entry);

  return append_member (call, out, entry->name,
                        json_pack ("{ss so s[II]}", "dtype", type_names[entry->type], "shape",
                                   gt_json_from_counts (entry->shape, entry->rank), "data_offsets",
                                   begin, end));
}

static gboolean
begin (GtCall *call, GtWriteContext *output)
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
  /* Spaces pad the header to a multiple of 8 bytes, so that the elements are aligned. */

  g_string_append_printf (header, "}%*s", (gint) (-(header->len + 1) % 8), "");

  return gt_check_size_limit (call, "a header", header->len, MAX_HEADER_SIZE)
         && gt_sink_write (call, output->sink, &(guint64){ GUINT64_TO_LE (header->len) }, 8)
         && gt_sink_write_string (call, output->sink, header)
         && gt_sink_reserve (call, output->sink, offset);
}

static gboolean
write_tensor (GtCall *call, GtWriteContext *output, GtEntry *entry, GTensor *tensor)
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
