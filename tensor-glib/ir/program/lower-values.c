/* Checks the expressions within a statement, and turns them into commands. lower.c does the statements. */

#include "ir/program/lower.h"
#include "ir/vocabulary.h"

#include <string.h>

guint
gt_lowering_append (GtLowering *self, GtCommand command)
{
  command.parent = self->parent;
  g_array_append_val (self->program->code, command);
  self->era += command.kind == GT_COMMAND_STORE || command.kind == GT_COMMAND_ATOMIC
               || command.kind == GT_COMMAND_BARRIER;
  return self->program->code->len - 1;
}

static guint *
home_of (GtLowering *self, const GtValue *value)
{
  if (value->index >= self->homes->len)
    g_array_set_size (self->homes, value->index + 1);
  return &g_array_index (self->homes, guint, value->index);
}

static guint
house (GtLowering *self, const GtValue *value, GtCommand command)
{
  guint position = gt_lowering_append (self, command);

  *home_of (self, value) = position + 1;
  g_array_append_val (self->housed, value->index);
  return position;
}

/* Every node's value is located as it is made, so this recurses only through a few casts. */
static guint
locate_value (GtLowering *self, const GtValue *value)
{
  GtCommand command = { .code = value->code, .type = value->type, .constant = value->constant };

  if (*home_of (self, value) > 0)
    return *home_of (self, value) - 1;
  command.kind = value->kind == GT_VALUE_CONSTANT ? GT_COMMAND_CONSTANT
                 : value->kind == GT_VALUE_CAST   ? GT_COMMAND_CAST
                                                  : GT_COMMAND_APPLY;
  for (; value->operands[command.n_operands] != NULL; command.n_operands++)
    command.operands[command.n_operands] = locate_value (self, value->operands[command.n_operands]);
  return house (self, value, command);
}

guint
gt_lowering_locate (GtLowering *self, GtTerm term)
{
  return locate_value (
      self, (term.value != NULL ? term : gt_term_literal (&self->checker, GT_INT64 (0))).value);
}

GtTerm
gt_lowering_compute (GtLowering *self, GtCommand command)
{
  GtTypedGraph *typed = self->checker.typed;
  GtValue *value = gt_typed_graph_input (typed, self->program->code->len, command.type,
                                         gt_typed_graph_shape (typed, NULL, 0));

  house (self, value, command);
  return gt_term_of (value);
}

/* Like gt_lowering_compute(), but reuses an equal command that is in scope, if memory can't have changed
 * since: that is, if it has the same @era. */
static GtTerm
fetch (GtLowering *self, GtCommand command, guint era)
{
  guint fields[] = { command.kind,   command.code,        command.type,
                     command.target, command.operands[0], era };
  g_autoptr (GBytes) key = g_bytes_new (fields, sizeof fields);
  GtValue *value = g_hash_table_lookup (self->fetched, key);

  if (value == NULL || *home_of (self, value) == 0 || !self->checker.typed->optimises)
    {
      value = gt_lowering_compute (self, command).value;
      g_hash_table_replace (self->fetched, g_steal_pointer (&key), value);
    }
  return gt_term_of (value);
}

GtSymbol *
gt_lowering_find (GtLowering *self, const gchar *name, GtPlace place)
{
  GtSymbol *symbol = g_hash_table_lookup (self->symbols, name);
  GtGuess guess = gt_guess_for (name);

  if (symbol == NULL && self->outermost != NULL)
    symbol = g_hash_table_lookup (self->outermost, name);
  if (symbol != NULL || self->faults->errors->len > GT_MAX_FAULTS)
    return symbol;
  for (guint i = self->scope->len; i > 0; i--)
    gt_guess_consider (&guess, self->scope->pdata[i - 1]);
  for (GtId id = 0; id < GT_N_IDS; id++)
    if (strcmp (name, gt_function_name (&(GtNode){ GT_NODE_ID, .code = id })) == 0)
      g_snprintf (guess.best, sizeof guess.best, "%s(0)", name);
  gt_add_fault (
      self->faults, place, SYNTAX, "unknown name '%.80s'%s", name,
      gt_guess_hint (
          &guess,
          "; declare a buffer, or define it with 'let' or 'var' in this block or one around it")
          .text);
  return NULL;
}

static const GtBuffer *
buffer_at (const GtLowering *self, guint position)
{
  return gt_interface_buffer (&self->program->interface, position);
}

static gboolean
check_buffer (GtLowering *self, const GtSymbol *symbol, const gchar *name, GtPlace place)
{
  return symbol != NULL
         && ((symbol->kind == GT_SYMBOL_BUFFER
              && buffer_at (self, symbol->position)->kind != GTENSOR_BUFFER_KIND_UNIFORM)
             || gt_add_fault (self->faults, place, TYPE,
                              "'%.80s' is one number, and has no elements; use its name alone",
                              name));
}

