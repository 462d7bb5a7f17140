/* Formatting the elements of a printed tensor, so that all have one width and their points line up. */

#include "ops/data/print-column.h"

#include "core/decimal.h"

#include <string.h>

#define MAX_DECIMALS 8

static gdouble
get_part (const GTensorScalar *value, gint part)
{
  return part == 0 ? gtensor_scalar_get_double (value) : gtensor_scalar_get_imag (value);
}

static const gchar *
get_sign (const GtFloatColumn *format, gdouble value)
{
  return signbit (value) && !isnan (value) ? "-" : format->shows_plus ? "+" : "";
}

/* The power of ten of the digit just before the point. */
static gint
get_unit (const GtFloatColumn *format, const GtDecimal *decimal)
{
  return format->is_scientific ? decimal->exponent : 0;
}

static gint
count_decimals (const GtFloatColumn *format, const GtDecimal *decimal)
{
  return MAX (decimal->n_digits - 1 - decimal->exponent + get_unit (format, decimal), 0);
}

static GtDecimal
get_digits (const GtFloatColumn *format, gdouble value)
{
  GtDecimal decimal = gt_decimal_shortest (value, format->type);
  gint excess = count_decimals (format, &decimal) - MAX_DECIMALS;

  return excess > 0 ? gt_decimal_rounded (value, decimal.n_digits - excess) : decimal;
}

static gint
count_after_point (const GtFloatColumn *format)
{
  return format->n_after + (format->is_scientific ? format->n_exponent + 2 : 0);
}

/* Chooses plain or scientific notation by NumPy's thresholds, and the digits on each side of the point,
 * for the real (0) or imaginary (1) @part of @values. Gives the width. */
static gint
choose_format (GtFloatColumn *format, const GTensorScalar *values, gsize n_values, gint part)
{
  gdouble least = INFINITY;
  gdouble most = 0;
  gint special_width = 0;

  for (gsize i = 0; i < n_values; i++)
    {
      gdouble value = get_part (&values[i], part);

      if (!isfinite (value))
        special_width = MAX (special_width, 3 + (gint) strlen (get_sign (format, value)));
      else if (value != 0)
        {
          least = MIN (least, fabs (value));
          most = MAX (most, fabs (value));
        }
    }
  format->is_scientific = most >= 1e8 || least < 1e-4 || most / least > 1e3;

  for (gsize i = 0; i < n_values; i++)
    {
      gdouble value = get_part (&values[i], part);
      GtDecimal decimal;

      if (!isfinite (value))
        continue;
      decimal = get_digits (format, value);
      format->n_before =
          MAX (format->n_before, (gint) strlen (get_sign (format, value)) + 1
                                     + MAX (decimal.exponent - get_unit (format, &decimal), 0));
      format->n_after = MAX (format->n_after, count_decimals (format, &decimal));
      format->n_exponent = MAX (format->n_exponent, ABS (decimal.exponent) >= 100 ? 3 : 2);
    }
  format->n_before = MAX (format->n_before, special_width - 1 - count_after_point (format));
  return format->n_before + 1 + count_after_point (format);
}

static void
append_float (const GtFloatColumn *format, GString *text, gdouble value, const gchar *suffix)
{
  const gchar *sign = get_sign (format, value);
  GtDecimal decimal;
  gint n_decimals;
  gint first;
  gint unit;

  if (!isfinite (value))
    {
      g_string_append_printf (text, "%*s%s%s", format->n_before + count_after_point (format) - 2,
                              sign, isnan (value) ? "nan" : "inf", suffix);
      return;
    }

  decimal = format->is_scientific ? gt_decimal_rounded (value, format->n_after + 1)
                                  : get_digits (format, value);
  unit = get_unit (format, &decimal);
  first = MAX (decimal.exponent, unit);
  n_decimals = format->is_scientific ? format->n_after : count_decimals (format, &decimal);
  g_string_append_printf (text, "%*s", format->n_before - 1 - (first - unit), sign);
  for (gint power = first; power >= unit - n_decimals; power--)
    {
      g_string_append_c (text, gt_decimal_digit (&decimal, power));
      if (power == unit)
        g_string_append_c (text, '.');
    }
  if (format->is_scientific)
    g_string_append_printf (text, "e%+0*d", format->n_exponent + 1, decimal.exponent);
  g_string_append_printf (text, "%s%*s", suffix, format->n_after - n_decimals, "");
}

void
gt_column_init (GtColumn *self, const GTensorScalar *values, gsize n_values)
{
  GtType type = values[0].type;

  *self = (GtColumn){
    0, { { .type = gt_type_real (type) }, { .type = gt_type_real (type), .shows_plus = TRUE } }
  };
  if (gt_type_is (type, GT_INEXACT))
    self->width = choose_format (&self->parts[0], values, n_values, 0);
  if (gt_type_is (type, GT_COMPLEX))
    self->width += choose_format (&self->parts[1], values, n_values, 1) + 1;

  for (gsize i = 0; i < n_values && !gt_type_is (type, GT_INEXACT); i++)
    {
      g_autofree gchar *word = gtensor_scalar_to_string (&values[i]);

      self->width = MAX (self->width, (gint) strlen (word));
    }
}

void
gt_column_append (const GtColumn *self, GString *text, const GTensorScalar *value)
{
  if (!gt_type_is (value->type, GT_INEXACT))
    {
      g_autofree gchar *word = gtensor_scalar_to_string (value);

      g_string_append_printf (text, "%*s", self->width, word);
      return;
    }
  append_float (&self->parts[0], text, get_part (value, 0), "");
  if (gt_type_is (value->type, GT_COMPLEX))
    append_float (&self->parts[1], text, get_part (value, 1), "j");
}
