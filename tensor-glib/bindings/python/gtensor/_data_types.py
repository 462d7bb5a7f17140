"""The element types, and what can be asked about them."""

import builtins
from dataclasses import dataclass
from typing import Any

from _gtensor.convert import Number, as_operand, as_tensor, to_number
from _gtensor.data_type import DataTypeLike, as_data_type
from _gtensor.device import DeviceLike, moves
from gtensor._arguments import choose
from gtensor._classes import DataType, Expression, Tensor

__all__ = [
    "astype",
    "bfloat16",
    "bitcast",
    "bool",
    "can_cast",
    "complex64",
    "complex128",
    "finfo",
    "float16",
    "float32",
    "float64",
    "iinfo",
    "int8",
    "int16",
    "int32",
    "int64",
    "isdtype",
    "result_type",
    "uint8",
    "uint16",
    "uint32",
    "uint64",
]

bool = as_data_type("bool")
int8 = as_data_type("int8")
int16 = as_data_type("int16")
int32 = as_data_type("int32")
int64 = as_data_type("int64")
uint8 = as_data_type("uint8")
uint16 = as_data_type("uint16")
uint32 = as_data_type("uint32")
uint64 = as_data_type("uint64")
float16 = as_data_type("float16")
bfloat16 = as_data_type("bfloat16")
float32 = as_data_type("float32")
float64 = as_data_type("float64")
complex64 = as_data_type("complex64")
complex128 = as_data_type("complex128")

_SIGNED = (int8, int16, int32, int64)
_UNSIGNED = (uint8, uint16, uint32, uint64)
_REAL = (float16, bfloat16, float32, float64)
_COMPLEX = (complex64, complex128)
_KINDS: dict[str, tuple[DataType, ...]] = {
    "bool": (bool,),
    "signed integer": _SIGNED,
    "unsigned integer": _UNSIGNED,
    "integral": _SIGNED + _UNSIGNED,
    "real floating": _REAL,
    "complex floating": _COMPLEX,
    "numeric": _SIGNED + _UNSIGNED + _REAL + _COMPLEX,
}


@dataclass(frozen=True)
class FloatInfo:
    bits: int
    eps: float
    max: float
    min: float
    smallest_normal: float
    dtype: DataType


@dataclass(frozen=True)
class IntegerInfo:
    bits: int
    max: int
    min: int
    dtype: DataType


def _type_of(value: DataTypeLike | Tensor) -> DataType:
    return value.dtype if isinstance(value, Tensor | Expression) else as_data_type(value)


def astype(
    x: Tensor,
    dtype: DataTypeLike,
    /,
    *,
    copy: builtins.bool = True,
    device: DeviceLike | None = None,
) -> Tensor:
    """Converts the elements. A float that becomes an integer is truncated and saturated."""
    if isinstance(x, Expression):
        return x.astype(dtype)
    x, dtype = as_tensor(x), as_data_type(dtype)
    if device is not None and moves(x, device):
        return astype(x, dtype, copy=False).to_device(device)
    return x.astype(dtype, copy=copy)


def bitcast(x: Tensor, dtype: DataTypeLike, /) -> Tensor:
    """Views the same bytes as another type. The last axis makes up for a difference in size."""
    return as_tensor(x).bitcast(as_data_type(dtype))


def can_cast(from_: DataTypeLike | Tensor, to: DataTypeLike, /) -> builtins.bool:
    """Tells whether `to` is what the two types promote to."""
    return _type_of(from_).promote(as_data_type(to)) == as_data_type(to)


def finfo(type: DataTypeLike | Tensor, /) -> FloatInfo:
    """Gives the limits of a float type, or of one part of a complex type."""
    dtype = _type_of(type)
    dtype = {complex64: float32, complex128: float64}.get(dtype, dtype)
    if not dtype.is_float():
        raise ValueError(f"finfo: {dtype} is not a floating-point type")
    high, low = dtype.get_max().get_double(), dtype.get_min().get_double()
    return FloatInfo(
        dtype.get_bit_width(), dtype.get_epsilon(), high, low, dtype.get_smallest_normal(), dtype
    )


def iinfo(type: DataTypeLike | Tensor, /) -> IntegerInfo:
    """Gives the limits of an integer type."""
    dtype = _type_of(type)
    if not isdtype(dtype, "integral"):
        raise ValueError(f"iinfo: {dtype} is not an integer type")
    high, low = (int(to_number(end).real) for end in (dtype.get_max(), dtype.get_min()))
    return IntegerInfo(dtype.get_bit_width(), high, low, dtype)


def isdtype(dtype: DataType, kind: DataType | str | tuple[DataType | str, ...]) -> builtins.bool:
    """Tells whether a type is `kind`, or is of a kind such as "integral", or is any of several."""
    if isinstance(kind, tuple):
        return any(isdtype(dtype, each) for each in kind)
    members = choose("kind", kind, _KINDS) if isinstance(kind, str) else (as_data_type(kind),)
    return as_data_type(dtype) in members


def _as_example(item: Any) -> Tensor:
    if isinstance(item, DataType | str | type) or hasattr(type(item), "isnative"):
        return Tensor.empty(item, [])
    # Only a number's kind counts.
    return as_operand(type(item)() if isinstance(item, Number) else item)


def result_type(*arrays_and_dtypes: Tensor | DataTypeLike | Number) -> DataType:
    """Gives the type in which `add` would combine these."""
    operands = list(map(_as_example, arrays_and_dtypes))
    if not operands:
        raise ValueError("result_type: there are no operands")
    return Tensor.result_type(operands)
