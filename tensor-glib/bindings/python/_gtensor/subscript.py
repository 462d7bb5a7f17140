"""What stands between the brackets, as a GTensor.Subscript."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from types import EllipsisType
from typing import TYPE_CHECKING, Any, SupportsIndex, TypeAlias

from _gtensor.convert import INT64_MAX, INT64_MIN, as_tensor, clamp_index, view_of
from _gtensor.native import GTensor

if TYPE_CHECKING:
    from _gtensor.tensor import Tensor

Key: TypeAlias = "SupportsIndex | slice | EllipsisType | Tensor | Sequence[Any] | None"


def _bound(value: SupportsIndex | None, default: int) -> int:
    return default if value is None else clamp_index(value)


def _add_slice(subscript: Any, item: slice) -> None:
    step = _bound(item.step, 1)
    first, last = (0, INT64_MAX) if step > 0 else (INT64_MAX, INT64_MIN)
    subscript.add_slice(_bound(item.start, first), _bound(item.stop, last), step)


def _add_index(subscript: Any, index: int) -> None:
    if not INT64_MIN <= index <= INT64_MAX:
        raise IndexError(f"an index of {index.bit_length()} bits is out of range")
    subscript.add_index(index)


def _add_array(subscript: Any, item: Any, base: Tensor) -> None:
    if isinstance(item, bool | list | tuple | range):
        tensor = as_tensor(item)
        if tensor.size == 0:
            tensor = tensor.astype(GTensor.DataType.from_name("i64"))
        tensor = tensor.to_device(base.device)
    elif (view := view_of(item)) is not None:
        tensor = view
    else:
        raise IndexError(
            "an index is an integer, a slice, ..., None, or an array of integers or booleans, "
            f"not {type(item).__name__}"
        )
    if tensor.dtype.is_float() or tensor.dtype.is_complex():
        raise IndexError(f"an array of indices holds integers or booleans, not {tensor.dtype}")
    subscript.add_tensor(tensor)


def as_subscript(key: Key, base: Tensor) -> Any:
    subscript = GTensor.Subscript.new()
    for item in key if isinstance(key, tuple) else (key,):
        if isinstance(item, slice):
            _add_slice(subscript, item)
        elif item is None:
            subscript.add_new_axis()
        elif item is Ellipsis:
            subscript.add_ellipsis()
        # Arrays have `__index__` too, and the scalars of NumPy have no `__len__`.
        elif isinstance(item, bool) or hasattr(item, "__len__") or not hasattr(item, "__index__"):
            _add_array(subscript, item, base)
        else:
            _add_index(subscript, operator.index(item))
    return subscript
