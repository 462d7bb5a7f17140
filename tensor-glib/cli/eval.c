/* `gtensor eval`: evaluates an expression whose inputs are files, and prints or saves the
 * results. */

#include "command.h"
#include "describe.h"
#include "input.h"
#include "output.h"

#include <stdio.h>

static gchar *output_path;

static const GOptionEntry flags[] = {
  { "output", 'o', 0, G_OPTION_ARG_FILENAME, &output_path, "Save the results, and don't print them",
    "FILE" },
  G_OPTION_ENTRY_NULL,
};

static gboolean
is_number (const gchar *text)
{
  gchar *end;

  g_ascii_strtod (text, &end);
  return end > text && *end == '\0';
}

/* Fills @files, from each input's name to what follows its "=". Mistakes are thus found before any
 * file is read. */
static gboolean
parse_bindings (gchar **bindings, gchar **names, GHashTable *files, GError **error)
{
  for (gchar **name = names; *name != NULL; name++)
    g_hash_table_insert (files, *name, NULL);
  for (gchar **each = bindings; *each != NULL; each++)
    {
      g_autofree gchar *name = g_strndup (*each, strcspn (*each, "="));
      gpointer key, file;

      if (strchr (*each, '=') == NULL)
        return fail_usage (error, "'%s' isn't of the form NAME=FILE", *each);
      if (!g_hash_table_lookup_extended (files, name, &key, &file))
        return fail_usage (error, "the expression has no input '%s'", name);
      if (file != NULL)
        return fail_usage (error, "the input '%s' is given twice", name);
      file = strchr (*each, '=') + 1;
      if (is_number (file) && !g_file_test (file, G_FILE_TEST_EXISTS))
        return fail_usage (error,
                           "there is no file '%s'; to give a number, write it into the expression, "
                           "as in '%s = %s; ...'",
                           (gchar *) file, name, (gchar *) file);
      g_hash_table_insert (files, key, file);
    }
  for (gchar **name = names; *name != NULL; name++)
    if (g_hash_table_lookup (files, *name) == NULL)
      return fail_usage (error, "the expression needs %s=FILE", *name);
  return TRUE;
}

static GTensor **
evaluate (GTensorExpression *expression, gchar **names, GHashTable *files, GError **error)
{
  g_autoptr (GPtrArray) tensors = g_ptr_array_new_with_free_func (g_object_unref);
  gsize n_results;

  for (gchar **name = names; *name != NULL; name++)
    {
      g_autoptr (Input) input = input_open (g_hash_table_lookup (files, *name), error);
      GTensor *tensor = input != NULL ? input_read_only (input, error) : NULL;

      if (tensor == NULL)
        return NULL;
      g_ptr_array_add (tensors, tensor);
      if (output_path != NULL && !input_check_replaceable (input, output_path, error))
        return NULL;
    }
  return gtensor_expression_evaluate_all (expression, (const gchar *const *) names, tensors->len,
                                          (GTensor *const *) tensors->pdata, tensors->len,
                                          &n_results, NULL, error);
}

/* Of several outputs, one that has no name is called by its place. */
static gchar **
name_outputs (GTensorExpression *expression)
{
  gchar **names = gtensor_expression_get_output_names (expression);
  guint n_names = g_strv_length (names);

  for (guint i = 0; n_names > 1 && i < n_names; i++)
    if (names[i][0] == '\0')
      {
        g_free (names[i]);
        names[i] = g_strdup_printf ("%u", i);
      }
  return names;
}

static Status
run (gchar **arguments, GError **error)
{
  g_autoptr (GTensorFileOptions) options = output_make_options (error);
  g_autoptr (GTensorExpression) expression = NULL;
  g_autoptr (GHashTable) files = g_hash_table_new (g_str_hash, g_str_equal);
  g_auto (GStrv) input_names = NULL;
  g_auto (GStrv) names = NULL;
  g_auto (GTensorList) results = NULL;
  gboolean is_saved;

  expression = options != NULL ? gtensor_expression_parse (arguments[0], error) : NULL;
  if (expression == NULL)
    return STATUS_USAGE;
  input_names = gtensor_expression_get_input_names (expression);
  if (!parse_bindings (arguments + 1, input_names, files, error))
    return STATUS_USAGE;
  results = evaluate (expression, input_names, files, error);
  if (results == NULL)
    return STATUS_FAILURE;

  names = name_outputs (expression);
  for (guint i = 0; output_path == NULL && names[i] != NULL; i++)
    {
      printf ("%s", i > 0 ? "\n" : "");
      print_tensor (names[i], results[i]);
    }
  is_saved = output_path == NULL
             || output_save (output_path, options, (const gchar *const *) names, results, error);
  return is_saved ? STATUS_SUCCESS : STATUS_FAILURE;
}

const Command eval_command = {
  .name = "eval",
  .usage = "EXPRESSION [NAME=FILE[:NAME]...]",
  .summary = "Compute an expression of the tensors in files",
  .details = "For example:\n"
             "  gtensor eval 'a / b' a=x.npy b=y.csv -o out.npy\n"
             "  gtensor eval 'q = a // 7; r = a % 7; q, r' a=data.npz:days -o out.npz\n"
             "Put -- before an expression that starts with a minus sign.",
  .min_arguments = 1,
  .max_arguments = G_MAXINT,
  .options = flags,
  .reads = TRUE,
  .writes = TRUE,
  .run = run,
};
