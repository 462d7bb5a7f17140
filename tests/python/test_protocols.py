"""A tensor as a Python object: a sequence, a number, text and a pickle."""

import copy
import operator
import pickle
import subprocess
import sys

import numpy as np
import pytest
from gi.repository import GTensor

import gtensor as gt
from support.arrays import ALL, assert_same, random_array, random_shape, wrap


def test_attributes():
    array = np.zeros((2, 3, 4), np.float32)[:, ::-1]
    x = wrap(array)
    for name in ("shape", "ndim", "size", "strides"):
        assert getattr(x, name) == getattr(array, name)
    assert (x.T.shape, x.mT.shape, x.names) == ((4, 3, 2), (2, 4, 3), ("", "", ""))
    assert type(x) is gt.Tensor is GTensor.Tensor
    assert x.dtype == gt.float32 == GTensor.Float32DataType.new() != gt.float64
    assert {gt.float32: 1}[GTensor.Float32DataType.new()] == 1
    assert x.to_device("cpu").device == x.device
    assert x.__array_namespace__() is gt


def test_sequence():
    x = gt.asarray([[1, 2], [3, 4], [5, 6]])
    assert len(x) == 3
    assert [row.tolist() for row in x] == [[1, 2], [3, 4], [5, 6]]
    assert [int(row[0]) for row in reversed(x)] == [5, 3, 1]
    assert (4 in x, 7 in x) == (True, False)
    for attempt in (len, iter):
        with pytest.raises(TypeError, match="0-d"):
            attempt(x[0, 0])
    with pytest.raises(TypeError, match="unhashable"):
        hash(x)


def test_number():
    assert int(gt.asarray(2**64 - 1)) == 2**64 - 1
    assert (int(gt.asarray(-2.7)), float(gt.asarray(3))) == (-2, 3.0)
    assert complex(gt.asarray(1 - 2j)) == 1 - 2j
    assert "abc"[gt.asarray(1)] == "b"
    assert gt.asarray([[True]]).item() is True
    assert (bool(gt.asarray([0.0])), bool(gt.asarray(gt.nan))) == (False, True)
    assert f"{gt.asarray(0.125):.1%}" == "12.5%"


@pytest.mark.parametrize(
    ("convert", "data", "error"),
    [
        (bool, [1, 2], ValueError),
        (bool, [], ValueError),
        (float, [1], TypeError),
        (float, 1j, TypeError),
        (int, gt.nan, ValueError),
        (operator.index, 1.0, TypeError),
    ],
)
def test_not_a_number(convert, data, error):
    with pytest.raises(error):
        convert(gt.asarray(data))


def test_repr():
    x = gt.asarray([[1, 20], [3, 4]], dtype=gt.int8, names=("row", ""))
    assert repr(x) == "Tensor([[ 1, 20],\n        [ 3,  4]], dtype=int8, names=('row', ''))"
    assert repr(gt.zeros((0, 2))) == "Tensor([], shape=(0, 2), dtype=float64)"
    assert repr(gt.arange(2000)).endswith("1999], shape=(2000,), dtype=int64)")
    assert (repr(gt.bool), repr(gt.bfloat16)) == ("gtensor.bool", "gtensor.bfloat16")
    x.release()
    assert repr(x).startswith("Tensor(<released>, shape=(2, 2)")


@pytest.mark.parametrize("name", ALL)
@pytest.mark.parametrize(
    "duplicate", [copy.copy, copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))]
)
def test_copies(rng, name, duplicate):
    for _ in range(8):
        array = random_array(rng, name, random_shape(rng, max_size=200))
        names = tuple("abcd"[: array.ndim])
        result = duplicate(gt.rename(wrap(array), names))
        expected = array.copy()
        array[...] = 1
        assert_same(result, expected, signed_zeros=True)
        assert result.names == names
        assert result.is_mutable()


def test_a_fresh_process_loads_a_pickle_without_numpy():
    program = """
import pickle, sys
sys.modules["numpy"] = None
x, dtype, device, function = pickle.load(sys.stdin.buffer)
print(function(x + 1).tolist(), dtype == x.dtype, device == x.device)
"""
    x = gt.asarray([3, 8], dtype=gt.bfloat16)
    data = pickle.dumps((x, x.dtype, x.device, gt.sqrt))
    output = subprocess.check_output([sys.executable, "-c", program], input=data)
    assert output == b"[2.0, 3.0] True True\n"
