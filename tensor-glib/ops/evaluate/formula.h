#pragma once

/* Formulas over tensors. */

#include "core/tensor.h"
#include "ir/graph.h"
#include "ir/typed-graph.h"

/* @tensors has one for each input of @graph. */
GtTypedGraph *gt_check_for_tensors (GtCall *call,
                                    const GtGraph *graph,
                                    GTensor *const *tensors,
                                    gboolean optimises);

/* Sets each of @outputs to a new tensor, or on failure to NULL. An unoptimised formula is run by the
 * reference interpreter. Inputs that the formula doesn't read may be NULL. */
gboolean
gt_run_graph (GtCall *call, GtTypedGraph *typed, GTensor *const *inputs, GTensor **outputs);

/* The same where the inputs may not tell the device, since none need be read. */
gboolean gt_run_graph_on (GtCall *call,
                          GTensorDevice *device,
                          GtTypedGraph *typed,
                          GTensor *const *inputs,
                          GTensor **outputs);

/* A tensor under its name in a formula of the library's own. A list of them ends with zeros. */
typedef struct
{
  const gchar *name;
  GTensor *tensor;
} GtNamed;

/* Evaluates text that has one output. Like other steps, it does nothing once the call has failed. */
GTensor *gt_compute (GtCall *call, const gchar *text, const GtNamed *named);

#define GT_COMPUTE(call, text, ...)                                                                \
  gt_compute (call, text, (const GtNamed[]){ __VA_ARGS__, { NULL, NULL } })

/* The same for several outputs. */
gboolean gt_compute_all (GtCall *call, const gchar *text, const GtNamed *named, GTensor **outputs);

/* Overwrites @targets with the outputs, in one pass. The text has no reductions, its outputs have the
 * types of the targets and all one shape, and a target overlaps no input unless it is that input. */
gboolean
gt_compute_into (GtCall *call, const gchar *text, const GtNamed *named, GTensor *const *targets);

/* A reduction's options as text, such as "axis=(0, 2,), keepdims=true". */
GtText gt_format_reduced (const GTensor *tensor, GtAxes axes, gboolean keep_dimensions);

#define GT_REDUCED(tensor, axes, keep_dimensions)                                                  \
  (gt_format_reduced (tensor, axes, keep_dimensions).text)
