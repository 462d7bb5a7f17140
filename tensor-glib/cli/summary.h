#pragma once

/* The statistics of a tensor, for `info --stats` and for the range of a chart. */

#include <tensor-glib/tensor-glib.h>

/* All but the counts describe the finite elements, and a complex one by its magnitude. */
typedef struct
{
  gint64 n_finite;
  gint64 n_nan;
  gint64 n_infinite;
  gdouble min;
  gdouble max;
  /* The positions of those two elements, in row-major order. */
  gint64 place_of_min;
  gint64 place_of_max;
  gdouble mean;
  gdouble std;
} Summary;

gboolean summarize (GTensor *tensor, Summary *summary, GError **error);
