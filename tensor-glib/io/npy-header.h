#pragma once

/* The header of a .npy file, which the members of a .npz have too. */

#include "io/catalog.h"
#include "io/source.h"

gboolean gt_npy_has_magic (const guint8 *head, gsize size);

/* Reads the header at @offset and adds its tensor as @name, without looking at the elements. */
GtEntry *gt_npy_read_header (
    GtCall *call, GtSource *source, gint64 offset, GtCatalog *catalog, const gchar *name);

gboolean gt_npy_check_type (GtCall *call, const GtEntry *entry);

/* Appends the header for @tensor, and gives a view whose row-major elements follow it. */
GTensor *gt_npy_write_header (GtCall *call, GTensor *tensor, GString *header);
