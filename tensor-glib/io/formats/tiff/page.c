/* libtiff decompresses a page's strips or tiles, here called blocks, and puts their samples in the
 * machine's byte order. This file unpacks those samples and moves them to their places. */

#include "io/formats/tiff/page.h"
#include "backends/cpu/storage.h"

#include <errno.h>

static guint16
get_short (TIFF *tiff, guint32 tag, guint16 otherwise)
{
  guint16 value;

  return TIFFGetField (tiff, tag, &value) ? value : otherwise;
}

static guint32
get_long (TIFF *tiff, guint32 tag, guint32 otherwise)
{
  guint32 value;

  return TIFFGetField (tiff, tag, &value) ? value : otherwise;
}

/* The narrowest element type that holds the samples, or GT_N_TYPES. */
static GtType
choose_type (guint16 format, guint16 n_bits)
{
  gboolean is_unsigned = format == SAMPLEFORMAT_UINT || format == SAMPLEFORMAT_VOID;
  gint kinds = is_unsigned                     ? GT_UNSIGNED
               : format == SAMPLEFORMAT_INT    ? GT_SIGNED
               : format == SAMPLEFORMAT_IEEEFP ? GT_FLOAT
                                               : 0;
  GtType type = 0;

  if (is_unsigned && n_bits > 0 && n_bits < 16)
    return n_bits <= 8 ? GT_U8 : GT_U16;
  while (type < GT_N_TYPES
         && (!gt_type_is (type, kinds) || 8 * gt_type_size (type) != n_bits || type == GT_BF16))
    type++;
  return type;
}

/* Whether the samples are a colour and perhaps its alpha, and nothing else. */
static gboolean
has_only (TIFF *tiff, const GtTiffPage *page, gint n_colours)
{
  const guint16 *kinds;
  guint16 n_extras;

  return page->n_samples == n_colours
         || (page->n_samples == n_colours + 1
             && TIFFGetField (tiff, TIFFTAG_EXTRASAMPLES, &n_extras, &kinds) && n_extras == 1
             && kinds[0] != EXTRASAMPLE_UNSPECIFIED);
}

static gboolean
is_subsampled (TIFF *tiff)
{
  guint16 across, down;

  return TIFFGetFieldDefaulted (tiff, TIFFTAG_YCBCRSUBSAMPLING, &across, &down)
         && across * down != 1;
}

static gboolean
needs_conversion (TIFF *tiff, const GtTiffPage *page)
{
  if (page->shape.type != GT_U8 || page->n_bits != 8)
    return FALSE;
  if (page->photometric == PHOTOMETRIC_SEPARATED)
    return page->n_samples == 4 && get_short (tiff, TIFFTAG_INKSET, INKSET_CMYK) == INKSET_CMYK;
  return page->n_samples == 3
         && (page->photometric == PHOTOMETRIC_YCBCR || page->photometric == PHOTOMETRIC_CIELAB);
}

/* A palette's values have 16 bits. Most are 8 bits that were repeated or shifted to fill them, and
 * some programs write just 8, which libtiff too tells by their size. Gives the bits that count, and
 * in @shift how many lie below those. */
static gint
measure_palette (TIFF *tiff, gint n_bits, gint *shift)
{
  gboolean is_short = TRUE, is_widened = TRUE;
  const guint16 *palette[3];

  if (TIFFGetField (tiff, TIFFTAG_COLORMAP, &palette[0], &palette[1], &palette[2]))
    for (gint i = 0; i < 3 << n_bits; i++)
      {
        guint16 value = palette[i % 3][i / 3];

        is_short &= value <= 255;
        is_widened &= value % 256 == 0 || value % 257 == 0;
      }
  *shift = is_widened && !is_short ? 8 : 0;
  return is_short || is_widened ? 8 : 16;
}

/* Samples of up to 8 bits are a picture, and become 8-bit colours. Others are left as they are. */
static void
choose_mapping (TIFF *tiff, GtTiffPage *page, gboolean wants_indices, gboolean is_alone)
{
  gboolean is_picture = page->shape.type == GT_U8;
  gboolean is_grey =
      (page->photometric == PHOTOMETRIC_MINISBLACK || page->photometric == PHOTOMETRIC_MINISWHITE)
      && is_picture && has_only (tiff, page, 1);
  gboolean has_palette = page->photometric == PHOTOMETRIC_PALETTE
                         && (is_picture || (page->shape.type == GT_U16 && page->n_samples == 1));

  if ((is_grey || has_palette) && !wants_indices)
    {
      page->mapping = GT_TIFF_LOOKED_UP;
      page->shape.type =
          has_palette && measure_palette (tiff, page->n_bits, &(gint){ 0 }) == 16 ? GT_U16 : GT_U8;
      page->shape.n_channels += has_palette || is_alone ? 2 : 0;
    }
  else if (needs_conversion (tiff, page))
    {
      page->mapping = GT_TIFF_CONVERTED;
      page->shape.n_channels = 3;
    }
  else if (page->photometric == PHOTOMETRIC_RGB && page->n_bits < 8)
    page->mapping = GT_TIFF_SCALED;
}

