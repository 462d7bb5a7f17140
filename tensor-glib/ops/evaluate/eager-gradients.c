#include "ops/evaluate/eager-gradients.h"

#include "ops/evaluate/formula.h"
#include "ops/evaluate/run-graph.h"

/* The inputs of @formula are in the order of @inputs. */
static void
record_formula (GtCall *call,
                const gchar *formula,
                const GtNamed *named,
                GTensor *const *inputs,
                GTensor *output)
{
  g_autoptr (GtGraph) graph =
      gt_type_is (output->array.type, GT_INEXACT) ? gt_bind_formula (call, formula, named) : NULL;
  g_autoptr (GtTypedGraph) typed =
      graph != NULL ? gt_check_for_tensors (call, graph, inputs, TRUE) : NULL;

  if (typed != NULL)
    gt_record_graph (call, typed, inputs, &output);
}

void
gt_record_apply (GtCall *call, GtOp op, GTensor *const *inputs, GTensor *output)
{
  static const gchar *const formulas[] = { "f(a)", "f(a, b)", "f(a, b, c)" };

  record_formula (call, formulas[gt_operations[op].arity - 1], GT_NAMED (GT_OPERATOR ("f", op)),
                  inputs, output);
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
  record_formula (
      call, "result(reduce(operand(a)))",
      GT_NAMED (GT_TYPE ("result", output->array.type), GT_TYPE ("operand", type),
                GT_REDUCTION ("reduce", reduction, axes & GT_FIRST_AXES (input->array.rank),
                              keep_dimensions != FALSE)),
      &input, output);
}

static void
pass_nothing (const GtBackward *step)
{
}

const GtRule gt_constant_rule = { pass_nothing, FALSE };
