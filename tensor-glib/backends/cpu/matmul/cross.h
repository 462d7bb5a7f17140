#pragma once

#include "core/backend.h"

/* The job "cross": cross products along the last axis of its two inputs, which are broadcast. Its output
 * is row-major, not empty, and of an integer or real type. */
GtJobFunc gt_cpu_cross;
