/* Writing the rows above a table's numbers: its names, and its units. */

#include "io/csv/names.h"
#include "io/csv/table.h"
#include "io/csv/write.h"
#include "io/room.h"

typedef struct
{
  GtCall *call;
  const GtDialect *dialect;
  gint64 width;
  GString *text;
} Heading;

/* Appends nothing if all @cells are empty. @noun says what they are, for a message. */
static gboolean
append_row (Heading *self, gchar **cells, const gchar *noun)
{
  gboolean has_any = FALSE;

  if (cells == NULL)
    return TRUE;
  if (g_strv_length (cells) != self->width)
    return gt_fail (self->call, NAME, "there are %u column %ss for %" G_GINT64_FORMAT " columns",
                    g_strv_length (cells), noun, self->width);
  for (gint64 i = 0; i < self->width && !has_any; i++)
    has_any = cells[i][0] != '\0';
  /* Doubled quotes may double a cell, and a few signs go around it. */
  for (gint64 i = 0; has_any && i < self->width
                     && gt_check_room_for_text (self->call, self->text, 2 * strlen (cells[i]) + 4);
       i++)
    {
      if (!g_utf8_validate (cells[i], -1, NULL))
        return gt_fail (self->call, NAME, "the column %s %s isn't UTF-8", noun,
                        GT_QUOTED (cells[i]));
      gt_append_name (self->text, cells[i], self->dialect);
      g_string_append_c (self->text, i + 1 < self->width ? self->dialect->delimiter : '\n');
    }
  return !self->call->failed;
}

/* Whether reading would take the row at @offset for units. It is tried, above a row of zeros. */
static gboolean
reads_as_units (Heading *self, gsize offset)
{
  const GtCsvSettings defaults = { 0 };
  GtTable table = { .dialect = { .settings = &defaults, .delimiter = self->dialect->delimiter } };
  GString *text = self->text;
  gsize length = text->len;
  GtCall attempt = *self->call;
  g_autoptr (GError) error = NULL;
  gboolean is_read;

  if (!gt_check_room_for_text (self->call, text, 2 * self->width))
    return FALSE;
  for (gint64 i = 0; i < self->width; i++)
    g_string_append_c (g_string_append_c (text, '0'),
                       i + 1 < self->width ? table.dialect.delimiter : '\n');
  table.sample = table.dialect.text = (GtSpanOfText){ text->str, text->str + text->len };
  attempt.error = &error;
  is_read = gt_table_find_layout (&attempt, &table) && table.header == text->str
            && table.units == text->str + offset;
  g_string_truncate (text, length);
  return is_read;
}

/* Makes one comment line of the row at @offset, which is the last. */
static void
comment_out (Heading *self, gsize offset)
{
  /* The label is a cell of its own, so that a spreadsheet still sees the first unit's quotes. */
  g_autofree gchar *label = g_strdup_printf ("# units%c", self->dialect->delimiter);

  for (gsize i = offset; i + 1 < self->text->len; i++)
    if (gt_is_line_end (self->text->str[i]))
      self->text->str[i] = ' ';
  if (gt_check_room_for_text (self->call, self->text, strlen (label)))
    g_string_insert (self->text, (gssize) offset, label);
}

gboolean
gt_csv_write_heading (GtCall *call, GtSink *sink, const GtDialect *dialect, gint64 width)
{
  g_autoptr (GString) text = g_string_new (NULL);
  Heading self = { call, dialect, width, text };
  gsize names_size;

  if (!append_row (&self, dialect->settings->column_names, "name"))
    return FALSE;
  names_size = text->len;
  if (!append_row (&self, dialect->settings->column_units, "unit"))
    return FALSE;
  if (text->len > names_size && !reads_as_units (&self, names_size))
    comment_out (&self, names_size);
  return !call->failed
         && (text->len == 0 || gt_sink_write (call, sink, text->str, (gint64) text->len));
}
