#pragma once

/* What lower-values.c and lower.c share. Values are typed, folded and merged in a typed graph of 0-d
 * values, just as an expression's are. Whatever isn't arithmetic is an input of that typed graph. A
 * term without a value follows from a fault, and causes no further ones. */

#include "ir/check.h"
#include "ir/program/command.h"
#include "ir/program/listing.h"

typedef struct _GtLowering GtLowering;
typedef struct _GtSymbol GtSymbol;

typedef enum
{
  GT_SYMBOL_BUFFER,
  GT_SYMBOL_LET,
  GT_SYMBOL_COUNTER,
  GT_SYMBOL_VARIABLE,
  /* Only generic programs have these two. */
  GT_SYMBOL_GROUP,
  GT_SYMBOL_FUNCTION,
} GtSymbolKind;

/* What a name stands for. */
struct _GtSymbol
{
  GtSymbolKind kind;
  GtPlace place;
  /* Of the buffer, or of a variable's command. */
  guint position;
  /* For a variable, what it held when last seen, in @stretch. */
  GtTerm term;
  guint stretch;
  /* A group's symbols. */
  GPtrArray *members;
  /* What lowers a call of a function, with its @data. */
  GtSymbol *(*call) (GtLowering *lowering, GtSymbol *const *arguments, gconstpointer data);
  gconstpointer data;
};

struct _GtLowering
{
  GtFaults *faults;
  GtProgram *program;
  GtChecker checker;
  /* The GtSymbol of each name in scope, and those names from the oldest. */
  GHashTable *symbols;
  GPtrArray *scope;
  /* While a function is inlined, the names outside all functions. */
  GHashTable *outermost;
  /* What the function has returned. */
  GtSymbol *result;
  /* These own every symbol, and the texts of a generic program. */
  GPtrArray *all_symbols;
  GPtrArray *listings;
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
};

#define GT_FAULTY ((GtTerm){ 0 })

/* The program gets the buffers that @interface has when lowering finishes. */
void gt_lowering_init (GtLowering *self,
                       const GtInterface *interface,
                       GtFaults *faults,
                       gboolean optimise);

/* Frees @self, and gives its program, or NULL if there are faults. */
GtProgram *gt_lowering_finish (GtLowering *self);

/* Gives whether every path leaves the block early. */
gboolean gt_lower_block (GtLowering *self, const GPtrArray *block);

static inline GtSymbol *
gt_lowering_new_symbol (GtLowering *self, GtSymbol model)
{
  GtSymbol *symbol = g_memdup2 (&model, sizeof model);

  g_ptr_array_add (self->all_symbols, symbol);
  return symbol;
}

static inline GtSymbol *
gt_lowering_new_value (GtLowering *self, GtTerm term)
{
  return gt_lowering_new_symbol (self, (GtSymbol){ GT_SYMBOL_LET, .term = term });
}

static inline GtSymbol *
gt_lowering_new_group (GtLowering *self)
{
  return gt_lowering_new_symbol (self,
                                 (GtSymbol){ GT_SYMBOL_GROUP, .members = g_ptr_array_new () });
}

/* The value of @symbol here. It is GT_FAULTY for one that is no single number. */
GtTerm gt_lowering_get (GtLowering *self, GtSymbol *symbol);

/* The member of @symbol that the constant @index picks, or NULL after a fault. */
GtSymbol *gt_lowering_pick (GtLowering *self, const GtSymbol *symbol, GtTerm index, GtPlace place);

/* Inlines the function called @name. Gives what it returns, if anything. @arguments end with NULL. */
GtSymbol *
gt_lowering_call (GtLowering *self, const gchar *name, GtSymbol *const *arguments, GtPlace place);

guint gt_lowering_append (GtLowering *self, GtCommand command);

/* The command that computes @term here, which is added if there is none. */
guint gt_lowering_locate (GtLowering *self, GtTerm term);

/* Appends @command, and gives its value. */
GtTerm gt_lowering_compute (GtLowering *self, GtCommand command);

GtSymbol *gt_lowering_find (GtLowering *self, const gchar *name, GtPlace place);

/* Whether @symbol, which may be NULL, is a buffer with elements that can be changed. */
gboolean gt_lowering_check_writable (GtLowering *self,
                                     const GtSymbol *symbol,
                                     const gchar *name,
                                     GtPlace place);

/* Converts as an assignment to @name does. */
GtTerm
gt_lowering_convert (GtLowering *self, GtTerm term, GtType type, const gchar *name, GtPlace place);
GtTerm gt_lowering_index (GtLowering *self, GtTerm term, GtPlace place);
GtTerm gt_lowering_load (GtLowering *self, guint position, GtTerm index, GtPlace place);
GtTerm gt_lowering_apply (GtLowering *self, const GtNode *node, const GtTerm *operands);

/* Sets a term for each of the statement's values. If the first is a group, this gives that. */
GtSymbol *gt_lower_values (GtLowering *self, const GtStatement *statement, GtTerm *outputs);
