#pragma once

/* One loop over a shape, as one kernel: a pass of a typed graph, or an eager operation. It is built a
 * term at a time, and each term is known by its number. What depends on numbers alone is computed
 * on the host, and reaches the kernel as an argument. */

#include "backends/gpu/launch.h"

typedef struct
{
  GtGpu *gpu;
  gint rank;
  const gint64 *shape;
  GArray *terms;
  /* For each term that is a number, its GtElement. */
  GArray *numbers;
  /* The terms that the kernel is given by evaluate(). */
  GArray *outputs;
  /* Each GtArray is broadcast to the shape, and borrowed. The targets come last. */
  GArray *arrays;
  guint n_targets;
} GtGpuLoop;

void gt_gpu_loop_init (GtGpuLoop *self, GtGpu *gpu, const gint64 *shape, gint rank);
void gt_gpu_loop_clear (GtGpuLoop *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (GtGpuLoop, gt_gpu_loop_clear)

static inline void
gt_gpu_loop_init_for (GtGpuLoop *self, const GtArray *out)
{
  gt_gpu_loop_init (self, gt_array_gpu (out), out->shape, out->rank);
}

/* @element is of @type. */
guint gt_gpu_loop_number (GtGpuLoop *self, GtType type, gconstpointer element);
guint gt_gpu_loop_load (GtGpuLoop *self, const GtArray *array);
guint gt_gpu_loop_cast (GtGpuLoop *self, guint term, GtType type);
guint gt_gpu_loop_apply (GtGpuLoop *self, GtOp op, GtType type, const guint *operands);

/* The sum of the indices times @weights, as an i64. */
guint gt_gpu_loop_position (GtGpuLoop *self, const gint64 *weights);

/* Converts @term to the type of @array. All loads come before the first store. */
void gt_gpu_loop_store (GtGpuLoop *self, const GtArray *array, guint term);

/* Loads an element that is displaced by the term @bytes. */
guint gt_gpu_loop_load_displaced (GtGpuLoop *self, const GtArray *array, guint bytes);

/* NULL unless the host knows the value of @term. */
const GtElement *gt_gpu_loop_get_number (const GtGpuLoop *self, guint term);
GtType gt_gpu_loop_get_type (const GtGpuLoop *self, guint term);

/* Whether @term is a cast to f64, and so lies far from the ends of that type's range. */
gboolean gt_gpu_loop_is_widened (const GtGpuLoop *self, guint term);

gboolean gt_gpu_loop_run (GtCall *call, GtGpuLoop *self);

/* The rest is for writing a kernel around a loop. */

static inline GtOperands
gt_gpu_loop_operands (const GtGpuLoop *self)
{
  return (GtOperands){ self->rank, self->shape, self->arrays->len,
                       (const GtArray *) self->arrays->data };
}

/* These add a value that evaluate() gives, and an array that the kernel writes as a `target`. */
void gt_gpu_loop_add_output (GtGpuLoop *self, guint term);
void gt_gpu_loop_add_target (GtGpuLoop *self, const GtArray *array);

/* How many elements an invocation takes at once, of @size in all. */
gint gt_gpu_loop_count_copies (const GtGpuLoop *self, gint64 size);

/* Binds `target`, `first_target`, which is its place among the arrays, and evaluate(position). That
 * computes the terms, and calls the kernel's input_offset(array, position) for each load. */
void gt_gpu_loop_add_to_launch (const GtGpuLoop *self, GtLaunch *launch);
