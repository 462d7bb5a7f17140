"""The expression as Python sees it: it stands in for a tensor, and operators extend it."""

from __future__ import annotations

import functools
import operator
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeAlias, cast

from _gtensor import trace
from _gtensor.arguments import list_axes
from _gtensor.constants import check_constant
from _gtensor.convert import INT64_MIN, PLAIN, as_operand, is_operand, join_integer
from _gtensor.data_type import DataTypeLike, as_data_type
from _gtensor.methods import Axes, with_c_keywords
from _gtensor.methods.reductions import choose_correction, total_as
from _gtensor.native import OVERRIDE_MODULE, GTensor
from _gtensor.pickling import restore_expression
from _gtensor_native import defaults
from _gtensor_native.signatures import REDUCTIONS

if TYPE_CHECKING:
    from _gtensor.data_type import DataType
    from _gtensor.tensor import Tensor

Operator: TypeAlias = "Callable[[Expression, Any], Expression]"

_OPERATIONS = frozenset(GTensor.Operation.list_names())


def as_expression(value: Any) -> Expression:
    """A number becomes a literal, and an array that a traced function captured becomes an input."""
    if isinstance(value, Expression):
        return value
    if isinstance(value, int) and not INT64_MIN <= value < 2**64:
        return join_integer(value, as_expression)
    if isinstance(value, PLAIN):
        return Expression.literal(as_operand(value).to_scalar())
    if not is_operand(value):
        raise TypeError(f"can't make an expression from {type(value).__name__}")
    if (tracing := trace.current.get()) is None:
        raise TypeError("an expression holds no tensors: name an input, and pass it to evaluate")
    return cast(Expression, tracing.capture(value))


def are_symbolic(*values: object) -> bool:
    return Expression in map(type, values)


def apply(name: str, *operands: Any, out: object = None) -> Tensor:
    """The result is an expression, which stands in for a tensor while a function is traced."""
    if out is not None:
        raise TypeError(f"{name}: an expression can't write to `out`")
    result = trace.derive(lambda *each: Expression.call(name, each), *map(as_expression, operands))
    return cast("Tensor", result)


def reduce(
    name: str, x: Any, axis: Any = None, keepdims: bool = defaults.sum_axes.keep_dimensions
) -> Any:
    if axis is None:
        return trace.derive(lambda each: each.reduce(name, keepdims), x)
    axes = list_axes(name, axis)
    places = [each for each in axes if not isinstance(each, str)]
    names = [each for each in axes if isinstance(each, str)]
    return trace.derive(lambda each: each.reduce_axes(name, places, names, keepdims), x)


def _reduce_like_a_tensor(
    name: str,
    x: Expression,
    axis: Axes | None = None,
    *,
    dtype: DataTypeLike | None = None,
    out: None = None,
    keepdims: bool = defaults.sum_axes.keep_dimensions,
) -> Tensor:
    if out is not None:
        raise TypeError(f"{name}: an expression can't write to `out`")
    return total_as(dtype, lambda each: reduce(name, each, axis, keepdims), x)


def spread(name: str, x: Any, axis: Any, correction: float, keepdims: bool) -> Any:
    check_constant(name, "correction", correction)
    reduced = reduce(name, x, axis, keepdims)
    return trace.derive(lambda each: each.with_correction(float(correction)), reduced)


def _operator(name: str, *, reflected: bool = False) -> Operator:
    def method(self: Expression, other: Any) -> Any:
        if not (isinstance(other, Expression) or is_operand(other)):
            return NotImplemented
        return apply(name, other, self) if reflected else apply(name, self, other)

    return method


def _arithmetic(name: str) -> tuple[Operator, Operator]:
    return _operator(name), _operator(name, reflected=True)


def _prefix(name: str) -> Callable[[Expression], Any]:
    return lambda self: apply(name, self)


def _spread(name: str) -> Callable[..., Any]:
    def method(
        self: Expression,
        axis: Axes | None = None,
        *,
        correction: float | None = None,
        ddof: float | None = None,
        keepdims: bool = defaults.var_axes.keep_dimensions,
    ) -> Any:
        return spread(name, self, axis, choose_correction(name, correction, ddof), keepdims)

    return method


def _unfusable(what: str) -> Callable[..., Any]:
    def method(*arguments: object) -> Any:
        raise TypeError(f"{what} can't be part of an expression: do it first, and pass the result")

    return method


