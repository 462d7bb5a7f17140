"""Sorting, searching and sets."""

import numpy as np
import pytest
from gi.repository import GTensor

from support.arrays import (
    ALL,
    COMPLEX,
    DTYPES,
    INTEGERS,
    ORDERED,
    assert_same,
    at_any_thread_count,
    fails,
    random_array,
    random_shape,
    random_values,
    scramble,
    tensor,
    unwrap,
    widen,
    wrap,
)


def stable_order(array, axis, descending):
    """NaN last in either direction, and equal elements in their own order."""
    array = widen(array)
    is_nan = np.isnan(array)
    parts = [np.where(is_nan, 0, part).astype(np.longdouble) for part in (array.imag, array.real)]
    return np.lexsort([*(-part if descending else part for part in parts), is_nan], axis)


def assert_same_bits(result, expected):
    assert_same(result, expected)
    assert unwrap(result).tobytes() == expected.tobytes()


@pytest.mark.parametrize("name", ALL)
def test_sorting(rng, name):
    for _ in range(40):
        array = random_array(rng, name, random_shape(rng, min_rank=1))
        axis, descending = int(rng.integers(-array.ndim, array.ndim)), bool(rng.integers(2))
        order = stable_order(array, axis, descending)
        assert_same(wrap(array).argsort(axis, descending), order)
        assert_same_bits(wrap(array).sort(axis, descending), np.take_along_axis(array, order, axis))
        k = int(rng.integers(array.shape[axis] + 1))
        values, indices = wrap(array).top_k(k, axis, descending)
        assert_same(indices, order.take(range(k), axis))
        assert_same(values, np.take_along_axis(array, unwrap(indices), axis))


@pytest.mark.parametrize("name", ["ui8", "i32", "ui64", "bf16", "f32", "f64"])
@pytest.mark.parametrize("shape", [(150001,), (2, 40000), (300, 300)])
def test_large_sorts_at_any_thread_count(rng, name, shape):
    array = random_array(rng, name, shape)
    assert_same(
        at_any_thread_count(lambda: wrap(array).argsort(-1, False)),
        np.argsort(widen(array), kind="stable"),
    )
    assert_same(
        at_any_thread_count(lambda: wrap(array).top_k(70, -1, True)[1]),
        stable_order(array, -1, True)[..., :70],
    )


def test_keys_that_defeat_even_buckets(rng):
    array = rng.permutation(
        np.repeat(np.uint64(1) << np.arange(64, dtype=np.uint64), 40)
        + rng.integers(0, 2, 2560, np.uint64)
    )
    assert_same(wrap(array).sort(0, False), np.sort(array))


@pytest.mark.parametrize("name", ALL)
def test_searching(rng, name):
    for _ in range(20):
        haystack = random_values(rng, name, (rng.integers(40),), name not in COMPLEX)
        haystack = scramble(rng, haystack[stable_order(haystack, 0, False)])
        other = str(rng.choice(INTEGERS)) if name in INTEGERS else name
        needles = random_array(rng, other, random_shape(rng), name not in COMPLEX)
        wide = np.longdouble if name in ORDERED else complex
        for side in ("left", "right"):
            found = wrap(haystack).searchsorted(
                wrap(needles), getattr(GTensor.SearchSide, side.upper())
            )
            assert_same(
                found,
                np.searchsorted(widen(haystack).astype(wide), widen(needles).astype(wide), side),
            )
        expected = (widen(needles)[..., None].astype(wide) == widen(haystack).astype(wide)).any(-1)
        assert_same(wrap(needles).isin(wrap(haystack).flip(), False), expected)
        assert_same(wrap(needles).isin(wrap(haystack), True), ~expected)


@pytest.mark.parametrize("name", ALL)
def test_unique(rng, name):
    for _ in range(20):
        array = random_array(rng, name, random_shape(rng), name not in COMPLEX)
        values, *rest = np.unique_all(widen(array))
        expected = [values.astype(array.dtype), *rest]
        results = [
            (wrap(array).unique_all(), [0, 1, 2, 3]),
            (wrap(array).unique_inverse(), [0, 2]),
            (wrap(array).unique_counts(), [0, 3]),
            ([wrap(array).unique_values()], [0]),
        ]
        for parts, places in results:
            for part, place in zip(parts, places, strict=True):
                assert_same(part, expected[place])


