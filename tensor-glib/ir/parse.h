#pragma once

/* The parser of values, which expressions and kernel programs share. */

#include "ir/lexer.h"

typedef struct
{
  GtCall *call;
  GtLexer lexer;
  GtGraph *graph;
  /* The node that each assigned name stands for. In a program, every name is an input. */
  GHashTable *variables;
  gboolean is_in_program;
  /* Whether the text is the library's own, and so may use names that are bound later: a formula
   * (ir/bind.h) or a generic program (ir/program/generic.h). */
  gboolean is_own;
  gint nesting;
} GtParser;

/* These add to the graph, and give NULL on failure. An index stands in square brackets, and an
 * outermost value doesn't count toward the limit on nesting. */
GtNode *gt_parser_read_outermost (GtParser *self);
GtNode *gt_parser_read_value (GtParser *self);
GtNode *gt_parser_read_index (GtParser *self);

gboolean gt_parser_expect (GtParser *self, const gchar *symbol, const gchar *hint);
gboolean gt_parser_expect_closing (GtParser *self, const gchar *bracket, GtPlace opening);
