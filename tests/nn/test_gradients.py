"""Gradients in every type, and at the extremes that finite differences can't reach."""

import numpy as np
import pytest

import gtensor as gt
from gtensor import nn
from support.arrays import FLOATS, tensor
from support.networks import EPSILONS, assert_accurate, draw, standardize, values_of

INF = np.inf
attend = nn.scaled_dot_product_attention
each_type = pytest.mark.parametrize("name", FLOATS)


def gradients(function, *inputs, seed=None):
    for each in inputs:
        each.requires_grad = True
    result = function(*inputs)
    result.backward(gt.ones_like(result) if seed is None else gt.asarray(seed).astype(result.dtype))
    return [each.grad for each in inputs]


CASES = {
    "relu": (nn.relu, [(4, 9)]),
    "gelu": (nn.gelu, [(40, 9)]),
    "gelu_tanh": (lambda x: nn.gelu(x, "tanh"), [(40, 9)]),
    "silu": (nn.silu, [(40, 9)]),
    "softmax": (nn.softmax, [(4, 9)]),
    "log_softmax": (nn.log_softmax, [(4, 9)]),
    "layer_norm": (nn.layer_norm, [(3, 4, 9), (9,), (9,)]),
    "rms_norm": (nn.rms_norm, [(3, 4, 9), (9,)]),
    "batch_norm": (lambda x, w, b: nn.batch_norm(x, None, None, w, b, True), [(5, 3, 4), [3], [3]]),
    "linear": (nn.linear, [(3, 4, 9), (5, 9), (5,)]),
    "embedding": (lambda w: nn.embedding([0, 2, 2], w), [(3, 5)]),
    "dropout": (lambda x: nn.dropout(x, 0.3, generator=gt.random.Generator(0)), [(4, 9)]),
    "attention": (lambda *qkvm: attend(*qkvm, scale=0.05), [(2, 3, 4), (5, 4), (5, 2), (3, 5)]),
    "cross_entropy": (lambda x: nn.cross_entropy(x, [0, 8, 2, 2]), [(4, 9)]),
    "logits": (nn.binary_cross_entropy_with_logits, [(4, 9), (4, 9)]),
    "mse_loss": (nn.mse_loss, [(4, 9), (4, 9)]),
}


@pytest.mark.parametrize("name", ["f16", "bf16", "f32"])
@pytest.mark.parametrize("case", CASES)
def test_narrow_types_agree_with_f64(rng, name, case):
    """The table of finite differences checks the gradients in f64."""
    function, shapes = CASES[case]
    narrow, wide = zip(*(draw(rng, name, *shape) for shape in shapes), strict=True)
    seed = rng.integers(1, 9, function(*narrow).shape) / 4
    expected = gradients(function, *map(tensor, wide), seed=seed)
    for actual, exact in zip(gradients(function, *narrow, seed=seed), expected, strict=True):
        assert actual.dtype == narrow[0].dtype
        scale = max(abs(values_of(exact)).max(), seed.max() if "softmax" in case else 0)
        bound = max(2 * EPSILONS[name], 2e-6) * scale
        np.testing.assert_allclose(values_of(actual), values_of(exact), 0, bound)


@each_type
@pytest.mark.parametrize("case", ["relu", "gelu", "gelu_tanh", "silu"])
def test_activations_at_extremes(name, case):
    x = tensor([-INF, -1e30, -6e4, 0, 6e4, 1e30, INF], name)
    [slopes] = gradients(CASES[case][0], x)
    assert_accurate(slopes, [0, 0, 0, 0 if case == "relu" else 0.5, 1, 1, 1], name)


@pytest.mark.parametrize("name", ["f32", "f64"])
@pytest.mark.parametrize(
    ("case", "at_0"),
    [("gelu", (2 / np.pi) ** 0.5), ("gelu_tanh", (2 / np.pi) ** 0.5), ("silu", 0.5)],
)
def test_second_derivatives_at_extremes(name, case, at_0):
    slope = gt.grad(lambda x: gt.sum(CASES[case][0](x)))
    curvature = gt.grad(lambda x: gt.sum(slope(x)))(tensor([-INF, -1e30, 0, 1e30, INF], name))
    tolerance = {"f32": 1e-5, "f64": 1e-15}[name]
    np.testing.assert_allclose(values_of(curvature), [0, 0, at_0, 0, 0], tolerance, 1e-30)


