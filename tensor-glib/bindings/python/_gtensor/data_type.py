"""Element types as Python values."""

import importlib
from typing import Any

from _gtensor.errors import Error
from _gtensor.native import OVERRIDE_MODULE, GTensor
from _gtensor.pickling import restore_data_type

_PYTHON_TYPES = {bool: "bool", int: "i64", float: "f64", complex: "c128"}


def _find_by_name(name: str) -> Any:
    try:
        return GTensor.DataType.from_name(name)
    except (Error, ValueError):
        return None


def _find(other: Any) -> Any:
    """The element type that something else stands for, or None. Our own names come first."""
    if isinstance(other, type) and other in _PYTHON_TYPES:
        return _find_by_name(_PYTHON_TYPES[other])
    if isinstance(other, str) and (found := _find_by_name(other)) is not None:
        return found
    if not (isinstance(other, str | type) or hasattr(type(other), "isnative")):
        return None
    try:
        dtype = importlib.import_module("numpy").dtype(other)
    except (ImportError, SyntaxError, TypeError, ValueError):
        return None
    return _find_by_name(dtype.name) if dtype.isnative else None


class DataType(GTensor.DataType):
    """An element type, such as `gtensor.float32`."""

    __module__ = OVERRIDE_MODULE

    def __eq__(self, other: object) -> bool:
        """A type also equals its names, and the types of NumPy and Python that stand for it."""
        found = other if isinstance(other, DataType) else _find(other)
        return NotImplemented if found is None else self.equal(found)

    def __ne__(self, other: object) -> bool:
        is_equal = self.__eq__(other)
        return is_equal if is_equal is NotImplemented else not is_equal

    def __hash__(self) -> int:
        # Only one spelling can share the hash, and a set of names most often has the long one.
        return hash(str(self))

    def __str__(self) -> str:
        return "bool" if self.is_bool() else self.get_value_type().value_nick

    def __repr__(self) -> str:
        return f"gtensor.{self}"

    def __reduce__(self) -> tuple[Any, ...]:
        return restore_data_type, (self.get_name(),)

    def __copy__(self) -> "DataType":
        return self

    def __deepcopy__(self, memo: object) -> "DataType":
        return self


DataTypeLike = DataType | str


def as_data_type(dtype: DataTypeLike) -> DataType:
    if isinstance(dtype, DataType):
        return dtype
    if isinstance(dtype, str):
        return DataType.from_name(dtype)
    raise TypeError(f"expected a data type or its name, but found {dtype!r}")
