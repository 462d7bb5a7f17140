/* The class GTensor: making a tensor, checking it before use, and releasing it. */

#include "core/tensor.h"

#include "core/record.h"
#include "core/scope.h"
#include "runtime/arguments.h"
#include "runtime/cancellation.h"
#include "runtime/headroom.h"

/**
 * SECTION:gtensor-tensor
 * @title: GTensor
 * @short_description: An n-dimensional array
 *
 * A tensor is an element type, a shape, and for each axis a signed stride in bytes and an optional
 * name, over memory that it may share with other tensors. All of that is fixed when the tensor is
 * made; only the elements of a mutable tensor change.
 *
 * Any number of threads may read a tensor and make new ones from it. Writing to it or releasing
 * it needs exclusive use.
 */

/**
 * GTensor:
 *
 * An n-dimensional array. One made with no arguments is an f64 tensor of shape `[0]`.
 *
 * Since: 1.0
 */
G_DEFINE_FINAL_TYPE (GTensor, gtensor, G_TYPE_OBJECT)

G_STATIC_ASSERT (GT_MAX_RANK == GTENSOR_MAX_DIMENSIONS);

enum
{
  PROP_VALUE_DATA_TYPE = 1,
  PROP_DEVICE,
  PROP_N_DIMENSIONS,
  PROP_SIZE,
  PROP_OFFSET,
  PROP_DIMENSION_NAMES,
  N_PROPERTIES
};

/**
 * gtensor_get_offset:
 * @self: a #GTensor
 *
 * Gives the place of element 0 in gtensor_get_buffer(). It is 0 unless a stride is negative.
 *
 * Returns: the offset in bytes
 *
 * Since: 1.0
 */
gint64
gtensor_get_offset (GTensor *self)
{
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), 0);

  GtSpan span;

  gt_array_get_span (&self->array, &span);
  return span.before;
}

/**
 * gtensor_get_dimension_names:
 * @self: a #GTensor
 *
 * Gives the names of all axes.
 *
 * Returns: (transfer full) (array zero-terminated=1): one name for each axis, which is empty where
 *   it has none
 *
 * Since: 1.0
 */
gchar **
gtensor_get_dimension_names (GTensor *self)
{
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), NULL);

  gchar **names = g_new0 (gchar *, self->array.rank + 1);

  for (gint axis = 0; axis < self->array.rank; axis++)
    names[axis] = g_strdup (gt_tensor_name (self, axis) != NULL ? gt_tensor_name (self, axis) : "");
  return names;
}

/* NOLINTBEGIN(clang-analyzer-unix.Malloc): the analyzer doesn't know that a GValue takes over. */
static void
gtensor_get_property (GObject *object, guint id, GValue *value, GParamSpec *spec)
{
  GTensor *self = GTENSOR_TENSOR (object);

  switch (id)
    {
    case PROP_VALUE_DATA_TYPE:
      g_value_set_object (value, gt_type_object (self->array.type));
      break;
    case PROP_DEVICE:
      g_value_set_object (value, self->device);
      break;
    case PROP_N_DIMENSIONS:
      g_value_set_int (value, self->array.rank);
      break;
    case PROP_SIZE:
      g_value_set_int64 (value, gt_array_size (&self->array));
      break;
    case PROP_OFFSET:
      g_value_set_int64 (value, gtensor_get_offset (self));
      break;
    case PROP_DIMENSION_NAMES:
      g_value_take_boxed (value, gtensor_get_dimension_names (self));
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, spec);
    }
}
/* NOLINTEND(clang-analyzer-unix.Malloc) */

static void
let_go (GTensor *self)
{
  gt_scope_forget (self);
  if (self->record != NULL)
    gt_tensor_set_record (self, NULL, 0);
  g_clear_pointer (&self->array.storage, gt_storage_unref);
}

static void
gtensor_finalize (GObject *object)
{
  GTensor *self = (GTensor *) object;

  let_go (self);
  for (gint axis = 0; self->names != NULL && axis < self->array.rank; axis++)
    g_free (self->names[axis]);
  g_free (self->names);
  if (self->array.shape != self->inline_axes)
    g_free ((gpointer) self->array.shape);

  G_OBJECT_CLASS (gtensor_parent_class)->finalize (object);
}

