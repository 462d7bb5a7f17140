#pragma once

#include "backends/cpu/elementwise/bytecode.h"
#include "runtime/call.h"

/* Runs bytecode over the whole of its arrays, on as many threads as that is worth. */
gboolean gt_execute (GtCall *call, GtExecution *execution);

/* Whether work on @size bytes of arrays should write its results past the caches. That spares
 * reading each line before it is written, and pays once the arrays can't all stay in cache. */
gboolean gt_should_stream (gint64 size);
