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
                        GtAxes axes);
gboolean gt_cpu_ramp (GtCall *call,
                      const GtArray *out,
                      const GTensorScalar *start,
                      const GTensorScalar *step);
