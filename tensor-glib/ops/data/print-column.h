#pragma once

/* One format for many values, in which they all line up. */

#include "core/scalar.h"

typedef struct
{
  GtType type;
  gboolean is_scientific;
  gboolean shows_plus;
  /* The characters before and after the point, and the digits of the exponent. */
  gint n_before;
  gint n_after;
  gint n_exponent;
} GtFloatColumn;

typedef struct
{
  gint width;
  /* For the real and the imaginary part. */
  GtFloatColumn parts[2];
} GtColumn;

void gt_column_init (GtColumn *self, const GTensorScalar *values, gsize n_values);
void gt_column_append (const GtColumn *self, GString *text, const GTensorScalar *value);
