"""Axes, shapes and options, as the C API takes them."""

import operator
from collections.abc import Mapping, Sequence
from typing import Any, TypeVar

from _gtensor.arguments import is_single as is_single
from _gtensor.convert import as_tensor, view_of
from _gtensor.methods import Axes as Axes
from _gtensor.methods import Axis as Axis
from _gtensor.native import GTensor
from _gtensor_native.signatures import CHOICES
from gtensor._classes import Tensor

Shape = int | Sequence[int]
Names = Sequence[str]

# The members of each of C's enumerations, by the names that Python gives them as.
MEMBERS = {
    name: {key: getattr(getattr(GTensor, name), key.upper()) for key in keys}
    for name, keys in CHOICES.items()
}

_Key = TypeVar("_Key")
_Value = TypeVar("_Value")


def as_integers(values: Any) -> list[int]:
    if type(values) is int:
        return [values]
    return [*map(operator.index, [values] if is_single(values) else values)]


def optional_tensor(value: Any) -> Tensor | None:
    return None if value is None else as_tensor(value)


def as_target(x: Tensor) -> Tensor:
    """A tensor over the memory of `x`, to be written to."""
    target = view_of(x, may_copy=False)
    if target is None:
        raise TypeError(f"only a tensor or an array can be written to, not {type(x).__name__}")
    return target


def find_axis(x: Tensor, axis: Axis) -> int:
    return x.find_axis(axis) if isinstance(axis, str) else operator.index(axis)


def find_axes(x: Tensor, axes: Any) -> list[int]:
    """None stands for all axes."""
    if axes is None:
        return list(range(x.ndim))
    if is_single(axes):
        return [find_axis(x, axes)]
    return [find_axis(x, axis) for axis in axes]


def shared_axis(x1: Tensor, x2: Tensor, axis: Axis) -> int:
    """A name is counted from the end, where operands of different ranks line up."""
    if not isinstance(axis, str):
        return operator.index(axis)
    named = x1 if axis in x1.names else x2
    return find_axis(named, axis) - named.ndim


def as_names(names: Names) -> list[str]:
    return [names] if isinstance(names, str) else list(names)


def choose(parameter: str, key: _Key, options: Mapping[_Key, _Value]) -> _Value:
    if key not in options:
        raise ValueError(f"{parameter} is one of {', '.join(map(repr, options))}, not {key!r}")
    return options[key]
