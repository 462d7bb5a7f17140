"""No value on the way to a statistic overflows or underflows when the result wouldn't.

Expected values come from exact fractions, or from NumPy on data scaled by a power of two."""

import itertools
import math
from fractions import Fraction

import numpy as np
import pytest

import gtensor as gt
from support.arrays import DTYPES, at_any_thread_count, unwrap, wrap
from support.expressions import interpret

NAN, INF = math.nan, math.inf
TOLERANCE = {"f64": 1e-13, "c128": 1e-13, "f32": 1e-5, "c64": 1e-5, "bf16": 2**-6}
TOP = {"f64": 1023, "c128": 1023, "f32": 127, "c64": 127, "bf16": 127}
# Short and long rows, columns, and enough elements to be split among threads.
SHAPES = [(3, 2), (300, 5), (5, 300), (4, 2500), (70_000, 3), (2, 70_000), (3, 5000)]


def on(values, name="f64", device="cpu"):
    return gt.asarray(values, dtype=name, device=device)


def values_of(x):
    x = x.to_device("cpu")
    return unwrap(gt.astype(x, "c128" if "complex" in unwrap(x).dtype.name else "f64"))


def check(got, expected, name="f64", scale=0):
    got, expected = values_of(got), np.asarray(expected)
    is_close = abs(got - expected) <= TOLERANCE[name] * np.maximum(abs(expected), scale)
    is_right = np.where(np.isfinite(expected), is_close, got == expected)
    assert (is_right | np.isnan(got) & np.isnan(expected)).all(), (got, expected)


def each_way(function, x):
    """Eager, fused with a step before it, and interpreted."""
    yield getattr(gt, function)(x)
    yield gt.evaluate(f"{function}(-(0 - x))", x=x)
    if str(x.device) == "cpu":
        yield from interpret(f"{function}(x)", x=x)


def gradient(function, x):
    return gt.grad(lambda x: gt.sum(function(x)))(x)


def rounded(fraction):
    try:
        return float(fraction)
    except OverflowError:
        return INF if fraction > 0 else -INF


CASES = [
    ("prod", "f64", [0] + [10.0] * 5000, 0),
    ("prod", "f64", [10.0] * 5000 + [0], 0),
    ("prod", "f64", [0.1] * 5000 + [-INF], -INF),
    ("prod", "f64", [1e200, 1e200, INF, 0], NAN),
    ("prod", "f64", [1e-160, 1e-160, 1e160, 1e160], 1),
    ("prod", "f64", [5e-324, 2.0**1000, 2.0**74], 1),
    ("prod", "f64", [2.0**-1000, 2.0**-1000, 2.0**926], 5e-324),
    ("prod", "f64", [2.0] * 70_000 + [0.5] * 69_999, 2),
    ("prod", "f64", [-10.0] * 5001, -INF),
    ("prod", "f32", [10.0] * 2500 + [0] + [10.0] * 2500, 0),
    ("prod", "f32", [2.0**100] * 40 + [2.0**-100] * 40, 1),
    *(
        ("prod", "f64", order, 1)
        for order in sorted(set(itertools.permutations([1e200, 1e-200] * 2)))
    ),
    ("sum", "f64", [1e308, 1e308, -1e308], 1e308),
    ("sum", "f64", [1e308, 1e308, -INF], -INF),
    ("sum", "f64", [1e308, 1e308], INF),
    ("sum", "f32", [2.0**127] * 500 + [-(2.0**127)] * 499, 2.0**127),
    ("mean", "f32", [1e37] * 1000, 1e37),
    ("mean", "f64", [1.7e308] * 1000, 1.7e308),
    ("nansum", "f64", [1e308, 1e308, NAN, -1e308], 1e308),
    ("nanmean", "f64", [1e308, NAN, 1.5e308], 1.25e308),
    ("nanmean", "f64", [5e-324, NAN, NAN], 5e-324),
    ("std", "f64", [1e200, -1e200], 1e200),
    ("std", "f64", [1e-200, -1e-200], 1e-200),
    ("std", "f64", [1.7e308, -1.7e308], 1.7e308),
    ("std", "f64", [1e308] * 3, 0),
    ("std", "f64", [1e200, -1e200, INF], NAN),
    ("std", "f32", [1e-30, -1e-30], 1e-30),
    ("std", "f32", [3e38, -3e38], 3e38),
    ("var", "f64", [1e154, -1e154] * 50, 1e308),
    ("var", "f64", [1e200, -1e200], INF),
    ("logsumexp", "f64", [1.7e308, -1.7e308], 1.7e308),
]


