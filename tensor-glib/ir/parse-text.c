/* The text of a whole expression: its assignments, and then its outputs. */

#include "ir/cache.h"
#include "ir/message.h"
#include "ir/parse.h"
#include "ir/text.h"
#include "ir/vocabulary.h"
#include "runtime/hash.h"
#include "runtime/headroom.h"

#include <string.h>

static gboolean
ends_statement (const GtLexer *lexer)
{
  return lexer->token.kind == GT_TOKEN_SEPARATOR || lexer->token.kind == GT_TOKEN_END;
}

/* Passes the end of a statement, and gives whether another follows. */
static gboolean
end_statement (GtParser *self)
{
  GtLexer *lexer = &self->lexer;

  if (!ends_statement (lexer))
    gt_lexer_fail (lexer, "an operator",
                   gt_lexer_is_at (lexer, "=")   ? "did you mean '==', or a ';' before the name?"
                   : gt_lexer_is_at (lexer, ")") ? "did you forget a '('?"
                   : gt_lexer_is_at (lexer, "[")
                       ? "index a tensor first, and pass the view as an input"
                   : gt_lexer_is_at (lexer, ",") ? "did you mean ';', or a decimal point?"
                                                 : "did you mean to put '*' or ';' before it?");
  while (lexer->token.kind == GT_TOKEN_SEPARATOR)
    gt_lexer_advance (lexer);
  return !self->call->failed && lexer->token.kind != GT_TOKEN_END;
}

/* Gives whether another statement follows. If none does, the value is the output. */
static gboolean
parse_assignment (GtParser *self)
{
  GtPlace place = self->lexer.token.place;
  gchar *name = gt_lexer_take_text (&self->lexer);
  gboolean continues;
  GtNode *node;

  if (gt_is_reserved (name))
    gt_report_at (self->call, place, GTENSOR_ERROR_SYNTAX,
                  "'%s' is a reserved word; choose another name", name);
  gt_lexer_advance (&self->lexer);
  node = gt_parser_read_outermost (self);
  continues = end_statement (self);
  if (node != NULL && node->name == NULL)
    node->name = g_strdup (name);
  if (!continues)
    gt_graph_add_output (self->graph, node, name);
  g_ptr_array_add (self->graph->variable_names, name);
  g_hash_table_replace (self->variables, name, node);
  return continues;
}

/* Whether the statement is a list in brackets, as in `(q, r)`. */
static gboolean
is_at_tuple (const GtParser *self)
{
  GtLexer ahead = self->lexer;

  ahead.call = GT_CALL ("", NULL);
  for (gboolean inside = gt_lexer_accept (&ahead, "("); inside;
       inside = ahead.n_open_brackets > 0 && ahead.token.kind != GT_TOKEN_END)
    {
      if (ahead.n_open_brackets == 1 && gt_lexer_is_at (&ahead, ","))
        return TRUE;
      gt_lexer_advance (&ahead);
    }
  return FALSE;
}

static void
parse_outputs (GtParser *self)
{
  GtLexer *lexer = &self->lexer;
  GtPlace start = lexer->token.place;
  gboolean is_tuple = is_at_tuple (self) && gt_lexer_accept (lexer, "(");

  do
    {
      g_autofree gchar *word = g_strndup (lexer->token.start, lexer->token.length);
      GtNode *node = gt_parser_read_outermost (self);

      gt_graph_add_output (self->graph, node,
                           g_hash_table_lookup (self->variables, word) == node ? word : NULL);
      gt_check_node_count (self->call, self->graph->outputs->len);
    }
  while (!self->call->failed && gt_lexer_accept (lexer, ",") && !ends_statement (lexer)
         && !gt_lexer_is_at (lexer, ")"));

  if (is_tuple)
    gt_parser_expect_closing (self, ")", start);
  if (end_statement (self))
    gt_report_at (self->call, start, GTENSOR_ERROR_SYNTAX,
                  "only the last statement may be a bare value; did you mean 'name = ...', or ',' "
                  "between outputs?");
}

static GtGraph *
parse (GtCall *call, const gchar *text, gboolean is_formula)
{
  g_autoptr (GtGraph) graph = gt_graph_new ();
  g_autoptr (GHashTable) variables = g_hash_table_new (gt_hash_name, g_str_equal);
  GtParser self = { .call = call, .graph = graph, .variables = variables, .is_own = is_formula };
  gboolean continues = TRUE;

  gt_lexer_init (&self.lexer, call, text);
  while (self.lexer.token.kind == GT_TOKEN_SEPARATOR)
    gt_lexer_advance (&self.lexer);
  while (continues && self.lexer.token.kind == GT_TOKEN_NAME
         && gt_lexer_is_before (&self.lexer, "="))
    continues = parse_assignment (&self);
  if (continues)
    parse_outputs (&self);
  return gt_check_headroom (call, graph->nodes->len * GT_NODE_COST / 8)
             ? gt_graph_finish (g_steal_pointer (&graph))
             : NULL;
}

GtGraph *
gt_parse (GtCall *call, const gchar *text)
{
  return parse (call, text, FALSE);
}

static GtGraph *
parse_through_cache (GtCall *call, const gchar *text, GtCached kind)
{
  g_auto (GtKey) key;
  /* A formula is static, so its address will do for a key. */
  gsize length = kind == GT_CACHED_FORMULA ? sizeof text : strnlen (text, GT_MAX_TEXT_SIZE + 1);
  GtGraph *graph;

  gt_key_init (&key, kind);
  if (!gt_check_headroom (call, 3 * length))
    return NULL;
  gt_key_append (&key, kind == GT_CACHED_FORMULA ? (gconstpointer) &text : text, length);
  graph = gt_cache_look_up (&key);
  if (graph != NULL || (graph = parse (call, text, kind == GT_CACHED_FORMULA)) == NULL)
    return graph;

  for (guint i = 0; i < graph->nodes->len && kind == GT_CACHED_FORMULA; i++)
    gt_graph_node (graph, i)->place = GT_OWN_PLACE;
  gt_cache_insert (&key, graph, (GDestroyNotify) gt_graph_unref,
                   2 * sizeof (GtNode) * graph->nodes->len + key.size);
  return graph;
}

GtGraph *
gt_parse_cached (GtCall *call, const gchar *text)
{
  return parse_through_cache (call, text, GT_CACHED_TEXT);
}

GtGraph *
gt_parse_formula (GtCall *call, const gchar *text)
{
  return parse_through_cache (call, text, GT_CACHED_FORMULA);
}
