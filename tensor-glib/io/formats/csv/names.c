/* Quotes and unquotes column names. See names.h. */

#include "io/formats/csv/names.h"

#include "io/formats/csv/words.h"

gboolean
gt_starts_formula (const gchar *text)
{
  static const gchar *const formula_starts[] = { "=",  "+",    "-",  "@",  "\t", "\r",
                                                 "\n", "sep=", "＝", "＋", "－", "＠" };

  for (gsize i = 0; i < G_N_ELEMENTS (formula_starts); i++)
    if (g_str_has_prefix (text, formula_starts[i]))
      return TRUE;
  return FALSE;
}

static gboolean
needs_apostrophe (const gchar *name, const GtDialect *dialect)
{
  GtCell cell = { name + strspn (name, "' "), strchr (name, '\0'), TRUE };

  if (gt_starts_formula (cell.start))
    return TRUE;
  while (cell.end > cell.start && cell.end[-1] == ' ')
    cell.end--;
  return !gt_cell_is_empty (&cell)
         && (gt_cell_get_kind (&cell, dialect) != GT_CELL_TEXT
             || gt_cell_is_missing (&cell, dialect));
}

gchar *
gt_cell_to_name (const GtCell *cell, const GtDialect *dialect)
{
  g_autofree gchar *valid = g_utf8_make_valid (cell->start, cell->end - cell->start);
  GString *name = g_string_new (NULL);
  const gchar *c = valid + (valid[0] == '\'' && needs_apostrophe (valid, dialect));

  for (; *c != '\0'; c += 1 + (cell->is_quoted && c[0] == '"' && c[1] == '"'))
    g_string_append_c (name, *c);
  return g_string_free (name, FALSE);
}

void
gt_append_name (GString *line, const gchar *name, const GtDialect *dialect)
{
  gboolean is_marked = needs_apostrophe (name, dialect);
  /* Any delimiter counts, since a reader has to guess which it is. */
  gboolean is_quoted = is_marked || strpbrk (name, "\",;|\t\r\n#%/`") != NULL
                       || strchr (name, dialect->delimiter) != NULL
                       || gt_cell_is_placeholder (&(GtCell){ name, strchr (name, '\0'), FALSE })
                       || (name[0] == '\0' && dialect->delimiter == GT_BLANKS);

  g_string_append (line, is_marked ? "\"'" : is_quoted ? "\"" : "");
  for (const gchar *c = name; *c != '\0'; c++)
    {
      if (*c == '"')
        g_string_append_c (line, '"');
      g_string_append_c (line, *c);
    }
  g_string_append (line, is_quoted ? "\"" : "");
}
