/* Chooses the format for a file that is being written, checks the tensors against their
 * declarations, and calls the format's functions in order. See output-file.h. */

#include "io/output-file.h"

#include "io/streams/room.h"
#include "ops/data/transfer.h"

#define GZIP_SUFFIX ".gz"

GtOutputFile *
gt_output_new (GtCall *call, const GtRequest *request)
{
  g_autoptr (GtOutputFile) self = g_new0 (GtOutputFile, 1);
  g_autofree gchar *base_name =
      G_IS_FILE (request->place) ? g_file_get_basename (G_FILE (request->place)) : NULL;
  g_autofree gchar *name = base_name != NULL ? g_ascii_strdown (base_name, -1) : NULL;
  const gchar *dot;

  self->request = request;
  self->catalog = gt_catalog_new ();
  self->is_gzipped = name != NULL && g_str_has_suffix (name, GZIP_SUFFIX);
  if (self->is_gzipped)
    name[strlen (name) - strlen (GZIP_SUFFIX)] = '\0';
  dot = name != NULL ? strrchr (name, '.') : NULL;
  self->extension = g_strdup (dot != NULL ? dot : "");
  self->context = (GtWriteContext){ NULL, &request->settings, self->extension, self->catalog,
                                    g_ptr_array_new () };

  self->format = request->settings.format == GTENSOR_FORMAT_AUTO
                     ? gt_format_from_file_name (call, name)
                     : gt_format_from_id (call, request->settings.format);
  if (self->format == NULL)
    /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): the analyzer doesn't know g_autoptr. */
    return NULL;
  self->is_gzipped |= request->settings.is_compressed && !self->format->compresses;
  return g_steal_pointer (&self);
}

void
gt_output_free (GtOutputFile *self)
{
  g_clear_pointer (&self->gzip, gt_sink_free);
  g_clear_pointer (&self->file, gt_sink_free);
  g_ptr_array_unref (self->context.queue);
  gt_catalog_free (self->catalog);
  g_free (self->extension);
  g_free (self);
}

gboolean
gt_output_open (GtCall *call, GtOutputFile *self)
{
  if (self->file != NULL)
    return TRUE;
  self->file = gt_sink_open (call, self->request->place, self->request->settings.sync_policy);
  if (self->file == NULL)
    return FALSE;
  if (self->is_gzipped)
    self->gzip = gt_sink_deflate (self->file, G_ZLIB_COMPRESSOR_FORMAT_GZIP);
  self->context.sink = self->gzip != NULL ? self->gzip : self->file;
  gt_sink_watch (self->context.sink, self->request->progress);
  return TRUE;
}

static gboolean
check_entry (GtCall *call, GtOutputFile *self, const GtEntry *entry)
{
  GT_ABOUT_TENSOR (call, entry->name);

  if (gt_entry_count_bytes (entry) > G_MAXINT64 / 2 - self->n_bytes)
    return gt_fail (call, OVERFLOW, "the size of the file overflows");
  return self->format->check == NULL || self->format->check (call, entry);
}

gboolean
gt_output_declare (
    GtCall *call, GtOutputFile *self, const gchar *name, GtType type, const GtLayout *layout)
{
  const gchar *default_name = self->format->default_name;
  gboolean is_unnamed = name == NULL || name[0] == '\0';
  GtEntry *entry;

  if (self->has_begun)
    return gt_fail (call, INVALID_ARGUMENT,
                    "every tensor must be declared before the first is written");
  if (default_name == NULL && self->catalog->entries->len > 0)
    return gt_fail (call, INVALID_ARGUMENT,
                    "%s holds one tensor; save several as .npz or .safetensors",
                    self->format->name);
  if (is_unnamed)
    name = default_name != NULL ? default_name : "";

  entry = gt_catalog_add (call, self->catalog, name, type, layout);
  if (entry == NULL)
    return FALSE;
  if (!check_entry (call, self, entry))
    {
      g_hash_table_remove (self->catalog->entries_by_name, name);
      g_ptr_array_remove_index (self->catalog->entries, self->catalog->entries->len - 1);
      return FALSE;
    }
  if (is_unnamed)
    self->unnamed = entry;
  self->n_bytes += gt_entry_count_bytes (entry);
  return TRUE;
}

