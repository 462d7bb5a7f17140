/* Cleaning up values: rounding them to decimal places, and replacing NaN and the infinities. */

#include "backends/jobs.h"
#include "core/powers-of-ten.h"
#include "ops/create/range.h"
#include "ops/data/allocate.h"
#include "ops/data/copy.h"
#include "ops/elementwise/apply.h"
#include "ops/evaluate/eager-gradients.h"
#include "ops/evaluate/formula.h"
#include "ops/reduce/reduce.h"
#include "ops/views/views.h"

#include <tensor-glib/gtensor-arithmetic.h>

/* A view of complex numbers as real ones, with a new first axis for the two parts. */
static GTensor *
view_parts (GtCall *call, GTensor *self)
{
  GtType real;
  GtLayout layout;

  if (!gt_check_usable (call, self) || !gt_check_rank (call, self->array.rank + 1))
    return NULL;
  real = gt_type_real (self->array.type);
  gt_layout_init (&layout, self->array.offset);
  gt_layout_append (&layout, 2, gt_type_size (real), NULL);
  gt_layout_append_others (&layout, self, 0);
  return gt_tensor_new (self->device, self->array.storage, real, &layout);
}

/* The complex numbers that have these @parts, shaped like @model. Arithmetic would turn an infinite
 * part into NaN. */
static GTensor *
join_parts (GtCall *call, GTensor *parts, GTensor *model)
{
  GTensor *result = gt_allocate_like (call, model, model->array.type);
  g_autoptr (GTensor) place = view_parts (call, result);

  if (place != NULL)
    gt_run_copy (call, gt_backend (place), &place->array, &parts->array);
  return gt_finish (call, result);
}

/* Scaling by a power of ten rounds, and may land on a tie that the true product only comes near. So
 * these formulas also find what that rounding `lost`, which settles the tie. From `limit` on, the
 * decimal places are finer than the type's own, and x stays as it is. */
#define SETTLE_TIE                                                                                 \
  "near = round(p); rest = p - near\n"                                                             \
  "whole = where(abs(rest) == 0.5 and rest * lost > 0, near + 2 * rest, near)\n"

/* The greatest powers of ten that f32 and f64 hold exactly. */
#define MAX_EXACT_F32 10
#define MAX_EXACT_F64 22

static GTensor *
round_by_exact_power (GtCall *call, GTensor *self, gint decimals, GtType type)
{
  static const gchar formula[] =
      "p = x * power if has_fraction else x / power\n"
      "lost = fma(x, power, -p) if has_fraction else fma(-p, power, x)\n" SETTLE_TIE
      "where(abs(p) < limit, whole / power if has_fraction else whole * power, x)";
  g_autoptr (GTensor) limit = gt_literal (GT_DOUBLE (type == GT_F64 ? 0x1p53 : 0x1p24));
  g_autoptr (GTensor) power = NULL;
  g_autoptr (GTensor) first = NULL;
  g_autoptr (GTensor) second = NULL;
  GTensor *result = NULL;
  gdouble value = 1;

  for (gint i = 0; i < ABS (decimals); i++)
    value *= 10;
  power = gt_literal (GT_DOUBLE (value));
  /* The kernel takes longer blocks if none of its inputs is wider than it needs. */
  first = gt_as_type (call, power, type);
  second = gt_as_type (call, limit, type);
  if (first == NULL || second == NULL)
    return NULL;
  gt_compute_offering (
      call, formula,
      GT_NAMED (GT_CONVERTED ("x", self, type), GT_TENSOR ("power", power),
                GT_TENSOR ("limit", limit), GT_FLAG ("has_fraction", decimals >= 0),
                GT_TYPE (GT_OUTPUT_TYPE, self->array.type)),
      &result,
      &(GtJob){ "round_by_power", NULL, GT_ARRAYS (self->array, first->array, second->array),
                &(GtRoundParameters){ type, decimals >= 0 } });
  return result;
}