gboolean
gt_lowering_check_writable (GtLowering *self,
                            const GtSymbol *symbol,
                            const gchar *name,
                            GtPlace place)
{
  return check_buffer (self, symbol, name, place)
         && (buffer_at (self, symbol->position)->kind != GTENSOR_BUFFER_KIND_READ
             || gt_add_fault (
                 self->faults, place, READ_ONLY,
                 "the buffer '%.80s' is read-only; did you mean 'read_write' at line %d?", name,
                 buffer_at (self, symbol->position)->place.line));
}

GtSymbol *
gt_lowering_pick (GtLowering *self, const GtSymbol *symbol, GtTerm index, GtPlace place)
{
  if (index.is_literal && index.value->constant.uint64 < symbol->members->len)
    return symbol->members->pdata[index.value->constant.uint64];
  gt_add_fault (self->faults, place, INDEX, "the group has no such member");
  return NULL;
}

GtTerm
gt_lowering_convert (GtLowering *self, GtTerm term, GtType type, const gchar *name, GtPlace place)
{
  GTensorScalar literal;

  if (term.value == NULL)
    return GT_FAULTY;
  literal = gt_scalar_load (term.value->type, &term.value->constant);
  if (!gt_kind_fits (term.type, type) && !self->program->interface.is_unchecked)
    gt_add_fault (self->faults, place, TYPE,
                  "'%.80s' holds %s, and this value is %s; convert it with %s(...), or declare "
                  "'%.80s' with another type",
                  name, gt_type_name (type), gt_type_name (term.type), gt_type_name (type), name);
  else if (term.is_literal && !gt_scalar_fits (&literal, type))
    gt_add_fault (self->faults, place, OVERFLOW,
                  "this integer is out of range for the %s that '%.80s' holds; convert it with "
                  "%s(...) if you mean it to wrap",
                  gt_type_name (type), name, gt_type_name (type));
  return gt_term_cast (&self->checker, term, type);
}

GtTerm
gt_lowering_index (GtLowering *self, GtTerm term, GtPlace place)
{
  if (term.value == NULL)
    return GT_FAULTY;
  if (!gt_type_is (term.type, GT_INTEGER))
    gt_add_fault (self->faults, place, TYPE,
                  "an index is an integer, not %s; did you mean '//' for '/', or i64(...)?",
                  gt_type_name (term.type));
  return gt_term_cast (&self->checker, term, GT_I64);
}

static GtTerm
read_variable (GtLowering *self, GtSymbol *variable)
{
  if (variable->term.value != NULL
      && (variable->stretch != self->stretch || !self->checker.typed->optimises))
    variable->term = gt_lowering_compute (
        self, (GtCommand){ GT_COMMAND_READ, .type = variable->term.type, .n_operands = 1,
                           .operands = { variable->position } });
  variable->stretch = self->stretch;
  return variable->term;
}

GtTerm
gt_lowering_load (GtLowering *self, guint position, GtTerm index, GtPlace place)
{
  const GtBuffer *buffer = buffer_at (self, position);
  GtCommand command = { GT_COMMAND_LOAD,    .type = buffer->type,
                        .n_operands = 1,    .operands = { gt_lowering_locate (self, index) },
                        .target = position, .place = place };

  return fetch (self, command, buffer->kind == GTENSOR_BUFFER_KIND_READ ? 0 : self->era);
}

GtTerm
gt_lowering_apply (GtLowering *self, const GtNode *node, const GtTerm *operands)
{
  gint arity =
      node->kind == GT_NODE_APPLY ? gt_operations[node->code].arity : node->kind != GT_NODE_LITERAL;
  GtTerm term;

  for (gint i = 0; i < arity; i++)
    if (operands[i].value == NULL)
      return GT_FAULTY;
  term = gt_checker_add_node (&self->checker, node, operands);
  return gt_faults_collect (self->faults) ? GT_FAULTY : term;
}

GtTerm
gt_lowering_get (GtLowering *self, GtSymbol *symbol)
{
  const GtBuffer *buffer;

  if (symbol == NULL)
    return GT_FAULTY;
  if (symbol->kind != GT_SYMBOL_BUFFER)
    return symbol->kind == GT_SYMBOL_VARIABLE ? read_variable (self, symbol) : symbol->term;
  buffer = buffer_at (self, symbol->position);
  return buffer->kind == GTENSOR_BUFFER_KIND_UNIFORM ? fetch (
             self,
             (GtCommand){ GT_COMMAND_UNIFORM, .type = buffer->type, .target = symbol->position }, 0)
                                                     : GT_FAULTY;
}

