#pragma once

/* A program as it was written, before any name or type is known. */

#include "ir/program/faults.h"
#include "ir/program/program.h"

#define GT_PROGRAM_VERSION 1
#define GT_MAX_BLOCK_DEPTH 100

/* Each says what the outputs of its graph are. */
typedef enum
{
  GT_STATEMENT_LET,    /* the value */
  GT_STATEMENT_VAR,    /* the value */
  GT_STATEMENT_ASSIGN, /* the value */
  GT_STATEMENT_STORE,  /* the indices and the value */
  GT_STATEMENT_ATOMIC, /* an atomic or a call, whose result is unused */
  GT_STATEMENT_IF,     /* the condition */
  GT_STATEMENT_FOR,    /* the one to three arguments of range() */
  /* Only generic programs have these three. */
  GT_STATEMENT_UNROLL, /* the count */
  GT_STATEMENT_DEF,    /* a call with the parameters' names */
  GT_STATEMENT_RESULT, /* the value */
  /* The rest are one word, and have no graph. */
  GT_STATEMENT_BARRIER,
  GT_STATEMENT_RETURN,
  GT_STATEMENT_BREAK,
  GT_STATEMENT_CONTINUE,
  GT_N_STATEMENT_KINDS
} GtStatementKind;

#define GT_NO_TYPE GT_N_TYPES
#define GT_NO_OP GT_N_OPS

typedef struct
{
  GtStatementKind kind;
  GtPlace place;
  /* What it defines, assigns to or stores to. */
  gchar *name;
  /* As in `var a: f32`, or GT_NO_TYPE. */
  GtType type;
  /* As in `a += 1`, or GT_NO_OP. */
  GtOp op;
  GtGraph *graph;
  /* Blocks, which own their statements. An elif is an if that is alone in the second. */
  GPtrArray *body;
  GPtrArray *otherwise;
} GtStatement;

typedef struct
{
  GtInterface interface;
  GtPlace workgroup_size_place;
  /* In all the statements that were parsed. */
  gsize n_nodes;
  GPtrArray *body;
} GtListing;

GtListing *gt_listing_new (void);
void gt_listing_free (GtListing *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GtListing, gt_listing_free)

/* Appends an empty statement to @block. */
GtStatement *gt_block_add (GPtrArray *block, GtStatementKind kind, GtPlace place);

/* NULL for those that start with no word. */
const gchar *gt_statement_word (GtStatementKind kind);
const gchar *gt_buffer_kind_word (GTensorBufferKind kind);

/* Checks that a program can define @name. */
gboolean gt_check_program_name (GtCall *call, const gchar *name, GtPlace place);
gboolean gt_check_program_size (GtCall *call, gsize n_nodes, GtPlace place);

/* NULL if there are faults of syntax. */
GtListing *gt_listing_parse (GtFaults *faults, const gchar *text, gboolean is_generic);
gchar *gt_listing_to_text (const GtListing *listing);

/* One value in the syntax of programs. */
GtGraph *gt_parse_program_value (GtCall *call, const gchar *text);

/* Validates @listing, and gives NULL if it has faults. Unoptimised, each node is computed where it
 * stands. */
GtProgram *gt_listing_lower (const GtListing *listing, GtFaults *faults, gboolean optimise);

static inline const GtNode *
gt_statement_value (const GtStatement *self, guint index)
{
  return self->graph->outputs->pdata[index];
}
