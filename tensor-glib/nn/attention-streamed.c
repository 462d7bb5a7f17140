/* Attention by a back end's kernels, which never hold all the scores, and its gradient likewise. Only a
 * second derivative goes through the composed definition. */

#include "autograd/backward.h"
#include "nn/attention.h"
#include "ops/data/allocate.h"
#include "ops/data/copy.h"
#include "ops/elementwise/apply.h"
#include "ops/reduce/reduce.h"
#include "ops/views/reshape.h"

#define N_OPERANDS GT_ATTENTION_N_OPERANDS

/* A mask with at most this many elements in a matrix gets a gradient for each member of the batch, so
 * that threads can share out the members. A larger one gets their sum at once, to save memory. */
#define SMALL_MASK 16384

static GtArray
array_of (const GTensor *tensor)
{
  return tensor != NULL ? tensor->array : GT_NO_ARRAY;
}

static gint64
length_from_end (const GTensor *tensor, gint from_end)
{
  return tensor->array.rank >= from_end ? tensor->array.shape[tensor->array.rank - from_end] : 1;
}

/* The data of the record of a first derivative. Its inputs are the operands and then the result's
 * gradient, and its outputs are the gradients of the operands that were @wanted. */
typedef struct
{
  GtAttentionParameters parameters;
  gboolean wanted[N_OPERANDS];
} Derivative;

/* Runs a backward pass from @root to those of the @n_variables that are @wanted. */
static void
differentiate (GtCall *call,
               GTensor *root,
               GTensor *seed,
               GTensor *const *variables,
               const gboolean *wanted,
               gint n_variables,
               GTensor **gradients)
{
  GtEdge targets[N_OPERANDS + 1];
  GTensor *found[N_OPERANDS + 1] = { NULL };
  gsize n_targets = 0;

  if (call->failed || root == NULL || root->record == NULL)
    return;
  for (gint i = 0; i < n_variables; i++)
    if (wanted[i])
      targets[n_targets++] = (GtEdge){ variables[i]->record, variables[i]->record_output, 0 };
  gt_run_backward (call, root, seed, targets, n_targets, TRUE, found);
  for (gint i = n_variables - 1; i >= 0; i--)
    if (wanted[i])
      gradients[i] = found[--n_targets];
}

/* Records the composed definition and its backward pass, and differentiates those. That is done on
 * copies, since the same tensor may be several of the operands. */
static void
backward_derivative (const GtBackward *step)
{
  GtCall *call = step->call;
  const Derivative *derivative = step->record->data;
  GtType type = derivative->parameters.type;
  GTensor *variables[N_OPERANDS + 1] = { NULL };
  GTensor *firsts[N_OPERANDS] = { NULL };
  g_autoptr (GTensor) result = NULL;
  g_autoptr (GTensor) total = NULL;
  gboolean was_paused = gt_is_paused;

  gt_is_paused = FALSE;
  for (gint i = 0; i <= N_OPERANDS; i++)
    if (step->saved[i] != NULL)
      {
        variables[i] =
            gt_copy (call, step->saved[i], step->saved[i]->array.type == GT_BOOL ? GT_BOOL : type,
                     GTENSOR_ORDER_ROW_MAJOR);
        if (variables[i] != NULL && variables[i]->record == NULL
            && (step->wanted[i] || (i < N_OPERANDS && derivative->wanted[i])))
          gt_record_source (variables[i], NULL);
      }
  if (!call->failed)
    result = gt_compose_attention (call, variables, &derivative->parameters);
  differentiate (call, result, variables[N_OPERANDS], variables, derivative->wanted, N_OPERANDS,
                 firsts);

  for (gint i = 0, output = 0; i < N_OPERANDS; output += derivative->wanted[i++])
    if (firsts[i] != NULL && step->gradients[output] != NULL)
      {
        g_autoptr (GTensor) term =
            gt_binary (call, GT_OP_multiply, firsts[i], step->gradients[output]);

        gt_replace (&term, gt_reduce (call, GT_REDUCE_SUM, term, GT_EVERY_AXIS, FALSE));
        gt_replace (&total, total != NULL ? gt_binary (call, GT_OP_add, total, term)
                                          : g_steal_pointer (&term));
      }
  gt_is_paused = was_paused;
  differentiate (call, total, NULL, variables, step->wanted, N_OPERANDS + 1, step->results);

  for (gint i = 0; i < N_OPERANDS; i++)
    g_clear_object (&firsts[i]);
  for (gint i = 0; i <= N_OPERANDS; i++)
    g_clear_object (&variables[i]);
}

static const GtRule derivative_rule = { backward_derivative, FALSE };

/* Sums @gradient over the axes that @operand was broadcast along. */
static GTensor *
unbroadcast (GtCall *call, GTensor *gradient, GTensor *operand)
{
  GtAxes axes = gt_broadcast_axes (gt_tensor_dimensions (operand), gt_tensor_dimensions (gradient));
  g_autoptr (GTensor) sum =
      axes != 0 ? gt_reduce (call, GT_REDUCE_SUM, gradient, axes, TRUE) : g_object_ref (gradient);
  GtLayout layout;

  gt_layout_init_row_major (&layout, operand, 0);
  return gt_reshape (call, sum, &layout);
}

