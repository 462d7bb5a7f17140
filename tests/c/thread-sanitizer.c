/* GLib isn't built with ThreadSanitizer, which therefore can't see how it orders threads. These
 * wrappers tell it. They see only the library's and the tests' calls: GLib's own locks would order
 * nearly everything, and hide races. Every name is also in tests/c/meson.build. */

#include "wrapper.h"

#include <glib-object.h>
#include <sanitizer/tsan_interface.h>

const gchar *__tsan_default_suppressions (void);

const gchar *
__tsan_default_suppressions (void)
{
  /* GLib sets up classes, quarks and the like under locks and atomics of its own. */
  return "race:_class_intern_init\n"
         "called_from_lib:libglib-2.0.so\n"
         "called_from_lib:libgobject-2.0.so\n";
}

WRAPPER (void, g_mutex_lock, (GMutex * mutex))
{
  __tsan_mutex_pre_lock (mutex, 0);
  __real_g_mutex_lock (mutex);
  __tsan_mutex_post_lock (mutex, 0, 0);
}

WRAPPER (gboolean, g_mutex_trylock, (GMutex * mutex))
{
  gboolean is_locked;

  __tsan_mutex_pre_lock (mutex, __tsan_mutex_try_lock);
  is_locked = __real_g_mutex_trylock (mutex);
  __tsan_mutex_post_lock (
      mutex, __tsan_mutex_try_lock | (is_locked ? 0 : __tsan_mutex_try_lock_failed), 0);
  return is_locked;
}

WRAPPER (void, g_mutex_unlock, (GMutex * mutex))
{
  __tsan_mutex_pre_unlock (mutex, 0);
  __real_g_mutex_unlock (mutex);
  __tsan_mutex_post_unlock (mutex, 0);
}

WRAPPER (gboolean, g_cond_wait_until, (GCond * cond, GMutex *mutex, gint64 deadline))
{
  gboolean is_signalled;

  __tsan_mutex_pre_unlock (mutex, 0);
  __tsan_mutex_post_unlock (mutex, 0);
  is_signalled = __real_g_cond_wait_until (cond, mutex, deadline);
  __tsan_mutex_pre_lock (mutex, 0);
  __tsan_mutex_post_lock (mutex, 0, 0);
  return is_signalled;
}

WRAPPER (void, g_async_queue_push, (GAsyncQueue * queue, gpointer item))
{
  __tsan_release (item);
  __real_g_async_queue_push (queue, item);
}

WRAPPER (gpointer, g_async_queue_pop, (GAsyncQueue * queue))
{
  gpointer item = __real_g_async_queue_pop (queue);

  __tsan_acquire (item);
  return item;
}

WRAPPER (gboolean, g_once_init_enter, (volatile void *location))
{
  gboolean is_first = __real_g_once_init_enter (location);

  __tsan_acquire ((gpointer) location);
  return is_first;
}

WRAPPER (void, g_once_init_leave, (volatile void *location, gsize result))
{
  __tsan_release ((gpointer) location);
  __real_g_once_init_leave (location, result);
}

WRAPPER (gboolean, g_atomic_ref_count_dec, (gatomicrefcount * count))
{
  return g_atomic_int_dec_and_test (count);
}

WRAPPER (gboolean, g_atomic_ref_count_compare, (gatomicrefcount * count, gint value))
{
  return g_atomic_int_get (count) == value;
}

WRAPPER (void, g_object_unref, (GObject * object))
{
  for (gint count; (count = g_atomic_int_get ((gint *) &object->ref_count)) > 1;)
    if (g_atomic_int_compare_and_exchange ((gint *) &object->ref_count, count, count - 1))
      return;
  __real_g_object_unref (object);
}

static _Thread_local GDestroyNotify clear_box;

static void
acquire_and_clear (gpointer box)
{
  __tsan_acquire (box);
  clear_box (box);
}

WRAPPER (void, g_atomic_rc_box_release_full, (gpointer box, GDestroyNotify clear))
{
  __tsan_release (box);
  clear_box = clear;
  __real_g_atomic_rc_box_release_full (box, acquire_and_clear);
}
