"""Tensors with more elements than 32 bits count. They are zeros that take no memory, with marks.

GTENSOR_TEST_THOROUGH=1 goes past 2^32 and adds the costly operations, which need 9 GB.
"""

import os
import zipfile

import numpy as np
import pytest
from safetensors import safe_open

import gtensor as gt
from support.files import safetensors_file

IS_THOROUGH = os.environ.get("GTENSOR_TEST_THOROUGH") == "1"
EDGE = 2**32 if IS_THOROUGH else 2**31
WIDTH = 4096
SIZE = EDGE + 3 * WIDTH
PLACES = sorted({5, 2**31 - 1, EDGE - 1, EDGE, EDGE + WIDTH + 7, SIZE - 1})
MARKS = [*range(1, len(PLACES) - 1), 200, 9]

thorough = pytest.mark.skipif(not IS_THOROUGH, reason="only with GTENSOR_TEST_THOROUGH=1")


@pytest.fixture(scope="module")
def array():
    values = np.zeros(SIZE, np.uint8)
    values[PLACES] = MARKS
    return values


@pytest.fixture
def x(array):
    return gt.asarray(array)


@pytest.fixture
def path(tmp_path):
    """pytest would keep the file."""
    yield tmp_path / "huge"
    (tmp_path / "huge").unlink(missing_ok=True)


def assert_marked(result, marks=MARKS, places=PLACES, size=SIZE):
    values = np.asarray(result)
    assert values.shape == (size,)
    assert values[places].tolist() == marks
    assert np.count_nonzero(values) == np.count_nonzero(marks)


def write_sparse(path, header):
    with path.open("wb") as file:
        file.write(header)
        for place, mark in zip(PLACES, MARKS, strict=True):
            file.seek(len(header) + place)
            file.write(bytes([mark]))


def test_casts(x):
    assert_marked(x.astype(gt.int8), np.uint8(MARKS).view(np.int8).tolist())
    backwards = [SIZE - 1 - place for place in PLACES]
    assert_marked(x[::-1].astype(gt.bool), [True] * len(PLACES), backwards)


def test_reductions(x):
    assert x.size == SIZE
    assert (int(gt.sum(x)), int(gt.count_nonzero(x))) == (sum(MARKS), len(MARKS))
    assert (int(gt.max(x)), int(gt.argmax(x))) == (200, PLACES[-2])
    assert float(gt.mean(x)) == sum(MARKS) / SIZE
    for axis, groups in enumerate([np.remainder(PLACES, WIDTH), np.floor_divide(PLACES, WIDTH)]):
        sums = gt.sum(gt.reshape(x, (-1, WIDTH)), axis=axis)
        np.testing.assert_array_equal(np.asarray(sums), np.bincount(groups, MARKS))


@pytest.mark.parametrize("dtype", [gt.bool, gt.uint8, gt.float32])
def test_counts_in_a_broadcast(dtype):
    ones = gt.broadcast_to(gt.ones(1, dtype=dtype), (SIZE,))
    assert int(gt.sum(ones)) == SIZE


