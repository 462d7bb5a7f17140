/* Checks a listing's statements, and turns them into commands. */

#include "ir/program/lower.h"

#include "ir/program/declarations.h"
#include "runtime/hash.h"

static gboolean
optimises (const GtLowering *self)
{
  return self->checker.typed->optimises;
}

static void
free_symbol (gpointer data)
{
  GtSymbol *symbol = data;

  g_clear_pointer (&symbol->members, g_ptr_array_unref);
  g_free (symbol);
}

static void
define (GtLowering *self, const gchar *name, GtSymbol *symbol)
{
  const GtSymbol *earlier = g_hash_table_lookup (self->symbols, name);

  if (earlier != NULL)
    {
      gt_add_fault (self->faults, symbol->place, SYNTAX,
                    "'%.80s' is already defined, at line %d; choose another name%s", name,
                    earlier->place.line,
                    earlier->kind == GT_SYMBOL_VARIABLE ? ", or assign to it with '=' alone" : "");
      return;
    }
  g_hash_table_insert (self->symbols, (gpointer) name, symbol);
  g_ptr_array_add (self->scope, (gpointer) name);
}

static void
name_command (GtLowering *self, guint position, const gchar *name)
{
  GtCommand *command = gt_program_command (self->program, position);

  if (command->name == NULL)
    command->name = g_string_chunk_insert_const (self->program->names, name);
}

typedef struct
{
  guint n_names;
  guint n_housed;
} Scope;

static Scope
open_scope (const GtLowering *self)
{
  return (Scope){ self->scope->len, self->housed->len };
}

/* From here on, variables and memory may hold what another path left there. */
static void
join_paths (GtLowering *self)
{
  self->stretch++;
  self->era++;
}

static void
forget_names (GtLowering *self, Scope scope)
{
  while (self->scope->len > scope.n_names)
    g_hash_table_remove (self->symbols,
                         g_ptr_array_steal_index (self->scope, self->scope->len - 1));
}

static void
close_scope (GtLowering *self, Scope scope)
{
  forget_names (self, scope);
  for (guint i = scope.n_housed; i < self->housed->len; i++)
    g_array_index (self->homes, guint, g_array_index (self->housed, guint, i)) = 0;
  g_array_set_size (self->housed, scope.n_housed);
  join_paths (self);
}

static gboolean
lower_scoped (GtLowering *self, const GPtrArray *block)
{
  Scope scope = open_scope (self);
  gboolean leaves = gt_lower_block (self, block);

  close_scope (self, scope);
  return leaves;
}

/* Lowers a block that always runs, and so needs no block in the output: its values stay in reach.
 * If there is a @name, it stands for @symbol within. */
static gboolean
lower_inline (GtLowering *self, const GPtrArray *block, const gchar *name, GtSymbol *symbol)
{
  Scope scope = open_scope (self);
  gboolean leaves;

  if (name != NULL)
    define (self, name, symbol);
  leaves = gt_lower_block (self, block);
  forget_names (self, scope);
  return leaves;
}

/* Calls the function of the `def` statement @data. */
static GtSymbol *
inline_function (GtLowering *self, GtSymbol *const *arguments, gconstpointer data)
{
  const GtStatement *definition = data;
  const GtNode *head = gt_statement_value (definition, 0);
  GHashTable *outermost = self->outermost;
  GHashTable *symbols = self->symbols;

  self->outermost = outermost != NULL ? outermost : symbols;
  self->symbols = g_hash_table_new (g_str_hash, g_str_equal);
  for (gint i = 0; head->operands[i] != NULL; i++)
    g_hash_table_insert (self->symbols, head->operands[i]->name, arguments[i]);
  lower_inline (self, definition->body, NULL, NULL);
  g_hash_table_unref (self->symbols);
  self->symbols = symbols;
  self->outermost = outermost;
  return g_steal_pointer (&self->result);
}

/* What a `let` or a `var` of the one value @term defines. */
static GtSymbol *
lower_definition (GtLowering *self, const GtStatement *statement, GtTerm term)
{
  GtSymbol symbol = { GT_SYMBOL_LET, statement->place, .stretch = self->stretch };

  if (statement->type != GT_NO_TYPE)
    term = gt_lowering_convert (self, term, statement->type, statement->name, statement->place);
  else if (statement->kind == GT_STATEMENT_VAR && term.value != NULL)
    term = gt_term_cast (&self->checker, term, term.type);

  symbol.term = term;
  symbol.position = gt_lowering_locate (self, term);
  if (statement->kind == GT_STATEMENT_VAR)
    {
      symbol.kind = GT_SYMBOL_VARIABLE;
      symbol.position = gt_lowering_append (self, (GtCommand){ GT_COMMAND_VARIABLE,
                                                               .type = term.type, .n_operands = 1,
                                                               .operands = { symbol.position } });
    }
  name_command (self, symbol.position, statement->name);
  return gt_lowering_new_symbol (self, symbol);
}

