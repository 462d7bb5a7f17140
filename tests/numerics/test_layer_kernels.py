"""The CPU's layers and their gradients against NumPy, on each way that the driver cuts up lanes.

Whatever the layout and the number of threads, a lane's terms are summed in one order.
"""

import mpmath
import numpy as np
import pytest
from gi.repository import GTensor

import gtensor as gt
from gtensor import nn
from support.arrays import DTYPES, FLOATS, scramble, unwrap, wrap
from support.networks import EPSILONS, assert_accurate, sigmoid, values_of

each_type = pytest.mark.parametrize("name", FLOATS)
# Lanes lie along the middle axis: short, ragged, of several segments, and too long for a buffer.
each_shape = pytest.mark.parametrize(
    "shape",
    [
        (1, 1, 3),
        (600, 3, 1),
        (3, 19, 37),
        (1, 53, 530),
        (2, 150, 16),
        (1, 2063, 18),
        (1, 35_001, 2),
    ],
    ids=str,
)


def draw(rng, name, shape, mean=0.0):
    return rng.normal(mean, 2, shape).astype(DTYPES[name])


def run(function, arrays, seed):
    """The result, and the gradient of each float array."""
    inputs = [wrap(each) for each in arrays]
    tracked = [each for each, array in zip(inputs, arrays, strict=True) if array.dtype.kind != "i"]
    for each in tracked:
        each.requires_grad = True
    result = function(*inputs)
    result.backward(wrap(seed))
    return [result.detach(), *(each.grad for each in tracked)]


def lanes_last(array):
    return np.moveaxis(np.moveaxis(array, 1, -1).copy(), -1, 1) if array.ndim > 1 else array


def run_in_any_layout(rng, function, arrays, seed):
    outcomes = []
    try:
        for n_threads, lay_out in (1, np.copy), (2, lanes_last), (5, lambda a: scramble(rng, a)):
            GTensor.set_n_threads(n_threads)
            outcomes.append(run(function, list(map(lay_out, arrays)), lay_out(seed)))
    finally:
        GTensor.set_n_threads(0)
    return outcomes


def check(rng, name, function, arrays, seed, expected, steps=8):
    """Each of `expected` is a value, and the size of the terms that it comes from."""
    outcomes = run_in_any_layout(rng, function, arrays, seed)
    for i, (value, scale) in enumerate(expected):
        assert_accurate(outcomes[0][i], value, name, scale, steps)
        assert len({unwrap(each[i]).tobytes() for each in outcomes}) == 1


def wide(*arrays):
    return [each.astype(float).astype(np.longdouble) for each in arrays]


def total(x, axes=1):
    return x.sum(axes, keepdims=True)


def log_softmax(x):
    shifted = x - x.max(1, keepdims=True)
    return shifted - np.log(total(np.exp(shifted)))


@each_type
@each_shape
@pytest.mark.parametrize("is_log", [False, True])
def test_softmax(rng, name, shape, is_log):
    arrays = draw(rng, name, shape), draw(rng, name, shape)
    x, g = wide(*arrays)
    function = nn.log_softmax if is_log else nn.softmax
    # The gradient starts from the rounded result.
    [out] = wide(unwrap(function(wrap(arrays[0]), 1)))
    if is_log:
        expected = [(log_softmax(x), 1), (g - np.exp(out) * total(g), 8)]
    else:
        expected = [(np.exp(log_softmax(x)), 0), ((g - total(g * out)) * out, float(8 * out.max()))]
    check(rng, name, lambda x: function(x, 1), arrays[:1], arrays[1], expected, 16)


