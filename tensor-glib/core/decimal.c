#include "core/decimal.h"

#include <string.h>

#define MAX_DIGITS 17

static void
format_scientific (gchar buffer[G_ASCII_DTOSTR_BUF_SIZE], gdouble value, gint n_digits)
{
  gchar format[16];

  g_snprintf (format, sizeof format, "%%.%de", n_digits - 1);
  g_ascii_formatd (buffer, G_ASCII_DTOSTR_BUF_SIZE, format, value);
}

GtDecimal
gt_decimal_rounded (gdouble value, gint n_digits)
{
  gchar buffer[G_ASCII_DTOSTR_BUF_SIZE];
  GtDecimal decimal = { 0 };
  const gchar *c;

  format_scientific (buffer, fabs (value), MIN (n_digits, MAX_DIGITS));
  for (c = buffer; *c != 'e'; c++)
    if (*c != '.')
      decimal.digits[decimal.n_digits++] = *c;
  decimal.exponent = (gint) g_ascii_strtoll (c + 1, NULL, 10);
  while (decimal.n_digits > 1 && decimal.digits[decimal.n_digits - 1] == '0')
    decimal.n_digits--;
  return decimal;
}

GtDecimal
gt_decimal_shortest (gdouble value, GtType type)
{
  gchar buffer[G_ASCII_DTOSTR_BUF_SIZE];
  gint n_digits;

  for (n_digits = 1; n_digits < MAX_DIGITS; n_digits++)
    {
      format_scientific (buffer, value, n_digits);
      if (gt_scalar_cast (&GT_DOUBLE (g_ascii_strtod (buffer, NULL)), type).value.real == value)
        break;
    }
  return gt_decimal_rounded (value, n_digits);
}

static void
append_float (GString *text, gdouble value, GtType type, const gchar *plus)
{
  GtDecimal decimal;

  g_string_append (text, signbit (value) && !isnan (value) ? "-" : plus);
  if (!isfinite (value))
    {
      g_string_append (text, isnan (value) ? "nan" : "inf");
      return;
    }

  decimal = gt_decimal_shortest (value, type);
  if (decimal.exponent < -4 || decimal.exponent >= 16)
    {
      g_string_append_printf (text, "%c%s%.*se%+03d", decimal.digits[0],
                              decimal.n_digits > 1 ? "." : "", decimal.n_digits - 1,
                              decimal.digits + 1, decimal.exponent);
      return;
    }
  for (gint power = MAX (decimal.exponent, 0);
       power >= -1 || power > decimal.exponent - decimal.n_digits; power--)
    {
      g_string_append_c (text, gt_decimal_digit (&decimal, power));
      if (power == 0)
        g_string_append_c (text, '.');
    }
}

void
gt_append_value (GString *text, const GTensorScalar *scalar)
{
  switch (gt_type_widest (scalar->type))
    {
    case GT_BOOL:
      g_string_append (text, scalar->value.boolean ? "true" : "false");
      break;
    case GT_I64:
      g_string_append_printf (text, "%" G_GINT64_FORMAT, scalar->value.int64);
      break;
    case GT_U64:
      g_string_append_printf (text, "%" G_GUINT64_FORMAT, scalar->value.uint64);
      break;
    case GT_F64:
      append_float (text, scalar->value.real, scalar->type, "");
      break;
    default:
      append_float (text, creal (scalar->value.complex128), gt_type_real (scalar->type), "");
      append_float (text, cimag (scalar->value.complex128), gt_type_real (scalar->type), "+");
      g_string_append_c (text, 'j');
    }
}

static gboolean
parse_integer (const gchar *text, GTensorScalar *scalar)
{
  *scalar = text[0] == '-' ? GT_INT64 (0) : GT_UINT64 (0);
  if (text[0] == '-')
    return g_ascii_string_to_signed (text, 10, G_MININT64, 0, &scalar->value.int64, NULL);
  return g_ascii_string_to_unsigned (text + (text[0] == '+'), 10, 0, G_MAXUINT64,
                                     &scalar->value.uint64, NULL);
}

static gboolean
parse_inexact (const gchar *text, gboolean is_complex, GTensorScalar *scalar)
{
  gchar *end;
  gdouble first = g_ascii_strtod (text, &end);

  *scalar = GT_DOUBLE (first);
  if (end == text)
    return FALSE;
  if (*end == '\0' || !is_complex)
    return *end == '\0';
  if (*end == '+' || *end == '-')
    *scalar = GT_COMPLEX128 (first, g_ascii_strtod (end, &end));
  else
    *scalar = GT_COMPLEX128 (0, first);
  return strcmp (end, "j") == 0;
}

gboolean
gt_parse_value (const gchar *text, GtType type, GTensorScalar *scalar)
{
  g_autofree gchar *stripped = g_strstrip (g_strdup (text));

  if (gt_type_is (type, GT_INTEGER))
    return parse_integer (stripped, scalar);
  if (gt_type_is (type, GT_INEXACT))
    return parse_inexact (stripped, gt_type_is (type, GT_COMPLEX), scalar);
  *scalar = GT_BOOLEAN_VALUE (g_ascii_strcasecmp (stripped, "true") == 0);
  return scalar->value.boolean || g_ascii_strcasecmp (stripped, "false") == 0;
}
