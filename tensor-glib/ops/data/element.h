#pragma once

/* Reading single elements on the host. */

#include "core/tensor.h"

static inline GTensorScalar
gt_literal_value (const GTensor *self)
{
  return gt_scalar_load (self->array.type, gt_array_data (&self->array));
}

/* The element @offset bytes from the first, or 0 if reading fails. This waits for a GPU to finish. */
GTensorScalar gt_element_at (GtCall *call, const GTensor *self, gint64 offset);

/* @self must not be empty. */
static inline GTensorScalar
gt_first_element (GtCall *call, const GTensor *self)
{
  return gt_element_at (call, self, 0);
}
