"""What is timed: each case is a NumPy call and the library's equivalent, on the same inputs."""

from collections.abc import Callable
from dataclasses import dataclass

import ml_dtypes
import numpy as np
from gi.repository import GTensor

from support.arrays import Tensor, data_type

SIZES = {"64k": 1 << 16, "1M": 1 << 20, "16M": 1 << 24}
SIDES = {"64k": 256, "1M": 1024, "16M": 4096}
RNG = np.random.default_rng(0)


@dataclass
class Case:
    name: str
    inputs: list
    numpy: Callable
    ours: Callable
    # None where the two results are random, and only their means can agree.
    tolerance: float | None = 1e-6


def floats(*shape):
    return RNG.random(shape, np.float32) + np.float32(0.5)


def divide():
    three = Tensor.literal_double(3)
    for label, n in SIZES.items():
        side = SIDES[label]
        yield Case(f"divide, {label}", [floats(n), floats(n)], np.divide, Tensor.divide)
        yield Case(
            f"divide by a scalar, {label}", [floats(n)], lambda a: a / 3, lambda a: a.divide(three)
        )
        yield Case(
            f"divide, stride 2, {label}",
            [floats(2 * n)[::2], floats(2 * n)[::2]],
            np.divide,
            Tensor.divide,
        )
        yield Case(
            f"divide by a transpose, {label}",
            [floats(side, side), floats(side, side).T],
            np.divide,
            Tensor.divide,
        )
    yield Case("divide [1M, 3] by [3]", [floats(1 << 20, 3), floats(3)], np.divide, Tensor.divide)


def casts():
    def cast(name, array, target, dtype):
        kind = data_type(target)
        return Case(name, [array], lambda a: a.astype(dtype), lambda a: a.astype(kind), 0)

    for label, n in SIZES.items():
        for name, dtype in {"f16": np.float16, "bf16": ml_dtypes.bfloat16}.items():
            yield cast(f"f32 to {name}, {label}", floats(n), name, dtype)
            yield cast(f"{name} to f32, {label}", floats(n).astype(dtype), "f32", np.float32)


def functions():
    for label, n in SIZES.items():
        yield Case(f"exp, {label}", [floats(n)], np.exp, Tensor.exp)
    for name in ("log", "tanh"):
        yield Case(f"{name}, 1M", [floats(1 << 20)], getattr(np, name), getattr(Tensor, name))


def sums():
    def along(name, array, axis):
        return Case(name, [array], lambda a: a.sum(axis), lambda a: a.sum_axes([axis], False), 1e-4)

    for label, n in SIZES.items():
        yield Case(f"sum, {label}", [floats(n)], np.sum, Tensor.sum)
        yield along(f"row sums, {label}", floats(SIDES[label], SIDES[label]), 1)
        yield along(f"column sums, {label}", floats(SIDES[label], SIDES[label]), 0)
    yield along("row sums of [1M, 3]", floats(1 << 20, 3), 1)
    yield Case("max, 16M", [floats(1 << 24)], np.max, Tensor.max)
    yield Case("argmax, 16M", [floats(1 << 24)], np.argmax, Tensor.argmax)


def products():
    def matmul(name, a, b):
        return Case(f"matmul {name}", [a, b], np.matmul, Tensor.matmul, 1e-5)

    for side in (64, 256, 1024):
        yield matmul(side, floats(side, side), floats(side, side))
    yield matmul("1000 x 777 x 333", floats(1000, 777), floats(777, 333))
    yield matmul("1024, transposed operands", floats(1024, 1024).T, floats(1024, 1024).T)
    yield matmul("1024, f64", RNG.random((1024, 1024)), RNG.random((1024, 1024)))
    yield matmul("256, i32", *RNG.integers(0, 99, (2, 256, 256), np.int32))
    yield matmul("4096 x (16 x 16)", floats(4096, 16, 16), floats(4096, 16, 16))
    yield matmul("by a vector, 16M", floats(4096, 4096), floats(4096))
    equation = "bhqd,bhkd->bhqk"
    yield Case(
        "einsum of attention scores",
        [floats(8, 8, 256, 64), floats(8, 8, 256, 64)],
        lambda a, b: np.einsum(equation, a, b, optimize=True),
        lambda a, b: Tensor.einsum(equation, [a, b]),
        1e-5,
    )


