/* Opens a file, undoes gzip, chooses the format and has it list the file. Later it reads or maps
 * the entries that were listed. */

#include "io/input-file.h"

#include "io/formats/shards.h"
#include "io/streams/inflater.h"
#include "io/streams/room.h"
#include "ops/data/copy.h"

/* The bytes that a format sees: those of the entry's shard, or else of the file with gzip
 * undone. */
static GtSource *
content_of (const GtInputFile *self, const GtEntry *entry)
{
  if (entry != NULL && entry->source != NULL)
    return entry->source;
  return self->inflated != NULL ? self->inflated : self->file;
}

static gboolean
is_gzipped (GtCall *call, GtSource *source)
{
  guint8 head[10];
  gint64 size = gt_source_peek (call, source, 0, head, sizeof head);

  /* The size that a safetensors file starts with may look like gzip's signature. */
  return size > 0 && gt_is_gzip (head, size) && !gt_safetensors_format.sniff (head, size);
}

static gboolean
list_content (GtCall *call, GtInputFile *self, GtSource *content, const GtRequest *request)
{
  GTensorFormat asked = request->settings.format;

  if (gt_is_shard_index (call, content, asked))
    {
      self->format = &gt_safetensors_format;
      return gt_list_shards (call, content, request->place, request->progress, self->catalog);
    }
  self->format = asked == GTENSOR_FORMAT_AUTO ? gt_format_from_content (call, content)
                                              : gt_format_from_id (call, asked);
  return !call->failed && self->format->list (call, content, &request->settings, self->catalog);
}

GtInputFile *
gt_input_open (GtCall *call, const GtRequest *request)
{
  g_autoptr (GtInputFile) self = g_new0 (GtInputFile, 1);

  self->catalog = gt_catalog_new ();
  self->file = request->bytes != NULL ? gt_source_from_bytes (request->bytes)
                                      : gt_source_open (call, request->place);
  if (self->file == NULL)
    /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): the analyzer doesn't know g_autoptr. */
    return NULL;
  gt_progress_expect (request->progress, gt_source_get_known_size (self->file));
  gt_source_watch (self->file, request->progress);

  if (is_gzipped (call, self->file))
    self->inflated = gt_source_inflate (self->file, 0, -1, G_ZLIB_COMPRESSOR_FORMAT_GZIP);
  if (!list_content (call, self, content_of (self, NULL), request))
    return NULL;
  gt_source_watch (self->file, NULL);
  return g_steal_pointer (&self);
}

void
gt_input_close (GtInputFile *self)
{
  g_ptr_array_set_size (self->catalog->sources, 0);
  g_clear_pointer (&self->inflated, gt_source_free);
  g_clear_pointer (&self->file, gt_source_free);
  for (guint i = 0; i < self->catalog->entries->len; i++)
    g_clear_object (&((GtEntry *) self->catalog->entries->pdata[i])->decoded);
}

void
gt_input_free (GtInputFile *self)
{
  gt_input_close (self);
  gt_catalog_free (self->catalog);
  g_free (self);
}

gboolean
gt_input_check_entry (GtCall *call, const GtEntry *entry)
{
  GT_ABOUT_TENSOR (call, entry->name);

  return entry->refusal == NULL || gt_fail_with (call, g_error_copy (entry->refusal));
}

/* A tensor and each view on the way to it have their own copies of the dimension names. */
static gboolean
check_readable (GtCall *call, const GtEntry *entry)
{
  return gt_check_room_for_item (call, 0, 2 * GT_ENTRY_NAME_BYTES (entry))
         && gt_input_check_entry (call, entry);
}

/* The tensor that listing had to decode. The last reader gets its memory, and others a copy. */
static GTensor *
take_decoded (GtCall *call, const GtEntry *entry, gboolean is_last)
{
  GtLayout layout;

  if (!is_last)
    return gt_astype (call, entry->decoded, entry->type);
  gt_layout_init_tensor (&layout, entry->decoded, 0);
  return gt_tensor_view (entry->decoded, &layout);
}

GTensor *
gt_input_read (
    GtCall *call, GtInputFile *self, const GtEntry *entry, GtProgress *progress, gboolean is_last)
{
  /* Progress counts the bytes of the file as it is stored, before any gzip is undone. */
  GtSource *stored = entry->source != NULL ? entry->source : self->file;
  GTensor *tensor;

  if (!check_readable (call, entry))
    return NULL;

  GT_ABOUT_TENSOR (call, entry->name);
  if (entry->decoded != NULL)
    return take_decoded (call, entry, is_last);
  gt_source_watch (stored, progress);
  tensor = (self->format->read != NULL ? self->format->read : gt_read_elements) (
      call, content_of (self, entry), entry, is_last);
  gt_source_watch (stored, NULL);
  return tensor;
}

GTensor *
gt_input_map (GtCall *call, GtInputFile *self, const GtEntry *entry)
{

  if (!check_readable (call, entry))
    return NULL;

  GT_ABOUT_TENSOR (call, entry->name);
  if (entry->decoded != NULL || entry->is_encoded)
    return gt_fail_null (call, NOT_SUPPORTED,
                         "compressed or encoded elements can't be mapped; read the tensor instead");
  return gt_map_elements (call, content_of (self, entry), entry);
}
