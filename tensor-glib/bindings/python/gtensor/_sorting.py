"""Sorting, searching and sets."""

from typing import Literal

from _gtensor.convert import Operand, as_tensor
from _gtensor_native import defaults
from gtensor._arguments import Axis
from gtensor._classes import Tensor

__all__ = ["argsort", "searchsorted", "sort"]


def sort(
    x: Tensor,
    /,
    axis: Axis | None = defaults.sort.axis,
    kind: str | None = None,
    *,
    descending: bool = defaults.sort.descending,
    stable: bool = True,
) -> Tensor:
    """Sorts along an axis, with NaN last. The sort is stable whatever `kind` and `stable` say."""
    x, axis = as_tensor(x)._along(axis)
    ordered: Tensor = x.sort(axis, kind, descending=descending or False)
    return ordered


def argsort(
    x: Tensor,
    /,
    axis: Axis | None = defaults.argsort.axis,
    kind: str | None = None,
    *,
    descending: bool = defaults.argsort.descending,
    stable: bool = True,
) -> Tensor:
    """Gives the indices that `sort` would take the elements from."""
    return as_tensor(x).argsort(axis, kind, descending=descending)


def searchsorted(
    x1: Tensor,
    x2: Operand,
    /,
    side: Literal["left", "right"] = defaults.searchsorted.side,
    sorter: Tensor | None = None,
) -> Tensor:
    """Finds where each of `x2` could go in the sorted vector `x1`."""
    return as_tensor(x1).searchsorted(x2, side, sorter)