static GtSymbol *
lower_group_definition (GtLowering *self, const GtStatement *statement, const GtSymbol *source)
{
  GtSymbol *group = gt_lowering_new_group (self);

  for (guint i = 0; i < source->members->len; i++)
    g_ptr_array_add (
        group->members,
        lower_definition (self, statement, gt_lowering_get (self, source->members->pdata[i])));
  return group;
}

static GtTerm
combine (GtLowering *self, const GtStatement *statement, GtTerm old, GtTerm term)
{
  return gt_lowering_apply (self,
                            &(GtNode){ GT_NODE_APPLY, statement->op, .place = statement->place },
                            (GtTerm[GT_MAX_ARITY]){ old, term });
}

static const gchar *
explain_constancy (const GtLowering *self, const GtSymbol *symbol)
{
  if (symbol->kind == GT_SYMBOL_LET)
    return "did you mean 'var' in place of its 'let'?";
  return symbol->kind == GT_SYMBOL_COUNTER
                 || gt_interface_buffer (&self->program->interface, symbol->position)->kind
                        == GTENSOR_BUFFER_KIND_UNIFORM
             ? "copy it to a 'var' first"
             : "did you mean to store to an element, with [i]?";
}

static void
lower_assignment (GtLowering *self, const GtStatement *statement, GtSymbol *symbol, GtTerm term)
{
  if (symbol != NULL && symbol->kind != GT_SYMBOL_VARIABLE)
    gt_add_fault (self->faults, statement->place, READ_ONLY, "'%.80s' is not a variable; %s",
                  statement->name, explain_constancy (self, symbol));
  if (symbol == NULL || symbol->kind != GT_SYMBOL_VARIABLE || symbol->term.value == NULL)
    return;
  if (statement->op != GT_NO_OP)
    term = combine (self, statement, gt_lowering_get (self, symbol), term);
  if (term.value == NULL)
    return;
  symbol->term =
      gt_lowering_convert (self, term, symbol->term.type, statement->name, statement->place);
  symbol->stretch = self->stretch;
  gt_lowering_append (self, (GtCommand){ GT_COMMAND_ASSIGN, .n_operands = 2,
                                         .operands = { symbol->position,
                                                       gt_lowering_locate (self, symbol->term) } });
}

static void
lower_store (GtLowering *self,
             const GtStatement *statement,
             const GtSymbol *symbol,
             GtTerm index,
             GtTerm term)
{
  GtCommand command = { GT_COMMAND_STORE, .n_operands = 2, .place = statement->place };

  index = gt_lowering_index (self, index, gt_statement_value (statement, 0)->place);
  if (symbol == NULL
      || !gt_lowering_check_writable (self, symbol, statement->name, statement->place))
    return;
  command.target = symbol->position;
  if (statement->op != GT_NO_OP)
    term = combine (self, statement,
                    gt_lowering_load (self, command.target, index, statement->place), term);
  term = gt_lowering_convert (self, term, gt_command_buffer (self->program, &command)->type,
                              statement->name, statement->place);
  command.operands[0] = gt_lowering_locate (self, index);
  command.operands[1] = gt_lowering_locate (self, term);
  gt_lowering_append (self, command);
}

/* An assignment or a store. Its @terms are any indices, which first pick members of groups, and then
 * the value. */
static void
lower_write (GtLowering *self, const GtStatement *statement, const GtTerm *terms)
{
  const GtTerm *value = &terms[statement->graph->outputs->len - 1];
  GtSymbol *symbol = gt_lowering_find (self, statement->name, statement->place);

  for (; symbol != NULL && symbol->kind == GT_SYMBOL_GROUP && terms < value; terms++)
    symbol = gt_lowering_pick (self, symbol, *terms, statement->place);
  if (terms < value)
    lower_store (self, statement, symbol, *terms, *value);
  else
    lower_assignment (self, statement, symbol, *value);
}

static gboolean
lower_if (GtLowering *self, const GtStatement *statement, GtTerm condition)
{
  guint parent = self->parent;
  gboolean leaves;

  if (condition.value != NULL && condition.type != GT_BOOL)
    gt_add_fault (self->faults, statement->place, TYPE,
                  "a condition is a bool, not %s; did you mean to compare it, as with '!= 0'?",
                  gt_type_name (condition.type));
  if (optimises (self) && condition.value != NULL && condition.value->kind == GT_VALUE_CONSTANT)
    return lower_inline (self,
                         condition.value->constant.boolean ? statement->body : statement->otherwise,
                         NULL, NULL);

  self->parent =
      gt_lowering_append (self, (GtCommand){ GT_COMMAND_IF, .n_operands = 1,
                                             .operands = { gt_lowering_locate (self, condition) },
                                             .place = statement->place });
  leaves = lower_scoped (self, statement->body);
  gt_lowering_append (self, (GtCommand){ .kind = GT_COMMAND_ELSE });
  leaves &= lower_scoped (self, statement->otherwise);
  gt_lowering_append (self, (GtCommand){ .kind = GT_COMMAND_END });
  self->parent = parent;
  return leaves;
}

