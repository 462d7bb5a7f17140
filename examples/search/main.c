/* Finds the lines of a text file that are closest in meaning to a query. See doc/examples.md. */

#include "encoder.h"

#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EXIT_USAGE 2

/* The lines of a file that aren't blank, and their numbers. */
typedef struct
{
  GPtrArray *lines;
  GArray *numbers;
} Document;

static gint n_results = 5;
static gchar *embeddings_path;
static gboolean shows_tokens;

static const GOptionEntry options[] = {
  { "top", 'n', 0, G_OPTION_ARG_INT, &n_results, "Show the best N lines (5)", "N" },
  { "save", 0, 0, G_OPTION_ARG_FILENAME, &embeddings_path,
    "Save the lines' embeddings, as .npy for instance", "FILE" },
  { "tokens", 0, 0, G_OPTION_ARG_NONE, &shows_tokens, "Print each line's token ids", NULL },
  G_OPTION_ENTRY_NULL,
};

static void
document_clear (Document *self)
{
  g_ptr_array_unref (self->lines);
  g_array_unref (self->numbers);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Document, document_clear)

static gboolean
check_text (const gchar *text, gsize size, const gchar *name, GError **error)
{
  const gchar *end;

  if (g_utf8_validate_len (text, size, &end))
    return TRUE;
  g_set_error (error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA, "%s isn't UTF-8 text: see byte %td",
               name, end - text + 1);
  return FALSE;
}

static gboolean
read_document (Document *document, const gchar *path, GError **error)
{
  g_autofree gchar *text = NULL;
  gchar *rest;
  gsize size;

  if (!g_file_get_contents (path, &text, &size, error) || !check_text (text, size, path, error))
    return FALSE;
  rest = text;
  for (guint number = 1; rest != NULL; number++)
    {
      const gchar *line = g_strstrip (strsep (&rest, "\n"));

      if (*line == '\0')
        continue;
      g_ptr_array_add (document->lines, g_strdup (line));
      g_array_append_val (document->numbers, number);
    }
  if (document->lines->len == 0)
    g_set_error (error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA, "%s has no text to search", path);
  return document->lines->len > 0;
}

static void
print_tokens (const Model *model, const Document *document)
{
  for (guint line = 0; line < document->lines->len; line++)
    {
      g_autoptr (GArray) ids = encoder_tokenize (model, document->lines->pdata[line]);

      for (guint i = 0; i < ids->len; i++)
        printf ("%" G_GINT64_FORMAT "%c", g_array_index (ids, gint64, i),
                i + 1 < ids->len ? ' ' : '\n');
    }
}

/* Embeddings have a length of 1, so their products are the cosines of the angles between them. */
static void
print_best (const Document *document, GTensor *embeddings, GTensor *query, GTensorRefScope *scope)
{
  gsize n = MIN ((guint) n_results, document->lines->len);
  GTensor *places;
  GTensor *best = gtensor_top_k (gtensor_linear (query, embeddings, NULL, scope), (gint64) n, -1,
                                 TRUE, &places, scope);
  g_autofree gdouble *scores = gtensor_to_doubles (best, &n, scope);
  g_autofree gint64 *lines = gtensor_to_int64s (places, &n, scope);

  /* After an error, n is 0. */
  for (gsize i = 0; i < n; i++)
    printf ("%6.3f %5u  %s\n", scores[i], g_array_index (document->numbers, guint, lines[i]),
            (const gchar *) document->lines->pdata[lines[i]]);
}

static gboolean
rank (const Model *model, const Document *document, const gchar *const *queries, GError **error)
{
  g_autoptr (GTensorRefScope) scope = gtensor_ref_scope_new (error);
  GTensor *embeddings = encoder_embed (model, (const gchar *const *) document->lines->pdata,
                                       document->lines->len, scope);

  if (embeddings_path != NULL)
    gtensor_save (embeddings, embeddings_path, NULL, NULL, scope);
  for (const gchar *const *query = queries; *query != NULL && *scope == NULL; query++)
    {
      g_autoptr (GTensorRefScope) step = gtensor_ref_scope_new (scope);

      if (queries[1] != NULL)
        printf ("%s%s\n", query == queries ? "" : "\n", *query);
      print_best (document, embeddings, encoder_embed (model, query, 1, step), step);
    }
  return *scope == NULL;
}

static gboolean
search (const gchar *folder, const gchar *path, gchar **queries, GError **error)
{
  g_auto (Document) document = { g_ptr_array_new_with_free_func (g_free),
                                 g_array_new (FALSE, FALSE, sizeof (guint)) };
  g_autoptr (Model) model = model_load (folder, error);

  if (model == NULL)
    return FALSE;
  for (gchar **query = queries; *query != NULL; query++)
    if (!check_text (*query, strlen (*query), "a query", error))
      return FALSE;
  if (!read_document (&document, path, error))
    return FALSE;
  if (shows_tokens)
    print_tokens (model, &document);
  if (*queries == NULL && embeddings_path == NULL)
    return TRUE;
  return rank (model, &document, (const gchar *const *) queries, error);
}

int
main (int argc, char **argv)
{
  g_autoptr (GOptionContext) context = g_option_context_new ("MODEL-FOLDER TEXT-FILE QUERY...");
  g_autoptr (GError) error = NULL;
  gint status = EXIT_USAGE;

  (void) setlocale (LC_CTYPE, "");
  g_option_context_set_summary (
      context, "Ranks the lines of a text file by how close their meaning is to each query.\n"
               "The folder holds config.json, vocab.txt and model.safetensors of\n"
               "sentence-transformers/all-MiniLM-L6-v2.");
  g_option_context_add_main_entries (context, options, NULL);

  if (!g_option_context_parse (context, &argc, &argv, &error))
    status = EXIT_USAGE;
  else if (argc < (shows_tokens || embeddings_path != NULL ? 3 : 4))
    g_printerr ("Name a model's folder, a text file and a query. See --help.\n");
  else if (n_results < 1)
    g_printerr ("--top must be at least 1\n");
  else
    status = search (argv[1], argv[2], argv + 3, &error) ? EXIT_SUCCESS : EXIT_FAILURE;

  if (error != NULL)
    g_printerr ("%s\n", error->message);
  g_free (embeddings_path);
  return status;
}
