#pragma once

/* Walks and frees graphs of any depth without recursion. */

#include <glib.h>

/* The @i-th node that @node leads to, or NULL after the last. */
typedef gpointer (*GtChildFunc) (gconstpointer node, guint i, gpointer data);

/* Every node that @roots reach, once, each after those that it leads to. Graphs may be far deeper
 * than the stack, so this doesn't recurse. */
GPtrArray *gt_postorder (gpointer const *roots, gsize n_roots, GtChildFunc child, gpointer data);

/* A place in the queue of gt_drop_flat(). Its callers supply it, so the queue never allocates. */
typedef struct _GtDrop
{
  struct _GtDrop *next;
  gpointer object;
  GDestroyNotify drop;
} GtDrop;

/* Calls @drop on @object, which may lead to further calls of this. Those wait until the one before
 * has returned, so that freeing a long chain doesn't overflow the stack. @link must be valid until
 * @drop is called, and is usually a member of @object. */
void gt_drop_flat (GtDrop *link, gpointer object, GDestroyNotify drop);
