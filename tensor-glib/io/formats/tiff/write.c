/* Writing TIFF, uncompressed. libtiff goes back to patch what it has written, which a sink can't
 * do, and a copy of the whole file could be as large as memory. So libtiff first lays the file out
 * in an outline, which keeps the header and the directories and only notes where each page's
 * pixels go. The outline is then written in order, with the pixels in its gaps. */

#include "io/formats/elements.h"
#include "io/formats/tiff/handle.h"
#include "io/streams/room.h"
#include "ops/views/views.h"

#include <errno.h>

#define STRIP_SIZE ((gint64) 1 << 16)

/* More than a directory takes, besides its items for each strip and each sample. */
#define DIRECTORY_SIZE 512

/* libtiff reads no more directories than this. */
#define MAX_PAGES 1000000

typedef struct
{
  GtTiffHandle handle;
  /* The file without its pixels. */
  GString *bytes;
  /* Of gint64: where in the file each page's pixels end. */
  GArray *page_ends;
  gint64 page_size;
  gboolean is_in_pixels;
} Outline;

/* Where the file's position is in the outline. libtiff only visits the header and the last
 * pages. */
static gint64
locate (const Outline *self)
{
  gint64 n_before = self->page_ends->len;

  while (n_before > 0
         && g_array_index (self->page_ends, gint64, n_before - 1) > self->handle.position)
    n_before--;
  return self->handle.position - n_before * self->page_size;
}

static tmsize_t
read_bytes (thandle_t data, void *buffer, tmsize_t size)
{
  Outline *self = data;
  gint64 at = locate (self);

  if (at + size > (gint64) self->bytes->len)
    return 0;
  memcpy (buffer, self->bytes->str + at, size);
  self->handle.position += size;
  return size;
}

static tmsize_t
write_bytes (thandle_t data, void *buffer, tmsize_t size)
{
  Outline *self = data;

  if (!self->is_in_pixels)
    {
      gint64 at = locate (self), length = (gint64) self->bytes->len;
      gint64 growth = MAX (at + size - length, 0);

      if (!gt_check_room_for_text (self->handle.call, self->bytes, growth))
        return 0;
      /* libtiff skips bytes to align what it writes, and comes back to others later. */
      memset (g_string_set_size (self->bytes, length + growth)->str + length, 0, growth);
      memcpy (self->bytes->str + at, buffer, size);
    }
  self->handle.position += size;
  self->handle.size = MAX (self->handle.size, self->handle.position);
  return size;
}

static gint64
count_strip_rows (const Outline *self, const gint64 *shape)
{
  return CLAMP (STRIP_SIZE / (self->page_size / shape[1]), 1, shape[1]);
}

/* Up to four channels are grey or RGB, with or without alpha. More have no meaning. */
static gboolean
set_tags (const Outline *self, const GtArray *pages)
{
  TIFF *tiff = self->handle.tiff;
  gint n_samples = (gint) pages->shape[3];
  gboolean is_rgb = n_samples == 3 || n_samples == 4;
  gint n_extras = n_samples - (is_rgb ? 3 : 1);
  g_autoptr (GArray) extras = g_array_new (FALSE, TRUE, sizeof (guint16));

  /* The kind of each extra sample, where 0 is unspecified. */
  g_array_set_size (extras, n_extras);
  if (n_extras == 1)
    g_array_index (extras, guint16, 0) = EXTRASAMPLE_UNASSALPHA;
  return TIFFSetField (tiff, TIFFTAG_IMAGELENGTH, (guint32) pages->shape[1])
         && TIFFSetField (tiff, TIFFTAG_IMAGEWIDTH, (guint32) pages->shape[2])
         && TIFFSetField (tiff, TIFFTAG_SAMPLESPERPIXEL, n_samples)
         && TIFFSetField (tiff, TIFFTAG_BITSPERSAMPLE, 8 * (gint) gt_type_size (pages->type))
         && TIFFSetField (tiff, TIFFTAG_SAMPLEFORMAT,
                          gt_type_is (pages->type, GT_FLOAT)    ? SAMPLEFORMAT_IEEEFP
                          : gt_type_is (pages->type, GT_SIGNED) ? SAMPLEFORMAT_INT
                                                                : SAMPLEFORMAT_UINT)
         && TIFFSetField (tiff, TIFFTAG_PHOTOMETRIC,
                          is_rgb ? PHOTOMETRIC_RGB : PHOTOMETRIC_MINISBLACK)
         && TIFFSetField (tiff, TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG)
         && TIFFSetField (tiff, TIFFTAG_ROWSPERSTRIP,
                          (guint32) count_strip_rows (self, pages->shape))
         && (n_extras == 0 || TIFFSetField (tiff, TIFFTAG_EXTRASAMPLES, n_extras, extras->data));
}

