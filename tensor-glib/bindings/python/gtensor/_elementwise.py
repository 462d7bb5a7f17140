"""Elementwise operations. With `out`, they write into a tensor, which may be an operand."""

from collections.abc import Callable
from typing import Any, Protocol

from _gtensor.convert import PLAIN, Operand, as_operand, as_operands, as_tensor
from _gtensor.expression import apply, are_symbolic, as_expression
from _gtensor.native import GTensor
from gtensor._classes import Tensor

__all__ = ["allclose", "clip", "isclose", "where"]

_STANDARD_NAMES = {
    "eq": "equal",
    "ne": "not_equal",
    "lt": "less",
    "le": "less_equal",
    "gt": "greater",
    "ge": "greater_equal",
}


class Unary(Protocol):
    def __call__(self, x: Tensor, /, *, out: Tensor | None = None) -> Tensor: ...


class Binary(Protocol):
    def __call__(self, x1: Operand, x2: Operand, /, *, out: Tensor | None = None) -> Tensor: ...


class Ternary(Protocol):
    def __call__(
        self, x1: Operand, x2: Operand, x3: Operand, /, *, out: Tensor | None = None
    ) -> Tensor: ...


def _among_integers(operation: str, values: list[int], out: Tensor | None) -> Tensor:
    """As literals they can't wrap. The result is an ordinary tensor, like any other call's."""
    result = Tensor.call(operation, list(map(as_operand, values)), out)
    return result.astype(result.dtype) if out is None else result


def _unary(operation: str) -> Unary:
    method: Callable[[Tensor], Tensor] = getattr(GTensor.Tensor, operation)

    def function(x: Any, /, *, out: Tensor | None = None) -> Tensor:
        if out is None and isinstance(x, Tensor):
            return method(x)
        if are_symbolic(x):
            return apply(operation, x, out=out)
        if type(x) is int:
            return _among_integers(operation, [x], out)
        return method(as_tensor(x)) if out is None else Tensor.call(operation, [as_tensor(x)], out)

    return function


def _binary(operation: str) -> Binary:
    method: Callable[..., Tensor] = getattr(Tensor, operation)

    def function(x1: Operand, x2: Operand, /, *, out: Tensor | None = None) -> Tensor:
        both_tensors = isinstance(x1, Tensor) and isinstance(x2, Tensor)
        if type(x1) is int and type(x2) is int:
            return _among_integers(operation, [x1, x2], out)
        # Looking for expressions only after this fails costs an eager call nothing.
        try:
            operands: list[Any] = [x1, x2] if both_tensors else as_operands(x1, x2)
        except TypeError:
            if not are_symbolic(x1, x2):
                raise
            return apply(operation, x1, x2, out=out)
        return method(*operands) if out is None else Tensor.call(operation, operands, out)

    return function


def _ternary(operation: str) -> Ternary:
    def function(x1: Operand, x2: Operand, x3: Operand, /, *, out: Tensor | None = None) -> Tensor:
        if are_symbolic(x1, x2, x3):
            return apply(operation, x1, x2, x3, out=out)
        if type(x1) is int and type(x2) is int and type(x3) is int:
            return _among_integers(operation, [x1, x2, x3], out)
        return Tensor.call(operation, as_operands(x1, x2, x3), out)

    return function


def _make_function(operation: str) -> Any:
    arity = GTensor.Operation.from_name(operation).get_arity()
    function: Any = (_unary, _binary, _ternary)[arity - 1](operation)
    function.__name__ = function.__qualname__ = _STANDARD_NAMES.get(operation, operation)
    function.__doc__ = f"Applies the operation `{operation}` to each element."
    return function


# One for each row of the operation table. Type checkers find them in `_operations.pyi`.
OPERATIONS = {
    function.__name__: function
    for function in map(_make_function, GTensor.Operation.list_names())
    if function.__name__ not in __all__
}
globals().update(OPERATIONS)
__all__ += OPERATIONS


def clip(x: Tensor, /, min: Operand | None = None, max: Operand | None = None) -> Tensor:
    """Brings each element within the bounds. NaN in any operand gives NaN."""
    if are_symbolic(x, min, max):
        if min is None:
            return apply("minimum", x, x if max is None else max)
        return apply("maximum", x, min) if max is None else apply("clip", x, min, max)
    x = as_tensor(x)
    return x.clip(*(None if bound is None else as_operand(bound) for bound in (min, max)))


def where(condition: Tensor, x1: Operand, x2: Operand, /) -> Tensor:
    """Takes `x1` where the condition is true, and `x2` elsewhere."""
    if are_symbolic(condition, x1, x2):
        if isinstance(x1, PLAIN) and isinstance(x2, PLAIN):
            return apply("where", condition, as_expression(x1).astype(as_tensor(x1).dtype), x2)
        return apply("where", condition, x1, x2)
    return GTensor.Tensor.where(as_tensor(condition), *as_operands(x1, x2))


def isclose(
    x1: Operand, x2: Operand, /, *, rtol: float = 1e-5, atol: float = 1e-8, equal_nan: bool = False
) -> Tensor:
    """Tests for each element that `abs(x1 - x2) <= atol + rtol * abs(x2)`."""
    x1, x2 = as_operands(x1, x2)
    return x1.isclose(x2, rtol, atol, equal_nan)


def allclose(
    x1: Operand, x2: Operand, /, *, rtol: float = 1e-5, atol: float = 1e-8, equal_nan: bool = False
) -> bool:
    """Tells whether `isclose` holds everywhere."""
    x1, x2 = as_operands(x1, x2)
    return bool(x1.allclose(x2, rtol, atol, equal_nan))
