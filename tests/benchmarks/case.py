"""How a case is described. Each module of cases/ is a family, and lists its own in `CASES`.

    Case("row sums", "xp.sum(a, axis=1)", a=uniform(4096, 4096), target=1.0)

The second argument is what every library runs, unless a keyword gives one its own way (`ours`,
`numpy`, `torch`, `jax`, `numexpr`) or None to leave it out. numexpr, polars and pyarrow take
part only where they are given a way. A way is one of:

- An expression over the inputs. `xp` is the library's namespace, and `f32`, `bf16` and so on are
  its types; see libraries.py for other names. JAX's is jitted.
- Such an expression with a backward pass, a choice of layouts or a write: see ways.py.
- For a whole program, a function `prepare(xp, **inputs)` that does the untimed work, jitting
  included, and returns a function of no arguments to be timed. It may raise `Unavailable`.

Each gives an array, or a sequence whose first array is checked. None may write to an input.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import ml_dtypes
import numpy as np

PEERS = ("numpy", "torch", "jax", "numexpr", "polars", "pyarrow")
LIBRARIES = ("ours", *PEERS)
K, M = 1 << 10, 1 << 20

DTYPES = {
    "bool": "bool",
    **{f"i{bits}": f"int{bits}" for bits in (8, 16, 32, 64)},
    **{f"ui{bits}": f"uint{bits}" for bits in (8, 16, 32, 64)},
    "f16": "float16",
    "bf16": "bfloat16",
    "f32": "float32",
    "f64": "float64",
    "c64": "complex64",
    "c128": "complex128",
}


class Unavailable(Exception):
    """A library can't run a case here, for the reason given."""


def numpy_dtype(name):
    return np.dtype(ml_dtypes.bfloat16 if name == "bf16" else DTYPES[name])


@dataclass(frozen=True)
class Input:
    """An array that `draw(rng, shape, *parameters)` makes once, for every library to copy."""

    draw: Callable
    shape: tuple
    dtype: str = "f32"
    parameters: tuple = ()
    # Taken before timing, except by JAX, which has no strides and takes it inside the jitted call.
    view: Callable | None = None

    def viewed(self, view):
        return replace(self, view=view)

    @property
    def T(self):
        return self.viewed(lambda x: x.mT)

    def make(self, seed):
        values = self.draw(np.random.default_rng(seed), self.shape, *self.parameters)
        return np.asarray(values).astype(numpy_dtype(self.dtype), order="C", copy=False)

    @property
    def n_bytes(self):
        return math.prod(self.shape) * numpy_dtype(self.dtype).itemsize


def _uniform(rng, shape, dtype):
    return rng.random(shape, np.float64 if dtype == "f64" else np.float32) + 0.5


def _normal(rng, shape, dtype, deviation):
    return rng.standard_normal(shape, np.float64 if dtype == "f64" else np.float32) * deviation


def _between(rng, shape, dtype, low, high):
    values = rng.random(shape, np.float64 if dtype == "f64" else np.float32) * (high - low) + low
    if dtype.startswith("c"):
        return values + 1j * values[::-1]
    return values.astype(np.int64) if "i" in dtype else values


def _integers(rng, shape, end):
    return rng.integers(0, end, shape)


def uniform(*shape, dtype="f32"):
    """From 0.5 to 1.5."""
    return Input(_uniform, shape, dtype, (dtype,))


def between(low, high, *shape, dtype="f32"):
    return Input(_between, shape, dtype, (dtype, low, high))


def normal(*shape, dtype="f32", deviation=1.0):
    return Input(_normal, shape, dtype, (dtype, deviation))


def integers(*shape, end, dtype="i64"):
    return Input(_integers, shape, dtype, (end,))


class Case:
    """Keywords other than those below are inputs, or the libraries' own ways.

    c: the call in C, an expression or statements with a `return` (see driver.h), or None. By
        default it is translated from our expression, where from_c.py can.
    reference: a peer whose result is taken as right, or else an expression for NumPy.
    tolerance: the error allowed, relative to each element plus the mean magnitude.
    check: replaces that comparison with `check(actual, expected)`, which returns a bool.
    target, c_target: the least ratio wanted with all threads, from Python and from C.
    floor: the least ratio that any large case should have.
    flops: for a case that arithmetic bounds. The others are held against the bandwidth.
    traffic: the bytes it must move, if not those of its inputs and result.
    large: whether it counts as having 64k elements, if its inputs and result don't tell.
    memory: whether to measure the peak memory of a call.
    memory_limit: the most bytes that ours may take, its result included. It implies `memory`.
    warms_up: whether a round starts with an untimed call even if that is slow.
    rounds, one_thread: let a long program run fewer times, or only with all threads.
    """

    # The recipe and setting of a generated case.
    origin = None

    def __init__(
        self,
        name,
        way,
        /,
        *,
        c=...,
        reference="numpy",
        tolerance=1e-6,
        check=None,
        target=None,
        c_target=None,
        floor=0.9,
        flops=None,
        traffic=None,
        large=None,
        memory=False,
        memory_limit=None,
        warms_up=False,
        rounds=None,
        one_thread=True,
        **others,
    ):
        # An input may be named c too.
        if isinstance(c, Input):
            others["c"], c = c, None
        self.name, self.c = name, c
        self.reference, self.tolerance, self.check = reference, tolerance, check
        self.target, self.c_target, self.floor = target, c_target, floor
        self.flops, self.traffic, self.large = flops, traffic, large
        self.memory, self.memory_limit = memory or memory_limit is not None, memory_limit
        self.warms_up, self.rounds, self.one_thread = warms_up, rounds, one_thread
        self.inputs = {key: value for key, value in others.items() if isinstance(value, Input)}
        ways = dict.fromkeys(LIBRARIES) | dict.fromkeys(["ours", "numpy", "torch", "jax"], way)
        if unknown := set(others) - set(ways) - set(self.inputs):
            raise TypeError(f"{name}: {', '.join(sorted(unknown))} is no input, library or option")
        ways = {library: others.get(library, default) for library, default in ways.items()}
        self.ways = {library: way for library, way in ways.items() if way is not None}

    def accepts(self, actual, expected):
        if self.check is not None:
            return bool(self.check(actual, expected))
        return actual.shape == expected.shape and _is_close(actual, expected, self.tolerance)


def _is_close(actual, expected, tolerance):
    actual, expected = actual.reshape(-1), expected.reshape(-1)
    # Pieces stay in cache, which makes the check of a large result several times quicker.
    for start in range(0, expected.size, 32 * K):
        a, e = actual[start : start + 32 * K], expected[start : start + 32 * K]
        if np.array_equal(a, e):
            continue
        wide = np.complex128 if e.dtype.kind == "c" else np.float64
        a, e = a.astype(wide), e.astype(wide)
        if tolerance == 0 or not np.all(abs(a - e) <= tolerance * (abs(e) + abs(e).mean())):
            return False
    return True
