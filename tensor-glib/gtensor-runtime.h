#pragma once

#if !defined(GTENSOR_INSIDE) && !defined(GTENSOR_COMPILATION)
#error "Only <tensor-glib/tensor-glib.h> can be included directly."
#endif

#include <tensor-glib/gtensor-version.h>

G_BEGIN_DECLS

/**
 * GTensorInterruptFunc:
 * @user_data: the data that was given to gtensor_set_interrupt_func()
 *
 * Is asked now and then whether a call should stop.
 *
 * Returns: %TRUE to cancel the call
 *
 * Since: 1.1
 */
typedef gboolean (*GTensorInterruptFunc) (gpointer user_data);

GTENSOR_API
void
gtensor_set_interrupt_func (GTensorInterruptFunc func, gpointer user_data, GDestroyNotify destroy);

GTENSOR_API
void gtensor_set_n_threads (guint n);

GTENSOR_API
guint gtensor_get_n_threads (void);

GTENSOR_API
void gtensor_trim_cache (void);

GTENSOR_API
void gtensor_set_cache_limit (guint64 limit);

GTENSOR_API
guint64 gtensor_get_cache_limit (void);

GTENSOR_API
guint64 gtensor_get_cache_size (void);

GTENSOR_API
guint64 gtensor_get_memory_in_use (void);

GTENSOR_API
const gchar *gtensor_get_instruction_set (void);

G_END_DECLS