@each_type
def test_softmax_and_losses_at_extremes(name):
    lanes = [[1e30, 0, -INF], [-INF, 5, 5], [INF, INF, 0]]
    [slopes] = gradients(
        lambda x: nn.cross_entropy(x, [1, 0, 0], reduction="sum"), tensor(lanes, name)
    )
    assert_accurate(slopes, [[1, -1, 0], [-1, 0.5, 0.5], [-0.5, 0.5, 0]], name)

    [slopes] = gradients(nn.softmax, tensor([*lanes, [-INF] * 3], name), seed=[[1, 2, 3]] * 4)
    assert_accurate(slopes, [[0, 0, 0], [0, -0.25, 0.25], [-0.25, 0.25, 0], [0, 0, 0]], name)

    def binary(loss, values, targets):
        return gradients(lambda x: loss(x, targets, reduction="sum"), tensor(values, name))[0]

    slopes = binary(nn.binary_cross_entropy_with_logits, [INF, INF, -1e30, 0, 30], [1, 0, 1, 1, 1])
    assert_accurate(slopes, [0, 1, -1, -0.5, -1 / (1 + np.exp(30))], name)
    steepest = 5e4 if name == "f16" else 1e12
    slopes = binary(nn.binary_cross_entropy, [0, 0, 1, 1], [0, 1, 0, 1])
    assert_accurate(slopes, [0, -steepest, steepest, 0], name)


@pytest.mark.parametrize(("offset", "spread"), [(1e7, 2), (0, 1e30)])
def test_layer_norm_with_huge_offsets_and_magnitudes(rng, offset, spread):
    x, seed = tensor(rng.normal(offset, spread, 64), "f32"), rng.integers(-9, 9, 64)
    normal, deviation = standardize(values_of(x), 0, 0), values_of(x).std()
    expected = (seed - seed.mean() - normal * (seed * normal).mean()) / deviation
    [slopes] = gradients(lambda x: nn.layer_norm(x, eps=0), x, seed=seed)
    assert_accurate(slopes, expected, "f32", 9 / deviation)


@pytest.mark.parametrize("mask", [[[False] * 2, [True] * 2], [[-INF] * 2, [0.0] * 2]])
def test_a_query_that_sees_nothing_passes_no_gradient(rng, mask):
    q, k, v = (rng.normal(size=(2, 3)) for _ in range(3))
    masked = gradients(lambda *qkv: attend(*qkv, mask), *map(tensor, (q, k, v)))
    alone = gradients(attend, *map(tensor, (q[1:], k, v)))
    assert not values_of(masked[0])[0].any()
    for actual, expected in zip((masked[0][1:], *masked[1:]), alone, strict=True):
        assert_accurate(actual, values_of(expected), "f64", 1)


def test_gradients_have_the_types_and_names_of_their_inputs():
    x = gt.ones((2, 3), dtype=gt.bfloat16, names=("batch", "pixel"))
    weight = gt.ones((4, 3), dtype=gt.float32, names=("unit", "pixel"))
    gain, bias = gt.ones(4, dtype=gt.float16), gt.ones(4, names=("unit",))

    def network(x, weight, gain, bias):
        hidden = nn.layer_norm(nn.linear(x, weight, bias), gain)
        return attend(hidden, hidden, hidden)

    inputs = x, weight, gain, bias
    for gradient, each in zip(gradients(network, *inputs), inputs, strict=True):
        assert (gradient.dtype, gradient.names) == (each.dtype, each.names)


@pytest.mark.parametrize("case", ["relu", "gelu", "gelu_tanh", "silu"])
def test_an_unused_nan_passes_no_gradient(case):
    [slopes] = gradients(CASES[case][0], tensor([np.nan, 50], "f32"), seed=[0, 2])
    assert values_of(slopes).tolist() == [0, 2]


@pytest.mark.parametrize("loss", [nn.binary_cross_entropy, nn.binary_cross_entropy_with_logits])
def test_an_unused_loss_of_nan_passes_no_gradient(loss):
    inputs = tensor([np.nan]), tensor([1])
    slopes = gradients(lambda x, t: loss(x, t, reduction="none"), *inputs, seed=[0])
    assert [each.item() for each in slopes] == [0, 0]


def test_running_statistics_stay_out_of_the_graph():
    mean, variance = gt.zeros(2), gt.ones(2)
    gradients(lambda x: nn.batch_norm(x, mean, variance, training=True), tensor([[1, 2], [3, 6]]))
    assert not mean.requires_grad
    assert_accurate(mean, [0.2, 0.4], "f64")
