/* The CPU back end's table of jobs. Each job's driver is in the folder of its name or family. */

#include "backends/cpu/backend.h"

#include "backends/cpu/storage.h"
#include "core/device.h"

static GtStorage *
allocate (GtCall *call, GTensorDevice *device, gint64 size, gboolean zeroed)
{
  return gt_cpu_allocate (call, size, zeroed);
}

/* The table is searched in order, so the jobs that small calls make come first. */
static const GtNamedKernel kernels[] = {
  { "map", gt_cpu_map },
  { "copy", gt_cpu_copy },
  { "reduce", gt_cpu_reduce },
  { "graph", gt_cpu_graph },
  { "ramp", gt_cpu_ramp },
  { "scan", gt_cpu_scan },
  { "gather", gt_cpu_gather },
  { "scatter", gt_cpu_scatter },
  { "scatter_add", gt_cpu_scatter_add },
  { "offsets", gt_cpu_offsets },
  { "interleave", gt_cpu_interleave },
  { "triangle", gt_cpu_triangle },
  { "border", gt_cpu_border },
  { "locate", gt_cpu_locate },
  { "sort", gt_cpu_sort },
  { "search", gt_cpu_search },
  { "matmul", gt_cpu_matmul },
  { "cross", gt_cpu_cross },
  { "random", gt_cpu_random },
  { "factor", gt_cpu_factor },
  { "window", gt_cpu_window },
  { "resample", gt_cpu_resample },
  { "count", gt_cpu_count },
  { "norm", gt_cpu_norm },
  { "round_by_power", gt_cpu_round_by_power },
  { "replace_specials", gt_cpu_replace_specials },
  { "attention", gt_cpu_attention },
  { "attention_gradient", gt_cpu_attention_gradient },
  { "update", gt_cpu_update },
  { "relu", gt_cpu_activation },
  { "relu_backward", gt_cpu_activation_backward },
  { "gelu", gt_cpu_activation },
  { "gelu_backward", gt_cpu_activation_backward },
  { "gelu_tanh", gt_cpu_activation },
  { "gelu_tanh_backward", gt_cpu_activation_backward },
  { "silu", gt_cpu_activation },
  { "silu_backward", gt_cpu_activation_backward },
  { "softplus", gt_cpu_activation },
  { "softplus_backward", gt_cpu_activation_backward },
  { "softmax", gt_cpu_softmax },
  { "softmax_backward", gt_cpu_softmax_backward },
  { "log_softmax", gt_cpu_log_softmax },
  { "log_softmax_backward", gt_cpu_log_softmax_backward },
  { "layer_norm", gt_cpu_normalize },
  { "layer_norm_backward", gt_cpu_normalize_backward },
  { "rms_norm", gt_cpu_normalize },
  { "rms_norm_backward", gt_cpu_normalize_backward },
  { "moments", gt_cpu_moments },
  { "norm_by_batch", gt_cpu_norm_by_batch },
  { "norm_by_running", gt_cpu_norm_by_running },
  { "norm_by_running_backward", gt_cpu_norm_by_running_backward },
  { "cross_entropy_of_labels", gt_cpu_label_entropy },
  { "cross_entropy_of_labels_backward", gt_cpu_label_entropy_backward },
  { "cross_entropy_of_probabilities", gt_cpu_probability_entropy },
  { "cross_entropy_of_probabilities_backward", gt_cpu_probability_entropy_backward },
  { "binary_cross_entropy", gt_cpu_loss },
  { "binary_cross_entropy_backward", gt_cpu_loss_backward },
  { "binary_cross_entropy_with_logits", gt_cpu_loss },
  { "binary_cross_entropy_with_logits_backward", gt_cpu_loss_backward },
  { "mse_loss", gt_cpu_loss },
  { "mse_loss_backward", gt_cpu_loss_backward },
  { NULL, NULL },
};

static gboolean
run (GtCall *call, const GtJob *job)
{
  return gt_run_from_table (call, kernels, job);
}

const GtBackend gt_cpu_backend = { .run = run, .allocate = allocate };
