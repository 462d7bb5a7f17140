#pragma once

/* Reading decimal numbers: exactly for integers, and rounded once for every floating-point type.
 * The common cases are inline, since a text file's reader spends its time in them. */

#include "core/math/bits.h"
#include "core/powers-of-ten.h"

#include <float.h>
#include <string.h>

/* As many digits as always fit in 64 bits. */
#define GT_NUMERAL_DIGITS 19

/* A decimal mark that no character equals. */
#define GT_NO_MARK 256

/* A finite number as written: @significand times ten to the @exponent, or if @is_truncated, less
 * than one unit of @significand more. @digits to @digits_end are all of them, with any mark. */
typedef struct
{
  guint64 significand;
  gint64 exponent;
  gboolean is_negative;
  gboolean is_truncated;
  const gchar *digits;
  const gchar *digits_end;
} GtNumeral;

typedef enum
{
  GT_PARSED,
  GT_NOT_A_NUMBER,
  GT_NOT_AN_INTEGER,
  GT_OUT_OF_RANGE,
} GtParsed;

/* Reads all of @text as one element: a numeral, or for the types that have them inf, infinity or
 * nan in any case, or a complex number such as 1-2j. A bool is 0 or 1. */
GtParsed
gt_parse_element (const gchar *text, const gchar *end, gint mark, GtType type, gpointer element);

/* The rare cases of the functions below. */
void gt_numeral_truncate (GtNumeral *self);
gint gt_numeral_compare (const GtNumeral *self, guint64 multiple, gint power_of_two);
GtParsed gt_numeral_get_magnitude (const GtNumeral *self, guint64 *magnitude);

GT_INLINE gboolean
gt_is_digit (gchar c)
{
  return (guchar) (c - '0') < 10;
}

/* Appends a run of digits to @value, which may wrap. */
GT_INLINE const gchar *
gt_scan_digits (const gchar *c, const gchar *end, guint64 *value)
{
  for (; c < end && gt_is_digit (*c); c++)
    *value = *value * 10 + (guint64) (*c - '0');
  return c;
}

/* The number that eight digits make, one to a byte from the lowest. */
GT_INLINE guint32
gt_join_digits (guint64 word)
{
  word = (word * 10 + (word >> 8)) & 0x00ff00ff00ff00ff;
  word = (word * 100 + (word >> 16)) & 0x0000ffff0000ffff;
  return (guint32) (word * 10000 + (word >> 32));
}

/* As gt_scan_digits(), but up to eight at a time. */
GT_INLINE const gchar *
gt_scan_many_digits (const gchar *c, const gchar *end, guint64 *value)
{
  static const guint32 scales[] = { 1, 10, 100, 1000, 10000, 100000, 1000000, 10000000 };
  const guint64 each_byte = 0x0101010101010101;

  for (; end - c >= 8; c += 8)
    {
      guint64 word, others;
      gint n_digits;

      memcpy (&word, c, sizeof word);
      word = GUINT64_FROM_LE (word) ^ (each_byte * '0');
      others = (word | (word + each_byte * 6)) & (each_byte * 0xf0);
      if (others != 0)
        {
          n_digits = __builtin_ctzll (others) / 8;
          *value = *value * scales[n_digits] + gt_join_digits (word << 8 << (56 - 8 * n_digits));
          return c + n_digits;
        }
      *value = *value * 100000000 + gt_join_digits (word);
    }
  return gt_scan_digits (c, end, value);
}

GT_INLINE const gchar *
gt_scan_exponent (const gchar *letter, const gchar *end, gint64 *exponent)
{
  const gchar *c = letter + 1;
  gboolean is_negative = c < end && *c == '-';
  gint64 value = 0;

  c += c < end && (*c == '-' || *c == '+');
  if (c == end || !gt_is_digit (*c))
    return letter;
  /* No text has the digits to make up for an exponent past the cap. */
  for (; c < end && gt_is_digit (*c); c++)
    value = MIN (value * 10 + (*c - '0'), G_MAXINT64 / 16);
  *exponent += is_negative ? -value : value;
  return c;
}

/* Reads the longest numeral at @c. Returns its end, or NULL if there is none. */
GT_INLINE const gchar *
gt_numeral_scan (GtNumeral *self, const gchar *c, const gchar *end, gint mark)
{
  guint64 significand = 0;
  gint64 n_digits;

  if (c == end)
    return NULL;
  self->is_negative = *c == '-';
  self->is_truncated = FALSE;
  self->exponent = 0;
  c += (*c == '-') | (*c == '+');
  self->digits = c;
  c = gt_scan_digits (c, end, &significand);
  n_digits = c - self->digits;
  if (c < end && *c == mark)
    {
      const gchar *fraction = c + 1;

      c = gt_scan_many_digits (fraction, end, &significand);
      self->exponent = fraction - c;
      n_digits += c - fraction;
    }
  if (n_digits == 0)
    return NULL;
  self->significand = significand;
  self->digits_end = c;
  if (c < end && (*c | 0x20) == 'e')
    c = gt_scan_exponent (c, end, &self->exponent);
  if (G_UNLIKELY (n_digits > GT_NUMERAL_DIGITS))
    gt_numeral_truncate (self);
  return c;
}

