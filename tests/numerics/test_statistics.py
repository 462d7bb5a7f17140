"""Spread, quantiles, running totals, counts and closeness."""

import math

import numpy as np
import pytest

from support import exact
from support.arrays import (
    ALL,
    COMPLEX,
    DTYPES,
    FLOATS,
    INEXACT,
    INTEGERS,
    ORDERED,
    Tensor,
    assert_close,
    assert_same,
    at_any_thread_count,
    broadcastable,
    fails,
    random_array,
    random_axes,
    random_shape,
    random_values,
    tensor,
    unwrap,
    widen,
    wrap,
)

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")
REAL = {"c64": "f32", "c128": "f64"}


def cases(rng, name, special=False, min_length=0):
    for _ in range(20):
        array = random_array(rng, name, random_shape(rng, min_length=min_length), special)
        yield array, random_axes(rng, array.ndim), bool(rng.integers(2))


def precise(array):
    return widen(array).astype(np.clongdouble if array.dtype.kind == "c" else np.longdouble)


def average_type(name):
    return name if name in INEXACT else "f64"


@pytest.mark.parametrize("name", ALL)
def test_variance(rng, name):
    result = REAL.get(name, average_type(name))
    for array, axes, keep in cases(rng, name):
        correction = int(rng.integers(2))
        expected = precise(array).var(tuple(axes), ddof=correction, keepdims=keep)
        assert_close(wrap(array).var_axes(correction, axes, keep), expected, result, ulps=4)
        assert_close(
            wrap(array).std_axes(correction, axes, keep), np.sqrt(expected), result, ulps=4
        )
        assert_close(wrap(array).var(), precise(array).var(), result, ulps=4)
        assert_close(wrap(array).std(), precise(array).std(), result, ulps=4)


@pytest.mark.parametrize("shape", [(300001,), (70001, 3), (500, 700)])
def test_variance_far_from_zero(rng, shape):
    offsets = np.round(rng.normal(size=shape) * 1024) / 1024
    result = at_any_thread_count(lambda: wrap(offsets + 1e12).var_axes(1, [0], False))
    assert_close(result, precise(offsets).var(0, ddof=1), "f64", ulps=4)


@pytest.mark.parametrize("name", ALL)
def test_truth_and_counts(rng, name):
    for array, axes, keep in cases(rng, name, special=True):
        for reduction in ("all", "any", "count_nonzero"):
            reference = getattr(np, reduction)
            assert_same(
                getattr(wrap(array), reduction + "_axes")(axes, keep),
                reference(widen(array), tuple(axes), keepdims=keep),
            )
            assert_same(getattr(wrap(array), reduction)(), reference(widen(array)))


@pytest.mark.parametrize("name", ALL)
def test_skipping_nan(rng, name):
    for array, axes, keep in cases(rng, name, min_length=1):
        if name in INEXACT:
            array[rng.random(array.shape) < 0.3] = np.nan
        options = {"axis": tuple(axes), "keepdims": keep}
        wide, values = precise(array), wrap(array)
        assert_close(
            values.nanmean_axes(axes, keep), np.nanmean(wide, **options), average_type(name), 3
        )
        assert_close(values.nanmean(), np.nanmean(wide), average_type(name), 3)
        if name in INEXACT:
            assert_close(
                values.nansum_axes(axes, keep),
                np.nansum(wide, **options),
                name,
                np.nansum(abs(wide), **options),
            )
        else:
            assert_same(values.nansum(), array.sum())
        for reduction in ("nanmin", "nanmax") if name in ORDERED else ():
            expected = np.asarray(getattr(np, reduction)(widen(array), **options)).astype(
                array.dtype
            )
            assert_same(getattr(values, reduction + "_axes")(axes, keep), expected)
            assert_same(
                getattr(values, reduction)(),
                np.asarray(getattr(np, reduction)(widen(array))).astype(array.dtype),
            )


@pytest.mark.parametrize("name", ALL)
def test_magnitudes(rng, name):
    result = REAL.get(name, "u" + name if name.startswith("i") else name)
    for array, axes, keep in cases(rng, name, special=name not in COMPLEX, min_length=1):
        for which in ("min", "max"):
            reference = getattr(abs(precise(array)), which)
            for actual, expected in [
                (
                    getattr(wrap(array), which + "_magnitude_axes")(axes, keep),
                    reference(tuple(axes), keepdims=keep),
                ),
                (getattr(wrap(array), which + "_magnitude")(), reference()),
            ]:
                if name in INEXACT:
                    assert_close(actual, expected, result, ulps=1)
                else:
                    assert_same(actual, np.asarray(expected).astype(DTYPES[result]))


@pytest.mark.parametrize("name", ORDERED)
def test_logsumexp(rng, name):
    for array, axes, keep in cases(rng, name):
        expected = np.log(np.exp(precise(array)).sum(tuple(axes), keepdims=keep))
        assert_close(
            wrap(array).logsumexp_axes(axes, keep),
            expected,
            exact.as_float(name),
            np.maximum(abs(expected), 1),
        )


