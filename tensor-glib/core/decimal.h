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

/* Both take a finite @value, which for the second is one of @type. */
GtDecimal gt_decimal_rounded (gdouble value, gint n_digits);
GtDecimal gt_decimal_shortest (gdouble value, GtType type);

/* The digit worth ten to the @power. */
static inline gchar
gt_decimal_digit (const GtDecimal *self, gint power)
{
  gint i = self->exponent - power;

  return (gchar) (i >= 0 && i < self->n_digits ? self->digits[i] : '0');
}

/* More than any value's text, since writing it may scribble past its end. */
#define GT_VALUE_ROOM 80

/* The shortest text that reads back as @scalar, unterminated. Returns its end. */
gchar *gt_write_value (gchar *buffer, const GTensorScalar *scalar, gchar mark);
void gt_append_value (GString *text, const GTensorScalar *scalar);
