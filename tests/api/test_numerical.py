"""Rounding, running extremes, weighted statistics, curves and draws, against NumPy where that is
right, and against exact arithmetic where it isn't."""

import collections
import math
import re
import subprocess
import sys
from fractions import Fraction

import numpy as np
import pytest

import gtensor as gt
from support.arrays import (
    DTYPES,
    FLOATS,
    ORDERED,
    assert_same,
    fails,
    random_array,
    random_values,
    tensor,
    unwrap,
    widen,
    wrap,
)

INF, NAN = math.inf, math.nan


def rounded(value, decimals):
    """Python's rounding is exact, but refuses to overflow."""
    try:
        return round(value, decimals)
    except OverflowError:
        return math.copysign(INF, value)


@pytest.mark.parametrize("name", FLOATS)
def test_floats_round_as_they_print(rng, name):
    far = [-400, -308, -300, -100, 30, 45, 100, 307, 310, 320, 323, 324]
    for decimals in [*range(-24, 25), *far]:
        wholes = np.floor(2 ** rng.uniform(0, 55, 150))
        ties = [float(f"{whole:.0f}.5e{-decimals}") for whole in wholes]
        exact = [2.0**-k for k in range(1, 26)] + [25.0, 1e23, 9.6e22, 1.7e308, 5e-324]
        values = np.concatenate([ties, np.negative(ties), exact]).astype(DTYPES[name])
        values = np.concatenate([values, random_values(rng, name, 50)])
        expected = np.array([rounded(float(each), decimals) for each in values])
        result = wrap(values).round_decimals(decimals)
        assert_same(result, expected.astype(DTYPES[name]), signed_zeros=True)


@pytest.mark.parametrize("name", ["i8", "ui8", "i16", "i32", "ui32", "i64", "ui64"])
def test_integers_round_exactly_or_overflow(rng, name):
    limits = np.iinfo(DTYPES[name])
    values = [limits.min, limits.max, 5, 15, 25, 50, *random_values(rng, name, 50).tolist()]
    for decimals in range(-21, 2):
        fitting = [each for each in values if limits.min <= round(each, decimals) <= limits.max]
        result = tensor(fitting, name).round_decimals(decimals)
        assert result.tolist() == [round(each, decimals) for each in fitting]
        for each in set(values) - set(fitting):
            with fails("OVERFLOW", str(each), name):
                tensor([0, each], name).round_decimals(decimals)


def test_the_parts_of_complex_numbers_are_cleaned_apart():
    values = tensor([complex(2.675, INF), complex(NAN, -0.125)], "c128")
    assert repr(values.round_decimals(2).tolist()) == "[(2.67+infj), (nan-0.12j)]"
    assert gt.nan_to_num(values, nan=1, posinf=2).tolist() == [2.675 + 2j, 1 - 0.125j]


@pytest.mark.parametrize("name", FLOATS)
def test_specials_are_replaced_by_numbers_or_by_tensors(name):
    values = tensor([NAN, INF, -INF, -0.0, 3] * 9, name)
    most = gt.finfo(values.dtype).max
    assert repr(gt.nan_to_num(values).tolist()) == repr([0.0, most, -most, -0.0, 3.0] * 9)
    for nan in (0.1, tensor([0.1])):
        expected = np.array([0.1, -INF, 7, 0, 3] * 9, DTYPES[name])
        assert_same(gt.nan_to_num(values, nan=nan, posinf=-INF, neginf=7), expected)


@pytest.mark.parametrize("name", ORDERED)
def test_running_extremes(rng, name):
    for shape in [(0, 3), (1, 1), (5, 7), (3, 2100), (70, 40), (9, 2, 3)]:
        values = random_array(rng, name, shape, special=shape[-1] < 9)
        for axis in range(len(shape)):
            for kind, function in [("min", np.minimum), ("max", np.maximum)]:
                expected = function.accumulate(widen(values), axis).astype(values.dtype)
                assert_same(getattr(wrap(values), f"cumulative_{kind}")(axis), expected)


def draw_operands(rng):
    gappy = np.where(rng.random((5, 9)) < 0.3, NAN, rng.normal(size=(5, 9)))
    gappy[0], gappy[1] = NAN, rng.normal(size=9)
    return {
        "a": rng.normal(size=(5, 9))[::-1],
        "c": rng.normal(size=(5, 9)) + 1j * rng.normal(size=(5, 9)),
        "t": rng.normal(size=(2, 3, 3)),
        "v": rng.normal(size=9),
        "w": rng.uniform(0.5, 2, 9),
        "k": rng.integers(1, 9, 9),
        "up": rng.uniform(0.2, 0.6, 9).cumsum() - 2,
        "gappy": gappy,
    }