def test_logsumexp_at_the_ends():
    rows = tensor([[1000, 1000], [-np.inf, -np.inf], [np.inf, 0], [np.nan, 0], [-1000, -np.inf]])
    assert_close(
        rows.logsumexp_axes([1], False), [1000 + math.log(2), -np.inf, np.inf, np.nan, -1000], "f64"
    )
    assert_close(tensor([1j, 2], "c128").logsumexp(), np.log(np.exp(1j) + np.exp(2)), "c128")


@pytest.mark.parametrize("name", ORDERED)
def test_quantiles(rng, name):
    result = average_type(name)
    for array, axes, keep in cases(rng, name, min_length=1):
        if name in FLOATS and rng.random() < 0.3:
            array[rng.random(array.shape) < 0.05] = np.nan
        wide, qs = widen(array).astype(float), [0, 1, *rng.random(2).tolist()]
        options = {"axis": tuple(axes), "keepdims": keep}
        assert_close(
            wrap(array).median_axes(axes, keep), np.median(wide, **options), result, ulps=1
        )
        assert_close(wrap(array).median(), np.median(wide), result, ulps=1)
        assert_close(wrap(array).quantile(qs[2]), np.quantile(wide, qs[2]), result, 10)
        assert_close(
            wrap(array).quantile_axes(qs[3], axes, keep),
            np.quantile(wide, qs[3], **options),
            result,
            10,
        )
        if axes:
            assert_close(
                wrap(array).quantiles_axes(qs, axes, keep),
                np.quantile(wide, qs, **options),
                result,
                10,
            )


def test_quantiles_at_the_ends(rng):
    assert unwrap(tensor([1, np.inf, np.inf, np.inf]).median()) == np.inf
    assert unwrap(tensor([1.7e308, 1.7e308]).median()) == 1.7e308
    large = rng.normal(size=400001)
    assert_same(at_any_thread_count(wrap(large).median), np.median(large))


@pytest.mark.parametrize("name", ALL)
def test_running_totals_and_differences(rng, name):
    for array, _, initial in cases(rng, name, special=name in INTEGERS):
        if array.ndim == 0:
            continue
        axis, order = int(rng.integers(-array.ndim, array.ndim)), int(rng.integers(4))
        options = {"axis": axis, "include_initial": initial}
        if name in INEXACT:
            wide = precise(array)
            assert_close(
                wrap(array).cumulative_sum(axis, initial),
                np.cumulative_sum(wide, **options),
                name,
                np.cumulative_sum(abs(wide), **options),
                8,
            )
            factors = np.asarray(1 + widen(array) / 100).astype(array.dtype)
            assert_close(
                wrap(factors).cumulative_prod(axis, initial),
                np.cumulative_prod(precise(factors), **options),
                name,
                ulps=1 + array.shape[axis] * (name in ("f64", "c128")),
            )
        else:
            assert_same(
                wrap(array).cumulative_sum(axis, initial), np.cumulative_sum(array, **options)
            )
            assert_same(
                wrap(array).cumulative_prod(axis, initial), np.cumulative_prod(array, **options)
            )
        assert_same(wrap(array).diff(axis=axis, order=order), np.diff(array, order, axis))


@pytest.mark.parametrize("shape", [(1000003,), (200003, 3), (3, 200003), (2100, 1100)])
def test_long_running_sums_stay_accurate_and_rising(rng, shape):
    for name, ulps in {"f32": 1, "f64": 32}.items():
        array = rng.random(shape).astype(DTYPES[name]) ** 9
        result = at_any_thread_count(lambda a=array: wrap(a).cumulative_sum(0, False))
        assert_close(result, precise(array).cumsum(0), name, ulps=ulps)
        assert (np.diff(unwrap(result), axis=0) >= 0).all()


@pytest.mark.parametrize("name", ["i64", "f32", "f64", "c128"])
def test_running_sums_of_every_length(rng, name):
    """A run is cut into segments, and what is left over goes in pairs."""
    for length in [*range(60, 70), 127, 128, 129, 1023, 1024, 1025, 2111]:
        array = rng.integers(-99, 100, (3, length)).astype(DTYPES[name])
        assert_same(wrap(array).cumulative_sum(1, False), array.cumsum(1))


@pytest.mark.parametrize("name", ["i64", "f32", "f64"])
def test_threads_share_the_columns_of_a_running_sum(rng, name):
    array = rng.integers(-99, 100, (1100, 391)).astype(DTYPES[name])
    result = at_any_thread_count(lambda: wrap(array).cumulative_sum(0, False))
    assert_same(result, array.cumsum(0))


@pytest.mark.parametrize("name", ["ui8", "i64"])
def test_threads_share_counting(rng, name):
    values = rng.integers(0, 200, 200_003).astype(DTYPES[name])
    for bins in (values, values[::-2]):
        assert_same(
            at_any_thread_count(lambda b=bins: wrap(b).bincount(None, 0)), np.bincount(bins)
        )


