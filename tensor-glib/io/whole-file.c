#include "io/whole-file.h"

#include "core/scope.h"
#include "io/input-file.h"
#include "io/output-file.h"
#include "io/streams/room.h"
#include "runtime/task.h"

static GTensorBundle *
load (GtCall *call, const GtRequest *request, gboolean is_lone)
{
  GT_ABOUT (call, request->label);
  g_autoptr (GtInputFile) input = gt_input_open (call, request);
  g_autoptr (GTensorBundle) bundle = gtensor_bundle_new ();
  const GPtrArray *entries;

  if (input == NULL || (is_lone && gt_catalog_find (call, input->catalog, NULL) == NULL))
    return NULL;
  entries = input->catalog->entries;
  for (guint i = 0; i < entries->len; i++)
    gt_input_check_entry (call, entries->pdata[i]);

  for (guint i = 0; i < entries->len; i++)
    {
      const GtEntry *entry = entries->pdata[i];
      g_autoptr (GTensor) tensor = gt_input_read (call, input, entry, i + 1 == entries->len);

      /* Large elements may have taken the room that was seen for the bundle's tables. */
      if (tensor == NULL
          || !gt_check_room_for_item (
              call, i, GT_ENTRY_NAME_BYTES (entry) + MIN (gt_entry_count_bytes (entry), 1 << 16)))
        return NULL;
      gtensor_bundle_insert (bundle, entry->name, tensor);
    }
  if (!gt_progress_complete (call, request->progress))
    return NULL;
  return g_steal_pointer (&bundle);
}

static gpointer
load_lone (GtCall *call, gpointer request)
{
  return load (call, request, TRUE);
}

static gpointer
load_all (GtCall *call, gpointer request)
{
  return load (call, request, FALSE);
}

static const GtTaskKind load_lone_task = { "load", load_lone, (GDestroyNotify) gt_request_free,
                                           g_object_unref };
static const GtTaskKind load_all_task = { "load", load_all, (GDestroyNotify) gt_request_free,
                                          g_object_unref };

GTensorBundle *
gt_load (GtRequest *request, gboolean is_lone, GCancellable *cancellable, GError **error)
{
  g_autoptr (GtRequest) owned = request;

  return load (GT_LONG_CALL ("load", cancellable, error), owned, is_lone);
}

void
gt_load_async (GtRequest *request,
               gboolean is_lone,
               GCancellable *cancellable,
               GAsyncReadyCallback callback,
               gpointer user_data)
{
  gt_task_start (is_lone ? &load_lone_task : &load_all_task, NULL, request, NULL, cancellable,
                 callback, user_data);
}

GTensorBundle *
gt_load_finish (GAsyncResult *result, gboolean is_lone, GError **error)
{
  g_return_val_if_fail (gt_task_is_valid (is_lone ? &load_lone_task : &load_all_task, result),
                        NULL);

  GTensorBundle *bundle = gt_task_finish (result, error);

  for (guint i = 0; bundle != NULL && i < bundle->names->len; i++)
    gt_scope_adopt (gt_bundle_at (bundle, i));
  return bundle;
}

typedef struct
{
  GtRequest *request;
  /* With its own hold on each tensor. */
  GTensorBundle *bundle;
} Save;

static void
free_save (Save *self)
{
  gt_request_free (self->request);
  g_object_unref (self->bundle);
  g_free (self);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Save, free_save)

static void
hold (GtCall *call, Save *self, const gchar *name, GTensor *tensor)
{
  GT_ABOUT (call, name[0] != '\0' ? GT_QUOTED (name) : NULL);
  g_autoptr (GTensor) held = NULL;

  if (gt_check_room_for_item (call, self->bundle->names->len, GT_TENSOR_NAME_BYTES (name, tensor)))
    held = gt_tensor_hold (call, tensor);
  if (held != NULL)
    gtensor_bundle_insert (self->bundle, name, held);
}

static Save *
prepare_save (GtCall *call, gpointer content, GtRequest *request)
{
  GT_ABOUT (call, request->label);
  const GTensorBundle *bundle = GTENSOR_IS_BUNDLE (content) ? content : NULL;
  Save *self = g_new (Save, 1);

  *self = (Save){ request, gtensor_bundle_new () };
  if (bundle == NULL)
    hold (call, self, "", content);
  for (guint i = 0; bundle != NULL && i < bundle->names->len && !call->failed; i++)
    hold (call, self, bundle->names->pdata[i], gt_bundle_at (bundle, i));
  return self;
}

static gpointer
save (GtCall *call, gpointer data)
{
  const Save *self = data;
  GT_ABOUT (call, self->request->label);
  g_autoptr (GtSaving) saving = call->failed ? NULL : gt_saving_new (call, self->request);
  const GPtrArray *queue;

  for (guint i = 0; i < self->bundle->names->len && !call->failed; i++)
    {
      GTensor *tensor = gt_bundle_at (self->bundle, i);
      GtLayout layout;

      gt_layout_init_tensor (&layout, tensor, 0);
      gt_saving_declare (call, saving, self->bundle->names->pdata[i], tensor->array.type, &layout);
    }
  if (call->failed)
    return NULL;

  queue = gt_saving_get_queue (saving);
  for (guint i = 0; i < queue->len; i++)
    if (!gt_saving_write (call, saving,
                          g_hash_table_lookup (self->bundle->tensors,
                                               gt_saving_get_name (saving, queue->pdata[i]))))
      return NULL;
  return GINT_TO_POINTER (gt_saving_check_next (call, saving, NULL, NULL)
                          && gt_saving_finish (call, saving) && gt_saving_commit (call, saving));
}

static const GtTaskKind save_task = { "save", save, (GDestroyNotify) free_save, NULL };

gboolean
gt_save (gpointer content, GtRequest *request, GCancellable *cancellable, GError **error)
{
  GtCall *call = GT_LONG_CALL ("save", cancellable, error);
  g_autoptr (Save) prepared = prepare_save (call, content, request);

  return save (call, prepared) != NULL;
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

  if (gt_save (content, gt_request_new (stream, options), cancellable, &cause)
      && g_output_stream_close (stream, NULL, &cause))
    return g_memory_output_stream_steal_as_bytes (G_MEMORY_OUTPUT_STREAM (stream));
  if (g_error_matches (cause, G_IO_ERROR, G_IO_ERROR_NO_SPACE))
    {
      cause->domain = GTENSOR_ERROR;
      cause->code = GTENSOR_ERROR_NO_MEMORY;
    }
  g_propagate_error (error, cause);
  return NULL;
}

void
gt_save_async (gpointer content,
               GtRequest *request,
               GCancellable *cancellable,
               GAsyncReadyCallback callback,
               gpointer user_data)
{
  GError *error = NULL;
  Save *prepared = prepare_save (GT_CALL ("save", &error), content, request);

  gt_task_start (&save_task, content, prepared, error, cancellable, callback, user_data);
}

gboolean
gt_save_finish (GAsyncResult *result, GError **error)
{
  g_return_val_if_fail (gt_task_is_valid (&save_task, result), FALSE);

  return gt_task_finish (result, error) != NULL;
}
