"""Other libraries' arrays convert to what numpy.asarray gives, or are refused."""

import array
import ctypes
import datetime

import numpy as np
import pyarrow as pa
import pytest
import scipy.sparse
from PIL import Image

import gtensor as gt

A = np.arange(6.0).reshape(2, 3)
MASKED = np.ma.masked_equal(A, 4)


class WithArray:
    def __init__(self, values):
        self.values = values

    def __array__(self, dtype=None, copy=None):
        return self.values


class WithInterface:
    def __init__(self, values):
        self.values, self.__array_interface__ = values, values.__array_interface__


def assert_as_numpy(source):
    expected = np.asarray(source)
    expected = expected.astype(expected.dtype.newbyteorder("="))
    x = gt.asarray(source)
    np.testing.assert_array_equal(np.asarray(x), expected, strict=True)
    return x, expected


@pytest.mark.parametrize("mode", "1 L P LA RGB RGBA CMYK HSV I F I;16 I;16L I;16B".split())
@pytest.mark.parametrize("size", [(3, 2), (1, 1), (9, 5)])
def test_images(mode, size):
    data = np.random.default_rng(0).bytes(4 * size[0] * size[1])
    x, expected = assert_as_numpy(Image.frombytes(mode, size, data))
    if mode == "1":
        # Pillow's true is a byte of 255.
        assert int(gt.sum(x)) == np.count_nonzero(expected)
        assert gt.astype(x, "ui8").tolist() == (expected != 0).astype("u1").tolist()
        assert gt.equal(x, True).tolist() == expected.tolist() == (~~x).tolist()


def test_deep_and_large_images():
    assert gt.asarray(Image.new("I;16", (1, 1), 40000)).tolist() == [[40000]]
    assert gt.asarray(Image.new("RGB", (2100, 2100))).shape == (2100, 2100, 3)


@pytest.mark.parametrize("code", ["i2", "u4", "i8", "f2", "f4", "f8", "c8", "c16"])
@pytest.mark.parametrize("key", [..., (slice(None, None, -1), 1), (1, 1, ...), slice(0)])
def test_the_other_byte_order_converts_if_a_copy_is_allowed(code, key):
    values = A + 1j * A[::-1] if code[0] == "c" else A
    swapped = values.astype(np.dtype(code).newbyteorder()).T[key]
    x, expected = assert_as_numpy(swapped)
    assert x.is_mutable()
    np.testing.assert_array_equal(gt.zeros((), dtype=x.dtype) + swapped, expected)
    with pytest.raises(ValueError, match="byte order"):
        gt.asarray(swapped, copy=False)
    with pytest.raises((TypeError, ValueError)):
        gt.add_at(swapped, ..., 1)


@pytest.mark.parametrize(
    "source",
    [
        np.ma.array(A),
        np.ma.array(A, mask=False),
        A.view(np.matrix),
        array.array("H", [1, 40000]),
        (ctypes.c_int16.__ctype_be__ * 2)(1, -300),
        (ctypes.c_float * 2 * 2)((1, 2), (3, 4)),
        memoryview(A.astype(">i4"))[::-1],
        pa.array([1, None, 3, 4])[2:],
        pa.ExtensionArray.from_storage(pa.bool8(), pa.array([1, 0, 2, -1], pa.int8()))[1:],
        WithArray(A.T),
        WithArray(A.astype(">f4")),
        WithInterface(A[:, ::2]),
        [Image.new("RGB", (3, 2), (1, 2, 3))] * 2,
        [array.array("b", [1, 2]), np.array([200, 3], "u1"), WithArray(np.array([True, False]))],
        [np.array([2**24 + 1], "i4"), np.array([0.5], "f4")],
        [np.array([2049], "i2"), np.array([0.5], "f2")],
        [np.array([0.5], "f4"), [2**24 + 1]],
        [np.float32(0.1), np.float32(2)],
        [[np.uint8(200)], [np.int8(-1)]],
        [np.True_, 2],
    ],
    ids=lambda source: type(source).__name__,
)
def test_what_converts(source):
    assert_as_numpy(source)


def test_each_array_of_a_list_goes_straight_to_the_type_asked_for():
    parts = [np.array([2**53 + 1]), np.array([1.0], "f4")]
    assert gt.asarray(parts, dtype="i64").tolist() == [[2**53 + 1], [1]]


@pytest.mark.parametrize(
    "use",
    [
        lambda: gt.asarray(MASKED),
        lambda: gt.asarray([A, MASKED]),
        lambda: gt.asarray([1.0, np.ma.masked]),
        lambda: gt.asarray(WithArray(MASKED)),
        lambda: gt.from_dlpack(MASKED),
        lambda: gt.ones(3) + MASKED,
        lambda: gt.mean(MASKED),
        lambda: gt.ones((2, 3)).__setitem__(..., MASKED),
        lambda: gt.ones((2, 3))[MASKED > 1],
        lambda: gt.evaluate("x + 1", x=MASKED),
        lambda: gt.fuse(lambda x: x + 1)(MASKED),
    ],
)
def test_a_masked_element_is_refused(use):
    with pytest.raises(ValueError, match="filled"):
        use()


@pytest.mark.parametrize(
    "source",
    [
        scipy.sparse.csr_array(A),
        scipy.sparse.csr_matrix(A),
        np.array(["2024-01-01"], "M8[D]"),
        [np.timedelta64(1, "ns")],
        [np.datetime64(1, "ns")],
        [datetime.date(2024, 1, 1)],
        pa.array([1, None]),
        pa.array([7, 9, 7]).dictionary_encode(),
        pa.array([1], pa.timestamp("s")),
        pa.chunked_array([[1], [None]], pa.int8()),
        WithArray(np.array([1, None])),
    ],
    ids=lambda source: type(source).__name__,
)
def test_what_is_refused(source):
    with pytest.raises((TypeError, ValueError, NotImplementedError)):
        gt.asarray(source)


def test_a_view_that_pytorch_has_yet_to_negate_is_refused():
    class Negated:
        __dlpack__ = A.__dlpack__

        def is_neg(self):
            return True

    with pytest.raises(BufferError, match="resolve_neg"):
        gt.asarray(Negated())


def test_to_numpy_is_what_matplotlib_asks_for():
    x = gt.asarray(A)
    assert type(x.to_numpy()) is np.ndarray and np.shares_memory(x.to_numpy(), A)


def test_an_imaginary_part_is_not_dropped():
    with pytest.raises(TypeError, match="take the real part"):
        gt.asarray(np.array([1 + 2j]), dtype=gt.float32)
