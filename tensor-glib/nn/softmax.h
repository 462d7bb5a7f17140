#pragma once

#include "core/tensor.h"

/* These two take a float tensor and a valid axis, and give @type. */
GTensor *gt_log_softmax (GtCall *call, GTensor *self, gint axis, GtType type);

/* The softmax along the last axis of @self plus @bias, over the places that are @allowed. Either
 * may be NULL, and must otherwise broadcast to @self. */
GTensor *gt_masked_softmax (GtCall *call, GTensor *self, GTensor *bias, GTensor *allowed);
