/* Parses a program's statements and blocks. After an error, parsing resumes at the next line. */

#include "ir/program/declarations.h"
#include "ir/vocabulary.h"
#include "runtime/headroom.h"

#include <string.h>

typedef struct
{
  GtParser parser;
  GtFaults *faults;
  GtListing *listing;
  gint depth;
  /* The first blank that indents a line. A tab and a space can't be compared. */
  gchar indenter;
  gboolean has_given_up;
} Reader;

static void read_block (Reader *self, GPtrArray *block, gint outer_column);

/* Where the next line starts, or 0 if there is none. */
static gint
next_column (const Reader *self)
{
  const GtToken *token = &self->parser.lexer.token;

  return token->kind == GT_TOKEN_END || self->has_given_up ? 0 : token->place.column;
}

static void
check_indentation (Reader *self)
{
  const GtToken *token = &self->parser.lexer.token;

  for (gint i = 1; i < next_column (self); i++)
    {
      gchar blank = token->start[-i] == '\t' ? '\t' : ' ';

      self->indenter = self->indenter != '\0' ? self->indenter : blank;
      if (blank != self->indenter)
        self->has_given_up =
            !gt_add_fault (self->faults, token->place, SYNTAX,
                           "both tabs and spaces indent this text; use spaces alone");
    }
}

static gboolean
is_at_line_end (const GtLexer *lexer)
{
  return lexer->token.kind == GT_TOKEN_END
         || (lexer->token.kind == GT_TOKEN_SEPARATOR && *lexer->token.start != ';');
}

/* Moves to the start of the next line that holds anything. Gives whether all up to there was sound. */
static gboolean
end_line (Reader *self)
{
  GtLexer *lexer = &self->parser.lexer;
  gboolean is_sound = TRUE;

  if (!is_at_line_end (lexer))
    gt_lexer_fail (lexer, "the end of the line",
                   gt_lexer_is_at (lexer, "=")   ? "did you mean '=='?"
                   : gt_lexer_is_at (lexer, ")") ? "did you forget a '('?"
                   : gt_lexer_is_at (lexer, "[")
                       ? "a buffer takes one index, as in x[row * width + column]"
                       : "did you forget an operator?");
  while (lexer->call->failed || (lexer->token.kind != GT_TOKEN_END && is_at_line_end (lexer)))
    if (gt_faults_collect (self->faults))
      {
        is_sound = FALSE;
        gt_lexer_skip_line (lexer);
      }
    else
      gt_lexer_advance (lexer);
  check_indentation (self);
  return is_sound;
}

static GtStatement *
begin_statement (Reader *self, GPtrArray *block, GtStatementKind kind)
{
  GtStatement *statement = gt_block_add (block, kind, self->parser.lexer.token.place);

  if (kind < GT_STATEMENT_BARRIER)
    statement->graph = self->parser.graph = gt_graph_new ();
  if (gt_statement_word (kind) != NULL)
    gt_lexer_advance (&self->parser.lexer);
  return statement;
}

static void
read_value (Reader *self)
{
  gt_graph_add_output (self->parser.graph, gt_parser_read_value (&self->parser), NULL);
}

static void
end_statement (Reader *self, GtStatement *statement)
{
  if (self->parser.call->failed)
    return;
  self->listing->n_nodes +=
      statement->graph != NULL ? gt_graph_finish (statement->graph)->nodes->len : 1;
  if (!gt_check_program_size (self->parser.call, self->listing->n_nodes, statement->place))
    self->has_given_up = TRUE;
}

static GtStatement *
read_definition (Reader *self, GPtrArray *block, GtStatementKind kind)
{
  GtStatement *statement = begin_statement (self, block, kind);

  statement->name = gt_read_new_name (&self->parser);
  if (gt_lexer_accept (&self->parser.lexer, ":"))
    statement->type = gt_read_type (&self->parser);
  gt_parser_expect (&self->parser, "=", "a name needs a value from the start");
  read_value (self);
  return statement;
}

