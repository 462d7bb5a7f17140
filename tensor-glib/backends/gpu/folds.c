#include "backends/gpu/folds.h"

#include "core/reduction.h"

/* The first NaN wins, and else the first of the best. */
#define CHOOSE(beats)                                                                              \
  "let wins = where(t_0 == s_0 or (t_0 != t_0 and s_0 != s_0), t_1 < s_1, t_0 != t_0 or "          \
  "t_0 " beats " s_0); "                                                                           \
  "s_0 = where(wins, t_0, s_0); s_1 = where(wins, t_1, s_1)"

/* Powers of two, so that scaling is exact. The first pair, 2^48, keeps a sum in range. The others keep
 * a sum of squares in range: 2^90 in f32, and 2^600 in f64. */
#define UP "281474976710656.0"
#define DOWN "3.552713678800501e-15"
#define F32_FAR_UP "1.2379400392853803e27"
#define F32_FAR_DOWN "8.077935669463161e-28"
#define FAR_UP "4.149515568880993e180"
#define FAR_DOWN "2.409919865102884e-181"

#define ADD_1 "s_0 += t_0"
#define ADD_2 ADD_1 "; s_1 += t_1"
#define ADD_3 ADD_2 "; s_2 += t_2"

/* @total finishes the sum s_0, or else the scaled sum s_1. */
#define EITHER_SUM(total) "where(isfinite(s_0), s_0" total ", s_1" total " * " UP ")"

/* These finish a sum of squares s_0, or else s_1, whose elements were scaled down, or s_2, whose
 * elements were scaled up. Squares that underflowed don't matter to a sum above 1e-270. */
#define EITHER_MEAN(up) "where(isfinite(s_0), s_0 / divisor, s_1 / divisor * " up " * " up ")"
#define ANY_ROOT                                                                                   \
  "sqrt(where(s_0 < 1e-270, s_2, where(isfinite(s_0), s_0, s_1)) / divisor)"                       \
  " * where(s_0 < 1e-270, f64(" FAR_DOWN "), where(isfinite(s_0), f64(1), f64(" FAR_UP ")))"

/* The typed graph of Chan, Golub and LeVeque, on the sum of squares, the mean and the count. The mean is
 * relative to the first element, or a large offset would leave it too few digits. */
#define JOIN_DEVIATIONS                                                                            \
  "let gap = t_1 - s_1; let share = t_2 / maximum(s_2 + t_2, 1); "                                 \
  "s_0 += t_0 + s_2 * share * gap * gap; s_1 += gap * share; s_2 += t_2"

/* The same on three sums of squares, a quarter of the mean, which can't overflow, and the count. */
#define JOIN_SCALED_DEVIATIONS                                                                     \
  "let gap = t_3 - s_3; let share = t_4 / maximum(s_4 + t_4, 1); let weight = s_4 * share * 16; "  \
  "let small = gap * " FAR_DOWN "; let large = gap * " FAR_UP "; "                                 \
  "s_0 += t_0 + weight * gap * gap; s_1 += t_1 + weight * small * small; "                         \
  "s_2 += t_2 + weight * large * large; s_3 += gap * share; s_4 += t_4"

/* Splits an element into a significand from 1 to 2 and an exponent, as frexp does. The float type has
 * @n_bits in its fraction, and an exponent field of up to @top with that @bias. Zero, the infinities
 * and NaN stay whole. */
#define SPLIT(real, integer, n_bits, top, bias)                                                    \
  "let is_small = abs(" real "(element)) < 1e-20; "                                                \
  "let normal = " real "(element) * where(is_small, " real "(" F32_FAR_UP "), 1); "                \
  "let bits = bitcast(normal, " integer "); let field = (bits >> " n_bits ") & " top "; "          \
  "let shift = where(field == 0 or field == " top ", 0, field - " bias "); "                       \
  "let significand = bitcast(bits - (shift << " n_bits "), " real "); "                            \
  "let exponent = i64(shift) - i64(is_small) * 90"

#define JOIN_PRODUCTS                                                                              \
  "let both = s_0 * t_0; let carries = abs(both) >= 2; "                                           \
  "s_0 = where(carries, both * 0.5, both); s_1 += t_1 + i64(carries)"

