"""Random numbers, which are the same for a seed at any thread count."""

import functools
import operator
from typing import Any, cast

from _gtensor.attributes import KnownAttributes
from _gtensor.constants import is_tracked
from _gtensor.data_type import DataTypeLike, as_data_type
from _gtensor.device import DeviceLike, as_device
from _gtensor.native import GTensor
from _gtensor_native import defaults
from gtensor._arguments import Shape, as_integers
from gtensor._classes import Tensor
from gtensor._data_types import float64, int64
from gtensor._slopes import constant, with_slope

__all__ = ["Generator"]


class Generator(KnownAttributes):
    """A stream of random numbers. A pickled or copied one goes on from the same place."""

    def __init__(self, seed: int, device: DeviceLike | None = None) -> None:
        self._native = GTensor.Generator.new(operator.index(seed))
        self._native.set_device(as_device(device))

    def uniform(
        self,
        low: float | Tensor = defaults.uniform.low,
        high: float | Tensor = defaults.uniform.high,
        shape: Shape = (),
        *,
        dtype: DataTypeLike = float64,
    ) -> Tensor:
        """Draws evenly from `low` up to below `high`."""
        return self._draw("uniform", dtype, shape, low, high)

    def normal(
        self,
        mean: float | Tensor = defaults.normal.mean,
        std: float | Tensor = defaults.normal.deviation,
        shape: Shape = (),
        *,
        dtype: DataTypeLike = float64,
    ) -> Tensor:
        """Draws from a normal distribution."""
        return self._draw("normal", dtype, shape, mean, std)

    def _draw(
        self, name: str, dtype: DataTypeLike, shape: Shape, first: Any, second: Any
    ) -> Tensor:
        draw = functools.partial(
            getattr(self._native, name), as_data_type(dtype), as_integers(shape)
        )
        if not (is_tracked(first) or is_tracked(second)):
            return cast(Tensor, draw(first, second))

        # The same draws again, with the parameters 0 and 1, are the slope by the second parameter.
        counter = self._native.get_counter()
        drawn = draw(constant(first), constant(second))
        self._native.set_counter(counter)
        unit = draw(0, 1)
        drawn = with_slope(drawn, first, lambda: 1 - unit if name == "uniform" else 1)
        return with_slope(drawn, second, lambda: unit)

    def integers(
        self, low: int, high: int, shape: Shape = (), *, dtype: DataTypeLike = int64
    ) -> Tensor:
        """Draws integers evenly from `low` up to below `high`."""
        ends = as_integers([low, high])
        return self._native.integers(as_data_type(dtype), as_integers(shape), *ends)

    def permutation(self, n: int) -> Tensor:
        """Shuffles the integers below `n`."""
        return self._native.permutation(operator.index(n))

    def __reduce__(self) -> tuple[Any, ...]:
        arguments = self._native.get_seed(), self._native.get_device().get_name()
        return Generator, arguments, {"counter": self._native.get_counter()}

    def __setstate__(self, state: dict[str, int]) -> None:
        self._native.set_counter(state["counter"])
