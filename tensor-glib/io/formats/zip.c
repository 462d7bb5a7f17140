/* Reads and writes the records of a zip archive, as PKWARE's APPNOTE lays them out:
 *
 *   local header, data          for each member
 *   central directory record    for each member, with the offset of its local header
 *   end record                  with the offset of the directory
 *
 * A size or offset whose field is all ones has its true value in a zip64 record. */

#include "io/formats/zip.h"

#include "io/formats/bytes.h"
#include "io/streams/messages.h"

#define LOCAL_SIGNATURE "PK\3\4"
#define RECORD_SIGNATURE "PK\1\2"
#define DESCRIPTOR_SIGNATURE "PK\7\10"
#define END_SIGNATURE "PK\5\6"
#define END64_SIGNATURE "PK\6\6"
#define LOCATOR_SIGNATURE "PK\6\7"

#define LOCAL_SIZE 30
#define RECORD_SIZE 46
#define END_SIZE 22
#define END64_SIZE 56
#define LOCATOR_SIZE 20

#define FLAG_ENCRYPTED 0x0001
#define FLAG_DESCRIPTOR 0x0008
#define FLAG_UTF8 0x0800
#define ZIP64_TAG 1
#define ZIP64_VERSION 45
#define MAX_DIRECTORY_SIZE 100000000

/* 1 January 1980, the earliest, so that the same tensors always give the same file. */
#define TIME_AND_DATE 0x00210000

typedef struct
{
  gint64 offset;
  gint64 size;
  gint64 n_members;
} Directory;

static gint64
field (const guint8 *record, gint64 offset, gint size)
{
  return (gint64) gt_get_little_endian (record + offset, size);
}

static gboolean
has_signature (const guint8 *record, const gchar *signature)
{
  return memcmp (record, signature, 4) == 0;
}

gboolean
gt_zip_sniff (const guint8 *head, gsize size)
{
  return size >= 4
         && (has_signature (head, LOCAL_SIGNATURE) || has_signature (head, END_SIGNATURE));
}

static gboolean
fail_damaged (GtCall *call)
{
  return gt_fail (call, FORMAT, "the archive's directory is damaged");
}

static gboolean
read_end64 (GtCall *call, GtSource *source, const guint8 *locator, Directory *directory)
{
  guint8 end[END64_SIZE];

  if (!gt_source_read (call, source, field (locator, 8, 8), end, sizeof end, "the directory"))
    return FALSE;
  *directory = (Directory){ field (end, 48, 8), field (end, 40, 8), field (end, 32, 8) };
  return has_signature (end, END64_SIGNATURE) || fail_damaged (call);
}

/* The end record comes last, but for a comment of up to 64 KiB. */
static gboolean
find_directory (GtCall *call, GtSource *source, Directory *directory)
{
  gint64 file_size = gt_source_get_size (call, source);
  gint64 size = MIN (file_size, LOCATOR_SIZE + END_SIZE + G_MAXUINT16);
  g_autoptr (GtStorage) bytes =
      gt_source_read_copy (call, source, file_size - size, size, "the directory");

  for (gint64 at = size - END_SIZE; bytes != NULL && at >= 0; at--)
    {
      const guint8 *end = (const guint8 *) bytes->data + at;

      if (!has_signature (end, END_SIGNATURE) || at + END_SIZE + field (end, 20, 2) > size)
        continue;
      if (at >= LOCATOR_SIZE && has_signature (end - LOCATOR_SIZE, LOCATOR_SIGNATURE))
        return read_end64 (call, source, end - LOCATOR_SIZE, directory);
      *directory = (Directory){ field (end, 16, 4), field (end, 12, 4), field (end, 10, 2) };
      return TRUE;
    }
  return gt_fail (call, FORMAT,
                  "the file is truncated, or is no zip archive: it has no directory at its end");
}

static void
read_zip64_fields (const guint8 *extra, gint64 size, GtZipMember *member)
{
  gint64 *const wide[] = { &member->size, &member->stored_size, &member->header_offset };

  for (gint64 at = 0; at + 4 <= size; at += 4 + field (extra, at + 2, 2))
    {
      gint64 end = MIN (at + 4 + field (extra, at + 2, 2), size);
      gint64 next = at + 4;

      for (gsize i = 0; i < G_N_ELEMENTS (wide) && field (extra, at, 2) == ZIP64_TAG; i++)
        if (*wide[i] == G_MAXUINT32 && next + 8 <= end)
          {
            *wide[i] = field (extra, next, 8);
            next += 8;
          }
    }
}

