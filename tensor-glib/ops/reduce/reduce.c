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

/* The product of the other elements is the whole product over this one. */
static void
backward_normal_product (const GtBackward *step)
{
  GtAxes dropped = *(const GtAxes *) step->record->data;
  GTensor *x = step->saved[0];
  g_autoptr (GTensor) product = gt_insert_axes (step->call, step->saved[1], dropped);
  g_autoptr (GTensor) g = gt_insert_axes (step->call, step->gradients[0], dropped);

  /* In f64, nothing that f32 multiplies or divides here is out of range. */
  step->results[0] =
      GT_COMPUTE (step->call, "product / x * g if is_f64 else f32(f64(product) * f64(g) / f64(x))",
                  GT_TENSOR ("x", x), GT_TENSOR ("product", product), GT_TENSOR ("g", g),
                  GT_FLAG ("is_f64", x->array.type == GT_F64));
}

/* Data: the axes that were dropped. Saved: the input and the result. */
static const GtRule normal_product_rule = { backward_normal_product, FALSE };

/* The general rule for a product allows for zeros and for overflow, which takes several passes. A
 * result that is all normal numbers shows that there is no need. */
static gboolean
record_normal_product (GtCall *call, GTensor *self, GtType type, GtAxes dropped, GTensor *result)
{
  GtRecord *record;

  if (!self->device->is_cpu || !gt_type_is (type, GT_REAL) || self->array.type != type
      || result->array.type != type || !gt_are_normal (call, result, FALSE))
    return FALSE;
  record = GT_RECORD (call, &normal_product_rule, result, self);
  gt_record_copy_data (record, &dropped, sizeof dropped);
  gt_record_save (record, self);
  gt_record_save (record, result);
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
  if (gt_is_tracked (self)
      && !(reduction == GT_REDUCE_PROD
           && record_normal_product (call, self, type,
                                     keep_dimensions ? 0 : axes & GT_FIRST_AXES (self->array.rank),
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
