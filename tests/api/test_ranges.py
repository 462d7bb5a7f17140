"""Ranges at the limits of their types: exact where they are integers, or else an error."""

import math
from fractions import Fraction

import numpy as np
import pytest
from gi.repository import GTensor

import gtensor as gt
from support.arrays import DTYPES, Tensor, data_type, fails, tensor, unwrap

INF, NAN = math.inf, math.nan


def linspace(name, start, stop, n, endpoint=True):
    ends = (
        GTensor.Scalar.from_int64(end) if end < 0 else GTensor.Scalar.from_uint64(end)
        for end in (start, stop)
    )
    return GTensor.Device.get_cpu().linspace_scalars(data_type(name), *ends, n, endpoint).tolist()


@pytest.mark.parametrize("name", ["i8", "ui8", "i32", "i64", "ui64"])
@pytest.mark.parametrize("endpoint", [True, False])
def test_integers_are_spaced_exactly(rng, name, endpoint):
    limits = np.iinfo(DTYPES[name])
    drawn = rng.integers(limits.min, limits.max, (30, 2), DTYPES[name]).tolist()
    for start, stop in [(limits.min, limits.max), (limits.max, limits.min), (5, 5), *drawn]:
        for n in (0, 1, 2, 3, 50):
            step = Fraction(stop - start, max(n - endpoint, 1))
            expected = [math.floor(start + i * step) for i in range(n)]
            assert linspace(name, start, stop, n, endpoint) == expected


def test_only_the_values_need_fit():
    assert linspace("i64", 0, 2**53 + 1, 2) == [0, 2**53 + 1]
    assert linspace("ui8", 0, 256, 256, False) == list(range(256))
    assert linspace("ui8", 255, -1, 256, False) == list(range(255, -1, -1))
    assert linspace("i64", 0, 2**63, 2, False) == [0, 2**62]
    assert linspace("i64", -(2**63), 2**63, 2, False) == [-(2**63), 0]
    assert Tensor.linspace(data_type("ui8"), 0.5, 255.5, 2, True).tolist() == [0, 255]


@pytest.mark.parametrize("ends", [(0, INF), (-INF, INF), (NAN, 1), (0, NAN)])
def test_integers_need_finite_ends(ends):
    with fails("INVALID_ARGUMENT", "can't space integers"):
        Tensor.linspace(data_type("i64"), *ends, 3, True)


@pytest.mark.parametrize(
    ("name", "start", "stop"),
    [
        ("ui8", 0, 300),
        ("ui8", -1, 5),
        ("i8", 0.5, 300.5),
        ("i64", 0, 1e30),
        ("ui64", 0, 1e20),
        ("f16", 0, 1e5),
        ("f32", -1e39, 0),
        ("c64", 0, 1e39),
    ],
)
def test_a_value_that_the_type_cannot_hold(name, start, stop):
    with fails("OVERFLOW", "out of range", name):
        Tensor.linspace(data_type(name), start, stop, 3, True)
    with fails("OVERFLOW", "out of range", name):
        Tensor.arange(data_type(name), start, stop, (stop - start) / 97)


def test_counting_over_a_huge_range():
    values = Tensor.arange(data_type("f64"), -1.5 * 2.0**1023, 1.6 * 2.0**1023, 2.0**1022)
    assert values.tolist() == [i * 2.0**1022 for i in range(-3, 4)]
    values = Tensor.arange(data_type("ui64"), 2.0**63, 2.0**63 + 2048, 3)
    assert values.tolist() == list(range(2**63, 2**63 + 2048, 3))


def test_histograms_of_huge_values():
    counts, edges = tensor([-1.5e308, -1, 1e308, 1.5e308]).histogram(3, None)
    assert counts.tolist() == [1, 1, 2]
    np.testing.assert_allclose(unwrap(edges), np.array([-1.5, -0.5, 0.5, 1.5]) * 1e308, 1e-15)
    with fails("INVALID_ARGUMENT", "subtract the least element"):
        tensor([2**60, 2**60 + 5, 2**60 + 9], "i64").histogram(3, None)
    with fails("OVERFLOW", "out of range for f32"):
        tensor([1, 2], "f32").histogram_range(3, 0, 1e39, None)


def test_a_distribution_that_the_type_cannot_hold():
    for mean, deviation in [(1e5, 1), (0, 1e5)]:
        with fails("OVERFLOW", "out of range for f16"):
            GTensor.Generator.new(0).normal(data_type("f16"), [3], mean, deviation)


@pytest.mark.parametrize("convert", [int, np.uint64, lambda end: tensor(end, "ui64")])
def test_python_passes_every_digit_of_an_end(convert):
    assert gt.linspace(0, convert(2**53 + 1), 2, dtype=gt.int64).tolist() == [0, 2**53 + 1]
    assert gt.linspace(0.0, convert(2**64 - 1), 2, dtype="ui64").tolist() == [0, 2**64 - 1]
    with pytest.raises(ValueError, match="can't space integers"):
        gt.linspace(convert(0), INF, 2, dtype=gt.int64)
