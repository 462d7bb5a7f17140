/* Formats shapes, numbers and tensors for a terminal. */

#include "describe.h"

#include "escape.h"

#include <stdio.h>

gchar *
describe_shape (const gint64 *shape, gsize rank, gchar *const *names)
{
  GString *text = g_string_new ("[");

  for (gsize axis = 0; axis < rank; axis++)
    {
      g_string_append (text, axis > 0 ? ", " : "");
      if (names != NULL && names[axis][0] != '\0')
        {
          append_escaped (text, names[axis]);
          g_string_append (text, ": ");
        }
      g_string_append_printf (text, "%" G_GINT64_FORMAT, shape[axis]);
    }
  return g_string_free (g_string_append_c (text, ']'), FALSE);
}

gchar *
describe_axes (GTensor *tensor)
{
  g_auto (GStrv) names = gtensor_get_dimension_names (tensor);
  gsize rank;
  const gint64 *shape = gtensor_get_shape (tensor, &rank);

  return describe_shape (shape, rank, names);
}

gchar *
describe_number (gdouble value)
{
  gchar text[G_ASCII_DTOSTR_BUF_SIZE];

  return g_strdup (g_ascii_formatd (text, sizeof text, "%g", value));
}

gchar *
describe_element (GTensor *tensor, const gint64 *indices)
{
  g_autoptr (GTensorScalar) value =
      gtensor_get_element (tensor, indices, gtensor_get_n_dimensions (tensor), NULL);

  return gtensor_scalar_to_string (value);
}

void
print_tensor (const gchar *name, GTensor *tensor)
{
  g_autofree gchar *label = escape (name);
  g_autofree gchar *axes = describe_axes (tensor);
  g_autofree gchar *values = gtensor_to_string (tensor);

  printf ("%s%s%s %s\n%s\n", label, name[0] != '\0' ? ": " : "",
          gtensor_data_type_get_name (gtensor_get_value_data_type (tensor)), axes, values);
}
