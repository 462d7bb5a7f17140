/* Reads and writes FlatBuffers. A table starts with the offset of its vtable, which gives the
 * position of each field in the table. Tables, vectors and strings are reached through 32-bit
 * offsets. */

#include "io/formats/flatbuffer.h"

#include "io/formats/bytes.h"

/* A vtable has its own size and its table's, and then the offset of each field, in 16 bits each. */
#define ENTRY_SIZE ((gsize) 2)
#define VTABLE_HEADER_SIZE (2 * ENTRY_SIZE)

static gboolean
check_inside (GtFlatReader *reader, guint64 place, guint64 size)
{
  if (place <= reader->size && size <= reader->size - place)
    return TRUE;
  reader->is_damaged = TRUE;
  return FALSE;
}

static guint64
load (GtFlatReader *reader, guint64 place, gsize size)
{
  return check_inside (reader, place, size)
             ? gt_get_little_endian (reader->data + place, (gint) size)
             : 0;
}

static guint64
follow (GtFlatReader *reader, guint64 referrer)
{
  return referrer + load (reader, referrer, GT_FLAT_REFERENCE_SIZE);
}

static GtFlatTable
follow_to_table (GtFlatReader *reader, guint64 referrer)
{
  guint64 place = follow (reader, referrer);
  guint64 vtable = place - (gint32) load (reader, place, sizeof (gint32));
  guint64 size = load (reader, vtable, ENTRY_SIZE);

  if (size < VTABLE_HEADER_SIZE || !check_inside (reader, vtable, size))
    {
      reader->is_damaged = TRUE;
      return (GtFlatTable){ .reader = reader };
    }
  return (GtFlatTable){ reader, place, vtable, (size - VTABLE_HEADER_SIZE) / ENTRY_SIZE };
}

/* 0 if the field is absent. */
static guint64
find_field (GtFlatTable table, guint field)
{
  guint64 entry = table.vtable + VTABLE_HEADER_SIZE + field * ENTRY_SIZE;
  guint64 offset = field < table.n_fields ? load (table.reader, entry, ENTRY_SIZE) : 0;

  return offset != 0 ? table.place + offset : 0;
}

GtFlatTable
gt_flat_get_root (GtFlatReader *reader)
{
  return follow_to_table (reader, 0);
}

GtFlatTable
gt_flat_get_table (GtFlatTable table, guint field)
{
  guint64 place = find_field (table, field);

  return place != 0 ? follow_to_table (table.reader, place)
                    : (GtFlatTable){ .reader = table.reader };
}

GtFlatVector
gt_flat_get_vector (GtFlatTable table, guint field, gsize item_size)
{
  guint64 referrer = find_field (table, field);
  GtFlatVector vector = { .reader = table.reader };

  if (referrer != 0)
    {
      guint64 start = follow (table.reader, referrer);
      guint64 length = load (table.reader, start, sizeof (guint32));

      vector.place = start + sizeof (guint32);
      vector.length = check_inside (table.reader, vector.place, length * item_size) ? length : 0;
    }
  return vector;
}

gint64
gt_flat_get_number (GtFlatTable table, guint field, gsize size)
{
  guint64 place = find_field (table, field);

  return place != 0 ? (gint64) load (table.reader, place, size) : 0;
}

gint64
gt_flat_get_member (GtFlatTable table, guint field, guint member)
{
  guint64 place = find_field (table, field);

  return place != 0
             ? (gint64) load (table.reader, place + member * sizeof (gint64), sizeof (gint64))
             : 0;
}

const gchar *
gt_flat_get_string (GtFlatTable table, guint field)
{
  GtFlatVector bytes = gt_flat_get_vector (table, field, 1);
  GtFlatReader *reader = table.reader;

  if (bytes.length > 0 && check_inside (reader, bytes.place + bytes.length, 1))
    {
      const gchar *text = (const gchar *) reader->data + bytes.place;

      if (strnlen (text, (gsize) bytes.length + 1) == bytes.length)
        return text;
      reader->is_damaged = TRUE;
    }
  return "";
}

gint64
gt_flat_get_number_at (GtFlatVector vector, guint32 index)
{
  return (gint64) load (vector.reader, vector.place + index * sizeof (gint64), sizeof (gint64));
}

GtFlatTable
gt_flat_get_table_at (GtFlatVector vector, guint32 index)
{
  return follow_to_table (vector.reader, vector.place + (guint64) index * GT_FLAT_REFERENCE_SIZE);
}

static void
store (GString *buffer, gsize place, guint64 value, gsize size)
{
  value = GUINT64_TO_LE (value);
  memcpy (buffer->str + place, &value, size);
}

/* Gives the place of the zeros. */
static gsize
append_zeros (GString *buffer, gsize size)
{
  gsize place = buffer->len;

  memset (g_string_set_size (buffer, place + size)->str + place, 0, size);
  return place;
}

static void
refer_to_end (GString *buffer, gsize referrer)
{
  store (buffer, referrer, buffer->len - referrer, GT_FLAT_REFERENCE_SIZE);
}

void
gt_flat_align (GString *buffer, gsize alignment, gsize ahead)
{
  append_zeros (buffer, (alignment - (buffer->len + ahead) % alignment) % alignment);
}

GString *
gt_flat_new (void)
{
  GString *buffer = g_string_new (NULL);

  append_zeros (buffer, GT_FLAT_REFERENCE_SIZE);
  return buffer;
}

gsize
gt_flat_add_table (GString *buffer, gsize referrer, guint n_fields, guint n_slots)
{
  gsize vtable;

  gt_flat_align (buffer, ENTRY_SIZE, 0);
  vtable = buffer->len;
  gt_append_little_endian (buffer, VTABLE_HEADER_SIZE + n_fields * ENTRY_SIZE, ENTRY_SIZE);
  gt_append_little_endian (buffer, gt_flat_slot (sizeof (gint32), n_slots), ENTRY_SIZE);
  for (guint field = 0; field < n_fields; field++)
    gt_append_little_endian (buffer, gt_flat_slot (sizeof (gint32), field), ENTRY_SIZE);

  gt_flat_align (buffer, GT_FLAT_SLOT_SIZE, sizeof (gint32));
  refer_to_end (buffer, referrer);
  gt_append_little_endian (buffer, buffer->len - vtable, sizeof (gint32));
  return append_zeros (buffer, gt_flat_slot (0, n_slots));
}

gsize
gt_flat_add_vector (GString *buffer, gsize referrer, guint32 length, gsize item_size)
{
  gt_flat_align (buffer, GT_FLAT_SLOT_SIZE, sizeof length);
  refer_to_end (buffer, referrer);
  gt_append_little_endian (buffer, length, sizeof length);
  return append_zeros (buffer, length * item_size);
}

void
gt_flat_add_string (GString *buffer, gsize referrer, const gchar *text)
{
  gsize length = strlen (text);
  gsize place = gt_flat_add_vector (buffer, referrer, length, 1);

  append_zeros (buffer, 1);
  memcpy (buffer->str + place, text, length + 1);
}

void
gt_flat_set_slot (GString *buffer, gsize first, guint index, gint64 value)
{
  store (buffer, gt_flat_slot (first, index), value, GT_FLAT_SLOT_SIZE);
}
