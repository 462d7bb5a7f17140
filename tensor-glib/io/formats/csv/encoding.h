#pragma once

/* From a file's bytes to UTF-8. */

#include "runtime/call.h"

typedef struct
{
  const gchar *start;
  const gchar *end;
} GtTextSpan;

gboolean gt_looks_like_text (const guint8 *head, gsize size);

/* Drops a byte-order mark and DOS's end-of-file mark. If @text has to be converted, it moves to
 * *@converted, which the caller frees. An @encoding of NULL is UTF-8. */
gboolean gt_decode_text (GtCall *call, GtTextSpan *text, const gchar *encoding, gchar **converted);
