#pragma once

#include <glib.h>

/* The @i-th node that @node leads to, or NULL after the last. */
typedef gpointer (*GtChildFunc) (gconstpointer node, guint i, gpointer data);

/* Every node that @roots reach, once, each after those that it leads to. Graphs may be far deeper
 * than the stack, so this doesn't recurse. */
GPtrArray *gt_postorder (gpointer const *roots, gsize n_roots, GtChildFunc child, gpointer data);

/* Calls @drop on @object, which may lead to further calls of this. Those wait until the one before
 * has returned, so that freeing a long chain doesn't overflow the stack. */
void gt_drop_flat (gpointer object, GDestroyNotify drop);
