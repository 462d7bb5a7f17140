#pragma once

/* The public functions of the same names, for rules and other operations to build on. */

#include "core/tensor.h"

GTensor *gt_solve (GtCall *call, GTensor *self, GTensor *other);
GTensor *gt_inv (GtCall *call, GTensor *self);
GTensor *gt_det (GtCall *call, GTensor *self);
GTensor *gt_eigh (GtCall *call, GTensor *self, GTensor **vectors);
GTensor *gt_svd (GtCall *call, GTensor *self, gboolean full_matrices, GTensor **s, GTensor **vh);
GTensor *gt_svdvals (GtCall *call, GTensor *self);
