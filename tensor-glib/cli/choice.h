#pragma once

/* The library's element types and the members of its enumerations, by their short names. */

#include <tensor-glib/tensor-glib.h>

/* These leave @value as it is if @text is NULL. */
gboolean
parse_choice (const gchar *flag, const gchar *text, GType type, gint *value, GError **error);
gboolean
parse_data_type (const gchar *flag, const gchar *text, GTensorDataType **value, GError **error);

const gchar *get_choice_name (GType type, gint value);
