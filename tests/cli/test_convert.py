import gzip
import io
import json
import os
import signal
import subprocess
import time
from pathlib import Path

import ml_dtypes
import numpy as np
import pyarrow as pa
import pytest
from PIL import Image
from safetensors import safe_open

from cli.program import PROGRAM, failure, on_terminal, output, run, write_safetensors

MEGABYTE = 1 << 20


def write_sparse_model(path, n_tensors, size):
    entry = {"dtype": "F32", "shape": [size // 4]}
    header = {
        f"t{i}": {**entry, "data_offsets": [i * size, (i + 1) * size]} for i in range(n_tensors)
    }
    text = json.dumps(header).encode()
    Path(path).write_bytes(len(text).to_bytes(8, "little") + text)
    os.truncate(path, 8 + len(text) + n_tensors * size)


def test_between_formats(rng):
    values = rng.normal(size=(3, 4))
    np.save("x.npy", values)
    path = "x.npy"
    for ending in ("safetensors", "csv", "npz", "arrow", "idx.gz", "npy"):
        assert output("convert", path, f"y.{ending}") == ""
        path = f"y.{ending}"
    np.testing.assert_array_equal(np.load(path), values, strict=True)


def test_a_model_keeps_its_integers_and_metadata(rng):
    arrays = {"weight": rng.normal(size=(3, 4)).astype("f4"), "ids": np.arange(1000)}
    write_safetensors("m.safetensors", arrays, {"format": "pt"})
    run("convert", "m.safetensors", "m.safetensors", "--type", "bf16")
    with safe_open("m.safetensors", "numpy") as file:
        assert file.metadata() == {"format": "pt"}
        expected = {**arrays, "weight": arrays["weight"].astype(ml_dtypes.bfloat16)}
        for name, array in expected.items():
            np.testing.assert_array_equal(file.get_tensor(name), array, strict=True)

    run("convert", "m.safetensors:ids", "ids.npy", "--type", "f32")
    np.testing.assert_array_equal(np.load("ids.npy"), np.arange(1000, dtype="f4"), strict=True)


def test_dimension_names_are_kept():
    with pa.OSFile("x", "wb") as file:
        pa.ipc.write_tensor(pa.Tensor.from_numpy(np.zeros((2, 3)), ["row", "column"]), file)
    run("convert", "x", "y.safetensors", "--type", "f16")
    data, _ = run("convert", "y.safetensors", "-", "--to", "arrow")
    assert pa.ipc.read_tensor(pa.BufferReader(data)).dim_names == ["row", "column"]


def test_a_pipe():
    data, _ = run("convert", "-", "-", "--to", "npy", "-z", input=b"1;2,5\n3;4\n")
    assert np.load(io.BytesIO(gzip.decompress(data))).tolist() == [[1, 2.5], [3, 4]]
    assert "--to" in failure("convert", "-", "-", input=b"1\n", status=2)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("x.npz old.npy", "one tensor"),
        ("x.npz:a old.npy --type bf16", "safetensors"),
        ("x.npz:a old.what", ".npz"),
        ("m old.npz", "F9_E4M4"),
    ],
)
def test_a_failure_changes_nothing(arguments, message):
    np.savez("x.npz", a=1.0, b=2.0)
    write_safetensors("m", {"a": np.ones(1), "b": np.zeros(2, "u1")}, codes={"b": "F9_E4M4"})
    target = Path(arguments.split()[1])
    target.write_text("old")
    assert message in failure("convert", *arguments.split())
    assert target.read_text() == "old" and len(os.listdir()) == 3


