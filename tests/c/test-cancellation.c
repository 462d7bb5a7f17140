/* Cancels each call of the workload at each place where it looks for a cancellation, and some calls
 * that would run for years. */

#include "support.h"
#include "workload/trial.h"
#include "wrapper.h"

#include <time.h>

/* The library asks the interrupt function once 50 ms have passed. Here they always have. */
WRAPPER (gint, clock_gettime, (clockid_t clock, struct timespec *now))
{
  static _Atomic time_t seconds;

  if (clock != CLOCK_MONOTONIC_COARSE)
    return __real_clock_gettime (clock, now);
  *now = (struct timespec){ .tv_sec = ++seconds };
  return 0;
}

/* Says to stop just once, so that a call which overlooks that goes on to a wrong result. */
static gboolean
count_down (gpointer n_left)
{
  return (*(gint *) n_left)-- == 0;
}

/* Gives whether the call looked that often. */
static gboolean
check_stop (const Call *call, const Inputs *inputs, gint n, const GPtrArray *expected)
{
  g_autoptr (Trial) trial = trial_new (call, inputs);
  g_autoptr (GPtrArray) before = trial_observe (trial);
  g_autoptr (GPtrArray) after = NULL;
  g_autoptr (GError) error = NULL;
  gint n_left = n;

  gtensor_set_interrupt_func (count_down, &n_left, NULL);
  trial_run (trial, &error);
  gtensor_set_interrupt_func (NULL, NULL, NULL);
  after = trial_observe (trial);

  if ((n_left < 0) != g_error_matches (error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    FAIL ("%s, stopped at look %d, reports: %s", call->name, n,
          error != NULL ? error->message : "nothing");
  if (!are_identical (after, error != NULL ? before : expected))
    FAIL ("%s %s when stopped at look %d", call->name,
          error != NULL ? "changes something" : "goes wrong", n);
  return n_left < 0;
}

/* Past the first few, the places are sampled. */
static gint
check_stops (const Call *call, const Inputs *inputs, gint n_exhaustive)
{
  g_autoptr (GError) refusal = NULL;
  g_autoptr (GPtrArray) expected = run_call (call, inputs, &refusal);
  gint n_tried = 0;

  for (gint n = 0; expected != NULL && check_stop (call, inputs, n, expected);
       n += 1 + n / n_exhaustive)
    n_tried++;
  return n_tried;
}

static void
test_setting (gconstpointer setting)
{
  g_autoptr (Inputs) inputs = inputs_new (*(const Setting *) setting);
  gint n_tried = 0;

  for (const Call *call = list_calls (); call->name != NULL; call++)
    n_tried += check_stops (call, inputs, inputs->setting.n_rows < 100 ? 100 : 2);
  g_assert_cmpint (n_tried, >, 200);
}

static GTensor *
noise (GTensorDataType *type, const gint64 *shape, gsize rank)
{
  g_autoptr (GTensorGenerator) generator = gtensor_generator_new (1);
  g_autoptr (GTensor) values =
      SUCCEEDS (gtensor_generator_normal (generator, GTENSOR_F32, shape, rank, 0, 1000, &error));

  return SUCCEEDS (gtensor_astype (values, type, &error));
}

static GTensor *operand;

#define LONG_CALL(name, expression)                                                                \
  static gboolean name (Trial *trial, const Inputs *in, GError **error)                            \
  {                                                                                                \
    return (trial->results[0] = (expression)) != NULL;                                             \
  }

LONG_CALL (sort, gtensor_sort (operand, -1, FALSE, error))
LONG_CALL (argsort, gtensor_argsort (operand, -1, TRUE, error))
LONG_CALL (cumulative_sum, gtensor_cumulative_sum (operand, -1, FALSE, error))
LONG_CALL (inv, gtensor_inv (operand, error))
LONG_CALL (matmul, gtensor_matmul (operand, operand, error))
LONG_CALL (softmax,
           gtensor_evaluate ("exp(x) / sum(exp(x), axis=1, keepdims=true)",
                             NAMES ("x"),
                             TENSORS (operand),
                             NULL,
                             error))

/* These stop inside a kernel, or inside a loop that is itself inside one. */
static void
test_long_items (void)
{
  g_autoptr (Inputs) inputs =
      inputs_new ((Setting){ GTENSOR_VALUE_TYPE_FLOAT32, 2, 2, LAYOUT_PACKED, FALSE });
  const struct
  {
    Call call;
    gint64 shape[2];
  } cases[] = {
    { { "sort", sort, .writes = FALSE }, { 1, 600000 } },
    { { "argsort", argsort, .writes = FALSE }, { 1, 600000 } },
    { { "cumulative_sum", cumulative_sum, .writes = FALSE }, { 1, 600000 } },
    { { "inv", inv, .writes = FALSE }, { 270, 270 } },
    { { "matmul", matmul, .writes = FALSE }, { 300, 300 } },
    { { "softmax", softmax, .writes = FALSE }, { 600, 1000 } },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      operand = noise (GTENSOR_F32, cases[i].shape, 2);
      g_assert_cmpint (check_stops (&cases[i].call, inputs, IS_SANITIZED ? 2 : 8), >, 2);
      g_clear_object (&operand);
    }
}

/* A diagonal matrix is scaled by the sizes of its columns, and one with two diagonals by a matching. */
static void
test_scaling (void)
{
  g_autoptr (Inputs) inputs =
      inputs_new ((Setting){ GTENSOR_VALUE_TYPE_FLOAT32, 2, 2, LAYOUT_PACKED, FALSE });
  g_autoptr (GTensor) dense = noise (GTENSOR_F64, (gint64[]){ 270, 270 }, 2);
  g_autoptr (GTensor) upper = SUCCEEDS (gtensor_triu (dense, 0, &error));

  for (gint64 offset = 0; offset < 2; offset++)
    {
      operand = SUCCEEDS (gtensor_tril (upper, offset, &error));
      g_assert_cmpint (
          check_stops (&(Call){ "inv", inv, .writes = FALSE }, inputs, IS_SANITIZED ? 2 : 8), >, 2);
      g_clear_object (&operand);
    }
}

static gpointer
cancel_soon (gpointer cancellable)
{
  g_usleep (20000);
  g_cancellable_cancel (cancellable);
  return NULL;
}

static void
test_current_cancellable (gconstpointer n_threads)
{
  g_autoptr (GTensor) one = SUCCEEDS (gtensor_ones (GTENSOR_F32, SHAPE (1), &error));
  g_autoptr (GTensor) twin = SUCCEEDS (gtensor_ones (GTENSOR_F32, SHAPE (1), &error));
  g_autoptr (GTensor) endless =
      SUCCEEDS (gtensor_broadcast_to (one, SHAPE ((gint64) 1 << 58), &error));
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  g_autoptr (GError) error = NULL;
  GThread *thread = g_thread_new ("cancel", cancel_soon, cancellable);

  gtensor_set_n_threads (GPOINTER_TO_UINT (n_threads));
  g_cancellable_push_current (cancellable);
  g_assert_null (gtensor_sum (endless, &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
  /* A function with no error to give still gives its answer. */
  g_assert_true (gtensor_equal (one, twin));
  g_cancellable_pop_current (cancellable);
  g_thread_join (thread);
  g_assert_cmpfloat (sum_of (one), ==, 1);
  gtensor_set_n_threads (0);
}

static gboolean
multiply_meanwhile (gpointer n_calls)
{
  g_autoptr (GTensor) ones = SUCCEEDS (gtensor_ones (GTENSOR_F32, SHAPE (70, 300), &error));
  g_autoptr (GTensor) turned = SUCCEEDS (gtensor_transpose (ones, &error));
  g_autoptr (GTensor) product = SUCCEEDS (gtensor_matmul (ones, turned, &error));

  g_assert_cmpfloat (sum_of (product), ==, 70 * 70 * 300);
  ++*(gint *) n_calls;
  return FALSE;
}

/* A signal handler in Python may compute, while the call that it interrupts has data in its thread's
 * scratch memory. */
static void
test_calls_inside_interrupt (void)
{
  g_autoptr (GTensor) a = noise (GTENSOR_F32, SHAPE (40, 30000));
  g_autoptr (GTensor) b = SUCCEEDS (gtensor_transpose (a, &error));
  g_autoptr (GTensor) expected = SUCCEEDS (gtensor_matmul (a, b, &error));
  g_autoptr (GTensor) product = NULL;
  gint n_calls = 0;

  gtensor_set_n_threads (1);
  gtensor_set_interrupt_func (multiply_meanwhile, &n_calls, NULL);
  product = SUCCEEDS (gtensor_matmul (a, b, &error));
  gtensor_set_interrupt_func (NULL, NULL, NULL);
  gtensor_set_n_threads (0);
  g_assert_cmpint (n_calls, >, 3);
  g_assert_true (gtensor_equal (product, expected));
}

/* LAPACK is left to finish with its operands, which the sanitizers watch, and exit() waits for it. */
static void
test_abandoned_factorization (void)
{
  g_autoptr (GTensor) matrix = noise (GTENSOR_F64, SHAPE (150, 150));
  g_autoptr (GError) error = NULL;
  g_autoptr (GTensor) expected = gtensor_eigvals (matrix, &error);
  g_autoptr (GTensor) values = NULL;

  if (g_error_matches (error, GTENSOR_ERROR, GTENSOR_ERROR_NOT_SUPPORTED))
    {
      g_test_skip (error->message);
      return;
    }
  for (gint n = 0; values == NULL; n += 1 + n / 8)
    {
      gint n_left = n;

      g_clear_error (&error);
      gtensor_set_interrupt_func (count_down, &n_left, NULL);
      values = gtensor_eigvals (matrix, &error);
      gtensor_set_interrupt_func (NULL, NULL, NULL);
      g_assert_true (g_error_matches (error, G_IO_ERROR, G_IO_ERROR_CANCELLED) == (n_left < 0));
    }
  g_assert_true (gtensor_equal (values, expected));
}

int
main (int argc, char **argv)
{
  static const Setting gradients = { GTENSOR_VALUE_TYPE_FLOAT32, 9, 7, LAYOUT_SCATTERED, TRUE };
  static const Setting integers = { GTENSOR_VALUE_TYPE_INT16, 9, 7, LAYOUT_TRANSPOSED, FALSE };
  static const Setting large = { GTENSOR_VALUE_TYPE_FLOAT32, 4099, 19, LAYOUT_PACKED, FALSE };

  g_test_init (&argc, &argv, NULL);
  g_test_add_data_func ("/cancellation/gradients", &gradients, test_setting);
  g_test_add_data_func ("/cancellation/integers", &integers, test_setting);
  g_test_add_data_func ("/cancellation/large", &large, test_setting);
  g_test_add_func ("/cancellation/long-items", test_long_items);
  g_test_add_func ("/cancellation/scaling", test_scaling);
  g_test_add_data_func ("/cancellation/current/alone", GUINT_TO_POINTER (1),
                        test_current_cancellable);
  g_test_add_data_func ("/cancellation/current/shared", GUINT_TO_POINTER (4),
                        test_current_cancellable);
  g_test_add_func ("/cancellation/calls-inside-interrupt", test_calls_inside_interrupt);
  g_test_add_func ("/cancellation/abandoned-factorization", test_abandoned_factorization);
  return g_test_run ();
}
