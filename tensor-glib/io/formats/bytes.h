#pragma once

/* Integers in the byte orders of files. */

#include <glib.h>

static inline guint64
gt_get_little_endian (const guint8 *bytes, gint size)
{
  guint64 value = 0;

  while (size-- > 0)
    value = value << 8 | bytes[size];
  return value;
}

static inline void
gt_append_little_endian (GString *out, guint64 value, gint size)
{
  for (gint i = 0; i < size; i++)
    g_string_append_c (out, (gchar) (value >> 8 * i));
}
