#include "core/walk.h"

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

typedef struct
{
  gpointer object;
  GDestroyNotify drop;
} Drop;

void
gt_drop_flat (gpointer object, GDestroyNotify drop)
{
  static _Thread_local gboolean is_dropping;
  static _Thread_local GArray *waiting;

  if (is_dropping)
    {
      waiting = waiting != NULL ? waiting : g_array_new (FALSE, FALSE, sizeof (Drop));
      g_array_append_vals (waiting, &(Drop){ object, drop }, 1);
      return;
    }
  is_dropping = TRUE;
  drop (object);
  while (waiting != NULL && waiting->len > 0)
    {
      Drop next = g_array_index (waiting, Drop, waiting->len - 1);

      g_array_set_size (waiting, waiting->len - 1);
      next.drop (next.object);
    }
  g_clear_pointer (&waiting, g_array_unref);
  is_dropping = FALSE;
}
