#pragma once

/* The operators, functions and words of the text form, which parsing and printing share. */

#include "ir/graph.h"

/* Python's, from the loosest to the tightest. */
typedef enum
{
  GT_BINDS_CONDITIONAL,
  GT_BINDS_OR,
  GT_BINDS_AND,
  GT_BINDS_NOT,
  GT_BINDS_COMPARISON,
  GT_BINDS_BITWISE_OR,
  GT_BINDS_BITWISE_XOR,
  GT_BINDS_BITWISE_AND,
  GT_BINDS_SHIFT,
  GT_BINDS_SUM,
  GT_BINDS_PRODUCT,
  GT_BINDS_PREFIX,
  GT_BINDS_POWER,
  GT_BINDS_ATOM,
} GtPrecedence;

typedef struct
{
  const gchar *symbol;
  GtOp op;
  GtPrecedence precedence;
} GtOperator;

/* What follows a backslash in a string, and what the two stand for. Other backslashes stay. */
#define GT_ESCAPE_LETTERS "\\'\"nrt"
#define GT_ESCAPED "\\'\"\n\r\t"

/* These two give NULL where there is none. */
const GtOperator *gt_operator_from_symbol (const gchar *symbol, gsize length, gint arity);
const GtOperator *gt_operator_of (GtOp op);

/* Sets the kind and code of @node to those of an operation, a reduction or, for a type, a cast. */
gboolean gt_find_function (GtCall *call, const gchar *name, GtPlace place, GtNode *node);
/* The same for programs, which have functions of their own and no reductions. */
gboolean gt_find_program_function (GtCall *call, const gchar *name, GtPlace place, GtNode *node);

gboolean gt_find_type (GtCall *call, const gchar *name, GtPlace place, GtType *type);

const gchar *gt_reduction_name (gint reduction);
const gchar *gt_function_name (const GtNode *node);

/* Words such as `true` and `inf`. */
gboolean gt_find_constant (const gchar *name, GTensorScalar *value);
gboolean gt_is_reserved (const gchar *name);

/* The bytes that @text starts with that have the form of a name. */
gsize gt_name_length (const gchar *text);

/* Checks that an input or an output can be called @name. */
gboolean gt_check_name (GtCall *call, const gchar *name);

/* Sets each of @matches, one for each input of @graph, to the value of that name. Where there is
 * none it is NULL. */
gboolean gt_match_inputs (GtCall *call,
                          const GtGraph *graph,
                          const gchar *const *names,
                          gsize n_names,
                          gpointer const *values,
                          gsize n_values,
                          gpointer *matches);
