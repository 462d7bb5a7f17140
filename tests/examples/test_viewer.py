"""The GTK example's real window, on a virtual display."""

import json
import os
import subprocess
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import safetensors.numpy
from PIL import Image

HEADLESS = {
    "GDK_BACKEND": "x11",
    "GSK_RENDERER": "cairo",
    "GTK_A11Y": "none",
    "GIO_USE_VFS": "local",
    "GSETTINGS_BACKEND": "memory",
    "DBUS_SESSION_BUS_ADDRESS": "disabled:",
}


@pytest.fixture(scope="module")
def display():
    reading, writing = os.pipe()
    command = ["Xvfb", "-displayfd", str(writing), "-nolisten", "tcp", "-noreset"]
    with subprocess.Popen(command, pass_fds=[writing]) as server, open(reading) as numbers:
        os.close(writing)
        yield HEADLESS | {"DISPLAY": f":{numbers.readline().strip()}"}
        server.terminate()


@pytest.fixture
def drive(display, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(*steps):
        steps = [step if isinstance(step, list) else [step] for step in steps]
        command = ["gjs", "-m", Path(__file__).with_name("drive-viewer.js"), json.dumps(steps)]
        result = subprocess.run(
            command, capture_output=True, text=True, env=os.environ | display, timeout=120
        )
        assert result.returncode == 0 and "Gjs-" not in result.stderr, result.stderr
        return [
            SimpleNamespace(**json.loads(line), pixels=read_pixels(Path(f"shown-{step}.png")))
            for step, line in enumerate(result.stdout.splitlines())
        ]

    return run


def read_pixels(path):
    return np.asarray(Image.open(path).convert("RGB")) if path.exists() else None


def assert_stretches(pixels, values):
    levels = (values - values.min()) / np.ptp(values) * 255
    assert abs(pixels - levels[..., None]).max() <= 0.501


def test_an_image(drive, rng):
    image = rng.integers(0, 256, (31, 45, 3), np.uint8)
    Image.fromarray(image).save("image.png")
    plain, negative, grey, wrong, number = drive(
        {"open": "image.png"},
        {"type": "255 - x"},
        {"type": "sqrt(mean(x, axis='channel'))"},
        {"type": "sqr(x)"},
        {"type": "sum(x)"},
    )

    assert plain.inputs == "x: ui8 [31, 45, 3]"
    assert np.array_equal(plain.pixels, image)
    assert np.array_equal(negative.pixels, 255 - image)
    assert_stretches(grey.pixels, np.sqrt(image.mean(2)))
    assert wrong.failed and "did you mean 'sqrt'?" in wrong.status
    assert np.array_equal(wrong.pixels, grey.pixels)
    assert not number.failed and number.pixels is None and str(image.sum()) in number.values
    assert all(step.waited for step in (plain, negative, grey, number))


def test_tensor_files(drive, rng):
    a, b = rng.normal(size=(2, 5, 7))
    safetensors.numpy.save_file({"layer.a": a, "0b": b}, "pair.safetensors")
    safetensors.numpy.save_file({}, "none.safetensors")
    np.save("holes.npy", [[1, np.nan, 3], [np.inf, -np.inf, 6]])
    np.save("long.npy", np.arange(4999.0)[None])
    Path("cut.npy").write_bytes(Path("long.npy").read_bytes()[:500])
    pair, cut, none, kept, holes, mask, waves, long = drive(
        [{"open": "pair.safetensors"}, {"type": "layer_a * _0b"}],
        {"open": "cut.npy"},
        {"open": "none.safetensors"},
        {"type": "layer_a, _0b"},
        [{"open": "holes.npy"}, {"type": ""}],
        {"type": "x > 2"},
        {"type": "x * 1j"},
        [{"open": "long.npy"}, {"type": "x"}],
    )

    assert_stretches(pair.pixels, a * b)
    assert cut.failed and "cut.npy" in cut.status and "truncated" in cut.status
    assert none.failed and "has no tensors" in none.status
    assert_stretches(kept.pixels, a)
    assert holes.status == "f64 [2, 3], from 1 to 6"
    assert holes.pixels[..., 0].tolist() == [[0, 0, 102], [255, 0, 255]]
    assert mask.pixels[..., 0].tolist() == [[0, 0, 255], [255, 0, 255]]
    assert waves.status == "c128 [2, 3]" and waves.pixels is None
    assert_stretches(long.pixels, np.arange(0, 5000, 3)[None])


def test_only_the_last_request_shows(drive):
    np.save("large.npy", np.ones((1500, 1500)))
    np.save("small.npy", np.eye(2))
    _, typed, opened = drive(
        {"open": "large.npy"},
        [{"type": "sin(x) ** tan(x)"}, {"type": "sqr("}, {"type": "sum(x)"}],
        [{"open": "large.npy"}, {"open": "missing.npy"}, {"open": "small.npy"}],
    )
    assert typed.messages == ["f64 []"]
    assert opened.inputs == "x: f64 [2, 2]" and opened.messages == ["", "f64 []"]


def test_memory_stays_level(drive):
    """The last 30 steps make at least 240 MB of results and 90 MB of pictures."""
    np.save("large.npy", np.ones((1000, 1000)))
    steps = drive(*([{"open": "large.npy"}, {"type": f"x + {i}"}] for i in range(40)))
    assert steps[-1].status == "f64 [1000, 1000], from 40 to 40"
    assert steps[-1].memory - steps[9].memory < 45e6


def test_the_program_starts(display, source_dir):
    """Nothing closes its window, so it is still running when the time is up."""
    command = ["timeout", "2", "gjs", "-m", source_dir / "examples/viewer/main.js"]
    result = subprocess.run(command, capture_output=True, text=True, env=os.environ | display)
    assert result.returncode == 124 and "Gjs-" not in result.stderr, result.stderr
