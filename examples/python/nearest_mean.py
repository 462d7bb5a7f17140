"""Classifies Fashion-MNIST by the nearest class mean.

The data set is by Han Xiao, Kashif Rasul and Roland Vollgraf (Zalando Research, MIT licence).
Usage: python3 nearest_mean.py [FOLDER]
"""

import sys

import gi

gi.require_version("GTensor", "1.0")

from gi.repository import Gio, GTensor

FOLDER = sys.argv[1] if len(sys.argv) > 1 else "/usr/share/datasets/fashion-mnist"
N_CLASSES = 10
N_PIXELS = 28 * 28
IMAGES_HEADER = 16
LABELS_HEADER = 8


def read_idx(name: str, header: int, width: int) -> GTensor.Tensor:
    """Reads a gzipped IDX file of bytes, as rows of the given width."""
    packed = Gio.File.new_for_path(f"{FOLDER}/{name}").read(None)
    gzip = Gio.ZlibDecompressor.new(Gio.ZlibCompressorFormat.GZIP)
    output = Gio.MemoryOutputStream.new_resizable()
    output.splice(
        Gio.ConverterInputStream.new(packed, gzip), Gio.OutputStreamSpliceFlags.CLOSE_TARGET, None
    )
    data = output.steal_as_bytes()
    whole = GTensor.Tensor.new(GTensor.DataType.from_name("ui8"), data, [data.get_size()], [], [])
    return whole.slice(header, data.get_size()).reshape([-1, width])


train_images = read_idx("train-images-idx3-ubyte.gz", IMAGES_HEADER, N_PIXELS)
train_labels = read_idx("train-labels-idx1-ubyte.gz", LABELS_HEADER, 1)
test_images = read_idx("t10k-images-idx3-ubyte.gz", IMAGES_HEADER, N_PIXELS)
test_labels = read_idx("t10k-labels-idx1-ubyte.gz", LABELS_HEADER, 1)
n_images = test_labels.get_size()
distances = GTensor.Tensor.empty(GTensor.DataType.from_name("f64"), [n_images, N_CLASSES])

for label in range(N_CLASSES):
    members = train_labels.eq(GTensor.Tensor.literal_int64(label))
    mean = train_images.multiply(members).sum_axes([0], False).divide(members.sum())
    distances.index_axis(1, label).assign(test_images.subtract(mean).square().sum_axes([1], False))

n_right = distances.argmin_axes([1], True).eq(test_labels).sum()
print(f"{n_right} of {n_images} test images right")