/* A power of ten as (high + low) * 2 ** exponent, where high is from 1 up to 2. */
typedef struct
{
  gdouble high;
  gdouble low;
  gint exponent;
} Power;

static Power
split_power (gint power)
{
  GtWide bits = gt_powers_of_ten ()[power];

  return (Power){ ldexp ((gdouble) (bits.high >> 11), -52),
                  ldexp ((gdouble) (bits.high << 53 | bits.low >> 11), -116),
                  gt_power_of_ten_log2 (power) };
}

/* The same in pairs of f64. Powers of two are applied in halves, so that each is finite. Adding `pivot`
 * gives a result that will be subnormal its final precision, so that it is rounded only once. */
static GTensor *
round_by_split_power (GtCall *call, GTensor *self, gint decimals)
{
  static const gchar formula[] =
      "y = x * up1 * up2; first = y * high; second = fma(y, high, -first) + y * low\n"
      "p = first + second; lost = second - (p - first)\n" SETTLE_TIE
      "size = abs(whole); q = size * back_high; tail = fma(size, back_high, -q) + size * back_low\n"
      "pivot = least * f64(q < least); raised = pivot + q\n"
      "value = (raised + (pivot - raised + q + tail) - pivot) * down1 * down2\n"
      "where(abs(p) < 2 ** 53, copysign(value, x), x)";
  Power there = split_power (decimals);
  Power back = split_power (-decimals);

  return GT_COMPUTE (call, formula, GT_CONVERTED ("x", self, GT_F64),
                     GT_NUMBER ("high", there.high), GT_NUMBER ("low", there.low),
                     GT_NUMBER ("up1", ldexp (1, there.exponent / 2)),
                     GT_NUMBER ("up2", ldexp (1, there.exponent - there.exponent / 2)),
                     GT_NUMBER ("back_high", back.high), GT_NUMBER ("back_low", back.low),
                     GT_NUMBER ("down1", ldexp (1, back.exponent / 2)),
                     GT_NUMBER ("down2", ldexp (1, back.exponent - back.exponent / 2)),
                     GT_NUMBER ("least", ldexp (1, -1022 - back.exponent)),
                     GT_TYPE (GT_OUTPUT_TYPE, self->array.type));
}

static GTensor *
round_floats (GtCall *call, GTensor *self, gint64 decimals)
{
  GtType type;
  gint places;

  if (self == NULL)
    return NULL;
  type = self->array.type;
  if (decimals == 0)
    return gt_unary (call, GT_OP_round, self);
  /* With more places nothing changes, and with fewer every finite number is 0. */
  if (decimals > 323)
    return gt_astype (call, self, type);
  places = (gint) MAX (decimals, -309);
  /* A half type's result is rounded twice, which is harmless in f32 only up to four places. */
  if (type != GT_F64 && ABS (places) <= (type == GT_F32 ? MAX_EXACT_F32 : 4))
    return round_by_exact_power (call, self, places, GT_F32);
  gt_allow_f64_temporaries (call, self->device, type);
  return ABS (places) <= MAX_EXACT_F64 ? round_by_exact_power (call, self, places, GT_F64)
                                       : round_by_split_power (call, self, places);
}

/* Fails if the element of @self that @reduction finds would be rounded out of its type's range. */
static void
check_end (GtCall *call, GTensor *self, GtReduction reduction, guint64 unit)
{
  g_autoptr (GTensor) end = gt_reduce (call, reduction, self, GT_EVERY_AXIS, FALSE);
  GTensorScalar value = end != NULL ? gt_first_element (call, end) : GT_INT64 (0);
  gboolean is_signed = gt_type_is (value.type, GT_SIGNED);
  gboolean is_negative = is_signed && value.value.int64 < 0;
  guint64 size = is_negative ? -value.value.uint64 : value.value.uint64;
  guint64 most = (G_MAXUINT64 >> (64 - 8 * gt_type_size (value.type) + is_signed)) + is_negative;

  if (size / unit + (size % unit + size / unit % 2 > unit / 2) > most / unit)
    gt_report (call, GTENSOR_ERROR_OVERFLOW,
               "%s%" G_GUINT64_FORMAT " rounds to a multiple of %" G_GUINT64_FORMAT
               " that %s can't hold",
               is_negative ? "-" : "", size, unit, gt_type_name (value.type));
}

