import json
import resource
import subprocess
from pathlib import Path

import ml_dtypes
import numpy as np
import pyarrow as pa
import pytest

from cli.program import PROGRAM, output, run, write_safetensors
from support.files import safetensors_file

HOSTILE = 'a\x1b[2J\n"b"\\\x9b\u202e\U000e0001é名'


def info(*arguments):
    return json.loads(output("info", "--json", *arguments), parse_constant=pytest.fail)


def test_table():
    arrays = {"weight": np.array([[1, 2, 6]], "f4"), "名前": np.array(7), "none": np.zeros(0)}
    write_safetensors("m.safetensors", arrays, {"format": "pt"})
    assert output("info", "--stats", "m.safetensors").splitlines() == [
        "m.safetensors: safetensors, 3 tensors",
        "  format = pt",
        "NAME    TYPE  SHAPE   MIN  MAX  MEAN  STD      NAN  INF",
        "weight  f32   [1, 3]  1    6    3     2.16025  0    0",
        "名前    i64   []      7    7    7     0        0    0",
        "none    f64   [0]     -    -    -     -        0    0",
    ]


def test_dimension_names():
    with pa.OSFile("x", "wb") as file:
        pa.ipc.write_tensor(pa.Tensor.from_numpy(np.zeros((2, 3)), ["row", ""]), file)
    assert output("info", "x").endswith("f64   [row: 2, 3]\n")
    tensor = {"name": "", "type": "f64", "shape": [2, 3], "dimension_names": ["row", ""]}
    file = {"file": "x", "format": "arrow", "metadata": {}, "column_names": []}
    assert info("x") == {**file, "tensors": [tensor]}


@pytest.mark.parametrize("dtype", ["bool", "int8", "uint64", "float16", "float64", "complex128"])
def test_statistics(rng, dtype):
    values = (rng.uniform(-1, 100, (300, 401)).astype(int) + np.arange(401) // 20).astype(dtype)
    values = np.asfortranarray(values * 1j + 3 if dtype == "complex128" else values)
    if values.dtype.kind in "fc":
        values[[0, 150, 299], [3, 2, 1]] = np.nan, -np.inf, np.nan
    np.save("x.npy", values)
    (found,) = info("--stats", "x.npy")["tensors"]
    finite = values[np.isfinite(values)]
    finite = np.abs(finite) if dtype == "complex128" else finite.astype(float)
    for name in ("min", "max", "mean", "std"):
        assert found[name] == pytest.approx(getattr(finite, name)(), rel=1e-13)
    assert (found["nan"], found["inf"]) == (np.isnan(values).sum(), np.isinf(values).sum())


def test_statistics_keep_their_digits():
    arrays = {
        "half": np.array([1, 1, 2], ml_dtypes.bfloat16),
        "wide": np.array([2**62 + 1, 2**62 + 3]),
        "huge": np.array([1.5e308, 1.5e308]),
        "void": np.array([np.nan]),
    }
    write_safetensors("m", arrays)
    half, wide, huge, void = info("--stats", "m")["tensors"]
    assert half["mean"] == 4 / 3
    assert (wide["min"], wide["max"], wide["std"]) == (2**62 + 1, 2**62 + 3, 1)
    assert (huge["mean"], void["mean"], void["nan"]) == (1.5e308, None, 1)


def test_json_has_every_ui64():
    np.save("x.npy", np.array([2**64 - 1], "u8"))
    assert info("--stats", "x.npy")["tensors"][0]["max"] == 2**64 - 1


def test_text_from_a_file_is_escaped():
    write_safetensors("m", {HOSTILE: np.zeros(1)}, {HOSTILE: HOSTILE})
    escaped = r'a\x1b[2J\x0a"b"\\\u009b\u202e\U000e0001é名'
    assert output("info", "m").count(escaped) == 3
    assert output("show", "m").startswith(escaped)
    assert output("info", "--json", "m").removesuffix("\n").isprintable()
    assert info("m")["metadata"] == {HOSTILE: HOSTILE}
    assert info("m")["tensors"][0]["name"] == HOSTILE


def test_a_type_that_we_lack_is_still_listed():
    write_safetensors("m", {"a": np.zeros(2, "u1"), "b": np.ones(1)}, codes={"a": "F9_E4M4"})
    a, b = info("--stats", "m")["tensors"]
    assert (a["type"], a["shape"], a["mean"], b["mean"]) == (None, [2], None, 1)


def test_a_bad_file_does_not_stop_the_others():
    np.save("x.npy", 1)
    printed, complaints = run("info", "--json", "x.npy", "absent", "x.npy", status=1)
    assert [json.loads(line)["file"] for line in printed.splitlines()] == ["x.npy"] * 2
    assert "absent" in complaints


@pytest.mark.parametrize("command", ["info m", "info m --json", "convert m out.safetensors"])
def test_many_tensors_under_every_cap_on_memory(command):
    entry = {"dtype": "U8", "shape": [0], "data_offsets": [0, 0]}
    Path("m").write_bytes(safetensors_file({f"{i:0200}": entry for i in range(20_000)}))

    def run_capped(megabytes, arguments):
        limit = (megabytes << 20,) * 2
        return subprocess.run(
            [PROGRAM, *arguments.split()],
            capture_output=True,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, limit),
        )

    least = next(size for size in range(16, 1000, 8) if run_capped(size, "--version").stdout)
    for megabytes in range(least + 8, 1000, 6):
        done = run_capped(megabytes, command)
        if done.returncode == 0:
            break
        assert (done.returncode, b"memory" in done.stderr) == (1, True), done.stderr
    assert megabytes > least + 8 and done.returncode == 0
