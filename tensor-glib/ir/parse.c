/* Parses values by recursive descent, which the limit on nesting keeps shallow. A function that fails
 * gives NULL. Functions with large frames stay out of line, or every level of the recursion would pay
 * for those frames. */

#include "ir/parse.h"

#include "ir/message.h"
#include "ir/text.h"
#include "ir/vocabulary.h"
#include "runtime/headroom.h"

#include <string.h>

static GtNode *parse_expression (GtParser *self, GtPrecedence loosest);

/* Nodes are large, so they are made out of line, and stay out of the frames that recurse. */
G_NO_INLINE static GtNode *
add (GtParser *self, const GtNode *model)
{
  GtNode *node =
      gt_check_headroom (self->call, GT_NODE_COST) ? gt_graph_add (self->graph, *model) : NULL;

  return gt_check_node_count (self->call, self->graph->nodes->len) ? node : NULL;
}

G_NO_INLINE static GtNode *
apply (GtParser *self, GtOp op, GtPlace place, GtNode *a, GtNode *b)
{
  return add (self, &(GtNode){ GT_NODE_APPLY, op, { a, b }, .place = place });
}

G_NO_INLINE static GtNode *
add_literal (GtParser *self, const GTensorScalar *value, GtPlace place)
{
  return add (self, &(GtNode){ GT_NODE_LITERAL, .value = *value, .place = place });
}

G_NO_INLINE static GtNode *
add_input (GtParser *self, gchar *name, GtPlace place)
{
  return add (self, &(GtNode){ GT_NODE_INPUT, .name = name, .place = place });
}

gboolean
gt_parser_expect (GtParser *self, const gchar *symbol, const gchar *hint)
{
  gchar quoted[16];

  if (gt_lexer_accept (&self->lexer, symbol))
    return !self->call->failed;
  g_snprintf (quoted, sizeof quoted, "'%s'", symbol);
  return gt_lexer_fail (&self->lexer, quoted, hint);
}

G_NO_INLINE gboolean
gt_parser_expect_closing (GtParser *self, const gchar *bracket, GtPlace opening)
{
  gchar hint[128];

  if (gt_lexer_accept (&self->lexer, bracket))
    return !self->call->failed;
  g_snprintf (hint, sizeof hint,
              "did you forget an operator, or to close the bracket at line %d, column %d?",
              opening.line, opening.column);
  return gt_parser_expect (self, bracket, hint);
}

static GtNode *
parse_nested (GtParser *self, GtPrecedence loosest)
{
  GtNode *node;

  if (self->nesting == GT_MAX_NESTING)
    {
      gt_report_at (self->call, self->lexer.token.place, GTENSOR_ERROR_LIMIT,
                    "nesting is deeper than the limit of %d; name some intermediate values",
                    GT_MAX_NESTING);
      return NULL;
    }
  self->nesting++;
  node = parse_expression (self, loosest);
  self->nesting--;
  return node;
}

/* An option's value, which must be a literal of one of @kinds. */
static gboolean
parse_constant (GtParser *self, gint kinds, const gchar *expected, GTensorScalar *value)
{
  GtPlace place = self->lexer.token.place;
  GtNode *node = parse_nested (self, GT_BINDS_CONDITIONAL);

  if (node == NULL)
    return FALSE;
  *value = node->value;
  return (node->kind == GT_NODE_LITERAL && gt_type_is (value->type, kinds))
         || gt_fail_at (self->call, place, SYNTAX, "expected %s", expected);
}

GtNode *
gt_parser_read_outermost (GtParser *self)
{
  return parse_expression (self, GT_BINDS_CONDITIONAL);
}

GtNode *
gt_parser_read_value (GtParser *self)
{
  return parse_nested (self, GT_BINDS_CONDITIONAL);
}

static gboolean
parse_real (GtParser *self, gdouble *real)
{
  GTensorScalar value;

  if (!parse_constant (self, GT_INTEGER | GT_REAL, "a plain number", &value))
    return FALSE;
  *real = gt_scalar_cast (&value, GT_F64).value.real;
  return TRUE;
}

