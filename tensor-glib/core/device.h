#pragma once

#include "core/backend.h"

#include <tensor-glib/gtensor-device.h>

struct _GTensorDevice
{
  GObject parent_instance;
  const gchar *name;
  const GtBackend *backend;
};

/* Every build links a CPU back end, which defines this. */
extern const GtBackend gt_cpu_backend;
