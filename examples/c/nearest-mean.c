// Classifies Fashion-MNIST by the nearest class mean.
// The data set is by Han Xiao, Kashif Rasul and Roland Vollgraf (Zalando Research, MIT licence).
// Usage: nearest-mean-c [FOLDER]

#include <stdlib.h>
#include <tensor-glib/tensor-glib.h>

enum
{
  N_CLASSES = 10,
  N_PIXELS = 28 * 28,
};

static GError *error;

static GTensor *
checked (GTensor *result)
{
  if (error != NULL)
    {
      g_printerr ("%s\n", error->message);
      exit (EXIT_FAILURE);
    }
  return result;
}

/* Reads images, as rows, or labels. */
static GTensor *
read_idx (const gchar *folder, const gchar *name, gboolean images)
{
  g_autofree gchar *path = g_build_filename (folder, name, NULL);
  g_autoptr (GTensor) loaded = checked (gtensor_load (path, NULL, NULL, &error));

  return checked (gtensor_reshape (loaded, (gint64[]){ -1, N_PIXELS }, images ? 2 : 1, &error));
}

/* Gives a column for each class. */
static GTensor *
class_means (GTensor *images, GTensor *labels)
{
  g_autoptr (GTensor) members = checked (gtensor_one_hot (labels, N_CLASSES, GTENSOR_F64, &error));
  g_autoptr (GTensor) pixels = checked (gtensor_transpose (images, &error));
  g_autoptr (GTensor) totals = checked (gtensor_matmul (pixels, members, &error));
  g_autoptr (GTensor) counts = checked (gtensor_bincount (labels, NULL, N_CLASSES, &error));

  return checked (gtensor_divide (totals, counts, &error));
}

/* The nearest mean m to an image x has the least m.m - 2 x.m, since x.x is the same for all. */
static GTensor *
nearest (GTensor *images, GTensor *means)
{
  g_autoptr (GTensor) lengths = checked (gtensor_vecdot (means, means, -2, &error));
  g_autoptr (GTensor) products = checked (gtensor_matmul (images, means, &error));
  g_autoptr (GTensor) factor = gtensor_literal_double (-2);
  g_autoptr (GTensor) distances = checked (gtensor_fma (products, factor, lengths, &error));

  return checked (gtensor_argmin_axes (distances, (gint[]){ 1 }, 1, FALSE, &error));
}

int
main (int argc, char **argv)
{
  const gchar *folder = argc > 1 ? argv[1] : "/usr/share/datasets/fashion-mnist";
  g_autoptr (GTensor) images = read_idx (folder, "train-images-idx3-ubyte.gz", TRUE);
  g_autoptr (GTensor) labels = read_idx (folder, "train-labels-idx1-ubyte.gz", FALSE);
  g_autoptr (GTensor) tests = read_idx (folder, "t10k-images-idx3-ubyte.gz", TRUE);
  g_autoptr (GTensor) answers = read_idx (folder, "t10k-labels-idx1-ubyte.gz", FALSE);

  g_autoptr (GTensor) means = class_means (images, labels);
  g_autoptr (GTensor) guesses = nearest (tests, means);
  g_autoptr (GTensor) hits = checked (gtensor_eq (guesses, answers, &error));
  g_autoptr (GTensor) n_right = checked (gtensor_sum (hits, &error));
  g_autofree gchar *text = gtensor_to_string (n_right);

  g_print ("%s of %" G_GINT64_FORMAT " test images right\n", text, gtensor_get_size (hits));
  return EXIT_SUCCESS;
}
