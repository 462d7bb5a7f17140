#pragma once

/* Products of more than 64 bits. */

#include <glib.h>

typedef struct
{
  guint64 high;
  guint64 low;
} GtWide;

static inline GtWide
gt_wide_product (guint64 a, guint64 b)
{
  return (GtWide){ (guint64) (((unsigned __int128) a * b) >> 64), a * b };
}

/* The upper 128 of the product's 192 bits. */
static inline GtWide
gt_wide_scale (GtWide wide, guint64 factor)
{
  GtWide product = gt_wide_product (wide.high, factor);
  guint64 carry = gt_wide_product (wide.low, factor).high;

  product.low += carry;
  product.high += product.low < carry;
  return product;
}
