#pragma once

#include <glib.h>

guint gt_hash_bytes (guint seed, gconstpointer data, gsize size);

/* For names from files and texts, which could be chosen to collide under g_str_hash() and then take
 * hours to list. */
guint gt_hash_name (gconstpointer name);
