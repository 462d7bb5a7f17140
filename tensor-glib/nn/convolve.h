#pragma once

#include "nn/windows.h"

/* Convolves tensors in the form of nn/windows.h, and records that. @bias may be NULL. The result is
 * in the arithmetic type that the operands promote to. */
GTensor *
gt_convolve (GtCall *call, const GtWindow *window, GTensor *images, GTensor *weight, GTensor *bias);
