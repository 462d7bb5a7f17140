/* The public calls that build an expression a step at a time, as the bindings' operators do. */

#include "core/layout.h"
#include "ir/expression.h"
#include "ir/vocabulary.h"
#include "runtime/arguments.h"

/* A null item is left for gt_check_no_nulls(). */
gboolean
gt_are_expressions (GTensorExpression *const *expressions, gsize n_expressions)
{
  for (gsize i = 0; i < n_expressions; i++)
    if (expressions == NULL || (expressions[i] != NULL && !GTENSOR_IS_EXPRESSION (expressions[i])))
      return FALSE;
  return TRUE;
}

static GtNode *
add_parameter (GtGraph *body, gsize position)
{
  gchar name[32];

  g_snprintf (name, sizeof name, "_%" G_GSIZE_FORMAT, position);
  return gt_graph_add_input (body, name, GT_NO_PLACE);
}

static GTensorExpression *
build_leaf (GtNode model)
{
  GtGraph *graph = gt_graph_new ();

  gt_graph_add_output (graph, gt_graph_add (graph, model), NULL);
  return gt_expression_new (gt_graph_finish (graph));
}

GTensorExpression *
gt_expression_build (GtCall *call,
                     GtNode model,
                     GTensorExpression *const *operands,
                     gsize n_operands)
{
  GtGraph *body = gt_graph_new ();

  for (gsize i = 0; i < n_operands; i++)
    model.operands[i] = add_parameter (body, i);
  gt_graph_add_output (body, gt_graph_add (body, model), NULL);
  return gt_expression_compose (call, gt_graph_finish (body), operands);
}

static GTensorExpression *
reduce (GtCall *call,
        GTensorExpression *self,
        const gchar *name,
        GVariant *axes,
        gboolean keep_dimensions)
{
  GtNode model = { .axes = axes,
                   .keeps_dimensions = keep_dimensions != FALSE,
                   .value = GT_DOUBLE (0) };

  if (!gt_find_function (call, name, GT_NO_PLACE, &model))
    return NULL;
  if (model.kind != GT_NODE_REDUCE)
    return gt_fail_null (call, INVALID_ARGUMENT, "%s is not a reduction", name);
  return gt_expression_build (call, model, &self, 1);
}

/**
 * gtensor_expression_input:
 * @name: letters, digits and `_`, with no digit first
 * @error: return location for a #GError, or %NULL
 *
 * Makes an expression that stands for the tensor given under @name.
 *
 * Returns: (transfer full): the expression, or %NULL on error
 *
 * Since: 1.0
 */
GTensorExpression *
gtensor_expression_input (const gchar *name, GError **error)
{
  GT_REQUIRE (name != NULL, NULL);

  return gt_check_name (GT_CALL ("input", error), name)
             ? build_leaf ((GtNode){ GT_NODE_INPUT, .name = (gchar *) name })
             : NULL;
}

/**
 * gtensor_expression_literal:
 * @value: a number or a truth value
 *
 * Makes a constant that takes the type of the tensors beside it, as gtensor_literal_double() does.
 * Only the kind of @value counts, not its width.
 *
 * Returns: (transfer full): the expression
 *
 * Since: 1.0
 */
GTensorExpression *
gtensor_expression_literal (const GTensorScalar *value)
{
  g_return_val_if_fail (value != NULL, NULL);

  return build_leaf ((GtNode){ GT_NODE_LITERAL, .value = *value });
}

/**
 * gtensor_expression_call:
 * @name: an elementwise operation, as gtensor_operation_list_names() gives it
 * @operands: (array length=n_operands) (nullable): as many as the operation takes
 * @n_operands: the length of @operands
 * @error: return location for a #GError, or %NULL
 *
 * Applies an operation to expressions.
 *
 * Returns: (transfer full): the expression, or %NULL on error
 *
 * Since: 1.0
 */
