#pragma once

#include "nn/windows.h"

/* Convolves @images with @weight, both in the internal form of nn/windows.h, and records the gradient.
 * @bias may be NULL. The result is in the arithmetic type that the operands promote to. */
GTensor *
gt_convolve (GtCall *call, const GtWindow *window, GTensor *images, GTensor *weight, GTensor *bias);
