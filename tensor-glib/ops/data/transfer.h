#pragma once

/* Moving tensors between devices. */

#include "core/tensor.h"

/* @self again if it is on @device, so don't write to the result. Otherwise a copy there. */
GTensor *gt_on_device (GtCall *call, GTensor *self, GTensorDevice *device);

/* For a call that reads the elements on the host. Unless the result is @self, it is in no scope and
 * requires no gradient. */
GTensor *gt_on_cpu (GtCall *call, GTensor *self);
