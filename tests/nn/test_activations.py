"""Activations and softmax against their formulas, out to the infinities."""

import numpy as np
import pytest

import gtensor as gt
from gtensor import nn
from support import functions, networks
from support.accuracy import published_error
from support.arrays import DTYPES, FLOATS, at_any_thread_count, tensor
from support.networks import assert_accurate, draw, values_of

INF, NAN = np.inf, np.nan
ACTIVATIONS = {"relu": lambda x: np.maximum(x, 0), **functions.ACTIVATIONS}
each_type = pytest.mark.parametrize("name", FLOATS)
each_activation = pytest.mark.parametrize("function", ACTIVATIONS)


@each_type
@each_activation
def test_activation(function, name):
    """The error is relative even in the tail, where it grows as the exponent's rounding does."""
    for start, end, most in ((-1e-3, 1e-3, 8), (-2, 20, 8), (-9, -2, 128)):
        span = "from -9 to -2" if start == -9 else "from -2 up"
        steps = 0 if function == "relu" else min(most, published_error(function, name, span))
        x = np.linspace(start, end, 4001).astype(DTYPES[name]).astype(float)
        result = getattr(tensor(x, name), function)()
        assert_accurate(result, ACTIVATIONS[function](x), name, steps=steps)


@each_type
@each_activation
def test_activation_at_extremes(function, name):
    x = tensor([-INF, -1e30, -6e4, 6e4, 1e30, INF, NAN], name)
    np.testing.assert_array_equal(values_of(getattr(x, function)()), np.maximum(values_of(x), 0))


def test_relu_of_a_plain_number_does_not_widen_what_it_meets():
    product = gt.Tensor.literal_double(0.5).relu() * tensor([3], "f32")
    assert product.dtype == gt.float32
    assert values_of(product) == [1.5]


@each_type
@pytest.mark.parametrize("shape", [(7,), (3, 1, 10), (40, 700), (2, 130, 5)])
def test_softmax(rng, name, shape):
    x, values = draw(rng, name, *shape)
    for axis in range(-1, len(shape) - 1):
        assert_accurate(nn.softmax(x, axis), networks.softmax(values, axis), name, steps=32)
        assert_accurate(nn.log_softmax(x, axis), networks.log_softmax(values, axis), name, 1)


@each_type
@pytest.mark.parametrize(
    ("lane", "expected"),
    [
        ([1e30, 1e30, -1e30], [0.5, 0.5, 0]),
        ([-6e4, -6e4, -INF], [0.5, 0.5, 0]),
        ([INF, 6e4, INF], [0.5, 0, 0.5]),
        ([-INF, -INF, -INF], [0, 0, 0]),
        ([1, NAN, INF], [NAN, NAN, NAN]),
    ],
)
def test_softmax_at_extremes(name, lane, expected):
    x = tensor([lane, [0, 0, 0]], name)
    assert_accurate(nn.softmax(x), [expected, [1 / 3] * 3], name)
    assert_accurate(gt.exp(nn.log_softmax(x)[0].astype(gt.float64)).astype(x.dtype), expected, name)


@pytest.mark.parametrize("length", [1, 3, 8, 37, 257, 1024, 1025, 5003, 70_001])
def test_softmax_of_packed_rows(rng, length):
    """The kernel takes rows in blocks, whose ends move with the number of threads."""
    values = rng.integers(-120, 1, (max(70_000 // length, 6), length)).astype(np.float32) / 8
    values[0, 0], values[1, -1], values[2], values[3, 1::2] = NAN, INF, -INF, -INF
    x = tensor(values, "f32")
    result = values_of(at_any_thread_count(lambda: nn.softmax(x)))
    assert np.isnan(result[0]).all()
    assert (result[1:3] == (values[1:3] == INF)).all()
    expected = networks.softmax(values[3:].astype(float), 1)
    np.testing.assert_allclose(result[3:], expected, rtol=2**-20)


def test_softmax_underflows_gradually():
    values = np.stack([np.zeros(2001), np.linspace(-110, -80, 2001, dtype=np.float32)], 1)
    actual = values_of(nn.softmax(tensor(values, "f32")))
    np.testing.assert_allclose(actual, networks.softmax(values, 1), rtol=2**-22, atol=2**-150)


def test_log_softmax_loses_nothing_to_an_offset_or_to_underflow():
    x = np.array([0, 1, -5000.0])
    assert_accurate(nn.log_softmax(tensor(x + 1e7, "f32")), networks.log_softmax(x, 0), "f32")


@pytest.mark.parametrize("function", [nn.relu, nn.gelu, nn.silu, nn.softmax, nn.log_softmax])
def test_names_shapes_and_types(function):
    assert function(gt.ones((2, 3), names=("batch", "class"))).names == ("batch", "class")
    assert [function(gt.ones(shape)).shape for shape in [(0, 3), (3, 0)]] == [(0, 3), (3, 0)]
    for dtype in (gt.int32, gt.complex64):
        with pytest.raises(TypeError, match=f"{function.__name__}: the input must be of a real"):
            function(gt.ones(3, dtype=dtype))


def test_options():
    x = gt.asarray([[1.0, 2.0], [-3.0, 5.0]], names=("batch", "class"))
    assert nn.softmax(x, "batch").equal(nn.softmax(x, 0))
    assert nn.gelu(x, approximate="tanh").equal(x.gelu_tanh())
    with pytest.raises(gt.AxisError):
        nn.softmax(x, 2)
    with pytest.raises(ValueError, match="approximate is one of"):
        nn.gelu(x, "fast")
