#pragma once

#include "core/tensor.h"

static inline GTensorScalar
gt_literal_value (const GTensor *self)
{
  return gt_scalar_load (self->array.type, gt_array_data (&self->array));
}

/* The element @offset bytes from the first, for which a GPU is waited for. 0 if that fails. */
GTensorScalar gt_element_at (GtCall *call, const GTensor *self, gint64 offset);

/* Of a tensor that has one. */
static inline GTensorScalar
gt_first_element (GtCall *call, const GTensor *self)
{
  return gt_element_at (call, self, 0);
}
