#pragma once

/* Elimination in f32 and f64, on the library's own products and threads. Both functions are for a
 * range function of gt_parallel_for() to call. */

#include "backends/cpu/linalg/kernels/factor.h"

#include <glib.h>

/* Turns the square @a into L and U, having swapped each row j in turn with row pivots[j]. FALSE
 * if it was cancelled, which leaves nonsense in @pivots. */
gboolean gt_cpu_lu (GtType type, const GtColumns *a, gint32 *pivots);

/* Replaces right-hand @sides with their solutions. FALSE if it was cancelled. */
gboolean
gt_cpu_lu_solve (GtType type, const GtColumns *lu, const gint32 *pivots, const GtColumns *sides);
