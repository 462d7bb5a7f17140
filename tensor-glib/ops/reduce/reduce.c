/* Runs a reduction as the job "reduce", and records its gradient. */

#include "ops/reduce/reduce.h"

#include "ops/data/allocate.h"
#include "ops/data/element.h"
#include "ops/evaluate/eager-gradients.h"
#include "ops/evaluate/formula.h"
#include "ops/views/views.h"

#include <float.h>

GTensor *
gt_run_reduction (GtCall *call,
                  const gchar *job,
                  const GtReduceParameters *parameters,
                  GTensor *self,
                  GtType result_type,
                  gboolean keep_dimensions)
{
  GtAxes axes = parameters->axes;
  GtLayout visible;
  GtLayout aligned;
  GtArray out;
  GTensor *result;

  if (!gt_check_usable (call, self)
      || !gt_check_reducible (call, parameters->reduction, parameters->type,
                              gt_tensor_dimensions (self), axes))
    return NULL;

  gt_reduce_dimensions (gt_tensor_dimensions (self), axes, keep_dimensions ? 0 : axes, &visible);
  result = gt_allocate (call, self, result_type, &visible);
  if (result == NULL)
    return NULL;

  /* The job sees the result with the input's rank, even where the reduced axes are dropped. */
  gt_layout_init (&aligned, 0);
  for (gint axis = 0, next = 0; axis < self->array.rank; axis++)
    if (!(axes & GT_AXIS (axis)) || keep_dimensions)
      gt_layout_append_axis (&aligned, result, next++);
    else
      gt_layout_append (&aligned, 1, 0, NULL);

  out = gt_layout_array (&aligned, result->array.storage, result->array.type);
  if (!gt_backend (self)->run (call, &(GtJob){ job, &out, &self->array, parameters }))
    g_clear_object (&result);
  return gt_finish (call, result);
}

gboolean
gt_are_normal (GtCall *call, GTensor *self, gboolean may_be_zero)
{
  g_autoptr (GTensor) answer = GT_UNRECORDED (
      GT_COMPUTE (call, "all(isfinite(x) and (abs(x) >= least or x == 0 and may_be_zero))",
                  GT_TENSOR ("x", self), GT_FLAG ("may_be_zero", may_be_zero),
                  GT_NUMBER ("least", self->array.type == GT_F64 ? DBL_MIN : FLT_MIN)));

  return answer != NULL && gt_first_element (call, answer).value.boolean;
}

/* The product of the other elements is the whole product over this one. In f64, whatever is out of
 * range on the way is too small for a gradient of f32. */
static void
backward_by_division (const GtBackward *step)
{
  const GtAlong *along = step->record->data;
  GtCall *call = step->call;
  GTensor *x = step->saved[0];
  g_autoptr (GTensor) g = gt_insert_axes (call, step->gradients[0], along->dropped);
  /* The derivative of the quotient has terms that cancel, for which a product in f32 is too coarse. */
  gboolean is_too_coarse = gt_is_tracked (x) && x->array.type == GT_F32;
  g_autoptr (GTensor) product =
      step->saved[1] != NULL && !is_too_coarse
          ? gt_insert_axes (call, step->saved[1], along->dropped)
          : gt_reduce_as (call, GT_REDUCE_PROD, x, GT_F64, GT_F64, along->axes, TRUE);

  step->results[0] =
      GT_COMPUTE (call, "product / x * g if is_f64 else f32(f64(product) * f64(g) / f64(x))",
                  GT_TENSOR ("x", x), GT_TENSOR ("product", product), GT_TENSOR ("g", g),
                  GT_FLAG ("is_f64", x->array.type == GT_F64));
}

/* Data: a GtAlong. Saved: the input, and the result unless that underflowed. */
static const GtRule division_rule = { backward_by_division, FALSE };

/* Whether a product of f32 is finite, and none of its factors is 0. */
static gboolean
has_ordinary_factors (GtCall *call, GTensor *self, GTensor *result)
{
  g_autoptr (GTensor) answer =
      GT_UNRECORDED (GT_COMPUTE (call, "all(isfinite(result)) and all(x)", GT_TENSOR ("x", self),
                                 GT_TENSOR ("result", result)));

  return answer != NULL && gt_first_element (call, answer).value.boolean;
}

/* The general rule for a product allows for zeros and for overflow, which takes several passes. This
 * records a shorter one where it holds, and tells whether it did. */
static gboolean
record_division (GtCall *call, GTensor *self, GtType type, GtAlong along, GTensor *result)
{
  gboolean is_normal;
  GtRecord *record;

  if (!self->device->is_cpu || !gt_type_is (type, GT_REAL) || self->array.type != type
      || result->array.type != type)
    return FALSE;
  is_normal = gt_are_normal (call, result, FALSE);
  if (!is_normal && !(type == GT_F32 && has_ordinary_factors (call, self, result)))
    return FALSE;
  record = GT_RECORD (call, &division_rule, result, self);
  gt_record_copy_data (record, &along, sizeof along);
  gt_record_save (record, self);
  gt_record_save (record, is_normal ? result : NULL);
  return TRUE;
}

GTensor *
gt_reduce_as (GtCall *call,
              GtReduction reduction,
              GTensor *self,
              GtType type,
              GtType result_type,
              GtAxes axes,
              gboolean keep_dimensions)
{
  GTensor *result =
      gt_run_reduction (call, "reduce", &(GtReduceParameters){ reduction, type, axes, 0 }, self,
                        result_type, keep_dimensions);

  if (result == NULL)
    return gt_fail_null (call, NOT_SUPPORTED, "the device has no kernel for 'reduce'");
  axes &= GT_FIRST_AXES (self->array.rank);
  if (gt_is_tracked (self)
      && !(reduction == GT_REDUCE_PROD
           && record_division (call, self, type, (GtAlong){ axes, keep_dimensions ? 0 : axes },
                               result)))
    gt_record_reduction (call, reduction, self, type, axes, keep_dimensions, result);
  return gt_finish (call, result);
}

GTensor *
gt_reduce (
    GtCall *call, GtReduction reduction, GTensor *self, GtAxes axes, gboolean keep_dimensions)
{
  if (!gt_check_usable (call, self))
    return NULL;
  return gt_reduce_as (
      call, reduction, self, gt_reduction_operand_type (reduction, self->array.type),
      gt_reduction_result_type (reduction, self->array.type), axes, keep_dimensions);
}
