/* The jobs of activations, and of the losses that take each element alone. Each is one pass, which has
 * the job's name. */

#include "backends/cpu/backend.h"
#include "backends/cpu/layers/layer.h"
#include "core/declaration.h"

static GtPassName
find_pass (const gchar *name)
{
#define FIND_PASS(pass, uses)                                                                      \
  if (g_str_equal (name, #pass))                                                                   \
    return GT_PASS_##pass;
  GT_EACH_POINTWISE_PASS (FIND_PASS)
  g_assert_not_reached ();
}

static GtLayer
describe (const GtJob *job, const GtArray *x, const GtArray *y, const GtArray *z)
{
  return (GtLayer){ gt_type_arithmetic (job->outputs->type),
                    { job->outputs, x, y, z },
                    .is_pointwise = TRUE,
                    .steps = { { find_pass (job->name), GT_NO_FINISH } } };
}

static gboolean
activate (GtCall *call, const GtJob *job, const GtArray *x, const GtArray *gradient)
{
  GtLayer layer = describe (job, x, gradient, NULL);

  if (layer.steps->pass == GT_PASS_softplus || layer.steps->pass == GT_PASS_softplus_backward)
    {
      gdouble beta = ((const GtArgument *) job->parameters)[1].number;

      /* Beyond this, the lift of exponentials is too little or too much for dividing by beta. */
      if (fabs (beta) < 0x1p-30 || fabs (beta) > 0x1p30)
        return FALSE;
      layer.settings = (GtLayerSettings){ .numbers = { beta, 1 / beta } };
    }
  return gt_run_layer (call, &layer);
}

gboolean
gt_cpu_activation (GtCall *call, const GtJob *job)
{
  return activate (call, job, job->inputs, NULL);
}

gboolean
gt_cpu_activation_backward (GtCall *call, const GtJob *job)
{
  const GtArray *x = &job->inputs[GT_BACKWARD_OPERANDS];

  return activate (call, job, gt_is_present (x) ? x : &job->inputs[GT_BACKWARD_RESULT],
                   &job->inputs[GT_BACKWARD_GRADIENT]);
}

static gdouble
get_share (const GtJob *job, const GtArray *x)
{
  return gt_loss_share (((const GtArgument *) job->parameters)[2].choice, gt_array_size (x));
}

gboolean
gt_cpu_loss (GtCall *call, const GtJob *job)
{
  GtLayer layer = describe (job, &job->inputs[0], &job->inputs[1], NULL);

  if (((const GtArgument *) job->parameters)[2].choice != GTENSOR_LOSS_REDUCTION_NONE)
    {
      layer.arrays[GT_LAYER_OUT] = NULL;
      layer.lane_arrays[0] = (GtLaneArray){ job->outputs, GT_LANE_TOTAL, TRUE };
      layer.settings.numbers[0] = get_share (job, job->inputs);
      layer.steps->finish = GT_FINISH_take_total;
    }
  return gt_run_layer (call, &layer);
}

gboolean
gt_cpu_loss_backward (GtCall *call, const GtJob *job)
{
  const GtArray *x = &job->inputs[GT_BACKWARD_OPERANDS];
  const GtArray *gradient = &job->inputs[GT_BACKWARD_GRADIENT];
  GtLayer layer = describe (job, x, x + 1, gradient);

  layer.type = gt_type_arithmetic (gradient->type);
  layer.settings.numbers[0] = get_share (job, x);
  /* The least divisor in the slope of binary cross entropy, as in nn/losses.c. */
  layer.settings.numbers[1] = x->type == GT_F16 ? 2e-5 : 1e-12;
  return gt_run_layer (call, &layer);
}
