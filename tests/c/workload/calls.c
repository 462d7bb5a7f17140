#include "../support.h"
#include "trial.h"

#include "core/operation.h"
#include "io/exchange/arrow-abi.h"
#include "registry/registry.h"

#define TYPE (gtensor_data_type_from_value_type (in->setting.type))
#define N_COLUMNS (in->setting.n_columns)
#define OUT(i) (&trial->results[i])

/* Keeps a view or a literal until the call that it is an argument of has returned. */
#define LEND(call) (lend (loans, call))

static GTensor *
lend (GPtrArray *loans, GTensor *tensor)
{
  g_assert_nonnull (tensor);
  g_ptr_array_add (loans, tensor);
  return tensor;
}

/* Takes over @list. An empty one gives a literal. */
static GTensor *
digitize_by_sorted (GTensor *tensor, GTensor *edges, GError **error)
{
  g_autoptr (GTensor) falling = gtensor_sort (edges, 0, TRUE, error);

  return falling != NULL ? gtensor_digitize (tensor, falling, FALSE, error) : NULL;
}

static GTensor *
last_of (GTensor **list)
{
  GTensor *last = list != NULL ? gtensor_literal_int64 (0) : NULL;

  for (gsize i = 0; list != NULL && list[i] != NULL; i++)
    g_set_object (&last, list[i]);
  g_clear_pointer (&list, gtensor_list_free);
  return last;
}

static GTensor *
through_bytes (GTensor *tensor, GError **error)
{
  g_autoptr (GBytes) bytes = gtensor_to_bytes (tensor, GTENSOR_ORDER_COLUMN_MAJOR, error);

  return bytes != NULL ? gtensor_from_bytes (gtensor_get_value_data_type (tensor), bytes,
                                             SHAPE (gtensor_get_size (tensor)), error)
                       : NULL;
}

static GTensor *
through_doubles (GTensor *tensor, GError **error)
{
  gsize n;
  g_autofree gdouble *values = gtensor_to_doubles (tensor, &n, error);

  return *error == NULL ? gtensor_from_doubles (values, n, SHAPE ((gint64) n), error) : NULL;
}

static GTensor *
through_variant (GTensor *tensor, GError **error)
{
  g_autoptr (GVariant) variant = gtensor_to_variant (tensor, error);

  return variant != NULL ? gtensor_from_variant (g_variant_take_ref (variant), error) : NULL;
}

static GTensor *
through_dlpack (GTensor *tensor, GError **error)
{
  struct DLManagedTensorVersioned *managed = gtensor_to_dlpack (tensor, TRUE, error);

  return managed != NULL ? gtensor_from_dlpack (managed, error) : NULL;
}

static GTensor *
through_arrow (GTensor *tensor, GError **error)
{
  struct ArrowSchema schema;
  struct ArrowArray array;
  GTensor *result;

  if (!gtensor_to_arrow (tensor, &schema, &array, error))
    return NULL;
  result = gtensor_from_arrow (&schema, &array, error);
  if (schema.release != NULL)
    schema.release (&schema);
  if (array.release != NULL)
    array.release (&array);
  return result;
}

static GTensor *
last_row (GTensor *tensor, GError **error)
{
  g_autoptr (GTensorIterator) rows = gtensor_iterate (tensor, error);
  GTensor *last = NULL;

  if (rows == NULL)
    return NULL;
  for (GTensor *row; (row = gtensor_iterator_next_value (rows)) != NULL; last = row)
    g_clear_object (&last);
  return last != NULL ? last : g_object_ref (tensor);
}

static GTensor *
sort_and_search (GTensor *edges, GTensor *values, GError **error)
{
  g_autoptr (GTensor) sorted = gtensor_sort (edges, 0, FALSE, error);

  return sorted != NULL ? gtensor_searchsorted (sorted, values, GTENSOR_SEARCH_SIDE_RIGHT, error)
                        : NULL;
}

static GTensor *
sort_and_count (GTensor *edges, GTensor *values, GError **error)
{
  g_autoptr (GTensor) sorted = gtensor_sort (edges, 0, FALSE, error);

  return sorted != NULL ? gtensor_histogram_with_edges (values, sorted, NULL, error) : NULL;
}

