/* Kernel programs as C uses them: ownership, and one program on several threads. */

#include <locale.h>
#include <string.h>
#include <tensor-glib/tensor-glib.h>

#define N_THREADS 4

static GTensorProgram *
build_counter (void)
{
  g_autoptr (GTensorProgramBuilder) builder = gtensor_program_builder_new ();
  g_autoptr (GTensorExpression) atomic =
      gtensor_program_builder_parse_value ("atomic_add(total[0], global_id(0))", NULL);
  g_autoptr (GError) error = NULL;
  GTensorProgram *program;

  g_assert_true (gtensor_program_builder_add_atomic (builder, atomic, NULL));
  g_assert_null (gtensor_program_builder_build (builder, &error));
  g_assert_error (error, GTENSOR_ERROR, GTENSOR_ERROR_SYNTAX);
  g_assert_true (
      gtensor_program_builder_add_buffer (builder, "total", GTENSOR_BUFFER_KIND_READ_WRITE,
                                          gtensor_data_type_from_name ("i64", NULL), 0, NULL));
  program = gtensor_program_builder_build (builder, NULL);
  g_assert_nonnull (program);
  return program;
}

static gpointer
count (gpointer program)
{
  for (gint64 n_groups = 1; n_groups < 40; n_groups++)
    {
      g_autoptr (GTensor) total =
          gtensor_zeros (gtensor_data_type_from_name ("i64", NULL), NULL, 0, NULL);
      g_autoptr (GTensorScalar) scalar = NULL;
      gint64 n = 64 * n_groups;

      g_assert_true (gtensor_program_launch (program, &n_groups, 1, (const gchar *[]){ "total" }, 1,
                                             &total, 1, NULL, NULL));
      scalar = gtensor_to_scalar (total, NULL);
      g_assert_cmpint (gtensor_scalar_get_int64 (scalar), ==, n * (n - 1) / 2);
    }
  return NULL;
}

static void
test_threads (void)
{
  g_autoptr (GTensorProgram) program = build_counter ();
  GThread *threads[N_THREADS];

  for (gint i = 0; i < N_THREADS; i++)
    threads[i] = g_thread_new ("launch", count, program);
  for (gint i = 0; i < N_THREADS; i++)
    g_thread_join (threads[i]);
}

static void
test_text_that_is_not_utf8 (void)
{
  g_auto (GStrv) faults = gtensor_program_validate ("program version 1\nlet \xff = 1");

  g_assert_cmpstrv (faults, ((const gchar *[]){ "line 2, column 5: the text is not UTF-8", NULL }));
}

static void
test_decimal_comma (void)
{
  g_autoptr (GTensorProgram) program = NULL;
  g_autofree gchar *source = NULL;

  if (setlocale (LC_ALL, "de_DE.UTF-8") == NULL)
    {
      g_test_skip ("no locale with a decimal comma");
      return;
    }
  program = gtensor_program_parse ("program version 1\nread_write x: f32[]\nx[0] = 1.5", NULL);
  source = gtensor_program_to_source (program, GTENSOR_DIALECT_CUDA, NULL);
  g_assert_nonnull (strstr (source, " = 1.5f;"));
  g_assert_nonnull (setlocale (LC_ALL, "C"));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/program/threads", test_threads);
  g_test_add_func ("/program/text-that-is-not-utf8", test_text_that_is_not_utf8);
  g_test_add_func ("/program/decimal-comma", test_decimal_comma);
  return g_test_run ();
}
