/* The text above a table's numbers, as strings: its titles, names and units. */

#include "io/formats/csv/names.h"
#include "io/formats/csv/table.h"
#include "io/streams/room.h"
#include "runtime/hash.h"

#define MAX_HEADER_SIZE (16 << 20)

/* The place of a column of the text in the result, which may be out of its range. */
static gint64
place_column (const GtTable *table, gint64 column)
{
  gpointer place;

  if (table->chosen == NULL)
    return column - table->first_column;
  return g_hash_table_lookup_extended (table->chosen, GSIZE_TO_POINTER (column), NULL, &place)
             ? (gint64) GPOINTER_TO_SIZE (place)
             : -1;
}

/* The first name of a header that is a comment: "RH" for "% RH", or @with_sign "% RH". */
static gchar *
spell_first_name (const GtTable *table, gboolean with_sign)
{
  GtCell cell = gt_first_cell (&table->dialect, table->header);

  if (with_sign && !cell.is_quoted)
    cell.start = table->header_sign;
  return gt_cell_to_name (&cell, &table->dialect);
}

/* A sign with no space after it, as in "%RH", is part of the first name. */
static gboolean
keeps_sign (const GtTable *table)
{
  return table->header_sign != NULL && !g_ascii_isspace (*table->header);
}

/* NULL at the end of the row that starts at @row, or if the call fails. */
static gchar *
next_name (GtCall *call, const GtTable *table, const gchar *row, GtCursor *cursor, gint64 column)
{
  GtCell cell;

  if (call->failed || !gt_next_cell (&table->dialect, cursor, &cell))
    return NULL;
  if (cursor->at - row > MAX_HEADER_SIZE)
    return gt_fail_null (call, LIMIT, "%s: the header is longer than the limit of %d bytes",
                         GT_PLACE (&table->dialect, cell.start, column), MAX_HEADER_SIZE);
  /* A name passes through two strings that grow. */
  if (!gt_check_room_for_item (call, 0, 8 * (column == 0 ? cell.end - row : cell.end - cell.start)))
    return NULL;
  if (column == 0 && row == table->header && keeps_sign (table))
    return spell_first_name (table, TRUE);
  return gt_cell_to_name (&cell, &table->dialect);
}

static gchar **
read_names (GtCall *call, const GtTable *table, const gchar *row, gint64 width)
{
  GtCursor cursor = { row, FALSE };
  g_autoptr (GPtrArray) names = g_ptr_array_new_null_terminated (0, g_free, TRUE);
  gchar *name;

  if (row == NULL || !gt_check_room_for_item (call, 0, 2 * width * (gint64) sizeof name))
    return NULL;
  g_ptr_array_set_size (names, (gint) width);
  for (gint64 i = 0; (name = next_name (call, table, row, &cursor, i)) != NULL; i++)
    {
      gint64 place = place_column (table, i + table->header_column);

      if (place >= 0 && place < width)
        names->pdata[place] = name;
      else
        g_free (name);
    }
  for (gint64 i = 0; i < width; i++)
    if (names->pdata[i] == NULL && gt_check_room_for_item (call, 0, 0))
      names->pdata[i] = g_strdup ("");
  return call->failed ? NULL : (gchar **) g_ptr_array_free (g_steal_pointer (&names), FALSE);
}

static gchar **
read_titles (GtCall *call, const GtTable *table)
{
  const GtDialect *dialect = &table->dialect;
  g_autoptr (GPtrArray) titles = g_ptr_array_new_with_free_func (g_free);
  const gchar *line = table->sample.start;

  while (line < table->first_row && gt_check_not_cancelled (call))
    {
      const gchar *end = gt_find_line_end (line, table->first_row), *row = NULL;
      GtLineKind kind = gt_classify_line (dialect, line);

      if (table->header >= line && table->header <= end)
        row = table->header;
      else if (table->units >= line && table->units <= end)
        row = table->units;

      /* A name in quotes may run over several lines. */
      if (row != NULL)
        {
          GtCursor cursor = { row, FALSE };

          while (gt_next_cell (dialect, &cursor, &(GtCell){ 0 }))
            continue;
          end = cursor.at;
        }
      else if ((kind == GT_LINE_ROW || kind == GT_LINE_COMMENT)
               && gt_check_room_for_item (call, titles->len, 4 * (end - line)))
        {
          const gchar *last = end;

          while (last > line && (last[-1] == dialect->delimiter || g_ascii_isspace (last[-1])))
            last--;
          if (kind == GT_LINE_ROW || gt_find_comment (dialect, line) < last)
            g_ptr_array_add (titles, g_strchug (g_utf8_make_valid (line, last - line)));
        }
      line = gt_pass_line_end (end, dialect->text.end);
    }
  if (!gt_check_room_for_item (call, titles->len, 0))
    return NULL;
  g_ptr_array_add (titles, NULL);
  return (gchar **) g_ptr_array_free (g_steal_pointer (&titles), FALSE);
}

