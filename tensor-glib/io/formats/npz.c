/* NumPy's .npz: a zip archive with a .npy file for each tensor.
 *
 * Each entry keeps its GtZipMember in `extra`. The entry's offset counts from the start of the
 * archive if the member is stored, and from the start of the inflated member if it is
 * compressed. */

#include "io/formats/format.h"
#include "io/formats/npy-header.h"
#include "io/formats/zip.h"
#include "io/streams/inflater.h"
#include "runtime/pool.h"

#include <zlib.h>

#define SUFFIX ".npy"
#define CHECKSUM_CHUNK_SIZE ((gint64) 1 << 19)
#define CHECKSUM_CHUNKS 32

typedef struct
{
  const guint8 *data;
  gint64 size;
  guint32 chunks[CHECKSUM_CHUNKS];
} Checksums;

static gint64
size_of_chunk (const Checksums *job, gint64 i)
{
  return MIN (job->size - i * CHECKSUM_CHUNK_SIZE, CHECKSUM_CHUNK_SIZE);
}

static void
sum_chunks (gint64 begin, gint64 end, gpointer data)
{
  Checksums *job = data;

  for (gint64 i = begin; i < end; i++)
    job->chunks[i] = crc32_z (0, job->data + i * CHECKSUM_CHUNK_SIZE, size_of_chunk (job, i));
}

/* A checksum takes longer than reading from the page cache, so threads share it. */
static gboolean
add_to_checksum (GtCall *call, gconstpointer block, gint64 size, gpointer data)
{
  const gint64 step = CHECKSUM_CHUNKS * CHECKSUM_CHUNK_SIZE;
  guint32 *checksum = data;

  for (gint64 done = 0; done < size && gt_check_not_cancelled (call); done += step)
    {
      Checksums job = { .data = (const guint8 *) block + done, .size = MIN (size - done, step) };
      gint64 n_chunks = (job.size + CHECKSUM_CHUNK_SIZE - 1) / CHECKSUM_CHUNK_SIZE;

      if (!gt_parallel_for (call, n_chunks, 1, sum_chunks, &job))
        return FALSE;
      for (gint64 i = 0; i < n_chunks; i++)
        *checksum = crc32_combine (*checksum, job.chunks[i], size_of_chunk (&job, i));
    }
  return !call->failed;
}

static GtSource *
inflate_member (GtSource *archive, const GtZipMember *member)
{
  if (member->method == GT_ZIP_STORED)
    return NULL;
  return gt_source_inflate (archive, member->offset, member->stored_size,
                            G_ZLIB_COMPRESSOR_FORMAT_RAW);
}

/* Where the member starts in the source that it is read from. */
static gint64
start_of (const GtZipMember *member)
{
  return member->method == GT_ZIP_STORED ? member->offset : 0;
}

static gboolean
add_refused (GtCall *call, GtCatalog *catalog, const gchar *name, const gchar *reason)
{
  GtEntry *entry = gt_catalog_add (call, catalog, name, GT_U8, &(GtLayout){ .rank = 0 });

  if (entry != NULL)
    entry->refusal = GT_REFUSAL (FORMAT, "the member is %s", reason);
  return entry != NULL;
}

static gboolean
add_member (GtCall *call,
            GtSource *archive,
            const gchar *file_name,
            const GtZipMember *member,
            GtCatalog *catalog)
{
  gboolean has_suffix = g_str_has_suffix (file_name, SUFFIX);
  g_autofree gchar *name =
      g_strndup (file_name, strlen (file_name) - (has_suffix ? strlen (SUFFIX) : 0));
  g_autoptr (GtSource) inflated = NULL;
  GtSource *source;
  GtEntry *entry;
  guint8 head[8];

  if (g_str_has_suffix (file_name, "/") || g_str_has_prefix (file_name, "__MACOSX/"))
    return TRUE;
  if (g_str_has_suffix (file_name, "/data.pkl"))
    return gt_fail (call, FORMAT,
                    "this is a PyTorch checkpoint, which is a pickle; save it as safetensors");

  GT_ABOUT_NAME (call, name);
  if (member->is_encrypted)
    return add_refused (call, catalog, name, "encrypted");
  if (member->method != GT_ZIP_STORED && member->method != GT_ZIP_DEFLATED)
    return add_refused (call, catalog, name, "compressed by a method other than deflate");

  inflated = inflate_member (archive, member);
  source = inflated != NULL ? inflated : archive;
  if (member->size < (gint64) sizeof head
      || !gt_source_read (call, source, start_of (member), head, sizeof head, "the header")
      || !gt_npy_has_magic (head, sizeof head))
    return add_refused (call, catalog, name, "not a .npy file");

  entry = gt_npy_read_header (call, source, start_of (member), catalog, name);
  if (entry == NULL)
    return FALSE;
  entry->extra = g_memdup2 (member, sizeof *member);
  entry->is_encoded = inflated != NULL;
  return entry->refusal != NULL
         || member->size - (entry->offset - start_of (member)) == gt_entry_count_bytes (entry)
         || gt_fail (call, FORMAT,
                     "%" G_GINT64_FORMAT " bytes are the wrong size for a member of shape %s of %s",
                     member->size, GT_SHAPE (entry), gt_type_name (entry->type));
}

