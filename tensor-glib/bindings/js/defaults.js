// The usual values of arguments that may be left out, by function. The TypeScript declarations
// are written from this table, which has one function to a line.

export const DEFAULTS = {
    adam: {learning_rate: 1e-3, beta1: 0.9, beta2: 0.999, epsilon: 1e-8, weight_decay: 0},
    adamw: {learning_rate: 1e-3, beta1: 0.9, beta2: 0.999, epsilon: 1e-8, weight_decay: 0.01},
    backward: {keep_graph: false},
    batch_norm: {training: false, momentum: 0.1, epsilon: 1e-5},
    binary_cross_entropy: {reduction: 'mean'},
    binary_cross_entropy_with_logits: {reduction: 'mean'},
    cross_entropy: {axis: 1, reduction: 'mean'},
    gradients: {keep_graph: false, differentiable: false},
    layer_norm: {epsilon: 1e-5, axes: []},
    log_softmax: {axis: -1},
    mse_loss: {reduction: 'mean'},
    rms_norm: {epsilon: 1e-6, axes: []},
    scaled_dot_product_attention: {is_causal: false, dropout: 0},
    sgd: {learning_rate: 1e-3, momentum: 0, weight_decay: 0, nesterov: false},
    softmax: {axis: -1},
};
