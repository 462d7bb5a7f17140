/* Arrow's tensor IPC message: a marker, the length of the header, the header as a flatbuffer, and
 * the elements. All is little-endian. Before version 0.15, Arrow wrote no marker. */

#include "io/formats/bytes.h"
#include "io/formats/flatbuffer.h"
#include "io/formats/format.h"

#define MARKER G_MAXUINT32
#define PREFIX_SIZE (2 * sizeof (guint32))
#define BODY_ALIGNMENT 64
#define MAX_HEADER_SIZE (1 << 20)
#define TABLE_FILE_MAGIC "ARROW1"

/* The fields of each table, and the values of enumerations, from Arrow's schemas. */
/* clang-format off */
enum { MESSAGE_VERSION, MESSAGE_KIND, MESSAGE_HEADER, MESSAGE_BODY_SIZE, N_MESSAGE_FIELDS };
enum { TENSOR_TYPE_KIND, TENSOR_TYPE, TENSOR_SHAPE, TENSOR_STRIDES, TENSOR_DATA, N_TENSOR_FIELDS };
enum { DATA_OFFSET, DATA_SIZE };
enum { DIMENSION_LENGTH, DIMENSION_NAME, N_DIMENSION_FIELDS };
enum { INTEGER_BITS, INTEGER_IS_SIGNED, N_INTEGER_FIELDS };
enum { FLOAT_PRECISION, N_FLOAT_FIELDS };

enum { VERSION_4 = 3, VERSION_5 };
enum { KIND_SCHEMA = 1, KIND_TENSOR = 4, KIND_SPARSE_TENSOR };
enum { TYPE_INTEGER = 2, TYPE_FLOAT };
/* clang-format on */

static const GtType float_types[] = { GT_F16, GT_F32, GT_F64 };

static guint32
load_word (const guint8 *bytes)
{
  return (guint32) gt_get_little_endian (bytes, sizeof (guint32));
}

static gboolean
is_table_file (const guint8 *head)
{
  return memcmp (head, TABLE_FILE_MAGIC "\0", PREFIX_SIZE) == 0;
}

/* Arrow's other messages and files are claimed too, so that the error can say what they are. */
static gboolean
sniff (const guint8 *head, gsize size)
{
  GtFlatReader reader;
  GtFlatTable message;

  if (size < PREFIX_SIZE)
    return FALSE;
  if (load_word (head) == MARKER || is_table_file (head))
    return TRUE;
  reader = (GtFlatReader){ .data = head + sizeof (guint32), .size = size - sizeof (guint32) };
  message = gt_flat_get_root (&reader);
  return load_word (head) % 8 == sizeof (guint32)
         && gt_flat_get_number (message, MESSAGE_VERSION, sizeof (gint16)) == VERSION_4
         && gt_flat_get_number (message, MESSAGE_KIND, 1) == KIND_TENSOR;
}

static gboolean
check_undamaged (GtCall *call, const GtFlatReader *reader)
{
  return !reader->is_damaged || gt_fail (call, FORMAT, "the Arrow header is damaged");
}

static gboolean
refuse_table (GtCall *call)
{
  return gt_fail (call, FORMAT, "this is an Arrow table, not a tensor message");
}

/* Gives the flatbuffer, with its @size and the offset of its @end. */
static GtStorage *
read_header (GtCall *call, GtSource *source, gsize *size, gint64 *end)
{
  guint8 prefix[PREFIX_SIZE];
  gint64 start;

  if (!gt_source_read (call, source, 0, prefix, sizeof prefix, "the header's length")
      || (is_table_file (prefix) && !refuse_table (call)))
    return NULL;
  start = load_word (prefix) == MARKER ? PREFIX_SIZE : sizeof (guint32);
  *size = load_word (prefix + start - sizeof (guint32));
  if (!gt_check_size_limit (call, "a header", *size, MAX_HEADER_SIZE))
    return NULL;
  *end = start + (gint64) *size;
  return gt_source_read_copy (call, source, start, *end - start, "the header");
}