@each_type
@each_shape
@pytest.mark.parametrize("kind", ["labels", "probabilities"])
def test_cross_entropy(rng, name, shape, kind):
    logits, seed = draw(rng, name, shape), draw(rng, name, shape[::2])
    if kind == "labels":
        target = rng.integers(0, shape[1], shape[::2])
        wanted = np.arange(shape[1])[:, None] == target[:, None]
    else:
        target = (rng.random(shape) / shape[1] ** 0.5).astype(DTYPES[name])
        [wanted] = wide(target)
    x, g = wide(logits, seed)
    logarithms = log_softmax(x)
    losses = -(wanted * logarithms).sum(1)
    slopes = (np.exp(logarithms) * total(wanted) - wanted) * g[:, None]

    def function(x, target):
        return nn.cross_entropy(x, target, reduction="none")

    check(rng, name, function, [logits, target], seed, [(losses, 1), (slopes, 8)])
    assert_accurate(nn.cross_entropy(wrap(logits), wrap(target)), losses.mean(), name, 1)


def normalization(x, g, weight, bias, axes, is_centred):
    """The result and the three gradients, for `check`."""
    n = x.size // total(x, axes).size
    centred = x - is_centred * total(x, axes) / n
    centred -= is_centred * total(centred, axes) / n
    scale = 1 / np.sqrt(total(centred**2, axes) / n + 0.5)
    normal, h = centred * scale, g * weight
    slopes = (h - normal * total(normal * h, axes) / n - is_centred * total(h, axes) / n) * scale
    others = tuple(axis for axis in range(x.ndim) if weight.shape[axis] == 1)
    size = 8 * (x.size / weight.size) ** 0.5
    # The mean of f64 is rounded to f64, which counts where it is large.
    growth = max(1, float(abs(x).max()) / 8)
    return [
        (normal * weight + bias, 8 * growth),
        (slopes, 16 * growth),
        (total(g * normal, others), size * growth),
        (total(g, others), size),
    ]


@each_type
@each_shape
@pytest.mark.parametrize("is_centred", [False, True])
def test_layer_and_rms_norm(rng, name, shape, is_centred):
    row = (1, shape[1], 1)
    # Some lanes lie so far from 0 that their moments are measured twice.
    x = draw(rng, name, shape, rng.choice([0, 0, 200], (shape[0], 1, shape[2])))
    arrays = x, draw(rng, name, shape), draw(rng, name, row), draw(rng, name, row)
    values = wide(*arrays)
    expected = normalization(*values[:3], values[3] * is_centred, 1, is_centred)
    n = 2 + is_centred

    def function(*inputs):
        return (nn.layer_norm if is_centred else nn.rms_norm)(*inputs, eps=0.5, axis=1)

    check(rng, name, function, [x, *arrays[2:]][:n], arrays[1], expected[: n + 1])


@each_type
@pytest.mark.parametrize(
    "shape", [(300, 5), (40, 33, 2, 3), (3, 17, 6, 9), (2, 3, 47, 45)], ids=str
)
def test_batch_norm(rng, name, shape):
    column, axes = (1, shape[1]) + (1,) * (len(shape) - 2), (0, *range(2, len(shape)))
    arrays = [draw(rng, name, each) for each in (shape, shape, column, column)]
    expected = normalization(*wide(*arrays), axes, True)
    expected[2:] = [(value.ravel(), scale) for value, scale in expected[2:]]

    def function(x, weight, bias):
        return nn.batch_norm(x, None, None, weight, bias, training=True, eps=0.5)

    inputs = [arrays[0], arrays[2].ravel(), arrays[3].ravel()]
    check(rng, name, function, inputs, arrays[1], expected)


@each_type
@pytest.mark.parametrize("shape", [(300, 21), (3, 17, 51)], ids=str)
def test_batch_norm_by_running_statistics(rng, name, shape):
    column, axes = (shape[1],) + (1,) * (len(shape) - 2), (0, *range(2, len(shape)))
    arrays = [draw(rng, name, each) for each in (shape, shape, *[column] * 4)]
    arrays[5] = abs(arrays[5])
    x, g, weight, bias, mean, variance = wide(*arrays)
    scale, size = 1 / np.sqrt(variance + 0.5), 8 * (x.size / shape[1]) ** 0.5
    normal = (x - mean) * scale
    sums = [g * normal, g, -g * weight * scale, -g * weight * normal * scale**2 / 2]
    expected = [(normal * weight + bias, 8), (g * weight * scale, 0)]
    expected += [(each.sum(axes), 8 * size) for each in sums]

    def function(x, weight, bias, mean, variance):
        return nn.batch_norm(x, mean, variance, weight, bias, eps=0.5)

    inputs = [arrays[0], *(each.ravel() for each in arrays[2:])]
    check(rng, name, function, inputs, arrays[1], expected[:4])
    for actual, (value, most) in zip(
        run(function, inputs, arrays[1])[4:], expected[4:], strict=True
    ):
        assert_accurate(actual, value, name, most)


