"""Overlapping windows take memory in proportion to their operands. A copy of all the windows of
any case here would take over twice the cap."""

import numpy as np
import pytest

import gtensor as gt
from gtensor import nn
from support.arrays import unwrap
from support.caps import cap_memory, in_child

CAP_MEGABYTES = 100


def tracked_ones(*shape):
    ones = gt.ones(shape, dtype=gt.float32)
    ones.requires_grad = True
    return ones


def count_windows(image, window):
    """How many windows lie over each pixel."""
    rows, columns = (
        np.convolve(np.ones(length - size + 1), np.ones(size))
        for length, size in zip(image, window, strict=True)
    )
    return np.outer(rows, columns)


SHAPES = pytest.mark.parametrize(
    ("image", "window"),
    [((256, 256), (46, 46)), ((1, 30_000), (1, 2500)), ((30_000, 1), (2500, 1))],
)


@SHAPES
@in_child(seconds=20)
def test_convolution(image, window):
    cap_memory(CAP_MEGABYTES)
    x, weight = tracked_ones(1, *image), tracked_ones(1, 1, *window)
    result = nn.conv2d(x, weight)
    gt.sum(result).backward()
    assert (unwrap(result) == weight.size).all() and (unwrap(weight.grad) == result.size).all()
    assert (unwrap(x.grad) == count_windows(image, window)).all()


@pytest.mark.parametrize(
    ("image", "window"), [((1080, 1920), (101, 101)), ((1, 30_000), (1, 2500))]
)
@in_child(seconds=20)
def test_average_pooling(image, window):
    cap_memory(CAP_MEGABYTES)
    x = tracked_ones(1, *image)
    result = nn.avg_pool2d(x, window, 1)
    gt.sum(result * int(np.prod(window))).backward()
    cap_memory(None)
    assert (unwrap(result) == 1).all()
    assert (unwrap(x.grad) == count_windows(image, window)).all()


@SHAPES
@in_child(seconds=20)
def test_max_pooling(image, window):
    cap_memory(CAP_MEGABYTES)
    x = tracked_ones(1, *image)
    result = nn.max_pool2d(x, window, 1)
    gt.sum(result).backward()
    assert (unwrap(result) == 1).all()
    firsts = np.pad(np.ones(result.shape[1:]), [(0, size - 1) for size in window])
    assert (unwrap(x.grad) == firsts).all()


@pytest.mark.parametrize(("name", "expected"), [("sum", 46 * 46), ("mean", 1), ("var", 0)])
@in_child(seconds=20)
def test_reducing_views(name, expected):
    cap_memory(CAP_MEGABYTES)
    x = gt.ones((256, 256), dtype=gt.float32)
    windows = gt.sliding_window(gt.sliding_window(x, 46, axis=0), 46, axis=1)
    for view in (windows, gt.broadcast_to(x[..., None, None], (256, 256, 46, 46))):
        assert (unwrap(getattr(gt, name)(view, axis=(2, 3))) == expected).all()
