"""Tensors to and from NumPy arrays, and random arrays in awkward layouts."""

import contextlib
import re

import ml_dtypes
import numpy as np
import pytest
from gi.repository import GLib, GObject, GTensor

from _gtensor import native

Tensor = GTensor.Tensor

DTYPES = {
    name: np.dtype(dtype)
    for name, dtype in {
        "bool": np.bool_,
        "i8": np.int8,
        "i16": np.int16,
        "i32": np.int32,
        "i64": np.int64,
        "ui8": np.uint8,
        "ui16": np.uint16,
        "ui32": np.uint32,
        "ui64": np.uint64,
        "f16": np.float16,
        "bf16": ml_dtypes.bfloat16,
        "f32": np.float32,
        "f64": np.float64,
        "c64": np.complex64,
        "c128": np.complex128,
    }.items()
}
NAMES = {dtype: name for name, dtype in DTYPES.items()}
ALL = list(DTYPES)
INTEGERS = ALL[1:9]
HALVES = ["f16", "bf16"]
FLOATS = [*HALVES, "f32", "f64"]
COMPLEX = ["c64", "c128"]
INEXACT = FLOATS + COMPLEX
ORDERED = ["bool", *INTEGERS, *FLOATS]


def c_method(name):
    """The method with C's arguments, even where Python has its own, as for `real` and `std`."""
    return getattr(native.GTensor.Tensor, name)


def data_type(name):
    return GTensor.DataType.from_name(name)


def type_name(tensor):
    return tensor.get_value_data_type().get_name()


def wrap(array):
    """A tensor over the very memory of an array."""
    array = np.asarray(array)
    low, high = np.lib.array_utils.byte_bounds(array)
    owner = GObject.Object()
    owner.array = array
    return Tensor.from_memory(
        data_type(NAMES[array.dtype]),
        low,
        max(high - low, 0),
        array.flags.writeable,
        owner,
        array.shape,
        array.strides,
    )


def tensor(values, name="f64", names=None):
    array = np.array(values, DTYPES[name])
    if names is None:
        return wrap(array)
    return Tensor.new(data_type(name), GLib.Bytes(array.tobytes()), array.shape, [], names)


def unwrap(result):
    data = result.to_bytes(GTensor.Order.ROW_MAJOR).get_data() or b""
    return np.frombuffer(data, DTYPES[type_name(result)]).reshape(result.get_shape())


def random_shape(rng, min_rank=0, max_rank=4, max_size=3000, min_length=0):
    lengths = [
        n for n in [0, 1, 1, 2, 2, 3, 3, 4, 5, 7, 8, 16, 17, 33, 130, 600] if n >= min_length
    ]
    rank = rng.integers(min_rank, max_rank + 1)
    while True:
        shape = tuple(int(n) for n in rng.choice(lengths, rank))
        if np.prod([max(n, 1) for n in shape]) <= max_size:
            return shape


def random_values(rng, name, shape, special=True):
    """Mostly moderate values; with `special`, also the type's ends, zeros, infinities and NaN."""
    dtype = DTYPES[name]
    if name == "bool":
        return np.asarray(rng.random(shape) < 0.5)
    if name in COMPLEX:
        values = np.empty(shape, dtype)
        values.real, values.imag = (random_values(rng, "f32", shape, special) for _ in range(2))
        return values
    if name in INTEGERS:
        info = np.iinfo(dtype)
        values = rng.integers(max(info.min, -9), 10, shape, dtype)
        wide = rng.integers(info.min, info.max, shape, dtype, endpoint=True)
        ends = np.array([info.min, info.max, info.max - 1, info.bits, info.bits - 1], dtype)
    else:
        info = ml_dtypes.finfo(dtype)
        values = np.asarray(rng.normal(0, 3, shape)).astype(dtype)
        wide = np.asarray(rng.integers(-9, 10, shape) / 2).astype(dtype)
        ends = [0, -0.0, np.inf, -np.inf, np.nan, info.max, info.min, info.smallest_subnormal]
        ends = np.array([float(end) for end in ends], dtype)
    if special:
        draw = rng.random(shape)
        values = np.where(draw < 0.1, rng.choice(ends, shape), np.where(draw < 0.4, wide, values))
    return np.asarray(values, dtype)


