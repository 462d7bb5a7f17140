#pragma once

#include "core/tensor.h"

#include <tensor-glib/gtensor-arrange.h>

GTensor *gt_pad (GtCall *call,
                 GTensor *self,
                 const gint64 *widths,
                 gsize n_widths,
                 GTensorPadMode mode,
                 const GTensorScalar *value);