static void
parse_axis (GtParser *self, gint reduction, GVariantBuilder *axes)
{
  GtPlace place = self->lexer.token.place;
  gboolean is_extreme = reduction == GT_REDUCE_MIN || reduction == GT_REDUCE_MAX;
  GTensorScalar value;

  if (self->lexer.token.kind == GT_TOKEN_STRING)
    g_variant_builder_add (axes, "v",
                           g_variant_new_take_string (gt_lexer_take_text (&self->lexer)));
  else if (!parse_constant (
               self, GT_INTEGER,
               is_extreme ? "an axis; did you mean minimum or maximum, which compare two operands?"
                          : "an axis; did you mean a number, or a name in quotes?",
               &value))
    return;
  else if (gt_scalar_fits (&value, GT_I32))
    g_variant_builder_add (axes, "v", g_variant_new_int32 ((gint32) value.value.int64));
  else
    gt_report_at (self->call, place, GTENSOR_ERROR_AXIS,
                  "this axis is out of range for any tensor");
}

G_NO_INLINE static GVariant *
parse_axes (GtParser *self, gint reduction)
{
  GtLexer *lexer = &self->lexer;
  GtPlace opening = lexer->token.place;
  const gchar *closing = gt_lexer_accept (lexer, "(")   ? ")"
                         : gt_lexer_accept (lexer, "[") ? "]"
                                                        : NULL;
  GVariantBuilder axes;

  if (closing == NULL && gt_lexer_accept (lexer, "None"))
    return NULL;
  g_variant_builder_init (&axes, G_VARIANT_TYPE ("av"));
  if (closing == NULL)
    parse_axis (self, reduction, &axes);
  else
    {
      for (gboolean more = TRUE; more && !gt_lexer_is_at (lexer, closing);
           more = gt_lexer_accept (lexer, ","))
        parse_axis (self, reduction, &axes);
      gt_parser_expect_closing (self, closing, opening);
    }
  return g_variant_ref_sink (g_variant_builder_end (&axes));
}

typedef enum
{
  OPTION_AXIS,
  OPTION_KEEPDIMS,
  OPTION_CORRECTION,
  OPTION_UNKNOWN,
} Option;

G_NO_INLINE static Option
parse_option_name (GtParser *self, gint reduction)
{
  static const gchar *const names[] = { "axis", "keepdims", "correction" };
  GtPlace place = self->lexer.token.place;
  g_autofree gchar *name = gt_lexer_take_text (&self->lexer);
  GtGuess guess = gt_guess_for (name);

  gt_lexer_advance (&self->lexer);
  for (Option option = 0;
       option < (gt_takes_correction (reduction) ? OPTION_UNKNOWN : OPTION_CORRECTION); option++)
    {
      if (strcmp (name, names[option]) == 0)
        return option;
      gt_guess_consider (&guess, names[option]);
    }
  gt_report_at (self->call, place, GTENSOR_ERROR_SYNTAX, "%s has no option '%.80s'%s",
                gt_reduction_name (reduction), name,
                gt_guess_hint (&guess, gt_takes_correction (reduction)
                                           ? "; did you mean 'axis', 'keepdims' or 'correction'?"
                                           : "; did you mean 'axis' or 'keepdims'?")
                    .text);
  return OPTION_UNKNOWN;
}

static void
parse_options (GtParser *self, GtNode *node)
{
  GtLexer *lexer = &self->lexer;
  GTensorScalar truth;
  guint given = 0;

  node->value = GT_DOUBLE (0);
  while (gt_lexer_accept (lexer, ",") && !gt_lexer_is_at (lexer, ")"))
    {
      GtPlace place = lexer->token.place;
      gboolean is_named = lexer->token.kind == GT_TOKEN_NAME && gt_lexer_is_before (lexer, "=");
      Option option = is_named ? parse_option_name (self, node->code) : OPTION_AXIS;

      if (!is_named && given != 0)
        gt_lexer_fail (lexer, "an option's name", "did you mean axis=(0, 1), or keepdims=true?");
      else if (given & 1U << option)
        gt_report_at (self->call, place, GTENSOR_ERROR_SYNTAX, "this option is given twice");
      else if (option == OPTION_AXIS && self->is_own && lexer->token.kind == GT_TOKEN_NAME)
        node->operands[1] = gt_parser_read_value (self);
      else if (option == OPTION_AXIS)
        node->axes = parse_axes (self, node->code);
      else if (option == OPTION_KEEPDIMS
               && parse_constant (self, GT_BOOLEAN, "true or false", &truth))
        node->keeps_dimensions = truth.value.boolean;
      else if (option == OPTION_CORRECTION)
        parse_real (self, &node->value.value.real);
      given |= 1U << option;
    }
}

