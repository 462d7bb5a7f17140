"""Creation, and copies in and out."""

import numpy as np
import pytest
from gi.repository import GLib, GTensor

from support import exact
from support.arrays import (
    ALL,
    DTYPES,
    ORDERED,
    Tensor,
    assert_close,
    assert_same,
    broadcastable,
    data_type,
    fails,
    random_array,
    random_shape,
    tensor,
    unwrap,
    wrap,
)

F64 = data_type("f64")


@pytest.mark.parametrize("name", ALL)
def test_constants(rng, name):
    kind, dtype, three = data_type(name), DTYPES[name], GTensor.Scalar.from_int64(3)
    for shape in [(), (0, 2), (3, 5), (70001,), (1100, 1000)]:
        assert_same(Tensor.full(kind, shape, three), np.full(shape, 3, dtype))
        assert_same(Tensor.zeros(kind, shape), np.zeros(shape, dtype))
        assert_same(Tensor.ones(kind, shape), np.ones(shape, dtype))
        assert Tensor.empty(kind, shape).is_mutable()
    model = wrap(random_array(rng, "i16", (4, 5)))
    assert_same(model.zeros_like(kind), np.zeros((4, 5), dtype))
    assert_same(model.ones_like(kind), np.ones((4, 5), dtype))
    assert_same(model.full_like(None, three), np.full((4, 5), 3, np.int16))
    for offset in (-5, -2, 0, 1, 4, 2**63 - 1, -(2**63)):
        assert_same(Tensor.eye(kind, 3, 4, offset), np.eye(3, 4, np.clip(offset, -9, 9), dtype))


def test_results_keep_the_memory_order_that_inputs_agree_on():
    rows, columns = wrap(np.ones((3, 4))), wrap(np.ones((4, 3)).T)
    for result in (
        columns.add(columns),
        columns.add(tensor([1] * 4)),
        columns.astype(data_type("f32")),
        columns.empty_like(None),
    ):
        assert result.is_column_major()
    for result in (
        columns.add(rows),
        rows.add(columns),
        tensor([1] * 4).broadcast_to([3, 4]).exp(),
    ):
        assert result.is_row_major()
    assert rows.copy(GTensor.Order.COLUMN_MAJOR).get_strides() == [8, 24]


@pytest.mark.parametrize(
    "bounds",
    [
        (0, 10, 1),
        (10, 0, -3),
        (5, 5, 1),
        (0, 5, -1),
        (-3, 2.5, 2),
        (0, 100000, 1),
        (0, 1, 0.125),
        (0, 1e-300, 1e300),
    ],
)
def test_arange(bounds):
    assert_same(Tensor.arange(F64, *bounds), np.arange(*bounds, dtype=float))
    assert_same(Tensor.arange(data_type("i32"), *bounds), np.arange(*bounds).astype(np.int32))
    assert_same(Tensor.arange(data_type("bf16"), *bounds), exact.cast(np.arange(*bounds), "bf16"))


def test_arange_of_large_integers():
    bounds = (-(2**63), 2**63 - 1, 2**62 + 1)
    assert unwrap(Tensor.arange_int64(data_type("i64"), *bounds)).tolist() == list(range(*bounds))