static void
fail_to_assign (Reader *self, const GtStatement *statement)
{
  static const gchar *const words[] = {
    "let",        "var",     "for",       "return",         "break",   "continue", "read",
    "read_write", "uniform", "workgroup", "workgroup_size", "barrier", "elif"
  };
  GtGuess guess = gt_guess_for (statement->name);

  for (gsize i = 0; i < G_N_ELEMENTS (words); i++)
    gt_guess_consider (&guess, words[i]);
  gt_report_at (
      self->parser.call, statement->place, GTENSOR_ERROR_SYNTAX,
      "'%.80s' starts no statement or declaration%s", statement->name,
      gt_guess_hint (&guess,
                     "; did you mean 'let name = value', 'name = value' or 'buffer[i] = value'?")
          .text);
}

static GtStatement *
read_assignment (Reader *self, GPtrArray *block)
{
  GtLexer *lexer = &self->parser.lexer;
  gboolean stores = gt_lexer_is_before (lexer, "[");
  GtStatement *statement =
      begin_statement (self, block, stores ? GT_STATEMENT_STORE : GT_STATEMENT_ASSIGN);
  const GtOperator *row;

  statement->name = gt_lexer_take_text (lexer);
  for (gint i = 0; i < (self->parser.is_own ? GT_MAX_ARITY : 1) && gt_lexer_is_at (lexer, "["); i++)
    gt_graph_add_output (statement->graph, gt_parser_read_index (&self->parser), NULL);
  row = lexer->token.kind == GT_TOKEN_SYMBOL
            ? gt_operator_from_symbol (lexer->token.start, lexer->token.length, 2)
            : NULL;
  if (row != NULL && row->precedence > GT_BINDS_COMPARISON && gt_lexer_is_before (lexer, "="))
    {
      statement->op = row->op;
      gt_lexer_advance (lexer);
    }
  if (!stores && !gt_lexer_is_at (lexer, "="))
    fail_to_assign (self, statement);
  gt_parser_expect (&self->parser, "=", "did you mean 'buffer[i] = value'?");
  read_value (self);
  return statement;
}

static GtStatement *
read_atomic (Reader *self, GPtrArray *block)
{
  GtStatement *statement = begin_statement (self, block, GT_STATEMENT_ATOMIC);

  read_value (self);
  if (!self->parser.call->failed && gt_statement_value (statement, 0)->kind != GT_NODE_ATOMIC
      && gt_statement_value (statement, 0)->kind != GT_NODE_CALL)
    gt_report_at (self->parser.call, statement->place, GTENSOR_ERROR_SYNTAX,
                  "this value is not used; did you mean to store it, or to name it with 'let'?");
  return statement;
}

static GtStatement *
read_word (Reader *self, GPtrArray *block, GtStatementKind kind)
{
  GtStatement *statement = begin_statement (self, block, kind);
  GtLexer *lexer = &self->parser.lexer;

  if (kind == GT_STATEMENT_BARRIER
      && gt_parser_expect (&self->parser, "(", "did you mean 'barrier()'?"))
    gt_parser_expect (&self->parser, ")", "a barrier takes no arguments");
  if (kind == GT_STATEMENT_RETURN && lexer->token.kind != GT_TOKEN_SEPARATOR
      && !is_at_line_end (lexer))
    {
      if (!self->parser.is_own)
        gt_lexer_fail (lexer, "the end of the line", "a program gives its results by storing them");
      statement->kind = GT_STATEMENT_RESULT;
      statement->graph = self->parser.graph = gt_graph_new ();
      read_value (self);
    }
  return statement;
}

/* Fails unless the token can start a statement that has no block. */
static gboolean
check_simple_start (GtLexer *lexer)
{
  const gchar *hint = gt_lexer_is_at (lexer, "while")
                          ? "loops are bounded, so use 'for i in range(limit):' with 'break'"
                      : gt_lexer_is_at (lexer, "else") || gt_lexer_is_at (lexer, "elif")
                          ? "is it indented as far as its 'if'?"
                      : gt_lexer_is_at (lexer, "if") || gt_lexer_is_at (lexer, "for")
                          ? "put it on a line of its own"
                      : lexer->token.kind != GT_TOKEN_NAME
                          ? "did you mean 'let name = value', or 'buffer[i] = value'?"
                          : NULL;

  return hint == NULL || gt_lexer_fail (lexer, "a statement", hint);
}

