#pragma once

/* Moving a tensor's elements to and from a file that stores them as they are in memory. */

#include "io/formats/catalog.h"
#include "io/streams/sink.h"
#include "io/streams/source.h"

#define GT_IS_BIG_ENDIAN (G_BYTE_ORDER == G_BIG_ENDIAN)

/* The bytes from the entry's first element to the end of its last, or -1 if that overflows. */
gint64 gt_entry_get_extent (const GtEntry *entry);

/* Reads the entry into a mutable tensor with memory of its own. @is_last is as for
 * gt_source_read_storage(). */
GTensor *gt_read_elements (GtCall *call, GtSource *source, const GtEntry *entry, gboolean is_last);

/* Makes that tensor from bytes that are already at @offset in @storage, which this may change. */
GTensor *gt_adopt_elements (GtCall *call, GtStorage *storage, gint64 offset, const GtEntry *entry);

/* An immutable tensor over the source's own memory. */
GTensor *gt_map_elements (GtCall *call, GtSource *source, const GtEntry *entry);

/* For formats that can store either order. A tensor that is in both counts as row-major. */
static inline gboolean
gt_is_stored_by_columns (const GTensor *tensor)
{
  return gt_array_is_column_major (&tensor->array) && !gt_array_is_row_major (&tensor->array);
}

/* A view whose row-major elements are those of @tensor in the order that they are stored. It is in
 * no scope, since a progress handler may close one. */
GTensor *gt_in_stored_order (GtCall *call, GTensor *tensor);

typedef gboolean (*GtBlockFunc) (GtCall *call, gconstpointer block, gint64 size, gpointer data);

/* Gives @func the elements in row-major order, whatever the strides, in packed blocks of a few
 * megabytes at most, which may be unaligned. */
gboolean
gt_each_block (GtCall *call, GTensor *tensor, gboolean swap_bytes, GtBlockFunc func, gpointer data);

/* Writes the elements in row-major order. */
gboolean gt_write_elements (GtCall *call, GtSink *sink, GTensor *tensor, gboolean swap_bytes);
