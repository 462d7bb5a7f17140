/* The Ruby layer's mark function, which the collector calls where no Ruby code may run.
 *
 * PyGObject and GJS keep a wrapper that has attributes alive while C code refers to its object, and
 * Ruby-GNOME doesn't. The wrappers that own backward rules need that, so they are marked here.
 *
 * These functions are exported for the Ruby layer, which is installed with the library. They are no
 * part of the API. */

#include "runtime/lock.h"

#include <glib-object.h>
#include <tensor-glib/gtensor-version.h>

typedef void (*MarkWrapper) (gpointer object);

/* The start of rb_data_type_t, from Ruby's public header ruby/internal/core/rtypeddata.h, which the
 * library is built without. Zero is the default for each member that follows. */
typedef struct
{
  const gchar *name;
  void (*mark) (MarkWrapper data);
  gpointer rest[30];
} RubyDataType;

GTENSOR_API void gtensor_private_watch (GObject *object);
GTENSOR_API const RubyDataType *gtensor_private_get_marker_type (void);

/* Guards the list of watched objects, which any thread may finalise. */
GT_DEFINE_FILE_LOCK
static GQueue watched;

static void
unwatch (gpointer link)
{
  take_lock ();
  g_queue_delete_link (&watched, link);
  drop_lock ();
}

/* Has mark_shared() look at @object for the rest of its life. */
void
gtensor_private_watch (GObject *object)
{
  GList *link;

  take_lock ();
  g_queue_push_head (&watched, object);
  link = watched.head;
  drop_lock ();
  g_object_set_data_full (object, "gtensor-watched", link, unwatch);
}

/* Marks the wrapper of each watched object that has a reference besides that wrapper's. */
static void
mark_shared (MarkWrapper mark_wrapper)
{
  take_lock ();
  for (const GList *link = watched.head; link != NULL; link = link->next)
    if (g_atomic_int_get (&((GObject *) link->data)->ref_count) > 1)
      mark_wrapper (link->data);
  drop_lock ();
}

/* The type of a Ruby object whose data is a MarkWrapper. While such an object lives, each
 * collection calls mark_shared(). */
const RubyDataType *
gtensor_private_get_marker_type (void)
{
  static const RubyDataType type = { .name = "GTensor rules", .mark = mark_shared };

  return &type;
}
