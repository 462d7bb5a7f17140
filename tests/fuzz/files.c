/* Every way of reading a file must give the same tensors, and so must saving and loading them. */

#include "checks.h"
#include "targets.h"

/* A stream that can't seek and gives a little at a time, as a pipe does. */
G_DECLARE_FINAL_TYPE (FuzzPipe, fuzz_pipe, FUZZ, PIPE, GFilterInputStream)

struct _FuzzPipe
{
  GFilterInputStream parent;
};

G_DEFINE_TYPE (FuzzPipe, fuzz_pipe, G_TYPE_FILTER_INPUT_STREAM)

static gssize
read_a_little (
    GInputStream *self, void *buffer, gsize size, GCancellable *cancellable, GError **error)
{
  return g_input_stream_read (G_FILTER_INPUT_STREAM (self)->base_stream, buffer, MIN (size, 61),
                              cancellable, error);
}

static void
fuzz_pipe_class_init (FuzzPipeClass *class)
{
  G_INPUT_STREAM_CLASS (class)->read_fn = read_a_little;
}

static void
fuzz_pipe_init (FuzzPipe *self)
{
}

static GTensorBundle *
load_from_pipe (GBytes *input, GTensorFileOptions *options)
{
  g_autoptr (GInputStream) base = g_memory_input_stream_new_from_bytes (input);
  g_autoptr (GInputStream) pipe = g_object_new (fuzz_pipe_get_type (), "base-stream", base, NULL);

  return ATTEMPT (gtensor_bundle_load_stream (pipe, options, NULL, &error));
}

static void
check_metadata (GTensorReader *reader)
{
  g_auto (GStrv) keys = gtensor_reader_get_metadata_keys (reader);

  for (gchar **key = keys; *key != NULL; key++)
    {
      assert_text (*key);
      assert_text (gtensor_reader_get_metadata (reader, *key));
    }
  assert_texts (gtensor_reader_get_column_names (reader));
  assert_texts (gtensor_reader_get_column_units (reader));
  assert_texts (gtensor_reader_get_titles (reader));
}

static GTensor *
read_one (GTensorReader *reader, const gchar *name)
{
  GTensor *tensor = ATTEMPT (gtensor_reader_read (reader, name, NULL, &error));
  g_autoptr (GTensor) mapped = ATTEMPT (gtensor_reader_map (reader, name, &error));
  const gint64 *listed, *shape;
  gsize listed_rank = 0, rank;

  assert_text (name);
  if (tensor == NULL)
    {
      if (mapped != NULL)
        touch (mapped);
      return NULL;
    }
  touch (tensor);
  if (mapped != NULL)
    assert_same_values (mapped, tensor);
  listed = SUCCEEDS (gtensor_reader_get_shape (reader, name, &listed_rank, &error));
  shape = gtensor_get_shape (tensor, &rank);
  g_assert_cmpmem (listed, listed_rank * sizeof *listed, shape, rank * sizeof *shape);
  g_assert_true (gtensor_reader_get_data_type (reader, name, NULL)
                 == gtensor_get_value_data_type (tensor));
  return tensor;
}

/* NULL unless every tensor can be read. */
static GTensorBundle *
read_each (GBytes *input, GTensorFileOptions *options)
{
  g_autoptr (GTensorReader) reader =
      ATTEMPT (gtensor_reader_open_bytes (input, options, NULL, &error));
  g_autoptr (GTensorBundle) bundle = gtensor_bundle_new ();
  g_auto (GStrv) names = NULL;
  gboolean is_whole = TRUE;

  if (reader == NULL)
    return NULL;
  check_metadata (reader);
  names = gtensor_reader_get_names (reader);
  for (gchar **name = names; *name != NULL; name++)
    {
      g_autoptr (GTensor) tensor = read_one (reader, *name);

      if (tensor != NULL)
        gtensor_bundle_insert (bundle, *name, tensor);
      else
        is_whole = FALSE;
    }
  return is_whole ? g_steal_pointer (&bundle) : NULL;
}

