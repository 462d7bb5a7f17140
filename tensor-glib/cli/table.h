#pragma once

/* Rows of text, printed in aligned columns. */

#include <glib.h>

typedef struct _Table Table;

Table *table_new (void);
void table_free (Table *self);

/* Takes over @cell, which is fit for a terminal. */
void table_add (Table *self, gchar *cell);
void table_end_row (Table *self);

/* The bytes that the table may ask for at once, as it does when its list of cells is full. */
gsize table_get_growth (const Table *self);

void table_print (Table *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Table, table_free)
