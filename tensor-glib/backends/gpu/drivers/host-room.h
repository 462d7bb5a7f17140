#pragma once

/* An OpenCL driver and its compiler run inside the process, and abort or crash if the host refuses
 * them memory. So under `ulimit -v` or `ulimit -d` the room for each step is checked beforehand. */

#include "runtime/call.h"

/* Whether the process has such a cap. */
gboolean gt_host_is_capped (void);

/* Whether the cap, if there is one, leaves @size bytes. The CPU's idle memory is freed if need be. */
gboolean gt_host_has_room (guint64 size);

/* The same, but fails with NO_MEMORY and "@subject needs so much to @action". */
gboolean gt_check_host_room (GtCall *call, guint64 size, const gchar *subject, const gchar *action);
