/* Limits the gradients of parameters, in place, before an optimiser's step. */

#include "core/declaration.h"
#include "nn/checks.h"
#include "ops/data/element.h"
#include "ops/elementwise/apply.h"
#include "ops/evaluate/formula.h"
#include "runtime/arguments.h"

#include <math.h>
#include <tensor-glib/gtensor-autograd.h>
#include <tensor-glib/gtensor-optimizer.h>

extern const GtDeclaration gt_vector_norm_declaration;

/* Finite elements times this have a finite norm, however many there are. */
#define SMALL_UNIT 0x1p-64

/* The gradients of @parameters. One that is listed twice, as tied weights are, counts once. */
static GPtrArray *
list_gradients (GtCall *call, GTensor *const *parameters, gsize n_parameters)
{
  GPtrArray *gradients = g_ptr_array_new_with_free_func (g_object_unref);
  g_autoptr (GHashTable) seen = g_hash_table_new (NULL, NULL);

  if (!gt_check_no_nulls (call, parameters, n_parameters)
      || !gt_check_room_for (call, n_parameters, 8 * sizeof (gpointer)))
    return gradients;
  for (gsize i = 0; i < n_parameters && gt_check_usable (call, parameters[i]); i++)
    {
      GTensor *gradient;

      if (!gtensor_is_leaf (parameters[i]))
        gt_report (call, GTENSOR_ERROR_GRADIENT,
                   "parameter %" G_GSIZE_FORMAT " is computed from others, and keeps no gradient",
                   i);
      else if (g_hash_table_add (seen, parameters[i]->record)
               && (gradient = gtensor_get_grad (parameters[i])) != NULL)
        g_ptr_array_add (gradients, gradient);
    }
  return gradients;
}

/* The norm of @gradient times @unit, in f32 or wider. */
static GTensor *
measure (GtCall *call, GTensor *gradient, gdouble order, gdouble unit)
{
  GtType wide = gt_type_arithmetic (gradient->array.type);
  g_autoptr (GTensor) scaled =
      unit == 1 && wide == gradient->array.type
          ? g_object_ref (gradient)
          : GT_COMPUTE (call, "g * unit", GT_CONVERTED ("g", gradient, wide),
                        GT_NUMBER ("unit", unit));
  GtArgument arguments[] = {
    { .tensor = scaled }, { .number = order }, { .axis_set = GT_ALL_AXES }, { .flag = FALSE }
  };

  return gt_invoke (call, &gt_vector_norm_declaration, arguments).tensor;
}

/* The norm of the vector (a, b), neither of which is negative. */
static gdouble
join_norms (gdouble a, gdouble b, gdouble order)
{
  gdouble greater = MAX (a, b);

  if (!isfinite (a) || !isfinite (b) || greater == 0)
    return a + b;
  return isinf (order) ? greater : greater * pow (1 + pow (MIN (a, b) / greater, order), 1 / order);
}

/* All the norms are started before any is read, so that a GPU is waited for only once. */
static gdouble
measure_all (GtCall *call, const GPtrArray *gradients, gdouble order, gdouble unit)
{
  g_autoptr (GPtrArray) norms = g_ptr_array_new_full (gradients->len, g_object_unref);
  gdouble total = 0;

  for (guint i = 0; i < gradients->len && gt_check_not_cancelled (call); i++)
    {
      GTensor *norm = measure (call, gradients->pdata[i], order, unit);

      if (norm != NULL)
        g_ptr_array_add (norms, norm);
    }
  for (guint i = 0; i < norms->len && !call->failed; i++)
    total = join_norms (total, gt_first_element (call, norms->pdata[i]).value.real, order);
  return total;
}

/* Overwrites each gradient g with op (g, a), or with op (g, a, b) if @op takes three operands. */
static gboolean
rewrite_all (GtCall *call, const GPtrArray *gradients, GtOp op, gdouble a, gdouble b)
{
  gt_commit (call);
  for (guint i = 0; i < gradients->len && !call->failed; i++)
    {
      GTensor *gradient = gradients->pdata[i];
      GtType wide = gt_type_arithmetic (gradient->array.type);
      g_autoptr (GTensor) first =
          gt_literal (GT_DOUBLE (gt_scalar_cast (&GT_DOUBLE (a), wide).value.real));
      g_autoptr (GTensor) second =
          gt_literal (GT_DOUBLE (gt_scalar_cast (&GT_DOUBLE (b), wide).value.real));
      GTensor *same = gt_apply (call, op, (GTensor *[]){ gradient, first, second }, gradient);

      g_clear_object (&same);
    }
  return !call->failed;
}

