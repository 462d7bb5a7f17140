#pragma once

#include "core/operations.h"
#include "runtime/call.h"

gboolean gt_look_up_operation (const gchar *name, GtOp *op);
gboolean gt_find_operation (GtCall *call, const gchar *name, GtOp *op);
