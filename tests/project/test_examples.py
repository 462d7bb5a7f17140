"""The same program in five languages gets NumPy's answer."""

import gzip
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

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


def read(folder, part):
    images = gzip.decompress((folder / f"{part}-images-idx3-ubyte.gz").read_bytes())
    labels = gzip.decompress((folder / f"{part}-labels-idx1-ubyte.gz").read_bytes())
    pixels = np.frombuffer(images, np.uint8, offset=16).reshape(-1, 784)
    return pixels, np.frombuffer(labels, np.uint8, offset=8)


def numpy_output(folder):
    (train, train_labels), (test, test_labels) = read(folder, "train"), read(folder, "t10k")
    means = [train[train_labels == label].mean(0) for label in range(10)]
    guesses = np.argmin([np.linalg.norm(test - mean, axis=1) for mean in means], 0)
    return f"{(guesses == test_labels).sum()} of {len(test)} test images right\n"


@pytest.fixture(scope="module")
def expected():
    return numpy_output(FASHION_MNIST)


def test_fashion_mnist(example, expected):
    assert expected == "6768 of 10000 test images right\n"
    assert subprocess.check_output(example, text=True) == expected


def test_another_folder(example, rng, tmp_path):
    for part in ("train", "t10k"):
        labels = rng.permutation(np.arange(300) % 10).astype(np.uint8)
        images = rng.integers(0, 200, (300, 784), np.uint8) + labels[:, None]
        for name, data in [
            ("images-idx3", bytes(16) + images.tobytes()),
            ("labels-idx1", bytes(8) + labels.tobytes()),
        ]:
            (tmp_path / f"{part}-{name}-ubyte.gz").write_bytes(gzip.compress(data))
    assert subprocess.check_output([*example, tmp_path], text=True) == numpy_output(tmp_path)


def test_missing_data(example, tmp_path, monkeypatch):
    # GJS logs an uncaught exception as a critical.
    monkeypatch.delenv("G_DEBUG")
    result = subprocess.run([*example, tmp_path], capture_output=True, text=True)
    assert result.returncode == 1
    assert "train-images-idx3-ubyte.gz" in result.stderr
