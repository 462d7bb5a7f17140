#pragma once

/* Tensors and numbers as text for a terminal, whatever the locale. */

#include <tensor-glib/tensor-glib.h>

/* Such as "[batch: 2, 3]". @names may be NULL. */
gchar *describe_shape (const gint64 *shape, gsize rank, gchar *const *names);
gchar *describe_axes (GTensor *tensor);

/* A number with up to six significant digits. */
gchar *describe_number (gdouble value);

/* One element, with all of its digits. */
gchar *describe_element (GTensor *tensor, const gint64 *indices);

/* A line with the name, type and shape, and then the values. */
void print_tensor (const gchar *name, GTensor *tensor);
