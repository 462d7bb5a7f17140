#pragma once

#include <tensor-glib/gtensor-scope.h>

/* Enters a new tensor in the thread's innermost open scope, if there is one. */
void gt_scope_adopt (GTensor *tensor);

/* Takes a tensor out of its scope, if it is in one. */
void gt_scope_forget (GTensor *tensor);
