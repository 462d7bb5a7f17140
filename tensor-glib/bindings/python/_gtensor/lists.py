"""Nested lists in and out."""

from __future__ import annotations

import math
import numbers
from array import array
from typing import TYPE_CHECKING, Any

from _gtensor.buffers import wrap_bytes
from _gtensor.native import GTensor

if TYPE_CHECKING:
    from _gtensor.data_type import DataType
    from _gtensor.tensor import Tensor

SEQUENCES = (list, tuple, range)

# Elements cross as the widest type of their kind, and the library converts them.
_TYPE_CODES = {"bool": "B", "i64": "q", "ui64": "Q", "f64": "d", "c128": "d"}
_WIDEST = {
    GTensor.Category.BOOLEAN: "bool",
    GTensor.Category.SIGNED_INTEGER: "i64",
    GTensor.Category.UNSIGNED_INTEGER: "ui64",
    GTensor.Category.FLOATING_POINT: "f64",
    GTensor.Category.COMPLEX: "c128",
}

# Python handles no signal inside a builtin, so long lists are converted this much at a time.
_PIECE_LENGTH = 1 << 19


class NotANumberError(TypeError):
    """The lists hold something else, which a caller may know how to convert."""


def _check_class(cls: type) -> None:
    # NumPy's durations count as integers, but without their unit they mean nothing.
    if not issubclass(cls, (numbers.Complex, *SEQUENCES)) or cls.__name__ == "timedelta64":
        raise NotANumberError(f"from_list: expected a number, but found {cls.__name__}")


def _find_shape(data: object) -> list[int]:
    shape: list[int] = []
    while isinstance(data, SEQUENCES):
        if len(shape) == GTensor.MAX_DIMENSIONS:
            raise ValueError(
                f"from_list: the lists contain themselves or are more than {len(shape)} deep"
            )
        shape.append(len(data))
        data = data[0] if data else None
    return shape


def _flatten(data: object, shape: list[int]) -> list[Any]:
    items: list[Any] = [data]
    for axis, length in enumerate(shape):
        rows, items = items, []
        for row in rows:
            if not isinstance(row, SEQUENCES):
                _check_class(type(row))
            if not isinstance(row, SEQUENCES) or len(row) != length:
                found = len(row) if isinstance(row, SEQUENCES) else type(row).__name__
                raise ValueError(
                    f"from_list: ragged lists: axis {axis} has length {length}, but found {found}"
                )
            items += row
    return items


def _find_kind(classes: set[type]) -> str:
    """The first of bool, i64, f64 and c128 whose kind covers every class."""
    for cls in classes:
        _check_class(cls)
    if any(issubclass(cls, SEQUENCES) for cls in classes):
        raise ValueError("from_list: ragged lists: found a list where a number belongs")
    kinds = {"bool": bool, "i64": numbers.Integral, "f64": numbers.Real}
    for name, kind in kinds.items():
        if all(issubclass(cls, kind) for cls in classes):
            return name if classes else "f64"
    return "c128"


def _check_range(ends: list[int], data_type: Any) -> None:
    if data_type.is_bool():
        return
    low, high = (
        end.get_double() if data_type.is_float() or data_type.is_complex() else int(end.to_string())
        for end in (data_type.get_min(), data_type.get_max())
    )
    for end in ends:
        if not low <= end <= high:
            shown = end if end.bit_length() <= 128 else f"an integer of {end.bit_length()} bits"
            raise OverflowError(f"from_list: {shown} is out of range for {data_type.get_name()}")


