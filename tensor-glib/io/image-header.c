/* GdkPixbuf has no way to tell an image's size that is sure not to decode it. Where glycin does the
 * decoding, neither gdk_pixbuf_get_file_info() nor asking a loader for a size of 0 stops it. */

#include "io/image-header.h"

#include "io/bytes.h"

#include <string.h>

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
  if (HAS_AT (0, "II*\0") || HAS_AT (0, "MM\0*"))
    return "tiff";
  if (HAS_AT (0, "BM") && HAS_AT (15, "\0\0\0"))
    return "bmp";
  if (HAS_AT (0, "RIFF") && HAS_AT (8, "WEBP"))
    return "webp";
  if (HAS_AT (4, "ftypavif"))
    return "avif";
  return is_pnm (head, size) ? "pnm" : NULL;
}

typedef struct
{
  const guint8 *bytes;
  gint64 size;
  gboolean is_big_endian;
  GtImageSize largest;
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
  GtImageSize size = { MIN (width, G_MAXINT32), MIN (height, G_MAXINT32) };

  if (size.width * size.height > self->largest.width * self->largest.height)
    self->largest = size;
}

/* A chunk is its length, its tag, its data and a checksum. */
static void
measure_png (Header *self)
{
  gint64 at = 8;

  self->is_big_endian = TRUE;
  while (at < self->size && !has_tag (self, at + 4, "IHDR"))
    at += 12 + field (self, at, 4);
  note_size (self, field (self, at + 8, 4), field (self, at + 12, 4));
}

/* Reads each start of a frame that comes before the first scan. Decoders pass over stray bytes. */
static void
measure_jpeg (Header *self)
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
        note_size (self, field (self, at + 7, 2), field (self, at + 5, 2));
      at += has_length ? 2 + field (self, at + 2, 2) : 1;
    }
}

/* The screen, and the first frame, which may claim more. */
static void
measure_gif (Header *self)
{
  gint64 flags = field (self, 10, 1);
  gint64 at = 13 + (flags & 0x80 ? 6 << (flags & 7) : 0);

  note_size (self, field (self, 6, 2), field (self, 8, 2));
  /* An extension is a label, and then blocks that each start with their length, up to one of 0. */
  for (; at < self->size && self->bytes[at] != ',' && self->bytes[at] != ';'; at++)
    if (self->bytes[at] == '!')
      for (at += 2; field (self, at, 1) > 0;)
        at += 1 + field (self, at, 1);
  if (field (self, at, 1) == ',')
    note_size (self, field (self, at + 5, 2), field (self, at + 7, 2));
}

/* The value of a directory entry, which is a tag, a type, a count and four bytes. */
static gint64
read_tiff_integer (const Header *self, gint64 entry)
{
  gint64 type = field (self, entry + 2, 2), value = field (self, entry + 8, 4);

  /* Each width has an unsigned and a signed type. 64 bits lie elsewhere, and half are enough. */
  if (type == 1 || type == 6)
    return field (self, entry + 8, 1);
  if (type == 3 || type == 8)
    return field (self, entry + 8, 2);
  if (type == 16 || type == 17)
    return field (self, value + (self->is_big_endian ? 4 : 0), 4);
  return value;
}

/* Only the first page is decoded. */
static void
measure_tiff (Header *self)
{
  const gint64 width_tag = 256, height_tag = 257;
  gint64 directory, width = 0, height = 0;

  self->is_big_endian = self->bytes[0] == 'M';
  directory = field (self, 4, 4);
  for (gint64 i = 0, n_entries = field (self, directory, 2); i < n_entries; i++)
    {
      gint64 entry = directory + 2 + 12 * i;

      if (field (self, entry, 2) == width_tag)
        width = MAX (width, read_tiff_integer (self, entry));
      if (field (self, entry, 2) == height_tag)
        height = MAX (height, read_tiff_integer (self, entry));
    }
  note_size (self, width, height);
}

static void
measure_bmp (Header *self)
{
  const gint64 oldest_header_size = 12;
  /* A negative height means that the top row comes first. */
  gint64 height = (gint32) field (self, 22, 4);

  if (field (self, 14, 4) == oldest_header_size)
    note_size (self, field (self, 18, 2), field (self, 20, 2));
  else
    note_size (self, field (self, 18, 4), ABS (height));
}

static void
measure_pnm (Header *self)
{
  gint64 sides[2] = { 0, 0 }, at = 2;

  for (gint i = 0; i < 2; i++)
    {
      for (gboolean is_comment = FALSE;
           at < self->size && (is_comment || !g_ascii_isdigit (self->bytes[at])); at++)
        is_comment = self->bytes[at] == '#' || (is_comment && self->bytes[at] != '\n');
      for (; at < self->size && g_ascii_isdigit (self->bytes[at]); at++)
        sides[i] = MIN (10 * sides[i] + (self->bytes[at] - '0'), G_MAXINT32);
    }
  note_size (self, sides[0], sides[1]);
}

/* The first chunk is the canvas of an extended file, or a lossless image, or a lossy one. */
static void
measure_webp (Header *self)
{
  const gint64 side_mask = 0x3fff;

  if (has_tag (self, 12, "VP8X"))
    note_size (self, field (self, 24, 3) + 1, field (self, 27, 3) + 1);
  else if (has_tag (self, 12, "VP8L"))
    note_size (self, (field (self, 21, 4) & side_mask) + 1,
               (field (self, 21, 4) >> 14 & side_mask) + 1);
  else if (has_tag (self, 12, "VP8 "))
    note_size (self, field (self, 26, 2) & side_mask, field (self, 28, 2) & side_mask);
}

/* Each image's size is a box ispe, within meta, iprp and ipco. A box is its size, its tag and its
 * content, so the walk enters one by passing over just its header. */
static void
measure_avif (Header *self)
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
      if (has_tag (self, at + 4, "meta"))
        at = content + 4;
      else if (has_tag (self, at + 4, "iprp") || has_tag (self, at + 4, "ipco"))
        at = content;
      else
        at = size >= 8 ? at + size : self->size;
    }
}

GtImageSize
gt_image_measure (const gchar *type, const guint8 *bytes, gint64 size)
{
  static const struct
  {
    const gchar *type;
    void (*measure) (Header *header);
  } formats[] = {
    { "png", measure_png },   { "jpeg", measure_jpeg }, { "gif", measure_gif },
    { "tiff", measure_tiff }, { "bmp", measure_bmp },   { "pnm", measure_pnm },
    { "webp", measure_webp }, { "avif", measure_avif },
  };
  Header header = { .bytes = bytes, .size = size };

  for (gsize i = 0; i < G_N_ELEMENTS (formats); i++)
    if (strcmp (type, formats[i].type) == 0)
      formats[i].measure (&header);
  return header.largest;
}

gboolean
gt_image_is_whole (const gchar *type, const guint8 *bytes, gint64 size)
{
  const guint8 *scan = NULL;

  if (strcmp (type, "png") == 0)
    return memmem (bytes, size, "\0\0\0\0IEND", 8) != NULL;
  if (strcmp (type, "bmp") == 0)
    return gt_get_little_endian (bytes + 2, 4) <= (guint64) size;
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