GtSymbol *
gt_lowering_call (GtLowering *self, const gchar *name, GtSymbol *const *arguments, GtPlace place)
{
  const GtSymbol *function = gt_lowering_find (self, name, place);

  return function != NULL ? function->call (self, arguments, function->data) : NULL;
}

static GtSymbol *
lower_name (GtLowering *self, const GtNode *node)
{
  GtSymbol *symbol = gt_lowering_find (self, node->name, node->place);

  if (symbol != NULL && symbol->kind == GT_SYMBOL_BUFFER
      && buffer_at (self, symbol->position)->kind != GTENSOR_BUFFER_KIND_UNIFORM)
    gt_add_fault (self->faults, node->place, TYPE,
                  "'%.80s' is a whole buffer; did you mean an element, as in %.80s[i]?", node->name,
                  node->name);
  return symbol;
}

static GtTerm
index_constant (GtLowering *self, gint64 number)
{
  return gt_term_of (gt_typed_graph_constant (self->checker.typed, GT_INT64 (number),
                                              self->program->interface.index_type));
}

static GtTerm
lower_id (GtLowering *self, const GtNode *node, GtTerm axis)
{
  const GtInterface *interface = &self->program->interface;
  GtCommand command = { GT_COMMAND_ID, node->code, interface->index_type, .place = node->place };

  if (axis.is_literal && axis.type == GT_I64 && axis.value->constant.uint64 < GT_GRID_RANK)
    command.target = (guint) axis.value->constant.uint64;
  else if (axis.value != NULL)
    gt_add_fault (self->faults, node->place, AXIS,
                  "%s has no such axis; write the number 0, 1 or 2", gt_function_name (node));
  return node->code == GT_ID_GROUP_SIZE
             ? index_constant (self, interface->workgroup_size[command.target])
             : fetch (self, command, 0);
}

static GtTerm
lower_length (GtLowering *self, const GtNode *node)
{
  GtCommand command = { GT_COMMAND_LENGTH, .type = self->program->interface.index_type };
  const GtSymbol *symbol = gt_lowering_find (self, node->name, node->place);

  if (symbol != NULL && symbol->kind == GT_SYMBOL_GROUP)
    return gt_term_literal (&self->checker, GT_INT64 (symbol->members->len));
  if (!check_buffer (self, symbol, node->name, node->place))
    return GT_FAULTY;
  command.target = symbol->position;
  return gt_buffer_is_tensor (buffer_at (self, command.target))
             ? fetch (self, command, 0)
             : index_constant (self, buffer_at (self, command.target)->length);
}

static GtTerm
lower_bitcast (GtLowering *self, const GtNode *node, GtTerm term)
{
  GtType type = node->code;

  if (term.value == NULL)
    return GT_FAULTY;
  if (gt_type_size (type) == gt_type_size (term.type) && gt_type_is (type, GT_INTEGER | GT_FLOAT)
      && gt_type_is (term.type, GT_INTEGER | GT_FLOAT))
    return fetch (self,
                  (GtCommand){ GT_COMMAND_BITCAST, .type = type, .n_operands = 1,
                               .operands = { gt_lowering_locate (
                                   self, gt_term_cast (&self->checker, term, term.type)) } },
                  0);
  gt_add_fault (self->faults, node->place, TYPE,
                "bitcast can't make %s of %s; it takes integers and floats of one width",
                gt_type_name (type), gt_type_name (term.type));
  return GT_FAULTY;
}

static GtTerm
lower_index (GtLowering *self, const GtNode *node, GtTerm index)
{
  /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): an access has its index. */
  return gt_lowering_index (self, index, node->operands[0]->place);
}

static GtTerm
lower_atomic (GtLowering *self, const GtNode *node, const GtTerm *operands)
{
  GtCommand command = { GT_COMMAND_ATOMIC, node->code, .n_operands = 1, .place = node->place };
  gboolean takes_floats = node->code <= GT_ATOMIC_EXCHANGE;
  const GtSymbol *symbol;

  command.operands[0] = gt_lowering_locate (self, lower_index (self, node, operands[0]));
  symbol = gt_lowering_find (self, node->name, node->place);
  if (!gt_lowering_check_writable (self, symbol, node->name, node->place))
    return GT_FAULTY;
  command.target = symbol->position;
  command.type = buffer_at (self, command.target)->type;
  if (gt_type_size (command.type) < 4
      || !gt_type_is (command.type, GT_INTEGER | (takes_floats ? GT_REAL : 0)))
    {
      gt_add_fault (self->faults, node->place, TYPE,
                    "%s doesn't take the %s of '%.80s'; declare it as i32, ui32, i64%s",
                    gt_function_name (node), gt_type_name (command.type), node->name,
                    takes_floats ? ", ui64, f32 or f64" : " or ui64");
      return GT_FAULTY;
    }
  for (gint i = 1; node->operands[i] != NULL; i++)
    command.operands[command.n_operands++] = gt_lowering_locate (
        self, gt_lowering_convert (self, operands[i], command.type, node->name, node->place));
  return gt_lowering_compute (self, command);
}

