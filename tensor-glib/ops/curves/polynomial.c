/* Evaluating polynomials, and fitting them to samples. Coefficients start with the highest power's. */

#include "ops/arrange/join.h"
#include "ops/curves/curves.h"
#include "ops/data/allocate.h"
#include "ops/data/copy.h"
#include "ops/evaluate/condition.h"
#include "ops/indexing/indexing.h"
#include "ops/linalg/linalg.h"
#include "ops/products/matmul.h"
#include "ops/reduce/moments.h"
#include "ops/reduce/reduce.h"
#include "ops/sort/sort.h"
#include "ops/views/views.h"
#include "runtime/allocator.h"

#include <float.h>
#include <tensor-glib/gtensor-curves.h>

#define STEPS_PER_PASS 8

/* Takes up to STEPS_PER_PASS steps of Horner's rule from @y, with the @n coefficients from @first on.
 * It computes in @wide and gives @type. */
static GTensor *
take_steps (GtCall *call,
            GTensor *y,
            GTensor *x,
            GTensor *coefficients,
            gint64 first,
            gint n,
            GtType wide,
            GtType type)
{
  static const gchar formula[] = "y0 = y * x + c0\n"
                                 "y1 = y0 * x + c1 if has1 else y0\n"
                                 "y2 = y1 * x + c2 if has2 else y1\n"
                                 "y3 = y2 * x + c3 if has3 else y2\n"
                                 "y4 = y3 * x + c4 if has4 else y3\n"
                                 "y5 = y4 * x + c5 if has5 else y4\n"
                                 "y6 = y5 * x + c6 if has6 else y5\n"
                                 "y6 * x + c7 if has7 else y6";
  static const gchar *const terms[] = { "c0", "c1", "c2", "c3", "c4", "c5", "c6", "c7" };
  static const gchar *const flags[] = { "has0", "has1", "has2", "has3",
                                        "has4", "has5", "has6", "has7" };
  GtNamed named[3 + 2 * STEPS_PER_PASS + 1] = { GT_CONVERTED ("y", y, wide),
                                                GT_CONVERTED ("x", x, wide),
                                                GT_TYPE (GT_OUTPUT_TYPE, type) };
  GTensor *taken[STEPS_PER_PASS] = { NULL };
  GTensor *result;

  for (gint i = 0; i < STEPS_PER_PASS; i++)
    {
      taken[i] = i < n ? gt_index (call, coefficients, 0, first + i) : NULL;
      named[3 + 2 * i] = GT_CONVERTED (terms[i], taken[i], wide);
      named[4 + 2 * i] = GT_FLAG (flags[i], i < n);
    }
  result = gt_compute (call, formula, named);
  for (gint i = 0; i < n; i++)
    g_clear_object (&taken[i]);
  return result;
}

GT_DECLARE (polyval, ((tensor, self), (tensor, positions)))
{
  GtType common = gt_result_type ((GTensor *[]){ self, positions }, 2);
  GtType type = gt_type_is (common, GT_INEXACT) || common == GT_U64 ? common : GT_I64;
  GtType wide = gt_type_arithmetic (type);
  g_autoptr (GTensor) y = NULL;
  gint64 n;

  if (self->array.rank == 0)
    return gt_fail_null (call, SHAPE, "the coefficients need an axis");
  n = self->array.shape[0];
  /* A result with no elements has its shape after one step, however many coefficients there are. */
  if (gt_array_size (&self->array) == 0 || gt_array_size (&positions->array) == 0
      || self->device->is_meta)
    n = MIN (n, 2);
  gt_check_assignable (call, positions, type);
  y = n > 0 ? gt_index (call, self, 0, 0)
            : gt_reduce (call, GT_REDUCE_SUM, self, GT_AXIS (0), FALSE);
  if (n <= 1)
    return GT_COMPUTE (call, "where(isnan(x), x, y)", GT_CONVERTED ("x", positions, type),
                       GT_CONVERTED ("y", y, type));
  for (gint64 first = 1; first < n && gt_check_not_cancelled (call); first += STEPS_PER_PASS)
    gt_replace (&y,
                take_steps (call, y, positions, self, first, (gint) MIN (n - first, STEPS_PER_PASS),
                            wide, n - first > STEPS_PER_PASS ? wide : type));
  return g_steal_pointer (&y);
}

/**
 * gtensor_polyval:
 * @self: the coefficients along the first axis, from the highest power down. Any other axes hold more
 *   polynomials, and broadcast with @positions.
 * @positions: where to evaluate
 * @error: return location for a #GError, or %NULL
 *
 * Evaluates a polynomial by Horner's rule. Integers are computed in 64 bits, and wrap beyond that.
 *
 * Returns: (transfer full): the values, or %NULL on error
 *
 * Since: 1.1
 */
GTensor *
gtensor_polyval (GTensor *self, GTensor *positions, GError **error)
{
  return GT_INVOKE (polyval, self, positions);
}

/* Powers of x are nearly parallel where x is far from zero, as years are, or where the degree is high.
 * So a fit is made in Chebyshev's polynomials of t = (x - centre) / radius, which lies from -1 to 1, and
 * only its result is rewritten in powers of x. That result doesn't depend on the choice of centre and
 * radius, so the gradient is right with those as constants. */