gboolean
gt_tiff_describe_page (GtTiffHandle *handle,
                       gboolean wants_indices,
                       gboolean is_alone,
                       GtTiffPage *page)
{
  TIFF *tiff = handle->tiff;
  guint16 format = get_short (tiff, TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_UINT);
  guint16 compression = get_short (tiff, TIFFTAG_COMPRESSION, COMPRESSION_NONE);

  *page = (GtTiffPage){
    .orientation = get_short (tiff, TIFFTAG_ORIENTATION, ORIENTATION_TOPLEFT),
    .photometric = get_short (tiff, TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK),
    .n_bits = get_short (tiff, TIFFTAG_BITSPERSAMPLE, 1),
    .n_samples = get_short (tiff, TIFFTAG_SAMPLESPERPIXEL, 1),
  };
  page->shape = (GtImageShape){ 1, get_long (tiff, TIFFTAG_IMAGELENGTH, 0),
                                get_long (tiff, TIFFTAG_IMAGEWIDTH, 0), page->n_samples,
                                choose_type (format, page->n_bits) };

  if (page->shape.height == 0 || page->shape.width == 0 || page->n_samples == 0)
    return gt_fail (handle->call, FORMAT, "the tiff image is damaged: it states no size");
  if (page->shape.type == GT_N_TYPES)
    return gt_fail (handle->call, TYPE,
                    "no element type matches TIFF samples of %u bits in sample format %u",
                    page->n_bits, format);
  if (!TIFFIsCODECConfigured (compression))
    return gt_fail (handle->call, NOT_SUPPORTED, "this libtiff lacks the image's compression, %u",
                    compression);
  if (get_long (tiff, TIFFTAG_IMAGEDEPTH, 1) != 1)
    return gt_fail (handle->call, NOT_SUPPORTED,
                    "the TIFF has a volume in one page; save each slice as a page");

  choose_mapping (tiff, page, wants_indices, is_alone);
  if (page->photometric == PHOTOMETRIC_LOGL || page->photometric == PHOTOMETRIC_LOGLUV
      || (page->photometric == PHOTOMETRIC_YCBCR && page->mapping != GT_TIFF_CONVERTED
          && is_subsampled (tiff)))
    return gt_fail (handle->call, NOT_SUPPORTED,
                    "TIFF samples of %u bits can't be read from photometric interpretation %u",
                    page->n_bits, page->photometric);
  return TRUE;
}

gboolean
gt_tiff_check_tiles (GtTiffHandle *handle, const GtTiffPage *page, gint64 n_pages)
{
  GtImageShape tiles = page->shape;

  if (!TIFFIsTiled (handle->tiff))
    return TRUE;
  tiles.height = get_long (handle->tiff, TIFFTAG_TILELENGTH, 0);
  tiles.width = get_long (handle->tiff, TIFFTAG_TILEWIDTH, 0);
  if (tiles.height == 0 || tiles.width == 0)
    return gt_fail (handle->call, FORMAT, "the tiff image is damaged: its tiles have no size");
  /* libtiff has made sure that a page's tiles can be counted in 32 bits. */
  tiles.n_pages = n_pages * ((page->shape.height - 1) / tiles.height + 1)
                  * ((page->shape.width - 1) / tiles.width + 1);
  return gt_check_image_size (handle->call, tiles, handle->size);
}

/* What the blocks of one page have in common. */
typedef struct
{
  const GtTiffPage *page;
  guint8 *pixels;
  gint64 height;
  gint64 width;
  gint64 row_size;
  /* All of a pixel's samples, or one if each has a plane of its own. */
  gint n_samples;
  /* For GT_TIFF_LOOKED_UP: this many channels for each value of the first sample. */
  guint16 *table;
  gint n_colours;
} Blocks;

/* Stretches a sample of up to 8 bits to the range of the page's type. */
static guint16
scale (const GtTiffPage *page, guint value)
{
  guint most = MAX ((1U << page->n_bits) - 1, 1);

  return (guint16) ((value * (page->shape.type == GT_U8 ? G_MAXUINT8 : G_MAXUINT16) + most / 2)
                    / most);
}