static void
gtensor_class_init (GTensorClass *klass)
{
  const GParamFlags flags = G_PARAM_READABLE | G_PARAM_STATIC_STRINGS;
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GParamSpec *specs[N_PROPERTIES] = { NULL };

  /**
   * GTensor:value-data-type:
   *
   * The type of the elements.
   *
   * Since: 1.0
   */
  specs[PROP_VALUE_DATA_TYPE] =
      g_param_spec_object ("value-data-type", NULL, NULL, GTENSOR_TYPE_DATA_TYPE, flags);

  /**
   * GTensor:device:
   *
   * Where the elements live.
   *
   * Since: 1.0
   */
  specs[PROP_DEVICE] = g_param_spec_object ("device", NULL, NULL, GTENSOR_TYPE_DEVICE, flags);

  /**
   * GTensor:n-dimensions:
   *
   * The number of axes.
   *
   * Since: 1.0
   */
  specs[PROP_N_DIMENSIONS] =
      g_param_spec_int ("n-dimensions", NULL, NULL, 0, GT_MAX_RANK, 1, flags);

  /**
   * GTensor:size:
   *
   * The number of elements.
   *
   * Since: 1.0
   */
  specs[PROP_SIZE] = g_param_spec_int64 ("size", NULL, NULL, 0, G_MAXINT64, 0, flags);

  /**
   * GTensor:offset:
   *
   * The place of element 0 in gtensor_get_buffer(), in bytes.
   *
   * Since: 1.0
   */
  specs[PROP_OFFSET] = g_param_spec_int64 ("offset", NULL, NULL, 0, G_MAXINT64, 0, flags);

  /**
   * GTensor:dimension-names:
   *
   * The name of each axis, which is empty where it has none.
   *
   * Since: 1.0
   */
  specs[PROP_DIMENSION_NAMES] =
      g_param_spec_boxed ("dimension-names", NULL, NULL, G_TYPE_STRV, flags);

  object_class->get_property = gtensor_get_property;
  object_class->finalize = gtensor_finalize;
  g_object_class_install_properties (object_class, N_PROPERTIES, specs);
}

static void
gtensor_init (GTensor *self)
{
  static GtElement nothing;
  static GtStorage empty = { .data = (gchar *) &nothing };

  self->inline_axes[1] = sizeof (gdouble);
  self->array = (GtArray){ &empty, 0, GT_F64, 1, self->inline_axes, self->inline_axes + 1 };
  self->device = gtensor_device_get_cpu ();
  gt_scope_adopt (self);
}

/* A generous count of the bytes in a tensor's object, its record and a binding's wrapper. */
#define OBJECT_COST 2048

GTensor *
gt_tensor_new (GTensorDevice *device, GtStorage *storage, GtType type, const GtLayout *layout)
{
  GTensor *self = (GTensor *) g_object_new_with_properties (GTENSOR_TYPE_TENSOR, 0, NULL, NULL);
  gint rank = layout->rank;
  gint64 *axes = rank <= GT_INLINE_RANK ? self->inline_axes : g_new (gint64, 2 * (gsize) rank);
  gboolean is_empty = FALSE;

  gt_count_allocation (OBJECT_COST);
  for (gint axis = 0; axis < rank; axis++)
    {
      axes[axis] = layout->shape[axis];
      axes[rank + axis] = layout->strides[axis];
      is_empty |= axes[axis] == 0;
      if (layout->names[axis] == NULL)
        continue;
      if (self->names == NULL)
        self->names = g_new0 (gchar *, rank);
      self->names[axis] = g_strdup (layout->names[axis]);
    }
  /* An empty view has no element 0 to keep inside the storage. */
  self->array = (GtArray){
    gt_storage_ref (storage), is_empty ? 0 : layout->offset, type, rank, axes, axes + rank
  };
  self->device = device;
  return self;
}

GTensor *
gt_tensor_allocate (
    GtCall *call, GTensorDevice *device, GtType type, GtLayout *layout, gboolean zeroed)
{
  g_autoptr (GtStorage) storage = NULL;
  GTensor *self;

  if (!gt_check_not_cancelled (call) || !gt_check_headroom (call, 0)
      || !((type == GT_F64 && call->allows_f64_temporaries)
           || gt_check_device_has (call, device, type))
      || !gt_check_size (call, layout, type))
    return NULL;
  storage = device->backend->allocate (
      call, device, gt_product (layout->shape, layout->rank) * gt_type_size (type), zeroed);
  if (storage == NULL)
    return NULL;

  layout->offset = 0;
  gt_layout_pack (layout, type);
  self = gt_tensor_new (device, storage, type, layout);
  self->is_mutable = TRUE;
  return self;
}

GTensor *
gt_tensor_view (GTensor *base, const GtLayout *layout)
{
  GTensor *self = gt_tensor_new (base->device, base->array.storage, base->array.type, layout);

  self->is_mutable = base->is_mutable;
  if (gt_is_tracked (base))
    gt_record_view (base, self);
  return self;
}

GTensor *
gt_tensor_twin (GTensor *tensor, gboolean keeps_names)
{
  GtLayout layout;
  GTensor *twin;

  gt_layout_init_tensor (&layout, tensor, 0);
  for (gint axis = 0; axis < layout.rank && !keeps_names; axis++)
    layout.names[axis] = NULL;
  twin = gt_tensor_view (tensor, &layout);
  twin->is_literal = tensor->is_literal;
  gt_scope_forget (twin);
  return twin;
}

