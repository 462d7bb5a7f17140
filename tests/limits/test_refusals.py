"""Each row of doc/limits.md is refused, in a process that has little memory and CPU time."""

import gzip
import itertools
import math
import multiprocessing
import re
import resource
import struct
import time
import zlib
from collections import defaultdict
from pathlib import Path

import pytest
from gi.repository import GLib, GTensor
from PIL import Image

import gtensor as gt
from support import tiff
from support.arrays import fails
from support.files import load, npy, pipe, safetensors_file, saved, written_by

SECONDS = 4
CASES = defaultdict(list)


def refused(row, fragment, code="LIMIT", megabytes=64):
    """Registers a function that prepares its input without a cap, and returns the call."""

    def register(prepare):
        CASES[row].append(pytest.param(prepare, fragment, code, megabytes, id=prepare.__name__))
        return prepare

    return register


def broadcast(*shape, dtype=gt.uint8):
    return gt.broadcast_to(gt.ones((), dtype=dtype), shape)


def loading(data, **options):
    source = GLib.Bytes(data)
    return lambda: gt.load(source, **options)


def parsing(body):
    return lambda: gt.Program.parse(f"program version 1\n{body}\n")


@refused("Axes", "limit of 64", "SHAPE")
def axes():
    return lambda: gt.zeros((1,) * 100_000)


@refused("Axes", "limit of 64")
def axes_in_a_file():
    return loading(npy(str({"descr": "|u1", "fortran_order": False, "shape": (1,) * 9999}), b"x"))


@refused("Labels of an einsum", "64", "SHAPE")
def labels():
    return lambda: gt.einsum("ab,...", broadcast(2, 2), broadcast(*[1] * 63))


@refused("Bytes that a shape spans", str(2**62), "OVERFLOW")
def span():
    return lambda: broadcast(2**62, 0, 2)


@refused("One allocation", "", "NO_MEMORY")
def allocation():
    return lambda: broadcast(2**50) + 1


@refused("Tensors from one call", "4194304")
def many_views():
    return lambda: gt.unstack(broadcast(2**22 + 1))


@refused("Elements of a matrix to factor", "500000000")
def large_matrix():
    return lambda: gt.linalg.inv(broadcast(22361, 22361))


@refused("Elements of a matrix to factor", "500000000")
def large_factor():
    return lambda: gt.linalg.svd(broadcast(22361, 1))


@refused("Elements of an item of an Arrow array", str(2**31 - 1))
def arrow_item():
    return broadcast(1, 2**31).__arrow_c_array__


@refused("Text", "1048576")
def long_expression():
    return lambda: gt.Expression.parse("x" + " " * 2**20)


@refused("Text", "1048576")
def long_program():
    return parsing("#" * 2**20)


@refused("Nesting in text", "limit of 256")
def brackets():
    return lambda: gt.Expression.parse("(" * 2**20)


@refused("An integer among literals", "2048 bits", "OVERFLOW")
def tower_of_powers():
    return lambda: gt.evaluate("9**9**9")


@refused("Distinct nodes", "100000")
def nodes_in_text():
    return lambda: gt.Expression.parse("x" + "+x" * 500_000)


def wide(first, n_terms):
    terms = [
        gt.Expression.parse("+".join(f"x{i}_{j}" for j in range(100)))
        for i in range(first, first + n_terms)
    ]
    while len(terms) > 1:
        terms = [a + b for a, b in zip(terms[::2], terms[1::2], strict=True)]
    return terms[0]


@refused("Distinct nodes", "100000")
def nodes_side_by_side():
    left, right = wide(0, 256), wide(256, 256)
    return lambda: left + right


@refused("Distinct nodes", "100000", megabytes=128)
def nodes_that_double():
    def build():
        expression = gt.Expression.parse("x * x + 1")
        while True:
            expression = GTensor.Expression.substitute(expression, ["x"], [expression])

    return build


@refused("Distinct nodes", "100000")
def nodes_of_a_built_program():
    builder, value = gt.ProgramBuilder(), wide(0, 64)

    def build():
        while True:
            builder.add_store("y", 0, value)

    return build


@refused("Nesting of blocks", "limit of 100")
def blocks():
    return parsing("if true: pass\n" + "elif true: pass\n" * 60_000)


@refused("Buffers and uniforms", "40 buffers")
def buffers():
    return parsing("".join(f"uniform u{i}: i8\n" for i in range(50_000)))


@refused("Workgroup buffers", "32768")
def workgroup_memory():
    return parsing(f"workgroup a: f64[{2**40}]")


@refused("Invocations in a workgroup", "1024")
def invocations():
    return parsing("workgroup_size 65536, 65536")


@refused("Workgroups in a launch", "65535")
def workgroups():
    program = parsing("read_write y: i32[]\ny[0] = 1")()
    return lambda: program.run([2**31 - 1, 65536], y=gt.zeros(1, dtype=gt.int32))


@refused("A `.npy` or Arrow header", "1048576")
def npy_header():
    return loading(npy(" " * (2**20 + 1), version=2))


