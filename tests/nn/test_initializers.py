"""The distributions that weights start from."""

import math
from statistics import NormalDist

import numpy as np
import pytest

import gtensor as gt
from gtensor.nn import init
from gtensor.random import Generator
from support.arrays import FLOATS, data_type, tensor
from support.networks import EPSILONS, assert_accurate, values_of

INF = np.inf
each_type = pytest.mark.parametrize("name", FLOATS)
DRAWING = [getattr(init, name) for name in init.__all__ if "_" in name[:-1] and name[-1] == "_"]
DRAWING += [init.orthogonal_, init.normal_, init.uniform_]


def fill(function, shape, name="f64", **options):
    return function(gt.empty(shape, dtype=data_type(name)), generator=Generator(5), **options)


def test_gains():
    names = ["linear", "conv2d", "conv_transpose1d", "sigmoid", "tanh", "relu", "selu"]
    assert list(map(init.calculate_gain, names)) == [1, 1, 1, 1, 5 / 3, math.sqrt(2), 0.75]
    assert init.calculate_gain("leaky_relu") == pytest.approx(math.sqrt(2 / 1.0001), 1e-15)
    assert init.calculate_gain("leaky_relu", 2) == pytest.approx(math.sqrt(0.4), 1e-15)
    with pytest.raises(ValueError, match="nonlinearity is one of"):
        init.calculate_gain("swish")


# The weight has shape (8, 3, 5, 2), so its fan-in is 30 and its fan-out 80.
@pytest.mark.parametrize(
    ("family", "options", "variance"),
    [
        ("xavier", {}, 2 / 110),
        ("xavier", {"gain": 3}, 18 / 110),
        ("xavier", {"gain": 0}, 0),
        ("kaiming", {}, 2 / 30),
        ("kaiming", {"a": math.sqrt(5)}, 1 / 90),
        ("kaiming", {"mode": "fan_out", "nonlinearity": "tanh"}, 25 / 9 / 80),
    ],
)
def test_the_scale_follows_the_fans(family, options, variance):
    shape, deviation = (8, 3, 5, 2), math.sqrt(variance)
    normal = values_of(Generator(5).normal(shape=shape)) * deviation
    even = (2 * values_of(Generator(5).uniform(shape=shape)) - 1) * math.sqrt(3) * deviation
    for kind, expected in ("normal", normal), ("uniform", even):
        found = fill(getattr(init, f"{family}_{kind}_"), shape, **options)
        assert_accurate(found, expected, "f64", deviation)


def truncated_quantile(u, step, a, b):
    """In the middle of the step from `u` to the next uniform number, by the smaller tail."""
    below, within, above, beyond = (math.erfc(z / math.sqrt(2)) / 2 for z in (-a, -b, a, b))
    lower = below + (u + step / 2) * (within - below)
    upper = beyond + (1 - u - step / 2) * (above - beyond)
    return NormalDist().inv_cdf(lower) if lower < upper else -NormalDist().inv_cdf(upper)


@each_type
@pytest.mark.parametrize(
    ("a", "b", "needs_f64"),
    [
        (-2, 2, False),
        (-100, 100, False),
        (0, INF, False),
        (-INF, -3, False),
        (30, 31, True),
        (-INF, -9, True),
        (-1e-3, 2e-3, True),
    ],
)
def test_truncated_normal_inverts_the_distribution(name, a, b, needs_f64):
    found = fill(init.trunc_normal_, 300, name, mean=1, std=0.5, a=1 + a / 2, b=1 + b / 2)
    wide = "f64" if needs_f64 or name == "f64" else "f32"
    uniform = values_of(Generator(5).uniform(shape=300, dtype=data_type(wide)))
    expected = [1 + truncated_quantile(u, EPSILONS[wide] / 2, a, b) / 2 for u in uniform]
    assert_accurate(found, expected, name, 1)


@each_type
@pytest.mark.parametrize("shape", [(7, 7), (20, 3), (3, 20), (6, 2, 2), (4, 3, 5), (1, 1)])
def test_orthogonal(name, shape):
    matrix = values_of(fill(init.orthogonal_, shape, name, gain=2)).reshape(shape[0], -1)
    tall = matrix if len(matrix) >= matrix.shape[1] else matrix.T
    np.testing.assert_allclose(tall.T @ tall, 4 * np.eye(tall.shape[1]), 0, 40 * EPSILONS[name])


def test_orthogonal_favours_no_sign():
    generator = Generator(0)
    corners = [init.orthogonal_(gt.empty((3, 3)), generator=generator)[0, 0] for _ in range(100)]
    assert 30 < sum(each.item() > 0 for each in corners) < 70


@pytest.mark.parametrize("function", DRAWING)
def test_a_parameter_is_filled_in_place_with_one_draw(function, any_device):
    weight = gt.zeros((3, 4), dtype=gt.float32, names=("out", "in"), device=any_device)
    weight.requires_grad, generator = True, Generator(5)
    assert function(weight, generator=generator) is weight
    assert weight.tolist() == fill(function, (3, 4), "f32").tolist()
    assert (weight.names, weight.requires_grad) == (("out", "in"), True)
    after_one = Generator(5)
    after_one.uniform()
    assert generator.uniform().item() == after_one.uniform().item()
    assert [fill(function, shape).shape for shape in [(0, 3), (3, 0)]] == [(0, 3), (3, 0)]


def test_a_gpu_draws_what_the_cpu_does(gpu):
    weight, generator = gt.empty((9, 9), dtype=gt.float32, device=gpu), Generator(5, gpu)
    with pytest.raises(gt.Error, match=f"orthogonal: .*{gpu}"):
        init.orthogonal_(weight, generator=generator)
    init.trunc_normal_(weight, generator=generator)
    expected = values_of(fill(init.trunc_normal_, (9, 9), "f32"))
    assert_accurate(weight.to_device("cpu"), expected, "f32", 1, steps=12)


def test_constants():
    weight = tensor([5, 5], "f16")
    weight.requires_grad = True
    assert init.zeros_(weight).tolist() == [0, 0]
    assert init.ones_(weight).tolist() == [1, 1]
    assert init.constant_(weight, 0.5).tolist() == [0.5, 0.5]
    with pytest.raises(TypeError, match="fills a tensor, not ndarray"):
        init.zeros_(np.ones(2))


@pytest.mark.parametrize(
    ("function", "shape", "options", "message"),
    [
        (init.xavier_normal_, (4,), {}, r"xavier_normal: a weight has shape .*, not \[4\]"),
        (init.orthogonal_, (4,), {}, "orthogonal: a weight has shape"),
        (init.xavier_uniform_, (2, 2), {"gain": -1}, "the gain must be finite and at least 0"),
        (init.kaiming_uniform_, (2, 2), {"name": "i32"}, "kaiming_uniform: needs a real float"),
        (init.kaiming_normal_, (2, 2), {"mode": "fan_avg"}, "mode is one of"),
        (init.trunc_normal_, (), {"a": 2, "b": 1}, "there is no distribution"),
        (init.trunc_normal_, (), {"std": 0}, "there is no distribution"),
        (init.trunc_normal_, (), {"mean": 50}, "holds too little of the distribution"),
    ],
)
def test_bad_arguments(function, shape, options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        fill(function, shape, **options)


def test_the_shared_generator_is_the_default():
    gt.random.seed(5)
    drawn = init.xavier_normal_(gt.empty((3, 4)))
    assert drawn.tolist() == fill(init.xavier_normal_, (3, 4)).tolist()
