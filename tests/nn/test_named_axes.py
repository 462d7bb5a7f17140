"""Convolution, pooling and resizing find their axes by name."""

import itertools

import numpy as np
import pytest
from PIL import Image

import gtensor as gt
from gtensor import nn
from support.arrays import fails

WEIGHT = np.random.default_rng(0).normal(size=(4, 3, 3, 2))
ON_IMAGES = {
    "resize": lambda x: nn.resize_bilinear(x, (4, 9)),
    "max": lambda x: nn.max_pool2d(x, (2, 3)),
    "average": lambda x: nn.avg_pool2d(x, (3, 2), 1, (1, 0)),
    "convolve": lambda x: nn.conv2d(x, WEIGHT, np.arange(4.0), (1, 2), (1, 0)),
}
ON_SIGNALS = {
    "max": lambda x: nn.max_pool1d(x, 2),
    "average": lambda x: nn.avg_pool1d(x, 3, 1),
    "convolve": lambda x: nn.conv1d(x, WEIGHT[..., 0]),
}


def run(layer, array, names=None):
    x = gt.asarray(array, names=names)
    x.requires_grad = True
    result = layer(x)
    gt.sum(result * result).backward()
    return result, np.asarray(x.grad)


def check_every_order(layer, array, names):
    """Unnamed axes in the usual order are compared with NumPy elsewhere."""
    expected, gradient = run(layer, array)
    for order in itertools.permutations(range(array.ndim)):
        given = tuple(names[axis] for axis in order)
        result, found = run(layer, array.transpose(order), given)
        np.testing.assert_allclose(result.detach(), np.asarray(expected.detach()).transpose(order))
        np.testing.assert_allclose(found, gradient.transpose(order), atol=1e-12)
        assert given == names or result.names == given


@pytest.mark.parametrize("layer", ON_IMAGES)
def test_images(rng, layer):
    array, names = rng.normal(size=(2, 3, 6, 7)), ("page", "channel", "height", "width")
    check_every_order(ON_IMAGES[layer], array, names)
    check_every_order(ON_IMAGES[layer], array[0], names[1:])


@pytest.mark.parametrize("layer", ON_SIGNALS)
def test_signals(rng, layer):
    check_every_order(ON_SIGNALS[layer], rng.normal(size=(2, 3, 7)), ("batch", "channel", "length"))


@pytest.mark.parametrize("names", [(None, None, "channels"), ("height", "width", None)])
def test_some_names_are_enough(rng, names):
    x = gt.asarray(rng.normal(size=(8, 9, 3)), names=names)
    assert nn.max_pool2d(nn.conv2d(x, WEIGHT), 2).shape == (3, 4, 4)


def test_a_loaded_image_is_resized_as_pillow_does(rng, tmp_path):
    pixels = rng.integers(0, 256, (5, 7, 3), "u1")
    Image.fromarray(pixels).save(tmp_path / "a.png")
    result = nn.resize_bilinear(gt.load(tmp_path / "a.png") / 255, (12, 10))
    assert result.names == ("height", "width", "channel")
    expected = Image.fromarray(pixels).resize((10, 12), Image.Resampling.BILINEAR)
    np.testing.assert_allclose(np.asarray(result) * 255, expected, atol=1.01)


def test_a_weight_s_window_is_found_by_name(rng):
    x = rng.normal(size=(3, 6, 7))
    swapped = gt.asarray(WEIGHT.swapaxes(2, 3), names=(None, None, "width", "height"))
    np.testing.assert_allclose(nn.conv2d(x, swapped), nn.conv2d(x, WEIGHT))
    with fails("NAME", "first two"):
        nn.conv2d(x, gt.asarray(WEIGHT, names=("height", "width", "in", "out")))


def test_same_padding(rng):
    array, names = rng.normal(size=(2, 3, 6, 7)), ("page", "channel", "height", "width")
    check_every_order(lambda x: nn.conv2d(x, WEIGHT, padding="same"), array, names)
    signals, names = array[:, :, 0], ("batch", "channel", "length")
    check_every_order(lambda x: nn.conv1d(x, WEIGHT[:, :, 0], padding="same"), signals, names)


@pytest.mark.parametrize("training", [False, True])
def test_batch_norm(rng, training):
    def layer(x):
        mean, variance = gt.asarray([0.0, 1.0, 2.0]), gt.asarray([1.0, 2.0, 3.0])
        return nn.batch_norm(x, mean, variance, training=training) + x

    check_every_order(layer, rng.normal(size=(3, 3, 3, 3)), ("page", "channel", "height", "width"))
