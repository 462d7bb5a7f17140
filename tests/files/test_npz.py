""".npz, against NumPy and Python's zipfile."""

import io
import struct
import zipfile

import numpy as np
import pytest
from gi.repository import GLib

import gtensor as gt
from support.arrays import ALL, fails, random_array, random_shape, wrap
from support.files import assert_identical, load, pipe, saved, written_by

SMALL = written_by(np.save, np.arange(3))


@pytest.fixture
def arrays(rng):
    result = {name: random_array(rng, name, random_shape(rng)) for name in ALL if name != "bf16"}
    large = np.asfortranarray(rng.integers(0, 2, (700, 1000)).astype(np.float32) * 0)
    return result | {"layer/größe.npy": large, "0-d": np.array(1.5), "none": np.zeros((0, 3))}


def archive(members, method=zipfile.ZIP_STORED):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", method) as zipped:
        zipped.comment = b"a comment"
        for name, data in members.items():
            zipped.writestr(name, data)
    return file.getvalue()


@pytest.mark.parametrize("save", [np.savez, np.savez_compressed])
def test_reads_numpys(save, arrays):
    arrays["swapped"] = np.arange(4, dtype=">c8")
    data = written_by(save, **arrays)
    assert_identical(load(data), arrays)
    assert_identical(gt.load(pipe(data)), arrays)


@pytest.mark.parametrize("compressed", [False, True])
def test_numpy_reads_ours(compressed, arrays):
    data = saved({name: wrap(array) for name, array in arrays.items()}, compressed=compressed)
    assert_identical(dict(np.load(io.BytesIO(data))), arrays)
    assert_identical(load(data), arrays)
    methods = {each.compress_type for each in zipfile.ZipFile(io.BytesIO(data)).infolist()}
    assert methods == {zipfile.ZIP_DEFLATED if compressed else zipfile.ZIP_STORED}


def test_none_and_one():
    assert dict(np.load(io.BytesIO(saved({})))) == load(written_by(np.savez)) == {}
    assert list(np.load(io.BytesIO(saved([1], format="npz")))) == ["arr_0"]


def test_a_name_may_have_control_characters():
    """libzip 1.7 refuses a whole archive that has such a name and marks it as UTF-8."""
    arrays = {"a\x1bb": np.arange(2), "größe\x01": np.arange(3)}
    data = saved({name: wrap(array) for name, array in arrays.items()})
    assert_identical(load(data), arrays)
    assert_identical(dict(np.load(io.BytesIO(data))), arrays)


def test_zip64_directory(monkeypatch, arrays):
    monkeypatch.setattr(zipfile, "ZIP64_LIMIT", 10)
    data = written_by(np.savez, **arrays)
    assert b"PK\6\6" in data[-200:]
    assert_identical(load(data), arrays)


def test_other_members_fail_alone():
    objects = written_by(np.save, np.array([None]))
    members = {
        "d/": "",
        "d/a.npy": SMALL,
        "__MACOSX/._a.npy": "",
        "notes": "x" * 99,
        "o.npy": objects,
    }
    file = gt.open_file(GLib.Bytes(archive(members)))
    assert list(file) == ["d/a", "notes", "o"]
    assert_identical(file["d/a"], np.arange(3))
    with fails("FORMAT", "'notes'", "not a .npy"):
        file["notes"]
    with fails("TYPE", "'o'", "pickled"):
        file["o"]


def test_bad_archives():
    with fails("FORMAT", "other than deflate"):
        load(archive({"a.npy": SMALL}, zipfile.ZIP_BZIP2))
    with fails("FORMAT", "PyTorch", "safetensors"):
        load(archive({"model/data.pkl": b"\x80\2"}))
    with fails("NAME", "two tensors"):
        load(archive({"a.npy": SMALL, "a": SMALL}))
    with fails("FORMAT", "'a'", "wrong size"):
        load(archive({"a.npy": SMALL[:-1], "b.npy": SMALL}))
    with fails("FORMAT", "'a'", "checksum"):
        load(archive({"a.npy": SMALL}).replace(struct.pack("<q", 2), struct.pack("<q", 3), 1))
    with fails("FORMAT", "doesn't match"):
        load(archive({"a.npy": SMALL}).replace(b"a.npy", b"b.npy", 1))


def test_members_that_share_bytes():
    data = archive({"a.npy": SMALL})
    start, end = data.index(b"PK\1\2"), data.index(b"PK\5\6")
    record = data[start:end]
    tail = struct.pack("<4s4H2IH", b"PK\5\6", 0, 0, 2, 2, 2 * len(record), start, 0)
    with fails("FORMAT", "overlap"):
        load(data[:end] + record + tail)


def test_mapping_a_member():
    assert_identical(gt.open_file(GLib.Bytes(archive({"a.npy": SMALL}))).map("a"), np.arange(3))
    with fails("NOT_SUPPORTED", "compressed"):
        gt.open_file(GLib.Bytes(archive({"a.npy": SMALL}, zipfile.ZIP_DEFLATED))).map("a")
