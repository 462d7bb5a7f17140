/* Makes a tensor over an Arrow array. Each level of fixed-size lists adds an axis, so a list of
 * 5 lists of 3 floats has shape [5, 3]. The structs come from another library, and each field is
 * checked before it is used. */

#include "core/tensor.h"
#include "io/exchange/arrow-abi.h"
#include "io/exchange/arrow-extension.h"
#include "io/exchange/arrow-types.h"
#include "io/streams/messages.h"

#include <tensor-glib/gtensor-arrow.h>

/* A walk from an array down through its fixed-size lists to their values. */
typedef struct
{
  GtCall *call;
  const GtArrowSchema *schema;
  const GtArrowArray *array;
  gint depth;
  /* The items of @array that the tensor has. */
  gint64 first;
  gint64 count;

  /* The axes so far in the order of memory, and which of them is each axis of the tensor. */
  GtLayout stored;
  gint permutation[GT_MAX_RANK];
  GStringChunk *texts;
} Importer;

static gint32
take_number (const gchar **metadata)
{
  gint32 number;

  memcpy (&number, *metadata, sizeof number);
  *metadata += sizeof number;
  return MAX (number, 0);
}

/* NULL if there is no such key. */
static const gchar *
find_metadata (Importer *self, const gchar *key)
{
  const gchar *next = self->schema->metadata;

  for (gint32 n_pairs = next != NULL ? take_number (&next) : 0; n_pairs > 0; n_pairs--)
    {
      gint32 size = take_number (&next);
      gboolean is_found = (gsize) size == strlen (key) && memcmp (next, key, size) == 0;

      next += size;
      size = take_number (&next);
      if (is_found)
        return g_string_chunk_insert_len (self->texts, next, size);
      next += size;
    }
  return NULL;
}

static gboolean
add_axis (Importer *self, gint64 length)
{
  if (!gt_check_rank (self->call, self->stored.rank + 1))
    return FALSE;
  self->permutation[self->stored.rank] = self->stored.rank;
  gt_layout_append (&self->stored, length, 0, NULL);
  return TRUE;
}

static gboolean
add_tensor_axes (Importer *self, gint64 list_size)
{
  const gchar *json = find_metadata (self, GT_ARROW_EXTENSION_METADATA);
  GT_ABOUT (self->call, "the metadata of " GT_ARROW_FIXED_SHAPE_TENSOR);
  gint first = self->stored.rank;
  GtArrowItem item;

  if (!gt_arrow_item_from_json (self->call, &item, json != NULL ? json : "{}", list_size,
                                self->texts)
      || !gt_check_rank (self->call, first + item.rank))
    return FALSE;
  for (gint i = 0; i < item.rank; i++)
    {
      self->permutation[first + i] = first + (gint) item.permutation[i];
      gt_layout_append (&self->stored, item.shape[i], 0, item.names[i]);
    }
  return TRUE;
}

static gboolean
get_bit (gconstpointer bits, gint64 index)
{
  return ((const guint8 *) bits)[index / 8] >> (index % 8) & 1;
}

/* Nulls outside the tensor's items don't matter, and the count of nulls may include them. */
static gboolean
check_no_nulls (Importer *self)
{
  const guint8 *bitmap = self->array->buffers[0];

  if (self->array->null_count > 0 && bitmap == NULL)
    return gt_fail (self->call, FORMAT,
                    "the array has %" G_GINT64_FORMAT " nulls, but no bitmap of them",
                    self->array->null_count);
  for (gint64 i = 0; self->array->null_count != 0 && bitmap != NULL && i < self->count; i++)
    if (!get_bit (bitmap, self->first + i))
      return gt_fail (self->call, INVALID_ARGUMENT,
                      "item %" G_GINT64_FORMAT
                      " %s null, which a tensor can't hold; fill or drop the nulls first",
                      i / (self->count / self->stored.shape[0]),
                      self->depth > 0 ? "holds a" : "is");
  return TRUE;
}

