#pragma once

#include "core/tensor.h"

/* The first element of a tensor that has one. */
static inline GTensorScalar
gt_first_element (const GTensor *self)
{
  return gt_scalar_load (self->array.type, gt_array_data (&self->array));
}
