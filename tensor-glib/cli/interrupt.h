#pragma once

/* Turns Ctrl-C and its like into a cancellation, so that a half-written file is removed. */

#include <gio/gio.h>

/* To be called before there are other threads. */
void interrupt_watch (void);

GCancellable *interrupt_get_cancellable (void);

/* If a signal has come, ends the process by it, which tells a shell's loop to stop too. */
void interrupt_obey (void);
