#include "table.h"

#include <stdio.h>

#define GAP 2

/* A cell that is wider than this pushes its own row along, and no other. */
#define MAX_WIDTH 100

struct _Table
{
  /* With NULL after each row. */
  GPtrArray *cells;
  GArray *widths;
  guint column;
};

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

Table *
table_new (void)
{
  Table *self = g_new0 (Table, 1);

  self->cells = g_ptr_array_new_with_free_func (g_free);
  self->widths = g_array_new (FALSE, TRUE, sizeof (gint));
  return self;
}

void
table_free (Table *self)
{
  g_ptr_array_unref (self->cells);
  g_array_unref (self->widths);
  g_free (self);
}

void
table_add (Table *self, gchar *cell)
{
  gint own = measure (cell);
  gint *width;

  g_array_set_size (self->widths, MAX (self->widths->len, self->column + 1));
  width = &g_array_index (self->widths, gint, self->column++);
  *width = MAX (*width, own);
  g_ptr_array_add (self->cells, cell);
}

void
table_end_row (Table *self)
{
  g_ptr_array_add (self->cells, NULL);
  self->column = 0;
}

gsize
table_get_growth (const Table *self)
{
  return 2 * sizeof (gpointer) * self->cells->len;
}

void
table_print (Table *self)
{
  guint column = 0;
  gint padding = 0;

  for (guint i = 0; i < self->cells->len; i++)
    {
      const gchar *cell = self->cells->pdata[i];

      if (cell == NULL)
        {
          printf ("\n");
          column = padding = 0;
          continue;
        }
      printf ("%*s%s", padding, "", cell);
      padding = g_array_index (self->widths, gint, column++) - measure (cell) + GAP;
    }
}