/* The leading indices may pick members of groups, and then a last one an element of a buffer. */
static GtSymbol *
lower_load (GtLowering *self, const GtNode *node, const GtTerm *indices)
{
  GtSymbol *symbol = gt_lowering_find (self, node->name, node->place);
  GtTerm index;
  gint i = 0;

  for (; symbol != NULL && symbol->kind == GT_SYMBOL_GROUP && node->operands[i] != NULL; i++)
    symbol = gt_lowering_pick (self, symbol, indices[i], node->place);
  if (node->operands[i] == NULL)
    return symbol;
  index = lower_index (self, node, indices[i]);
  return check_buffer (self, symbol, node->name, node->place) ? gt_lowering_new_value (
             self, gt_lowering_load (self, symbol->position, index, node->place))
                                                              : NULL;
}

static GtTerm
lower_node (GtLowering *self, const GtNode *node, const GtTerm *operands)
{
  switch (node->kind)
    {
    case GT_NODE_ID:
      return lower_id (self, node, operands[0]);
    case GT_NODE_LENGTH:
      return lower_length (self, node);
    case GT_NODE_BITCAST:
      return lower_bitcast (self, node, operands[0]);
    case GT_NODE_ATOMIC:
      return lower_atomic (self, node, operands);
    default:
      return gt_lowering_apply (self, node, operands);
    }
}

/* An atomic stands alone, so that no order of evaluation needs defining. */
static gboolean
may_be_atomic (const GtStatement *statement, const GtNode *node)
{
  return statement->kind != GT_STATEMENT_STORE && statement->kind <= GT_STATEMENT_ATOMIC
         && statement->op == GT_NO_OP && node == gt_statement_value (statement, 0);
}

GtSymbol *
gt_lower_values (GtLowering *self, const GtStatement *statement, GtTerm *outputs)
{
  const GtGraph *graph = statement->graph;
  GtTerm *terms = g_new0 (GtTerm, graph->nodes->len);
  /* What each name, member or call stands for, so that a function can take it by reference. */
  GtSymbol **symbols = g_new0 (GtSymbol *, graph->nodes->len);
  GtSymbol *first;

  for (guint index = 0; index < graph->nodes->len; index++)
    {
      const GtNode *node = gt_graph_node (graph, index);
      GtSymbol *arguments[GT_MAX_ARITY + 1] = { NULL };
      GtTerm operands[GT_MAX_ARITY] = { 0 };

      for (gint i = 0; node->operands[i] != NULL; i++)
        {
          operands[i] = terms[node->operands[i]->index];
          arguments[i] = symbols[node->operands[i]->index];
          if (arguments[i] == NULL && node->kind == GT_NODE_CALL)
            arguments[i] = gt_lowering_new_value (self, operands[i]);
        }
      if (node->kind == GT_NODE_ATOMIC && !may_be_atomic (statement, node))
        gt_add_fault (self->faults, node->place, SYNTAX,
                      "an atomic can't be part of a larger statement; name its result first, as in "
                      "'let old = %s(...)'",
                      gt_function_name (node));
      if (node->kind == GT_NODE_INPUT)
        symbols[index] = lower_name (self, node);
      else if (node->kind == GT_NODE_LOAD)
        symbols[index] = lower_load (self, node, operands);
      else if (node->kind == GT_NODE_CALL)
        symbols[index] = gt_lowering_call (self, node->name, arguments, node->place);
      else
        terms[index] = lower_node (self, node, operands);
      if (symbols[index] != NULL)
        terms[index] = gt_lowering_get (self, symbols[index]);
      if (!terms[index].is_literal)
        gt_lowering_locate (self, terms[index]);
    }
  for (guint i = 0; i < graph->outputs->len; i++)
    outputs[i] = terms[gt_statement_value (statement, i)->index];
  first = symbols[gt_statement_value (statement, 0)->index];
  g_free (symbols);
  g_free (terms);
  return first != NULL && first->kind == GT_SYMBOL_GROUP ? first : NULL;
}
