"""Random numbers, which are the same for a seed at any thread count.

The names and arguments are NumPy's, but the numbers for a seed are not. The functions here draw
from one shared `Generator`, which `seed` restarts. Unless that gave it a seed, a forked child draws
other numbers than its parent.
"""

import functools
import hashlib
import math
import operator
import os
import secrets
from collections.abc import MutableSequence, Sequence
from typing import Any, cast

from _gtensor.attributes import KnownAttributes
from _gtensor.constants import is_tracked
from _gtensor.convert import Operand, as_operand, as_tensor
from _gtensor.data_type import DataTypeLike, as_data_type
from _gtensor.device import DeviceLike, as_device
from _gtensor.native import GTensor
from _gtensor_native import defaults
from gtensor._arguments import Axis, Shape, as_integers, as_target, find_axis, is_single
from gtensor._classes import Tensor
from gtensor._counts import BINOMIAL, POISSON
from gtensor._data_types import float64, int64
from gtensor._numpy_names import explain_missing_names
from gtensor._slopes import constant, with_slope

__all__ = [
    "Generator",
    "binomial",
    "choice",
    "default_rng",
    "exponential",
    "lognormal",
    "multivariate_normal",
    "normal",
    "permutation",
    "poisson",
    "rand",
    "randint",
    "randn",
    "random",
    "seed",
    "shuffle",
    "standard_normal",
    "uniform",
]


def _lengths(shape: Shape | None) -> list[int]:
    return [] if shape is None else as_integers(shape)


def _either(ours: Any, numpys: Any, default: object = ()) -> Any:
    """The value of a parameter that has NumPy's name too."""
    if numpys is None:
        return ours
    if ours is not default and ours is not None:
        raise TypeError("loc, scale and size are mean, std and shape: give only one of each")
    return numpys


def _require(name: str, holds: Tensor | bool, wording: str) -> None:
    if not (holds if isinstance(holds, bool) else holds.all()):
        raise ValueError(f"{name}: {wording}")


