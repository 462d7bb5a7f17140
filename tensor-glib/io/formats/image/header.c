/* Finds an image's format, size, depth and number of frames without decoding it.
 *
 * The decoders can't be asked. Where GdkPixbuf uses glycin, neither gdk_pixbuf_get_file_info()
 * nor asking a loader for a size of 0 stops it from decoding. GdkPixbuf doesn't say when it cuts
 * samples to 8 bits, and both it and libpng may give the first frame of an animation as the
 * whole image. */

#include "io/formats/image/header.h"

#include "io/formats/bytes.h"

#define HAS_AT(offset, literal)                                                                    \
  (size >= (offset) + sizeof (literal) - 1                                                         \
   && memcmp (head + (offset), literal, sizeof (literal) - 1) == 0)

/* P5 alone could be the name of a column, but that wouldn't be followed by a width and a height. */
static gboolean
is_pnm (const guint8 *head, gsize size)
{
  gsize i = 3;

  if (size < 4 || head[0] != 'P' || head[1] < '1' || head[1] > '6' || !g_ascii_isspace (head[2]))
    return FALSE;
  while (i < size && g_ascii_isdigit (head[i]))
    i++;
  return i < size && head[i] == (i > 3 ? ' ' : '#');
}

/* GdkPixbuf's own detection would be missing from a build without it, and takes some text for an
 * image. */
const gchar *
gt_image_identify (const guint8 *head, gsize size)
{
  if (HAS_AT (0, "\x89PNG\r\n\x1a\n"))
    return "png";
  if (HAS_AT (0, "\xff\xd8\xff"))
    return "jpeg";
  if (HAS_AT (0, "GIF87a") || HAS_AT (0, "GIF89a"))
    return "gif";
  if (HAS_AT (0, "II*\0") || HAS_AT (0, "MM\0*") || HAS_AT (0, "II+\0\x08\0")
      || HAS_AT (0, "MM\0+\0\x08"))
    return "tiff";
  if (HAS_AT (0, "BM") && HAS_AT (15, "\0\0\0"))
    return "bmp";
  if (HAS_AT (0, "RIFF") && HAS_AT (8, "WEBP"))
    return "webp";
  if (HAS_AT (4, "ftypavif") || HAS_AT (4, "ftypavis"))
    return "avif";
  return is_pnm (head, size) ? "pnm" : NULL;
}

typedef struct
{
  const guint8 *bytes;
  gint64 size;
  gboolean is_big_endian;
  GtImageHeader found;
} Header;

/* An unsigned field of up to four bytes. One that lies past the end reads as 0. */
static gint64
field (const Header *self, gint64 offset, gint size)
{
  gint64 value = 0;

  for (gint i = 0; i < size && offset + size <= self->size; i++)
    value = value << 8 | self->bytes[offset + (self->is_big_endian ? i : size - 1 - i)];
  return value;
}

static gboolean
has_tag (const Header *self, gint64 offset, const gchar *tag)
{
  return offset + 4 <= self->size && memcmp (self->bytes + offset, tag, 4) == 0;
}

static void
note_size (Header *self, gint64 width, gint64 height)
{
  width = MIN (width, G_MAXINT32);
  height = MIN (height, G_MAXINT32);
  if (width * height > self->found.width * self->found.height)
    {
      self->found.width = width;
      self->found.height = height;
    }
}

static void
note_depth (Header *self, gint64 n_bits)
{
  self->found.n_bits = (gint) MAX (self->found.n_bits, n_bits);
}

static void
note_palette (Header *self, gint64 offset, gint64 n_colours, gint colour_size)
{
  self->found.palette_offset = offset;
  self->found.n_colours = CLAMP ((self->size - offset) / colour_size, 0, MAX (n_colours, 0));
  self->found.colour_size = colour_size;
}

/* EXIF data, and a JPEG's index of its pictures, are laid out as a TIFF file is. Gives a reader of
 * the @size bytes at @start, and in @entry the entry of their first directory that has @tag, or 0.
 * An entry is a tag, a type, a count and four bytes. */
