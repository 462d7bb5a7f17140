/* The rare and slow cases of reading a decimal number. core/numeral.h has the common ones. */

#include "core/numeral.h"

/* The next digit from *@c, or -1 after the last. */
static gint
next_digit (const GtNumeral *self, const gchar **c)
{
  *c += *c < self->digits_end && !gt_is_digit (**c);
  return *c < self->digits_end ? *(*c)++ - '0' : -1;
}

static const gchar *
first_significant (const GtNumeral *self)
{
  const gchar *c = self->digits;

  while (c < self->digits_end && (*c == '0' || !gt_is_digit (*c)))
    c++;
  return c;
}

/* How many digits the number has before the mark, once its exponent is applied. */
static gint64
count_whole_digits (const GtNumeral *self)
{
  gint64 n_digits = self->exponent;

  for (guint64 rest = self->significand; rest != 0; rest /= 10)
    n_digits++;
  return n_digits;
}

void
gt_numeral_truncate (GtNumeral *self)
{
  const gchar *c = first_significant (self);
  gint64 n_digits = 0;

  /* With only zeros before the digits that fit, nothing has wrapped. */
  if (self->digits_end - c <= GT_NUMERAL_DIGITS)
    return;
  self->significand = 0;
  for (gint digit; (digit = next_digit (self, &c)) >= 0;)
    if (n_digits++ < GT_NUMERAL_DIGITS)
      self->significand = self->significand * 10 + digit;
    else
      {
        self->exponent++;
        self->is_truncated |= digit != 0;
      }
}

/* The sign of the magnitude less @multiple times two to the @power_of_two, found by writing that
 * out in full. It is within the range of f64, so has at most 768 digits. */
gint
gt_numeral_compare (const GtNumeral *self, guint64 multiple, gint power_of_two)
{
  const gchar *c = first_significant (self);
  guint8 reversed[800];
  gint n_digits = 0;
  gint64 excess;

  for (; multiple != 0; multiple /= 10)
    reversed[n_digits++] = multiple % 10;
  /* Halving is multiplying by five and moving the mark. */
  for (gint n_left = ABS (power_of_two); n_left > 0;)
    {
      guint64 factor = 1, carry = 0;

      for (; n_left > 0 && factor < G_MAXUINT64 / 64; n_left--)
        factor *= power_of_two < 0 ? 5 : 2;
      for (gint i = 0; i < n_digits; i++, carry /= 10)
        {
          carry += reversed[i] * factor;
          reversed[i] = carry % 10;
        }
      for (; carry != 0; carry /= 10)
        reversed[n_digits++] = carry % 10;
    }

  excess = count_whole_digits (self) - (n_digits + MIN (power_of_two, 0));
  while (excess == 0 && (n_digits > 0 || c < self->digits_end))
    {
      gint digit = next_digit (self, &c);

      excess = MAX (digit, 0) - (n_digits > 0 ? reversed[--n_digits] : 0);
    }
  return (excess > 0) - (excess < 0);
}

GtParsed
gt_numeral_get_magnitude (const GtNumeral *self, guint64 *magnitude)
{
  const gchar *c = first_significant (self);
  gint digit;

  *magnitude = 0;
  if (self->significand == 0)
    return GT_PARSED;
  for (gint64 n_left = count_whole_digits (self); n_left > 0; n_left--)
    {
      digit = next_digit (self, &c);
      if (!g_uint64_checked_mul (magnitude, *magnitude, 10)
          || !g_uint64_checked_add (magnitude, *magnitude, MAX (digit, 0)))
        return GT_OUT_OF_RANGE;
    }
  while ((digit = next_digit (self, &c)) >= 0)
    if (digit != 0)
      return GT_NOT_AN_INTEGER;
  return GT_PARSED;
}

static gboolean
skip_word (const gchar **c, const gchar *end, const gchar *word)
{
  gsize length = strlen (word);

  if ((gsize) (end - *c) < length || g_ascii_strncasecmp (*c, word, length) != 0)
    return FALSE;
  *c += length;
  return TRUE;
}

/* Reads the longest float at @c. Returns its end, or NULL if there is none. */
static const gchar *
scan_float (const gchar *c, const gchar *end, gint mark, GtType type, gpointer element)
{
  GtFloatFormat format = gt_float_format (type);
  guint64 top = ((guint64) 1 << format.exponent_width) - 1;
  GtNumeral numeral;
  const gchar *after = gt_numeral_scan (&numeral, c, end, mark);

  if (after != NULL)
    {
      gt_numeral_store (&numeral, type, gt_powers_of_ten (), element);
      return after;
    }

  /* The sign, the exponent, and the bit that makes a quiet NaN. */
  if (skip_word (&c, end, "-"))
    top = top << 1 | 1;
  else
    skip_word (&c, end, "+");
  if (skip_word (&c, end, "infinity") || skip_word (&c, end, "inf"))
    top = top << 1;
  else if (skip_word (&c, end, "nan"))
    top = top << 1 | 1;
  else
    return NULL;
  gt_store_bits (element, gt_type_size (type), top << (format.precision - 2));
  return c;
}

static const gchar *
scan_complex (const gchar *c, const gchar *end, gint mark, GtType part, gchar *element)
{
  gint64 size = gt_type_size (part);

  c = scan_float (c, end, mark, part, element);
  gt_store_bits (element + size, size, 0);
  if (c == NULL || c == end)
    return c;
  if (*c == '+' || *c == '-')
    c = scan_float (c, end, mark, part, element + size);
  else
    {
      memcpy (element + size, element, size);
      gt_store_bits (element, size, 0);
    }
  return c != NULL && (skip_word (&c, end, "j") || skip_word (&c, end, "i")) ? c : NULL;
}

GtParsed
gt_parse_element (const gchar *text, const gchar *end, gint mark, GtType type, gpointer element)
{
  GtNumeral numeral = { 0 };
  gdouble special;

  if (gt_type_is (type, GT_COMPLEX))
    return scan_complex (text, end, mark, gt_type_real (type), element) == end ? GT_PARSED
                                                                               : GT_NOT_A_NUMBER;
  if (gt_type_is (type, GT_FLOAT))
    return scan_float (text, end, mark, type, element) == end ? GT_PARSED : GT_NOT_A_NUMBER;
  if (gt_numeral_scan (&numeral, text, end, mark) == end)
    return gt_numeral_store (&numeral, type, gt_powers_of_ten (), element);
  return scan_float (text, end, mark, GT_F64, &special) == end ? GT_NOT_AN_INTEGER
                                                               : GT_NOT_A_NUMBER;
}
