"""Views, and copies that rearrange elements."""

import functools
import operator
from collections.abc import Sequence
from typing import Any, Literal

from _gtensor.constants import is_tracked
from _gtensor.convert import Operand, as_operand, as_tensor
from _gtensor.native import GTensor
from _gtensor_native import defaults
from gtensor._arguments import (
    MEMBERS,
    Axes,
    Axis,
    Names,
    Shape,
    as_integers,
    as_names,
    axis_or_flat,
    choose,
    find_axes,
    find_axis,
    is_single,
)
from gtensor._classes import Tensor
from gtensor._slopes import spread_out

__all__ = [
    "broadcast_arrays",
    "broadcast_shapes",
    "concat",
    "expand_dims",
    "pad",
    "rename",
    "repeat",
    "reshape",
    "roll",
    "sliding_window",
    "split",
    "squeeze",
    "stack",
    "take",
]


def _as_tensors(operation: str, arrays: Sequence[Tensor]) -> list[Tensor]:
    tensors = [as_tensor(array) for array in arrays]
    if not tensors:
        raise ValueError(f"{operation}: there are no tensors to join")
    return tensors


def broadcast_arrays(*arrays: Tensor) -> tuple[Tensor, ...]:
    """Broadcasts tensors against each other."""
    return tuple(Tensor.broadcast_arrays([as_tensor(array) for array in arrays]))


def broadcast_shapes(*shapes: Shape) -> tuple[int, ...]:
    """Tells what shapes broadcast to."""
    return tuple(functools.reduce(Tensor.broadcast_shapes, map(as_integers, shapes), []))


def concat(arrays: Sequence[Tensor], /, *, axis: Axis | None = defaults.concat.axis) -> Tensor:
    """Joins tensors along an axis; with None, joins them flattened."""
    tensors = _as_tensors("concat", arrays)
    if axis is None:
        return Tensor.concat([tensor.flatten() for tensor in tensors], 0)
    return Tensor.concat(tensors, find_axis(tensors[0], axis))


def stack(arrays: Sequence[Tensor], /, *, axis: int = defaults.stack.axis) -> Tensor:
    """Joins tensors along a new axis."""
    return Tensor.stack(_as_tensors("stack", arrays), operator.index(axis))


def split(
    x: Tensor, sections: int | Sequence[int], /, *, axis: Axis = defaults.split.axis
) -> tuple[Tensor, ...]:
    """Cuts an axis into a number of nearly equal views, or at the given indices."""
    x = as_tensor(x)
    if is_single(sections):
        return tuple(x.split_evenly(as_integers(sections)[0], find_axis(x, axis)))
    return tuple(x.split(as_integers(sections), find_axis(x, axis)))


def expand_dims(x: Tensor, /, axis: int | Sequence[int] = defaults.expand_dims.axis) -> Tensor:
    """Inserts axes of length 1, at these places in the result."""
    return as_tensor(x).expand_dims_axes(as_integers(axis))


def squeeze(x: Tensor, /, axis: Axes | None = None) -> Tensor:
    """Removes axes of length 1; with None, all of them."""
    x = as_tensor(x)
    return x.squeeze() if axis is None else x.squeeze_axes(find_axes(x, axis))


def reshape(x: Tensor, /, shape: Shape, *, copy: bool | None = None) -> Tensor:
    """Gives the elements another shape, in which one length may be -1."""
    x, lengths = as_tensor(x), as_integers(shape)
    if copy is None:
        return x.reshape(lengths)
    return (x.copy(GTensor.Order.ROW_MAJOR) if copy else x).reshape_view(lengths)


def sliding_window(
    x: Tensor, size: int, /, *, axis: Axis = -1, step: int = defaults.sliding_window.step
) -> Tensor:
    """Views windows along an axis. A new last axis runs within each."""
    x = as_tensor(x)
    return x.sliding_window(find_axis(x, axis), *as_integers([size, step]))


def rename(x: Tensor, names: Names | None, /) -> Tensor:
    """Names all axes anew, in a view. None removes the names."""
    return as_tensor(x).rename([] if names is None else as_names(names))


def take(x: Tensor, indices: Tensor, /, *, axis: Axis | None = None) -> Tensor:
    """Picks slices along an axis, or elements in row-major order."""
    x, axis = axis_or_flat(as_tensor(x), axis)
    return x.take(as_tensor(indices), axis)


def repeat(x: Tensor, repeats: int | Tensor, /, *, axis: Axis | None = None) -> Tensor:
    """Repeats each slice of an axis next to itself; with None, each element."""
    x, axis = axis_or_flat(as_tensor(x), axis)
    return x.repeat(as_operand(repeats), axis)


def roll(x: Tensor, /, shift: int | Sequence[int], *, axis: Axes | None = None) -> Tensor:
    """Shifts elements, bringing those that fall off one end back at the other."""
    x = as_tensor(x)
    if axis is None:
        return x.roll(*as_integers([shift]))
    return x.roll_axes(as_integers(shift), find_axes(x, axis))


def pad(
    x: Tensor,
    widths: int | Sequence[int] | Sequence[Sequence[int]],
    /,
    *,
    mode: Literal["constant", "edge", "reflect", "symmetric", "wrap"] = defaults.pad.mode,
    value: Operand | None = None,
) -> Tensor:
    """Adds a border: of one width, one pair (before, after), or a pair for each axis."""
    x = as_tensor(x)
    if is_single(widths):
        pairs = [widths] * (2 * x.ndim)
    else:
        pairs = as_tensor(widths).broadcast_to([x.ndim, 2]).flatten().tolist()
    filler: Any = None if value is None else as_operand(value)
    layout = as_integers(pairs), choose("mode", mode, MEMBERS["PadMode"])
    padded = x.pad(*layout, None if filler is None else filler.to_scalar())
    if mode != "constant" or not is_tracked(filler):
        return padded
    is_inside = x.ones_like(GTensor.DataType.from_name("bool")).pad(*layout, None)
    return is_inside.where(padded, spread_out(filler, padded))
