"""Making a tensor over given memory, and what it says about itself."""

import gc
import weakref

import numpy as np
import pytest
from gi.repository import GLib, GObject, GTensor

from support.arrays import (
    ALL,
    Tensor,
    assert_same,
    data_type,
    fails,
    random_array,
    random_shape,
    tensor,
    unwrap,
    wrap,
)

I32 = data_type("i32")


def over(size, shape, strides=(), names=(), name="i32"):
    data = GLib.Bytes(np.arange(size // 4 + 1, dtype=np.int32).tobytes()[:size])
    return Tensor.new(data_type(name), data, shape, strides, names)


def test_getters():
    matrix = over(24, [2, 3], names=["row", ""])
    assert (matrix.get_shape(), matrix.get_strides()) == ([2, 3], [12, 4])
    assert (matrix.get_n_dimensions(), matrix.get_size(), matrix.get_offset()) == (2, 6, 0)
    assert [matrix.get_dimension_name(i) for i in (-1, 0, 1, 2)] == [None, "row", "", None]
    assert matrix.get_value_type() == GTensor.ValueType.INT32
    assert matrix.get_value_data_type() is I32
    assert matrix.get_device().get_name() == "cpu"
    assert not matrix.is_mutable()
    assert unwrap(matrix).tolist() == [[0, 1, 2], [3, 4, 5]]
    assert matrix.to_bytes(GTensor.Order.COLUMN_MAJOR).get_data() == unwrap(matrix).tobytes("F")


def test_properties_are_read_only():
    matrix = over(24, [2, 3], names=["row", ""])
    values = {spec.name: matrix.get_property(spec.name) for spec in matrix.list_properties()}
    assert values == {
        "value-data-type": I32,
        "device": GTensor.Device.get_cpu(),
        "n-dimensions": 2,
        "size": 6,
        "offset": 0,
        "dimension-names": ["row", ""],
    }
    for item in (matrix, I32, matrix.get_device()):
        assert not any(spec.flags & GObject.ParamFlags.WRITABLE for spec in item.list_properties())


def test_objects_made_with_no_arguments_are_valid():
    assert_same(Tensor().add(Tensor()), np.zeros(0))
    assert GTensor.Device().equal(GTensor.Device.from_name("cpu"))
    assert GTensor.Iterator().next_value() is None
    with fails("NOT_SUPPORTED", "tpu"):
        GTensor.Device.from_name("tpu")


def test_zero_and_negative_strides():
    backwards = over(24, [2, 3], [-12, 4])
    assert unwrap(backwards).tolist() == [[3, 4, 5], [0, 1, 2]]
    assert backwards.get_offset() == 12
    assert unwrap(over(8, [3, 2], [0, -4])).tolist() == [[1, 0]] * 3
    assert over(4, []).get_size() == 1
    assert over(0, [0, 5], [999, -999]).get_buffer().get_size() == 0


@pytest.mark.parametrize("length", [0, 1])
def test_a_stride_that_is_never_taken_may_be_anything(length):
    odd = over(12, [length, 3], [-(2**63), 4])
    assert_same(odd.add(odd.flip()), np.full((length, 3), 2, np.int32))


def test_layout_flags_and_the_buffer_agree_with_numpy(rng):
    for _ in range(300):
        array = random_array(rng, str(rng.choice(ALL)), random_shape(rng), special=False)
        view = wrap(array)
        assert view.is_row_major() == array.flags.c_contiguous
        assert view.is_column_major() == array.flags.f_contiguous
        assert view.is_contiguous() == array.flags.forc
        assert view.is_mutable()
        low, high = np.lib.array_utils.byte_bounds(array)
        assert view.get_buffer().get_size() == (high - low if array.size else 0)
        if array.size:
            assert view.get_address() == array.ctypes.data == low + view.get_offset()
        assert Tensor.new(
            view.get_value_data_type(), view.get_buffer(), array.shape, array.strides, []
        ).equal(view)


def test_the_buffer_sees_writes_and_outlives_the_tensor():
    values = Tensor.zeros(data_type("ui8"), [100000])
    buffer = values.get_buffer()
    values.fill(GTensor.Scalar.from_int64(7))
    values.release()
    Tensor.ones(data_type("ui8"), [100000])
    assert buffer.get_data() == b"\7" * 100000


def test_foreign_memory_keeps_its_owner_as_long_as_a_view_lives():
    array = np.arange(6.0)
    alive = weakref.ref(array)
    view = wrap(array).slice(2, 4)
    del array
    gc.collect()
    assert alive() is not None
    assert unwrap(view).tolist() == [2, 3]
    view.release()
    gc.collect()
    assert alive() is None


def test_foreign_memory_whose_elements_overlap_is_immutable():
    assert not wrap(np.lib.stride_tricks.as_strided(np.zeros(5), (3, 3), (8, 8))).is_mutable()
    with fails("INVALID_ARGUMENT", "address 0"):
        Tensor.from_memory(I32, 0, 4, True, None, [1], [])


@pytest.mark.parametrize(
    ("arguments", "code", "fragments"),
    [
        ((23, [2, 3]), "SHAPE", ["[2, 3]", "24 bytes", "23"]),
        ((24, [2, 3], [16, 4]), "SHAPE", ["[16, 4]", "28 bytes"]),
        ((24, [2, 3], [-16, 4]), "SHAPE", ["28 bytes"]),
        ((0, []), "SHAPE", ["4 bytes"]),
        ((24, [2, -3]), "SHAPE", ["negative", "-3"]),
        ((24, [2, 3], [4]), "SHAPE", ["1 strides", "2 dimensions"]),
        ((24, [1] * 65), "SHAPE", ["65", "64"]),
        ((24, [2**32, 2**32]), "OVERFLOW", ["4294967296"]),
        ((24, [0, 2**32, 2**32]), "OVERFLOW", ["4294967296"]),
        ((24, [3], [2**62]), "OVERFLOW", [str(2**62)]),
        ((24, [2], [-(2**63)]), "OVERFLOW", []),
        ((24, [2, 2], [2**62, -(2**62)]), "OVERFLOW", []),
        ((24, [2, 3], [], ["a"]), "NAME", ["1 dimension names"]),
        ((24, [2, 3], [], ["a", "a"]), "NAME", ["'a'"]),
    ],
)
def test_bad_layouts(arguments, code, fragments):
    with fails(code, "new", *fragments):
        over(*arguments)


def test_the_highest_rank_works():
    deep = Tensor.ones(I32, [1] * 60 + [2] * 4)
    assert unwrap(deep.add(deep.transpose().reshape(deep.get_shape())).sum()) == 32
    assert deep.iterate_elements().next_value().get_shape() == []
    with fails("SHAPE", "65"):
        deep.expand_dims(0)


def test_equal():
    a = tensor([[1, 0], [3, 4]], names=["x", "y"])
    assert a.equal(wrap(np.array([[1, 3], [-0.0, 4]]).T))
    assert a.equal(tensor([[1, 0], [3, 4]], names=["y", "x"]))
    for other in (
        None,
        tensor([[1, 0], [3, 5]]),
        tensor([1, 0, 3, 4]),
        tensor([[1, 0], [3, 4]], "f32"),
    ):
        assert not a.equal(other)
    assert not tensor(np.nan).equal(tensor(np.nan))
    assert not Tensor.zeros(I32, [0, 2]).equal(Tensor.zeros(I32, [2, 0]))
    large = np.zeros((1, 1500, 1500), np.uint8)
    changed = large.copy()
    changed[0, -1, -1] = 1
    assert wrap(large).equal(wrap(large.copy()))
    assert not wrap(large).equal(wrap(changed))


def test_elements():
    matrix = Tensor.zeros(data_type("ui64"), [2, 3]).transpose()
    matrix.set_element([-1, 0], GTensor.Scalar.from_uint64(2**64 - 1))
    assert unwrap(matrix).tolist() == [[0, 0], [0, 0], [2**64 - 1, 0]]
    assert matrix.get_element([2, -2]).to_string() == str(2**64 - 1)
    assert matrix.max().to_scalar().get_uint64() == 2**64 - 1
    with fails("INDEX", "index 3", "axis 0", "length 3"):
        matrix.get_element([3, 0])
    with fails("INDEX", "1 indices"):
        matrix.get_element([0])
    with fails("OVERFLOW", "-1", "ui64"):
        matrix.set_element([0, 0], GTensor.Scalar.from_int64(-1))
    with fails("TYPE", "c128"):
        matrix.set_element([0, 0], GTensor.Scalar.from_complex(1, 2))
    with fails("SHAPE", "6 elements"):
        matrix.to_scalar()


def test_writes_to_immutable_tensors_fail():
    one = GTensor.Scalar.from_int64(1)
    source = Tensor.ones(I32, [])
    for target in (
        over(8, [2]),
        over(8, [2]).flip(),
        source.broadcast_to([2]),
        Tensor.literal_int64(0),
    ):
        before = unwrap(target)
        with fails("READ_ONLY", "fill"):
            target.fill(one)
        with fails("READ_ONLY", "assign"):
            target.assign(source)
        with fails("READ_ONLY", "set_element"):
            target.set_element([0] * before.ndim, one)
        with fails("READ_ONLY", "add"):
            Tensor.call("add", [target, source], target)
        assert_same(target, before)