def indexing():
    n = 1 << 20
    yield Case("take, 1M", [floats(n), RNG.integers(0, n, n)], np.take, lambda a, i: a.take(i, 0))
    yield Case(
        "take 4k rows of 256",
        [floats(30000, 256), RNG.integers(0, 30000, 4096)],
        lambda a, i: a.take(i, 0),
        lambda a, i: a.take(i, 0),
    )
    yield Case("mask, 1M", [floats(n), floats(n) > 1], lambda a, mask: a[mask], Tensor.take_masked)
    yield Case(
        "bincount, 1M", [RNG.integers(0, 1000, n)], np.bincount, lambda a: a.bincount(None, 0)
    )


def arranging():
    yield Case(
        "concat, 2 x 1M",
        [floats(1024, 1024)] * 2,
        lambda *a: np.concat(a, 1),
        lambda *a: Tensor.concat(a, 1),
    )
    yield Case(
        "tile, 1M", [floats(256, 256)], lambda a: np.tile(a, (4, 4)), lambda a: a.tile([4, 4])
    )
    yield Case(
        "pad by reflection, 1M",
        [floats(1024, 1024)],
        lambda a: np.pad(a, 3, "reflect"),
        lambda a: a.pad([3] * 4, GTensor.PadMode.REFLECT, None),
    )


def statistics():
    yield Case("var, 1M", [floats(1 << 20)], np.var, lambda a: a.var(0), 1e-5)
    yield Case(
        "cumulative sum, 4M",
        [floats(1 << 22)],
        np.cumsum,
        lambda a: a.cumulative_sum(0, False),
        1e-3,
    )
    yield Case("median, 1M", [floats(1 << 20)], np.median, Tensor.median)
    yield Case(
        "histogram, 1M",
        [floats(1 << 20)],
        lambda a: np.histogram(a, 64, (0, 2))[0],
        lambda a: a.histogram_range(64, 0, 2, None)[0],
    )


def order():
    for label, n in {"100k": 10**5, "1M": 10**6}.items():
        values = RNG.standard_normal(n, np.float32)
        yield Case(f"sort, {label}", [values], np.sort, lambda a: a.sort(0, False))
        yield Case(
            f"stable argsort, {label}",
            [values],
            lambda a: np.argsort(a, stable=True),
            lambda a: a.argsort(0, False),
            0,
        )
    yield Case(
        "searchsorted, 1M in 64k",
        [np.sort(floats(1 << 16)), floats(1 << 20)],
        np.searchsorted,
        lambda a, b: a.searchsorted(b, GTensor.Side.LEFT),
        0,
    )
    yield Case(
        "unique, 1M i64", [RNG.integers(0, 10**5, 10**6)], np.unique, Tensor.unique_values, 0
    )


def random():
    ours, f32, n = GTensor.Generator(), data_type("f32"), 1 << 20
    yield Case(
        "uniform, 1M",
        [],
        lambda: RNG.random(n, np.float32),
        lambda: ours.uniform(f32, [n], 0, 1),
        None,
    )
    yield Case(
        "normal, 1M",
        [],
        lambda: RNG.standard_normal(n, np.float32),
        lambda: ours.normal(f32, [n], 0, 1),
        None,
    )


def linalg():
    matrix = RNG.random((512, 512)) + 512 * np.eye(512)
    yield Case("solve 512, f64", [matrix, RNG.random((512, 8))], np.linalg.solve, Tensor.solve)
    yield Case("svdvals 256, f64", [RNG.random((256, 256))], np.linalg.svdvals, Tensor.svdvals)
    yield Case(
        "inv 10k x (4 x 4), f64",
        [RNG.random((10000, 4, 4)) + 4 * np.eye(4)],
        np.linalg.inv,
        Tensor.inv,
    )


FAMILIES = {
    family.__name__: family
    for family in (
        divide,
        casts,
        functions,
        sums,
        products,
        indexing,
        arranging,
        statistics,
        order,
        random,
        linalg,
    )
}
