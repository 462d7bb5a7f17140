/* PNG, through libpng. It reports an error by a longjmp(), so the functions that call it own
 * nothing: what must be freed is in a struct of the caller of run(). */

#include "io/formats/elements.h"
#include "io/formats/image/codecs.h"
#include "ops/data/copy.h"
#include "runtime/headroom.h"

#include <png.h>

typedef struct
{
  GtCall *call;
  png_structp png;
  png_infop info;
  GTensor *image;
  /* For decoding: the file, and how much of it has been read. */
  const GtImageFile *file;
  gint64 position;
  /* For encoding. */
  GtSink *sink;
} Codec;

/* If a function of ours caused the error, the call has its cause already. */
G_NORETURN static void
on_error (png_structp png, png_const_charp message)
{
  const Codec *self = png_get_error_ptr (png);

  gt_report (self->call, GTENSOR_ERROR_FORMAT, "libpng can't %s the png image: %s",
             self->sink != NULL ? "encode" : "decode", message);
  png_longjmp (png, 1);
}

/* libpng would print it. Its warnings are about chunks that don't bear on the samples. */
static void
on_warning (png_structp png, png_const_charp message)
{
}

static png_voidp
allocate (png_structp png, png_alloc_size_t size)
{
  const Codec *self = png_get_mem_ptr (png);
  gpointer memory = gt_check_headroom (self->call, size) ? g_try_malloc (size) : NULL;

  return memory != NULL ? memory
                        : gt_fail_null (self->call, NO_MEMORY, "there is no memory for libpng");
}

static void
release (png_structp png, png_voidp memory)
{
  g_free (memory);
}

static void
stop_unless (const Codec *self, gboolean is_well)
{
  if (!is_well)
    png_error (self->png, "the call failed");
}