# Each line gives the same with NumPy and with gtensor as `xp`.
CALLS = """
xp.diag(v), xp.diag([1, 2], -2), xp.diag(a, k=2), xp.diag([]), xp.diag(a, 99)
xp.kron(a, t), xp.kron([1, 2], [[1], [3]]), xp.kron(2, v), xp.kron(c.T, a), xp.kron(a[:0], v)
xp.cov(a), xp.cov(v), xp.cov(v, w), xp.cov(a, a, False, True), xp.cov(c), xp.cov(a[:1], ddof=0)
xp.cov(a, None, True, False, 2, k, w), xp.cov(c.T, rowvar=False, aweights=w), xp.cov(k, fweights=k)
xp.corrcoef(a), xp.corrcoef(v, k), xp.corrcoef(c.T, rowvar=False), xp.corrcoef([[1, 1], [1, 2]])
xp.average(a), xp.average(a, 1, w), xp.average(k, weights=k), *xp.average(a, 0, a * a, True)
*xp.average(a, 1, returned=True), *xp.average(c, -1, w, True, keepdims=True)
xp.average(t, (2, 0), a[:3, :2] + 9), xp.average([1, 2], weights=[3, -1])
xp.average(a, (1, 0), a.T + 9)
xp.nanstd(gappy), xp.nanstd(gappy, 1, ddof=1), xp.nanvar(gappy, 0, keepdims=True), xp.nanvar(k)
xp.nanvar(gappy * c, 1), xp.nanvar(gappy, 0, ddof=3), xp.nanstd([1, np.inf]), xp.nanvar(a[:0], 0)
xp.nanmedian(gappy), xp.nanmedian(gappy, 1), xp.nanmedian(gappy, 0, keepdims=True), xp.nanmedian(k)
xp.nanmedian(t, (0, 2)), xp.nanmedian([np.nan]), xp.nanmedian(3.0), xp.nanmedian([np.inf, 1])
xp.nan_to_num(gappy / 0), xp.nan_to_num(gappy / 0, nan=1, posinf=2, neginf=-np.inf)
xp.nan_to_num(k), xp.interp(up, up, v), xp.polyval(a.ravel(), c), xp.bincount(k, w, 12)
xp.interp(a, up, v), xp.interp(a, up, c[0], -9, 9), xp.interp(2.5, [1, 3], [5, 6])
xp.interp(gappy, up, v), xp.interp(a, v, w, period=-1.5), xp.interp(k, [2, 4, 4, 7], [1, 2, 5, 3])
xp.interp([-180, 10, 400], [350, 20, -90], [1, 2, 3], period=360), xp.interp(v, [0], [4], right=5)
*xp.gradient(a), xp.gradient(k), xp.gradient(v, up), *xp.gradient(c, 2, up, edge_order=2)
xp.gradient(a, 0.1, axis=1), xp.gradient([1, 4], [0, 2]), *xp.gradient(t, 3, axis=(2, 1))
xp.trapezoid(a), xp.trapezoid(a, up), xp.trapezoid(a, a * a, axis=0), xp.trapezoid(k, dx=0.5)
xp.trapezoid(v, k), xp.trapezoid(c[0], c[1]), xp.trapezoid([]), xp.trapezoid([3], [1])
xp.polyval(v, a), xp.polyval([1, 2], 3), xp.polyval([], v), xp.polyval([2], a)
xp.polyval(a, v), xp.polyval(k, 0.5), xp.polyval(k, k)
xp.polyfit(up, v, 3), xp.polyfit(up, a.T, 2, w=w), xp.polyfit(k, c[0], 0)
*xp.polyfit(up, v, 2, cov=True), *xp.polyfit(up, a.T, 1, w=w, cov="unscaled")
*xp.polyfit(up, v, 2, None, True, w), xp.polyfit([1, 1, 2], [1, 2, 3], 2, 1e-9)
xp.polyfit([0, 1], [1, 3], 1)
xp.logspace(0, 2), xp.logspace(-1.5, 3, 7, False, 2), xp.logspace(0, 3, 4, dtype="int32")
xp.logspace(1, 5, 1), xp.logspace(1, 5, 0)
xp.digitize(gappy, up), xp.digitize(up, up, True), xp.digitize(k, [7, 4, 4, 2]), xp.digitize(3, [])
xp.digitize(k, [7.0, 4.0, 2.0], right=True), xp.digitize(0.5, [0, 1])
*xp.unravel_index(k, (3, 1, 4)), *xp.unravel_index(7, (2, 5), "F"), *xp.unravel_index(k, 9)
xp.argwhere(a > 0), xp.argwhere(t), xp.argwhere([0, 0]), xp.argwhere(3), xp.argwhere(0)
*(la.cond(t, p) for p in [None, -2, "fro", "nuc", 1, -1, np.inf, -np.inf]), la.cond(c)
la.cond([[[1, 2], [2, 4]], [[1, 2], [3, 4]]], 1), la.cond(np.zeros((2, 2))), la.cond([[0]], "fro")
la.norm(t), la.norm(v, 1), la.norm(a, 2), la.norm(a, np.inf, 0, True), la.norm(t, 1, (2, 0), True)
la.norm([3, 4]), la.norm(a, "nuc"), la.norm(a, axis=1), la.norm(v, 0), la.norm(t, None, (0, 1))
*la.lstsq(a.T, v, rcond=None), la.lstsq(a.T, v, 0.5)[0], la.lstsq(a.T, v, -1)[0]
la.pinv(a, 0.5), la.pinv(a, rcond=1e-9), la.matrix_rank(a, 2), la.matrix_rank(t, tol=1)
la.matrix_rank([[49, 0], [0, 1]], 1), la.matrix_rank(t, [0.5, 1.5]), la.matrix_rank(a * 0, 0)
la.svd(a, False)[1], la.svd(a, compute_uv=False), abs(la.qr(a, "r")), la.eigvalsh(c[:, :5], "U")
xp.std(a, 0), xp.var(a, 1, None, None, 1, True), xp.std([1, 2], ddof=1), xp.median(a, 1)
xp.quantile(a, 0.3, 1), xp.percentile(a, [5, 50], axis=0, keepdims=True), xp.percentile(k, q=90)
*xp.histogram(v, 3, (-1, 1), True, w), *xp.histogram(k, [0, 2, 9], density=True)
""".strip().splitlines()


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("call", CALLS, ids=lambda call: re.search(r"\.(\w+)", call)[1])
def test_calls_give_what_numpy_gives(rng, call):
    operands = draw_operands(rng) | {"np": np}
    ours, theirs = (eval(f"[{call}]", operands | {"xp": xp, "la": xp.linalg}) for xp in (gt, np))
    for place, (got, expected) in enumerate(zip(ours, theirs, strict=True)):
        got, expected = np.asarray(got), np.asarray(expected)
        assert (got.shape, got.dtype.kind) == (expected.shape, expected.dtype.kind), place
        np.testing.assert_allclose(got, expected, 1e-11, 1e-13, err_msg=str(place))