@pytest.mark.parametrize("function", sorted({case[0] for case in CASES}))
def test_known_values(any_device, function):
    for _, name, values, expected in (case for case in CASES if case[0] == function):
        for got in each_way(function, on(values, name, any_device)):
            check(got, expected, name)


def lanes_of_every_size(rng, name, shape, axis):
    """Gives lanes that are huge, ordinary and tiny in turn, their unscaled values and scales."""
    plain = rng.uniform(0.25, 1, shape) * rng.choice([1, 1, 1, -1], shape)
    if name.startswith("c"):
        plain = plain + 1j * rng.uniform(-0.5, 0.5, shape)
    plain = values_of(on(plain, name))
    powers = np.resize([TOP[name], 0, 10 - TOP[name], TOP[name] // 2 - 1], shape[1 - axis])
    scales = np.expand_dims(2.0**powers, axis)
    return on(plain * scales, name), plain, scales.ravel()


@pytest.mark.parametrize("name", TOLERANCE)
def test_lanes_of_different_sizes_along_any_axis(rng, name):
    for shape, axis in itertools.product(SHAPES, (0, 1)):
        x, plain, scales = lanes_of_every_size(rng, name, shape, axis)
        for view in (x, gt.flip(x, axis=axis)):
            for function in ("mean", "nanmean", "std"):
                expected = getattr(np, function)(plain, axis=axis) * scales
                check(getattr(gt, function)(view, axis=axis), expected, name, scales)
                fused = gt.evaluate(f"{function}(-x, axis={axis})", x=view)
                check(fused, expected if function == "std" else -expected, name, scales)
        expected = plain.var(axis, ddof=1) * scales * scales
        expected[expected / 2 >= 2.0 ** TOP[name]] = INF
        check(gt.var(x, axis=axis, correction=1), expected, name, 2.0 ** -TOP[name])


def test_the_same_bits_at_any_thread_count(rng):
    x = wrap(rng.uniform(0.5, 1, 300_000) * 2.0**1023)
    factors = wrap(np.concatenate([rng.uniform(2, 2.001, 150_000), np.full(150_060, 0.5)]))
    steps = gt.concat([x, -x])
    for compute in (
        lambda: gt.mean(x),
        lambda: gt.std(x),
        lambda: gt.prod(factors),
        lambda: gt.cumulative_sum(steps)[:: 2 * x.size - 1],
    ):
        at_any_thread_count(compute)
        assert np.isfinite(unwrap(compute())).all()


def test_complex_products():
    for name, large in (("c128", 2.0**600), ("c64", 2.0**120)):
        values = [large * 1j] * 12 + [(1 + 1j) / large] * 12
        for got in each_way("prod", on(values, name)):
            check(got, -64, name)
        check(gt.cumulative_prod(on(values, name))[-1], -64, name)
        check(gt.prod(on([*values[:12], 0], name)), 0, name)


def test_products_along_axes(rng, any_device):
    powers = rng.integers(-900, 900, (40, 35))
    powers = np.concatenate([powers, -rng.permuted(powers, axis=0)])
    plain = rng.uniform(0.9, 1.1, powers.shape)
    x = on(np.ldexp(plain, powers), device=any_device)
    running = np.ldexp(plain.cumprod(0), powers.cumsum(0))
    for view, axis in ((x, 0), (gt.asarray(x.T, copy=True).reshape((-1,)).reshape((35, 80)), 1)):
        check(gt.prod(view, axis=axis), plain.prod(0))
        check(gt.cumulative_prod(view, axis=axis), running.T if axis else running, scale=1e-300)


@pytest.mark.parametrize("name", ["f32", "f64"])
def test_running_sums_come_back_into_range(any_device, name):
    large, small = 2.0 ** TOP[name], 2.0 ** -TOP[name] * 6
    for n in (2, 40, 3000):
        steps = np.array([1] * n + [-1] * n)
        x = on([small, -small, *(steps * large)], name, any_device)
        expected = np.array([small, 0, *(steps.cumsum() * large)]).astype(DTYPES[name])
        check(gt.cumulative_sum(x), expected, name)
        check(gt.cumulative_sum(gt.stack([x, x], axis=1), axis=0)[:, 1], expected, name)


def test_the_spread_of_large_integers(any_device):
    for name, values, variance in (
        ("i64", [2**63 - 1, 2**63 - 2], 0.25),
        ("i64", [2**63 - 1, -(2**63)], 2.0**126),
        ("ui64", [2**64 - 1, 2**64 - 5], 4),
    ):
        x = on(values, name, any_device)
        check(gt.var(x), variance)
        check(gt.std(x), variance**0.5)
    check(gt.mean(on([2**63 - 1] * 5, "i64", any_device)), 2.0**63)


@pytest.mark.parametrize("name", ["f32", "f64"])
def test_normalization_and_its_gradient_ignore_scale(rng, any_device, name):
    plain = values_of(on(rng.uniform(-1.9, 1.9, (4, 19)), name)).copy()
    plain[:, :10] = 1.875
    scales = 2.0 ** np.array([[TOP[name]], [0], [10 - TOP[name]], [TOP[name] * 2 // 3]])
    seed = rng.normal(size=plain.shape)
    x, g = on(plain * scales, name, any_device), on(seed, name, any_device)
    ones = gt.ones(19, dtype=name, device=any_device)
    for is_centred, layer in (
        (True, lambda x: x.layer_norm(None, None, 0, [])),
        (True, lambda x: x.layer_norm(ones, ones * 0, 0, [])),
        (True, lambda x: x.T.batch_norm(None, None, None, None, True, 0.1, 0).T),
        (False, lambda x: x.rms_norm(None, 0, [])),
    ):
        centred = plain - is_centred * plain.mean(1, keepdims=True)
        spread = np.sqrt((centred**2).mean(1, keepdims=True))
        normal = centred / spread
        slopes = seed - normal * (normal * seed).mean(1, keepdims=True)
        slopes -= is_centred * seed.mean(1, keepdims=True)
        check(layer(x), normal, name, 1)
        got = gradient(lambda x: layer(x) * g, x)  # noqa: B023
        check(got, slopes / spread / scales, name, 1 / scales)


def test_normalization_of_known_values(any_device):
    x = on([[1e200, -1e200], [1e308, 1e308], [1e-200, -1e-200]], device=any_device)
    got = x.layer_norm(None, None, 2**-16, [])
    assert got[:2].tolist() == [[1, -1], [0, 0]]
    check(got[2], [256e-200, -256e-200])
    mean, variance = on([-1e308], device=any_device), on([1e300], device=any_device)
    got = on([[1e308]], device=any_device).batch_norm(mean, variance, None, None, False, 0.1, 0)
    check(got, [[2e158]])


def test_normalization_of_lanes_far_from_zero(any_device):
    """The mean of each is no f64. A derivative that is recorded uses the formula on the CPU too."""
    steps = np.array([0, 1, 1, 2, 0, 0, 3])
    x = on([[1.1e200] * 7, 2.0**52 + steps], device=any_device)
    centred = np.array([steps * 0, steps - steps.mean()])
    expected = centred / np.sqrt(centred.var(1, keepdims=True) + 1e-5)
    weight = gt.ones((2, 7), dtype="f64", device=any_device)
    check(gt.nn.layer_norm(x), expected, scale=1)
    check(gt.nn.batch_norm(x.T, None, None, training=True).T, expected, scale=1)
    check(gradient(lambda w: x.layer_norm(w, None, 1e-5, [1]), weight), expected, scale=1)


def test_losses(any_device):
    for name, error in (("f32", 2.0**66), ("f64", 2.0**514)):
        x = on([error] + [0] * 1023, name, any_device)
        check(gt.nn.mse_loss(x, x * 0), error / 1024 * error, name)
        check(gradient(lambda y: gt.nn.mse_loss(y, gt.zeros_like(y)), x)[0], error / 512, name)
    unused = gradient(lambda y: gt.nn.mse_loss(y, gt.zeros_like(y)) * 0, x * NAN)
    assert not unused.any().item()
    logits = on([3e38] * 100, "f32", any_device)
    check(gt.nn.binary_cross_entropy_with_logits(logits, logits * 0), 3e38, "f32")
    logits = on([[3e38, -3e38], [3e38, -3e38], [0, 0]], "f32", any_device)
    check(gt.nn.cross_entropy(logits, on([1, 0, 0], "i64", any_device)), 2e38, "f32")
    check(logits.softmax(1), [[1, 0], [1, 0], [0.5, 0.5]], "f32")


@pytest.mark.parametrize("name", ["f32", "f64"])
def test_average_pooling(name):
    large = 1.5 * 2.0 ** TOP[name]
    x = on(np.full((1, 2, 40, 40), large), name)
    for size, stride, padding in ((2, 2, 0), (3, 1, 1), (10, 10, 0), (21, 1, 0)):
        got = x.avg_pool2d([size], [stride], [padding], False, False)
        check(got, np.full(got.shape, large), name)


def test_norms_and_quantiles():
    for scale in (2.0**1020, 2.0**-1060):
        x = on([3 * scale, 4 * scale])
        check(gt.linalg.vector_norm(x), 5 * scale)
        check(gt.linalg.matrix_norm(x[None]), 5 * scale)
    for scale in (2.0**1020, 2.0**-1000):
        check(gradient(gt.linalg.vector_norm, on([3 * scale, 4 * scale])), [0.6, 0.8])
    check(gt.median(on([1.5e308, 1.7e308])), 1.6e308)
    check(on([-1.6e308, 1.6e308]).quantile(0.75), 0.8e308)


@pytest.mark.parametrize("name", ["f32", "f64"])
@pytest.mark.parametrize("order", [2, 3, 0.5, -1])
@pytest.mark.parametrize("sign", [1, -1])
def test_the_gradient_of_a_norm_fits_where_its_product_with_the_norm_does_not(
    any_device, name, order, sign
):
    plain, scale = np.array([3, -4]), 2.0 ** (sign * (TOP[name] - 20))
    slopes = np.sign(plain) * (abs(plain) / np.linalg.norm(plain, order)) ** (order - 1)
    x = on(plain * scale, name, any_device)
    got = gradient(lambda x: gt.linalg.vector_norm(x, ord=order) * scale, x)
    check(got, slopes * scale, name)


@pytest.mark.parametrize("name", ["f32", "f64"])
def test_cross_entropy_of_logits_further_apart_than_the_range(any_device, name):
    large = 1.5 * 2.0 ** TOP[name]
    logits = on([[large, -large], [-large, large]], name, any_device)
    target = on([[0.75, 0.25], [0.125, 0.875]], name, any_device)
    check(gt.nn.cross_entropy(logits, target, reduction="none"), [large / 2, large / 4], name)
    check(gt.nn.cross_entropy(logits, target), large / 8 * 3, name)
    slopes = [[0.125, -0.125], [-0.0625, 0.0625]]
    check(gradient(lambda x: gt.nn.cross_entropy(x, target), logits), slopes, name)
    check(
        gradient(lambda t: gt.nn.cross_entropy(logits, t), target), [[0, large], [large, 0]], name
    )


def test_closeness_of_huge_values():
    huge = 1.5e308 + 1.5e308j
    assert not on([1], "c128").isclose(on([huge], "c128"), 1e-5, 1e-8, False).item()
    assert on([huge * (1 - 1e-9)], "c128").isclose(on([huge], "c128"), 1e-5, 0, False).item()
    assert on([-1e308]).isclose(on([1e308]), 2.1, 0, False).item()
    assert not on([-1e308]).isclose(on([1e308]), 1.9, 0, False).item()


def test_the_gradient_of_std(any_device):
    rows = [[1, 1, 1], [0.1] * 3, [1, 2, 3], [1e200, 2e200, 3e200], [1e-200, 2e-200, 3e-200]]
    x = on([*rows, [-1.7e308, 0, 1.7e308]], device=any_device)
    expected = [[0, 0, 0]] * 2 + [[-(6**-0.5), 0, 6**-0.5]] * 4
    for std in (lambda x: gt.std(x, axis=1), lambda x: gt.evaluate("std(x, axis=1)", x=x)):
        check(gradient(std, x), expected, scale=1)
        assert gradient(std, on([[1, 1, 1]], "f32", any_device)).tolist() == [[0, 0, 0]]


def test_lengths_have_a_gradient_at_zero():
    zeros = on([0, 0])
    assert gradient(lambda x: gt.hypot(x, x), zeros).tolist() == [0, 0]
    assert gradient(gt.linalg.vector_norm, zeros).tolist() == [0, 0]
    assert gradient(lambda x: gt.linalg.matrix_norm(x[None]), zeros).tolist() == [0, 0]
    check(gradient(lambda x: gt.hypot(x, x) * 2.0**100, on([1e300])), [2**100.5])


@pytest.mark.parametrize(
    "values",
    [
        [1e-200, 1e-200, 3],
        [1e200, 1e200, 1e-30, 5],
        [1e200, 1e200, 1e-200, 1e-200],
        [1e200, 1e-200, 1e-200, -7],
        [0, 1e200, 1e200, 1e200],
        [1e200, 1e200, 0, 1e-200, 1e-150],
        [1e200, 0, 1e200, 0],
        [0] + [1e10] * 70,
        [1e-300, 1e200, 1e200, 1],
        [5e-324, -3, 2.0**1000],
        [5e-324, 1e-300],
        [5e-324, 1e308, 1e308, 1e7],
        [1.5e-323] + [0.7] * 50,
        [5e-324, 1.5e-323, 1e200] + [0.999] * 100,
        [0, 1.5e-323, 1e20] + [1] * 100,
        [1.7976931348623155e308, 1.7976931348623157e308],
    ],
)
def test_the_gradients_of_products(any_device, values):
    def others(i, end):
        return math.prod(Fraction(v) for k, v in enumerate(values[:end]) if k != i)

    n, x = len(values), on(values, device=any_device)
    expected = [rounded(others(i, n)) for i in range(n)]
    check(gradient(gt.prod, x), expected)
    check(gradient(lambda x: gt.cumulative_prod(x)[-1], x), expected)
    expected = [rounded(sum(others(i, end + 1) for end in range(i, n))) for i in range(n)]
    check(gradient(gt.cumulative_prod, x), expected)


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("f64", [3, 1e-30, -0.7, 1.3]),
        ("f64", [1e-100, 3e-60, 0.7, 1e40]),
        ("f64", [0.3, 1e-20, -1e-20, 7]),
        ("f64", [1e9, 3e40, 7e50]),
        ("f64", [0, 1e-30, 3, 5]),
        ("f64", [1e295, 2, 3]),
        ("f64", [1e10] * 31),
        ("f64", [1e-10] * 30),
        ("f32", [3, 1e-30, -0.7, 1.3]),
        ("f32", [1e-25, 1e-30, -0.7, 1e10]),
        ("f32", [0, 0, 3, 5]),
    ],
)
def test_the_second_derivatives_of_a_product_with_a_tiny_factor(rng, any_device, name, values):
    x = on(values, name, any_device)
    direction = on(rng.uniform(1, 2, len(values)), name, any_device)
    exact, along = ([Fraction(v) for v in values_of(each).tolist()] for each in (x, direction))
    places = range(len(values))
    terms = [
        [
            along[j] * math.prod(exact[k] for k in places if k not in (i, j))
            for j in places
            if j != i
        ]
        for i in places
    ]
    expected = [rounded(sum(row)) for row in terms]
    scale = np.array([rounded(sum(map(abs, row))) for row in terms])
    for product in (gt.prod, lambda x: gt.evaluate("prod(x)", x=x)):
        got = gradient(lambda x: gt.grad(product)(x) * direction, x)  # noqa: B023
        check(got, expected, name, np.maximum(scale, np.finfo(DTYPES[name]).tiny))