const GPtrArray *
gt_output_get_queue (GtOutputFile *self)
{
  const GPtrArray *entries = self->catalog->entries;
  GPtrArray *queue = self->context.queue;

  if (queue->len == entries->len)
    return queue;
  g_ptr_array_set_size (queue, 0);
  /* One pass for each width that a type can have, which is quicker than a sort. */
  for (gint64 width = gt_type_size (GT_C128); queue->len < entries->len; width /= 2)
    for (guint i = 0; i < entries->len; i++)
      if (!self->format->is_widest_first
          || gt_type_size (((const GtEntry *) entries->pdata[i])->type) == width)
        g_ptr_array_add (queue, entries->pdata[i]);
  return queue;
}

const gchar *
gt_output_get_name (const GtOutputFile *self, const GtEntry *entry)
{
  return entry == self->unnamed ? "" : entry->name;
}

gboolean
gt_output_check_next (GtCall *call, GtOutputFile *self, const gchar *name, GTensor *tensor)
{
  const GPtrArray *queue = gt_output_get_queue (self);
  const GtEntry *next = self->n_written < queue->len ? queue->pdata[self->n_written] : NULL;

  if (tensor == NULL && next != NULL)
    return gt_fail (call, INVALID_ARGUMENT, "%s is declared but not written",
                    GT_QUOTED (gt_output_get_name (self, next)));
  if (tensor == NULL)
    return queue->len > 0 || self->format->default_name != NULL
           || gt_fail (call, INVALID_ARGUMENT, "%s holds one tensor, but there is none",
                       self->format->name);

  name = name != NULL ? name : "";
  if (next == NULL)
    return gt_fail (call, INVALID_ARGUMENT, "%s is not declared, or is written already",
                    GT_QUOTED (name));
  if (!g_str_equal (name, gt_output_get_name (self, next)))
    return gt_fail (call, NAME, "the next tensor in the writer's order is %s, not %s",
                    GT_QUOTED (gt_output_get_name (self, next)), GT_QUOTED (name));
  if (tensor->array.type != next->type)
    return gt_fail (call, TYPE, "%s is declared as %s, not %s", GT_QUOTED (name),
                    gt_type_name (next->type), gt_type_name (tensor->array.type));
  return gt_array_has_shape (&tensor->array, next->shape, next->rank)
         || gt_fail (call, SHAPE, "%s is declared with shape %s, not %s", GT_QUOTED (name),
                     GT_SHAPE (next), GT_SHAPE (&tensor->array));
}

static gboolean
begin (GtCall *call, GtOutputFile *self)
{
  if (self->has_begun)
    return gt_check_not_cancelled (call);
  self->has_begun = TRUE;
  /* What a format makes of the elements when it compresses them can't be foreseen. */
  gt_progress_expect (
      self->request->progress,
      self->format->compresses && self->request->settings.is_compressed ? -1 : self->n_bytes);
  return gt_output_open (call, self)
         && (self->format->begin == NULL || self->format->begin (call, &self->context));
}

gboolean
gt_output_write (GtCall *call, GtOutputFile *self, GTensor *tensor)
{
  GtEntry *entry = self->context.queue->pdata[self->n_written];
  g_autoptr (GTensor) held = NULL;

  /* A format may make several views of the tensor, and each has its own copy of the names. */
  if (!gt_check_room_for_item (call, self->n_written++,
                               4 * GT_TENSOR_NAME_BYTES (entry->name, tensor)))
    return FALSE;
  /* A handler of the progress signal could release the caller's tensor. */
  held = gt_tensor_hold (call, tensor);
  gt_replace (&held, gt_on_cpu (call, held));
  return held != NULL && begin (call, self)
         && self->format->write (call, &self->context, entry, held) && !call->failed;
}

gboolean
gt_output_finish (GtCall *call, GtOutputFile *self)
{
  return begin (call, self)
         && (self->format->end == NULL || self->format->end (call, &self->context))
         && (self->gzip == NULL || gt_sink_finish (call, self->gzip))
         && gt_sink_finish (call, self->file)
         && gt_progress_complete (call, self->request->progress, TRUE);
}