def exactly(values):
    return np.vectorize(Fraction, otypes=[object])(widen(values).astype(object))


@pytest.mark.parametrize(
    ("name", "centre", "unit"),
    [
        ("f64", 2.0**52, 1),
        ("f64", 0, 1e153),
        ("f64", 0, 1e-150),
        ("f32", 2.0**23, 1),
        ("f32", 0, 4e18),
        ("f16", 1024, 1),
        ("i64", 2**62, 1),
    ],
)
def test_second_moments_neither_cancel_nor_overflow(rng, name, centre, unit):
    values = (centre + unit * rng.integers(0, 7, (2, 300))).astype(DTYPES[name])
    centred = exactly(values) - exactly(values).sum(1, keepdims=True) / 300
    expected = (centred @ centred.T / 299).astype(float)
    bound = {"f32": 2e-6, "f16": 6e-4}.get(name, 4e-15)

    def assert_near(result, truth):
        np.testing.assert_allclose(unwrap(result).astype(float), truth, 0, bound * truth.max())

    for weights in (None, [1] * 300):
        assert_near(result := gt.cov(values, aweights=weights), expected)
        assert result.equal(result.T)
    deviations = np.sqrt(expected.diagonal())
    assert_near(gt.corrcoef(values), expected / deviations / deviations[:, None])
    assert_near(gt.nanvar(values, 1, ddof=1), expected.diagonal())
    assert_near(gt.nanstd(values, 1, ddof=1), deviations)


