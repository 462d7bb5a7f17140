#pragma once

#include "core/call.h"
#include "core/storage.h"

#define GT_ALIGNMENT 64

GtStorage *gt_cpu_allocate (GtCall *call, gint64 size, gboolean zeroed);

/* Gives the cached blocks back to the system. */
void gt_cpu_trim (void);