static void
record_derivative (const GtBackward *step)
{
  GtCall *call = step->call;
  Derivative derivative = { .parameters = *(const GtAttentionParameters *) step->record->data };
  GTensor *inputs[N_OPERANDS + 1] = { [N_OPERANDS] = step->gradients[0] };
  GTensor *outputs[N_OPERANDS];
  gsize n_outputs = 0;
  GtRecord *record;

  for (gint i = 0; i < N_OPERANDS; i++)
    {
      inputs[i] = step->saved[i];
      derivative.wanted[i] = step->wanted[i];
      if (!step->wanted[i] || call->failed)
        continue;
      gt_replace (&step->results[i], unbroadcast (call, step->results[i], inputs[i]));
      outputs[n_outputs++] = step->results[i];
    }
  record = gt_record (call, &derivative_rule, inputs, N_OPERANDS + 1, outputs, n_outputs);
  for (gint i = 0; i <= N_OPERANDS; i++)
    gt_record_save (record, inputs[i]);
  gt_record_copy_data (record, &derivative, sizeof derivative);
}

/* With the shape that backends/jobs.h asks for. */
static GTensor *
allocate_gradient (GtCall *call, GTensor *const *operands, gint index, GTensor *result)
{
  GTensor *operand = operands[index];
  gint64 n_rows = length_from_end (operand, 2);
  gint64 n_columns = length_from_end (operand, 1);
  gboolean is_mask = index == GT_ATTENTION_MASK;
  GtLayout layout;

  gt_layout_init_row_major (&layout, is_mask && n_rows * n_columns > SMALL_MASK ? operand : result,
                            0);
  if (layout.rank >= 2)
    layout.shape[layout.rank - 2] = n_rows;
  layout.shape[layout.rank - 1] = n_columns;
  if ((index == GT_ATTENTION_KEY || index == GT_ATTENTION_VALUE) && layout.rank > 2
      && length_from_end (operands[GT_ATTENTION_KEY], 3) == 1
      && length_from_end (operands[GT_ATTENTION_VALUE], 3) == 1)
    layout.shape[layout.rank - 3] = 1;
  return gt_tensor_allocate (call, result->device, result->array.type, &layout, is_mask);
}

/* Saved: the operands, the result and its statistics. */
static void
backward_attention (const GtBackward *step)
{
  GtCall *call = step->call;
  GTensor *result = step->saved[N_OPERANDS];
  GtArray inputs[N_OPERANDS + 3];
  GtArray outputs[N_OPERANDS];

  for (gint i = 0; i < N_OPERANDS + 2; i++)
    inputs[i] = array_of (step->saved[i]);
  inputs[N_OPERANDS + 2] = step->gradients[0]->array;
  for (gint i = 0; i < N_OPERANDS; i++)
    {
      if (step->wanted[i] && !call->failed)
        step->results[i] = allocate_gradient (call, step->saved, i, result);
      outputs[i] = array_of (step->results[i]);
    }
  if (!call->failed
      && gt_run_primitive (call, gt_backend (result),
                           &(GtJob){ "attention_gradient", outputs, inputs, step->record->data })
      && !gt_is_paused)
    record_derivative (step);
}

static const GtRule attention_rule = { backward_attention, FALSE };

static GTensor *
allocate_statistics (GtCall *call, GTensor *result)
{
  GtLayout layout;

  gt_layout_init_row_major (&layout, result, GT_AXIS (result->array.rank - 1));
  gt_layout_append (&layout, 2, 0, NULL);
  return gt_allocate (call, result, GT_F64, &layout);
}

GTensor *
gt_stream_attention (GtCall *call,
                     GTensor *const *operands,
                     const GtAttentionParameters *parameters,
                     GtType type,
                     GtLayout *layout)
{
  /* The gradient reads the result, which must not have been rounded to a half type for that. */
  gboolean is_tracked = gt_any_tracked (operands, N_OPERANDS);
  g_autoptr (GTensor) result = gt_allocate (call, operands[GT_ATTENTION_QUERY],
                                            is_tracked ? parameters->type : type, layout);
  g_autoptr (GTensor) statistics =
      is_tracked && result != NULL ? allocate_statistics (call, result) : NULL;
  GtArray inputs[N_OPERANDS];
  GtRecord *record;

  if (call->failed)
    return NULL;
  for (gint i = 0; i < N_OPERANDS; i++)
    inputs[i] = array_of (operands[i]);
  if (!gt_backend (result)->run (call, &(GtJob){ "attention",
                                                 GT_ARRAYS (result->array, array_of (statistics)),
                                                 inputs, parameters }))
    return NULL;

  record = gt_record (call, &attention_rule, operands, N_OPERANDS, &result, 1);
  for (gint i = 0; i < N_OPERANDS; i++)
    gt_record_save (record, operands[i]);
  gt_record_save (record, result);
  gt_record_save (record, statistics);
  gt_record_copy_data (record, parameters, sizeof *parameters);
  return g_steal_pointer (&result);
}