static void
read_simple_statement (Reader *self, GPtrArray *block)
{
  GtLexer *lexer = &self->parser.lexer;
  GtStatementKind kind = 0;

  if (!check_simple_start (lexer) || gt_lexer_accept (lexer, "pass"))
    return;
  while (kind < GT_N_STATEMENT_KINDS
         && (gt_statement_word (kind) == NULL || !gt_lexer_is_at (lexer, gt_statement_word (kind))))
    kind++;
  if (kind == GT_N_STATEMENT_KINDS)
    end_statement (self, gt_lexer_is_before (lexer, "(") ? read_atomic (self, block)
                                                         : read_assignment (self, block));
  else
    end_statement (self, kind < GT_STATEMENT_BARRIER ? read_definition (self, block, kind)
                                                     : read_word (self, block, kind));
}

static gboolean
read_simple_line (Reader *self, GPtrArray *block)
{
  GtLexer *lexer = &self->parser.lexer;

  while (!is_at_line_end (lexer))
    {
      GtPlace place = lexer->token.place;

      if (!gt_read_declaration (&self->parser, self->listing))
        read_simple_statement (self, block);
      else if (self->listing->body->len > 0)
        gt_report_at (lexer->call, place, GTENSOR_ERROR_SYNTAX,
                      "this declaration follows a statement; move it to the top");
      if (lexer->token.kind != GT_TOKEN_SEPARATOR || is_at_line_end (lexer))
        break;
      gt_lexer_advance (lexer);
    }
  return end_line (self);
}

static gboolean
descend (Reader *self)
{
  if (++self->depth > GT_MAX_BLOCK_DEPTH && !self->has_given_up)
    self->has_given_up = !gt_add_fault (self->faults, self->parser.lexer.token.place, LIMIT,
                                        "blocks and elifs nest deeper than the limit of %d; leave "
                                        "early with 'return' or 'continue'",
                                        GT_MAX_BLOCK_DEPTH);
  return !self->has_given_up;
}

/* Reads the colon of the line that starts at @head, and the block that follows. */
static void
read_suite (Reader *self, GPtrArray *block, GtPlace head)
{
  GtLexer *lexer = &self->parser.lexer;

  gt_parser_expect (&self->parser, ":",
                    gt_lexer_is_at (lexer, "=")    ? "did you mean '=='?"
                    : gt_lexer_is_at (lexer, "if") ? "did you mean 'elif'?"
                                                   : "a colon and an indented block follow");
  if (!is_at_line_end (lexer) && !lexer->call->failed)
    {
      if (descend (self))
        read_simple_line (self, block);
      self->depth--;
    }
  else if (end_line (self) && next_column (self) <= head.column && !self->has_given_up)
    gt_add_fault (self->faults, head, SYNTAX,
                  "no indented block follows this line; write 'pass' for an empty one");
  else if (next_column (self) > head.column)
    read_block (self, block, head.column);
}

static void
read_if (Reader *self, GPtrArray *block)
{
  GtLexer *lexer = &self->parser.lexer;
  GtStatement *statement = begin_statement (self, block, GT_STATEMENT_IF);

  read_value (self);
  end_statement (self, statement);
  read_suite (self, statement->body, statement->place);
  if (next_column (self) != statement->place.column)
    return;
  if (gt_lexer_is_at (lexer, "elif"))
    {
      if (descend (self))
        read_if (self, statement->otherwise);
      self->depth--;
    }
  else if (gt_lexer_is_at (lexer, "else"))
    {
      GtPlace head = lexer->token.place;

      gt_lexer_advance (lexer);
      read_suite (self, statement->otherwise, head);
    }
}