@pytest.mark.parametrize("name", ["i8", "ui8", "i16", "ui16", "i32", "ui32"])
def test_arange_over_a_whole_narrow_type(name):
    limits = np.iinfo(DTYPES[name])
    step = max(2**limits.bits // 50_001, 1)
    for bounds in (limits.min, limits.max + 1, step), (limits.max, limits.min - 1, -step):
        assert unwrap(Tensor.arange_int64(data_type(name), *bounds)).tolist() == [*range(*bounds)]


@pytest.mark.parametrize("endpoint", [True, False])
@pytest.mark.parametrize("n", [0, 1, 2, 7, 50000])
def test_linspace(n, endpoint):
    assert_same(Tensor.linspace(F64, -0.3, 11.1, n, endpoint), np.linspace(-0.3, 11.1, n, endpoint))
    assert_same(
        Tensor.linspace(data_type("i16"), -5, 5, n, endpoint),
        np.linspace(-5, 5, n, endpoint, dtype=np.int16),
    )
    assert_close(
        Tensor.linspace(F64, -1.5e308, 1.5e308, n, endpoint),
        np.linspace(-1.5, 1.5, n, endpoint) * 1e308,
        "f64",
        1.5e308,
    )
    ends = GTensor.Scalar.from_complex(1, 2), GTensor.Scalar.from_int64(5)
    assert_close(
        Tensor.linspace_complex(data_type("c128"), *ends, n, endpoint),
        np.linspace(1 + 2j, 5, n, endpoint),
        "c128",
    )


def test_arrays_and_bytes_are_copied():
    assert_same(Tensor.from_floats([1, 2, 3, 4], [2, 2]), np.float32([[1, 2], [3, 4]]))
    assert_same(Tensor.from_doubles([], [0, 2]), np.zeros((0, 2)))
    matrix = Tensor.from_int64s([1, 2, 3, 2**62 + 1], [2, 2]).transpose()
    assert matrix.to_int64s() == [1, 3, 2, 2**62 + 1]
    assert matrix.to_doubles() == matrix.to_floats() == [1, 3, 2, 2**62]
    assert Tensor().to_doubles() == []
    data = GLib.Bytes(b"\1\2")
    Tensor.from_bytes(data_type("ui8"), data, [2]).fill(GTensor.Scalar.from_int64(9))
    assert data.get_data() == b"\1\2"


def test_fill_and_assign_through_any_view(rng):
    for _ in range(200):
        shape, name = random_shape(rng), str(rng.choice(ALL))
        target = random_array(rng, name, shape)
        source = random_array(rng, str(rng.choice(ORDERED)), broadcastable(rng, shape))
        wrap(target).assign(wrap(source))
        assert_same(wrap(target), np.broadcast_to(exact.cast(source, name), shape))
        wrap(target).fill(GTensor.Scalar.from_double(2.5))
        assert_same(wrap(target), np.full(shape, 2.5).astype(DTYPES[name]))


def test_bad_arguments():
    with fails("SHAPE", "zeros", "-1"):
        Tensor.zeros(F64, [2, -1])
    with fails("OVERFLOW", "ones", str(2**61)):
        Tensor.ones(F64, [2**61])
    with fails("NO_MEMORY", "empty", str(2**53)):
        Tensor.empty(F64, [2**50])
    with fails("NO_MEMORY", "exp"):
        tensor(1).broadcast_to([2**25, 2**25]).exp()
    with fails("OVERFLOW", "300", "i8"):
        Tensor.full(data_type("i8"), [1], GTensor.Scalar.from_int64(300))
    with fails("OVERFLOW", "299", "ui8"):
        Tensor.arange(data_type("ui8"), 0, 300, 1)
    with fails("INVALID_ARGUMENT", "step"):
        Tensor.arange(F64, 0, 1, 0)
    with fails("INVALID_ARGUMENT", "nan"):
        Tensor.arange(F64, 0, np.nan, 1)
    with fails("OVERFLOW", "inf"):
        Tensor.arange(F64, 0, np.inf, 1)
    with fails("SHAPE", "-1"):
        Tensor.linspace(F64, 0, 1, -1, True)
    with fails("SHAPE", "4 elements", "there are 3"):
        Tensor.from_doubles([1, 2, 3], [2, 2])
    with fails("SHAPE", "[3]", "[2]"):
        tensor([1, 2]).assign(tensor([1, 2, 3]))
    with fails("TYPE", "c64", "f64"):
        tensor([1, 2]).assign(tensor(1, "c64"))
    with fails("OVERFLOW", "256"):
        tensor([1, 2], "ui8").assign(Tensor.literal_int64(256))
