"""Ways to hand a file's bytes to the library, and to judge what comes back."""

import io
import json
import struct

import numpy as np
from gi.repository import Gio, GLib

import gtensor as gt
from support.arrays import unwrap


def pipe(data):
    """A stream that can't seek."""
    stream = Gio.MemoryInputStream.new_from_bytes(GLib.Bytes(data))
    return Gio.ConverterInputStream.new(stream, Gio.CharsetConverter.new("LATIN1", "LATIN1"))


def load(data, **options):
    return gt.load(GLib.Bytes(data), **options)


def saved(tensors, **options):
    file = io.BytesIO()
    gt.save(file, tensors, **options)
    return file.getvalue()


def written_by(save, *arguments, **keywords):
    file = io.BytesIO()
    save(file, *arguments, **keywords)
    return file.getvalue()


def npy(header, data=b"", version=1):
    size = struct.pack("<H" if version == 1 else "<I", len(header))
    return b"\x93NUMPY" + bytes([version, 0]) + size + header.encode("latin1") + data


def safetensors_file(header, data=b""):
    text = header if isinstance(header, bytes) else json.dumps(header).encode()
    return struct.pack("<Q", len(text)) + text + data


def assert_identical(result, expected):
    """Bit for bit, for a tensor or a dict of them, whose order counts."""
    if isinstance(expected, dict):
        assert list(result) == list(expected)
        for name, array in expected.items():
            assert_identical(result[name], array)
        return
    actual = result if isinstance(result, np.ndarray) else unwrap(result)
    expected = expected.astype(expected.dtype.newbyteorder("="), copy=False)
    assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape)
    assert actual.tobytes() == expected.tobytes()
