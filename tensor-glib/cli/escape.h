#pragma once

/* Text from a file can hold anything, such as codes that a terminal would obey. */

#include <glib.h>

/* Writes what isn't printable as \x1b or \u202e, and a backslash as two. */
void append_escaped (GString *output, const gchar *text);
gchar *escape (const gchar *text);

/* A string in quotes, which is safe on a terminal too. */
void append_json_string (GString *output, const gchar *text);

void print_error (const GError *error);
