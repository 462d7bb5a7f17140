/* NumPy's .npy: a header, and then the elements. */

#include "io/formats/format.h"
#include "io/formats/npy-header.h"

/* Saving twice to an open file puts one after another. A stream gives one at each load. */
static gboolean
is_followed_by_another (GtCall *call, GtSource *source, gint64 end)
{
  guint8 head[8];

  return !gt_source_is_stream (source)
         && gt_source_peek (call, source, end, head, sizeof head) == sizeof head
         && gt_npy_has_magic (head, sizeof head);
}

/* Lists the array at @offset. Gives where it ends, or -1 if there is no telling. */
static gint64
list_array (GtCall *call, GtSource *source, gint64 offset, GtCatalog *catalog, const gchar *name)
{
  const GtEntry *entry = gt_npy_read_header (call, source, offset, catalog, name);

  if (entry == NULL || entry->refusal != NULL
      || !gt_source_require (call, source, entry->offset, gt_entry_count_bytes (entry), "the data"))
    return -1;
  return entry->offset + gt_entry_count_bytes (entry);
}

static gboolean
list (GtCall *call, GtSource *source, const GtFileSettings *settings, GtCatalog *catalog)
{
  gint64 end = list_array (call, source, 0, catalog, "");

  /* Several arrays need names, so the list starts again. They get those that a .npz would give. */
  if (end >= 0 && is_followed_by_another (call, source, end))
    {
      g_hash_table_remove_all (catalog->entries_by_name);
      g_ptr_array_set_size (catalog->entries, 0);
      end = 0;
      do
        {
          g_autofree gchar *name = g_strdup_printf ("arr_%u", catalog->entries->len);

          end = list_array (call, source, end, catalog, name);
        }
      while (end >= 0 && is_followed_by_another (call, source, end));
    }
  return end >= 0 ? gt_source_require_last (call, source, end, 0) : !call->failed;
}

static gboolean
write_tensor (GtCall *call, GtWriteContext *output, GtEntry *entry, GTensor *tensor)
{
  g_autoptr (GString) header = gt_npy_make_header (tensor);
  g_autoptr (GTensor) elements = gt_in_stored_order (call, tensor);

  gt_sink_write_string (call, output->sink, header);
  return gt_write_elements (call, output->sink, elements, FALSE);
}

const GtFormat gt_npy_format = {
  .id = GTENSOR_FORMAT_NPY,
  .name = ".npy",
  .extensions = ".npy",
  .sniff = gt_npy_has_magic,
  .list = list,
  .check = gt_npy_check_type,
  .write = write_tensor,
};
