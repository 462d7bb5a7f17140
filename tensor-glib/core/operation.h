#pragma once

#include "core/operations.h"
#include "runtime/call.h"

#include <tensor-glib/gtensor-operation.h>

GtOp gt_operation_get_op (GTensorOperation *self);

/* Finds an elementwise operation by its name, or by the array API standard's name for it. */
gboolean gt_look_up_operation (const gchar *name, GtOp *op);
