/* Graph walks that keep their stack on the heap. */

#include "runtime/walk.h"

typedef struct
{
  gpointer node;
  guint next_child;
} Frame;

GPtrArray *
gt_postorder (gpointer const *roots, gsize n_roots, GtChildFunc child, gpointer data)
{
  g_autoptr (GHashTable) seen = g_hash_table_new (NULL, NULL);
  g_autoptr (GArray) path = g_array_new (FALSE, FALSE, sizeof (Frame));
  GPtrArray *order = g_ptr_array_new ();

  for (gsize i = 0; i < n_roots; i++)
    {
      if (g_hash_table_add (seen, roots[i]))
        g_array_append_vals (path, &(Frame){ roots[i], 0 }, 1);
      while (path->len > 0)
        {
          Frame *last = &g_array_index (path, Frame, path->len - 1);
          gpointer next = child (last->node, last->next_child++, data);

          if (next == NULL)
            {
              g_ptr_array_add (order, last->node);
              g_array_set_size (path, path->len - 1);
            }
          else if (g_hash_table_add (seen, next))
            g_array_append_vals (path, &(Frame){ next, 0 }, 1);
        }
    }
  return order;
}

void
gt_drop_flat (GtDrop *link, gpointer object, GDestroyNotify drop)
{
  static _Thread_local gboolean is_dropping;
  static _Thread_local GtDrop *waiting;

  *link = (GtDrop){ waiting, object, drop };
  waiting = link;
  if (is_dropping)
    return;
  is_dropping = TRUE;
  while (waiting != NULL)
    {
      GtDrop next = *waiting;

      waiting = next.next;
      next.drop (next.object);
    }
  is_dropping = FALSE;
}
