#include "ops/evaluate/record.h"

#include "core/rules.h"
#include "ir/differentiate.h"
#include "ir/text.h"
#include "ir/vocabulary.h"
#include "ops/evaluate/formula.h"

void
gt_record_graph (GtCall *call, GtTypedGraph *typed, GTensor *const *inputs, GTensor *const *outputs)
{
  guint n_inputs = typed->n_inputs;
  guint n_outputs = typed->outputs->len;
  GtRecord *record = gt_check_room_for_derivative (call, typed)
                         ? gt_record (call, &gt_graph_rule, inputs, n_inputs, outputs, n_outputs)
                         : NULL;
  g_autoptr (GtDerivative) derivative = NULL;
  gboolean *marks;

  if (record == NULL)
    return;
  marks = g_new (gboolean, (gsize) n_inputs + n_outputs);
  for (guint i = 0; i < n_inputs + n_outputs; i++)
    marks[i] = i >= n_inputs || record->inputs[i].record != NULL;
  derivative = gt_differentiate (typed, marks, marks + n_inputs);
  g_free (marks);

  if (derivative->is_complex)
    record->rule = NULL;
  record->data = gt_typed_graph_ref (typed);
  record->free_data = (GDestroyNotify) gt_typed_graph_unref;
  for (guint i = 0; i < n_inputs + n_outputs; i++)
    gt_record_save (record, !derivative->is_read[i] ? NULL
                            : i < n_inputs          ? inputs[i]
                                                    : outputs[i - n_inputs]);
}

/* The inputs of @text are in the order of @inputs. */
static void
record_text (GtCall *call, const gchar *text, GTensor *const *inputs, GTensor *output)
{
  g_autoptr (GtGraph) graph =
      gt_type_is (output->array.type, GT_INEXACT) ? gt_parse_own (call, text) : NULL;
  g_autoptr (GtTypedGraph) typed =
      graph != NULL ? gt_check_for_tensors (call, graph, inputs, TRUE) : NULL;

  if (typed != NULL)
    gt_record_graph (call, typed, inputs, &output);
}

void
gt_record_apply (GtCall *call, GtOp op, GTensor *const *inputs, GTensor *output)
{
#define OPERANDS_1 "(a)"
#define OPERANDS_2 "(a, b)"
#define OPERANDS_3 "(a, b, c)"
  static const gchar *const texts[] = {
#define GT_OPERATION(name, arity, ...) #name OPERANDS_##arity,
#include "core/operations.def"
#undef GT_OPERATION
  };

  record_text (call, texts[op], inputs, output);
}

void
gt_record_reduction (GtCall *call,
                     GtReduction reduction,
                     GTensor *input,
                     GtType type,
                     GtAxes axes,
                     gboolean keep_dimensions,
                     GTensor *output)
{
  gchar text[sizeof (GtText) + 64];

  g_snprintf (text, sizeof text, "%s(%s(%s(a), %s))", gt_type_name (output->array.type),
              gt_reduction_name (reduction), gt_type_name (type),
              GT_REDUCED (input, axes, keep_dimensions));
  record_text (call, text, &input, output);
}