def scramble(rng, array):
    """The same values with their axes permuted, stepped, reversed or misaligned in memory."""
    if rng.random() < 0.2:
        return array.copy()
    order = rng.permutation(array.ndim) if rng.random() < 0.6 else np.arange(array.ndim)
    choices = [1, 1, 1, 1, -1, 2, 3, 4, -2, 5] if array.size < 5000 else [1, 1, 1, -1, 2]
    strides = [0] * array.ndim
    size = array.itemsize
    offset = int(rng.random() < 0.15)
    for axis in order[::-1]:
        step = int(rng.choice(choices))
        strides[axis] = size * step
        offset += max(array.shape[axis] - 1, 0) * size * max(-step, 0)
        size *= abs(step) * max(array.shape[axis], 1) + int(rng.random() < 0.2)
    result = np.ndarray(
        array.shape, array.dtype, np.full(size + 1, 0xA5, np.uint8), offset, strides
    )
    result[...] = array
    return result


def random_array(rng, name, shape, special=True):
    return scramble(rng, random_values(rng, name, shape, special))


def broadcastable(rng, shape):
    """A shape that broadcasts to `shape`."""
    if rng.random() < 0.5:
        return shape
    return tuple(n if rng.random() < 0.6 else 1 for n in shape[rng.integers(len(shape) + 1) :])


def random_axes(rng, rank):
    axes = rng.permutation(rank)[: rng.integers(rank + 1)]
    return [int(axis) - rank * int(rng.integers(2)) for axis in axes]


def widen(array):
    """Half types as f32, which NumPy computes with as the library does."""
    return array.astype(np.float32) if NAMES.get(array.dtype) in HALVES else array


def assert_same(result, expected, signed_zeros=False):
    """The same type, shape and values, where NaN equals NaN."""
    actual, expected = unwrap(result), np.asarray(expected)
    assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape)
    actual, expected = widen(actual), widen(expected)
    np.testing.assert_array_equal(actual.real, expected.real)
    np.testing.assert_array_equal(actual.imag, expected.imag)
    if signed_zeros and actual.dtype.kind == "f":
        np.testing.assert_array_equal(
            np.signbit(actual[actual == 0]), np.signbit(expected[actual == 0])
        )


def assert_close(result, expected, name, scale=None, ulps=4):
    """Within `ulps` units in the last place of `scale`, which defaults to the expected value."""
    actual, expected = unwrap(result), np.asarray(expected)
    assert (type_name(result), actual.shape) == (name, expected.shape)
    info = ml_dtypes.finfo(DTYPES[name])
    bound = ulps * (
        float(info.eps) * abs(expected if scale is None else scale) + float(info.smallest_subnormal)
    )
    actual = widen(actual)
    rounded = widen(
        expected.astype(np.complex128 if name in COMPLEX else np.float64).astype(DTYPES[name])
    )
    good = (abs(actual - expected) <= bound) & np.isfinite(expected)
    good |= (actual == rounded) | (np.isnan(actual) & np.isnan(rounded))
    assert good.all(), f"{actual[~good][:5]} should be {expected[~good][:5]}"


@contextlib.contextmanager
def fails(code, *fragments):
    """Expects a GError with this code, whose message has each fragment."""
    with pytest.raises(GLib.Error) as caught:
        yield
    error = caught.value
    assert error.domain == "gtensor-error-quark"
    assert error.code == getattr(GTensor.Error, code), error.message
    assert re.match(r"\w+: ", error.message)
    for fragment in fragments:
        assert fragment in error.message


def at_any_thread_count(compute):
    """Runs `compute` on one thread and on several, and returns its one result."""
    try:
        results = []
        for n_threads in (1, 2, 5):
            GTensor.set_n_threads(n_threads)
            results.append(compute())
    finally:
        GTensor.set_n_threads(0)
    assert len({unwrap(result).tobytes() for result in results}) == 1
    return results[0]
