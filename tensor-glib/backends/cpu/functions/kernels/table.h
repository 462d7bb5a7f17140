#pragma once

/* The elementary functions, such as sin and logaddexp. Their vector kernels replace the plain loops
 * in the table of elementwise operations. */

#include "backends/cpu/elementwise/kernels/table.h"

/* clang-format off */
#define GT_EACH_FUNCTIONS_FILE(f) f (functions_f32) f (functions_f64) f (logaddexp)
/* clang-format on */
