/* Computes the table of powers of ten, on first use. */

#include "core/powers-of-ten.h"

/* Enough to leave 128 bits after the last division. */
#define N_LIMBS 32

/* Limbs run from the most significant. */
static GtWide
leading_bits (const guint32 *limbs)
{
  guint64 words[4];
  gint shift;

  while (*limbs == 0)
    limbs++;
  shift = __builtin_clz (*limbs);
  for (gint i = 0; i < 4; i++)
    words[i] = (((guint64) limbs[i] << 32 | limbs[i + 1]) << shift) >> 32;
  return (GtWide){ words[0] << 32 | words[1], words[2] << 32 | words[3] };
}

/* A power of ten has the bits of that power of five. */
static void
fill (GtWide *powers)
{
  guint32 rising[N_LIMBS] = { [N_LIMBS - 5] = 1 };
  guint32 falling[N_LIMBS] = { 1 };

  for (gint power = 0; power <= GT_GREATEST_POWER; power++)
    {
      guint64 carry = 0;

      powers[power] = leading_bits (rising);
      for (gint i = N_LIMBS - 1; i >= 0; i--, carry >>= 32)
        {
          carry += (guint64) rising[i] * 5;
          rising[i] = (guint32) carry;
        }
    }
  for (gint power = -1; power >= GT_LEAST_POWER; power--)
    {
      guint64 rest = 0;

      for (gint i = 0; i < N_LIMBS; i++, rest %= 5)
        {
          rest = rest << 32 | falling[i];
          falling[i] = (guint32) (rest / 5);
        }
      powers[power] = leading_bits (falling);
    }
}

const GtWide *
gt_powers_of_ten (void)
{
  static GtWide table[GT_GREATEST_POWER - GT_LEAST_POWER + 1];
  static gsize is_filled;

  if (g_once_init_enter (&is_filled))
    {
      fill (table - GT_LEAST_POWER);
      g_once_init_leave (&is_filled, TRUE);
    }
  return table - GT_LEAST_POWER;
}