GTensorExpression *
gtensor_expression_call (const gchar *name,
                         GTensorExpression *const *operands,
                         gsize n_operands,
                         GError **error)
{
  GT_REQUIRE (name != NULL, NULL);
  GT_REQUIRE (gt_are_expressions (operands, n_operands), NULL);

  GtCall *call = GT_CALL ("call", error);
  GtNode model = { 0 };

  if (!gt_check_no_nulls (call, operands, n_operands)
      || !gt_find_function (call, name, GT_NO_PLACE, &model))
    return NULL;
  if (model.kind != GT_NODE_APPLY)
    return gt_fail_null (call, INVALID_ARGUMENT,
                         "%s is not an elementwise operation; did you mean %s?", name,
                         model.kind == GT_NODE_CAST ? "astype" : "reduce");
  if (n_operands != (gsize) gt_operations[model.code].arity)
    return gt_fail_null (call, INVALID_ARGUMENT, "%s takes %d operands, not %" G_GSIZE_FORMAT, name,
                         gt_operations[model.code].arity, n_operands);
  return gt_expression_build (call, model, operands, n_operands);
}

/**
 * gtensor_expression_astype:
 * @self: a #GTensorExpression
 * @data_type: the element type
 * @error: return location for a #GError, or %NULL
 *
 * Converts the value as gtensor_astype() does.
 *
 * Returns: (transfer full): the expression, or %NULL on error
 *
 * Since: 1.0
 */
GTensorExpression *
gtensor_expression_astype (GTensorExpression *self, GTensorDataType *data_type, GError **error)
{
  GT_REQUIRE (GTENSOR_IS_EXPRESSION (self), NULL);
  GT_REQUIRE (GTENSOR_IS_DATA_TYPE (data_type), NULL);

  return gt_expression_build (GT_CALL ("astype", error),
                              (GtNode){ GT_NODE_CAST, .code = gt_type_of (data_type) }, &self, 1);
}

/**
 * gtensor_expression_reduce:
 * @self: a #GTensorExpression
 * @name: sum, prod, mean, min, max, argmin, argmax, all, any, count_nonzero, var, std, logsumexp,
 *   nansum, nanmean, nanmin or nanmax
 * @keep_dimensions: (attributes default=false): whether reduced axes stay, with length 1
 * @error: return location for a #GError, or %NULL
 *
 * Reduces the value over every axis.
 *
 * Returns: (transfer full): the expression, or %NULL on error
 *
 * Since: 1.0
 */
GTensorExpression *
gtensor_expression_reduce (GTensorExpression *self,
                           const gchar *name,
                           gboolean keep_dimensions,
                           GError **error)
{
  GT_REQUIRE (GTENSOR_IS_EXPRESSION (self), NULL);
  GT_REQUIRE (name != NULL, NULL);

  return reduce (GT_CALL ("reduce", error), self, name, NULL, keep_dimensions);
}

/**
 * gtensor_expression_reduce_axes:
 * @self: a #GTensorExpression
 * @name: a reduction, as for gtensor_expression_reduce()
 * @axes: (array length=n_axes) (nullable): the axes; negative ones count from the end
 * @n_axes: the length of @axes
 * @axis_names: (array length=n_axis_names) (nullable): further axes, by name
 * @n_axis_names: the length of @axis_names
 * @keep_dimensions: (attributes default=false): whether reduced axes stay, with length 1
 * @error: return location for a #GError, or %NULL
 *
 * Reduces the value over some axes. For a variance with a correction, follow this with
 * gtensor_expression_with_correction().
 *
 * Returns: (transfer full): the expression, or %NULL on error
 *
 * Since: 1.0
 */
GTensorExpression *
gtensor_expression_reduce_axes (GTensorExpression *self,
                                const gchar *name,
                                const gint *axes,
                                gsize n_axes,
                                const gchar *const *axis_names,
                                gsize n_axis_names,
                                gboolean keep_dimensions,
                                GError **error)
{
  GT_REQUIRE (GTENSOR_IS_EXPRESSION (self), NULL);
  GT_REQUIRE (name != NULL, NULL);
  GT_REQUIRE (axes != NULL || n_axes == 0, NULL);
  GT_REQUIRE (axis_names != NULL || n_axis_names == 0, NULL);

  GtCall *call = GT_CALL ("reduce", error);
  g_auto (GVariantBuilder) builder = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE ("av"));
  g_autoptr (GVariant) all_axes = NULL;

  if (!gt_check_rank (call, n_axes + n_axis_names))
    return NULL;
  for (gsize i = 0; i < n_axes; i++)
    g_variant_builder_add (&builder, "v", g_variant_new_int32 (axes[i]));
  for (gsize i = 0; i < n_axis_names; i++)
    {
      if (axis_names[i] == NULL || !g_utf8_validate (axis_names[i], -1, NULL))
        return gt_fail_null (call, NAME, "the name of an axis is not UTF-8");
      g_variant_builder_add (&builder, "v", g_variant_new_string (axis_names[i]));
    }
  all_axes = g_variant_ref_sink (g_variant_builder_end (&builder));
  return reduce (call, self, name, all_axes, keep_dimensions);
}

