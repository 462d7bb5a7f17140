"""Reading and writing by tensors of indices."""

from _gtensor.convert import Operand, as_source, as_tensor, view_of
from _gtensor.subscript import Key, as_subscript
from gtensor._arguments import Axis, axis_or_flat, find_axis
from gtensor._classes import Tensor

__all__ = [
    "add_at",
    "put_along_axis",
    "scatter",
    "scatter_add",
    "take",
    "take_along_axis",
]


def _as_target(x: Tensor) -> Tensor:
    target = view_of(x, may_copy=False)
    if target is None:
        raise TypeError(f"only a tensor or an array can be written to, not {type(x).__name__}")
    return target


def take(x: Tensor, indices: Tensor, /, *, axis: Axis | None = None) -> Tensor:
    """Picks slices along an axis, or elements in row-major order."""
    x, axis = axis_or_flat(as_tensor(x), axis)
    return x.take(as_tensor(indices), axis)


def take_along_axis(x: Tensor, indices: Tensor, /, *, axis: Axis = -1) -> Tensor:
    """Picks different elements from each lane, such as those that `argsort` names."""
    x = as_tensor(x)
    return x.take_along_axis(as_tensor(indices), find_axis(x, axis))


def put_along_axis(x: Tensor, indices: Tensor, values: Operand, /, *, axis: Axis = -1) -> None:
    """Writes to the elements that `take_along_axis` reads."""
    x = _as_target(x)
    x.put_along_axis(as_tensor(indices), as_source(values, x), find_axis(x, axis))


def scatter(x: Tensor, indices: Tensor, values: Operand, /, *, axis: Axis = -1) -> Tensor:
    """Like `put_along_axis`, on a copy."""
    x = as_tensor(x)
    return x.scatter(as_tensor(indices), as_source(values, x), find_axis(x, axis))


def scatter_add(x: Tensor, indices: Tensor, values: Operand, /, *, axis: Axis = -1) -> Tensor:
    """Like `scatter`, but adds, as often as an element is picked."""
    x = as_tensor(x)
    return x.scatter_add(as_tensor(indices), as_source(values, x), find_axis(x, axis))


def add_at(x: Tensor, key: Key, values: Operand, /) -> None:
    """Like `x[key] += values`, but adds as often as an element is picked."""
    x = _as_target(x)
    x.add_at(as_subscript(key, x), as_source(values, x))