void
gt_layout_append_others (GtLayout *layout, const GTensor *tensor, GtAxes omitted)
{
  for (gint axis = 0; axis < tensor->array.rank; axis++)
    if (!(omitted & GT_AXIS (axis)))
      gt_layout_append_axis (layout, tensor, axis);
}

void
gt_report_released (GtCall *call, const GTensor *self)
{
  gt_report (call, GTENSOR_ERROR_RELEASED, "the %s tensor of shape %s has been released",
             gt_type_name (self->array.type), GT_SHAPE (&self->array));
}

gboolean
gt_check_all_usable (GtCall *call, GTensor *const *tensors, gsize n_tensors)
{
  for (gsize i = 0; i < n_tensors; i++)
    if (G_UNLIKELY (tensors[i] == NULL || tensors[i]->array.storage == NULL))
      return gt_check_no_nulls (call, tensors, n_tensors) && gt_check_usable (call, tensors[i]);
  /* An operation keeps notes on each of its operands. */
  return gt_check_room_for (call, n_tensors, 256);
}

gboolean
gt_check_writable (GtCall *call, GTensor *self)
{
  if (!gt_check_usable (call, self))
    return FALSE;
  if (self->is_mutable && g_atomic_int_get (&self->array.storage->n_tracked) > 0 && !gt_is_paused)
    return gt_fail (call, GRADIENT,
                    "the %s tensor of shape %s, or one that shares its memory, requires a "
                    "gradient; write to it with gradients switched off, or make a new tensor",
                    gt_type_name (self->array.type), GT_SHAPE (&self->array));
  return self->is_mutable
         || gt_fail (call, READ_ONLY,
                     "the %s tensor of shape %s is read-only; write to a copy of it",
                     gt_type_name (self->array.type), GT_SHAPE (&self->array));
}

void
gt_report_elsewhere (GtCall *call, const GTensorDevice *device, const GTensor *self)
{
  gt_report (call, GTENSOR_ERROR_DEVICE,
             "one tensor is on %s and another on %s; move one with to_device", device->name,
             self->device->name);
}

gboolean
gt_check_on_cpu (GtCall *call, GTensor *self)
{
  return gt_check_usable (call, self)
         && (self->device->is_cpu
             || gt_fail (
                 call, NOT_SUPPORTED,
                 "the tensor is on %s, and this needs it on the CPU; move it with to_device",
                 self->device->name));
}

gboolean
gt_check_vector (GtCall *call, GTensor *self)
{
  return gt_check_usable (call, self)
         && (self->array.rank == 1
             || gt_fail (call, SHAPE, "needs a vector, not shape %s", GT_SHAPE (&self->array)));
}

gboolean
gt_check_matrices (GtCall *call, GTensor *self)
{
  return gt_check_usable (call, self)
         && (self->array.rank >= 2
             || gt_fail (call, SHAPE, "needs two or more dimensions, not shape %s",
                         GT_SHAPE (&self->array)));
}

/* A null item is left for gt_check_no_nulls(). */
gboolean
gt_are_tensors (GTensor *const *tensors, gsize n_tensors)
{
  for (gsize i = 0; i < n_tensors; i++)
    if (tensors == NULL || (tensors[i] != NULL && !GTENSOR_IS_TENSOR (tensors[i])))
      return FALSE;
  return TRUE;
}

GTensor *
gt_finish (GtCall *call, GTensor *result)
{
  if (call->failed)
    g_clear_object (&result);
  return result;
}

/**
 * gtensor_release:
 * @self: a #GTensor
 *
 * Lets go of the tensor's memory and graph now, for languages whose collector can't see how much that is.
 * Views and exported buffers keep their own hold on it.
 *
 * Afterwards operations on the tensor fail with %GTENSOR_ERROR_RELEASED, while its type, shape,
 * strides and names can still be read. Releasing it again does nothing.
 *
 * Since: 1.0
 */
void
gtensor_release (GTensor *self)
{
  g_return_if_fail (GTENSOR_IS_TENSOR (self));

  if (!gt_is_in_interrupt ())
    let_go (self);
}

/**
 * gtensor_scope_keep:
 * @self: a #GTensorScope
 * @tensor: the tensor to keep
 *
 * Lets a tensor outlive this scope, by passing it to the enclosing one if there is one. A tensor
 * that doesn't belong to this scope, or to one inside it, is left as it is.
 *
 * Returns: (transfer none): @tensor
 *
 * Since: 1.0
 */
GTensor *
gtensor_scope_keep (GTensorScope *self, GTensor *tensor)
{
  g_return_val_if_fail (GTENSOR_IS_SCOPE (self), NULL);
  g_return_val_if_fail (GTENSOR_IS_TENSOR (tensor), NULL);

  gt_scope_keep (self, tensor);
  return tensor;
}
