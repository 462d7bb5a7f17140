#pragma once

/* The checks for cancellation are in runtime/call.h, since every file needs them. */

#include "runtime/call.h"

/* Whether this thread is in its interrupt function. The interrupted call may still be using any tensor. */
gboolean gt_is_in_interrupt (void);
