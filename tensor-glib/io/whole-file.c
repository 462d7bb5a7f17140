/* Loads or saves every tensor of a file in turn, on the calling thread or as a task. See
 * whole-file.h. */

#include "io/whole-file.h"

#include "core/scope.h"
#include "io/input-file.h"
#include "io/output-file.h"
#include "io/streams/room.h"
#include "runtime/task.h"

static GTensorBundle *
load (GtCall *call, const GtRequest *request, gboolean wants_one)
{
  GT_ABOUT (call, request->label);
  g_autoptr (GtInputFile) input = gt_input_open (call, request);
  g_autoptr (GTensorBundle) bundle = gtensor_bundle_new ();
  const GPtrArray *entries;

  if (input == NULL || (wants_one && gt_catalog_find (call, input->catalog, NULL) == NULL))
    return NULL;
  entries = input->catalog->entries;
  for (guint i = 0; i < entries->len; i++)
    gt_input_check_entry (call, entries->pdata[i]);

  for (guint i = 0; i < entries->len; i++)
    {
      const GtEntry *entry = entries->pdata[i];
      g_autoptr (GTensor) tensor =
          gt_input_read (call, input, entry, request->progress, i + 1 == entries->len);

      /* Large elements may have taken the room that was seen for the bundle's tables. */
      if (tensor == NULL
          || !gt_check_room_for_item (
              call, i, GT_ENTRY_NAME_BYTES (entry) + MIN (gt_entry_count_bytes (entry), 1 << 16)))
        return NULL;
      gtensor_bundle_insert (bundle, entry->name, tensor);
    }
  if (!gt_progress_complete (call, request->progress, FALSE))
    return NULL;
  return g_steal_pointer (&bundle);
}

static gpointer
load_one (GtCall *call, gpointer request)
{
  return load (call, request, TRUE);
}

static gpointer
load_all (GtCall *call, gpointer request)
{
  return load (call, request, FALSE);
}

static const GtTaskKind load_one_task = { "load", load_one, (GDestroyNotify) gt_request_free,
                                          g_object_unref };
static const GtTaskKind load_all_task = { "load", load_all, (GDestroyNotify) gt_request_free,
                                          g_object_unref };

GTensorBundle *
gt_load (GtLocation place,
         GTensorFileOptions *options,
         gboolean wants_one,
         GCancellable *cancellable,
         GError **error)
{
  GT_REQUIRE (gt_is_options_and_cancellable (options, cancellable), NULL);

  g_autoptr (GtRequest) request = gt_request_new (place, options, FALSE);

  return load (GT_LONG_CALL ("load", cancellable, error), request, wants_one);
}

void
gt_load_async (gpointer object,
               GTensorFileOptions *options,
               gboolean wants_one,
               GCancellable *cancellable,
               GAsyncReadyCallback callback,
               gpointer user_data)
{
  g_return_if_fail (gt_is_options_and_cancellable (options, cancellable));

  gt_task_start (wants_one ? &load_one_task : &load_all_task, NULL,
                 gt_request_new (GT_AT (object, object), options, TRUE), NULL, cancellable,
                 callback, user_data);
}

GTensorBundle *
gt_load_finish (GAsyncResult *result, gboolean wants_one, GError **error)
{
  GT_REQUIRE (gt_task_is_valid (wants_one ? &load_one_task : &load_all_task, result), NULL);

  GTensorBundle *bundle = gt_task_finish (result, error);

  for (guint i = 0; bundle != NULL && i < bundle->names->len; i++)
    gt_scope_adopt (gt_bundle_at (bundle, i));
  return bundle;
}

static void
hold (GtCall *call, GtRequest *self, const gchar *name, GTensor *tensor)
{
  GT_ABOUT_TENSOR (call, name);
  g_autoptr (GTensor) held = NULL;

  if (gt_check_room_for_item (call, self->tensors->names->len, GT_TENSOR_NAME_BYTES (name, tensor)))
    held = gt_tensor_hold (call, tensor);
  if (held != NULL)
    gtensor_bundle_insert (self->tensors, name, held);
}

