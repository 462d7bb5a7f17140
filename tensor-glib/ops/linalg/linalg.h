#pragma once

/* The public functions of the same names, for other operations and their gradients to build on. */

#include "core/tensor.h"

GTensor *gt_solve (GtCall *call, GTensor *self, GTensor *other);
GTensor *gt_inv (GtCall *call, GTensor *self);
GTensor *gt_svdvals (GtCall *call, GTensor *self);

/* The reduced form, with a pair of vectors for each singular value. */
GTensor *gt_svd (GtCall *call, GTensor *self, GTensor **s, GTensor **vh);
GTensor *gt_qr (GtCall *call, GTensor *self, GTensor **r);
