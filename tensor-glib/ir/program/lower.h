#pragma once

/* What lower-values.c and lower.c share. Values are typed, folded and merged in a typed graph of 0-d
 * values, just as an expression's are. Whatever isn't arithmetic is an input of that typed graph. A
 * term without a value follows from a fault, and causes no further ones. */

#include "ir/check.h"
#include "ir/program/command.h"
#include "ir/program/listing.h"

typedef enum
{
  GT_SYMBOL_BUFFER,
  GT_SYMBOL_LET,
  GT_SYMBOL_COUNTER,
  GT_SYMBOL_VARIABLE,
} GtSymbolKind;

typedef struct
{
  GtSymbolKind kind;
  GtPlace place;
  /* Of the buffer, or of a variable's command. */
  guint position;
  /* For a variable, what it held when last seen, in @stretch. */
  GtTerm term;
  guint stretch;
} GtSymbol;

typedef struct
{
  GtFaults *faults;
  GtProgram *program;
  GtChecker checker;
  /* The GtSymbol of each name in scope, and those names from the oldest. */
  GHashTable *symbols;
  GPtrArray *scope;
  /* For each value of the typed graph, the command in scope that computes it, counted from 1; and the
   * indices of the values that have one, from the oldest. */
  GArray *homes;
  GArray *housed;
  /* The values of loads, ids and the like, by all that they depend on. */
  GHashTable *fetched;
  /* Counts the places where control flow joins, and those and the changes to memory. */
  guint stretch;
  guint era;
  guint parent;
  guint loop;
} GtLowering;

#define GT_FAULTY ((GtTerm){ 0 })

guint gt_lowering_append (GtLowering *self, GtCommand command);

/* The command that computes @term here, which is added if there is none. */
guint gt_lowering_locate (GtLowering *self, GtTerm term);

/* Appends @command, and gives its value. */
GtTerm gt_lowering_compute (GtLowering *self, GtCommand command);

GtSymbol *gt_lowering_find (GtLowering *self, const gchar *name, GtPlace place);

/* Sets @position to that of a buffer with elements that can be changed. */
gboolean
gt_lowering_find_writable (GtLowering *self, const gchar *name, GtPlace place, guint *position);

/* Converts as an assignment to @name does. */
GtTerm
gt_lowering_convert (GtLowering *self, GtTerm term, GtType type, const gchar *name, GtPlace place);
GtTerm gt_lowering_index (GtLowering *self, GtTerm term, GtPlace place);
GtTerm gt_lowering_read (GtLowering *self, GtSymbol *variable);
GtTerm gt_lowering_load (GtLowering *self, guint position, GtTerm index, GtPlace place);
GtTerm gt_lowering_apply (GtLowering *self, const GtNode *node, const GtTerm *operands);

/* Sets a term for each of the statement's values. */
void gt_lower_values (GtLowering *self, const GtStatement *statement, GtTerm *outputs);
