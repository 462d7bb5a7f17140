"""What is timed: each case is a NumPy call and the library's equivalent, on the same inputs."""

from collections.abc import Callable
from dataclasses import dataclass

import ml_dtypes
import numpy as np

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
    tolerance: float = 1e-6


def floats(*shape):
    return RNG.random(shape, np.float32) + np.float32(0.5)


def divide():
    three = Tensor.literal_double(3)
    for label, n in SIZES.items():
        side = SIDES[label]
        yield Case(f"divide, {label}", [floats(n), floats(n)], np.divide, Tensor.divide)
        yield Case(f"divide by a scalar, {label}", [floats(n)], lambda a: a / 3, lambda a: a.divide(three))
        yield Case(f"divide, stride 2, {label}", [floats(2 * n)[::2], floats(2 * n)[::2]], np.divide, Tensor.divide)
        yield Case(f"divide by a transpose, {label}", [floats(side, side), floats(side, side).T], np.divide, Tensor.divide)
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


FAMILIES = {family.__name__: family for family in (divide, casts, functions, sums)}
