"""Tensors from nested lists. The compiled module does the work."""

from __future__ import annotations

import numbers
from typing import TYPE_CHECKING

from _gtensor_native import compiled

if TYPE_CHECKING:
    from _gtensor.data_type import DataType
    from _gtensor.tensor import Tensor

SEQUENCES = (list, tuple, range)


class NotANumberError(TypeError):
    """The lists hold something else, which a caller may know how to convert."""


def _as_plain_number(value: object) -> complex:
    # NumPy's durations count as integers, but without their unit they mean nothing.
    if not isinstance(value, numbers.Complex) or type(value).__name__ == "timedelta64":
        raise NotANumberError(f"from_list: expected a number, but found {type(value).__name__}")
    if isinstance(value, numbers.Integral):
        return int(value)
    return float(value) if isinstance(value, numbers.Real) else complex(value)


def from_list(data: object, data_type: DataType | None = None) -> Tensor:
    """Makes a mutable tensor from a number, or from nested lists, tuples or ranges of numbers.

    Without a `GTensor.DataType`, the type is the first of bool, i64, ui64, f64 and c128 that
    suits the values. Floats are truncated for an integer type.

    Raises `ValueError` for ragged lists, `TypeError` for what isn't a number of a suitable
    kind, and `OverflowError` for an integer that the type can't hold.
    """
    return compiled.from_list(data, data_type)[0]


compiled.set_hook("as_plain_number", _as_plain_number)
