#pragma once

/* A way to cancel code that can't be interrupted, such as a LAPACK routine: it runs on a thread of
 * its own, which a cancelled call leaves behind to finish by itself. */

#include "core/call.h"

#include <stdatomic.h>

/* It must own all the memory that it uses, and should return soon once @is_abandoned is set. */
typedef void (*GtAbandonable) (gpointer data, const atomic_bool *is_abandoned);

/* Runs @func, and returns TRUE once it is done. On FALSE the call has failed, and @data is no longer
 * the caller's: @free_data is called on it, now or when @func returns. */
gboolean
gt_run_abandonable (GtCall *call, GtAbandonable func, gpointer data, GDestroyNotify free_data);
