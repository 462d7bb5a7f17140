"""Runs the built `gtensor` program, and makes files for it."""

import contextlib
import json
import os
import pty
import struct
import subprocess
import zlib
from pathlib import Path

import numpy as np

PROGRAM = Path(os.environ["GTENSOR_BUILD_DIR"]) / "tensor-glib/cli/gtensor"
CODES = {"float32": "F32", "float64": "F64", "int64": "I64", "bfloat16": "BF16"}


def run(*arguments, status=0, **options):
    """Gives standard output as bytes, and standard error as text."""
    options = {"stdout": subprocess.PIPE, "input": b"", **options}
    done = subprocess.run([PROGRAM, *arguments], stderr=subprocess.PIPE, timeout=60, **options)
    assert done.returncode == status, done.stderr
    return done.stdout, done.stderr.decode()


def output(*arguments, **options):
    printed, complaints = run(*arguments, **options)
    assert complaints == ""
    return printed.decode()


def failure(*arguments, status=1, **options):
    printed, complaints = run(*arguments, status=status, **options)
    assert not printed and complaints.startswith("gtensor: ")
    return complaints


def on_terminal(*arguments):
    """Gives the exit status, and all that the terminal was sent."""
    ours, theirs = pty.openpty()
    environment = {**os.environ, "TERM": "xterm"}
    shown = b""
    with subprocess.Popen(
        [PROGRAM, *arguments], stdout=theirs, stderr=theirs, env=environment
    ) as child:
        os.close(theirs)
        with contextlib.suppress(OSError):
            while chunk := os.read(ours, 4096):
                shown += chunk
    os.close(ours)
    return child.returncode, shown.decode()


def write_safetensors(path, arrays, metadata=None, codes=None):
    header, offset = {"__metadata__": metadata or {}}, 0
    for name, array in arrays.items():
        code = (codes or {}).get(name) or CODES[array.dtype.name]
        ends = [offset, offset := offset + array.nbytes]
        header[name] = {"dtype": code, "shape": array.shape, "data_offsets": ends}
    text = json.dumps(header).encode()
    with open(path, "wb") as file:
        file.write(struct.pack("<Q", len(text)) + text)
        for array in arrays.values():
            file.write(array.tobytes())


def read_png(data):
    """Decodes 8-bit RGB, with no help from the library that wrote it."""
    assert data.startswith(b"\x89PNG")
    width, height, depth, kind = struct.unpack_from(">IIBB", data, 16)
    assert (depth, kind) == (8, 2)
    place, packed = 8, b""
    while place < len(data):
        size, tag = struct.unpack_from(">I4s", data, place)
        packed += data[place + 8 : place + 8 + size] if tag == b"IDAT" else b""
        place += size + 12
    lines = np.frombuffer(zlib.decompress(packed), np.uint8).reshape(height, -1)
    filters, deltas = lines[:, 0], lines[:, 1:].reshape(height, width, 3)
    pixels = np.zeros((height + 1, width + 1, 3), int)
    # A pixel depends on those to its left and above, so a whole diagonal can be done at once.
    for diagonal in range(height + width - 1):
        y = np.arange(max(0, diagonal - width + 1), min(height, diagonal + 1))
        x = diagonal - y
        left, up, _ = near = np.stack([pixels[y + 1, x], pixels[y, x + 1], pixels[y, x]])
        paeth = np.choose(np.abs(left + up - near[2] - near).argmin(0), near)
        guess = np.choose(filters[y, None], [0, left, up, (left + up) // 2, paeth])
        pixels[y + 1, x + 1] = (deltas[y, x] + guess) % 256
    return pixels[1:, 1:]
