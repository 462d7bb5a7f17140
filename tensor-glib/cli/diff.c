/* `gtensor diff`: compares the tensors of two files by name, shape and value. */

#include "blocks.h"
#include "command.h"
#include "describe.h"
#include "escape.h"
#include "input.h"
#include "room.h"

#include <math.h>
#include <stdio.h>

static gdouble relative;
static gdouble absolute;
static gboolean is_strict;
static gboolean is_quiet;

static const GOptionEntry flags[] = {
  { "rtol", 'r', 0, G_OPTION_ARG_DOUBLE, &relative, "Allow this share of each magnitude in B",
    "NUMBER" },
  { "atol", 'a', 0, G_OPTION_ARG_DOUBLE, &absolute, "Allow this much on top", "NUMBER" },
  { "strict", 0, 0, G_OPTION_ARG_NONE, &is_strict,
    "Compare types, dimension names and column names too", NULL },
  { "quiet", 'q', 0, G_OPTION_ARG_NONE, &is_quiet, "Give only the exit status", NULL },
  G_OPTION_ENTRY_NULL,
};

typedef struct
{
  gint64 count;
  long double largest;
  gint64 place_of_largest;
} Differences;

G_GNUC_PRINTF (2, 3)
static Status
report (const gchar *name, const gchar *format, ...)
{
  g_autofree gchar *label = escape (name);
  g_autofree gchar *text = NULL;
  va_list arguments;

  va_start (arguments, format);
  text = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  if (!is_quiet)
    printf ("%s%s%s\n", label, name[0] != '\0' ? ": " : "", text);
  return STATUS_DIFFERENT;
}

static gboolean
is_same (long double a, long double b)
{
  return a == b || (isnan (a) && isnan (b));
}

/* gtensor_isclose() would compare in a common type, and 2^24 + 1 would equal its nearest f32. */
static void
compare_blocks (const Blocks *first, const Blocks *second, Differences *found)
{
  for (gint64 i = 0; i < first->size; i++)
    {
      long double complex a = blocks_get (first, i), b = blocks_get (second, i);
      long double distance;

      if (is_same (creall (a), creall (b)) && is_same (cimagl (a), cimagl (b)))
        continue;
      distance = cimagl (a - b) == 0 ? fabsl (creall (a - b)) : cabsl (a - b);
      if (isfinite (distance)
          && distance <= absolute + relative * fabsl (blocks_get_real (second, i)))
        continue;
      /* The first NaN counts as the largest. */
      if (found->count++ == 0 || (!isnan (found->largest) && !(distance <= found->largest)))
        {
          found->largest = distance;
          found->place_of_largest = first->first + i;
        }
    }
}

static Status
report_values (const gchar *name, GTensor *a, GTensor *b, const Differences *found)
{
  g_autofree gint64 *indices = find_indices (a, found->place_of_largest);
  g_autofree gchar *place = describe_shape (indices, gtensor_get_n_dimensions (a), NULL);
  g_autofree gchar *distance = describe_number ((gdouble) found->largest);
  g_autofree gchar *in_a = describe_element (a, indices);
  g_autofree gchar *in_b = describe_element (b, indices);

  return report (name,
                 "%" G_GINT64_FORMAT " of %" G_GINT64_FORMAT
                 " values differ, most at %s: %s and %s, by %s",
                 found->count, gtensor_get_size (a), place, in_a, in_b, distance);
}

static Status
compare_values (const gchar *name, GTensor *a, GTensor *b, GError **error)
{
  g_auto (Blocks) first = { 0 };
  g_auto (Blocks) second = { 0 };
  Differences found = { 0 };

  if (gtensor_equal (a, b))
    return STATUS_SUCCESS;
  while (blocks_next (&first, a, error) && blocks_next (&second, b, error))
    compare_blocks (&first, &second, &found);
  if (first.size > 0)
    return STATUS_TROUBLE;
  return found.count > 0 ? report_values (name, a, b, &found) : STATUS_SUCCESS;
}

static gboolean
have_same_shape (GTensor *a, GTensor *b)
{
  gsize rank_a, rank_b;
  const gint64 *shape_a = gtensor_get_shape (a, &rank_a), *shape_b = gtensor_get_shape (b, &rank_b);

  return rank_a == rank_b && memcmp (shape_a, shape_b, rank_a * sizeof *shape_a) == 0;
}

static Status
compare_tensors (const gchar *name, GTensor *a, GTensor *b, GError **error)
{
  const gchar *type_a = gtensor_data_type_get_name (gtensor_get_value_data_type (a));
  const gchar *type_b = gtensor_data_type_get_name (gtensor_get_value_data_type (b));
  g_autofree gchar *axes_a = describe_axes (a);
  g_autofree gchar *axes_b = describe_axes (b);
  g_auto (GStrv) names_a = gtensor_get_dimension_names (a);
  g_auto (GStrv) names_b = gtensor_get_dimension_names (b);
  Status status = STATUS_SUCCESS, of_values;

  if (!have_same_shape (a, b))
    return report (name, "the shapes are %s and %s", axes_a, axes_b);
  if (is_strict && !g_str_equal (type_a, type_b))
    status = report (name, "the types are %s and %s", type_a, type_b);
  if (is_strict && !g_strv_equal ((const gchar *const *) names_a, (const gchar *const *) names_b))
    status = report (name, "the axes are %s and %s", axes_a, axes_b);
  of_values = compare_values (name, a, b, error);
  return MAX (status, of_values);
}

