/* Collects a program's errors, and lists them in the order of their places in the text. */

#include "ir/program/faults.h"

#include <string.h>

/* What a call without a name puts before a message. */
#define PREFIX ": "

void
gt_faults_init (GtFaults *self)
{
  *self = (GtFaults){ .call = { .name = "", .error = &self->pending },
                      .errors = g_ptr_array_new_with_free_func ((GDestroyNotify) g_error_free) };
}

void
gt_faults_clear (GtFaults *self)
{
  g_clear_error (&self->pending);
  g_ptr_array_unref (self->errors);
}

gboolean
gt_faults_collect (GtFaults *self)
{
  if (!self->call.failed)
    return FALSE;
  /* One more than is listed shows that there are more. */
  if (self->errors->len <= GT_MAX_FAULTS)
    g_ptr_array_add (self->errors, g_steal_pointer (&self->pending));
  g_clear_error (&self->pending);
  self->call.failed = FALSE;
  return TRUE;
}

static gint64
rank_of (const GError *error)
{
  const gchar *line = error->message + strlen (PREFIX);
  gchar *end;
  gint64 number;

  if (!g_str_has_prefix (line, "line "))
    return 0;
  number = g_ascii_strtoll (line + strlen ("line "), &end, 10);
  return number << 32 | g_ascii_strtoll (end + strlen (", column "), NULL, 10);
}

static gint
compare_places (gconstpointer first, gconstpointer second)
{
  gint64 a = rank_of (*(GError *const *) first);
  gint64 b = rank_of (*(GError *const *) second);

  return (a > b) - (a < b);
}

gchar **
gt_faults_to_strv (GtFaults *self)
{
  gchar **messages = g_new0 (gchar *, self->errors->len + 1);

  g_ptr_array_sort (self->errors, compare_places);
  for (guint i = 0; i < self->errors->len; i++)
    messages[i] = g_strdup (i < GT_MAX_FAULTS
                                ? ((GError *) self->errors->pdata[i])->message + strlen (PREFIX)
                                : "there are more faults than these " G_STRINGIFY (GT_MAX_FAULTS));
  return messages;
}

gboolean
gt_faults_report (GtFaults *self, GtCall *call)
{
  g_auto (GStrv) messages = gt_faults_to_strv (self);
  g_autofree gchar *lines = g_strjoinv ("\n", messages);

  if (!gt_faults_are_none (self))
    gt_report (call, ((GError *) self->errors->pdata[0])->code, "%s", lines);
  return !call->failed;
}