/* Two normal powers of two reach any result, and only the product with the outer one rounds. */
#define MAKE_POWERS(real, integer, n_bits, bias)                                                   \
  "let outer = clip(s_1, 1 - " bias ", " bias "); "                                                \
  "let inner = clip(s_1 - outer, 1 - " bias ", " bias "); "                                        \
  "let outer_power = bitcast(" integer "(outer + " bias ") << " n_bits ", " real "); "             \
  "let inner_power = bitcast(" integer "(inner + " bias ") << " n_bits ", " real ")"

static GtFold
simple (GtType type, GTensorScalar empty, const gchar *single, const gchar *merge)
{
  return (GtFold){ 1, { type }, { empty }, { single }, merge, .result = "s_0" };
}

/* A cast saturates, so an infinity gives the end of any type's range. */
static GTensorScalar
worst (GtType type, gboolean seeks_least)
{
  return type == GT_BOOL ? GT_BOOLEAN_VALUE (seeks_least)
                         : GT_DOUBLE (seeks_least ? INFINITY : -INFINITY);
}

static GtFold
extreme (GtType type, gboolean seeks_least, gboolean skips_nan)
{
  if (skips_nan && gt_type_is (type, GT_FLOAT))
    return simple (type, GT_DOUBLE (NAN), "element",
                   seeks_least ? "s_0 = fmin(s_0, t_0)" : "s_0 = fmax(s_0, t_0)");
  return simple (type, worst (type, seeks_least), "element",
                 seeks_least ? "s_0 = minimum(s_0, t_0)" : "s_0 = maximum(s_0, t_0)");
}

static GtFold
place_of_extreme (GtType type, gboolean seeks_least)
{
  return (GtFold){ 2,
                   { type, GT_I64 },
                   { worst (type, seeks_least), GT_INT64 (G_MAXINT64) },
                   { "element", "position" },
                   seeks_least ? CHOOSE ("<") : CHOOSE (">"),
                   "s_1",
                   .needs_position = TRUE };
}

/* Fields of @type that start as 0. */
static GtFold
totals (GtType type, gint n_fields, const gchar *merge, const gchar *result)
{
  GtFold fold = { n_fields, .merge = merge, .result = result };

  for (gint i = 0; i < n_fields; i++)
    {
      fold.types[i] = type;
      fold.empty[i] = GT_INT64 (0);
    }
  return fold;
}

static GtFold
sum (GtReduction reduction, GtType type, gboolean is_widened)
{
  gboolean is_float = gt_type_is (type, GT_FLOAT);
  gboolean is_mean = reduction == GT_REDUCE_MEAN;
  GtFold fold;

  if (reduction == GT_REDUCE_NANMEAN)
    fold = totals (type, 3, ADD_3, EITHER_SUM (" / s_2"));
  else if (is_float && !is_widened)
    fold = totals (type, 2, ADD_2, is_mean ? EITHER_SUM (" / divisor") : EITHER_SUM (""));
  else
    fold = totals (gt_type_total (type), 1, ADD_1, is_mean ? "s_0 / divisor" : "s_0");
  fold.before_single = is_float && (reduction == GT_REDUCE_NANSUM || reduction == GT_REDUCE_NANMEAN)
                           ? "let term = where(isnan(element), 0, element)"
                           : "let term = element";
  fold.single[0] = "term";
  fold.single[1] = type == GT_F64 ? "term * " DOWN : "f32(term) * " DOWN;
  fold.single[2] = "element == element";
  return fold;
}

static GtFold
product (GtType type)
{
  if (!gt_type_is (type, GT_FLOAT))
    return simple (gt_type_total (type), GT_INT64 (1), "element", "s_0 *= t_0");
  return (GtFold){ 2,
                   { type, GT_I64 },
                   { GT_INT64 (1), GT_INT64 (0) },
                   { "significand", "exponent" },
                   JOIN_PRODUCTS,
                   "s_0 * inner_power * outer_power",
                   .before_single = type == GT_F64 ? SPLIT ("f64", "i64", "52", "2047", "1023")
                                                   : SPLIT ("f32", "i32", "23", "255", "127"),
                   .before_result = type == GT_F64 ? MAKE_POWERS ("f64", "i64", "52", "1023")
                                                   : MAKE_POWERS ("f32", "i32", "23", "127") };
}