class Expression(GTensor.Expression):
    """A formula, which operators and `gtensor`'s functions extend."""

    __module__ = OVERRIDE_MODULE
    # NumPy then leaves `array + expression` to the reflected operator.
    __array_ufunc__ = None

    __neg__ = _prefix("negative")
    __pos__ = _prefix("positive")
    __abs__ = _prefix("abs")
    __invert__ = _prefix("bitwise_invert")

    __add__, __radd__ = _arithmetic("add")
    __sub__, __rsub__ = _arithmetic("subtract")
    __mul__, __rmul__ = _arithmetic("multiply")
    __truediv__, __rtruediv__ = _arithmetic("divide")
    __floordiv__, __rfloordiv__ = _arithmetic("floor_divide")
    __mod__, __rmod__ = _arithmetic("remainder")
    __pow__, __rpow__ = _arithmetic("pow")
    __and__, __rand__ = _arithmetic("bitwise_and")
    __or__, __ror__ = _arithmetic("bitwise_or")
    __xor__, __rxor__ = _arithmetic("bitwise_xor")
    __lshift__, __rlshift__ = _arithmetic("bitwise_left_shift")
    __rshift__, __rrshift__ = _arithmetic("bitwise_right_shift")
    __matmul__ = __rmatmul__ = _unfusable("a matrix product")
    __getitem__ = __setitem__ = __iter__ = _unfusable("indexing")

    __eq__ = _operator("eq")  # type: ignore[assignment]
    __ne__ = _operator("ne")  # type: ignore[assignment]
    __lt__ = _operator("lt")
    __le__ = _operator("le")
    __gt__ = _operator("gt")
    __ge__ = _operator("ge")
    __hash__ = None  # type: ignore[assignment]

    std = _spread("std")
    var = _spread("var")
    real = property(_prefix("real"))
    imag = property(_prefix("imag"))

    def __divmod__(self, other: Any) -> tuple[Expression, Expression]:
        return self // other, self % other

    @with_c_keywords(data_type="dtype")
    def astype(self, dtype: DataTypeLike, *, copy: bool = True) -> Expression:  # type: ignore[override]
        """Converts the value to another type."""
        wanted = as_data_type(dtype)
        return cast(
            "Expression", trace.derive(lambda x: GTensor.Expression.astype(x, wanted), self)
        )

    def clip(self, min: Any = None, max: Any = None) -> Tensor:
        """Brings each element within the bounds."""
        if min is None:
            return apply("minimum", self, self if max is None else max)
        return apply("maximum", self, min) if max is None else apply("clip", self, min, max)

    def __getattr__(self, name: str) -> Any:
        """The methods that a tensor has for the same operations."""
        if name in _OPERATIONS:
            return functools.partial(apply, name, self)
        if name in REDUCTIONS:
            return functools.partial(_reduce_like_a_tensor, name, self)
        if name.removesuffix("_axes") in REDUCTIONS:
            return functools.partial(reduce, name.removesuffix("_axes"), self)
        raise AttributeError(f"an expression has no {name!r}")

    def __array_namespace__(self, /, *, api_version: str | None = None) -> Any:
        return as_operand(0).__array_namespace__(api_version=api_version)

    def _example(self) -> Tensor:
        if (tracing := trace.current.get()) is None:
            raise TypeError("an expression's type and shape depend on its inputs: use check")
        tracing.reads_layout = True
        return cast("Tensor", tracing.find_example(self).tensor)

    @property
    def dtype(self) -> DataType:
        """Like `shape`, `ndim`, `size` and `names`, this is known only inside a fused function."""
        return self._example().dtype

    @property
    def shape(self) -> tuple[int, ...]:
        return self._example().shape

    @property
    def ndim(self) -> int:
        return self._example().ndim

    @property
    def size(self) -> int:
        return self._example().size

    @property
    def names(self) -> tuple[str, ...]:
        return self._example().names

    def _number(self) -> Any:
        """The value of what a fused function worked out from its plain numbers alone."""
        tracing = trace.current.get()
        if tracing is None or (number := tracing.find_number(self)) is None:
            raise TypeError("an expression has no value until it is evaluated")
        return number

    def __index__(self) -> int:
        return operator.index(self._number())

    def __int__(self) -> int:
        return int(self._number())

    def __round__(self, digits: int | None = None) -> Any:
        return round(self._number(), digits)

    def __float__(self) -> float:
        return float(self._number())

    def __bool__(self) -> bool:
        raise TypeError(
            "can't branch on an expression, which has no value until it is evaluated: use "
            "gtensor.where for `if`, and & | ~ for `and`, `or` and `not`"
        )

    def __str__(self) -> str:
        return self.to_string()

    def __repr__(self) -> str:
        return f"Expression.parse({self.to_string()!r})"

    def __reduce__(self) -> tuple[Any, ...]:
        return restore_expression, (self.to_string(),)
