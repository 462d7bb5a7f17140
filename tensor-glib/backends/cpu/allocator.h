#pragma once

#include "core/call.h"
#include "core/storage.h"

#define GT_ALIGNMENT 64

GtStorage *gt_cpu_allocate (GtCall *call, gint64 size, gboolean zeroed);

/* GT_SCRATCH_SIZE aligned bytes that belong to the calling thread. They are for the function
 * that does a range's work, which must not call another that uses them. */
#define GT_SCRATCH_SIZE ((gint64) 1 << 20)
gchar *gt_cpu_scratch (void);
