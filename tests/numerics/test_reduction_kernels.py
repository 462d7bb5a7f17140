"""Each way in which the CPU reads a reduction or a scan: rows of every width beside a vector's,
columns, tall blocks, long runs, and the shortcuts of products, norms and their gradients."""

import itertools

import numpy as np
import pytest

import gtensor as gt
from support.arrays import DTYPES, FLOATS, ORDERED, at_any_thread_count, unwrap, widen, wrap

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")

WIDTHS = [1, 2, 3, 4, 5, 8, 9, 15, 16, 17, 33, 63, 64, 65, 130, 523]
SHAPES = [*((37, n) for n in WIDTHS), (3, 4100), (2100, 3), (1, 70_001), (260, 1100)]


def values_of(x):
    return widen(unwrap(x))


def assert_equal(actual, expected):
    actual = unwrap(actual)
    np.testing.assert_array_equal(widen(actual), widen(np.asarray(expected).astype(actual.dtype)))


def layouts(array):
    """With gaps between the rows, and with the rows in reverse."""
    return array[:, 1:].copy(), array[::-1, 1:]


@pytest.mark.parametrize("name", ORDERED)
def test_exact_reductions_at_every_width(rng, name):
    for n_rows, n_columns in SHAPES:
        whole = rng.integers(-3, 4, (n_rows, n_columns + 1)).astype(DTYPES[name])
        functions = ["sum", "min", "max", "argmin", "argmax", "count_nonzero", "all", "any"]
        if name in FLOATS:
            whole[rng.integers(n_rows, size=3), rng.integers(n_columns, size=3)] = np.nan
            functions += ["nansum", "nanmin", "nanmax"]
        for array, axis in itertools.product(layouts(whole), (0, 1)):
            x, wide = wrap(array), array.astype(np.float64) if name in FLOATS else array
            for function in functions:
                actual = getattr(x, function + "_axes")([axis], False)
                assert_equal(actual, getattr(np, function)(wide, axis=axis))


@pytest.mark.parametrize("name", ["bool", "i8", "ui16", "i32", "i64", "f16", "f32", "f64"])
def test_statistics_at_every_width(rng, name):
    tolerance = {"f16": 1e-3, "f32": 2e-7}.get(name, 2e-15)
    for n_rows, n_columns in SHAPES:
        whole = (rng.random((n_rows, n_columns + 1)) ** 2 * 100).astype(int).astype(DTYPES[name])
        for array, axis in itertools.product(layouts(whole), (0, 1)):
            x, wide = wrap(array), array.astype(np.longdouble)
            for function, expected in (
                (gt.mean, wide.mean(axis)),
                (gt.nanmean, wide.mean(axis)),
                (gt.std, wide.std(axis)),
            ):
                np.testing.assert_allclose(values_of(function(x, axis=axis)), expected, tolerance)


@pytest.mark.parametrize("name", ["f32", "f64"])
def test_variance_of_rows_whose_start_is_far_from_their_mean(rng, name):
    array = rng.normal(size=(19, 2000)).astype(DTYPES[name])
    array[::2, 0] = 1e4
    array[::3, :64] += 1e4
    expected = array.astype(np.longdouble).var(1)
    actual = gt.evaluate("var(f64(x), axis=1)", x=wrap(array))
    np.testing.assert_allclose(values_of(actual), expected, 2e-15 if name == "f64" else 1e-13)
    assert_equal(gt.evaluate("var(f64(x), axis=1)", x=wrap(array[1:2])), values_of(actual)[1:2])


def test_any_byte_is_true():
    raw = np.tile(np.array([0, 2, 128, 255, 0], np.uint8), (3, 301))
    x, truth = wrap(raw.view(bool)), raw != 0
    for axis, function in itertools.product((0, 1), ("sum", "prod", "max", "argmax", "mean")):
        assert_equal(getattr(x, function + "_axes")([axis], False), getattr(truth, function)(axis))
    assert_equal(x.cumulative_sum(1, False), truth.cumsum(1))


@pytest.mark.parametrize("name", ["bool", "i16", "f32"])
def test_all_and_any_wherever_the_answer_lies(name):
    """A long input is first tried in part."""
    for place in (None, 5, 40_000, 600_000, -1):
        array = np.zeros(4_400_000, DTYPES[name])
        if place is not None:
            array[place] = 1
        assert gt.any(wrap(array)).item() == (place is not None)
        assert gt.all(wrap((array == 0).astype(array.dtype))).item() == (place is None)


