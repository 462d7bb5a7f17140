#pragma once

/* Makes untrusted text safe to show in a message. */

#include "runtime/call.h"

/* Text from a file, made fit for a message: quoted, shortened, and with controls escaped. */
GtText gt_format_quoted (const gchar *text);

#define GT_QUOTED(string) (gt_format_quoted (string).text)

/* A copy of @text in valid UTF-8, with nothing that a terminal would act on. */
gchar *gt_escape_controls (const gchar *text);
