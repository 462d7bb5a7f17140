#pragma once

/* What each reduction computes, as a fold over the elements. Its state is a few fields, and a file in
 * kernels/folds defines single(state, element, position), merge(state, other) and outcome(state).
 *
 * The host can't see that a kernel overflowed without waiting for it, so nothing is retried as on the
 * CPU. A float sum keeps a second total of scaled-down elements, for use if the first isn't finite, and
 * a float product keeps its exponent in an integer. */

#include "backends/gpu/launch.h"

#define GT_MAX_FIELDS 5

typedef struct
{
  GtReduction reduction;
  const gchar *source;
  gint n_fields;
  GtType types[GT_MAX_FIELDS];
  /* The state of no elements. */
  GTensorScalar empty[GT_MAX_FIELDS];
  /* Whether the elements must be numbered in row-major order. */
  gboolean needs_position;
} GtFold;

/* For elements of @type. If they are f64 that was @widened from another type, no sum of them or of
 * their squares can leave its range. */
GtFold gt_fold_for (GtReduction reduction, GtType type, gboolean is_widened);

/* Binds the fold's functions, the state `empty`, and the constants that the functions read. */
void gt_fold_add_to_launch (const GtFold *self, GtLaunch *launch);
