"""Reading and writing through indices, masks and subscripts."""

import numpy as np
import pytest
from gi.repository import GTensor

from support.arrays import (
    ALL,
    DTYPES,
    INTEGERS,
    Tensor,
    assert_same,
    at_any_thread_count,
    broadcastable,
    data_type,
    fails,
    random_array,
    random_shape,
    random_values,
    scramble,
    tensor,
    unwrap,
    widen,
    wrap,
)


def subscript(key):
    result = GTensor.Subscript()
    for entry in key:
        if entry is None:
            result.add_new_axis()
        elif entry is ...:
            result.add_ellipsis()
        elif isinstance(entry, slice):
            result.add_slice(entry.start, entry.stop, entry.step)
        elif isinstance(entry, int):
            result.add_index(entry)
        else:
            result.add_tensor(wrap(entry))
    return result


def random_indices(rng, length, shape):
    name = str(rng.choice(INTEGERS if length < 100 else ["i16", "ui32", "i64"]))
    low = 0 if name.startswith("u") else -length
    return scramble(rng, np.asarray(rng.integers(low, length, shape)).astype(DTYPES[name]))


def random_key(rng, shape):
    """A NumPy index. It has integer tensors that broadcast together, or else at most one mask."""
    common = random_shape(rng, max_rank=2, max_size=30)
    wants_mask = rng.random() < 0.3
    key, axis, has_ellipsis = [], 0, False
    while axis < len(shape) and rng.random() < 0.9:
        kind = rng.choice(["index", "slice", "new", "ellipsis", "tensor", "tensor"])
        if kind == "new":
            key.append(None)
        elif kind == "ellipsis" and not has_ellipsis:
            key.append(...)
            axis, has_ellipsis = axis + int(rng.integers(len(shape) - axis)), True
        elif kind == "tensor" and wants_mask and common is not None:
            covered = shape[axis : axis + rng.integers(3)]
            key.append(random_array(rng, "bool", covered))
            axis, common = axis + len(covered), None
        else:
            if kind == "index" and shape[axis]:
                key.append(int(rng.integers(-shape[axis], shape[axis])))
            elif kind == "tensor" and shape[axis] and common is not None:
                key.append(random_indices(rng, shape[axis], broadcastable(rng, common)))
            else:
                key.append(slice(*rng.integers(-9, 9, 2).tolist(), int(rng.choice([1, 2, -1]))))
            axis += 1
    return (*key, *[slice(0, 9999, 1)] * (len(shape) - axis) * has_ellipsis)


@pytest.mark.parametrize("name", ALL)
def test_subscripts(rng, name):
    for _ in range(120):
        array = random_array(rng, name, random_shape(rng), special=False)
        key = random_key(rng, array.shape)
        picked = np.asarray(array[key])
        assert_same(wrap(array).read_at(subscript(key)), picked)

        values = random_array(rng, name, broadcastable(rng, picked.shape), special=False)
        places = np.arange(array.size).reshape(array.shape)[key].ravel()
        flat_values = np.broadcast_to(values, picked.shape).ravel()
        expected = array.flatten()
        expected[places] = flat_values
        wrap(array).write_at(subscript(key), wrap(values))
        assert_same(wrap(array), expected.reshape(array.shape))

        expected = widen(expected)
        np.add.at(expected, places, widen(flat_values))
        wrap(array).add_at(subscript(key), wrap(values))
        assert_same(wrap(array), expected.reshape(array.shape).astype(array.dtype))


@pytest.mark.parametrize("name", ALL)
def test_along_one_axis(rng, name):
    for _ in range(30):
        array = random_array(rng, name, random_shape(rng, min_rank=1, min_length=1), special=False)
        axis = int(rng.integers(-array.ndim, array.ndim))
        indices = random_indices(rng, array.shape[axis], random_shape(rng, max_rank=2, max_size=20))
        assert_same(
            wrap(array).take(wrap(indices), axis), np.take(array, indices.astype(int), axis)
        )

        shape = [n if rng.random() < 0.7 else 1 for n in array.shape]
        shape[axis] = int(rng.integers(5))
        indices = random_indices(rng, array.shape[axis], shape)
        picked = np.take_along_axis(array, indices.astype(int), axis)
        assert_same(wrap(array).take_along_axis(wrap(indices), axis), picked)

        values = random_values(rng, name, picked.shape, special=False)
        key = list(np.indices(picked.shape))
        key[axis] = np.broadcast_to(indices.astype(int), picked.shape)
        summed, written = widen(array.copy()), array.copy()
        np.add.at(summed, tuple(key), widen(values))
        written[tuple(part.ravel() for part in key)] = values.ravel()
        assert_same(
            wrap(array).scatter_add(wrap(indices), wrap(values), axis), summed.astype(array.dtype)
        )
        assert_same(wrap(array).scatter(wrap(indices), wrap(values), axis), written)
        wrap(array).put_along_axis(wrap(indices), wrap(values), axis)
        assert_same(wrap(array), written)