def test_many_variables_are_multiplied_in_bands(rng):
    values = rng.normal(size=(301, 7))
    result = unwrap(gt.cov(values))
    np.testing.assert_allclose(result, np.cov(values), 0, 1e-14)
    assert (result == result.T).all()


def test_results_in_range_survive_steps_that_are_not():
    big = 1.5e308
    assert gt.corrcoef([[big, -big], [1e-320, 0]]).tolist() == [[1, 1], [1, 1]]
    assert gt.cov([[big, big], [0, 2]]).tolist() == [[0, 0], [0, 2]]
    assert gt.nanstd([big, NAN, -big]).item() == gt.nanmedian([big, NAN, big]).item() == big
    assert gt.average([big, big], weights=[big, big]).item() == pytest.approx(big, rel=1e-15)
    assert gt.average([1, 3], weights=[5e-324, 5e-324]).item() == 2
    assert gt.interp([0, big / 2], [-big, big], [big, -big]).tolist() == [0, -big / 2]
    assert gt.interp(5e-301, [0, 1e-300], [0, 1e300]).item() == pytest.approx(5e299)
    assert gt.interp(5e299, [0, 1e300], [0, 1e-300]).item() == pytest.approx(5e-301, 1e-9, 0)
    assert gt.gradient([-big, big, big], 4).tolist() == [big / 2, big / 4, 0]
    assert gt.gradient([-big, 0, big], [-big, 0, big]).tolist() == [1, 1, 1]
    assert gt.trapezoid([0.25, 0.25], [-big, big]).item() == big / 2
    assert gt.cov([1, 3], fweights=[big, big]).item() == 1
    assert gt.trapezoid([big, big, big], dx=0.25).item() == big / 2
    assert gt.linalg.cond([[big, big], [0, big]], 1).item() == pytest.approx(4)
    assert gt.polyfit([0, 1, 2, 3], [big] * 4, 0).item() == pytest.approx(big)
    assert gt.polyval(tensor([1, -300, 0], "f16"), tensor(300, "f16")).item() == 0


def test_interpolation_beside_infinities():
    at = [0, 0.5, 1, 1.5, 2, 2.5, 3, 3.5, 4, NAN]
    result = gt.interp(at, [0, 1, 2, 3, 4], [1, INF, INF, -INF, 2])
    assert_same(result, np.array([1, INF, INF, INF, INF, NAN, -INF, -INF, 2, NAN]))
    result = gt.interp([-INF, -5, 0.5, 9, INF], [-INF, 0, 1, INF], [7, 1, 2, 8])
    assert result.tolist() == [7, 1, 1.5, 2, 8]
    assert gt.interp([-INF, INF], [0, 1], [2, 3]).tolist() == [2, 3]


def test_integer_positions_stay_exact():
    times = 2**62 + np.array([0, 4, 12])
    assert gt.interp(times[:2] + 1, times, [0, 8, 0]).tolist() == [2, 7]
    assert gt.gradient([0, 8, 24], times).tolist() == [2, 2, 2]
    assert gt.gradient(times).tolist() == [4, 6, 8]
    assert gt.trapezoid([1, 1, 1], times[::-1].astype(np.uint64)).item() == -12
    assert gt.gradient(tensor([3, 1, 0], "ui8")).tolist() == [-2, -1.5, -1]
    assert gt.digitize([2**24 + 1], tensor([2**24], "f32"), right=True).tolist() == [1]
    assert gt.logspace(0, 22, 155).tolist()[::7] == [float(10**k) for k in range(23)]


def test_a_fit_far_from_zero_keeps_its_digits(rng):
    """The normal equations, solved in fractions, give the true coefficients."""
    for first, degree in [(2000, 5), (1.7e9, 3), (0, 12)]:
        x, y = first + np.arange(30.0), rng.normal(size=30)
        powers = exactly(x)[:, None] ** np.arange(degree, -1, -1).astype(object)
        system = powers.T @ np.column_stack([powers, exactly(y)])
        for i in range(degree + 1):
            pivot = system[i] / system[i, i]
            system -= np.outer(system[:, i], pivot)
            system[i] = pivot
        np.testing.assert_allclose(gt.polyfit(x, y, degree), system[:, -1].astype(float), 1e-10)