@pytest.mark.parametrize("name", ["f32", "f64"])
def test_an_infinite_running_mean(name):
    ones, mean = np.ones((1, 2), DTYPES[name]), np.array([np.inf, -np.inf], DTYPES[name])
    assert nn.batch_norm(wrap(ones), wrap(mean), wrap(ones[0])).tolist() == [[-np.inf, np.inf]]


def gelu_tanh(x):
    factor, cubic = np.sqrt(8 / np.longdouble(np.pi)), np.longdouble("0.044715")
    s = sigmoid(factor * (x + cubic * x**3))
    return x * s, s + x * s * (1 - s) * factor * (1 + 3 * cubic * x**2)


ACTIVATIONS = {
    "relu": lambda x: (np.maximum(x, 0), x > 0),
    "gelu_tanh": gelu_tanh,
    "silu": lambda x: (x * sigmoid(x), sigmoid(x) * (1 + x * sigmoid(-x))),
    "softplus": lambda x: (np.logaddexp(x, 0), sigmoid(x)),
}
each_size = pytest.mark.parametrize("shape", [(), (5, 3), (37, 41), (3, 4111)], ids=str)


@each_type
@each_size
@pytest.mark.parametrize("function", ACTIVATIONS)
def test_activation(rng, name, shape, function):
    arrays = draw(rng, name, shape), draw(rng, name, shape)
    x, g = wide(*arrays)
    value, slope = ACTIVATIONS[function](x)
    layer = {"gelu_tanh": lambda x: nn.gelu(x, "tanh")}.get(function) or getattr(nn, function)
    check(rng, name, layer, arrays[:1], arrays[1], [(value, 1), (slope * g, 4)])


@pytest.mark.parametrize(("name", "end"), [("f32", 12), ("f64", 37)])
def test_the_slope_of_gelu(name, end):
    """Its terms cancel near -0.75, and in the tail the error is that of rounding x^2."""
    x = np.linspace(-end, 9, 501).astype(DTYPES[name])
    _, actual = run(nn.gelu, [x], np.ones_like(x))
    with mpmath.workprec(100):
        terms = np.array([[mpmath.ncdf(a), a * mpmath.npdf(a)] for a in x.tolist()], float)
    bound = (6 + np.minimum(x, 0) ** 2 / 2) * EPSILONS[name] * abs(terms).sum(1)
    assert (abs(values_of(actual) - terms.sum(1)) <= bound).all()


LOSSES = {
    "mse_loss": lambda x, t: ((x - t) ** 2, 2 * (x - t)),
    "binary_cross_entropy": lambda x, t: (
        -t * np.log(x) - (1 - t) * np.log1p(-x),
        (x - t) / (x * (1 - x)),
    ),
    "binary_cross_entropy_with_logits": lambda x, t: (np.logaddexp(x, 0) - x * t, sigmoid(x) - t),
}


@each_type
@each_size
@pytest.mark.parametrize("function", LOSSES)
def test_loss(rng, name, shape, function):
    arrays = [rng.uniform(0.01, 0.99, shape).astype(DTYPES[name]) for _ in range(3)]
    x, t, g = wide(*arrays)
    losses, slopes = LOSSES[function](x, t)
    loss = getattr(nn, function)
    expected = [(losses, 0), (slopes * g, 1)]
    check(rng, name, lambda x, t: loss(x, t, reduction="none"), arrays[:2], arrays[2], expected)
    for mean, actual, _ in run_in_any_layout(rng, loss, arrays[:2], np.array(64, DTYPES[name])):
        assert_accurate(mean, losses.mean(), name)
        assert_accurate(actual, slopes * 64 / x.size, name, 64 / x.size)