static GTensor *
round_integers (GtCall *call, GTensor *self, gint64 decimals)
{
  static const gchar formula[] =
      "size = unsigned(own(abs(x))); count = size // unit\n"
      "rounded = (count + unsigned(size - count * unit + (count & 1) > half)) * unit\n"
      "own(where(x < 0, -rounded, rounded))";
  GtType type = self->array.type;
  guint64 unit = 1;

  if (decimals >= 0 || gt_array_size (&self->array) == 0)
    return gt_astype (call, self, type);
  if (decimals < -19 || type == GT_BOOL)
    return gt_zeros_like (call, self, type);
  for (gint64 i = decimals; i < 0; i++)
    unit *= 10;
  check_end (call, self, GT_REDUCE_MAX, unit);
  if (gt_type_is (type, GT_SIGNED))
    check_end (call, self, GT_REDUCE_MIN, unit);
  /* No element was rounded up to a unit that its type can't hold. */
  if (unit > G_MAXUINT64 >> (64 - 8 * gt_type_size (type)))
    return gt_zeros_like (call, self, type);
  return GT_COMPUTE (
      call, formula, GT_TENSOR ("x", self), GT_TYPE ("own", type),
      GT_TYPE ("unsigned", gt_type_is (type, GT_SIGNED) ? type + GT_U8 - GT_I8 : type),
      GT_CONSTANT ("unit", GT_UINT64 (unit)), GT_CONSTANT ("half", GT_UINT64 (unit / 2)));
}

GT_DECLARE (round_decimals, ((tensor, self), (integer, decimals)))
{
  g_autoptr (GTensor) parts = NULL;
  GTensor *result;

  if (!gt_type_is (self->array.type, GT_INEXACT))
    return round_integers (call, self, decimals);
  if (gt_type_is (self->array.type, GT_COMPLEX))
    {
      parts = view_parts (call, self);
      gt_replace (&parts, round_floats (call, parts, decimals));
    }
  result = parts != NULL ? join_parts (call, parts, self)
                         : GT_UNRECORDED (round_floats (call, self, decimals));
  GT_RECORD (call, &gt_constant_rule, result, self);
  return result;
}

/**
 * gtensor_round_decimals:
 * @self: a #GTensor
 * @decimals: how many places to keep after the point; -1 rounds to tens
 * @error: return location for a #GError, or %NULL
 *
 * Rounds each element to a number of decimal places, with ties to even, and keeps its type. It goes by
 * the element's exact value, as printing does: the f64 2.675 is a little less than that, and gives
 * 2.67. Integers are rounded exactly, and one that would leave its type's range is a
 * %GTENSOR_ERROR_OVERFLOW.
 *
 * Returns: (transfer full): the rounded values, or %NULL on error
 *
 * Since: 1.1
 */
GTensor *
gtensor_round_decimals (GTensor *self, gint64 decimals, GError **error)
{
  return GT_INVOKE (round_decimals, self, decimals);
}

/* A literal's value, rounded to the real @type. */
static gdouble
read_number (GTensor *literal, GtType type)
{
  GTensorScalar value = gt_literal_value (literal);

  return gt_scalar_cast (&value, type).value.real;
}

/* @given, if it may replace elements of @self, or a literal of @otherwise if it is NULL. A literal comes
 * back rounded to their type. */
