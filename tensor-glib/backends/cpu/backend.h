#pragma once

/* The CPU's kernels for the jobs that backends/jobs.h describes. */

#include "backends/jobs.h"

GtJobFunc gt_cpu_map, gt_cpu_copy, gt_cpu_reduce, gt_cpu_graph, gt_cpu_ramp, gt_cpu_scan,
    gt_cpu_gather, gt_cpu_scatter, gt_cpu_scatter_add, gt_cpu_locate, gt_cpu_sort, gt_cpu_search,
    gt_cpu_matmul, gt_cpu_random, gt_cpu_factor, gt_cpu_window, gt_cpu_resample, gt_cpu_count,
    gt_cpu_attention, gt_cpu_attention_gradient, gt_cpu_norm, gt_cpu_round_by_power,
    gt_cpu_replace_specials, gt_cpu_cross, gt_cpu_interleave, gt_cpu_triangle, gt_cpu_border,
    gt_cpu_offsets;

/* Those of layers/. */
GtJobFunc gt_cpu_activation, gt_cpu_activation_backward, gt_cpu_softmax, gt_cpu_softmax_backward,
    gt_cpu_log_softmax, gt_cpu_log_softmax_backward, gt_cpu_normalize, gt_cpu_normalize_backward,
    gt_cpu_moments, gt_cpu_norm_by_batch, gt_cpu_norm_by_running, gt_cpu_norm_by_running_backward,
    gt_cpu_label_entropy, gt_cpu_label_entropy_backward, gt_cpu_probability_entropy,
    gt_cpu_probability_entropy_backward, gt_cpu_loss, gt_cpu_loss_backward, gt_cpu_update;
