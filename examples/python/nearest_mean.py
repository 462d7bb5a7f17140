"""Classifies Fashion-MNIST by the nearest class mean.

The data set is by Han Xiao, Kashif Rasul and Roland Vollgraf (Zalando Research, MIT licence).
Usage: python3 nearest_mean.py [FOLDER]
"""

import sys
from pathlib import Path

import gtensor as gt

FOLDER = Path(sys.argv[1] if len(sys.argv) > 1 else "/usr/share/datasets/fashion-mnist")
N_CLASSES = 10
N_PIXELS = 28 * 28


def read_part(part: str) -> tuple[gt.Tensor, gt.Tensor]:
    pixels = gt.load(FOLDER / f"{part}-images-idx3-ubyte.gz")
    labels = gt.load(FOLDER / f"{part}-labels-idx1-ubyte.gz")
    return gt.reshape(pixels, (-1, N_PIXELS)), labels


train_images, train_labels = read_part("train")
test_images, test_labels = read_part("t10k")

members = gt.one_hot(train_labels, N_CLASSES).T
means = members @ train_images / gt.sum(members, axis=1, keepdims=True)
# The squared distance, less the image's own squared length, which is the same for every class.
distances = gt.vecdot(means, means) - 2 * (test_images @ means.T)

n_right = gt.sum(gt.argmin(distances, axis=1) == test_labels)
print(f"{n_right} of {len(test_labels)} test images right")
