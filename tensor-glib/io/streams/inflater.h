#pragma once

/* Decompression, as a source that reads from another source. */

#include "io/streams/source.h"

gboolean gt_is_gzip (const guint8 *head, gsize size);

/* What the @size bytes at @offset in @input inflate to, or all from there on if @size is -1.
 * @format is gzip or raw deflate. @input must outlive the result. */
GtSource *
gt_source_inflate (GtSource *input, gint64 offset, gint64 size, GZlibCompressorFormat format);
