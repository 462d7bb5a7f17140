#pragma once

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
  /* NULL for the CPU. */
  GtGpu *gpu;
};

/* Every build links a CPU back end, which defines this. */
extern const GtBackend gt_cpu_backend;

/* The GPUs' back end defines these. The first two load drivers. */
void gt_gpus_list (GPtrArray *devices);
GTensorDevice *gt_gpus_find (GtCall *call, const gchar *name);
void gt_gpus_trim (void);

/* The object that tensors point to, for a device that a user may have made. */
static inline GTensorDevice *
gt_device_of (GTensorDevice *device)
{
  return device->gpu != NULL ? device : gtensor_device_get_cpu ();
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
