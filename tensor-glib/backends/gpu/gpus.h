#pragma once

/* Finds the GPUs of the process. A driver is loaded when its GPUs are first asked for. */

#include "core/device.h"

void gt_gpus_list (GPtrArray *devices);
GTensorDevice *gt_gpus_find (GtCall *call, const gchar *name);
