#pragma once

#include "core/record.h"

/* A new reference to the gradient of the leaf @tensor, or NULL. It has the leaf's type, shape and
 * names, and must not be given to a user, who might release it. */
GTensor *gt_get_gradient (GTensor *tensor);