G_NO_INLINE static void
parse_type (GtParser *self, GtNode *node)
{
  GtToken token = self->lexer.token;
  g_autofree gchar *name = NULL;
  GtType type;

  if (token.kind != GT_TOKEN_NAME && token.kind != GT_TOKEN_STRING)
    gt_lexer_fail (&self->lexer, "a type", "did you mean astype(x, f32)?");
  name = gt_lexer_take_text (&self->lexer);
  if (gt_find_type (self->call, name, token.place, &type))
    node->code = type;
}

static void
parse_operands (GtParser *self, GtNode *node, const gchar *name, gint arity)
{
  gint n = 0;

  for (gboolean more = TRUE; more && !gt_lexer_is_at (&self->lexer, ")");
       more = gt_lexer_accept (&self->lexer, ","))
    {
      GtNode *operand = parse_nested (self, GT_BINDS_CONDITIONAL);

      if (n++ < arity)
        node->operands[n - 1] = operand;
    }
  if (n != arity && (node->kind != GT_NODE_CALL || n > arity) && gt_lexer_is_at (&self->lexer, ")"))
    gt_report_at (self->call, node->place, GTENSOR_ERROR_SYNTAX,
                  "%s takes %d operand%s, not %d; did you mean %s(%.*s)?", name, arity,
                  arity > 1 ? "s" : "", n, name, 3 * arity - 2, "a, b, c");
}

GtNode *
gt_parser_read_index (GtParser *self)
{
  GtPlace opening = self->lexer.token.place;
  GtNode *index = gt_parser_expect (self, "[", "did you mean an element, as in x[i]?")
                      ? gt_parser_read_value (self)
                      : NULL;

  if (gt_lexer_is_at (&self->lexer, ",") || gt_lexer_is_at (&self->lexer, ":"))
    gt_lexer_fail (&self->lexer, "']'", "a buffer takes one index, as in x[row * width + column]");
  return gt_parser_expect_closing (self, "]", opening) ? index : NULL;
}

/* The arguments of len(x), or of atomic_add(x[i], 1) and its like. */
static void
parse_access (GtParser *self, GtNode *node)
{
  gint n_values = node->code == GT_ATOMIC_COMPARE_EXCHANGE ? 2 : 1;

  if (self->lexer.token.kind != GT_TOKEN_NAME)
    gt_lexer_fail (&self->lexer, "a buffer", "did you mean the name of one?");
  node->name = gt_lexer_take_text (&self->lexer);
  if (node->kind == GT_NODE_LENGTH)
    return;
  node->operands[0] = gt_parser_read_index (self);
  for (gint i = 1; i <= n_values; i++)
    if (gt_parser_expect (self, ",",
                          n_values == 1 ? "a value follows the element"
                                        : "the expected value and the new one follow the element"))
      node->operands[i] = gt_parser_read_value (self);
}

static void
parse_conversion (GtParser *self, GtNode *node)
{
  node->operands[0] = parse_nested (self, GT_BINDS_CONDITIONAL);
  if (gt_parser_expect (self, ",",
                        node->kind == GT_NODE_CAST ? "did you mean astype(x, f32)?"
                                                   : "did you mean bitcast(x, ui32)?"))
    parse_type (self, node);
}