/* The local header must agree on the name, or two programs could see different archives. */
static gboolean
find_data (
    GtCall *call, GtSource *source, const guint8 *name, gint64 name_size, GtZipMember *member)
{
  g_autoptr (GtStorage) bytes = gt_source_read_copy (call, source, member->header_offset,
                                                     LOCAL_SIZE + name_size, "a member's header");
  const guint8 *local = bytes != NULL ? (const guint8 *) bytes->data : NULL;

  if (local == NULL)
    return FALSE;
  if (!has_signature (local, LOCAL_SIGNATURE) || field (local, 26, 2) != name_size
      || memcmp (local + LOCAL_SIZE, name, name_size) != 0)
    return gt_fail (call, FORMAT,
                    "the archive's directory doesn't match the member at byte %" G_GINT64_FORMAT,
                    member->header_offset);
  member->offset = member->header_offset + LOCAL_SIZE + name_size + field (local, 28, 2);
  return gt_source_require (call, source, member->offset, member->stored_size, "a member");
}

/* A name that isn't UTF-8 is in the character set of MS-DOS, unless it is flagged otherwise. */
static gchar *
decode_name (const gchar *name, gint64 size, gint64 flags)
{
  if (g_utf8_validate_len (name, size, NULL))
    return g_strndup (name, size);
  if (flags & FLAG_UTF8 || memchr (name, '\0', size) != NULL)
    return NULL;
  return g_convert (name, size, "UTF-8", "IBM437", NULL, NULL, NULL);
}

/* Gives the member's name. */
static gchar *
read_record (GtCall *call, GtSource *source, const guint8 *record, GtZipMember *member)
{
  const guint8 *name = record + RECORD_SIZE;
  gint64 name_size = field (record, 28, 2);

  *member = (GtZipMember){
    .is_encrypted = (field (record, 8, 2) & FLAG_ENCRYPTED) != 0,
    .method = field (record, 10, 2),
    .checksum = field (record, 16, 4),
    .stored_size = field (record, 20, 4),
    .size = field (record, 24, 4),
    .header_offset = field (record, 42, 4),
  };
  read_zip64_fields (name + name_size, field (record, 30, 2), member);
  if (member->size < 0
      || (member->method == GT_ZIP_STORED && !member->is_encrypted
          && member->size != member->stored_size)
      || !find_data (call, source, name, name_size, member))
    return NULL;
  return decode_name ((const gchar *) name, name_size, field (record, 8, 2));
}

gboolean
gt_zip_each_member (GtCall *call, GtSource *source, GtZipFunc func, GtCatalog *catalog)
{
  g_autoptr (GtStorage) bytes = NULL;
  Directory directory = { 0 };
  gint64 unclaimed, at = 0, n_members = 0;

  if (!find_directory (call, source, &directory)
      || !gt_check_size_limit (call, "a directory", MAX (directory.size, 0), MAX_DIRECTORY_SIZE))
    return FALSE;
  bytes = gt_source_read_copy (call, source, directory.offset, directory.size, "the directory");
  if (bytes == NULL)
    return FALSE;

  for (unclaimed = directory.offset; at + RECORD_SIZE <= directory.size; n_members++)
    {
      const guint8 *record = (const guint8 *) bytes->data + at;
      g_autofree gchar *name = NULL;
      GtZipMember member;

      if (!gt_check_not_cancelled (call))
        return FALSE;
      at += RECORD_SIZE + field (record, 28, 2) + field (record, 30, 2) + field (record, 32, 2);
      if (has_signature (record, RECORD_SIGNATURE) && at <= directory.size)
        name = read_record (call, source, record, &member);
      if (name == NULL)
        return fail_damaged (call);
      /* Members that share their bytes could make a small file fill any memory. */
      unclaimed -= member.offset - member.header_offset + member.stored_size;
      if (unclaimed < 0)
        return gt_fail (call, FORMAT, "the archive's members overlap");
      if (!func (call, source, name, &member, catalog))
        return FALSE;
    }
  return (at == directory.size && n_members == directory.n_members) || fail_damaged (call);
}

/* The fields that local headers and directory records share. Sizes are always left to zip64, as
 * in NumPy's local headers, so that large archives take no path of their own. */
static void
append_common (GString *out, const gchar *name, const GtZipMember *member, gint extra_size)
{
  gt_append_little_endian (out, ZIP64_VERSION, 2);
  gt_append_little_endian (out, FLAG_UTF8 | (member->method == GT_ZIP_STORED ? 0 : FLAG_DESCRIPTOR),
                           2);
  gt_append_little_endian (out, member->method, 2);
  gt_append_little_endian (out, TIME_AND_DATE, 4);
  gt_append_little_endian (out, member->checksum, 4);
  gt_append_little_endian (out, G_MAXUINT64, 8);
  gt_append_little_endian (out, strlen (name), 2);
  gt_append_little_endian (out, extra_size, 2);
}

