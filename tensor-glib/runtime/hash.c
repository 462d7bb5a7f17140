/* A multiply-and-shift hash, of bytes and of strings. */

#include "runtime/hash.h"

#include <string.h>

static guint64
mix (guint64 hash, guint64 word)
{
  hash = (hash ^ word) * G_GUINT64_CONSTANT (0x9e3779b97f4a7c15);
  return hash ^ hash >> 32;
}

guint
gt_hash_bytes (guint seed, gconstpointer data, gsize size)
{
  const guint8 *bytes = data;
  guint64 hash = mix (seed, size);
  guint64 word;

  for (; size >= sizeof word; size -= sizeof word, bytes += sizeof word)
    {
      memcpy (&word, bytes, sizeof word);
      hash = mix (hash, word);
    }
  for (word = 0; size > 0; size--)
    word = word << 8 | *bytes++;
  return (guint) mix (hash, word);
}

guint
gt_hash_name (gconstpointer name)
{
  static gsize seed;

  if (g_once_init_enter (&seed))
    g_once_init_leave (&seed, g_random_int () | 1);
  return gt_hash_bytes ((guint) seed, name, strlen (name));
}
