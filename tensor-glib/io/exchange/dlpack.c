/* Exports and imports tensors through DLPack, in its versioned and its legacy form. */

#include "io/exchange/dlpack-abi.h"
#include "ops/data/copy.h"

#include <tensor-glib/gtensor-dlpack.h>

/**
 * SECTION:gtensor-dlpack
 * @title: DLPack
 * @short_description: Sharing memory with other array libraries
 *
 * DLPack describes an array in a C struct, with a deleter that the consumer calls when it has
 * finished. `DLManagedTensorVersioned` is the current form. `DLManagedTensor` is the legacy one,
 * which can't mark memory as read-only. Every element type crosses; dimension names don't.
 *
 * The library declares only the tags of the two structs. To look inside them, include DLPack's own
 * `dlpack.h`, before or after this library's header.
 */

static guint8
code_of (GtType type)
{
  switch (gt_type_kind (type))
    {
    case GT_BOOLEAN:
      return GT_DLPACK_BOOL;
    case GT_SIGNED:
      return GT_DLPACK_INT;
    case GT_UNSIGNED:
      return GT_DLPACK_UINT;
    case GT_COMPLEX:
      return GT_DLPACK_COMPLEX;
    default:
      return type == GT_BF16 ? GT_DLPACK_BFLOAT : GT_DLPACK_FLOAT;
    }
}

/* All that an export owns, in one block that starts with what the consumer is given. */
typedef struct
{
  union
  {
    GtDlpackLegacy legacy;
    GtDlpackVersioned versioned;
  };
  GtStorage *storage;
  gint64 axes[];
} Export;

static void
free_export (Export *self)
{
  gt_storage_unref (self->storage);
  g_free (self);
}

static void
delete_legacy_export (GtDlpackLegacy *managed)
{
  free_export (managed->context);
}

static void
delete_versioned_export (GtDlpackVersioned *managed)
{
  free_export (managed->context);
}

static gboolean
check_describable (GtCall *call, const GtArray *array)
{
  if (gt_array_size (array) == 0)
    return TRUE;
  for (gint axis = 0; axis < array->rank; axis++)
    if (array->shape[axis] > 1 && array->strides[axis] % gt_type_size (array->type) != 0)
      return gt_fail (call, NOT_SUPPORTED, "strides %s aren't whole elements of %s; export a copy",
                      GT_LIST (array->strides, array->rank), gt_type_name (array->type));
  return gt_array_is_aligned (array)
         || gt_fail (call, NOT_SUPPORTED, "the %s elements aren't aligned; export a copy",
                     gt_type_name (array->type));
}

/* Fills in @described, which points into the result. */
static Export *
start_export (GtCall *call, GTensor *tensor, gboolean copy, GtDlpackArray *described)
{
  g_autoptr (GTensor) source = NULL;
  const GtArray *array;
  gint64 packed = 1;
  gboolean is_empty;
  Export *self;

  if (!gt_check_on_cpu (call, tensor))
    return NULL;
  source = copy ? gt_copy (call, tensor, tensor->array.type, GTENSOR_ORDER_ROW_MAJOR)
                : g_object_ref (tensor);
  if (source == NULL || !check_describable (call, &source->array))
    return NULL;

  array = &source->array;
  is_empty = gt_array_size (array) == 0;
  self = g_malloc0 (sizeof *self + 2 * sizeof (gint64) * array->rank);
  self->storage = gt_storage_ref (array->storage);
  *described = (GtDlpackArray){
    .data = is_empty ? NULL : gt_array_data (array),
    .device_type = GT_DLPACK_CPU,
    .rank = array->rank,
    .type_code = code_of (array->type),
    .type_bits = (guint8) (8 * gt_type_size (array->type)),
    .type_lanes = 1,
    .shape = self->axes,
    .strides = self->axes + array->rank,
  };
  for (gint axis = array->rank - 1; axis >= 0; axis--)
    {
      /* A stride that is never stepped along can be anything here, but consumers check it. */
      gboolean is_unused = is_empty || array->shape[axis] == 1;

      described->shape[axis] = array->shape[axis];
      described->strides[axis] =
          is_unused ? packed : array->strides[axis] / gt_type_size (array->type);
      packed *= MAX (array->shape[axis], 1);
    }
  return self;
}

