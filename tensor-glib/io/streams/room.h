#pragma once

/* Checks for free memory, to be made before GLib allocates something whose size a file decides.
 *
 * GLib aborts if an allocation fails, and a file may list a million names. So every loop over a
 * file's items calls one of these first, and fails with NO_MEMORY while it still can. They check
 * for cancellation too. */

#include "runtime/call.h"

/* To be called before an item that takes a few small records and @size bytes more, and that may
 * make the tables of the @n_items before it grow. Most calls cost next to nothing. */
gboolean gt_check_room_for_item (GtCall *call, gint64 n_items, gint64 size);

/* To be called before appending up to @size bytes to @text. */
gboolean gt_check_room_for_text (GtCall *call, const GString *text, gsize size);

/* A stable sort that can be cancelled, and then leaves the items in any order. GLib's sort takes
 * as much memory again as the items, so check for room first. */
void
gt_sort_items (GtCall *call, gpointer items, guint n_items, gsize item_size, GCompareFunc compare);
