/* The public conversions between C's floats and the two 16-bit types. */

#include "core/math/cast.h"

#include <tensor-glib/gtensor-half.h>

/**
 * SECTION:gtensor-half
 * @title: Half-precision values
 * @short_description: Single bfloat16 and float16 numbers
 *
 * C has no portable type for these, so a value is its 16 bits. Narrowing rounds once, to nearest
 * with ties to even; subnormals stay, and NaN stays a quiet NaN. For many values at once, use
 * gtensor_astype().
 */

/**
 * gtensor_bfloat16_from_float:
 * @value: the number to narrow
 *
 * Rounds a float to bfloat16.
 *
 * Returns: the bits of the nearest bfloat16
 *
 * Since: 1.0
 */
guint16
gtensor_bfloat16_from_float (gfloat value)
{
  return GT_CAST (BF16, value);
}

/**
 * gtensor_bfloat16_from_double:
 * @value: the number to narrow
 *
 * Rounds a double to bfloat16 in one step, which going through a float would not do.
 *
 * Returns: the bits of the nearest bfloat16
 *
 * Since: 1.0
 */
guint16
gtensor_bfloat16_from_double (gdouble value)
{
  return GT_CAST (BF16, value);
}

/**
 * gtensor_bfloat16_to_float:
 * @bits: the bits of a bfloat16
 *
 * Widens a bfloat16, which is exact.
 *
 * Returns: its value
 *
 * Since: 1.0
 */
gfloat
gtensor_bfloat16_to_float (guint16 bits)
{
  return gt_widen_BF16 (bits);
}

/**
 * gtensor_bfloat16_to_double:
 * @bits: the bits of a bfloat16
 *
 * Widens a bfloat16 to a double, which is exact.
 *
 * Returns: its value
 *
 * Since: 1.0
 */
gdouble
gtensor_bfloat16_to_double (guint16 bits)
{
  return gt_widen_BF16 (bits);
}

/**
 * gtensor_float16_from_float:
 * @value: the number to narrow
 *
 * Rounds a float to float16. Magnitudes of 65,520 and more become infinite.
 *
 * Returns: the bits of the nearest float16
 *
 * Since: 1.0
 */
guint16
gtensor_float16_from_float (gfloat value)
{
  return GT_CAST (F16, value);
}

/**
 * gtensor_float16_from_double:
 * @value: the number to narrow
 *
 * Rounds a double to float16 in one step, which going through a float would not do.
 *
 * Returns: the bits of the nearest float16
 *
 * Since: 1.0
 */
guint16
gtensor_float16_from_double (gdouble value)
{
  return GT_CAST (F16, value);
}

/**
 * gtensor_float16_to_float:
 * @bits: the bits of a float16
 *
 * Widens a float16, which is exact.
 *
 * Returns: its value
 *
 * Since: 1.0
 */
gfloat
gtensor_float16_to_float (guint16 bits)
{
  return gt_widen_F16 (bits);
}

/**
 * gtensor_float16_to_double:
 * @bits: the bits of a float16
 *
 * Widens a float16 to a double, which is exact.
 *
 * Returns: its value
 *
 * Since: 1.0
 */
gdouble
gtensor_float16_to_double (guint16 bits)
{
  return gt_widen_F16 (bits);
}
