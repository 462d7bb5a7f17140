/* The images that GdkPixbuf decodes and encodes: all but PNG and TIFF. Several of its codecs do all
 * their work in one call, so a large image goes to a worker thread. */

#include "io/exchange/pixbuf.h"
#include "io/formats/image/codecs.h"
#include "io/streams/gio-streams.h"
#include "ops/data/copy.h"
#include "ops/views/views.h"
#include "runtime/headroom.h"
#include "runtime/worker.h"

#include <dlfcn.h>
#include <unistd.h>

#define BLOCK_SIZE 65536

/* Some codecs abort when memory runs out. They hold up to about two images of four channels. */
#define CODEC_BYTES_PER_PIXEL 8

/* Address space for glycin's threads: about nine, to each of which glibc gives a heap of 64 MiB.
 * Later uses find those heaps in place, and seldom need one more. */
#define FIRST_USE_SIZE ((gsize) 640 << 20)
#define LATER_USE_SIZE ((gsize) 80 << 20)

/* To be called just before GdkPixbuf decodes or encodes, with the @size bytes that its codec needs.
 *
 * Newer builds of GdkPixbuf hand every image to glycin, which starts threads and keeps them. glycin
 * aborts or hangs if it can't start one, and hangs in a forked child, which lacks them. */
static gboolean
check_codec_usable (GtCall *call, gboolean encodes, gsize size)
{
  static gint first_process;
  /* EncodeJob starts only some of the threads. */
  static gint has_started[2];

  if (dlsym (RTLD_DEFAULT, "gly_loader_new") == NULL)
    return gt_check_headroom (call, size);
  size += g_atomic_int_get (&has_started[encodes]) ? LATER_USE_SIZE : FIRST_USE_SIZE;
  if (!gt_check_headroom (call, size))
    return FALSE;
  g_atomic_int_set (&has_started[encodes], TRUE);
  g_atomic_int_compare_and_exchange (&first_process, 0, getpid ());
  return g_atomic_int_get (&first_process) == getpid ()
         || gt_fail (call, NOT_SUPPORTED,
                     "this system's GdkPixbuf hangs in a process that was forked after using it; "
                     "fork before the first image, or spawn the process");
}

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
} LoaderState;

/* The header has been checked, but a damaged one may mean something else to the decoder. */
static void
check_decoded_size (GdkPixbufLoader *loader, gint width, gint height, gpointer data)
{
  const LoaderState *state = data;

  /* All decoders but glycin's take this as a sign to stop. */
  if (!check_size (state->call, width, height, state->file_size))
    gdk_pixbuf_loader_set_size (loader, 0, 0);
}

static void
count_rows (GdkPixbufLoader *loader, gint x, gint y, gint width, gint height, gpointer data)
{
  LoaderState *state = data;

  state->n_rows = MAX (state->n_rows, y + height);
}

static GdkPixbuf *
decode (GtCall *call, const gchar *type, const guint8 *bytes, gint64 size)
{
  LoaderState state = { call, size, 0 };
  GError *cause = NULL;
  g_autoptr (GdkPixbufLoader) loader = gdk_pixbuf_loader_new_with_type (type, &cause);
  gboolean is_sound = loader != NULL;
  GdkPixbuf *pixbuf = NULL;

  if (loader != NULL)
    {
      g_signal_connect (loader, "size-prepared", G_CALLBACK (check_decoded_size), &state);
      g_signal_connect (loader, "area-updated", G_CALLBACK (count_rows), &state);
      for (gint64 at = 0; at < size && is_sound && gt_check_not_cancelled (call); at += BLOCK_SIZE)
        is_sound =
            gdk_pixbuf_loader_write (loader, bytes + at, MIN (size - at, BLOCK_SIZE), &cause);
      is_sound &= gdk_pixbuf_loader_close (loader, cause == NULL ? &cause : NULL);
      pixbuf = gdk_pixbuf_loader_get_pixbuf (loader);
    }
  /* libavif's loader decodes all or nothing, and reports no rows. */
  if (!is_sound || call->failed || pixbuf == NULL
      || (state.n_rows < gdk_pixbuf_get_height (pixbuf) && strcmp (type, "avif") != 0)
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
make_palette_identity (const GtImageFile *file)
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
} DecodeJob;

static void
clear_decode_job (gpointer data)
{
  DecodeJob *job = data;

  gt_storage_unref (job->file.bytes);
  g_clear_object (&job->image);
}

static void
load (GtCall *call, gpointer data)
{
  DecodeJob *job = data;
  const GtImageFile *file = &job->file;
  gboolean gives_indices = file->wants_indices && file->header.n_colours > 0;
  g_autoptr (GdkPixbuf) pixbuf = NULL;

  if (gives_indices)
    make_palette_identity (file);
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
  DecodeJob *job;

  if (n_pixels == 0)
    return gt_fail_null (call, FORMAT, "the %s image is truncated or damaged: it states no size",
                         file->type);
  if (!check_size (call, file->header.width, file->header.height, file->size)
      || !check_codec_usable (call, FALSE, n_pixels * CODEC_BYTES_PER_PIXEL + file->size))
    return NULL;

  job = g_atomic_rc_box_new (DecodeJob);
  *job = (DecodeJob){ *file, NULL };
  gt_storage_ref (file->bytes);
  if (gt_run_on_worker (call, MAX (n_pixels, file->size) >= GT_MIN_LONG_IMAGE_SIZE, load, job,
                        clear_decode_job))
    image = g_object_ref (job->image);
  g_atomic_rc_box_release_full (job, clear_decode_job);
  return image;
}

/* What a worker encodes, and its result. The sink is for the calling thread alone. */
typedef struct
{
  GdkPixbuf *pixbuf;
  const gchar *type;
  GMemoryOutputStream *encoded;
} EncodeJob;

static void
clear_encode_job (gpointer data)
{
  EncodeJob *job = data;

  g_object_unref (job->pixbuf);
  g_object_unref (job->encoded);
}

static void
encode (GtCall *call, gpointer data)
{
  EncodeJob *job = data;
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
  EncodeJob *job;

  if (pixbuf == NULL || !check_codec_usable (call, TRUE, n_pixels * CODEC_BYTES_PER_PIXEL))
    return FALSE;

  job = g_atomic_rc_box_new (EncodeJob);
  /* The resizable stream that GIO offers aborts when memory runs out. */
  *job = (EncodeJob){ g_steal_pointer (&pixbuf), type,
                      (GMemoryOutputStream *) g_memory_output_stream_new (NULL, 0, g_try_realloc,
                                                                          g_free) };
  if (gt_run_on_worker (call, n_pixels >= GT_MIN_LONG_IMAGE_SIZE, encode, job, clear_encode_job))
    gt_sink_write (call, sink, g_memory_output_stream_get_data (job->encoded),
                   (gint64) g_memory_output_stream_get_data_size (job->encoded));
  g_atomic_rc_box_release_full (job, clear_encode_job);
  return !call->failed;
}
