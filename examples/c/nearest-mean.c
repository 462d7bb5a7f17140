// Classifies Fashion-MNIST by the nearest class mean.
// The data set is by Han Xiao, Kashif Rasul and Roland Vollgraf (Zalando Research, MIT licence).
// Usage: nearest-mean-c [FOLDER]

#include <gio/gio.h>
#include <stdlib.h>
#include <tensor-glib/tensor-glib.h>

enum
{
  N_CLASSES = 10,
  N_PIXELS = 28 * 28,
  IMAGES_HEADER = 16,
  LABELS_HEADER = 8,
};

static GError *error;

static void
stop_on_error (void)
{
  if (error == NULL)
    return;
  g_printerr ("%s\n", error->message);
  exit (EXIT_FAILURE);
}

static GTensor *
checked (GTensor *result)
{
  stop_on_error ();
  return result;
}

/* Reads a gzipped IDX file of bytes, as rows of the given width. */
static GTensor *
read_idx (const gchar *folder, const gchar *name, gint64 header, gint64 width)
{
  g_autoptr (GFile) file = g_file_new_build_filename (folder, name, NULL);
  g_autoptr (GFileInputStream) packed = g_file_read (file, NULL, &error);
  stop_on_error ();

  g_autoptr (GZlibDecompressor) gzip = g_zlib_decompressor_new (G_ZLIB_COMPRESSOR_FORMAT_GZIP);
  g_autoptr (GInputStream) input =
      g_converter_input_stream_new (G_INPUT_STREAM (packed), G_CONVERTER (gzip));
  g_autoptr (GOutputStream) output = g_memory_output_stream_new_resizable ();
  g_output_stream_splice (output, input, G_OUTPUT_STREAM_SPLICE_CLOSE_TARGET, NULL, &error);
  stop_on_error ();

  g_autoptr (GBytes) bytes =
      g_memory_output_stream_steal_as_bytes (G_MEMORY_OUTPUT_STREAM (output));
  gint64 size = (gint64) g_bytes_get_size (bytes);
  GTensorDataType *ui8 = gtensor_data_type_from_value_type (GTENSOR_VALUE_TYPE_UINT8);
  g_autoptr (GTensor) whole =
      checked (gtensor_new (ui8, bytes, &size, 1, NULL, 0, NULL, 0, &error));
  g_autoptr (GTensor) body = checked (gtensor_slice (whole, header, size, &error));

  return checked (gtensor_reshape (body, (gint64[]){ -1, width }, 2, &error));
}

static GTensor *
class_mean (GTensor *images, GTensor *labels, gint64 label)
{
  g_autoptr (GTensor) wanted = gtensor_literal_int64 (label);
  g_autoptr (GTensor) members = checked (gtensor_eq (labels, wanted, &error));
  g_autoptr (GTensor) masked = checked (gtensor_multiply (images, members, &error));
  g_autoptr (GTensor) total = checked (gtensor_sum_axes (masked, (gint[]){ 0 }, 1, FALSE, &error));
  g_autoptr (GTensor) count = checked (gtensor_sum (members, &error));

  return checked (gtensor_divide (total, count, &error));
}

static GTensor *
squared_distances (GTensor *images, GTensor *mean)
{
  g_autoptr (GTensor) offsets = checked (gtensor_subtract (images, mean, &error));
  g_autoptr (GTensor) squares = checked (gtensor_square (offsets, &error));

  return checked (gtensor_sum_axes (squares, (gint[]){ 1 }, 1, FALSE, &error));
}

int
main (int argc, char **argv)
{
  const gchar *folder = argc > 1 ? argv[1] : "/usr/share/datasets/fashion-mnist";
  g_autoptr (GTensor) train_images =
      read_idx (folder, "train-images-idx3-ubyte.gz", IMAGES_HEADER, N_PIXELS);
  g_autoptr (GTensor) train_labels =
      read_idx (folder, "train-labels-idx1-ubyte.gz", LABELS_HEADER, 1);
  g_autoptr (GTensor) test_images =
      read_idx (folder, "t10k-images-idx3-ubyte.gz", IMAGES_HEADER, N_PIXELS);
  g_autoptr (GTensor) test_labels =
      read_idx (folder, "t10k-labels-idx1-ubyte.gz", LABELS_HEADER, 1);
  gint64 n_images = gtensor_get_size (test_labels);
  GTensorDataType *f64 = gtensor_data_type_from_value_type (GTENSOR_VALUE_TYPE_FLOAT64);
  g_autoptr (GTensor) distances =
      checked (gtensor_empty (f64, (gint64[]){ n_images, N_CLASSES }, 2, &error));

  for (gint64 label = 0; label < N_CLASSES; label++)
    {
      g_autoptr (GTensor) mean = class_mean (train_images, train_labels, label);
      g_autoptr (GTensor) to_mean = squared_distances (test_images, mean);
      g_autoptr (GTensor) column = checked (gtensor_index_axis (distances, 1, label, &error));

      gtensor_assign (column, to_mean, &error);
      stop_on_error ();
    }

  g_autoptr (GTensor) guesses =
      checked (gtensor_argmin_axes (distances, (gint[]){ 1 }, 1, TRUE, &error));
  g_autoptr (GTensor) hits = checked (gtensor_eq (guesses, test_labels, &error));
  g_autoptr (GTensor) n_right = checked (gtensor_sum (hits, &error));
  g_autofree gchar *text = gtensor_to_string (n_right);

  g_print ("%s of %" G_GINT64_FORMAT " test images right\n", text, n_images);
  return EXIT_SUCCESS;
}