/* The elements of an empty tensor would differ from one run to the next. */
static GTensor *
assign_to_empty (GTensor *values, GError **error)
{
  g_autoptr (GTensor) empty = gtensor_empty_like (values, NULL, error);

  return empty != NULL && gtensor_assign (empty, values, error) ? g_steal_pointer (&empty) : NULL;
}

static GTensor *
evaluate (const gchar *text, const Inputs *in, GError **error)
{
  return last_of (
      gtensor_evaluate_all (text, NAMES ("a", "b", "row"), in->all, 3, NULL, NULL, error));
}

static GTensor *
interpret (const gchar *text, const Inputs *in, GError **error)
{
  g_autoptr (GTensorExpression) expression = gtensor_expression_parse (text, NULL);
  return last_of (
      gtensor_expression_interpret (expression, NAMES ("a", "b", "row"), in->all, 3, NULL, error));
}

/* A second trace, in which a number has changed. */
static GTensor *
replay (const Inputs *in, GError **error)
{
  g_autoptr (GTensorExpression) previous = gtensor_expression_parse ("x0 * 2 + x1", NULL);
  g_autoptr (GTensorExpression) output = gtensor_expression_parse ("x0 * 3 + x1", NULL);
  g_autoptr (GTensorExpression) trace = gtensor_expression_from_trace (&output, 1, previous, error);

  return trace != NULL ? last_of (gtensor_expression_replay (trace, in->all, 2, NULL, error))
                       : NULL;
}

static GTensor *
differentiate (GTensor *tensor, GError **error)
{
  g_autoptr (GTensor) x = gtensor_to_variable (tensor, error);
  g_autoptr (GTensor) value =
      x != NULL ? gtensor_evaluate ("sum(x * x)", NAMES ("x"), &x, 1, NULL, error) : NULL;

  return value != NULL ? last_of (gtensor_value_and_gradients (value, &x, 1, NULL, error)) : NULL;
}

/* [3:0:-1, index] or, with a mask of two axes, [mask]. */
static GTensorSubscript *
subscript_of (GPtrArray *loans, GTensor *index)
{
  GTensorSubscript *subscript = gtensor_subscript_new ();

  if (gtensor_get_n_dimensions (index) == 1)
    gtensor_subscript_add_slice (subscript, 3, 0, -1);
  gtensor_subscript_add_tensor (subscript, index);
  g_ptr_array_add (loans, subscript);
  return subscript;
}

static const GTensorScalar *
number (GPtrArray *loans, gint64 value)
{
  GObject *owner = g_object_new (G_TYPE_OBJECT, NULL);
  GTensorScalar *scalar = gtensor_scalar_from_int64 (value);

  g_object_set_data_full (owner, "scalar", scalar, (GDestroyNotify) gtensor_scalar_free);
  g_ptr_array_add (loans, owner);
  return scalar;
}

static gboolean
launch (Trial *trial, const Inputs *in, GError **error)
{
  const gchar *type = gtensor_data_type_get_name (TYPE);
  g_autofree gchar *text = g_strdup_printf ("program version 1\n"
                                            "workgroup_size 8\n"
                                            "read x: %s[]\n"
                                            "read_write y: %s[]\n"
                                            "read_write z: %s[]\n"
                                            "workgroup tile: %s[8]\n"
                                            "tile[local_id(0)] = x[global_id(0)]\n"
                                            "barrier()\n"
                                            "for i in range(local_id(0)):\n"
                                            "    if i %% 2 == 0: y[global_id(0)] += tile[i]\n"
                                            "z[global_id(0)] = tile[7 - local_id(0)]\n",
                                            type, type, type, type);
  g_autoptr (GTensorProgram) program = gtensor_program_parse (text, error);

  return program != NULL
         && gtensor_program_launch (program, SHAPE (5), NAMES ("x", "y", "z"),
                                    TENSORS (in->b, trial->target, trial->mean), NULL, error);
}

static gboolean
drop (GTensor *tensor)
{
  g_autoptr (GTensor) dropped = tensor;

  return dropped != NULL;
}

#define DEFINE_CALL(name, statement)                                                               \
  static gboolean run_##name (Trial *trial, const Inputs *in, GError **error)                      \
  {                                                                                                \
    G_GNUC_UNUSED g_autoptr (GPtrArray) loans = g_ptr_array_new_with_free_func (g_object_unref);   \
                                                                                                   \
    return statement;                                                                              \
  }
