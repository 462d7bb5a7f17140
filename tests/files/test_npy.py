""".npy and IDX, against NumPy."""

import gzip
import io
import struct

import numpy as np
import pytest
from numpy.lib.format import write_array

import gtensor as gt
from support.arrays import ALL, fails, random_array, random_shape, random_values, wrap
from support.files import assert_identical, load, npy, pipe, saved, written_by

NUMPY_TYPES = [name for name in ALL if name != "bf16"]
IDX_CODES = {"ui8": 8, "i8": 9, "i16": 11, "i32": 12, "f32": 13, "f64": 14}


@pytest.mark.parametrize("name", NUMPY_TYPES)
def test_reads_numpys(name, rng):
    for version in [(1, 0), (2, 0), (3, 0)]:
        for shape in [(), (0,), (3, 0, 2), random_shape(rng), random_shape(rng, 2)]:
            for order in ["<C", "<F", ">C", ">F"]:
                array = random_values(rng, name, shape)
                array = array.astype(array.dtype.newbyteorder(order[0]), order[1])
                result = load(written_by(write_array, array, version))
                assert result.is_mutable()
                assert_identical(result, array)


@pytest.mark.parametrize("name", NUMPY_TYPES)
def test_writes_the_very_bytes_that_numpy_does(name, rng):
    for _ in range(20):
        array = random_array(rng, name, random_shape(rng, max_rank=7))
        assert saved(wrap(array)) == written_by(np.save, array)


@pytest.mark.parametrize(
    "view", ["x[::-1, :, ::2]", "x.transpose(1, 0, 2)", "x[:, ::-1].reshape(2, -1)[:, ::-1]"]
)
def test_views_larger_than_a_block(view, tmp_path):
    array = eval(view, {"x": np.arange(2 * 1100 * 1001, dtype=np.float64).reshape(2, 1100, 1001)})
    gt.save(tmp_path / "a.npy", wrap(array))
    assert_identical(np.load(tmp_path / "a.npy"), array)
    assert_identical(gt.load(tmp_path / "a.npy"), array)


@pytest.mark.parametrize(
    "header",
    [
        "{'descr': '<i2', 'fortran_order': False, 'shape': (2L,), }   \n",
        "{u'descr': u'<i2', u'fortran_order': False, u'shape': (2L, )}\n",
        '{"shape":(2,),"fortran_order":True,"descr":"<i2"}',
    ],
)
def test_other_writers_headers(header):
    assert load(npy(header, b"\1\0\2\0")).to_int64s() == [1, 2]


def header_of(shape="(1,)", descr="'|u1'"):
    return f"{{'descr': {descr}, 'fortran_order': False, 'shape': {shape}}}"


BAD = {
    "version": (npy(header_of(), b"x", 4), "FORMAT", "version 4.0"),
    "negative": (npy(header_of("(-1,)")), "FORMAT", "negative"),
    "code": (npy(header_of("(len('a'),)"), b"x"), "FORMAT", "damaged"),
    "missing key": (npy("{'descr': '|u1', 'shape': ()}", b"x"), "FORMAT", "'fortran_order'"),
    "repeated key": (npy(header_of("(), 'shape': ()"), b"x"), "FORMAT", "twice"),
    "unknown key": (npy(header_of("(), '\x1b[2J': 1"), b"x"), "FORMAT", "'\\u001b[2J'"),
    "after the header": (npy(header_of() + "x", b"x"), "FORMAT", "its end"),
    "after the data": (npy(header_of(), b"xy"), "FORMAT", "goes on past"),
    "long length": (npy(header_of(f"({2**64},)")), "OVERFLOW", "64 bits"),
    "large product": (npy(header_of(f"({2**40}, {2**40})")), "OVERFLOW", "64 bits"),
    "rank": (npy(header_of(str((1,) * 65)), b"x"), "LIMIT", "64"),
    "nesting": (npy(header_of(descr="[" * 9999)), "LIMIT", "32"),
    "header size": (b"\x93NUMPY\2\0\xff\xff\xff\xff", "LIMIT", "1048576"),
    "objects": (written_by(np.save, np.array([{}])), "TYPE", "pickled"),
    "structured": (written_by(np.save, np.zeros(2, [("a]'", "f4", 2)])), "TYPE", "structured"),
    "text": (written_by(np.save, np.array(["abc"])), "TYPE", "'<U3'"),
    "dates": (written_by(np.save, np.zeros(1, "M8[s]")), "TYPE", "M8[s]"),
    "pickle": (np.zeros(2).dumps(), "FORMAT", "pickle"),
    "empty": (b"", "FORMAT", "empty"),
}


@pytest.mark.parametrize("case", BAD)
def test_bad_files(case, tmp_path):
    data, code, cause = BAD[case]
    (tmp_path / "bad.npy").write_bytes(data)
    with fails(code, str(tmp_path / "bad.npy"), cause):
        gt.load(tmp_path / "bad.npy")


def test_bf16_is_refused(tmp_path):
    for name in ["a.npy", "a.npz"]:
        with fails("TYPE", name, "bf16", ".safetensors"):
            gt.save(tmp_path / name, gt.zeros(2, dtype=gt.bfloat16))
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("opener", [pipe, io.BytesIO])
def test_one_after_another(opener):
    arrays = [np.arange(3), np.zeros(0), np.eye(2)]
    data = b"".join(written_by(np.save, array) for array in arrays)
    file = opener(data)
    for array in arrays:
        assert_identical(gt.load(file), array)
    assert_identical(load(data), {f"arr_{i}": array for i, array in enumerate(arrays)})
    with fails("FORMAT", "truncated"):
        load(data[:-1])


def idx(array, code):
    head = struct.pack(f">HBB{array.ndim}I", 0, code, array.ndim, *array.shape)
    return head + array.astype(array.dtype.newbyteorder(">")).tobytes()


@pytest.mark.parametrize("name", IDX_CODES)
def test_idx(name, rng):
    for shape in [(), (0, 2), (3, 300_001), *(random_shape(rng) for _ in range(5))]:
        array = random_array(rng, name, shape)
        data = idx(array, IDX_CODES[name])
        assert saved(wrap(array), format="idx") == data
        assert_identical(load(data), array)
        assert_identical(gt.load(pipe(gzip.compress(data, 0))), array)


def test_what_idx_lacks():
    with fails("TYPE", "i64"):
        saved([1, 2], format="idx")
    with fails("LIMIT", str(2**32)):
        saved(gt.zeros((2**32, 0)), format="idx")


def test_gzip(tmp_path):
    array = np.arange(1000, dtype=np.int32)
    gt.save(tmp_path / "A.NPY.GZ", array)
    data = gzip.decompress((tmp_path / "A.NPY.GZ").read_bytes())
    assert data == written_by(np.save, array) == gzip.decompress(saved(array, compressed=True))
    assert_identical(load(gzip.compress(data[:99]) + gzip.compress(data[99:]) + bytes(9)), array)
    packed = gzip.compress(data)
    with fails("FORMAT", "damaged"):
        load(packed[:-8] + bytes(4) + packed[-4:])
    with fails("FORMAT", "follows"):
        load(packed + b"more")