/* Multiplies by @top / @bottom. That may be out of range where the products aren't, so most of a tiny
 * factor is applied first, in powers of two, which round nothing. */
static void
scale_all (GtCall *call, const GPtrArray *gradients, gdouble top, gdouble bottom)
{
  while (top > 0 && top / bottom < 0x1p-100 && !call->failed)
    {
      rewrite_all (call, gradients, GT_OP_multiply, 0x1p-100, 0);
      bottom *= 0x1p-100;
    }
  rewrite_all (call, gradients, GT_OP_multiply, top / bottom, 0);
}

static gboolean
check_limit (GtCall *call, gdouble limit)
{
  return limit >= 0
         || gt_fail (call, INVALID_ARGUMENT, "the limit must be at least 0, not %g", limit);
}

static gdouble
clip_by_norm (GtCall *call, const GPtrArray *gradients, gdouble max_norm, gdouble order)
{
  gdouble unit = 1;
  gdouble norm;

  if (!check_limit (call, max_norm)
      || !(order >= 1
           || gt_fail (call, INVALID_ARGUMENT, "the order must be at least 1, not %g", order)))
    return 0;
  norm = measure_all (call, gradients, order, unit);
  if (isinf (norm))
    norm = measure_all (call, gradients, order, unit = SMALL_UNIT);

  if (isfinite (norm) && norm / unit > max_norm)
    {
      if (unit != 1)
        rewrite_all (call, gradients, GT_OP_multiply, unit, 0);
      scale_all (call, gradients, max_norm, norm);
    }
  return call->failed ? 0 : norm / unit;
}

/**
 * gtensor_clip_grad_norm: (attributes repeatable=false)
 * @parameters: (array length=n_parameters) (nullable): leaves, of any float types and on any devices
 * @n_parameters: the length of @parameters
 * @max_norm: the greatest norm to let through
 * @order: (attributes default=2): 2 for the Euclidean length, any other power from 1 up, or infinity
 *   for the greatest magnitude
 * @error: return location for a #GError, or %NULL
 *
 * Takes the norm of all the parameters' gradients, as if they were one vector. If that exceeds
 * @max_norm, it scales them all in place so that their norm is @max_norm. A parameter with no
 * gradient is skipped, and one that is listed twice counts once. Nothing overflows on the way.
 *
 * If a gradient has an infinity or NaN, the norm is that too, and no gradient changes. Skip the
 * optimiser's step then.
 *
 * Returns: the norm before any scaling, or 0 on error
 *
 * Since: 1.1
 */
gdouble
gtensor_clip_grad_norm (
    GTensor *const *parameters, gsize n_parameters, gdouble max_norm, gdouble order, GError **error)
{
  GT_REQUIRE (gt_are_tensors (parameters, n_parameters), 0);

  GtCall *call = GT_CALL ("clip_grad_norm", error);
  g_autoptr (GPtrArray) gradients = list_gradients (call, parameters, n_parameters);

  return GT_UNRECORDED (clip_by_norm (call, gradients, max_norm, order));
}

/**
 * gtensor_clip_grad_value:
 * @parameters: (array length=n_parameters) (nullable): leaves, of any float types and on any devices
 * @n_parameters: the length of @parameters
 * @limit: the greatest magnitude to let through
 * @error: return location for a #GError, or %NULL
 *
 * Holds each element of the parameters' gradients between -@limit and @limit, in place. NaN stays,
 * and a parameter with no gradient is skipped.
 *
 * Returns: %TRUE on success
 *
 * Since: 1.1
 */
gboolean
gtensor_clip_grad_value (GTensor *const *parameters,
                         gsize n_parameters,
                         gdouble limit,
                         GError **error)
{
  GT_REQUIRE (gt_are_tensors (parameters, n_parameters), FALSE);

  GtCall *call = GT_CALL ("clip_grad_value", error);
  g_autoptr (GPtrArray) gradients = list_gradients (call, parameters, n_parameters);

  return check_limit (call, limit)
         && GT_UNRECORDED (rewrite_all (call, gradients, GT_OP_clip, -limit, limit));
}
