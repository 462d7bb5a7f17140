#pragma once

#include "core/storage.h"
#include "runtime/allocator.h"
#include "runtime/platform.h"

GtStorage *gt_cpu_allocate (GtCall *call, gint64 size, gboolean zeroed);
