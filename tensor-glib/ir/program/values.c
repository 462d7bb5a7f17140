/* The expressions that only a program can compute, made by calls. */

#include "ir/expression.h"
#include "ir/program/listing.h"
#include "ir/vocabulary.h"
#include "runtime/arguments.h"

#include <tensor-glib/gtensor-program-builder.h>

static GTensorExpression *
build_access (GtCall *call,
              GtNode model,
              const gchar *buffer,
              GTensorExpression *const *operands,
              gsize n_operands)
{
  model.name = (gchar *) buffer;
  return gt_check_program_name (call, buffer, GT_NO_PLACE)
             ? gt_expression_build (call, model, operands, n_operands)
             : NULL;
}

static gboolean
find_function (
    GtCall *call, const gchar *name, GtNodeKind kind, const gchar *example, GtNode *model)
{
  return gt_find_program_function (call, name, GT_NO_PLACE, model)
         && (model->kind == kind
             || gt_fail (call, INVALID_ARGUMENT,
                         "%s is of another kind; did you mean one such as '%s'?", name, example));
}

/**
 * gtensor_program_builder_parse_value:
 * @text: one value as a program's text has it, such as `x[global_id(0)] * scale`
 * @error: return location for a #GError, or %NULL
 *
 * Parses a value for a statement. Unlike gtensor_expression_parse(), this takes elements, lengths,
 * ids and atomics, and no reductions. Such an expression can be combined with others, but only a
 * program can compute it.
 *
 * Returns: (transfer full): the expression, or %NULL on error
 *
 * Since: 1.0
 */
GTensorExpression *
gtensor_program_builder_parse_value (const gchar *text, GError **error)
{
  GT_REQUIRE (text != NULL, NULL);

  return gt_expression_new (gt_parse_program_value (GT_CALL ("parse_value", error), text));
}

/**
 * gtensor_program_builder_element:
 * @buffer: the name of a buffer
 * @index: an integer
 * @error: return location for a #GError, or %NULL
 *
 * Makes `buffer[index]`, which is zero where the index is out of range.
 *
 * Returns: (transfer full): the expression, or %NULL on error
 *
 * Since: 1.0
 */
GTensorExpression *
gtensor_program_builder_element (const gchar *buffer, GTensorExpression *index, GError **error)
{
  GT_REQUIRE (buffer != NULL, NULL);
  GT_REQUIRE (GTENSOR_IS_EXPRESSION (index), NULL);

  return build_access (GT_CALL ("element", error), (GtNode){ .kind = GT_NODE_LOAD }, buffer, &index,
                       1);
}

/**
 * gtensor_program_builder_buffer_length:
 * @buffer: the name of a buffer
 * @error: return location for a #GError, or %NULL
 *
 * Makes `len(buffer)`, the number of its elements.
 *
 * Returns: (transfer full): the expression, or %NULL on error
 *
 * Since: 1.0
 */
GTensorExpression *
gtensor_program_builder_buffer_length (const gchar *buffer, GError **error)
{
  GT_REQUIRE (buffer != NULL, NULL);

  return build_access (GT_CALL ("buffer_length", error), (GtNode){ .kind = GT_NODE_LENGTH }, buffer,
                       NULL, 0);
}

/**
 * gtensor_program_builder_id:
 * @name: global_id, local_id, group_id, group_size or n_groups
 * @axis: 0, 1 or 2
 * @error: return location for a #GError, or %NULL
 *
 * Makes an invocation's position along an axis of the grid, or a size that goes with it.
 *
 * Returns: (transfer full): the expression, or %NULL on error
 *
 * Since: 1.0
 */
GTensorExpression *
gtensor_program_builder_id (const gchar *name, gint axis, GError **error)
{
  GT_REQUIRE (name != NULL, NULL);

  GtCall *call = GT_CALL ("id", error);
  g_autoptr (GTensorExpression) operand = gtensor_expression_literal (&GT_INT64 (axis));
  GtNode model = { 0 };

  return find_function (call, name, GT_NODE_ID, "global_id", &model)
             ? gt_expression_build (call, model, &operand, 1)
             : NULL;
}

/**
 * gtensor_program_builder_bitcast:
 * @value: an integer or a float
 * @data_type: an integer or float type of the same width
 * @error: return location for a #GError, or %NULL
 *
 * Makes `bitcast(value, type)`, which has the bits of @value.
 *
 * Returns: (transfer full): the expression, or %NULL on error
 *
 * Since: 1.0
 */
GTensorExpression *
gtensor_program_builder_bitcast (GTensorExpression *value,
                                 GTensorDataType *data_type,
                                 GError **error)
{
  GT_REQUIRE (GTENSOR_IS_EXPRESSION (value), NULL);
  GT_REQUIRE (GTENSOR_IS_DATA_TYPE (data_type), NULL);

  return gt_expression_build (GT_CALL ("bitcast", error),
                              (GtNode){ GT_NODE_BITCAST, .code = gt_type_of (data_type) }, &value,
                              1);
}

/**
 * gtensor_program_builder_atomic:
 * @name: atomic_add, atomic_min, atomic_max, atomic_and, atomic_or, atomic_xor, atomic_exchange or
 *   atomic_compare_exchange
 * @buffer: the name of a buffer
 * @operands: (array length=n_operands) (nullable): the index, the expected value if it compares,
 *   and the value
 * @n_operands: the length of @operands
 * @error: return location for a #GError, or %NULL
 *
 * Makes an atomic update, which gives what the element held before. It must be the whole value of
 * a statement.
 *
 * Returns: (transfer full): the expression, or %NULL on error
 *
 * Since: 1.0
 */
GTensorExpression *
gtensor_program_builder_atomic (const gchar *name,
                                const gchar *buffer,
                                GTensorExpression *const *operands,
                                gsize n_operands,
                                GError **error)
{
  GT_REQUIRE (name != NULL, NULL);
  GT_REQUIRE (buffer != NULL, NULL);
  GT_REQUIRE (gt_are_expressions (operands, n_operands), NULL);

  GtCall *call = GT_CALL ("atomic", error);
  GtNode model = { 0 };
  gsize arity;

  if (!gt_check_no_nulls (call, operands, n_operands)
      || !find_function (call, name, GT_NODE_ATOMIC, "atomic_add", &model))
    return NULL;
  arity = model.code == GT_ATOMIC_COMPARE_EXCHANGE ? 3 : 2;
  if (n_operands != arity)
    return gt_fail_null (call, INVALID_ARGUMENT,
                         "%s takes %" G_GSIZE_FORMAT
                         " operands with the index, not %" G_GSIZE_FORMAT,
                         name, arity, n_operands);
  return build_access (call, model, buffer, operands, n_operands);
}
