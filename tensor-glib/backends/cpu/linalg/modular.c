/* Elimination modulo a prime, which has no rounding. Every float is an integer times a power of
 * two, and so has a residue. */

#include "backends/cpu/linalg/modular.h"

#include "backends/cpu/linalg/elimination.h"
#include "core/scalar.h"

#include <float.h>

/* It is 3 * 2^30 + 1, so a product of two residues fits 64 bits, and -1 has a square root. */
#define PRIME G_GUINT64_CONSTANT (3221225473)
#define ROOT_OF_MINUS_ONE G_GUINT64_CONSTANT (1013946479)
#define HALF ((PRIME + 1) / 2)

static guint64
residue_of (gdouble value)
{
  gint exponent;
  guint64 residue = (guint64) ldexp (frexp (fabs (value), &exponent), DBL_MANT_DIG) % PRIME;
  guint64 power = exponent >= 0 ? 2 : HALF;

  /* This is 2 ^ DBL_MANT_DIG times too much, as is every element. */
  for (gint bits = ABS (exponent); bits != 0; bits >>= 1, power = power * power % PRIME)
    if (bits & 1)
      residue = residue * power % PRIME;
  return value < 0 ? PRIME - residue : residue;
}

gboolean
gt_is_exactly_singular (GtType type, gconstpointer matrix, gsize n)
{
  guint64 a[GT_SMALL_SIDE][GT_SMALL_SIDE] = { 0 };
  const gchar *element = matrix;

  for (gsize j = 0; j < n; j++)
    for (gsize i = 0; i < n; i++, element += gt_type_size (type))
      {
        GTensorScalar value = gt_scalar_load (type, element);

        a[j][i] = (residue_of (gtensor_scalar_get_double (&value))
                   + residue_of (gtensor_scalar_get_imag (&value)) * ROOT_OF_MINUS_ONE)
                  % PRIME;
      }

  /* Each column clears one row of all the later ones. Scaling them spares a division. */
  for (gsize j = 0; j < n; j++)
    {
      gsize row = 0;

      while (row < n && a[j][row] == 0)
        row++;
      if (row == n)
        return TRUE;
      for (gsize k = j + 1; k < n; k++)
        {
          guint64 factor = PRIME - a[k][row];

          for (gsize i = 0; i < n; i++)
            a[k][i] = (a[k][i] * a[j][row] % PRIME + a[j][i] * factor) % PRIME;
        }
    }
  return FALSE;
}
