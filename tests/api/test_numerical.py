"""Rounding, running extremes, weighted statistics, curves and draws, against NumPy where that is
right, and against exact arithmetic where it isn't."""

import math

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


@pytest.mark.parametrize("name", ORDERED)
def test_running_extremes(rng, name):
    for shape in [(0, 3), (1, 1), (5, 7), (3, 2100), (70, 40), (9, 2, 3)]:
        values = random_array(rng, name, shape, special=shape[-1] < 9)
        for axis in range(len(shape)):
            for kind, function in [("min", np.minimum), ("max", np.maximum)]:
                expected = function.accumulate(widen(values), axis).astype(values.dtype)
                assert_same(getattr(wrap(values), f"cumulative_{kind}")(axis), expected)
