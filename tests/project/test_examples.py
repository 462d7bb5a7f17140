"""The same training program in five languages follows NumPy, and gives the very same weights."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy

from support import fashion

FASHION_MNIST = Path("/usr/share/datasets/fashion-mnist")
NAMES = ["hidden.weight", "hidden.bias", "output.weight", "output.bias"]
each_language = pytest.mark.parametrize("language", ["c", "vala", "python", "ruby", "js"])


@pytest.fixture(scope="module")
def train(source_dir, build_dir):
    commands = {
        "c": [build_dir / "examples/train-c"],
        "vala": [build_dir / "examples/train-vala"],
        "python": [sys.executable, source_dir / "examples/python/train.py"],
        "ruby": ["ruby", source_dir / "examples/ruby/train.rb"],
        "js": ["gjs", "-m", source_dir / "examples/js/train.js"],
    }

    def run(language, folder, checkpoint, *options, status=0, **variables):
        place = f"--checkpoint={checkpoint}" if language == "c" else checkpoint
        command = [*commands[language], folder, place, *options]
        result = subprocess.run(command, capture_output=True, text=True, env=os.environ | variables)
        assert result.returncode == status, result.stderr
        return result.stderr if status else result.stdout

    return run


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    folder = tmp_path_factory.mktemp("data")
    fashion.write_small_set(folder, np.random.default_rng(0))
    return folder


@pytest.fixture(scope="module")
def expected(data):
    return fashion.train_in_numpy(data)


@pytest.fixture(scope="module")
def from_c(train, data):
    train("c", data, data / "c.safetensors", GTENSOR_NUM_THREADS="1")
    return contents(data / "c.safetensors")


@pytest.fixture
def checkpoint(tmp_path):
    return tmp_path / "run.safetensors"


def contents(path):
    return {name: array.tobytes() for name, array in safetensors.numpy.load_file(path).items()}


def test_fashion_mnist(train, checkpoint):
    epochs, _, accuracies = fashion.parse(train("c", FASHION_MNIST, checkpoint)).T
    assert epochs.tolist() == list(range(1, 11))
    assert accuracies[-1] >= 87.5

    saved = safetensors.numpy.load_file(checkpoint)
    pixels, labels = fashion.read(FASHION_MNIST, "t10k")
    _, logits = fashion.predict([saved[name] for name in NAMES], pixels)
    assert 100 * np.mean(logits.argmax(1) == labels) == pytest.approx(accuracies[-1], abs=0.025)


@each_language
def test_training_at_another_thread_count(train, language, data, checkpoint, expected, from_c):
    output = train(language, data, checkpoint, GTENSOR_NUM_THREADS="3")
    fashion.assert_trains_alike(output, expected)
    assert contents(checkpoint) == from_c


@each_language
def test_resuming(train, language, data, checkpoint, expected, from_c):
    train("c", data, checkpoint, "--epochs=7")
    fashion.assert_trains_alike(train(language, data, checkpoint), expected[7:])
    assert contents(checkpoint) == from_c


@each_language
def test_training_on_a_gpu(train, language, gpu, data, checkpoint, expected):
    train("c", data, checkpoint, "--epochs=1", f"--device={gpu}")
    fashion.assert_trains_alike(train(language, data, checkpoint, f"--device={gpu}"), expected[1:])


def test_another_seed(train, data, checkpoint, from_c):
    train("c", data, checkpoint, "--seed=1")
    assert contents(checkpoint)["hidden.weight"] != from_c["hidden.weight"]


def test_a_damaged_checkpoint_is_left_alone(train, data, checkpoint):
    checkpoint.write_bytes(b"\x10" + bytes(7) + b"{")
    assert checkpoint.name in train("c", data, checkpoint, status=1)
    assert checkpoint.stat().st_size == 9


@each_language
def test_missing_data(train, language, tmp_path, checkpoint):
    # GJS logs an uncaught exception as a critical.
    message = train(language, tmp_path, checkpoint, status=1, G_DEBUG="")
    assert "train-images-idx3-ubyte.gz" in message


def test_the_convolutional_network_learns(source_dir):
    script = source_dir / "examples/python/train_convolutional.py"
    command = [sys.executable, script, FASHION_MNIST, "--epochs=2", "--images=3000"]
    _, losses, accuracies = fashion.parse(subprocess.check_output(command, text=True)).T
    assert losses[1] < losses[0]
    assert accuracies[1] >= 75
