"""The vector kernels of the elementary functions: their special values, exact cases and seams.

test_accuracy.py has their errors on random operands.
"""

from fractions import Fraction

import mpmath
import numpy as np
import pytest

from support import exact
from support.accuracy import compute, error_bound, samples
from support.arrays import DTYPES
from support.functions import FUNCTIONS

BINARY = ["pow", "hypot", "atan2", "logaddexp"]
UNARY = [name for name in FUNCTIONS if name not in BINARY]
# Those that are multiplied out, and their nearest neighbours that aren't.
EXPONENTS = [*np.arange(-34, 35) / 2, 1 / 3, 0.25, -0.0, 2.2, 101, -1e10, np.inf, -np.inf, np.nan]

each_type = pytest.mark.parametrize("name", ["f32", "f64"])


def special_values(name):
    info = np.finfo(DTYPES[name])
    sizes = [0, info.smallest_subnormal, info.tiny, 0.5, 1, 2, 3, 17, 17.5, 2**23 + 1, 2**52 + 1]
    sizes += [info.max, np.inf, np.nan]
    return np.array([*sizes, *(-float(size) for size in sizes)], DTYPES[name])


def assert_right(function, name, *operands):
    """Within the bound, and with the right sign even on a zero."""
    actual = compute(function, operands)
    expected = FUNCTIONS[function](*operands)
    errors = exact.ulp_errors(actual, expected, name)
    worst = errors.argmax()
    assert errors[worst] <= error_bound(function, name), [
        np.broadcast_to(operand, errors.shape)[worst] for operand in operands
    ]
    is_number = ~np.isnan(expected)
    np.testing.assert_array_equal(np.signbit(actual[is_number]), np.signbit(expected[is_number]))
    return actual


def assert_same_bits(actual, expected):
    np.testing.assert_array_equal(actual, expected)
    is_zero = expected == 0
    np.testing.assert_array_equal(np.signbit(actual[is_zero]), np.signbit(expected[is_zero]))


@each_type
@pytest.mark.parametrize("function", FUNCTIONS)
def test_special_values(function, name):
    grids = np.meshgrid(*[special_values(name)] * (2 if function in BINARY else 1))
    assert_right(function, name, *(grid.ravel() for grid in grids))


@each_type
@pytest.mark.parametrize("function", UNARY)
def test_either_side_of_each_seam(function, name):
    """Kernels change their method, or the row of a table, at short fractions and powers of two."""
    seams = [np.arange(1, 257) / 32, np.arange(29, 62) / 40, np.arange(8, 30)]
    seams += [np.arange(1, 64, 2) * step / 2 for step in (5 / 16, 9 / 64, 25 / 64)]
    seams += [2.0 ** np.array([-100, -28, -12, 20, 44, 60, 100, 120])]
    x = np.concatenate(seams).astype(DTYPES[name])
    x = np.concatenate([np.nextafter(x, 0), x, np.nextafter(x, np.inf)])
    assert_right(function, name, np.concatenate([x, -x[::7]]))


def nearest_to_right_angles(name):
    """Every such f32 that the kernels reduce. In f64, the nearest in each octave, and multiples."""
    if name == "f32":
        return (np.arange(700_000) * (np.pi / 2)).astype(np.float32)
    with mpmath.workprec(300):
        right = Fraction(int(mpmath.pi * 2**199), 2**200)
    angles = []
    for octave in range(1, 53):
        unit = Fraction(2) ** (octave - 53)
        angle = (right / unit).limit_denominator(int(2**octave / right)).numerator * unit
        angles += [float(angle * n) for n in range(1, 8)]
    return np.array(angles)


@each_type
@pytest.mark.parametrize("function", ["sin", "cos", "tan"])
def test_angles_that_cancel_the_most(function, name):
    assert_right(function, name, nearest_to_right_angles(name))


