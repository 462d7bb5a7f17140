/* A kernel that is missed gives right results, only slowly. So these tests watch the back ends' tables,
 * and see which jobs are taken. */

#include "backends/gpu/backend.h"
#include "core/device.h"
#include "registry/registry.h"
#include "support.h"
#include "wrapper.h"

static const GtNamedKernel *last_table;
static const gchar *watched_name = "";
static gint n_taken;
/* The names of the jobs that have been taken. */
static GHashTable *taken_names;

WRAPPER (gboolean,
         gt_run_from_table,
         (GtCall * call, const GtNamedKernel *kernels, const GtJob *job))
{
  gboolean is_taken = __real_gt_run_from_table (call, kernels, job);

  last_table = kernels;
  if (is_taken)
    g_hash_table_add (taken_names, (gpointer) job->name);
  n_taken += is_taken && g_str_equal (job->name, watched_name);
  return is_taken;
}

/* Asserts how many jobs called @name a back end takes while @call runs. */
#define ASSERT_TAKEN(name, count, call)                                                            \
  G_STMT_START                                                                                     \
  {                                                                                                \
    watched_name = name;                                                                           \
    n_taken = 0;                                                                                   \
    g_object_unref (SUCCEEDS (call));                                                              \
    g_assert_cmpint (n_taken, ==, count);                                                          \
  }                                                                                                \
  G_STMT_END

static GTensor *
make_ones (GTensorDataType *type, gsize rank)
{
  return SUCCEEDS (gtensor_ones (type, (const gint64[]){ 6, 6, 6 }, rank, &error));
}

/* Whether core/backend.h or backends/jobs.h describes it, apart from the jobs of layers. */
static gboolean
is_described_job (const gchar *name)
{
  static const gchar *const names[] = {
    "copy",       "map",      "reduce",  "graph",          "ramp",
    "scan",       "gather",   "scatter", "scatter_add",    "offsets",
    "interleave", "triangle", "border",  "locate",         "sort",
    "search",     "matmul",   "random",  "factor",         "program",
    "window",     "resample", "count",   "attention",      "attention_gradient",
    "update",     "cross",    "norm",    "round_by_power", "replace_specials",
    NULL
  };

  return g_strv_contains (names, name);
}

/* Calls every layer, and passes back through it. */
static void
run_layers (GTensorDataType *type, gint axis)
{
  const GTensorLossReduction mean = GTENSOR_LOSS_REDUCTION_MEAN;
  g_autoptr (GTensor) x = make_ones (type, 2);
  g_autoptr (GTensor) target = make_ones (type, 2);
  g_autoptr (GTensor) row = make_ones (type, 1);
  g_autoptr (GTensor) labels = make_ones (GTENSOR_I32, 1);

  g_assert_true (gtensor_set_requires_grad (x, TRUE, NULL));

  GTensor *results[] = {
    gtensor_relu (x, NULL),
    gtensor_gelu (x, NULL),
    gtensor_gelu_tanh (x, NULL),
    gtensor_silu (x, NULL),
    gtensor_softplus (x, 2, NULL),
    gtensor_softmax (x, axis, NULL),
    gtensor_log_softmax (x, axis, NULL),
    gtensor_layer_norm (x, row, row, 1e-5, &axis, 1, NULL),
    gtensor_rms_norm (x, row, 1e-5, &axis, 1, NULL),
    gtensor_batch_norm (x, NULL, NULL, row, row, TRUE, 0.1, 1e-5, NULL),
    gtensor_batch_norm (x, row, row, row, row, FALSE, 0.1, 1e-5, NULL),
    gtensor_cross_entropy (x, labels, axis, mean, NULL),
    gtensor_cross_entropy (x, target, axis, mean, NULL),
    gtensor_binary_cross_entropy (x, target, mean, NULL),
    gtensor_binary_cross_entropy_with_logits (x, target, mean, NULL),
    gtensor_mse_loss (x, target, mean, NULL),
  };

  for (gsize i = 0; i < G_N_ELEMENTS (results); i++)
    {
      g_autoptr (GTensor) total = SUCCEEDS (gtensor_sum (results[i], &error));

      g_assert_true (gtensor_backward (total, NULL, FALSE, NULL));
      g_object_unref (results[i]);
    }
}

static void
test_update (void)
{
  g_autoptr (GTensor) x = make_ones (GTENSOR_F32, 2);
  g_autoptr (GTensorOptimizer) optimizer = gtensor_optimizer_sgd (&x, 1, 0.1, 0.9, 0, FALSE, NULL);
  g_autoptr (GTensor) total = NULL;

  g_assert_true (gtensor_set_requires_grad (x, TRUE, NULL));
  total = SUCCEEDS (gtensor_sum (x, &error));
  g_assert_true (gtensor_backward (total, NULL, FALSE, NULL));
  g_hash_table_remove_all (taken_names);
  g_assert_true (gtensor_optimizer_step (optimizer, NULL));
  g_assert_true (g_hash_table_contains (taken_names, "update"));
}

