#pragma once

#include "backends/window.h"
#include "runtime/call.h"

/* The job "window", with SIMD vectors along the rows of images. Every operand that it reads is
 * row-major and aligned, and so are the offsets of max pooling. */
gboolean gt_strips_run (GtCall *call, const GtWindowParameters *parameters);

/* Whether it takes a job of this kind and these shapes. */
gboolean gt_strips_accept (const GtWindowParameters *parameters);

/* Whether it takes a convolution, and makes each sum in one step, from 0, before adding the bias. */
gboolean gt_strips_sum_at_once (const GtWindowParameters *parameters);
