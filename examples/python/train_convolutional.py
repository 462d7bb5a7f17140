"""Trains a small convolutional network to classify Fashion-MNIST.

The data set is by Han Xiao, Kashif Rasul and Roland Vollgraf (Zalando Research, MIT licence).
"""

import argparse
import math
from pathlib import Path

import gtensor as gt
from gtensor import nn

BATCH_SIZE = 128

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("folder", nargs="?", type=Path, default="/usr/share/datasets/fashion-mnist")
parser.add_argument("--epochs", type=int, default=5)
parser.add_argument("--images", type=int, help="use only so many, to train and to test")
options = parser.parse_args()
generator = gt.random.Generator(0)


def read(part: str) -> tuple[gt.Tensor, gt.Tensor]:
    images = gt.load(options.folder / f"{part}-images-idx3-ubyte.gz")
    labels = gt.load(options.folder / f"{part}-labels-idx1-ubyte.gz")
    return images[: options.images, None], labels[: options.images]


def make_layer(*shape: int) -> tuple[gt.Tensor, gt.Tensor]:
    bound = math.sqrt(6 / math.prod(shape[1:]))
    weight = generator.uniform(-bound, bound, shape, dtype=gt.float32)
    bias = gt.zeros(shape[0], dtype=gt.float32)
    weight.requires_grad = bias.requires_grad = True
    return weight, bias


images, labels = read("train")
test_images, test_labels = read("t10k")
first, second, last = make_layer(16, 1, 3, 3), make_layer(32, 16, 3, 3), make_layer(10, 32 * 7 * 7)
optimizer = gt.optim.Adam([*first, *second, *last], lr=0.002)


def predict(pixels: gt.Tensor) -> gt.Tensor:
    maps = pixels / 255
    for weight, bias in (first, second):
        maps = nn.relu(nn.max_pool2d(nn.conv2d(maps, weight, bias, padding=1), 2))
    return nn.linear(gt.reshape(maps, (len(maps), -1)), *last)


def train_on(picks: gt.Tensor) -> float:
    loss = nn.cross_entropy(predict(gt.take(images, picks, axis=0)), gt.take(labels, picks))
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()
    return float(loss)


def measure_accuracy() -> float:
    starts = range(0, len(test_images), BATCH_SIZE)
    with gt.no_grad():
        logits = gt.concat([predict(test_images[i : i + BATCH_SIZE]) for i in starts])
    return float(gt.mean(gt.argmax(logits, axis=1) == test_labels))


for epoch in range(1, options.epochs + 1):
    order = generator.permutation(len(labels))
    losses = [train_on(order[i : i + BATCH_SIZE]) for i in range(0, len(order), BATCH_SIZE)]
    mean_loss = sum(losses) / len(losses)
    print(f"epoch {epoch}: loss {mean_loss:.4f}, test accuracy {measure_accuracy():.2%}")
