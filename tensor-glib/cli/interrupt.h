#pragma once

/* Turns Ctrl-C and its like into a cancellation, so that a half-written file is removed. */

#include <gio/gio.h>

/* Gives this thread a current cancellable, which every call of the library that can fail obeys. To
 * be called before there are other threads. */
void interrupt_watch (void);

/* A signal doesn't end the process while @writer exists, since that may have a file to remove, or
 * may be overwriting one. */
void interrupt_wait_for (GObject *writer);

/* If a signal has come, ends the process by it, which tells a shell's loop to stop too. */
void interrupt_obey (void);
