#pragma once

#if !defined(GTENSOR_INSIDE) && !defined(GTENSOR_COMPILATION)
#error "Only <tensor-glib/tensor-glib.h> can be included directly."
#endif

#include <gio/gio.h>
#include <tensor-glib/gtensor-version.h>

G_BEGIN_DECLS

/**
 * GTensorFormat:
 * @GTENSOR_FORMAT_AUTO: told from the content on reading, and from the file's name on writing
 * @GTENSOR_FORMAT_NPY: NumPy's `.npy`: one tensor of any type but bf16
 * @GTENSOR_FORMAT_NPZ: NumPy's `.npz`: a zip archive of named `.npy` files
 * @GTENSOR_FORMAT_SAFETENSORS: `.safetensors`: named tensors of any type but c128, with dimension
 *   names and metadata. A `.safetensors.index.json` is read as all of its shards.
 * @GTENSOR_FORMAT_IDX: `.idx`, the format of MNIST: one tensor of ui8, i8, i16, i32, f32 or f64
 * @GTENSOR_FORMAT_ARROW: Arrow's tensor IPC message, `.arrow` or `.tensor`: one tensor of integers,
 *   f16, f32 or f64, with dimension names
 * @GTENSOR_FORMAT_CSV: `.csv`, `.tsv` or `.txt`: one table of numbers of any type, as text
 * @GTENSOR_FORMAT_IMAGE: one image, written as PNG unless the name ends in `.jpg`, `.jpeg`, `.tif`,
 *   `.tiff` or `.bmp`
 * @GTENSOR_FORMAT_TIFF: an image that is written as TIFF whatever the name, as a stream needs. A
 *   reader calls every image %GTENSOR_FORMAT_IMAGE. Since: 1.1
 *
 * A file format.
 *
 * Since: 1.0
 */
typedef enum
{
  GTENSOR_FORMAT_AUTO,
  GTENSOR_FORMAT_NPY,
  GTENSOR_FORMAT_NPZ,
  GTENSOR_FORMAT_SAFETENSORS,
  GTENSOR_FORMAT_IDX,
  GTENSOR_FORMAT_ARROW,
  GTENSOR_FORMAT_CSV,
  GTENSOR_FORMAT_IMAGE,
  GTENSOR_FORMAT_TIFF,
} GTensorFormat;

#define GTENSOR_TYPE_FILE_OPTIONS (gtensor_file_options_get_type ())
GTENSOR_API
G_DECLARE_FINAL_TYPE (GTensorFileOptions, gtensor_file_options, GTENSOR, FILE_OPTIONS, GObject)

GTENSOR_API
GTensorFileOptions *gtensor_file_options_new (void);

GTENSOR_API
void gtensor_file_options_set_format (GTensorFileOptions *self, GTensorFormat format);

GTENSOR_API
GTensorFormat gtensor_file_options_get_format (GTensorFileOptions *self);

GTENSOR_API
void gtensor_file_options_set_compressed (GTensorFileOptions *self, gboolean compressed);

GTENSOR_API
gboolean gtensor_file_options_get_compressed (GTensorFileOptions *self);

GTENSOR_API
void
gtensor_file_options_set_metadata (GTensorFileOptions *self, const gchar *key, const gchar *value);

GTENSOR_API
const gchar *gtensor_file_options_get_metadata (GTensorFileOptions *self, const gchar *key);

GTENSOR_API
void gtensor_file_options_set_durable (GTensorFileOptions *self, gboolean durable);

GTENSOR_API
gboolean gtensor_file_options_get_durable (GTensorFileOptions *self);

GTENSOR_API
void gtensor_file_options_set_palette_indices (GTensorFileOptions *self, gboolean palette_indices);

GTENSOR_API
gboolean gtensor_file_options_get_palette_indices (GTensorFileOptions *self);

G_END_DECLS