class Generator(KnownAttributes):
    """A stream of random numbers. A pickled or copied one goes on from the same place.

    A distribution's parameters may be arrays, which broadcast to the shape that is drawn, or give
    that shape if there is none. `size`, `loc` and `scale` are NumPy's names for `shape`, `mean` and
    `std`.
    """

    def __init__(self, seed: int, device: DeviceLike | None = None) -> None:
        self._native = GTensor.Generator.new(operator.index(seed))
        self._native.set_device(as_device(device))

    def random(self, size: Shape | None = None, dtype: DataTypeLike = float64) -> Tensor:
        """Draws evenly from 0 up to below 1."""
        return self._native.uniform(as_data_type(dtype), _lengths(size), 0, 1)

    def standard_normal(self, size: Shape | None = None, dtype: DataTypeLike = float64) -> Tensor:
        """Draws from the normal distribution with mean 0 and standard deviation 1."""
        return self._native.normal(as_data_type(dtype), _lengths(size), 0, 1)

    def uniform(
        self,
        low: float | Tensor = defaults.uniform.low,
        high: float | Tensor = defaults.uniform.high,
        shape: Shape | None = (),
        *,
        dtype: DataTypeLike = float64,
        size: Shape | None = None,
    ) -> Tensor:
        """Draws evenly from `low` up to below `high`."""
        lengths = _lengths(_either(shape, size))
        if is_single(low) and is_single(high):
            return self._draw("uniform", dtype, lengths, low, high)
        lengths, low, high = self._broadcast(lengths, low, high)
        span = high - low
        _require("uniform", (span >= 0) & span.isfinite(), "low to high must be a finite range")
        drawn = (low + self.random(lengths, dtype) * span).astype(as_data_type(dtype))
        # Rounding may have reached the end.
        return drawn.minimum(high.astype(drawn.dtype).nextafter(low.astype(drawn.dtype)))

    def normal(
        self,
        mean: float | Tensor = defaults.normal.mean,
        std: float | Tensor = defaults.normal.deviation,
        shape: Shape | None = (),
        *,
        dtype: DataTypeLike = float64,
        loc: float | Tensor | None = None,
        scale: float | Tensor | None = None,
        size: Shape | None = None,
    ) -> Tensor:
        """Draws from a normal distribution."""
        mean = _either(mean, loc, defaults.normal.mean)
        std = _either(std, scale, defaults.normal.deviation)
        lengths = _lengths(_either(shape, size))
        if is_single(mean) and is_single(std):
            return self._draw("normal", dtype, lengths, mean, std)
        lengths, mean, std = self._broadcast(lengths, mean, std)
        _require("normal", std >= 0, "a standard deviation is negative or NaN")
        drawn = mean.add(self.standard_normal(lengths, dtype).multiply(std))
        return drawn.astype(as_data_type(dtype))

    def _draw(
        self, name: str, dtype: DataTypeLike, lengths: list[int], first: Any, second: Any
    ) -> Tensor:
        draw = functools.partial(getattr(self._native, name), as_data_type(dtype), lengths)
        if not (is_tracked(first) or is_tracked(second)):
            return cast(Tensor, draw(first, second))

        # The same draws again, with the parameters 0 and 1, are the slope by the second parameter.
        counter = self._native.get_counter()
        drawn = draw(constant(first), constant(second))
        self._native.set_counter(counter)
        unit = draw(0, 1)
        drawn = with_slope(drawn, first, lambda: 1 - unit if name == "uniform" else 1)
        return with_slope(drawn, second, lambda: unit)

    def _place(self, values: Any) -> Tensor:
        """Lists and arrays have no device of their own, so they go to the generator's."""
        if isinstance(values, Tensor):
            return values
        return as_tensor(values).to_device(self._native.get_device())

    def _try_place(self, values: Any) -> Tensor | None:
        """None for items that no tensor can hold, such as strings or lists of unequal lengths."""
        try:
            return self._place(values)
        except (TypeError, ValueError, OverflowError):
            return None

    def _broadcast(
        self, size: Shape | None, first: Any, second: Any = 0
    ) -> tuple[list[int], Tensor, Tensor]:
        """The shape to draw, and two parameters as f64 tensors that broadcast to it."""
        if isinstance(first, int | float) and isinstance(second, int | float):
            return _lengths(size), as_operand(float(first)), as_operand(float(second))
        parts = [self._place(each).astype(float64) for each in (first, second)]
        lengths = _lengths(size) or list(Tensor.broadcast_arrays(parts)[0].shape)
        if any(each.ndim for each in parts):
            parts = [each.broadcast_to(lengths) for each in parts]
        return lengths, parts[0], parts[1]

    def _waits(self, lengths: list[int]) -> Tensor:
        return self.random(lengths).negative().log1p().abs()

    def exponential(self, scale: Operand = 1.0, size: Shape | None = None) -> Tensor:
        """Draws waiting times whose mean is `scale`."""
        lengths, scale, _ = self._broadcast(size, scale)
        _require("exponential", scale >= 0, "a scale is negative or NaN")
        return self._waits(lengths).multiply(scale)

    def lognormal(
        self, mean: float | Tensor = 0.0, sigma: float | Tensor = 1.0, size: Shape | None = None
    ) -> Tensor:
        """Draws numbers whose logarithm is normal, with that mean and standard deviation."""
        return self.normal(mean, sigma, size).exp()

    def laplace(
        self, loc: Operand = 0.0, scale: Operand = 1.0, size: Shape | None = None
    ) -> Tensor:
        """Draws from the double exponential distribution."""
        lengths, loc, scale = self._broadcast(size, loc, scale)
        _require("laplace", scale >= 0, "a scale is negative or NaN")
        return loc.add(self._waits(lengths).subtract(self._waits(lengths)).multiply(scale))

    def geometric(self, p: Operand, size: Shape | None = None) -> Tensor:
        """Draws how many trials it takes to succeed, if each does with the chance `p`."""
        lengths, p, _ = self._broadcast(size, p)
        _require("geometric", (p > 0) & (p <= 1), "p must be above 0, and at most 1")
        waits = self._waits(lengths).divide(p.negative().log1p().abs())
        return waits.floor().add(as_operand(1)).astype(int64)

    def poisson(self, lam: Operand = 1.0, size: Shape | None = None) -> Tensor:
        """Draws counts of independent events, whose mean is `lam`."""
        lengths, lam, _ = self._broadcast(size, lam)
        _require("poisson", (lam >= 0) & (lam <= 1e12), "lam must be from 0 to 1e12")
        return POISSON.draw(self._native, lengths, mean=lam)

    def binomial(self, n: int | Tensor, p: Operand, size: Shape | None = None) -> Tensor:
        """Draws how many of `n` trials succeed, if each does with the chance `p`."""
        lengths, n, p = self._broadcast(size, n, p)
        _require("binomial", (n >= 0) & (n <= 1e12) & n.eq(n.floor()), "n must be 0 to 1e12 trials")
        _require("binomial", (p >= 0) & (p <= 1), "p must be from 0 to 1")
        if n.eq(1).all():
            return (self.random(lengths) < p).astype(int64)
        rarer = p.minimum(1 - p)
        counts = BINOMIAL.draw(self._native, lengths, mean=n * rarer, n=n, p=rarer)
        return (p > 0.5).where(n.astype(int64).to_device(counts.device).subtract(counts), counts)

    def multivariate_normal(self, mean: Tensor, cov: Tensor, size: Shape | None = None) -> Tensor:
        """Draws normal vectors, along a last axis. `cov` is symmetric and positive semidefinite."""
        mean, cov = self._place(mean), self._place(cov)
        if mean.ndim != 1 or cov.shape != mean.shape * 2:
            raise ValueError(
                f"multivariate_normal: cov {cov.shape} doesn't match mean {mean.shape}"
            )
        values, vectors = cov.eigh()
        slack = values.max_magnitude() * math.sqrt(values.dtype.get_epsilon())
        is_valid = (values >= -slack) & cov.abs_diff(cov.mT).max().le(slack)
        _require("multivariate_normal", is_valid, "cov isn't symmetric and positive semidefinite")
        root = vectors.multiply(values.maximum(as_operand(0)).sqrt()).matmul(vectors.mT)
        return mean.add(self.standard_normal([*_lengths(size), mean.size]).matmul(root))

    def integers(
        self,
        low: int,
        high: int | None = None,
        shape: Shape | None = (),
        dtype: DataTypeLike = int64,
        endpoint: bool = False,
        *,
        size: Shape | None = None,
    ) -> Tensor:
        """Draws integers evenly from `low` up to below `high`, or with no `high`, below `low`."""
        low, high = as_integers([0, low] if high is None else [low, high])
        lengths = _lengths(_either(shape, size))
        return self._native.integers(as_data_type(dtype), lengths, low, high + bool(endpoint))

    def choice(
        self,
        a: int | Tensor | Sequence[Any],
        size: Shape | None = None,
        replace: bool = defaults.choice.replace,
        p: Tensor | None = None,
        axis: Axis = 0,
        shuffle: bool = True,
    ) -> Any:
        """Draws from `a` along an axis, or from the integers below it, always in random order.

        The chances are in proportion to `p`. From a sequence of objects that no tensor can hold,
        such as strings, it gives one of those, or a list of them.
        """
        weights = None if p is None else self._place(p)

        def draw(n: int) -> Tensor:
            return self._native.choice(n, _lengths(size), replace, weights)

        if is_single(a):
            return draw(operator.index(cast(int, a)))
        if (values := self._try_place(a)) is None:
            return _pick(cast(Sequence[Any], a), draw(len(cast(Sequence[Any], a))).tolist())
        axis = find_axis(values, axis)
        return values.take(draw(_length_along(values, axis)), axis)

    def categorical(
        self, logits: Tensor, axis: Axis = defaults.categorical.axis, size: Shape | None = None
    ) -> Tensor:
        """Draws an index along `axis`, with the chances `softmax(logits, axis)`.

        There is one draw for each place in the other axes, or in a `size` that those broadcast to.
        """
        logits = self._place(logits)
        return self._native.categorical(logits, find_axis(logits, axis), _lengths(size))

    def permutation(self, n: int | Tensor | Sequence[Any], axis: Axis = 0) -> Any:
        """Shuffles the integers below `n`, or a copy of an array along an axis."""
        if is_single(n):
            return self._native.permutation(operator.index(cast(int, n)))
        if (values := self._try_place(n)) is None:
            items = cast(Sequence[Any], n)
            return _pick(items, self._native.permutation(len(items)).tolist())
        axis = find_axis(values, axis)
        return values.take(self._native.permutation(_length_along(values, axis)), axis)

    def shuffle(self, x: Tensor | MutableSequence[Any], axis: Axis = 0) -> None:
        """Shuffles an array along an axis, or any mutable sequence, in place."""
        if isinstance(x, MutableSequence) and axis == 0:
            for place, item in enumerate(_pick(list(x), self.permutation(len(x)).tolist())):
                x[place] = item
        elif hasattr(x, "__array_interface__") and self._try_place(x) is None:
            # A NumPy array of strings or objects.
            array: Any = x
            array[...] = array.take(self.permutation(array.shape[axis]).tolist(), axis)
        else:
            target = as_target(cast(Tensor, x))
            target.assign(self.permutation(target, axis))

    def __reduce__(self) -> tuple[Any, ...]:
        arguments = self._native.get_seed(), self._native.get_device().get_name()
        return Generator, arguments, {"counter": self._native.get_counter()}

    def __setstate__(self, state: dict[str, int]) -> None:
        self._native.set_counter(state["counter"])


