#pragma once

/* The elementary functions, such as sin and logaddexp. Their vector kernels replace the plain loops
 * in the table of elementwise operations. */

#include "backends/cpu/elementwise/kernels/table.h"

/* clang-format off */
#ifdef GT_SLEEF_SUFFIX
#define GT_EACH_FUNCTIONS_FILE(f) f (logaddexp) f (sleef)
#else
#define GT_EACH_FUNCTIONS_FILE(f) f (logaddexp)
#endif
/* clang-format on */
