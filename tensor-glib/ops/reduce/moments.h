#pragma once

/* Ways to prepare elements, so that later arithmetic stays in range and loses no digits. */

#include "core/tensor.h"

/* For each lane along @axes, a power of two near its greatest finite magnitude, or 1 if that is 0. The
 * result keeps those axes, has the real type of @type, and is a constant to the backward pass. Its
 * reciprocal is exact too. */
GTensor *gt_find_scale (GtCall *call, GTensor *self, GtType type, GtAxes axes);

/* An f64 can't tell neighbouring 64-bit integers apart, but holds their distances from the least along
 * @axes. This gives those distances, or for other types @self again. */
GTensor *gt_measure_from_least (GtCall *call, GTensor *self, GtAxes axes);

/* Fails unless @weights are real, finite and not negative, and one of them is positive. */
gboolean gt_check_weights (GtCall *call, GTensor *weights, const gchar *role);
