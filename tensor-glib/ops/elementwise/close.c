/* Comparing within a tolerance. */

#include "core/declaration.h"
#include "ops/elementwise/apply.h"
#include "ops/evaluate/formula.h"
#include "ops/reduce/reduce.h"

#include <tensor-glib/gtensor-statistics.h>

/* An infinity is close only to itself: subtracting makes NaN of it, and NaN is never within tolerance.
 * A distance that overflows is rightly too large, unless the tolerance may overflow too. Large elements
 * are then compared at a quarter of their size. */
static const gchar is_close[] =
    "expected = wide(b);"
    "unit = where(abs(real(expected)) + abs(imag(expected)) > 1e30, wide_real(0.25), 1);"
    "part = expected * unit;"
    "scaled = abs_diff(a * unit, part) - (abs(part) * relative + absolute * unit);"
    "plain = abs_diff(a, expected) - (abs(expected) * relative + absolute);"
    "close = a == b or (scaled if may_overflow else plain) <= 0;"
    "close or isnan(a) and isnan(b) if equal_nan else close";

GT_DECLARE (isclose,
            ((tensor, self),
             (tensor, other),
             (number, relative, 1e-5),
             (number, absolute, 1e-8),
             (flag, equal_nan, FALSE)))
{
  GtType wide =
      gt_type_arithmetic (gt_type_average (gt_result_type ((GTensor *[]){ self, other }, 2)));

  return GT_COMPUTE (
      call, is_close, GT_TENSOR ("a", self), GT_TENSOR ("b", other),
      GT_NUMBER ("relative", relative), GT_NUMBER ("absolute", absolute),
      GT_FLAG ("equal_nan", equal_nan), GT_TYPE ("wide", wide),
      GT_TYPE ("wide_real", gt_type_real (wide)),
      GT_FLAG ("may_overflow", gt_type_is (wide, GT_COMPLEX) || relative > 0.5 || absolute > 1e30));
}

/**
 * gtensor_isclose:
 * @self: a #GTensor
 * @other: the expected values
 * @relative: the tolerance as a share of the magnitude of @other; NumPy's default is 1e-5
 * @absolute: the tolerance on top of that; NumPy's default is 1e-8
 * @equal_nan: whether NaN is close to NaN
 * @error: return location for a #GError, or %NULL
 *
 * Tests for each element that `abs (self - other)` is at most `absolute + relative * abs (other)`.
 * An infinity is close only to itself.
 *
 * Returns: (transfer full): a bool tensor, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_isclose (GTensor *self,
                 GTensor *other,
                 gdouble relative,
                 gdouble absolute,
                 gboolean equal_nan,
                 GError **error)
{
  return GT_INVOKE (isclose, self, other, relative, absolute, equal_nan);
}

GT_DECLARE (allclose,
            ((tensor, self),
             (tensor, other),
             (number, relative, 1e-5),
             (number, absolute, 1e-8),
             (flag, equal_nan, FALSE)))
{
  g_autoptr (GTensor) each = invoke_isclose (call, self, other, relative, absolute, equal_nan);

  return gt_reduce (call, GT_REDUCE_ALL, each, GT_EVERY_AXIS, FALSE);
}

/**
 * gtensor_allclose:
 * @self: a #GTensor
 * @other: the expected values
 * @relative: as for gtensor_isclose()
 * @absolute: as for gtensor_isclose()
 * @equal_nan: whether NaN is close to NaN
 * @error: return location for a #GError, or %NULL
 *
 * Tests that gtensor_isclose() holds everywhere.
 *
 * Returns: (transfer full): a 0-d bool tensor, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_allclose (GTensor *self,
                  GTensor *other,
                  gdouble relative,
                  gdouble absolute,
                  gboolean equal_nan,
                  GError **error)
{
  return GT_INVOKE (allclose, self, other, relative, absolute, equal_nan);
}
