/* The jobs of softmax, its logarithm and cross entropy. Their parameters are the declared arguments. */

#include "backends/cpu/backend.h"
#include "backends/cpu/layers/layer.h"
#include "core/declaration.h"

#define STEP GT_LAYER_STEP
#define FIND_TOP STEP (find_top, take_top)

/* Up to here, every class's number is exact in f32. */
#define MAX_CLASSES (1 << 24)

static const GtArgument *
get_argument (const GtJob *job, gint place)
{
  return (const GtArgument *) job->parameters + place;
}

gboolean
gt_cpu_softmax (GtCall *call, const GtJob *job)
{
  return gt_run_layer (call, &(GtLayer){ gt_type_arithmetic (job->outputs->type),
                                         { job->outputs, job->inputs },
                                         .axes = GT_AXIS (get_argument (job, 1)->axis),
                                         .steps = { FIND_TOP, STEP (sum_exponentials, invert_total),
                                                    STEP (softmax, none) } });
}

gboolean
gt_cpu_log_softmax (GtCall *call, const GtJob *job)
{
  return gt_run_layer (call,
                       &(GtLayer){ gt_type_arithmetic (job->outputs->type),
                                   { job->outputs, job->inputs },
                                   .axes = GT_AXIS (get_argument (job, 1)->axis),
                                   .steps = { FIND_TOP, STEP (sum_exponentials, take_logarithm),
                                              STEP (log_softmax, none) } });
}

/* Both kinds sum something along each lane, and then need only that, the result and its gradient. */
static gboolean
run_backward (GtCall *call, const GtJob *job, GtPassName sum, GtPassName slope)
{
  return gt_run_layer (
      call, &(GtLayer){ gt_type_arithmetic (job->outputs->type),
                        { job->outputs, &job->inputs[GT_BACKWARD_RESULT],
                          &job->inputs[GT_BACKWARD_GRADIENT] },
                        .axes = GT_AXIS (get_argument (job, 1)->axis),
                        .settings.numbers = { 1 },
                        .steps = { { sum, GT_FINISH_take_total }, { slope, GT_NO_FINISH } } });
}

gboolean
gt_cpu_softmax_backward (GtCall *call, const GtJob *job)
{
  return run_backward (call, job, GT_PASS_sum_products, GT_PASS_softmax_backward);
}

gboolean
gt_cpu_log_softmax_backward (GtCall *call, const GtJob *job)
{
  return run_backward (call, job, GT_PASS_sum_y, GT_PASS_log_softmax_backward);
}

/* In each job of cross entropy, the axis and the reduction are the last arguments, from @place on. */
static gdouble
get_share (const GtJob *job, gint place, const GtArray *x)
{
  gint64 n_classes = x->shape[get_argument (job, place)->axis];

  return gt_loss_share (get_argument (job, place + 1)->choice,
                        gt_array_size (x) / MAX (n_classes, 1));
}

static gboolean
sum_all (GtCall *call, const GtArray *terms, const GtArray *total)
{
  return gt_run_layer (call, &(GtLayer){ GT_F64,
                                         { NULL, terms, terms },
                                         { { total, GT_LANE_TOTAL, TRUE } },
                                         .is_pointwise = TRUE,
                                         .settings.numbers = { 1 },
                                         .steps = { STEP (sum_y, take_total) } });
}

/* Runs @steps, which give each lane's share of the loss, and sums those if the reduction asks. */
static gboolean
total_losses (GtCall *call, const GtJob *job, gint place, const GtLayer *steps)
{
  const GtLaneArray result = { job->outputs, GT_LANE_TOTAL, TRUE };
  GtLayer layer = *steps;
  GtLayerTemporary losses;
  gboolean is_done;

  layer.type = gt_type_arithmetic (job->outputs->type);
  layer.axes = GT_AXIS (get_argument (job, place)->axis);
  layer.settings.numbers[0] = get_share (job, place, job->inputs);
  layer.lane_arrays[1] = result;
  if (get_argument (job, place + 1)->choice == GTENSOR_LOSS_REDUCTION_NONE)
    return gt_run_layer (call, &layer);

  if (!gt_layer_temporary_init (&losses, call, GT_F64, job->inputs, layer.axes))
    return FALSE;
  layer.lane_arrays[1].array = &losses.array;
  is_done = gt_run_layer (call, &layer) && sum_all (call, &losses.array, job->outputs);
  gt_storage_unref (losses.array.storage);
  return is_done;
}

/* The parameters of cross_entropy_of_labels, in nn/cross-entropy.c. */
enum
{
  LOGITS,
  LABEL_WEIGHTS,
  SPREAD,
  LABELS,
  PICKED,
  CLASS_AXIS,
};