@pytest.mark.parametrize("name", ["f32", "f64"])
def test_binary_cross_entropy_near_certainty(name):
    chances = np.geomspace(1e-43, 0.5, 500)
    x = np.concatenate([chances, 1 - chances[chances > 1e-7]]).astype(DTYPES[name])
    for wanted, expected in (0, -np.log1p(-wide(x)[0])), (1, -np.log(wide(x)[0])):
        actual = nn.binary_cross_entropy(wrap(x), wrap(np.full_like(x, wanted)), reduction="none")
        assert_accurate(actual, expected, name, steps=3)


@pytest.mark.parametrize("name", ["f32", "f64"])
@pytest.mark.parametrize("decay", [0, 0.1])
@pytest.mark.parametrize(
    ("method", "options"),
    [
        ("SGD", {}),
        ("SGD", {"momentum": 0.9}),
        ("SGD", {"momentum": 0.9, "nesterov": True}),
        ("Adam", {}),
        ("AdamW", {}),
    ],
)
def test_an_optimiser_steps_alike_in_any_layout(rng, name, decay, method, options):
    """A packed parameter goes to a kernel, and a strided one to the formula."""
    values = draw(rng, name, 20_011)
    parameters = [wrap(values.copy()), wrap(np.repeat(values, 2)[::2])]
    optimizer = getattr(gt.optim, method)(parameters, 0.01, weight_decay=decay, **options)
    for _ in range(3):
        seed = wrap(draw(rng, name, values.shape))
        optimizer.zero_grad()
        for each in parameters:
            each.requires_grad = True
            (each * seed).sum().backward()
        optimizer.step()
    packed, strided = (values_of(each.detach()) for each in parameters)
    assert (packed != values).any()
    np.testing.assert_array_equal(packed, strided)


@each_type
@pytest.mark.parametrize("kept", [(), (0,), (1,), (2,), (0, 2), (1, 2)], ids=str)
def test_broadcast_operands(rng, name, kept):
    shape = (5, 19, 70)
    x, few = draw(rng, name, shape), [n if axis in kept else 1 for axis, n in enumerate(shape)]
    view = np.broadcast_to(draw(rng, name, few), shape)
    errors = np.subtract(*wide(x, view)) ** 2
    assert_accurate(nn.mse_loss(wrap(x), wrap(view)), errors.mean(), name)
    for layer in nn.softmax, nn.layer_norm, lambda x: nn.batch_norm(x, None, None, training=True):
        assert layer(wrap(view)).equal(layer(wrap(view.copy())))
        assert run(layer, [x], view)[1].equal(run(layer, [x], view.copy())[1])


def test_gradients_whose_sums_overflow_on_the_way():
    x, seed = np.tile(np.float32([1, -1]), 128), np.full(256, 3e38, np.float32)
    _, slopes = run(lambda x: nn.layer_norm(x, eps=0), [x], seed)
    assert not values_of(slopes).any()


def test_results_that_outgrow_the_caches():
    row = np.linspace(-3, 3, 1024, dtype=np.float32)
    x = wrap(np.tile(row, (8400, 1)))
    for layer in nn.silu, nn.log_softmax, nn.rms_norm:
        assert gt.all(layer(x) == layer(wrap(row))).item()


@pytest.mark.parametrize("name", ["f32", "f64"])
def test_the_slope_of_a_huge_squared_error_stays_in_range(name):
    """The kernel gives the input's gradient, and the formula the target's."""
    most = np.finfo(DTYPES[name]).max
    x, target = np.full(70, most), np.zeros(70, most.dtype)
    inputs = [wrap(x), wrap(target)]
    for each in inputs:
        each.requires_grad = True
    (nn.mse_loss(*inputs, reduction="sum") / 4).backward()
    np.testing.assert_array_equal(unwrap(inputs[0].grad), x / 2)
    np.testing.assert_array_equal(unwrap(inputs[1].grad), -x / 2)