static gboolean
list (GtCall *call, GtSource *source, const GtFileSettings *settings, GtCatalog *catalog)
{
  return gt_zip_each_member (call, source, add_member, catalog);
}

static GTensor *
read_tensor (GtCall *call, GtSource *archive, const GtEntry *entry, gboolean is_last)
{
  const GtZipMember *member = entry->extra;
  g_autoptr (GtSource) inflated = inflate_member (archive, member);
  g_autoptr (GtStorage) storage = NULL;
  guint32 checksum = 0;

  if (inflated != NULL && !gt_source_require_last (call, inflated, 0, member->size))
    return NULL;
  storage = gt_source_read_storage (call, inflated != NULL ? inflated : archive, start_of (member),
                                    member->size, inflated != NULL);
  if (storage == NULL || !add_to_checksum (call, storage->data, member->size, &checksum))
    return NULL;
  if (checksum != member->checksum)
    return gt_fail_null (call, FORMAT, "the data is damaged: its checksum is wrong");
  return gt_adopt_elements (call, storage, entry->offset - start_of (member), entry);
}

static gboolean
check (GtCall *call, const GtEntry *entry)
{
  if (strlen (entry->name) + strlen (SUFFIX) > G_MAXUINT16)
    return gt_fail (call, LIMIT, "a name in a zip archive has at most %d bytes", G_MAXUINT16);
  if (g_str_has_prefix (entry->name, "__MACOSX/"))
    return gt_fail (call, NAME, "zip archives keep this folder for file attributes");
  return gt_npy_check_type (call, entry);
}

static gboolean
write_tensor (GtCall *call, GtWriteContext *output, GtEntry *entry, GTensor *tensor)
{
  g_autofree gchar *name = g_strconcat (entry->name, SUFFIX, NULL);
  g_autoptr (GString) header = gt_npy_make_header (tensor);
  g_autoptr (GTensor) elements = gt_in_stored_order (call, tensor);
  g_autoptr (GtSink) deflated = NULL;
  GtZipMember *member = entry->extra = g_new0 (GtZipMember, 1);
  GtSink *sink = output->sink;
  guint32 checksum = 0;

  add_to_checksum (call, header->str, (gint64) header->len, &checksum);
  gt_each_block (call, elements, FALSE, add_to_checksum, &checksum);

  member->method = output->settings->is_compressed ? GT_ZIP_DEFLATED : GT_ZIP_STORED;
  member->size = (gint64) header->len + gt_entry_count_bytes (entry);
  /* Some readers look only at local headers, so a stored member's has its checksum. */
  member->checksum = member->method == GT_ZIP_STORED ? checksum : 0;
  gt_zip_begin_member (call, output->sink, name, member);
  member->checksum = checksum;

  if (member->method == GT_ZIP_DEFLATED)
    sink = deflated = gt_sink_deflate (output->sink, G_ZLIB_COMPRESSOR_FORMAT_RAW);
  gt_sink_write_string (call, sink, header);
  gt_write_elements (call, sink, elements, FALSE);
  if (deflated != NULL)
    gt_sink_finish (call, deflated);
  return gt_zip_end_member (call, output->sink, member);
}

static gboolean
end (GtCall *call, GtWriteContext *output)
{
  gint64 start = gt_sink_tell (output->sink);

  for (guint i = 0; i < output->queue->len && !call->failed; i++)
    {
      const GtEntry *entry = output->queue->pdata[i];
      g_autofree gchar *name = g_strconcat (entry->name, SUFFIX, NULL);

      gt_zip_write_record (call, output->sink, name, entry->extra);
    }
  return gt_zip_write_end (call, output->sink, start, output->queue->len);
}

const GtFormat gt_npz_format = {
  .id = GTENSOR_FORMAT_NPZ,
  .name = ".npz",
  .extensions = ".npz",
  .default_name = "arr_0",
  .compresses = TRUE,
  .sniff = gt_zip_sniff,
  .list = list,
  .read = read_tensor,
  .check = check,
  .write = write_tensor,
  .end = end,
};
