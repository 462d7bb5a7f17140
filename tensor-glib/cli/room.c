/* Tests for free memory with a trial allocation, once for each 256 KiB that callers announce. */

#include "room.h"

#include "command.h"

#define ITEM_SIZE 1024
#define CHECK_INTERVAL ((gsize) 256 << 10)
#define RESERVE ((gsize) 4 << 20)

/* A pointer, and the least that malloc() gives. */
#define STRING_OVERHEAD 48

gboolean
check_room (gsize size, gsize growth, GError **error)
{
  static gsize unchecked;
  gpointer probe;

  unchecked += ITEM_SIZE + size;
  if (unchecked < CHECK_INTERVAL)
    return TRUE;
  probe = g_try_malloc (size + growth + RESERVE);
  if (probe == NULL)
    return fail (error, "out of memory for the names in the file");
  g_free (probe);
  unchecked = 0;
  return TRUE;
}

gsize
measure_strings (gchar **strings)
{
  gsize size = 0;

  for (; *strings != NULL; strings++)
    size += STRING_OVERHEAD + strlen (*strings);
  return size;
}
