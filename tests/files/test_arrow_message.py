"""Arrow's tensor IPC message, against pyarrow in both directions."""

import struct

import numpy as np
import pyarrow as pa
import pytest
from gi.repository import Gio, GLib, GTensor

import gtensor

TYPES = ["float16", "float32", "float64"]
TYPES += [f"{kind}{bits}" for kind in ("int", "uint") for bits in (8, 16, 32, 64)]
VIEWS = {
    "row-major": lambda a: a,
    "column-major": lambda a: a.T,
    "permuted": lambda a: a.transpose(1, 0, 2),
    "gaps": lambda a: a[:, ::2],
    "vector": lambda a: a[0, 0],
    "empty": lambda a: a[:, :0],
    "0-d": lambda a: a[1, 1, 1, ...],
}


def their_message(values, names=None):
    sink = pa.BufferOutputStream()
    pa.ipc.write_tensor(pa.Tensor.from_numpy(values, names), sink)
    return sink.getvalue().to_pybytes()


def our_message(tensor):
    options = GTensor.FileOptions()
    options.set_format(GTensor.Format.ARROW)
    return tensor.save_bytes(options, None).get_data()


def load(data):
    return GTensor.Tensor.load_bytes(GLib.Bytes(data), None, None)


def assert_same(found, expected):
    np.testing.assert_array_equal(np.asarray(found), expected, strict=True)


def with_numbers(data, old, new):
    old, new = (struct.pack(f"<{len(old)}q", *numbers) for numbers in (old, new))
    assert data.count(old) == 1
    return data.replace(old, new)


@pytest.mark.parametrize("dtype", TYPES)
@pytest.mark.parametrize("view", VIEWS)
def test_both_ways(rng, dtype, view):
    values = VIEWS[view](rng.integers(-100, 100, (2, 3, 5)).astype(dtype))
    names = ["rows", "", "naïve"][: values.ndim]
    data = their_message(values, names)
    x = load(data)
    assert_same(x, values)
    # pyarrow writes no names for a tensor that it has to pack.
    assert list(x.names) == pa.ipc.read_tensor(pa.BufferReader(data)).dim_names
    assert list(x.names) == names or view in ("permuted", "gaps", "empty")

    data = our_message(gtensor.asarray(values, names=names))
    theirs = pa.ipc.read_tensor(pa.BufferReader(data))
    assert_same(theirs.to_numpy(), values)
    assert theirs.dim_names == names and theirs.is_contiguous
    assert (len(data) - values.nbytes) % 64 == 0
    if view in ("row-major", "column-major"):
        assert x.strides == theirs.strides == values.strides


def test_files_and_mapping(tmp_path):
    values, path = np.arange(12.0).reshape(3, 4).T, str(tmp_path / "x.arrow")
    gtensor.asarray(values).save(path, None, None)
    with pa.memory_map(path) as file:
        assert_same(pa.ipc.read_tensor(file).to_numpy(), values)
    assert_same(GTensor.Reader.open(path, None, None).map(None), values)


def test_messages_follow_each_other_on_a_stream():
    arrays = [np.arange(3, dtype="i1"), np.eye(2)]
    stream = Gio.MemoryInputStream.new_from_bytes(GLib.Bytes(b"".join(map(their_message, arrays))))
    for values in arrays:
        assert_same(GTensor.Tensor.load_stream(stream, None, None), values)


def test_the_form_from_before_version_0_15():
    values = np.arange(6).reshape(2, 3)
    data = bytearray(our_message(gtensor.asarray(values)))
    size, root = struct.unpack_from("<II", data, 4)
    data[8 + root + 4] = 3
    old = struct.pack("<I", size + 4) + data[8 : 8 + size] + bytes(4) + data[8 + size :]
    assert_same(pa.ipc.read_tensor(pa.BufferReader(old)).to_numpy(), values)
    assert_same(load(old), values)


def test_strides_with_gaps():
    values = np.arange(1000, 1035)
    data = with_numbers(their_message(values.reshape(7, 5)), [40, 8], [8, 56])
    assert_same(load(data), values.reshape(5, 7).T)
    data = with_numbers(with_numbers(data, [7], [3]), [8, 56], [16, 56])
    assert_same(load(data), pa.ipc.read_tensor(pa.BufferReader(data)).to_numpy())


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ([([40, 8], [48, 8])], "doesn't fit in 280 bytes"),
        ([([40, 8], [2**62, 8])], "doesn't fit in 280 bytes"),
        ([([40, 8], [-40, 8])], "negative stride"),
        ([([7], [2**40])], "doesn't fit in 280 bytes"),
        ([([7], [2**40]), ([40, 8], [0, 8])], "doesn't fit in 280 bytes"),
        ([([7], [-7])], "negative dimension"),
        ([([7], [2**62])], "overflows"),
        ([([0, 280], [8, 280])], "don't lie in a body of 280"),
    ],
)
def test_inconsistent_headers(changes, message):
    data = their_message(np.arange(1000, 1035).reshape(7, 5))
    for old, new in changes:
        data = with_numbers(data, old, new)
    with pytest.raises(gtensor.Error, match=message):
        load(data)


@pytest.mark.parametrize("new", [pa.ipc.new_file, pa.ipc.new_stream])
def test_a_table_is_called_one(new):
    table, sink = pa.table({"a": [1]}), pa.BufferOutputStream()
    with new(sink, table.schema) as writer:
        writer.write(table)
    with pytest.raises(gtensor.Error, match="an Arrow table, not a tensor"):
        load(sink.getvalue().to_pybytes())


@pytest.mark.parametrize(
    ("dtype", "other"), [("bool", ".npy"), ("c64", ".npy"), ("bf16", "safetensors")]
)
def test_types_that_it_cannot_hold(dtype, other):
    with pytest.raises(TypeError, match=f"can't hold {dtype}; {other} can"):
        our_message(gtensor.zeros(2, dtype=dtype))


def test_limits():
    with pytest.raises(gtensor.Error, match="limit of 1048576"):
        load(b"\xff" * 8)
    with pytest.raises(gtensor.Error, match="limit of 1048576"):
        our_message(gtensor.zeros(1, names=["n" * 2**20]))


def test_every_truncation_and_damaged_byte():
    values = np.arange(6, dtype="f4").reshape(2, 3)
    data = their_message(values, ["a", "b"])
    for size in range(8, len(data)):
        with pytest.raises(gtensor.Error):
            load(data[:size])
    n_refused = 0
    for place in range(4, len(data) - values.nbytes):
        for byte in (0, 1, 4, 0x7F, 0x80, 0xFF):
            try:
                x = load(data[:place] + bytes([byte]) + data[place + 1 :])
            except gtensor.Error:
                n_refused += 1
            else:
                assert np.asarray(x).nbytes <= values.nbytes
    assert n_refused > len(data)
