#pragma once

/* The members of GTensorDevice. Each device has a back end (core/backend.h), which does its work. */

#include "core/backend.h"

#include <tensor-glib/gtensor-device.h>

typedef struct _GtGpu GtGpu;

struct _GTensorDevice
{
  GObject parent_instance;
  const gchar *name;
  const gchar *description;
  gint64 memory_size;
  /* A bit for each GtType that it has. */
  guint types;
  const GtBackend *backend;
  /* Whether the host can reach its tensors' elements through their addresses. */
  gboolean is_cpu;
  /* Whether it is the device of registry/infer.c, whose tensors have no elements and read as zeros. A
   * check of elements that zeros would fail must be skipped there. */
  gboolean is_meta;
  /* NULL unless it is a GPU. */
  GtGpu *gpu;
};

/* backends/cpu/backend.c defines this, and it is the only symbol that any folder takes from a later one.
 * A tensor is on the CPU by default, and ir/ folds constants with the CPU's kernels, so that they round
 * as eager operations do. No circle follows, since that back end uses neither tensors nor the checker. */
extern const GtBackend gt_cpu_backend;

/* A device other than the CPU, with every type. It lasts as long as the process, and so must @name. */
GTensorDevice *gt_device_new (const gchar *name, const GtBackend *backend);

/* The object that tensors point to, for a device that a user may have made. */
static inline GTensorDevice *
gt_device_of (GTensorDevice *device)
{
  return device->is_cpu ? gtensor_device_get_cpu () : device;
}

static inline gboolean
gt_device_has (const GTensorDevice *device, GtType type)
{
  return (device->types & 1U << type) != 0;
}

static inline gboolean
gt_check_device_has (GtCall *call, const GTensorDevice *device, GtType type)
{
  return gt_device_has (device, type)
         || gt_fail (call, NOT_SUPPORTED, "%s lacks the type %s", device->name,
                     gt_type_name (type));
}

/* Lets the rest of the call make f64 tensors on its way to a result of @type, even if @device only
 * emulates f64. None of them may reach the user. */
static inline gboolean
gt_allow_f64_temporaries (GtCall *call, const GTensorDevice *device, GtType type)
{
  call->allows_f64_temporaries = TRUE;
  return gt_check_device_has (call, device, type);
}
