/* Describes a tensor in the two structs of Arrow's C data interface, sharing its memory if Arrow
 * allows that layout. */

#include "io/exchange/arrow-abi.h"
#include "io/exchange/arrow-extension.h"
#include "io/exchange/arrow-types.h"
#include "ops/data/allocate.h"
#include "ops/data/copy.h"

#include <tensor-glib/gtensor-arrow.h>

/**
 * SECTION:gtensor-arrow
 * @title: Arrow
 * @short_description: Sharing memory through Arrow's C data interface
 *
 * The interface describes an array in two C structs, `ArrowSchema` for its type and `ArrowArray`
 * for its memory. A vector is an array of numbers. A tensor with more axes is an array of the
 * extension type `arrow.fixed_shape_tensor`, with one item for each index of its first axis.
 *
 * The library declares only the tags of the two structs, and doesn't link Arrow. Declare them as
 * Arrow's specification does, before or after this library's header.
 */

/* What a struct owns. A consumer may move a child out and keep it for longer than its parent, so
 * each has a block of its own. */

typedef struct
{
  gchar *format;
  gchar *metadata;
  GtArrowSchema child;
  GtArrowSchema *children[1];
} SchemaParts;

typedef struct
{
  GtStorage *storage;
  gconstpointer buffers[2];
  GtArrowArray child;
  GtArrowArray *children[1];
} ArrayParts;

static void
release_schema (GtArrowSchema *self)
{
  SchemaParts *parts = self->private_data;

  if (parts->child.release != NULL)
    parts->child.release (&parts->child);
  g_free (parts->format);
  g_free (parts->metadata);
  g_free (parts);
  self->release = NULL;
}

static void
release_array (GtArrowArray *self)
{
  ArrayParts *parts = self->private_data;

  if (parts->child.release != NULL)
    parts->child.release (&parts->child);
  g_clear_pointer (&parts->storage, gt_storage_unref);
  g_free (parts);
  self->release = NULL;
}

/* These two give the place for a child. Setting n_children brings it into use. */

static GtArrowSchema *
init_schema (GtArrowSchema *self, const gchar *name, const gchar *format, gchar *metadata)
{
  SchemaParts *parts = g_new0 (SchemaParts, 1);

  parts->format = g_strdup (format);
  parts->metadata = metadata;
  parts->children[0] = &parts->child;
  *self = (GtArrowSchema){
    .format = parts->format,
    .name = name,
    .metadata = metadata,
    /* Arrow's own fields are nullable, and types that differ in that aren't equal. */
    .flags = GT_ARROW_NULLABLE,
    .children = parts->children,
    .release = release_schema,
    .private_data = parts,
  };
  return &parts->child;
}

static GtArrowArray *
init_array (GtArrowArray *self, gint64 length, const GtArray *values)
{
  ArrayParts *parts = g_new0 (ArrayParts, 1);

  if (values != NULL)
    {
      parts->storage = gt_storage_ref (values->storage);
      parts->buffers[1] = length > 0 ? gt_array_data (values) : NULL;
    }
  parts->children[0] = &parts->child;
  *self = (GtArrowArray){
    .length = length,
    .n_buffers = values != NULL ? 2 : 1,
    .buffers = parts->buffers,
    .children = parts->children,
    .release = release_array,
    .private_data = parts,
  };
  return &parts->child;
}

/* Finds the order in memory of the axes after the first. FALSE if the memory can't be shared. */
static gboolean
find_item_order (const GtArray *array, gint *order)
{
  gint64 stride = gt_type_size (array->type);

  for (gint i = 0; i < array->rank - 1; i++)
    order[i] = i;
  if (!gt_array_is_aligned (array))
    return FALSE;
  if (gt_array_is_row_major (array))
    return TRUE;

  gt_sort_axes (array->strides + 1, array->rank - 1, order);
  for (gint i = array->rank - 1; i >= 0; i--)
    {
      gint axis = i > 0 ? order[i - 1] + 1 : 0;

      if (array->shape[axis] > 1 && array->strides[axis] != stride)
        return FALSE;
      stride *= array->shape[axis];
    }

  /* pyarrow 27 reads the wrong elements under a permutation that isn't its own inverse, and a
   * producer can't tell who is asking. */
  for (gint i = 0; i < array->rank - 1; i++)
    if (order[order[i]] != i)
      return FALSE;
  return TRUE;
}

static void
describe_item (GtCall *call, GTensor *tensor, const gint *order, GString *json)
{
  GtArrowItem item = { .rank = tensor->array.rank - 1 };

  for (gint i = 0; i < item.rank; i++)
    {
      item.shape[i] = tensor->array.shape[order[i] + 1];
      item.names[i] = gt_tensor_name (tensor, order[i] + 1);
      item.permutation[order[i]] = i;
    }
  gt_arrow_item_to_json (call, &item, json);
}

static void
append_number (GString *metadata, gint32 number)
{
  g_string_append_len (metadata, (const gchar *) &number, sizeof number);
}

static void
append_pair (GString *metadata, const gchar *key, const gchar *value)
{
  append_number (metadata, (gint32) strlen (key));
  g_string_append (metadata, key);
  append_number (metadata, (gint32) strlen (value));
  g_string_append (metadata, value);
}

