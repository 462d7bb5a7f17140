#pragma once

/* What evaluating a text shares with evaluating a #GTensorExpression. */

#include "core/tensor.h"
#include "ir/expression.h"
#include "ir/typed-graph.h"

#include <tensor-glib/gtensor-evaluate.h>

typedef struct
{
  const gchar *const *names;
  gsize n_names;
  GTensor *const *tensors;
  gsize n_tensors;
} GtNamedInputs;

/* Of a public function, whose parameters have these names. */
#define GT_NAMED_INPUTS (&(GtNamedInputs){ names, n_names, tensors, n_tensors })

typedef enum
{
  GT_ONE_OUTPUT,
  GT_ALL_OUTPUTS,
  GT_UNOPTIMISED,
} GtManner;

typedef struct
{
  GtTypedGraph *typed;
  GPtrArray *inputs;
} GtEvaluation;

/* Matches and checks the inputs, which it borrows. A failed call may have left @graph NULL. */
GtEvaluation *gt_evaluation_new (GtCall *call,
                                 const GtGraph *graph,
                                 const GtNamedInputs *arguments,
                                 GtManner manner);
void gt_evaluation_free (GtEvaluation *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GtEvaluation, gt_evaluation_free)

GTensor *gt_evaluate_one (GtCall *call, const GtGraph *graph, const GtNamedInputs *arguments);
GTensor **gt_evaluate_all (GtCall *call,
                           const GtGraph *graph,
                           const GtNamedInputs *arguments,
                           GtManner manner,
                           gsize *n_outputs);

/* Evaluates @expression on another thread, or @text if that is NULL. */
void gt_evaluation_start (GTensorExpression *expression,
                          const gchar *text,
                          const GtNamedInputs *arguments,
                          GtManner manner,
                          GCancellable *cancellable,
                          GAsyncReadyCallback callback,
                          gpointer user_data);
/* For preconditions. */
gboolean gt_evaluation_is_valid (GAsyncResult *result);
GTensor *gt_evaluation_finish_one (GAsyncResult *result, GError **error);
GTensor **gt_evaluation_finish_all (GAsyncResult *result, gsize *n_outputs, GError **error);
