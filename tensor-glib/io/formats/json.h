#pragma once

/* JSON. Jansson prints it, and decodes the escapes in its strings.
 *
 * Arrays and objects are walked here, one value at a time. Jansson can only build a tree of them,
 * which takes up to 128 times the memory of a text that may have 100 MB, and which can't hold every
 * number that a header may have. For {"a": 1, "b": 2}:
 *
 *   for (gint64 i = 0; gt_json_next_member (&scanner, i, key); i++)
 *     gt_scanner_read_count (&scanner, &count);        first 1 with the key "a", and then 2
 *
 * A repeated key is for the caller to find, with gt_scanner_find_key(). */

#include "io/formats/scanner.h"

#include <jansson.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC (json_t, json_decref)

/* Fails unless @text is UTF-8 with no NUL, as it must be for the functions that read it. */
gboolean gt_json_check_utf8 (GtCall *call, const gchar *text, gint64 size);

/* Fails unless the next value is a string, which replaces @text. An escaped NUL is refused. */
gboolean gt_json_read_string (GtScanner *scanner, GString *text);

/* Passes over the next value, which is inside @depth arrays or objects. Overwrites @scratch. */
gboolean gt_json_skip (GtScanner *scanner, gint depth, GString *scratch);

/* These walk an object or an array. They give TRUE when a value comes next, and FALSE at the end or
 * on failure. @index counts the calls from 0. Each key replaces the string in @key. */
gboolean gt_json_next_member (GtScanner *scanner, gint64 index, GString *key);
gboolean gt_json_next_item (GtScanner *scanner, gint64 index);

/* These make arrays to be written. They give NULL if memory runs out. A NULL string becomes "". */
json_t *gt_json_from_counts (const gint64 *counts, gint length);
json_t *gt_json_from_strings (const gchar *const *strings, gint length);

/* Appends @value without spaces, and takes it over. A @value of NULL fails with NO_MEMORY, so that
 * the results of Jansson's constructors need no checks of their own. */
gboolean gt_json_append (GtCall *call, GString *out, json_t *value);
