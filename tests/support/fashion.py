"""The examples' job, in NumPy, and a small data set of the same form."""

import gzip

import numpy as np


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


def write_small_set(folder, rng):
    for part in ("train", "t10k"):
        labels = rng.permutation(np.arange(300) % 10).astype(np.uint8)
        images = rng.integers(0, 200, (300, 784), np.uint8) + labels[:, None]
        for name, data in [
            ("images-idx3", bytes(16) + images.tobytes()),
            ("labels-idx1", bytes(8) + labels.tobytes()),
        ]:
            (folder / f"{part}-{name}-ubyte.gz").write_bytes(gzip.compress(data))
