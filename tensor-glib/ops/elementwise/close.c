/* Comparing within a tolerance. */

#include "ops/data/literal.h"
#include "ops/elementwise/apply.h"
#include "ops/evaluate/formula.h"
#include "ops/reduce/reduce.h"

#include <tensor-glib/gtensor-statistics.h>

#define EXCESS "excess = abs_diff(a, wide) - (abs(wide) * share + margin)"
#define SCALED_EXCESS                                                                              \
  "unit = where(abs(real(wide)) + abs(imag(wide)) > 1e30, %s(0.25), 1); part = wide * unit;"       \
  "excess = abs_diff(a * unit, part) - (abs(part) * share + margin * unit)"

static GTensor *
isclose (GtCall *call,
         GTensor *self,
         GTensor *other,
         gdouble relative,
         gdouble absolute,
         gboolean equal_nan)
{
  g_autoptr (GTensor) share = gt_literal (GT_DOUBLE (relative));
  g_autoptr (GTensor) margin = gt_literal (GT_DOUBLE (absolute));
  GTensor *both[] = { self, other };
  gchar excess[200] = EXCESS;
  gboolean may_overflow;
  gchar text[300];
  GtType type;

  if (!gt_check_all_usable (call, both, 2))
    return NULL;
  type = gt_type_arithmetic (gt_type_average (gt_result_type (both, 2)));
  /* A distance that overflows is rightly too large, unless the tolerance may overflow too. Then large
   * elements are compared at a quarter of their size. */
  may_overflow = gt_type_is (type, GT_COMPLEX) || relative > 0.5 || absolute > 1e30;
  if (may_overflow)
    g_snprintf (excess, sizeof excess, SCALED_EXCESS, gt_type_name (gt_type_real (type)));
  /* An infinity is close only to itself. Subtracting makes NaN of it, which is never allowed. */
  g_snprintf (text, sizeof text, "wide = %s(b); %s; a == b or excess <= 0%s", gt_type_name (type),
              excess, equal_nan ? " or isnan(a) and isnan(b)" : "");
  return GT_COMPUTE (call, text, { "a", self }, { "b", other }, { "share", share },
                     { "margin", margin });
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
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), NULL);
  g_return_val_if_fail (GTENSOR_IS_TENSOR (other), NULL);

  return isclose (GT_CALL ("isclose", error), self, other, relative, absolute, equal_nan);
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
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), NULL);
  g_return_val_if_fail (GTENSOR_IS_TENSOR (other), NULL);

  GtCall *call = GT_CALL ("allclose", error);
  g_autoptr (GTensor) is_close = isclose (call, self, other, relative, absolute, equal_nan);

  return gt_reduce (call, GT_REDUCE_ALL, is_close, GT_EVERY_AXIS, FALSE);
}
