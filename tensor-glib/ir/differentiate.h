#pragma once

#include "ir/typed-graph.h"

/* The index for an input whose gradient is not wanted, or that the typed graph never reads. */
#define GT_NO_SOURCE G_MAXUINT

/* Where the gradient of one input comes from. */
typedef struct
{
  /* If so, it is the gradient of output @index as that is. Otherwise it is that output of the
   * derivative's typed graph. */
  gboolean passes_through;
  guint index;
} GtGradientSource;

/* The backward pass of a typed graph, as another. Its inputs are those of the first, then the first's
 * outputs, then their gradients. */
typedef struct
{
  /* It has no outputs if every gradient passes through. */
  GtTypedGraph *typed;
  /* One for each input of the first typed graph, and one for each of this. */
  GtGradientSource *sources;
  gboolean *is_read;
  /* If set, a gradient would have to go through complex numbers, and the rest means nothing. */
  gboolean is_complex;
} GtDerivative;

/* @wanted marks the inputs to differentiate for, and @given the outputs that have a gradient. The
 * result comes through the cache. */
GtDerivative *
gt_differentiate (const GtTypedGraph *typed, const gboolean *wanted, const gboolean *given);
/* FALSE if there is too little memory to differentiate @typed, and to save its operands. */
gboolean gt_check_room_for_derivative (GtCall *call, const GtTypedGraph *typed);

void gt_derivative_unref (GtDerivative *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GtDerivative, gt_derivative_unref)
