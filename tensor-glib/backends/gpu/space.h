#pragma once

/* Some axes of a shape, as a kernel steps through them: in a chosen order, and merged where all the
 * arrays allow. */

#include "core/array.h"

/* Arrays that broadcast to one shape. Only their strides count, so one may have no storage. */
typedef struct
{
  gint rank;
  const gint64 *shape;
  guint n_arrays;
  const GtArray *arrays;
} GtOperands;

typedef struct
{
  GtOperands operands;
  gint64 size;
  gint rank;
  /* Slowest first. Each steps as the original axis beside it does. */
  gint64 lengths[GT_MAX_RANK];
  gint axes[GT_MAX_RANK];
} GtSpace;

/* Axes go from the greatest of @weights to the least, or without any, in row-major order. */
void gt_space_init (GtSpace *self, GtOperands operands, GtAxes axes, const gint64 *weights);

/* Sets the weights to the strides of the arrays from @first up to @end, whichever is the greatest. */
void gt_weigh_axes (GtOperands operands, guint first, guint end, gint64 *weights);

/* Whether a kernel needs 64 bits to count the elements or to address them. */
gboolean gt_operands_are_wide (GtOperands operands);

/* 0 past the last axis. */
static inline gint64
gt_space_stride (const GtSpace *self, guint array, gint axis)
{
  return axis < self->rank ? gt_array_broadcast_stride (&self->operands.arrays[array],
                                                        self->operands.rank, self->axes[axis])
                           : 0;
}
