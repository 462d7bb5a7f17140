#pragma once

/* Kernels take packed, aligned elements of one type. A stage presents a block of any array in that
 * form: it gathers and converts the block into a buffer small enough to stay in cache, unless the
 * block is in that form already.
 *
 * For example, to add x[::2] of ui8 to a tensor of f32, the stage of x gathers 1024 bytes into its
 * spare, and casts them from there into its buffer. */

#include "backends/cpu/dispatch.h"
#include "core/array.h"

#define GT_STAGE_SIZE 4096

typedef struct
{
  const GtKernels *kernels;
  /* The array's type, and the one that the kernel takes or gives. */
  GtType stored;
  GtType computed;
  gboolean is_aligned;
  /* Each of these holds a block of either type. Stages may share a spare. */
  gchar *buffer;
  gchar *spare;
  /* What is in the buffer, so that a broadcast operand is loaded once. */
  const gchar *loaded;
  gint64 n_loaded_rows;
  gint64 n_loaded_columns;
} GtStage;

/* The caller sets the buffers, in each thread's copy of the result. */
static inline GtStage
gt_stage_for (const GtArray *array, GtType computed)
{
  return (GtStage){ .kernels = gt_cpu_kernels (),
                    .stored = array->type,
                    .computed = computed,
                    .is_aligned = gt_array_is_aligned (array) };
}

/* The stage of aligned elements that need no conversion. */
static inline GtStage
gt_direct_stage (GtType type)
{
  return (GtStage){ gt_cpu_kernels (), type, type, .is_aligned = TRUE };
}

/* Whether rows with this stride between their elements can be used where they lie. */
static inline gboolean
gt_stage_is_direct (const GtStage *self, gint64 stride)
{
  return self->stored == self->computed && self->is_aligned
         && stride == gt_type_size (self->stored);
}

/* Gives the block's elements, row after row. */
const void *gt_stage_load (GtStage *self, const GtGrid *block, gint64 n_rows, gint64 n_columns);

/* Copies the block's elements to rows that start @pitch bytes apart. The spare must hold a row. */
void gt_stage_load_into (const GtStage *self,
                         gchar *to,
                         gint64 pitch,
                         const GtGrid *block,
                         gint64 n_rows,
                         gint64 n_columns,
                         gint64 spare_size);

/* If the array's elements are packed down the columns of @tile, copies them to @room with packed
 * rows, and points @tile there. Gives how many bytes that took, or 0 if there was no need or too
 * little room. */
gint64 gt_stage_transpose (
    GtStage *self, GtGrid *tile, gint64 n_rows, gint64 n_columns, gchar *room, gint64 room_size);

/* Gives a place to compute the block's elements in, to be passed to gt_stage_store(). */
void *gt_stage_prepare (const GtStage *self, const GtGrid *block, gint64 n_rows, gint64 n_columns);
void gt_stage_store (const GtStage *self,
                     const void *elements,
                     const GtGrid *block,
                     gint64 n_rows,
                     gint64 n_columns);
