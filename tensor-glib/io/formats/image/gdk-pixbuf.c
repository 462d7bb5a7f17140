/* The images that GdkPixbuf decodes and encodes: all but PNG and TIFF. Several of its codecs do all
 * their work in one call, so a large image goes to a worker thread. */

#include "io/exchange/pixbuf.h"
#include "io/formats/image/codecs.h"

#ifdef HAVE_GDK_PIXBUF

#include "io/formats/image/glycin.h"
#include "io/streams/gio-streams.h"
#include "ops/data/copy.h"
#include "ops/views/views.h"
#include "runtime/worker.h"

#define BLOCK_SIZE 65536

/* Some codecs abort when memory runs out. They hold up to about two images of four channels. */
#define CODEC_BYTES_PER_PIXEL 8

/* Takes over @cause, which may be NULL. */
static gboolean
fail_in_pixbuf (GtCall *call, const gchar *action, const gchar *type, GError *cause)
{
  GTensorError code = GTENSOR_ERROR_FORMAT;

  if (g_error_matches (cause, GDK_PIXBUF_ERROR, GDK_PIXBUF_ERROR_UNKNOWN_TYPE)
      || g_error_matches (cause, GDK_PIXBUF_ERROR, GDK_PIXBUF_ERROR_UNSUPPORTED_OPERATION))
    code = GTENSOR_ERROR_NOT_SUPPORTED;
  if (g_error_matches (cause, GDK_PIXBUF_ERROR, GDK_PIXBUF_ERROR_INSUFFICIENT_MEMORY)
      || g_error_matches (cause, G_IO_ERROR, G_IO_ERROR_NO_SPACE))
    code = GTENSOR_ERROR_NO_MEMORY;
  gt_report (call, code, "GdkPixbuf can't %s the %s image: %s", action, type,
             cause != NULL ? cause->message : "it is incomplete");
  g_clear_error (&cause);
  return FALSE;
}

static gboolean
check_size (GtCall *call, gint64 width, gint64 height, gint64 file_size)
{
  return gt_check_image_size (call, (GtImageShape){ 1, height, width, 3, GT_U8 }, file_size);
}

typedef struct
{
  GtCall *call;
  gint64 file_size;
  /* The rows from the top that have been decoded at least once. */
  gint n_rows;
} Decoding;

/* The header has been checked, but a damaged one may mean something else to the decoder. */
static void
check_decoded_size (GdkPixbufLoader *loader, gint width, gint height, gpointer data)
{
  const Decoding *decoding = data;

  /* All decoders but glycin's take this as a sign to stop. */
  if (!check_size (decoding->call, width, height, decoding->file_size))
    gdk_pixbuf_loader_set_size (loader, 0, 0);
}

static void
count_rows (GdkPixbufLoader *loader, gint x, gint y, gint width, gint height, gpointer data)
{
  Decoding *decoding = data;

  decoding->n_rows = MAX (decoding->n_rows, y + height);
}

static GdkPixbuf *
decode (GtCall *call, const gchar *type, const guint8 *bytes, gint64 size)
{
  Decoding decoding = { call, size, 0 };
  GError *cause = NULL;
  g_autoptr (GdkPixbufLoader) loader = gdk_pixbuf_loader_new_with_type (type, &cause);
  gboolean is_sound = loader != NULL;
  GdkPixbuf *pixbuf = NULL;

  if (loader != NULL)
    {
      g_signal_connect (loader, "size-prepared", G_CALLBACK (check_decoded_size), &decoding);
      g_signal_connect (loader, "area-updated", G_CALLBACK (count_rows), &decoding);
      for (gint64 at = 0; at < size && is_sound && gt_check_not_cancelled (call); at += BLOCK_SIZE)
        is_sound =
            gdk_pixbuf_loader_write (loader, bytes + at, MIN (size - at, BLOCK_SIZE), &cause);
      is_sound &= gdk_pixbuf_loader_close (loader, cause == NULL ? &cause : NULL);
      pixbuf = gdk_pixbuf_loader_get_pixbuf (loader);
    }
  /* libavif's loader decodes all or nothing, and reports no rows. */
  if (!is_sound || call->failed || pixbuf == NULL
      || (decoding.n_rows < gdk_pixbuf_get_height (pixbuf) && strcmp (type, "avif") != 0)
      || !gt_image_is_whole (type, bytes, size))
    {
      fail_in_pixbuf (call, "decode", type, cause);
      return NULL;
    }
  pixbuf = gdk_pixbuf_apply_embedded_orientation (pixbuf);
  return pixbuf != NULL
             ? pixbuf
             : gt_fail_null (call, NO_MEMORY, "there is no memory to turn the image upright");
}

/* GdkPixbuf gives only colours. With a palette whose colour number i is the grey i, and none of
 * which is transparent, they are the indices. */