def test_bad_arguments():
    values = tensor([1, 2, 3])
    with fails("INVALID_ARGUMENT", "4 of the 3"):
        values.top_k(4, 0, True)
    with fails("AXIS", "sort", "0 dimensions"):
        tensor(1).sort(0, False)
    with fails("SHAPE", "[3, 1]"):
        values.expand_dims(1).searchsorted(values, GTensor.SearchSide.LEFT)


def lanes_that_trouble_a_quicksort(rng, name, n):
    values = random_values(rng, name, (n,), special=False)
    spread = np.frombuffer(rng.bytes(values.nbytes), values.dtype)
    finite = np.where(spread == spread, spread, 1).astype(values.dtype)
    rising = np.sort(finite)
    yield from (values, spread, finite, rising, rising[::-1], np.full(n, finite[0]))
    yield np.concatenate([rising[::2], rising[::-2]])
    yield np.where(rng.random(n) < 0.97, finite[0], finite)
    yield random_values(rng, name, (n,))


@pytest.mark.parametrize("name", ["i32", "ui32", "f32", "i64", "ui64", "f64"])
def test_sorting_values_keeps_every_bit_in_stable_order(rng, name):
    """Zeros of both signs, and NaNs with different payloads, show whether a sort is stable."""
    for n in [1, 7, 8, 9, 16, 17, 32, 33, 63, 64, 65, 127, 128, 129, 1000, 1024, 20_011]:
        for lane in lanes_that_trouble_a_quicksort(rng, name, n):
            falling = np.argsort(-lane if name[0] == "f" else ~lane, stable=True)
            for descending, order in enumerate([np.argsort(lane, stable=True), falling]):
                assert unwrap(wrap(lane).sort(0, descending)).tobytes() == lane[order].tobytes()


@pytest.mark.parametrize("name", ["i16", "f32", "f64"])
@pytest.mark.parametrize("n_sorted", [0, 1, 64, 256, 257, 5000])
def test_many_values_are_searched_for_together(rng, name, n_sorted):
    elements = np.sort(random_values(rng, name, (n_sorted,)))
    values = random_values(rng, name, (1003,))
    # Values that are in order narrow the search.
    values[:800].sort()
    for side in ("left", "right"):
        found = wrap(elements).searchsorted(wrap(values), getattr(GTensor.SearchSide, side.upper()))
        assert_same(found, np.searchsorted(elements, values, side))


def check_every_sort(array, axis, counts):
    for descending in (False, True):
        order = stable_order(array, axis, descending)
        ordered = np.take_along_axis(array, order, axis)
        assert_same(wrap(array).argsort(axis, descending), order)
        assert_same_bits(wrap(array).sort(axis, descending), ordered)
        for k in counts:
            values, indices = wrap(array).top_k(k, axis, descending)
            assert_same(indices, order.take(range(k), axis))
            assert_same_bits(values, ordered.take(range(k), axis))


