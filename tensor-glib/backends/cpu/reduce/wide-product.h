#pragma once

/* Products that keep their exponent in an integer, so that only a result can overflow or underflow.
 * They are slower than the kernels, and serve for a retry (retry.h). */

#include "backends/cpu/reduce/kernels/table.h"

/* The reducer takes any inexact type but a half, and the GtScan c128. The extras of their states
 * are the exponents, as i64. */
const GtReducer *gt_wide_product_reducer (GtType type);
void gt_scan_wide_product (GtStates states,
                           const GtGrid *out,
                           const GtGrid *in,
                           int64_t n_steps,
                           int64_t n_lanes,
                           bool restarts);
