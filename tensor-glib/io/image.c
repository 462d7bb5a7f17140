/* Image files, decoded and encoded by GdkPixbuf. Several of its codecs do all their work in one
 * call, so a large image goes to a worker thread. */

#include "core/worker.h"
#include "io/format.h"
#include "io/glycin.h"
#include "io/image-header.h"
#include "io/pixbuf.h"
#include "ops/copy.h"
#include "ops/views.h"

#include <gio/gio.h>
#include <string.h>

/* Beyond the first figure, an image needs a byte of its file for so many pixels: no format but
 * WebP packs more. The last figure is the limit. */
#define PIXELS_TAKEN_ON_TRUST ((gint64) 1 << 24)
#define PIXELS_IN_A_BYTE 16384
#define MAX_PIXELS ((gint64) 1 << 28)

#define BLOCK_SIZE 65536

/* From this many pixels, or bytes of a file, a codec may take longer than a call may go unwatched. */
#define MIN_LONG_SIZE ((gint64) 1 << 16)

/* Some codecs abort when memory runs out. They hold up to about two images of four channels. */
#define CODEC_BYTES_PER_PIXEL 8

static gboolean
sniff (const guint8 *head, gsize size)
{
  return gt_image_identify (head, size) != NULL;
}

static gboolean
check (GtCall *call, const GtEntry *entry)
{
  return gt_check_image (call, entry->type, entry->shape, entry->rank);
}

#ifdef HAVE_GDK_PIXBUF

/* Takes over @cause, which may be NULL. */
static gboolean
fail_in_pixbuf (GtCall *call, const gchar *action, const gchar *type, GError *cause)
{
  GTensorError code = GTENSOR_ERROR_FORMAT;

  if (g_error_matches (cause, GDK_PIXBUF_ERROR, GDK_PIXBUF_ERROR_UNKNOWN_TYPE)
      || g_error_matches (cause, GDK_PIXBUF_ERROR, GDK_PIXBUF_ERROR_UNSUPPORTED_OPERATION))
    code = GTENSOR_ERROR_NOT_SUPPORTED;
  if (g_error_matches (cause, GDK_PIXBUF_ERROR, GDK_PIXBUF_ERROR_INSUFFICIENT_MEMORY))
    code = GTENSOR_ERROR_NO_MEMORY;
  gt_report (call, code, "GdkPixbuf can't %s the %s image: %s", action, type,
             cause != NULL ? cause->message : "it is incomplete");
  g_clear_error (&cause);
  return FALSE;
}

static gboolean
check_size (GtCall *call, GtImageSize size, gint64 file_size)
{
  gint64 n_pixels = size.width * size.height;

  if (n_pixels > MAX_PIXELS)
    return gt_fail (call, LIMIT,
                    "the image has %" G_GINT64_FORMAT " by %" G_GINT64_FORMAT
                    " pixels, and the limit is %" G_GINT64_FORMAT " in all",
                    size.width, size.height, MAX_PIXELS);
  if (n_pixels > PIXELS_TAKEN_ON_TRUST && n_pixels / PIXELS_IN_A_BYTE > file_size)
    return gt_fail (call, FORMAT,
                    "%" G_GINT64_FORMAT " bytes can't hold an image of %" G_GINT64_FORMAT
                    " by %" G_GINT64_FORMAT " pixels",
                    file_size, size.width, size.height);
  return TRUE;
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
  if (!check_size (decoding->call, (GtImageSize){ width, height }, decoding->file_size))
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
  if (!is_sound || call->failed || pixbuf == NULL
      || decoding.n_rows < gdk_pixbuf_get_height (pixbuf) || !gt_image_is_whole (type, bytes, size))
    {
      fail_in_pixbuf (call, "decode", type, cause);
      return NULL;
    }
  pixbuf = gdk_pixbuf_apply_embedded_orientation (pixbuf);
  return pixbuf != NULL
             ? pixbuf
             : gt_fail_null (call, NO_MEMORY, "there is no memory to turn the image upright");
}

/* GdkPixbuf gives every TIFF an alpha channel, and multiplies the colours by it. */
static GTensor *
drop_tiff_alpha (GtCall *call, GTensor *image)
{
  const guint8 *bytes = (const guint8 *) gt_array_data (&image->array);
  g_autoptr (GTensor) colours = gt_slice (call, image, 2, 0, 3, 1);

  for (gint64 i = 3, size = gt_array_size (&image->array); i < size; i += 4)
    if (bytes[i] != 255)
      return gt_fail_null (
          call, NOT_SUPPORTED,
          "GdkPixbuf changes the colours of a TIFF with transparency; convert it to PNG");
  return gt_copy (call, colours, GT_U8, GTENSOR_ORDER_ROW_MAJOR);
}

/* What a worker decodes, and its result. */
typedef struct
{
  GtStorage *bytes;
  gint64 size;
  const gchar *type;
  GTensor *image;
} Loading;

static void
clear_loading (gpointer data)
{
  Loading *job = data;

  gt_storage_unref (job->bytes);
  g_clear_object (&job->image);
}

static void
load (GtCall *call, gpointer data)
{
  Loading *job = data;
  g_autoptr (GdkPixbuf) pixbuf =
      decode (call, job->type, (const guint8 *) job->bytes->data, job->size);

  job->image = pixbuf != NULL ? gt_from_pixbuf (call, pixbuf) : NULL;
  if (job->image != NULL && job->image->array.shape[2] == 4 && strcmp (job->type, "tiff") == 0)
    gt_replace (&job->image, drop_tiff_alpha (call, job->image));
}

