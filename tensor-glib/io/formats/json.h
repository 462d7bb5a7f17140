#pragma once

/* JSON, through Jansson.
 *
 * Jansson builds a tree of about a kilobyte for each tensor of a safetensors header, and a
 * header may list a million. So the outer objects are walked here, one member at a time, and
 * Jansson parses or prints each key and each value. For {"a": [1, 2], "b": [3]}:
 *
 *   for (gint64 i = 0; gt_json_next_member (&scanner, i, &key); i++)
 *     {
 *       g_autoptr (json_t) value = gt_json_read (&scanner, 1);    first [1, 2], and then [3]
 *       ...
 *     }
 *
 * A repeated key within a value is refused here. One in a walked object is for the caller to
 * find. */

#include "io/formats/scanner.h"

#include <jansson.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC (json_t, json_decref)

/* Parses the next value, which is inside @depth arrays or objects. */
json_t *gt_json_read (GtScanner *scanner, gint depth);

/* Passes over such a value. Its integers may be of any size. */
gboolean gt_json_skip (GtScanner *scanner, gint depth);

/* Fails unless the next value is a string. A string with a NUL in it is refused. */
json_t *gt_json_read_string (GtScanner *scanner);

/* These walk an object or an array. They give TRUE when a value comes next, and FALSE at the end or
 * on failure. @index counts the calls from 0. Each key replaces the string in @key. */
gboolean gt_json_next_member (GtScanner *scanner, gint64 index, json_t **key);
gboolean gt_json_next_item (GtScanner *scanner, gint64 index);

/* Reports that the value of @key is missing (@value is NULL), or isn't @expected. Returns FALSE. */
gboolean gt_json_fail (GtCall *call, const json_t *value, const gchar *key, const gchar *expected);

/* Copies the value of @key, which must be an array of @length integers that aren't negative. */
gboolean gt_json_get_counts (
    GtCall *call, const json_t *object, const gchar *key, gint64 *counts, gsize length);

/* These make arrays to be written. They give NULL if memory runs out. A NULL string becomes "". */
json_t *gt_json_from_counts (const gint64 *counts, gint length);
json_t *gt_json_from_strings (const gchar *const *strings, gint length);

/* Appends @value without spaces, and takes it over. A @value of NULL fails with NO_MEMORY, so that
 * the results of Jansson's constructors need no checks of their own. */
gboolean gt_json_append (GtCall *call, GString *out, json_t *value);
