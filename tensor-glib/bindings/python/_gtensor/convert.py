"""Python's values as tensors and literals."""

from __future__ import annotations

import numbers
import operator
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, SupportsIndex, TypeAlias, TypeVar, Union, cast

from _gtensor.foreign import has_array_interface, import_array
from _gtensor.lists import SEQUENCES, NotANumberError
from _gtensor.native import GTensor
from _gtensor_native import compiled

if TYPE_CHECKING:
    from _gtensor.data_type import DataType
    from _gtensor.tensor import Tensor

    _Tensor = Tensor
else:
    # The override isn't defined yet, but every instance of its base is one of it.
    _Tensor = GTensor.Tensor

Number: TypeAlias = bool | int | float | complex
Operand: TypeAlias = Union["Tensor", Number]

_Literal = TypeVar("_Literal")

INT64_MIN = -(2**63)
INT64_MAX = 2**63 - 1

PLAIN = (bool, int, float, complex)
# An abstract class is slow to ask, so it comes last.
_OPERANDS = (*PLAIN, _Tensor, *SEQUENCES, numbers.Complex)


def clamp_index(value: SupportsIndex) -> int:
    """Fits a bound or an offset into 64 bits. Anything beyond is outside every tensor anyway."""
    return max(-INT64_MAX, min(operator.index(value), INT64_MAX))


def view_of(obj: Any, *, may_copy: bool = True) -> Tensor | None:
    """An array of any library as a tensor, over its memory if possible. None for anything else."""
    if isinstance(obj, _Tensor):
        return obj
    if isinstance(obj, PLAIN + SEQUENCES):
        return None
    if isinstance(obj, GTensor.Expression):
        raise TypeError(
            "this needs a tensor, not an expression: only elementwise operations, casts and "
            "reductions can be fused"
        )
    return import_array(obj, may_copy)


def _widen_integers(parts: list[Tensor]) -> list[Tensor]:
    """Beside floats, NumPy gives integers a float type that holds them. Promotion here doesn't."""
    if not any(part.dtype.is_float() or part.dtype.is_complex() for part in parts):
        return parts
    return [
        part.astype(GTensor.DataType.from_name(f"f{min(64, 2 * part.dtype.get_bit_width())}"))
        if part.dtype.is_int() or part.dtype.is_uint()
        else part
        for part in parts
    ]


def copy_of(obj: Any, data_type: DataType | None = None) -> Tensor:
    """A new tensor from a number, or from nested sequences of numbers and arrays."""
    try:
        made, has_foreign = compiled.from_list(obj, data_type)
    except NotANumberError:
        if not isinstance(obj, SEQUENCES):
            raise TypeError(f"can't make a tensor from {type(obj).__name__}") from None
    else:
        # NumPy's scalars have types of their own.
        if has_foreign and data_type is None and (numpy := sys.modules.get("numpy")) is not None:
            array = numpy.array(obj)
            return made if array.dtype == object else as_tensor(array)
        return made

    parts = [as_tensor(item, data_type) for item in obj]
    if data_type is not None:
        parts = [part if part.dtype == data_type else part.astype(data_type) for part in parts]
    elif not all(isinstance(item, _Tensor) for item in obj):
        parts = _widen_integers(parts)
    return _Tensor.stack(parts, 0)


def as_tensor(obj: Any, data_type: DataType | None = None) -> Tensor:
    """`data_type` is for numbers, which have none of their own."""
    if isinstance(obj, _Tensor):
        return obj
    view = None if type(obj) is list else view_of(obj)
    return copy_of(obj, data_type) if view is None else view


def as_operand(value: Any) -> Tensor:
    """Like `as_tensor`, but a plain number becomes a literal, which yields to a tensor's type."""
    if isinstance(value, _Tensor):
        return value
    if isinstance(value, float):
        return _Tensor.literal_double(value)
    if isinstance(value, bool):
        return _Tensor.literal_boolean(value)
    if isinstance(value, complex):
        return _Tensor.literal_complex(value.real, value.imag)
    if not isinstance(value, int):
        return as_tensor(value)
    if INT64_MIN <= value <= INT64_MAX:
        return _Tensor.literal_int64(value)
    if 0 <= value < 2**64:
        return _Tensor.literal_uint64(value)
    return join_integer(value, as_operand)


def join_integer(value: int, make_literal: Callable[[int], _Literal]) -> _Literal:
    """An integer that is past 64 bits, from literals that aren't. Their arithmetic is exact."""
    places = range(value.bit_length() // 64 * 64, -1, -64)
    joined: Any = make_literal(-1 if value < 0 else 0)
    for place in places:
        joined = (joined << make_literal(64)) | make_literal(value >> place & (2**64 - 1))
    return cast(_Literal, joined)


def as_operands(*values: Any) -> list[Tensor]:
    """The operands of one operation. Literals alone would give a literal, so one is a tensor."""
    operands = [value if isinstance(value, PLAIN) else as_tensor(value) for value in values]
    if not any(isinstance(operand, _Tensor) for operand in operands):
        operands[0] = as_tensor(values[0])
    return list(map(as_operand, operands))


def as_source(value: Any, target: Tensor) -> Tensor:
    """What is to be written into `target`."""
    if isinstance(value, PLAIN):
        return as_operand(value)
    # As a plain number, one of NumPy's scalars is refused where it would wrap.
    if isinstance(value, numbers.Real) and isinstance(target.dtype, GTensor.IntegerDataType):
        return as_operand(int(value) if isinstance(value, numbers.Integral) else float(value))
    return as_tensor(value, target.dtype)


def store(result: Tensor, out: Tensor | None) -> Tensor:
    """Writes into `out`, if there is one. Unlike `assign`, it refuses floats for integers."""
    if out is None:
        return result
    target = view_of(out, may_copy=False)
    if target is None:
        raise TypeError(f"out is a tensor or an array, not {type(out).__name__}")
    if target.shape != result.shape:
        raise ValueError(f"out has shape {target.shape}, and the result {result.shape}")
    if result.dtype.is_bool():
        target.assign(result)
    else:
        _Tensor.call("positive", [result], target)
    return out


def is_operand(value: object) -> bool:
    """Whether an operator takes this, or leaves it to the other operand's class."""
    return isinstance(value, _OPERANDS) or has_array_interface(value)


def _as_operator_operand(value: object) -> Tensor | None:
    return as_operand(value) if is_operand(value) else None


def _compare_with_other(x: Tensor, other: object, method: str) -> Any:
    """If both sides decline `==`, Python compares identities, which is no answer for an array."""
    result = getattr(type(other), method)(other, x)
    if result is NotImplemented and not isinstance(other, bytes):
        array = view_of(other)
        return result if array is None else getattr(x, method)(array)
    return result


def to_number(scalar: GTensor.Scalar) -> Number:
    data_type = scalar.get_data_type()
    if data_type.is_float():
        return scalar.get_double()
    if data_type.is_int():
        return scalar.get_int64()
    if data_type.is_uint():
        return scalar.get_uint64()
    if data_type.is_bool():
        return scalar.get_boolean()
    return complex(scalar.get_double(), scalar.get_imag())


compiled.set_hook("as_operator_operand", _as_operator_operand)
compiled.set_hook("as_source", as_source)
compiled.set_hook("compare_with_other", _compare_with_other)
