"""Convolution by its definition, a tap at a time in NumPy."""

import numpy as np

from gtensor import nn
from support.arrays import DTYPES, scramble, wrap
from support.networks import values_of


def count_places(length, size, stride, padding, dilation, ceil_mode=False):
    room = (length + 2 * padding - dilation * (size - 1) - 1) / stride
    places = int(np.ceil(room) if ceil_mode else np.floor(room)) + 1
    return places - (ceil_mode and (places - 1) * stride >= length + padding)


def each_tap(shape, settings, ceil_mode=False):
    """Gives a tap, the index of what it reads, and whether that lies inside the image."""
    axes = list(zip(shape[2:], *settings, strict=True))
    for tap in np.ndindex(*settings[0]):
        y, x = (
            np.arange(count_places(*axis, ceil_mode)) * axis[2] - axis[3] + k * axis[4]
            for axis, k in zip(axes, tap, strict=True)
        )
        inside = ((y >= 0) & (y < shape[2]))[:, None] & (x >= 0) & (x < shape[3])
        yield tap, (..., y.clip(0, shape[2] - 1)[:, None], x.clip(0, shape[3] - 1)), inside


def convolve(x, weight, seed, settings, groups):
    """The result, and the gradients of both operands."""
    result, of_x, of_weight = np.zeros(seed.shape), np.zeros(x.shape), np.zeros(weight.shape)

    def grouped(images):
        return images.reshape(len(images), groups, images.shape[1] // groups, -1)

    for tap, index, inside in each_tap(x.shape, settings):
        pixels = grouped(np.where(inside, x[index], 0))
        matrix = weight[..., *tap].reshape(groups, -1, weight.shape[1])
        result += (matrix @ pixels).reshape(seed.shape)
        of_weight[..., *tap] = (grouped(seed) @ pixels.mT).sum(0).reshape(weight.shape[:2])
        shares = (matrix.mT @ grouped(seed)).reshape(*x.shape[:2], *inside.shape)
        # A tap reads no pixel of the image twice.
        rows, columns = (np.broadcast_to(each, inside.shape)[inside] for each in index[1:])
        of_x[..., rows, columns] += shares[..., inside]
    return result, of_x, of_weight


def check_convolution(rng, name, shape, n_outputs, settings, groups):
    """Small integers add up exactly in any order, so results must be right to the last bit."""

    def integers(*shape):
        values = rng.integers(-3, 4, shape).astype(float)
        return wrap(scramble(rng, values.astype(DTYPES[name]))), values

    operands, (x, weight, bias) = zip(
        integers(*shape),
        integers(n_outputs, shape[1] // groups, *settings[0]),
        integers(n_outputs),
        strict=True,
    )
    for operand in operands:
        operand.requires_grad = True
    result = nn.conv2d(*operands, *settings[1:], groups)
    places = [count_places(*axis) for axis in zip(shape[2:], *settings, strict=True)]
    seed, seeds = integers(shape[0], n_outputs, *places)
    result.backward(seed)
    maps, of_x, of_weight = convolve(x, weight, seeds, settings, groups)
    for found, expected in zip(
        [result, *(operand.grad for operand in operands)],
        [maps + bias[:, None, None], of_x, of_weight, seeds.sum((0, 2, 3))],
        strict=True,
    ):
        assert (found.dtype, found.shape) == (operands[0].dtype, expected.shape)
        np.testing.assert_array_equal(values_of(found), expected.astype(DTYPES[name]).astype(float))


def random_settings(rng, pooling=False):
    """An image's size, and for each axis a window's size, stride, padding and dilation."""
    size, stride, dilation = (
        rng.integers(1, 6, 2),
        rng.choice([1, 1, 2, 3, 4], 2),
        rng.choice([1, 1, 1, 2, 3], 2),
    )
    padding = rng.integers(0, size // 2 + 1 if pooling else size + 2)
    least = np.maximum(dilation * (size - 1) + 1 - 2 * padding, dilation if pooling else 1)
    image = least + rng.choice([0, 1, 4, 9, 16, 37], 2)
    return image.tolist(), [each.tolist() for each in (size, stride, padding, dilation)]
