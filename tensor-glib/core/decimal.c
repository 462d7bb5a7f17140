/* Prints numbers in decimal, and converts scalars to and from text. */

#include "core/decimal.h"

#include "core/numeral.h"

#define MAX_DIGITS 17

GtDecimal
gt_decimal_rounded (gdouble value, gint n_digits)
{
  gchar buffer[G_ASCII_DTOSTR_BUF_SIZE];
  GtDecimal decimal = { 0 };
  gchar format[16];
  const gchar *c;

  g_snprintf (format, sizeof format, "%%.%de", MIN (n_digits, MAX_DIGITS) - 1);
  g_ascii_formatd (buffer, sizeof buffer, format, fabs (value));
  for (c = buffer; *c != 'e'; c++)
    if (*c != '.')
      decimal.digits[decimal.n_digits++] = *c;
  decimal.exponent = (gint) g_ascii_strtoll (c + 1, NULL, 10);
  while (decimal.n_digits > 1 && decimal.digits[decimal.n_digits - 1] == '0')
    decimal.n_digits--;
  return decimal;
}

/* Writes the digits so that they end at @end, and returns their start. */
static gchar *
write_digits_before (gchar *end, guint64 value)
{
  for (; value >= 100; value /= 100)
    {
      guint pair = value % 100;

      *--end = (gchar) ('0' + pair % 10);
      *--end = (gchar) ('0' + pair / 10);
    }
  *--end = (gchar) ('0' + value % 10);
  if (value >= 10)
    *--end = (gchar) ('0' + value / 10);
  return end;
}

static GtDecimal
decimal_of (guint64 multiple, gint power)
{
  GtDecimal decimal;
  gchar buffer[2 * sizeof decimal.digits] = { 0 };
  gchar *end = buffer + sizeof decimal.digits;
  const gchar *start = write_digits_before (end, multiple);

  memcpy (decimal.digits, start, sizeof decimal.digits);
  decimal.n_digits = (gint) (end - start);
  decimal.exponent = power + decimal.n_digits - 1;
  while (decimal.n_digits > 1 && decimal.digits[decimal.n_digits - 1] == '0')
    decimal.n_digits--;
  return decimal;
}

/* Rounded to odd, which keeps its order among even numbers exact. */
static guint64
scale_to_odd (GtWide power, guint64 factor)
{
  GtWide product = gt_wide_scale (power, factor);

  return product.high | (product.low > 1);
}

/* Giulietti's Schubfach method, for the float that is @multiple times two to the @unit. The step is
 * the power of ten at which the numbers that round to it span one to ten steps. So they hold at
 * most one multiple of ten steps, which is then the shortest, and otherwise a step next to it. */
static GtDecimal
find_shortest (guint64 multiple, gint unit, gboolean is_closer_below)
{
  /* The logarithms of 2 and 4/3, in fixed point. */
  gint step = (unit * 1262611 - (is_closer_below ? 524031 : 0)) >> 22;
  gint shift = unit + gt_power_of_ten_log2 (-step) + 1;
  GtWide power = gt_powers_of_ten ()[-step];
  guint64 exact, least, greatest, below, tens;

  /* The method wants it rounded up. Five to the 55th is the last power that fits in 128 bits. */
  power.low += step > 0 || step < -55;

  /* In quarters of a step. A tie rounds to the float only if that is even. */
  exact = scale_to_odd (power, 4 * multiple << shift);
  least = scale_to_odd (power, (4 * multiple - 2 + is_closer_below) << shift) + (multiple & 1);
  greatest = scale_to_odd (power, (4 * multiple + 2) << shift) - (multiple & 1);

  below = exact / 4;
  tens = greatest / 40;
  if (below >= 10 && 40 * tens >= least)
    return decimal_of (tens, step + 1);
  if (4 * below < least || 4 * below + 4 > greatest)
    return decimal_of (below + (4 * below < least), step);
  return decimal_of (below + (exact % 4 + (below & 1) > 2), step);
}

GtDecimal
gt_decimal_shortest (gdouble value, GtType type)
{
  GtFloatFormat format = gt_float_format (type);
  gint least = gt_float_least_power (format), exponent, unit;
  gdouble fraction = frexp (fabs (value), &exponent);
  guint64 multiple;

  if (value == 0)
    return decimal_of (0, 0);
  /* Its seven digits give the next f32 to a reader that goes by way of f64, as most do. */
  if (type == GT_F32 && fabs (value) == 7.0385307e-26f)
    return gt_decimal_rounded (value, 8);
  unit = MAX (exponent - format.precision, least);
  multiple = (guint64) (gint64) (fraction * 0x1p53) >> (53 - exponent + unit);
  return find_shortest (multiple, unit, fraction == 0.5 && unit > least);
}

static gchar *
write_integer (gchar *c, guint64 magnitude)
{
  gchar buffer[40] = { 0 };
  const gchar *start = write_digits_before (buffer + 20, magnitude);

  memcpy (c, start, 20);
  return c + (buffer + 20 - start);
}

static gchar *
write_scientific (gchar *c, const GtDecimal *decimal, gchar mark)
{
  c[0] = decimal->digits[0];
  c[1] = mark;
  memcpy (c + 2, decimal->digits + 1, MAX_DIGITS - 1);
  c += decimal->n_digits + (decimal->n_digits > 1);
  *c++ = 'e';
  *c++ = decimal->exponent < 0 ? '-' : '+';
  if (ABS (decimal->exponent) < 10)
    *c++ = '0';
  return write_integer (c, ABS (decimal->exponent));
}