def test_one_tensor_is_in_memory_at_a_time():
    write_sparse_model("m", 32, 8 * MEGABYTE)
    command = [PROGRAM, "convert", "m", "-", "--to", "safetensors", "--type", "bf16"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as child:
        for _ in range(126):
            child.stdout.read(MEGABYTE)
        status = Path(f"/proc/{child.pid}/status").read_text()
        assert len(child.stdout.read()) > 2 * MEGABYTE
    assert child.returncode == 0
    assert int(status.split("VmHWM:")[1].split()[0]) * 1024 < 64 * MEGABYTE


def test_progress_is_drawn_on_a_terminal_and_erased():
    write_sparse_model("m", 4, 8 * MEGABYTE)
    status, shown = on_terminal("convert", "m", "out.npz")
    assert status == 0 and "\rwriting: " in shown and "% of 33" in shown
    assert shown.endswith("\r\x1b[K")
    status, shown = on_terminal("convert", "m", "-", "--to", "npz")
    assert status == 2 and "terminal" in shown


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_leaves_the_old_file(number):
    write_sparse_model("m", 1024, 8 * MEGABYTE)
    Path("out.npz").write_text("old")
    with subprocess.Popen(
        [PROGRAM, "convert", "m", "out.npz", "--compress"],
        stderr=subprocess.PIPE,
        # A shell ignores SIGINT in its background jobs.
        preexec_fn=lambda: signal.signal(number, signal.SIG_DFL),
    ) as child:
        counters = Path(f"/proc/{child.pid}/io")
        while child.poll() is None and int(counters.read_text().split()[1]) < 24 * MEGABYTE:
            time.sleep(0.01)
        child.send_signal(number)
        assert (child.wait(), child.stderr.read()) == (-number, b"")
    assert Path("out.npz").read_text() == "old" and sorted(os.listdir()) == ["m", "out.npz"]


def test_palette_indices():
    image = Image.fromarray(np.array([[0, 2, 1]], "u1"))
    image.putpalette(bytes(range(9)))
    image.save("x.png")
    output("convert", "x.png", "x.npy", "--palette-indices")
    assert np.load("x.npy").tolist() == [[[0], [2], [1]]]


@pytest.mark.parametrize(
    ("value", "name"),
    [
        (np.uint16(256), "ui8"),
        (np.int8(-1), "ui64"),
        (3000000000, "i32"),
        (2.0**63, "i64"),
        (np.nan, "i32"),
        (np.nan, "bool"),
        (np.inf, "ui8"),
        (70000, "f16"),
        (1e300, "f32"),
        (1e300j, "c64"),
    ],
)
def test_a_value_that_the_type_cannot_hold_is_refused(value, name):
    np.save("x.npy", np.append(np.zeros(40000, type(value)), value))
    assert f"astype(x, {name})" in failure("convert", "x.npy", "y.npy", "--type", name)
    assert not os.path.exists("y.npy")
    run("eval", f"astype(x, {name})", "x=x.npy", "-o", "y.npy")


@pytest.mark.parametrize(
    ("values", "name", "dtype"),
    [
        ([0, 255, 255.5, -0.5], "ui8", "u1"),
        ([np.nan, -np.inf, 0.1], "f16", "f2"),
        ([2**63 - 1], "ui64", "u8"),
        ([0, 255], "bool", "?"),
        ([], "f32", "f4"),
    ],
)
def test_values_in_range_are_converted(values, name, dtype):
    np.save("x.npy", values)
    run("convert", "x.npy", "y.npy", "--type", name)
    np.testing.assert_array_equal(np.load("y.npy"), np.array(values).astype(dtype), strict=True)


def test_a_table_keeps_its_titles():
    Path("u.csv").write_text("Run 7,\n# by Ann\nt,v\ns,mV\n1,2\n")
    for _ in range(2):
        run("convert", "u.csv", "u.csv")
        assert Path("u.csv").read_text() == "# Run 7\n# by Ann\nt,v\ns,mV\n1.0,2.0\n"


@pytest.mark.parametrize(
    "text", [",a\nx,1\ny,2\n", '"","a"\n"1",1\n"2",2\n', '"a"\n"1" 1\n"2" 2\n']
)
def test_labels_are_not_lost_in_place(text):
    path = Path("f.csv")
    path.write_text(text)
    os.symlink("f.csv", "link.csv")
    for arguments in [
        ("convert", "f.csv", "f.csv"),
        ("convert", "link.csv", "./f.csv", "--to", "npy"),
        ("eval", "x + 1", "x=f.csv", "-o", "link.csv"),
    ]:
        assert "--columns" in failure(*arguments)
    with path.open() as file:
        assert "--columns" in failure("convert", "-", "f.csv", stdin=file, input=None)
    assert path.read_text() == text and sorted(os.listdir()) == ["f.csv", "link.csv"]
    run("convert", "f.csv", "other.csv")
    run("convert", "f.csv", "f.csv", "--columns", "1")
    assert path.read_text() == Path("other.csv").read_text() == "a\n1.0\n2.0\n"


@pytest.mark.parametrize(
    ("text", "expected"),
    [(",a,\n,1,\n,2,\n", "a\n1\n2\n"), (",a\n0,1\n1,2\n", ",a\n0,1\n1,2\n"), ("1;2\n", "1,2\n")],
)
def test_a_table_that_loses_no_values_is_converted_in_place(text, expected):
    Path("f.csv").write_text(text)
    run("convert", "f.csv", "f.csv", "--cell-type", "i32")
    assert Path("f.csv").read_text() == expected