static const gchar *
finish_squares (GtReduction reduction, GtType type, gboolean is_widened)
{
  if (gt_reduction_takes_root (reduction))
    return is_widened ? "sqrt(s_0 / divisor)" : ANY_ROOT;
  return is_widened       ? "s_0 / divisor"
         : type == GT_F64 ? EITHER_MEAN (FAR_UP)
                          : EITHER_MEAN (F32_FAR_UP);
}

static GtFold
squares (GtReduction reduction, GtType type, gboolean is_widened)
{
  static const gchar *const merges[] = { ADD_1, ADD_2, ADD_3 };
  gint n_fields = is_widened ? 1 : gt_reduction_takes_root (reduction) ? 3 : 2;
  GtFold fold =
      totals (type, n_fields, merges[n_fields - 1], finish_squares (reduction, type, is_widened));

  fold.single[0] = type == GT_F64 ? "square(element)" : "square(f32(element))";
  fold.single[1] =
      type == GT_F64 ? "square(element * " FAR_DOWN ")" : "square(f32(element) * " F32_FAR_DOWN ")";
  fold.single[2] = "square(element * " FAR_UP ")";
  return fold;
}

static GtFold
deviations (GtReduction reduction, gboolean is_widened)
{
  GtFold fold =
      totals (GT_F64, is_widened ? 3 : 5, is_widened ? JOIN_DEVIATIONS : JOIN_SCALED_DEVIATIONS,
              finish_squares (reduction, GT_F64, is_widened));
  gint n_sums = fold.n_fields - 2;

  /* An infinity minus itself is the NaN that it makes of a variance. */
  for (gint i = 0; i < n_sums; i++)
    fold.single[i] = "element - element";
  fold.single[n_sums] = is_widened ? "element - origin" : "element * 0.25 - origin * 0.25";
  fold.single[n_sums + 1] = "1";
  fold.needs_origin = TRUE;
  return fold;
}

GtFold
gt_fold_for (GtReduction reduction, GtType type, gboolean is_widened)
{
  GtType own = gt_type_arithmetic (type);

  switch (reduction)
    {
    case GT_REDUCE_PROD:
      return product (own);
    case GT_REDUCE_MIN:
    case GT_REDUCE_ALL:
    case GT_REDUCE_NANMIN:
      return extreme (own, TRUE, reduction == GT_REDUCE_NANMIN);
    case GT_REDUCE_MAX:
    case GT_REDUCE_ANY:
    case GT_REDUCE_NANMAX:
      return extreme (own, FALSE, reduction == GT_REDUCE_NANMAX);
    case GT_REDUCE_ARGMIN:
    case GT_REDUCE_ARGMAX:
      return place_of_extreme (own, reduction == GT_REDUCE_ARGMIN);
    case GT_REDUCE_VARIANCE:
    case GT_REDUCE_DEVIATION:
      return deviations (reduction, is_widened);
    case GT_REDUCE_MEAN_SQUARE:
    case GT_REDUCE_ROOT_MEAN_SQUARE:
      return squares (reduction, own, is_widened);
    default:
      return sum (reduction, own, is_widened);
    }
}

void
gt_fold_write_single (const GtFold *self, GString *body, const gchar *indent)
{
  if (self->before_single != NULL)
    g_string_append_printf (body, "%s%s\n", indent, self->before_single);
  for (gint i = 0; i < self->n_fields; i++)
    g_string_append_printf (body, "%slet t_%d = %s(%s)\n", indent, i, gt_type_name (self->types[i]),
                            self->single[i]);
}

void
gt_fold_write_outcome (const GtFold *self, GString *body, const gchar *indent)
{
  if (self->before_result != NULL)
    g_string_append_printf (body, "%s%s\n", indent, self->before_result);
  g_string_append_printf (body, "%slet outcome = %s\n", indent, self->result);
}

void
gt_fold_add_to_launch (const GtFold *self, GtLaunch *launch)
{
  for (gint i = 0; i < self->n_fields; i++)
    {
      GtElement empty = { .complex128 = 0 };

      gt_scalar_store (&self->empty[i], self->types[i], &empty);
      gt_launch_add_element (launch, GT_NUMBERED ("empty", i), self->types[i], empty);
    }
}