def _length_along(values: Tensor, axis: int) -> int:
    return values.moveaxis([axis], [0]).shape[0]


def _pick(items: Sequence[Any], indices: Any) -> Any:
    """The items at an index, or at nested lists of those."""
    return items[indices] if isinstance(indices, int) else [_pick(items, i) for i in indices]


def default_rng(
    seed: int | Sequence[int] | Generator | None = None, *, device: DeviceLike | None = None
) -> Generator:
    """Makes a generator from any integers, or with no seed from the system's entropy."""
    if isinstance(seed, Generator):
        return seed
    words = [secrets.randbits(64)] if seed is None else as_integers(seed)
    if len(words) != 1 or not 0 <= words[0] < 2**64:
        digest = hashlib.blake2b(repr(words).encode(), digest_size=8).digest()
        words = [int.from_bytes(digest, "little")]
    return Generator(words[0], device)


_shared = default_rng()
_is_seeded = False

binomial = _shared.binomial
choice = _shared.choice
exponential = _shared.exponential
lognormal = _shared.lognormal
multivariate_normal = _shared.multivariate_normal
normal = _shared.normal
permutation = _shared.permutation
poisson = _shared.poisson
randint = _shared.integers
random = _shared.random
shuffle = _shared.shuffle
standard_normal = _shared.standard_normal
uniform = _shared.uniform


def seed(seed: int | Sequence[int] | None = None) -> None:
    """Restarts the shared generator."""
    global _is_seeded
    _shared._native, _is_seeded = default_rng(seed)._native, seed is not None


def _reseed_child() -> None:
    if not _is_seeded:
        seed()


os.register_at_fork(after_in_child=_reseed_child)


def rand(*shape: int) -> Tensor:
    """Like `random`, with an argument for each length."""
    return _shared.random(shape)


def randn(*shape: int) -> Tensor:
    """Like `standard_normal`, with an argument for each length."""
    return _shared.standard_normal(shape)


explain_missing_names(globals())