static Header
find_entry (const Header *self, gint64 start, gint64 size, gint64 tag, gint64 *entry)
{
  Header inner = { .bytes = self->bytes + MIN (start, self->size),
                   .size = MIN (size, self->size - start),
                   .is_big_endian = field (self, start, 1) == 'M' };
  gint64 directory = field (&inner, 4, 4);
  gint64 end = MIN (directory + 2 + 12 * field (&inner, directory, 2), inner.size);

  for (*entry = directory + 2; *entry < end; *entry += 12)
    if (field (&inner, *entry, 2) == tag)
      return inner;
  *entry = 0;
  return inner;
}

/* A chunk is its length, its tag, its data and a checksum. Later frames are in fdAT chunks. */
static void
read_png (Header *self)
{
  const gint64 orientation_tag = 0x112;

  self->is_big_endian = TRUE;
  for (gint64 at = 8; at < self->size && !has_tag (self, at + 4, "IEND");
       at += 12 + field (self, at, 4))
    if (has_tag (self, at + 4, "fdAT"))
      self->found.has_several_frames = TRUE;
    else if (has_tag (self, at + 4, "eXIf"))
      {
        gint64 entry;
        Header exif = find_entry (self, at + 8, field (self, at, 4), orientation_tag, &entry);

        self->found.orientation = entry > 0 ? (gint) field (&exif, entry + 8, 2) : 0;
      }
}

/* Cameras append previews and gain maps to a photograph. The views of a stereo pair or a panorama
 * are told from those by their class. */
static void
read_jpeg_index (Header *self, gint64 start, gint64 size)
{
  const gint64 list_tag = 0xb002, item_size = 16, frame_class = 2;
  gint64 entry;
  Header index = find_entry (self, start, size, list_tag, &entry);
  gint64 list = field (&index, entry + 8, 4);
  gint64 end = entry > 0 ? MIN (list + field (&index, entry + 4, 4), index.size) : 0;

  for (gint64 at = list + item_size; at < end; at += item_size)
    if ((field (&index, at, 4) >> 16 & 0xff) == frame_class)
      self->found.has_several_frames = TRUE;
}

/* Reads each start of a frame that comes before the first scan. Decoders pass over stray bytes. */
static void
read_jpeg (Header *self)
{
  const gint64 start_of_scan = 0xda;

  self->is_big_endian = TRUE;
  for (gint64 at = 2; at + 1 < self->size;)
    {
      gint64 marker = self->bytes[at] == 0xff ? self->bytes[at + 1] : 0;
      gboolean has_length = marker > 1 && marker < 0xff && (marker < 0xd0 || marker > 0xd9);

      if (marker == start_of_scan)
        return;
      /* Three of these sixteen are tables, or are reserved. */
      if ((marker & 0xf0) == 0xc0 && marker != 0xc4 && marker != 0xc8 && marker != 0xcc)
        {
          note_size (self, field (self, at + 7, 2), field (self, at + 5, 2));
          note_depth (self, field (self, at + 4, 1));
        }
      if (marker == 0xe2 && has_tag (self, at + 4, "MPF"))
        read_jpeg_index (self, at + 8, field (self, at + 2, 2) - 6);
      at += has_length ? 2 + field (self, at + 2, 2) : 1;
    }
}

/* Gives where the palette at @at ends. The @flags before it say whether there is one. */
static gint64
read_gif_palette (Header *self, gint64 at, gint64 flags)
{
  if ((flags & 0x80) == 0)
    return at;
  note_palette (self, at, 2 << (flags & 7), 3);
  return at + (6 << (flags & 7));
}

/* Gives where the blocks at @at end. Each starts with its length, and the last has one of 0. */
static gint64
skip_gif_blocks (const Header *self, gint64 at)
{
  while (field (self, at, 1) > 0)
    at += 1 + field (self, at, 1);
  return at + 1;
}

