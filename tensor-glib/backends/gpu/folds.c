#include "backends/gpu/folds.h"

#include "core/reduction.h"

/* The first NaN wins, and else the first of the best. */
#define CHOOSE(beats)                                                                              \
  "let wins = where(t_0 == s_0 or (t_0 != t_0 and s_0 != s_0), t_1 < s_1, t_0 != t_0 or "          \
  "t_0 " beats " s_0); "                                                                           \
  "s_0 = where(wins, t_0, s_0); s_1 = where(wins, t_1, s_1)"

/* The formula of Chan, Golub and LeVeque, on the sum of squares, the mean and the count. The mean is
 * relative to the first element, or a large offset would leave it too few digits. */
#define JOIN_DEVIATIONS                                                                            \
  "let gap = t_1 - s_1; let share = t_2 / maximum(s_2 + t_2, 1); "                                 \
  "s_0 += t_0 + s_2 * share * gap * gap; s_1 += gap * share; s_2 += t_2"

static GtFold
simple (GtType type, GTensorScalar empty, const gchar *single, const gchar *merge)
{
  return (GtFold){ 1, { type }, { empty }, { single }, merge, "s_0", FALSE, FALSE };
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

GtFold
gt_fold_for (GtReduction reduction, GtType type)
{
  GtType own = gt_type_arithmetic (type);
  GtFold sum = simple (gt_type_total (own), GT_INT64 (0), "element", "s_0 += t_0");

  switch (reduction)
    {
    case GT_REDUCE_PROD:
      return simple (gt_type_total (own), GT_INT64 (1), "element", "s_0 *= t_0");
    case GT_REDUCE_MEAN:
      sum.result = "s_0 / divisor";
      return sum;
    case GT_REDUCE_NANSUM:
      sum.single[0] = gt_type_is (type, GT_FLOAT) ? "where(isnan(element), 0, element)" : "element";
      return sum;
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
    case GT_REDUCE_DEVIATION:
      /* An infinity minus itself is the NaN that it makes of a variance. */
      return (GtFold){ 3,
                       { own, own, own },
                       { GT_INT64 (0), GT_INT64 (0), GT_INT64 (0) },
                       { "element - element", "element - origin", "1" },
                       JOIN_DEVIATIONS,
                       "s_0",
                       .needs_origin = TRUE };
    default:
      return sum;
    }
}