@pytest.mark.parametrize("name", ["i8", "ui16", "i32", "i64", "c64", "c128"])
def test_exact_products_and_scans_at_every_width(rng, name):
    pool = [1, -1, 1j, -1j] if name.startswith("c") else [1, 3, 5, 127]
    for n_rows, n_columns in SHAPES:
        whole = rng.choice(pool, (n_rows, n_columns + 1)).astype(DTYPES[name])
        for array, axis in itertools.product(layouts(whole), (0, 1)):
            x = wrap(array)
            assert_equal(x.prod_axes([axis], False), array.prod(axis))
            assert_equal(x.cumulative_prod(axis, False), array.cumprod(axis))
            assert_equal(x.cumulative_sum(axis, False), array.cumsum(axis))


@pytest.mark.parametrize("name", ["f32", "f64"])
@pytest.mark.parametrize("reach", [1, 12, 120])
def test_products_that_wander_out_of_range_and_back(rng, name, reach):
    """The factors are powers of two, so every product is known exactly."""
    for shape, axis in itertools.product([*SHAPES[:-2], (70, 600)], (0, 1)):
        length = shape[axis]
        drift = np.expand_dims(np.sign(np.arange(length) - (length - 1) / 2), 1 - axis)
        sizes = rng.integers(0, reach + 1, shape)
        powers = (np.minimum(sizes, np.flip(sizes, axis)) * drift).astype(int)
        powers *= np.expand_dims(rng.choice([1, -1], shape[1 - axis]), axis)
        signs = rng.choice([1.0, -1.0], shape)
        for special in (0, 0, np.inf, np.nan):
            signs[rng.integers(shape[0]), rng.integers(shape[1])] = special
        x = wrap(np.ldexp(signs, powers).astype(DTYPES[name]))
        expected = np.ldexp(signs.cumprod(axis), powers.cumsum(axis))
        assert_equal(x.cumulative_prod(axis, False), expected)
        assert_equal(x.prod_axes([axis], False), expected.take(-1, axis))


def test_running_products_of_fractions_never_rise(rng):
    factors = 1 - rng.integers(0, 3, (3, 5003)) * 2.0**-53
    factors[:, ::50] = 0.9
    result = at_any_thread_count(lambda: wrap(factors).cumulative_prod(1, False))
    assert (np.diff(unwrap(result)) <= 0).all()


@pytest.mark.parametrize("name", FLOATS)
def test_norms_at_every_width(rng, name):
    tolerance = {"f16": 1e-3, "bf16": 2**-8, "f32": 3e-7, "f64": 1e-15}[name]
    for (n_rows, n_columns), order in itertools.product(SHAPES, (1, 2)):
        whole = (rng.normal(size=(n_rows, n_columns + 1)) / 2).astype(DTYPES[name])
        for array, axis in itertools.product(layouts(whole), (0, 1)):
            actual = gt.linalg.vector_norm(wrap(array), axis=axis, ord=order)
            expected = np.linalg.norm(widen(array).astype(np.longdouble), order, axis)
            np.testing.assert_allclose(values_of(actual), expected, tolerance)


@pytest.mark.parametrize("name", ["bf16", "f32"])
def test_lengths_whose_squares_are_out_of_range(name):
    scales = 2.0 ** np.array([-120, -70, 0, 70, 120])
    for rows in (slice(0, 2), slice(3, 5), slice(None)):
        array = (np.tile([3, 4], 25) * scales[rows, None]).astype(DTYPES[name])
        assert_equal(gt.linalg.vector_norm(wrap(array), axis=1), 25 * scales[rows])


@pytest.mark.parametrize("name", ["i32", "f16", "f32", "c64"])
def test_scans_of_many_tiny_matrices(rng, name):
    array = rng.choice([1, -1, 2], (301, 5, 3)).astype(DTYPES[name])
    for view, axis in itertools.product((array, array[:, :4]), (1, 2)):
        assert_equal(wrap(view).cumulative_sum(axis, False), view.cumsum(axis))
        assert_equal(wrap(view).cumulative_prod(axis, False), view.cumprod(axis))


def gradient(function, array):
    return values_of(gt.grad(lambda x: gt.sum(function(x)))(wrap(array)))


@pytest.mark.parametrize("name", ["f32", "f64"])
def test_the_gradient_of_a_length_that_is_out_of_range(name):
    info = np.finfo(DTYPES[name])
    for size in (info.max, info.smallest_subnormal, 1):
        rows = np.array([[size, -size], [0, 0]], DTYPES[name])
        actual = gradient(lambda x: gt.linalg.vector_norm(x, axis=1), rows)
        np.testing.assert_allclose(actual, [[0.5**0.5, -(0.5**0.5)], [0, 0]], 4 * info.eps)