@pytest.mark.parametrize("name", ORDERED)
@pytest.mark.parametrize("shape", [(700, 5), (37, 255), (19, 257), (35, 600), (3, 2500)])
def test_lanes_are_sorted_in_groups(rng, name, shape):
    array = random_values(rng, name, shape)
    counts = [1, shape[1] // 17 + 1, shape[1] // 2]
    check_every_sort(array, 1, counts)
    check_every_sort(np.ascontiguousarray(array.T), 0, counts)
    check_every_sort(scramble(rng, array), 1, counts[:1])


@pytest.mark.parametrize("name", ["i8", "f16", "f32", "ui32", "i64", "f64"])
def test_positions_and_first_ranks_of_troublesome_lanes(rng, name):
    for n in [513, 9001]:
        for lane in lanes_that_trouble_a_quicksort(rng, name, n):
            check_every_sort(lane, 0, [1, 30, n // 16, n // 3])


@pytest.mark.parametrize("name", ["i8", "f16", "f32", "ui32", "i64", "f64"])
def test_the_very_first_ranks_of_short_lanes(rng, name):
    for n in [26, 131, 511]:
        lanes = [np.resize(lane, n) for lane in lanes_that_trouble_a_quicksort(rng, name, n)]
        check_every_sort(np.stack(lanes), 1, [1, 2, 5, 8])


@pytest.mark.parametrize("n", [100, 3000, 40_000])
@pytest.mark.parametrize("n_clusters", [2, 50, 5000])
def test_wide_keys_that_differ_only_in_their_last_bits(rng, n, n_clusters):
    """A key and its position don't fit 64 bits, so these are told apart in a second step."""
    centres = rng.integers(-(2**62), 2**62, n_clusters)
    for spread in (1, 3, n):
        keys = rng.choice(centres, n) + rng.integers(0, spread, n)
        check_every_sort(keys, 0, [7, n // 2])
    check_every_sort(keys.view(np.float64), 0, [n // 2])


@pytest.mark.parametrize("name", ["bool", "i8", "ui8", "i16", "f16", "bf16", "i32", "ui64"])
def test_few_different_keys_are_counted(rng, name):
    n = 270_001 if name.endswith("16") else 40_001
    array = rng.choice(random_values(rng, name, (3000,)), n)
    if array.itemsize > 2:
        array = np.iinfo(array.dtype).max - rng.integers(0, 3000, n).astype(array.dtype)
    keys = widen(array)
    order = np.argsort(keys, stable=True)
    assert_same(at_any_thread_count(lambda: wrap(array).argsort(0, False)), order)
    assert_same_bits(at_any_thread_count(lambda: wrap(array).sort(0, False)), array[order])
    falling = np.argsort(-keys if "f" in name else ~keys, stable=True)
    assert_same_bits(wrap(array).sort(0, True), array[falling])


@pytest.mark.parametrize("name", ["ui8", "i32", "f32", "f64"])
@pytest.mark.parametrize("shape", [(50_001,), (40, 700), (700, 40)])
def test_middle_ranks(rng, name, shape):
    array = rng.normal(100, 30, shape).clip(0, 200).astype(random_values(rng, name, (1,)).dtype)
    if name[0] == "f":
        array = np.where(array < 110, np.copysign(0, array - 90), array)
    for q in (0.02, 0.5, 0.9):
        result = unwrap(wrap(array).quantile_axes(q, [0], False))
        np.testing.assert_allclose(result, np.quantile(array.astype(float), q, 0), rtol=1e-6)


@pytest.mark.parametrize("name", ["i8", "f16", "f32", "i32", "i64", "f64"])
def test_tiny_rows_are_sorted_side_by_side(rng, name):
    for length in range(1, 18):
        check_every_sort(random_values(rng, name, (45, length)), 1, [1])


@pytest.mark.parametrize("name", ["i8", "ui8", "i32", "ui32", "i64"])
@pytest.mark.parametrize("other", ["i8", "ui16", "i64"])
def test_membership_of_many_integers(rng, name, other):
    values = random_values(rng, name, (50, 60))
    values[::2] = rng.integers(0, 100, (25, 60))
    for candidates in (
        rng.integers(5, 90, 30).astype(DTYPES[other]),
        random_values(rng, other, (300,)),
        np.iinfo(DTYPES[other]).max - np.arange(9, dtype=DTYPES[other]),
        np.array([3, 50], DTYPES[other]),
    ):
        expected = np.isin(values, candidates)
        assert_same(wrap(values).isin(wrap(candidates), False), expected)
        assert_same(wrap(values).isin(wrap(candidates), True), ~expected)


def test_membership_among_a_few_floats(rng):
    values = rng.choice([np.nan, -0.0, 0.5, np.inf, 0.1, 7], 2000).astype(np.float32)
    candidates = np.array([np.nan, 0, np.inf, 0.1, 0.5])
    assert_same(wrap(values).isin(wrap(candidates), False), np.isin(values, candidates))
    assert_same(wrap(values).isin(wrap(candidates), True), ~np.isin(values, candidates))


@pytest.mark.parametrize("name", ["i16", "f32", "f64"])
def test_rows_that_are_nearly_in_order(name):
    rising = np.arange(-10_000, 10_000).astype(DTYPES[name])
    check_every_sort(rising, 0, [5, 9000])
    assert unwrap(wrap(rising[::-1]).median()) == -0.5
    for place in (1, 32, 33, 1024, 1025, 16384, 16385, 19_999):
        for step in (0, 1):
            lane = rising.copy()
            lane[place] = lane[place - 1] - step
            check_every_sort(lane, 0, [])
