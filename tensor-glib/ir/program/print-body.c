/* Prints a listing. Parsing the text and printing it again gives the same text. */

#include "ir/program/declarations.h"
#include "ir/text.h"
#include "ir/vocabulary.h"
#include "runtime/hash.h"

#define INDENT 4

typedef struct
{
  GString *text;
  GtNames names;
} Printer;

static void append_block (Printer *self, const GPtrArray *block, gint depth);

static void
take_names (GHashTable *taken, const GPtrArray *block)
{
  for (guint i = 0; i < block->len; i++)
    {
      const GtStatement *statement = block->pdata[i];

      if (statement->name != NULL)
        g_hash_table_add (taken, g_strdup (statement->name));
      for (guint k = 0; statement->graph != NULL && k < statement->graph->inputs->len; k++)
        g_hash_table_add (taken, g_strdup (((GtNode *) statement->graph->inputs->pdata[k])->name));
      take_names (taken, statement->body);
      take_names (taken, statement->otherwise);
    }
}

static GString *
begin_line (Printer *self, gint depth)
{
  g_string_append_printf (self->text, "%*s", INDENT * depth, "");
  return self->text;
}

static void
append_head (GString *text, const GtStatement *statement, const GPtrArray *values)
{
  const gchar *word = gt_statement_word (statement->kind);
  const gchar *last = values != NULL ? values->pdata[values->len - 1] : "";

  switch (statement->kind)
    {
    case GT_STATEMENT_LET:
    case GT_STATEMENT_VAR:
      g_string_append_printf (text, "%s %s", word, statement->name);
      if (statement->type != GT_NO_TYPE)
        g_string_append_printf (text, ": %s", gt_type_name (statement->type));
      g_string_append_printf (text, " = %s\n", last);
      break;
    case GT_STATEMENT_ASSIGN:
    case GT_STATEMENT_STORE:
      g_string_append (text, statement->name);
      if (values != NULL && values->len > 1)
        g_string_append_printf (text, "[%s]", (gchar *) values->pdata[0]);
      g_string_append_printf (
          text, " %s= %s\n",
          statement->op != GT_NO_OP ? gt_operator_of (statement->op)->symbol : "", last);
      break;
    case GT_STATEMENT_ATOMIC:
      g_string_append_printf (text, "%s\n", last);
      break;
    case GT_STATEMENT_IF:
      g_string_append_printf (text, "if %s:\n", last);
      break;
    case GT_STATEMENT_FOR:
      g_string_append_printf (text, "for %s in range(", statement->name);
      for (guint i = 0; values != NULL && i < values->len - 1; i++)
        g_string_append_printf (text, "%s, ", (gchar *) values->pdata[i]);
      g_string_append_printf (text, "%s):\n", last);
      break;
    default:
      g_string_append_printf (text, statement->kind == GT_STATEMENT_BARRIER ? "%s()\n" : "%s\n",
                              word);
    }
}

/* @follows_else is set for an if that is all of an else block, whose line isn't written yet. */
static void
append_statement (Printer *self, const GtStatement *statement, gint depth, gboolean follows_else)
{
  g_autoptr (GPtrArray) definitions = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GPtrArray) values =
      statement->graph != NULL ? gt_graph_to_values (statement->graph, &self->names, definitions)
                               : NULL;
  const GPtrArray *otherwise = statement->otherwise;
  gboolean is_elif = follows_else && definitions->len == 0;

  if (follows_else && !is_elif)
    g_string_append (begin_line (self, depth++), "else:\n");
  for (guint i = 0; i < definitions->len; i++)
    g_string_append_printf (begin_line (self, depth), "let %s\n", (gchar *) definitions->pdata[i]);
  append_head (g_string_append (begin_line (self, depth), is_elif ? "el" : ""), statement, values);

  if (statement->kind == GT_STATEMENT_IF || statement->kind == GT_STATEMENT_FOR)
    append_block (self, statement->body, depth + 1);
  if (otherwise->len == 1 && ((GtStatement *) otherwise->pdata[0])->kind == GT_STATEMENT_IF)
    append_statement (self, otherwise->pdata[0], depth, TRUE);
  else if (otherwise->len > 0)
    {
      g_string_append (begin_line (self, depth), "else:\n");
      append_block (self, otherwise, depth + 1);
    }
}

static void
append_block (Printer *self, const GPtrArray *block, gint depth)
{
  if (block->len == 0)
    g_string_append (begin_line (self, depth), "pass\n");
  for (guint i = 0; i < block->len; i++)
    append_statement (self, block->pdata[i], depth, FALSE);
}

gchar *
gt_listing_to_text (const GtListing *listing)
{
  g_autoptr (GHashTable) taken = g_hash_table_new_full (gt_hash_name, g_str_equal, g_free, NULL);
  Printer self = { g_string_new (NULL), { taken, 0 } };

  for (guint i = 0; i < listing->interface.buffers->len; i++)
    g_hash_table_add (taken, g_strdup (gt_interface_buffer (&listing->interface, i)->name));
  take_names (taken, listing->body);
  gt_append_declarations (self.text, &listing->interface);
  g_string_append_c (self.text, '\n');
  append_block (&self, listing->body, 0);
  return g_string_free (self.text, FALSE);
}