static void
parse_arguments (GtParser *self, GtNode *node, const gchar *name)
{
  if (node->kind == GT_NODE_REDUCE)
    {
      node->operands[0] = parse_nested (self, GT_BINDS_CONDITIONAL);
      parse_options (self, node);
    }
  else if (node->kind == GT_NODE_BITCAST)
    parse_conversion (self, node);
  else if (gt_node_has_buffer (node))
    parse_access (self, node);
  else if (node->kind == GT_NODE_ID && gt_lexer_is_at (&self->lexer, ")"))
    gt_lexer_fail (&self->lexer, "an axis", "did you mean 0?");
  else
    parse_operands (self, node, name,
                    node->kind == GT_NODE_APPLY ? gt_operations[node->code].arity : 1);
}

G_NO_INLINE static GtNode *
parse_call (GtParser *self, const gchar *name, GtPlace place)
{
  GtPlace opening = self->lexer.token.place;
  __auto_type find_function = self->is_in_program ? gt_find_program_function : gt_find_function;
  GtNode model = { .place = place };
  gdouble parts[2] = { 0 };
  GtNode *node;

  gt_lexer_advance (&self->lexer);
  if (strcmp (name, "complex") == 0)
    {
      if (parse_real (self, &parts[0])
          && gt_parser_expect (self, ",", "did you mean complex(1, 2)?"))
        parse_real (self, &parts[1]);
      model.kind = GT_NODE_LITERAL;
      model.value = GT_COMPLEX128 (parts[0], parts[1]);
    }
  else if (strcmp (name, "astype") == 0)
    {
      model.kind = GT_NODE_CAST;
      parse_conversion (self, &model);
    }
  else if (self->is_own && !find_function (GT_CALL ("", NULL), name, place, &model))
    {
      model = (GtNode){ GT_NODE_CALL, .name = g_strdup (name), .place = place };
      parse_operands (self, &model, name, GT_MAX_ARITY);
    }
  else if (find_function (self->call, name, place, &model))
    parse_arguments (self, &model, name);

  node = gt_parser_expect_closing (self, ")", opening) ? add (self, &model) : NULL;
  g_clear_pointer (&model.axes, g_variant_unref);
  g_free (model.name);
  return node;
}

/* Only a generic program has further indices, which pick members of groups. */
G_NO_INLINE static GtNode *
parse_load (GtParser *self, gchar *name, GtPlace place)
{
  GtNode model = { GT_NODE_LOAD, .name = name, .place = place };

  for (gint i = 0; i < (self->is_own ? GT_MAX_ARITY : 1) && gt_lexer_is_at (&self->lexer, "["); i++)
    model.operands[i] = gt_parser_read_index (self);
  return !self->call->failed ? add (self, &model) : NULL;
}

static GtNode *
parse_name (GtParser *self)
{
  GtPlace place = self->lexer.token.place;
  g_autofree gchar *name = gt_lexer_take_text (&self->lexer);
  GTensorScalar value;
  GtNode *node;

  if (gt_find_constant (name, &value))
    return add_literal (self, &value, place);
  if (gt_is_reserved (name))
    gt_report_at (self->call, place, GTENSOR_ERROR_SYNTAX,
                  "expected a value, not the word '%s'; did you forget one before it, or brackets?",
                  name);
  if (gt_lexer_is_at (&self->lexer, "("))
    return parse_call (self, name, place);
  if (self->is_in_program && gt_lexer_is_at (&self->lexer, "["))
    return parse_load (self, name, place);
  node = self->is_in_program ? NULL : g_hash_table_lookup (self->variables, name);
  return node != NULL && !self->call->failed ? node : add_input (self, name, place);
}

static GtNode *
parse_atom (GtParser *self)
{
  GtToken token = self->lexer.token;
  GtNode *node;

  if (token.kind == GT_TOKEN_NAME)
    return parse_name (self);
  if (token.kind == GT_TOKEN_NUMBER)
    {
      gt_lexer_advance (&self->lexer);
      return add_literal (self, &token.number, token.place);
    }
  if (!gt_lexer_is_at (&self->lexer, "("))
    gt_lexer_fail (&self->lexer, "a value",
                   gt_lexer_is_at (&self->lexer, "!")
                       ? "did you mean 'not'?"
                       : "did you mean a name, a number or '(' here?");
  gt_lexer_advance (&self->lexer);
  node = self->call->failed ? NULL : parse_nested (self, GT_BINDS_CONDITIONAL);
  return gt_parser_expect_closing (self, ")", token.place) ? node : NULL;
}

