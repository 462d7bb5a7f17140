/* The gtensor program. It uses only the library's public API, and has a file for each command.
 *
 * For `gtensor convert a.csv b.npy --type f32`, main() finds convert_command, parses its flags
 * and those of input.h and output.h, and calls its run function with the two file names. An
 * error is printed here, once, and decides the exit status. */

#include "command.h"
#include "csv-flags.h"
#include "escape.h"
#include "input.h"
#include "interrupt.h"
#include "output.h"
#include "progress.h"

#include <errno.h>
#include <locale.h>
#include <stdio.h>

static const Command *const commands[] = {
  &info_command, &show_command, &convert_command, &diff_command, &eval_command, &devices_command,
};

static const Command *
find_command (const gchar *name)
{
  for (gsize i = 0; i < G_N_ELEMENTS (commands); i++)
    if (g_str_equal (commands[i]->name, name))
      return commands[i];
  return NULL;
}

static void
print_overview (void)
{
  printf ("Usage:\n  gtensor COMMAND [OPTION...] [ARGUMENT...]\n\n"
          "Inspect, convert, compare and compute with files of tensors.\n\nCommands:\n");
  for (gsize i = 0; i < G_N_ELEMENTS (commands); i++)
    printf ("  %-11s%s\n", commands[i]->name, commands[i]->summary);
  printf ("\nOptions:\n  --help     Show this, or after a command, its options\n"
          "  --version  Show the version\n");
}

static gboolean
parse_options (const Command *command, gchar ***arguments, GError **error)
{
  g_autoptr (GOptionContext) context = g_option_context_new (command->usage);
  g_autofree gchar *program = g_strconcat ("gtensor ", command->name, NULL);

  g_set_prgname (program);
  g_option_context_set_summary (context, command->summary);
  g_option_context_set_description (context, command->details);
  if (command->options != NULL)
    g_option_context_add_main_entries (context, command->options, NULL);
  if (command->writes)
    {
      g_option_context_add_main_entries (context, output_flags, NULL);
      g_option_context_add_main_entries (context, csv_output_flags, NULL);
    }
  if (command->reads)
    {
      g_option_context_add_main_entries (context, input_flags, NULL);
      g_option_context_add_main_entries (context, csv_input_flags, NULL);
    }
  return g_option_context_parse_strv (context, arguments, error);
}

/* @words starts with the command's name. */
static Status
run_command (const Command *command, gchar **words, GError **error)
{
  g_auto (GStrv) parsed = g_strdupv (words);
  g_autoptr (GPtrArray) arguments = g_ptr_array_new_null_terminated (1, NULL, TRUE);
  gboolean has_separator = FALSE;

  if (!parse_options (command, &parsed, error))
    return STATUS_USAGE;
  /* GLib leaves the "--" in when something after it starts with a dash. */
  for (gchar **each = parsed + 1; *each != NULL; each++)
    if (!has_separator && g_str_equal (*each, "--"))
      has_separator = TRUE;
    else
      g_ptr_array_add (arguments, *each);

  if ((gint) arguments->len < command->min_arguments
      || (gint) arguments->len > command->max_arguments)
    {
      g_set_error (error, G_OPTION_ERROR, G_OPTION_ERROR_FAILED, "%s takes %s", command->name,
                   command->max_arguments > 0 ? command->usage : "no arguments");
      return STATUS_USAGE;
    }
  return command->run ((gchar **) arguments->pdata, error);
}

static Status
run_without_command (const gchar *word, GError **error)
{
  if (word == NULL)
    g_set_error (error, G_OPTION_ERROR, G_OPTION_ERROR_FAILED, "a command is missing");
  else if (g_str_equal (word, "--help") || g_str_equal (word, "-h"))
    print_overview ();
  else if (g_str_equal (word, "--version"))
    printf ("gtensor %d.%d.%d\n", GTENSOR_MAJOR_VERSION, GTENSOR_MINOR_VERSION,
            GTENSOR_MICRO_VERSION);
  else
    g_set_error (error, G_OPTION_ERROR, G_OPTION_ERROR_FAILED, "there is no command '%s'", word);
  return STATUS_SUCCESS;
}

int
main (int argc, char **argv)
{
  const gchar *word = argc > 1 ? argv[1] : NULL;
  const Command *command = word != NULL ? find_command (word) : NULL;
  g_autoptr (GError) error = NULL;
  Status status;

  (void) setlocale (LC_ALL, "");
  interrupt_watch ();
  status = command != NULL ? run_command (command, argv + 1, &error)
                           : run_without_command (word, &error);
  progress_erase ();
  interrupt_obey ();

  if (error == NULL && (fflush (stdout) != 0 || ferror (stdout)))
    {
      g_set_error (&error, G_IO_ERROR, G_IO_ERROR_FAILED, "can't write to standard output: %s",
                   g_strerror (errno));
      status = command == &diff_command ? STATUS_TROUBLE : STATUS_FAILURE;
    }
  if (error == NULL)
    return status;
  print_error (error);
  if (error->domain != G_OPTION_ERROR)
    return status;
  g_printerr ("Try '%s --help'.\n", command != NULL ? g_get_prgname () : "gtensor");
  return STATUS_USAGE;
}
