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
  /* Each GtArray is broadcast to the shape, and borrowed. Those stored to come last. */
  GArray *arrays;
  guint n_stores;
} GtSweep;

void gt_sweep_init (GtSweep *self, GtGpu *gpu, const gint64 *shape, gint rank);
void gt_sweep_clear (GtSweep *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (GtSweep, gt_sweep_clear)

static inline void
gt_sweep_init_for (GtSweep *self, const GtArray *out)
{
  gt_sweep_init (self, gt_array_gpu (out), out->shape, out->rank);
}

/* @element is of @type. */
guint gt_sweep_number (GtSweep *self, GtType type, gconstpointer element);
guint gt_sweep_load (GtSweep *self, const GtArray *array);
guint gt_sweep_cast (GtSweep *self, guint term, GtType type);
guint gt_sweep_apply (GtSweep *self, GtOp op, GtType type, const guint *operands);

/* The sum of the indices times @weights, as an i64. */
guint gt_sweep_position (GtSweep *self, const gint64 *weights);

/* Converts @term to the type of @array. All loads come before the first store. */
void gt_sweep_store (GtSweep *self, const GtArray *array, guint term);

/* These two reach elements that are displaced by the term @bytes. */
guint gt_sweep_load_displaced (GtSweep *self, const GtArray *array, guint bytes);
void gt_sweep_store_displaced_if (
    GtSweep *self, const GtArray *array, guint term, guint bytes, guint condition);

/* NULL unless the host knows the value of @term. */
const GtElement *gt_sweep_get_number (const GtSweep *self, guint term);
GtType gt_sweep_get_type (const GtSweep *self, guint term);

/* Whether @term is a cast to f64, and so lies far from the ends of that type's range. */
gboolean gt_sweep_is_widened (const GtSweep *self, guint term);

gboolean gt_sweep_run (GtCall *call, GtSweep *self);

/* In place of stores and a run. @out has the sweep's rank, and its lengths along @axes are ignored. */
gboolean gt_sweep_reduce_with_correction (GtCall *call,
                                          GtSweep *self,
                                          guint term,
                                          GtReduction reduction,
                                          const GtArray *out,
                                          GtAxes axes,
                                          gdouble correction);

static inline gboolean
gt_sweep_reduce (
    GtCall *call, GtSweep *self, guint term, GtReduction reduction, const GtArray *out, GtAxes axes)
{
  return gt_sweep_reduce_with_correction (call, self, term, reduction, out, axes, 0);
}

/* The rest is for writing a kernel around a sweep. */

static inline GtOperands
gt_sweep_operands (const GtSweep *self)
{
  return (GtOperands){ self->rank, self->shape, self->arrays->len,
                       (const GtArray *) self->arrays->data };
}

/* Says that the kernel reads @term itself. */
void gt_sweep_use (GtSweep *self, guint term);

/* How many elements an invocation takes at once, of @size in all. */
gint gt_sweep_count_copies (const GtSweep *self, gint64 size);

void gt_sweep_add_to_launch (const GtSweep *self, GtLaunch *launch);

/* Defines v_C_T as each term T but the stores, for each copy C from @first up to @end. The offsets
 * of array A are at_0_C_A, or if @has_base, the sum of at_0_0_A and at_1_C_A. */
void gt_sweep_write_terms (const GtSweep *self,
                           GString *body,
                           const gchar *indent,
                           gint first,
                           gint end,
                           gboolean has_base);
