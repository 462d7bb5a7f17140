/* Rewrites the library's messages for the program: "set the option header_row" becomes "set the
 * option --header-row". */

#include "flag-names.h"

#include "csv-flags.h"
#include "input.h"

#include <string.h>

typedef struct
{
  const gchar *library;
  const gchar *program;
} Phrase;

/* Any other option has its flag's name, with underscores for the dashes. */
static const Phrase renamed_options[] = {
  { "keep_empty_rows to true or false", "--keep-empty-rows or --skip-empty-rows" },
  { "missing_values", "--missing" },
};

static const Phrase remedies[] = {
  { "set a format in the options", "choose a format with --to" },
  { "set one in the options", "choose one with --to" },
};

static gboolean
take (const gchar **c, const gchar *from, GString *output, const gchar *to)
{
  if (!g_str_has_prefix (*c, from))
    return FALSE;
  *c += strlen (from);
  g_string_append (output, to);
  return TRUE;
}

static gboolean
keep (const gchar **c, const gchar *words, GString *output)
{
  return take (c, words, output, words);
}

static gboolean
take_option (const gchar **c, GString *output)
{
  const GOptionEntry *const groups[] = { input_flags, csv_input_flags };
  g_autofree gchar *name = g_strndup (*c, strspn (*c, "abcdefghijklmnopqrstuvwxyz_"));

  for (gsize i = 0; i < G_N_ELEMENTS (renamed_options); i++)
    if (take (c, renamed_options[i].library, output, renamed_options[i].program))
      return TRUE;
  g_strdelimit (name, "_", '-');
  for (gsize i = 0; i < G_N_ELEMENTS (groups); i++)
    for (const GOptionEntry *flag = groups[i]; flag->long_name != NULL; flag++)
      if (g_str_equal (flag->long_name, name))
        {
          g_string_append_printf (output, "--%s", name);
          *c += strlen (name);
          return TRUE;
        }
  return FALSE;
}

/* Only a list that follows "the option" is changed, since a message also quotes names and cells. */
gchar *
name_flags (const gchar *message)
{
  GString *output = g_string_new (NULL);
  const gchar *c = message;

  while (*c != '\0')
    {
      const gchar *before = c;

      if (keep (&c, "the option ", output) || keep (&c, "the options ", output))
        while (
            take_option (&c, output)
            && (keep (&c, ", ", output) || keep (&c, " or ", output) || keep (&c, " and ", output)))
          continue;
      for (gsize i = 0; i < G_N_ELEMENTS (remedies); i++)
        take (&c, remedies[i].library, output, remedies[i].program);
      if (c == before)
        g_string_append_c (output, *c++);
    }
  return g_string_free (output, FALSE);
}
