"""Digits to values and back, against float(), repr(), NumPy and exact arithmetic."""

import io
import math
from decimal import Decimal, localcontext
from fractions import Fraction

import ml_dtypes
import numpy as np
import pytest

from support.arrays import (
    ALL,
    DTYPES,
    FLOATS,
    INTEGERS,
    assert_same,
    fails,
    random_array,
    unwrap,
    widen,
    wrap,
)
from support.tables import load_text, save_text


def read_column(cells, name="f64"):
    return unwrap(load_text("\n".join(cells), cell_type=name))[:, 0]


def finite_floats(rng, name, n):
    """Every half, or random bit patterns; and each power of two with its neighbours."""
    dtype = DTYPES[name]
    bits = np.dtype(f"u{dtype.itemsize}")
    if dtype.itemsize == 2:
        patterns = np.arange(1 << 16).astype(bits)
    else:
        info = np.finfo(dtype)
        powers = np.ldexp(1.0, np.arange(info.minexp - info.nmant, info.maxexp))
        powers = powers.astype(dtype).view(bits)
        drawn = rng.integers(0, np.iinfo(bits).max, n, bits)
        patterns = np.concatenate(
            [drawn, powers, powers - 1, powers + 1, np.arange(50, dtype=bits)]
        )
    values = patterns.view(dtype)
    return values[np.isfinite(widen(values))]


def nearest(exact, name):
    info = ml_dtypes.finfo(DTYPES[name])
    exponent = exact.numerator.bit_length() - exact.denominator.bit_length()
    exponent -= Fraction(2) ** exponent > exact
    unit = Fraction(2) ** (max(exponent, int(info.minexp)) - int(info.nmant))
    rounded = round(exact / unit) * unit
    return float(rounded) if rounded <= Fraction(float(info.max)) else math.inf


def test_any_digits_give_what_float_gives(rng):
    cells = [
        "0",
        "-0",
        "-0.0e9",
        ".5",
        "5.",
        "+1E+2",
        "1e-400",
        "1e400",
        "0e99999999999999999999999",
    ]
    cells += [
        "0." + "0" * 5000 + "25e5001",
        "25" + "0" * 5000 + "e-5001",
        "1e-99999999999999999999",
    ]
    cells += ["2.4703282292062327e-324", "2.4703282292062328e-324", "1.7976931348623158e308"]
    cells += ["1.7976931348623159e308", "9007199254740993", "1e23", "0" * 30 + "7", "-Infinity"]
    for length in rng.integers(1, 30, 30000):
        digits = f"{int.from_bytes(rng.bytes(16)):040}"[-length:]
        point = rng.integers(length + 1)
        cells.append(f"{digits[:point]}.{digits[point:]}e{rng.integers(-345, 310)}")
    assert read_column(cells).tobytes() == np.array([float(cell) for cell in cells]).tobytes()


@pytest.mark.parametrize("name", FLOATS)
def test_numbers_at_and_beside_a_tie_are_rounded_once(rng, name):
    info = ml_dtypes.finfo(DTYPES[name])
    values = [abs(float(x)) for x in rng.choice(finite_floats(rng, name, 4000), 400)]
    cells = []
    with localcontext(prec=1200):
        for value in [0.0, float(info.smallest_subnormal), float(info.max), 256.0, 2048.0, *values]:
            exponent = max(math.frexp(value)[1] - 1 if value else -2000, int(info.minexp))
            tie = Decimal(value) + Decimal(2) ** (exponent - int(info.nmant) - 1)
            cells += [f"{tie:e}", f"{tie:.16e}", f"{tie:.18e}", f"{tie:.21e}"]
            cells += [f"{tie * (1 + sign * Decimal('1e-60')):e}" for sign in (1, -1)]
    expected = [nearest(Fraction(cell), name) for cell in cells]
    assert read_column(cells, name).astype(np.float64).tolist() == expected


def test_f64_is_written_as_repr_writes_it(rng):
    values = np.concatenate(
        [
            finite_floats(rng, "f64", 30000),
            rng.normal(size=5000) * 10.0 ** rng.integers(-6, 18, 5000),
            rng.integers(0, 10**6, 5000) / 1000,
            [float(f"1e{power}") for power in range(-323, 309)],
            [np.inf, -np.inf, np.nan, -0.0],
        ]
    )
    assert save_text(wrap(values)).split() == [repr(value) for value in values.tolist()]


@pytest.mark.parametrize("name", ["f16", "f32"])
def test_narrow_floats_get_numpy_s_shortest_digits(rng, name):
    values = finite_floats(rng, name, 30000)
    expected = [float(np.format_float_scientific(value)) for value in values]
    assert [float(cell) for cell in save_text(wrap(values)).split()] == expected


@pytest.mark.parametrize("name", FLOATS)
def test_floats_read_back_exactly_here_and_by_way_of_f64(rng, name):
    values = finite_floats(rng, name, 30000)
    if name == "f32":
        values = np.append(values, np.array([0x15AE43FD, 0x15AE43FE], np.uint32).view(np.float32))
    cells = save_text(wrap(values)).split()
    assert read_column(cells, name).tobytes() == values.tobytes()
    assert np.array(cells, np.float64).astype(values.dtype).tobytes() == values.tobytes()


@pytest.mark.parametrize("name", ALL)
def test_every_type_passes_to_and_from_numpy(rng, name):
    array = random_array(rng, name, (40, 7))
    text = save_text(wrap(array))
    assert_same(load_text(text, cell_type=name), array, signed_zeros=True)
    wide = widen(array)
    theirs = np.loadtxt(io.StringIO(text), wide.dtype, delimiter=",")
    assert_same(wrap(theirs.astype(array.dtype)), array)

    saved = io.StringIO()
    np.savetxt(saved, wide, "%d" if name in ("i64", "ui64") else "%.18e")
    assert_same(load_text(saved.getvalue(), cell_type=name), array)


@pytest.mark.parametrize("name", INTEGERS)
def test_integers_are_exact_to_the_ends_of_their_range(name):
    info = np.iinfo(DTYPES[name])
    for value in (info.min, info.max, info.max - 1):
        cells = [
            f"{value}",
            f"{value}.000",
            f"{value}0e-1",
            f"{Decimal(value):e}",
            f'"{value:,}.0"',
        ]
        assert read_column(cells, name).tolist() == [value] * len(cells)
    for value in (info.min - 1, info.max + 1, 10**30, "1e99999999999"):
        with fails("OVERFLOW", "line 2, column 1", str(value), name):
            read_column(["0", str(value)], name)


@pytest.mark.parametrize("cell", ["1.5", "1.00000000000000000000001", "1e-999", "inf", "NA", '""'])
def test_an_integer_type_never_rounds(cell):
    with fails("FORMAT", "line 2, column 1", "i64", "cell_type"):
        read_column(["0", cell], "i64")


def test_truth_values_and_complex_numbers():
    text = "TRUE,false\n0,True\n"
    assert_same(load_text(text, cell_type="bool"), [[True, False], [False, True]])
    assert_same(load_text(text), [[1.0, 0.0], [0.0, 1.0]])
    with fails("OVERFLOW", "line 1, column 2", "bool"):
        load_text("1,2\n", cell_type="bool")

    text = "1,(2.5-1e+02j)\n3j,-1+2i\n"
    assert_same(load_text(text), [[1, 2.5 - 100j], [3j, -1 + 2j]])
    with fails("FORMAT", "line 1, column 2", "f32"):
        load_text(text, cell_type="f32")
