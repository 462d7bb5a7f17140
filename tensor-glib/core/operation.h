#pragma once

#include "runtime/call.h"
#include "core/operations.h"

gboolean gt_look_up_operation (const gchar *name, GtOp *op);
gboolean gt_find_operation (GtCall *call, const gchar *name, GtOp *op);
