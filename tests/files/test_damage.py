"""Truncated, corrupted and boastful files give errors, in every format."""

import gzip
import json
import struct
import subprocess
import sys
import zlib

import numpy as np
import pytest
import safetensors.numpy
from gi.repository import GLib

import gtensor as gt
from support.arrays import unwrap
from support.files import load, npy, pipe, safetensors_file, saved, written_by

ARRAYS = {"a": np.arange(6, dtype=np.int32).reshape(2, 3), "b": np.array([0.5, -1])}
NAMES = {"gtensor.dimension_names.a": '["y","x"]'}
FILES = {
    "npy": written_by(np.save, ARRAYS["a"]),
    "npy gzipped": gzip.compress(written_by(np.save, ARRAYS["a"]), mtime=0),
    "npz": written_by(np.savez, **ARRAYS),
    "npz deflated": written_by(np.savez_compressed, **ARRAYS),
    "npz zip64": saved(ARRAYS, compressed=True),
    "safetensors": safetensors.numpy.save(ARRAYS, NAMES),
    "idx": saved(ARRAYS["a"], format="idx"),
}


@pytest.mark.parametrize("kind", FILES)
def test_truncation_at_every_length(kind):
    for size in range(len(FILES[kind])):
        part = FILES[kind][:size]
        for source, options in [(GLib.Bytes, {}), (pipe, {"format": kind.split()[0]})]:
            with pytest.raises(gt.FormatError if options or size > 9 else gt.Error):
                gt.load(source(part), **options)


@pytest.mark.parametrize("kind", FILES)
def test_corruption(kind, rng):
    n_refused = 0
    for _ in range(600):
        data = bytearray(FILES[kind])
        for at in rng.integers(len(data), size=rng.integers(1, 4)):
            patch = [b"\xff" * 8, b"\0", b"9", rng.bytes(1), bytes([data[at] ^ 1])][rng.integers(5)]
            data[at : at + len(patch)] = patch
        try:
            result = load(bytes(data))
        except gt.Error:
            n_refused += 1
            continue
        for name, tensor in result.items() if isinstance(result, dict) else [("a", result)]:
            values = unwrap(tensor)
            # These have checksums, so whatever they give is right.
            if "npz" in kind or "gzipped" in kind:
                np.testing.assert_array_equal(values, ARRAYS[name])
    assert n_refused > 100


SIZE = 3 * 2**30
BOAST = npy(f"{{'descr': '|u1', 'fortran_order': False, 'shape': ({SIZE},)}}")


def boastful_archive():
    data = zlib.compress(BOAST + b"x", wbits=-15)
    fields = struct.pack("<3H4I2H", 20, 0, 8, 0, 0, len(data), len(BOAST) + SIZE, 1, 0)
    member = b"PK\3\4" + fields + b"a" + data
    record = b"PK\1\2\0\0" + fields + bytes(14) + b"a"
    return (
        member
        + record
        + struct.pack("<4s4H2IH", b"PK\5\6", 0, 0, 1, 1, len(record), len(member), 0)
    )


WITH_LITTLE_MEMORY = """
import json, resource, sys
import gtensor as gt
from support.files import load, pipe
gt.set_n_threads(1)
in_use = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (in_use + 50_000_000,) * 2)
for data in map(bytes.fromhex, json.load(sys.stdin)):
    for attempt in [lambda: load(data), lambda: gt.load(pipe(data))]:
        try:
            attempt()
        except gt.FormatError as error:
            print("truncated" in str(error))
"""


def test_nothing_is_allocated_on_a_headers_word(source_dir):
    files = [
        BOAST,
        boastful_archive(),
        struct.pack(">HBBI", 0, 8, 1, SIZE),
        struct.pack("<Q", 99_999_999) + b'{"a"',
        safetensors_file({"a": {"dtype": "U8", "shape": [SIZE], "data_offsets": [0, SIZE]}}),
    ]
    files += [gzip.compress(data) for data in files]
    output = subprocess.check_output(
        [sys.executable, "-c", WITH_LITTLE_MEMORY],
        input=json.dumps([data.hex() for data in files]),
        text=True,
        cwd=source_dir / "tests",
    )
    assert output.split() == ["True"] * 2 * len(files)
