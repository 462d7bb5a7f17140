#pragma once

/* Text from a file can hold anything, such as codes that a terminal would obey. */

#include <glib.h>
#include <jansson.h>

/* Writes what isn't printable as \x1b or \u202e, and a backslash as two. */
void append_escaped (GString *output, const gchar *text);
gchar *escape (const gchar *text);

/* Prints @value with Jansson's @flags, in a form that is safe on a terminal too, and takes it over.
 * A @value of NULL is taken for a failed allocation. */
gboolean append_json (GString *output, json_t *value, gsize flags, GError **error);

void print_error (const GError *error);