@each_type
def test_overflow_starts_at_the_right_operand(name):
    largest = np.longdouble(np.finfo(DTYPES[name]).max)

    def check(function, edge, *exponent):
        edge = DTYPES[name].type(edge)
        x = edge + np.arange(-20, 21, dtype=edge.dtype) * np.spacing(edge)
        operands = [x, *(np.array(y, x.dtype) for y in exponent)]
        expected = FUNCTIONS[function](*operands).astype(x.dtype)
        actual = assert_right(function, name, *operands)
        np.testing.assert_array_equal(np.isinf(actual), np.isinf(expected))

    for function in ("exp", "expm1"):
        check(function, np.log(largest))
    for function in ("sinh", "cosh"):
        check(function, np.log(2 * largest))
    check("exp2", np.log2(largest))
    for y in (1.5, 2.25, 3, 4, 7, -2, -15.5, 17):
        check("pow", largest ** (1 / np.longdouble(y)), y)


@each_type
@pytest.mark.parametrize("function", FUNCTIONS)
def test_neighbours_and_position_do_not_matter(rng, function, name):
    operands = [samples(rng, name, 1200) for _ in range(2 if function in BINARY else 1)]
    whole = compute(function, operands)
    order = rng.permutation(whole.size)
    assert_same_bits(compute(function, [operand[order] for operand in operands]), whole[order])
    for n in range(1, 35):
        part = slice(n * n, n * n + n)
        assert_same_bits(compute(function, [operand[part] for operand in operands]), whole[part])


@each_type
def test_one_exponent_gives_the_bits_of_many(rng, name):
    x = np.concatenate([samples(rng, name, 600), special_values(name)])
    exponents = np.array(EXPONENTS, x.dtype)
    rows = np.array([assert_right("pow", name, x, np.array(y)) for y in exponents])
    bases, powers = (grid.ravel() for grid in np.meshgrid(x, exponents))
    assert_same_bits(compute("pow", [bases, powers]), rows.ravel())
    order = rng.permutation(bases.size)
    assert_same_bits(compute("pow", [bases[order], powers[order]]), rows.ravel()[order])


@each_type
@pytest.mark.parametrize(
    "base", [2, 10, 0.999, 1, 0, -0.0, -1, -2.5, 1e-40, 1e-310, np.inf, np.nan]
)
def test_one_base_gives_the_bits_of_many(rng, name, base):
    y = np.concatenate([samples(rng, name, 600), np.array(EXPONENTS, DTYPES[name])])
    one = assert_right("pow", name, np.array(base, y.dtype), y)
    assert_same_bits(compute("pow", [np.full_like(y, base), y]), one)


@each_type
def test_results_that_can_be_exact_are(name):
    def check(function, expected, *operands):
        actual = compute(function, [np.array(operand, DTYPES[name]) for operand in operands])
        np.testing.assert_array_equal(actual, np.array(expected, DTYPES[name]), function)

    info = np.finfo(DTYPES[name])
    exponents = np.arange(info.minexp - info.nmant, info.maxexp)
    powers = np.ldexp(1.0, exponents)
    check("exp2", powers, exponents)
    check("pow", powers, 2, exponents)
    check("log2", exponents, powers)
    check("rsqrt", np.ldexp(1.0, -exponents[exponents % 2 == 0] // 2), powers[exponents % 2 == 0])

    n_digits = range(11 if name == "f32" else 23)
    check("log10", n_digits, [float(10**n) for n in n_digits])
    check("pow", [float(10**n) for n in n_digits], 10, n_digits)

    whole = np.arange(-255, 256)
    check("cbrt", whole, whole**3)
    check("pow", whole**3, whole, 3)
    check("pow", abs(whole) ** 3, whole**2, 1.5)
    check("hypot", 13 * abs(whole), 5 * whole, 12 * whole)

    for function in ("exp", "cos", "cosh", "erfc"):
        check(function, [1], [0])
    far = np.array([45, 1e4, 1e30, np.inf])
    for function, low, high in [("tanh", -1, 1), ("erf", -1, 1), ("erfc", 2, 0)]:
        check(function, [low] * 4 + [high] * 4, [*-far, *far])
    check("sigmoid", [0, 0, 0.5, 1, 1], [-np.inf, -1e4, 0, 45, np.inf])
    check("expm1", [-1] * 4, -far)