static Status
compare_named (Input *a, const gchar *name_a, Input *b, const gchar *name_b, GError **error)
{
  g_autoptr (GTensor) first = input_read (a, name_a, error);
  g_autoptr (GTensor) second = first != NULL ? input_read (b, name_b, error) : NULL;

  return second != NULL ? compare_tensors (name_a, first, second, error) : STATUS_TROUBLE;
}

/* Reports the first column whose names, or units, differ. Takes over both lists. */
static Status
compare_headings (const gchar *noun, gchar **in_a, gchar **in_b, GError **error)
{
  g_auto (GStrv) a = in_a;
  g_auto (GStrv) b = in_b;
  g_autofree gchar *first = NULL;
  g_autofree gchar *second = NULL;
  gsize i = 0;

  if ((a[0] == NULL) != (b[0] == NULL))
    return report ("", "only the %s table has column %s", a[0] != NULL ? "first" : "second", noun);
  while (a[i] != NULL && b[i] != NULL && g_str_equal (a[i], b[i]))
    i++;
  /* Lists of different lengths come with different shapes. */
  if (a[i] == NULL || b[i] == NULL)
    return STATUS_SUCCESS;
  if (!check_room (BYTES_PER_PRINTED_BYTE * (strlen (a[i]) + strlen (b[i])), 0, error))
    return STATUS_TROUBLE;
  first = escape (a[i]);
  second = escape (b[i]);
  return report ("", "the column %s differ, first at [%" G_GSIZE_FORMAT "]: '%s' and '%s'", noun, i,
                 first, second);
}

/* For two files that have one tensor each. Only text has a place for the names of columns. */
static Status
compare_only (Input *a, Input *b, GError **error)
{
  Status status = compare_named (a, a->names[0], b, b->names[0], error), own;

  if (status == STATUS_TROUBLE || !is_strict || !input_is_text (a) || !input_is_text (b))
    return status;
  own = compare_headings ("names", gtensor_reader_get_column_names (a->reader),
                          gtensor_reader_get_column_names (b->reader), error);
  if (own == STATUS_SUCCESS)
    own = compare_headings ("units", gtensor_reader_get_column_units (a->reader),
                            gtensor_reader_get_column_units (b->reader), error);
  return MAX (status, own);
}

static Status
report_missing (Input *holder, const gchar *name)
{
  g_autofree gchar *path = escape (holder->path);

  return report (name, "only in %s", path);
}

static Status
compare_files (Input *a, Input *b, GError **error)
{
  /* A file could be filled with names that collide in a hash table. */
  g_autoptr (GTree) unmatched = g_tree_new ((GCompareFunc) strcmp);
  Status status = STATUS_SUCCESS;

  /* A node of the tree takes about as much as a copy of its name would. */
  if (!check_room (measure_strings (b->names), 0, error))
    return STATUS_TROUBLE;
  for (guint i = 0; i < b->n_names; i++)
    g_tree_insert (unmatched, b->names[i], b->names[i]);
  for (guint i = 0; i < a->n_names && status != STATUS_TROUBLE; i++)
    {
      const gchar *name = a->names[i];
      Status own = g_tree_remove (unmatched, name) ? compare_named (a, name, b, name, error)
                                                   : report_missing (a, name);

      status = MAX (status, own);
    }
  for (guint i = 0; i < b->n_names && status != STATUS_TROUBLE; i++)
    if (g_tree_lookup (unmatched, b->names[i]) != NULL)
      status = report_missing (b, b->names[i]);
  return status;
}

static Status
run (gchar **arguments, GError **error)
{
  g_autoptr (Input) a = NULL;
  g_autoptr (Input) b = NULL;

  if (!(relative >= 0 && absolute >= 0 && isfinite (relative))
      && !fail_usage (error, "a tolerance must be a number, and not negative"))
    return STATUS_USAGE;
  a = input_open (arguments[0], error);
  b = a != NULL ? input_open (arguments[1], error) : NULL;
  if (b == NULL)
    return STATUS_TROUBLE;
  if (a->n_names == 1 && b->n_names == 1)
    return compare_only (a, b, error);
  return compare_files (a, b, error);
}

const Command diff_command = {
  .name = "diff",
  .usage = "A[:NAME] B[:NAME]",
  .summary = "Compare the values in two files",
  .details =
      "Values are the same if |a - b| <= atol + rtol * |b|, or both are NaN. The tolerances\n"
      "start at 0. Tensors are paired by name, unless each side has just one.\n"
      "The exit status is 0 if all are the same, 1 if not, and 2 if there was trouble.",
  .min_arguments = 2,
  .max_arguments = 2,
  .options = flags,
  .reads = TRUE,
  .run = run,
};
