/* Reports errors, and formats shapes and names for their messages. */

#include "runtime/call.h"

/**
 * SECTION:gtensor-error
 * @title: Errors
 * @short_description: What a failed call reports
 *
 * Whatever data can cause is a #GError whose message names the operation and the values, such as
 * `add: shapes [3, 4] and [5] don't broadcast (axis 1: 4 and 5)`. A failed call changes nothing.
 *
 * Calls can nest. If its #GError is set already, a call does nothing and returns its failure value,
 * whatever its arguments are, so the first error stays and one check at the end is enough. A
 * #GTensorRefScope can own the results in between. With no error set, a %NULL operand is a critical.
 *
 * A call that takes a #GError can be cancelled, and then fails with %G_IO_ERROR_CANCELLED. Besides
 * any #GCancellable that it is given, it obeys the one that g_cancellable_push_current() has set
 * for the thread, and the function of gtensor_set_interrupt_func(). A write into an existing tensor
 * runs to its end once it has begun, so that it is never left half done.
 */

_Thread_local gboolean gt_is_paused;

/**
 * gtensor_error_quark:
 *
 * Gives the domain that %GTENSOR_ERROR stands for.
 *
 * Returns: the error domain
 *
 * Since: 1.0
 */
GQuark
gtensor_error_quark (void)
{
  return g_quark_from_static_string ("gtensor-error-quark");
}

void
gt_report_unmet (GError **error, const gchar *function, const gchar *condition)
{
  if (!gt_is_error_set (error))
    g_return_if_fail_warning (G_LOG_DOMAIN, function, condition);
}

void
gt_report (GtCall *call, GTensorError code, const gchar *format, ...)
{
  g_autofree gchar *message = NULL;
  g_autofree gchar *valid = NULL;
  va_list arguments;

  if (call->failed)
    return;
  call->failed = TRUE;

  va_start (arguments, format);
  message = g_strdup_vprintf (format, arguments);
  va_end (arguments);

  /* Messages quote the user's text, and bindings fail on one that isn't UTF-8. */
  valid = g_utf8_make_valid (message, -1);
  g_set_error (call->error, GTENSOR_ERROR, code, "%s: %s", call->name, valid);
}

gboolean
gt_fail_with (GtCall *call, GError *cause)
{
  g_autofree gchar *valid = g_utf8_make_valid (cause->message, -1);

  if (!call->failed)
    g_set_error (call->error, cause->domain, cause->code, "%s: %s", call->name, valid);
  call->failed = TRUE;
  g_error_free (cause);
  return FALSE;
}

static GtText
finish_list (GString *list)
{
  static const gchar ellipsis[] = "...]";
  GtText result;

  g_string_append_c (list, ']');
  if (g_strlcpy (result.text, list->str, sizeof result.text) >= sizeof result.text)
    g_strlcpy (result.text + sizeof result.text - sizeof ellipsis, ellipsis, sizeof ellipsis);
  return result;
}

GtText
gt_format_integers (const gint64 *values, gsize n_values)
{
  g_autoptr (GString) list = g_string_new ("[");

  for (gsize i = 0; i < n_values && list->len < sizeof (GtText); i++)
    g_string_append_printf (list, "%s%" G_GINT64_FORMAT, i > 0 ? ", " : "", values[i]);
  return finish_list (list);
}

GtText
gt_format_names (const gchar *const *names, gint rank)
{
  g_autoptr (GString) list = g_string_new ("[");

  for (gint i = 0; i < rank; i++)
    g_string_append_printf (list, "%s%s", i > 0 ? ", " : "",
                            names != NULL && names[i] != NULL ? names[i] : "_");
  return finish_list (list);
}
