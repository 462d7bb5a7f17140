#pragma once

/* Strict JSON, read a value at a time so that no tree is built. The text must be valid UTF-8. */

#include "io/formats/scanner.h"

gboolean gt_json_check_utf8 (GtCall *call, const gchar *text, gint64 size);

/* Replaces what is in @text. A string with a NUL in it is refused. */
gboolean gt_json_read_string (GtScanner *scanner, GString *text);

/* These step through an object or an array: TRUE when a value comes next, and FALSE at the end or
 * on failure. @index counts the calls from 0, and the first passes the opening bracket. */
gboolean gt_json_next_member (GtScanner *scanner, gint64 index, GString *key);
gboolean gt_json_next_item (GtScanner *scanner, gint64 index);

/* Passes over a value that is inside @depth others. */
gboolean gt_json_skip (GtScanner *scanner, gint depth);

/* The bytes that the next function appends. */
gsize gt_json_measure_string (const gchar *text);
void gt_json_append_string (GString *out, const gchar *text);
