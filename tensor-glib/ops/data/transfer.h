#pragma once

#include "core/tensor.h"

/* @self again if it is on @device, so don't write to the result. Otherwise a copy there. */
GTensor *gt_on_device (GtCall *call, GTensor *self, GTensorDevice *device);

/* For a call that is asked to read the elements. The result is in no scope and requires no gradient,
 * unless it is @self. */
GTensor *gt_on_cpu (GtCall *call, GTensor *self);