@refused("A `.npy` or Arrow header", "1048576")
def arrow_header():
    return loading(struct.pack("<iI", -1, 2**20 + 8) + bytes(2**20 + 8), format="arrow")


@refused("A CSV header", "16777216")
def csv_header():
    return loading(b"a" * 2**24 + b",b\n1,2\n", format="csv")


@refused("A safetensors header or a zip directory", "100000000")
def safetensors_header():
    return loading(struct.pack("<Q", 10**8 + 1) + b'{"a"', format="safetensors")


@refused("A safetensors header or a zip directory", "100000000")
def zip_directory():
    size = 10**8 + 1
    end = struct.pack("<4s4H2IH", b"PK\5\6", 0, 0, 1, 1, size, 4, 0)
    return loading(b"PK\3\4" + b"PK\1\2".ljust(size, b"\0") + end)


@refused("Nesting in a header", "limit of 32")
def nested_header():
    return loading(safetensors_file(b'{"a":{"b":' + b"[" * 10**7))


@refused("Axes", "limit of 64", megabytes=256)
def long_shape():
    return loading(safetensors_file(b'{"a":{"shape":[' + b"1," * 10**7))


@refused("Tensors or items of metadata", "1000000", megabytes=512)
def many_tensors():
    entry = b'"%d":{"dtype":"U8","shape":[0],"data_offsets":[0,0]}'
    return loading(safetensors_file(b"{%s}" % b",".join(entry % i for i in range(10**6 + 1))))


@refused("Tensors or items of metadata", "1000000", megabytes=256)
def much_metadata():
    items = b",".join(b'"%d":""' % i for i in range(10**6 + 1))
    return loading(safetensors_file(b'{"__metadata__":{%s}}' % items))


@refused("A name in a `.npz`", "65535")
def long_name():
    assert list(load(saved({"a" * 65531: broadcast(1)}, format="npz"))) == ["a" * 65531]
    return lambda: saved({"a" * 65532: broadcast(2**40)}, format="npz")


@refused("A length in IDX", "2^32")
def idx_length():
    return lambda: saved(broadcast(2**32), format="idx")


def png_that_claims(side):
    data = bytearray(written_by(Image.new("RGB", (2, 2)).save, "PNG"))
    data[16:24] = struct.pack(">II", side, side)
    data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
    return bytes(data)


@refused("Pixels of an image", str(2**29 - 1))
def pixels():
    return loading(png_that_claims(23171))


@refused("Pixels of an image", "16384 by 16384", "FORMAT")
def pixels_from_few_bytes():
    return loading(png_that_claims(2**14))


@refused("Pixels of an image", str(2**29 - 1))
def pixels_to_save():
    return lambda: saved(broadcast(2**15, 2**14), format="image")


@refused("Bytes that a TIFF's pages and strips point at", "the same bytes")
def strips_that_share_their_bytes():
    strip = zlib.compress(b"\0") + bytes(100_000)
    tags = {tiff.BITS: [8], tiff.COMPRESSION: [8], tiff.WIDTH: [1], tiff.HEIGHT: [50_000]}
    tags |= {tiff.STRIP_ROWS: [1], tiff.STRIP_OFFSETS: [8] * 50_000}
    tags |= {tiff.STRIP_SIZES: [len(strip)] * 50_000}
    return loading(tiff.write([lambda _: (tags, [strip])]))


@refused("What is kept of a stream or of compressed data", "", "NO_MEMORY")
def compressed_zeros():
    header = npy(str({"descr": "|u1", "fortran_order": False, "shape": (2**40,)}))
    data = gzip.compress(header) + gzip.compress(bytes(2**24)) * 256
    return lambda: gt.load(pipe(data))


def run_capped(prepare, fragment, code, megabytes):
    gt.set_n_threads(1)
    call = prepare()
    in_use = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
    resource.setrlimit(resource.RLIMIT_AS, (in_use + (megabytes << 20),) * 2)
    resource.setrlimit(resource.RLIMIT_CPU, (math.ceil(time.process_time()) + SECONDS,) * 2)
    with fails(code, fragment):
        call()


@pytest.mark.parametrize(
    ("prepare", "fragment", "code", "megabytes"), list(itertools.chain(*CASES.values()))
)
def test_refusal(prepare, fragment, code, megabytes):
    child = multiprocessing.get_context("fork").Process(
        target=run_capped, args=(prepare, fragment, code, megabytes)
    )
    child.start()
    child.join()
    assert child.exitcode == 0


def test_every_row_has_a_case(source_dir):
    page = (source_dir / "doc/limits.md").read_text()
    section = page[page.index("## What is refused") : page.index("## What is capped")]
    assert set(re.findall(r"^\| (.*) \| (?!Limit).* \|$", section, re.MULTILINE)) == set(CASES)


def test_shared_nodes_count_once():
    x = value = gt.Expression.parse("x")
    for _ in range(49_999):
        value = value * value + x
    assert value.get_n_nodes() == 99_999


def test_threads_and_printing_are_capped():
    try:
        gt.set_n_threads(10**6)
        assert GTensor.get_n_threads() == 256
    finally:
        gt.set_n_threads(0)
    assert str(broadcast(*[2] * 60)).count("1") == 10_000