/**
 * gtensor_expression_substitute:
 * @self: a #GTensorExpression
 * @names: (array length=n_names) (nullable): the inputs to replace; those that @self lacks are
 *   ignored
 * @n_names: the length of @names
 * @values: (array length=n_values) (nullable): what stands in for each
 * @n_values: the length of @values
 * @error: return location for a #GError, or %NULL
 *
 * Puts expressions in the place of inputs, all at once, so that they can be composed.
 *
 * Returns: (transfer full): the expression, or %NULL on error
 *
 * Since: 1.0
 */
GTensorExpression *
gtensor_expression_substitute (GTensorExpression *self,
                               const gchar *const *names,
                               gsize n_names,
                               GTensorExpression *const *values,
                               gsize n_values,
                               GError **error)
{
  GT_REQUIRE (GTENSOR_IS_EXPRESSION (self), NULL);
  GT_REQUIRE (names != NULL || n_names == 0, NULL);
  GT_REQUIRE (gt_are_expressions (values, n_values), NULL);

  GtCall *call = GT_CALL ("substitute", error);
  GtGraph *body = gt_expression_graph (self);
  gpointer *arguments = g_new0 (gpointer, body->inputs->len + 1);
  GTensorExpression *result = NULL;

  if (gt_match_inputs (call, body, names, n_names, (gpointer const *) values, n_values, arguments))
    result = gt_expression_compose (call, gt_graph_ref (body), (GTensorExpression **) arguments);
  g_free (arguments);
  return result;
}

/**
 * gtensor_expression_group:
 * @outputs: (array length=n_outputs) (nullable): one or more expressions of one output each
 * @n_outputs: the length of @outputs
 * @names: (array length=n_names) (nullable): none, or a name for each, which may be empty
 * @n_names: the length of @names
 * @error: return location for a #GError, or %NULL
 *
 * Joins expressions into one that gives all their results. What they share is computed once.
 *
 * Returns: (transfer full): the expression, or %NULL on error
 *
 * Since: 1.0
 */
GTensorExpression *
gtensor_expression_group (GTensorExpression *const *outputs,
                          gsize n_outputs,
                          const gchar *const *names,
                          gsize n_names,
                          GError **error)
{
  GT_REQUIRE (gt_are_expressions (outputs, n_outputs), NULL);
  GT_REQUIRE (names != NULL || n_names == 0, NULL);

  GtCall *call = GT_CALL ("group", error);
  g_autoptr (GtGraph) body = gt_graph_new ();

  if (!gt_check_no_nulls (call, outputs, n_outputs))
    return NULL;
  if (n_outputs == 0)
    return gt_fail_null (call, INVALID_ARGUMENT, "there are no outputs");
  if (n_names != 0 && n_names != n_outputs)
    return gt_fail_null (call, INVALID_ARGUMENT,
                         "%" G_GSIZE_FORMAT " names for %" G_GSIZE_FORMAT " outputs", n_names,
                         n_outputs);
  for (gsize i = 0; i < n_outputs; i++)
    {
      const gchar *name = n_names > 0 && names[i] != NULL ? names[i] : "";

      if (!gt_check_node_count (call, n_outputs)
          || (name[0] != '\0' && !gt_check_name (call, name)))
        return NULL;
      gt_graph_add_output (body, add_parameter (body, i), name);
    }
  return gt_expression_compose (call, gt_graph_finish (g_steal_pointer (&body)), outputs);
}
