/* Writing the rows above a table's numbers: its titles, its names and its units. */

#include "io/formats/csv/names.h"
#include "io/formats/csv/table.h"
#include "io/formats/csv/write.h"
#include "io/streams/room.h"

typedef struct
{
  GtCall *call;
  const GtDialect *dialect;
  gint64 width;
  GString *text;
} Heading;

/* @noun says what @text is, for a message. */
static gboolean
check_text (Heading *self, const gchar *text, const gchar *noun)
{
  const gchar *encoding = self->dialect->settings->encoding;
  g_autofree gchar *converted = NULL;

  if (!g_utf8_validate (text, -1, NULL))
    return gt_fail (self->call, NAME, "the %s %s isn't UTF-8", noun, GT_QUOTED (text));
  if (encoding == NULL || !gt_check_room_for_item (self->call, 0, 12 * (gint64) strlen (text)))
    return !self->call->failed;
  converted = g_convert (text, -1, encoding, "UTF-8", NULL, NULL, NULL);
  return converted != NULL
         || gt_fail (self->call, NAME, "the %s %s can't be written in %s; see the option encoding",
                     noun, GT_QUOTED (text), GT_QUOTED (encoding));
}

/* A spreadsheet knows no comments, and may cut one at any of these. */
#define DELIMITERS ",;\t"

/* Whether a spreadsheet would run the part of a title that starts at @part. */
static gboolean
is_formula (const gchar *part, const GtDialect *dialect)
{
  GtCell cell = { part + strspn (part, "\" "), NULL, FALSE };

  cell.end = cell.start + strcspn (cell.start, "\"" DELIMITERS);
  return !gt_cell_is_empty (&cell) && gt_starts_formula (cell.start)
         && !gt_cell_is_number (&cell, dialect, '.');
}

static gboolean
append_title (Heading *self, const gchar *title)
{
  if (!check_text (self, title, "title")
      || !gt_check_room_for_text (self->call, self->text, 2 * strlen (title) + 3))
    return FALSE;
  g_string_append (self->text, g_str_has_prefix (title, "# ") ? "" : "# ");
  for (const gchar *c = title; *c != '\0'; c++)
    {
      /* A control character would end the line, or keep the file from looking like text. */
      g_string_append_c (self->text, g_ascii_iscntrl (*c) && *c != '\t' ? ' ' : *c);
      if (strchr (DELIMITERS, *c) != NULL && is_formula (c + 1, self->dialect))
        g_string_append_c (self->text, '\'');
    }
  g_string_append_c (self->text, '\n');
  return TRUE;
}

static gboolean
write_titles (GtCall *call, GtSink *sink, const GtDialect *dialect, gboolean has_names)
{
  g_autoptr (GString) text = g_string_new (NULL);
  Heading self = { call, dialect, 0, text };

  if (dialect->settings->titles == NULL)
    return TRUE;
  for (gchar **title = dialect->settings->titles; *title != NULL; title++)
    if (!append_title (&self, *title))
      return FALSE;
  /* An empty comment keeps the last title from being read as the names. */
  return gt_sink_write_string (call, sink, text)
         && (has_names || gt_sink_write (call, sink, "#\n", 2));
}

/* Appends nothing if all @cells are empty. @noun says what they are, for a message. */
static gboolean
append_row (Heading *self, gchar **cells, const gchar *noun)
{
  gboolean has_any = FALSE;

  if (cells == NULL)
    return TRUE;
  if (g_strv_length (cells) != self->width)
    return gt_fail (self->call, NAME, "there are %u %ss for %" G_GINT64_FORMAT " columns",
                    g_strv_length (cells), noun, self->width);
  for (gint64 i = 0; i < self->width && !has_any; i++)
    has_any = cells[i][0] != '\0';
  /* Doubled quotes may double a cell, and a few signs go around it. */
  for (gint64 i = 0; has_any && i < self->width
                     && gt_check_room_for_text (self->call, self->text, 2 * strlen (cells[i]) + 4);
       i++)
    {
      if (!check_text (self, cells[i], noun))
        return FALSE;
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
  table.sample = table.dialect.text = (GtTextSpan){ text->str, text->str + text->len };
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

  if (!append_row (&self, dialect->settings->column_names, "column name"))
    return FALSE;
  names_size = text->len;
  if (!append_row (&self, dialect->settings->column_units, "column unit"))
    return FALSE;
  if (text->len > names_size && !reads_as_units (&self, names_size))
    comment_out (&self, names_size);
  return !call->failed && write_titles (call, sink, dialect, names_size > 0)
         && gt_sink_write_string (call, sink, text);
}
