/* Reading or mapping one tensor of a reader, and closing the reader. Any thread may do these at any
 * time: reads take turns, and the file stays open until the last read that has begun is done. */

#include "core/scope.h"
#include "io/reader.h"
#include "runtime/task.h"
#include "runtime/worker.h"

/* One read or mapping. If it has an entry, it keeps the file open until it is done. */
typedef struct
{
  GTensorReader *reader;
  const GtEntry *entry;
  GtProgress *progress;
} Access;

static Access *
begin_access (GtCall *call, GTensorReader *self, const gchar *name)
{
  const GtEntry *entry = gt_reader_find (call, self, name);
  GT_ABOUT (call, self->label);
  Access *access = g_new0 (Access, 1);

  access->reader = g_object_ref (self);
  g_mutex_lock (&self->users_lock);
  access->entry = self->is_closed ? NULL : entry;
  self->n_users += access->entry != NULL;
  g_mutex_unlock (&self->users_lock);
  if (access->entry == NULL)
    gt_fail_with (call, g_error_new (G_IO_ERROR, G_IO_ERROR_CLOSED, "the reader is closed"));
  return access;
}

/* Ends @n_users accesses, or @closes the reader. The file is let go once both have happened. */
static void
leave (GTensorReader *self, guint n_users, gboolean closes)
{
  g_mutex_lock (&self->users_lock);
  self->n_users -= n_users;
  self->is_closed |= closes;
  if (self->is_closed && self->n_users == 0)
    gt_input_close (self->input);
  g_mutex_unlock (&self->users_lock);
}

static void
end_access (Access *access)
{
  leave (access->reader, access->entry != NULL, FALSE);
  gt_progress_free (access->progress);
  g_object_unref (access->reader);
  g_free (access);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Access, end_access)

/* Takes the reader's lock, unless the call fails or is cancelled while another read has it. */
static gboolean
wait_for_turn (GtCall *call, GTensorReader *self)
{
  while (gt_check_not_cancelled (call))
    {
      struct timespec deadline = gt_get_wait_deadline ();

      if (pthread_mutex_timedlock (&self->lock, &deadline) == 0)
        return TRUE;
    }
  return FALSE;
}

static gpointer
read_entry (GtCall *call, gpointer data)
{
  const Access *access = data;
  GTensorReader *self = access->reader;
  GT_ABOUT (call, self->label);
  GTensor *tensor = NULL;

  if (!wait_for_turn (call, self))
    return NULL;
  if (self->is_reading)
    gt_report (call, GTENSOR_ERROR_INVALID_ARGUMENT,
               "a progress handler can't read from the same reader");
  else
    {
      self->is_reading = TRUE;
      gt_progress_expect (access->progress, gt_entry_count_bytes (access->entry));
      tensor = gt_input_read (call, self->input, access->entry, access->progress, FALSE);
      self->is_reading = FALSE;
    }
  pthread_mutex_unlock (&self->lock);

  gt_progress_complete (call, access->progress, FALSE);
  return gt_finish (call, tensor);
}

static const GtTaskKind read_task = { "read", read_entry, (GDestroyNotify) end_access,
                                      g_object_unref };

/**
 * gtensor_reader_read:
 * @self: a #GTensorReader
 * @name: (nullable) (attributes default=null): the name of a tensor, or %NULL for the only one
 * @cancellable: (nullable): a #GCancellable, or %NULL
 * @error: return location for a #GError, or %NULL
 *
 * Reads one tensor into mutable memory of its own.
 *
 * Returns: (transfer full): the tensor, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_reader_read (GTensorReader *self,
                     const gchar *name,
                     GCancellable *cancellable,
                     GError **error)
{
  GT_REQUIRE (GTENSOR_IS_READER (self), NULL);
  GT_REQUIRE (cancellable == NULL || G_IS_CANCELLABLE (cancellable), NULL);

  GtCall *call = GT_LONG_CALL ("read", cancellable, error);
  g_autoptr (Access) access = begin_access (call, self, name);

  access->progress = gt_progress_new (self->options, FALSE);
  /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): the analyzer doesn't know g_autoptr. */
  return GT_GIVE (read_entry (call, access));
}