static gboolean
fill_table (GtTiffHandle *handle, Blocks *self)
{
  gint n_values = 1 << self->page->n_bits, shift = 0;
  const guint16 *palette[3];

  if (self->page->photometric != PHOTOMETRIC_PALETTE)
    {
      guint8 inversion = self->page->photometric == PHOTOMETRIC_MINISWHITE ? 255 : 0;

      for (gint i = 0; i < n_values * self->n_colours; i++)
        self->table[i] = scale (self->page, i / self->n_colours) ^ inversion;
      return TRUE;
    }
  if (!TIFFGetField (handle->tiff, TIFFTAG_COLORMAP, &palette[0], &palette[1], &palette[2]))
    return gt_fail (handle->call, FORMAT, "the tiff image is damaged: it lacks its palette");
  measure_palette (handle->tiff, self->page->n_bits, &shift);
  for (gint i = 0; i < 3 * n_values; i++)
    self->table[i] = palette[i % 3][i / 3] >> shift;
  return TRUE;
}

/* Samples of up to 16 bits. Those that don't fill whole bytes are packed from the highest bit. */
static guint16
unpack (const guint8 *row, gint64 index, gint n_bits)
{
  gint64 start = index * n_bits, end = start + n_bits;
  guint32 bits = 0;
  guint16 whole;

  if (n_bits == 16)
    return *(guint16 *) memcpy (&whole, row + 2 * index, sizeof whole);
  for (gint64 at = start / 8; at * 8 < end; at++)
    bits = bits << 8 | row[at];
  return (guint16) (bits >> (-end & 7) & ((1U << n_bits) - 1));
}

static inline void
store_channel (const GtTiffPage *page, guint8 *pixel, gint channel, guint16 value)
{
  if (page->shape.type == GT_U8)
    pixel[channel] = (guint8) value;
  else
    memcpy (pixel + channel * sizeof value, &value, sizeof value);
}

/* Stores @value, which is sample number @sample of the pixel at @pixel. */
static inline void
store_sample (const Blocks *self, guint8 *pixel, gint sample, guint16 value)
{
  const GtTiffPage *page = self->page;

  if (page->mapping == GT_TIFF_LOOKED_UP && sample == 0)
    for (gint i = 0; i < self->n_colours; i++)
      store_channel (page, pixel, i, self->table[value * self->n_colours + i]);
  else if (page->mapping != GT_TIFF_AS_STORED)
    store_channel (page, pixel, sample + self->n_colours - 1, scale (page, value));
  else
    store_channel (page, pixel, sample, value);
}

/* Stores the first @n_pixels of a block's @row. Their first sample is number @plane of a pixel. */
static void
store_row (const Blocks *self, guint8 *to, const guint8 *row, gint64 n_pixels, gint plane)
{
  const GtTiffPage *page = self->page;
  gint64 sample_size = gt_type_size (page->shape.type);
  gint64 pixel_size = page->shape.n_channels * sample_size;

  if (page->mapping != GT_TIFF_AS_STORED || page->n_bits % 8 != 0)
    for (gint64 x = 0; x < n_pixels; x++)
      for (gint i = 0; i < self->n_samples; i++)
        store_sample (self, to + x * pixel_size, plane + i,
                      unpack (row, x * self->n_samples + i, page->n_bits));
  else if (self->n_samples == page->n_samples)
    memcpy (to, row, n_pixels * pixel_size);
  else
    for (gint64 x = 0; x < n_pixels; x++)
      memcpy (to + x * pixel_size + plane * sample_size, row + x * sample_size, sample_size);
}

/* Decodes the @size bytes that start the block at @x and @y. */
static gboolean
decode_block (GtTiffHandle *handle, guint32 x, guint32 y, guint16 plane, void *buffer, gint64 size)
{
  TIFF *tiff = handle->tiff;
  gboolean is_tiled = TIFFIsTiled (tiff);
  guint32 index =
      is_tiled ? TIFFComputeTile (tiff, x, y, 0, plane) : TIFFComputeStrip (tiff, y, plane);
  gboolean is_raw = get_short (tiff, TIFFTAG_COMPRESSION, COMPRESSION_NONE) == COMPRESSION_NONE;

  /* libtiff reads an uncompressed block without a look at its length. */
  if (TIFFGetStrileOffset (tiff, index) == 0
      || TIFFGetStrileByteCount (tiff, index) < (is_raw ? (guint64) size : 1))
    return gt_fail (handle->call, FORMAT, "the tiff image lacks data for its %s %u",
                    is_tiled ? "tile" : "strip", index);
  errno = 0;
  return ((is_tiled ? TIFFReadEncodedTile : TIFFReadEncodedStrip) (tiff, index, buffer, size)
              == size
          && handle->complaint.text[0] == '\0')
         || gt_tiff_fail (handle);
}