/* The type of the counter, given the start, stop and step, or GT_NO_TYPE after a fault. */
static GtType
check_range (GtLowering *self, const GtTerm *range, GtPlace place)
{
  GtOperand operands[3];
  gboolean is_literal = TRUE;
  gboolean is_sound = TRUE;
  GtType type;

  for (gint i = 0; i < 3; i++)
    {
      if (range[i].value == NULL)
        return GT_NO_TYPE;
      operands[i] =
          (GtOperand){ .is_literal = range[i].is_literal,
                       .scalar = gt_scalar_load (range[i].type, &range[i].value->constant) };
      is_literal &= range[i].is_literal;
      is_sound = is_sound
                 && (gt_type_is (range[i].type, GT_INTEGER)
                     || gt_add_fault (
                         self->faults, place, TYPE,
                         "range takes integers, not %s; did you mean '//' for '/', or i64(...)?",
                         gt_type_name (range[i].type)));
    }
  type = is_literal ? self->program->interface.index_type : gt_common_type (operands, 3);
  for (gint i = 0; i < 3 && is_sound; i++)
    if (!gt_type_is (type, GT_INTEGER)
        || (operands[i].is_literal && !gt_scalar_fits (&operands[i].scalar, type)))
      is_sound = gt_add_fault (self->faults, place, TYPE,
                               "this range's start, stop and step have no integer type in common; "
                               "convert them with i64(...)");
  if (is_sound && operands[2].is_literal && operands[2].scalar.value.int64 == 0)
    gt_add_fault (self->faults, place, INVALID_ARGUMENT, "this range's step is 0; did you mean 1?");
  return is_sound ? type : GT_NO_TYPE;
}

static void
lower_for (GtLowering *self, const GtStatement *statement, const GtTerm *terms)
{
  guint n_terms = statement->graph->outputs->len;
  GtTerm range[] = { n_terms > 1 ? terms[0] : gt_term_literal (&self->checker, GT_INT64 (0)),
                     terms[n_terms > 1],
                     n_terms > 2 ? terms[2] : gt_term_literal (&self->checker, GT_INT64 (1)) };
  GtType type = check_range (self, range, statement->place);
  GtCommand command = { GT_COMMAND_LOOP, .type = type != GT_NO_TYPE ? type : GT_I64,
                        .n_operands = 3, .place = statement->place };
  guint parent = self->parent;
  guint loop = self->loop;
  GtTerm counter;
  Scope scope;

  for (gint i = 0; i < 3; i++)
    command.operands[i] = gt_lowering_locate (
        self, type != GT_NO_TYPE ? gt_term_cast (&self->checker, range[i], type) : range[i]);
  scope = open_scope (self);
  counter = gt_lowering_compute (self, command);
  self->parent = self->loop = gt_lowering_locate (self, counter);
  name_command (self, self->loop, statement->name);
  define (self, statement->name,
          gt_lowering_new_symbol (self,
                                  (GtSymbol){ GT_SYMBOL_COUNTER, statement->place,
                                              .term = type != GT_NO_TYPE ? counter : GT_FAULTY }));
  join_paths (self);
  gt_lower_block (self, statement->body);
  close_scope (self, scope);
  gt_lowering_append (self, (GtCommand){ .kind = GT_COMMAND_END });
  self->parent = parent;
  self->loop = loop;
}

static void
lower_word (GtLowering *self, const GtStatement *statement)
{
  GtCommand command = { GT_COMMAND_BARRIER + (statement->kind - GT_STATEMENT_BARRIER),
                        .operands = { self->loop }, .place = statement->place };

  command.n_operands = command.kind >= GT_COMMAND_BREAK;
  if (command.n_operands > 0 && self->loop == GT_NO_COMMAND)
    gt_add_fault (self->faults, statement->place, SYNTAX,
                  "this '%s' is in no loop; did you mean 'return'?",
                  gt_statement_word (statement->kind));
  else
    gt_lowering_append (self, command);
}