static void
make_palette_count (const GtImageFile *file)
{
  const GtImageHeader *header = &file->header;
  gchar *bytes = file->bytes->data;

  for (gint64 i = 0; i < header->n_colours; i++)
    memset (bytes + header->palette_offset + i * header->colour_size, (gint) i, 3);
  if (header->transparency_offset > 0)
    bytes[header->transparency_offset] &= ~1;
}

/* What a worker decodes, and its result. */
typedef struct
{
  GtImageFile file;
  GTensor *image;
} Loading;

static void
clear_loading (gpointer data)
{
  Loading *job = data;

  gt_storage_unref (job->file.bytes);
  g_clear_object (&job->image);
}

static void
load (GtCall *call, gpointer data)
{
  Loading *job = data;
  const GtImageFile *file = &job->file;
  gboolean gives_indices = file->wants_indices && file->header.n_colours > 0;
  g_autoptr (GdkPixbuf) pixbuf = NULL;

  if (gives_indices)
    make_palette_count (file);
  pixbuf = decode (call, file->type, (const guint8 *) file->bytes->data, file->size);
  job->image = pixbuf != NULL ? gt_from_pixbuf (call, pixbuf) : NULL;
  if (gives_indices)
    {
      gt_replace (&job->image, gt_slice (call, job->image, 2, 0, 1, 1));
      gt_replace (&job->image, gt_copy (call, job->image, GT_U8, GTENSOR_ORDER_ROW_MAJOR));
    }
}

GTensor *
gt_decode_with_pixbuf (GtCall *call, const GtImageFile *file)
{
  gint64 n_pixels = file->header.width * file->header.height;
  GTensor *image = NULL;
  Loading *job;

  if (n_pixels == 0)
    return gt_fail_null (call, FORMAT, "the %s image is truncated or damaged: it states no size",
                         file->type);
  if (!check_size (call, file->header.width, file->header.height, file->size)
      || !gt_check_codec_usable (call, FALSE, n_pixels * CODEC_BYTES_PER_PIXEL + file->size))
    return NULL;

  job = g_atomic_rc_box_new (Loading);
  *job = (Loading){ *file, NULL };
  gt_storage_ref (file->bytes);
  if (gt_run_on_worker (call, MAX (n_pixels, file->size) >= GT_MIN_LONG_IMAGE_SIZE, load, job,
                        clear_loading))
    image = g_object_ref (job->image);
  g_atomic_rc_box_release_full (job, clear_loading);
  return image;
}

/* What a worker encodes, and its result. The sink is for the calling thread alone. */
typedef struct
{
  GdkPixbuf *pixbuf;
  const gchar *type;
  GMemoryOutputStream *encoded;
} Encoding;

static void
clear_encoding (gpointer data)
{
  Encoding *job = data;

  g_object_unref (job->pixbuf);
  g_object_unref (job->encoded);
}

static void
encode (GtCall *call, gpointer data)
{
  Encoding *job = data;
  GError *cause = NULL;

  if (gdk_pixbuf_save_to_stream (job->pixbuf, G_OUTPUT_STREAM (job->encoded), job->type,
                                 gt_get_cancellable (call), &cause,
                                 strcmp (job->type, "jpeg") == 0 ? "quality" : NULL, "95", NULL))
    return;
  gt_check_not_cancelled_now (call);
  fail_in_pixbuf (call, "encode", job->type, cause);
}

gboolean
gt_encode_with_pixbuf (GtCall *call, GtSink *sink, GTensor *image, const gchar *type)
{
  gint64 n_pixels = image->array.shape[0] * image->array.shape[1];
  g_autoptr (GdkPixbuf) pixbuf = gt_to_pixbuf (call, image);
  Encoding *job;

  if (pixbuf == NULL || !gt_check_codec_usable (call, TRUE, n_pixels * CODEC_BYTES_PER_PIXEL))
    return FALSE;

  job = g_atomic_rc_box_new (Encoding);
  /* The resizable stream that GIO offers aborts when memory runs out. */
  *job = (Encoding){ g_steal_pointer (&pixbuf), type,
                     (GMemoryOutputStream *) g_memory_output_stream_new (NULL, 0, g_try_realloc,
                                                                         g_free) };
  if (gt_run_on_worker (call, n_pixels >= GT_MIN_LONG_IMAGE_SIZE, encode, job, clear_encoding))
    gt_sink_write (call, sink, g_memory_output_stream_get_data (job->encoded),
                   (gint64) g_memory_output_stream_get_data_size (job->encoded));
  g_atomic_rc_box_release_full (job, clear_encoding);
  return !call->failed;
}

#else

GTensor *
gt_decode_with_pixbuf (GtCall *call, const GtImageFile *file)
{
  gt_check_has_pixbuf (call);
  return NULL;
}

gboolean
gt_encode_with_pixbuf (GtCall *call, GtSink *sink, GTensor *image, const gchar *type)
{
  return gt_check_has_pixbuf (call);
}

#endif