static void
read_for (Reader *self, GPtrArray *block)
{
  static const gchar hint[] = "did you mean 'for i in range(start, stop, step):'?";
  GtStatement *statement = begin_statement (self, block, GT_STATEMENT_FOR);
  GtParser *parser = &self->parser;
  GtPlace opening;

  statement->name = gt_read_new_name (parser);
  gt_parser_expect (parser, "in", hint);
  if (parser->is_own && gt_lexer_accept (&parser->lexer, "unroll"))
    statement->kind = GT_STATEMENT_UNROLL;
  else
    gt_parser_expect (parser, "range", hint);
  opening = parser->lexer.token.place;
  gt_parser_expect (parser, "(", hint);
  do
    read_value (self);
  while (statement->graph->outputs->len < 3 && gt_lexer_accept (&parser->lexer, ","));
  gt_parser_expect_closing (parser, ")", opening);
  end_statement (self, statement);
  read_suite (self, statement->body, statement->place);
}

/* The head of a definition has the form of a call, whose arguments name the parameters. */
static void
read_def (Reader *self, GPtrArray *block)
{
  GtStatement *statement = begin_statement (self, block, GT_STATEMENT_DEF);

  gt_lexer_advance (&self->parser.lexer);
  read_value (self);
  end_statement (self, statement);
  read_suite (self, statement->body, statement->place);
}

/* Reads the lines that start right of @outer_column. */
static void
read_block (Reader *self, GPtrArray *block, gint outer_column)
{
  GtLexer *lexer = &self->parser.lexer;
  gint column = next_column (self);
  /* Lines under a faulty one are likely the block that it meant to have. */
  gboolean is_excused = FALSE;

  descend (self);
  while (next_column (self) > outer_column)
    {
      if (next_column (self) != column && !is_excused)
        gt_add_fault (
            self->faults, lexer->token.place, SYNTAX,
            "this line's indentation matches no block; did you mean it to start at column %d?",
            column);
      is_excused = FALSE;
      column = MIN (column, next_column (self));
      if (next_column (self) > column)
        read_block (self, block, column);
      else if (gt_lexer_is_at (lexer, "if"))
        read_if (self, block);
      else if (gt_lexer_is_at (lexer, "for"))
        read_for (self, block);
      else if (self->parser.is_own && gt_lexer_is_at (lexer, "def"))
        read_def (self, block);
      else
        is_excused = !read_simple_line (self, block);
    }
  self->depth--;
}

GtListing *
gt_listing_parse (GtFaults *faults, const gchar *text, gboolean is_generic)
{
  g_autoptr (GtListing) listing = gt_listing_new ();
  Reader self = { { .call = &faults->call, .is_in_program = TRUE, .is_own = is_generic },
                  faults,
                  listing,
                  .depth = -1 };

  gt_check_headroom (&faults->call, 16 * strnlen (text, GT_MAX_TEXT_SIZE));
  gt_lexer_init (&self.parser.lexer, &faults->call, text);
  while (self.parser.lexer.token.kind == GT_TOKEN_SEPARATOR)
    gt_lexer_advance (&self.parser.lexer);
  if (!is_generic && gt_read_version (&self.parser))
    end_line (&self);
  else if (!is_generic)
    self.has_given_up = TRUE;
  read_block (&self, listing->body, 0);
  gt_faults_collect (faults);
  return gt_faults_are_none (faults) ? g_steal_pointer (&listing) : NULL;
}

GtGraph *
gt_parse_program_value (GtCall *call, const gchar *text)
{
  g_autoptr (GtGraph) graph = gt_graph_new ();
  GtParser parser = { .call = call, .graph = graph, .is_in_program = TRUE };

  gt_lexer_init (&parser.lexer, call, text);
  gt_graph_add_output (graph, gt_parser_read_value (&parser), NULL);
  if (parser.lexer.token.kind != GT_TOKEN_END)
    gt_lexer_fail (&parser.lexer, "the end of the value", "did you forget an operator?");
  return call->failed ? NULL : gt_graph_finish (g_steal_pointer (&graph));
}