@pytest.mark.parametrize("name", ALL)
def test_nonzero_and_masks(rng, name):
    for _ in range(20):
        array = random_array(rng, name, random_shape(rng, min_rank=1))
        for found, expected in zip(wrap(array).nonzero(), np.nonzero(widen(array)), strict=True):
            assert_same(found, expected)
        mask = random_array(rng, "bool", array.shape[: rng.integers(array.ndim + 1)])
        assert_same(wrap(array).take_masked(wrap(mask)), array[mask])
        expected = array.copy()
        expected[mask] = 1
        wrap(array).put_masked(wrap(mask), Tensor.literal_int64(1))
        assert_same(wrap(array), expected)


def test_large_inputs_at_any_thread_count(rng):
    table = random_array(rng, "f32", (300, 2000), special=False)
    rows, mask = rng.integers(0, 300, 700), random_array(rng, "bool", table.shape)
    assert_same(at_any_thread_count(lambda: wrap(table).take(wrap(rows), 0)), table[rows])
    assert_same(at_any_thread_count(lambda: wrap(table).take_masked(wrap(mask))), table[mask])
    updates, expected = random_values(rng, "f32", (700, 2000), special=False), table.copy()
    np.add.at(expected, rows, updates)
    assert_same(
        at_any_thread_count(lambda: wrap(table).scatter_add(wrap(rows[:, None]), wrap(updates), 0)),
        expected,
    )


def test_a_write_may_read_its_own_target():
    values = wrap(np.array([3, 2, 1, 0]))
    values.put_along_axis(values, values.flip(), 0)
    assert values.to_int64s() == [3, 2, 1, 0]


def test_halves_add_up_in_f32():
    total = tensor([0], "bf16").scatter_add(tensor([0] * 1000, "i8"), Tensor.literal_int64(1), 0)
    assert total.to_doubles() == [1000]


def test_one_hot():
    labels = np.array([[2, 0], [1, 2]], np.uint8)
    assert_same(wrap(labels).one_hot(3, data_type("f32")), np.eye(3, dtype=np.float32)[labels])
    for bad in (3, -1):
        with fails("INDEX", f"index {bad}", "3 classes"):
            tensor([0, bad], "i32").one_hot(3, data_type("f32"))


@pytest.mark.parametrize(
    ("key", "code", "fragments"),
    [
        ((np.array([0, 2]),), "INDEX", ["index 2", "axis 0 of length 2"]),
        ((0, np.array([0, -4])), "INDEX", ["index -4", "axis 1"]),
        ((np.array([2**64 - 1], np.uint64),), "INDEX", [str(2**64 - 1)]),
        ((np.array([0.0]),), "TYPE", ["f64"]),
        ((0, 0, 0), "INDEX", ["3 indices", "[2, 3]"]),
        ((..., ...), "INDEX", ["ellipsis"]),
        ((np.ones(3, bool),), "INDEX", ["[3]", "[2, 3]"]),
        ((np.array([0, 1]), np.array([0, 1, 2])), "SHAPE", ["[2]", "[3]"]),
        ((None,) * 63, "SHAPE", ["65"]),
        ((slice(0, 1, 0),), "INVALID_ARGUMENT", ["step"]),
    ],
)
def test_a_bad_subscript_writes_nothing(key, code, fragments):
    target = Tensor.zeros(data_type("f16"), [2, 3])
    with fails(code, "read_at", *fragments):
        target.read_at(subscript(key))
    for write in (target.write_at, target.add_at):
        with fails(code, *fragments):
            write(subscript(key), Tensor.literal_int64(1))
    assert not unwrap(target).any()


def test_bad_values():
    target, key = tensor([0, 0], "i8"), subscript([np.array([0, 1])])
    with fails("SHAPE", "[3]", "[2]"):
        target.write_at(key, tensor([1, 2, 3], "i8"))
    with fails("OVERFLOW", "999"):
        target.write_at(key, Tensor.literal_int64(999))
    with fails("TYPE", "f64", "i8"):
        target.add_at(key, tensor(0.5))
    with fails("READ_ONLY"):
        target.broadcast_to([2, 2]).write_at(key, tensor(1, "i8"))
    with fails("TYPE", "mask", "i8"):
        target.take_masked(target)
    assert not unwrap(target).any()


@pytest.mark.parametrize("name", ["ui8", "f16", "f32", "i64", "c128"])
@pytest.mark.parametrize("width", [1, 2, 3, 7, 15, 33, 300])
def test_many_rows_of_any_width(rng, name, width):
    table = random_values(rng, name, (300, width))
    indices = random_indices(rng, 300, (5003,))
    assert_same(wrap(table).take(wrap(indices), 0), table[indices])
    turned = np.ascontiguousarray(table.T)
    assert_same(wrap(turned).take(wrap(indices), 1), turned[:, indices])
    rows = random_values(rng, name, (5003, width))
    target = wrap(table.copy())
    target.write_at(subscript([indices]), wrap(rows))
    table[indices] = rows
    assert_same(target, table)