static void
append_zip64_fields (GString *out, const gint64 *values, gint n_values)
{
  gt_append_little_endian (out, ZIP64_TAG, 2);
  gt_append_little_endian (out, 8 * (guint64) n_values, 2);
  for (gint i = 0; i < n_values; i++)
    gt_append_little_endian (out, values[i], 8);
}

gboolean
gt_zip_begin_member (GtCall *call, GtSink *sink, const gchar *name, GtZipMember *member)
{
  g_autoptr (GString) out = g_string_new (LOCAL_SIGNATURE);
  gint64 known_size = member->method == GT_ZIP_STORED ? member->size : 0;

  append_common (out, name, member, 4 + 2 * 8);
  g_string_append (out, name);
  append_zip64_fields (out, (const gint64[]){ known_size, known_size }, 2);
  member->header_offset = gt_sink_tell (sink);
  member->offset = member->header_offset + (gint64) out->len;
  return gt_sink_write_string (call, sink, out);
}

gboolean
gt_zip_end_member (GtCall *call, GtSink *sink, GtZipMember *member)
{
  g_autoptr (GString) out = g_string_new (DESCRIPTOR_SIGNATURE);

  member->stored_size = gt_sink_tell (sink) - member->offset;
  if (member->method == GT_ZIP_STORED)
    return !call->failed;
  gt_append_little_endian (out, member->checksum, 4);
  gt_append_little_endian (out, member->stored_size, 8);
  gt_append_little_endian (out, member->size, 8);
  return gt_sink_write_string (call, sink, out);
}

gboolean
gt_zip_write_record (GtCall *call, GtSink *sink, const gchar *name, const GtZipMember *member)
{
  g_autoptr (GString) out = g_string_new (RECORD_SIGNATURE);
  const guint made_on_unix = 3 << 8, regular_file_mode = 0100644;

  gt_append_little_endian (out, made_on_unix | ZIP64_VERSION, 2);
  append_common (out, name, member, 4 + 3 * 8);
  /* No comment, disk 0, and not text. */
  gt_append_little_endian (out, 0, 6);
  gt_append_little_endian (out, regular_file_mode << 16, 4);
  gt_append_little_endian (out, G_MAXUINT32, 4);
  g_string_append (out, name);
  append_zip64_fields (
      out, (const gint64[]){ member->size, member->stored_size, member->header_offset }, 3);
  return gt_sink_write_string (call, sink, out);
}

static void
append_end64 (GString *out, const Directory *directory)
{
  g_string_append (out, END64_SIGNATURE);
  gt_append_little_endian (out, END64_SIZE - 12, 8);
  gt_append_little_endian (out, ZIP64_VERSION << 16 | ZIP64_VERSION, 4);
  gt_append_little_endian (out, 0, 8);
  gt_append_little_endian (out, directory->n_members, 8);
  gt_append_little_endian (out, directory->n_members, 8);
  gt_append_little_endian (out, directory->size, 8);
  gt_append_little_endian (out, directory->offset, 8);

  g_string_append (out, LOCATOR_SIGNATURE);
  gt_append_little_endian (out, 0, 4);
  gt_append_little_endian (out, directory->offset + directory->size, 8);
  gt_append_little_endian (out, 1, 4);
}

gboolean
gt_zip_write_end (GtCall *call, GtSink *sink, gint64 start, gint64 n_members)
{
  Directory directory = { start, gt_sink_tell (sink) - start, n_members };
  g_autoptr (GString) out = g_string_new (NULL);

  if (!gt_check_size_limit (call, "a directory", directory.size, MAX_DIRECTORY_SIZE))
    return FALSE;
  /* NumPy knows an empty archive only by the plain end record at its start. */
  if (n_members > 0)
    append_end64 (out, &directory);

  g_string_append (out, END_SIGNATURE);
  gt_append_little_endian (out, 0, 4);
  gt_append_little_endian (out, MIN (n_members, G_MAXUINT16), 2);
  gt_append_little_endian (out, MIN (n_members, G_MAXUINT16), 2);
  gt_append_little_endian (out, directory.size, 4);
  gt_append_little_endian (out, MIN (start, G_MAXUINT32), 4);
  gt_append_little_endian (out, 0, 2);
  return gt_sink_write_string (call, sink, out);
}
