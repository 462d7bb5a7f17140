/* PyGObject and GJS keep a wrapper that has attributes alive while C code refers to its object, and
 * Ruby-GNOME doesn't. The wrappers that own backward rules need that, so the Ruby layer has its
 * collector call this file. It can't be written in Ruby, since no Ruby code may run during a
 * collection.
 *
 * These functions are exported for the Ruby layer, which is installed with the library. They are no
 * part of the API. */

#include <glib-object.h>
#include <pthread.h>
#include <tensor-glib/gtensor-version.h>

GTENSOR_API void gtensor_private_watch (GObject *object);
GTENSOR_API void gtensor_private_mark_shared (gboolean (*mark_wrapper) (gpointer object));

/* Guards the list of watched objects, which any thread may finalise. */
static GMutex lock;
static GQueue watched;

static void
take_lock (void)
{
  g_mutex_lock (&lock);
}

static void
drop_lock (void)
{
  g_mutex_unlock (&lock);
}

static void
unwatch (gpointer link)
{
  take_lock ();
  g_queue_delete_link (&watched, link);
  drop_lock ();
}

/* Has gtensor_private_mark_shared() look at @object for the rest of its life. */
void
gtensor_private_watch (GObject *object)
{
  static gsize is_set_up;
  GList *link;

  if (g_once_init_enter (&is_set_up))
    {
      pthread_atfork (take_lock, drop_lock, drop_lock);
      g_once_init_leave (&is_set_up, TRUE);
    }
  take_lock ();
  g_queue_push_head (&watched, object);
  link = watched.head;
  drop_lock ();
  g_object_set_data_full (object, "gtensor-watched", link, unwatch);
}

/* Marks the wrapper of each watched object that has a reference besides that wrapper's. */
void
gtensor_private_mark_shared (gboolean (*mark_wrapper) (gpointer object))
{
  take_lock ();
  for (const GList *link = watched.head; link != NULL; link = link->next)
    if (g_atomic_int_get (&((GObject *) link->data)->ref_count) > 1)
      mark_wrapper (link->data);
  drop_lock ();
}