@pytest.mark.parametrize("name", ["f32", "f64"])
@pytest.mark.parametrize(
    ("n_bins", "low", "high"),
    [(1, 0, 1), (49, -0.3, 0.7), (1000, 1e4, 1e4 + 1), (900, 1e7, 1e7 + 9)],
)
def test_elements_on_and_beside_even_edges(rng, name, n_bins, low, high):
    """Arithmetic finds the bin of each, unless rounding has made the edges too uneven."""
    edges = np.linspace(low, high, n_bins + 1).astype(DTYPES[name])
    near = [edges, *(np.nextafter(edges, edges + way) for way in (np.inf, -np.inf))]
    special = np.array([np.nan, np.inf, -np.inf, -0.0], DTYPES[name])
    values = rng.choice(np.concatenate([*near, special]), 70_001)
    counts = at_any_thread_count(lambda: wrap(values).histogram_with_edges(wrap(edges), None))
    assert_same(counts, np.histogram(values, edges)[0])


@pytest.mark.parametrize("name", [*INTEGERS, "f32", "f64"])
def test_histograms(rng, name):
    for array, _, _ in cases(rng, name):
        weights, n_bins = rng.random(array.shape), int(rng.integers(1, 12))
        counts, edges = wrap(array).histogram(n_bins, None)
        assert_close(
            edges, np.histogram_bin_edges(array.astype(float), n_bins), average_type(name), 10
        )
        assert_same(counts, np.histogram(array, unwrap(edges))[0])
        assert unwrap(counts).sum() == array.size
        assert_same(
            wrap(array).histogram_range(8, -2, 6, None)[0], np.histogram(array, 8, (-2, 6))[0]
        )
        uneven = np.array([-3, 0, 0, 0.5, 7])
        assert_close(
            wrap(array).histogram_with_edges(wrap(uneven), wrap(weights)),
            np.histogram(array, uneven, weights=weights)[0],
            "f64",
            array.size,
        )
        if name in INTEGERS:
            bins = abs(array)
            assert_same(
                wrap(bins).bincount(None, 5), np.bincount(np.ravel(bins).astype(int), minlength=5)
            )
            assert_same(
                wrap(bins).bincount(wrap(weights), 0),
                np.bincount(np.ravel(bins).astype(int), np.ravel(weights)).astype(float),
            )
    assert tensor([np.nan, 0, 1]).histogram(2, None)[0].to_int64s() == [1, 1]


@pytest.mark.parametrize("name", ALL)
def test_closeness(rng, name):
    for array, _, equal_nan in cases(rng, name, special=name not in COMPLEX):
        other = random_array(rng, name, broadcastable(rng, array.shape), name not in COMPLEX)
        a, b = (widen(v) if name in INEXACT else v.astype(float) for v in (array, other))
        expected = np.isclose(a, b, 0.25, 0.5, equal_nan)
        assert_same(wrap(array).isclose(wrap(other), 0.25, 0.5, equal_nan), expected)
        assert_same(wrap(array).allclose(wrap(other), 0.25, 0.5, equal_nan), expected.all())


def test_bad_arguments():
    values = tensor([1, 2, 3])
    cases = [
        (lambda: values.quantile(1.5), "INVALID_ARGUMENT", "1.5"),
        (lambda: Tensor().median(), "SHAPE", "[0]"),
        (lambda: tensor([1j], "c64").median(), "TYPE", "c64"),
        (lambda: values.var_axes(0, [1], False), "AXIS", "axis 1"),
        (lambda: values.cumulative_sum(1, False), "AXIS", "axis 1"),
        (lambda: values.diff(0, -1), "INVALID_ARGUMENT", "-1"),
        (lambda: values.histogram(0, None), "INVALID_ARGUMENT", "0 bins"),
        (lambda: tensor([np.inf]).histogram(2, None), "INVALID_ARGUMENT", "inf"),
        (lambda: values.histogram_with_edges(values.flip(), None), "INVALID_ARGUMENT", "rising"),
        (lambda: values.histogram(2, tensor([1, 2])), "SHAPE", "[2]"),
        (lambda: tensor([-1], "i8").bincount(None, 0), "INDEX", "-1"),
        (lambda: tensor([2**50], "i64").bincount(None, 0), "NO_MEMORY", "bytes"),
    ]
    for use, code, fragment in cases:
        with fails(code, fragment):
            use()


@pytest.mark.parametrize("name", ["i32", "i64", "bf16", "f32", "f64", "c64"])
def test_threads_share_one_long_running_sum(rng, name):
    values = random_values(rng, name, (1_200_006,), special=False)
    for lane in (values[:600_003], values[::2]):
        actual = at_any_thread_count(lambda lane=lane: wrap(lane).cumulative_sum(0, False))
        tolerance = {"bf16": 2**-8, "f64": 1e-14}.get(name, 2**-23)
        expected = widen(lane).cumsum(dtype=np.clongdouble)
        np.testing.assert_allclose(widen(unwrap(actual)), expected, tolerance, 1e-10)
