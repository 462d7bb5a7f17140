/* A hash table of entries, and a queue of them in the order of their last use, under one lock. */

#include "ir/cache.h"

#include "runtime/hash.h"
#include "runtime/lock.h"

#include <string.h>

typedef struct
{
  gchar *key;
  gsize key_size;
  guint hash;
  gpointer value;
  GDestroyNotify unref;
  gsize cost;
  GList link;
} Entry;

GT_DEFINE_FILE_LOCK
static GHashTable *entries;
static GQueue by_recency;
static gsize total_cost;

void
gt_key_init (GtKey *self, GtCached kind)
{
  self->data = self->room;
  self->capacity = sizeof self->room;
  self->room[0] = (gchar) kind;
  self->size = 1;
}

void
gt_key_append (GtKey *self, gconstpointer data, gsize size)
{
  if (self->size + size > self->capacity)
    {
      gchar *larger;

      self->capacity = 2 * (self->size + size);
      larger = memcpy (g_malloc (self->capacity), self->data, self->size);
      gt_key_clear (self);
      self->data = larger;
    }
  memcpy (self->data + self->size, data, size);
  self->size += size;
}

void
gt_key_clear (GtKey *self)
{
  if (self->data != self->room)
    g_free (self->data);
}

gint64
gt_next_serial (void)
{
  static gint64 last;

  return __atomic_add_fetch (&last, 1, __ATOMIC_RELAXED);
}

static guint
hash_entry (gconstpointer entry)
{
  return ((const Entry *) entry)->hash;
}

static gboolean
entries_equal (gconstpointer a, gconstpointer b)
{
  const Entry *first = a;
  const Entry *second = b;

  return first->key_size == second->key_size
         && memcmp (first->key, second->key, first->key_size) == 0;
}

static void
free_entry (gpointer data)
{
  Entry *entry = data;

  entry->unref (entry->value);
  g_free (entry->key);
  g_free (entry);
}

static void
set_up_and_lock (void)
{
  take_lock ();
  if (entries == NULL)
    entries = g_hash_table_new (hash_entry, entries_equal);
}

static Entry
entry_for (const GtKey *key)
{
  return (Entry){ .key = key->data,
                  .key_size = key->size,
                  .hash = gt_hash_bytes (0, key->data, key->size) };
}

/* Gives what it has taken out, to be freed without the lock: unloading a kernel waits for a GPU. */
static GSList *
shrink_to (guint n_entries, gsize cost)
{
  GSList *evicted = NULL;

  while (by_recency.length > n_entries || total_cost > cost)
    {
      Entry *oldest = g_queue_pop_tail_link (&by_recency)->data;

      total_cost -= oldest->cost;
      g_hash_table_remove (entries, oldest);
      evicted = g_slist_prepend (evicted, oldest);
    }
  return evicted;
}

gpointer
gt_cache_look_up (const GtKey *key)
{
  Entry wanted = entry_for (key);
  gpointer value = NULL;
  Entry *entry;

  set_up_and_lock ();
  entry = g_hash_table_lookup (entries, &wanted);
  if (entry != NULL)
    {
      g_queue_unlink (&by_recency, &entry->link);
      g_queue_push_head_link (&by_recency, &entry->link);
      value = g_atomic_rc_box_acquire (entry->value);
    }
  drop_lock ();
  return value;
}

void
gt_cache_insert (const GtKey *key, gpointer value, GDestroyNotify unref, gsize cost)
{
  Entry wanted = entry_for (key);
  GSList *evicted = NULL;

  cost += key->size;
  set_up_and_lock ();
  if (cost <= GT_CACHE_MAX_COST && !g_hash_table_contains (entries, &wanted))
    {
      Entry *entry = g_new (Entry, 1);

      evicted = shrink_to (GT_CACHE_MAX_ENTRIES - 1, GT_CACHE_MAX_COST - cost);
      *entry = (Entry){ g_memdup2 (key->data, key->size),
                        key->size,
                        wanted.hash,
                        g_atomic_rc_box_acquire (value),
                        unref,
                        cost,
                        { .data = entry } };
      g_hash_table_add (entries, entry);
      g_queue_push_head_link (&by_recency, &entry->link);
      total_cost += cost;
    }
  drop_lock ();
  g_slist_free_full (evicted, free_entry);
}

void
gt_cache_clear (void)
{
  GSList *evicted;

  set_up_and_lock ();
  evicted = shrink_to (0, 0);
  drop_lock ();
  g_slist_free_full (evicted, free_entry);
}