def test_reading(x):
    assert [int(x[place]) for place in PLACES] == MARKS
    assert x[EDGE - 1 : EDGE + 1].tolist() == MARKS[-4:-2]
    assert x[::EDGE].tolist() == [0, MARKS[-3]]
    places = gt.asarray(PLACES)
    assert x[places].tolist() == gt.take(x, places - SIZE).tolist() == MARKS
    assert gt.reshape(x, (-1, WIDTH)).T[places % WIDTH, places // WIDTH].tolist() == MARKS
    assert str(x).endswith("9]")
    with pytest.raises(IndexError, match=str(SIZE)):
        x[gt.asarray([SIZE])]


def test_writing():
    array = np.zeros(SIZE, np.uint8)
    x = gt.asarray(array)
    x[gt.asarray(PLACES[:-1])] = gt.asarray(MARKS[:-1], dtype=gt.uint8)
    x[SIZE - 1 :] = MARKS[-1]
    assert_marked(array)


def test_masks(x):
    mask = x > 0
    assert gt.nonzero(mask)[0].tolist() == PLACES
    assert x[mask].tolist() == MARKS


def test_npy(x, path):
    gt.save(path, x, format="npy")
    assert_marked(np.load(path, mmap_mode="r"))
    assert_marked(gt.load(path))


def test_safetensors(path):
    entries = {
        "x": {"dtype": "U8", "shape": [SIZE - 1], "data_offsets": [0, SIZE - 1]},
        "last": {"dtype": "U8", "shape": [], "data_offsets": [SIZE - 1, SIZE]},
    }
    write_sparse(path, safetensors_file(entries))
    loaded = gt.load(path)
    assert_marked(loaded["x"], MARKS[:-1], PLACES[:-1], SIZE - 1)
    assert int(loaded["last"]) == MARKS[-1]


@thorough
def test_saving_safetensors(x, path):
    gt.save(path, {"x": x, "last": x[-2:]}, format="safetensors")
    with safe_open(path, "numpy") as file:
        assert_marked(file.get_tensor("x"))
        assert file.get_tensor("last").tolist() == [0, MARKS[-1]]


@thorough
@pytest.mark.parametrize("compress", [False, True])
def test_npz(x, path, compress):
    gt.save(path, {"x": x, "last": x[-2:]}, format="npz", compressed=compress)
    with zipfile.ZipFile(path) as archive:
        assert archive.getinfo("x.npy").file_size > 2**32
    with np.load(path) as file:
        assert_marked(file["x"])
        assert file["last"].tolist() == [0, MARKS[-1]]
    assert_marked(gt.load(path)["x"])


@thorough
def test_npz_from_numpy(array, path):
    with path.open("wb") as file:
        np.savez(file, x=array, last=array[-2:])
    loaded = gt.load(path)
    assert_marked(loaded["x"])
    assert loaded["last"].tolist() == [0, MARKS[-1]]


@thorough
def test_a_running_sum():
    """Sums of integers have eight bytes each."""
    values = np.zeros(SIZE, np.float16)
    values[PLACES] = MARKS
    sums = np.asarray(gt.cumulative_sum(gt.asarray(values)))
    assert sums[PLACES].tolist() == np.cumsum(MARKS).tolist()
    assert np.count_nonzero(sums.view(np.uint16)) == SIZE - PLACES[0]


@thorough
def test_order(x):
    ordered = gt.sort(x)
    assert_marked(ordered, sorted(MARKS), range(SIZE - len(MARKS), SIZE))
    assert int(gt.searchsorted(ordered, gt.asarray(200, dtype=gt.uint8))) == SIZE - 1


@thorough
def test_arranging(x):
    assert_marked(gt.concat([x[:3], x]), MARKS, np.add(PLACES, 3), SIZE + 3)
    assert_marked(gt.roll(x, 2), MARKS, np.add(PLACES, 2) % SIZE)
    rows, columns = np.divmod(PLACES, WIDTH)
    transposed = gt.reshape(gt.reshape(x, (-1, WIDTH)).T, (-1,))
    assert_marked(transposed, MARKS, columns * (SIZE // WIDTH) + rows)


@thorough
def test_expressions(x):
    assert_marked(gt.evaluate("x * 2 - x", x=x))
    assert int(gt.evaluate("sum(x + 1)", x=x)) == SIZE + sum(MARKS)
    assert int(gt.evaluate("argmin(255 - x)", x=x)) == PLACES[-2]


@pytest.mark.parametrize("dtype", [np.float32, np.complex64])
def test_a_workspace_whose_length_a_float_rounds_down(dtype):
    """LAPACK needs 18,018,001 elements in the one case, and 18,015,001 in the other."""
    values, vectors = gt.linalg.eigh(gt.asarray(np.eye(3000, dtype=dtype)))
    assert np.array_equal(values, np.ones(3000))
    assert np.array_equal(abs(vectors), np.eye(3000))
