/* Undoes gzip or raw deflate with GIO's decompressor. A gzip file may be several members, one
 * after another. */

#include "io/streams/inflater.h"

/* Listing an archive inflates only the start of each member, so the first reads are small. */
#define FIRST_INPUT_SIZE 512
#define MAX_INPUT_SIZE 65536

typedef struct
{
  GtSource *input;
  GConverter *converter;
  /* Offsets in the input: of the first byte that the converter hasn't taken, and of the end. */
  gint64 position;
  gint64 end;
  gboolean is_gzip;
  gboolean is_after_member;
  gboolean is_finished;

  gint64 next_input_size;
  const guint8 *waiting;
  gsize n_waiting;
  guint8 buffer[];
} Inflater;

gboolean
gt_is_gzip (const guint8 *head, gsize size)
{
  return size >= 3 && memcmp (head, "\x1f\x8b\x08", 3) == 0;
}

static void
free_inflater (gpointer self)
{
  g_object_unref (((Inflater *) self)->converter);
  g_free (self);
}

/* Reads up to @most compressed bytes from the current position, in place of any that wait. */
static gboolean
refill (GtCall *call, Inflater *self, gint64 most)
{
  gint64 size = gt_source_peek (call, self->input, self->position, self->buffer,
                                MIN (most, self->end - self->position));

  self->waiting = self->buffer;
  self->n_waiting = MAX (size, 0);
  return size >= 0;
}

/* A gzip file may be several joined together, and may be padded with zeros. */
static gboolean
begin_next_member (GtCall *call, Inflater *self)
{
  if (!refill (call, self, 3))
    return FALSE;
  if (gt_is_gzip (self->waiting, self->n_waiting))
    {
      g_converter_reset (self->converter);
      self->is_after_member = FALSE;
      self->next_input_size = FIRST_INPUT_SIZE;
      return TRUE;
    }
  if (self->n_waiting > 0 && self->waiting[0] != 0 && !gt_source_is_stream (self->input))
    return gt_fail (call, FORMAT,
                    "something else follows the compressed data, at byte %" G_GINT64_FORMAT,
                    self->position);
  self->is_finished = TRUE;
  return FALSE;
}

static gint64
pull_inflated (GtCall *call, gpointer data, gpointer buffer, gint64 size)
{
  Inflater *self = data;
  gsize n_written = 0;

  while (n_written == 0 && !self->is_finished && gt_check_not_cancelled (call))
    {
      g_autoptr (GError) error = NULL;
      GConverterResult result;
      gsize n_read;

      /* Whatever may fail comes before any output, so that the read can be tried again. */
      if ((self->is_after_member && !begin_next_member (call, self))
          || (self->n_waiting == 0 && !refill (call, self, self->next_input_size)))
        break;
      self->next_input_size = MIN (2 * self->next_input_size, MAX_INPUT_SIZE);

      result = g_converter_convert (self->converter, self->waiting, self->n_waiting, buffer, size,
                                    G_CONVERTER_NO_FLAGS, &n_read, &n_written, &error);
      if (result == G_CONVERTER_ERROR)
        {
          gt_report (call, GTENSOR_ERROR_FORMAT, "the compressed data is %s",
                     g_error_matches (error, G_IO_ERROR, G_IO_ERROR_PARTIAL_INPUT) ? "truncated"
                                                                                   : "damaged");
          break;
        }
      self->waiting += n_read;
      self->n_waiting -= n_read;
      self->position += (gint64) n_read;
      self->is_after_member = result == G_CONVERTER_FINISHED;
      self->is_finished = self->is_after_member && !self->is_gzip;
    }
  return call->failed ? -1 : (gint64) n_written;
}

GtSource *
gt_source_inflate (GtSource *input, gint64 offset, gint64 size, GZlibCompressorFormat format)
{
  Inflater *self = g_malloc (sizeof *self + MAX_INPUT_SIZE);

  *self = (Inflater){
    .input = input,
    .converter = G_CONVERTER (g_zlib_decompressor_new (format)),
    .position = offset,
    .end = size < 0 ? G_MAXINT64 : offset + size,
    .is_gzip = format == G_ZLIB_COMPRESSOR_FORMAT_GZIP,
    .next_input_size = FIRST_INPUT_SIZE,
  };
  return gt_source_from_func (pull_inflated, self, free_inflater);
}
