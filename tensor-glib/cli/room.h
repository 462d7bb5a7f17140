#pragma once

/* Checks for free memory. GLib aborts if an allocation fails, so code whose memory grows with
 * the names in a file calls check_room() first. */

#include <glib.h>

/* The most memory that a byte of a name takes on its way out: it may be escaped, and then copied to
 * a string that grows by doubling. */
#define BYTES_PER_PRINTED_BYTE 32

/* Before an item that takes about @size bytes, and for which a table may ask for @growth more. */
gboolean check_room (gsize size, gsize growth, GError **error);

/* The memory that a copy of @strings takes. */
gsize measure_strings (gchar **strings);