/* Gives whether every path leaves the block here. */
static gboolean
lower_statement (GtLowering *self, const GtStatement *statement)
{
  GtTerm terms[GT_MAX_ARITY + 1] = { 0 };
  GtSymbol *group;

  if (statement->graph == NULL)
    {
      lower_word (self, statement);
      return statement->kind != GT_STATEMENT_BARRIER;
    }
  group = statement->kind != GT_STATEMENT_DEF ? gt_lower_values (self, statement, terms) : NULL;
  switch (statement->kind)
    {
    case GT_STATEMENT_IF:
      return lower_if (self, statement, terms[0]);
    case GT_STATEMENT_RESULT:
      self->result = group != NULL ? group : gt_lowering_new_value (self, terms[0]);
      return TRUE;
    case GT_STATEMENT_LET:
    case GT_STATEMENT_VAR:
      define (self, statement->name,
              group != NULL ? lower_group_definition (self, statement, group)
                            : lower_definition (self, statement, terms[0]));
      break;
    case GT_STATEMENT_ASSIGN:
    case GT_STATEMENT_STORE:
      lower_write (self, statement, terms);
      break;
    case GT_STATEMENT_FOR:
      lower_for (self, statement, terms);
      break;
    case GT_STATEMENT_UNROLL:
      for (gint64 i = 0; terms[0].is_literal && i < terms[0].value->constant.int64; i++)
        lower_inline (self, statement->body, statement->name,
                      gt_lowering_new_value (self, gt_term_literal (&self->checker, GT_INT64 (i))));
      break;
    case GT_STATEMENT_DEF:
      define (
          self, gt_statement_value (statement, 0)->name,
          gt_lowering_new_symbol (self, (GtSymbol){ GT_SYMBOL_FUNCTION, statement->place,
                                                    .call = inline_function, .data = statement }));
      break;
    default:
      break;
    }
  return FALSE;
}

gboolean
gt_lower_block (GtLowering *self, const GPtrArray *block)
{
  for (guint i = 0; i < block->len; i++)
    if (lower_statement (self, block->pdata[i]) && optimises (self))
      return TRUE;
  return FALSE;
}

static void
find_requirements (GtProgram *program)
{
  for (guint i = 0; i < program->interface.buffers->len; i++)
    program->uses_f64 |= gt_interface_buffer (&program->interface, i)->type == GT_F64;
  for (guint i = 0; i < program->code->len; i++)
    {
      const GtCommand *command = gt_program_command (program, i);

      program->uses_f64 |= command->type == GT_F64;
      program->uses_64_bit_atomics |=
          command->kind == GT_COMMAND_ATOMIC && gt_type_size (command->type) == 8;
    }
}

void
gt_lowering_init (GtLowering *self,
                  const GtInterface *interface,
                  GtFaults *faults,
                  gboolean optimise)
{
  *self = (GtLowering){
    faults,
    gt_program_new (interface),
    .symbols = g_hash_table_new (gt_hash_name, g_str_equal),
    .scope = g_ptr_array_new (),
    .all_symbols = g_ptr_array_new_with_free_func (free_symbol),
    .listings = g_ptr_array_new_with_free_func ((GDestroyNotify) gt_listing_free),
    .homes = g_array_new (FALSE, TRUE, sizeof (guint)),
    .housed = g_array_new (FALSE, FALSE, sizeof (guint)),
    .fetched =
        g_hash_table_new_full (g_bytes_hash, g_bytes_equal, (GDestroyNotify) g_bytes_unref, NULL),
    .parent = GT_NO_COMMAND,
    .loop = GT_NO_COMMAND,
  };
  gt_checker_init (&self->checker, &faults->call, gt_typed_graph_new (0, optimise));
}

GtProgram *
gt_lowering_finish (GtLowering *self)
{
  g_autoptr (GtTypedGraph) typed = self->checker.typed;
  g_autoptr (GtProgram) program = self->program;

  gt_checker_clear (&self->checker);
  g_hash_table_unref (self->symbols);
  g_ptr_array_unref (self->scope);
  g_ptr_array_unref (self->all_symbols);
  g_ptr_array_unref (self->listings);
  g_array_unref (self->homes);
  g_array_unref (self->housed);
  g_hash_table_unref (self->fetched);

  gt_check_uniformity (program, self->faults);
  if (!gt_faults_are_none (self->faults))
    return NULL;
  if (typed->optimises)
    gt_remove_dead_code (program);
  find_requirements (program);
  return g_steal_pointer (&program);
}

GtProgram *
gt_listing_lower (const GtListing *listing, GtFaults *faults, gboolean optimise)
{
  GtLowering self;

  gt_check_declarations (listing, faults);
  gt_lowering_init (&self, &listing->interface, faults, optimise);
  for (guint i = 0; i < listing->interface.buffers->len; i++)
    {
      const GtBuffer *buffer = gt_interface_buffer (&listing->interface, i);

      define (&self, buffer->name,
              gt_lowering_new_symbol (
                  &self, (GtSymbol){ GT_SYMBOL_BUFFER, buffer->place, .position = i }));
    }
  gt_lower_block (&self, listing->body);
  return gt_lowering_finish (&self);
}