static gboolean
outline_page (Outline *self, const GtArray *pages)
{
  gint64 strip_size = count_strip_rows (self, pages->shape) * (self->page_size / pages->shape[1]);
  /* libtiff hands a raw strip to write_bytes() untouched, so any address stands for its pixels. */
  gchar placeholder = 0;
  guint32 strip = 0;

  errno = 0;
  if (!gt_check_room_for_item (self->handle.call, self->page_ends->len, 2 * pages->shape[3])
      || !set_tags (self, pages))
    return FALSE;
  self->is_in_pixels = TRUE;
  for (gint64 left = self->page_size; left > 0; left -= strip_size)
    if (TIFFWriteRawStrip (self->handle.tiff, strip++, &placeholder, MIN (left, strip_size)) < 0)
      return FALSE;
  self->is_in_pixels = FALSE;
  g_array_append_val (self->page_ends, self->handle.position);
  return TIFFWriteDirectory (self->handle.tiff);
}

/* Whether the file could pass the 4 GiB that the offsets of plain TIFF reach. */
static gboolean
needs_big_tiff (const Outline *self, const gint64 *shape)
{
  gint64 n_strips = shape[1] / count_strip_rows (self, shape) + 1;

  return shape[0] * (self->page_size + DIRECTORY_SIZE + 8 * n_strips + 8 * shape[3]) > G_MAXUINT32;
}

static void
write_outline (GtCall *call, GtSink *sink, const Outline *self, GTensor *pages)
{
  gint64 done = 0;

  gt_sink_reserve (call, sink, self->handle.size);
  for (gint64 i = 0; i < pages->array.shape[0] && !call->failed; i++)
    {
      gint64 gap = g_array_index (self->page_ends, gint64, i) - (i + 1) * self->page_size;
      g_autoptr (GTensor) page = gt_index (call, pages, 0, i);

      /* A handler of the progress signal could close the scope that the view is in. */
      gt_replace (&page, gt_tensor_hold (call, page));
      gt_sink_write (call, sink, self->bytes->str + done, gap - done);
      gt_write_elements (call, sink, page, FALSE);
      done = gap;
    }
  gt_sink_write (call, sink, self->bytes->str + done, (gint64) self->bytes->len - done);
}

gboolean
gt_encode_tiff (GtCall *call, GtSink *sink, GTensor *pages)
{
  const GtArray *array = &pages->array;
  g_autoptr (GString) bytes = g_string_new (NULL);
  g_autoptr (GArray) page_ends = g_array_new (FALSE, FALSE, sizeof (gint64));
  Outline self = { .handle = { .call = call },
                   .bytes = bytes,
                   .page_ends = page_ends,
                   .page_size = gt_product (array->shape + 1, 3) * gt_type_size (array->type) };

  if (array->shape[0] > MAX_PAGES || array->shape[3] > G_MAXUINT16)
    return gt_fail (call, LIMIT, "a TIFF has at most %d pages of %d channels, and not shape %s",
                    MAX_PAGES, G_MAXUINT16, GT_SHAPE (array));
  gt_tiff_open (&self.handle, needs_big_tiff (&self, array->shape) ? "w8" : "w", read_bytes,
                write_bytes, G_MAXINT64);
  for (gint64 i = 0; i < array->shape[0] && !call->failed; i++)
    if (!outline_page (&self, array))
      gt_tiff_fail (&self.handle);
  gt_tiff_close (&self.handle);
  if (!call->failed)
    write_outline (call, sink, &self, pages);
  return !call->failed;
}
