/* Schoolbook arithmetic on fixed-width integers of 32-bit limbs. */

#include "core/big-integer.h"

#include <string.h>

#define N_LIMBS GT_BIG_N_LIMBS

/* An f64 has 53 bits. Two more decide its rounding, if the last is set whenever any below it was. */
#define ROUNDING_BITS 55

GtBig
gt_big_from_scalar (GTensorScalar scalar)
{
  guint64 bits = scalar.type == GT_BOOL ? scalar.value.boolean : scalar.value.uint64;
  GtBig self;

  memset (&self, gt_type_is (scalar.type, GT_SIGNED) && scalar.value.int64 < 0 ? 0xff : 0,
          sizeof self);
  self.limbs[0] = (guint32) bits;
  self.limbs[1] = (guint32) (bits >> 32);
  return self;
}

guint64
gt_big_low_bits (const GtBig *self)
{
  return (guint64) self->limbs[1] << 32 | self->limbs[0];
}

GTensorScalar
gt_big_to_scalar (const GtBig *self)
{
  guint64 bits = gt_big_low_bits (self);
  const GTensorScalar candidates[] = { GT_INT64 ((gint64) bits), GT_UINT64 (bits) };
  GtBig one = gt_big_from_scalar (GT_INT64 (1));

  for (gsize i = 0; i < G_N_ELEMENTS (candidates); i++)
    {
      GtBig held = gt_big_from_scalar (candidates[i]);

      if (gt_big_compare (&held, self) == 0)
        return candidates[i];
    }
  return GT_DOUBLE (gt_big_ratio (self, &one));
}

gboolean
gt_big_is_negative (const GtBig *self)
{
  return self->limbs[N_LIMBS - 1] >> 31 != 0;
}

gint
gt_big_length (const GtBig *self)
{
  GtBig magnitude = gt_big_abs (self);

  for (gint i = N_LIMBS - 1; i >= 0; i--)
    if (magnitude.limbs[i] != 0)
      return 32 * i + 32 - __builtin_clz (magnitude.limbs[i]);
  return 0;
}

gint
gt_big_compare (const GtBig *a, const GtBig *b)
{
  if (gt_big_is_negative (a) != gt_big_is_negative (b))
    return gt_big_is_negative (a) ? -1 : 1;
  for (gint i = N_LIMBS - 1; i >= 0; i--)
    if (a->limbs[i] != b->limbs[i])
      return a->limbs[i] < b->limbs[i] ? -1 : 1;
  return 0;
}

/* To subtract is to add the inverted bits, and 1. */
static GtBig
add_or_subtract (const GtBig *a, const GtBig *b, gboolean subtracts)
{
  guint64 carry = subtracts;
  GtBig result;

  for (gint i = 0; i < N_LIMBS; i++)
    {
      carry += (guint64) a->limbs[i] + (subtracts ? ~b->limbs[i] : b->limbs[i]);
      result.limbs[i] = (guint32) carry;
      carry >>= 32;
    }
  return result;
}

GtBig
gt_big_add (const GtBig *a, const GtBig *b)
{
  return add_or_subtract (a, b, FALSE);
}

GtBig
gt_big_subtract (const GtBig *a, const GtBig *b)
{
  return add_or_subtract (a, b, TRUE);
}

GtBig
gt_big_negate (const GtBig *self)
{
  return gt_big_subtract (&(GtBig){ 0 }, self);
}

GtBig
gt_big_abs (const GtBig *self)
{
  return gt_big_is_negative (self) ? gt_big_negate (self) : *self;
}

GtBig
gt_big_multiply (const GtBig *a, const GtBig *b)
{
  GtBig result = { 0 };

  for (gint i = 0; i < N_LIMBS; i++)
    {
      guint64 carry = 0;

      for (gint j = 0; i + j < N_LIMBS && a->limbs[i] != 0; j++)
        {
          carry += (guint64) a->limbs[i] * b->limbs[j] + result.limbs[i + j];
          result.limbs[i + j] = (guint32) carry;
          carry >>= 32;
        }
    }
  return result;
}

/* Zeros lie below the limbs, and copies of the sign above them. */
static guint64
limb_at (const GtBig *self, gint index)
{
  if (index >= N_LIMBS)
    return gt_big_is_negative (self) ? G_MAXUINT32 : 0;
  return index >= 0 ? self->limbs[index] : 0;
}

GtBig
gt_big_shift (const GtBig *self, gint count)
{
  gint bits = (gint) ((guint) count % 32);
  gint whole = (count - bits) / 32;
  GtBig result;

  for (gint i = 0; i < N_LIMBS; i++)
    result.limbs[i] = (guint32) ((limb_at (self, i - whole) << 32 | limb_at (self, i - whole - 1))
                                 >> (32 - bits));
  return result;
}

/* Long division, a bit at a time. Leaves the remainder in @rest. */
static GtBig
divide_magnitudes (GtBig *rest, const GtBig *divisor)
{
  GtBig quotient = { 0 };

  for (gint bit = gt_big_length (rest) - gt_big_length (divisor); bit >= 0; bit--)
    {
      GtBig multiple = gt_big_shift (divisor, bit);

      if (gt_big_compare (rest, &multiple) < 0)
        continue;
      *rest = gt_big_subtract (rest, &multiple);
      quotient.limbs[bit / 32] |= 1U << bit % 32;
    }
  return quotient;
}

GtBig
gt_big_divide (const GtBig *a, const GtBig *b, GtBig *remainder)
{
  GtBig rest = gt_big_abs (a);
  GtBig divisor = gt_big_abs (b);
  GtBig quotient = divide_magnitudes (&rest, &divisor);
  GtBig product;

  if (gt_big_is_negative (a) != gt_big_is_negative (b))
    {
      GtBig step = gt_big_from_scalar (GT_INT64 (gt_big_length (&rest) > 0 ? -1 : 0));

      quotient = gt_big_subtract (&step, &quotient);
    }
  product = gt_big_multiply (&quotient, b);
  *remainder = gt_big_subtract (a, &product);
  return quotient;
}

gdouble
gt_big_ratio (const GtBig *a, const GtBig *b)
{
  gint scale = ROUNDING_BITS - (gt_big_length (a) - gt_big_length (b));
  GtBig rest = gt_big_abs (a);
  GtBig divisor = gt_big_abs (b);
  GtBig quotient;
  gdouble magnitude;

  rest = gt_big_shift (&rest, MAX (scale, 0));
  divisor = gt_big_shift (&divisor, MAX (-scale, 0));
  quotient = divide_magnitudes (&rest, &divisor);
  magnitude = ldexp ((gdouble) (gt_big_low_bits (&quotient) | (gt_big_length (&rest) > 0)), -scale);
  return gt_big_is_negative (a) != gt_big_is_negative (b) ? -magnitude : magnitude;
}