def test_one_heavy_weight_leaves_the_others_their_say():
    pinned = gt.polyfit([1, 2, 3], [1, 2, 4], 1, w=[1, 1, 1e12])
    assert pinned.tolist() == pytest.approx([1.6, -0.8], 1e-13)
    assert gt.cov([1, 2, 3], aweights=[1, 1e-20, 1e-20]).item() == pytest.approx(1.25, 1e-14)


def test_a_long_axis_with_no_elements_costs_nothing():
    hollow = gt.ones((2**40, 0))
    hollow.requires_grad = True
    assert gt.polyval(hollow, hollow).shape == hollow.shape
    assert gt.polyval(gt.broadcast_to(gt.ones(1), 2**40), []).shape == (0,)
    (gt.polyval(hollow, 2).sum() + gt.cumulative_max(hollow, 0).sum()).backward()
    assert hollow.grad.shape == hollow.shape


def test_a_fit_too_large_for_memory_is_refused_at_once():
    x = gt.arange(2_000_000.0)
    with pytest.raises(MemoryError, match="degree 1999999"):
        gt.polyfit(x, x, x.size - 1)


@pytest.mark.parametrize("function", [gt.var, gt.nanstd, gt.median, gt.nanmedian])
def test_out_takes_the_result_but_not_into_integers(function):
    out = np.zeros(())
    assert function([1, 2], out=out) is out and out in (0.25, 0.5, 1.5)
    with pytest.raises(TypeError, match="i64"):
        function([1, 2], out=gt.zeros((), int))


def test_names_are_carried_and_checked():
    x = tensor(np.arange(6).reshape(2, 3), names=["row", "time"])
    times, other = tensor([0, 1, 3], names=["time"]), tensor([0, 1, 3], names=["other"])
    generator = gt.random.default_rng(0)
    for result in [
        gt.average(x, "time", times),
        gt.nanstd(x, "time"),
        gt.nanmedian(x, "time"),
        gt.trapezoid(x, times, axis="time"),
        generator.categorical(x, "time"),
    ]:
        assert result.names == ("row",)
    for result in [
        gt.gradient(x, times, axis="time"),
        gt.cumulative_max(x, "time"),
        gt.interp(x, other, other),
        gt.polyval(other, x),
        gt.digitize(x, other),
        gt.kron(x, times),
        generator.choice(x, 2, axis="time"),
    ]:
        assert result.names == x.names
    assert gt.polyfit(times, x.T, 1).names == ("", "row")
    for attempt in [
        lambda: x.average_axes(other, [1], False),
        lambda: x.cov(1, 1, None, other),
        lambda: x.gradient(other, 1, 1),
        lambda: x.interp(times, other, None, None, None),
        lambda: x.kron(other),
        lambda: times.polyfit(other, 1, None),
    ]:
        with fails("NAME", "other"):
            attempt()


@pytest.mark.parametrize(
    ("call", "words"),
    [
        ("average([1, 2], weights=[1, -1])", "sum to 0"),
        ("average([[1, 2]], weights=[1, 2])", "match neither"),
        ("cov([1, 2], aweights=[1, -1])", "negative"),
        ("cov([1, 2], fweights=[1, 0], aweights=[0, 1])", "sum to 0"),
        ("interp(0, [2, 1], [1, 2])", "rising order"),
        ("interp(0, [nan], [1])", "no NaN"),
        ("interp(0, [1, 2], [1, 2], period=0)", "period"),
        ("digitize([0], [1, 3, 2])", "rising or falling"),
        ("digitize([0], [1, nan])", "no NaN"),
        ("gradient([1, 2], edge_order=2)", "at least 3 samples"),
        ("trapezoid([1, 2, 3], [1, 2])", "don't match"),
        ("polyfit([1, 1, 2, 2], [1, 2, 3, 4], 2)", "distinct"),
        ("polyfit([1, 2, 3], [1, 2, 3], 2, w=[1, 0, 1])", "distinct"),
        ("polyfit([1, 2], [1, 2], -1, rcond=0.1)", "negative"),
        ("percentile([1, 2], [[10, 50]])", "a number or a vector"),
        ("linalg.matrix_rank([[1, inf], [0, 1]], 1)", "NaN or an infinity"),
        ("unravel_index(6, (2, 3))", "index 6 is out of range for shape"),
        ("logspace(0, 3, dtype='int8')", "1000"),
        ("logspace(0, 400)", "400"),
        ("diag([1], 2**63 - 1)", "diag"),
        ("nan_to_num(ones(1, dtype='f16'), nan=1e9)", "f16"),
        ("random.choice(2, p=[0, 0])", "sum to 0"),
        ("random.choice(2, p=[2, -1])", "negative"),
        ("random.choice(2, p=[1, nan])", "NaN"),
        ("random.choice(2, p=[1])", "don't match"),
        ("random.choice(2, 3, False)", "3 of 2 indices without replacement"),
        ("random.choice(3, 2, False, [1, 0, 0])", "fewer than 2 weights"),
        ("random.choice([])", "1 of 0"),
        ("random.default_rng().categorical([[0, 0], [-inf, -inf]])", "minus infinity"),
        ("random.default_rng().categorical([0, nan])", "NaN"),
        ("random.normal(0, [1, -1])", "negative"),
        ("random.multivariate_normal([0, 0], [[1, 2], [2, 1]])", "semidefinite"),
    ],
)
def test_bad_input_is_refused_with_its_cause(call, words):
    with pytest.raises((ValueError, IndexError, OverflowError), match=words):
        eval(call, dict(vars(gt)))


