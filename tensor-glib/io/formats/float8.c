/* Widens 8-bit floats to bf16, through a table of all 256 values. */

#include "io/formats/float8.h"

#include "backends/cpu/storage.h"

#include <math.h>

#define BLOCK_SIZE ((gint64) 1 << 20)

static const GtFloat8 types[] = {
  { "F8_E4M3", GT_FLOAT8_FINITE, 3, 7 },
  { "F8_E5M2", GT_FLOAT8_IEEE, 2, 15 },
  { "F8_E4M3FNUZ", GT_FLOAT8_UNSIGNED_ZERO, 3, 8 },
  { "F8_E5M2FNUZ", GT_FLOAT8_UNSIGNED_ZERO, 2, 16 },
  { "F8_E8M0", GT_FLOAT8_POWER, 0, 127 },
};

const GtFloat8 *
gt_float8_from_name (const gchar *name)
{
  for (gsize i = 0; i < G_N_ELEMENTS (types); i++)
    if (strcmp (name, types[i].name) == 0)
      return &types[i];
  return NULL;
}

static gfloat
decode_magnitude (const GtFloat8 *type, gint byte)
{
  gint one = 1 << type->n_fraction_bits, fraction = byte % one, exponent = (byte & 0x7f) / one;

  if ((type->kind == GT_FLOAT8_FINITE && (byte & 0x7f) == 0x7f)
      || (type->kind == GT_FLOAT8_UNSIGNED_ZERO && byte == 0x80))
    return NAN;
  if (type->kind == GT_FLOAT8_IEEE && exponent == 0x7f / one)
    return fraction == 0 ? INFINITY : NAN;
  /* An exponent of 0 marks a subnormal number, which has no leading one. */
  return ldexpf ((gfloat) (exponent > 0 ? one + fraction : fraction),
                 MAX (exponent, 1) - type->exponent_bias - type->n_fraction_bits);
}

/* A bf16 is the upper half of an f32. */
static guint16
to_bf16_bits (const GtFloat8 *type, gint byte)
{
  const guint16 nan = 0x7fc0, least_power = 0x0040;
  gfloat magnitude;
  guint32 bits;

  /* The byte is a bf16's exponent, but 0 stands for 2^-127, which is subnormal there. */
  if (type->kind == GT_FLOAT8_POWER)
    return byte == 0xff ? nan : byte == 0 ? least_power : (guint16) (byte << 7);
  magnitude = decode_magnitude (type, byte);
  memcpy (&bits, &magnitude, sizeof bits);
  return (guint16) ((byte & 0x80) << 8 | bits >> 16);
}

GTensor *
gt_read_float8 (GtCall *call, GtSource *source, const GtEntry *entry, const GtFloat8 *type)
{
  gint64 size = gt_product (entry->shape, entry->rank);
  g_autoptr (GtStorage) storage = gt_cpu_allocate (call, 2 * size, FALSE);
  g_autoptr (GtStorage) block = gt_cpu_allocate (call, MIN (size, BLOCK_SIZE), FALSE);
  guint16 table[256];

  /* In the file's byte order, as gt_adopt_elements() expects. */
  for (gint byte = 0; byte < 256; byte++)
    table[byte] = GUINT16_TO_LE (to_bf16_bits (type, byte));
  for (gint64 done = 0; done < size && !call->failed; done += BLOCK_SIZE)
    {
      gint64 length = MIN (size - done, BLOCK_SIZE);
      const guint8 *bytes = (const guint8 *) block->data;
      guint16 *elements = (guint16 *) storage->data + done;

      if (gt_source_read (call, source, entry->offset + done, block->data, length, "the data"))
        for (gint64 i = 0; i < length; i++)
          elements[i] = table[bytes[i]];
    }
  return call->failed ? NULL : gt_adopt_elements (call, storage, 0, entry);
}
