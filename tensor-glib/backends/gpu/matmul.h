#pragma once

/* What the ways of multiplying matrices share. Each takes an array of these three GtArrays. */

#include "backends/gpu/backend.h"
#include "backends/gpu/space.h"

enum
{
  A,
  B,
  OUT,
  N_ARRAYS
};

/* Place 1 is the last axis. */
static inline gint64
length_from_end (const GtArray *array, gint place)
{
  return array->shape[array->rank - place];
}

static inline gint64
stride_from_end (const GtArray *array, gint place)
{
  return gt_array_broadcast_stride (array, array->rank, array->rank - place);
}

/* The axes before the last two. */
static inline void
init_batches (GtSpace *space, const GtArray *arrays)
{
  gint rank = arrays[OUT].rank;

  gt_space_init (space, (GtOperands){ rank, arrays[OUT].shape, N_ARRAYS, arrays },
                 GT_FIRST_AXES (rank - 2), NULL);
}

/* By the vendor's library. @product has its types and lengths. Gives FALSE with no error if the
 * library can't take these operands, and may then have written part of the result. */
gboolean gt_multiply_by_library (GtCall *call, const GtArray *arrays, GtGpuProduct product);
