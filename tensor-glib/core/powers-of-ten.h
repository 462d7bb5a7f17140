#pragma once

/* A table of powers of ten, with which a number is parsed or printed in a few 64-bit products. */

#include "core/wide.h"

#define GT_LEAST_POWER (-342)
#define GT_GREATEST_POWER 324

/* The leading 128 bits of each power of ten in that range, rounded down. Index it by the power. */
const GtWide *gt_powers_of_ten (void);

/* The place of the leading bit of ten to the @power. */
static inline gint
gt_power_of_ten_log2 (gint power)
{
  return (power * 1741647) >> 19;
}
