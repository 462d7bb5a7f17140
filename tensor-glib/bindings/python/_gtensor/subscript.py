"""What may stand between the brackets, beyond what the compiled module reads by itself."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from types import EllipsisType
from typing import TYPE_CHECKING, Any, SupportsIndex, TypeAlias

from _gtensor.convert import copy_of, view_of
from _gtensor_native import compiled

if TYPE_CHECKING:
    from _gtensor.tensor import Tensor

Key: TypeAlias = "SupportsIndex | slice | EllipsisType | Tensor | Sequence[Any] | None"


def _as_index(item: Any, base: Tensor) -> Tensor | int:
    if isinstance(item, (list, tuple, range, bool)):
        indices = copy_of(item)
        if indices.size == 0:
            indices = indices.astype("i64")
        return indices if base._is_on_cpu else indices.to_device(base.device)
    # Arrays have `__index__` too, and the scalars of NumPy have no `__len__`.
    if hasattr(item, "__index__") and not hasattr(item, "__len__"):
        return int(operator.index(item))
    if (view := view_of(item)) is None:
        raise IndexError(
            "an index is an integer, a slice, ..., None, or an array of integers or booleans, "
            f"not {type(item).__name__}"
        )
    return view


compiled.set_hook("as_index", _as_index)