static gchar *
write_float (gchar *c, gdouble value, GtType type, gchar mark, gboolean needs_sign)
{
  gboolean is_negative = signbit (value) && !isnan (value);
  GtDecimal decimal;
  gint n_whole;

  *c = is_negative ? '-' : '+';
  c += is_negative | needs_sign;
  if (!isfinite (value))
    return g_stpcpy (c, isnan (value) ? "nan" : "inf");

  decimal = gt_decimal_shortest (value, type);
  if (decimal.exponent < -4 || decimal.exponent >= 16)
    return write_scientific (c, &decimal, mark);
  for (gint power = MAX (decimal.exponent, 0); power >= 0; power--)
    *c++ = gt_decimal_digit (&decimal, power);
  *c++ = mark;
  for (gint power = -1; power > decimal.exponent; power--)
    *c++ = '0';
  n_whole = MAX (decimal.exponent + 1, 0);
  if (n_whole >= decimal.n_digits)
    return g_stpcpy (c, "0");
  memcpy (c, decimal.digits + n_whole, decimal.n_digits - n_whole);
  return c + decimal.n_digits - n_whole;
}

gchar *
gt_write_value (gchar *buffer, const GTensorScalar *scalar, gchar mark)
{
  GtType part = gt_type_real (scalar->type);

  switch (gt_type_widest (scalar->type))
    {
    case GT_BOOL:
      return g_stpcpy (buffer, scalar->value.boolean ? "true" : "false");
    case GT_I64:
      *buffer = '-';
      return scalar->value.int64 < 0 ? write_integer (buffer + 1, -scalar->value.uint64)
                                     : write_integer (buffer, scalar->value.uint64);
    case GT_U64:
      return write_integer (buffer, scalar->value.uint64);
    case GT_F64:
      return write_float (buffer, scalar->value.real, part, mark, FALSE);
    default:
      buffer = write_float (buffer, creal (scalar->value.complex128), part, mark, FALSE);
      buffer = write_float (buffer, cimag (scalar->value.complex128), part, mark, TRUE);
      return g_stpcpy (buffer, "j");
    }
}

void
gt_append_value (GString *text, const GTensorScalar *scalar)
{
  gchar buffer[GT_VALUE_ROOM];

  g_string_append_len (text, buffer, gt_write_value (buffer, scalar, '.') - buffer);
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

/* Gives an integer as the widest type of its sign, to be checked for range. */
static gboolean
parse_value (const gchar *text, GtType type, GTensorScalar *scalar)
{
  g_autofree gchar *stripped = g_strstrip (g_strdup (text));

  if (gt_type_is (type, GT_INTEGER))
    return parse_integer (stripped, scalar);
  if (gt_type_is (type, GT_INEXACT))
    {
      GtElement element;

      if (gt_parse_element (stripped, strchr (stripped, '\0'), '.', type, &element) != GT_PARSED)
        return FALSE;
      *scalar = gt_scalar_load (type, &element);
      return TRUE;
    }
  *scalar = GT_BOOLEAN_VALUE (g_ascii_strcasecmp (stripped, "true") == 0);
  return scalar->value.boolean || g_ascii_strcasecmp (stripped, "false") == 0;
}

/**
 * gtensor_scalar_to_string:
 * @self: a #GTensorScalar
 *
 * Writes the shortest text that gtensor_scalar_from_string() reads back as the same value,
 * whatever the locale. JavaScript needs it for 64-bit integers, which GJS would round.
 *
 * Returns: (transfer full): the text
 *
 * Since: 1.0
 */
gchar *
gtensor_scalar_to_string (const GTensorScalar *self)
{
  g_return_val_if_fail (self != NULL, NULL);

  GString *text = g_string_new (NULL);

  gt_append_value (text, self);
  return g_string_free (text, FALSE);
}

gboolean
gt_check_scalar_fits (GtCall *call, const GTensorScalar *self, GtType type)
{
  if (gt_scalar_fits (self, type))
    return TRUE;

  g_autofree gchar *text = gtensor_scalar_to_string (self);

  return gt_fail (call, OVERFLOW, "the integer %s is out of range for %s", text,
                  gt_type_name (type));
}

/**
 * gtensor_scalar_from_string:
 * @data_type: the element type
 * @text: what gtensor_scalar_to_string() gives, such as `true`, `-7`, `1.5e-3`, `nan` or
 *   `1.0-2.0j`
 * @error: return location for a #GError, or %NULL
 *
 * Reads a value of the given type, whatever the locale.
 *
 * Returns: (transfer full): the scalar, or %NULL on error
 *
 * Since: 1.0
 */
GTensorScalar *
gtensor_scalar_from_string (GTensorDataType *data_type, const gchar *text, GError **error)
{
  GT_REQUIRE (GTENSOR_IS_DATA_TYPE (data_type), NULL);
  GT_REQUIRE (text != NULL, NULL);

  GtCall *call = GT_CALL ("from_string", error);
  GtType type = gt_type_of (data_type);
  GTensorScalar scalar;

  if (!parse_value (text, type, &scalar))
    return gt_fail_null (call, INVALID_ARGUMENT, "'%s' is not a value of type %s", text,
                         gt_type_name (type));
  if (!gt_check_scalar_fits (call, &scalar, type))
    return NULL;
  scalar = gt_scalar_cast (&scalar, type);
  return gtensor_scalar_copy (&scalar);
}
