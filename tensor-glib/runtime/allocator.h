#pragma once

#include "runtime/call.h"

typedef struct
{
  gchar *data;
  gsize capacity;
  /* Its place in the cache, once it has been freed. */
  GList link;
} GtBlock;

/* The most bytes that this process can have. Ask before gt_block_new(): the system may grant more
 * than it has, and kill the process when that is touched. */
guint64 gt_get_memory_limit (void);

/* A block of at least @size bytes, which must be a page or more. NULL if there is no room. */
GtBlock *gt_block_new (gsize size, gboolean zeroed);
void gt_block_free (GtBlock *block);

/* To be called before writing all over a block in no order. If that is large and new, its first few
 * thousand writes would each fault in a huge page, with no look for cancellation for up to a second.
 * This faults them in on all threads, and leaves the content alone. @call is as for
 * gt_parallel_for(). */
gboolean gt_populate (GtCall *call, gchar *memory, gint64 size);

/* Gives the cached blocks back to the system. */
void gt_trim_blocks (void);

/* Does the same for other devices, whose caches may take up the host's memory too. Their back end sets
 * this, atomically, when it first opens a device. */
extern void (*gt_trim_devices) (void);