@pytest.mark.parametrize("dtype", [gt.float32, gt.float64])
def test_a_length_may_be_overwritten_before_its_gradient_is_taken(dtype):
    x = gt.asarray([3, 4], dtype=dtype)
    x.requires_grad = True
    length = gt.linalg.vector_norm(x)
    loss = length + 1
    with gt.no_grad():
        length[...] = 1
    loss.backward()
    np.testing.assert_allclose(values_of(x.grad), [0.6, 0.8], 1e-7)


@pytest.mark.parametrize(
    ("function", "name", "expected"),
    [
        (gt.prod, "f32", [0, 1.1, 1.7]),
        (gt.cumulative_prod, "f32", [0, 2.1, 1.7]),
        (gt.cumulative_prod, "f64", [0, 2.1, 1.7]),
    ],
)
def test_second_derivatives_of_products_with_a_small_factor(function, name, expected):
    for small in (1.3e-10, 1.7e-10, 2.3e-10):
        array = np.array([small, 1.7, 1.1], DTYPES[name])
        actual = gradient(lambda x: gt.grad(lambda y: gt.sum(function(y)))(x)[0], array)
        np.testing.assert_allclose(actual, expected, 3e-7, 1e-5 if function is gt.prod else 0)


def test_the_gradient_of_logsumexp_far_from_zero():
    rows = np.array([[1e6, 1e6, 1e6 - 1], [-np.inf, 0, 0], [np.nan, 0, 0]], np.float32)
    actual = gradient(lambda x: gt.logsumexp(x, axis=1)[:2], rows)
    first = np.array([1, 1, np.exp(-1)]) / (2 + np.exp(-1))
    np.testing.assert_allclose(actual, [first, [0, 0.5, 0.5], [0, 0, 0]], 3e-7)


@pytest.mark.parametrize(("name", "large"), [("f32", 2.0**100), ("f64", 2.0**900)])
def test_gradients_of_products_with_a_large_or_small_seed(name, large):
    for seed in (large, 1 / large):
        factor = seed**0.4
        array = np.array([factor, 1 / factor, 2], DTYPES[name])
        others = np.array([2 / factor, 2 * factor, 1])
        for product in (gt.prod, lambda x: gt.cumulative_prod(x)[-1]):
            actual = gradient(lambda x: product(x) * seed, array)  # noqa: B023
            np.testing.assert_allclose(actual, (others * seed).astype(array.dtype), 1e-6)


@pytest.mark.parametrize("powers", [[-100, -60, 30], [-120] * 10 + [120] * 9, [-20] * 70])
def test_gradients_of_products_that_underflow_f32(powers):
    array = 1.5 * 2.0 ** np.array(powers, np.longdouble)
    products = array.cumprod()
    for function, sums in (
        (gt.prod, products[-1]),
        (gt.cumulative_prod, products[::-1].cumsum()[::-1]),
    ):
        actual = gradient(function, array.astype(np.float32))
        np.testing.assert_allclose(actual, (sums / array).astype(np.float32), 2e-7)


@pytest.mark.parametrize("name", ["ui8", "i32", "f32"])
def test_a_histogram_of_elements_that_often_lie_on_edges(rng, name):
    array = rng.integers(0, 120, 70_001).astype(DTYPES[name])
    for n_bins in (100, 30, 7):
        counts, edges = wrap(array).histogram_range(n_bins, 10, 110, None)
        assert_equal(counts, np.histogram(array, unwrap(edges))[0])


@pytest.mark.parametrize("name", ["f32", "f64"])
@pytest.mark.parametrize("rare", [0, np.inf, -np.inf, np.nan])
def test_the_first_extreme_of_each_short_row(rng, name, rare):
    for width in [*range(1, 19), 33, 63, 112, 113]:
        table = rng.integers(-3, 4, (203, width + 1)).astype(DTYPES[name])
        table[rng.random(table.shape) < 0.03 / width] = rare
        table[150], table[160], table[170, ::2] = rare, -rare, -rare
        for view in (table[:, :width].copy(), table[:, 1:], table[::-1, :width]):
            assert_equal(gt.argmin(gt.asarray(view), axis=1), view.argmin(1))
            assert_equal(gt.argmax(gt.asarray(view), axis=1), view.argmax(1))


@pytest.mark.parametrize("name", ["argmin", "argmax"])
def test_positions_in_all_of_a_narrow_table(rng, name):
    table = rng.integers(0, 5000, (20_000, 7)).astype(np.float32)
    for view in (np.asfortranarray(table), table[:, :3], table[::-1, ::2]):
        assert int(getattr(gt, name)(gt.asarray(view))) == getattr(np, name)(view)