/* Gives the request its own hold on the tensors of @content, so that the caller may release
 * them. */
static void
hold_content (GtCall *call, gpointer content, GtRequest *self)
{
  GT_ABOUT (call, self->label);
  const GTensorBundle *bundle = GTENSOR_IS_BUNDLE (content) ? content : NULL;

  self->tensors = gtensor_bundle_new ();
  if (bundle == NULL)
    hold (call, self, "", content);
  for (guint i = 0; bundle != NULL && i < bundle->names->len && !call->failed; i++)
    hold (call, self, bundle->names->pdata[i], gt_bundle_at (bundle, i));
}

static gpointer
save (GtCall *call, gpointer data)
{
  const GtRequest *self = data;
  GT_ABOUT (call, self->label);
  g_autoptr (GtOutputFile) output = call->failed ? NULL : gt_output_new (call, self);
  const GPtrArray *queue;

  for (guint i = 0; i < self->tensors->names->len && !call->failed; i++)
    {
      GTensor *tensor = gt_bundle_at (self->tensors, i);
      GtLayout layout;

      gt_layout_init_tensor (&layout, tensor, 0);
      gt_output_declare (call, output, self->tensors->names->pdata[i], tensor->array.type, &layout);
    }
  if (call->failed)
    return NULL;

  queue = gt_output_get_queue (output);
  for (guint i = 0; i < queue->len; i++)
    if (!gt_output_write (call, output,
                          g_hash_table_lookup (self->tensors->tensors,
                                               gt_output_get_name (output, queue->pdata[i]))))
      return NULL;
  return GINT_TO_POINTER (gt_output_check_next (call, output, NULL, NULL)
                          && gt_output_finish (call, output)
                          && gt_sink_commit (call, output->file));
}

static const GtTaskKind save_task = { "save", save, (GDestroyNotify) gt_request_free, NULL };

gboolean
gt_save (gpointer content,
         GtLocation place,
         GTensorFileOptions *options,
         GCancellable *cancellable,
         GError **error)
{
  GT_REQUIRE (gt_is_options_and_cancellable (options, cancellable), FALSE);

  GtCall *call = GT_LONG_CALL ("save", cancellable, error);
  g_autoptr (GtRequest) request = gt_request_new (place, options, FALSE);

  hold_content (call, content, request);
  return save (call, request) != NULL;
}

GBytes *
gt_save_bytes (gpointer content,
               GTensorFileOptions *options,
               GCancellable *cancellable,
               GError **error)
{
  /* The resizable stream that GIO offers aborts when memory runs out. */
  g_autoptr (GOutputStream) stream = g_memory_output_stream_new (NULL, 0, g_try_realloc, g_free);
  GError *cause = NULL;

  if (gt_save (content, GT_AT (object, stream), options, cancellable, &cause)
      && g_output_stream_close (stream, NULL, &cause))
    return g_memory_output_stream_steal_as_bytes (G_MEMORY_OUTPUT_STREAM (stream));
  if (g_error_matches (cause, G_IO_ERROR, G_IO_ERROR_NO_SPACE))
    {
      cause->domain = GTENSOR_ERROR;
      cause->code = GTENSOR_ERROR_NO_MEMORY;
    }
  if (cause != NULL)
    g_propagate_error (error, cause);
  return NULL;
}

void
gt_save_async (gpointer content,
               gpointer object,
               GTensorFileOptions *options,
               GCancellable *cancellable,
               GAsyncReadyCallback callback,
               gpointer user_data)
{
  g_return_if_fail (gt_is_options_and_cancellable (options, cancellable));

  GtRequest *request = gt_request_new (GT_AT (object, object), options, TRUE);
  GError *error = NULL;

  hold_content (GT_CALL ("save", &error), content, request);
  gt_task_start (&save_task, content, request, error, cancellable, callback, user_data);
}

gboolean
gt_save_finish (GAsyncResult *result, GError **error)
{
  GT_REQUIRE (gt_task_is_valid (&save_task, result), FALSE);

  return gt_task_finish (result, error) != NULL;
}