static gboolean
check_is_tensor (GtCall *call, GtFlatTable message)
{
  gint64 version = gt_flat_get_number (message, MESSAGE_VERSION, sizeof (gint16));
  gint64 kind = gt_flat_get_number (message, MESSAGE_KIND, 1);

  if (!check_undamaged (call, message.reader))
    return FALSE;
  if (version != VERSION_4 && version != VERSION_5)
    return gt_fail (call, FORMAT, "the Arrow header has version %" G_GINT64_FORMAT ", not 4 or 5",
                    version + 1);
  if (kind == KIND_SPARSE_TENSOR)
    return gt_fail (call, FORMAT, "this is a sparse Arrow tensor, and only dense ones are read");
  if (kind >= KIND_SCHEMA && kind < KIND_TENSOR)
    return refuse_table (call);
  return kind == KIND_TENSOR
         || gt_fail (call, FORMAT,
                     "this is an Arrow message of kind %" G_GINT64_FORMAT ", not a tensor", kind);
}

static gboolean
read_type (GtCall *call, GtFlatTable tensor, GtType *type)
{
  gint64 kind = gt_flat_get_number (tensor, TENSOR_TYPE_KIND, 1);
  GtFlatTable details = gt_flat_get_table (tensor, TENSOR_TYPE);

  if (kind == TYPE_INTEGER)
    {
      gint64 bits = gt_flat_get_number (details, INTEGER_BITS, sizeof (gint32));
      gint sign = gt_flat_get_number (details, INTEGER_IS_SIGNED, 1) ? GT_SIGNED : GT_UNSIGNED;

      for (*type = 0; *type < GT_N_TYPES; ++*type)
        if (gt_type_is (*type, sign) && 8 * gt_type_size (*type) == bits)
          return TRUE;
    }
  else if (kind == TYPE_FLOAT)
    {
      guint64 precision = gt_flat_get_number (details, FLOAT_PRECISION, sizeof (gint16));

      if (precision < G_N_ELEMENTS (float_types))
        {
          *type = float_types[precision];
          return TRUE;
        }
    }
  return check_undamaged (call, tensor.reader)
         && gt_fail (call, TYPE,
                     "no element type matches this one, of Arrow's kind %" G_GINT64_FORMAT, kind);
}

static gboolean
read_layout (GtCall *call, GtFlatTable tensor, GtLayout *layout)
{
  GtFlatVector dimensions = gt_flat_get_vector (tensor, TENSOR_SHAPE, GT_FLAT_REFERENCE_SIZE);
  const gchar *names[GT_MAX_RANK];
  gint64 shape[GT_MAX_RANK];

  if (!gt_check_stored_rank (call, dimensions.length))
    return FALSE;
  for (guint32 axis = 0; axis < dimensions.length; axis++)
    {
      GtFlatTable dimension = gt_flat_get_table_at (dimensions, axis);

      shape[axis] = gt_flat_get_number (dimension, DIMENSION_LENGTH, sizeof (gint64));
      names[axis] = gt_flat_get_string (dimension, DIMENSION_NAME);
    }
  return check_undamaged (call, tensor.reader)
         && gt_layout_init_shape (call, layout, shape, dimensions.length)
         && gt_layout_set_names (call, layout, names, dimensions.length);
}

static gboolean
read_strides (GtCall *call, GtFlatTable tensor, GtEntry *entry)
{
  GtFlatVector strides = gt_flat_get_vector (tensor, TENSOR_STRIDES, sizeof (gint64));

  if (strides.length != 0 && strides.length != (guint32) entry->rank)
    return gt_fail (call, FORMAT, "there are %u strides for shape %s", strides.length,
                    GT_SHAPE (entry));
  for (guint32 axis = 0; axis < strides.length; axis++)
    {
      gint64 stride = gt_flat_get_number_at (strides, axis);

      if (stride < 0)
        return gt_fail (call, FORMAT, "axis %u has the negative stride %" G_GINT64_FORMAT, axis,
                        stride);
      if (entry->shape[axis] > 1)
        entry->strides[axis] = stride;
    }
  return TRUE;
}

