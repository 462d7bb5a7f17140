/* The tables of operators, functions and reserved words, and the checks of names. */

#include "ir/vocabulary.h"

#include "core/operation.h"
#include "ir/message.h"
#include "runtime/arguments.h"
#include "runtime/hash.h"

#include <string.h>

static const GtOperator operators[] = {
  { "or", GT_OP_logical_or, GT_BINDS_OR },
  { "and", GT_OP_logical_and, GT_BINDS_AND },
  { "not", GT_OP_logical_not, GT_BINDS_NOT },
  { "==", GT_OP_eq, GT_BINDS_COMPARISON },
  { "!=", GT_OP_ne, GT_BINDS_COMPARISON },
  { "<", GT_OP_lt, GT_BINDS_COMPARISON },
  { "<=", GT_OP_le, GT_BINDS_COMPARISON },
  { ">", GT_OP_gt, GT_BINDS_COMPARISON },
  { ">=", GT_OP_ge, GT_BINDS_COMPARISON },
  { "|", GT_OP_bitwise_or, GT_BINDS_BITWISE_OR },
  { "^", GT_OP_bitwise_xor, GT_BINDS_BITWISE_XOR },
  { "&", GT_OP_bitwise_and, GT_BINDS_BITWISE_AND },
  { "<<", GT_OP_bitwise_left_shift, GT_BINDS_SHIFT },
  { ">>", GT_OP_bitwise_right_shift, GT_BINDS_SHIFT },
  { "+", GT_OP_add, GT_BINDS_SUM },
  { "-", GT_OP_subtract, GT_BINDS_SUM },
  { "*", GT_OP_multiply, GT_BINDS_PRODUCT },
  { "/", GT_OP_divide, GT_BINDS_PRODUCT },
  { "//", GT_OP_floor_divide, GT_BINDS_PRODUCT },
  { "%", GT_OP_remainder, GT_BINDS_PRODUCT },
  { "+", GT_OP_positive, GT_BINDS_PREFIX },
  { "-", GT_OP_negative, GT_BINDS_PREFIX },
  { "~", GT_OP_bitwise_invert, GT_BINDS_PREFIX },
  { "**", GT_OP_pow, GT_BINDS_POWER },
};

static const gchar *const reductions[GT_STATISTIC_END] = {
  [GT_REDUCE_SUM] = "sum",
  [GT_REDUCE_PROD] = "prod",
  [GT_REDUCE_MEAN] = "mean",
  [GT_REDUCE_MIN] = "min",
  [GT_REDUCE_MAX] = "max",
  [GT_REDUCE_ARGMIN] = "argmin",
  [GT_REDUCE_ARGMAX] = "argmax",
  [GT_REDUCE_NANSUM] = "nansum",
  [GT_REDUCE_NANMIN] = "nanmin",
  [GT_REDUCE_NANMAX] = "nanmax",
  [GT_REDUCE_ALL] = "all",
  [GT_REDUCE_ANY] = "any",
  [GT_REDUCE_COUNT_NONZERO] = "count_nonzero",
  /* These five only name steps in an explanation. Text reaches the first three as the statistics
   * below, and the library binds the other two to parameters of its formulas. */
  [GT_REDUCE_VARIANCE] = "variance",
  [GT_REDUCE_DEVIATION] = "standard_deviation",
  [GT_REDUCE_NANMEAN] = "mean_of_numbers",
  [GT_REDUCE_MEAN_SQUARE] = "mean_square",
  [GT_REDUCE_ROOT_MEAN_SQUARE] = "root_mean_square",
  [GT_STATISTIC_VAR] = "var",
  [GT_STATISTIC_STD] = "std",
  [GT_STATISTIC_LOGSUMEXP] = "logsumexp",
  [GT_STATISTIC_NANMEAN] = "nanmean",
};

static const gchar *const ids[GT_N_IDS] = {
  [GT_ID_GLOBAL] = "global_id",      [GT_ID_LOCAL] = "local_id",    [GT_ID_GROUP] = "group_id",
  [GT_ID_GROUP_SIZE] = "group_size", [GT_ID_N_GROUPS] = "n_groups",
};

static const gchar *const atomics[GT_N_ATOMICS] = {
  [GT_ATOMIC_ADD] = "atomic_add", [GT_ATOMIC_MIN] = "atomic_min",
  [GT_ATOMIC_MAX] = "atomic_max", [GT_ATOMIC_EXCHANGE] = "atomic_exchange",
  [GT_ATOMIC_AND] = "atomic_and", [GT_ATOMIC_OR] = "atomic_or",
  [GT_ATOMIC_XOR] = "atomic_xor", [GT_ATOMIC_COMPARE_EXCHANGE] = "atomic_compare_exchange",
};