static GTensor *
check_replacement (GtCall *call, GTensor *self, GTensor *given, gdouble otherwise)
{
  GtType type = gt_type_real (self->array.type);

  if (given == NULL)
    return gt_literal (GT_DOUBLE (otherwise));
  gt_check_broadcasts_to (call, gt_tensor_dimensions (given), gt_tensor_dimensions (self));
  if (!gt_check_assignable (call, given, type) || !given->is_literal)
    return g_object_ref (given);
  gt_check_in_range (call, read_number (given, GT_F64), type);
  return gt_literal (GT_DOUBLE (read_number (given, type)));
}

static GTensor *
replace_specials (GtCall *call, GTensor *self, GTensor *nan, GTensor *posinf, GTensor *neginf)
{
  static const gchar formula[] =
      "where(x != x, unknown, where(x == inf, high, where(x == -inf, low, x)))";
  GtType type = gt_type_real (self->array.type);
  g_autoptr (GTensorScalar) limit = gtensor_data_type_get_max (gt_type_object (type));
  gdouble most = gtensor_scalar_get_double (limit);
  g_autoptr (GTensor) unknown = check_replacement (call, self, nan, 0);
  g_autoptr (GTensor) high = check_replacement (call, self, posinf, most);
  g_autoptr (GTensor) low = check_replacement (call, self, neginf, -most);
  g_autoptr (GTensor) x = type == self->array.type ? g_object_ref (self) : view_parts (call, self);
  gboolean has_kernel = x != NULL && unknown->is_literal && high->is_literal && low->is_literal
                        && read_number (high, type) > 0
                        && read_number (low, type) == -read_number (high, type);
  g_autoptr (GTensor) first =
      has_kernel ? gt_as_type (call, unknown, gt_type_arithmetic (type)) : NULL;
  g_autoptr (GTensor) second =
      has_kernel ? gt_as_type (call, high, gt_type_arithmetic (type)) : NULL;
  GTensor *result = NULL;

  gt_compute_offering (call, formula,
                       GT_NAMED (GT_TENSOR ("x", x), GT_CONVERTED ("unknown", unknown, type),
                                 GT_CONVERTED ("high", high, type),
                                 GT_CONVERTED ("low", low, type)),
                       &result,
                       first != NULL && second != NULL
                           ? &(GtJob){ "replace_specials", NULL,
                                       GT_ARRAYS (x->array, first->array, second->array), NULL }
                           : NULL);
  return result;
}

GT_DECLARE (nan_to_num,
            ((tensor, self), (tensor, nan, NULL), (tensor, posinf, NULL), (tensor, neginf, NULL)))
{
  g_autoptr (GTensor) parts = NULL;
  GTensor *result;

  if (!gt_type_is (self->array.type, GT_INEXACT))
    return gt_astype (call, self, self->array.type);
  if (!gt_type_is (self->array.type, GT_COMPLEX))
    return replace_specials (call, self, nan, posinf, neginf);
  parts = replace_specials (call, self, nan, posinf, neginf);
  result = parts != NULL ? join_parts (call, parts, self) : NULL;
  GT_RECORD (call, NULL, result, self, parts);
  return result;
}

/**
 * gtensor_nan_to_num:
 * @self: a #GTensor
 * @nan: (nullable): what replaces NaN, or %NULL for 0
 * @posinf: (nullable): what replaces infinity, or %NULL for the type's greatest finite value
 * @neginf: (nullable): what replaces minus infinity, or %NULL for the type's least finite value
 * @error: return location for a #GError, or %NULL
 *
 * Copies a tensor, and replaces the elements that aren't finite. The replacements are real, and are
 * broadcast to its shape and converted to its type. Each part of a complex number is treated by itself.
 *
 * Returns: (transfer full): the copy, or %NULL on error
 *
 * Since: 1.1
 */
GTensor *
gtensor_nan_to_num (GTensor *self, GTensor *nan, GTensor *posinf, GTensor *neginf, GError **error)
{
  return GT_INVOKE (nan_to_num, self, nan, posinf, neginf);
}
