/* Estimates the memory that a file's items take, and asks runtime/headroom.h for it. See room.h. */

#include "io/streams/room.h"

#include "runtime/headroom.h"

/* What an item's records count as. It is far more than they take, except on a thread for which
 * glibc could make no heap, where each takes a page. */
#define ITEM_SIZE 4096

/* The room for tables is looked at only after so many items, or with an item so large. */
#define ITEMS_PER_CHECK 64
#define LARGE_ITEM_SIZE ((gint64) 32 << 10)

/* The most that a hash table or an array asks for when it doubles, for each item that it holds. */
#define TABLE_GROWTH 64

#define COMPARISONS_PER_CHECK 4096

gboolean
gt_check_room_for_item (GtCall *call, gint64 n_items, gint64 size)
{
  gboolean checks_tables = n_items % ITEMS_PER_CHECK == 0 || size >= LARGE_ITEM_SIZE;

  return gt_check_not_cancelled (call)
         && gt_check_headroom (call,
                               ITEM_SIZE + size + (checks_tables ? n_items * TABLE_GROWTH : 0));
}

gboolean
gt_check_room_for_text (GtCall *call, const GString *text, gsize size)
{
  gsize needed = text->len + size;

  /* A GString grows to the next power of two. */
  return gt_check_not_cancelled (call)
         && (needed < text->allocated_len || gt_check_headroom (call, 2 * needed));
}

typedef struct
{
  GtCall *call;
  GCompareFunc compare;
  guint n_comparisons;
} Sorting;

static gint
compare_until_cancelled (gconstpointer a, gconstpointer b, gpointer data)
{
  Sorting *sorting = data;

  if (++sorting->n_comparisons % COMPARISONS_PER_CHECK == 0)
    gt_check_not_cancelled (sorting->call);
  /* GLib's is a merge sort, which any answers leave in bounds, and which these end soonest. */
  return sorting->call->failed ? 0 : sorting->compare (a, b);
}

void
gt_sort_items (GtCall *call, gpointer items, guint n_items, gsize item_size, GCompareFunc compare)
{
  g_qsort_with_data (items, (gint) n_items, item_size, compare_until_cancelled,
                     &(Sorting){ call, compare, 0 });
}
