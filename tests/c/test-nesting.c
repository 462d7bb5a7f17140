/* Walks every public function that takes a GError. list-public-calls.py writes the calls from the headers,
 * and each test here chooses their arguments, by type. */

#include "support.h"

#include <sys/mman.h>

static struct
{
  /* Gives the argument for a pointer to an input. */
  gpointer (*pointer_for) (const gchar *type);
  /* Where further results go, and how many of each kind the call has asked for. */
  GTensor *results[4];
  gsize lengths[4];
  guint n_results, n_lengths;
  guint n_destroy_functions, n_destroyed;
} current;

static gpointer
get_pointer (const gchar *type)
{
  if (g_str_equal (type, "GTensor **"))
    return &current.results[current.n_results++];
  if (g_str_equal (type, "gsize *"))
    return &current.lengths[current.n_lengths++];
  return current.pointer_for (type);
}

static void
count_destruction (gpointer data)
{
  current.n_destroyed++;
}

static GDestroyNotify
get_destroy_function (void)
{
  current.n_destroy_functions++;
  return count_destruction;
}

static void
refuse_to_run (GTensorGradientContext *context, gpointer data)
{
  g_assert_not_reached ();
}

#define POINTER(type) ((type) get_pointer (#type))
/* clang-format off */
#define VALUE(type)                                                                                \
  _Generic ((type) 0, GDestroyNotify: get_destroy_function (), GTensorGradientFunc: refuse_to_run, \
            gpointer: get_pointer (#type), gdouble: 0.5, gint: 0, guint: 0, default: 1)
/* clang-format on */

#define CALL(name, result, arguments)                                                              \
  static gintptr call_##name (GError **error)                                                      \
  {                                                                                                \
    __auto_type given = name arguments;                                                            \
    return (gintptr) given;                                                                        \
  }
#include "public-calls.inc"
#undef CALL

typedef struct
{
  const gchar *name;
  const gchar *result;
  const gchar *arguments;
  gintptr (*call) (GError **error);
} Function;

static const Function functions[] = {
#define CALL(name, result, arguments) { #name, result, #arguments, call_##name },
#include "public-calls.inc"
};

static gpointer forbidden_page;
static guint n_criticals;

/* Further results start as rubbish, as a caller's variables may. */
static gintptr
call_with (const Function *function, gpointer (*pointer_for) (const gchar *type), GError **error)
{
  memset (&current, 0, sizeof current);
  current.pointer_for = pointer_for;
  for (gsize i = 0; i < G_N_ELEMENTS (current.results); i++)
    {
      current.results[i] = forbidden_page;
      current.lengths[i] = 77;
    }
  n_criticals = 0;
  return function->call (error);
}

static gpointer
give_null (const gchar *type)
{
  return NULL;
}

static gpointer
give_forbidden (const gchar *type)
{
  return forbidden_page;
}

static void
check_failure (const Function *function, gintptr given)
{
  if (given != (g_str_equal (function->name, "gtensor_find_axis") ? GTENSOR_NO_AXIS : 0))
    FAIL ("%s didn't give its failure value", function->name);
  for (guint i = 0; i < current.n_results; i++)
    if (current.results[i] != NULL)
      FAIL ("%s left a result unset", function->name);
  for (guint i = 0; i < current.n_lengths; i++)
    if (current.lengths[i] != 0)
      FAIL ("%s left a length unset", function->name);
  if (current.n_destroyed != current.n_destroy_functions)
    FAIL ("%s called its destroy function %u times", function->name, current.n_destroyed);
}

static void
check_passing_through (gpointer (*pointer_for) (const gchar *type))
{
  g_autoptr (GError) first = g_error_new_literal (G_IO_ERROR, G_IO_ERROR_BUSY, "first");

  g_assert_cmpuint (G_N_ELEMENTS (functions), >, 400);
  for (const Function *each = functions; each < functions + G_N_ELEMENTS (functions); each++)
    {
      GError *error = first;
      g_autoptr (GTensorRefScope) scope = gtensor_ref_scope_new (&error);
      GError **locations[] = { &error, scope };

      for (gsize i = 0; i < G_N_ELEMENTS (locations); i++)
        {
          check_failure (each, call_with (each, pointer_for, locations[i]));
          if (n_criticals > 0)
            FAIL ("%s drew a critical", each->name);
          if (error != first || !g_str_equal ((*locations[i])->message, "first"))
            FAIL ("%s changed the error", each->name);
        }
    }
}

static void
test_nulls_pass_through (void)
{
  check_passing_through (give_null);
}

/* Any use of these arguments would crash. A call that reads none can't write to a tensor, step an
 * optimiser, draw from a generator or touch a file. */
static void
test_no_argument_is_read (void)
{
  check_passing_through (give_forbidden);
}

static void
test_null_with_no_error_is_critical (void)
{
  guint n_checked = 0;

  for (const Function *each = functions; each < functions + G_N_ELEMENTS (functions); each++)
    if (g_str_has_prefix (each->arguments, "(POINTER (GTensor")
        && !g_str_has_prefix (each->arguments, "(POINTER (GTensor *const"))
      {
        g_autoptr (GError) error = NULL;

        check_failure (each, call_with (each, give_null, &error));
        if (n_criticals != 1 || error != NULL)
          FAIL ("%s drew %u criticals for NULL", each->name, n_criticals);
        n_checked++;
      }
  g_assert_cmpuint (n_checked, >, 350);
}

static GTensor *matrix;
static GTensorGenerator *generator;

static gpointer
give_plausible (const gchar *type)
{
  static gint64 integers[] = { 2 };
  static gint axes[] = { 0 };
  static gdouble numbers[] = { 1 };
  static const gchar *names[] = { "x" };
  const struct
  {
    const gchar *type;
    gpointer value;
  } known[] = {
    { "GTensor *", matrix },
    { "GTensor *const *", &matrix },
    { "GTensorDataType *", GTENSOR_F64 },
    { "GTensorDevice *", gtensor_device_get_cpu () },
    { "GTensorGenerator *", generator },
    { "const gint64 *", integers },
    { "const gint *", axes },
    { "const gdouble *", numbers },
    { "const gchar *", (gpointer) names[0] },
    { "const gchar *const *", names },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (known); i++)
    if (g_str_equal (type, known[i].type))
      return known[i].value;
  return NULL;
}

static void
count_down (gpointer count, GObject *object)
{
  --*(guint *) count;
}

static void
watch (GTensor *tensor, guint *n_alive)
{
  ++*n_alive;
  g_object_weak_ref (G_OBJECT (tensor), count_down, n_alive);
}

/* Some calls refuse these arguments. tests/project/test_ref_scopes.py reads the sources of all. */
static void
test_a_scope_owns_every_result (void)
{
  guint n_succeeded = 0;

  generator = gtensor_generator_new (0);
  for (const Function *each = functions; each < functions + G_N_ELEMENTS (functions); each++)
    if (g_str_has_prefix (each->result, "GTensor *"))
      {
        GTensorRefScope *scope = gtensor_ref_scope_new (NULL);
        static guint n_alive;
        gpointer given;

        n_alive = 0;
        matrix =
            SUCCEEDS (gtensor_from_doubles (ARRAY (gdouble, 2, 1, 1, 3), SHAPE (2, 2), &error));
        watch (matrix, &n_alive);
        given = (gpointer) call_with (each, give_plausible, scope);
        n_succeeded += given != NULL;
        if (given != NULL && g_str_equal (each->result, "GTensor *"))
          watch (given, &n_alive);
        else
          for (GTensor **item = given; item != NULL && *item != NULL; item++)
            watch (*item, &n_alive);
        for (guint i = 0; given != NULL && i < current.n_results; i++)
          if (current.results[i] != NULL)
            watch (current.results[i], &n_alive);

        gtensor_ref_scope_free (scope);
        g_assert_cmpuint (n_alive, >, 0);
        g_object_unref (matrix);
        if (n_alive != 0)
          FAIL ("%s gave a reference that the scope didn't drop", each->name);
      }
  g_object_unref (generator);
  g_test_message ("%u calls succeeded", n_succeeded);
  g_assert_cmpuint (n_succeeded, >, 200);
}

static void
count_critical (const gchar *domain, GLogLevelFlags level, const gchar *message, gpointer data)
{
  n_criticals++;
}

static gboolean
is_fatal (const gchar *domain, GLogLevelFlags level, const gchar *message, gpointer data)
{
  return g_strcmp0 (domain, "GTensor") != 0;
}

static void
run (gconstpointer test)
{
  g_test_log_set_fatal_handler (is_fatal, NULL);
  (*(const GTestFunc *) test) ();
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_log_set_handler ("GTensor", G_LOG_LEVEL_CRITICAL | G_LOG_FLAG_FATAL, count_critical, NULL);
  forbidden_page = mmap (NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  g_assert_true (forbidden_page != MAP_FAILED);

  g_test_add_data_func ("/nesting/nulls-pass-through", &(GTestFunc){ test_nulls_pass_through },
                        run);
  g_test_add_data_func ("/nesting/no-argument-is-read", &(GTestFunc){ test_no_argument_is_read },
                        run);
  g_test_add_data_func ("/nesting/null-with-no-error",
                        &(GTestFunc){ test_null_with_no_error_is_critical }, run);
  g_test_add_data_func ("/nesting/scope-owns-results",
                        &(GTestFunc){ test_a_scope_owns_every_result }, run);
  return g_test_run ();
}
