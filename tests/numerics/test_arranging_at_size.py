"""Arranging and creating at sizes that reach the CPU's own jobs, and its threads."""

import numpy as np
import pytest
from gi.repository import GTensor

import gtensor as gt
from support.arrays import (
    assert_same,
    at_any_thread_count,
    fails,
    random_values,
    scramble,
    unwrap,
    wrap,
)

SIZES = ["ui8", "f16", "f32", "i64", "c128"]


def layouts(rng, name, shape):
    yield random_values(rng, name, shape)
    yield random_values(rng, name, (*shape[:-1], 2 * shape[-1]))[..., ::2]
    yield random_values(rng, name, shape)[..., ::-1]
    yield scramble(rng, random_values(rng, name, shape))


@pytest.mark.parametrize("name", SIZES)
@pytest.mark.parametrize("shape", [(20_011,), (130, 301), (3, 50, 7)])
def test_a_few_tensors_are_interleaved(rng, name, shape):
    arrays = list(layouts(rng, name, shape))
    for count in (2, 3, 4):
        stacked = at_any_thread_count(
            lambda n=count: gt.stack(list(map(wrap, arrays[:n])), axis=-1)
        )
        assert_same(stacked, np.stack(arrays[:count], -1))
        for array in arrays:
            assert_same(gt.repeat(wrap(array), count, axis=-1), np.repeat(array, count, -1))


def test_views_that_start_together_are_told_apart():
    line = np.arange(2000)
    parts = [line[:1000], line[::2]]
    assert_same(gt.stack([wrap(part) for part in parts], axis=1), np.stack(parts, 1))


@pytest.mark.parametrize("name", SIZES)
@pytest.mark.parametrize("shape", [(300, 200), (1, 33), (2, 3, 40, 70)])
def test_triangles_of_long_rows(rng, name, shape):
    for array in layouts(rng, name, shape):
        for offset in (0, 1, -1, 32, -39, 500, -500):
            assert_same(wrap(array).tril(offset), np.tril(array, offset))
            assert_same(wrap(array).triu(offset), np.triu(array, offset))
        assert_same(wrap(array).tril(2**63 - 1), array)
        assert_same(wrap(array).triu(-(2**63)), array)


@pytest.mark.parametrize("mode", ["constant", "edge", "reflect", "symmetric", "wrap"])
@pytest.mark.parametrize("shape", [(16,), (20_000,), (1, 17), (200, 150), (2, 1, 3, 20)])
def test_borders_of_long_rows(rng, mode, shape):
    for name in SIZES:
        for array in layouts(rng, name, shape):
            widths = rng.integers(0, 5, (len(shape), 2))
            widths[-1] *= rng.choice([1, 20])
            widths[max(len(shape) - 2, 0)] *= 3
            options = {"constant_values": 7} if mode == "constant" else {}
            padded = gt.pad(wrap(array), widths.tolist(), mode=mode, value=7)
            assert_same(padded, np.pad(array, widths, mode, **options))


def test_a_border_must_fit_the_type():
    with fails("OVERFLOW", "300"):
        wrap(np.zeros(100, np.uint8)).pad(
            [1, 1], GTensor.PadMode.CONSTANT, gt.asarray(300).to_scalar()
        )


@pytest.mark.parametrize(
    ("function", "adjoint"),
    [
        (lambda x: gt.tril(x, k=3), lambda g: np.tril(g, 3)),
        (lambda x: gt.triu(x, k=-2), lambda g: np.triu(g, -2)),
        (lambda x: gt.repeat(x, 3, axis=1), lambda g: g.reshape(40, 50, 3).sum(2)),
        (lambda x: gt.pad(x, 2), lambda g: g[2:-2, 2:-2]),
    ],
)
def test_gradients(rng, function, adjoint):
    x = wrap(rng.random((40, 50)))
    weights = rng.integers(100, size=function(x).shape).astype(float)
    assert_same(gt.grad(lambda x: gt.sum(function(x) * wrap(weights)))(x), adjoint(weights))


def test_zeros_are_written_over_reused_memory():
    labels = np.arange(300)
    for make, expected in [
        (lambda: gt.zeros((300, 400)), np.zeros((300, 400))),
        (lambda: gt.zeros_like(wrap(np.ones((300, 400)))), np.zeros((300, 400))),
        (lambda: gt.eye(300, 400), np.eye(300, 400)),
        (lambda: gt.one_hot(wrap(labels), 400), np.eye(300, 400)),
    ]:
        assert unwrap(gt.ones((300, 400))).all()
        assert_same(make(), expected)
    assert_same(gt.one_hot(wrap(labels[:3]), 9000), np.eye(3, 9000))


@pytest.mark.parametrize("shape", [(20_000,), (200, 150), (30, 40, 3), (5, 1, 6, 20)])
def test_long_rows_are_rolled(rng, shape):
    for array in layouts(rng, "f32", shape):
        assert_same(gt.roll(wrap(array), -77), np.roll(array, -77))
        for n_axes in range(1, len(shape) + 1):
            axes, shifts = tuple(range(n_axes)), rng.integers(-300, 300, n_axes).tolist()
            assert_same(gt.roll(wrap(array), shifts, axis=axes), np.roll(array, shifts, axes))


@pytest.mark.parametrize("mode", ["constant", "edge", "reflect", "wrap"])
def test_images_are_padded_around_their_channels(rng, mode):
    widths = [(0, 0), (1, 2), (50, 3), (0, 0)]
    for array in layouts(rng, "ui8", (2, 30, 40, 3)):
        assert_same(gt.pad(wrap(array), widths, mode=mode), np.pad(array, widths, mode))


@pytest.mark.parametrize("name", ["ui8", "i16", "i32", "i64"])
def test_short_rows_with_gaps_between_them(rng, name):
    for width in [*range(1, 36), 63, 64, 65, 100, 127, 256, 257]:
        a, b = (random_values(rng, name, (3000 // width + 9, width + 3)) for _ in range(2))
        x, y = gt.asarray(a, copy=True), gt.asarray(b, copy=True)
        assert_same(
            gt.concat([x[::-1, 3:], y[:, :-3]], axis=1), np.hstack([a[::-1, 3:], b[:, :-3]])
        )
        assert_same(x[:, 3:] - y[:, 1:-2], a[:, 3:] - b[:, 1:-2])
        assert_same(x[:, 3:] > y[0, 3:], a[:, 3:] > b[0, 3:])
        for left, right in [(x, y), (a, b)]:
            left[:, 1:-2] += right[:, 3:]
            right[:, 2:-1] = left[:, :-3]
            left[:, 3:] = left[:, :-3]
        assert_same(x, a)
        assert_same(y, b)
