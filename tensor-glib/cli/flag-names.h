#pragma once

/* The library's messages name its options, as in "set the option header_row". Someone who runs the
 * program needs the flag. */

#include <glib.h>

/* A copy of @message with flags in place of options. */
gchar *name_flags (const gchar *message);
