#pragma once

/* Numbers to and from text. Nothing here depends on the locale. */

#include "core/scalar.h"

/* The magnitude d.ddd times ten to the @exponent, with no trailing zeros in @digits. */
typedef struct
{
  gchar digits[20];
  gint n_digits;
  gint exponent;
} GtDecimal;

/* Both take a finite @value. */
GtDecimal gt_decimal_rounded (gdouble value, gint n_digits);
GtDecimal gt_decimal_shortest (gdouble value, GtType type);

/* The digit worth ten to the @power. */
static inline gchar
gt_decimal_digit (const GtDecimal *self, gint power)
{
  gint i = self->exponent - power;

  return (gchar) (i >= 0 && i < self->n_digits ? self->digits[i] : '0');
}

void gt_append_value (GString *text, const GTensorScalar *scalar);

/* Gives a scalar of the widest type of the kind of @type. */
gboolean gt_parse_value (const gchar *text, GtType type, GTensorScalar *scalar);
