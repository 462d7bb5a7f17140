/* Decoder TIFF. A file is a chain of directories, each of which is a page, or else a thumbnail or a
 * mask of one. The chain is walked once to count the pages and once to compare them, and only then
 * to decode them. libtiff decodes a strip in one call, so a large image goes to a worker thread. */

#include "io/formats/tiff/page.h"
#include "runtime/worker.h"

#include <errno.h>

/* MetaMorph's tag, which has an item for each plane that follows the one in the directory. */
#define TIFFTAG_UIC2 33629

/* What libtiff may allocate at once, besides the size of the file: the largest page as RGBA. */
#define MAX_ALLOCATION ((gint64) 4 * GT_MAX_PIXELS)

/* Pages and strips may all point at the same long run of bytes, which libtiff would read again for
 * each. One walk may read the file and the result this many times over, and a little more. */
#define MAX_REREADINGS 8
#define FREE_READING ((gint64) 1 << 26)

typedef struct
{
  GtTiffHandle handle;
  GtStorage *bytes;
  gboolean wants_indices;
  /* The bits of a directory's type that make it no page. */
  guint32 skipped_types;
  /* The shape of the whole tensor. */
  GtImageShape shape;
  GTensor *image;
  /* The bytes that this walk may still read. */
  gint64 allowance;
} Decoder;

typedef gboolean (*PageFunc) (Decoder *self, gint64 number);

static void
clear_decoder (gpointer data)
{
  Decoder *self = data;

  gt_tiff_close (&self->handle);
  gt_storage_unref (self->bytes);
  g_clear_object (&self->image);
}

/* libtiff takes a chain that is cut short for one that ends, so reading past the end is what
 * fails. */
static tmsize_t
read_bytes (thandle_t data, void *buffer, tmsize_t size)
{
  Decoder *self = data;
  GtTiffHandle *handle = &self->handle;

  if (size > 0 && size > handle->size - handle->position)
    gt_report (handle->call, GTENSOR_ERROR_FORMAT,
               "the tiff image is truncated: the file has %" G_GINT64_FORMAT " bytes",
               handle->size);
  self->allowance -= CLAMP (size, 0, handle->size);
  if (self->allowance < 0)
    gt_report (handle->call, GTENSOR_ERROR_LIMIT,
               "the tiff image's pages or strips point at the same bytes too many times");
  if (size <= 0 || !gt_check_not_cancelled (handle->call))
    return 0;
  memcpy (buffer, self->bytes->data + handle->position, size);
  handle->position += size;
  return size;
}

static tmsize_t
write_nothing (thandle_t data, void *buffer, tmsize_t size)
{
  return 0;
}

static gboolean
is_page (const Decoder *self)
{
  guint32 type;

  return !TIFFGetField (self->handle.tiff, TIFFTAG_SUBFILETYPE, &type)
         || (type & self->skipped_types) == 0;
}

/* Calls @func, which may be NULL, at each page. Gives how many there are. */
static gint64
each_page (Decoder *self, PageFunc func)
{
  GtTiffHandle *handle = &self->handle;
  gint64 n_pages = 0, n_result_bytes = 0;

  if (self->image != NULL)
    n_result_bytes = gt_array_size (&self->image->array) * gt_type_size (self->shape.type);
  self->allowance = FREE_READING + MAX_REREADINGS * (handle->size + n_result_bytes);
  gt_tiff_close (handle);
  handle->position = 0;
  handle->complaint.text[0] = '\0';
  if (handle->call->failed
      || !gt_tiff_open (handle, "r", read_bytes, write_nothing, MAX_ALLOCATION + handle->size))
    return 0;
  for (;;)
    {
      /* libtiff passes over a tag that it has no memory for. */
      if (handle->is_out_of_memory)
        return gt_tiff_fail (handle);
      if (is_page (self) && func != NULL && !func (self, n_pages))
        return 0;
      n_pages += is_page (self);
      if (TIFFLastDirectory (handle->tiff))
        return n_pages;
      handle->complaint.text[0] = '\0';
      errno = 0;
      if (!TIFFReadDirectory (handle->tiff) || handle->call->failed)
        return gt_tiff_fail (handle);
    }
}

static gint64
count_pages (Decoder *self)
{
  const guint64 *offsets;
  guint16 n_children;
  gint64 n_pages;

  self->skipped_types = FILETYPE_REDUCEDIMAGE | FILETYPE_MASK;
  n_pages = each_page (self, NULL);
  if (n_pages > 0 || self->handle.call->failed)
    return n_pages;
  if (TIFFGetField (self->handle.tiff, TIFFTAG_SUBIFD, &n_children, &offsets))
    return gt_fail (self->handle.call, NOT_SUPPORTED,
                    "the TIFF's pages are all thumbnails, as in a camera's raw file");
  /* With nothing to be a thumbnail of, they are the pages. */
  self->skipped_types = 0;
  return each_page (self, NULL);
}