static void
assert_same_tensors (GTensorBundle *a, GTensorBundle *b, gboolean is_text)
{
  g_auto (GStrv) names = gtensor_bundle_get_names (a);
  g_auto (GStrv) other_names = gtensor_bundle_get_names (b);

  g_assert_cmpuint (g_strv_length (names), ==, g_strv_length (other_names));
  for (gchar **name = names; *name != NULL; name++)
    {
      g_autoptr (GTensor) of_a = SUCCEEDS (gtensor_bundle_lookup (a, *name, &error));
      g_autoptr (GTensor) of_b = SUCCEEDS (gtensor_bundle_lookup (b, *name, &error));

      (is_text ? assert_same_values : assert_same_bytes) (of_a, of_b);
      for (gint axis = 0; axis < gtensor_get_n_dimensions (of_a); axis++)
        g_assert_cmpstr (gtensor_get_dimension_name (of_a, axis), ==,
                         gtensor_get_dimension_name (of_b, axis));
    }
}

static void
check_round_trip (GTensorBundle *bundle, GTensorFormat format)
{
  g_autoptr (GTensorFileOptions) options = gtensor_file_options_new ();
  g_autoptr (GTensorBundle) loaded = NULL;
  g_autoptr (GBytes) saved = NULL;

  gtensor_file_options_set_format (options, format);
  if (format == GTENSOR_FORMAT_CSV)
    {
      g_autoptr (GTensor) table = SUCCEEDS (gtensor_bundle_lookup (bundle, "", &error));

      /* Text keeps neither the type, nor the shape of an empty table. */
      if (gtensor_get_size (table) == 0)
        return;
      gtensor_file_options_set_cell_type (options, gtensor_get_value_data_type (table));
    }
  saved = SUCCEEDS (gtensor_bundle_save_bytes (bundle, options, NULL, &error));
  gtensor_file_options_set_format (options, GTENSOR_FORMAT_AUTO);
  loaded = SUCCEEDS (gtensor_bundle_load_bytes (saved, options, NULL, &error));
  assert_same_tensors (bundle, loaded, format == GTENSOR_FORMAT_CSV);
}

gboolean
fuzz_file (GBytes *input, GTensorFileOptions *options)
{
  g_autoptr (GTensorBundle) read = read_each (input, options);
  g_autoptr (GTensorBundle) piped = load_from_pipe (input, options);

  /* A pipe may still succeed, since it leaves what follows a tensor for the next load. */
  if (read == NULL)
    return FALSE;
  /* Of several .npy arrays in a row, a pipe gives only the first, and a save takes only one. */
  if (gtensor_file_options_get_format (options) == GTENSOR_FORMAT_NPY)
    {
      g_auto (GStrv) names = gtensor_bundle_get_names (read);

      if (g_strv_length (names) > 1)
        return TRUE;
    }
  g_assert_nonnull (piped);
  assert_same_tensors (read, piped, FALSE);
  check_round_trip (read, gtensor_file_options_get_format (options));
  return TRUE;
}

gboolean
fuzz_format (GBytes *input, GTensorFormat format)
{
  g_autoptr (GTensorFileOptions) options = gtensor_file_options_new ();

  gtensor_file_options_set_format (options, format);
  return fuzz_file (input, options);
}

gboolean
fuzz_npy (GBytes *input)
{
  return fuzz_format (input, GTENSOR_FORMAT_NPY);
}

gboolean
fuzz_npz (GBytes *input)
{
  return fuzz_format (input, GTENSOR_FORMAT_NPZ);
}

gboolean
fuzz_safetensors (GBytes *input)
{
  return fuzz_format (input, GTENSOR_FORMAT_SAFETENSORS);
}

gboolean
fuzz_idx (GBytes *input)
{
  return fuzz_format (input, GTENSOR_FORMAT_IDX);
}