static gboolean
place_in_body (GtCall *call, GtFlatTable tensor, gint64 body_size, GtEntry *entry)
{
  gint64 offset = gt_flat_get_member (tensor, TENSOR_DATA, DATA_OFFSET);
  gint64 size = gt_flat_get_member (tensor, TENSOR_DATA, DATA_SIZE);
  gint64 extent = gt_entry_get_extent (entry);

  if (!check_undamaged (call, tensor.reader))
    return FALSE;
  if (offset < 0 || size < 0 || size > body_size || offset > body_size - size)
    return gt_fail (call, FORMAT,
                    "%" G_GINT64_FORMAT " bytes of data at offset %" G_GINT64_FORMAT
                    " don't lie in a body of %" G_GINT64_FORMAT,
                    size, offset, body_size);
  /* The last test stops overlapping strides from making a huge tensor of a few bytes. */
  if (extent < 0 || extent > size || gt_entry_count_bytes (entry) > size)
    return gt_fail (
        call, FORMAT,
        "shape %s of %s with strides %s doesn't fit in %" G_GINT64_FORMAT " bytes of data",
        GT_SHAPE (entry), gt_type_name (entry->type), GT_LIST (entry->strides, entry->rank), size);
  entry->offset += offset;
  return TRUE;
}

static gboolean
list (GtCall *call, GtSource *source, const GtFileSettings *settings, GtCatalog *catalog)
{
  gint64 body_start = 0, body_size;
  GtFlatReader reader = { 0 };
  g_autoptr (GtStorage) header = read_header (call, source, &reader.size, &body_start);
  GtFlatTable message, tensor;
  GtLayout layout;
  GtEntry *entry;
  GtType type;

  if (header == NULL)
    return FALSE;
  reader.data = (const guint8 *) header->data;
  message = gt_flat_get_root (&reader);
  tensor = gt_flat_get_table (message, MESSAGE_HEADER);
  body_size = gt_flat_get_number (message, MESSAGE_BODY_SIZE, sizeof (gint64));
  if (!check_is_tensor (call, message) || !read_type (call, tensor, &type)
      || !read_layout (call, tensor, &layout))
    return FALSE;

  entry = gt_catalog_add (call, catalog, "", type, &layout);
  if (entry == NULL)
    return FALSE;
  entry->offset = body_start;
  entry->is_byte_swapped = GT_IS_BIG_ENDIAN;
  return read_strides (call, tensor, entry) && place_in_body (call, tensor, body_size, entry)
         && gt_source_require (call, source, body_start, body_size, "the data");
}

static gboolean
check (GtCall *call, const GtEntry *entry)
{
  return (gt_type_is (entry->type, GT_INTEGER | GT_FLOAT) && entry->type != GT_BF16)
         || gt_fail (call, TYPE, "an Arrow tensor can't hold %s; %s can",
                     gt_type_name (entry->type), entry->type == GT_BF16 ? "safetensors" : ".npy");
}

static void
add_type (GString *header, gsize tensor, GtType type)
{
  gboolean is_integer = gt_type_is (type, GT_INTEGER);
  guint n_fields = is_integer ? N_INTEGER_FIELDS : N_FLOAT_FIELDS;
  gsize details =
      gt_flat_add_table (header, gt_flat_slot (tensor, TENSOR_TYPE), n_fields, n_fields);

  gt_flat_set_slot (header, tensor, TENSOR_TYPE_KIND, is_integer ? TYPE_INTEGER : TYPE_FLOAT);
  if (is_integer)
    {
      gt_flat_set_slot (header, details, INTEGER_BITS, 8 * gt_type_size (type));
      gt_flat_set_slot (header, details, INTEGER_IS_SIGNED, gt_type_is (type, GT_SIGNED));
    }
  for (guint precision = 0; precision < G_N_ELEMENTS (float_types); precision++)
    if (float_types[precision] == type)
      gt_flat_set_slot (header, details, FLOAT_PRECISION, precision);
}

