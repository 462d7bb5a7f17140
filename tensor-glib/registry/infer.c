/* Inference: an operation's own definition, run on a device that has shapes but no elements, like
 * PyTorch's "meta" device. No operation needs a second set of rules, which could drift from the first.
 *
 * For example, to infer the sum of an f32 [1000, 3] along axis 0, the tensor is replaced by a
 * placeholder on that device. The definition of sum checks the axis, allocates an f32 [3] there, which
 * takes no memory, and hands over a "reduce" job, which does nothing. */

#include "registry/registry.h"

#include <string.h>
#include <tensor-glib/gtensor-generator.h>

static gboolean
skip_job (GtCall *call, const GtJob *job)
{
  return !call->failed;
}

static GtStorage *
allocate_nothing (GtCall *call, GTensorDevice *device, gint64 size, gboolean zeroed)
{
  GtStorage *storage = gt_storage_new_foreign (NULL, NULL, NULL);

  storage->data = NULL;
  storage->device = device;
  return storage;
}

static gboolean
skip_write (GtCall *call, GtStorage *storage, gint64 offset, gconstpointer data, gint64 size)
{
  return !call->failed;
}

static gboolean
read_zeros (GtCall *call, GtStorage *storage, gint64 offset, gpointer data, gint64 size)
{
  memset (data, 0, size);
  return !call->failed;
}

static GTensorDevice *
get_meta_device (void)
{
  static const GtBackend backend = { skip_job, allocate_nothing, skip_write, .read = read_zeros };
  static GTensorDevice *device;

  if (g_once_init_enter (&device))
    {
      GTensorDevice *made = gt_device_new ("meta", &backend);

      made->is_meta = TRUE;
      g_once_init_leave (&device, made);
    }
  return device;
}

/* What stands for @tensor, which @made then owns. A literal stays, since its value can decide the type
 * of a result. So does anything that gt_invoke() will refuse. */
static GTensor *
stand_in (GTensor *tensor, GPtrArray *made)
{
  g_autoptr (GtStorage) storage = NULL;
  GTensor *placeholder;
  GtLayout layout;

  if (!GTENSOR_IS_TENSOR (tensor) || tensor->is_literal || tensor->array.storage == NULL)
    return tensor;
  /* The strides are kept, since they decide whether a view can be made. */
  gt_layout_init_tensor (&layout, tensor, 0);
  storage = allocate_nothing (NULL, get_meta_device (), 0, FALSE);
  placeholder = gt_tensor_new (storage->device, storage, tensor->array.type, &layout);
  placeholder->is_mutable = tensor->is_mutable;
  g_ptr_array_add (made, placeholder);
  return placeholder;
}

GtArgument
gt_infer (GtCall *call, const GtDeclaration *declaration, const GtArgument *arguments)
{
  g_autoptr (GPtrArray) made = g_ptr_array_new_with_free_func (g_object_unref);
  g_autoptr (GPtrArray) lists = g_ptr_array_new_with_free_func (g_free);
  GtArgument own[GT_MAX_PARAMETERS];

  if (declaration->has_dynamic_shape)
    gt_report (call, GTENSOR_ERROR_NOT_SUPPORTED,
               "its shapes depend on the elements, and so can't be inferred");
  for (gint i = 0; declaration->parameters[i].kind != GT_KIND_none; i++)
    {
      GtArgumentKind kind = declaration->parameters[i].kind;

      own[i] = arguments[i];
      if (kind == GT_KIND_tensor)
        own[i].tensor = stand_in (own[i].tensor, made);
      else if (kind == GT_KIND_device)
        own[i].device = get_meta_device ();
      else if (kind == GT_KIND_tensors && own[i].tensors.items != NULL)
        {
          GTensor **items = g_new (GTensor *, own[i].tensors.length);

          for (gsize k = 0; k < own[i].tensors.length; k++)
            items[k] = stand_in (own[i].tensors.items[k], made);
          own[i].tensors.items = items;
          g_ptr_array_add (lists, items);
        }
      else if (kind == GT_KIND_object && GTENSOR_IS_GENERATOR (own[i].object))
        {
          /* The caller's generator must not advance. */
          own[i].object = gtensor_generator_new (0);
          gtensor_generator_set_device (own[i].object, get_meta_device ());
          g_ptr_array_add (made, own[i].object);
        }
    }
  /* Placeholders require no gradient, so nothing is recorded. */
  return gt_invoke (call, declaration, own);
}
