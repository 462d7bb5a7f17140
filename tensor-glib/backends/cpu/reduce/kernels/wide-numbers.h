#pragma once

/* Products that keep their exponent in an integer. Each is a value of moderate size times a power of
 * two. Most factors leave the value moderate, and cost one comparison more than usual. */

#include "backends/cpu/reduce/kernels/table.h"
#include "core/math/definitions.h"

/* Two moderate numbers can be multiplied safely. */
#define LEAST_MODERATE 0x1p-500
#define MOST_MODERATE 0x1p500

/* Beyond this, the exponent makes 0 or an infinity of any moderate value. */
#define MOST_EXPONENT 1600

#define TEMPLATE "backends/cpu/reduce/kernels/wide-numbers.inc"
#define TEMPLATE_KINDS GT_REAL | GT_COMPLEX
#include "core/template/each-type.h"
