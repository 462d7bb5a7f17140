#pragma once

#include "ir/typed-graph.h"

/* The index for an input whose gradient is not wanted, or that the typed graph never reads. */
#define GT_NO_SOURCE G_MAXUINT

/* Where the gradient of one input comes from. */
typedef struct
{
  /* If set, the input's gradient is that of the forward graph's output @index, unchanged. Otherwise it
   * is output @index of the derivative. */
  gboolean passes_through;
  guint index;
} GtGradientSource;

/* The backward pass of a forward graph, as another typed graph. Its inputs are the forward graph's
 * inputs, then the forward graph's outputs, then the gradients of those outputs. */
typedef struct
{
  /* It has no outputs if every gradient passes through. */
  GtTypedGraph *typed;
  /* A source for each input of the forward graph, and a flag for each input of @typed. */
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
