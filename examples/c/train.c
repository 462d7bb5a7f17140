// Trains a 784-256-10 network to classify Fashion-MNIST. See --help.
// The data set is by Han Xiao, Kashif Rasul and Roland Vollgraf (Zalando Research, MIT licence).

#include <stdlib.h>
#include <tensor-glib/tensor-glib.h>

enum
{
  N_PIXELS = 28 * 28,
  N_HIDDEN = 256,
  N_CLASSES = 10,
  BATCH_SIZE = 128,
  N_PARAMETERS = 4,
};

static const struct
{
  const gchar *name;
  gsize rank;
  gint64 shape[2];
  /* One over the root of the layer's number of inputs. */
  gdouble bound;
} layout[N_PARAMETERS] = {
  { "hidden.weight", 2, { N_HIDDEN, N_PIXELS }, 1.0 / 28 },
  { "hidden.bias", 1, { N_HIDDEN }, 1.0 / 28 },
  { "output.weight", 2, { N_CLASSES, N_HIDDEN }, 1.0 / 16 },
  { "output.bias", 1, { N_CLASSES }, 1.0 / 16 },
};

static gint n_epochs = 10;
static gint seed;
static gchar *checkpoint;
static gchar *device_name;

static const GOptionEntry options[] = {
  { "epochs", 0, 0, G_OPTION_ARG_INT, &n_epochs, "Train until epoch N (10)", "N" },
  { "seed", 0, 0, G_OPTION_ARG_INT, &seed, "Seed the weights and the shuffling (0)", "N" },
  { "checkpoint", 0, 0, G_OPTION_ARG_FILENAME, &checkpoint,
    "Save to FILE.safetensors after each epoch, and resume from it if it exists", "FILE" },
  { "device", 0, 0, G_OPTION_ARG_STRING, &device_name, "Train on NAME, such as opencl:0 (cpu)",
    "NAME" },
  G_OPTION_ENTRY_NULL,
};

static GTensorDevice *device;

/* A scope stands in for the GError of each call below. It owns the tensors that the calls give, and
 * after the first error they do nothing, so only run() has to look for one. */

static GTensor *
read_idx (const gchar *folder, const gchar *name, GError **error)
{
  g_autoptr (GTensorRefScope) scope = gtensor_ref_scope_new (error);
  g_autofree gchar *path = g_strdup_printf ("%s/%s-ubyte.gz", folder, name);
  GTensor *stored = gtensor_load (path, NULL, NULL, scope);

  return gtensor_ref_scope_keep (scope, gtensor_to_device (stored, device, scope));
}

static gdouble
to_double (GTensor *number, GError **error)
{
  g_autoptr (GTensorScalar) scalar = gtensor_to_scalar (number, error);

  return scalar != NULL ? gtensor_scalar_get_double (scalar) : 0;
}

static GTensor *
predict (GTensor **model, GTensor *images, GTensorRefScope *scope)
{
  GTensor *rows = gtensor_reshape (images, (gint64[]){ -1, N_PIXELS }, 2, scope);
  GTensor *pixels = gtensor_divide (rows, gtensor_double (255, scope), scope);
  GTensor *hidden = gtensor_relu (gtensor_linear (pixels, model[0], model[1], scope), scope);

  return gtensor_linear (hidden, model[2], model[3], scope);
}

/* Shows the network each image once, and gives the mean loss of the batches. */
static gdouble
train (GTensor **model,
       GTensorOptimizer *optimizer,
       GTensor *images,
       GTensor *labels,
       gint epoch,
       GError **error)
{
  g_autoptr (GTensorRefScope) scope = gtensor_ref_scope_new (error);
  g_autoptr (GTensorGenerator) shuffler = gtensor_generator_new ((guint64) seed + epoch);
  gint64 n_images = gtensor_get_size (labels);
  GTensor *order =
      gtensor_to_device (gtensor_generator_permutation (shuffler, n_images, scope), device, scope);
  gdouble total = 0;
  gint n_batches = 0;

  for (gint64 start = 0; start < n_images; start += BATCH_SIZE, n_batches++)
    {
      g_autoptr (GTensorRefScope) step = gtensor_ref_scope_new (scope);
      GTensor *picks = gtensor_slice (order, start, start + BATCH_SIZE, step);
      GTensor *logits = predict (model, gtensor_take (images, picks, 0, step), step);
      GTensor *loss = gtensor_cross_entropy (logits, gtensor_take (labels, picks, 0, step), 1,
                                             GTENSOR_LOSS_REDUCTION_MEAN, step);

      gtensor_optimizer_zero_grad (optimizer);
      gtensor_backward (loss, NULL, FALSE, step);
      gtensor_optimizer_step (optimizer, step);
      total += to_double (loss, step);
    }
  return total / n_batches;
}

