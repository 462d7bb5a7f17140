#pragma once

/* Prints rows of text in aligned columns. */

#include <glib.h>

#define MAX_TABLE_COLUMNS 16

/* @cells are strings that are fit for a terminal, row after row. */
void print_columns (const GPtrArray *cells, guint n_columns);