@pytest.mark.parametrize("name", ["ui8", "f32", "c128"])
@pytest.mark.parametrize("step", [2, 3, 5, -1])
def test_strided_rows(rng, name, step):
    table = random_values(rng, name, (300, 500))[:, ::step]
    rows = random_values(rng, name, (2003, 500))[:, ::step]
    indices = random_indices(rng, 300, (2003,))
    assert_same(wrap(table).take(wrap(indices), 0), table[indices])
    expected = table.copy()
    target = wrap(table.copy())
    target.write_at(subscript([indices]), wrap(rows))
    expected[indices] = rows
    assert_same(target, expected)


@pytest.mark.parametrize("axis", [0, 1])
def test_threads_share_the_lanes_of_a_scatter(rng, axis):
    base = rng.integers(100, size=(300, 700))
    values = rng.integers(100, size=base.shape)
    indices = rng.integers(-50, 50, base.shape)
    places = list(np.indices(base.shape))
    places[axis] = indices
    written, added = base.copy(), base.copy()
    np.put_along_axis(written, indices, values, axis)
    np.add.at(added, tuple(places), values)
    arguments = wrap(indices), wrap(values), axis
    assert_same(at_any_thread_count(lambda: wrap(base).scatter(*arguments)), written)
    assert_same(at_any_thread_count(lambda: wrap(base).scatter_add(*arguments)), added)


@pytest.mark.parametrize("bad", [100, -101, 2**62, -(2**63), 2**63 - 1])
def test_one_bad_index_among_many(bad):
    indices = np.arange(70_000) % 100
    indices[69_990] = bad
    target = wrap(np.zeros(100))
    with fails("INDEX", f"index {bad} is out of range"):
        target.take(wrap(indices), 0)
    with fails("INDEX", f"index {bad} is out of range"):
        target.put_along_axis(wrap(indices), wrap(np.ones(70_000)), 0)
    with fails("INDEX", f"index {bad} is out of range"):
        wrap(np.zeros((0, 100))).take(wrap(indices), 1)
    with fails("INDEX", f"index {bad} is out of range"):
        target.scatter_add(wrap(indices), wrap(np.ones(70_000)), 0)
    assert_same(target, np.zeros(100))


def test_a_write_may_overwrite_its_own_indices(rng):
    order = rng.permutation(20_000)
    target = wrap(order.copy())
    target.put_along_axis(target, wrap(np.arange(20_000)), 0)
    assert_same(target, np.argsort(order))


@pytest.mark.parametrize("share", [0, 0.01, 0.5, 1])
@pytest.mark.parametrize("shape", [(70_001,), (300, 200), (9000, 7)])
def test_masks_of_any_density(rng, share, shape):
    flags = np.where(rng.random(shape) < share, rng.integers(1, 256, shape), 0).astype(np.uint8)
    values = rng.random(shape)
    for mask in (flags.view(bool), scramble(rng, flags != 0)):
        for found, expected in zip(wrap(mask).nonzero(), np.nonzero(flags), strict=True):
            assert_same(found, expected)
        assert_same(wrap(values).take_masked(wrap(mask)), values[flags != 0])
        target = wrap(values.copy())
        target.put_masked(wrap(mask), wrap(np.array(-1.0)))
        assert_same(target, np.where(flags != 0, -1, values))


@pytest.mark.parametrize("width", [32, 100, 1100])
def test_threads_share_the_rows_of_a_scatter(rng, width):
    base = rng.integers(100, size=(400, width))
    indices = random_indices(rng, 400, (1500,))
    rows = rng.integers(100, size=(1500, width))
    written, added = base.copy(), base.copy()
    written[indices] = rows
    np.add.at(added, indices, rows)

    def apply(method, view):
        target = wrap(view(view(base).copy()))
        method(target, subscript([indices]), wrap(rows))
        return target

    for view in (np.asarray, np.flipud):
        assert_same(at_any_thread_count(lambda v=view: apply(Tensor.write_at, v)), written)
        assert_same(at_any_thread_count(lambda v=view: apply(Tensor.add_at, v)), added)


def test_many_indices_along_several_axes(rng):
    array = rng.random((30, 40, 50))
    key = [random_indices(rng, length, (70, 300)) for length in array.shape]
    assert_same(wrap(array).read_at(subscript(key)), array[tuple(key)])
    key[2] = np.full((70, 300), 50)
    with fails("INDEX", "index 50 is out of range for axis 2"):
        wrap(array).read_at(subscript(key))


def test_broadcast_indices_add_in_row_major_order(rng):
    indices = np.broadcast_to(rng.integers(3, size=5000), (8, 5000))
    values = rng.normal(size=indices.shape).astype(np.float32)
    expected = np.zeros((1, 3), np.float32)
    np.add.at(expected[0], indices.ravel(), values.ravel())
    zeros = wrap(np.zeros_like(expected))
    assert_same(zeros.scatter_add(wrap(indices), wrap(values), 1), expected)
