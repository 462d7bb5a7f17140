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

/* Whether a product of f32 is finite, and none of its factors is 0. */
static gboolean
has_ordinary_factors (GtCall *call, GTensor *self, GTensor *result)
{
  g_autoptr (GTensor) answer = GT_COMPUTE (call, "all(isfinite(result)) and all(x)",
                                           GT_TENSOR ("x", self), GT_TENSOR ("result", result));

  return answer != NULL && gt_first_element (call, answer).value.boolean;
}

/* A product of @x that may be divided by each factor, with its axes kept, or NULL. If one of f32
 * underflowed, it is found again in f64, where whatever is out of range is too small to count. */
static GTensor *
find_divisible_product (GtCall *call, GTensor *x, GTensor *result, GtAlong along)
{
  if (gt_are_normal (call, result, FALSE))
    return gt_insert_axes (call, result, along.dropped);
  return x->array.type == GT_F32 && has_ordinary_factors (call, x, result)
             ? gt_reduce_as (call, GT_REDUCE_PROD, x, GT_F64, GT_F64, along.axes, TRUE)
             : NULL;
}

/* The general rule for a product allows for zeros, overflow and higher derivatives, which takes several
 * passes. Without those, the product of the other elements is just the whole product over this one. */
static void
backward_product (const GtBackward *step)
{
  const GtAlong *along = step->record->data;
  GtCall *call = step->call;
  GTensor *x = step->saved[0];
  g_autoptr (GTensor) g = gt_insert_axes (call, step->gradients[0], along->dropped);
  g_autoptr (GTensor) product =
      gt_is_tracked (x) ? NULL : find_divisible_product (call, x, step->saved[1], *along);

  if (product == NULL)
    gt_run_reduction_backward (step, GT_REDUCE_PROD, along->axes);
  else
    step->results[0] =
        GT_COMPUTE (call, "product / x * g if is_f64 else f32(f64(product) * f64(g) / f64(x))",
                    GT_TENSOR ("x", x), GT_TENSOR ("product", product), GT_TENSOR ("g", g),
                    GT_FLAG ("is_f64", x->array.type == GT_F64));
}

/* Data: a GtAlong. Saved: the input and the result. */
static const GtRule product_rule = { backward_product, FALSE };

static void
record_reduction (
    GtCall *call, GtReduction reduction, GTensor *self, GtType type, GtAlong along, GTensor *result)
{
  GtRecord *record;

  if (reduction != GT_REDUCE_PROD || !self->device->is_cpu || !gt_type_is (type, GT_REAL)
      || self->array.type != type || result->array.type != type)
    {
      gt_record_reduction (call, reduction, self, type, along.axes, result);
      return;
    }
  record = GT_RECORD (call, &product_rule, result, self);
  gt_record_copy_data (record, &along, sizeof along);
  gt_record_save (record, self);
  gt_record_save (record, result);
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
  if (gt_is_tracked (self))
    record_reduction (call, reduction, self, type, (GtAlong){ axes, keep_dimensions ? 0 : axes },
                      result);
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
