#pragma once

/* How tensors enter and leave a GTensorScope. */

#include <tensor-glib/gtensor-scope.h>

/* Enters a new tensor in the thread's innermost open scope, if there is one. */
void gt_scope_adopt (GTensor *tensor);

/* Takes a tensor out of its scope, if it is in one. */
void gt_scope_forget (GTensor *tensor);

/* Does the work of gtensor_scope_keep(). That is in tensor.c, since it checks for the tensor's class. */
void gt_scope_keep (GTensorScope *self, GTensor *tensor);