typedef struct
{
  gdouble centre;
  gdouble radius;
} Domain;

static Domain
find_domain (GtCall *call, GTensor *x)
{
  gdouble halves[2] = { 0, 0 };

  for (gint i = 0; i < 2; i++)
    {
      g_autoptr (GTensor) end = GT_UNRECORDED (
          gt_reduce (call, i == 0 ? GT_REDUCE_MIN : GT_REDUCE_MAX, x, GT_EVERY_AXIS, FALSE));

      halves[i] = end != NULL ? gt_first_element (call, end).value.real / 2 : 0;
    }
  return (Domain){ halves[1] + halves[0], halves[1] > halves[0] ? halves[1] - halves[0] : 1 };
}

/* A matrix whose column k is @weights times Chebyshev's polynomial of degree k. */
static GTensor *
make_basis (GtCall *call, GTensor *x, GTensor *weights, Domain domain, gint64 n_terms)
{
  g_autoptr (GPtrArray) columns = g_ptr_array_new_with_free_func (g_object_unref);
  g_autoptr (GTensor) t =
      GT_COMPUTE (call, "(x - centre) / radius", GT_TENSOR ("x", x),
                  GT_NUMBER ("centre", domain.centre), GT_NUMBER ("radius", domain.radius));
  g_autoptr (GTensor) rows = NULL;

  /* One at a time, the columns would fill the memory before any allocation failed. They are held twice. */
  if (t != NULL && t->device->is_cpu
      && (guint64) n_terms > gt_get_memory_limit () / (2 * sizeof (gdouble)) / t->array.shape[0])
    return gt_fail_null (call, NO_MEMORY,
                         "a fit of degree %" G_GINT64_FORMAT " to %" G_GINT64_FORMAT
                         " samples needs more memory than this process can have",
                         n_terms - 1, t->array.shape[0]);
  for (gint64 k = 0; k < n_terms && !call->failed; k++)
    {
      GTensor *column = GT_COMPUTE (call,
                                    k == 0   ? "t * 0 + last"
                                    : k == 1 ? "t * last"
                                             : "2 * t * last - before",
                                    GT_TENSOR ("t", t),
                                    GT_TENSOR ("last", k > 0 ? columns->pdata[k - 1] : weights),
                                    GT_TENSOR ("before", k > 1 ? columns->pdata[k - 2] : NULL));

      if (column != NULL)
        g_ptr_array_add (columns, column);
    }
  rows = gt_stack (call, (GTensor **) columns->pdata, columns->len, 0);
  return gt_transpose (call, rows);
}

/* A matrix whose column k has the coefficients in x of Chebyshev's polynomial of degree k. @r is the
 * fit's triangular factor, which has that shape. */
static GTensor *
make_conversion (GtCall *call, GTensor *r, Domain domain, gint64 n)
{
  gdouble shift = domain.centre / domain.radius;
  GTensor *result;
  GtLayout layout;
  gdouble *column;

  if (!gt_check_usable (call, r))
    return NULL;
  gt_layout_init (&layout, 0);
  gt_layout_append (&layout, n, 1, NULL);
  gt_layout_append (&layout, n, 2, NULL);
  result = gt_tensor_allocate (call, r->device, GT_F64, &layout, TRUE);
  /* Only the CPU factorizes, so any other device is that of inference. */
  if (result == NULL || !r->device->is_cpu)
    return result;
  column = (gdouble *) gt_array_data (&result->array);
  column[n - 1] = 1;
  for (gint64 k = 1; k < n; k++)
    {
      const gdouble *last = column;

      column += n;
      for (gint64 i = n - 1 - k; i < n; i++)
        {
          gdouble times_t = (i + 1 < n ? last[i + 1] / domain.radius : 0) - shift * last[i];

          column[i] = k == 1 ? times_t : 2 * times_t - last[i - n];
        }
    }
  return result;
}

static void
check_samples (GtCall *call, GTensor *x, GTensor *other, const gchar *role, gint max_rank)
{
  if (other->array.rank < 1 || other->array.rank > max_rank
      || other->array.shape[0] != x->array.shape[0])
    gt_report (call, GTENSOR_ERROR_SHAPE, "%s of shape %s don't match positions of shape %s", role,
               GT_SHAPE (&other->array), GT_SHAPE (&x->array));
  else if (gt_names_conflict (gt_tensor_name (x, 0), gt_tensor_name (other, 0)))
    gt_report (call, GTENSOR_ERROR_NAME, "the samples are named both '%s' and '%s'", x->names[0],
               other->names[0]);
}

/* Unnamed f64 weights of at most 1, or a literal 1 if @weights is NULL. */
static GTensor *
scale_weights (GtCall *call, GTensor *x, GTensor *weights)
{
  g_autoptr (GTensor) plain = NULL;

  if (weights == NULL)
    return gt_literal (GT_DOUBLE (1));
  check_samples (call, x, weights, "weights", 1);
  gt_check_weights (call, weights, "weights");
  plain = gt_unnamed (call, weights);
  return GT_COMPUTE (call, "w / max(w)", GT_CONVERTED ("w", plain, GT_F64));
}

