#pragma once

/* Keeps a reduction or a scan right when a value on its way is out of range and the result isn't.
 *
 * The first attempt runs the usual kernels, which test nothing. The processor's overflow and
 * underflow flags then tell whether any of their steps left the range. NaN, infinities and zeros in
 * the data raise neither flag, so they cost nothing more. If one was raised, there is a retry:
 *
 * - A sum runs the same kernels on elements times a power of two, which is exact. Only the results
 *   that were lost are replaced. Thus the deviation of [1e200, -1e200] is first infinite, and then
 *   2^600 times that of the elements times 2^-600.
 * - A product runs the kernels of wide-product.h, which keep the exponent apart. */

#include "backends/cpu/loop/stage.h"
#include "runtime/pool.h"

#include <fenv.h>

/* The floating-point flags that call for a retry, and those of them that any thread has raised. */
typedef struct
{
  gint watched;
  guint raised;
} GtFlagWatch;

/* Clears this thread's watched flags, and gives those that were raised. Only clearing is slow. */
static inline gint
gt_clear_flags (const GtFlagWatch *self)
{
  gint raised = self->watched != 0 ? fetestexcept (self->watched) : 0;

  if (raised != 0)
    feclearexcept (raised);
  return raised;
}

/* Moves this thread's raised flags into the watch. */
static inline void
gt_collect_flags (GtFlagWatch *self)
{
  gint own = gt_clear_flags (self);

  if (own != 0)
    g_atomic_int_or (&self->raised, own);
}

/* gt_parallel_stops_at() for a loop that watches flags. Asking may run the user's interrupt
 * function, which is free to raise or clear them. */
static inline gboolean
gt_watcher_stops_at (gint64 step, GtFlagWatch *self)
{
  gboolean stops;

  if (step % 32 != 31)
    return FALSE;
  gt_collect_flags (self);
  stops = gt_parallel_is_stopping ();
  gt_clear_flags (self);
  return stops;
}

/* Multiplies @n packed elements of an inexact @type that is no half by @factor. @out may be @in. */
void gt_scale_elements (GtType type, void *out, const void *in, gint64 n, gdouble factor);

/* @results are of f64 or c128, and were computed from elements times @scale. Puts back those of the
 * first attempt that were sound, which it reads from @block through the buffers of @output. */
void gt_keep_sound_results (GtStage *output,
                            void *results,
                            const GtGrid *block,
                            gint64 n_rows,
                            gint64 n_columns,
                            gdouble scale);
