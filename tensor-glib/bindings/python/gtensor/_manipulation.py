"""Views, and copies that rearrange elements."""

import functools
import operator
from collections.abc import Sequence
from typing import Any, Literal

from _gtensor.constants import is_tracked
from _gtensor.convert import Operand, as_operand, as_tensor
from _gtensor.methods.arranging import Mode, Order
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
    "column_stack",
    "concat",
    "expand_dims",
    "hstack",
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
    "transpose",
    "vstack",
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


def concat(arrays: Sequence[Tensor], /, axis: Axis | None = defaults.concat.axis) -> Tensor:
    """Joins tensors along an axis; with None, joins them flattened."""
    tensors = _as_tensors("concat", arrays)
    if axis is None:
        return Tensor.concat([tensor.ravel() for tensor in tensors], 0)
    return Tensor.concat(tensors, find_axis(tensors[0], axis))


def stack(arrays: Sequence[Tensor], /, axis: int = defaults.stack.axis) -> Tensor:
    """Joins tensors along a new axis."""
    return Tensor.stack(_as_tensors("stack", arrays), operator.index(axis))


def vstack(arrays: Sequence[Tensor], /) -> Tensor:
    """Joins tensors along the first axis. A vector counts as a row."""
    return concat(
        [x if x.ndim > 1 else x.reshape(1, x.size) for x in _as_tensors("vstack", arrays)]
    )


def hstack(arrays: Sequence[Tensor], /) -> Tensor:
    """Joins tensors along the second axis, or vectors end to end."""
    tensors = [x if x.ndim > 0 else x.ravel() for x in _as_tensors("hstack", arrays)]
    return concat(tensors, 0 if tensors[0].ndim == 1 else 1)


def column_stack(arrays: Sequence[Tensor], /) -> Tensor:
    """Joins tensors along the second axis. A vector counts as a column."""
    tensors = _as_tensors("column_stack", arrays)
    return concat([x if x.ndim > 1 else x.reshape(x.size, 1) for x in tensors], 1)


def split(
    x: Tensor, sections: int | Sequence[int], /, axis: Axis = defaults.split.axis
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
    return as_tensor(x).squeeze(axis)


def reshape(x: Tensor, /, shape: Shape, order: Order = "C", *, copy: bool | None = None) -> Tensor:
    """Gives the elements another shape, in which one length may be -1."""
    return as_tensor(x).reshape(as_integers(shape), order=order, copy=copy)


def transpose(x: Tensor, /, axes: Axes | None = None) -> Tensor:
    """Views the axes reversed, or in the given order as `permute_dims` does."""
    return as_tensor(x).transpose(axes)


def sliding_window(
    x: Tensor, size: int, /, *, axis: Axis = -1, step: int = defaults.sliding_window.step
) -> Tensor:
    """Views windows along an axis. A new last axis runs within each."""
    x = as_tensor(x)
    return x.sliding_window(find_axis(x, axis), *as_integers([size, step]))


def rename(x: Tensor, names: Names | None, /) -> Tensor:
    """Names all axes anew, in a view. None removes the names."""
    return as_tensor(x).rename([] if names is None else as_names(names))


def take(
    x: Tensor, indices: Tensor, /, axis: Axis | None = None, *, mode: Mode = "raise"
) -> Tensor:
    """Picks slices along an axis, or elements in row-major order."""
    return as_tensor(x).take(indices, axis, mode=mode)


def repeat(x: Tensor, repeats: int | Tensor, /, axis: Axis | None = None) -> Tensor:
    """Repeats each slice of an axis next to itself; with None, each element."""
    return as_tensor(x).repeat(repeats, axis)


def roll(x: Tensor, /, shift: int | Sequence[int], axis: Axes | None = None) -> Tensor:
    """Shifts elements, bringing those that fall off one end back at the other."""
    x = as_tensor(x)
    if axis is None:
        return x.roll(*as_integers([shift]))
    return x.roll_axes(as_integers(shift), find_axes(x, axis))


def pad(
    x: Tensor,
    widths: int | Sequence[int] | Sequence[Sequence[int]],
    /,
    mode: Literal["constant", "edge", "reflect", "symmetric", "wrap"] = defaults.pad.mode,
    *,
    value: Operand | None = None,
    constant_values: Operand | None = None,
) -> Tensor:
    """Adds a border: of one width, one pair (before, after), or a pair for each axis.

    `constant_values` is NumPy's name for `value`.
    """
    if value is not None and constant_values is not None:
        raise TypeError("pad: constant_values is another name for value, so give only one")
    x, value = as_tensor(x), constant_values if value is None else value
    if is_single(widths):
        pairs = [widths] * (2 * x.ndim)
    else:
        pairs = as_tensor(widths).broadcast_to([x.ndim, 2]).ravel().tolist()
    filler: Any = None if value is None else as_operand(value)
    layout = as_integers(pairs), choose("mode", mode, MEMBERS["PadMode"])
    padded = x.pad(*layout, None if filler is None else filler.to_scalar())
    if mode != "constant" or not is_tracked(filler):
        return padded
    is_inside = x.ones_like(GTensor.DataType.from_name("bool")).pad(*layout, None)
    return is_inside.where(padded, spread_out(filler, padded))