/**
 * gtensor_to_dlpack:
 * @self: a #GTensor
 * @copy: whether to export a writable row-major copy, flagged as one, instead of sharing memory
 * @error: return location for a #GError, or %NULL
 *
 * Exports the tensor as a `DLManagedTensorVersioned`, which is flagged read-only if it shares the
 * memory of an immutable tensor. The memory stays valid until the deleter is called, on any thread,
 * even if the tensor is released.
 *
 * Sharing fails with %GTENSOR_ERROR_NOT_SUPPORTED if the elements aren't aligned, or a stride isn't
 * a whole number of them. Negative strides are exported as they are, and some consumers can't take
 * them.
 *
 * Returns: (type gpointer) (transfer full) (nullable): the struct, or %NULL on error
 *
 * Since: 1.0
 */
struct DLManagedTensorVersioned *
gtensor_to_dlpack (GTensor *self, gboolean copy, GError **error)
{
  GT_REQUIRE (GTENSOR_IS_TENSOR (self), NULL);

  GtDlpackArray array;
  Export *export = start_export (GT_CALL ("to_dlpack", error), self, copy, &array);
  guint64 shared_flags = self->is_mutable ? 0 : GT_DLPACK_READ_ONLY;

  if (export == NULL)
    return NULL;
  export->versioned = (GtDlpackVersioned){
    .major = GT_DLPACK_MAJOR,
    .minor = GT_DLPACK_MINOR,
    .context = export,
    .deleter = delete_versioned_export,
    .flags = copy ? GT_DLPACK_IS_COPIED : shared_flags,
    .array = array,
  };
  return &export->versioned;
}

/**
 * gtensor_to_dlpack_legacy:
 * @self: a #GTensor
 * @copy: whether to export a row-major copy instead of sharing memory
 * @error: return location for a #GError, or %NULL
 *
 * Like gtensor_to_dlpack(), but gives a `DLManagedTensor`. Its consumer may write to the memory, so
 * sharing an immutable tensor fails with %GTENSOR_ERROR_READ_ONLY.
 *
 * Returns: (type gpointer) (transfer full) (nullable): the struct, or %NULL on error
 *
 * Since: 1.0
 */
struct DLManagedTensor *
gtensor_to_dlpack_legacy (GTensor *self, gboolean copy, GError **error)
{
  GT_REQUIRE (GTENSOR_IS_TENSOR (self), NULL);

  GtCall *call = GT_CALL ("to_dlpack_legacy", error);
  GtDlpackArray array;
  Export *export;

  if (gt_check_usable (call, self) && !copy && !self->is_mutable)
    return gt_fail_null (call, READ_ONLY,
                         "the %s tensor of shape %s is read-only, which legacy DLPack can't "
                         "express; export a copy",
                         gt_type_name (self->array.type), GT_SHAPE (&self->array));
  export = start_export (call, self, copy, &array);
  if (export == NULL)
    return NULL;
  export->legacy = (GtDlpackLegacy){ array, export, delete_legacy_export };
  return &export->legacy;
}

static gboolean
read_type (GtCall *call, const GtDlpackArray *array, GtType *type)
{
  for (*type = 0; *type < GT_N_TYPES; ++*type)
    if (array->type_code == code_of (*type) && array->type_bits == 8 * gt_type_size (*type)
        && array->type_lanes == 1)
      return TRUE;
  return gt_fail (call, TYPE, "no element type has DLPack's code %d with %d bits and %d lanes",
                  array->type_code, array->type_bits, array->type_lanes);
}

static gboolean
read_layout (GtCall *call, const GtDlpackArray *array, GtType type, GtLayout *layout)
{
  if (array->rank < 0)
    return gt_fail (call, SHAPE, "there can't be %d dimensions", array->rank);
  if (array->rank > 0 && array->shape == NULL)
    return gt_fail (call, SHAPE, "there is no shape for the %d dimensions", array->rank);
  if (!gt_layout_init_shape (call, layout, array->shape, array->rank)
      || !gt_check_size (call, layout, type))
    return FALSE;

  gt_layout_pack (layout, type);
  for (gint axis = 0; array->strides != NULL && axis < layout->rank; axis++)
    if (layout->shape[axis] > 1
        && __builtin_mul_overflow (array->strides[axis], gt_type_size (type),
                                   &layout->strides[axis]))
      return gt_fail (call, OVERFLOW, "strides of %s elements of %s overflow 64 bits",
                      GT_LIST (array->strides, array->rank), gt_type_name (type));
  return TRUE;
}

