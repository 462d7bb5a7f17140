#pragma once

#include "core/types.h"

#include <glib.h>

/* Whether the determinant of a packed matrix of finite f32, f64, c64 or c128, with no more than
 * GT_SMALL_SIDE rows, is 0 in exact arithmetic. One in 3e9 others gives TRUE too, so ask only of a
 * matrix whose determinant is within rounding of 0. */
gboolean gt_is_exactly_singular (GtType type, gconstpointer matrix, gsize n);
