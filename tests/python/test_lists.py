"""The PyGObject override: nested lists in and out."""

import subprocess
import sys
from fractions import Fraction

import numpy as np
import pytest

from support.arrays import (
    ALL,
    DTYPES,
    INTEGERS,
    Tensor,
    assert_same,
    data_type,
    fails,
    random_array,
    random_shape,
    widen,
    wrap,
)


@pytest.mark.parametrize("name", ALL)
def test_both_ways_agree_with_numpy(rng, name):
    for _ in range(40):
        array = random_array(rng, name, random_shape(rng, max_size=300))
        lists = widen(array).tolist()
        # Their text tells 1 from 1.0 and True, and -0.0 from 0.0, and NaN equals itself in it.
        assert repr(wrap(array).tolist()) == repr(lists)
        assert_same(Tensor.from_list(lists, data_type(name)), np.array(lists, DTYPES[name]), True)


@pytest.mark.parametrize(
    "data",
    [
        True,
        7,
        [],
        [[], []],
        [True, 2],
        ((1, 2.5), [3, 4]),
        [1, 2j],
        [-(2**63), 2**63 - 1],
        [2**63, 2**64 - 1],
        [np.int64(1), np.float64(2)],
    ],
)
def test_type_is_inferred_as_in_numpy(data):
    assert_same(Tensor.from_list(data), np.array(data))


@pytest.mark.parametrize(
    ("data", "name", "expected"),
    [
        ([1.9, -1.9, 2**62 + 1], "i64", [1, -1, 2**62 + 1]),
        ([0, 2**64 - 1], None, [0, 2**64 - 1]),
        ([0, -2, 0.5, 10**30], "bool", [False, True, True, True]),
        ([10**30, -1], "f64", [1e30, -1.0]),
        ([Fraction(1, 4)], None, [0.25]),
        # By way of f64 this would round twice, to 2**60.
        ([2**60 + 2**36 + 1], "f32", [float(2**60 + 2**37)]),
    ],
)
def test_conversion(data, name, expected):
    assert repr(Tensor.from_list(data, name and data_type(name)).tolist()) == repr(expected)


@pytest.mark.parametrize("name", INTEGERS)
def test_integer_range(name):
    info = np.iinfo(DTYPES[name])
    assert Tensor.from_list([info.min, info.max], data_type(name)).tolist() == [info.min, info.max]
    for value in (info.min - 1, info.max + 1):
        with pytest.raises(OverflowError, match=f"{value} is out of range for {name}"):
            Tensor.from_list([0, value], data_type(name))


@pytest.mark.parametrize(
    ("data", "name", "error", "message"),
    [
        ([[1, 2], [3]], None, ValueError, "axis 1 has length 2, but found 1"),
        ([[1], 2], None, ValueError, "axis 1 has length 1, but found int"),
        ([1, [2]], None, ValueError, "ragged"),
        ([[], [1]], None, ValueError, "ragged"),
        ([1, "2"], None, TypeError, "found str"),
        (None, None, TypeError, "found NoneType"),
        ([1j], "f64", TypeError, "f64 can't hold a complex"),
        ([2**64], None, OverflowError, "out of range for i64"),
        ([-1, 2**63], None, OverflowError, "out of range for i64"),
        ([10**5000], "f64", OverflowError, "out of range for f64"),
        ([70000], "f16", OverflowError, "70000 is out of range for f16"),
        ([256.0], "ui8", OverflowError, "256 is out of range for ui8"),
        ([float("nan")], "i32", OverflowError, "out of range for i32"),
    ],
)
def test_bad_lists(data, name, error, message):
    with pytest.raises(error, match=message):
        Tensor.from_list(data, name and data_type(name))


def test_data_type_must_be_one():
    with pytest.raises(TypeError, match="DataType"):
        Tensor.from_list([1], "f32")


def test_lists_that_contain_themselves():
    first, last = [], [1]
    first += [first, first]
    last.append(last)
    with pytest.raises(ValueError, match="contain themselves"):
        Tensor.from_list(first)
    with pytest.raises(ValueError, match="ragged"):
        Tensor.from_list(last)


def test_sizes_beyond_memory():
    with fails("NO_MEMORY"):
        Tensor.from_list([[[[0] * 10**4] * 10**4] * 10**4] * 10**4)
    with pytest.raises(MemoryError):
        Tensor.empty(data_type("i8"), [2**56, 0]).tolist()


def test_result_is_mutable_until_released():
    result = Tensor.from_list([1.0])
    assert result.is_mutable()
    result.release()
    with fails("RELEASED"):
        result.tolist()


def test_str_needs_no_numpy():
    program = """
import sys
sys.modules["numpy"] = None
import gi
gi.require_version("GTensor", "1.0")
from gi.repository import GTensor
print(GTensor.Tensor.from_list([[1, 20], [3, 4]]))
"""
    output = subprocess.check_output([sys.executable, "-c", program], text=True)
    assert output == np.array2string(np.array([[1, 20], [3, 4]]), separator=", ") + "\n"
