#pragma once

/* What the parsers of text headers share. Each function first passes over white space, and those
 * that fail say where in the header they stood. */

#include "runtime/call.h"

#define GT_MAX_HEADER_DEPTH 32

typedef struct
{
  GtCall *call;
  const gchar *start;
  const gchar *at;
  const gchar *end;
} GtScanner;

void gt_scanner_init (GtScanner *self, GtCall *call, const gchar *text, gsize size);

/* The next character, or 0 at the end or once the call has failed. */
gchar gt_scanner_peek (GtScanner *self);

/* Both pass over @word if it comes next; otherwise the second fails. */
gboolean gt_scanner_accept (GtScanner *self, const gchar *word);
gboolean gt_scanner_expect (GtScanner *self, const gchar *word);
gboolean gt_scanner_expect_end (GtScanner *self);

/* Decimal digits, with no sign and no leading zero. */
gboolean gt_scanner_read_count (GtScanner *self, gint64 *count);

/* Reports that @expected should have come next. Returns FALSE. */
gboolean gt_scanner_fail (GtScanner *self, const gchar *expected);

gboolean gt_scanner_check_depth (GtScanner *self, gint depth);

/* The place of @key among @keys, or -1. It is noted in the bits of @seen, and fails the call if it
 * is there already. */
gint gt_scanner_find_key (GtScanner *self, const gchar *const *keys, const gchar *key, guint *seen);

/* Fails unless all of @keys were @seen. */
gboolean gt_scanner_check_keys (GtScanner *self, const gchar *const *keys, guint seen);