/* The screen, and the first frame, which may claim more and have a palette of its own. */
static void
read_gif (Header *self)
{
  const gint64 control_label = 0xf9;
  gint64 at = read_gif_palette (self, 13, field (self, 10, 1));
  gint n_frames = 0;

  note_size (self, field (self, 6, 2), field (self, 8, 2));
  while (at < self->size && self->bytes[at] != ';' && n_frames < 2)
    if (self->bytes[at] == '!')
      {
        if (field (self, at + 1, 1) == control_label && at + 3 < self->size && n_frames == 0)
          self->found.transparency_offset = at + 3;
        at = skip_gif_blocks (self, at + 2);
      }
    else if (self->bytes[at] == ',')
      {
        n_frames++;
        note_size (self, field (self, at + 5, 2), field (self, at + 7, 2));
        /* One byte for the decompressor comes between the palette and the blocks. */
        at = skip_gif_blocks (self, read_gif_palette (self, at + 10, field (self, at + 9, 1)) + 1);
      }
    else
      at++;
  self->found.has_several_frames = n_frames > 1;
  self->found.has_trailer = at < self->size && self->bytes[at] == ';';
}

static void
read_bmp (Header *self)
{
  const gint64 oldest_header_size = 12, with_masks = 3, with_alpha_masks = 6;
  gboolean is_oldest = field (self, 14, 4) == oldest_header_size;
  gint64 pixel_bits = field (self, is_oldest ? 24 : 28, 2), palette = 14 + field (self, 14, 4);
  gint64 compression = is_oldest ? 0 : field (self, 30, 4);
  gint colour_size = is_oldest ? 3 : 4;
  /* A negative height means that the top row comes first. */
  gint64 height = (gint32) field (self, 22, 4);

  if (is_oldest)
    note_size (self, field (self, 18, 2), field (self, 20, 2));
  else
    note_size (self, field (self, 18, 4), ABS (height));
  if (pixel_bits <= 8)
    note_palette (self, palette,
                  MIN ((field (self, 10, 4) - palette) / colour_size, 1 << pixel_bits),
                  colour_size);
  if (pixel_bits > 32)
    note_depth (self, pixel_bits / 4);
  for (gint i = 0; i < 3 && (compression == with_masks || compression == with_alpha_masks); i++)
    note_depth (self, __builtin_popcountll (field (self, 54 + 4 * i, 4)));
}

/* The first number from @at on that is in no comment. It moves @at past that. */
static gint64
read_pnm_number (const Header *self, gint64 *at)
{
  gint64 value = 0;

  for (gboolean is_comment = FALSE;
       *at < self->size && (is_comment || !g_ascii_isdigit (self->bytes[*at])); ++*at)
    is_comment = self->bytes[*at] == '#' || (is_comment && self->bytes[*at] != '\n');
  for (; *at < self->size && g_ascii_isdigit (self->bytes[*at]); ++*at)
    value = MIN (10 * value + (self->bytes[*at] - '0'), G_MAXINT32);
  return value;
}

/* P1 to P3 are text, and P4 to P6 the same three kinds in binary: bitmap, grey and RGB. A binary
 * image may be followed by another. */
static void
read_pnm (Header *self)
{
  gint kind = (self->bytes[1] - '1') % 3;
  gint64 at = 2, width = read_pnm_number (self, &at), height = read_pnm_number (self, &at);
  gint64 greatest = kind > 0 ? read_pnm_number (self, &at) : 1, row_size;

  note_size (self, width, height);
  note_depth (self, g_bit_storage (greatest));
  if (self->bytes[1] < '4' || greatest > G_MAXUINT16 || at >= self->size || height == 0)
    return;
  self->found.raster_offset = ++at;
  self->found.n_channels = kind == 2 ? 3 : 1;
  row_size = kind > 0 ? width * self->found.n_channels * (greatest > 255 ? 2 : 1) : (width + 7) / 8;
  if (row_size > (self->size - at) / height)
    return;
  for (at += row_size * height; at < self->size && g_ascii_isspace (self->bytes[at]);)
    at++;
  self->found.has_several_frames = is_pnm (self->bytes + at, self->size - at);
}

/* The first chunk is the canvas of an extended file, or a lossless image, or a lossy one. A chunk
 * is its tag, its length and its data, padded to an even length. Each frame is a chunk ANMF. */
