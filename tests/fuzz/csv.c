/* A first line such as `!d;m,` gives options, each as a letter and one character. */

#include "checks.h"
#include "targets.h"

static void
set_option (GTensorFileOptions *options, gchar letter, gchar character)
{
  static const gchar *const encodings[] = { "UTF-8", "UTF-16LE", "UTF-32BE", "ISO-8859-1", "?" };
  const gchar text[] = { character, '\0' };
  guint number = (guchar) character % 16;

  switch (letter)
    {
    case 't':
      gtensor_file_options_set_cell_type (
          options, gtensor_data_type_from_value_type (number % N_VALUE_TYPES));
      break;
    case 'd':
      gtensor_file_options_set_delimiter (options, text);
      break;
    case 'm':
      gtensor_file_options_set_decimal_mark (options, text);
      break;
    case 'c':
      gtensor_file_options_set_comment (options, character == '0' ? "" : text);
      break;
    case 'e':
      gtensor_file_options_set_encoding (options, encodings[number % G_N_ELEMENTS (encodings)]);
      break;
    case 'h':
      gtensor_file_options_set_header_row (options, number % (GTENSOR_HEADER_ROW_ABSENT + 1));
      break;
    case 's':
      gtensor_file_options_set_skip_lines (options, number);
      break;
    case 'r':
      gtensor_file_options_set_max_rows (options, number);
      break;
    case 'p':
      gtensor_file_options_set_pad_rows (options, TRUE);
      break;
    case 'k':
      gtensor_file_options_set_keep_empty_rows (options, character != '0');
      break;
    case 'i':
      gtensor_file_options_set_unit_rows (options, number);
      break;
    case 'b':
      gtensor_file_options_set_columns_by_name (options, (const gchar *[]){ text }, 1);
      break;
    case 'u':
      gtensor_file_options_set_columns (options, (const guint[]){ number % 4, number / 4 }, 2);
      break;
    case 'n':
      gtensor_file_options_set_missing_values (options, (const gchar *[]){ text, "-999" }, 2);
      break;
    default:
      break;
    }
}

gboolean
fuzz_csv (GBytes *input)
{
  g_autoptr (GTensorFileOptions) options = gtensor_file_options_new ();
  g_autofree gchar *text = text_of (input);
  gsize start = text[0] == '!' ? strcspn (text, "\n") : 0;
  g_autoptr (GBytes) table = NULL;

  for (gsize i = 1; i + 1 < start; i += 2)
    set_option (options, text[i], text[i + 1]);
  start += start > 0 && text[start] == '\n';
  table = g_bytes_new_from_bytes (input, start, g_bytes_get_size (input) - start);
  gtensor_file_options_set_format (options, GTENSOR_FORMAT_CSV);
  return fuzz_file (table, options);
}
