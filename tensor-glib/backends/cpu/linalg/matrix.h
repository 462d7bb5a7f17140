#pragma once

/* One matrix of a batch that is being factored: packed, and column-major. */

#include "core/array.h"

#include <stdatomic.h>

typedef struct
{
  gpointer data;
  gint32 n_rows;
  gint32 n_columns;
} GtMatrix;

/* gt_batch_allocate() has seen to it that the lengths fit. */
static inline GtMatrix
gt_matrix_at (const GtArray *batch, gint64 index)
{
  return (GtMatrix){ gt_array_data (batch) + index * batch->strides[0], (gint32) batch->shape[1],
                     (gint32) batch->shape[2] };
}

static inline gsize
gt_matrix_size (const GtMatrix *self)
{
  return (gsize) self->n_rows * self->n_columns;
}

/* Lowers @culprit to @index, so that of the matrices that fail on any thread, the first is reported. */
static inline void
gt_blame_matrix (_Atomic gint64 *culprit, gint64 index)
{
  gint64 first = *culprit;

  while (index < first && !atomic_compare_exchange_weak (culprit, &first, index))
    continue;
}
