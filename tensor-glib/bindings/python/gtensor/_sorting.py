"""Sorting, searching and sets."""

from typing import Literal

from _gtensor.convert import Operand, as_operands, as_tensor
from _gtensor_native import defaults
from gtensor._arguments import MEMBERS, Axis, choose, find_axis
from gtensor._classes import Tensor

__all__ = ["argsort", "searchsorted", "sort"]


def sort(
    x: Tensor,
    /,
    *,
    axis: Axis = defaults.sort.axis,
    descending: bool = defaults.sort.descending,
    stable: bool = True,
) -> Tensor:
    """Sorts along an axis, with NaN last. The sort is stable whatever `stable` says."""
    x = as_tensor(x)
    return x.sort(find_axis(x, axis), descending)


def argsort(
    x: Tensor,
    /,
    *,
    axis: Axis = defaults.argsort.axis,
    descending: bool = defaults.argsort.descending,
    stable: bool = True,
) -> Tensor:
    """Gives the indices that `sort` would take the elements from."""
    x = as_tensor(x)
    return x.argsort(find_axis(x, axis), descending)


def searchsorted(
    x1: Tensor,
    x2: Operand,
    /,
    *,
    side: Literal["left", "right"] = defaults.searchsorted.side,
    sorter: Tensor | None = None,
) -> Tensor:
    """Finds where each of `x2` could go in the sorted vector `x1`."""
    x1 = as_tensor(x1) if sorter is None else as_tensor(x1).take(as_tensor(sorter), 0)
    x1, x2 = as_operands(x1, x2)
    return x1.searchsorted(x2, choose("side", side, MEMBERS["SearchSide"]))
