"""Functions for making and tidying arrays that NumPy has and the array API standard lacks."""

import operator
from typing import Any, Literal

from _gtensor.constants import is_tracked
from _gtensor.convert import Operand, as_operand, as_tensor, clamp_index
from _gtensor.data_type import DataTypeLike, as_data_type
from _gtensor.device import DeviceLike, as_device
from _gtensor_native import defaults
from gtensor._arguments import Shape, as_integers, as_target, choose
from gtensor._classes import Tensor
from gtensor._creation import linspace
from gtensor._data_types import float64

__all__ = ["diag", "logspace", "nan_to_num", "unravel_index"]


def diag(v: Tensor, k: int = defaults.diag.offset) -> Tensor:
    """Puts a vector on diagonal `k` of a matrix of zeros, or copies that diagonal of a matrix."""
    return as_tensor(v).diag(clamp_index(k))


def logspace(
    start: Operand,
    stop: Operand,
    num: int = 50,
    endpoint: bool = defaults.logspace.endpoint,
    base: Operand = defaults.logspace.base,
    dtype: DataTypeLike | None = None,
    *,
    device: DeviceLike | None = None,
) -> Tensor:
    """Raises `base` to `num` evenly spaced exponents."""
    data_type = float64 if dtype is None else as_data_type(dtype)
    if any(map(is_tracked, (start, stop, base))):
        exponents = linspace(start, stop, num, endpoint=endpoint, device=device)
        return as_operand(base).pow(exponents).astype(data_type)
    numbers: tuple[Any, ...] = start, stop, operator.index(num), endpoint, base
    return as_device(device).logspace(data_type, *numbers)


def nan_to_num(
    x: Tensor,
    copy: bool = True,
    nan: Operand | None = 0.0,
    posinf: Operand | None = None,
    neginf: Operand | None = None,
) -> Tensor:
    """Replaces NaN and the infinities, the latter by default with the ends of the type's range."""
    x = as_tensor(x) if copy else as_target(x)
    replacements = [None if each is None else as_operand(each) for each in (nan, posinf, neginf)]
    result = x.nan_to_num(*replacements)
    if copy:
        return result
    x.assign(result)
    return x


def unravel_index(
    indices: Tensor | int, shape: Shape, order: Literal["C", "F"] = "C"
) -> tuple[Tensor, ...]:
    """Turns flat indices, such as those from `argmax`, into an index along each axis."""
    step = choose("order", order, {"C": 1, "F": -1})
    return tuple(as_tensor(indices).unravel_index(as_integers(shape)[::step]))[::step]