/* Checks the current array, and moves the range of items by its offset. */
static gboolean
enter (Importer *self, gint64 n_buffers, gint64 n_children)
{
  const GtArrowSchema *schema = self->schema;
  const GtArrowArray *array = self->array;

  if (array->n_buffers != n_buffers || array->buffers == NULL)
    return gt_fail (self->call, FORMAT,
                    "an array of format '%s' needs %" G_GINT64_FORMAT " buffers", schema->format,
                    n_buffers);
  if (schema->n_children != n_children || array->n_children != n_children
      || (n_children > 0 && (schema->children == NULL || array->children == NULL)))
    return gt_fail (self->call, FORMAT, "an array of format '%s' has the wrong children",
                    schema->format);
  if (array->length < 0 || array->offset < 0 || array->offset > G_MAXINT64 - array->length)
    return gt_fail (self->call, FORMAT,
                    "no array has length %" G_GINT64_FORMAT " and offset %" G_GINT64_FORMAT,
                    array->length, array->offset);
  if (self->count > array->length || self->first > array->length - self->count)
    return gt_fail (self->call, FORMAT,
                    "the lists take %" G_GINT64_FORMAT " items from %" G_GINT64_FORMAT
                    " on, of an array of length %" G_GINT64_FORMAT,
                    self->count, self->first, array->length);
  self->first += array->offset;
  return check_no_nulls (self);
}

static gboolean
check_readable (Importer *self)
{
  if (self->schema == NULL || self->schema->release == NULL || self->schema->format == NULL
      || self->array == NULL || self->array->release == NULL)
    return gt_fail (self->call, RELEASED, "the Arrow array or its schema has been released");
  return self->schema->dictionary == NULL
         || gt_fail (self->call, TYPE, "the array is dictionary-encoded; decode it first");
}

static gboolean
is_list (const gchar *format, gint64 *size)
{
  return g_str_has_prefix (format, GT_ARROW_LIST_PREFIX)
         && g_ascii_string_to_signed (format + strlen (GT_ARROW_LIST_PREFIX), 10, 0, G_MAXINT32,
                                      size, NULL);
}

static gboolean
scale (Importer *self, gint64 *number, gint64 factor)
{
  return !__builtin_mul_overflow (*number, factor, number)
         || gt_fail (self->call, OVERFLOW, "the array's offset and length overflow 64 bits");
}

static gboolean
descend (Importer *self, gint64 list_size)
{
  gboolean is_tensor =
      g_strcmp0 (find_metadata (self, GT_ARROW_EXTENSION_NAME), GT_ARROW_FIXED_SHAPE_TENSOR) == 0;

  if (!gt_check_rank (self->call, self->depth + 2) || !enter (self, 1, 1)
      || !(is_tensor ? add_tensor_axes (self, list_size) : add_axis (self, list_size))
      || !scale (self, &self->first, list_size) || !scale (self, &self->count, list_size))
    return FALSE;
  self->schema = self->schema->children[0];
  self->array = self->array->children[0];
  self->depth++;
  return TRUE;
}

static gboolean
find_values (Importer *self, GtType *type)
{
  gint64 list_size;

  while (check_readable (self) && is_list (self->schema->format, &list_size))
    if (!descend (self, list_size))
      return FALSE;
  if (self->call->failed)
    return FALSE;
  for (*type = 0; *type < GT_N_TYPES; ++*type)
    if (g_strcmp0 (gt_arrow_type_format (*type), self->schema->format) == 0)
      return enter (self, 2, 0);
  return gt_fail (self->call, TYPE,
                  "Arrow's format %s isn't of numbers, or fixed-size lists of them",
                  GT_QUOTED (self->schema->format));
}

