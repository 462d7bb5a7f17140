#pragma once

/* Hash functions for GHashTable keys. */

#include <glib.h>

guint gt_hash_bytes (guint seed, gconstpointer data, gsize size);

/* A string hash with a random seed. Names in a file could be chosen to collide under g_str_hash(), and
 * reading that file would then take hours. */
guint gt_hash_name (gconstpointer name);