const GtOperator *
gt_operator_from_symbol (const gchar *symbol, gsize length, gint arity)
{
  for (const GtOperator *row = operators; row < operators + G_N_ELEMENTS (operators); row++)
    if (gt_operations[row->op].arity == arity && strncmp (row->symbol, symbol, length) == 0
        && row->symbol[length] == '\0')
      return row;
  return NULL;
}

const GtOperator *
gt_operator_of (GtOp op)
{
  for (const GtOperator *row = operators; row < operators + G_N_ELEMENTS (operators); row++)
    if (row->op == op)
      return row;
  return NULL;
}

const gchar *
gt_reduction_name (gint reduction)
{
  return reductions[reduction];
}

const gchar *
gt_function_name (const GtNode *node)
{
  switch (node->kind)
    {
    case GT_NODE_APPLY:
      return gt_operations[node->code].name;
    case GT_NODE_REDUCE:
      return reductions[node->code];
    case GT_NODE_BITCAST:
      return "bitcast";
    case GT_NODE_ID:
      return ids[node->code];
    case GT_NODE_LENGTH:
      return "len";
    case GT_NODE_LOAD:
      return "load";
    case GT_NODE_ATOMIC:
      return atomics[node->code];
    default:
      return "astype";
    }
}

static gboolean
is_public (gint reduction)
{
  return reduction < GT_REDUCE_VARIANCE || reduction >= GT_N_REDUCTIONS;
}

static gboolean
found (GtNode *node, GtNodeKind kind, gint code)
{
  node->kind = kind;
  node->code = code;
  return TRUE;
}

/* Sets the kind and code of @node to those of the @i-th function that only programs have. */
static gboolean
get_program_function (gint i, GtNode *node)
{
  if (i < GT_N_IDS)
    return found (node, GT_NODE_ID, i);
  i -= GT_N_IDS;
  if (i < GT_N_ATOMICS)
    return found (node, GT_NODE_ATOMIC, i);
  i -= GT_N_ATOMICS;
  return i < 2 && found (node, i == 0 ? GT_NODE_LENGTH : GT_NODE_BITCAST, 0);
}

static gboolean
fail_to_find (GtCall *call, const gchar *name, GtPlace place, gboolean is_in_program)
{
  const gchar *otherwise =
      is_in_program ? "; there are the elementwise operations, casts, len, ids and atomics"
                    : "; there are the elementwise operations, astype and the reductions";
  GtGuess guess = gt_guess_for (name);
  GtNode known;

  for (gint i = 0; is_in_program && get_program_function (i, &known); i++)
    gt_guess_consider (&guess, gt_function_name (&known));
  gt_guess_consider (&guess, "astype");
  if (is_in_program)
    gt_guess_consider (&guess, "barrier");
  for (gint code = 0; code < GT_N_OPS; code++)
    gt_guess_consider (&guess, gt_operations[code].name);
  for (gint code = 0; code < GT_STATISTIC_END && !is_in_program; code++)
    if (is_public (code))
      gt_guess_consider (&guess, reductions[code]);
  return gt_fail_at (call, place, SYNTAX, "unknown function '%.80s'%s", name,
                     gt_guess_hint (&guess, otherwise).text);
}

gboolean
gt_find_function (GtCall *call, const gchar *name, GtPlace place, GtNode *node)
{
  GtType type;
  GtOp op;

  if (gt_look_up_operation (name, &op))
    return found (node, GT_NODE_APPLY, op);
  for (gint code = 0; code < GT_STATISTIC_END; code++)
    if (is_public (code) && strcmp (name, reductions[code]) == 0)
      return found (node, GT_NODE_REDUCE, code);
  if (gt_look_up_type (name, &type))
    return found (node, GT_NODE_CAST, type);
  return fail_to_find (call, name, place, FALSE);
}

gboolean
gt_find_program_function (GtCall *call, const gchar *name, GtPlace place, GtNode *node)
{
  for (gint i = 0; get_program_function (i, node); i++)
    if (strcmp (name, gt_function_name (node)) == 0)
      return TRUE;
  if (!gt_find_function (GT_CALL ("", NULL), name, place, node))
    return fail_to_find (call, name, place, TRUE);
  return node->kind != GT_NODE_REDUCE
         || gt_fail_at (call, place, SYNTAX,
                        "%s reduces a tensor, and a program's values are single numbers; %s", name,
                        node->code == GT_REDUCE_MIN   ? "did you mean 'minimum'?"
                        : node->code == GT_REDUCE_MAX ? "did you mean 'maximum'?"
                                                      : "write a loop");
}