static gboolean
make_layout (Importer *self, GtType type, GtLayout *layout)
{
  const gchar *names[GT_MAX_RANK];

  if (!gt_check_size (self->call, &self->stored, type))
    return FALSE;
  gt_layout_pack (&self->stored, type);
  gt_layout_init (layout, 0);
  for (gint axis = 0; axis < self->stored.rank; axis++)
    {
      gint place = self->permutation[axis];

      gt_layout_append (layout, self->stored.shape[place], self->stored.strides[place], NULL);
      names[axis] = self->stored.names[place];
    }
  return gt_layout_set_names (self->call, layout, names, layout->rank);
}

static GTensor *
unpack_bits (Importer *self, GtLayout *layout, GtArrowArray *owner)
{
  GTensor *tensor =
      gt_tensor_allocate (self->call, gtensor_device_get_cpu (), GT_BOOL, layout, FALSE);
  gconstpointer bits = self->array->buffers[1];
  gchar *flags;

  if (tensor == NULL)
    return NULL;
  flags = gt_array_data (&tensor->array);
  for (gint64 i = 0; i < self->count; i++)
    flags[i] = (gchar) get_bit (bits, self->first + i);
  owner->release (owner);
  return tensor;
}

static GTensor *
share_values (Importer *self, GtType type, const GtLayout *layout, GtArrowArray *owner)
{
  g_autoptr (GtStorage) storage = NULL;
  gint64 end = self->first + self->count;
  gchar *data = NULL;

  if (!scale (self, &end, gt_type_size (type)))
    return NULL;
  if (self->count > 0)
    data = (gchar *) self->array->buffers[1] + self->first * gt_type_size (type);
  storage = gt_storage_new_foreign (data, gt_arrow_array_free, g_memdup2 (owner, sizeof *owner));
  owner->release = NULL;
  return gt_tensor_new (gtensor_device_get_cpu (), storage, type, layout);
}

/**
 * gtensor_from_arrow:
 * @schema: (type gpointer): an `ArrowSchema`, which stays the caller's
 * @array: (type gpointer): an `ArrowArray` of that type
 * @error: return location for a #GError, or %NULL
 *
 * Makes an immutable tensor over the memory of an Arrow array, without copying it. The array has
 * integers, floats or booleans; or fixed-size lists of them, each level of which adds an axis; or
 * the type `arrow.fixed_shape_tensor`, whose permutation and names the tensor takes. Booleans are
 * single bits in Arrow, so they give a mutable copy, but those of `arrow.bool8` are shared. A null
 * among the elements is an error.
 *
 * On success the contents of @array are moved out, which marks it released. The library calls
 * their `release` on whichever thread lets go of the memory last. On failure @array is untouched.
 *
 * Returns: (transfer full): the tensor, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_from_arrow (const struct ArrowSchema *schema, struct ArrowArray *array, GError **error)
{
  GT_REQUIRE (schema != NULL, NULL);
  GT_REQUIRE (array != NULL, NULL);

  GtCall *call = GT_CALL ("from_arrow", error);
  g_autoptr (GStringChunk) texts = g_string_chunk_new (256);
  Importer walk = { .call = call, .schema = schema, .array = array, .texts = texts };
  GtLayout layout;
  GtType type;

  if (!check_readable (&walk))
    return NULL;
  walk.count = array->length;
  gt_layout_append (&walk.stored, array->length, 0,
                    find_metadata (&walk, GT_ARROW_FIRST_AXIS_NAME));
  if (!find_values (&walk, &type) || !make_layout (&walk, type, &layout))
    return NULL;
  if (walk.count > 0 && walk.array->buffers[1] == NULL)
    return gt_fail_null (call, FORMAT,
                         "the array has %" G_GINT64_FORMAT " values, but no buffer of them",
                         walk.count);
  if (type == GT_BOOL)
    return GT_GIVE (unpack_bits (&walk, &layout, array));
  /* This extension type stores booleans as tensors do: in bytes, of which any but 0 is true. */
  if (type == GT_I8
      && g_strcmp0 (find_metadata (&walk, GT_ARROW_EXTENSION_NAME), GT_ARROW_BOOL8) == 0)
    type = GT_BOOL;
  return GT_GIVE (share_values (&walk, type, &layout, array));
}