static void
read_plane (GtTiffHandle *handle, const Blocks *self, guint16 plane, guint8 *buffer)
{
  const GtImageShape *shape = &self->page->shape;
  gint64 pixel_size = shape->n_channels * gt_type_size (shape->type);

  for (gint64 y = 0; y < shape->height; y += self->height)
    for (gint64 x = 0; x < shape->width; x += self->width)
      {
        gint64 n_rows = MIN (self->height, shape->height - y);
        /* A tile at the edge is padded, while the last strip is only as long as it needs to be. */
        gint64 size = (TIFFIsTiled (handle->tiff) ? self->height : n_rows) * self->row_size;

        if (!gt_check_not_cancelled (handle->call)
            || !decode_block (handle, (guint32) x, (guint32) y, plane, buffer, size))
          return;
        for (gint64 row = 0; row < n_rows && gt_check_not_cancelled (handle->call); row++)
          store_row (self, self->pixels + ((y + row) * shape->width + x) * pixel_size,
                     buffer + row * self->row_size, MIN (self->width, shape->width - x), plane);
      }
}

static gboolean
read_blocks (GtTiffHandle *handle, Blocks *self)
{
  const GtTiffPage *page = self->page;
  g_autoptr (GtStorage) buffer = NULL;
  g_autoptr (GtStorage) table = NULL;

  self->n_colours = (gint) page->shape.n_channels - page->n_samples + 1;
  if (page->mapping == GT_TIFF_LOOKED_UP)
    {
      table = gt_cpu_allocate (
          handle->call, (gint64) sizeof *self->table * self->n_colours << page->n_bits, FALSE);
      if (table == NULL)
        return FALSE;
      self->table = (guint16 *) table->data;
      if (!fill_table (handle, self))
        return FALSE;
    }
  buffer = gt_cpu_allocate (handle->call, self->height * self->row_size, TRUE);
  for (gint plane = 0; plane < page->n_samples && !handle->call->failed; plane += self->n_samples)
    read_plane (handle, self, (guint16) plane, (guint8 *) buffer->data);
  return !handle->call->failed;
}

static gboolean
convert_to_rgb (GtTiffHandle *handle, const GtTiffPage *page, guint8 *pixels)
{
  gint64 n_pixels = page->shape.height * page->shape.width;
  g_autoptr (GtStorage) storage = gt_cpu_allocate (handle->call, 4 * n_pixels, TRUE);
  /* libtiff's interface fixes this length. */
  gchar reason[1024];
  TIFFRGBAImage image;
  gboolean is_read;
  guint32 *rgba;

  if (storage == NULL)
    return FALSE;
  rgba = (guint32 *) storage->data;
  errno = 0;
  if (!TIFFRGBAImageBegin (&image, handle->tiff, TRUE, reason))
    return errno == ENOMEM ? gt_fail (handle->call, NO_MEMORY, "there is no memory for libtiff")
                           : gt_fail (handle->call, NOT_SUPPORTED,
                                      "libtiff can't convert the image to RGB: %s", reason);
  /* libtiff could flip the image but not transpose it, so all turning is left to the caller. */
  image.req_orientation = image.orientation;
  is_read = TIFFRGBAImageGet (&image, rgba, image.width, image.height);
  TIFFRGBAImageEnd (&image);
  if (!is_read || handle->complaint.text[0] != '\0')
    return gt_tiff_fail (handle);

  for (gint64 i = 0; i < n_pixels; i++)
    {
      pixels[3 * i] = TIFFGetR (rgba[i]);
      pixels[3 * i + 1] = TIFFGetG (rgba[i]);
      pixels[3 * i + 2] = TIFFGetB (rgba[i]);
    }
  return !handle->call->failed;
}

gboolean
gt_tiff_read_page (GtTiffHandle *handle, const GtTiffPage *page, guint8 *pixels)
{
  TIFF *tiff = handle->tiff;
  gboolean is_planar = get_short (tiff, TIFFTAG_PLANARCONFIG, 0) == PLANARCONFIG_SEPARATE;
  Blocks blocks = { page, pixels, page->shape.height, page->shape.width,
                    .n_samples = is_planar ? 1 : page->n_samples };

  if (TIFFIsTiled (tiff))
    {
      blocks.height = get_long (tiff, TIFFTAG_TILELENGTH, 0);
      blocks.width = get_long (tiff, TIFFTAG_TILEWIDTH, 0);
    }
  else
    blocks.height = MIN (blocks.height, get_long (tiff, TIFFTAG_ROWSPERSTRIP, G_MAXUINT32));
  if (blocks.height == 0)
    return gt_fail (handle->call, FORMAT, "the tiff image is damaged: its strips have no size");
  blocks.row_size = (blocks.width * blocks.n_samples * page->n_bits + 7) / 8;
  handle->complaint.text[0] = '\0';
  return page->mapping == GT_TIFF_CONVERTED ? convert_to_rgb (handle, page, pixels)
                                            : read_blocks (handle, &blocks);
}
