#pragma once

/* Exact integers, for arithmetic among plain numbers such as the `10**23` of a formula. They have a
 * fixed width and are passed by value, so nothing here allocates. */

#include "core/scalar.h"

/* An operand has at most this many bits, besides its sign. That is twice the range of an f64. */
#define GT_BIG_MAX_BITS 2048

/* The spare limbs hold a result that is just past the limit, so that the caller can see that it is. */
#define GT_BIG_N_LIMBS (GT_BIG_MAX_BITS / 32 + 4)

/* In two's complement, with the lowest limb first. */
typedef struct
{
  guint32 limbs[GT_BIG_N_LIMBS];
} GtBig;

/* @scalar is an integer or a bool. */
GtBig gt_big_from_scalar (GTensorScalar scalar);

/* An i64 or else a ui64 if one holds the value, and otherwise the nearest f64. */
GTensorScalar gt_big_to_scalar (const GtBig *self);
guint64 gt_big_low_bits (const GtBig *self);

gboolean gt_big_is_negative (const GtBig *self);
/* The number of bits in the absolute value, so 0 for zero. */
gint gt_big_length (const GtBig *self);
/* -1, 0 or 1 as @a is less than, equal to or greater than @b. */
gint gt_big_compare (const GtBig *a, const GtBig *b);

GtBig gt_big_negate (const GtBig *self);
GtBig gt_big_abs (const GtBig *self);
GtBig gt_big_add (const GtBig *a, const GtBig *b);
GtBig gt_big_subtract (const GtBig *a, const GtBig *b);
/* The lengths of the operands must add up to less than the width. */
GtBig gt_big_multiply (const GtBig *a, const GtBig *b);
/* To the left, or to the right if @count is negative, which rounds down. */
GtBig gt_big_shift (const GtBig *self, gint count);

/* Rounds down, so the remainder has the sign of @b, which must not be zero. */
GtBig gt_big_divide (const GtBig *a, const GtBig *b, GtBig *remainder);
/* The f64 nearest to @a / @b. @b must not be zero. */
gdouble gt_big_ratio (const GtBig *a, const GtBig *b);
