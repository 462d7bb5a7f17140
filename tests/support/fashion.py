"""The examples' job, in NumPy, and a small data set of the same form."""

import numpy as np

import gtensor as gt


def read(folder, part):
    images = np.asarray(gt.load(folder / f"{part}-images-idx3-ubyte.gz"))
    return images.reshape(-1, 784), np.asarray(gt.load(folder / f"{part}-labels-idx1-ubyte.gz"))


def numpy_output(folder):
    (train, train_labels), (test, test_labels) = read(folder, "train"), read(folder, "t10k")
    means = [train[train_labels == label].mean(0) for label in range(10)]
    guesses = np.argmin([np.linalg.norm(test - mean, axis=1) for mean in means], 0)
    return f"{(guesses == test_labels).sum()} of {len(test)} test images right\n"


def write_small_set(folder, rng):
    for part in ("train", "t10k"):
        labels = rng.permutation(np.arange(300) % 10).astype(np.uint8)
        images = rng.integers(0, 200, (300, 784), np.uint8) + labels[:, None]
        gt.save(folder / f"{part}-images-idx3-ubyte.gz", images.reshape(-1, 28, 28))
        gt.save(folder / f"{part}-labels-idx1-ubyte.gz", labels)
