#pragma once

#include "core/operations.h"
#include "runtime/call.h"

/* Finds an elementwise operation by its name, or by the array API standard's name for it. */
gboolean gt_look_up_operation (const gchar *name, GtOp *op);
