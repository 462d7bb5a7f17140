#pragma once

/* Typed graphs over tensors: users' expressions and the library's formulas both end here. */

#include "core/record.h"
#include "ir/graph.h"
#include "ir/typed-graph.h"

/* The typed graph of @graph for @tensors, of which there is one for each input. */
GtTypedGraph *gt_check_for_tensors (GtCall *call,
                                    const GtGraph *graph,
                                    GTensor *const *tensors,
                                    gboolean optimises);

/* Sets each of @outputs to a new tensor, or on failure to NULL. An unoptimised graph is run by the
 * reference interpreter. Inputs that the graph doesn't read may be NULL. @offer, unless it is NULL, is
 * a job that gives the graph's one output, and that the back end may run in its place. */
gboolean gt_run_graph (GtCall *call,
                       GtTypedGraph *typed,
                       GTensor *const *inputs,
                       GTensor **outputs,
                       const GtJob *offer);

/* Writes to @outputs that exist already, and records nothing. */
gboolean gt_run_graph_into (GtCall *call,
                            GtTypedGraph *typed,
                            GTensor *const *inputs,
                            GTensor *const *outputs,
                            gboolean is_in_place);

/* Records that @outputs are those of @typed for @inputs, of which some are tracked. */
void gt_record_graph (GtCall *call,
                      GtTypedGraph *typed,
                      GTensor *const *inputs,
                      GTensor *const *outputs);

/* The rule that gt_record_graph() records, for a @step that has saved the inputs of @typed and then its
 * outputs. */
void gt_run_graph_backward (const GtBackward *step, const GtTypedGraph *typed);

/* Whether the back end of @output has computed it by @job. */
static inline gboolean
gt_offer_job (GtCall *call, GtJob job, GTensor *output)
{
  job.outputs = &output->array;
  return gt_backend (output)->run (call, &job);
}
