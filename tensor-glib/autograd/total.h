#pragma once

/* The gradient of one tensor while a backward pass adds it up. It starts as zeros, and its tensors
 * are in no scope, since a user's rule may close the one that the pass began in. A half
 * type's is added up in f32, and rounded once by gt_total_finish(). */

#include "ops/indexing/piece.h"

typedef struct _GtPlacings GtPlacings;

typedef struct
{
  /* The sum of the terms that cover the whole tensor, or NULL. */
  GTensor *whole;
  /* The sum of the pieces, which are added in place, or NULL. */
  GTensor *pieces;
  /* Those of the pieces that require a gradient themselves, or NULL. */
  GtPlacings *placings;
} GtTotal;

/* @form is that of the tensor. @gradient is summed over any axes that it was broadcast along. */
void gt_total_add (GtCall *call, GtTotal *self, const GtForm *form, GTensor *gradient);

/* @values has the shape of @piece, and no names. */
void gt_total_add_piece (
    GtCall *call, GtTotal *self, const GtForm *form, const GtPiece *piece, GTensor *values);

/* Leaves all that was added in the member `whole`, in the type of @form. */
void gt_total_finish (GtCall *call, GtTotal *self, const GtForm *form);

void gt_total_clear (GtTotal *self);
