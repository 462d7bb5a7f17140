#pragma once

/* The members of GTensor, and how operations make and check tensors. Three types divide the work:
 *
 *   GtStorage  a block of memory on some device
 *   GtArray    a type, shape, strides and offset over a storage; all that a back end sees
 *   GTensor    an array that owns a reference to its storage, with names, a device and a gradient record
 *
 * A view, such as a transpose, is a new GTensor over the same GtStorage. */

#include "core/broadcast.h"
#include "core/data-type.h"
#include "core/device.h"
#include "core/layout.h"
#include "core/ref-scope.h"
#include "runtime/headroom.h"

#include <tensor-glib/gtensor-scope.h>
#include <tensor-glib/gtensor-tensor.h>

#define GT_INLINE_RANK 4

typedef struct _GtRecord GtRecord;

struct _GTensor
{
  GObject parent_instance;

  /* Holds a reference to its storage, which is NULL once the tensor is released. */
  GtArray array;
  GTensorDevice *device;
  /* NULL unless some axis has a name; then NULL for each that has none. */
  gchar **names;
  gboolean is_mutable;
  gboolean is_literal;

  /* NULL unless it requires a gradient; see core/record.h. */
  GtRecord *record;
  guint record_output;
  /* The object of the record's token, until a binding takes it; see core/rule-token.h. */
  GObject *token_object;

  /* Guarded by the lock in scope.c. */
  GTensorScope *scope;
  GList scope_link;

  /* The shape and strides, unless there are more axes than this holds. */
  gint64 inline_axes[2 * GT_INLINE_RANK];
};

/* An immutable tensor over @storage, to which it adds a reference. */
GTensor *
gt_tensor_new (GTensorDevice *device, GtStorage *storage, GtType type, const GtLayout *layout);

/* A mutable tensor in new memory. @layout is packed as gt_layout_pack() says. */
GTensor *gt_tensor_allocate (
    GtCall *call, GTensorDevice *device, GtType type, GtLayout *layout, gboolean zeroed);

/* A tensor over the memory of @base, and as mutable. */
GTensor *gt_tensor_view (GTensor *base, const GtLayout *layout);

/* A view of all of the usable @tensor, in no scope. It stays usable after @tensor is released. */
GTensor *gt_tensor_twin (GTensor *tensor, gboolean keeps_names);

void gt_report_released (GtCall *call, const GTensor *self);

/* FALSE if @self is released or the call has failed, which is the only time it may be NULL. */
static inline gboolean
gt_check_usable (GtCall *call, GTensor *self)
{
  if (G_UNLIKELY (self == NULL || !gt_check_headroom (call, 0)))
    return FALSE;
  if (G_UNLIKELY (self->array.storage == NULL))
    gt_report_released (call, self);
  return self->array.storage != NULL;
}

gboolean gt_check_all_usable (GtCall *call, GTensor *const *tensors, gsize n_tensors);
gboolean gt_check_writable (GtCall *call, GTensor *self);

/* A twin of @self, or NULL if that is released already. */
static inline GTensor *
gt_tensor_hold (GtCall *call, GTensor *self)
{
  return gt_check_usable (call, self) ? gt_tensor_twin (self, TRUE) : NULL;
}

/* Usable, and in memory that the host can reach. */
gboolean gt_check_on_cpu (GtCall *call, GTensor *self);

void gt_report_elsewhere (GtCall *call, const GTensorDevice *device, const GTensor *self);

/* Whether the usable @self can be an operand on @device. */
static inline gboolean
gt_check_device (GtCall *call, const GTensorDevice *device, const GTensor *self)
{
  if (G_LIKELY (self->device == device) || self->array.storage->is_number)
    return TRUE;
  gt_report_elsewhere (call, device, self);
  return FALSE;
}

/* Where an operation on @tensors, each usable or NULL, is done. The call fails if they disagree. */
static inline GTensorDevice *
gt_common_device (GtCall *call, GTensor *const *tensors, gsize n_tensors)
{
  GTensorDevice *device = NULL;

  for (gsize i = 0; i < n_tensors; i++)
    if (tensors[i] != NULL && !tensors[i]->array.storage->is_number)
      {
        device = device != NULL ? device : tensors[i]->device;
        gt_check_device (call, device, tensors[i]);
      }
  return device != NULL ? device : gtensor_device_get_cpu ();
}

static inline void
gt_tensor_make_literal (GTensor *self)
{
  self->is_literal = self->array.storage->is_number = TRUE;
  self->is_mutable = FALSE;
}

/* Usable, and with one axis, or with two or more. */
gboolean gt_check_vector (GtCall *call, GTensor *self);
gboolean gt_check_matrices (GtCall *call, GTensor *self);

/* For g_return_val_if_fail(): whether each item is a tensor or NULL. */
gboolean gt_are_tensors (GTensor *const *tensors, gsize n_tensors);

static inline const gchar *
gt_tensor_name (const GTensor *self, gint axis)
{
  return self->names != NULL ? self->names[axis] : NULL;
}

static inline GtDimensions
gt_tensor_dimensions (const GTensor *self)
{
  return (GtDimensions){ self->array.rank, self->array.shape, (const gchar *const *) self->names };
}

static inline const GtBackend *
gt_backend (const GTensor *self)
{
  return self->device->backend;
}

static inline void
gt_layout_append_axis (GtLayout *layout, const GTensor *tensor, gint axis)
{
  gt_layout_append (layout, tensor->array.shape[axis], tensor->array.strides[axis],
                    gt_tensor_name (tensor, axis));
}

/* Appends the axes of @tensor that aren't in @omitted. */
void gt_layout_append_others (GtLayout *layout, const GTensor *tensor, GtAxes omitted);

static inline void
gt_layout_init_tensor (GtLayout *layout, const GTensor *tensor, GtAxes omitted)
{
  gt_layout_init (layout, tensor->array.offset);
  gt_layout_append_others (layout, tensor, omitted);
}

/* The same with strides of 0, to be allocated in row-major order. */
static inline void
gt_layout_init_row_major (GtLayout *layout, const GTensor *tensor, GtAxes omitted)
{
  gt_layout_init_tensor (layout, tensor, omitted);
  for (gint axis = 0; axis < layout->rank; axis++)
    layout->strides[axis] = 0;
}

/* Sets @variable to @next, and drops the tensor that it held, so that a chain of steps frees each
 * intermediate result at once. */
static inline void
gt_replace (GTensor **variable, GTensor *next)
{
  g_clear_object (variable);
  *variable = next;
}

/* Hands over @result, or drops it if the call that made it has failed since. */
GTensor *gt_finish (GtCall *call, GTensor *result);