/* Finds the lowest byte that @layout reaches, and places element 0 relative to it. */
static gboolean
find_start (
    GtCall *call, const GtDlpackArray *array, GtType type, GtLayout *layout, gpointer *start)
{
  GtArray placed = gt_layout_array (layout, NULL, type);
  guintptr address;
  GtSpan span;

  *start = NULL;
  if (!gt_array_get_span (&placed, &span))
    return gt_fail (call, OVERFLOW, "the reach of shape %s with strides %s overflows 64 bits",
                    GT_SHAPE (layout), GT_LIST (layout->strides, layout->rank));
  if (span.size == 0)
    return TRUE;
  if (array->data == NULL
      || __builtin_add_overflow ((guintptr) array->data, array->byte_offset, &address)
      || address <= (guint64) span.before
      || (guint64) (span.size - span.before) > UINTPTR_MAX - address)
    return gt_fail (call, INVALID_ARGUMENT,
                    "shape %s with strides %s can't lie at address %p plus %" G_GUINT64_FORMAT,
                    GT_SHAPE (layout), GT_LIST (layout->strides, layout->rank), array->data,
                    array->byte_offset);
  *start = GSIZE_TO_POINTER (address - span.before);
  layout->offset = span.before;
  return TRUE;
}

static GTensor *
import_array (GtCall *call, const GtDlpackArray *array, GDestroyNotify release, gpointer owner)
{
  g_autoptr (GtStorage) storage = NULL;
  GtLayout layout;
  gpointer start;
  GtType type;

  if (array->device_type != GT_DLPACK_CPU && array->device_type != GT_DLPACK_CUDA_HOST
      && array->device_type != GT_DLPACK_ROCM_HOST)
    return gt_fail_null (call, NOT_SUPPORTED,
                         "the memory is on DLPack's device type %d, not on the CPU",
                         array->device_type);
  if (!read_type (call, array, &type) || !read_layout (call, array, type, &layout)
      || !find_start (call, array, type, &layout, &start))
    return NULL;

  storage = gt_storage_new_foreign (start, release, owner);
  return gt_tensor_new (gtensor_device_get_cpu (), storage, type, &layout);
}

/**
 * gtensor_from_dlpack:
 * @managed: (type gpointer): a `DLManagedTensorVersioned` of major version 1, in the CPU's memory
 * @error: return location for a #GError, or %NULL
 *
 * Makes a tensor over another library's memory, without copying it. The tensor is mutable unless
 * @managed is flagged read-only or its elements may overlap.
 *
 * On success the library owns @managed, and calls its deleter on whichever thread lets go of the
 * memory last. On failure it is still the caller's.
 *
 * Returns: (transfer full): the tensor, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_from_dlpack (struct DLManagedTensorVersioned *managed, GError **error)
{
  GT_REQUIRE (managed != NULL, NULL);

  GtCall *call = GT_CALL ("from_dlpack", error);
  GTensor *self;

  if (managed->major != GT_DLPACK_MAJOR)
    return gt_fail_null (call, NOT_SUPPORTED, "the DLPack version is %u.%u, not %d.x",
                         managed->major, managed->minor, GT_DLPACK_MAJOR);
  self = import_array (call, &managed->array, gt_dlpack_delete_versioned, managed);
  if (self != NULL)
    self->is_mutable =
        !(managed->flags & GT_DLPACK_READ_ONLY) && !gt_array_overlaps_itself (&self->array);
  return GT_GIVE (self);
}

/**
 * gtensor_from_dlpack_legacy:
 * @managed: (type gpointer): a `DLManagedTensor` in the CPU's memory
 * @error: return location for a #GError, or %NULL
 *
 * Like gtensor_from_dlpack(), but the tensor is always immutable, since the legacy struct doesn't
 * say whether its memory may be written.
 *
 * Returns: (transfer full): the tensor, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_from_dlpack_legacy (struct DLManagedTensor *managed, GError **error)
{
  GT_REQUIRE (managed != NULL, NULL);

  return GT_GIVE (import_array (GT_CALL ("from_dlpack_legacy", error), &managed->array,
                                gt_dlpack_delete_legacy, managed));
}
