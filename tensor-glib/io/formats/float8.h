#pragma once

/* The 8-bit floats of safetensors. The library has no such types, so they are read as bf16, which
 * holds every value of each exactly. */

#include "io/formats/elements.h"

typedef enum
{
  /* As in IEEE 754: the greatest exponent is for infinities and NaN. */
  GT_FLOAT8_IEEE,
  /* No infinities. NaN has all bits set, besides the sign. */
  GT_FLOAT8_FINITE,
  /* No infinities. NaN takes the place of the negative zero. */
  GT_FLOAT8_UNSIGNED_ZERO,
  /* A power of two, with no sign and no zero. NaN has all bits set. */
  GT_FLOAT8_POWER,
} GtFloat8Kind;

typedef struct
{
  const gchar *name;
  GtFloat8Kind kind;
  gint n_fraction_bits;
  gint exponent_bias;
} GtFloat8;

/* NULL unless @name, as safetensors spells it, is one of them. */
const GtFloat8 *gt_float8_from_name (const gchar *name);

/* Reads a byte for each element of @entry, which is row-major and of bf16. */
GTensor *
gt_read_float8 (GtCall *call, GtSource *source, const GtEntry *entry, const GtFloat8 *type);