static void
add_axes (GString *header, gsize tensor, const GtEntry *entry, gboolean is_column_major)
{
  gsize dimensions = gt_flat_add_vector (header, gt_flat_slot (tensor, TENSOR_SHAPE), entry->rank,
                                         GT_FLAT_REFERENCE_SIZE);
  gsize strides = gt_flat_add_vector (header, gt_flat_slot (tensor, TENSOR_STRIDES), entry->rank,
                                      sizeof (gint64));
  gint64 stride = gt_type_size (entry->type);

  for (gint i = 0; i < entry->rank; i++)
    {
      gint axis = is_column_major ? i : entry->rank - 1 - i;
      gsize dimension =
          gt_flat_add_table (header, dimensions + (gsize) axis * GT_FLAT_REFERENCE_SIZE,
                             N_DIMENSION_FIELDS, N_DIMENSION_FIELDS);

      gt_flat_set_slot (header, dimension, DIMENSION_LENGTH, entry->shape[axis]);
      gt_flat_add_string (header, gt_flat_slot (dimension, DIMENSION_NAME), entry->names[axis]);
      gt_flat_set_slot (header, strides, axis, stride);
      /* Arrow gives every axis of an empty tensor the stride of one element. */
      stride *= gt_entry_count_bytes (entry) > 0 ? entry->shape[axis] : 1;
    }
}

static GString *
make_header (const GtEntry *entry, gboolean is_column_major)
{
  GString *header = gt_flat_new ();
  gsize message = gt_flat_add_table (header, 0, N_MESSAGE_FIELDS, N_MESSAGE_FIELDS);
  gsize tensor = gt_flat_add_table (header, gt_flat_slot (message, MESSAGE_HEADER), N_TENSOR_FIELDS,
                                    TENSOR_DATA + DATA_SIZE + 1);

  gt_flat_set_slot (header, message, MESSAGE_VERSION, VERSION_5);
  gt_flat_set_slot (header, message, MESSAGE_KIND, KIND_TENSOR);
  gt_flat_set_slot (header, message, MESSAGE_BODY_SIZE, gt_entry_count_bytes (entry));
  gt_flat_set_slot (header, tensor, TENSOR_DATA + DATA_SIZE, gt_entry_count_bytes (entry));
  add_type (header, tensor, entry->type);
  add_axes (header, tensor, entry, is_column_major);
  gt_flat_align (header, BODY_ALIGNMENT, PREFIX_SIZE);
  return header;
}

static gboolean
write_tensor (GtCall *call, GtWriteContext *output, GtEntry *entry, GTensor *tensor)
{
  g_autoptr (GString) header = make_header (entry, gt_is_stored_by_columns (tensor));
  guint32 prefix[] = { MARKER, GUINT32_TO_LE (header->len) };
  g_autoptr (GTensor) in_order = gt_in_stored_order (call, tensor);

  if (header->len > MAX_HEADER_SIZE)
    return gt_fail (call, LIMIT, "the dimension names take the header past its limit of %d bytes",
                    MAX_HEADER_SIZE);

  return gt_sink_write (call, output->sink, prefix, sizeof prefix)
         && gt_sink_write_string (call, output->sink, header)
         && gt_write_elements (call, output->sink, in_order, GT_IS_BIG_ENDIAN);
}

const GtFormat gt_arrow_format = {
  .id = GTENSOR_FORMAT_ARROW,
  .name = "Arrow",
  .extensions = ".arrow .tensor",
  .sniff = sniff,
  .list = list,
  .check = check,
  .write = write_tensor,
};
