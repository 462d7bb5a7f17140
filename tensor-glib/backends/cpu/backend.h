#pragma once

/* The CPU's entries in GtBackend, which documents them. */

#include "core/backend.h"

gboolean gt_cpu_copy (GtCall *call, const GtArray *out, const GtArray *in);
gboolean gt_cpu_map (
    GtCall *call, GtOp op, const GtSignature *signature, const GtArray *out, const GtArray *inputs);
gboolean gt_cpu_reduce (GtCall *call,
                        GtReduction reduction,
                        GtType type,
                        const GtArray *out,
                        const GtArray *in,
                        GtAxes axes,
                        gdouble correction);
void gt_cpu_gelu (GtCall *call, const GtArray *out, const GtArray *in);
void gt_cpu_normalize (GtCall *call,
                       const GtArray *out,
                       const GtArray *in,
                       const GtArray *weight,
                       const GtArray *bias,
                       gdouble epsilon);
void gt_cpu_softmax (GtCall *call, const GtArray *out, const GtArray *in);
gboolean gt_cpu_count (GtCall *call, const GtArray *out, const GtArray *in, const GtArray *edges);
GtPlan *gt_cpu_compile (GtCall *call, const GtFormula *formula);
gboolean gt_cpu_ramp (GtCall *call,
                      const GtArray *out,
                      const GTensorScalar *start,
                      const GTensorScalar *step);
gboolean
gt_cpu_scan (GtCall *call, GtReduction reduction, const GtArray *out, const GtArray *in, gint axis);
gboolean gt_cpu_gather (GtCall *call, const GtArray *out, const GtIndirect *source);
gboolean gt_cpu_scatter (GtCall *call, const GtIndirect *target, const GtArray *values);
gboolean gt_cpu_scatter_add (GtCall *call, const GtIndirect *target, const GtArray *values);
gboolean
gt_cpu_locate (GtCall *call, const GtArray *out, const GtArray *mask, const gint64 *weights);
gboolean gt_cpu_sort (GtCall *call,
                      const GtArray *values,
                      const GtArray *positions,
                      const GtArray *in,
                      gint axis,
                      gboolean descending,
                      gint64 first);
gboolean gt_cpu_search (GtCall *call,
                        const GtArray *out,
                        const GtArray *sorted,
                        const GtArray *values,
                        gboolean after_equals);
gboolean gt_cpu_matmul (GtCall *call, const GtArray *out, const GtArray *a, const GtArray *b);
gboolean gt_cpu_slide (GtCall *call, const GtSliding *job);
gboolean
gt_cpu_resample (GtCall *call, const GtArray *out, const GtArray *in, const GtSampling *sampling);
gboolean
gt_cpu_random (GtCall *call, const GtArray *out, guint64 key, guint64 stream, guint64 bound);
gboolean gt_cpu_factor (GtCall *call,
                        GtFactorization factorization,
                        const GtArray *operands,
                        gint n_operands,
                        gint64 *culprit);
