/* The public functions that evaluate the text of an expression. */

#include "ir/text.h"
#include "ops/evaluate/request.h"

#include <tensor-glib/gtensor-create.h>

/**
 * SECTION:gtensor-evaluate
 * @title: Evaluating expressions
 * @short_description: Run an expression over tensors in one pass
 *
 * These calls take a #GTensorExpression, or its text, and a tensor for each name in it. Types,
 * shapes and names follow the rules of eager calls, and elementwise f32, f64 and integer results
 * equal theirs bit for bit, but no temporary is made for an operator. Half types are computed in
 * f32, and rounded only in results and explicit casts.
 *
 * Inputs that the expression doesn't use are ignored. Every result is a new tensor. What is worked
 * out for one text and one set of types and shapes is cached, so calling again is cheap.
 */

/**
 * gtensor_evaluate:
 * @text: an expression, as for gtensor_expression_parse()
 * @names: (array length=n_names) (nullable): the name of each input
 * @n_names: the length of @names
 * @tensors: (array length=n_tensors) (nullable): the tensor for each name
 * @n_tensors: the length of @tensors
 * @cancellable: (nullable): a #GCancellable, or %NULL
 * @error: return location for a #GError, or %NULL
 *
 * Computes an expression, which must have one output.
 *
 * Returns: (transfer full): the result, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_evaluate (const gchar *text,
                  const gchar *const *names,
                  gsize n_names,
                  GTensor *const *tensors,
                  gsize n_tensors,
                  GCancellable *cancellable,
                  GError **error)
{
  GT_REQUIRE (text != NULL, NULL);
  GT_REQUIRE (names != NULL || n_names == 0, NULL);
  GT_REQUIRE (gt_are_tensors (tensors, n_tensors), NULL);
  GT_REQUIRE (cancellable == NULL || G_IS_CANCELLABLE (cancellable), NULL);

  GtCall *call = GT_LONG_CALL ("evaluate", cancellable, error);
  g_autoptr (GtGraph) graph = gt_parse_cached (call, text);

  return GT_GIVE (gt_evaluate_one (call, graph, GT_NAMED_INPUTS));
}

/* Reads the inputs of gtensor_evaluate_with(), with a reference to each. The GTENSOR_WITH_ macros put a
 * word that can't be a name before a number's name. FALSE if an input is no tensor. */
static gboolean
collect_inputs (va_list inputs, GPtrArray *names, GPtrArray *tensors)
{
  for (const gchar *word; (word = va_arg (inputs, const gchar *)) != NULL;)
    {
      gboolean is_double = g_str_equal (word, "=double");
      gboolean is_int64 = g_str_equal (word, "=int64");
      GTensor *tensor;

      g_ptr_array_add (names,
                       (gpointer) (is_double || is_int64 ? va_arg (inputs, const gchar *) : word));
      if (is_double)
        g_ptr_array_add (tensors, gtensor_literal_double (va_arg (inputs, gdouble)));
      else if (is_int64)
        g_ptr_array_add (tensors, gtensor_literal_int64 (va_arg (inputs, gint64)));
      else if (tensor = va_arg (inputs, GTensor *), GTENSOR_IS_TENSOR (tensor))
        g_ptr_array_add (tensors, g_object_ref (tensor));
      else
        return FALSE;
    }
  return TRUE;
}

/**
 * gtensor_evaluate_with: (skip)
 * @text: an expression, as for gtensor_expression_parse()
 * @error: return location for a #GError, or %NULL
 * @...: the inputs, and then %NULL. Each is a name followed by a tensor, or for a plain number,
 *   GTENSOR_WITH_DOUBLE() or GTENSOR_WITH_INT64().
 *
 * Does gtensor_evaluate() with the inputs as arguments.
 *
 * |[<!-- language="C" -->
 * y = gtensor_evaluate_with ("w - rate * slope", &error,
 *                            "w", w, "slope", slope, GTENSOR_WITH_DOUBLE ("rate", 0.1), NULL);
 * ]|
 *
 * Returns: (transfer full): the result, or %NULL on error
 *
 * Since: 1.1
 */
GTensor *
gtensor_evaluate_with (const gchar *text, GError **error, ...)
{
  GT_REQUIRE (text != NULL, NULL);

  g_autoptr (GPtrArray) names = g_ptr_array_new ();
  g_autoptr (GPtrArray) tensors = g_ptr_array_new_with_free_func (g_object_unref);
  gboolean inputs_are_tensors;
  va_list inputs;

  va_start (inputs, error);
  inputs_are_tensors = collect_inputs (inputs, names, tensors);
  va_end (inputs);
  GT_REQUIRE (inputs_are_tensors, NULL);

  GtCall *call = GT_CALL ("evaluate", error);
  g_autoptr (GtGraph) graph = gt_parse_cached (call, text);
  GtNamedInputs named = { (const gchar *const *) names->pdata, names->len,
                          (GTensor *const *) tensors->pdata, tensors->len };

  return GT_GIVE (gt_evaluate_one (call, graph, &named));
}

