/* Measures text in the columns of a terminal, and pads the cells of a table to match. */

#include "table.h"

#include <stdio.h>

#define GAP 2

/* A cell that is wider than this pushes its own row along, and no other. */
#define MAX_WIDTH 100

/* How many columns of a terminal @text takes. */
static gint
measure (const gchar *text)
{
  gint width = 0;

  for (; *text != '\0' && width < MAX_WIDTH; text = g_utf8_next_char (text))
    {
      gunichar character = g_utf8_get_char (text);

      width += g_unichar_iszerowidth (character) ? 0 : 1 + g_unichar_iswide (character);
    }
  return width;
}

void
print_columns (const GPtrArray *cells, guint n_columns)
{
  gint widths[MAX_TABLE_COLUMNS] = { 0 };

  for (guint i = 0; i < cells->len; i++)
    widths[i % n_columns] = MAX (widths[i % n_columns], measure (cells->pdata[i]));
  for (guint i = 0; i < cells->len; i++)
    {
      const gchar *cell = cells->pdata[i];

      if ((i + 1) % n_columns == 0)
        printf ("%s\n", cell);
      else
        printf ("%s%*s", cell, widths[i % n_columns] - measure (cell) + GAP, "");
    }
}
