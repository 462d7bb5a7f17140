"""Indexing and assignment with brackets, against NumPy's."""

import numpy as np
import pytest

import gtensor as gt
from support.arrays import assert_same, wrap

MASK = np.arange(12).reshape(3, 4) % 5 < 2
KEYS = [
    (),
    -1,
    np.int8(1),
    (1, 2, 3),
    ...,
    None,
    True,
    np.True_,
    (..., False),
    np.s_[::-1, 1:, :-2:2],
    np.s_[None, 0, ..., None, ::-3],
    np.s_[-(10**30) : 10**30 : 10**30],
    np.s_[10**30 : -(10**30) : -1],
    np.s_[:: -(10**30)],
    [],
    [2, 0],
    range(2),
    [True, False, True],
    ([[0], [2]], slice(None), [1, -1]),
    (0, slice(None), np.array([4, 0])),
    np.array(1),
    MASK,
    (MASK, 0),
    MASK[:0],
    MASK[:, :0],
]


def with_tensors(key):
    if isinstance(key, tuple):
        return tuple(map(with_tensors, key))
    return wrap(key) if isinstance(key, np.ndarray) else key


@pytest.fixture
def array():
    return np.arange(60).reshape(3, 4, 5)


@pytest.mark.parametrize("key", KEYS, ids=range(len(KEYS)))
def test_reading_and_writing(rng, array, key):
    assert_same(wrap(array)[key], array[key])
    assert_same(wrap(array)[with_tensors(key)], array[key])
    for value in (-1, rng.integers(99, size=array[key].shape)):
        expected = array.copy()
        expected[key] = value
        expected[key] *= 2
        x = wrap(array)
        x[key] = value
        x[key] *= 2
        np.testing.assert_array_equal(array, expected)


def test_random_slices(rng):
    array = np.arange(7)
    bounds = [None, *range(-9, 10)]
    for _ in range(500):
        key = slice(*rng.choice(bounds, 2), rng.choice([None, 1, 2, 8, -1, -2, -8]))
        assert_same(wrap(array)[key], array[key])


def test_slices_are_views(array):
    wrap(array)[1][::2][..., 0][:] = [-1, -2]
    assert array[1, :, 0].tolist() == [-1, 25, -2, 35]


@pytest.mark.parametrize(
    "key", [3, -4, 2**70, (0, 0, 0, 0), (..., ...), 1.0, "a", [0.5], [3], [True], {}]
)
def test_bad_keys(array, key):
    with pytest.raises(IndexError):
        wrap(array)[key]
    with pytest.raises(IndexError):
        wrap(array)[key] = 0
    assert array.ravel().tolist() == list(range(60))


@pytest.mark.parametrize(
    ("value", "error"),
    [
        (256, OverflowError),
        ([1, 256], OverflowError),
        (1j, TypeError),
        ("1", TypeError),
        ([1, 2, 3], ValueError),
    ],
)
def test_bad_values(value, error):
    x = gt.zeros(2, dtype=gt.uint8)
    with pytest.raises(error):
        x[:] = value
    assert x.tolist() == [0, 0]
