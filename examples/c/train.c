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
static GError *error;

/* Ends the program if a call has failed, and otherwise gives its result. */
#define TRY(call)                                                                                  \
  ({                                                                                               \
    __auto_type result = (call);                                                                   \
    exit_on_error ();                                                                              \
    result;                                                                                        \
  })

static void
exit_on_error (void)
{
  if (error == NULL)
    return;
  g_printerr ("%s\n", error->message);
  exit (EXIT_FAILURE);
}

/* Takes over a tensor, and gives it on the device. */
static GTensor *
move (GTensor *tensor)
{
  g_autoptr (GTensor) taken = tensor;

  return TRY (gtensor_to_device (taken, device, &error));
}

static GTensor *
read_idx (const gchar *folder, const gchar *name)
{
  g_autofree gchar *path = g_strdup_printf ("%s/%s-ubyte.gz", folder, name);

  return move (TRY (gtensor_load (path, NULL, NULL, &error)));
}

static gdouble
to_double (GTensor *number)
{
  g_autoptr (GTensorScalar) scalar = TRY (gtensor_to_scalar (number, &error));

  return gtensor_scalar_get_double (scalar);
}

static GTensor *
predict (GTensor **model, GTensor *images)
{
  g_autoptr (GTensor) white = gtensor_literal_double (255);
  g_autoptr (GTensor) rows = TRY (gtensor_reshape (images, (gint64[]){ -1, N_PIXELS }, 2, &error));
  g_autoptr (GTensor) pixels = TRY (gtensor_divide (rows, white, &error));
  g_autoptr (GTensor) sums = TRY (gtensor_linear (pixels, model[0], model[1], &error));
  g_autoptr (GTensor) hidden = TRY (gtensor_relu (sums, &error));

  return TRY (gtensor_linear (hidden, model[2], model[3], &error));
}

/* Shows the network each image once, and gives the mean loss of the batches. */
static gdouble
train (GTensor **model, GTensorOptimizer *optimizer, GTensor *images, GTensor *labels, gint epoch)
{
  g_autoptr (GTensorGenerator) shuffler = gtensor_generator_new ((guint64) seed + epoch);
  gint64 n_images = gtensor_get_size (labels);
  g_autoptr (GTensor) order =
      move (TRY (gtensor_generator_permutation (shuffler, n_images, &error)));
  gdouble total = 0;
  gint n_batches = 0;

  for (gint64 start = 0; start < n_images; start += BATCH_SIZE, n_batches++)
    {
      g_autoptr (GTensor) picks = TRY (gtensor_slice (order, start, start + BATCH_SIZE, &error));
      g_autoptr (GTensor) batch = TRY (gtensor_take (images, picks, 0, &error));
      g_autoptr (GTensor) answers = TRY (gtensor_take (labels, picks, 0, &error));
      g_autoptr (GTensor) logits = predict (model, batch);
      g_autoptr (GTensor) loss =
          TRY (gtensor_cross_entropy (logits, answers, 1, GTENSOR_LOSS_REDUCTION_MEAN, &error));

      gtensor_optimizer_zero_grad (optimizer);
      TRY (gtensor_backward (loss, NULL, FALSE, &error));
      TRY (gtensor_optimizer_step (optimizer, &error));
      total += to_double (loss);
    }
  return total / n_batches;
}

static gdouble
accuracy (GTensor **model, GTensor *images, GTensor *labels)
{
  g_autoptr (GTensor) logits = predict (model, images);
  g_autoptr (GTensor) guesses = TRY (gtensor_argmax_axes (logits, (gint[]){ 1 }, 1, FALSE, &error));
  g_autoptr (GTensor) hits = TRY (gtensor_eq (guesses, labels, &error));
  g_autoptr (GTensor) share = TRY (gtensor_mean (hits, &error));

  return to_double (share);
}

static void
save (GTensor **model, GTensorOptimizer *optimizer, gint epoch)
{
  g_autoptr (GTensorBundle) state = TRY (gtensor_optimizer_get_state (optimizer, &error));
  g_autoptr (GTensor) number = gtensor_literal_int64 (epoch);

  for (gint i = 0; i < N_PARAMETERS; i++)
    gtensor_bundle_insert (state, layout[i].name, model[i]);
  gtensor_bundle_insert (state, "epoch", number);
  TRY (gtensor_bundle_save (state, checkpoint, NULL, NULL, &error));
}

/* Makes the model and its optimiser, or loads them. Gives the number of epochs that are done. */
static gint
start (GTensor **model, GTensorOptimizer **optimizer)
{
  g_autoptr (GTensorGenerator) generator = gtensor_generator_new (seed);
  g_autoptr (GTensorBundle) saved = NULL;
  g_autoptr (GTensor) epoch = NULL;

  if (checkpoint != NULL && g_file_test (checkpoint, G_FILE_TEST_EXISTS))
    saved = TRY (gtensor_bundle_load (checkpoint, NULL, NULL, &error));
  for (gint i = 0; i < N_PARAMETERS; i++)
    {
      if (saved != NULL)
        model[i] = TRY (gtensor_bundle_lookup (saved, layout[i].name, &error));
      else
        model[i] =
            TRY (gtensor_generator_uniform (generator, GTENSOR_F32, layout[i].shape, layout[i].rank,
                                            -layout[i].bound, layout[i].bound, &error));
      model[i] = move (model[i]);
      TRY (gtensor_set_requires_grad (model[i], TRUE, &error));
    }
  *optimizer =
      TRY (gtensor_optimizer_adam (model, N_PARAMETERS, 0.001, 0.9, 0.999, 1e-8, 0, &error));
  if (saved == NULL)
    return 0;

  TRY (gtensor_optimizer_set_state (*optimizer, saved, &error));
  epoch = TRY (gtensor_bundle_lookup (saved, "epoch", &error));
  return (gint) to_double (epoch);
}

int
main (int argc, char **argv)
{
  g_autoptr (GOptionContext) context = g_option_context_new ("[FOLDER with the four .gz files]");

  g_option_context_add_main_entries (context, options, NULL);
  TRY (g_option_context_parse (context, &argc, &argv, &error));
  device = TRY (gtensor_device_from_name (device_name != NULL ? device_name : "cpu", &error));

  const gchar *folder = argc > 1 ? argv[1] : "/usr/share/datasets/fashion-mnist";
  g_autoptr (GTensor) images = read_idx (folder, "train-images-idx3");
  g_autoptr (GTensor) labels = read_idx (folder, "train-labels-idx1");
  g_autoptr (GTensor) test_images = read_idx (folder, "t10k-images-idx3");
  g_autoptr (GTensor) test_labels = read_idx (folder, "t10k-labels-idx1");
  g_autoptr (GTensorOptimizer) optimizer = NULL;
  GTensor *model[N_PARAMETERS];

  for (gint epoch = start (model, &optimizer) + 1; epoch <= n_epochs; epoch++)
    {
      gdouble loss = train (model, optimizer, images, labels, epoch);

      g_print ("epoch %d: loss %.4f, test accuracy %.2f%%\n", epoch, loss,
               100 * accuracy (model, test_images, test_labels));
      if (checkpoint != NULL)
        save (model, optimizer, epoch);
    }

  for (gint i = 0; i < N_PARAMETERS; i++)
    g_object_unref (model[i]);
  g_free (checkpoint);
  g_free (device_name);
  return EXIT_SUCCESS;
}