/* Runs @steps, which libpng may break off at any point. */
static gboolean
run (Codec *self, void (*steps) (Codec *self))
{
  self->info = self->png != NULL ? png_create_info_struct (self->png) : NULL;
  if (self->info == NULL)
    return gt_fail (self->call, NO_MEMORY, "libpng can't start");
  if (setjmp (png_jmpbuf (self->png)) != 0)
    return FALSE;
  /* Our own limits take the place of libpng's, which is a million pixels on each side. */
  png_set_user_limits (self->png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
  steps (self);
  return !self->call->failed;
}

static png_bytep
get_row (const Codec *self, gint64 row)
{
  return (png_bytep) gt_array_data (&self->image->array) + row * self->image->array.strides[0];
}

static void
read_bytes (png_structp png, png_bytep buffer, size_t size)
{
  Codec *self = png_get_io_ptr (png);

  stop_unless (self, gt_check_not_cancelled (self->call));
  if (size > (gsize) (self->file->size - self->position))
    png_error (png, "the file is truncated");
  memcpy (buffer, self->file->bytes->data + self->position, size);
  self->position += (gint64) size;
}

/* Asks libpng for whole bytes in the machine's order, and gives the shape that results. */
static GtImageShape
choose_samples (const Codec *self)
{
  png_structp png = self->png;
  gint colours = png_get_color_type (png, self->info);
  gboolean is_deep = png_get_bit_depth (png, self->info) == 16;
  gboolean is_grey = (colours & PNG_COLOR_MASK_COLOR) == 0;
  GtImageShape shape = { 1, png_get_image_height (png, self->info),
                         png_get_image_width (png, self->info), png_get_channels (png, self->info),
                         is_deep ? GT_U16 : GT_U8 };

  if (is_deep && !GT_IS_BIG_ENDIAN)
    png_set_swap (png);
  if (self->file->wants_indices && (is_grey || colours == PNG_COLOR_TYPE_PALETTE))
    {
      png_set_packing (png);
      return shape;
    }

  png_set_expand (png);
  if (is_grey && !is_deep)
    png_set_gray_to_rgb (png);
  shape.n_channels = is_grey && is_deep ? 1 : 3;
  if ((colours & PNG_COLOR_MASK_ALPHA) != 0 || png_get_valid (png, self->info, PNG_INFO_tRNS) != 0)
    shape.n_channels++;
  return shape;
}

static void
decode (Codec *self)
{
  GtImageShape shape;
  gint n_passes;

  png_set_read_fn (self->png, self, read_bytes);
  /* Text and colour profiles are passed over at any size, and never inflated. */
  png_set_keep_unknown_chunks (self->png, PNG_HANDLE_CHUNK_NEVER, NULL, -1);
  png_set_chunk_malloc_max (self->png, 0);
  png_read_info (self->png, self->info);

  shape = choose_samples (self);
  stop_unless (self, gt_check_image_size (self->call, shape, self->file->size));
  n_passes = png_set_interlace_handling (self->png);
  png_read_update_info (self->png, self->info);
  self->image = gt_allocate_image (self->call, shape);
  stop_unless (self, self->image != NULL
                         && (gint64) png_get_rowbytes (self->png, self->info)
                                == shape.width * shape.n_channels * gt_type_size (shape.type));

  for (gint pass = 0; pass < n_passes; pass++)
    for (gint64 row = 0; row < shape.height; row++)
      {
        stop_unless (self, gt_check_not_cancelled (self->call));
        png_read_row (self->png, get_row (self, row), NULL);
      }
  png_read_end (self->png, NULL);
}

GTensor *
gt_decode_png (GtCall *call, const GtImageFile *file)
{
  Codec self = { .call = call, .file = file };

  self.png = png_create_read_struct_2 (PNG_LIBPNG_VER_STRING, &self, on_error, on_warning, &self,
                                       allocate, release);
  run (&self, decode);
  png_destroy_read_struct (&self.png, &self.info, NULL);
  gt_replace (&self.image, gt_turn_upright (call, self.image, file->header.orientation));
  return self.image;
}

static void
write_bytes (png_structp png, png_bytep bytes, size_t size)
{
  const Codec *self = png_get_io_ptr (png);

  stop_unless (self, gt_check_not_cancelled (self->call)
                         && gt_sink_write (self->call, self->sink, bytes, (gint64) size));
}

/* Without one, libpng would take the codec for a FILE. */
static void
flush (png_structp png)
{
}

static void
encode (Codec *self)
{
  static const gint colour_types[] = { PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GRAY_ALPHA,
                                       PNG_COLOR_TYPE_RGB, PNG_COLOR_TYPE_RGB_ALPHA };
  const GtArray *array = &self->image->array;

  png_set_write_fn (self->png, self, write_bytes, flush);
  png_set_IHDR (self->png, self->info, (png_uint_32) array->shape[1], (png_uint_32) array->shape[0],
                8 * (gint) gt_type_size (array->type), colour_types[array->shape[2] - 1],
                PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
  png_write_info (self->png, self->info);
  if (!GT_IS_BIG_ENDIAN)
    png_set_swap (self->png);
  for (gint64 row = 0; row < array->shape[0]; row++)
    {
      stop_unless (self, gt_check_not_cancelled (self->call));
      png_write_row (self->png, get_row (self, row));
    }
  png_write_end (self->png, NULL);
}

gboolean
gt_encode_png (GtCall *call, GtSink *sink, GTensor *image)
{
  Codec self = { .call = call, .sink = sink };

  self.image = gt_as_packed (call, image, image->array.type);
  /* A handler of the progress signal could close the scope that a copy is in. */
  gt_replace (&self.image, gt_tensor_hold (call, self.image));
  if (self.image == NULL)
    return FALSE;
  self.png = png_create_write_struct_2 (PNG_LIBPNG_VER_STRING, &self, on_error, on_warning, &self,
                                        allocate, release);
  run (&self, encode);
  png_destroy_write_struct (&self.png, &self.info);
  g_object_unref (self.image);
  return !call->failed;
}