gboolean
gt_cpu_label_entropy (GtCall *call, const GtJob *job)
{
  const GtArray *inputs = job->inputs;
  GtLayer layer = { .arrays = { NULL, &inputs[LOGITS], [GT_LAYER_P0] = &inputs[SPREAD] },
                    .lane_arrays = { { &inputs[PICKED], GT_LANE_PICKED, FALSE } },
                    .steps = { FIND_TOP, STEP (sum_exponentials, take_logarithm),
                               STEP (none, label_loss) } };

  if (gt_is_present (&inputs[LABEL_WEIGHTS]))
    {
      layer.lane_arrays[2] = (GtLaneArray){ &inputs[LABELS], GT_LANE_LABEL, FALSE };
      layer.lane_arrays[3] = (GtLaneArray){ &inputs[LABEL_WEIGHTS], GT_LANE_LABEL_WEIGHT, FALSE };
      layer.steps[2].finish = GT_FINISH_weighted_label_loss;
    }
  if (gt_is_present (&inputs[SPREAD]))
    layer.steps[3] = (GtLayerStep) STEP (sum_spread_shortfalls, add_spread_loss);
  return total_losses (call, job, CLASS_AXIS, &layer);
}

gboolean
gt_cpu_probability_entropy (GtCall *call, const GtJob *job)
{
  return total_losses (call, job, 2,
                       &(GtLayer){ .arrays = { NULL, &job->inputs[0], &job->inputs[1] },
                                   .steps = { FIND_TOP, STEP (sum_exponentials, take_logarithm),
                                              STEP (sum_shortfalls, probability_loss) } });
}

static gboolean
run_entropy_backward (GtCall *call, const GtJob *job, gint place, GtLayer *layer)
{
  const GtArray *gradient = &job->inputs[GT_BACKWARD_GRADIENT];
  const GtArray *x = &job->inputs[GT_BACKWARD_OPERANDS];

  layer->type = gt_type_arithmetic (gradient->type);
  layer->arrays[GT_LAYER_OUT] = job->outputs;
  layer->arrays[GT_LAYER_X] = x;
  layer->lane_arrays[1] = (GtLaneArray){ gradient, GT_LANE_SLOPE, FALSE };
  layer->axes = GT_AXIS (get_argument (job, place)->axis);
  layer->settings = (GtLayerSettings){ .numbers = { 1, get_share (job, place, x) } };
  return gt_run_layer (call, layer);
}

/* Adds the label weights and the spread to the @layer of plain labels, and runs that. */
static gboolean
run_weighted_backward (GtCall *call, const GtJob *job, GtLayer *layer)
{
  const GtArray *operands = &job->inputs[GT_BACKWARD_OPERANDS];
  g_autoptr (GtStorage) storage = NULL;
  GtLayerTemporary total;

  if (!gt_layer_temporary_init (&total, call, GT_F64, &operands[LOGITS], GT_EVERY_AXIS))
    return FALSE;
  storage = total.array.storage;
  *(gdouble *) storage->data = 0;
  if (gt_is_present (&operands[SPREAD])
      && !sum_all (call, &operands[SPREAD], &(GtArray){ storage, 0, GT_F64, 0, NULL, NULL }))
    return FALSE;

  layer->arrays[GT_LAYER_P1] = &operands[SPREAD];
  layer->lane_arrays[2] = (GtLaneArray){ &operands[LABEL_WEIGHTS], GT_LANE_LABEL_WEIGHT, FALSE };
  layer->lane_arrays[3] = (GtLaneArray){ &total.array, GT_LANE_TOTAL, FALSE };
  layer->steps[3] = (GtLayerStep) STEP (none, add_label_weight);
  layer->steps[4] = (GtLayerStep) STEP (weighted_labels_backward, none);
  return run_entropy_backward (call, job, CLASS_AXIS, layer);
}

gboolean
gt_cpu_label_entropy_backward (GtCall *call, const GtJob *job)
{
  const GtArray *x = &job->inputs[GT_BACKWARD_OPERANDS];
  const gint axis = get_argument (job, CLASS_AXIS)->axis;
  g_autoptr (GtStorage) storage = NULL;
  GtLayerTemporary classes;
  GtLayer layer = { .arrays[GT_LAYER_P0] = &classes.array,
                    .lane_arrays = { { x + LABELS, GT_LANE_LABEL, FALSE } },
                    .steps = { STEP (none, scale_slope), FIND_TOP,
                               STEP (sum_exponentials, invert_total),
                               STEP (labels_backward, none) } };
  GtArray vector;

  if (x->shape[axis] > MAX_CLASSES
      || !gt_layer_temporary_init (&classes, call, gt_type_arithmetic (x->type), x,
                                   ~GT_AXIS (axis)))
    return FALSE;
  storage = classes.array.storage;
  vector =
      (GtArray){ storage, 0, classes.array.type, 1, classes.shape + axis, classes.strides + axis };
  return gt_cpu_ramp (call, &(GtJob){ "ramp", &vector, NULL,
                                      &(GtRampParameters){ GT_INT64 (0), GT_INT64 (1) } })
         && (gt_is_present (x + LABEL_WEIGHTS)
                 ? run_weighted_backward (call, job, &layer)
                 : run_entropy_backward (call, job, CLASS_AXIS, &layer));
}

gboolean
gt_cpu_probability_entropy_backward (GtCall *call, const GtJob *job)
{
  return run_entropy_backward (
      call, job, 2,
      &(GtLayer){ .arrays[GT_LAYER_Y] = &job->inputs[GT_BACKWARD_OPERANDS + 1],
                  .steps = { STEP (none, scale_slope), FIND_TOP,
                             STEP (sum_exponentials, invert_total), STEP (sum_y, take_total),
                             STEP (probabilities_backward, none) } });
}