static gdouble
accuracy (GTensor **model, GTensor *images, GTensor *labels, GError **error)
{
  g_autoptr (GTensorRefScope) scope = gtensor_ref_scope_new (error);
  GTensor *guesses =
      gtensor_argmax_axes (predict (model, images, scope), (gint[]){ 1 }, 1, FALSE, scope);

  return to_double (gtensor_mean (gtensor_eq (guesses, labels, scope), scope), scope);
}

static void
save (GTensor **model, GTensorOptimizer *optimizer, gint epoch, GError **error)
{
  g_autoptr (GTensorBundle) state = gtensor_optimizer_get_state (optimizer, error);
  g_autoptr (GTensor) number = gtensor_literal_int64 (epoch);

  if (state == NULL)
    return;
  for (gint i = 0; i < N_PARAMETERS; i++)
    gtensor_bundle_insert (state, layout[i].name, model[i]);
  gtensor_bundle_insert (state, "epoch", number);
  gtensor_bundle_save (state, checkpoint, NULL, NULL, error);
}

/* Makes the model and its optimiser, or loads them. Gives the number of epochs that are done. */
static gint
start (GTensor **model, GTensorOptimizer **optimizer, GTensorRefScope *scope)
{
  g_autoptr (GTensorGenerator) generator = gtensor_generator_new (seed);
  g_autoptr (GTensorBundle) saved = NULL;

  if (checkpoint != NULL && g_file_test (checkpoint, G_FILE_TEST_EXISTS))
    saved = gtensor_bundle_load (checkpoint, NULL, NULL, scope);
  for (gint i = 0; i < N_PARAMETERS; i++)
    {
      if (saved != NULL)
        model[i] = gtensor_bundle_lookup (saved, layout[i].name, scope);
      else
        model[i] =
            gtensor_generator_uniform (generator, GTENSOR_F32, layout[i].shape, layout[i].rank,
                                       -layout[i].bound, layout[i].bound, scope);
      model[i] = gtensor_to_device (model[i], device, scope);
      gtensor_set_requires_grad (model[i], TRUE, scope);
    }
  *optimizer = gtensor_optimizer_adam (model, N_PARAMETERS, 0.001, 0.9, 0.999, 1e-8, 0, scope);
  if (saved == NULL)
    return 0;

  gtensor_optimizer_set_state (*optimizer, saved, scope);
  return (gint) to_double (gtensor_bundle_lookup (saved, "epoch", scope), scope);
}

static void
run (const gchar *folder, GError **error)
{
  g_autoptr (GTensorRefScope) scope = gtensor_ref_scope_new (error);
  GTensor *images = read_idx (folder, "train-images-idx3", scope);
  GTensor *labels = read_idx (folder, "train-labels-idx1", scope);
  GTensor *test_images = read_idx (folder, "t10k-images-idx3", scope);
  GTensor *test_labels = read_idx (folder, "t10k-labels-idx1", scope);
  g_autoptr (GTensorOptimizer) optimizer = NULL;
  GTensor *model[N_PARAMETERS];
  gint n_done = start (model, &optimizer, scope);

  for (gint epoch = n_done + 1; epoch <= n_epochs && *scope == NULL; epoch++)
    {
      gdouble loss = train (model, optimizer, images, labels, epoch, scope);
      gdouble right = accuracy (model, test_images, test_labels, scope);

      if (*scope == NULL)
        g_print ("epoch %d: loss %.4f, test accuracy %.2f%%\n", epoch, loss, 100 * right);
      if (checkpoint != NULL)
        save (model, optimizer, epoch, scope);
    }
}

int
main (int argc, char **argv)
{
  g_autoptr (GOptionContext) context = g_option_context_new ("[FOLDER with the four .gz files]");
  g_autoptr (GError) error = NULL;

  g_option_context_add_main_entries (context, options, NULL);
  g_option_context_parse (context, &argc, &argv, &error);
  device = gtensor_device_from_name (device_name != NULL ? device_name : "cpu", &error);
  run (argc > 1 ? argv[1] : "/usr/share/datasets/fashion-mnist", &error);

  if (error != NULL)
    g_printerr ("%s\n", error->message);
  g_free (checkpoint);
  g_free (device_name);
  return error == NULL ? EXIT_SUCCESS : EXIT_FAILURE;
}