/**
 * gtensor_reader_read_async:
 * @self: a #GTensorReader
 * @name: (nullable) (attributes default=null): the name of a tensor, or %NULL for the only one
 * @cancellable: (nullable): a #GCancellable, or %NULL
 * @callback: (scope async) (nullable): what to call when it is done
 * @user_data: data for @callback
 *
 * Does gtensor_reader_read() in another thread.
 *
 * Since: 1.0
 */
void
gtensor_reader_read_async (GTensorReader *self,
                           const gchar *name,
                           GCancellable *cancellable,
                           GAsyncReadyCallback callback,
                           gpointer user_data)
{
  g_return_if_fail (GTENSOR_IS_READER (self));
  g_return_if_fail (cancellable == NULL || G_IS_CANCELLABLE (cancellable));

  GError *error = NULL;
  Access *access = begin_access (GT_CALL ("read", &error), self, name);

  access->progress = gt_progress_new (self->options, TRUE);
  gt_task_start (&read_task, self, access, error, cancellable, callback, user_data);
}

/**
 * gtensor_reader_read_finish:
 * @self: a #GTensorReader
 * @result: what the callback was given
 * @error: return location for a #GError, or %NULL
 *
 * Ends gtensor_reader_read_async(). The tensor joins the scope that is open now.
 *
 * Returns: (transfer full): the tensor, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_reader_read_finish (GTensorReader *self, GAsyncResult *result, GError **error)
{
  GT_REQUIRE (GTENSOR_IS_READER (self), NULL);
  GT_REQUIRE (gt_task_is_valid (&read_task, result), NULL);

  GTensor *tensor = gt_task_finish (result, error);

  if (tensor != NULL)
    gt_scope_adopt (tensor);
  return GT_GIVE (tensor);
}

/**
 * gtensor_reader_map:
 * @self: a #GTensorReader
 * @name: (nullable) (attributes default=null): the name of a tensor, or %NULL for the only one
 * @error: return location for a #GError, or %NULL
 *
 * Gives an immutable tensor over the file itself, whose pages are read only when they are touched.
 * It stays valid after the reader is closed. The mapping is private and copy-on-write, so nothing
 * done to the memory reaches the file. A `.npz` member's checksum isn't checked.
 *
 * This is unsafe if another program may shrink the file: touching what is gone kills the process.
 * A save by this library is safe, unless it is another process's and has to overwrite the file in
 * place, as for a file that is bind-mounted.
 *
 * It needs a local file or bytes, and elements that are stored uncompressed in the machine's byte
 * order. Anything else gives %GTENSOR_ERROR_NOT_SUPPORTED.
 *
 * Returns: (transfer full): the tensor, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_reader_map (GTensorReader *self, const gchar *name, GError **error)
{
  GT_REQUIRE (GTENSOR_IS_READER (self), NULL);

  GtCall *call = GT_CALL ("map", error);
  g_autoptr (Access) access = begin_access (call, self, name);
  GT_ABOUT (call, self->label);
  GTensor *tensor;

  if (!wait_for_turn (call, self))
    /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): the analyzer doesn't know g_autoptr. */
    return NULL;
  tensor = gt_input_map (call, self->input, access->entry);
  pthread_mutex_unlock (&self->lock);
  return GT_GIVE (tensor);
}

/**
 * gtensor_reader_close:
 * @self: a #GTensorReader
 *
 * Lets go of the file, as dropping the reader does. Reads that are under way finish first, and
 * later ones fail with %G_IO_ERROR_CLOSED. The listing can still be read.
 *
 * Since: 1.0
 */
void
gtensor_reader_close (GTensorReader *self)
{
  g_return_if_fail (GTENSOR_IS_READER (self));

  leave (self, 0, TRUE);
}
