# frozen_string_literal: true

module GTensor
  # The values of arguments that are left out, which follow the array API standard, and for
  # neural networks PyTorch. JavaScript and Vala have the same ones, as a test checks.
  module Defaults
    BY_PARAMETER = {
      absolute: 1e-8, axis1: -2, axis2: -1, complete: false, correction: 0, descending: false,
      endpoint: true, equal_nan: false, full_matrices: true,
      include_initial: false, indexing: :xy, invert: false, keep_dimensions: false, largest: true,
      min_length: 0, mode: :constant, norm: :frobenius, offset: 0, relative: 1e-5, side: :left,
      step: 1, upper: false
    }.freeze

    BY_FUNCTION = {
      %w[backward gradients] => {keep_graph: false, differentiable: false},
      %w[argsort cross diff sort top_k vecdot] => {axis: -1},
      %w[put_along_axis scatter scatter_add take_along_axis] => {axis: -1},
      %w[concat expand_dims split split_evenly stack unstack] => {axis: 0},
      %w[arange arange_int64] => {start: 0},
      %w[arange empty eye full linspace normal one_hot ones uniform zeros] => {data_type: :f64},
      %w[linspace_scalars] => {data_type: :f64},
      %w[arange_int64 integers] => {data_type: :i64},
      %w[copy to_bytes] => {order: :row_major},
      %w[diff] => {order: 1},
      %w[normal] => {mean: 0, deviation: 1},
      %w[tensordot] => {n_axes: 2},
      %w[uniform] => {low: 0, high: 1},
      %w[vector_norm vector_norm_axes] => {order: 2},

      %w[conv1d] => {stride: 1, padding: 0, dilation: 1, groups: 1},
      %w[conv2d] => {stride: [], padding: [], dilation: [], groups: 1},
      %w[avg_pool1d max_pool1d] => {padding: 0, dilation: 1, ceil_mode: false, count_padding: true},
      %w[avg_pool2d max_pool2d] => {
        stride: [], padding: [], dilation: [], ceil_mode: false, count_padding: true
      },
      %w[resize_bilinear] => {align_corners: false},
      %w[log_softmax softmax] => {axis: -1},
      %w[layer_norm] => {epsilon: 1e-5, axes: []},
      %w[rms_norm] => {epsilon: 1e-6, axes: []},
      %w[batch_norm] => {training: false, momentum: 0.1, epsilon: 1e-5},
      %w[scaled_dot_product_attention] => {is_causal: false, dropout: 0},
      %w[cross_entropy] => {axis: 1, reduction: :mean},
      %w[binary_cross_entropy binary_cross_entropy_with_logits mse_loss] => {reduction: :mean},
      %w[sgd] => {learning_rate: 1e-3, momentum: 0, weight_decay: 0, nesterov: false},
      %w[adam adamw] => {learning_rate: 1e-3, beta1: 0.9, beta2: 0.999, epsilon: 1e-8},
      %w[adam] => {weight_decay: 0},
      %w[adamw] => {weight_decay: 0.01}
    }.freeze

    def self.fetch(function, parameter, &)
      BY_FUNCTION.each do |functions, values|
        return values[parameter] if values.key?(parameter) && functions.include?(function)
      end
      BY_PARAMETER.fetch(parameter, &)
    end
  end
  private_constant :Defaults
end
