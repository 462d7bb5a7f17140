"""The methods and attributes that a tensor has in common with NumPy's `ndarray`.

Where a C function has the same name, the method takes C's arguments too. A call that could be meant
either way is refused.
"""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar, cast

from _gtensor.native import GTensor

if TYPE_CHECKING:
    from _gtensor_native.compiled import TensorBase

    class Host(TensorBase, GTensor.Tensor):
        """What a mixin can count on."""
else:
    Host = object

Axis: TypeAlias = int | str
Axes: TypeAlias = Axis | Sequence[Axis]

_Method = TypeVar("_Method", bound=Callable[..., Any])

# Its methods are the C functions.
C = GTensor.Tensor


def with_c_keywords(**names: str) -> Callable[[_Method], _Method]:
    """Lets a method take C's name for a parameter, as in `low="min"`, beside NumPy's."""

    def decorate(method: _Method) -> _Method:
        @functools.wraps(method)
        def call(*arguments: Any, **keywords: Any) -> Any:
            if not keywords:
                return method(*arguments)
            renamed = {names[key]: keywords.pop(key) for key in names if key in keywords}
            return method(*arguments, **keywords, **renamed)

        return cast(_Method, call)

    return decorate
