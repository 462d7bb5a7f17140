#pragma once

#include "core/backend.h"

/* Makes @array row-major, aligned and of @type, by pointing it at a copy if it isn't. @strides is room
 * for the copy's. Gives the copy's storage, which the caller frees, or NULL if there is none. */
GtStorage *gt_cpu_pack (GtCall *call, GtArray *array, GtType type, gint64 *strides);
