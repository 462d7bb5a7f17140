#pragma once

/* Undoes gzip or raw deflate on part of a source. */

#include "io/streams/source.h"

#include <gio/gio.h>

typedef struct _GtInflater GtInflater;

/* The arguments are those of gt_source_inflate(). */
GtInflater *
gt_inflater_new (GtSource *input, gint64 offset, gint64 size, GZlibCompressorFormat format);
void gt_inflater_free (GtInflater *self);

/* Gives some of the next @size bytes: how many, which is 0 only at the end, or -1 on failure. */
gint64 gt_inflater_read (GtCall *call, GtInflater *self, gpointer buffer, gint64 size);

gboolean gt_is_gzip (const guint8 *head, gsize size);
