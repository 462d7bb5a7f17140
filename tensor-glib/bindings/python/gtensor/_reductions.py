"""Reductions and running totals."""

import operator
from typing import Any, Protocol

from _gtensor.convert import Operand, as_operand, as_tensor
from _gtensor.data_type import DataTypeLike
from _gtensor.methods import C
from _gtensor.methods.reductions import total_as as total_as
from _gtensor_native import defaults
from gtensor._arguments import Axes, Axis, find_axis
from gtensor._classes import Expression, Tensor

__all__ = [
    "cumulative_max",
    "cumulative_min",
    "cumulative_prod",
    "cumulative_sum",
    "diff",
    "prod",
    "sum",
]


class Reduction(Protocol):
    def __call__(
        self, x: Tensor, /, axis: Axes | None = None, *, keepdims: bool = ..., **options: Any
    ) -> Tensor: ...


def _as_reducible(x: Any) -> Any:
    return x if isinstance(x, (Tensor, Expression)) else as_tensor(x)


def make_reduction(name: str, description: str) -> Reduction:
    """The function for the method `name`, whose options it takes. The build calls this."""

    def function(
        x: Tensor,
        /,
        axis: Axes | None = None,
        *,
        keepdims: bool = defaults.sum_axes.keep_dimensions,
        **options: Any,
    ) -> Tensor:
        reduced: Tensor = getattr(_as_reducible(x), name)(axis, keepdims=keepdims, **options)
        return reduced

    function.__name__ = function.__qualname__ = name
    function.__doc__ = description
    return function


def _run_along(
    function: Any, x: Tensor, axis: Axis | None, dtype: DataTypeLike | None, *options: bool
) -> Tensor:
    x = as_tensor(x)
    if axis is None:
        if x.ndim > 1:
            raise ValueError(f"a running total over {x.ndim} dimensions needs an axis")
        x, axis = x.ravel(), 0
    return total_as(dtype, function, x, axis, *options)


def sum(
    x: Tensor,
    /,
    axis: Axes | None = None,
    dtype: DataTypeLike | None = None,
    *,
    keepdims: bool = defaults.sum_axes.keep_dimensions,
    **options: Any,
) -> Tensor:
    """Adds up the elements. Without `dtype`, integers give 64 bits."""
    total: Tensor = _as_reducible(x).sum(axis, dtype=dtype, keepdims=keepdims, **options)
    return total


def cumulative_sum(
    x: Tensor,
    /,
    axis: Axis | None = None,
    dtype: DataTypeLike | None = None,
    *,
    include_initial: bool = defaults.cumulative_sum.include_initial,
) -> Tensor:
    """Gives the running sums along an axis."""
    return _run_along(C.cumulative_sum, x, axis, dtype, include_initial)


def prod(
    x: Tensor,
    /,
    axis: Axes | None = None,
    dtype: DataTypeLike | None = None,
    *,
    keepdims: bool = defaults.prod_axes.keep_dimensions,
    **options: Any,
) -> Tensor:
    """Multiplies the elements. Without `dtype`, integers give 64 bits."""
    total: Tensor = _as_reducible(x).prod(axis, dtype=dtype, keepdims=keepdims, **options)
    return total


def cumulative_prod(
    x: Tensor,
    /,
    axis: Axis | None = None,
    dtype: DataTypeLike | None = None,
    *,
    include_initial: bool = defaults.cumulative_prod.include_initial,
) -> Tensor:
    """Gives the running products along an axis."""
    return _run_along(C.cumulative_prod, x, axis, dtype, include_initial)


def cumulative_min(x: Tensor, /, axis: Axis | None = None) -> Tensor:
    """Gives the least element so far along an axis, as NumPy's `minimum.accumulate` does."""
    return _run_along(C.cumulative_min, x, axis, None)


def cumulative_max(x: Tensor, /, axis: Axis | None = None) -> Tensor:
    """Gives the greatest element so far along an axis, as NumPy's `maximum.accumulate` does."""
    return _run_along(C.cumulative_max, x, axis, None)


def _as_end(end: Operand, x: Tensor, axis: int) -> Tensor:
    """A number stands for one slice of that value."""
    if (tensor := as_tensor(end)).ndim > 0:
        return tensor
    # An integer tensor widens, as in NumPy, so that neither the number nor a difference wraps.
    if x.dtype.kind in "fc":
        tensor = as_operand(end)
    shape = [*x.shape]
    shape[axis] = 1
    return tensor.astype(Tensor.result_type([x, tensor])).broadcast_to(shape).to_device(x.device)


def diff(
    x: Tensor,
    /,
    n: int = defaults.diff.order,
    axis: Axis = defaults.diff.axis,
    prepend: Operand | None = None,
    append: Operand | None = None,
) -> Tensor:
    """Subtracts from each element the one before it, `n` times over."""
    x = as_tensor(x)
    axis = find_axis(x, axis)
    if n != 0 and (prepend is not None or append is not None) and -x.ndim <= axis < x.ndim:
        parts = [_as_end(part, x, axis) for part in (prepend, x, append) if part is not None]
        x = Tensor.concat(parts, axis)
    return C.diff(x, axis, operator.index(n))