/* ImageJ, tifffile and MetaMorph may write one directory for a whole stack, and put the other
 * planes after its data, where libtiff doesn't look. */
static gboolean
has_unlisted_planes (TIFF *tiff)
{
  const TIFFField *field = TIFFFindField (tiff, TIFFTAG_UIC2, TIFF_ANY);
  const gchar *text, *count;
  gconstpointer items;
  guint32 n_items;

  if (field != NULL && TIFFFieldReadCount (field) == TIFF_VARIABLE2
      && TIFFGetField (tiff, TIFFTAG_UIC2, &n_items, &items) && n_items > 1)
    return TRUE;
  if (!TIFFGetField (tiff, TIFFTAG_IMAGEDESCRIPTION, &text))
    return FALSE;
  count = g_str_has_prefix (text, "ImageJ=") ? strstr (text, "\nimages=") : NULL;
  return count != NULL ? g_ascii_strtoll (count + strlen ("\nimages="), NULL, 10) > 1
                       : text[0] == '{' && strstr (text, "\"truncated\": true") != NULL;
}

static gboolean
describe_page (Decoder *self, GtTiffPage *page)
{
  return gt_tiff_describe_page (&self->handle, self->wants_indices, self->shape.n_pages == 1, page);
}

static gboolean
compare_page (Decoder *self, gint64 number)
{
  const GtImageShape *first = &self->shape;
  GtImageShape shape;
  GtTiffPage page;

  if (!describe_page (self, &page))
    return FALSE;
  if (!gt_tiff_check_tiles (&self->handle, &page, first->n_pages))
    return FALSE;
  if (first->n_pages == 1 && has_unlisted_planes (self->handle.tiff))
    return gt_fail (self->handle.call, NOT_SUPPORTED,
                    "the TIFF lists only the first plane of a stack; save each plane as a page");
  shape = page.shape;
  shape.n_pages = first->n_pages;
  if (gt_orientation_transposes (page.orientation))
    {
      shape.height = page.shape.width;
      shape.width = page.shape.height;
    }
  if (number == 0)
    {
      self->shape = shape;
      return gt_check_image_size (self->handle.call, shape, self->handle.size);
    }
  if (shape.height == first->height && shape.width == first->width
      && shape.n_channels == first->n_channels && shape.type == first->type)
    return TRUE;
  return gt_fail (self->handle.call, NOT_SUPPORTED,
                  "the TIFF's %" G_GINT64_FORMAT " pages can't be one tensor: page 0 is %s of %s, "
                  "but page %" G_GINT64_FORMAT " is %s of %s",
                  first->n_pages,
                  GT_LIST (((const gint64[]){ first->height, first->width, first->n_channels }), 3),
                  gt_type_name (first->type), number,
                  GT_LIST (((const gint64[]){ shape.height, shape.width, shape.n_channels }), 3),
                  gt_type_name (shape.type));
}

static gboolean
decode_page (Decoder *self, gint64 number)
{
  GtCall *call = self->handle.call;
  const GtArray *array = &self->image->array;
  gint64 size = gt_array_size (array) / self->shape.n_pages * gt_type_size (array->type);
  guint8 *pixels = (guint8 *) gt_array_data (array) + number * size;
  g_autoptr (GTensor) turned = NULL;
  GtTiffPage page;

  if (!describe_page (self, &page))
    return FALSE;
  if (page.orientation == ORIENTATION_TOPLEFT)
    return gt_tiff_read_page (&self->handle, &page, pixels);

  turned = gt_allocate_image (call, page.shape);
  if (turned != NULL)
    gt_tiff_read_page (&self->handle, &page, (guint8 *) gt_array_data (&turned->array));
  gt_replace (&turned, gt_turn_upright (call, turned, page.orientation));
  if (turned != NULL)
    memcpy (pixels, gt_array_data (&turned->array), size);
  return turned != NULL;
}

static void
decode_pages (GtCall *call, gpointer data)
{
  Decoder *self = data;

  self->handle.call = call;
  each_page (self, decode_page);
}

GTensor *
gt_decode_tiff (GtCall *call, const GtImageFile *file)
{
  Decoder *self = g_atomic_rc_box_new (Decoder);
  GTensor *image = NULL;

  *self = (Decoder){ .handle = { .call = call, .size = file->size },
                     .bytes = gt_storage_ref (file->bytes),
                     .wants_indices = file->wants_indices };
  self->shape.n_pages = count_pages (self);
  each_page (self, compare_page);
  self->image = gt_allocate_image (call, self->shape);
  if (self->image != NULL
      && gt_run_on_worker (
          call, MAX (gt_array_size (&self->image->array), file->size) >= GT_MIN_LONG_IMAGE_SIZE,
          decode_pages, self, clear_decoder))
    image = g_object_ref (self->image);
  g_atomic_rc_box_release_full (self, clear_decoder);
  return image;
}
