/* The jobs of layer, RMS and batch normalization. Their parameters are the declared arguments. */

#include "backends/cpu/backend.h"
#include "backends/cpu/layers/layer.h"
#include "core/declaration.h"
#include "core/promotion.h"

#define STEP GT_LAYER_STEP
#define FIND_MOMENTS STEP (none, start_moments), STEP (sum_deviations, take_moments)
#define FIND_SCALE FIND_MOMENTS, STEP (none, choose_scale)

/* How many coefficients make an element's normal form. */
#define N_FORM_VALUES 4

/* What the jobs have in common. Any array but x may be absent. */
typedef struct
{
  const GtArray *x;
  const GtArray *weight;
  const GtArray *bias;
  GtAxes axes;
  GtLayerSettings settings;
} Normalization;

/* @operands are the arrays of the tensor parameters. RMS normalization has no bias among them. */
static Normalization
describe (const GtJob *job, const GtArray *operands)
{
  const gboolean is_centred = !g_str_has_prefix (job->name, "rms_norm");
  const GtArgument *epsilon = (const GtArgument *) job->parameters + (is_centred ? 3 : 2);

  return (Normalization){ operands,
                          &operands[1],
                          is_centred ? &operands[2] : NULL,
                          epsilon[1].axis_set.mask & GT_FIRST_AXES (operands->rank),
                          { { epsilon->number }, is_centred } };
}

static gint64
get_length (const GtArray *array, const GtArray *x, gint axis)
{
  gint own = axis - (x->rank - array->rank);

  return own < 0 ? 1 : array->shape[own];
}

/* Whether @array is absent, or has length 1 on all axes of @x but @axes. If it @is_whole, it must have
 * the length of @x on those. */
static gboolean
spans (const GtArray *array, const GtArray *x, GtAxes axes, gboolean is_whole)
{
  for (gint axis = 0; gt_is_present (array) && axis < x->rank; axis++)
    if (axes & GT_AXIS (axis) ? is_whole && get_length (array, x, axis) != x->shape[axis]
                              : get_length (array, x, axis) != 1)
      return FALSE;
  return TRUE;
}

/* Each lane's weight or bias, which is 1 or 0 if @array is absent. */
static GtLaneArray
get_lane_parameter (const GtArray *array, GtLaneValue value)
{
  static gdouble numbers[] = { 1, 0 };
  static GtStorage storage = { .data = (gchar *) numbers };
  static const GtArray one = { &storage, 0, GT_F64, 0, NULL, NULL };
  static const GtArray zero = { &storage, sizeof (gdouble), GT_F64, 0, NULL, NULL };

  return (GtLaneArray){ gt_is_present (array)     ? array
                        : value == GT_LANE_WEIGHT ? &one
                                                  : &zero,
                        value, FALSE };
}

/* Runs @layer, whose steps so far find the scale, with the pass that suits the weight and the bias. */
static gboolean
run_forward (GtCall *call, const GtJob *job, const Normalization *self, GtLayer *layer)
{
  GtLayerStep *last = layer->steps;

  while (last->finish != GT_NO_FINISH)
    last++;
  layer->type = gt_type_arithmetic (gt_promote (job->outputs->type, self->x->type));
  layer->arrays[GT_LAYER_OUT] = job->outputs;
  layer->arrays[GT_LAYER_X] = self->x;
  layer->axes = self->axes;
  layer->settings = self->settings;
  if (spans (self->weight, self->x, self->axes, TRUE)
      && spans (self->bias, self->x, self->axes, TRUE))
    {
      layer->arrays[GT_LAYER_P0] = self->weight;
      layer->arrays[GT_LAYER_P1] = self->bias;
      last->pass = GT_PASS_normalize;
    }
  else if (spans (self->weight, self->x, ~self->axes, FALSE)
           && spans (self->bias, self->x, ~self->axes, FALSE))
    {
      layer->lane_arrays[2] = get_lane_parameter (self->weight, GT_LANE_WEIGHT);
      layer->lane_arrays[3] = get_lane_parameter (self->bias, GT_LANE_BIAS);
      last->pass = GT_PASS_normalize_channels;
    }
  return last->pass != GT_NO_PASS && gt_run_layer (call, layer);
}

gboolean
gt_cpu_normalize (GtCall *call, const GtJob *job)
{
  Normalization self = describe (job, job->inputs);

  return run_forward (call, job, &self, &(GtLayer){ .steps = { FIND_SCALE } });
}

gboolean
gt_cpu_moments (GtCall *call, const GtJob *job)
{
  return gt_run_layer (call, &(GtLayer){ gt_type_arithmetic (job->inputs->type),
                                         { NULL, job->inputs },
                                         { { &job->outputs[0], GT_LANE_CENTRE, TRUE },
                                           { &job->outputs[1], GT_LANE_SPREAD, TRUE } },
                                         *(const GtAxes *) job->parameters,
                                         .settings.is_centred = true,
                                         .steps = { FIND_MOMENTS } });
}

/* Batch normalization is given a centre and a spread for each channel, which @finish makes a scale of. */
static gboolean
normalize_channels (GtCall *call,
                    const GtJob *job,
                    const Normalization *self,
                    const GtArray *statistics,
                    GtFinishName finish)
{
  return run_forward (call, job, self,
                      &(GtLayer){ .lane_arrays = { { &statistics[0], GT_LANE_CENTRE, FALSE },
                                                   { &statistics[1], GT_LANE_SPREAD, FALSE } },
                                  .steps = { { GT_NO_PASS, finish } } });
}

