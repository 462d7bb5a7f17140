#pragma once

/* The state of one public call, through which every private function reports errors and learns of
 * cancellation. For example:
 *
 *   GtCall *call = GT_CALL ("hypot", error);
 *   g_autoptr (GTensor) sum = gt_binary (call, GT_OP_add, aa, bb);
 *
 *   return gt_unary (call, GT_OP_sqrt, sum);
 *
 * If the addition fails, the user reads "hypot: shapes [3] and [4] don't broadcast ...", and the square
 * root does nothing. */

#include <glib-object.h>
#include <tensor-glib/gtensor-error.h>

/* Reading all of GIO's headers would double the time that most files take to compile. */
typedef struct _GCancellable GCancellable;

/* Private functions take this in place of a GError, so that a message names the
 * operation that the user asked for even when that is composed of others.
 *
 * Only the first failure is reported, and functions that take tensors do nothing once the call
 * has failed. A composition can thus pass one step's result to the next without checking it. */
typedef struct
{
  const gchar *name;
  GError **error;
  gboolean failed;
  GCancellable *cancellable;
  /* If set, nothing cancels the call. See gt_commit(). */
  gboolean runs_to_end;
  /* See gt_allow_f64_temporaries(). */
  gboolean allows_f64_temporaries;
} GtCall;

static inline gboolean
gt_is_error_set (GError **error)
{
  return error != NULL && *error != NULL;
}

/* A call whose @error is set already starts as failed, which lets users nest calls. One whose @error is a
 * literal NULL could not report a cancellation, and so has none. */
#define GT_CALL(name, error) GT_LONG_CALL (name, NULL, error)
#define GT_LONG_CALL(name, cancellable, error)                                                     \
  (&(GtCall){ name, error, gt_is_error_set (error), cancellable, _Generic(error, GError * * : FALSE, default : TRUE), FALSE })

/* The precondition of a public function that takes `error`, in place of g_return_val_if_fail(). If the
 * error is set already, any argument may be the NULL of a call that failed, so this returns @failure
 * quietly. Such a function starts with at least one, unless its whole body is GT_INVOKE. */
#define GT_REQUIRE(condition, failure)                                                             \
  G_STMT_START                                                                                     \
  {                                                                                                \
    if (G_UNLIKELY (gt_is_error_set (error) || !(condition)))                                      \
      {                                                                                            \
        gt_report_unmet (error, G_STRFUNC, #condition);                                            \
        return failure;                                                                            \
      }                                                                                            \
  }                                                                                                \
  G_STMT_END

/* Draws GLib's critical for a failed precondition, unless @error is set. */
void gt_report_unmet (GError **error, const gchar *function, const gchar *condition);

/* The failure value of a function that gives an array and its length. */
static inline gpointer
gt_no_items (gsize *n_items)
{
  if (n_items != NULL)
    *n_items = 0;
  return NULL;
}

/* Whether this thread has switched off the recording of gradients (core/record.h). */
extern _Thread_local gboolean gt_is_paused;

void gt_report (GtCall *call, GTensorError code, const gchar *format, ...) G_GNUC_PRINTF (3, 4);

/* These report an error, and give FALSE or NULL for the caller to return. */
#define gt_fail(call, code, ...) (gt_report (call, GTENSOR_ERROR_##code, __VA_ARGS__), FALSE)
#define gt_fail_null(call, code, ...) (gt_report (call, GTENSOR_ERROR_##code, __VA_ARGS__), NULL)

/* Reports an error of any domain, which it takes over. Returns FALSE. */
gboolean gt_fail_with (GtCall *call, GError *cause);

/* FALSE if the call has failed, or fails now with G_IO_ERROR_CANCELLED. This is cheap, but only the
 * call's own thread may ask. It may run the user's interrupt function, so hold no lock. */
gboolean gt_check_not_cancelled (GtCall *call);

/* The same, but it runs the interrupt function even if that has only just run. */
gboolean gt_check_not_cancelled_now (GtCall *call);

/* Checks for cancellation one last time, and then switches it off. A call does this before it writes to
 * a user's tensor, since stopping half way would lose data. Gives @call. */
static inline GtCall *
gt_commit (GtCall *call)
{
  gt_check_not_cancelled (call);
  call->runs_to_end = TRUE;
  return call;
}

/* A short string that is returned by value, so that a message can use it with nothing to free. */
typedef struct
{
  gchar text[320];
} GtText;

GtText gt_format_integers (const gint64 *values, gsize n_values);
GtText gt_format_names (const gchar *const *names, gint rank);

#define GT_LIST(values, n_values) (gt_format_integers (values, n_values).text)
#define GT_SHAPE(array) GT_LIST ((array)->shape, (array)->rank)
#define GT_NAMES(names, rank) (gt_format_names ((const gchar *const *) (names), rank).text)