static gboolean
list (GtCall *call, GtSource *source, const GtFileSettings *settings, GtCatalog *catalog)
{
  gint64 size = gt_source_get_size (call, source), n_pixels;
  g_autoptr (GtStorage) bytes =
      size >= 0 ? gt_source_read_storage (call, source, 0, size, TRUE) : NULL;
  GtImageSize sides;
  const gchar *type;
  Loading *job;

  if (bytes == NULL)
    return FALSE;
  type = gt_image_identify ((const guint8 *) bytes->data, size);
  if (type == NULL)
    return gt_fail (call, FORMAT,
                    "this isn't a PNG, JPEG, GIF, TIFF, BMP, PNM, WebP or AVIF image");
  sides = gt_image_measure (type, (const guint8 *) bytes->data, size);
  n_pixels = sides.width * sides.height;
  if (n_pixels == 0)
    return gt_fail (call, FORMAT, "the %s image is truncated or damaged: it states no size", type);
  if (!check_size (call, sides, size)
      || !gt_check_codec_usable (call, FALSE, n_pixels * CODEC_BYTES_PER_PIXEL + size))
    return FALSE;

  job = g_atomic_rc_box_new (Loading);
  *job = (Loading){ g_steal_pointer (&bytes), size, type, NULL };
  if (gt_run_on_worker (call, MAX (n_pixels, size) >= MIN_LONG_SIZE, load, job, clear_loading))
    gt_catalog_add_decoded (call, catalog, job->image);
  g_atomic_rc_box_release_full (job, clear_loading);
  return !call->failed;
}

/* What a worker encodes, and its result. The sink is for the calling thread alone. */
typedef struct
{
  GdkPixbuf *pixbuf;
  const gchar *type;
  GtCall *call;
  gchar *bytes;
  gsize size;
  gsize capacity;
} Encoding;

static void
clear_encoding (gpointer data)
{
  Encoding *job = data;

  g_object_unref (job->pixbuf);
  g_free (job->bytes);
}

static gboolean
grow (Encoding *job, gsize size)
{
  gchar *larger = g_try_realloc (job->bytes, size + size / 2);

  if (larger == NULL)
    return gt_fail (job->call, NO_MEMORY, "there is no memory for the encoded image");
  job->bytes = larger;
  job->capacity = size + size / 2;
  return TRUE;
}

static gboolean
keep_encoded (const gchar *bytes, gsize size, GError **error, gpointer data)
{
  Encoding *job = data;

  if (size == 0)
    return TRUE;
  if (gt_check_not_cancelled (job->call)
      && (job->size + size <= job->capacity || grow (job, job->size + size)))
    {
      memcpy (job->bytes + job->size, bytes, size);
      job->size += size;
      return TRUE;
    }
  /* The call has the real cause, but the encoder needs one too. */
  g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_FAILED, "the write failed");
  return FALSE;
}

static void
encode (GtCall *call, gpointer data)
{
  Encoding *job = data;
  GError *cause = NULL;

  job->call = call;
  if (!gdk_pixbuf_save_to_callback (job->pixbuf, keep_encoded, job, job->type, &cause,
                                    strcmp (job->type, "jpeg") == 0 ? "quality" : NULL, "95", NULL))
    fail_in_pixbuf (call, "encode", job->type, cause);
}

static gboolean
write_image (GtCall *call, GtOutputFile *output, GtEntry *entry, GTensor *tensor)
{
  static const struct
  {
    const gchar *extension;
    const gchar *type;
  } encoders[] = {
    { ".png", "png" },  { ".jpg", "jpeg" },  { ".jpeg", "jpeg" },
    { ".tif", "tiff" }, { ".tiff", "tiff" }, { ".bmp", "bmp" },
  };
  gsize i = G_N_ELEMENTS (encoders) - 1;
  g_autoptr (GdkPixbuf) pixbuf = gt_to_pixbuf (call, tensor);
  gint64 n_pixels = entry->shape[0] * entry->shape[1];
  Encoding *job;

  while (i > 0 && strcmp (output->extension, encoders[i].extension) != 0)
    i--;
  if (pixbuf == NULL)
    return FALSE;
  if (gdk_pixbuf_get_has_alpha (pixbuf) && strcmp (encoders[i].type, "png") != 0)
    return gt_fail (call, SHAPE, "alpha can't be saved as %s; slice it off, or save as .png",
                    output->extension);
  if (!gt_check_codec_usable (call, TRUE, n_pixels * CODEC_BYTES_PER_PIXEL))
    return FALSE;

  job = g_atomic_rc_box_new (Encoding);
  *job = (Encoding){ .pixbuf = g_steal_pointer (&pixbuf), .type = encoders[i].type };
  if (gt_run_on_worker (call, n_pixels >= MIN_LONG_SIZE, encode, job, clear_encoding))
    gt_sink_write (call, output->sink, job->bytes, (gint64) job->size);
  g_atomic_rc_box_release_full (job, clear_encoding);
  return !call->failed;
}

#else

static gboolean
list (GtCall *call, GtSource *source, const GtFileSettings *settings, GtCatalog *catalog)
{
  return gt_check_has_images (call);
}

static gboolean
write_image (GtCall *call, GtOutputFile *output, GtEntry *entry, GTensor *tensor)
{
  return gt_check_has_images (call);
}

#endif

const GtFormat gt_image_format = {
  .id = GTENSOR_FORMAT_IMAGE,
  .name = "image",
  .extensions = ".png .jpg .jpeg .tif .tiff .bmp",
  .sniff = sniff,
  .list = list,
  .check = check,
  .write = write_image,
};
