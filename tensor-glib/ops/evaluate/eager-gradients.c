#include "ops/evaluate/eager-gradients.h"

#include "ops/evaluate/formula.h"
#include "ops/evaluate/run-graph.h"

/* The typed graph of @formula, whose inputs are in the order of @inputs. NULL if @output has no gradient. */
static GtTypedGraph *
check_formula (GtCall *call,
               const gchar *formula,
               const GtNamed *named,
               GTensor *const *inputs,
               GTensor *output)
{
  g_autoptr (GtGraph) graph =
      gt_type_is (output->array.type, GT_INEXACT) ? gt_bind_formula (call, formula, named) : NULL;

  return graph != NULL ? gt_check_for_tensors (call, graph, inputs, TRUE) : NULL;
}

void
gt_record_apply (GtCall *call, GtOp op, GTensor *const *inputs, GTensor *output)
{
  static const gchar *const formulas[] = { "f(a)", "f(a, b)", "f(a, b, c)" };
  g_autoptr (GtTypedGraph) typed = check_formula (call, formulas[gt_operations[op].arity - 1],
                                                  GT_NAMED (GT_OPERATOR ("f", op)), inputs, output);

  if (typed != NULL)
    gt_record_graph (call, typed, inputs, &output);
}

static GtTypedGraph *
check_reduction (
    GtCall *call, GtReduction reduction, GTensor *input, GtType type, GtAxes axes, GTensor *output)
{
  return check_formula (
      call, "result(reduce(operand(a)))",
      GT_NAMED (GT_TYPE ("result", output->array.type), GT_TYPE ("operand", type),
                GT_REDUCTION ("reduce", reduction, axes, output->array.rank == input->array.rank)),
      &input, output);
}

void
gt_record_reduction (
    GtCall *call, GtReduction reduction, GTensor *input, GtType type, GtAxes axes, GTensor *output)
{
  g_autoptr (GtTypedGraph) typed = check_reduction (call, reduction, input, type, axes, output);

  if (typed != NULL)
    gt_record_graph (call, typed, &input, &output);
}

void
gt_run_reduction_backward (const GtBackward *step, GtReduction reduction, GtAxes axes)
{
  g_autoptr (GtTypedGraph) typed = check_reduction (
      step->call, reduction, step->saved[0], step->saved[0]->array.type, axes, step->saved[1]);

  if (typed != NULL)
    gt_run_graph_backward (step, typed);
}

static void
pass_nothing (const GtBackward *step)
{
}

const GtRule gt_constant_rule = { pass_nothing, FALSE };
