"""The same program in five languages gets NumPy's answer."""

import subprocess
import sys
from pathlib import Path

import pytest

from support.fashion import numpy_output, write_small_set

FASHION_MNIST = Path("/usr/share/datasets/fashion-mnist")


@pytest.fixture(params=["c", "vala", "python", "ruby", "js"])
def example(request, source_dir, build_dir):
    return {
        "c": [build_dir / "examples/nearest-mean-c"],
        "vala": [build_dir / "examples/nearest-mean-vala"],
        "python": [sys.executable, source_dir / "examples/python/nearest_mean.py"],
        "ruby": ["ruby", source_dir / "examples/ruby/nearest-mean.rb"],
        "js": ["gjs", "-m", source_dir / "examples/js/nearest-mean.js"],
    }[request.param]


@pytest.fixture(scope="module")
def expected():
    return numpy_output(FASHION_MNIST)


def test_fashion_mnist(example, expected):
    assert expected == "6768 of 10000 test images right\n"
    assert subprocess.check_output(example, text=True) == expected


def test_another_folder(example, rng, tmp_path):
    write_small_set(tmp_path, rng)
    assert subprocess.check_output([*example, tmp_path], text=True) == numpy_output(tmp_path)


def test_missing_data(example, tmp_path, monkeypatch):
    # GJS logs an uncaught exception as a critical.
    monkeypatch.delenv("G_DEBUG")
    result = subprocess.run([*example, tmp_path], capture_output=True, text=True)
    assert result.returncode == 1
    assert "train-images-idx3-ubyte.gz" in result.stderr
