#pragma once

/* Everything that depends on the operating system or the processor family, but for files. */

#include <glib.h>

/* Blocks of memory start on a cache line, which suits the widest vectors too. */
#define GT_ALIGNMENT 64

/* The processors that this process may really use, given its affinity and its cgroup's quota. */
guint gt_platform_count_processors (void);

/* The number of the one that runs this thread, or -1. */
gint gt_platform_get_processor (void);

/* If this thread is on @processor, moves it to another. It stays free to come back. */
void gt_platform_avoid_processor (gint processor);

/* The most memory that this process could ever fill, in bytes. */
guint64 gt_platform_memory_limit (void);

/* The bytes in the last level of cache, or a guess. */
gint64 gt_platform_cache_size (void);

/* Zeroed pages straight from the system, or NULL. */
gpointer gt_platform_map (gsize size);
void gt_platform_unmap (gpointer address, gsize size);

/* Has the system supply now the pages that writing to this memory would need, if it can. */
void gt_platform_populate (gpointer address, gsize size);

gboolean gt_platform_has_avx2 (void);
gboolean gt_platform_has_avx512 (void);

/* The thread's rounding and flush-to-zero settings. */
guint64 gt_platform_get_float_mode (void);
void gt_platform_set_float_mode (guint64 mode);

/* One turn of a spinning wait. */
void gt_platform_relax (void);
