#pragma once

/* As much of FlatBuffers as Arrow's tensor message needs. A field is given by its number in the
 * schema, and a place is a count of bytes from the start of the buffer. */

#include <glib.h>

/* Reading checks every access. One that is out of bounds gives zeros and sets @is_damaged, so a
 * caller reads all that it wants and checks once. */
typedef struct
{
  const guint8 *data;
  gsize size;
  gboolean is_damaged;
} GtFlatReader;

/* A table that is absent has no fields, and a vector no items. */
typedef struct
{
  GtFlatReader *reader;
  guint64 place;
  guint64 vtable;
  guint n_fields;
} GtFlatTable;

typedef struct
{
  GtFlatReader *reader;
  guint64 place;
  guint32 length;
} GtFlatVector;

GtFlatTable gt_flat_get_root (GtFlatReader *reader);
GtFlatTable gt_flat_get_table (GtFlatTable table, guint field);
GtFlatVector gt_flat_get_vector (GtFlatTable table, guint field, gsize item_size);

/* An integer of @size bytes, without extending its sign; 0 if absent. */
gint64 gt_flat_get_number (GtFlatTable table, guint field, gsize size);

/* One member of a struct of 64-bit integers. */
gint64 gt_flat_get_member (GtFlatTable table, guint field, guint member);

/* Points into the buffer; "" if absent. A string with a NUL inside counts as damage. */
const gchar *gt_flat_get_string (GtFlatTable table, guint field);

gint64 gt_flat_get_number_at (GtFlatVector vector, guint32 index);
GtFlatTable gt_flat_get_table_at (GtFlatVector vector, guint32 index);

/* Writing goes from the root to the leaves. Each function appends an object, and points the
 * reference at the place @referrer to it. A new buffer's root reference is at place 0. */

#define GT_FLAT_REFERENCE_SIZE 4
#define GT_FLAT_SLOT_SIZE 8

GString *gt_flat_new (void);

/* Gives the place of the first of @n_slots zeroed slots. Field i is in slot i, and only the last
 * can take up more than one. */
gsize gt_flat_add_table (GString *buffer, gsize referrer, guint n_fields, guint n_slots);

/* Gives the place of the first item. */
gsize gt_flat_add_vector (GString *buffer, gsize referrer, guint32 length, gsize item_size);

void gt_flat_add_string (GString *buffer, gsize referrer, const gchar *text);

static inline gsize
gt_flat_slot (gsize first, guint index)
{
  return first + (gsize) index * GT_FLAT_SLOT_SIZE;
}

/* Numbers are little-endian, so a narrower field reads the same value from the start of a slot. */
void gt_flat_set_slot (GString *buffer, gsize first, guint index, gint64 value);

/* Appends zeros until @ahead more bytes would end on a multiple of @alignment. */
void gt_flat_align (GString *buffer, gsize alignment, gsize ahead);
