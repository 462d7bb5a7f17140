/* IDX, the format of MNIST: two zero bytes, a type code, the rank, 32-bit lengths, and then the
 * elements. Everything is big-endian. */

#include "io/formats/format.h"

static const guint8 type_codes[GT_N_TYPES] = {
  [GT_U8] = 0x08,  [GT_I8] = 0x09,  [GT_I16] = 0x0b,
  [GT_I32] = 0x0c, [GT_F32] = 0x0d, [GT_F64] = 0x0e,
};

static GtType
find_type (guint8 code)
{
  GtType type = 0;

  while (type < GT_N_TYPES && (code == 0 || type_codes[type] != code))
    type++;
  return type;
}

static gboolean
sniff (const guint8 *head, gsize size)
{
  return size >= 4 && head[0] == 0 && head[1] == 0 && find_type (head[2]) != GT_N_TYPES;
}

static gboolean
list (GtCall *call, GtSource *source, const GtFileSettings *settings, GtCatalog *catalog)
{
  guint32 lengths[GT_MAX_RANK];
  guint8 head[4];
  GtLayout layout;
  GtEntry *entry;

  if (!gt_source_read (call, source, 0, head, sizeof head, "the header"))
    return FALSE;
  if (!sniff (head, sizeof head))
    return gt_fail (call, FORMAT, "this is not an IDX file");
  if (!gt_check_stored_rank (call, head[3])
      || !gt_source_read (call, source, 4, lengths, 4 * (gint64) head[3], "the header"))
    return FALSE;

  gt_layout_init (&layout, 0);
  for (gint axis = 0; axis < head[3]; axis++)
    gt_layout_append (&layout, GUINT32_FROM_BE (lengths[axis]), 0, NULL);
  entry = gt_catalog_add (call, catalog, "", find_type (head[2]), &layout);
  if (entry == NULL)
    return FALSE;
  entry->offset = 4 + 4 * layout.rank;
  entry->is_byte_swapped = !GT_IS_BIG_ENDIAN;
  return gt_source_require_last (call, source, entry->offset, gt_entry_count_bytes (entry));
}

static gboolean
check (GtCall *call, const GtEntry *entry)
{
  if (type_codes[entry->type] == 0)
    return gt_fail (call, TYPE,
                    "IDX holds ui8, i8, i16, i32, f32 and f64, not %s; convert the tensor, or save "
                    "it in another format",
                    gt_type_name (entry->type));
  for (gint axis = 0; axis < entry->rank; axis++)
    if (entry->shape[axis] > G_MAXUINT32)
      return gt_fail (call, LIMIT, "IDX holds lengths below 2^32, not shape %s", GT_SHAPE (entry));
  return TRUE;
}

static gboolean
write_tensor (GtCall *call, GtWriteContext *output, GtEntry *entry, GTensor *tensor)
{
  const guint8 head[] = { 0, 0, type_codes[entry->type], entry->rank };

  gt_sink_write (call, output->sink, head, sizeof head);
  for (gint axis = 0; axis < entry->rank; axis++)
    gt_sink_write (call, output->sink, &(guint32){ GUINT32_TO_BE (entry->shape[axis]) }, 4);
  return gt_write_elements (call, output->sink, tensor,
                            !GT_IS_BIG_ENDIAN && gt_type_size (entry->type) > 1);
}

const GtFormat gt_idx_format = {
  .id = GTENSOR_FORMAT_IDX,
  .name = "IDX",
  .extensions = ".idx -ubyte",
  .sniff = sniff,
  .list = list,
  .check = check,
  .write = write_tensor,
};
