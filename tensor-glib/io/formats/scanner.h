#pragma once

/* A position in a header that is text: the Python literal of a .npy file, or JSON. Each function
 * first passes over white space. Those that fail say at which byte of the header. */

#include "runtime/call.h"

typedef struct
{
  GtCall *call;
  const gchar *start;
  const gchar *at;
  const gchar *end;
} GtScanner;

static inline GtScanner
gt_scanner_on (GtCall *call, const gchar *text, gsize size)
{
  return (GtScanner){ call, text, text, text + size };
}

/* The next character, or 0 at the end or once the call has failed. */
gchar gt_scanner_peek (GtScanner *self);

/* Both pass over @word if it comes next. If it doesn't, the second fails the call. */
gboolean gt_scanner_accept (GtScanner *self, const gchar *word);
gboolean gt_scanner_expect (GtScanner *self, const gchar *word);
gboolean gt_scanner_expect_end (GtScanner *self);

/* Reads decimal digits, with no sign and no leading zero. */
gboolean gt_scanner_read_count (GtScanner *self, gint64 *count);

/* Reports that @expected should have come next. Returns FALSE. */
gboolean gt_scanner_fail (GtScanner *self, const gchar *expected);

/* Fails if @depth brackets are more than a header may have open. */
gboolean gt_scanner_check_depth (GtScanner *self, gint depth);

/* Gives the place of @key in @keys, which ends with NULL, or -1. @seen has a bit for each place
 * found so far, and a key that is found again fails the call. */
gint gt_scanner_find_key (GtScanner *self, const gchar *const *keys, const gchar *key, guint *seen);

/* Fails unless all of @keys have been seen. */
gboolean gt_scanner_check_keys (GtScanner *self, const gchar *const *keys, guint seen);