#define GIVES(name, call) DEFINE_CALL (name, (*OUT (0) = (call)) != NULL)
#define WRITES(name, call) DEFINE_CALL (name, call)
#include "calls.inc"
#undef GIVES
#undef WRITES

static gboolean
run_by_name (Trial *trial, const Inputs *in, GError **error)
{
  const Call *call = trial->call;
  GTensor *operands[MAX_OPERANDS];

  for (gsize i = 0; i < call->n_operands; i++)
    operands[i] = in->all[call->operands[i]];
  *OUT (0) = gtensor_call (call->name, operands, call->n_operands, NULL, error);
  return *OUT (0) != NULL;
}

#define AT(member) ((offsetof (Inputs, member) - offsetof (Inputs, all)) / sizeof (GTensor *))

/* The inputs that an operation may be given, of which it gets the first set that suits it. */
static const gsize operand_sets[][MAX_OPERANDS] = {
  { AT (a), AT (b), AT (row) },
  { AT (a), AT (row), AT (row) },
  { AT (square), AT (square), AT (square) },
  { AT (row), AT (row), AT (row) },
  { AT (filters), AT (filters), AT (filters) },
  { AT (images), AT (filters), AT (row) },
  { AT (a), AT (places), AT (b) },
  { AT (a), AT (labels), AT (b) },
  { AT (a), AT (mask), AT (b) },
  { AT (labels), AT (a), AT (b) },
  { AT (labels), AT (labels), AT (labels) },
};
static const gsize selection_operands[MAX_OPERANDS] = { AT (mask), AT (b), AT (row) };

/* Inference leaves the kernels and libraries untouched, for threads to race for. */
static gboolean
suits (const GtDeclaration *declaration, const Call *call, const Inputs *in)
{
  GtArgument arguments[GT_MAX_PARAMETERS];
  G_GNUC_UNUSED g_autoptr (GPtrArray) seen = NULL;
  g_autoptr (GError) error = NULL;

  if (declaration->has_dynamic_shape)
    seen = run_call (call, in, &error);
  else
    {
      declaration->set_defaults (arguments);
      for (gsize i = 0, n = 0; n < call->n_operands; i++)
        if (declaration->parameters[i].kind == GT_KIND_tensor)
          arguments[i].tensor = in->all[call->operands[n++]];
      drop (gt_infer (GT_CALL (call->name, &error), declaration, arguments).tensor);
    }
  return error == NULL;
}

static void
add_by_name (GArray *calls, const GtDeclaration *declaration, const Inputs *in)
{
  Call call = { declaration->name, run_by_name, .operands = operand_sets[0] };
  gsize most;
  GtOp op;

  if (!gt_can_call_by_name (declaration, &call.n_operands, &most))
    return;
  for (guint i = 0; i < calls->len; i++)
    if (g_str_equal (call.name, g_array_index (calls, Call, i).name))
      return;
  g_assert_cmpuint (call.n_operands, <=, MAX_OPERANDS);
  if (!gt_look_up_operation (call.name, &op))
    for (gsize i = 1; i < G_N_ELEMENTS (operand_sets) && !suits (declaration, &call, in); i++)
      call.operands = operand_sets[i];
  else if (gt_operations[op].result == GT_RESULT_SELECTION)
    call.operands = selection_operands;
  g_array_append_val (calls, call);
}

const Call *
list_calls (void)
{
  static const Call listed[] = {
#define GIVES(name, call) { #name, run_##name, .writes = FALSE },
#define WRITES(name, call) { #name, run_##name, .writes = TRUE },
#include "calls.inc"
  };
  static GArray *calls;

  if (calls == NULL)
    {
      g_autoptr (Inputs) in =
          inputs_new ((Setting){ GTENSOR_VALUE_TYPE_FLOAT32, 9, 7, LAYOUT_PACKED, FALSE });

      calls = g_array_new (TRUE, TRUE, sizeof (Call));
      g_array_append_vals (calls, listed, G_N_ELEMENTS (listed));
      for (const GtDeclaration *const *each = gt_declarations; *each != NULL; each++)
        add_by_name (calls, *each, in);
    }
  return &g_array_index (calls, Call, 0);
}
