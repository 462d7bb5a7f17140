"""The examples' job, in NumPy with gradients worked out by hand, and a small data set for it."""

import re

import numpy as np

import gtensor as gt
from support.networks import adam, log_softmax

LAYOUT = [((256, 784), 1 / 28), ((256,), 1 / 28), ((10, 256), 1 / 16), ((10,), 1 / 16)]


def read(folder, part):
    images = np.asarray(gt.load(folder / f"{part}-images-idx3-ubyte.gz"))
    labels = np.asarray(gt.load(folder / f"{part}-labels-idx1-ubyte.gz"))
    return images.reshape(-1, 784) / 255, labels


def predict(model, pixels):
    hidden = np.maximum(pixels @ model[0].T + model[1], 0)
    return hidden, hidden @ model[2].T + model[3]


def find_loss_and_gradients(model, pixels, labels):
    hidden, logits = predict(model, pixels)
    wanted, logarithms = np.eye(10)[labels], log_softmax(logits, 1)
    outer = (np.exp(logarithms) - wanted) / len(labels)
    inner = outer @ model[2] * (hidden > 0)
    gradients = [inner.T @ pixels, inner.sum(0), outer.T @ hidden, outer.sum(0)]
    return -(logarithms * wanted).sum(1).mean(), gradients


def train_in_numpy(folder):
    """Gives the epoch, the loss and the accuracy ten times, from the examples' random numbers."""
    (pixels, labels), (test_pixels, test_labels) = read(folder, "train"), read(folder, "t10k")
    generator = gt.random.Generator(0)
    model = [generator.uniform(-end, end, shape, dtype=gt.float32) for shape, end in LAYOUT]
    model, states, rows = [np.asarray(each, float) for each in model], [{} for _ in model], []
    for epoch in range(1, 11):
        order, losses = np.asarray(gt.random.Generator(epoch).permutation(len(labels))), []
        for picks in np.split(order, range(128, len(order), 128)):
            loss, gradients = find_loss_and_gradients(model, pixels[picks], labels[picks])
            model = [adam(*each, 0.001) for each in zip(model, gradients, states, strict=True)]
            losses.append(loss)
        hits = predict(model, test_pixels)[1].argmax(1) == test_labels
        rows.append([epoch, np.mean(losses), 100 * hits.mean()])
    return np.array(rows)


def parse(output):
    pattern = r"epoch (\d+): loss (\d\.\d{4}), test accuracy (\d+\.\d\d)%"
    return np.array([re.fullmatch(pattern, line).groups() for line in output.splitlines()], float)


def assert_trains_alike(output, expected):
    np.testing.assert_allclose(parse(output), expected, rtol=0, atol=1e-3)


def write_small_set(folder, rng, n_images=140):
    """Each class has a bright band of its own. There is a whole batch and a ragged one."""
    for part, count in (("train", n_images), ("t10k", 20)):
        labels = rng.permutation(np.arange(count) % 10).astype(np.uint8)
        bands = np.arange(784) // 78 == labels[:, None]
        images = (rng.integers(0, 200, (count, 784)) + 55 * bands).astype(np.uint8)
        gt.save(folder / f"{part}-images-idx3-ubyte.gz", images.reshape(-1, 28, 28))
        gt.save(folder / f"{part}-labels-idx1-ubyte.gz", labels)
