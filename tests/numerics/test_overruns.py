"""Kernels that read whole vectors stay inside their operands, which here border on guard pages."""

import ctypes
import mmap

import numpy as np
import pytest

from support.arrays import DTYPES, unwrap, widen, wrap

N_PAGES = 64


@pytest.fixture(scope="module")
def arena():
    memory = np.frombuffer(mmap.mmap(-1, (N_PAGES + 2) * mmap.PAGESIZE), np.uint8)
    for guard in (memory[: mmap.PAGESIZE], memory[-mmap.PAGESIZE :]):
        assert ctypes.CDLL(None).mprotect(ctypes.c_void_p(guard.ctypes.data), guard.size, 0) == 0
    return memory[mmap.PAGESIZE : -mmap.PAGESIZE]


@pytest.mark.parametrize("name", ["ui8", "bf16", "f16", "i32", "f32", "f64"])
@pytest.mark.parametrize("at_end", [False, True])
def test_operands_at_the_edges_of_memory(rng, arena, name, at_end):
    elements = arena.view(DTYPES[name])
    elements[:] = rng.integers(0, 2, elements.size)
    for n_rows, n_columns in [
        (1, 1),
        (1, 9),
        (1, 15),
        (1, 255),
        (1, 382),
        (9, 2),
        (17, 3),
        (16, 2),
        (24, 5),
        (9, 9),
        (67, 3),
        (2, 259),
        (8, 7),
        (33, 17),
        (5, 131),
        (3, 2049),
    ]:
        size = n_rows * n_columns
        flat = elements[-size:] if at_end else elements[:size]
        matrix = flat.reshape(n_rows, n_columns)
        gapped = [flat[None, (size - 1) % step * at_end :: step] for step in (2, 3)]
        for array in (matrix, matrix[::-1], *gapped):
            x, wide = wrap(array), widen(array).astype(np.float64)
            for actual, expected in [
                (x.add(x), wide + wide),
                (x.sum_axes([1], False), wide.sum(1)),
                (x.sum_axes([0], False), wide.sum(0)),
                (x.argmax_axes([1], False), wide.argmax(1)),
                (x.cumulative_sum(1, False), wide.cumsum(1)),
                (x.sort(1, False), np.sort(wide, 1)),
                (x.transpose().flatten(), wide.T.ravel()),
            ]:
                actual = unwrap(actual)
                np.testing.assert_array_equal(widen(actual), widen(expected.astype(actual.dtype)))


@pytest.mark.parametrize("name", ["i32", "f32", "f64"])
@pytest.mark.parametrize("at_end", [False, True])
def test_products_at_the_edges_of_memory(rng, arena, name, at_end):
    elements = arena.view(DTYPES[name])
    elements[:] = rng.integers(0, 2, elements.size)

    def place(*shape):
        size = np.prod(shape)
        return (elements[-size:] if at_end else elements[:size]).reshape(shape)

    for m, k, n in [
        (1, 67, 35),
        (3, 203, 45),
        (9, 77, 301),
        (16, 16, 16),
        (53, 131, 9),
        (55, 99, 83),
    ]:
        for a in (place(m, k), place(k, m).T):
            for b in (place(k, n), place(n, k).T):
                np.testing.assert_array_equal(unwrap(wrap(a).matmul(wrap(b))), a @ b)
    for shape in [(1, 2, 5, 7), (1, 2, 3, 37)] if name != "i32" else []:
        images = place(*shape)
        for use in (
            lambda x: x.conv2d(wrap(place(2, 1, 3, 3)), None, [], [1], [], 2),
            lambda x: x.conv2d(wrap(place(5, 2, 1, 3)), None, [1, 2], [], [], 1),
            lambda x: x.resize_bilinear(2, 19, False),
            lambda x: x.resize_bilinear(9, 19, False),
        ):
            assert use(wrap(images)).equal(use(wrap(images.copy())))


@pytest.mark.parametrize("name", ["bf16", "f32", "f64"])
@pytest.mark.parametrize("at_end", [False, True])
def test_layers_at_the_edges_of_memory(rng, arena, name, at_end):
    elements = arena.view(DTYPES[name])
    elements[:] = rng.integers(-4, 5, elements.size)

    def run_layers(x, weight, axis):
        return x.silu(), x.softmax(axis), x.layer_norm(weight, weight, 1e-5, [axis])

    for shape in [(1, 1), (3, 5), (17, 33), (53, 19), (5, 131), (3, 2051)]:
        for axis, lane in (0, (shape[0], 1)), (1, shape[1:]):
            arrays = [
                (elements[-np.prod(each) :] if at_end else elements[: np.prod(each)]).reshape(each)
                for each in (shape, lane)
            ]
            inside = run_layers(*(wrap(each.copy()) for each in arrays), axis)
            for actual, expected in zip(run_layers(*map(wrap, arrays), axis), inside, strict=True):
                assert actual.equal(expected)


@pytest.mark.parametrize("name", ["bf16", "f32", "f64"])
@pytest.mark.parametrize("at_end", [False, True])
def test_images_and_batches_at_the_edges_of_memory(rng, arena, name, at_end):
    """The same calls on a copy, which has room around it, give what to expect."""
    elements = arena.view(DTYPES[name])
    elements[:] = rng.integers(-2, 3, elements.size)
    dense, depthwise = (wrap(np.ones(s, DTYPES[name])) for s in [(19, 9, 3, 3), (9, 1, 3, 3)])
    for width in (3, 13, 29):
        size = 2 * 9 * 7 * width
        flat = elements[-size:] if at_end else elements[:size]
        channels_last = flat.reshape(2, 7, width, 9).transpose(0, 3, 1, 2)
        for array in (flat.reshape(2, 9, 7, width), channels_last):
            for call in [
                lambda x: x.conv2d(dense, None, [], [1], [], 1),
                lambda x: x.conv2d(depthwise, None, [], [1], [], 9),
                lambda x: x.max_pool2d([3], [2], [1], [], True),
                lambda x: x.avg_pool2d([3], [1], [1], False, True),
                lambda x: x.resize_bilinear(9, 37, False),
                lambda x: x.matmul(x.mT),
                lambda x: x.mT.matmul(x),
                lambda x: x.vecdot(x, -1),
                lambda x: x.vecdot(x, 0),
            ]:
                expected = unwrap(call(wrap(array.copy())))
                np.testing.assert_array_equal(unwrap(call(wrap(array))), expected)
