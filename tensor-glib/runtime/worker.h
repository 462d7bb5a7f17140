#pragma once

/* Runs a step that can't look for cancellation often enough, such as fsync(), LAPACK or another
 * library's decoder, on a thread of its own. The calling thread waits, and checks instead. If
 * the call is cancelled, it returns without the step, which ends in the background.
 *
 * The step may thus outlive its caller. All that it uses must be owned by its data, which is a
 * g_atomic_rc_box: the thread takes a reference, and whoever drops the last one clears the box. */

#include "runtime/call.h"

#include <time.h>

/* How long any wait lasts between two looks for cancellation. */
#define GT_WAIT_MILLISECONDS 20

/* The address space that a new thread takes: its stack, and for a moment twice the heap that glibc
 * gives it. */
#define GT_WORKER_SIZE ((gsize) 144 << 20)

/* Starts a detached thread that receives none of the application's signals. FALSE if the system
 * refuses one. */
gboolean gt_start_thread (GThreadFunc func, gpointer data);

/* @call is the thread's own. It has the caller's name, and is cancelled when the caller's is. */
typedef void (*GtWorkerFunc) (GtCall *call, gpointer box);

/* What @func leaves in @box may be read only if this gives TRUE. Unless the step @is_long, or if no
 * thread can be had, the calling thread runs it. */
gboolean gt_run_on_worker (
    GtCall *call, gboolean is_long, GtWorkerFunc func, gpointer box, GDestroyNotify clear);

/* Drops a reference to a box that is slow to clear, and waits only a moment for that. */
void gt_release_on_worker (gpointer box, GDestroyNotify clear);

/* The end of one wait that starts now, for the timed functions of POSIX threads. */
struct timespec gt_get_wait_deadline (void);