/* A minus and a real number make one literal, so that every literal can be written. */
static gboolean
read_negated (const GtLexer *lexer, GTensorScalar *value)
{
  const GTensorScalar *number = &lexer->token.number;

  if (gt_lexer_is_at (lexer, "inf"))
    *value = GT_DOUBLE (-INFINITY);
  else if (lexer->token.kind != GT_TOKEN_NUMBER || number->type == GT_C128)
    return FALSE;
  else if (number->type == GT_F64)
    *value = GT_DOUBLE (-number->value.real);
  else if (number->value.uint64 <= (guint64) G_MAXINT64 + 1)
    *value = GT_INT64 ((gint64) -number->value.uint64);
  else
    return gt_fail_at (lexer->call, lexer->token.place, OVERFLOW,
                       "this integer is below the range of i64; did you mean a float, with '.0'?");
  return !gt_lexer_is_before (lexer, "**");
}

static const GtOperator *
current_operator (const GtParser *self, gint arity, GtPrecedence loosest)
{
  const GtToken *token = &self->lexer.token;
  const GtOperator *row = token->kind == GT_TOKEN_SYMBOL || token->kind == GT_TOKEN_NAME
                              ? gt_operator_from_symbol (token->start, token->length, arity)
                              : NULL;

  return row != NULL && row->precedence >= loosest ? row : NULL;
}

G_NO_INLINE static GtNode *
parse_prefixed (GtParser *self, GtPrecedence loosest)
{
  const GtOperator *prefix = current_operator (self, 1, loosest);
  GtPlace place = self->lexer.token.place;
  GTensorScalar value;

  if (prefix == NULL)
    return parse_atom (self);
  gt_lexer_advance (&self->lexer);
  if (prefix->op == GT_OP_negative && read_negated (&self->lexer, &value))
    {
      gt_lexer_advance (&self->lexer);
      return add_literal (self, &value, place);
    }
  return apply (self, prefix->op, place, parse_nested (self, prefix->precedence), NULL);
}

G_NO_INLINE static GtNode *
parse_conditional (GtParser *self, GtNode *if_true)
{
  GtNode model = {
    GT_NODE_APPLY, GT_OP_where, { NULL, if_true }, .place = self->lexer.token.place
  };

  gt_lexer_advance (&self->lexer);
  model.operands[0] = parse_expression (self, GT_BINDS_OR);
  if (gt_parser_expect (self, "else", "did you mean 'a if condition else b'?"))
    model.operands[2] = parse_nested (self, GT_BINDS_CONDITIONAL);
  return add (self, &model);
}

static GtNode *
parse_expression (GtParser *self, GtPrecedence loosest)
{
  GtNode *left = parse_prefixed (self, loosest);
  /* In `a < b < c`, the b that the next comparison starts from. */
  GtNode *compared = NULL;
  const GtOperator *infix;

  while (left != NULL && (infix = current_operator (self, 2, loosest)) != NULL)
    {
      gboolean compares = infix->precedence == GT_BINDS_COMPARISON;
      GtPlace place = self->lexer.token.place;
      GtNode *right;

      gt_lexer_advance (&self->lexer);
      right = infix->op == GT_OP_pow ? parse_nested (self, GT_BINDS_PREFIX)
                                     : parse_expression (self, infix->precedence + 1);
      if (compares && compared != NULL)
        left = apply (self, GT_OP_logical_and, place, left,
                      apply (self, infix->op, place, compared, right));
      else
        left = apply (self, infix->op, place, left, right);
      compared = compares ? right : NULL;
    }
  if (left != NULL && loosest == GT_BINDS_CONDITIONAL && gt_lexer_is_at (&self->lexer, "if"))
    return parse_conditional (self, left);
  return left;
}
