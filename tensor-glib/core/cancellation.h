#pragma once

/* The checks for cancellation are in core/call.h, since every file needs them. */

#include "core/call.h"

/* Whether this thread is in its interrupt function, with a call half done beneath it. */
gboolean gt_is_in_interrupt (void);