/**
 * gtensor_evaluate_all:
 * @text: an expression, as for gtensor_expression_parse()
 * @names: (array length=n_names) (nullable): the name of each input
 * @n_names: the length of @names
 * @tensors: (array length=n_tensors) (nullable): the tensor for each name
 * @n_tensors: the length of @tensors
 * @n_outputs: (out) (optional): the number of outputs
 * @cancellable: (nullable): a #GCancellable, or %NULL
 * @error: return location for a #GError, or %NULL
 *
 * Computes every output of an expression. Those of one shape are made in one pass.
 *
 * Returns: (array length=n_outputs) (transfer full): a tensor for each output, or %NULL on error
 *
 * Since: 1.0
 */
GTensor **
gtensor_evaluate_all (const gchar *text,
                      const gchar *const *names,
                      gsize n_names,
                      GTensor *const *tensors,
                      gsize n_tensors,
                      gsize *n_outputs,
                      GCancellable *cancellable,
                      GError **error)
{
  GT_REQUIRE (text != NULL, gt_no_items (n_outputs));
  GT_REQUIRE (names != NULL || n_names == 0, gt_no_items (n_outputs));
  GT_REQUIRE (gt_are_tensors (tensors, n_tensors), gt_no_items (n_outputs));
  GT_REQUIRE (cancellable == NULL || G_IS_CANCELLABLE (cancellable), gt_no_items (n_outputs));

  GtCall *call = GT_LONG_CALL ("evaluate", cancellable, error);
  g_autoptr (GtGraph) graph = gt_parse_cached (call, text);

  return GT_GIVE (gt_evaluate_all (call, graph, GT_NAMED_INPUTS, GT_ALL_OUTPUTS, n_outputs));
}

/**
 * gtensor_evaluate_async:
 * @text: an expression, as for gtensor_expression_parse()
 * @names: (array length=n_names) (nullable): the name of each input
 * @n_names: the length of @names
 * @tensors: (array length=n_tensors) (nullable): the tensor for each name
 * @n_tensors: the length of @tensors
 * @cancellable: (nullable): a #GCancellable, or %NULL
 * @callback: (scope async) (nullable): what to call when it is done
 * @user_data: data for @callback
 *
 * Does gtensor_evaluate() on another thread. The inputs may be released meanwhile, but not written
 * to.
 *
 * Since: 1.0
 */
void
gtensor_evaluate_async (const gchar *text,
                        const gchar *const *names,
                        gsize n_names,
                        GTensor *const *tensors,
                        gsize n_tensors,
                        GCancellable *cancellable,
                        GAsyncReadyCallback callback,
                        gpointer user_data)
{
  g_return_if_fail (text != NULL);
  g_return_if_fail (names != NULL || n_names == 0);
  g_return_if_fail (gt_are_tensors (tensors, n_tensors));
  g_return_if_fail (cancellable == NULL || G_IS_CANCELLABLE (cancellable));

  gt_evaluation_start (NULL, text, GT_NAMED_INPUTS, GT_ONE_OUTPUT, cancellable, callback,
                       user_data);
}

/**
 * gtensor_evaluate_finish:
 * @result: what the callback was given
 * @error: return location for a #GError, or %NULL
 *
 * Finishes gtensor_evaluate_async().
 *
 * Returns: (transfer full): the result, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_evaluate_finish (GAsyncResult *result, GError **error)
{
  GT_REQUIRE (gt_evaluation_is_valid (result), NULL);

  return GT_GIVE (gt_evaluation_finish_one (result, error));
}

/**
 * gtensor_evaluate_all_async:
 * @text: an expression, as for gtensor_expression_parse()
 * @names: (array length=n_names) (nullable): the name of each input
 * @n_names: the length of @names
 * @tensors: (array length=n_tensors) (nullable): the tensor for each name
 * @n_tensors: the length of @tensors
 * @cancellable: (nullable): a #GCancellable, or %NULL
 * @callback: (scope async) (nullable): what to call when it is done
 * @user_data: data for @callback
 *
 * Does gtensor_evaluate_all() on another thread. The inputs may be released meanwhile, but not
 * written to.
 *
 * Since: 1.0
 */
void
gtensor_evaluate_all_async (const gchar *text,
                            const gchar *const *names,
                            gsize n_names,
                            GTensor *const *tensors,
                            gsize n_tensors,
                            GCancellable *cancellable,
                            GAsyncReadyCallback callback,
                            gpointer user_data)
{
  g_return_if_fail (text != NULL);
  g_return_if_fail (names != NULL || n_names == 0);
  g_return_if_fail (gt_are_tensors (tensors, n_tensors));
  g_return_if_fail (cancellable == NULL || G_IS_CANCELLABLE (cancellable));

  gt_evaluation_start (NULL, text, GT_NAMED_INPUTS, GT_ALL_OUTPUTS, cancellable, callback,
                       user_data);
}

/**
 * gtensor_evaluate_all_finish:
 * @result: what the callback was given
 * @n_outputs: (out) (optional): the number of outputs
 * @error: return location for a #GError, or %NULL
 *
 * Finishes gtensor_evaluate_all_async().
 *
 * Returns: (array length=n_outputs) (transfer full): a tensor for each output, or %NULL on error
 *
 * Since: 1.0
 */
GTensor **
gtensor_evaluate_all_finish (GAsyncResult *result, gsize *n_outputs, GError **error)
{
  GT_REQUIRE (gt_evaluation_is_valid (result), gt_no_items (n_outputs));

  return GT_GIVE (gt_evaluation_finish_all (result, n_outputs, error));
}