/* How the bits of a floating-point type are laid out. */
typedef struct
{
  /* Counts the implicit bit. */
  gint precision;
  gint exponent_width;
} GtFloatFormat;

GT_INLINE GtFloatFormat
gt_float_format (GtType type)
{
  gint precision = type == GT_F64 ? 53 : type == GT_F32 ? 24 : type == GT_F16 ? 11 : 8;

  return (GtFloatFormat){ precision, (gint) gt_type_size (type) * 8 - precision };
}

/* The power of two that the least subnormal number is. */
GT_INLINE gint
gt_float_least_power (GtFloatFormat format)
{
  return 3 - (1 << (format.exponent_width - 1)) - format.precision;
}

/* The bits of the float nearest to the magnitude. As in Eisel and Lemire's method, 128 bits of the
 * power of ten settle it unless the number is all but halfway between two floats. */
GT_INLINE guint64
gt_numeral_round (const GtNumeral *self, GtFloatFormat format, const GtWide *powers)
{
  const guint64 infinity = (((guint64) 1 << format.exponent_width) - 1) << (format.precision - 1);
  const guint64 half = (guint64) 1 << 63;
  const gint least = gt_float_least_power (format);
  gint shift, scale, unit, n_dropped;
  guint64 multiple, fraction;
  GtWide product;

  if (self->significand == 0 || self->exponent < GT_LEAST_POWER)
    return 0;
  if (self->exponent > GT_GREATEST_POWER)
    return infinity;

  /* The number is product.high times two to the scale, and the float a multiple of two to the unit. */
  shift = __builtin_clzll (self->significand);
  product = gt_wide_scale (powers[self->exponent], self->significand << shift);
  scale = gt_power_of_ten_log2 ((gint) self->exponent) + 1 - shift;
  unit = MAX (scale + 63 + (gint) (product.high >> 63) - format.precision, least);
  n_dropped = unit - scale;
  if (G_UNLIKELY (n_dropped >= 64))
    return n_dropped <= 65 && gt_numeral_compare (self, 1, unit - 1) > 0;

  multiple = product.high >> n_dropped;
  fraction = product.high << (64 - n_dropped) | product.low >> n_dropped;
  if (G_UNLIKELY (half - fraction <= (self->is_truncated ? half >> 5 : 2)))
    multiple += gt_numeral_compare (self, 2 * multiple + 1, unit - 1) + (gint) (multiple & 1) > 0;
  else
    multiple += fraction >> 63;
  /* The implicit bit carries into the exponent. */
  return MIN (((guint64) (unit - least) << (format.precision - 1)) + multiple, infinity);
}

/* A shorter way to those bits: where @type holds the digits and the power of ten exactly, dividing
 * is the one rounding. */
GT_INLINE gboolean
gt_numeral_divide (const GtNumeral *self, GtType type, guint64 *bits)
{
  static const gdouble scales[] = { 1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10 };
  guint64 n_decimals = -(guint64) self->exponent;
  gint64 digits = (gint64) self->significand;

  if (FLT_EVAL_METHOD != 0 || !gt_type_is (type, GT_REAL) || n_decimals >= G_N_ELEMENTS (scales)
      || self->significand >> gt_float_format (type).precision != 0)
    return FALSE;
  *bits = type == GT_F64 ? gt_bits_F64 ((gdouble) digits / scales[n_decimals])
                         : gt_bits_F32 ((gfloat) digits / (gfloat) scales[n_decimals]);
  return TRUE;
}

GT_INLINE void
gt_store_bits (gpointer element, gint64 size, guint64 bits)
{
  if (size == 8)
    memcpy (element, &bits, 8);
  else if (size == 4)
    memcpy (element, &(guint32){ (guint32) bits }, 4);
  else if (size == 2)
    memcpy (element, &(guint16){ (guint16) bits }, 2);
  else
    *(guint8 *) element = (guint8) bits;
}

/* For any @type but a complex one. */
GT_INLINE GtParsed
gt_numeral_store (const GtNumeral *self, GtType type, const GtWide *powers, gpointer element)
{
  const gint64 size = gt_type_size (type);
  const guint64 sign = (guint64) 1 << (8 * size - 1);
  guint64 magnitude = self->significand, limit;

  if (gt_type_is (type, GT_FLOAT))
    {
      if (!gt_numeral_divide (self, type, &magnitude))
        magnitude = gt_numeral_round (self, gt_float_format (type), powers);
      gt_store_bits (element, size, magnitude | sign * self->is_negative);
      return GT_PARSED;
    }
  if (self->exponent != 0)
    {
      GtParsed parsed = gt_numeral_get_magnitude (self, &magnitude);

      if (parsed != GT_PARSED)
        return parsed;
    }
  if (gt_type_is (type, GT_SIGNED))
    limit = sign - 1 + self->is_negative;
  else
    limit = self->is_negative ? 0 : type == GT_BOOL ? 1 : 2 * sign - 1;
  gt_store_bits (element, size, self->is_negative ? -magnitude : magnitude);
  return magnitude <= limit ? GT_PARSED : GT_OUT_OF_RANGE;
}
