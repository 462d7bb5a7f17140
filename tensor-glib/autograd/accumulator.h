#pragma once

/* An accumulator adds up the gradient of one tensor during a backward pass. It starts zeroed.
 *
 * Its tensors are in no scope, since a user's rule may close the scope that the pass began in. The
 * gradient of a half type is added up in f32, and rounded once by gt_accumulator_finish(). */

#include "ops/indexing/region.h"

typedef struct _GtPlacings GtPlacings;

typedef struct
{
  /* The sum of the terms that cover the whole tensor, or NULL. */
  GTensor *whole;
  /* The sum of the terms that cover only a region, which are added in place, or NULL. */
  GTensor *regions;
  /* Those of the latter terms that require a gradient themselves, or NULL. */
  GtPlacings *placings;
} GtAccumulator;

/* @form is the type and shape of the tensor. @gradient is summed over any axes that the tensor was
 * broadcast along. */
void gt_accumulator_add (GtCall *call, GtAccumulator *self, const GtForm *form, GTensor *gradient);

/* @values has the shape of @region, and no names. */
void gt_accumulator_add_region (
    GtCall *call, GtAccumulator *self, const GtForm *form, const GtRegion *region, GTensor *values);

/* Leaves the sum of all the terms in the member `whole`, in the type of @form. */
void gt_accumulator_finish (GtCall *call, GtAccumulator *self, const GtForm *form);

void gt_accumulator_clear (GtAccumulator *self);