static void
check_determined (GtCall *call, GTensor *r, gint64 n_samples, gint64 degree)
{
  g_autoptr (GTensor) values = GT_UNRECORDED (gt_svdvals (call, r));

  if (GT_HOLDS (call, "min(s) <= max(s) * tolerance", GT_TENSOR ("s", values),
                GT_NUMBER ("tolerance", DBL_EPSILON * (gdouble) n_samples)))
    gt_report (call, GTENSOR_ERROR_LINEAR_ALGEBRA,
               "too few positions are distinct and have weight to settle a polynomial of degree "
               "%" G_GINT64_FORMAT,
               degree);
}

GT_DECLARE (polyfit, ((tensor, self), (tensor, values), (integer, degree), (tensor, weights, NULL)))
{
  GtType type = gt_type_average (gt_result_type ((GTensor *[]){ self, values }, 2));
  GtType wide = gt_type_widest (type);
  g_autoptr (GTensor) x = NULL;
  g_autoptr (GTensor) y = NULL;
  g_autoptr (GTensor) w = NULL;
  g_autoptr (GTensor) scale = NULL;
  g_autoptr (GTensor) q = NULL;
  g_autoptr (GTensor) r = NULL;
  g_autoptr (GTensor) conversion = NULL;
  Domain domain;

  if (!gt_check_vector (call, self))
    return NULL;
  if (gt_type_is (self->array.type, GT_COMPLEX | GT_BOOLEAN))
    return gt_fail_null (call, TYPE, "positions must be real numbers, not %s",
                         gt_type_name (self->array.type));
  if (degree < 0)
    return gt_fail_null (call, INVALID_ARGUMENT, "the degree, %" G_GINT64_FORMAT ", is negative",
                         degree);
  if (degree >= self->array.shape[0])
    return gt_fail_null (call, SHAPE,
                         "%" G_GINT64_FORMAT
                         " samples don't settle a polynomial of degree %" G_GINT64_FORMAT,
                         self->array.shape[0], degree);
  check_samples (call, self, values, "values", 2);
  gt_allow_f64_temporaries (call, self->device, type);
  w = scale_weights (call, self, weights);
  x = gt_unnamed (call, self);
  gt_replace (&x, gt_as_type (call, x, GT_F64));
  y = gt_append_axes (call, values, values->array.rank == 1);
  if (weights != NULL)
    {
      /* A QR factorization keeps the digits of the light samples only if the heavy ones come first. */
      g_autoptr (GTensor) order = gt_argsort (call, w, 0, TRUE);

      gt_replace (&w, gt_take (call, w, order, 0));
      gt_replace (&x, gt_take (call, x, order, 0));
      gt_replace (&y, gt_take (call, y, order, 0));
    }
  domain = find_domain (call, x);
  q = make_basis (call, x, w, domain, degree + 1);
  gt_replace (&q, gt_qr (call, q, &r));
  check_determined (call, r, self->array.shape[0], degree);

  scale = gt_find_scale (call, y, wide, GT_AXIS (0));
  gt_replace (&w, gt_append_axes (call, w, weights != NULL));
  gt_replace (&y, GT_COMPUTE (call, "y * (1 / scale) * w", GT_CONVERTED ("y", y, wide),
                              GT_TENSOR ("scale", scale), GT_TENSOR ("w", w)));
  gt_replace (&q, gt_transpose (call, q));
  gt_replace (&y, gt_matmul (call, q, y, wide));
  gt_replace (&y, gt_solve (call, r, y));
  conversion = make_conversion (call, r, domain, degree + 1);
  gt_replace (&y, gt_matmul (call, conversion, y, wide));
  gt_replace (&scale, gt_drop_axes (call, scale, GT_AXIS (0)));
  gt_replace (&y, GT_COMPUTE (call, "y * scale", GT_TENSOR ("y", y), GT_TENSOR ("scale", scale),
                              GT_TYPE (GT_OUTPUT_TYPE, type)));
  return gt_drop_axes (call, y, values->array.rank == 1 ? GT_AXIS (1) : 0);
}

/**
 * gtensor_polyfit:
 * @self: a vector of real positions
 * @values: the value at each position, or a matrix with a column of those for each polynomial
 * @degree: the highest power
 * @weights: (nullable): what to multiply each sample's error by before it is squared, such as 1 over
 *   its standard deviation; or %NULL
 * @error: return location for a #GError, or %NULL
 *
 * Fits a polynomial by least squares. It works in f64 and in a basis that suits the range of the
 * positions, so it stays accurate where they are far from zero. Too few distinct positions for the
 * degree are an error. It needs a QR factorization, which only the CPU has.
 *
 * Returns: (transfer full): the coefficients, as gtensor_polyval() takes them, or %NULL on error
 *
 * Since: 1.1
 */
GTensor *
gtensor_polyfit (GTensor *self, GTensor *values, gint64 degree, GTensor *weights, GError **error)
{
  return GT_INVOKE (polyfit, self, values, degree, weights);
}
