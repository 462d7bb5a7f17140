#pragma once

/* One bounded cache for all that is derived from expressions: untyped graphs, typed graphs with
 * their plans, and derivatives. The entries that were used longest ago go first. */

#include <glib.h>

#define GT_CACHE_MAX_ENTRIES 1024
#define GT_CACHE_MAX_COST ((gsize) 64 << 20)

typedef enum
{
  GT_CACHED_TEXT,
  GT_CACHED_FORMULA,
  GT_CACHED_BOUND_FORMULA,
  GT_CACHED_TYPED_GRAPH,
  GT_CACHED_DERIVATIVE,
  GT_CACHED_KERNEL,
} GtCached;

/* A key being put together. Most fit in the room that it brings. */
typedef struct
{
  gchar *data;
  gsize size;
  gsize capacity;
  gchar room[512];
} GtKey;

void gt_key_init (GtKey *self, GtCached kind);
void gt_key_append (GtKey *self, gconstpointer data, gsize size);
void gt_key_clear (GtKey *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (GtKey, gt_key_clear)

static inline void
gt_key_append_number (GtKey *self, gint64 number)
{
  gt_key_append (self, &number, sizeof number);
}

/* A number that no other call gives, by which a key can name an object that it may outlive. */
gint64 gt_next_serial (void);

/* Values are atomic reference-counted boxes. A lookup gives a new reference, or NULL. */
gpointer gt_cache_look_up (const GtKey *key);
void gt_cache_insert (const GtKey *key, gpointer value, GDestroyNotify unref, gsize cost);
void gt_cache_clear (void);
