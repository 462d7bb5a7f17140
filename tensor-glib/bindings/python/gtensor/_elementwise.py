"""Elementwise operations. With `out`, they write into a tensor, which may be an operand."""

import operator
from collections.abc import Callable
from typing import Any, Protocol, TypeVar, overload

from _gtensor.convert import PLAIN, Operand, as_operand, as_operands, as_tensor, store
from _gtensor.expression import apply, are_symbolic, as_expression
from _gtensor.native import GTensor
from _gtensor_native import defaults
from gtensor._classes import Tensor
from gtensor._numpy_names import explain_missing_methods

__all__ = ["allclose", "clip", "round", "where"]

# The functions that the `make_` functions below have made, by name. The build writes a call of one
# of those for each row of the operation table.
OPERATIONS: dict[str, Callable[..., Tensor]] = {}

_Function = TypeVar("_Function", bound=Callable[..., Tensor])


class Unary(Protocol):
    def __call__(self, x: Tensor, /, *, out: Tensor | None = None, where: Any = True) -> Tensor: ...


class Binary(Protocol):
    def __call__(
        self, x1: Operand, x2: Operand, /, *, out: Tensor | None = None, where: Any = True
    ) -> Tensor: ...


class Ternary(Protocol):
    def __call__(
        self, x1: Operand, x2: Operand, x3: Operand, /, *, out: Tensor | None = None
    ) -> Tensor: ...


def _among_integers(operation: str, values: list[int], out: Tensor | None) -> Tensor:
    """As literals they can't wrap. The result is an ordinary tensor, like any other call's."""
    result = Tensor.call(operation, list(map(as_operand, values)), out)
    return result.astype(result.dtype) if out is None else result


def _store_where(name: str, result: Tensor, out: Tensor | None, mask: Any) -> Tensor:
    if out is None:
        raise TypeError(f"{name}: where needs out, which has the values for the other places")
    target = as_tensor(out)
    converted = (
        Tensor.call("positive", [result], target.empty_like())
        if result.dtype.kind != "b"
        else result
    )
    return store(as_tensor(mask).where(converted, target), out)


def _register(function: _Function, operation: str, name: str) -> _Function:
    function.__name__ = function.__qualname__ = name
    function.__doc__ = f"Applies the operation `{operation}` to each element."
    OPERATIONS[name] = function
    return function


def make_unary(operation: str, name: str) -> Unary:
    method: Callable[[Tensor], Tensor] = getattr(GTensor.Tensor, operation)

    def function(x: Any, /, *, out: Tensor | None = None, where: Any = True) -> Tensor:
        if where is not True:
            return _store_where(name, function(x), out, where)
        if out is None and type(x) is Tensor:
            return method(x)
        if are_symbolic(x):
            return apply(operation, x, out=out)
        if type(x) is int:
            return _among_integers(operation, [x], out)
        return method(as_tensor(x)) if out is None else Tensor.call(operation, [as_tensor(x)], out)

    return _register(function, operation, name)


def make_binary(operation: str, name: str) -> Binary:
    method: Callable[..., Tensor] = getattr(GTensor.Tensor, operation)

    def function(
        x1: Operand, x2: Operand, /, *, out: Tensor | None = None, where: Any = True
    ) -> Tensor:
        if where is not True:
            return _store_where(name, function(x1, x2), out, where)
        if out is None and type(x1) is Tensor and type(x2) is Tensor:
            return method(x1, x2)
        if type(x1) is int and type(x2) is int:
            return _among_integers(operation, [x1, x2], out)
        # Looking for expressions only after this fails costs an eager call nothing.
        try:
            operands = as_operands(x1, x2)
        except TypeError:
            if not are_symbolic(x1, x2):
                raise
            return apply(operation, x1, x2, out=out)
        return method(*operands) if out is None else Tensor.call(operation, operands, out)

    _register(function, operation, name)
    explain_missing_methods(function)
    return function


def make_ternary(operation: str, name: str) -> Ternary:
    def function(x1: Operand, x2: Operand, x3: Operand, /, *, out: Tensor | None = None) -> Tensor:
        if are_symbolic(x1, x2, x3):
            return apply(operation, x1, x2, x3, out=out)
        if type(x1) is int and type(x2) is int and type(x3) is int:
            return _among_integers(operation, [x1, x2, x3], out)
        return Tensor.call(operation, as_operands(x1, x2, x3), out)

    return _register(function, operation, name)


def round(x: Tensor, /, decimals: int = 0, *, out: Tensor | None = None) -> Tensor:
    """Rounds to a number of decimals. Ties go to the even one."""
    return (
        _round(x, out=out) if operator.index(decimals) == 0 else as_tensor(x).round(decimals, out)
    )


_round = make_unary("round", "round")


def clip(
    x: Tensor, /, min: Operand | None = None, max: Operand | None = None, out: Tensor | None = None
) -> Tensor:
    """Brings each element within the bounds. NaN in any operand gives NaN."""
    if are_symbolic(x, min, max) and out is None:
        return as_expression(x).clip(min, max)
    return as_tensor(x).clip(min, max, out)


@overload
def where(condition: Tensor, /) -> tuple[Tensor, ...]: ...
@overload
def where(condition: Tensor, x1: Operand, x2: Operand, /) -> Tensor: ...
def where(condition: Tensor, x1: Any = None, x2: Any = None, /) -> Any:
    """Takes `x1` where the condition is true, and `x2` elsewhere. With neither, `nonzero`."""
    if x1 is None and x2 is None:
        return as_tensor(condition).nonzero()
    if are_symbolic(condition, x1, x2):
        if isinstance(x1, PLAIN) and isinstance(x2, PLAIN):
            return apply("where", condition, as_expression(x1).astype(as_tensor(x1).dtype), x2)
        return apply("where", condition, x1, x2)
    return GTensor.Tensor.where(as_tensor(condition), *as_operands(x1, x2))


def allclose(
    x1: Operand,
    x2: Operand,
    /,
    rtol: float = defaults.allclose.relative,
    atol: float = defaults.allclose.absolute,
    equal_nan: bool = defaults.allclose.equal_nan,
) -> bool:
    """Tells whether `isclose` holds everywhere."""
    x1, x2 = as_operands(x1, x2)
    return bool(x1.allclose(x2, rtol, atol, equal_nan))