/* NULL if there is none, or if the call fails. */
static gchar *
make_metadata (GtCall *call, GTensor *tensor, const gint *order)
{
  const gchar *first_name = gt_tensor_name (tensor, 0);
  gint32 n_pairs = (tensor->array.rank > 1 ? 2 : 0) + (first_name != NULL);
  GString *metadata;

  if (n_pairs == 0)
    return NULL;
  metadata = g_string_new (NULL);
  append_number (metadata, n_pairs);
  if (tensor->array.rank > 1)
    {
      g_autoptr (GString) item = g_string_new (NULL);

      describe_item (call, tensor, order, item);
      append_pair (metadata, GT_ARROW_EXTENSION_NAME, GT_ARROW_FIXED_SHAPE_TENSOR);
      append_pair (metadata, GT_ARROW_EXTENSION_METADATA, item->str);
    }
  if (first_name != NULL)
    append_pair (metadata, GT_ARROW_FIRST_AXIS_NAME, first_name);
  return g_string_free (metadata, call->failed);
}

/* A bit for each element of @flags, which has no gaps, in the order of memory. */
static GTensor *
pack_bits (GtCall *call, GTensor *flags)
{
  const gchar *source = gt_array_data (&flags->array);
  gint64 size = gt_array_size (&flags->array);
  GTensor *bits = gt_allocate_vector (call, flags, GT_U8, size / 8 + 1);

  for (gint64 first = 0; bits != NULL && first <= size; first += 8)
    {
      guint byte = 0;

      for (gint64 bit = 0; bit < MIN (8, size - first); bit++)
        byte |= (guint) (source[first + bit] != 0) << bit;
      gt_array_data (&bits->array)[first / 8] = (gchar) byte;
    }
  return bits;
}

static gboolean
check_exportable (GtCall *call, const GtArray *array)
{
  if (gt_arrow_type_format (array->type) == NULL)
    return gt_fail (call, TYPE, "Arrow has no type for %s", gt_type_name (array->type));
  if (array->rank == 0)
    return gt_fail (call, SHAPE, "an Arrow array has a length, which a 0-d tensor lacks");
  if (gt_product (array->shape + 1, array->rank - 1) > G_MAXINT32)
    return gt_fail (call, LIMIT, "an item of shape %s is past Arrow's limit of %d elements",
                    GT_LIST (array->shape + 1, array->rank - 1), G_MAXINT32);
  return TRUE;
}

/**
 * gtensor_to_arrow:
 * @self: a #GTensor
 * @schema: (type gpointer): an `ArrowSchema` to fill in
 * @array: (type gpointer): an `ArrowArray` to fill in
 * @error: return location for a #GError, or %NULL
 *
 * Exports the tensor as an Arrow array with no nulls. The caller releases each struct, on any
 * thread. The memory stays valid until then, even if the tensor is released. On failure the
 * structs are untouched.
 *
 * Memory is shared if the elements are aligned, leave no gaps, and have the first axis outermost;
 * pairs of the other axes may be swapped. Any other tensor is copied, and so is one of bool, for which
 * Arrow uses single bits. Arrow takes its arrays to be immutable, so don't write to the tensor
 * while one is in use.
 *
 * Arrow has no bf16, no complex numbers and no 0-d arrays.
 *
 * Returns: %TRUE on success
 *
 * Since: 1.0
 */
gboolean
gtensor_to_arrow (GTensor *self,
                  struct ArrowSchema *schema,
                  struct ArrowArray *array,
                  GError **error)
{
  GT_REQUIRE (GTENSOR_IS_TENSOR (self), FALSE);
  GT_REQUIRE (schema != NULL, FALSE);
  GT_REQUIRE (array != NULL, FALSE);

  GtCall *call = GT_CALL ("to_arrow", error);
  g_autoptr (GTensor) values = NULL;
  const GtArray *own = &self->array;
  gint order[GT_MAX_RANK];
  gchar *metadata;

  if (!gt_check_on_cpu (call, self) || !check_exportable (call, own))
    return FALSE;
  values = find_item_order (own, order) ? g_object_ref (self)
                                        : gt_copy (call, self, own->type, GTENSOR_ORDER_ROW_MAJOR);
  if (values != NULL && values != self)
    find_item_order (&values->array, order);
  if (values != NULL && own->type == GT_BOOL)
    gt_replace (&values, pack_bits (call, values));
  metadata = values != NULL ? make_metadata (call, self, order) : NULL;
  if (values == NULL || call->failed)
    return FALSE;

  if (own->rank == 1)
    {
      init_schema (schema, "", gt_arrow_type_format (own->type), metadata);
      init_array (array, own->shape[0], &values->array);
    }
  else
    {
      g_autofree gchar *format = g_strdup_printf (GT_ARROW_LIST_PREFIX "%" G_GINT64_FORMAT,
                                                  gt_product (own->shape + 1, own->rank - 1));

      init_schema (init_schema (schema, "", format, metadata), "item",
                   gt_arrow_type_format (own->type), NULL);
      init_array (init_array (array, own->shape[0], NULL), gt_array_size (own), &values->array);
      schema->n_children = array->n_children = 1;
    }
  return TRUE;
}