void
gt_table_read_heading (GtCall *call, const GtTable *self, gint64 width, GtHeading *heading)
{
  heading->names = read_names (call, self, self->header, width);
  heading->units = read_names (call, self, self->units, width);
  heading->titles = read_titles (call, self);
}

static void
report_unknown_name (GtCall *call, const GtTable *table, const gchar *wanted)
{
  g_autoptr (GString) list = g_string_new (NULL);
  GtCursor cursor = { table->header, FALSE };
  GtCell cell;

  while (list->len < 200 && gt_next_cell (&table->dialect, &cursor, &cell))
    g_string_append_printf (list, "%s%s", list->len > 0 ? ", " : "", gt_format_cell (&cell).text);
  gt_report (call, GTENSOR_ERROR_NAME,
             "line %" G_GINT64_FORMAT ": no column is named %s; the header has %s%s",
             gt_count_line (table->dialect.text, table->header), GT_QUOTED (wanted), list->str,
             cursor.is_done ? "" : ", ...");
}

gboolean
gt_table_choose_by_name (GtCall *call, GtTable *self)
{
  gchar **wanted = self->dialect.settings->columns_by_name, *name;
  /* From each name to its place among them plus one, and to 0 once it is found. */
  g_autoptr (GHashTable) places = NULL;
  GtCursor cursor = { self->header, FALSE };

  if (wanted == NULL)
    return TRUE;
  if (self->header == NULL)
    return gt_fail (call, NAME,
                    "no column is named %s, since no header was found; see the options header_row "
                    "and skip_lines",
                    GT_QUOTED (wanted[0]));
  places = g_hash_table_new (gt_hash_name, g_str_equal);
  for (gsize i = 0; wanted[i] != NULL && gt_check_room_for_item (call, (gint64) i, 0); i++)
    if (!g_hash_table_insert (places, wanted[i], GSIZE_TO_POINTER (i + 1)))
      gt_report (call, GTENSOR_ERROR_INVALID_ARGUMENT, "the option columns has the name %s twice",
                 GT_QUOTED (wanted[i]));

  self->chosen = g_hash_table_new (NULL, NULL);
  for (gint64 i = 0; (name = next_name (call, self, self->header, &cursor, i)) != NULL; i++)
    {
      gpointer key, place;

      if (i == 0 && self->header_sign != NULL && !g_hash_table_contains (places, name))
        {
          g_free (name);
          name = spell_first_name (self, !keeps_sign (self));
        }
      if (g_hash_table_lookup_extended (places, name, &key, &place)
          && gt_check_room_for_item (call, g_hash_table_size (self->chosen), 0))
        {
          if (place == NULL)
            gt_report (call, GTENSOR_ERROR_NAME,
                       "%s: two columns are named %s; give the option columns their places",
                       GT_PLACE (&self->dialect, self->header, i), GT_QUOTED (name));
          g_hash_table_insert (self->chosen, GSIZE_TO_POINTER (i + self->header_column),
                               GSIZE_TO_POINTER (GPOINTER_TO_SIZE (place) - 1));
          g_hash_table_insert (places, key, NULL);
        }
      g_free (name);
    }
  for (gsize i = 0; wanted[i] != NULL && !call->failed; i++)
    if (g_hash_table_lookup (places, wanted[i]) != NULL)
      report_unknown_name (call, self, wanted[i]);
  return !call->failed;
}
