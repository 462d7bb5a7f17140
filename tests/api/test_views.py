"""Views give NumPy's elements, at NumPy's addresses."""

import numpy as np
import pytest

from support.arrays import (
    DTYPES,
    assert_same,
    data_type,
    fails,
    random_array,
    random_axes,
    random_shape,
    wrap,
)

MAX, MIN = 2**63 - 1, -(2**63)


def assert_view(view, expected):
    assert_same(view, expected)
    if expected.size:
        assert view.get_address() == expected.ctypes.data


@pytest.fixture
def arrays(rng):
    return [
        random_array(rng, str(rng.choice(["ui8", "i16", "f64"])), random_shape(rng, 1))
        for _ in range(150)
    ]


def test_slices(rng, arrays):
    for array in arrays * 4:
        axis = int(rng.integers(-array.ndim, array.ndim))
        start, stop = (int(rng.choice([*range(-9, 10), MIN, MAX])) for _ in range(2))
        step = int(rng.choice([1, 1, 2, 3, -1, -1, -2, MAX, MIN + 1]))
        before = (slice(None),) * (axis % array.ndim)
        assert_view(
            wrap(array).slice_axis(axis, start, stop, step),
            array[(*before, slice(start, stop, step))],
        )
        assert_view(wrap(array).slice(start, stop), array[start:stop])
        if length := array.shape[axis]:
            index = int(rng.integers(-length, length))
            assert_view(wrap(array).index_axis(axis, index), array[(*before, index, ...)])


def test_rearranged_axes(rng, arrays):
    for array in arrays:
        view, order, axes = (
            wrap(array),
            rng.permutation(array.ndim).tolist(),
            random_axes(rng, array.ndim),
        )
        assert_view(view.permute_dims(order), array.transpose(order))
        assert_view(view.transpose(), array.T)
        assert_view(view.flip(), np.flip(array))
        assert_view(view.flip_axes(axes), np.flip(array, axes))
        assert_view(view.squeeze(), array.squeeze())
        place = int(rng.integers(-array.ndim - 1, array.ndim + 1))
        assert_view(view.expand_dims(place), np.expand_dims(array, place))
        assert_view(view.expand_dims(place).squeeze_axes([place]), array)
        shape = (2, *(3 if n == 1 else n for n in array.shape))
        assert_view(view.broadcast_to(shape), np.broadcast_to(array, shape))
        if array.ndim > 1:
            offset = int(rng.integers(-4, 5))
            assert_view(view.diagonal(offset, *order[:2]), array.diagonal(offset, *order[:2]))


def test_reshape_copies_only_when_it_must(rng, arrays):
    for array in arrays * 4:
        shape = [1] * int(rng.integers(1, 5))
        left = array.size
        for factor in [0] if left == 0 else [2, 2, 3, 2, 5, 2, 3, 7]:
            if factor == 0 or left % factor == 0:
                shape[rng.integers(len(shape))] *= factor
                left = left // factor if factor else 1
        shape[rng.integers(len(shape))] *= left
        expected = array.reshape(shape)
        if array.size:
            shape[rng.integers(len(shape))] = -1
        assert_same(wrap(array).reshape(shape), expected)
        assert_same(wrap(array).flatten(), array.ravel())
        if np.may_share_memory(expected, array):
            assert_view(wrap(array).reshape(shape), expected)
            assert_view(wrap(array).reshape_view(shape), expected)
        elif array.size:
            with fails("SHAPE", "without a copy"):
                wrap(array).reshape_view(shape)


def test_reshape_follows_logical_order():
    cube = wrap(np.arange(8).reshape(2, 2, 2))
    assert cube.transpose().reshape([-1]).to_int64s() == [0, 4, 2, 6, 1, 5, 3, 7]


def test_bitcast():
    array = np.arange(24, dtype=np.float32).reshape(3, 8)[::-1, :4]
    for name in ("i32", "ui8", "c64", "c128"):
        assert_view(wrap(array).bitcast(data_type(name)), array.view(DTYPES[name]))
    assert_view(wrap(array.T).bitcast(data_type("i32")), array.T.view(np.int32))
    for bad in (array.T, array[:, :3], array[0, 0]):
        with fails("SHAPE", "bitcast", "f64"):
            wrap(bad).bitcast(data_type("f64"))


def test_iterators(rng, arrays):
    for array in [array for array in arrays if array.size < 300]:
        axes = random_axes(rng, array.ndim)
        cases = [
            (wrap(array).iterate(), [0]),
            (wrap(array).iterate_axis(-1), [-1]),
            (wrap(array).iterate_axes(axes), axes),
            (wrap(array).iterate_elements(), range(array.ndim)),
        ]
        for place, (iterator, stepped) in enumerate(cases):
            moved = np.moveaxis(array, stepped, range(len(stepped)))
            for indices in np.ndindex(moved.shape[: len(stepped)]):
                gives_values = place < 2 and array.ndim == 1
                check = assert_same if gives_values else assert_view
                check(iterator.next_value(), moved[(*indices, ...)])
                assert tuple(iterator.get_indices()) == indices
            assert iterator.next_value() is iterator.next_value() is None


@pytest.mark.parametrize(
    ("method", "arguments", "code", "fragments"),
    [
        ("index_axis", (2, 0), "AXIS", ["axis 2", "2 dimensions"]),
        ("index_axis", (1, -4), "INDEX", ["-4", "axis 1", "length 3"]),
        ("slice_axis", (0, 0, 1, 0), "INVALID_ARGUMENT", ["step"]),
        ("slice_axis", (-3, 0, 1, 1), "AXIS", ["-3"]),
        ("permute_dims", ([0],), "AXIS", ["1 axes"]),
        ("permute_dims", ([0, -2],), "AXIS", ["twice"]),
        ("squeeze_axes", ([1],), "SHAPE", ["axis 1", "3"]),
        ("expand_dims", (3,), "AXIS", ["3"]),
        ("broadcast_to", ([3],), "SHAPE", ["[2, 3]", "[3]"]),
        ("broadcast_to", ([1, 3],), "SHAPE", ["[2, 3]", "[1, 3]"]),
        ("broadcast_to", ([2**62, 2, 3],), "OVERFLOW", []),
        ("diagonal", (0, 1, -1), "AXIS", ["twice"]),
        ("reshape", ([4, -1],), "SHAPE", ["6 elements", "[4, -1]"]),
        ("reshape", ([-1, -1],), "SHAPE", ["[-1, -1]"]),
        ("reshape", ([0, -1],), "SHAPE", ["[0, -1]"]),
        ("reshape", ([2**40, 2**40, 0],), "OVERFLOW", []),
        ("sum_axes", ([5], False), "AXIS", ["sum", "5"]),
        ("iterate_axis", (2,), "AXIS", ["2"]),
    ],
)
def test_bad_arguments(method, arguments, code, fragments):
    with fails(code, *fragments):
        getattr(wrap(np.zeros((2, 3))), method)(*arguments)