def assert_chances(drawn, chances):
    """Each count is within five standard deviations, which for a chance of 0 is exact."""
    drawn, chances = np.ravel(drawn), np.divide(chances, np.sum(chances))
    errors = np.bincount(drawn, minlength=len(chances)) - drawn.size * chances
    assert (abs(errors) <= 5 * np.sqrt(drawn.size * chances * (1 - chances))).all()


def test_draws_follow_their_weights():
    generator, weights = gt.random.default_rng(1), np.array([0, 3, 0, 1, 6, 2, 0])
    assert_chances(generator.choice(5, (100, 200)), [1] * 5)
    for factor in (1, 2.5e307, 5e-324):
        assert_chances(generator.choice(7, 20_000, p=weights * factor), weights)
    logits = np.log([weights, weights[::-1]]) + np.array([[1000], [-1000]])
    drawn = unwrap(generator.categorical(logits.T.astype(np.float32), 0, (20_000, 2)))
    assert_chances(drawn[:, 0], weights)
    assert_chances(drawn[:, 1], weights[::-1])
    assert_chances(generator.categorical(np.broadcast_to(logits[0], (20_000, 7))), weights)


def test_draws_without_replacement():
    generator, p = gt.random.default_rng(2), np.array([0.6, 0, 0.3, 0.1])
    pairs = np.array([generator.choice(4, 2, False, p).tolist() for _ in range(1000)])
    assert_chances(pairs @ [4, 1], (np.outer(p / (1 - p), p) * (1 - np.eye(4))).ravel())
    for n, count in [(0, 0), (7, 7), (40_000, 4000), (40_000, 2400), (2**62, 2000)]:
        drawn = unwrap(generator.choice(n, count, replace=False))
        assert len(set(drawn)) == count and ((drawn >= 0) & (drawn < n)).all()
        if count > 100:
            assert_chances(drawn[: count // 2] // (n // 8), [1] * 8)


@pytest.mark.parametrize(
    ("call", "mean", "variance"),
    [
        ("random(n)", 1 / 2, 1 / 12),
        ("standard_normal(size=n)", 0, 1),
        ("normal(loc=3, scale=2, size=n)", 3, 4),
        ("normal([1, 5], [2, 3], (n, 2))", [1, 5], [4, 9]),
        ("uniform(low=[0, 2], high=6, size=(n, 2))", [3, 4], [3, 4 / 3]),
        ("integers(4, size=n)", 1.5, 1.25),
        ("integers(1, 6, n, endpoint=True)", 3.5, 35 / 12),
        ("exponential(2, n)", 2, 4),
        ("lognormal(0, 0.25, n)", math.exp(1 / 32), math.expm1(1 / 16) * math.exp(1 / 16)),
        ("laplace(1, 2, n)", 1, 8),
        ("geometric([0.25, 1], (n, 2))", [4, 1], [12, 0]),
        ("poisson(0.5, n)", 0.5, 0.5),
        ("poisson(1e6, n)", 1e6, 1e6),
        ("poisson(0, n)", 0, 0),
        ("binomial(10, 0.8, n)", 8, 1.6),
        ("binomial(5, 1, n)", 5, 0),
        ("binomial([1, 4, 0], [0.3, 0.75, 0.5], (n, 3))", [0.3, 3, 0], [0.21, 0.75, 0]),
        ("poisson([3] * (n // 2) + [5] * (n // 2))", 4, 5),
        ("multivariate_normal([1, 2], [[2, -1], [-1, 3]], n).sum_axes([1], False)", 3, 3),
    ],
)
def test_distributions_have_their_moments(call, mean, variance):
    n = 20_000
    drawn = unwrap(eval(f"generator.{call}", {"generator": gt.random.default_rng(3), "n": n}))
    assert len(drawn) == n
    assert (abs(drawn.mean(0) - mean) <= 5 * np.sqrt(np.divide(variance, n))).all()
    np.testing.assert_allclose(drawn.var(0), variance, rtol=0.1)


@pytest.mark.parametrize("spread", [lambda x: x, lambda x: np.full(50_000, x)], ids=["one", "each"])
def test_counts_have_their_chances(spread):
    def check(drawn, chances):
        """Counts that are too rare to judge go with the nearest that isn't."""
        low, high = np.flatnonzero(np.array(chances) > 1e-3)[[0, -1]]
        chances = np.bincount(np.arange(len(chances)).clip(low, high), chances)
        assert_chances(unwrap(drawn).clip(low, high), chances)

    generator = gt.random.default_rng(4)
    for lam in (0, 0.02, 1, 4.5, 37.2):
        chances = [lam**k / math.factorial(k) * math.exp(-lam) for k in range(120)]
        check(generator.poisson(spread(lam), 50_000), chances)
    for n, p in [(0, 0.5), (1, 0.3), (3, 0), (2, 0.1), (9, 0.7), (200, 0.45)]:
        drawn = generator.binomial(n, spread(p), 50_000)
        check(drawn, [math.comb(n, k) * p**k * (1 - p) ** (n - k) for k in range(n + 1)])
        assert 0 <= drawn.min() <= drawn.max() <= n


def test_means_of_any_sizes_are_drawn_together():
    generator, means = gt.random.default_rng(5), np.tile([1e12, 1e6, 1], (5000, 1))
    poisson = unwrap(generator.poisson(means)) - means
    binomial = unwrap(generator.binomial(means, 0.5)) - means / 2
    for errors in (poisson / np.sqrt(means), binomial / np.sqrt(means / 4)):
        np.testing.assert_allclose([errors.mean(0) + 1, errors.var(0)], 1, atol=0.1)


def test_items_that_no_tensor_holds_are_chosen_and_shuffled():
    generator, ragged = gt.random.default_rng(6), [[0] * n for n in range(12)]
    assert generator.choice(ragged) in ragged == sorted(generator.permutation(ragged))
    rows = [[letter, letter * 2] for letter in "abcdefghijkl"]
    for items in (collections.deque(rows), np.array(rows)):
        generator.shuffle(items)
        assert [*map(list, items)] != rows == sorted(map(list, items))


def test_an_array_of_ends_needs_a_float_type():
    with pytest.raises(TypeError, match="float"):
        gt.random.uniform(0, [1, 2], dtype=int)


def test_a_forked_child_repeats_its_parent_only_with_a_seed():
    program = """
import os
from gtensor import random
for seed in (None, 5):
    random.seed(seed)
    if child := os.fork():
        os.wait()
    print(int(random.randint(2**62)), flush=True)
    if child == 0:
        os._exit(0)
"""
    first, second, *seeded = subprocess.check_output([sys.executable, "-c", program]).split()
    assert first != second and seeded[0] == seeded[1]


def test_choosing_and_shuffling_keep_the_elements():
    generator, words = gt.random.default_rng([1, 2]), list("abcdefghij")
    assert generator.choice(words) in words
    assert sorted(generator.choice(words, 10, replace=False)) == words
    shuffled, rows = list(words), gt.reshape(gt.arange(20), (10, 2))
    generator.shuffle(shuffled)
    generator.shuffle(rows)
    assert shuffled != words == sorted(shuffled) == sorted(generator.permutation(words))
    assert rows.tolist() != sorted(rows.tolist()) == [[i, i + 1] for i in range(0, 20, 2)]
    assert sorted(generator.permutation(rows, 1)[0].tolist()) == rows[0].tolist()


def test_seeds_repeat_and_no_seed_does_not():
    def draw(seed):
        gt.random.seed(seed)
        return gt.random.rand(2, 3).tolist(), gt.random.randn(2).tolist()

    assert draw(5) == draw(5) != draw(2**64 + 5)
    assert draw(5)[0] == gt.random.Generator(5).uniform(shape=(2, 3)).tolist()
    assert draw(None) != draw(None)
