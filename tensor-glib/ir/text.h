#pragma once

/* Graphs to and from text. */

#include "ir/graph.h"

#define GT_MAX_NESTING 256

GtGraph *gt_parse (GtCall *call, const gchar *text);

/* The same through the cache. */
GtGraph *gt_parse_cached (GtCall *call, const gchar *text);

/* One of the library's formulas, with its parameters still unbound (ir/bind.h). Messages about a
 * formula quote no place, since users never see its text. @text must be static. */
GtGraph *gt_parse_formula (GtCall *call, const gchar *text);

gchar *gt_graph_to_text (const GtGraph *graph);
gchar *gt_graph_to_graphviz (const GtGraph *graph);

/* The names that a text has used, as a set that frees them, and the count of those made up. */
typedef struct
{
  GHashTable *taken;
  guint n_numbered;
} GtNames;

/* The text of each output, for a statement of a program. Adds to @definitions a "name = value" for
 * each part that is too large to be written in place. */
GPtrArray *gt_graph_to_values (const GtGraph *graph, GtNames *names, GPtrArray *definitions);
