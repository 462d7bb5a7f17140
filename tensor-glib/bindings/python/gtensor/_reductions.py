"""Reductions and running totals."""

import functools
import operator
from collections.abc import Callable
from typing import Any, Protocol

from _gtensor.convert import as_tensor
from _gtensor.data_type import DataTypeLike
from _gtensor.expression import reduce
from _gtensor_native import defaults
from gtensor._arguments import Axes, Axis, find_axes, find_axis
from gtensor._classes import Expression, Tensor
from gtensor._data_types import astype

__all__ = ["cumulative_prod", "cumulative_sum", "diff", "prod", "sum"]


class Reduction(Protocol):
    def __call__(
        self, x: Tensor, /, *, axis: Axes | None = None, keepdims: bool = ...
    ) -> Tensor: ...


def make_reduction(name: str, description: str = "") -> Reduction:
    """The function over C's `name` and `name_axes`. The build calls this for each reduction."""
    over_axes = f"{name}_axes"

    def function(
        x: Tensor,
        /,
        *,
        axis: Axes | None = None,
        keepdims: bool = defaults.sum_axes.keep_dimensions,
    ) -> Tensor:
        if isinstance(x, Expression):
            return reduce(name, x, axis, keepdims)
        x = as_tensor(x)
        if axis is None and not keepdims:
            reduced: Tensor = getattr(x, name)()
        else:
            reduced = getattr(x, over_axes)(find_axes(x, axis), keepdims)
        return reduced

    function.__name__ = function.__qualname__ = name
    function.__doc__ = description
    return function


_prod = make_reduction("prod")
_sum = make_reduction("sum")


def total_as(
    dtype: DataTypeLike | None, total: Callable[..., Tensor], x: Tensor, *arguments: Any
) -> Tensor:
    """Converts the elements to `dtype`, and the result too, since integers add up in 64 bits."""
    if dtype is None:
        return total(x, *arguments)
    return astype(total(astype(x, dtype, copy=False), *arguments), dtype, copy=False)


def _only_axis(x: Tensor, axis: Axis | None) -> tuple[Tensor, int]:
    if axis is not None:
        return x, find_axis(x, axis)
    if x.ndim > 1:
        raise ValueError(f"a running total over {x.ndim} dimensions needs an axis")
    return x.flatten(), 0


def sum(
    x: Tensor,
    /,
    *,
    axis: Axes | None = None,
    dtype: DataTypeLike | None = None,
    keepdims: bool = defaults.sum_axes.keep_dimensions,
) -> Tensor:
    """Adds up the elements. Without `dtype`, integers give 64 bits."""
    if dtype is None:
        return _sum(x, axis=axis, keepdims=keepdims)
    return total_as(dtype, functools.partial(_sum, axis=axis, keepdims=keepdims), x)


def cumulative_sum(
    x: Tensor,
    /,
    *,
    axis: Axis | None = None,
    dtype: DataTypeLike | None = None,
    include_initial: bool = defaults.cumulative_sum.include_initial,
) -> Tensor:
    """Gives the running sums along an axis."""
    return total_as(dtype, Tensor.cumulative_sum, *_only_axis(as_tensor(x), axis), include_initial)


def prod(
    x: Tensor,
    /,
    *,
    axis: Axes | None = None,
    dtype: DataTypeLike | None = None,
    keepdims: bool = defaults.prod_axes.keep_dimensions,
) -> Tensor:
    """Multiplies the elements. Without `dtype`, integers give 64 bits."""
    if dtype is None:
        return _prod(x, axis=axis, keepdims=keepdims)
    return total_as(dtype, functools.partial(_prod, axis=axis, keepdims=keepdims), x)


def cumulative_prod(
    x: Tensor,
    /,
    *,
    axis: Axis | None = None,
    dtype: DataTypeLike | None = None,
    include_initial: bool = defaults.cumulative_prod.include_initial,
) -> Tensor:
    """Gives the running products along an axis."""
    return total_as(dtype, Tensor.cumulative_prod, *_only_axis(as_tensor(x), axis), include_initial)


def diff(
    x: Tensor,
    /,
    *,
    axis: Axis = defaults.diff.axis,
    n: int = defaults.diff.order,
    prepend: Tensor | None = None,
    append: Tensor | None = None,
) -> Tensor:
    """Subtracts from each element the one before it, `n` times over."""
    x = as_tensor(x)
    axis = find_axis(x, axis)
    if prepend is not None or append is not None:
        parts = [as_tensor(part) for part in (prepend, x, append) if part is not None]
        x = Tensor.concat(parts, axis)
    return x.diff(axis=axis, order=operator.index(n))
