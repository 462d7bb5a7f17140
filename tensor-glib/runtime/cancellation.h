#pragma once

/* The checks for cancellation are in runtime/call.h, since every file needs them. */

#include "runtime/call.h"

/* Whether this thread is in its interrupt function, with a call half done beneath it. */
gboolean gt_is_in_interrupt (void);
