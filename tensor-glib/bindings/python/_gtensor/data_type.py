"""Element types as Python values."""

import functools
import importlib
from typing import Any, Protocol

from _gtensor.errors import Error
from _gtensor.native import OVERRIDE_MODULE, GTensor
from _gtensor.pickling import restore_data_type

_PYTHON_TYPES = {bool: "bool", int: "i64", float: "f64", complex: "c128"}


@functools.lru_cache(maxsize=64)
def _find_by_name(name: str) -> Any:
    try:
        return GTensor.DataType.from_name(name)
    except (Error, ValueError):
        return None


def to_numpy_dtype(data_type: Any) -> Any:
    if data_type.get_value_type() != GTensor.ValueType.BFLOAT16:
        return importlib.import_module("numpy").dtype(data_type.name)
    try:
        return importlib.import_module("ml_dtypes").bfloat16(0).dtype
    except ImportError:
        raise TypeError("NumPy has no bf16: install ml_dtypes, or convert to f32") from None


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

    @property
    def name(self) -> str:
        """The long name, which is NumPy's too."""
        return str(self)

    @property
    def itemsize(self) -> int:
        """The size of an element, in bytes."""
        return self.get_item_size()

    @property
    def kind(self) -> str:
        """NumPy's letter for the category: "b", "i", "u", "f" or "c"."""
        return "biufc"[self.get_category()]

    @property
    def type(self) -> Any:
        """NumPy's class for numbers of this type."""
        return to_numpy_dtype(self).type

    @property
    def __numpy_dtype__(self) -> Any:
        return to_numpy_dtype(self)

    def __call__(self, value: object = 0, /) -> Any:
        """Makes a tensor of this type, as NumPy's `float32(0.5)` makes a number."""
        return importlib.import_module("gtensor").asarray(value, dtype=self)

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


class _NumpyDtype(Protocol):
    @property
    def isnative(self) -> bool: ...


DataTypeLike = DataType | str | type | _NumpyDtype


def as_data_type(dtype: DataTypeLike) -> DataType:
    """A type from its name, here or in NumPy, or from one of Python's or NumPy's types."""
    if isinstance(dtype, DataType):
        return dtype
    found: DataType | None = _find(dtype)
    if found is not None:
        return found
    if isinstance(dtype, str):
        return DataType.from_name(dtype)
    raise TypeError(f"expected a data type or its name, but found {dtype!r}")
