/* Moving tensors between devices. A move from one GPU to another goes through the CPU. */

#include "ops/data/transfer.h"

#include "core/declaration.h"
#include "core/scope.h"
#include "ops/data/copy.h"

#include <tensor-glib/gtensor-copy.h>

/* Moves the elements, as one block, from the CPU or to it. */
static GTensor *
cross (GtCall *call, GTensor *self, GTensorDevice *device)
{
  g_autoptr (GTensor) packed = NULL;
  GtLayout layout;
  GTensor *result;
  gint64 size;

  if (!gt_check_usable (call, self) || !gt_check_device_has (call, device, self->array.type))
    return NULL;
  packed =
      gtensor_is_contiguous (self) ? g_object_ref (self) : gt_astype (call, self, self->array.type);
  if (packed == NULL)
    return NULL;

  gt_layout_init_tensor (&layout, packed, 0);
  result = gt_tensor_allocate (call, device, packed->array.type, &layout, FALSE);
  size = gt_array_size (&packed->array) * gt_type_size (packed->array.type);
  if (result != NULL && !device->is_cpu)
    device->backend->write (call, result->array.storage, 0, gt_array_data (&packed->array), size);
  else if (result != NULL)
    gt_backend (packed)->read (call, packed->array.storage, packed->array.offset,
                               gt_array_data (&result->array), size);
  return gt_finish (call, result);
}

static GTensor *
move (GtCall *call, GTensor *self, GTensorDevice *device)
{
  g_autoptr (GTensor) halfway = !self->device->is_cpu && !device->is_cpu
                                    ? cross (call, self, gtensor_device_get_cpu ())
                                    : g_object_ref (self);

  return cross (call, halfway, device);
}

/* The record's data is a pointer to the device that the tensor came from. */
static void
backward_transfer (const GtBackward *step)
{
  step->results[0] =
      gt_on_device (step->call, step->gradients[0], *(GTensorDevice **) step->record->data);
}

static const GtRule transfer_rule = { .backward = backward_transfer };

GTensor *
gt_on_device (GtCall *call, GTensor *self, GTensorDevice *device)
{
  GTensor *result;

  if (!gt_check_usable (call, self))
    return NULL;
  if (self->device == device)
    return g_object_ref (self);

  result = GT_UNRECORDED (move (call, self, device));
  gt_record_copy_data (GT_RECORD (call, &transfer_rule, result, self), &self->device,
                       sizeof (gpointer));
  return result;
}

GTensor *
gt_on_cpu (GtCall *call, GTensor *self)
{
  GTensor *result = GT_UNRECORDED (gt_on_device (call, self, gtensor_device_get_cpu ()));

  if (result != NULL && result != self)
    gt_scope_forget (result);
  return result;
}

GT_DECLARE (to_device, ((tensor, self), (device, device)))
{
  GtLayout layout;

  if (self->device != device)
    return gt_on_device (call, self, device);
  gt_layout_init_tensor (&layout, self, 0);
  return gt_tensor_view (self, &layout);
}

/**
 * gtensor_to_device:
 * @self: a #GTensor
 * @device: where the result is to be
 * @error: return location for a #GError, or %NULL
 *
 * Copies a tensor to another device, with its dimension names and the order of its axes in memory.
 * Gradients flow back through the move. If the tensor is on @device already, this gives a view of
 * it.
 *
 * Returns: (transfer full): the tensor on @device, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_to_device (GTensor *self, GTensorDevice *device, GError **error)
{
  return GT_INVOKE (to_device, self, device);
}