gboolean
gt_find_type (GtCall *call, const gchar *name, GtPlace place, GtType *type)
{
  GtGuess guess = gt_guess_for (name);

  if (gt_look_up_type (name, type))
    return TRUE;
  for (GtType known = 0; known < GT_N_TYPES; known++)
    gt_guess_consider (&guess, gt_type_name (known));
  return gt_fail_at (call, place, TYPE, "unknown data type '%.80s'%s", name,
                     gt_guess_hint (&guess, "; did you mean one such as f32 or i64?").text);
}

gboolean
gt_find_constant (const gchar *name, GTensorScalar *value)
{
  static const struct
  {
    const gchar *name;
    GTensorScalar value;
  } constants[] = {
    { "true", { GT_BOOL, { .boolean = 1 } } },   { "True", { GT_BOOL, { .boolean = 1 } } },
    { "false", { GT_BOOL, { .boolean = 0 } } },  { "False", { GT_BOOL, { .boolean = 0 } } },
    { "inf", { GT_F64, { .real = INFINITY } } }, { "nan", { GT_F64, { .real = NAN } } },
    { "pi", { GT_F64, { .real = G_PI } } },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (constants); i++)
    if (name[0] == constants[i].name[0] && strcmp (name, constants[i].name) == 0)
      {
        *value = constants[i].value;
        return TRUE;
      }
  return FALSE;
}

gboolean
gt_is_reserved (const gchar *name)
{
  static const gchar *const keywords[] = { "and", "or", "not", "if", "else", "None", NULL };
  GTensorScalar value;

  return name[0] != '\0' && name[1] != '\0'
         && (g_strv_contains (keywords, name) || gt_find_constant (name, &value));
}

gsize
gt_name_length (const gchar *text)
{
  const gchar *end = text;

  for (; *end != '\0'; end = g_utf8_next_char (end))
    {
      gunichar c = g_utf8_get_char (end);

      if (c != '_' && !g_unichar_isalpha (c)
          && !(end > text && (g_unichar_isdigit (c) || g_unichar_ismark (c))))
        break;
    }
  return end - text;
}

gboolean
gt_check_name (GtCall *call, const gchar *name)
{
  if (name == NULL || name[0] == '\0' || !g_utf8_validate (name, -1, NULL)
      || name[gt_name_length (name)] != '\0')
    return gt_fail (call, SYNTAX,
                    "'%.80s' is not a name: use letters, digits and '_', and no digit first",
                    name != NULL ? name : "");
  return !gt_is_reserved (name)
         || gt_fail (call, SYNTAX, "'%s' is a reserved word, not a name", name);
}

/* Comparing so few names is faster than making a table of them. */
#define FEW_NAMES 16

static gpointer
find_value (const gchar *name,
            const gchar *const *names,
            gpointer const *values,
            gsize n,
            GHashTable *table)
{
  for (gsize i = 0; i < n && table == NULL; i++)
    if (strcmp (name, names[i]) == 0)
      return values[i];
  return table != NULL ? g_hash_table_lookup (table, name) : NULL;
}

gboolean
gt_match_inputs (GtCall *call,
                 const GtGraph *graph,
                 const gchar *const *names,
                 gsize n_names,
                 gpointer const *values,
                 gsize n_values,
                 gpointer *matches)
{
  g_autoptr (GHashTable) table =
      n_names > FEW_NAMES ? g_hash_table_new (gt_hash_name, g_str_equal) : NULL;

  if (!gt_check_no_nulls (call, values, n_values))
    return FALSE;
  if (n_names != n_values)
    return gt_fail (call, INVALID_ARGUMENT,
                    "%" G_GSIZE_FORMAT " names for %" G_GSIZE_FORMAT " inputs", n_names, n_values);
  for (gsize i = 0; i < n_names; i++)
    {
      if (!gt_check_name (call, names[i]))
        return FALSE;
      if (find_value (names[i], names, values, i, table) != NULL)
        return gt_fail (call, INVALID_ARGUMENT, "the input '%.80s' is given twice", names[i]);
      if (table != NULL)
        g_hash_table_insert (table, (gpointer) names[i], values[i]);
    }
  for (guint i = 0; i < graph->inputs->len; i++)
    matches[i] =
        find_value (((GtNode *) graph->inputs->pdata[i])->name, names, values, n_names, table);
  return TRUE;
}
