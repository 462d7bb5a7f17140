/* Makes and frees listings, and knows the words that programs reserve. */

#include "ir/program/listing.h"

#include "ir/vocabulary.h"

#include <string.h>

#define DEFAULT_WORKGROUP_SIZE 64

static void
free_statement (gpointer data)
{
  GtStatement *statement = data;

  g_free (statement->name);
  g_clear_pointer (&statement->graph, gt_graph_unref);
  g_ptr_array_unref (statement->body);
  g_ptr_array_unref (statement->otherwise);
  g_free (statement);
}

static GPtrArray *
new_block (void)
{
  return g_ptr_array_new_with_free_func (free_statement);
}

GtStatement *
gt_block_add (GPtrArray *block, GtStatementKind kind, GtPlace place)
{
  GtStatement *statement = g_new (GtStatement, 1);

  *statement = (GtStatement){
    kind, place, .type = GT_NO_TYPE, .op = GT_NO_OP, .body = new_block (), .otherwise = new_block ()
  };
  g_ptr_array_add (block, statement);
  return statement;
}

static void
clear_buffer (gpointer data)
{
  g_free (((GtBuffer *) data)->name);
}

GtListing *
gt_listing_new (void)
{
  GtListing *self = g_new0 (GtListing, 1);

  self->interface = (GtInterface){ .workgroup_size = { DEFAULT_WORKGROUP_SIZE, 1, 1 },
                                   .buffers = g_array_new (FALSE, FALSE, sizeof (GtBuffer)),
                                   .index_type = GT_I64 };
  g_array_set_clear_func (self->interface.buffers, clear_buffer);
  self->body = new_block ();
  return self;
}

void
gt_listing_free (GtListing *self)
{
  g_array_unref (self->interface.buffers);
  g_ptr_array_unref (self->body);
  g_free (self);
}

const gchar *
gt_statement_word (GtStatementKind kind)
{
  static const gchar *const words[GT_N_STATEMENT_KINDS] = {
    [GT_STATEMENT_LET] = "let",         [GT_STATEMENT_VAR] = "var",
    [GT_STATEMENT_IF] = "if",           [GT_STATEMENT_FOR] = "for",
    [GT_STATEMENT_BARRIER] = "barrier", [GT_STATEMENT_RETURN] = "return",
    [GT_STATEMENT_BREAK] = "break",     [GT_STATEMENT_CONTINUE] = "continue",
  };

  return words[kind];
}

const gchar *
gt_buffer_kind_word (GTensorBufferKind kind)
{
  static const gchar *const words[] = { "read", "read_write", "uniform", "workgroup" };

  return words[kind];
}

gboolean
gt_check_program_name (GtCall *call, const gchar *name, GtPlace place)
{
  static const gchar *const others[] = { "elif", "in", "pass", "while", NULL };
  gboolean is_reserved = gt_is_reserved (name) || g_strv_contains (others, name);

  for (GtStatementKind kind = 0; kind < GT_N_STATEMENT_KINDS; kind++)
    is_reserved |= g_strcmp0 (name, gt_statement_word (kind)) == 0;
  return is_reserved ? gt_fail_at (call, place, SYNTAX,
                                   "'%s' is a reserved word; choose another name", name)
                     : gt_check_name (call, name);
}

gboolean
gt_check_program_size (GtCall *call, gsize n_nodes, GtPlace place)
{
  return n_nodes <= GT_MAX_NODES
         || gt_fail_at (
             call, place, LIMIT,
             "the program has more than the limit of %d nodes; use a loop, or several programs",
             GT_MAX_NODES);
}