def _prepare(values: list[Any], kind: str, data_type: Any) -> tuple[list[Any], str, Any]:
    """Gives the numbers to pack, the name of the type that they cross as, and the result's type."""
    wanted = GTensor.DataType.from_name(kind) if data_type is None else data_type
    if kind == "c128":
        if not wanted.is_complex():
            raise TypeError(f"from_list: {wanted.get_name()} can't hold a complex number")
        return [part for value in values for part in (value.real, value.imag)], kind, wanted
    if kind == "f64" and values and (wanted.is_int() or wanted.is_uint()):
        try:
            values, kind = list(map(int, values)), "i64"
        except (OverflowError, ValueError):
            raise OverflowError(
                f"from_list: NaN and infinity are out of range for {wanted.get_name()}"
            ) from None
    if kind == "i64":
        low, high = int(min(values)), int(max(values))
        if low >= 0 and 2**63 <= high < 2**64:
            kind = "ui64"
            wanted = GTensor.DataType.from_name(kind) if data_type is None else data_type
        elif low < -(2**63) or high >= 2**63:
            kind = "f64"
        _check_range([low, high], wanted)
    return values, kind, wanted


def _nest(values: list[Any], shape: list[int]) -> Any:
    for axis in reversed(range(len(shape))):
        # Made at its full length, so that an empty tensor with a vast axis fails at once.
        rows: list[Any] = [None] * math.prod(shape[:axis])
        for i in range(len(rows)):
            rows[i] = values[i * shape[axis] : (i + 1) * shape[axis]]
        values = rows
    return values[0]


def from_list(data: object, data_type: DataType | None = None) -> Tensor:
    """Makes a mutable tensor from a number, or from nested lists, tuples or ranges of numbers.

    Without a `GTensor.DataType`, the type is the first of bool, i64, ui64, f64 and c128 that
    suits the values. Floats are truncated for an integer type.

    Raises `ValueError` for ragged lists, `TypeError` for what isn't a number of a suitable
    kind, and `OverflowError` for an integer that the type can't hold.
    """
    if data_type is not None and not isinstance(data_type, GTensor.DataType):
        raise TypeError(f"from_list: expected a GTensor.DataType, but found {data_type!r}")
    return from_numbers(data, data_type)[0]


def from_numbers(data: object, data_type: DataType | None) -> tuple[Tensor, set[type]]:
    """Gives what `from_list` does, and the classes of the numbers."""
    shape = _find_shape(data)
    # Lists that repeat one row can describe more elements than fit in memory. This trial allocation
    # then fails at once, before they are flattened.
    GTensor.Tensor.empty(GTensor.DataType.from_name("f64"), shape).release()
    values = _flatten(data, shape)
    classes = set(map(type, values))
    values, kind, data_type = _prepare(values, _find_kind(classes), data_type)
    packed = wrap_bytes(array(_TYPE_CODES[kind], values))
    wide = GTensor.Tensor.new(GTensor.DataType.from_name(kind), packed, shape, [], [])
    return wide.astype(data_type), classes


def _to_flat_list(tensor: Tensor, kind: str) -> list[Any]:
    packed = tensor.astype(GTensor.DataType.from_name(kind)).to_bytes(GTensor.Order.ROW_MAJOR)
    values: list[Any] = array(_TYPE_CODES[kind], packed.get_data() or b"").tolist()
    if kind == "c128":
        return list(map(complex, values[::2], values[1::2]))
    return list(map(bool, values)) if kind == "bool" else values


def to_list(tensor: Tensor) -> Any:
    kind, shape = _WIDEST[tensor.dtype.get_category()], tensor.get_shape()
    # The elements move to the CPU before they are widened, since a GPU may lack the wide type.
    fetched = tensor.to_device(GTensor.Device.get_cpu())
    if math.prod(shape) <= _PIECE_LENGTH:
        return _nest(_to_flat_list(fetched, kind), shape)

    # A broadcast may have more elements than fit in memory, and this fails at once for those.
    GTensor.Tensor.empty(GTensor.DataType.from_name("f64"), shape).release()
    flat = GTensor.Tensor.reshape(fetched.detach(), [-1])
    values: list[Any] = []
    for start in range(0, math.prod(shape), _PIECE_LENGTH):
        values += _to_flat_list(flat[start : start + _PIECE_LENGTH], kind)
    return values if len(shape) == 1 else _nest(values, shape)