/* All the CPU's other jobs are those of layers, so this finds a misspelt name among them too. */
static void
test_layers (void)
{
  GTensorDataType *types[] = { GTENSOR_F16, GTENSOR_BF16, GTENSOR_F32, GTENSOR_F64 };

  for (gsize i = 0; i < G_N_ELEMENTS (types); i++)
    for (gint axis = 0; axis < 2; axis++)
      {
        g_hash_table_remove_all (taken_names);
        run_layers (types[i], axis);
        for (const GtNamedKernel *row = last_table; row->name != NULL; row++)
          if (!is_described_job (row->name) && !g_hash_table_contains (taken_names, row->name))
            g_test_fail_printf ("the job '%s' wasn't taken", row->name);
      }
}

static void
test_layer_norm (void)
{
  g_autoptr (GTensor) x = make_ones (GTENSOR_F32, 3);
  g_autoptr (GTensor) row = make_ones (GTENSOR_F32, 1);
  g_autoptr (GTensor) plane = make_ones (GTENSOR_F32, 2);

  for (gint has = 0; has < 4; has++)
    ASSERT_TAKEN (
        "layer_norm", 1,
        gtensor_layer_norm (x, has & 1 ? row : NULL, has & 2 ? row : NULL, 1e-5, NULL, 0, &error));
  ASSERT_TAKEN ("layer_norm", 1, gtensor_layer_norm (x, plane, NULL, 1e-5, NULL, 0, &error));
  ASSERT_TAKEN ("layer_norm", 0, gtensor_layer_norm (x, plane, row, 1e-5, NULL, 0, &error));
  ASSERT_TAKEN ("layer_norm", 1,
                gtensor_layer_norm (x, NULL, NULL, 1e-5, (const gint[]){ 1 }, 1, &error));
}

static void
test_attention (void)
{
  GTensorDataType *mask_types[] = { GTENSOR_BOOL, GTENSOR_F32, GTENSOR_F16 };
  GTensorDataType *types[] = { GTENSOR_F16, GTENSOR_BF16, GTENSOR_F32, GTENSOR_F64 };
  g_autoptr (GTensorGenerator) generator = gtensor_generator_new (0);
  g_autoptr (GTensor) x = make_ones (GTENSOR_F32, 3);

  ASSERT_TAKEN ("attention", 1,
                gtensor_scaled_dot_product_attention (x, x, x, NULL, FALSE, NULL, 0, NULL, &error));
  ASSERT_TAKEN ("attention", 1,
                gtensor_scaled_dot_product_attention (x, x, x, NULL, TRUE, NULL, 0, NULL, &error));
  for (gsize i = 0; i < G_N_ELEMENTS (mask_types); i++)
    for (gsize rank = 1; rank <= 3; rank++)
      {
        g_autoptr (GTensor) mask = make_ones (mask_types[i], rank);

        for (gboolean is_causal = FALSE; is_causal <= TRUE; is_causal++)
          ASSERT_TAKEN ("attention", 1,
                        gtensor_scaled_dot_product_attention (x, x, x, mask, is_causal, NULL, 0,
                                                              NULL, &error));
      }
  for (gsize i = 0; i < G_N_ELEMENTS (types); i++)
    {
      g_autoptr (GTensor) y = make_ones (types[i], 2);

      ASSERT_TAKEN ("attention", 1,
                    gtensor_scaled_dot_product_attention (y, y, y, NULL, FALSE, NULL, 0.5,
                                                          generator, &error));
    }
}

static void
test_cleaning (void)
{
  g_autoptr (GTensor) x = make_ones (GTENSOR_F16, 2);

  ASSERT_TAKEN ("round_by_power", 1, gtensor_round_decimals (x, 2, &error));
  ASSERT_TAKEN ("replace_specials", 1, gtensor_nan_to_num (x, NULL, NULL, NULL, &error));
}

static gboolean
is_known_job (const gchar *name)
{
  for (const GtDeclaration *const *each = gt_declarations; *each != NULL; each++)
    if (g_str_equal ((*each)->name, name) && (*each)->formula != NULL)
      return TRUE;
  return is_described_job (name);
}

/* A misspelt name would never be offered. */
static void
test_names (gconstpointer data)
{
  const GtBackend *backend = data;

  last_table = NULL;
  g_assert_false (backend->run (GT_CALL ("test", NULL), &(GtJob){ .name = "no such job" }));
  g_assert_nonnull (last_table);
  for (const GtNamedKernel *row = last_table; row->name != NULL; row++)
    if (!is_known_job (row->name))
      g_test_fail_printf ("nothing offers a job called '%s'", row->name);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  taken_names = g_hash_table_new (g_str_hash, g_str_equal);
  g_test_add_func ("/kernel-offers/layers", test_layers);
  g_test_add_func ("/kernel-offers/update", test_update);
  g_test_add_func ("/kernel-offers/layer-norm", test_layer_norm);
  g_test_add_func ("/kernel-offers/attention", test_attention);
  g_test_add_func ("/kernel-offers/cleaning", test_cleaning);
  g_test_add_data_func ("/kernel-offers/names/gpu", &gt_gpu_backend, test_names);
  return g_test_run ();
}