static void
read_webp (Header *self)
{
  const gint64 side_mask = 0x3fff;
  gint64 n_frames = 0;

  for (gint64 at = 12; at < self->size; at += 8 + (field (self, at + 4, 4) + 1) / 2 * 2)
    n_frames += has_tag (self, at, "ANMF");
  self->found.has_several_frames = n_frames > 1;

  if (has_tag (self, 12, "VP8X"))
    note_size (self, field (self, 24, 3) + 1, field (self, 27, 3) + 1);
  else if (has_tag (self, 12, "VP8L"))
    note_size (self, (field (self, 21, 4) & side_mask) + 1,
               (field (self, 21, 4) >> 14 & side_mask) + 1);
  else if (has_tag (self, 12, "VP8 "))
    note_size (self, field (self, 26, 2) & side_mask, field (self, 28, 2) & side_mask);
}

/* Each image's size is a box ispe, within meta, iprp and ipco. A box is its size, its tag and its
 * content, so the walk enters one by passing over just its header. Beside ispe, av1C has the
 * depth. A sequence is in moov. */
static void
read_avif (Header *self)
{
  self->is_big_endian = TRUE;
  for (gint64 at = 0; at < self->size;)
    {
      /* A size of 1 means that 64 bits follow the tag, and one of 0 that the box ends the file. */
      gboolean is_wide = field (self, at, 4) == 1;
      gint64 size = field (self, is_wide ? at + 12 : at, 4), content = at + (is_wide ? 16 : 8);

      /* ispe and meta start with a version and flags. */
      if (has_tag (self, at + 4, "ispe"))
        note_size (self, field (self, content + 4, 4), field (self, content + 8, 4));
      if (has_tag (self, at + 4, "av1C") && (field (self, content + 2, 1) & 0x40) != 0)
        note_depth (self, (field (self, content + 2, 1) & 0x20) != 0 ? 12 : 10);
      if (has_tag (self, at + 4, "moov"))
        self->found.has_several_frames = TRUE;
      if (has_tag (self, at + 4, "meta"))
        at = content + 4;
      else if (has_tag (self, at + 4, "iprp") || has_tag (self, at + 4, "ipco"))
        at = content;
      else
        at = size >= 8 ? at + size : self->size;
    }
}

GtImageHeader
gt_image_read_header (const gchar *type, const guint8 *bytes, gint64 size)
{
  static const struct
  {
    const gchar *type;
    void (*read) (Header *header);
  } formats[] = {
    { "png", read_png }, { "jpeg", read_jpeg }, { "gif", read_gif },   { "bmp", read_bmp },
    { "pnm", read_pnm }, { "webp", read_webp }, { "avif", read_avif },
  };
  Header header = { .bytes = bytes, .size = size };

  for (gsize i = 0; i < G_N_ELEMENTS (formats); i++)
    if (strcmp (type, formats[i].type) == 0)
      formats[i].read (&header);
  return header.found;
}

gboolean
gt_image_is_whole (const gchar *type, const guint8 *bytes, gint64 size)
{
  const guint8 *scan = NULL;

  /* An animation that is cut after a frame looks whole but for this, and glycin takes it. */
  if (strcmp (type, "gif") == 0)
    return gt_image_read_header (type, bytes, size).has_trailer;
  if (strcmp (type, "bmp") == 0)
    return gt_get_little_endian (bytes + 2, 4) <= (guint64) size;
  if (strcmp (type, "webp") == 0)
    return 8 + gt_get_little_endian (bytes + 4, 4) <= (guint64) size;
  if (strcmp (type, "jpeg") != 0)
    return TRUE;
  /* Segments are passed over whole, since a thumbnail in one has an end marker of its own. */
  for (gint64 at = 2; scan == NULL && at + 4 <= size && bytes[at] == 0xff;)
    if (bytes[at + 1] == 0xda)
      scan = bytes + at;
    else
      at += bytes[at + 1] == 0xff ? 1 : 2 + (bytes[at + 2] << 8 | bytes[at + 3]);
  scan = scan != NULL ? scan : bytes;
  return memmem (scan, bytes + size - scan, "\xff\xd9", 2) != NULL;
}
