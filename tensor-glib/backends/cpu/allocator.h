#pragma once

#include "core/storage.h"
#include "runtime/call.h"
#include "runtime/platform.h"

GtStorage *gt_cpu_allocate (GtCall *call, gint64 size, gboolean zeroed);

/* To be called before writing all over a block in no order. If that is large and new, its first few
 * thousand writes would each fault in a huge page, with no look for cancellation for up to a second.
 * This faults them in on all threads, and leaves the content alone. @call is as for
 * gt_parallel_for(). */
gboolean gt_cpu_populate (GtCall *call, gchar *memory, gint64 size);

/* Gives the cached blocks back to the system. */
void gt_cpu_trim (void);