gboolean
gt_cpu_norm_by_batch (GtCall *call, const GtJob *job)
{
  const GtTensors moments = ((const GtArgument *) job->parameters)[5].tensors;
  const Normalization self = describe (job, job->inputs);

  return normalize_channels (call, job, &self,
                             GT_ARRAYS (moments.items[0]->array, moments.items[1]->array),
                             GT_FINISH_choose_scale);
}

/* The running mean and variance follow the bias among the @operands, and then comes epsilon. */
static Normalization
describe_running (const GtJob *job, const GtArray *x, const GtArray *operands)
{
  return (Normalization){ x,
                          &operands[1],
                          &operands[2],
                          GT_FIRST_AXES (x->rank) & ~GT_AXIS (1),
                          { { ((const GtArgument *) job->parameters)[5].number }, true } };
}

gboolean
gt_cpu_norm_by_running (GtCall *call, const GtJob *job)
{
  const Normalization self = describe_running (job, job->inputs, job->inputs);

  return normalize_channels (call, job, &self, job->inputs + 3, GT_FINISH_choose_running_scale);
}

/* The input's gradient is the result's, normalized with no centre and no bias. Only the weight's
 * gradient reads the input. */
gboolean
gt_cpu_norm_by_running_backward (GtCall *call, const GtJob *job)
{
  const GtArray *operands = &job->inputs[GT_BACKWARD_OPERANDS];
  const GtArray *gradient = &job->inputs[GT_BACKWARD_GRADIENT];
  const Normalization self = describe_running (job, gradient, operands);
  const gboolean has_input = gt_is_present (operands);
  const GtArray *zero = get_lane_parameter (NULL, GT_LANE_BIAS).array;
  const GtLayer sums = { gt_type_arithmetic (gradient->type),
                         { NULL, has_input ? operands : gradient, gradient },
                         { { has_input ? &operands[3] : zero, GT_LANE_CENTRE, FALSE },
                           { &operands[4], GT_LANE_SPREAD, FALSE },
                           { &job->outputs[1], GT_LANE_WEIGHT_SLOPE, TRUE },
                           { &job->outputs[2], GT_LANE_BIAS_SLOPE, TRUE } },
                         self.axes,
                         .settings = self.settings,
                         .steps = { STEP (none, choose_running_scale),
                                    STEP (sum_slopes, take_slopes) } };

  if ((gt_is_present (&job->outputs[1]) || gt_is_present (&job->outputs[2]))
      && !gt_run_layer (call, &sums))
    return FALSE;
  return normalize_channels (call, job, &self, GT_ARRAYS (*zero, operands[4]),
                             GT_FINISH_choose_running_scale);
}

/* A weight for each position has a gradient that sums across the lanes. That is a second layer, whose
 * lanes run the other way, and to which @layer hands the normal form of each of its own. */
static gboolean
run_backward_by_position (GtCall *call, GtLayer *layer, const GtLaneArray *slopes)
{
  const GtArray *x = layer->arrays[GT_LAYER_X];
  const gboolean wants_slopes = gt_is_present (slopes[0].array) || gt_is_present (slopes[1].array);
  GtLayer across = { layer->type,
                     { NULL, x, layer->arrays[GT_LAYER_Y] },
                     { slopes[0], slopes[1] },
                     ~layer->axes,
                     .steps = { STEP (sum_parameter_slopes, take_slopes) } };
  GtLayerTemporary form[N_FORM_VALUES];
  gboolean is_done;
  gint n_made = 0;

  layer->lane_arrays[N_FORM_VALUES] = get_lane_parameter (NULL, GT_LANE_WEIGHT);
  for (; wants_slopes && n_made < N_FORM_VALUES
         && gt_layer_temporary_init (&form[n_made], call, layer->type, x, layer->axes);
       n_made++)
    {
      layer->lane_arrays[n_made] = (GtLaneArray){ &form[n_made].array, n_made, TRUE };
      across.arrays[GT_LAYER_P0 + n_made] = &form[n_made].array;
    }
  is_done = !call->failed && gt_run_layer (call, layer)
            && (!wants_slopes || gt_run_layer (call, &across));
  while (n_made > 0)
    gt_storage_unref (form[--n_made].array.storage);
  return is_done;
}

gboolean
gt_cpu_normalize_backward (GtCall *call, const GtJob *job)
{
  const Normalization self = describe (job, &job->inputs[GT_BACKWARD_OPERANDS]);
  const GtArray *gradient = &job->inputs[GT_BACKWARD_GRADIENT];
  const GtLaneArray slopes[] = { { &job->outputs[1], GT_LANE_WEIGHT_SLOPE, TRUE },
                                 { self.bias != NULL ? &job->outputs[2] : NULL, GT_LANE_BIAS_SLOPE,
                                   TRUE } };
  GtLayer layer = { gt_type_arithmetic (gradient->type),
                    { job->outputs, self.x, gradient },
                    .axes = self.axes,
                    .settings = self.settings,
                    .steps = { FIND_SCALE, STEP (sum_slopes, take_slopes),
                               STEP (normalize_backward, none) } };

  if (spans (self.weight, self.x, self.axes, TRUE)
      && spans (slopes[1].array, self.x, self.axes, TRUE))
    {
      layer.arrays[GT_LAYER_P0] = self.weight;
      return run_backward_by_position (call, &layer, slopes);
    }
  layer.lane_arrays[0] = slopes[0];
  layer.lane_arrays[1] = slopes[1];
  layer.lane_arrays[2] = get_lane_parameter (self.weight, GT_LANE_WEIGHT);
  return spans (self.weight, self.x, ~self.axes, TRUE)
         && spans (slopes[1].array, self.x, ~self.axes, TRUE) && gt_run_layer (call, &layer);
}
