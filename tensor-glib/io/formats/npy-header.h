#pragma once

/* The header of a .npy file, which the members of a .npz have too. */

#include "io/formats/catalog.h"
#include "io/streams/source.h"

gboolean gt_npy_has_magic (const guint8 *head, gsize size);

/* Reads the header at @offset and adds its tensor as @name, without looking at the elements. */
GtEntry *gt_npy_read_header (
    GtCall *call, GtSource *source, gint64 offset, GtCatalog *catalog, const gchar *name);

gboolean gt_npy_check_type (GtCall *call, const GtEntry *entry);

/* The elements of gt_in_stored_order() follow it. */
GString *gt_npy_make_header (GTensor *tensor);
